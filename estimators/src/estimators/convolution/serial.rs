//! The vertices that a split in time adds around a convolution.

use super::float_bit;
use crate::{DataType, Target, model};

/// Copies `regions` aligned runs of `elements`, from or to an offset that is known only at run time.
#[model]
pub const fn dynamic_slice(target: &Target, ty: DataType, regions: u32, elements: u32) -> u64 {
    cost!(25, "supervisor");
    #[barrel(target.workers)]
    'worker: {
        cost!(39, "entry");
        'region: for _ in 0..regions {
            cost!(24, "overhead");
            'vector: for _ in 0..elements.div_ceil(target.workers) / (4 >> float_bit(ty)) {
                cost!(2, "load and store");
            }
        }
    }
}

/// Adds one tensor to another.
#[model]
pub const fn add_in_place(target: &Target, ty: DataType, elements: u32) -> u64 {
    cost!(11, "supervisor");
    #[barrel(target.workers)]
    'worker: {
        cost!(58, "entry");
        #[split(target.workers)]
        'vector: for _ in 0..elements.div_ceil(4 >> float_bit(ty)) {
            cost!(3, "add");
        }
    }
}
