//! The types of a model's parameters.

#[cfg(feature = "std")]
use crate::Value;
use crate::{Constant, Shared};
use core::fmt;

/// A type that models can take. References are left out. It displays as Rust writes it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// An unsigned integer.
    Number {
        /// Such as `u32`.
        name: &'static str,
        /// Its greatest value.
        max: u64,
    },
    /// `bool`.
    Bool,
    /// `f64`.
    Float,
    /// `f32`, which a model can only cast, or hand to an opaque function.
    Float32,
    /// `str`, which a model can only hand to an opaque function.
    Text,
    /// An enum with no fields.
    Enum {
        /// Its name.
        name: Shared<str>,
        /// Its doc comment.
        docs: Shared<str>,
        /// Its variants, in order.
        variants: Shared<[Shared<Variant>]>,
    },
    /// A struct.
    Record {
        /// Its name.
        name: Shared<str>,
        /// Its doc comment.
        docs: Shared<str>,
        /// Its fields, in order.
        fields: Shared<[Field]>,
        /// The constants that stand for a whole value of it, such as a chip.
        presets: Presets,
    },
    /// A slice or an array.
    List {
        /// The type of its items.
        item: Shared<Type>,
        /// The length of an array.
        len: Option<usize>,
    },
    /// A tuple.
    Tuple(Shared<[Shared<Type>]>),
}

/// A variant of an enum.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variant {
    /// Its name.
    pub name: Shared<str>,
    /// Its doc comment.
    pub docs: Shared<str>,
    /// Its discriminant.
    pub number: u64,
}

/// A field of a struct.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// Its name, or its position in a tuple struct.
    pub name: Shared<str>,
    /// Its doc comment.
    pub docs: Shared<str>,
    /// Its type.
    pub ty: Shared<Type>,
}

/// The named values of a struct. They take no part in comparing types.
#[derive(Clone, Debug)]
pub enum Presets {
    /// Those that `#[param(presets(..))]` lists.
    Static(&'static [(&'static str, &'static dyn Constant)]),
    /// A file's constants of the type, which can be evaluated only once the type exists.
    #[cfg(feature = "std")]
    Loaded(std::sync::Arc<std::sync::OnceLock<Vec<(String, Value)>>>),
}

#[cfg(feature = "std")]
impl Presets {
    /// Each one's name and value.
    pub fn all(&self) -> Vec<(&str, Value)> {
        match self {
            Self::Static(all) => all.iter().map(|(name, it)| (*name, it.value())).collect(),
            Self::Loaded(all) => all
                .get()
                .into_iter()
                .flatten()
                .map(|(name, it)| (&**name, it.clone()))
                .collect(),
        }
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        match self {
            Self::Static(all) => all.is_empty(),
            Self::Loaded(all) => all.get().is_none_or(Vec::is_empty),
        }
    }
}

impl PartialEq for Presets {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Presets {}

impl Type {
    /// What every integer is inside a model.
    pub const U64: Self = Self::Number {
        name: "u64",
        max: u64::MAX,
    };
}

impl Default for Type {
    fn default() -> Self {
        Self::U64
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number { name, .. } => f.write_str(name),
            Self::Enum { name, .. } | Self::Record { name, .. } => f.write_str(name),
            Self::Bool => f.write_str("bool"),
            Self::Float => f.write_str("f64"),
            Self::Float32 => f.write_str("f32"),
            Self::Text => f.write_str("str"),
            Self::List { item, len: None } => write!(f, "[{item}]"),
            Self::List { item, len: Some(n) } => write!(f, "[{item}; {n}]"),
            Self::Tuple(types) => {
                for (position, ty) in types.iter().enumerate() {
                    write!(f, "{}{ty}", if position == 0 { "(" } else { ", " })?;
                }
                f.write_str(")")
            }
        }
    }
}
