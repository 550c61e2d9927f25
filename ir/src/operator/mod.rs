//! The operators of the language: the value, identities, interval rule and spellings of each.
//!
//! Generated code, the interpreter and the planner all call these functions, so they cannot differ.

/// Declares an enum of operators, and for each a function that generated code calls by name.
macro_rules! operators {
    ($(#[$docs:meta])* $enum:ident $signature:tt $call:tt -> $result:ty {
        $($(#[$doc:meta])* $variant:ident $function:ident $spelling:expr => $value:expr;)*
    }) => {
        $(#[$docs])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[cfg_attr(feature = "std", derive(serde::Serialize, serde::Deserialize))]
        pub enum $enum {
            $($(#[$doc])* $variant,)*
        }

        impl $enum {
            /// Every operator of this kind.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            $(
                #[doc(hidden)]
                #[inline(always)]
                pub const fn $function $signature -> $result {
                    $value
                }
            )*

            /// How a model writes it.
            pub const fn spelling(self) -> $crate::Spelling {
                #[allow(unused_imports)]
                use $crate::Spelling::{Method, Symbol};
                match self {
                    $(Self::$variant => $spelling,)*
                }
            }

            /// The name of the function that generated code calls for it.
            pub const fn function(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($function),)*
                }
            }

            operators!(@apply $signature $call $result; $($variant $function)*);
        }
    };
    (@apply ($($signature:tt)*) $call:tt $result:ty; $($variant:ident $function:ident)*) => {
        /// Its result.
        #[inline(always)]
        pub const fn apply(self, $($signature)*) -> $result {
            match self {
                $(Self::$variant => Self::$function $call,)*
            }
        }
    };
}

mod float;
mod float_interval;
mod integer;
mod interval;

pub use float::{FloatBinary, FloatTest, FloatUnary, to_integer};
pub use float_interval::FloatInterval;
pub use integer::{Binary, Identity, Unary};
pub use interval::Interval;

/// How a model writes an operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// As in `a + b` or `-a`.
    Symbol(&'static str),
    /// As in `a.min(b)`.
    Method(&'static str),
}

impl Spelling {
    /// The symbol, or the method's name.
    pub const fn text(self) -> &'static str {
        match self {
            Self::Symbol(text) | Self::Method(text) => text,
        }
    }
}
