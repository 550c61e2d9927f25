//! Puts the variables in an order, and finds what each stage hands on to the later ones.

use crate::{
    description::Binary,
    plan::{
        Domain,
        branch::Task,
        graph::{Copier, Graph, Id, Interest, Node},
    },
};
use itertools::Itertools;

/// The most numbers in a state. With more, hardly any state beats another.
const MAX_CARRIED: usize = 12;
/// The most values of a variable, as each state may be extended by each.
const MAX_VALUES: u64 = 1 << 16;
/// The most stages times nodes. Each stage looks through the whole graph.
const MAX_SIZE: usize = 1 << 24;

/// How the values of a carried node compare, for the stages that follow.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Better {
    Neither,
    Lower,
    Higher,
}

/// A node that is known after a stage, and that a later stage or an objective reads.
#[derive(Clone, Copy)]
pub(super) struct Carried {
    pub id: Id,
    pub better: Better,
    /// Whether a plan is always better, if it is better in this and no worse in the others.
    pub is_deciding: bool,
    /// Whether it is read only as a term of the maximum that the first objective is.
    pub is_peak: bool,
}

pub(super) struct Stage<'a> {
    /// The variable that it fixes, and that one's place among the task's axes.
    pub variable: usize,
    pub axis: usize,
    pub domain: &'a Domain,
    pub carried: Vec<Carried>,
}

pub(crate) struct Stages<'a> {
    pub(super) graph: Graph,
    pub(super) objectives: Vec<Id>,
    /// The nodes that are needed and not constant, in order, and whether each is a condition.
    pub(super) steps: Vec<(Id, bool)>,
    /// For each node, the first and the last stage whose variable it depends on.
    pub(super) spans: Vec<Option<[usize; 2]>>,
    pub(super) stages: Vec<Stage<'a>>,
}

impl<'a> Stages<'a> {
    /// The stages of a task over all its variables, if few numbers pass from one to the next.
    pub fn of(task: &Task<'a>) -> Option<Self> {
        let (graph, question) = (task.graph, &task.question);
        let objectives = question.outputs.iter().map(|it| it.0);
        let cone = graph.cone(objectives.chain(question.conditions.iter().copied()));
        let is_opaque = |id| {
            matches!(
                graph[id],
                Node::Call(_) | Node::Unknown | Node::UnknownFloat
            )
        };
        let mut axes = task.axes[..question.inputs.len()].iter();
        if question.inputs.is_empty()
            || graph.ids().any(is_opaque)
            || axes.any(|axis| axis.domain.last_index() >= Some(MAX_VALUES))
            || question.inputs.len() * cone.len() > MAX_SIZE
        {
            return None;
        }
        // A model mostly goes through its layers in order, and so does each other model.
        let mut reads = vec![Vec::new(); graph.variables.len()];
        for &id in &cone {
            graph.operands(graph[id], |operand| {
                if let Node::Variable(variable) = graph[operand] {
                    reads[variable as usize].push(id);
                }
            });
        }
        let orders = [<[Id]>::first, <[Id]>::last].map(|read| {
            let axes = 0..question.inputs.len();
            axes.sorted_by_key(|&axis| read(&reads[question.inputs[axis]]))
        });
        let tries = orders
            .into_iter()
            .filter_map(|axes| Self::in_order(task, &cone, axes));
        tries.min_by_key(|it| it.stages.iter().map(|it| it.carried.len()).sum::<usize>())
    }

    fn in_order(task: &Task<'a>, cone: &[Id], axes: impl Iterator<Item = usize>) -> Option<Self> {
        let stages = Vec::from_iter(axes.map(|axis| Stage {
            variable: task.question.inputs[axis],
            axis,
            domain: task.axes[axis].domain,
            carried: Vec::new(),
        }));
        let (graph, conditions, objectives) = regrouped(task, cone, &stages);
        let cone = graph.cone(conditions.iter().chain(&objectives).copied());
        let spans = spans(&graph, &stages);
        let steps = cone
            .into_iter()
            .map(|id| (id, conditions.binary_search(&id).is_ok()));
        let (steps, fixed): (Vec<_>, Vec<_>) = steps.partition(|it| spans[it.0.at()].is_some());
        let is_settled = |&(id, is_condition): &(Id, bool)| {
            graph.range(id).is_point() && (!is_condition || graph.range(id).whole().low > 0)
        };
        fixed.iter().all(is_settled).then_some(())?;
        let mut found = Self {
            graph,
            objectives,
            steps,
            spans,
            stages,
        };
        found.find_carried()?;
        Some(found)
    }

