//! A position in one statement.

/// What is wrong with a statement. The reader adds its line.
pub(super) type Parsed<T> = Result<T, String>;

/// The rest of a statement. Spaces and block comments before each token are skipped.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    text: &'a str,
    at: usize,
}

/// Whether a byte can be part of a name or a number.
#[inline]
fn in_word(byte: u8) -> bool {
    const IN_WORD: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0_u8;
        while byte < 128 {
            table[byte as usize] =
                byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | b'@');
            byte += 1;
        }
        table
    };
    IN_WORD[usize::from(byte)]
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    /// The bytes from here on, with any spaces that come first.
    #[inline]
    pub fn bytes(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// The first byte of the next token.
    #[inline(always)]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.as_bytes().get(self.at)? {
                b' ' | b'\t' | b'\r' | b'\x0c' => self.at += 1,
                b'/' if let Some(end) = end_of_comment(self.text, self.at) => self.at = end,
                byte => return Some(byte),
            }
        }
    }

    /// Everything from the next token on.
    #[inline(always)]
    pub fn rest(mut self) -> &'a str {
        self.peek();
        &self.text[self.at..]
    }

    /// Passes this ASCII sign if it is next.
    #[inline(always)]
    pub fn eat(&mut self, sign: u8) -> bool {
        let found = self.peek() == Some(sign);
        self.at += usize::from(found);
        found
    }

    /// Passes this ASCII sign, which must be next.
    #[inline]
    pub fn expect(&mut self, sign: u8) -> Parsed<()> {
        match self.eat(sign) {
            true => Ok(()),
            false => Err(self.expected(&format!("`{}`", char::from(sign)))),
        }
    }

    /// Passes `length` bytes of ASCII that the caller has looked at.
    #[inline]
    pub fn skip(&mut self, length: usize) {
        self.at += length;
    }

    /// The next name or number, which is empty if a sign comes first.
    #[inline(always)]
    pub fn word(&mut self) -> &'a str {
        self.peek();
        let start = self.at;
        self.at += self
            .bytes()
            .iter()
            .take_while(|&&byte| in_word(byte))
            .count();
        &self.text[start..self.at]
    }

    /// The next name, which may stand in double quotes.
    #[inline(always)]
    pub fn name(&mut self) -> &'a str {
        if self.peek() == Some(b'"')
            && let Some((name, _)) = self.text[self.at + 1..].split_once('"')
        {
            self.at += name.len() + 2;
            return name;
        }
        self.word()
    }

    /// Says that something else should have come next.
    #[cold]
    pub fn expected(self, what: &str) -> String {
        match self.rest() {
            "" => format!("expected {what} at the end of the line"),
            rest => format!("expected {what} at `{}`", excerpt(rest)),
        }
    }
}

/// Where the block comment at `start` ends, if there is one. It takes no cursor, so that a cursor can
/// stay in registers.
#[cold]
fn end_of_comment(text: &str, start: usize) -> Option<usize> {
    let inside = text[start..].strip_prefix("/*")?;
    Some(
        inside
            .find("*/")
            .map_or(text.len(), |length| start + length + 4),
    )
}

/// A decimal of up to three digits at the start of `bytes`, and what follows it. Most numbers in
/// compiler output are such, and need none of the work of an expression.
#[inline(always)]
pub(super) fn small_number(bytes: &[u8]) -> Option<(i64, &[u8])> {
    let digit = |byte: &u8| i64::from(byte - b'0');
    let (value, rest) = match bytes {
        [a @ b'1'..=b'9', b @ b'0'..=b'9', c @ b'0'..=b'9', rest @ ..] => {
            (100 * digit(a) + 10 * digit(b) + digit(c), rest)
        }
        [a @ b'1'..=b'9', b @ b'0'..=b'9', rest @ ..] => (10 * digit(a) + digit(b), rest),
        [a @ b'0'..=b'9', rest @ ..] => (digit(a), rest),
        _ => return None,
    };
    rest.first()
        .is_none_or(|&next| !in_word(next))
        .then_some((value, rest))
}

/// The start of a user's text, safe to print in a message.
pub(super) fn excerpt(text: &str) -> String {
    let printable = text
        .chars()
        .take(80)
        .map(|c| if c == '\t' { ' ' } else { c });
    printable.flat_map(char::escape_debug).collect()
}
