//! Convolution planning, against what PopLibs' planner and estimators returned.

mod shapes;
