//! What one model needs to know of another that it calls.

use crate::{Error, Model};

/// Stands for the number of a fault where the fault is a callee's.
pub const IN_CALLEE: usize = usize::MAX;

/// A model, a helper or an opaque function.
pub trait Callable {
    /// Its description.
    const MODEL: &'static Model;
    /// What it counts, if it is a model.
    const UNIT: &'static str = "";
    /// Whether it, or a model whose cost it adds, has a barrel.
    const HAS_BARREL: bool = false;
    /// Whether it runs no loop and no opaque code, so that calling it in vain does no harm.
    const IS_CLOSED: bool;
    /// Each model's mentions those of its callees, so the compiler reports a cycle of calls under
    /// this name.
    const MODELS_CANNOT_RECURSE: () = ();
}

/// Whether a callee is a model that counts this unit.
pub const fn counts<C: Callable>(unit: &str) -> bool {
    let (own, unit) = (C::UNIT.as_bytes(), unit.as_bytes());
    let mut at = 0;
    while at < own.len() && at < unit.len() && own[at] == unit[at] {
        at += 1;
    }
    at == own.len() && at == unit.len()
}

/// The description of a helper in an `impl` block, and whether it is closed.
///
/// A macro cannot name such a helper, as it does not know the receiver's type. So it writes a
/// closure that looks the method up, and is never called.
pub const fn method<C: Callable>(_find: fn() -> C) -> (&'static Model, bool) {
    (C::MODEL, C::IS_CLOSED)
}

/// A value of a type, for such a closure.
pub fn any<T>() -> T {
    unreachable!("only the type of this is used")
}

/// A type that a method can be called on: any but a reference, which rustc then looks behind.
pub trait Owner {}

impl Owner for u64 {}
impl Owner for u32 {}
impl Owner for f64 {}
impl<T> Owner for [T] {}

/// What a method that is no helper resolves to, for the sake of the message.
#[diagnostic::on_unimplemented(
    message = "a model cannot call this method of `{Self}`",
    label = "not a helper",
    note = "put `#[cyclecast::helper]` on the `impl` block that has it, or check its spelling"
)]
pub trait HasThisHelper {}

/// Stands for such a method, with this many arguments, so that it raises no other error.
pub struct NoHelper<const ARGUMENTS: usize>;

impl<const N: usize> Callable for NoHelper<N> {
    const MODEL: &'static Model = panic!("this is no helper");
    const IS_CLOSED: bool = true;
}

macro_rules! no_helpers {
    ($($count:literal ($($argument:ident)*))*) => {$(
        impl NoHelper<$count> {
            /// Takes anything.
            pub const fn on<R: ?Sized, $($argument),*>(self, _: &R, $(_: $argument),*) -> Result<u64, Error> {
                panic!("this is no helper")
            }
        }
    )*};
}

no_helpers!(0 () 1 (A) 2 (A B) 3 (A B C) 4 (A B C D));
