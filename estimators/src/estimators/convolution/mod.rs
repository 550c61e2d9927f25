//! The vertices of a convolution: those of PopLibs' poplin, and two of popops for serial splits.
//!
//! A tile holds its groups and channels in *grains*, as many as a vertex takes at once. The
//! supervisor loops over the grains, and the workers share out the outputs.

mod amp;
mod mac;
mod reduction;
mod rows;
mod serial;
mod sliding;

pub use amp::*;
pub use mac::*;
pub use reduction::*;
pub use rows::Rows;
pub use serial::*;
pub use sliding::*;

use super::float_bit;
use crate::{DataType, Param, Target, helper, model};

/// How many grains a tile has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Param)]
pub struct Grains {
    /// Of the convolution's groups.
    pub groups: u32,
    /// Of the input channels.
    pub inputs: u32,
    /// Of the output channels.
    pub outputs: u32,
}

/// The weights that a tile has for one pair of channels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Param)]
pub struct Window {
    /// Their rows.
    pub height: u32,
    /// The weights in a row.
    pub width: u32,
}

/// Whether the inputs are floats, and whether the partial sums are.
#[helper]
const fn floats(input: DataType, partials: DataType) -> (bool, bool) {
    let (input, partials) = (float_bit(input), float_bit(partials));
    require!(input <= partials, "float inputs need float partials");
    (input == 1, partials == 1)
}

/// Zeroes `grains` blocks of partial sums ahead of a convolution. PopLibs prices all as floats.
#[model]
pub const fn zero_outputs(target: &Target, grains: u32, elements: u32) -> u64 {
    'grain: for _ in 0..grains {
        #[barrel(target.workers)]
        'worker: {
            cost!(5, "entry");
            #[split(target.workers)]
            'vector: for _ in 0..elements.div_ceil(2) {
                cost!(1, "store");
            }
        }
    }
}
