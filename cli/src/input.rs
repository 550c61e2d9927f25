//! Opens the files that commands read: plain, gzip or zstd. A path of `-` is standard input.

use crate::{claims, unique_keys::UniqueKeys};
use anyhow::{Context, Result, anyhow, ensure};
use cyclecast::trace::ReadAt;
use encoding_rs_io::DecodeReaderBytesBuilder;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::{
    fs::File,
    io::{self, IsTerminal, Read, Seek},
    path::{Path, PathBuf},
};

/// The most that [`read_text`] holds in memory, after decompression.
const MAX_TEXT_BYTES: u64 = 512 << 20;
/// How much is read at a time where the length is unknown.
const PIECE_BYTES: u64 = 1 << 20;
/// A smaller file is read before anyone could see a progress bar.
const MIN_PROGRESS_BYTES: u64 = 4 << 20;
/// How much of a wrong line a message shows.
const QUOTED_CHARS: usize = 40;

type Bytes = Box<dyn Read + Send>;

/// Whether a path stands for standard input or output.
pub fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

/// How messages name a file.
pub fn name(path: &Path) -> String {
    match is_standard(path) {
        true => "standard input".to_owned(),
        false => path.display().to_string(),
    }
}

/// A whole file's text.
pub fn read_text(path: &Path) -> Result<String> {
    Source::new(path).text()
}

/// A file's JSON. `what` says what it should hold, as in "a target".
pub fn read_json<T: serde::de::DeserializeOwned>(path: &Path, what: &str) -> Result<T> {
    let text = read_text(path)?;
    serde_json::from_str::<UniqueKeys>(&text)
        .and_then(|_| serde_json::from_str(&text))
        .map_err(|error| json_error(&text, error))
        .with_context(|| format!("{} is not {what}", name(path)))
}

/// Says why a text is not the JSON object that was expected.
pub fn json_error(text: &str, error: serde_json::Error) -> anyhow::Error {
    let quote = |text: &str| {
        let line = text.lines().next().unwrap_or_default();
        format!("{:?}", line.chars().take(QUOTED_CHARS).collect::<String>())
    };
    let start = text.trim_start();
    if start.is_empty() {
        return anyhow!("the file is empty");
    }
    if !start.starts_with('{') {
        return anyhow!("expected a JSON object, found {}", quote(start));
    }
    if error.is_eof() {
        return anyhow!("the JSON ends early, on line {}", error.line());
    }
    let line = text.lines().nth(error.line().saturating_sub(1));
    match line.and_then(|line| line.get(error.column().saturating_sub(1)..)) {
        Some(rest) if error.is_syntax() => anyhow!("invalid JSON: {error}: {}", quote(rest)),
        _ => error.into(),
    }
}

/// A file that is not yet open.
pub struct Source {
    path: PathBuf,
    /// What a pipe gave, in a file with no name.
    copy: Option<File>,
}

impl Source {
    /// A file to open once.
    pub fn new(path: &Path) -> Self {
        claims::named_input(path, name(path));
        Self {
            path: path.to_owned(),
            copy: None,
        }
    }

    /// A file to open again and again. A pipe is first copied to a temporary file.
    pub fn repeatable(path: &Path) -> Result<Self> {
        let mut source = Self::new(path);
        if is_standard(path) || !path.is_file() {
            let mut bytes = source.bytes()?;
            let copy = tempfile::tempfile()
                .and_then(|mut copy| io::copy(&mut bytes, &mut copy).map(|_| copy));
            source.copy = Some(
                copy.with_context(|| format!("cannot copy {} to a temporary file", name(path)))?,
            );
        }
        Ok(source)
    }

    /// Its text as a stream of UTF-8, without its byte order mark.
    pub fn open(&self) -> Result<impl Read + Send + use<>> {
        let bytes = decompressed(self.bytes()?)
            .with_context(|| format!("cannot read {}", name(&self.path)))?;
        Ok(DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(bytes))
    }

