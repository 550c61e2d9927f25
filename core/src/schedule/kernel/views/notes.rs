//! The sentences of a report: the verdict, and what it rests on.

use crate::{
    report::{Cell, Tree, short_name},
    schedule::{
        Kernel, Limit, MemorySystem, Occupancy, Prediction, Residency, Resource, Source, Trips,
    },
};
use itertools::Itertools;

/// Where trips are not given, a loop is taken to run this often in choosing the main one.
const LIKELY_TRIPS: f64 = 16.0;
/// Below this use of the matrix unit, its idle time is worth winning even if it is the bound.
const FULL_USE: f64 = 0.9;

/// What every report of predicted time must say.
pub(crate) const PREDICTED_NOTE: &str = "Predicted, not measured. A slot is 4 clocks. A listing does not show \
    which cache answers, or any bank conflicts.";

/// How long something takes, what bounds it, and what to do about that.
pub(super) fn verdict(subject: &str, prediction: &Prediction) -> String {
    let Prediction {
        predicted_slots,
        bound,
        unit_use,
        ..
    } = prediction;
    let slots = predicted_slots.round();
    let mut text = format!(
        "{subject} takes {slots} slots, bound by {}.",
        bound.in_a_sentence()
    );
    if unit_use.matrix > 0.0 {
        text += &format!(
            "\nThe matrix unit is busy {:.0}% of the time",
            100.0 * unit_use.matrix
        );
        text += &match prediction.idle_causes.first() {
            Some(idle) => format!(
                ", and loses {} slots to {}.",
                idle.slots.round(),
                idle.cause.in_a_sentence()
            ),
            None => ".".to_owned(),
        };
    }
    let advised = match prediction.idle_causes.first() {
        Some(idle) if *bound == Resource::Matrix && unit_use.matrix < FULL_USE => idle.cause,
        _ => *bound,
    };
    format!("{text}\n{}", advised.advice())
}

fn count(number: u32, thing: &str) -> String {
    format!("{number} {thing}{}", if number == 1 { "" } else { "s" })
}

/// The waves that were simulated, and how each figure is known.
pub(crate) fn residency_note(residency: &Residency) -> String {
    let source = |source| match source {
        Source::Given => "as given",
        Source::Kernel => "from the kernel",
        Source::Trace => "from the trace",
        Source::Assumed => "assumed",
    };
    let mut text = format!(
        "{} on each SIMD ({}), in workgroups of {} ({})",
        count(residency.waves_per_simd, "wave"),
        source(residency.waves_from),
        count(residency.workgroup_waves, "wave"),
        source(residency.workgroup_from),
    );
    if residency.stagger > 0 {
        text += &format!(
            ", half of them {} behind",
            count(residency.stagger.into(), "barrier")
        );
    }
    text + "."
}

/// The same, with the occupancy.
pub(super) fn waves_note(residency: &Residency, occupancy: Option<&Occupancy>) -> String {
    let mut lines = vec![residency_note(residency)];
    if residency.waves_from == Source::Assumed {
        let reason = match occupancy {
            None => "the file does not declare this kernel's registers",
            Some(found) if found.workgroups == 0 => "no workgroup fits",
            Some(found) if found.lds_bytes.is_none() => {
                "LDS is sized at launch, and may allow fewer"
            }
            Some(_) => "it depends on the size of a workgroup, which is set at launch",
        };
        lines.push(format!("The number of waves had to be assumed: {reason}."));
    }
    lines.extend(occupancy.map(occupancy_note));
    lines.join("\n")
}

fn occupancy_note(occupancy: &Occupancy) -> String {
    let Occupancy {
        vgprs,
        sgprs,
        limited_by,
        ..
    } = occupancy;
    let lds = occupancy
        .lds_bytes
        .map_or("LDS not known".to_owned(), |bytes| {
            format!("{bytes} {}", Limit::Lds)
        });
    let mut text = format!(
        "Occupancy: {}, limited by {limited_by} ({vgprs} vector and {sgprs} scalar registers, {lds}).",
        count(occupancy.waves_per_simd, "wave"),
    );
    if let Some(next) = occupancy.next_waves_per_simd {
        let mut cuts = occupancy.to_gain.iter().map(|excess| {
            format!(
                "{} {} (down to {})",
                excess.remove, excess.resource, excess.at_most
            )
        });
        text += &format!(
            "\nTo fit {}, free {}.",
            count(next, "wave"),
            cuts.join(" and ")
        );
    }
    text
}

/// The latencies and the bandwidths.
pub(crate) fn memory_figures(memory: &MemorySystem) -> String {
    let MemorySystem { vmem, lds } = memory;
    format!(
        "answers in {} slots, at {} bytes a clock; LDS in {} slots, at {} bytes a clock",
        vmem.slots, vmem.bytes_per_clock, lds.slots, lds.bytes_per_clock
    )
}

impl Kernel {
    /// The verdict on the loop that takes the most time. `tree` has that time for these trips.
    pub(super) fn verdict(&self, tree: &Tree, trips: &Trips) -> String {
        let name = Cell::from(short_name(&self.name).to_string());
        let loops = self.body.all_loops().zip(tree.walk().skip(1));
        let weighed =
            loops.map(
                |((_, inner), (depth, level))| match trips.of(&inner.label, inner.line) {
                    Some(_) => (level.own as f64, inner),
                    None => (level.own as f64 * LIKELY_TRIPS.powi(depth as i32), inner),
                },
            );
        match weighed.min_by(|a, b| b.0.total_cmp(&a.0)) {
            Some((_, main)) => {
                let label = Cell::from(short_name(&main.label).to_string());
                let subject = format!("In {name}, an iteration of {label} (line {})", main.line);
                verdict(&subject, &main.body.prediction)
            }
            None => verdict(&format!("A pass through {name}"), &self.body.prediction),
        }
    }

    /// Its waves and its occupancy.
    pub(crate) fn waves_note(&self) -> String {
        let residencies = self.bodies().map(|(.., body)| body.prediction.residency);
        let staggered = residencies.max_by_key(|residency| residency.stagger);
        waves_note(
            &staggered.expect("a function has a body"),
            self.occupancy.as_ref(),
        )
    }
}
