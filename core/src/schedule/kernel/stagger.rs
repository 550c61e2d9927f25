//! Finds the barriers by which a kernel sets half of its waves behind the others.
//!
//! `if (wave_row == 1) s_barrier();` compiles to a branch over a barrier and little else. A second
//! one after the loop lets the first half catch up.

use crate::schedule::{Class, Program};
use std::ops::Range;

/// The positions of a function's branches over barriers, each with the stagger from there on.
pub(super) struct Staggers(Vec<(usize, u8)>);

impl Staggers {
    pub fn find(program: &Program, function: Range<usize>) -> Self {
        let code = program.instructions();
        let (mut stagger, mut changes) = (0_u8, Vec::new());
        for position in function.filter(|&at| code[at].class() == Class::Branch) {
            if let Some(barriers) = skipped_barriers(program, position) {
                stagger = stagger.abs_diff(barriers);
                changes.push((position, stagger));
            }
        }
        // A lone branch on a scalar condition more likely goes the same way in every wave.
        let splits_waves = |&(position, _): &(usize, u8)| {
            code[position]
                .mnemonic()
                .eq_ignore_ascii_case("s_cbranch_execz")
        };
        if stagger > 0 && !changes.iter().any(splits_waves) {
            changes.clear();
        }
        Self(changes)
    }

    pub fn any(&self) -> bool {
        !self.0.is_empty()
    }

    /// The stagger on reaching a position.
    pub fn at(&self, position: usize) -> u8 {
        let before = self.0.partition_point(|change| change.0 < position);
        self.0[..before].last().map_or(0, |change| change.1)
    }
}

/// How many barriers the branch at a position skips, if it skips no real work.
fn skipped_barriers(program: &Program, position: usize) -> Option<u8> {
    let target = program.target(position).ok()??;
    let mut barriers = 0_u8;
    for instruction in program.instructions().get(position + 1..target)? {
        match instruction.class() {
            Class::Barrier => barriers = barriers.checked_add(1)?,
            Class::Wait | Class::Nop | Class::Control | Class::Scalar => {}
            _ => return None,
        }
    }
    (barriers > 0).then_some(barriers)
}
