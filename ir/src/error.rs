//! Why a model gave no value.

use core::fmt;

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "std", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum ErrorKind {
    /// A `require!` failed.
    Requirement,
    /// A number or the total needs more than 64 bits.
    Overflow,
    /// A difference is below zero, or a cost is negative, NaN or infinite.
    Negative,
    /// A divisor, a step, a `#[split]` or a `#[barrel]` is zero.
    DivisionByZero,
    /// An index or a sub-slice is outside its list.
    OutOfRange,
    /// A number does not fit the narrower type that it must become.
    Narrowing,
    /// A loop with no closed form has more than [`MAX_TRIPS`](crate::MAX_TRIPS).
    TooManyTrips,
}

/// One way in which a model can fail. `#[model]` lists them all at compile time.
///
/// It is an [`ErrorKind`], a line, and `model: reason`, which is in one piece because a panic in a
/// constant cannot format. A tuple compiles faster than a struct.
pub type StaticFault = (ErrorKind, u32, &'static str);

/// The error that reports one of a model's faults.
#[inline]
pub const fn error(faults: &'static [StaticFault], position: usize) -> Error {
    core::hint::cold_path();
    Error(&faults[position])
}

/// The arguments are outside a model's domain. It names the model and the reason.
///
/// ```
/// use cyclecast::{ErrorKind, model};
///
/// #[model]
/// const fn drain(depth: u32) -> u64 {
///     cost!(depth - 1);
/// }
///
/// let error = drain::checked(0).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Negative);
/// assert_eq!(error.to_string(), "drain: `depth - 1` is negative");
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Error(&'static StaticFault);

impl Error {
    /// What went wrong.
    pub const fn kind(self) -> ErrorKind {
        self.0.0
    }

    /// The name of the model whose check failed, which may be one that another called.
    pub fn model(self) -> &'static str {
        self.parts().0
    }

    /// The text of the `require!`, or the expression at fault and what it did.
    pub fn reason(self) -> &'static str {
        self.parts().1
    }

    /// The line of the check, in the model's file.
    pub const fn line(self) -> u32 {
        self.0.1
    }

    /// Panics with the model and the reason. In a constant that is a compile error.
    #[cold]
    #[inline(never)]
    #[track_caller]
    pub const fn panic(self) -> ! {
        panic!("{}", self.0.2)
    }

    fn parts(self) -> (&'static str, &'static str) {
        let message = self.0.2;
        message.split_once(": ").unwrap_or(("", message))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.2)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}({:?})", self.0.0, self.0.2)
    }
}

impl core::error::Error for Error {}
