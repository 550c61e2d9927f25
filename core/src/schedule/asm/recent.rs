//! Unrolled and templated kernels repeat their lines, and a repeat need not be decoded again.

use crate::schedule::Instruction;
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

/// Few enough to stay in the processor's cache.
const ENTRIES: usize = 4096;

/// Where each hash of a statement was last seen.
pub(super) struct Recent {
    /// Half of the hash, which saves a look at the instruction, and the position.
    entries: Box<[(u32, u32); ENTRIES]>,
    /// Before this position a symbol had another value.
    valid_from: usize,
}

impl Recent {
    pub fn new() -> Self {
        Self {
            entries: Box::new([(0, 0); _]),
            valid_from: 0,
        }
    }

    pub fn forget_before(&mut self, position: usize) {
        self.valid_from = position;
    }

    /// An earlier instruction with this text. If there is none, the next one is taken to have it.
    #[inline]
    pub fn find<'i, 'a>(
        &mut self,
        text: &str,
        earlier: &'i [Instruction<'a>],
    ) -> Option<&'i Instruction<'a>> {
        let hash = FxBuildHasher.hash_one(text);
        let (entry, tag) = (
            &mut self.entries[hash as usize % ENTRIES],
            (hash >> 32) as u32,
        );
        let (known, position) = std::mem::replace(entry, (tag, earlier.len() as u32));
        let position = (known == tag).then_some(position as usize)?;
        earlier
            .get(position)
            .filter(|found| position >= self.valid_from && found.text == text)
    }
}
