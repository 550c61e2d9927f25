//! Finds LLVM's tools, and runs them in a folder of their own. No shell is involved.

use anyhow::{Context, Result, anyhow, bail, ensure};
use cyclecast::schedule::{Arch, Expansion};
use std::{
    env,
    ffi::OsString,
    fs::{self, File},
    path::{Path, PathBuf},
    process::{Child, Command, ExitStatus, Stdio},
    time::{Duration, Instant},
};
use tempfile::TempDir;

/// The code object to disassemble.
pub const OBJECT: &str = "code.o";

const INSTALL: &str = "Install LLVM 22 or ROCm (for one, `conda install -c conda-forge llvm-tools`), \
    and put its tools on PATH, set ROCM_PATH, or give `--llvm DIR`";
/// What a tool says of a target that is newer than it is.
const UNKNOWN_TARGET: [&str; 2] = ["is not a recognized processor", "unable to get target"];
/// Debian and Ubuntu put the version after a tool's name.
const VERSIONS: std::ops::RangeInclusive<u32> = 14..=30;
/// A `.rept` or an `.include` can make the assembler run without end.
const MAX_TIME: Duration = Duration::from_secs(120);

pub struct Llvm {
    /// Where to look for tools, in order.
    folders: Vec<PathBuf>,
    scratch: TempDir,
}

/// How a tool ended.
struct Ran {
    tool: PathBuf,
    status: ExitStatus,
    out: String,
    errors: String,
}

impl Llvm {
    /// The user's folder is the only one, so that a mistake in it is not hidden by other tools.
    pub fn new(chosen: Option<&Path>) -> Result<Self> {
        let below = |root: &Path| ["", "bin", "llvm/bin", "lib/llvm/bin"].map(|at| root.join(at));
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
        let folders = match chosen {
            Some(root) => below(root).to_vec(),
            None => {
                let path = variable("PATH").unwrap_or_default();
                let on_path = env::split_paths(&path).filter(|folder| folder.is_absolute());
                let rocm = variable("ROCM_PATH").map(|root| below(root.as_ref()));
                on_path.chain(rocm.into_iter().flatten()).collect()
            }
        };
        let scratch = TempDir::new().context("cannot make a temporary folder")?;
        Ok(Self { folders, scratch })
    }

