//! What a file can name without defining it: a little of `std`, and the built-in models and types.

use super::BuiltIns;
use cyclecast_ir::{Model, Param, Presets, Type, Value};
use std::{cell::LazyCell, collections::BTreeMap, f64::consts};

/// Something that the crate `cyclecast` offers to models.
#[derive(Clone, Debug)]
pub enum BuiltIn {
    /// A type. The variants of an enum need no entries of their own.
    Type(Type),
    /// A constant.
    Constant(Type, Value),
    /// A model or a helper.
    Function(Model),
}

/// The primitive types that models take.
pub const PRIMITIVES: [&str; 9] = [
    "u8", "u16", "u32", "u64", "usize", "f32", "f64", "bool", "str",
];
/// The others, with their sizes.
pub const FOREIGN_PRIMITIVES: [(&str, usize); 8] = [
    ("i8", 1),
    ("i16", 2),
    ("i32", 4),
    ("i64", 8),
    ("i128", 16),
    ("u128", 16),
    ("isize", size_of::<isize>()),
    ("char", 4),
];
pub const VEC: &str = "std::vec::Vec";

type Entries = BTreeMap<String, BuiltIn>;

/// Everything by its whole path. Most files need none of `cyclecast`, which is listed on first use.
pub struct Table {
    standard: Entries,
    ours: LazyCell<Entries, Box<dyn FnOnce() -> Entries>>,
}

pub fn is_primitive(word: &str) -> bool {
    PRIMITIVES.contains(&word) || FOREIGN_PRIMITIVES.iter().any(|&(name, _)| name == word)
}

/// The whole path of a name that every module has.
pub fn root(word: &str) -> Option<String> {
    Some(match word {
        "std" | "core" | "alloc" => "std".to_owned(),
        "cyclecast" | "cyclecast_estimators" => "cyclecast".to_owned(),
        "Vec" => VEC.to_owned(),
        _ if is_primitive(word) => format!("std::{word}"),
        _ => return None,
    })
}

/// What there is below a path, for one who has asked for something else.
pub fn offer(path: &str) -> &'static str {
    match path.starts_with("std") {
        true => ": of `std`, a loaded file has only the constants of numbers",
        false => {
            ": of `cyclecast`, a loaded file has only the estimators, with their types and constants"
        }
    }
}

impl Table {
    pub fn new(built_ins: BuiltIns) -> Self {
        let ours = move || {
            let mut entries = Entries::new();
            for (path, mut entry) in built_ins() {
                // The files' constants of a built-in struct join its presets.
                if let BuiltIn::Type(Type::Record { presets, .. }) = &mut entry {
                    *presets = Presets::Loaded(Default::default());
                }
                if let BuiltIn::Type(ty @ Type::Enum { variants, .. }) = &entry {
                    entries.extend(variants.iter().map(|variant| {
                        let constant =
                            BuiltIn::Constant(ty.clone(), Value::Variant(variant.clone()));
                        (format!("cyclecast::{path}::{}", variant.name), constant)
                    }));
                }
                entries.insert(format!("cyclecast::{path}"), entry);
            }
            entries
        };
        Self {
            standard: standard(),
            ours: LazyCell::new(Box::new(ours)),
        }
    }

    fn entries(&self, path: &str) -> &Entries {
        if path.starts_with("std") {
            &self.standard
        } else {
            &self.ours
        }
    }

    pub fn get(&self, path: &str) -> Option<&BuiltIn> {
        self.entries(path).get(path)
    }

    /// The rest of each path that goes through this one.
    fn below(&self, path: &str) -> impl Iterator<Item = &str> {
        let prefix = format!("{path}::");
        let later = self.entries(path).range(prefix.clone()..);
        later.map_while(move |(path, _)| path.strip_prefix(&prefix))
    }

    /// The whole path of a type or a module below `outer`, or else of a value.
    pub fn member(&self, outer: &str, word: &str, is_type: bool) -> Option<String> {
        let path = format!("{outer}::{word}");
        let exists = match self.get(&path) {
            Some(entry) => is_type == matches!(entry, BuiltIn::Type(_)),
            None if outer == "std" && is_primitive(word) => is_type,
            None => {
                is_type && (self.below(&path).next().is_some() || path == VEC || path == "std::vec")
            }
        };
        exists.then_some(path)
    }

    pub fn names_in(&self, path: &str) -> Vec<String> {
        self.below(path)
            .filter_map(|rest| Some(rest.split("::").next()?.to_owned()))
            .collect()
    }

    /// The path to import for a name of `cyclecast`.
    pub fn path_of_name(&self, word: &str) -> Option<String> {
        let paths =
            ["cyclecast", "cyclecast::estimators"].map(|module| format!("{module}::{word}"));
        paths.into_iter().find(|path| self.get(path).is_some())
    }

    /// The built-in structs, each with its own constants, if any file has used one.
    pub fn structs(&self) -> impl Iterator<Item = (&Type, Vec<(String, Value)>)> {
        let entries = LazyCell::get(&self.ours).into_iter().flatten();
        entries.filter_map(|(path, entry)| {
            let BuiltIn::Type(ty @ Type::Record { .. }) = entry else {
                return None;
            };
            let constants =
                self.below(path)
                    .filter_map(|name| match self.get(&format!("{path}::{name}"))? {
                        BuiltIn::Constant(own, value) if own == ty => {
                            Some((name.to_owned(), value.clone()))
                        }
                        BuiltIn::Constant(..) | BuiltIn::Type(_) | BuiltIn::Function(_) => None,
                    });
            Some((ty, constants.collect()))
        })
    }

    /// The path of a built-in struct or enum.
    pub fn path_of_type(&self, ty: &Type) -> Option<&str> {
        let mut entries = self.ours.iter();
        entries.find_map(|(path, entry)| {
            matches!(entry, BuiltIn::Type(own) if own == ty).then_some(&**path)
        })
    }
}

fn standard() -> Entries {
    fn constant<T: Param>(value: T) -> BuiltIn {
        BuiltIn::Constant(T::TYPE.clone(), value.to_value())
    }
    let mut entries = Entries::new();
    macro_rules! types {
        ($($ty:ident: $($name:ident)*;)*) => {$(
            entries.insert(concat!("std::", stringify!($ty)).to_owned(), BuiltIn::Type(<$ty>::TYPE.clone()));
            $(entries.insert(concat!("std::", stringify!($ty), "::", stringify!($name)).to_owned(), constant($ty::$name));)*
        )*};
    }
    types! {
        u8: MIN MAX BITS; u16: MIN MAX BITS; u32: MIN MAX BITS; u64: MIN MAX BITS; usize: MIN MAX BITS;
        f32: MIN MAX MIN_POSITIVE EPSILON INFINITY NEG_INFINITY NAN DIGITS MANTISSA_DIGITS RADIX;
        f64: MIN MAX MIN_POSITIVE EPSILON INFINITY NEG_INFINITY NAN DIGITS MANTISSA_DIGITS RADIX;
        bool: ; str: ;
    }
    macro_rules! mathematical {
        ($($name:ident)*) => {
            $(entries.insert(concat!("std::f64::consts::", stringify!($name)).to_owned(), constant(consts::$name));)*
        };
    }
    mathematical!(
        E PI TAU SQRT_2 LN_2 LN_10 LOG2_E LOG2_10 LOG10_E LOG10_2 FRAC_1_PI FRAC_2_PI FRAC_2_SQRT_PI
        FRAC_1_SQRT_2 FRAC_PI_2 FRAC_PI_3 FRAC_PI_4 FRAC_PI_6 FRAC_PI_8
    );
    entries
}
