//! The code that all tiles ran, as one control-flow graph, and its loops.
//!
//! The graph has every step that a context took. It also has the steps that an instruction only
//! announced: a branch's printed target, and the way back round a `rpt` body. So a loop that made a
//! single trip is still a loop.

use super::{
    count::{Counted, Effect, Graph, NodeId, TileCounts},
    error::Error,
    names::{self, Names},
    site::{Issue, Role, Table},
};
use crate::flow::{Forest, TooDeep};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Serialize, Serializer};
use std::{iter::successors, sync::Arc};

/// The most bundles in a `rpt` body that is found without having repeated.
const MAX_RPT_BUNDLES: u64 = 1024;

/// An instruction or a bundle. Code that is called from two places counts as two.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    /// Its address.
    pub address: u64,
    /// The label printed with it.
    pub label: Arc<str>,
    /// Its distance from that label, in bytes.
    pub offset: u64,
    /// Its mnemonic.
    pub mnemonic: Arc<str>,
    /// The mnemonic of the other half of a bundle.
    pub partner: Option<Arc<str>>,
    /// The target that a conditional branch prints, whether or not it was ever taken.
    pub target: Option<u64>,
    /// Its innermost loop, as an index into [`Trace::loops`](super::Trace::loops).
    pub in_loop: Option<usize>,
}

/// What makes a loop repeat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LoopKind {
    /// A jump back.
    Branch,
    /// A `rpt` instruction, which itself lies outside the loop.
    Rpt,
}

/// A loop that ran somewhere in the trace.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Loop {
    /// The head's label, or `label+offset`. Where loops would share a name, `@address` is added.
    #[serde(serialize_with = "str::serialize")]
    pub name: Arc<str>,
    /// The name without the prefix and the type arguments that the compiler adds. It is unique too.
    #[serde(serialize_with = "str::serialize")]
    pub short_name: Arc<str>,
    /// The label printed with the head.
    #[serde(skip)]
    pub label: Arc<str>,
    /// The head's distance from that label. It is 0 if the loop has a label of its own.
    #[serde(skip)]
    pub offset: u64,
    /// The address of the instruction that starts each iteration.
    #[serde(serialize_with = "hex")]
    pub head: u64,
    /// What makes it repeat.
    pub kind: LoopKind,
    /// The enclosing loop, as an index into [`Trace::loops`](super::Trace::loops).
    #[serde(skip)]
    pub parent: Option<usize>,
}

impl Loop {
    /// Its full or its short name.
    pub fn name_in(&self, names: Names) -> &str {
        match names {
            Names::Short => &self.short_name,
            Names::Full => &self.name,
        }
    }

    /// Its name as a report shows it.
    pub(super) fn shown(&self, names: Names) -> String {
        match names.demangles(&self.label) {
            true => names.shown(&self.label, self.offset),
            false => self.name_in(names).to_owned(),
        }
    }
}

/// Writes an address as the trace prints it.
pub(super) fn hex<S: Serializer>(address: &u64, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&format_args!("{address:#010x}"))
}

#[derive(Debug)]
pub(super) struct Program {
    /// By node.
    pub instructions: Vec<Instruction>,
    /// Each loop comes just before those inside it. Siblings go by address.
    pub loops: Vec<Loop>,
    /// The instruction at the head of each loop.
    pub heads: Vec<NodeId>,
    /// What each step adds.
    pub effects: Vec<Option<Effect>>,
    /// The context and the node of each head whose trips were counted.
    pub counted_heads: Vec<(u8, NodeId)>,
}

impl Program {
    /// Finds the loops in what was counted.
    pub fn new(counted: &Counted, sites: &Table) -> Result<Self, Error> {
        let graph = &counted.graph;
        let mut instructions = graph
            .nodes
            .iter()
            .map(|node| Instruction::new(node.issue(sites)))
            .collect_vec();
        let mut flow = Flow {
            edges: graph.links().map(|link| (link.from, link.to)).collect(),
            rpt_heads: FxHashSet::default(),
        };
        for nodes in counted
            .tiles
            .iter()
            .map(|tile| nodes_of(tile, &counted.effects))
            .unique()
        {
            flow.add_announced(&nodes, graph, sites);
        }
        let forest = flow
            .forest(instructions.len())
            .map_err(|TooDeep(head)| Error::TooDeep {
                address: instructions[head].address,
            })?;
        let order = nested_order(&forest, &instructions);
        let mut position = vec![0; order.len()];
        for (place, &found) in order.iter().enumerate() {
            position[found] = place;
        }
        for (instruction, innermost) in instructions.iter_mut().zip(&forest.innermost) {
            instruction.in_loop = innermost.map(|found| position[found]);
        }
        let heads = order
            .iter()
            .map(|&found| forest.loops[found].head)
            .collect_vec();
        let places = heads
            .iter()
            .map(|&head| &instructions[head])
            .map(|head| (&*head.label, head.offset, head.address))
            .collect_vec();
        let loops =
            order
                .iter()
                .zip(names::of_loops(&places))
                .map(|(&found, (name, short_name))| {
                    let found = &forest.loops[found];
                    let head = &instructions[found.head];
                    Loop {
                        name,
                        short_name,
                        label: head.label.clone(),
                        offset: head.offset,
                        head: head.address,
                        kind: if flow.rpt_heads.contains(&found.head) {
                            LoopKind::Rpt
                        } else {
                            LoopKind::Branch
                        },
                        parent: found.parent.map(|parent| position[parent]),
                    }
                });
        Ok(Self {
            loops: loops.collect(),
            instructions,
            heads,
            effects: counted.effects.clone(),
            counted_heads: counted.heads.clone(),
        })
    }

