//! What every report says of the run that made it.

use crate::{claims, model::Chip};
use cyclecast::{Param, Target, interpret::Arguments, report::Report};

/// A folder of waves has hundreds of files, and the command names the folder.
const MAX_FILES: usize = 12;

/// Adds the arguments that have values. If the model takes a target and has none there, it adds
/// the one that serves where the input gives none.
pub fn with_arguments(report: Report, arguments: &Arguments, chip: &Chip) -> Report {
    let mut parameters = arguments.model().parameters.iter();
    let takes_target = parameters.any(|parameter| parameter.ty == *Target::TYPE);
    let mut inputs = arguments.inputs().iter();
    let report = arguments.add_origin(report);
    match takes_target && !inputs.any(|input| input.in_preset && input.value.is_some()) {
        true => report.made_from("default target", chip.name()),
        false => report,
    }
}

/// Adds the command, which names the files.
pub(super) fn for_text(report: Report) -> Report {
    report.made_from("command", command())
}

/// Adds all that a reader needs who did not run the command.
pub(super) fn for_page(report: Report) -> Report {
    let mut files = claims::named_inputs();
    files.dedup();
    if let Some(more @ 1..) = files.len().checked_sub(MAX_FILES) {
        files.truncate(MAX_FILES);
        files.push(format!("and {more} more"));
    }
    for_text(report.made_from("files", files.join(", ")))
        .made_from("version", concat!("cyclecast ", env!("CARGO_PKG_VERSION")))
}

/// The command line, as a shell would take it.
pub fn command() -> String {
    let words = claims::words().into_iter().map(|word| {
        let word = word.to_string_lossy();
        let is_plain = |sign: char| sign.is_alphanumeric() || "_-+=.,:/@%".contains(sign);
        match !word.is_empty() && word.chars().all(is_plain) {
            true => format!(" {word}"),
            false => format!(" '{}'", word.replace('\'', r"'\''")),
        }
    });
    format!("cyclecast{}", String::from_iter(words))
}
