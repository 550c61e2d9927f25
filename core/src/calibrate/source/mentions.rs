//! Ties the mentions of a constant's name to its definitions, as far as braces tell.

use super::{Extent, File, Position};
use itertools::Itertools;
use proc_macro2::{LineColumn, TokenStream, TokenTree};

/// Where some tokens come from.
#[derive(Clone)]
pub struct Origin {
    pub file: File,
    pub first_line: u32,
}

impl Origin {
    pub fn extent(&self, token: &TokenTree) -> Extent {
        let position = |at: LineColumn| -> Position {
            (self.first_line + at.line as u32 - 1, at.column as u32)
        };
        Extent {
            file: self.file.clone(),
            start: position(token.span().start()),
            end: position(token.span().end()),
        }
    }
}

pub struct Mention {
    pub extent: Extent,
    /// The definition in the nearest braces around it. A name that has none comes from elsewhere.
    pub definition: Option<usize>,
    /// Whether it lies straight inside a `cost!`.
    pub in_cost: bool,
}

/// All that some files say of one name, apart from importing it.
#[derive(Default)]
pub struct Mentions {
    /// The tokens after each `const NAME: Type =`.
    pub definitions: Vec<(Origin, Vec<TokenTree>)>,
    pub uses: Vec<Mention>,
}

impl Mentions {
    pub fn read(&mut self, name: &str, origin: Origin, text: &str) {
        if let Some(Ok(stream)) = text
            .contains(name)
            .then(|| text.trim_start_matches('\u{feff}').parse())
        {
            self.group((name, &origin), stream, None, false);
        }
    }

    fn group(
        &mut self,
        (name, origin): (&str, &Origin),
        stream: TokenStream,
        outer: Option<usize>,
        in_cost: bool,
    ) {
        let tokens = stream.into_iter().collect_vec();
        let defined = tokens
            .windows(2)
            .position(|pair| is_word(&pair[0], "const") && is_word(&pair[1], name));
        let definition = defined.map_or(outer, |at| {
            let value = tokens[at..]
                .iter()
                .skip_while(|token| !is_sign(token, '='))
                .skip(1);
            self.definitions.push((
                origin.clone(),
                value
                    .take_while(|token| !is_sign(token, ';'))
                    .cloned()
                    .collect(),
            ));
            Some(self.definitions.len() - 1)
        });
        let mut in_import = false;
        for (at, token) in tokens.iter().enumerate() {
            in_import = is_word(token, "use") || (in_import && !is_sign(token, ';'));
            match (&tokens[..at], token) {
                _ if in_import => {}
                (before, TokenTree::Group(group)) => {
                    let is_cost = matches!(before, [.., word, bang] if is_word(word, "cost") && is_sign(bang, '!'));
                    self.group((name, origin), group.stream(), definition, is_cost);
                }
                ([.., keyword], _) if is_word(keyword, "const") => {}
                (before, _) if is_word(token, name) => {
                    let has_path =
                        matches!(before, [.., a, b] if is_sign(a, ':') && is_sign(b, ':'));
                    self.uses.push(Mention {
                        extent: origin.extent(token),
                        definition: definition.filter(|_| !has_path),
                        in_cost,
                    });
                }
                _ => {}
            }
        }
    }
}

fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

pub fn is_sign(token: &TokenTree, sign: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == sign)
}
