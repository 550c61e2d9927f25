//! Finds the code objects in a binary, and the target of each.
//!
//! The formats are those of LLVM's "User Guide for AMDGPU Backend" and "Clang Offload Bundler".
//! Bundles are read here because `clang-offload-bundler` is in none of the usual LLVM packages.

use super::{llvm::Llvm, read_binary};
use anyhow::{Context, Result, bail, ensure};
use cyclecast::schedule::{Arch, Error, Gpu};

const ELF: &[u8] = b"\x7fELF";
const BUNDLE: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
const COMPRESSED_BUNDLE: &[u8] = b"CCOB";
const DAMAGED: &str = "it is cut short or damaged";

/// Offsets in an ELF header.
const ABI_VERSION: usize = 8;
const MACHINE: usize = 18;
const FLAGS: usize = 48;
const EM_AMDGPU: u64 = 224;

/// The low byte of the flags. LLVM 21 dropped gfx940 and gfx941, so they are given gfx942's.
const GFX942: u8 = 0x4c;
#[rustfmt::skip]
const PROCESSORS: [(u8, &str); 18] = [
    (0x3f, "gfx90a"), (0x40, "gfx940"), (0x4b, "gfx941"), (GFX942, "gfx942"), (0x4f, "gfx950"),
    (0x2c, "gfx900"), (0x2f, "gfx906"), (0x30, "gfx908"), (0x36, "gfx1030"), (0x41, "gfx1100"),
    (0x46, "gfx1101"), (0x47, "gfx1102"), (0x43, "gfx1150"), (0x4a, "gfx1151"), (0x48, "gfx1200"),
    (0x4e, "gfx1201"), (0x49, "gfx1250"), (0x5f, "gfx9-4-generic"),
];

/// One ELF file of device code.
pub struct CodeObject {
    /// As in `gfx942:xnack-`.
    target: String,
    bytes: Vec<u8>,
}

pub fn is_binary(start: &[u8]) -> bool {
    let is_compressed = start.starts_with(COMPRESSED_BUNDLE) && start.get(5) == Some(&0);
    start.starts_with(ELF) || start.starts_with(BUNDLE) || is_compressed
}

/// The code objects of a code object, of bundles, or of a host's program or library.
pub fn unpack(bytes: Vec<u8>, llvm: &Llvm) -> Result<Vec<CodeObject>> {
    if !bytes.starts_with(ELF) {
        return bundles(&bytes);
    }
    if number(&bytes, MACHINE, 2)? == EM_AMDGPU {
        return Ok(vec![code_object(bytes)?]);
    }
    let section = llvm.section(&bytes, ".hip_fatbin");
    bundles(&section.context("it is compiled for the host, and its GPU code cannot be taken out")?)
}

/// The objects for the chosen target, or for the only one that there is.
pub fn choose(objects: Vec<CodeObject>, chosen: Option<Gpu>) -> Result<(Gpu, Vec<Vec<u8>>)> {
    let held = targets(&objects);
    ensure!(!held.is_empty(), "it holds no code for an AMD GPU");
    let suits = |object: &CodeObject| {
        let gpu = object.target.parse::<Gpu>();
        chosen.is_none_or(|chosen| gpu.is_ok_and(|gpu| gpu.agrees_with(chosen)))
    };
    let mut objects = Vec::from_iter(objects.into_iter().filter(suits));
    // gfx940 and gfx941 are read as gfx942, but not in place of it.
    let is_gfx942 = |object: &CodeObject| object.bytes[FLAGS] == GFX942;
    if chosen.is_some() && objects.iter().any(is_gfx942) {
        objects.retain(is_gfx942);
    }
    let gpu: Gpu = match (&targets(&objects)[..], chosen) {
        ([only], _) => only.parse()?,
        ([], Some(chosen)) => bail!("it holds code for {}, and not {chosen}", held.join(" and ")),
        (several, _) => bail!(Error::SeveralTargets(several.to_vec())),
    };
    let xnack = gpu.xnack.or(chosen.and_then(|chosen| chosen.xnack));
    let contents = objects.into_iter().map(|mut object| {
        if gpu.arch == Arch::Gfx942 {
            object.bytes[FLAGS] = GFX942;
        }
        object.bytes
    });
    Ok((Gpu { xnack, ..gpu }, contents.collect()))
}

