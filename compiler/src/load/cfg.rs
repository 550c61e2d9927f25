//! `#[cfg]`, `#[cfg_attr]` and `cfg!`, as in a release build for this machine with the default features.

use std::{collections::HashSet, env::consts};
use syn::{
    Attribute, Ident, LitStr, Meta, Token, ext::IdentExt, parenthesized, parse::ParseStream,
    punctuated::Punctuated, token::Paren,
};

#[derive(Default)]
pub struct Configuration {
    pub features: HashSet<String>,
}

impl Configuration {
    /// Expands each `#[cfg_attr]`, and says whether every `#[cfg]` holds.
    pub fn keeps(&self, attributes: &mut Vec<Attribute>) -> syn::Result<bool> {
        let mut position = 0;
        while let Some(attribute) = attributes.get(position) {
            if attribute.path().is_ident("cfg_attr") {
                let expanded = self.expanded(attribute)?;
                attributes.splice(position..=position, expanded);
            } else if attribute.path().is_ident("cfg")
                && !attribute.parse_args_with(|input: ParseStream| self.holds(input))?
            {
                return Ok(false);
            } else {
                position += 1;
            }
        }
        Ok(true)
    }

    fn expanded(&self, attribute: &Attribute) -> syn::Result<Vec<Attribute>> {
        attribute.parse_args_with(|input: ParseStream| {
            let holds = self.holds(input)?;
            let metas = Punctuated::<Meta, Token![,]>::parse_terminated(input)?;
            let kept = metas.into_iter().filter(|_| holds);
            Ok(kept.map(|meta| Attribute { meta, ..*attribute }).collect())
        })
    }

    /// Reads a predicate, and the comma after it.
    pub fn holds(&self, input: ParseStream) -> syn::Result<bool> {
        let name = Ident::parse_any(input)?;
        let holds = if input.peek(Paren) {
            let (inner, mut parts);
            parenthesized!(inner in input);
            parts = Vec::new();
            while !inner.is_empty() {
                parts.push(self.holds(&inner)?);
            }
            match (&*name.to_string(), &parts[..]) {
                ("all", _) => !parts.contains(&false),
                ("any", _) => parts.contains(&true),
                ("not", [part]) => !part,
                _ => {
                    return Err(syn::Error::new(
                        name.span(),
                        "expected `all(..)`, `any(..)`, or `not` of one condition",
                    ));
                }
            }
        } else if input.parse::<Option<Token![=]>>()?.is_some() {
            self.has(&name.to_string(), &input.parse::<LitStr>()?.value())
        } else {
            name == "true" || name == consts::FAMILY
        };
        if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
        Ok(holds)
    }

    fn has(&self, key: &str, value: &str) -> bool {
        match key {
            "feature" => self.features.contains(value),
            "target_os" => value == consts::OS,
            "target_arch" => value == consts::ARCH,
            "target_family" => value == consts::FAMILY,
            "target_pointer_width" => value == usize::BITS.to_string(),
            "target_endian" => {
                value
                    == if cfg!(target_endian = "big") {
                        "big"
                    } else {
                        "little"
                    }
            }
            _ => false,
        }
    }
}
