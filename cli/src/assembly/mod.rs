//! Opens AMD GPU code as it is shipped.
//!
//! Plain assembly is read directly. Macros, includes and raw words go through `llvm`'s assembler,
//! and what `object` finds in a binary goes through its disassembler.

mod llvm;
mod object;

use crate::input::{self, Source};
use anyhow::{Context, Result, anyhow, ensure};
use cyclecast::schedule::{Error, Expansion, Gpu, Included, Program};
use llvm::Llvm;
use std::{
    cell::OnceCell,
    collections::HashMap,
    ffi::OsString,
    io::Read,
    path::{Path, PathBuf},
};

/// The most that a binary may hold, once decompressed.
const MAX_BINARY_BYTES: u64 = 2 << 30;

/// How to open code that is not plain assembly.
#[derive(clap::Args)]
pub struct Opening {
    /// The folder of llvm-mc and llvm-objdump, for code objects, macros and raw words [default:
    /// PATH, then ROCM_PATH]
    #[arg(long, value_name = "DIR")]
    llvm: Option<PathBuf>,
    /// Also look here for the files of `.include`
    #[arg(short = 'I', long, value_name = "DIR")]
    include_dir: Vec<PathBuf>,
    /// Set a symbol before the first line, as the assembler's option does
    #[arg(long, value_name = "NAME=VALUE")]
    defsym: Vec<String>,
}

/// The text of some code, from which its [`Program`] borrows.
pub struct Assembly<'o> {
    opening: &'o Opening,
    name: String,
    gpu: Option<Gpu>,
    /// The source, or the disassembly of a binary.
    text: String,
    is_source: bool,
    /// The marked source and its disassembly, once the source turns out to need an assembler.
    expanded: OnceCell<(Expansion, String)>,
}

/// Whether a file is a code object, an offload bundle or other compiled code.
pub fn is_binary(source: &Source) -> Result<bool> {
    let mut start = Vec::new();
    let read = source.bytes()?.take(32).read_to_end(&mut start);
    read.with_context(|| format!("cannot read {}", source.name()))?;
    Ok(object::is_binary(&start))
}

impl Opening {
    /// Opens a file for `gpu`, or else for the target that it names.
    pub fn open(&self, path: &Path, gpu: Option<Gpu>) -> Result<Assembly<'_>> {
        self.open_source(&Source::repeatable(path)?, gpu)
    }

    /// The same, for a file that can be opened again and again.
    pub fn open_source(&self, source: &Source, gpu: Option<Gpu>) -> Result<Assembly<'_>> {
        let (name, is_source) = (source.name(), !is_binary(source)?);
        let (gpu, text) = match is_source {
            true => (gpu, source.text()?),
            false => self.disassemble(source, gpu).context(name.clone())?,
        };
        Ok(Assembly {
            opening: self,
            name,
            gpu,
            text,
            is_source,
            expanded: OnceCell::new(),
        })
    }

    fn disassemble(&self, source: &Source, gpu: Option<Gpu>) -> Result<(Option<Gpu>, String)> {
        let llvm = Llvm::new(self.llvm.as_deref())?;
        let bytes = read_binary(source.bytes()?)?;
        let (gpu, objects) = object::choose(object::unpack(bytes, &llvm)?, gpu)?;
        let mut text = String::new();
        for object in objects {
            llvm.write(llvm::OBJECT, &object)?;
            text += &llvm.disassemble(gpu.arch)?;
        }
        Ok((Some(gpu), text))
    }

    fn expand(&self, name: &str, text: &str, gpu: Option<Gpu>) -> Result<(Expansion, String)> {
        let (mut names, mut failure) = (HashMap::new(), None);
        let expansion = Expansion::new(name, text, gpu, |from, written| {
            let mut places = self.folders(from).map(|folder| folder.join(written));
            let path = places.find(|path| path.is_file())?;
            let text = input::read_text(&path).map_err(|error| failure = Some(error));
            let name = names.entry(path.canonicalize().ok()?);
            Some(Included {
                name: name.or_insert_with(|| input::name(&path)).clone(),
                text: text.ok()?,
            })
        })?;
        failure.map_or(Ok(()), Err)?;

        let llvm = Llvm::new(self.llvm.as_deref())?;
        for (copy, text) in expansion.files() {
            llvm.write(&copy, text.as_bytes())?;
        }
        let mut options = Vec::new();
        for folder in self.folders(name) {
            let folder = std::path::absolute(Path::new(".").join(folder))?;
            options.extend([OsString::from("-I"), folder.into()]);
        }
        options.extend(
            self.defsym
                .iter()
                .map(|set| format!("--defsym={set}").into()),
        );
        llvm.assemble(&expansion, options)?;
        let disassembly = llvm.disassemble(expansion.gpu().arch)?;
        Ok((expansion, disassembly))
    }

    /// Where a file's includes may be: beside it, in the working folder, and where the user says.
    fn folders<'p>(&'p self, file: &'p str) -> impl Iterator<Item = &'p Path> {
        let near = Path::new(file).parent().into_iter().chain([Path::new("")]);
        near.chain(self.include_dir.iter().map(PathBuf::as_path))
    }
}

impl Assembly<'_> {
    /// Its instructions. An error names the file.
    pub fn program(&self) -> Result<Program<'_>> {
        self.parse().with_context(|| self.name.clone())
    }

    /// The same, for a caller that names the file itself.
    pub fn parse(&self) -> Result<Program<'_>> {
        let Self { name, text, .. } = self;
        let plain = Program::parse_named(name, text, self.gpu);
        let reason = match plain {
            Err(Error::NotFlat {
                line, directive, ..
            }) => anyhow!("cannot expand `{directive}` (line {line}) and what follows"),
            Err(Error::NoTarget) if text.contains(".include") => anyhow!("cannot expand it"),
            _ if self.is_source && !self.opening.defsym.is_empty() => anyhow!("cannot expand it"),
            _ => return Ok(plain?),
        };
        let expanded = self.opening.expand(name, text, self.gpu).context(reason)?;
        let (expansion, disassembly) = self.expanded.get_or_init(|| expanded);
        Ok(Program::parse_expanded(name, disassembly, expansion)?)
    }
}

fn read_binary(stream: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream.take(MAX_BINARY_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() as u64 <= MAX_BINARY_BYTES,
        "it is over the limit of 2 GiB"
    );
    Ok(bytes)
}
