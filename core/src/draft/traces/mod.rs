//! Outlines a model of a vertex from its traces.
//!
//! `join` lays the traces' nests over each other, so that everything has a count in each trace.
//! `frequency` reads from those counts when it runs: in every pass of its loop, in the first, in the
//! later ones, or once for each pass of an outer loop. `write` gathers what runs together into
//! statements, and `remarks` says what the traces could not show.

mod frequency;
mod join;
mod remarks;
mod separate;
mod write;

use super::{
    Error, names,
    outline::{Outline, Run},
};
use crate::trace::{Profile, Vertex, nest::Nest};
use itertools::Itertools;
use join::Joined;
use write::Writer;

pub(super) fn outline(name: Option<&str>, traces: &[(&str, &Profile)]) -> Result<Outline, Error> {
    for (file, profile) in traces {
        if let Some(unfinished) = profile.unfinished {
            return Err(Error::Unfinished((*file).to_owned(), unfinished));
        }
    }
    let nests = traces
        .iter()
        .map(|(_, profile)| Nest::of(profile))
        .collect_vec();
    let vertex = &nests.first().ok_or(Error::NoTrace)?.levels[0];
    let is_other = |nest: &Nest| {
        (&nest.levels[0].name, nest.levels[0].address) != (&vertex.name, vertex.address)
    };
    if let Some(other) = nests.iter().position(is_other) {
        return Err(Error::OtherVertex {
            first: traces[0].0.to_owned(),
            other: traces[other].0.to_owned(),
        });
    }
    let name = names::of_model(name, &vertex.short_name)?;
    let joined = Joined::new(&nests)?;
    let mut writer = Writer::new(&joined);
    let body = writer.vertex();
    let runs = traces.iter().enumerate().map(|(trace, &(file, profile))| {
        let trips = writer
            .loops
            .iter()
            .map(|&level| joined.levels[level].trips[trace]);
        Run::new(
            origin(file, profile),
            &body,
            trips.collect(),
            Some(profile.total.cycles),
        )
    });
    let runs: Vec<_> = runs.try_collect()?;
    let approximate = writer.has_means || runs.iter().any(|run| run.measured != Some(run.total));
    let mut docs = docs(&runs, approximate);
    docs.extend(
        traces
            .iter()
            .filter_map(|&(file, profile)| left_out(file, profile)),
    );
    Ok(Outline {
        name,
        docs,
        parameters: writer.parameters,
        body,
        approximate,
        runs,
    })
}

fn origin(file: &str, profile: &Profile) -> String {
    let tile = profile
        .tile
        .map(|tile| format!("tile {tile} of "))
        .unwrap_or_default();
    let (fastest, slowest) = (profile.spread.min, profile.spread.max);
    let others = match fastest == slowest {
        true => String::new(),
        false => format!(" Its tiles took from {fastest} to {slowest}."),
    };
    format!(
        "The trips on {tile}{file}, where {} cycles were measured.{others}",
        profile.total.cycles
    )
}

/// The other vertices of a trace, which the draft does not model.
fn left_out(file: &str, profile: &Profile) -> Option<String> {
    let is_drafted = |label| profile.vertices.iter().any(|own| &own.label == label);
    let others = profile
        .trace_vertices
        .iter()
        .filter(|vertex| !is_drafted(&vertex.label));
    let others = others.map(Vertex::to_string).join(", ");
    (!others.is_empty()).then(|| format!("{file} also ran {others}, which this leaves out."))
}

fn docs(runs: &[Run], approximate: bool) -> Vec<String> {
    let source = match runs.len() {
        1 => "a trace".to_owned(),
        count => format!("{count} traces"),
    };
    let mut docs = vec![
        format!("Cycles of one run of the vertex on one tile, drafted from {source}."),
        "Each parameter is the trips per entry of its loop.".to_owned(),
    ];
    let totals = runs.iter().filter_map(|run| {
        Some(format!(
            "{} cycles for the {} measured",
            run.total, run.measured?
        ))
    });
    docs.extend(approximate.then(|| {
        format!(
            "This draft is approximate. Trips, branches or waits vary within the input, so it holds their means. It gives {}.",
            totals.format(", and ")
        )
    }));
    docs
}
