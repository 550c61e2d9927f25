//! Sorts types by what a model does on reading one.
//!
//! A `const fn` can call no trait method, and a macro knows no types. So each type names a class,
//! and `runtime::convert` has inherent methods for each class.

/// One of the markers below.
pub trait Class {
    /// The class of a reference to such a type.
    type Behind: Class;
    /// The type that `T` has inside a model.
    type Wide<T>;
}

macro_rules! classes {
    ($($(#[$doc:meta])* $class:ident: $behind:ident, $wide:ty;)*) => {$(
        $(#[$doc])*
        pub enum $class {}

        impl Class for $class {
            type Behind = $behind;
            type Wide<T> = $wide;
        }
    )*};
}

classes! {
    /// An unsigned integer, which widens to `u64`.
    Integer: IntegerRef, u64;
    /// A reference to one, which is followed.
    IntegerRef: Compound, T;
    /// An `f64`.
    Float: ScalarRef, T;
    /// A boolean, an `f32` or an enum.
    Scalar: ScalarRef, T;
    /// A reference to one, which is followed.
    ScalarRef: Compound, T;
    /// Anything else, which is left as it is.
    Compound: Compound, T;
}
