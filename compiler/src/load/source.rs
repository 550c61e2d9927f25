//! From the text of a file to its items.

use super::limits::{MAX_BRACKETS, MAX_OPEN_TOKENS};
use proc_macro2::{Delimiter, Spacing, Span, TokenStream, TokenTree};
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

pub struct File {
    pub path: PathBuf,
    /// The path, as reports show it.
    pub name: String,
    pub text: Arc<str>,
}

impl File {
    /// Like rustc, it drops a byte order mark and a shebang, and reads CRLF as LF.
    pub fn new(path: &Path, text: &str) -> Self {
        let mut text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        if text.starts_with("#!/") {
            text.replace_range(..2, "//");
        }
        Self {
            path: path.to_owned(),
            name: path.display().to_string(),
            text: text.into(),
        }
    }

    /// Its items, and else what is wrong and where to show that if it has no place of its own.
    pub fn parse(&self) -> Result<syn::File, (syn::Error, Span)> {
        let tokens: TokenStream = self.text.parse().map_err(|error: proc_macro2::LexError| {
            let message = "this is not Rust: a bracket, a string or a comment is unmatched, or a character is out of place";
            (syn::Error::new(error.span(), message), error.span())
        })?;
        let last =
            check_nesting(tokens.clone(), 0, 0).map_err(|error| (error, Span::call_site()))?;
        syn::parse2(tokens).map_err(|error| (error, last))
    }
}

/// Refuses tokens that would overflow the stack of a recursive parser, and gives the last one's span.
///
/// Each level of recursion takes at least one token. So it is enough to count the tokens since the last
/// place where nothing within the brackets can be unfinished.
fn check_nesting(tokens: TokenStream, depth: usize, outer: usize) -> syn::Result<Span> {
    let mut open = outer;
    // A comma finishes everything back to the last `<` of a generic type, or `|` of a closure.
    let mut open_at_comma = outer;
    let (mut after_block, mut after_equals, mut span) = (false, false, Span::call_site());
    let mut in_attribute = false;
    for token in tokens {
        span = token.span();
        let (mark, is_joint) = match &token {
            TokenTree::Punct(punct) => (Some(punct.as_char()), punct.spacing() == Spacing::Joint),
            _ => (None, false),
        };
        let starts_statement = after_block
            && match &token {
                TokenTree::Ident(word) => word != "else" && word != "as" && word != "in",
                _ => matches!(mark, Some('#' | '\'')),
            };
        if starts_statement || mark == Some(';') || (after_equals && mark == Some('>')) {
            (open, open_at_comma) = (outer, outer);
        }
        // Attributes, which doc comments are too, follow each other without nesting.
        let is_attribute = mark == Some('#')
            || in_attribute
                && matches!(&token, TokenTree::Group(it) if it.delimiter() == Delimiter::Bracket);
        in_attribute = mark == Some('#') || (in_attribute && mark == Some('!'));
        open += usize::from(!is_attribute && !in_attribute);
        match mark {
            Some('<' | '|') => open_at_comma = open,
            Some(',') => open = open_at_comma,
            _ => {}
        }
        if open > MAX_OPEN_TOKENS {
            let message =
                format!("this expression has more than {MAX_OPEN_TOKENS} tokens: split it");
            return Err(syn::Error::new(span, message));
        }
        (after_block, after_equals) = (false, mark == Some('=') && is_joint);
        if let TokenTree::Group(group) = token {
            if depth == MAX_BRACKETS {
                let message = format!("brackets nest more than {MAX_BRACKETS} deep");
                return Err(syn::Error::new(span, message));
            }
            check_nesting(group.stream(), depth + 1, open)?;
            after_block = group.delimiter() == Delimiter::Brace;
        }
    }
    Ok(span)
}
