//! Decides which loops to leave untied, where the two nests differ in shape.
//!
//! If a model with no labels has five nested loops and the trace has six, position alone cannot say
//! which is missing. Each is left out in turn, and the simplest account of the error wins: the one
//! whose impacts cancel each other least.

use super::{
    impact::assess,
    matching::{Directory, Omission, is_loop, matches},
};
use crate::{interpret::Breakdown, trace::nest::Nest};
use itertools::Itertools;

/// With more loops than this on both sides together, the first guess stands.
const MAX_LOOPS: usize = 100;

/// For each part of a model, the level of the trace that it stands for. Several may share one.
pub(super) fn align(
    breakdown: &Breakdown,
    nest: &Nest,
    directory: &Directory,
) -> Vec<Option<usize>> {
    let parts = &breakdown.parts;
    let loops = parts
        .iter()
        .positions(|part| is_loop(part) && part.iterations > 0)
        .collect_vec();
    let trace_loops = nest.levels.iter().filter(|level| level.is_loop()).count();
    let tied = |found: &[Option<usize>]| {
        loops
            .iter()
            .filter_map(|&part| found[part])
            .unique()
            .count()
    };
    let mut best = matches(breakdown, nest, directory, &[]);
    if loops.len() + trace_loops > MAX_LOOPS || tied(&best) == loops.len().max(trace_loops) {
        return best;
    }
    let error = |found: &[Option<usize>]| -> u128 {
        let nodes = assess(breakdown, nest, found);
        nodes
            .iter()
            .map(|node| node.impact.abs().round() as u128)
            .sum()
    };
    let mut omitted = Vec::new();
    loop {
        let guessed = loops
            .iter()
            .filter(|&&part| directory.find(parts[part].level()).is_none());
        let omissions =
            guessed.filter_map(|&part| Some([Omission::Part(part), Omission::Level(best[part]?)]));
        let trials = omissions.flatten().map(|omission| {
            let omitted = [&omitted[..], &[omission]].concat();
            (matches(breakdown, nest, directory, &omitted), omitted)
        });
        let better = trials
            .filter(|(found, _)| tied(found) >= tied(&best))
            .min_by_key(|(found, _)| error(found))
            .filter(|(found, _)| error(found) < error(&best));
        match better {
            Some(better) => (best, omitted) = better,
            None => return best,
        }
    }
}
