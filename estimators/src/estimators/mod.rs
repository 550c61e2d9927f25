//! Models of the vertices in Graphcore's PopLibs.
//!
//! The cycle counts are PopLibs' (copyright Graphcore Ltd., MIT licence), with its known mistakes
//! corrected. [`Target::poplibs`](crate::Target::poplibs) puts those back. They are predictions:
//! none was measured on an IPU.
//!
//! ```
//! # extern crate cyclecast_estimators as cyclecast;
//! use cyclecast::{DataType, Target, estimators::block_transpose};
//!
//! const CYCLES: u64 = block_transpose(&Target::MK2, DataType::Half, 16, 40, 64);
//! assert_eq!(CYCLES, 16_308);
//! ```

mod activation;
mod convolution;
mod ctc;
mod movement;
mod pooling;
mod sparse;

pub use activation::*;
pub use convolution::*;
pub use ctc::*;
pub use movement::*;
pub use pooling::*;
pub use sparse::*;

use crate::{DataType, Model, helper};

/// Every model of this module.
pub const ALL: &[&Model] = &[
    nonlinearity::MODEL,
    nonlinearity_grad::MODEL,
    loss::MODEL,
    pool::MODEL,
    pool_vector::MODEL,
    pool_row::MODEL,
    log_add::MODEL,
    log_mul::MODEL,
    ctc_alpha::MODEL,
    ctc_beta::MODEL,
    ctc_grad_given_alpha::MODEL,
    ctc_grad_given_beta::MODEL,
    ctc_alpha_flops::MODEL,
    ctc_beta_flops::MODEL,
    ctc_grad_given_alpha_flops::MODEL,
    ctc_grad_given_beta_flops::MODEL,
    sparse_multiply::MODEL,
    sparse_multiply_grad_a::MODEL,
    sparse_multiply_transposed::MODEL,
    sparse_multiply_grad_w::MODEL,
    block_multiply::MODEL,
    block_multiply_grad_w::MODEL,
    block_multiply_grad_w_amp::MODEL,
    gather::MODEL,
    zero_partials::MODEL,
    cast::MODEL,
    reduce::MODEL,
    transpose::MODEL,
    block_transpose::MODEL,
    amp_1x1::MODEL,
    amp_1x1_workers::MODEL,
    amp_nx1::MODEL,
    amp_nx1_kernel::MODEL,
    zero_outputs::MODEL,
    slic::MODEL,
    slic_weights::MODEL,
    slic_workers::MODEL,
    horizontal_mac::MODEL,
    horizontal_mac_workers::MODEL,
    vertical_mac::MODEL,
    vertical_mac_workers::MODEL,
    vertical_mac_zero::MODEL,
    vertical_mac_sum::MODEL,
    outer_product::MODEL,
    reduce_contiguous::MODEL,
    reduce_in_stages::MODEL,
    dynamic_slice::MODEL,
    add_in_place::MODEL,
];

/// 1 for float and 0 for half, which are the only types that these vertices are written for.
#[helper]
#[inline(always)]
const fn float_bit(ty: DataType) -> u64 {
    require!(
        matches!(ty, DataType::Half | DataType::Float),
        "this vertex exists for half and float only"
    );
    ty as u64
}
