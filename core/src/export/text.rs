//! C++ as text: comments, literals and long lines.

use std::fmt::Write;

/// The column that lines end before, where they can.
pub const WIDTH: usize = 100;
/// How much further in the rest of a long line starts.
const CONTINUATION: usize = 4;
/// What may follow a fence in Rust's docs, if the block is Rust.
const RUST_FENCES: [&str; 6] = [
    "",
    "rust",
    "ignore",
    "no_run",
    "should_panic",
    "compile_fail",
];

/// Whether a character could end a line, or change the direction in which it is shown.
fn is_hidden(sign: char) -> bool {
    let is_layout =
        matches!(sign, '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    sign.is_control() || is_layout
}

/// One line of comment after `opening`, which stays one line whatever the text is.
pub fn comment(opening: &str, text: &str) -> String {
    let shown = text.trim_end().chars().map(|sign| match sign {
        '\t' => " ".to_owned(),
        _ if is_hidden(sign) => sign.escape_default().to_string(),
        _ => sign.to_string(),
    });
    let line = format!("{opening} {}", String::from_iter(shown));
    // Either would splice the next line onto this one.
    let splices = line.ends_with('\\') || line.ends_with("??/");
    format!("{}{}\n", line.trim_end(), if splices { " //" } else { "" })
}

/// A doc comment, without its examples in Rust.
pub fn docs(indent: &str, docs: &str) -> String {
    let (mut lines, mut in_block, mut is_rust) = (Vec::new(), false, false);
    for line in docs.lines() {
        let fence = line.trim().strip_prefix("```");
        if let Some(language) = fence {
            in_block = !in_block;
            is_rust |= in_block && language.split(',').any(|it| RUST_FENCES.contains(&it));
        }
        let is_repeated_gap = line.is_empty() && lines.last() == Some(&"");
        if !is_rust && !is_repeated_gap {
            lines.push(line);
        }
        is_rust &= in_block;
    }
    let (text, opening) = (lines.join("\n"), format!("{indent}///"));
    let lines = text.trim().lines();
    lines.map(|line| comment(&opening, line)).collect()
}

/// A string literal.
pub fn quoted(text: &str) -> String {
    let mut literal = String::from('"');
    for sign in text.chars() {
        match sign {
            '"' | '\\' => literal.extend(['\\', sign]),
            // Two in a row may start a trigraph.
            '?' if literal.ends_with('?') => literal.push_str("\\?"),
            _ if is_hidden(sign) => {
                for byte in sign.to_string().bytes() {
                    let _ = write!(literal, "\\{byte:03o}");
                }
            }
            _ => literal.push(sign),
        }
    }
    literal + "\""
}

/// An integer literal.
pub fn integer(number: u64) -> String {
    match number {
        u64::MAX => "UINT64_MAX".to_owned(),
        _ if i32::try_from(number).is_ok() => number.to_string(),
        _ => format!("{number}u"),
    }
}

/// A `double` with just these bits, or any NaN.
pub fn float(float: f64) -> String {
    let sign = if float < 0.0 { "-" } else { "" };
    match float {
        _ if float.is_nan() => "std::numeric_limits<double>::quiet_NaN()".to_owned(),
        _ if float.is_infinite() => format!("{sign}std::numeric_limits<double>::infinity()"),
        _ => format!("{float:?}"),
    }
}

/// The characters of one line that are in no string or comment, and where each is.
fn code_in(line: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut in_string, mut is_escaped) = (false, false);
    let signs = line.char_indices().filter(move |&(_, sign)| {
        let was_in_string = in_string;
        in_string ^= sign == '"' && !is_escaped;
        is_escaped = sign == '\\' && !is_escaped;
        !was_in_string
    });
    signs.take_while(|&(at, _)| !line[at..].starts_with("//"))
}

/// Whether a character can be in a name.
pub fn is_in_name(sign: char) -> bool {
    sign.is_ascii_alphanumeric() || sign == '_' || !sign.is_ascii()
}

/// The names that a line mentions with no qualifier, and where each starts.
fn names_in(line: &str) -> impl Iterator<Item = (usize, &str)> {
    code_in(line).filter_map(move |(at, sign)| {
        let (before, rest) = line.split_at(at);
        let follows = before.ends_with(|it| is_in_name(it) || it == '.' || it == ':');
        let name =
            (is_in_name(sign) && !follows).then(|| rest.split(|it| !is_in_name(it)).next())?;
        Some((at, name?))
    })
}

/// The names that code mentions with no qualifier.
pub fn identifiers(code: &str) -> impl Iterator<Item = &str> {
    code.lines().flat_map(names_in).map(|(_, name)| name)
}

/// A line with some of those names replaced.
pub fn renamed<'n>(line: &str, replacement: impl Fn(&str) -> Option<&'n str>) -> String {
    let (mut text, mut copied) = (String::new(), 0);
    for (at, name) in names_in(line) {
        if let Some(new) = replacement(name) {
            text.extend([&line[copied..at], new]);
            copied = at + name.len();
        }
    }
    text + &line[copied..]
}

/// How loosely a line holds together at a space, if it may break there. Less is looser.
fn looseness(before: &str, after: &str) -> Option<u8> {
    let ends = |signs: &[&str]| signs.iter().any(|sign| before.ends_with(sign));
    Some(match () {
        () if ends(&[","]) => 0,
        () if after.starts_with(" : ") => 1,
        () if after.starts_with(" ? ") => 2,
        () if ends(&[" ||"]) => 3,
        () if ends(&[" &&"]) => 4,
        () if ends(&[" +", " -"]) => 5,
        () if ends(&[" *", " /"]) => 6,
        () if ends(&[" ="]) => 7,
        () => return None,
    })
}

/// An indented line, broken at its loosest joints if it is too long.
pub fn wrapped(indent: usize, line: &str) -> String {
    let (mut joints, mut depth, mut templates) = (Vec::new(), 0_usize, 0);
    for (at, sign) in code_in(line) {
        match sign {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            // A comparison has spaces around it. No line breaks inside a type.
            '<' if line[..at].ends_with(is_in_name) => templates += 1,
            '>' if templates > 0 => templates -= 1,
            ' ' if templates == 0 => {
                joints.extend(looseness(&line[..at], &line[at..]).map(|it| (at, depth, it)))
            }
            _ => {}
        }
    }
    let (mut text, mut start, mut margin) = (String::new(), 0, indent);
    let mut joints = &joints[..];
    while margin + line.len() - start > WIDTH && !joints.is_empty() {
        let fitting = joints.partition_point(|&(at, ..)| margin + at - start <= WIDTH);
        let candidates = joints[..fitting.max(1)].iter().enumerate().rev();
        let (position, &(at, depth, _)) = candidates
            .min_by_key(|&(_, &(_, depth, looseness))| (depth, looseness))
            .expect("there is a joint");
        let _ = writeln!(text, "{:margin$}{}", "", &line[start..at]);
        (start, joints) = (at + 1, &joints[position + 1..]);
        margin = indent + CONTINUATION * depth.clamp(1, 4);
    }
    let _ = writeln!(text, "{:margin$}{}", "", &line[start..]);
    text
}

/// FNV-1a, which unlike the standard library's hashes is the same in every release.
pub fn fingerprint(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}
