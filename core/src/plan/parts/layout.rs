//! A problem taken apart: a small graph for each part, and one for what joins them.

use super::{
    totals::{Measure, Totals},
    tree::{Part, Tree},
};
use crate::plan::{
    branch::{Axis, Keys, Least, Task},
    graph::{Copier, End, Graph, Id},
    relax::Question,
};
use itertools::Itertools;

/// How many variables a narrow node may have. Each is tried: with too few a layer's own terms are
/// wide, and with too many a sum over all layers is narrow.
const NARROW: [usize; 8] = [1, 2, 3, 4, 6, 9, 14, 24];

/// A part, with the conditions and terms that belong to it.
pub(super) struct Piece {
    pub part: Part,
    /// Its context and its own variables, in order. They are the variables of its graph.
    pub inputs: Vec<usize>,
    /// Its own variables and all below it, in order. They are those of its plans.
    pub variables: Vec<usize>,
    pub graph: Graph,
    pub conditions: Vec<Id>,
    /// For each total, its own terms joined, if it has any.
    pub terms: Vec<Option<Id>>,
}

/// The objectives and the wide conditions, in terms of the totals and the root's variables.
pub(super) struct Top {
    pub graph: Graph,
    pub totals: Vec<Id>,
    pub conditions: Vec<Id>,
    pub objectives: Vec<Id>,
}

pub(crate) struct Layout<'a> {
    /// The task that was taken apart.
    pub(super) whole: &'a Task<'a>,
    /// Each after its children. The last is the root.
    pub(super) pieces: Vec<Piece>,
    pub(super) top: Top,
    pub(super) measures: Vec<Measure>,
}

impl<'a> Layout<'a> {
    /// Takes a task over all its variables apart, if that is likely to pay.
    pub fn of(whole: &'a Task<'a>) -> Option<Self> {
        let (
            graph,
            Question {
                inputs,
                conditions,
                outputs,
                ..
            },
        ) = (whole.graph, &whole.question);
        let objectives = outputs.iter().map(|it| it.0).collect_vec();
        let mut bits = vec![0.0; graph.variables.len()];
        for (&variable, axis) in inputs.iter().zip(&whole.axes) {
            bits[variable] = (axis.domain.last_index()? as f64 + 1.0).log2();
        }
        let limits = NARROW.into_iter().filter(|&it| it < inputs.len());
        let tries = limits.filter_map(|narrow| {
            let totals = Totals::find(graph, conditions, &objectives, narrow)?;
            let all = conditions
                .iter()
                .chain(totals.totals.iter().flat_map(|it| &it.terms));
            let supports = all.filter_map(|it| totals.supports[it.at()].as_ref());
            Some((Tree::new(&bits, supports, &totals.shared)?, totals))
        });
        let (tree, totals) = tries.min_by(|a, b| {
            let measures = a.1.measures.len().cmp(&b.1.measures.len());
            a.0.size.total_cmp(&b.0.size).then(measures)
        })?;
        let support = |id: &Id| totals.supports[id.at()].as_ref();
        let (narrow, wide): (Vec<_>, Vec<_>) =
            conditions.iter().partition(|it| support(it).is_some());

        // What belongs to each part: a condition, or a term of a total.
        let mut owned = vec![Vec::new(); tree.parts.len()];
        let terms = totals
            .totals
            .iter()
            .enumerate()
            .flat_map(|(at, it)| it.terms.iter().map(move |&it| (it, Some(at))));
        for (id, total) in narrow.iter().map(|&it| (it, None)).chain(terms) {
            owned[tree.home(support(&id)?)].push((id, total));
        }
        let mut pieces = Vec::<Piece>::with_capacity(owned.len());
        for (part, owned) in tree.parts.into_iter().zip(owned) {
            let inputs = part.own.iter().merge(&part.context).copied().collect_vec();
            let below = part.children.iter().flat_map(|&it| &pieces[it].variables);
            let variables = part.own.iter().chain(below).copied().sorted().collect();
            let mut copier = Copier::new(graph, &inputs);
            copier.copy_all(owned.iter().map(|it| it.0));
            let Copier {
                to: mut own,
                copies,
                ..
            } = copier;
            let of = |total| {
                owned
                    .iter()
                    .filter(move |it| it.1 == total)
                    .map(|it| copies[&it.0])
            };
            let terms = (0..totals.totals.len())
                .map(|it| totals.join(it, graph, &mut own, of(Some(it))))
                .collect();
            let conditions = of(None).sorted().collect();
            pieces.push(Piece {
                part,
                inputs,
                variables,
                graph: own,
                conditions,
                terms,
            });
        }

        let mut copier = Copier::new(graph, &pieces.last()?.inputs);
        let top = Top {
            totals: totals.copy_wide(graph, &mut copier),
            conditions: wide.into_iter().map(|it| copier.copy(it)).collect(),
            objectives: objectives.into_iter().map(|it| copier.copy(it)).collect(),
            graph: copier.to,
        };
        Some(Self {
            whole,
            pieces,
            top,
            measures: totals.measures,
        })
    }

    fn axis(&self, variable: usize) -> Axis<'a> {
        let at = self.whole.question.inputs.binary_search(&variable);
        self.whole.axes[at.expect("a part's variables are axes")]
    }

    /// Where a task over some inputs has the least value of each of some variables.
    fn least(&self, inputs: &[usize], variables: impl Iterator<Item = usize>) -> Vec<Least> {
        let low = |variable: usize| Least::Always(self.whole.graph.variables[variable].low);
        variables
            .map(|it| inputs.binary_search(&it).map_or(low(it), Least::Axis))
            .collect()
    }

    /// The search over the root's variables, with the bounds of the whole problem.
    pub(super) fn root_task(&self) -> Task<'a> {
        let inputs = self.pieces[self.pieces.len() - 1].inputs.clone();
        Task {
            graph: self.whole.graph,
            axes: inputs.iter().map(|&it| self.axis(it)).collect(),
            plan: self.least(&inputs, 0..self.whole.plan.len()),
            question: Question {
                inputs,
                derived: Vec::new(),
                ..self.whole.question.clone()
            },
        }
    }

    /// The search for a part's front. Its own terms bound its measures.
    pub(super) fn task(&self, part: usize) -> Task<'_> {
        let piece = &self.pieces[part];
        let outputs = self.measures.iter().map(|measure| {
            let is_bounded =
                piece.part.children.is_empty() || !measure.is_sum || measure.scale.end == End::Low;
            match piece.terms[measure.total] {
                Some(terms) if is_bounded => (terms, measure.scale.end),
                None if is_bounded && measure.is_sum => (Id::ZERO, measure.scale.end),
                // No key is below this one.
                _ => (Id::ZERO, End::Low),
            }
        });
        Task {
            graph: &piece.graph,
            axes: piece.inputs.iter().map(|&it| self.axis(it)).collect(),
            plan: self.least(&piece.inputs, piece.variables.iter().copied()),
            question: Question {
                inputs: (0..piece.inputs.len()).collect(),
                derived: Vec::new(),
                conditions: piece.conditions.clone(),
                outputs: outputs.collect(),
            },
        }
    }

    /// The keys of no terms at all.
    pub(super) fn empty(&self) -> Keys {
        self.measures.iter().map(|it| it.empty()).collect()
    }
}
