//! Compares two versions of a program, loop by loop.

use super::{Analysis, Body, Kernel, PREDICTED_NOTE, Trips, memory_figures, slots};
use crate::{
    report::{Cell, Report, Table, short_name},
    schedule::Resource,
};
use itertools::{EitherOrBoth, Itertools};
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::{cmp::Reverse, collections::VecDeque, fmt};

const CHANGE: &str = "The change is in the slots divided by the compute unit's waves, so that losing a \
    wave does not pass for a gain.";

/// One version of a loop, or of a function that has none.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LoopVersion {
    /// The function that holds it.
    pub function: String,
    /// Its label, or the function's name.
    pub label: String,
    /// The line of its head.
    pub line: u32,
    /// One wave's time for an iteration. Inner loops make the trips that the later analysis was given.
    pub predicted_slots: f64,
    /// What limits that.
    pub bound: Resource,
    /// The waves on the compute unit, each of which makes an iteration in that time.
    pub resident_waves: u32,
    /// The work of the matrix unit in an iteration. If it differs, so may the trips.
    pub matrix_slots: u64,
}

impl fmt::Display for LoopVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} (line {})",
            short_name(&self.label).escape_debug(),
            self.line
        )
    }
}

/// A loop before and after.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LoopChange {
    /// `None` if it is new.
    pub old: Option<LoopVersion>,
    /// `None` if it is gone.
    pub new: Option<LoopVersion>,
    /// By how many percent the compute unit's time for an iteration grew. That is the predicted
    /// time over the resident waves, so that losing a wave does not pass for a gain.
    pub percent: Option<f64>,
}

/// What changed between two analyses.
///
/// ```
/// use cyclecast::schedule::{Analysis, Arch, Difference, Options, Program};
///
/// let parse = |text| Program::parse(text, Some(Arch::Gfx942.into()));
/// let old = parse("top: s_nop 4\n s_cbranch_scc1 top")?;
/// let new = parse("top: s_nop 9\n s_cbranch_scc1 top")?;
/// let options = Options::default();
/// let difference = Difference::new(&Analysis::new(&old, &options)?, &Analysis::new(&new, &options)?);
/// assert_eq!(difference.loops[0].percent, Some(50.0));
/// assert_eq!(difference.above(10.0).count(), 1);
/// # Ok::<(), cyclecast::schedule::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Difference {
    /// The earlier file.
    pub old_file: String,
    /// The later file.
    pub new_file: String,
    /// In the order of the later file, and then those that are gone.
    pub loops: Vec<LoopChange>,
    #[serde(skip)]
    notes: Vec<String>,
    /// The target and the figures of memory, of the earlier file and of the later.
    #[serde(skip)]
    hardware: [String; 2],
}

/// A function or a loop to find a partner for.
struct Candidate<'a, T> {
    /// A name that means the same in both versions, if it has one.
    name: Option<&'a str>,
    size: u64,
    item: T,
}

/// Pairs by name. The rest go in order if both sides have as many, and otherwise by size.
fn pair<T>(old: Vec<Candidate<T>>, new: Vec<Candidate<T>>) -> Vec<EitherOrBoth<T>> {
    let mut named = FxHashMap::<_, VecDeque<_>>::default();
    for (index, candidate) in old.iter().enumerate().filter(|(_, it)| it.name.is_some()) {
        named.entry(candidate.name).or_default().push_back(index);
    }
    let mut old = old.into_iter().map(Some).collect_vec();
    let (mut pairs, mut new_rest) = (Vec::new(), Vec::new());
    for candidate in new {
        let namesake = named.get_mut(&candidate.name).and_then(VecDeque::pop_front);
        match namesake.and_then(|index| old[index].take()) {
            Some(earlier) => pairs.push(EitherOrBoth::Both(earlier.item, candidate.item)),
            None => new_rest.push(candidate),
        }
    }
    let mut rests = [old.into_iter().flatten().collect_vec(), new_rest];
    if rests[0].len() != rests[1].len() {
        for rest in &mut rests {
            rest.sort_by_key(|candidate| Reverse(candidate.size));
        }
    }
    let [old_rest, new_rest] = rests.map(|rest| rest.into_iter().map(|candidate| candidate.item));
    pairs.extend(old_rest.zip_longest(new_rest));
    pairs
}

