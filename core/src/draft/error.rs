//! Why there is no draft.

/// Why no model can be drafted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The list of traces is empty.
    #[error("there is no trace to draft from")]
    NoTrace,
    /// The name asked for would not compile.
    #[error(
        "{0:?} cannot name a model: use ASCII letters, digits and `_`, and no word that Rust reserves"
    )]
    Name(String),
    /// Two traces hold different code.
    #[error("{other} is not a trace of the same build of the same vertex as {first}")]
    OtherVertex {
        /// The first trace's file.
        first: String,
        /// The file that differs.
        other: String,
    },
    /// A trace ends inside the split.
    #[error("{0}: {1}")]
    Unfinished(String, crate::trace::Unfinished),
    /// The total does not fit 64 bits.
    #[error("the total does not fit 64 bits")]
    Overflow,
    /// No one could read the model, or compile it.
    #[error("the draft would have over {0} loops and launches, which is the limit")]
    TooLarge(usize),
    /// The language would refuse the model.
    #[error("the draft would nest more than {0} deep, which is the limit")]
    TooDeep(usize),
}
