//! The basic blocks of one function, and its loops.

use super::Direction;
use crate::{
    flow::{Forest, TooDeep},
    schedule::{Class, Error, Program},
};
use std::{collections::BTreeMap, ops::Range};

/// A loop's index in the forest, or `None` for the function itself.
pub(super) type Region = Option<usize>;

pub(super) struct Block<'a> {
    /// Its instructions' positions in the program.
    pub range: Range<usize>,
    /// About how long it takes: its instructions' slots, or their passes through the matrix unit.
    pub slots: u64,
    /// The name by which a branch knows it.
    pub label: Option<&'a str>,
    /// Whether control may leave the function at its end.
    pub leaves: bool,
}

pub(super) struct Graph<'a> {
    /// From top to bottom.
    pub blocks: Vec<Block<'a>>,
    pub successors: Vec<Vec<usize>>,
    pub forest: Forest,
}

impl<'a> Graph<'a> {
    pub fn new(
        program: &Program<'a>,
        function: Range<usize>,
        directions: &BTreeMap<u32, Direction>,
    ) -> Result<Self, Error> {
        let starts = block_starts(program, &function)?;
        let mut blocks: Vec<_> = starts
            .array_windows()
            .map(|&[start, end]| Block {
                range: start..end,
                slots: (program.instructions()[start..end].iter())
                    .map(|it| u64::from(it.slots().max(it.passes())))
                    .sum(),
                label: None,
                leaves: false,
            })
            .collect();
        let block_at = |position| {
            starts
                .binary_search(&position)
                .ok()
                .filter(|_| position < function.end)
        };
        let mut successors = vec![Vec::new(); blocks.len()];
        for (index, successors) in successors.iter_mut().enumerate() {
            let end = blocks[index].range.end;
            let last = &program.instructions()[end - 1];
            // The instructions of a macro share a line, and only its branches have a direction.
            let direction = directions
                .get(&last.line)
                .filter(|_| last.class() == Class::Branch);
            let falls = !matches!(last.class(), Class::Jump | Class::End)
                && direction != Some(&Direction::Taken);
            let target = program
                .target(end - 1)?
                .filter(|_| direction != Some(&Direction::NotTaken));
            if let Some(block) = target.and_then(block_at) {
                blocks[block].label = blocks[block].label.or(program.target_name(end - 1));
            }
            blocks[index].leaves = last.class() == Class::End;
            for next in falls.then_some(end).into_iter().chain(target) {
                match block_at(next) {
                    Some(block) => successors.push(block),
                    None => blocks[index].leaves = true,
                }
            }
        }
        let too_deep =
            |TooDeep(block): TooDeep| Error::TooDeep(program.instructions()[starts[block]].line);
        let forest = Forest::find(&successors, &[0]).map_err(too_deep)?;
        Ok(Self {
            blocks,
            successors,
            forest,
        })
    }

    /// The loops that hold a block, innermost first.
    pub fn loops_around(&self, block: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.forest.innermost[block], |&inner| {
            self.forest.loops[inner].parent
        })
    }

    /// The loop directly inside `region` that holds a block.
    pub fn child_holding(&self, region: Region, block: usize) -> Option<usize> {
        self.loops_around(block)
            .take_while(|&inner| Some(inner) != region)
            .last()
    }

    /// The loop that a block heads.
    pub fn headed_by(&self, block: usize) -> Option<usize> {
        self.forest.innermost[block].filter(|&inner| self.forest.loops[inner].head == block)
    }

    /// The successors of a block, less the heads of the loops around it. These edges form no cycle.
    pub fn onward(&self, block: usize) -> impl Iterator<Item = usize> {
        let goes_round = move |next| {
            self.headed_by(next)
                .is_some_and(|own| self.loops_around(block).any(|around| around == own))
        };
        self.successors[block]
            .iter()
            .copied()
            .filter(move |&next| !goes_round(next))
    }
}

/// Where each block starts, and then where the function ends.
fn block_starts(program: &Program, function: &Range<usize>) -> Result<Vec<usize>, Error> {
    let mut starts = vec![function.start, function.end];
    for position in function.clone() {
        if matches!(
            program.instructions()[position].class(),
            Class::Branch | Class::Jump | Class::End
        ) {
            starts.push(position + 1);
            starts.extend(
                program
                    .target(position)?
                    .filter(|target| function.contains(target)),
            );
        }
    }
    starts.sort_unstable();
    starts.dedup();
    Ok(starts)
}
