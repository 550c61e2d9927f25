//! Analyses traces of CISS, the simulator of Graphcore's IPU.
//!
//! [`Trace::read`] counts a stream of any length in one pass, and finds its loops from control flow
//! alone. [`Trace::profile`] sums a [`View`] of it: the contexts, their loop trees, and the counts
//! by instruction and edge beneath them.
//!
//! ```
//! use cyclecast::trace::{Trace, View};
//!
//! let text = "\
//! t[0.0]: 0x00000100 (0x00000001): __runCodelet_copy + 0:   setzi $m1 [ 0x00000001 ] m @ 50
//! t[0.0]: 0x00000104 (0x00000002): words + 0:   brnzdec $m1 [ 0x00000000 ], 0x00000104 m @ 51
//! t[0.0]: 0x00000104 (0x00000002): words + 0:   -  m @ 52
//! t[0.0]: 0x00000104 (0x00000002): words + 0:   brnzdec $m1 [ 0x00000000 ], 0x00000104 m @ 53
//! t[0.0]: 0x00000108 (0x00000003): words + 4:   br $m10 [ 0x00000040 ] m @ 54
//! ";
//! let profile = Trace::read(text.as_bytes())?.profile(View::default())?;
//! assert_eq!(profile.total.cycles, 5);
//! let words = &profile.contexts[0].activity.loops[0];
//! assert_eq!((&*words.info.name, words.iterations, words.own.stalls), ("words", 2, 1));
//! # Ok::<(), cyclecast::trace::Error>(())
//! ```
//!
//! The stages, in order: `read` turns bytes into lines, `count` turns lines into counts,
//! `program` finds the loops, and `tally` sums the counts by loop for `profile` and `rows`. The rest
//! presents those.

mod activity;
mod analysis;
mod choice;
mod count;
mod counts;
mod diff;
mod error;
mod json;
mod names;
#[cfg_attr(not(all(feature = "compare", feature = "draft")), allow(dead_code))]
pub(crate) mod nest;
mod profile;
mod program;
mod read;
mod rows;
mod show;
mod site;
mod tally;
mod timeline;
mod view;

pub use activity::{Activity, Edge, InstructionActivity, Launch, LoopActivity};
pub use analysis::{Options, Trace};
pub use count::{Keep, Vertex};
pub use counts::{Counts, Trips};
pub use diff::{Change, Difference, Level};
pub use error::{Error, Fault, Unfinished};
pub use json::Json;
pub use names::Names;
pub use profile::{Context, Profile, Spread, TileCycles};
pub use program::{Instruction, Loop, LoopKind};
pub use read::{Lines, ReadAt};
pub use rows::{ContextRow, Row, Rows};
pub use show::Layout;
pub use view::{Splits, Tiles, View};

/// A tile's supervisor and its six workers.
const CONTEXTS: usize = 7;
