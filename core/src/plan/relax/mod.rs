//! Bounds on a graph's nodes, over ranges of its variables.
//!
//! `intervals`, `narrow` and `products` hold the rules. They speak to a `writer`, which makes a
//! `tape` that the search runs on many regions at once.

mod intervals;
mod kernels;
mod links;
mod narrow;
mod products;
mod tape;
mod writer;

pub(super) use tape::{EXACT, GREATEST, LANES, Lanes};
pub(super) use writer::integer;

use super::graph::{
    End::{self, High, Low},
    Graph, Id,
};
use intervals::Intervals;
use links::{Links, MAX_HEIGHT};
use tape::Tape;
use writer::{Writer, outwards};

/// A condition narrows its variables if it is no further than this from them. Longer ones seldom
/// do, and the search finds the same by trying parts of a range.
const NARROWING_HEIGHT: u32 = 9;

/// What each lane of a tape holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Lane {
    /// One candidate, which needs only plain evaluation.
    Candidate,
    Region,
}

/// What a tape is to find out.
#[derive(Clone, Default)]
pub(super) struct Question {
    /// The variables whose ranges change from region to region.
    pub inputs: Vec<usize>,
    /// Nodes that regions give a range too. They are inputs after the variables, except at points.
    pub derived: Vec<Id>,
    /// In the order that the model checks them.
    pub conditions: Vec<Id>,
    pub outputs: Vec<(Id, End)>,
}

/// What the search knows of regions without visiting their candidates.
pub(super) struct Relaxation<'g> {
    tape: Tape<'g>,
    outputs: usize,
    /// How many inputs of the tape a variable is.
    width: usize,
}

impl<'g> Relaxation<'g> {
    pub fn new(graph: &'g Graph, question: &Question, lane: Lane) -> Self {
        let (width, conditions) = (
            if lane == Lane::Candidate { 1 } else { 2 },
            &question.conditions,
        );
        let roots = question.outputs.iter().map(|it| it.0);
        let cone = graph.cone(roots.chain(conditions.iter().copied()));
        let most = |&variable: &usize| integer(graph.variables[variable].high, High);
        let inputs = question
            .inputs
            .iter()
            .flat_map(|it| std::iter::repeat_n(most(it), width));
        let derived = &question.derived[..if lane == Lane::Candidate {
            0
        } else {
            question.derived.len()
        }];
        let inputs = inputs.chain(
            derived
                .iter()
                .flat_map(|&it| [outwards(graph.range(it), High); 2]),
        );
        let writer = Writer::new(inputs, width * width * cone.len() + 32);
        let mut intervals = Intervals::new(graph, writer, lane == Lane::Candidate);
        for (at, &variable) in question.inputs.iter().enumerate() {
            let ends = [0, width - 1].map(|end| Some(intervals.writer.input(width * at + end)));
            intervals.variables[variable] = ends;
        }
        if lane == Lane::Region {
            let is_short = |it: &Id| graph.height(*it) <= NARROWING_HEIGHT;
            let short: Vec<_> = conditions.iter().copied().filter(is_short).collect();
            let ranges = (question.inputs.len()..)
                .zip(derived)
                .map(|(at, &id)| (id, [0, 1].map(|end| intervals.writer.input(2 * at + end))));
            intervals.narrow(&short, &Vec::from_iter(ranges));
            intervals.links = Links::new(graph, &cone);
            intervals.fuel = 256 + 4 * cone.len();
            conditions
                .iter()
                .for_each(|&it| intervals.links.note_capacities(graph, it));
        }
        // Writing some tall nodes early, in order, keeps the recursion shallow.
        let mut tall = cone
            .iter()
            .filter(|&&it| graph.height(it) % MAX_HEIGHT == MAX_HEIGHT - 1);
        let mut next = tall.next();
        for &condition in conditions.iter().chain([&Id(u32::MAX)]) {
            while let Some(&id) = next.filter(|&&it| it < condition) {
                intervals.both(id);
                next = tall.next();
            }
            if condition.at() < graph.len() {
                intervals.check(condition);
            }
        }
        let derived = Vec::from_iter(derived.iter().map(|&it| intervals.check_range(it)));
        let mut outputs = vec![intervals.alive];
        outputs.extend(
            question
                .outputs
                .iter()
                .map(|&(id, end)| intervals.end(id, end)),
        );
        if lane == Lane::Region {
            let narrowed = question.inputs.iter().map(|&it| intervals.variables[it]);
            outputs.extend(
                narrowed
                    .flatten()
                    .flatten()
                    .chain(derived.into_iter().flatten()),
            );
        }
        Self {
            tape: intervals.writer.finish(&outputs),
            outputs: question.outputs.len(),
            width,
        }
    }

    /// About how many steps a run takes.
    pub fn len(&self) -> usize {
        self.tape.len()
    }

    /// An end of an input's range in each lane. At points there is only the low one.
    #[inline]
    pub fn input(&mut self, input: usize, end: End) -> &mut Lanes {
        self.tape.input(self.width * input + end as usize)
    }

    pub fn run(&mut self) {
        self.tape.run();
    }

    /// 0 in the lanes where some condition cannot hold. Those have no other results.
    #[inline]
    pub fn alive(&self) -> &[f64; LANES] {
        self.tape.output(0)
    }

    #[inline]
    pub fn output(&self, position: usize) -> &[f64; LANES] {
        self.tape.output(1 + position)
    }

    /// The ends that the conditions leave of an input's range.
    #[inline]
    pub fn narrowed(&self, input: usize) -> [Lanes; 2] {
        let first = 1 + self.outputs + 2 * input;
        [Low, High].map(|end| Lanes(*self.tape.output(first + end as usize)))
    }
}
