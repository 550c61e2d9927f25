//! The handle that users hold, whether a model was compiled or loaded.

use super::{Definition, Linker};
use crate::{Constant, Error, Type, Value, param::Arena};
use std::{
    fmt,
    hash::{Hash, Hasher},
    ops::Deref,
    sync::{Arc, OnceLock},
};

/// A loop nest with its costs. It is cheap to clone, and dereferences to its [`Definition`].
///
/// ```
/// /// Copies words.
/// #[cyclecast::model]
/// const fn copy(words: u32) -> u64 {
///     'word: for _ in 0..words {
///         cost!(2, "load and store");
///     }
/// }
///
/// let names = copy::MODEL.levels.iter().map(|level| &level.name);
/// assert!(names.eq(["copy", "word", "load and store"]));
/// assert_eq!(copy::MODEL.summary(), "Copies words.");
/// ```
#[derive(Clone)]
pub enum Model {
    #[doc(hidden)]
    Compiled(&'static Compiled),
    #[doc(hidden)]
    Loaded(Arc<Definition>),
}

/// Where a compiled model is kept once it is linked.
#[doc(hidden)]
pub type Cache = OnceLock<Box<Definition>>;

/// What a macro writes. rustc takes no time over bytes, as it would over a tree of constants.
#[doc(hidden)]
pub struct Compiled {
    pub bytes: &'static [u8],
    pub file: &'static str,
    pub types: &'static [&'static Type],
    pub constants: &'static [&'static dyn Constant],
    pub callees: &'static [&'static Model],
    pub opaque: Option<Opaque>,
    pub cache: &'static Cache,
}

/// The Rust behind an `#[opaque]` function.
#[derive(Clone, Copy, Debug)]
pub struct Opaque {
    /// The least and greatest result, if it declares `bounds`. Every call checks them.
    pub bounds: Option<(u64, u64)>,
    #[doc(hidden)]
    pub bridge: Bridge,
}

/// Rebuilds a function's arguments from untyped values, if they have its types, and calls it.
type Bridge = for<'v> fn(&'v [Value], &'v Arena) -> Option<Result<Value, Error>>;

impl Opaque {
    /// Calls the function. It gives `None` if the values do not have its parameters' types.
    pub fn call(&self, arguments: &[Value]) -> Option<Result<Value, Error>> {
        (self.bridge)(arguments, &Arena::new())
    }
}

impl Compiled {
    #[cold]
    fn linked(&self) -> Box<Definition> {
        let mut definition: Definition =
            postcard::from_bytes(self.bytes).expect("the macro is of this crate's version");
        self.file.clone_into(&mut definition.file);
        definition.types = self.types.iter().map(|&ty| ty.clone()).collect();
        definition.callees = self
            .callees
            .iter()
            .map(|&callee| Some(callee.clone()))
            .collect();
        for (named, constant) in definition.constants.iter_mut().zip(self.constants) {
            (named.ty, named.value) = (constant.ty().clone(), constant.value());
        }
        definition.opaque = self.opaque;
        // rustc has checked the function, so there is no mistake to report.
        Linker::new(&mut definition, &mut ()).finish();
        definition.into()
    }
}

impl From<Definition> for Model {
    /// The handle of a definition that has been linked without a mistake.
    fn from(definition: Definition) -> Self {
        Self::Loaded(definition.into())
    }
}

impl Deref for Model {
    type Target = Definition;

    #[inline]
    fn deref(&self) -> &Definition {
        match self {
            Self::Compiled(compiled) => compiled.cache.get_or_init(|| compiled.linked()),
            Self::Loaded(definition) => definition,
        }
    }
}

/// A model is equal only to itself.
impl PartialEq for Model {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq::<Definition>(&**self, &**other)
    }
}

impl Eq for Model {}

impl Hash for Model {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash::<Definition, H>(&**self, state);
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Model({})", self.name)
    }
}
