//! Convolution, by the transforms, vertices and costs of PopLibs' planner.
//!
//! A [`layer`] gives a [`geometry`] for each transform, and each of those has several [`vertex`]
//! variants. A pair of them is a [`shape`], which the models in [`cycles`] and [`memory`] price for
//! a split. [`search`] makes the shapes into alternatives, each with a [`bound`].

mod bound;
mod cycles;
mod dimension;
mod geometry;
mod layer;
mod memory;
mod search;
mod shape;
mod tile;
mod vertex;

pub use cycles::convolution_cycles;
pub use dimension::{Axis, Dimension};
pub use geometry::{Breadth, ConvGeometry, ConvTransform};
pub use layer::{ConvPass, Convolution};
pub use memory::convolution_memory;
pub use search::ConvChoice;
pub use shape::{ConvField, ConvShape, ConvSplit, Rearrangement};
pub use vertex::{ConvMethod, ConvVertex};
