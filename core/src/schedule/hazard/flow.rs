//! Every path through a program, with calls followed.
//!
//! A function has a copy of its blocks for each place that calls it, so that a path returns to
//! where it came from. Once the copies outgrow a budget, the remaining calls of a function share
//! one. That adds paths and loses none.

use crate::schedule::{Class, Error, Instruction, Program, Registers, isa::Traits};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::ops::Range;

/// Longer blocks are cut, so that a second pass round a loop can stop once it changes nothing.
const MAX_BLOCK: usize = 1024;
/// How many instructions the copies may hold, for each in the file.
const COPIES_PER_INSTRUCTION: usize = 8;

/// Indices of nodes.
pub(super) type Nodes = SmallVec<[usize; 2]>;

/// Instructions that run one after another.
pub(super) struct Block {
    pub range: Range<usize>,
    pub copies: Nodes,
}

/// A copy of a block, or an empty node through which a function returns.
#[derive(Default)]
pub(super) struct Node {
    pub range: Range<usize>,
    pub successors: Nodes,
    pub predecessors: Nodes,
    /// The node through which it returns, unless its caller is not known.
    exit: Option<usize>,
}

/// A node where paths start.
pub(super) struct Root {
    pub node: usize,
    /// Whether a wave starts here, with nothing in LDS.
    pub is_kernel: bool,
}

pub(super) struct Flow<'p> {
    pub program: &'p Program<'p>,
    /// From top to bottom.
    pub blocks: Vec<Block>,
    pub nodes: Vec<Node>,
    pub roots: Vec<Root>,
    /// The positions of jumps and calls to places in this file that are not known.
    pub lost_jumps: Vec<usize>,
    /// The positions of calls to code that is not in the file.
    pub outside_calls: Vec<usize>,
}

impl<'p> Flow<'p> {
    pub fn new(program: &'p Program) -> Result<Self, Error> {
        let instructions = program.instructions();
        let transfers = instructions.iter().positions(ends_block).collect_vec();
        let mut starts = (0..instructions.len()).step_by(MAX_BLOCK).collect_vec();
        let mut callees = Vec::new();
        for &position in &transfers {
            starts.push(position + 1);
            starts.extend(program.target(position)?);
            callees.extend(program.destinations(position));
        }
        callees.sort_unstable();
        starts.extend(program.functions.iter().map(|each| each.range.start));
        starts.extend(&callees);
        starts.push(instructions.len());
        starts.sort_unstable();
        let bounds = starts.into_iter().dedup().tuple_windows();
        let blocks = bounds.map(|(start, end)| Block {
            range: start..end,
            copies: Nodes::new(),
        });
        let mut builder = Builder {
            flow: Self {
                program,
                blocks: blocks.collect(),
                nodes: Vec::new(),
                roots: Vec::new(),
                lost_jumps: Vec::new(),
                outside_calls: Vec::new(),
            },
            copies: FxHashMap::default(),
            exits: FxHashMap::default(),
            unlinked: Vec::new(),
            budget: COPIES_PER_INSTRUCTION * instructions.len().max(100_000),
        };
        for function in &program.functions {
            if callees.binary_search(&function.range.start).is_err() {
                let [first, last] = [function.range.start, function.range.end]
                    .map(|bound| transfers.partition_point(|&at| at < bound));
                let ends = transfers[first..last].iter().map(|&at| &instructions[at]);
                builder.add_root(function.range.start, is_kernel(ends));
            }
        }
        // Code that no known path reaches may still be entered, from another file.
        for block in 0..builder.flow.blocks.len() {
            let Block { range, copies } = &builder.flow.blocks[block];
            if copies.is_empty() {
                builder.add_root(range.start, false);
            }
        }
        let mut flow = builder.flow;
        for positions in [&mut flow.lost_jumps, &mut flow.outside_calls] {
            positions.sort_unstable();
            positions.dedup();
        }
        Ok(flow)
    }

    /// The block that holds an instruction.
    pub fn block_at(&self, position: usize) -> usize {
        (self.blocks).partition_point(|block| block.range.end <= position)
    }

    /// Whether a node's last instruction returns to a caller that is not known.
    pub fn leaves_file(&self, node: &Node) -> bool {
        let last = self.program.instructions()[node.range.clone()].last();
        node.successors.is_empty() && last.is_some_and(returns_by_convention)
    }
}

fn ends_block(instruction: &Instruction) -> bool {
    matches!(
        instruction.class(),
        Class::Branch | Class::Jump | Class::Call | Class::End
    )
}

