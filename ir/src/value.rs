//! Values whose type is known only at run time.

use crate::{Field, Shared, Variant};
use std::{fmt, sync::Arc};

/// An argument of a model, as data. [`Param::to_value`](crate::Param::to_value) makes one.
///
/// ```
/// use cyclecast::{DataType, Param};
///
/// let value = (DataType::Half, [4_u16, 8]).to_value();
/// assert_eq!(value.to_string(), "[Half, [4, 8]]");
/// assert_eq!(value.parts()[1].parts()[0].number(), Some(4));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// An unsigned integer.
    Number(u64),
    /// A boolean.
    Bool(bool),
    /// A float.
    Float(f64),
    /// A string.
    Text(Arc<str>),
    /// A variant of an enum.
    Variant(Shared<Variant>),
    /// A slice, an array or a tuple.
    List(Arc<[Value]>),
    /// A struct: its fields, and the value of each.
    Record(Shared<[Field]>, Arc<[Value]>),
}

impl Value {
    /// A number, a boolean or a variant as `as u64` gives it.
    #[inline]
    pub fn number(&self) -> Option<u64> {
        match *self {
            Self::Number(number) => Some(number),
            Self::Bool(flag) => Some(flag.into()),
            Self::Variant(ref variant) => Some(variant.number),
            _ => None,
        }
    }

    /// The value of a float.
    pub fn float(&self) -> Option<f64> {
        match *self {
            Self::Float(float) => Some(float),
            _ => None,
        }
    }

    /// The items of a list or the fields of a struct. Other values have none.
    #[inline]
    pub fn parts(&self) -> &[Value] {
        match self {
            Self::List(parts) | Self::Record(_, parts) => parts,
            _ => &[],
        }
    }

    /// A struct's field by name, or a tuple's by its position as text.
    pub fn field(&self, name: &str) -> Option<&Value> {
        let position = match self {
            Self::Record(fields, _) => fields.iter().position(|field| *field.name == *name)?,
            _ => name.parse().ok()?,
        };
        self.parts().get(position)
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (open, close, fields) = match self {
            Self::Number(number) => return write!(f, "{number}"),
            Self::Bool(flag) => return write!(f, "{flag}"),
            Self::Float(float) => return write!(f, "{float}"),
            Self::Text(text) => return write!(f, "{text:?}"),
            Self::Variant(variant) => return f.write_str(&variant.name),
            Self::List(_) => ("[", "]", &[][..]),
            Self::Record(fields, _) => ("{", "}", &**fields),
        };
        f.write_str(open)?;
        for (position, part) in self.parts().iter().enumerate() {
            f.write_str(if position == 0 { "" } else { ", " })?;
            if let Some(field) = fields.get(position) {
                write!(f, "{}: ", field.name)?;
            }
            write!(f, "{part}")?;
        }
        f.write_str(close)
    }
}
