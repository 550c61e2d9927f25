//! Finds the GPU that a file is for, and the part of the file that holds its code.

use crate::schedule::{Error, Gpu};
use itertools::Itertools;
use memchr::{memchr_iter, memmem};

/// hipcc and clang put these between the host's assembly and each device's.
const BUNDLE_START: &str = "__CLANG_OFFLOAD_BUNDLE____START__";

/// Features as targets name them, and as llvm-mc does. It refuses a file unless the two agree.
const FEATURES: [(&str, &str); 4] = [
    (":sramecc+", "+sramecc"),
    (":sramecc-", "-sramecc"),
    (":xnack+", "+xnack"),
    (":xnack-", "-xnack"),
];

/// The text to read, and what to read it for.
pub(super) struct Selection<'a> {
    pub gpu: Gpu,
    pub text: &'a str,
    pub first_line: u32,
    /// The features that the file names, as llvm-mc's `-mattr` takes them.
    pub attributes: Vec<&'static str>,
}

/// The caller's choice wins over the file's, which still gives `xnack` if the caller does not.
pub(super) fn select(file: &str, chosen: Option<Gpu>) -> Result<Selection<'_>, Error> {
    let (first_line, text) = device_code(file, chosen)?;
    let mut names = values(text, ".amdgcn_target").unique().collect_vec();
    if names.is_empty() {
        names.extend(values(text, "amdhsa.target:").unique());
    }
    let named: Result<Vec<Gpu>, _> = names.iter().map(|name| name.parse()).collect();
    let xnack = named
        .as_ref()
        .ok()
        .and_then(|gpus| gpus.iter().map(|gpu| gpu.xnack).all_equal_value().ok()?);
    let arch = match chosen {
        Some(gpu) => gpu.arch,
        None if names.is_empty() => return Err(Error::NoTarget),
        None => named?
            .iter()
            .map(|gpu| gpu.arch)
            .all_equal_value()
            .map_err(|_| several(&names))?,
    };
    let attributes = FEATURES
        .iter()
        .filter(|(feature, _)| names.iter().any(|name| name.contains(feature)));
    Ok(Selection {
        attributes: attributes.map(|pair| pair.1).collect(),
        gpu: Gpu {
            arch,
            xnack: chosen.and_then(|gpu| gpu.xnack).or(xnack),
        },
        text,
        first_line,
    })
}

/// The first line and the text of the chosen device's code, which is all of it unless it is a bundle.
pub(super) fn device_code(file: &str, chosen: Option<Gpu>) -> Result<(u32, &str), Error> {
    let (start, end) = device_bundle(file, chosen)?.unwrap_or((0, file.len()));
    let above = memchr_iter(b'\n', &file.as_bytes()[..start]).count();
    Ok((1 + above as u32, &file[start..end]))
}

fn several(names: &[&str]) -> Error {
    Error::SeveralTargets(names.iter().map(|&name| name.to_owned()).collect())
}

/// The word after `key`, wherever that starts a line.
fn values<'a>(text: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    memmem::find_iter(text.as_bytes(), key).filter_map(move |at| {
        let before = text[..at].trim_end_matches([' ', '\t']);
        let after = text[at + key.len()..].trim_start_matches([' ', '\t', '"', '\'']);
        let value = after.split(['"', '\'', ' ', '\t', '\r', '\n']).next();
        value.filter(|_| before.is_empty() || before.ends_with('\n'))
    })
}

/// Where the chosen device's code starts and ends, if the file is a bundle.
fn device_bundle(file: &str, chosen: Option<Gpu>) -> Result<Option<(usize, usize)>, Error> {
    let starts = memmem::find_iter(file.as_bytes(), BUNDLE_START).map(|at| at + BUNDLE_START.len());
    let mut devices = Vec::new();
    for (start, next) in starts.chain([file.len()]).tuple_windows() {
        let (name, body) = file[start..next].split_once('\n').unwrap_or_default();
        if name.contains("amdgcn") {
            devices.push((name.trim(), (next - body.len(), next)));
        }
    }
    if devices.len() <= 1 {
        return Ok(devices.pop().map(|device| device.1));
    }
    let suits = |name: &str| {
        let pair = name.parse::<Gpu>().ok().zip(chosen);
        pair.is_some_and(|(gpu, chosen)| gpu.agrees_with(chosen))
    };
    let device = devices
        .iter()
        .filter(|device| suits(device.0))
        .exactly_one();
    let names = devices.iter().map(|device| device.0).collect_vec();
    device
        .map(|device| Some(device.1))
        .map_err(|_| several(&names))
}
