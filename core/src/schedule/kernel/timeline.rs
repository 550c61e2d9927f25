//! An analysis as a timeline, in which a slot is drawn as a microsecond.

use super::{Analysis, Kernel, Linear};
use crate::{
    report::{Span, Timeline, Track},
    schedule::{Issued, PredictedStep, Program},
};
use std::io::{self, Write};

impl Analysis<'_> {
    /// Writes a group of tracks for each function's pass and each loop's steady iteration.
    pub fn write_timeline(&self, out: impl Write) -> io::Result<()> {
        let mut timeline = Timeline::new(out)?;
        for (group, (name, _, _, body)) in (1..).zip(self.kernels.iter().flat_map(Kernel::bodies)) {
            draw(
                &mut timeline,
                (group, name),
                self.program,
                &body.profile.issued,
                &body.prediction.steps,
            )?;
        }
        timeline.finish().map(drop)
    }
}

impl Linear<'_> {
    /// Writes the run as one group of tracks.
    pub fn write_timeline(&self, out: impl Write) -> io::Result<()> {
        let mut timeline = Timeline::new(out)?;
        draw(
            &mut timeline,
            (1, self.program.file()),
            self.program,
            &self.run.instructions,
            &self.prediction.steps,
        )?;
        timeline.finish().map(drop)
    }
}

fn draw(
    timeline: &mut Timeline<impl Write>,
    (group, name): (u32, &str),
    program: &Program,
    pass: &[Issued],
    steps: &[PredictedStep],
) -> io::Result<()> {
    let [issue, stalls, matrix, predicted] = [1, 2, 3, 4].map(|row| Track { group, row });
    for (track, row) in [
        (issue, "issue"),
        (stalls, "stalls"),
        (matrix, "matrix unit"),
        (predicted, "predicted, among the other waves"),
    ] {
        timeline.name(track, name, row)?;
    }
    let mut span = |track, name: &str, start, end| match end > start {
        true => timeline.span(Span {
            track,
            name,
            start,
            duration: end - start,
        }),
        false => Ok(()),
    };
    let (mut turn, mut matrix_free) = (0, 0);
    let mut elapsed = 0.0_f64;
    for (issued, step) in pass.iter().zip(steps) {
        let instruction = &program.instructions()[step.at.position];
        let name = format!("{}: {}", issued.line, instruction.text);
        let start = elapsed.round() as u64;
        elapsed += step.slots;
        span(predicted, &name, start, elapsed.round() as u64)?;
        let stall_start = issued.slot - u64::from(issued.status.stall);
        span(issue, "inner loops, one trip each", turn, stall_start)?;
        if let Some((cause, blame)) = issued.status.cause.zip(issued.status.blame) {
            span(
                stalls,
                &format!("{cause}, behind line {blame}"),
                stall_start,
                issued.slot,
            )?;
        }
        turn = issued.slot + u64::from(instruction.slots());
        span(issue, &name, issued.slot, turn)?;
        if instruction.passes() > 0 {
            // Spans of a track may not overlap, as they would under rocRoller's observers.
            let start = issued.slot.max(matrix_free);
            matrix_free = start + u64::from(instruction.passes());
            span(matrix, instruction.mnemonic(), start, matrix_free)?;
        }
    }
    Ok(())
}
