//! What can go wrong, each with its place and the way out.

/// Why assembly, a trace or a request cannot be analysed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Neither the file nor the caller names a target.
    #[error("the target is not named: give `--arch gfx90a`, `gfx942` or `gfx950`")]
    NoTarget,
    /// The file holds code for several targets, and the caller chose none of them.
    #[error("the file holds code for {}: choose one with `--arch`", .0.join(" and "))]
    SeveralTargets(Vec<String>),
    /// The target is none of the three that are modelled.
    #[error(
        "target `{0}` is not supported: use gfx90a, gfx940 to gfx942, or gfx950, with `:xnack-` if it is off"
    )]
    UnknownTarget(String),
    /// Nothing in the text is a known instruction.
    #[error("no AMD GPU instructions found")]
    NoInstructions,
    /// A statement cannot be read.
    #[error("line {line}: {problem}")]
    Syntax {
        /// Counted from 1.
        line: u32,
        /// What is wrong with it.
        problem: String,
    },
    /// A directive makes code that only an assembler can spell out.
    #[error(
        "line {line}: `{directive}` hides or moves instructions; flatten the file first:\n    {command}"
    )]
    NotFlat {
        /// Counted from 1.
        line: u32,
        /// Such as `.macro` or `.long`.
        directive: String,
        /// The shell command that writes a flat copy.
        command: String,
    },
    /// A line is for the C preprocessor, which decides what code there is.
    #[error(
        "line {line}: `{directive}` is for the preprocessor, so the file cannot be checked as it is: run `clang -E -x assembler-with-cpp` on it first, with your build's definitions"
    )]
    Preprocessor {
        /// Counted from 1.
        line: u32,
        /// The start of the line.
        directive: String,
    },
    /// The fault is in a file that `.include` names.
    #[error("{file}: {error}")]
    Included {
        /// Its name.
        file: String,
        /// The fault.
        error: Box<Error>,
    },
    /// Checking the waits would take too long.
    #[error(
        "line {0}: too many loads are in flight on too many paths to check their waits: check one function at a time"
    )]
    TooManyPaths(u32),
    /// A file is not a baseline that this version reads.
    #[error("not a baseline: {0}")]
    Baseline(String),
    /// No rule has this name.
    #[error("no rule is called `{0}`; the rules are: {rules}", rules = super::Rule::names())]
    UnknownRule(String),
    /// A branch names no single place in the file.
    #[error(
        "line {line}: cannot tell where `{branch}` goes: it needs a label that is defined once, or objdump's address comments"
    )]
    UnresolvedBranch {
        /// Counted from 1.
        line: u32,
        /// The instruction.
        branch: String,
    },
    /// A direction was given for a line that holds no conditional branch.
    #[error("line {0} is not a conditional branch")]
    NotABranch(u32),
    /// Loops nest too deeply at this line.
    #[error("line {0}: loops nest deeper than the limit of {limit}", limit = crate::flow::MAX_DEPTH)]
    TooDeep(u32),
    /// Trips were given for a loop that does not exist.
    #[error("no loop is called `{name}`; the loops are: {known}")]
    UnknownLoop {
        /// The name that was given.
        name: String,
        /// The first few names that exist.
        known: String,
    },
    /// The total of this function passes 64 bits.
    #[error("the total of `{0}` does not fit in 64 bits")]
    Overflow(String),
    /// Streams cannot be merged safely.
    #[error("stream {stream} cannot be merged at `{instruction}`: {problem}")]
    NotIndependent {
        /// Counted from 0.
        stream: usize,
        /// The instruction at fault.
        instruction: String,
        /// What ties it to its place.
        problem: String,
    },
    /// A file of measurements is not as rocprofv3 writes it.
    #[error("{0}")]
    Measurement(String),
}