fn returns_by_convention(instruction: &Instruction) -> bool {
    let operation = &instruction.operation;
    instruction.class() == Class::End
        && operation.is(Traits::INDIRECT)
        && operation.operands[0] == Registers::RETURN_ADDRESS
}

/// A kernel ends the program somewhere, or at least never returns.
fn is_kernel<'i>(transfers: impl Iterator<Item = &'i Instruction<'i>>) -> bool {
    let ends = transfers.filter(|each| each.class() == Class::End);
    let returns = ends.map(|end| end.operation.is(Traits::INDIRECT));
    !returns.min().unwrap_or(false)
}

/// Who shares a copy of a function.
#[derive(PartialEq, Eq, Hash)]
enum Callers {
    /// The call at this position.
    One(usize),
    /// All later calls of the function that starts at this position.
    Rest(usize),
}

struct Builder<'p> {
    flow: Flow<'p>,
    /// The node for each block and exit.
    copies: FxHashMap<(usize, Option<usize>), usize>,
    exits: FxHashMap<Callers, usize>,
    /// Nodes that lack their successors.
    unlinked: Vec<usize>,
    /// How many more instructions may be copied.
    budget: usize,
}

impl Builder<'_> {
    fn add_root(&mut self, position: usize, is_kernel: bool) {
        let root = self.node(position, None);
        let roots = &mut self.flow.roots;
        roots.extend(root.map(|node| Root { node, is_kernel }));
        // The newest first, so that a callee is charged to the budget before the next is begun.
        while let Some(node) = self.unlinked.pop() {
            self.add_successors(node, is_kernel);
        }
    }

    fn add_successors(&mut self, node: usize, in_kernel: bool) {
        let program = self.flow.program;
        let Node { range, exit, .. } = &self.flow.nodes[node];
        let (Some(last), exit) = (range.clone().last(), *exit) else {
            return;
        };
        let instruction = &program.instructions()[last];
        let destinations = program.destinations(last);
        let target = program.target(last).ok().flatten();
        if program.has_computed_destination(last) {
            self.flow.lost_jumps.push(last);
        }
        let mut next = Nodes::new();
        match instruction.class() {
            Class::Branch => next.extend(target.into_iter().chain([last + 1])),
            Class::Jump => next.extend(target),
            Class::Call if destinations.is_empty() => {
                self.flow.outside_calls.push(last);
                next.push(last + 1);
            }
            Class::Call => {
                for &entry in destinations {
                    self.add_call(node, last, entry);
                }
            }
            Class::End if !instruction.operation.is(Traits::INDIRECT) => {}
            Class::End if !destinations.is_empty() => next.extend_from_slice(destinations),
            Class::End if let Some(exit) = exit => self.connect(node, exit),
            Class::End if in_kernel && !returns_by_convention(instruction) => {
                self.flow.lost_jumps.push(last);
            }
            Class::End => {}
            _ => next.push(last + 1),
        }
        for position in next {
            if let Some(successor) = self.node(position, exit) {
                self.connect(node, successor);
            }
        }
    }

    fn add_call(&mut self, caller: usize, call: usize, entry: usize) {
        let callers = match self.budget {
            0 => Callers::Rest(entry),
            _ => Callers::One(call),
        };
        let nodes = &mut self.flow.nodes;
        let exit = *self.exits.entry(callers).or_insert_with(|| {
            nodes.push(Node::default());
            nodes.len() - 1
        });
        if let Some(after) = self.node(call + 1, self.flow.nodes[caller].exit)
            && !self.flow.nodes[after].predecessors.contains(&exit)
        {
            self.connect(exit, after);
        }
        if let Some(callee) = self.node(entry, Some(exit)) {
            self.connect(caller, callee);
        }
    }

    /// The copy of the block at `position` that returns through `exit`.
    fn node(&mut self, position: usize, exit: Option<usize>) -> Option<usize> {
        let index = self.flow.block_at(position);
        let (block, nodes) = (self.flow.blocks.get_mut(index)?, &mut self.flow.nodes);
        Some(*self.copies.entry((index, exit)).or_insert_with(|| {
            self.budget = self.budget.saturating_sub(block.range.len());
            block.copies.push(nodes.len());
            self.unlinked.push(nodes.len());
            nodes.push(Node {
                range: block.range.clone(),
                exit,
                ..Node::default()
            });
            nodes.len() - 1
        }))
    }

    fn connect(&mut self, from: usize, to: usize) {
        self.flow.nodes[from].successors.push(to);
        self.flow.nodes[to].predecessors.push(from);
    }
}
