//! The one form of a model. Depend on `cyclecast`, which re-exports what users need.

#![cfg_attr(not(feature = "std"), no_std)]

mod amount;
mod operator;

pub use amount::Amount;
pub use operator::{
    Binary, FloatBinary, FloatInterval, FloatTest, FloatUnary, Identity, Interval, Spelling, Unary,
    to_integer,
};
