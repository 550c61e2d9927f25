//! Sentences on a page.

use html_escape::encode_text as text;

/// Escaped text, with what lies between backticks set as code.
pub(super) fn prose(sentences: &str) -> String {
    let escaped = text(sentences);
    if !escaped.matches('`').count().is_multiple_of(2) {
        return escaped.into_owned();
    }
    let parts = escaped.split('`').zip([false, true].into_iter().cycle());
    parts
        .map(|(part, is_code)| {
            if is_code {
                format!("<code>{part}</code>")
            } else {
                part.to_owned()
            }
        })
        .collect()
}
