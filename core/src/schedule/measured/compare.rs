//! Replays what was measured past an observer.

use super::{MeasuredLoop, Measurement, MemoryFit, rocprof::Event};
use crate::schedule::{
    Arch, Class, Error, Instruction, MemorySystem, Observer, Program, Run, UnknownOpcode,
    asm::{Decoder, unknown_opcodes},
    isa::Opcode,
};
use itertools::Itertools;
use serde::Serialize;
use std::ops::Range;

pub(super) const CLOCKS_PER_SLOT: f64 = 4.0;

/// How well the time from one MFMA to the next is predicted, where no barrier, branch or blocking
/// wait lies between them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Accuracy {
    /// How many such spans the waves have.
    pub samples: usize,
    /// The share that is predicted exactly.
    pub exact: f64,
    /// The mean absolute error, in slots.
    pub mean_error: f64,
}

impl Accuracy {
    fn of(errors: &[f64]) -> Option<Self> {
        let samples = errors.len();
        (samples > 0).then(|| Self {
            samples,
            exact: errors.iter().filter(|&&error| error == 0.0).count() as f64 / samples as f64,
            mean_error: errors.iter().map(|error| error.abs()).sum::<f64>() / samples as f64,
        })
    }
}

/// One instruction that ran. Its figures are slots, summed over its hits.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MeasuredRow<'a> {
    /// Its address.
    pub address: u64,
    /// As the trace has it.
    pub instruction: &'a str,
    /// How often it ran.
    pub hits: u64,
    /// Its own slots and its stalls.
    pub predicted: f64,
    /// The same as measured, without `wait`.
    pub measured: f64,
    /// What a wait or a barrier took beyond its prediction.
    pub wait: f64,
    /// For one hit, its predicted wait for memory, a barrier or other waves. It has one if it is on
    /// the path of a loop in [`Comparison::loops`].
    pub predicted_wait_per_hit: Option<f64>,
}

/// Predicted beside measured.
///
/// Each wave is replayed along the path that it took. Without waves there are only counts, so the
/// instructions that ran are replayed once from top to bottom.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison<'a> {
    /// The target.
    pub arch: Arch,
    /// How many waves were replayed.
    pub waves: usize,
    /// The loops, with the one that took the most time first. Only
    /// [`Measurement::compare_loops`] fills in these and the next two.
    pub loops: Vec<MeasuredLoop>,
    /// The figures of memory that they were predicted with.
    pub memory: Option<MemorySystem>,
    /// How those were fitted, if they were.
    pub fit: Option<MemoryFit>,
    /// Issue slots, as predicted.
    pub predicted: f64,
    /// Slots measured outside waits and barriers.
    pub measured: f64,
    /// Slots measured in waits and barriers.
    pub wait: f64,
    /// From one MFMA to the next, if there are waves with such spans.
    pub accuracy: Option<Accuracy>,
    /// The same from each instruction to the next, leaving out waits and barriers.
    pub instruction_accuracy: Option<Accuracy>,
    /// The instructions that ran, from top to bottom.
    pub instructions: Vec<MeasuredRow<'a>>,
    /// Opcodes that were taken as one slot of their unit. Lines are the trace's own.
    pub not_understood: Vec<UnknownOpcode>,
}

impl Measurement {
    /// The target, if its matrix instructions exist on only one. A trace does not name it.
    pub fn only_possible_arch(&self) -> Option<Arch> {
        let matrix = self
            .opcodes()
            .filter(|opcode| opcode.contains("mfma"))
            .unique()
            .collect_vec();
        let knows_all = |&arch: &Arch| {
            matrix
                .iter()
                .all(|opcode| Opcode::find(opcode, arch).class == Class::Matrix)
        };
        Arch::ALL.into_iter().filter(knows_all).exactly_one().ok()
    }

    /// Whether the traced code starts as one of a program's functions does, opcode for opcode.
    pub fn is_of(&self, program: &Program) -> bool {
        const COMPARED: usize = 64;

        // Padding is spelled out in one and not in the other.
        let start = self
            .opcodes()
            .filter(|&opcode| opcode != "s_nop")
            .take(COMPARED)
            .map(|opcode| Opcode::find(opcode, program.gpu().arch).id)
            .collect_vec();
        program.functions.iter().any(|function| {
            let own = program.instructions()[function.range.clone()]
                .iter()
                .filter(|instruction| instruction.class() != Class::Nop);
            own.zip(&start)
                .all(|(instruction, &id)| instruction.operation.opcode.id == id)
        })
    }

    fn opcodes(&self) -> impl Iterator<Item = &str> {
        let words = self
            .code
            .iter()
            .filter_map(|line| line.text.split_whitespace().next());
        words.filter(|word| !word.starts_with(';'))
    }

