//! Finds and reads the files of a rocprofv3 thread trace.

use crate::input;
use anyhow::{Context, Result, bail, ensure};
use cyclecast::schedule::Measurement;
use std::path::{Path, PathBuf};

/// Reads a statistics file, the folder of one dispatch, or a folder that holds one of those.
pub fn read_measurement(path: &Path) -> Result<Measurement> {
    if !path.is_dir() {
        let text = input::read_text(path)?;
        let read = match text.trim_start().starts_with('{') {
            true => Measurement::from_code_json,
            false => Measurement::from_statistics,
        };
        return read(&text).with_context(|| input::name(path));
    }
    let entries = path
        .read_dir()
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut entries: Vec<PathBuf> =
        entries.with_context(|| format!("cannot read {}", path.display()))?;
    entries.sort();
    let named = |start: &str, inside: &str, end: &str| -> Vec<_> {
        let fits =
            |name: &str| name.starts_with(start) && name.contains(inside) && name.ends_with(end);
        entries
            .iter()
            .filter(|entry| {
                entry
                    .file_name()
                    .is_some_and(|name| fits(&name.to_string_lossy()))
            })
            .collect()
    };
    let code = path.join("code.json");
    if code.is_file() {
        let mut measurement = read_measurement(&code)?;
        for wave in named("se", "_wv", ".json") {
            let name = input::name(wave);
            let added = measurement.add_wave(&input::read_text(wave)?);
            if added.context(name.clone())? == 0 {
                eprintln!("warning: {name} holds no instruction, and was skipped");
            }
        }
        return Ok(measurement);
    }
    let choices = [named("ui_output", "", ""), named("stats", "", ".csv")];
    let Some(found) = choices.iter().find(|found| !found.is_empty()) else {
        bail!(
            "{} holds no code.json, ui_output* folder or stats*.csv",
            path.display()
        );
    };
    ensure!(
        found.len() == 1,
        "{} holds {} traces: name one, such as {}",
        path.display(),
        found.len(),
        found[0].display()
    );
    read_measurement(found[0])
}