fn functions<'a>(analysis: &'a Analysis) -> Vec<Candidate<'a, &'a Kernel>> {
    Vec::from_iter(analysis.kernels.iter().map(|kernel| Candidate {
        name: Some(&kernel.name),
        size: kernel.total.slots,
        item: kernel,
    }))
}

/// A loop, or a function that has none.
#[derive(Clone, Copy)]
struct Timed<'a> {
    function: &'a str,
    label: &'a str,
    line: u32,
    body: &'a Body,
}

impl Timed<'_> {
    fn version(self, trips: &Trips) -> LoopVersion {
        let prediction = &self.body.prediction;
        LoopVersion {
            function: self.function.to_owned(),
            label: self.label.to_owned(),
            line: self.line,
            predicted_slots: iteration_slots(self.body, trips),
            bound: prediction.bound,
            resident_waves: prediction.residency.resident_waves,
            matrix_slots: self.body.profile.matrix_slots,
        }
    }
}

/// A body's prediction has one trip of each inner loop, and this puts in the others.
fn iteration_slots(body: &Body, trips: &Trips) -> f64 {
    let inner = body
        .loops
        .iter()
        .filter(|inner| inner.on_path)
        .map(|inner| {
            let count = trips.of(&inner.label, inner.line).unwrap_or(1) as f64;
            count * iteration_slots(&inner.body, trips) - inner.body.prediction.predicted_slots
        });
    (body.prediction.predicted_slots + inner.sum::<f64>()).max(1.0)
}

fn loops(kernel: Option<&Kernel>) -> Vec<Candidate<'_, Timed<'_>>> {
    let Some(kernel) = kernel else {
        return Vec::new();
    };
    let function = &kernel.name;
    Vec::from_iter(kernel.timed_bodies().map(|(label, _, line, body)| {
        // Compilers and disassemblers number their labels afresh.
        let suffix = label.rsplit('_').next().unwrap_or(label);
        let is_numbered = suffix.contains(|c: char| c.is_ascii_digit());
        Candidate {
            name: (!is_numbered).then_some(label),
            size: body.profile.slots,
            item: Timed {
                function,
                label,
                line,
                body,
            },
        }
    }))
}

impl Difference {
    /// Pairs the functions, and then the loops of each.
    pub fn new(old: &Analysis, new: &Analysis) -> Self {
        let kernels = pair(functions(old), functions(new)).into_iter();
        let pairs = kernels
            .map(EitherOrBoth::left_and_right)
            .flat_map(|(old, new)| pair(loops(old), loops(new)));
        let pairs = pairs.map(EitherOrBoth::left_and_right).collect_vec();
        let old_trips = Trips::from_iter(pairs.iter().filter_map(|&(before, after)| {
            Some((
                before?.line.to_string(),
                new.trips.of(after?.label, after?.line)?,
            ))
        }));
        let changes = pairs.into_iter().map(|(before, after)| {
            let old = before.map(|timed| timed.version(&old_trips));
            let new = after.map(|timed| timed.version(&new.trips));
            let pace = |it: &LoopVersion| it.predicted_slots / f64::from(it.resident_waves);
            let both = old.as_ref().zip(new.as_ref());
            LoopChange {
                percent: both.map(|(old, new)| 100.0 * (pace(new) - pace(old)) / pace(old)),
                old,
                new,
            }
        });
        let place = |change: &LoopChange| change.new.as_ref().map_or(u32::MAX, |new| new.line);
        let notes = [("Before", old), ("After", new)]
            .into_iter()
            .flat_map(|(when, analysis)| {
                let waves = analysis.kernels.iter().map(Kernel::waves_note).unique();
                waves
                    .chain([analysis.unknown_note()])
                    .map(move |note| format!("{when}: {note}"))
            });
        Self {
            old_file: old.program.file().to_owned(),
            new_file: new.program.file().to_owned(),
            loops: changes.sorted_by_key(place).collect(),
            notes: notes.collect(),
            hardware: [old, new]
                .map(|it| format!("{}, where memory {}", it.gpu, memory_figures(&it.memory))),
        }
    }

