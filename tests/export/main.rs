//! Exported headers. The tests that compile C++ need g++, clang++ and CMake, and so are ignored.

mod agreement;
mod command;
mod constructs;
#[path = "../generate/generated.rs"]
mod generated;
mod interface;
mod points;
