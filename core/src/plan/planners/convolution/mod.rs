//! Convolution, by the transforms, vertices and costs of PopLibs' planner.

mod dimension;
mod geometry;
mod layer;
mod vertex;

pub use dimension::{Axis, Dimension};
pub use geometry::{Breadth, ConvGeometry, ConvTransform};
pub use layer::{ConvPass, Convolution};
pub use vertex::{ConvMethod, ConvVertex};
