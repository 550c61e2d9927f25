//! What one run of branch and bound is asked.

use super::{kept::Keys, region::Span};
use crate::plan::{
    Domain,
    graph::{End, Graph, Range},
    relax::{EXACT, Question},
};
use std::cmp::Ordering;

/// A variable whose range the search cuts, or that is held at a value which changes between runs.
#[derive(Clone, Copy)]
pub(crate) struct Axis<'a> {
    pub domain: &'a Domain,
    /// Whether its values have no order that costs follow, as the variants of an enum have none.
    pub is_nominal: bool,
}

/// Where a region has the least value of one of a plan's variables.
#[derive(Clone, Copy)]
pub(crate) enum Least {
    Axis(usize),
    /// The variable is no axis, and this is its least value.
    Always(u64),
}

#[derive(Clone)]
pub(crate) struct Task<'a> {
    pub graph: &'a Graph,
    /// Its outputs are the objectives. One that is a high end is to be as great as it can.
    pub question: Question,
    /// One for each input of the question, and then one for each of its derived nodes.
    pub axes: Vec<Axis<'a>>,
    /// The variables of a plan, in the order that breaks ties.
    pub plan: Vec<Least>,
}

/// How an objective's values turn into keys, which are least where the values are best.
#[derive(Clone, Copy)]
pub(crate) struct Scale {
    pub is_float: bool,
    pub end: End,
}

impl Scale {
    #[inline]
    pub fn of_range(self, range: Range) -> u64 {
        match self.end {
            End::Low => range.key(End::Low),
            End::High => !range.key(End::High),
        }
    }

    /// The key of a bound from a tape.
    #[inline]
    pub fn key(self, bound: f64) -> u64 {
        let key = match self.is_float {
            true => Range::float_key(bound),
            false if bound < EXACT => bound.max(0.0) as i64 as u64,
            false => bound as u64,
        };
        if self.end == End::Low { key } else { !key }
    }

    /// About the value of a key.
    #[inline]
    pub fn value(self, key: u64) -> f64 {
        let key = if self.end == End::Low { key } else { !key };
        if self.is_float {
            f64::from_bits(key)
        } else {
            key as f64
        }
    }
}

impl Task<'_> {
    pub fn scales(&self) -> impl Iterator<Item = Scale> {
        self.question.outputs.iter().map(|&(id, end)| Scale {
            is_float: self.graph.is_float(id),
            end,
        })
    }

    /// The bounds that hold for every candidate.
    pub fn loosest_bounds(&self) -> Keys {
        let outputs = self.scales().zip(&self.question.outputs);
        outputs
            .map(|(scale, &(id, _))| scale.of_range(self.graph.range(id)))
            .collect()
    }

    /// Compares a plan with the least one whose axes have these values or more.
    #[inline]
    pub fn compare(&self, plan: &[u64], low: impl Fn(usize) -> u64) -> Ordering {
        let least = self.plan.iter().map(|&least| match least {
            Least::Axis(axis) => low(axis),
            Least::Always(value) => value,
        });
        plan.iter().copied().cmp(least)
    }

    /// A number that orders regions as their least plans do, as far as 64 bits can.
    pub fn rank(&self, spans: &[Span]) -> u64 {
        let (mut rank, mut left) = (0, u64::BITS);
        for (span, axis) in spans.iter().zip(&self.axes) {
            let bits = u64::BITS - axis.domain.last_index().unwrap_or(0).leading_zeros();
            let Some(rest) = left.checked_sub(bits) else {
                break;
            };
            (rank, left) = (rank | span.first.unbounded_shl(rest), rest);
        }
        rank
    }
}
