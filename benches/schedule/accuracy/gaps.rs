//! The issue rules against measured gaps, with each added rule switched off in turn.

use crate::Result;
use cyclecast::{
    report::{Cell, Table},
    schedule::{Accuracy, Arch, Cause, Hardware, Measurement, Program, Run},
};
use std::{fs, path::Path};

/// The rules that the traces suggested.
const ADDED: [Cause; 8] = [
    Cause::VectorToMemory,
    Cause::ScaleLoad,
    Cause::LaneSwap,
    Cause::Transcendental,
    Cause::LdsData,
    Cause::VectorToScalar,
    Cause::BranchCondition,
    Cause::TakenBranch,
];

pub fn score(folder: &Path) -> Result<()> {
    score_gaps(&fs::read_to_string(folder.join("issue_gaps.tsv"))?)?;
    score_traces(&folder.join("mi350x"), Arch::Gfx950)?;
    score_traces(&folder.join("mi325x"), Arch::Gfx942)
}

fn score_traces(parent: &Path, arch: Arch) -> Result<()> {
    let entries = parent.read_dir()?.map(|entry| Ok(entry?.path()));
    let mut folders = entries.collect::<Result<Vec<_>>>()?;
    folders.retain(|folder| folder.is_dir());
    folders.sort();
    let traces = folders
        .iter()
        .map(|folder| read_trace(folder))
        .collect::<Result<Vec<_>>>()?;
    let names = folders
        .iter()
        .map(|folder| folder.file_name().unwrap_or_default().to_string_lossy());
    let blank = Table::new(["rules".into()].into_iter().chain(names));
    let mut spans = blank.clone().titled(format!(
        "{arch}, from one MFMA to the next: share exact, mean error in slots, samples"
    ));
    let mut steps = blank.titled("From one instruction to the next");
    let one_off = ADDED
        .iter()
        .map(|cause| (format!("without {cause}"), std::slice::from_ref(cause)));
    for (name, off) in [
        ("all".to_owned(), &[][..]),
        ("none added".to_owned(), &ADDED),
    ]
    .into_iter()
    .chain(one_off)
    {
        let idle = || {
            off.iter()
                .copied()
                .fold(Hardware::new(arch), Hardware::without)
        };
        let mut rows = [vec![Cell::from(name.as_str())], vec![Cell::from(name)]];
        for trace in &traces {
            let comparison = trace.compare(arch, idle)?;
            rows[0].push(cell(comparison.accuracy));
            rows[1].push(cell(comparison.instruction_accuracy));
        }
        let [span_row, step_row] = rows;
        spans.push(span_row);
        steps.push(step_row);
    }
    println!("\n{spans}\n{steps}");
    Ok(())
}

fn cell(accuracy: Option<Accuracy>) -> Cell {
    accuracy
        .map(|figures| {
            format!(
                "{:.1}%, {:.2}, {}",
                100.0 * figures.exact,
                figures.mean_error,
                figures.samples
            )
        })
        .into()
}

fn score_gaps(table: &str) -> Result<()> {
    let (mut exact, mut rows) = (0, 0);
    for row in table.lines().skip(1) {
        let [_, arch, clocks, first, second] = row.split('\t').collect::<Vec<_>>()[..] else {
            return Err(format!("expected five columns: {row}").into());
        };
        let text = format!("{first}\n{second}");
        let program = Program::parse(&text, Some(arch.parse()?))?;
        let run = Run::new(
            program.instructions(),
            &mut Hardware::new(program.gpu().arch),
        );
        exact += u32::from(4 * run.instructions[1].slot == clocks.parse::<u64>()?);
        rows += 1;
    }
    println!("Issue gaps: {exact} of {rows} exact");
    Ok(())
}

fn read_trace(folder: &Path) -> Result<Measurement> {
    let mut trace = Measurement::from_code_json(&fs::read_to_string(folder.join("code.json"))?)?;
    for entry in folder.read_dir()? {
        let entry = entry?;
        if entry.file_name().to_string_lossy().contains("_wv") {
            trace.add_wave(&fs::read_to_string(entry.path())?)?;
        }
    }
    Ok(trace)
}
