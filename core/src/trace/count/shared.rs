//! What the tiles of a trace share while they are counted.

use super::steps::Steps;
use crate::trace::site::Sites;

/// Which splits can be viewed alone. The sum of all splits can always be viewed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Keep {
    /// Each of them, at a few kilobytes for a split of a tile.
    #[default]
    EverySplit,
    /// Only this one. Memory then does not grow with the trace's length.
    Split(u64),
}

pub(super) struct Shared<'a> {
    pub steps: Steps<'a>,
    pub keep: Keep,
    /// What has been used of each limit.
    pub counters: usize,
    pub skipped: u64,
    pub record_bytes: usize,
}

impl<'a> Shared<'a> {
    pub fn new(sites: &'a Sites, keep: Keep) -> Self {
        Self {
            steps: Steps::new(sites),
            keep,
            counters: 0,
            skipped: 0,
            record_bytes: 0,
        }
    }
}