fn targets(objects: &[CodeObject]) -> Vec<String> {
    let mut targets = Vec::from_iter(objects.iter().map(|object| object.target.clone()));
    targets.sort();
    targets.dedup();
    targets
}

fn code_object(bytes: Vec<u8>) -> Result<CodeObject> {
    let flags = number(&bytes, FLAGS, 4)?;
    let known = PROCESSORS.iter().find(|each| each.0 == flags as u8);
    let processor = known.map_or_else(
        || format!("AMD GPU number {:#x}", flags as u8),
        |known| known.1.to_owned(),
    );
    // Up to version 3 of code objects, whose ABI version is 1, one bit tells XNACK on from off.
    let xnack = match (bytes[ABI_VERSION] > 1, flags >> 8 & 3) {
        (true, 2) | (false, 0 | 2) => ":xnack-",
        (true, 3) | (false, _) => ":xnack+",
        (true, _) => "",
    };
    let target = processor + xnack;
    Ok(CodeObject { target, bytes })
}

/// A linker joins the bundles of its inputs, with zeros between them.
fn bundles(mut bytes: &[u8]) -> Result<Vec<CodeObject>> {
    let mut objects = Vec::new();
    while let Some(start) = bytes.iter().position(|&byte| byte != 0) {
        bytes = &bytes[start..];
        let length = if bytes.starts_with(COMPRESSED_BUNDLE) {
            let (length, contents) = decompress(bytes)?;
            bundle(&contents, &mut objects)?;
            length
        } else {
            bundle(bytes, &mut objects)?
        };
        bytes = &bytes[length..];
    }
    Ok(objects)
}

/// Adds the device code of one bundle, and gives its length.
fn bundle(bytes: &[u8], objects: &mut Vec<CodeObject>) -> Result<usize> {
    ensure!(bytes.starts_with(BUNDLE), DAMAGED);
    let (mut entry, mut end) = (BUNDLE.len() + 8, 0);
    for _ in 0..number(bytes, BUNDLE.len(), 8)? {
        let field =
            |index: usize| anyhow::Ok(usize::try_from(number(bytes, entry + 8 * index, 8)?)?);
        let (offset, size) = (field(0)?, field(1)?);
        let (name, contents) = (
            slice(bytes, entry + 24, field(2)?)?,
            slice(bytes, offset, size)?,
        );
        // Entries do not overlap, so their copies take no more room than the bundle.
        ensure!(size == 0 || offset >= end, DAMAGED);
        (entry, end) = (entry + 24 + name.len(), end.max(offset + size));
        let name = String::from_utf8_lossy(name);
        if name.contains("amdgcn-amd") {
            let problem = || {
                format!(
                    "`{}` is not machine code, but perhaps bitcode",
                    name.escape_debug()
                )
            };
            ensure!(contents.starts_with(ELF), problem());
            objects.push(code_object(contents.to_vec())?);
        }
    }
    Ok(end.max(entry))
}

/// The length of a compressed bundle, and the bundle in it.
fn decompress(bytes: &[u8]) -> Result<(usize, Vec<u8>)> {
    let (header, length) = match number(bytes, 4, 2)? {
        1 => (20, bytes.len() as u64),
        2 => (24, number(bytes, 8, 4)?),
        3 => (32, number(bytes, 8, 8)?),
        version => bail!("it is a compressed bundle of version {version}, and 1 to 3 are known"),
    };
    let length = usize::try_from(length)?;
    let data = bytes.get(header..length).context(DAMAGED)?;
    let contents = match number(bytes, 6, 2)? {
        0 => read_binary(flate2::read::ZlibDecoder::new(data)),
        1 => {
            let mut decoder = zstd::Decoder::new(data)?;
            // The bundler's window is as large as its input.
            decoder.window_log_max(31)?;
            read_binary(decoder)
        }
        method => bail!("its compression, number {method}, is not known"),
    };
    Ok((length, contents.context("cannot decompress it")?))
}

fn slice(bytes: &[u8], offset: usize, size: usize) -> Result<&[u8]> {
    let rest = bytes.get(offset..);
    rest.and_then(|rest| rest.get(..size)).context(DAMAGED)
}

/// A little-endian number.
fn number(bytes: &[u8], offset: usize, size: usize) -> Result<u64> {
    let digits = slice(bytes, offset, size)?.iter().rev();
    Ok(digits.fold(0, |number, &byte| number << 8 | u64::from(byte)))
}