    /// The loops that grew by more than this, and those that are new.
    pub fn above(&self, percent: f64) -> impl Iterator<Item = &LoopChange> {
        let changes = self.loops.iter().filter(|change| change.new.is_some());
        changes.filter(move |change| change.percent.is_none_or(|grown| grown > percent))
    }

    /// A row for each loop.
    pub fn table(&self) -> Table {
        let mut table = Table::new([
            "function",
            "loop",
            "line",
            "change",
            "slots before",
            "slots after",
            "waves before",
            "waves after",
            "bound before",
            "bound after",
            "",
        ])
        .meaning("waves after", "On the whole compute unit.")
        .meaning("change", "In the time for each resident wave.")
        .heat("change");
        for LoopChange { old, new, percent } in &self.loops {
            let Some(named) = new.as_ref().or(old.as_ref()) else {
                continue;
            };
            let both =
                |cell: fn(&LoopVersion) -> Cell| [old, new].map(|it| it.as_ref().map(cell).into());
            let remark = match (old, new) {
                (None, _) => "new".to_owned(),
                (_, None) => "gone".to_owned(),
                (Some(old), Some(new)) if old.matrix_slots != new.matrix_slots => {
                    format!(
                        "matrix work went from {} to {} slots",
                        old.matrix_slots, new.matrix_slots
                    )
                }
                (Some(old), Some(new)) if old.label != new.label => format!("was {old}"),
                _ => String::new(),
            };
            let start = [
                short_name(&named.function).to_string().into(),
                short_name(&named.label).to_string().into(),
                named.line.into(),
                percent.map(|percent| Cell::Percent(percent / 100.0)).into(),
            ];
            table.push(
                start
                    .into_iter()
                    .chain(both(|it| slots(it.predicted_slots)))
                    .chain(both(|it| it.resident_waves.into()))
                    .chain(both(|it| it.bound.to_string().into()))
                    .chain([remark.into()]),
            );
        }
        table
    }

    /// The largest change, the table, and what each side assumed.
    pub fn report(&self) -> Report {
        let changed = self
            .loops
            .iter()
            .filter(|change| change.percent != Some(0.0));
        // A slowdown comes before any gain.
        let weight = |change: &&LoopChange| {
            change
                .percent
                .map_or((false, 0.0), |it| (it > 0.0, it.abs()))
        };
        let largest = changed.max_by(|a, b| {
            weight(a)
                .0
                .cmp(&weight(b).0)
                .then(weight(a).1.total_cmp(&weight(b).1))
        });
        let verdict = largest.map_or("No loop's predicted time changed.".to_owned(), |change| {
            format!("{change}.")
        });
        Report::new(format!(
            "{}: predicted change since {}",
            self.new_file, self.old_file
        ))
        .verdict(verdict)
        .made_from("before", &self.hardware[0])
        .made_from("after", &self.hardware[1])
        .table(self.table().titled(
            "The time of one wave's iteration, with the trips given for inner loops or else one",
        ))
        .note(CHANGE)
        .note(self.notes.join("\n"))
        .note(PREDICTED_NOTE)
    }
}

impl fmt::Display for LoopChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.old, &self.new, self.percent) {
            (_, Some(new), Some(percent)) => {
                let way = if percent > 0.0 { "more" } else { "less" };
                write!(f, "{new} takes {:.2}% {way} time", percent.abs())
            }
            (_, Some(new), None) => write!(f, "{new} is new"),
            (Some(old), None, _) => write!(f, "{old} is gone"),
            (None, None, _) => Ok(()),
        }
    }
}