    /// The loops that hold an instruction, from the inside out.
    pub fn loops_around(&self, node: NodeId) -> impl Iterator<Item = usize> {
        successors(self.instructions[node].in_loop, |&inner| {
            self.loops[inner].parent
        })
    }
}

impl Instruction {
    fn new(issue: Issue<'_>) -> Self {
        let (first, second) = issue.parts();
        let is_branch = [first]
            .into_iter()
            .chain(second)
            .any(|site| site.role().contains(Role::CONDITIONAL));
        Self {
            address: first.address,
            label: first.label.clone(),
            offset: first.offset,
            mnemonic: first.mnemonic.clone(),
            partner: second.map(|site| site.mnemonic.clone()),
            target: issue.operand().filter(|_| is_branch),
            in_loop: None,
        }
    }
}

/// The instructions that a tile ran, in order of their nodes.
fn nodes_of(tile: &TileCounts, effects: &[Option<Effect>]) -> Vec<NodeId> {
    let steps = tile.records.iter().flat_map(|record| record.unpack().0);
    let nodes: FxHashSet<_> = steps
        .filter_map(|count| Some(effects[count.step as usize]?.node))
        .collect();
    nodes.into_iter().sorted_unstable().collect()
}

/// The edges to find loops in.
struct Flow {
    edges: FxHashSet<(Option<NodeId>, NodeId)>,
    rpt_heads: FxHashSet<NodeId>,
}

impl Flow {
    /// Addresses are looked up among one tile's nodes, since another may hold other code there.
    fn add_announced(&mut self, nodes: &[NodeId], graph: &Graph, sites: &Table) {
        let issue = |id: NodeId| graph.nodes[id].issue(sites);
        let by_address: FxHashMap<_, _> = nodes
            .iter()
            .map(|&id| ((graph.nodes[id].caller, issue(id).address()), id))
            .collect();
        for &id in nodes {
            let node = &graph.nodes[id];
            let at = |address| by_address.get(&(node.caller, address)).copied();
            if node.role.contains(Role::CONDITIONAL) {
                let target = issue(id).operand().and_then(at);
                self.edges.extend(target.map(|target| (Some(id), target)));
            } else if node.role.contains(Role::RPT)
                && let Some(head) = at(issue(id).end())
            {
                self.rpt_heads.insert(head);
                let mut body = successors(Some(head), |&bundle| at(issue(bundle).end()));
                let last = issue(id)
                    .operand()
                    .map(|size| size / 8)
                    .filter(|&last| last < MAX_RPT_BUNDLES);
                let last = last.and_then(|last| body.nth(last as usize));
                self.edges.extend(last.map(|last| (Some(last), head)));
            }
        }
    }

    fn forest(&self, nodes: usize) -> Result<Forest, TooDeep> {
        let (mut entries, mut next) = (Vec::new(), vec![Vec::new(); nodes]);
        for &(from, to) in self.edges.iter().sorted_unstable() {
            from.map_or(&mut entries, |from| &mut next[from]).push(to);
        }
        // A trace may begin inside a loop. A start that other code leads to must not pick the head.
        let led_to: FxHashSet<_> = next.iter().flatten().collect();
        entries.sort_by_key(|entry| led_to.contains(entry));
        Forest::find(&next, &entries)
    }
}

/// The forest's loops, each just before those inside it, and siblings by address.
fn nested_order(forest: &Forest, instructions: &[Instruction]) -> Vec<usize> {
    let mut order: Vec<_> = (0..forest.loops.len()).collect();
    order.sort_by_cached_key(|&found| {
        let outwards = successors(Some(&forest.loops[found]), |inner| {
            Some(&forest.loops[inner.parent?])
        });
        let mut path: Vec<_> = outwards
            .map(|level| (instructions[level.head].address, level.head))
            .collect();
        path.reverse();
        path
    });
    order
}
