//! Writes to standard output and other streams.

use anyhow::Result;
use serde::Serialize;
use std::{
    fmt::Display,
    io::{self, BufWriter, Write},
};

const BUFFER_BYTES: usize = 1 << 16;

/// Prints text as it is.
pub fn print(text: impl Display) -> Result<()> {
    to_stdout(|out| Ok(write!(out, "{text}")?))
}

/// Prints a value as one line of JSON.
pub fn print_json(value: &impl Serialize) -> Result<()> {
    // JSON comes in tiny writes, which `to_stdout` would make a dynamic call each.
    buffered(io::stdout().lock(), |out| {
        serde_json::to_writer(&mut *out, value)?;
        Ok(writeln!(out)?)
    })
}

/// Lets `write` fill a buffered standard output.
pub fn to_stdout(write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    buffered(io::stdout().lock(), |out| write(out))
}

/// Lets `write` fill a stream. A reader may leave early, as `head` does. That is no fault, and
/// the command goes on to its verdict.
pub(super) fn buffered<W: Write>(
    sink: W,
    write: impl FnOnce(&mut BufWriter<Watched<W>>) -> Result<()>,
) -> Result<()> {
    let sink = Watched {
        sink,
        is_closed: false,
    };
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, sink);
    let written = write(&mut out).and_then(|()| Ok(out.flush()?));
    if out.get_ref().is_closed {
        Ok(())
    } else {
        written
    }
}

/// A stream that notes when its reader has left.
pub(super) struct Watched<W> {
    sink: W,
    is_closed: bool,
}

impl<W> Watched<W> {
    fn note(&mut self, error: &io::Error) {
        self.is_closed |= error.kind() == io::ErrorKind::BrokenPipe;
    }
}

impl<W: Write> Write for Watched<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.sink.write(bytes).inspect_err(|error| self.note(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush().inspect_err(|error| self.note(error))
    }
}