    /// The instruction of each line, or `None` for a comment.
    pub(super) fn decode(&self, arch: Arch) -> Result<Vec<Option<Instruction<'_>>>, Error> {
        let mut decoder = Decoder::new(arch);
        let decoded = self.code.iter().map(|line| {
            let text = line.text.split(';').next().unwrap_or_default().trim();
            (!text.is_empty())
                .then(|| decoder.decode(text, line.index as u32))
                .transpose()
        });
        decoded.collect()
    }

    /// Replays the measurement. `idle` makes an observer that has seen nothing yet.
    pub fn compare<O: Observer>(
        &self,
        arch: Arch,
        idle: impl Fn() -> O,
    ) -> Result<Comparison<'_>, Error> {
        let code = self.decode(arch)?;
        let rows = self.code.iter().map(|line| MeasuredRow {
            address: line.address,
            instruction: &line.text,
            hits: 0,
            predicted: 0.0,
            measured: 0.0,
            wait: 0.0,
            predicted_wait_per_hit: None,
        });
        let mut replay = Replay {
            code: &code,
            rows: rows.collect(),
            span_errors: Vec::new(),
            step_errors: Vec::new(),
        };
        if self.waves.is_empty() {
            replay.counts(self, &mut idle());
        }
        for wave in &self.waves {
            replay.wave(&wave.events, &mut idle());
        }
        let Replay {
            mut rows,
            span_errors,
            step_errors,
            ..
        } = replay;
        rows.retain(|row| row.hits > 0);
        if rows.is_empty() {
            return Err(Error::Measurement("no instruction was hit".to_owned()));
        }
        Ok(Comparison {
            arch,
            waves: self.waves.len(),
            loops: Vec::new(),
            memory: None,
            fit: None,
            predicted: rows.iter().map(|row| row.predicted).sum(),
            measured: rows.iter().map(|row| row.measured).sum(),
            wait: rows.iter().map(|row| row.wait).sum(),
            accuracy: Accuracy::of(&span_errors),
            instruction_accuracy: Accuracy::of(&step_errors),
            instructions: rows,
            not_understood: unknown_opcodes(&code.iter().flatten().copied().collect_vec()),
        })
    }
}

struct Replay<'r, 'a> {
    code: &'r [Option<Instruction<'a>>],
    rows: Vec<MeasuredRow<'a>>,
    span_errors: Vec<f64>,
    step_errors: Vec<f64>,
}

fn waits(instruction: &Instruction) -> bool {
    matches!(instruction.class(), Class::Wait | Class::Barrier)
}

impl Replay<'_, '_> {
    fn add(&mut self, line: usize, hits: u64, predicted: f64, measured: f64) {
        let row = &mut self.rows[line];
        let wait = if self.code[line].as_ref().is_some_and(waits) {
            (measured - predicted).max(0.0)
        } else {
            0.0
        };
        row.hits += hits;
        row.predicted += predicted;
        row.measured += measured - wait;
        row.wait += wait;
    }

    fn counts(&mut self, measurement: &Measurement, observer: &mut impl Observer) {
        for (at, line) in measurement
            .code
            .iter()
            .enumerate()
            .filter(|(_, line)| line.hits > 0)
        {
            if let Some(instruction) = &self.code[at] {
                let predicted = observer.issue(instruction).elapsed() as f64 * line.hits as f64;
                self.add(
                    at,
                    line.hits,
                    predicted,
                    line.clocks as f64 / CLOCKS_PER_SLOT,
                );
            }
        }
    }

    fn wave(&mut self, events: &[Event], observer: &mut impl Observer) {
        let steps = path(self.code, events, 0..events.len());
        let run = Run::new(steps.clone().map(|step| step.1), observer);
        // Each is a pair of times, predicted and measured.
        let (mut last_end, mut span_start) = (None, None);
        for ((event, instruction), issued) in steps.zip(&run.instructions) {
            let end = (
                (issued.slot + u64::from(instruction.slots())) as f64,
                measured_end(event, &instruction),
            );
            let since = |start: (f64, f64)| (end.0 - start.0, end.1 - start.1);
            let (predicted, measured) = last_end.replace(end).map_or((end.0, end.0), since);
            self.add(event.line, 1, predicted, measured);
            if !waits(&instruction) {
                self.step_errors.push(predicted - measured);
            }
            match instruction.class() {
                Class::Matrix => {
                    let span = span_start.replace(end).map(since);
                    self.span_errors
                        .extend(span.map(|(predicted, measured)| predicted - measured));
                }
                Class::Wait if event.duration as f64 <= CLOCKS_PER_SLOT => {}
                Class::Wait | Class::Barrier | Class::Branch | Class::Jump => span_start = None,
                _ => {}
            }
        }
    }
}

/// Some of a wave's events, each with its instruction, in which a taken branch is marked.
pub(super) fn path<'e, 'a>(
    code: &'e [Option<Instruction<'a>>],
    events: &'e [Event],
    range: Range<usize>,
) -> impl Iterator<Item = (&'e Event, Instruction<'a>)> + Clone {
    range.filter_map(|at| {
        let event = &events[at];
        let instruction = code[event.line]?;
        let moves = events
            .get(at + 1)
            .is_some_and(|next| next.line != event.line + 1);
        let taken =
            instruction.class() == Class::Jump || instruction.class() == Class::Branch && moves;
        Some((
            event,
            Instruction {
                taken,
                ..instruction
            },
        ))
    })
}

/// The slot after an instruction's last. For a wait or a nop, the trace's stall is its whole length.
pub(super) fn measured_end(event: &Event, instruction: &Instruction) -> f64 {
    let clocks = match instruction.class() {
        Class::Nop | Class::Wait | Class::Barrier => event.duration as f64,
        _ => event.stall as f64 + CLOCKS_PER_SLOT,
    };
    (event.time as f64 + clocks) / CLOCKS_PER_SLOT
}
