//! What generated code calls. Only the compiler may rely on it.

mod call;
mod convert;
mod either;
mod sums;

pub use crate::{
    Binary, Constant, Error, ErrorKind, Field, FloatBinary, FloatUnary, MAX_TRIPS, Model, Param,
    Presets, Shared, Type, Unary, Variant,
    error::{StaticFault, error},
    param::class,
    to_integer, with_values,
};
pub use call::*;
pub use convert::*;
pub use core::{
    option::Option::{self, None, Some},
    result::Result::{self, Err, Ok},
};
pub use either::*;
pub use sums::*;

with_values! {
    pub use crate::{Cache, Compiled, Opaque, Value, param::{Arena, FromValue}};

    /// The typed form of one of the values.
    pub fn part<'v, T: FromValue<'v>>(values: &'v [Value], at: usize, arena: &'v Arena) -> Option<T> {
        T::from_value(values.get(at)?, arena)
    }

    /// The value of a struct or of an enum's variant, given its fields or its discriminant.
    pub fn derived<const N: usize>(ty: &'static Type, parts: [Value; N]) -> Value {
        if let Type::Record { fields, .. } = ty {
            return Value::Record(fields.clone(), parts.into());
        }
        let Type::Enum { variants, .. } = ty else {
            unreachable!("only structs and enums derive `Param`");
        };
        let number = parts.first().and_then(Value::number);
        let variant = variants.iter().find(|variant| Some(variant.number) == number);
        Value::Variant(variant.expect("the derive lists every variant").clone())
    }
}

/// The value of `MODEL`, from the fields of a `Compiled`.
#[cfg(feature = "std")]
#[doc(hidden)]
#[macro_export]
macro_rules! described {
    ($($fields:tt)*) => {{
        static CACHE: $crate::Cache = $crate::Cache::new();
        &$crate::Model::Compiled(&$crate::Compiled { cache: &CACHE, $($fields)* })
    }};
}

/// The value of `MODEL`, where nothing can read it.
#[cfg(not(feature = "std"))]
#[doc(hidden)]
#[macro_export]
macro_rules! described {
    ($($fields:tt)*) => {
        &$crate::Model
    };
}

pub use described;
