//! Finds the totals of a problem: the sums and maxima through which alone its far parts meet.
//!
//! A node is narrow if it depends on few of the variables, and else wide. In a wide sum, the narrow
//! terms make one total. The objectives and the wide conditions are then small functions of a few
//! totals, and the narrow conditions and terms each belong to one part of the problem.

use crate::{
    description::{Binary, FloatBinary, FloatInterval, Interval},
    plan::{
        branch::Scale,
        graph::{Copier, End, Graph, Id, Interest, Node, Range},
    },
};
use itertools::Itertools;
use smallvec::SmallVec;
use std::collections::BTreeMap;

/// The most measures. With more, hardly any plan of a part beats another.
const MAX_MEASURES: usize = 6;
const MAX_TERMS: usize = 1 << 16;

/// The variables that a narrow node depends on, in order.
pub(super) type Support = SmallVec<[u32; 6]>;

/// Some terms, joined by one operator.
pub(super) struct Total {
    pub terms: Vec<Id>,
    /// The chain that they are taken from.
    chain: Id,
}

/// One end of a total, which is best as far that way as it can be. A total that must be neither too
/// small nor too large has a measure for each end.
#[derive(Clone, Copy)]
pub(super) struct Measure {
    pub total: usize,
    pub scale: Scale,
    /// Whether the terms add up. Otherwise the worst of them counts.
    pub is_sum: bool,
    /// Whether a plan is always better, if it is better in this and no worse in the others.
    pub is_deciding: bool,
}

impl Measure {
    /// The key of no terms at all.
    pub fn empty(self) -> u64 {
        if self.is_sum && self.scale.end == End::High {
            u64::MAX
        } else {
            0
        }
    }

    /// The key of two groups of terms together.
    #[inline]
    pub fn join(self, a: u64, b: u64) -> u64 {
        let add = |a: u64, b: u64| match self.scale.is_float {
            true => (f64::from_bits(a) + f64::from_bits(b)).to_bits(),
            false => a.saturating_add(b),
        };
        match self.scale.end {
            _ if !self.is_sum => a.max(b),
            End::Low => add(a, b),
            End::High => !add(!a, !b),
        }
    }

    /// About the value of a key, with the sign that makes less better.
    #[inline]
    pub fn signed(self, key: u64) -> f64 {
        self.scale.value(key)
            * if self.scale.end == End::Low {
                1.0
            } else {
                -1.0
            }
    }

    /// Narrows the range of its total to where the key is at least this.
    pub fn narrow(self, range: &mut Range, key: u64) {
        match (range, self.scale.end) {
            (Range::Whole(Interval { low, .. }), End::Low) => *low = key,
            (Range::Whole(Interval { high, .. }), End::High) => *high = !key,
            (Range::Float(FloatInterval { low, .. }), End::Low) => *low = f64::from_bits(key),
            (Range::Float(FloatInterval { high, .. }), End::High) => *high = f64::from_bits(!key),
        }
    }
}

pub(super) struct Totals {
    /// For each node, or nothing if it is wide.
    pub supports: Vec<Option<Support>>,
    pub totals: Vec<Total>,
    /// Those of a total that has two come first, and then the deciding ones.
    pub measures: Vec<Measure>,
    /// The variables that the wide nodes read directly.
    pub shared: Vec<usize>,
    /// The wide nodes in order, each with the operands that are in no total.
    wide: Vec<(Id, SmallVec<[Id; 8]>)>,
}

impl Totals {
    /// A narrow node depends on at most `narrow` variables.
    pub fn find(
        graph: &Graph,
        conditions: &[Id],
        objectives: &[Id],
        narrow: usize,
    ) -> Option<Self> {
        let cone = graph.cone(conditions.iter().chain(objectives).copied());
        let mut found = Self {
            supports: supports(graph, &cone, narrow)?,
            totals: Vec::new(),
            measures: Vec::new(),
            shared: Vec::new(),
            wide: Vec::new(),
        };
        let mut pending = BTreeMap::new();
        for &condition in conditions
            .iter()
            .filter(|it| found.supports[it.at()].is_none())
            .collect_vec()
        {
            found.note(&mut pending, condition, Interest::CONDITION);
        }
        for &objective in objectives {
            found.note(&mut pending, objective, Interest::OBJECTIVE);
        }
        while let Some((id, interest)) = pending.pop_last() {
            let operands = found.take_apart(graph, id, interest)?;
            found
                .wide
                .push((id, operands.iter().map(|it| it.0).collect()));
            for (operand, interest) in operands {
                found.note(&mut pending, operand, interest);
            }
            if found.measures.len() > MAX_MEASURES {
                return None;
            }
        }
        found.wide.reverse();
        found.shared.sort_unstable();
        found.shared.dedup();
        let is_alone = |own: &Measure| {
            found
                .measures
                .iter()
                .filter(|it| it.total == own.total)
                .count()
                == 1
        };
        found.measures = found
            .measures
            .iter()
            .copied()
            .sorted_by_key(|it| (is_alone(it), !it.is_deciding))
            .collect();
        (!found.measures.is_empty()).then_some(found)
    }

