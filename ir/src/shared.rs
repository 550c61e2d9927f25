//! Data that is either written in the program or loaded while it runs.

use core::{fmt, hash::Hash, ops::Deref};

/// A reference to static data, or a share in owned data. It is cheap to clone.
pub enum Shared<T: ?Sized + 'static> {
    /// As a macro writes it.
    Static(&'static T),
    /// As a file gives it.
    #[cfg(feature = "std")]
    Owned(std::sync::Arc<T>),
}

impl<T: ?Sized> Deref for Shared<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        match self {
            Self::Static(it) => it,
            #[cfg(feature = "std")]
            Self::Owned(it) => it,
        }
    }
}

impl<T: ?Sized> AsRef<T> for Shared<T> {
    fn as_ref(&self) -> &T {
        self
    }
}

impl<T: ?Sized> Clone for Shared<T> {
    #[inline]
    fn clone(&self) -> Self {
        match self {
            Self::Static(it) => Self::Static(it),
            #[cfg(feature = "std")]
            Self::Owned(it) => Self::Owned(it.clone()),
        }
    }
}

#[cfg(feature = "std")]
impl<T: ?Sized> Shared<T> {
    /// Owns a value, a string or a vector.
    pub fn new(value: impl Into<std::sync::Arc<T>>) -> Self {
        Self::Owned(value.into())
    }
}

impl<'a, T> IntoIterator for &'a Shared<[T]> {
    type Item = &'a T;
    type IntoIter = core::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<T: ?Sized + PartialEq> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        core::ptr::eq(&**self, &**other) || **self == **other
    }
}

impl<T: ?Sized + Eq> Eq for Shared<T> {}

impl PartialEq<str> for Shared<str> {
    fn eq(&self, other: &str) -> bool {
        **self == *other
    }
}

impl PartialEq<&str> for Shared<str> {
    fn eq(&self, other: &&str) -> bool {
        **self == **other
    }
}

impl<T: ?Sized + Hash> Hash for Shared<T> {
    fn hash<H: core::hash::Hasher>(&self, state: &mut H) {
        T::hash(self, state);
    }
}

impl<T: ?Sized + fmt::Debug> fmt::Debug for Shared<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, f)
    }
}

impl<T: ?Sized + fmt::Display> fmt::Display for Shared<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, f)
    }
}
