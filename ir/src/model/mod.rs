//! A model as data: what `name::MODEL` holds, and what a loaded file gives.
//!
//! The compiler makes a [`Definition`] from one function's text, in which types, constants and
//! callees are only names. *Linking* supplies those, and with them settles what was left
//! [`Pending`]. For a loaded file a resolver supplies them. For `#[model]` rustc does: the macro
//! writes the definition as bytes beside a table of links, and they are joined on first use.

mod build;
mod definition;
mod failure;
mod handle;
mod link;
mod node;

pub use definition::*;
pub use failure::Failure;
pub use handle::{Cache, Compiled, Model, Opaque};
pub use link::{Linker, Mistake, Resolver};
pub use node::*;