    fn note(&mut self, pending: &mut BTreeMap<Id, Interest>, id: Id, interest: Interest) {
        if let Some(support) = &self.supports[id.at()] {
            return self.shared.extend(support.iter().map(|&it| it as usize));
        }
        *pending.entry(id).or_default() |= interest;
    }

    /// The operands of a wide node that are in no total, with the interest in each.
    fn take_apart(
        &mut self,
        graph: &Graph,
        id: Id,
        interest: Interest,
    ) -> Option<Vec<(Id, Interest)>> {
        use {Binary as B, FloatBinary as F};
        let weak = interest.weak();
        Some(match graph[id] {
            Node::Binary(B::Add, ..) | Node::FloatBinary(F::Add, ..) => {
                self.chain(graph, id, interest, true)
            }
            Node::Binary(B::Max, ..) | Node::FloatBinary(F::Max, ..) if !interest.high => {
                self.chain(graph, id, weak, false)
            }
            Node::Binary(B::Min, ..) | Node::FloatBinary(F::Min, ..) if !interest.low => {
                self.chain(graph, id, weak, false)
            }
            Node::Loop(_) | Node::Call(_) => return None,
            _ => graph.interests(id, interest).into_vec(),
        })
    }

    fn chain(
        &mut self,
        graph: &Graph,
        id: Id,
        interest: Interest,
        is_sum: bool,
    ) -> Vec<(Id, Interest)> {
        let is_term = |it: &Id| {
            let is_open = self.supports[it.at()]
                .as_ref()
                .is_some_and(|it| !it.is_empty());
            is_open && graph.range(*it).float().low >= 0.0
        };
        let (terms, others): (Vec<_>, Vec<_>) =
            graph.chain(id, MAX_TERMS).into_iter().partition(is_term);
        if !terms.is_empty() {
            let ends = [(End::Low, interest.low), (End::High, interest.high)];
            self.measures
                .extend(ends.into_iter().filter(|it| it.1).map(|(end, _)| Measure {
                    total: self.totals.len(),
                    scale: Scale {
                        is_float: graph.is_float(id),
                        end,
                    },
                    is_sum,
                    is_deciding: interest.is_deciding && !interest.high,
                }));
            self.totals.push(Total { terms, chain: id });
        }
        others.into_iter().map(|it| (it, interest)).collect()
    }

    /// Joins some nodes by a total's operator.
    pub fn join(
        &self,
        total: usize,
        from: &Graph,
        to: &mut Graph,
        ids: impl IntoIterator<Item = Id>,
    ) -> Option<Id> {
        let chain = from[self.totals[total].chain];
        ids.into_iter().tree_reduce(|a, b| {
            let mut operands = [a, b].into_iter();
            to.add(chain.map(|own| operands.next().unwrap_or(own)))
        })
    }

    /// Copies the wide nodes, with an unknown in place of each total. It gives those unknowns.
    pub fn copy_wide(&self, graph: &Graph, copier: &mut Copier) -> Vec<Id> {
        let unknown = |it: &Total| {
            if graph.is_float(it.chain) {
                Node::UnknownFloat
            } else {
                Node::Unknown
            }
        };
        let unknowns = self
            .totals
            .iter()
            .map(|it| copier.to.add(unknown(it)))
            .collect_vec();
        for (id, operands) in &self.wide {
            let Some(total) = self.totals.iter().position(|it| it.chain == *id) else {
                copier.copy(*id);
                continue;
            };
            let parts = operands
                .iter()
                .map(|&it| copier.copy(it))
                .chain([unknowns[total]])
                .collect_vec();
            let whole = self.join(total, graph, &mut copier.to, parts);
            copier.copies.extend(whole.map(|whole| (*id, whole)));
        }
        unknowns
    }
}

/// The support of each narrow node of a cone. It gives nothing if only the interpreter can price.
fn supports(graph: &Graph, cone: &[Id], most: usize) -> Option<Vec<Option<Support>>> {
    let mut supports = vec![None::<Support>; graph.len()];
    for &id in cone {
        let mut own = Some(match graph[id] {
            Node::Unknown | Node::UnknownFloat => return None,
            Node::Variable(variable) => Support::from_slice(&[variable]),
            _ => Support::new(),
        });
        graph.operands(graph[id], |operand| {
            let both = own.as_ref().zip(supports[operand.at()].as_ref());
            let union = both.map(|(a, b)| a.iter().merge(b).dedup().copied().collect::<Support>());
            own = union.filter(|it| it.len() <= most);
        });
        supports[id.at()] = own;
    }
    Some(supports)
}
