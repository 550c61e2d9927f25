//! Splits text into statements, as llvm-mc does: one to a line, less its comments.

use super::{cursor::excerpt, preprocessor};
use crate::schedule::Error;
use memchr::{memchr, memchr_iter, memchr3};

/// A line's code and its trailing comment. A block comment may remain inside the code.
pub(super) struct Statement<'a> {
    pub line: u32,
    pub code: &'a str,
    pub comment: &'a str,
}

pub(super) struct Statements<'a> {
    rest: &'a str,
    line: u32,
}

impl<'a> Statements<'a> {
    /// Starts at the top of `text`, which is line `line` of its file.
    pub fn new(text: &'a str, line: u32) -> Self {
        Self { rest: text, line }
    }

    /// The next statement that holds code.
    #[inline]
    pub fn next(&mut self) -> Result<Option<Statement<'a>>, Error> {
        while !self.rest.is_empty() {
            self.skip_leading_comments()?;
            let (line, text) = (self.line, self.rest);
            if text.starts_with('#') {
                let directive = self.take_line();
                if preprocessor::is_directive(&directive[1..]) {
                    let directive = excerpt(directive.trim_ascii_end());
                    return Err(Error::Preprocessor { line, directive });
                }
                continue;
            }
            let end = self.end_of_code()?;
            self.rest = &text[end..];
            let comment = self.take_line();
            let code = text[..end].trim_ascii_end();
            if !code.is_empty() {
                return Ok(Some(Statement {
                    line,
                    code,
                    comment,
                }));
            }
        }
        Ok(None)
    }

    /// The text that is still to be read.
    pub fn rest(&self) -> &'a str {
        self.rest
    }

    /// Passes lines that are not assembly, up to and including the one that starts with `end`.
    pub fn skip_block(&mut self, end: &str) -> bool {
        while !self.rest.is_empty() {
            if self.take_line().trim_ascii_start().starts_with(end) {
                return true;
            }
        }
        false
    }

    #[inline]
    fn take_line(&mut self) -> &'a str {
        let text = self.rest;
        let end = match text.as_bytes() {
            [b'\n', ..] => 0,
            bytes => memchr(b'\n', bytes).unwrap_or(bytes.len()),
        };
        self.rest = text.get(end + 1..).unwrap_or_default();
        self.line = self.line.saturating_add(1);
        &text[..end]
    }

    #[inline]
    fn skip_leading_comments(&mut self) -> Result<(), Error> {
        loop {
            match self.rest.as_bytes() {
                [b' ' | b'\t' | b'\x0c', ..] => self.rest = &self.rest[1..],
                [b'/', b'*', ..] => self.rest = &self.rest[self.end_of_block_comment(0)?..],
                _ => return Ok(()),
            }
        }
    }

    /// Where the line or its trailing comment starts.
    #[inline]
    fn end_of_code(&mut self) -> Result<usize, Error> {
        let bytes = self.rest.as_bytes();
        let mut from = 0;
        while let Some(offset) = memchr3(b'\n', b';', b'/', &bytes[from..]) {
            let at = from + offset;
            from = match &bytes[at..] {
                [b'\n', ..] => return Ok(at),
                _ if let Some(end) = end_of_string(bytes, from, at) => end,
                [b'/', b'*', ..] => self.end_of_block_comment(at)?,
                [b';', ..] | [b'/', b'/', ..] => return Ok(at),
                _ => at + 1,
            };
        }
        Ok(bytes.len())
    }

    fn end_of_block_comment(&mut self, start: usize) -> Result<usize, Error> {
        let inside = &self.rest[start + 2..];
        let length = inside.find("*/").ok_or_else(|| Error::Syntax {
            line: self.line,
            problem: "this `/*` comment is never closed".to_owned(),
        })?;
        let lines = memchr_iter(b'\n', &inside.as_bytes()[..length]).count();
        self.line = self.line.saturating_add(lines as u32);
        Ok(start + length + 4)
    }
}

/// If a string that opens after `from` holds the byte `at`, where that string ends.
fn end_of_string(bytes: &[u8], mut from: usize, at: usize) -> Option<usize> {
    while from <= at {
        from += memchr(b'"', &bytes[from..at])? + 1;
        loop {
            match &bytes[from..] {
                [] | [b'\n', ..] => break,
                [b'"', ..] => break from += 1,
                [b'\\', b'"' | b'\\', ..] => from += 2,
                _ => from += 1,
            }
        }
    }
    Some(from)
}
