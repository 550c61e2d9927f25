//! The user's tokens as they typed them, for names and messages.

use proc_macro2::{Delimiter, LineColumn, Span, TokenStream, TokenTree};
use quote::ToTokens;
use std::fmt;
use syn::{Attribute, Expr, ExprLit, Lit};

/// Longer text is cut short when it is displayed.
const MAX_CHARACTERS: usize = 60;

/// Source text on one line.
pub struct Text {
    pub whole: String,
    /// The first token.
    pub span: Span,
    /// Where the last token ends.
    pub end: LineColumn,
}

/// Stable Rust gives the text of one token only, so this joins them by their positions.
pub fn text<T: ToTokens>(tokens: T) -> Text {
    let mut text = Text {
        whole: String::new(),
        span: Span::call_site(),
        end: LineColumn { line: 0, column: 0 },
    };
    text.push_all(tokens.into_token_stream());
    text
}

/// The doc comment among some attributes.
pub fn docs(attributes: &[Attribute]) -> String {
    let docs = attributes
        .iter()
        .filter(|attribute| attribute.path().is_ident("doc"));
    let lines =
        docs.filter_map(
            |attribute| match &attribute.meta.require_name_value().ok()?.value {
                Expr::Lit(ExprLit {
                    lit: Lit::Str(line),
                    ..
                }) => Some(line.value()),
                _ => None,
            },
        );
    let lines = lines.map(|line| line.strip_prefix(' ').unwrap_or(&line).to_owned());
    lines.collect::<Vec<_>>().join("\n")
}

impl Text {
    fn push_all(&mut self, tokens: TokenStream) {
        for token in tokens {
            let TokenTree::Group(group) = token else {
                self.push(&token.to_string(), token.span());
                continue;
            };
            let (open, close) = match group.delimiter() {
                Delimiter::Parenthesis => ("(", ")"),
                Delimiter::Brace => ("{", "}"),
                Delimiter::Bracket => ("[", "]"),
                Delimiter::None => {
                    self.push_all(group.stream());
                    continue;
                }
            };
            // Only the span of a whole group is the same in a macro and outside one. So no space is
            // kept next to a bracket, on its inner side.
            self.push(open, group.span());
            self.push_all(group.stream());
            self.whole.push_str(close);
            self.end = group.span().end();
        }
    }

    fn push(&mut self, token: &str, span: Span) {
        let start = span.start();
        // A chain of methods that rustfmt has broken over lines reads best closed up again.
        let continues = start.line != self.end.line && token == ".";
        if self.whole.is_empty() {
            self.span = span;
        } else if start > self.end && !continues {
            self.whole.push(' ');
        }
        self.whole.push_str(token);
        self.end = span.end();
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.whole.char_indices().nth(MAX_CHARACTERS) {
            Some((cut, _)) => write!(f, "{}…", &self.whole[..cut]),
            None => f.write_str(&self.whole),
        }
    }
}
