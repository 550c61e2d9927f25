//! Tells a line for the C preprocessor from a comment. Both start with `#`.

use super::cursor::Cursor;

/// Whether the text after a `#` is a directive. With a space first it may be prose, as in
/// `# include the bias`, and so must also have the shape of one. `# if` always reads as prose, but
/// its `# endif` does not.
pub(super) fn is_directive(after_hash: &str) -> bool {
    let mut cursor = Cursor::new(after_hash);
    let keyword = cursor.word();
    let is_spaced = !after_hash.starts_with(keyword);
    let rest = cursor.rest();
    let mut words = rest.split_ascii_whitespace();
    let is_plain = |word: &str| word.bytes().all(|byte| byte.is_ascii_lowercase());
    match keyword {
        "endif" | "ifdef" | "ifndef" | "elifdef" | "elifndef" | "undef" => true,
        "if" | "elif" | "else" | "error" | "pragma" => !is_spaced,
        "include" => !is_spaced || rest.starts_with(['"', '<']),
        "define" => !is_spaced || !(words.by_ref().take(2)).all(is_plain),
        _ => false,
    }
}