    /// Gives each stage its carried nodes, unless they are too many.
    fn find_carried(&mut self) -> Option<()> {
        let (graph, count) = (&self.graph, self.stages.len());
        let last = |id: Id| self.spans[id.at()].map_or(0, |span| span[1]);
        // For each node, the stage of each reader and the interest that it has through that one.
        let mut readers = vec![Vec::new(); graph.len()];
        for objective in &self.objectives {
            readers[objective.at()].push((count, Interest::OBJECTIVE));
        }
        let mut in_peak = vec![false; graph.len()];
        in_peak[self.objectives[0].at()] = true;
        for &(id, is_condition) in self.steps.iter().rev() {
            let mut own = std::mem::take(&mut readers[id.at()]);
            let is_peak = in_peak[id.at()] && own.len() == 1 && !is_condition;
            if let (true, Node::Binary(Binary::Max, a, b)) = (is_peak, graph[id]) {
                (in_peak[a.at()], in_peak[b.at()]) = (true, true);
            }
            own.extend(is_condition.then_some((last(id), Interest::CONDITION)));
            own.sort_unstable_by_key(|it| it.0);
            let mut interest = Interest::default();
            // From the last stage down, each has the readers that come after it.
            for stage in (last(id)..own.last().map_or(0, |it| it.0)).rev() {
                while let Some((_, more)) = own.pop_if(|it| it.0 > stage) {
                    interest |= more;
                }
                let carried = &mut self.stages[stage].carried;
                carried.push(Carried::new(graph, id, interest, is_peak));
                (carried.len() <= MAX_CARRIED.min(count / 2)).then_some(())?;
            }
            own.iter().for_each(|it| interest |= it.1);
            for (operand, interest) in graph.interests(id, interest) {
                readers[operand.at()].push((last(id), interest));
            }
        }
        Some(())
    }
}

impl Carried {
    fn new(graph: &Graph, id: Id, interest: Interest, is_peak: bool) -> Self {
        // The bits of a float order as it does only if it is not negative.
        let range = graph.range(id).float();
        let better = match (interest.low, interest.high) {
            _ if range.low < 0.0 || range.may_be_nan => Better::Neither,
            (true, false) => Better::Lower,
            (false, true) => Better::Higher,
            _ => Better::Neither,
        };
        Self {
            id,
            better,
            is_deciding: interest.is_deciding && better == Better::Lower,
            is_peak,
        }
    }
}

/// For each node, the first and the last stage whose variable it depends on.
fn spans(graph: &Graph, stages: &[Stage]) -> Vec<Option<[usize; 2]>> {
    let mut of_variable = vec![None; graph.variables.len()];
    for (at, stage) in stages.iter().enumerate() {
        of_variable[stage.variable] = Some([at; 2]);
    }
    let mut spans = Vec::<Option<[usize; 2]>>::with_capacity(graph.len());
    for id in graph.ids() {
        let mut span = match graph[id] {
            Node::Variable(variable) => of_variable[variable as usize],
            _ => None,
        };
        graph.operands(graph[id], |operand| {
            let both = span.into_iter().chain(spans[operand.at()]);
            span = both.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        });
        spans.push(span);
    }
    spans
}

/// The task's graph, conditions and objectives, with the terms of each sum and maximum of integers
/// in the order of the stages. So a stage carries one number for all of those so far.
fn regrouped(task: &Task, cone: &[Id], stages: &[Stage]) -> (Graph, Vec<Id>, Vec<Id>) {
    let (graph, question) = (task.graph, &task.question);
    let (spans, variables) = (
        spans(graph, stages),
        (0..graph.variables.len()).collect_vec(),
    );
    let roots = question.outputs.iter().map(|it| &it.0);
    let mut reads = vec![0_u32; graph.len()];
    (roots.clone().chain(&question.conditions)).for_each(|id| reads[id.at()] += 2);
    let chained = |id: Id| match graph[id] {
        Node::Binary(operator @ (Binary::Add | Binary::Max | Binary::Min), ..) => Some(operator),
        _ => None,
    };
    for &id in cone {
        // Only a link of a chain is read exactly once.
        graph.operands(graph[id], |operand| {
            let is_link = chained(id).is_some() && chained(id) == chained(operand);
            reads[operand.at()] += if is_link { 1 } else { 2 };
        });
    }
    let mut copier = Copier::new(graph, &variables);
    for &id in cone.iter().filter(|id| reads[id.at()] > 1) {
        let Some(operator) = chained(id) else {
            copier.copy(id);
            continue;
        };
        let (mut terms, mut links) = (Vec::new(), vec![id]);
        while let Some(link) = links.pop() {
            graph.operands(graph[link], |operand| match reads[operand.at()] {
                1 => links.push(operand),
                _ => terms.push(operand),
            });
        }
        terms.sort_by_key(|term| spans[term.at()].map(|span| span[1]));
        let terms = terms.iter().map(|term| copier.copies[term]);
        let whole = terms.reduce(|sum, term| copier.to.binary(operator, sum, term));
        copier.copies.extend(whole.map(|whole| (id, whole)));
    }
    let objectives = roots.map(|id| copier.copies[id]).collect();
    let conditions = question.conditions.iter().map(|id| copier.copies[id]);
    let mut pending = conditions.collect_vec();
    let (mut graph, mut conditions) = (copier.to, Vec::new());
    // A limit on a maximum is one on each term, and nothing need be carried for it.
    while let Some(condition) = pending.pop() {
        if let Node::Not(above) = graph[condition]
            && let Node::Less(most, value) = graph[above]
            && let Node::Binary(Binary::Max, a, b) = graph[value]
            && pending.len() + conditions.len() < cone.len()
        {
            pending.extend([a, b].map(|term| graph.at_most(term, most)));
        } else {
            conditions.push(condition);
        }
    }
    conditions.sort_unstable();
    (graph, conditions, objectives)
}