    /// Saves a file where the tools run.
    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        fs::write(self.scratch.path().join(name), bytes).context("cannot write a temporary file")
    }

    /// Makes [`OBJECT`] from the marked copies, which are saved.
    pub fn assemble(&self, expansion: &Expansion, mut options: Vec<OsString>) -> Result<()> {
        let (main, _) = expansion.files().next().context("there is no source")?;
        let arch = expansion.gpu().arch;
        let fixed = [
            "-triple=amdgcn-amd-amdhsa",
            &format!("-mcpu={arch}"),
            &format!("-mattr={}", expansion.features().join(",")),
            "-filetype=obj",
            "--save-temp-labels",
            // The assembler's own limit is 20, and a mark is one macro more.
            "--asm-macro-max-nesting-depth=1000",
            "-o",
            OBJECT,
            &main,
        ];
        options.extend(fixed.map(OsString::from));
        let ran = self.run("llvm-mc", &options, Some(arch))?;
        let mut lines = ran
            .errors
            .lines()
            .skip_while(|line| !line.contains("error: "));
        let place = lines.clone().find_map(|line| {
            let mut parts = line.trim_start_matches("./").split(':');
            expansion.original(parts.next()?, parts.next()?.parse().ok()?)
        });
        match (
            place,
            lines.next().and_then(|line| line.split_once("error: ")),
        ) {
            (Some(place), Some((_, problem))) => {
                let statement = lines.next().unwrap_or_default().trim().escape_debug();
                bail!("{}:{}: {problem}, in `{statement}`", place.file, place.line)
            }
            _ => ran.output().map(drop),
        }
    }

    /// The code of [`OBJECT`], line for line as `llvm-objdump -dr` prints it. Its symbols and its
    /// metadata follow.
    pub fn disassemble(&self, arch: Arch) -> Result<String> {
        let arguments = ["-drt", &format!("--mcpu={arch}"), OBJECT].map(OsString::from);
        let dump = self.run("llvm-objdump", &arguments, Some(arch))?.output()?;
        let start = |heading| dump.find(heading).context("it holds no code");
        let (table, code) = (
            start("\nSYMBOL TABLE:")?,
            start("\nDisassembly of section")?,
        );
        let symbols = dump.get(table..code).context("it holds no code")?;
        let metadata = self.metadata().or_else(|| self.descriptors(arch));
        let metadata = metadata.unwrap_or_default();
        Ok([&dump[..table], &dump[code..], symbols, &metadata].concat())
    }

    /// The block that the object's notes were made from. Code can be judged without it.
    fn metadata(&self) -> Option<String> {
        let notes = self.run(
            "llvm-readelf",
            &["--notes", OBJECT].map(OsString::from),
            None,
        );
        let notes = notes.ok()?.out;
        let (yaml, _) = notes.split_once("---\n")?.1.split_once("\n...")?;
        Some(format!(".amdgpu_metadata\n{yaml}\n.end_amdgpu_metadata\n"))
    }

    /// What the kernels' descriptors say of their vector registers and LDS.
    fn descriptors(&self, arch: Arch) -> Option<String> {
        const KEPT: [&str; 3] = [
            ".amdhsa_kernel ",
            ".amdhsa_next_free_vgpr ",
            ".amdhsa_group_segment_fixed_size ",
        ];
        let arguments = ["-D", "--section=.rodata", &format!("--mcpu={arch}"), OBJECT];
        let dump = self.run("llvm-objdump", &arguments.map(OsString::from), Some(arch));
        let dump = dump.ok()?.out;
        let is_kept = |line: &&str| KEPT.iter().any(|it| line.trim_start().starts_with(it));
        Some(dump.split_inclusive('\n').filter(is_kept).collect())
    }

    /// The bytes of a section of any ELF file.
    pub fn section(&self, elf: &[u8], name: &str) -> Result<Vec<u8>> {
        self.write("host.o", elf)?;
        let arguments = [
            &format!("--dump-section={name}=section"),
            "host.o",
            "copy.o",
        ];
        (self.run("llvm-objcopy", &arguments.map(OsString::from), None)?).output()?;
        Ok(fs::read(self.scratch.path().join("section"))?)
    }

    /// Runs the first copy of a tool that knows the target.
    fn run(&self, name: &str, arguments: &[OsString], arch: Option<Arch>) -> Result<Ran> {
        let versions = VERSIONS.rev().map(|version| format!("-{version}"));
        let files = [String::new()].into_iter().chain(versions);
        let files = files.map(|version| format!("{name}{version}{}", env::consts::EXE_SUFFIX));
        let tools = files.flat_map(|file| self.folders.iter().map(move |at| at.join(&file)));
        let mut too_old = None;
        for tool in tools.filter(|tool| tool.is_file()) {
            let failure = format!("cannot run {}", tool.display());
            let ran = self.start(tool, arguments).context(failure)?;
            if !UNKNOWN_TARGET
                .iter()
                .any(|words| ran.errors.contains(words))
            {
                return Ok(ran);
            }
            too_old.get_or_insert(ran.tool);
        }
        Err(match too_old.zip(arch) {
            Some((tool, arch)) => anyhow!("{} is too old for {arch}. {INSTALL}", tool.display()),
            None => anyhow!("{name} is needed, and was not found. {INSTALL}"),
        })
    }

    fn start(&self, tool: PathBuf, arguments: &[OsString]) -> Result<Ran> {
        let [out, errors] = ["out", "errors"].map(|name| self.scratch.path().join(name));
        let child = Command::new(std::path::absolute(&tool)?)
            .args(arguments)
            .current_dir(self.scratch.path())
            .env("LLVM_DISABLE_SYMBOLIZATION", "1")
            .stdin(Stdio::null())
            .stdout(File::create(&out)?)
            .stderr(File::create(&errors)?)
            .spawn()?;
        let status = finish(child)?;
        let text = |path| fs::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Ok(Ran {
            tool,
            status,
            out: text(out)?,
            errors: text(errors)?,
        })
    }
}

impl Ran {
    fn output(self) -> Result<String> {
        let mut lines = self.errors.lines().filter(|line| !line.trim().is_empty());
        let first = lines.clone().next().unwrap_or_default();
        let cause = lines.find(|line| line.to_lowercase().contains("error"));
        ensure!(
            self.status.success(),
            "{} failed ({}): {}",
            self.tool.display(),
            self.status,
            cause.unwrap_or(first)
        );
        Ok(self.out)
    }
}

/// Waits for a tool, within limits of time and, on Linux, of memory and of the size of a file.
fn finish(mut child: Child) -> Result<ExitStatus> {
    #[cfg(target_os = "linux")]
    for (resource, most) in [
        (rustix::process::Resource::As, 4 << 30),
        (rustix::process::Resource::Fsize, 2 << 30),
        (rustix::process::Resource::Core, 0),
    ] {
        let (current, maximum) = (Some(most), Some(most));
        let pid = rustix::process::Pid::from_child(&child);
        // It fails only if the tool has ended, or has a lower limit already.
        let _ = rustix::process::prlimit(
            Some(pid),
            resource,
            rustix::process::Rlimit { current, maximum },
        );
    }
    let start = Instant::now();
    while start.elapsed() < MAX_TIME {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    child.kill()?;
    child.wait()?;
    bail!("it is over the limit of {} seconds", MAX_TIME.as_secs())
}
