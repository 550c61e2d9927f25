//! What every report says of the run that made it.

use crate::{claims, model::Chip};
use cyclecast::{Param, Target, interpret::Arguments, report::Report};

/// A folder of waves has hundreds of files, and the command names the folder.
const MAX_FILES: usize = 12;

/// Adds the arguments that have values, and the target if the model takes one.
pub fn with_arguments(report: Report, arguments: &Arguments, chip: &Chip) -> Report {
    let parameters = arguments.model().parameters.iter();
    let targets: Vec<_> = parameters
        .filter(|it| it.ty == *Target::TYPE)
        .map(|it| format!("{}.", it.name))
        .collect();
    let inputs = arguments.inputs().iter();
    let (of_target, own): (Vec<_>, Vec<_>) =
        inputs.partition(|input| targets.iter().any(|it| input.name.starts_with(it)));
    let given = own
        .iter()
        .filter_map(|input| Some(format!("{}={}", input.name, input.value.as_ref()?)));
    let report = report.made_from("arguments", Vec::from_iter(given).join(" "));
    match of_target.is_empty() {
        true => report,
        false => report.made_from("target", chip.name()),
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
fn command() -> String {
    let words = std::env::args_os().skip(1).map(|word| {
        let word = word.to_string_lossy();
        let is_plain = |sign: char| sign.is_alphanumeric() || "_-+=.,:/@%".contains(sign);
        match !word.is_empty() && word.chars().all(is_plain) {
            true => format!(" {word}"),
            false => format!(" '{}'", word.replace('\'', r"'\''")),
        }
    });
    format!("cyclecast{}", String::from_iter(words))
}