    /// All its text.
    pub fn text(&self) -> Result<String> {
        let size = self
            .path
            .metadata()
            .map_or(0, |about| about.len().min(MAX_TEXT_BYTES));
        // Growing one buffer would take several times the limit before it passed it.
        let (mut stream, mut pieces, mut length) = (self.open()?, Vec::new(), 0);
        for capacity in std::iter::once(size + 1).chain(std::iter::repeat(PIECE_BYTES)) {
            let mut piece = Vec::new();
            let reserved = piece
                .try_reserve_exact(capacity as usize)
                .map_err(io::Error::from);
            let read = reserved.and_then(|()| (&mut stream).take(capacity).read_to_end(&mut piece));
            let read = read.with_context(|| format!("cannot read {}", self.name()))? as u64;
            length += read;
            ensure!(
                length <= MAX_TEXT_BYTES,
                "{} is over the limit of 512 MiB",
                self.name()
            );
            pieces.push(piece);
            if read < capacity {
                break;
            }
        }
        let bytes = if pieces.len() == 1 {
            pieces.remove(0)
        } else {
            pieces.concat()
        };
        Ok(String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
    }

    /// How messages name it.
    pub fn name(&self) -> String {
        name(&self.path)
    }

    /// The file, if it lies on a disk and is neither compressed nor marked with a byte order.
    pub fn plain(&self) -> Option<PlainFile> {
        let about = self
            .path
            .metadata()
            .ok()
            .filter(|about| about.is_file() && !is_standard(&self.path))?;
        let file = File::open(&self.path).ok()?;
        let start = first_bytes(&file).ok()?;
        (Packing::of(&start).is_none() && start.is_ascii()).then(|| PlainFile {
            file,
            bar: progress_bar(Some(about.len())),
        })
    }

    /// Its bytes as they are stored.
    pub fn bytes(&self) -> Result<Bytes> {
        let file = match &self.copy {
            Some(copy) => copy
                .try_clone()
                .and_then(|mut copy| copy.rewind().map(|()| copy)),
            None if !is_standard(&self.path) => File::open(&self.path),
            None => {
                claims::standard_input()?;
                if io::stdin().is_terminal() {
                    return Ok(Box::new(io::stdin()));
                }
                // A wider pipe lets the writer work on while we do. Anything but a pipe refuses.
                #[cfg(target_os = "linux")]
                let _ = rustix::pipe::fcntl_setpipe_size(io::stdin(), 1 << 20);
                return Ok(with_progress(io::stdin(), None));
            }
        };
        let file = file.with_context(|| format!("cannot open {}", name(&self.path)))?;
        let length = file
            .metadata()
            .ok()
            .filter(|about| about.is_file())
            .map(|about| about.len());
        Ok(with_progress(file, length))
    }
}

/// What a file is, if it is not text.
enum Packing {
    Gzip,
    Zstd,
    /// A form that cannot be read, and what to do about it.
    Other(&'static str),
}

impl Packing {
    /// Goes by the first bytes, since a pipe has no name to go by.
    fn of(start: &[u8]) -> Option<Self> {
        match start {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            // A frame, or the skippable frame that `pzstd` writes first.
            [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => Some(Self::Zstd),
            [0xfd, b'7', b'z', b'X'] => {
                Some(Self::Other("xz is not supported: pipe it through `xzcat`"))
            }
            [b'B', b'Z', b'h', b'1'..=b'9'] => Some(Self::Other(
                "bzip2 is not supported: pipe it through `bzcat`",
            )),
            b"PK\x03\x04" => Some(Self::Other(
                "it is a zip archive or a workbook: unpack it, or save it as CSV",
            )),
            b"\x7fELF" => Some(Self::Other("it is compiled code, and not text")),
            _ => None,
        }
    }
}

fn first_bytes(bytes: impl Read) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    bytes.take(4).read_to_end(&mut start)?;
    Ok(start)
}

fn decompressed(mut bytes: Bytes) -> io::Result<Bytes> {
    let start = first_bytes(&mut bytes)?;
    let (packing, whole) = (Packing::of(&start), io::Cursor::new(start).chain(bytes));
    Ok(match packing {
        Some(Packing::Gzip) => Box::new(Unpacked(flate2::read::MultiGzDecoder::new(whole))),
        Some(Packing::Zstd) => Box::new(Unpacked(zstd::Decoder::new(whole)?)),
        Some(Packing::Other(advice)) => return Err(io::Error::other(advice)),
        None => Box::new(whole),
    })
}

/// A decoder that says in plain words when its input ends early.
struct Unpacked<R>(R);

impl<R: Read> Read for Unpacked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => io::Error::other(
                "the compressed data is cut off: to read what is there, pipe it through `zcat` or `zstdcat`",
            ),
            _ => error,
        })
    }
}

/// A file that needs no decoding, so that threads can read its parts at once.
pub struct PlainFile {
    file: File,
    bar: Option<ProgressBar>,
}

impl ReadAt for PlainFile {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        #[cfg(unix)]
        let length = std::os::unix::fs::FileExt::read_at(&self.file, buffer, offset)?;
        #[cfg(windows)]
        let length = std::os::windows::fs::FileExt::seek_read(&self.file, buffer, offset)?;
        if let Some(bar) = &self.bar {
            bar.inc(length as u64);
        }
        Ok(length)
    }
}

fn with_progress(bytes: impl Read + Send + 'static, length: Option<u64>) -> Bytes {
    match progress_bar(length) {
        Some(bar) => Box::new(bar.wrap_read(bytes)),
        None => Box::new(bytes),
    }
}

/// A bar for a terminal, which clears itself when it is dropped.
fn progress_bar(length: Option<u64>) -> Option<ProgressBar> {
    if !io::stderr().is_terminal() || length.is_some_and(|length| length < MIN_PROGRESS_BYTES) {
        return None;
    }
    let (bar, template) = match length {
        Some(length) => (
            ProgressBar::new(length),
            "{wide_bar} {bytes} of {total_bytes}, {eta} left",
        ),
        None => (
            ProgressBar::no_length(),
            "{spinner} {bytes} read, {bytes_per_sec}",
        ),
    };
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    Some(bar.with_style(style).with_finish(ProgressFinish::AndClear))
}
