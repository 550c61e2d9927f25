//! What bounds the time, the memory and the stack that loading takes. `docs/files.md` lists them.

/// The most text in all files together.
pub const MAX_BYTES: usize = 32 << 20;
/// The most files. One that several `mod`s name counts for each.
pub const MAX_FILES: usize = 10_000;
/// The deepest that modules nest.
pub const MAX_MODULE_DEPTH: usize = 64;
/// The deepest that brackets nest in a file.
pub const MAX_BRACKETS: usize = 128;
/// The most tokens in one expression or type, apart from finished items of lists and statements.
pub const MAX_OPEN_TOKENS: usize = 4000;
/// The longest chain of definitions that each wait for the next.
pub const MAX_WAITING: usize = 1000;
/// What a method counts for in that chain, as the type checker's own stack waits with it.
pub const METHOD_WEIGHT: usize = 16;
/// The longest chain of `use`s that each name the next.
pub const MAX_IMPORT_DEPTH: usize = 64;
/// The most scopes that all names together may be looked for in.
pub const MAX_LOOKUPS: u64 = 20_000_000;
/// The deepest that a type nests.
pub const MAX_TYPE_DEPTH: usize = 32;
/// The most parts of a type, with every struct in it written out.
pub const MAX_TYPE_PARTS: usize = 10_000;
/// The most items that `[item; count]` makes in a constant.
pub const MAX_REPEATS: u64 = 1 << 16;
/// The most steps that all constants together may take.
pub const MAX_CONSTANT_STEPS: u64 = cyclecast_ir::eval::MAX_STEPS;
/// The most patterns that the check of one `match` may look at.
pub const MAX_PATTERN_STEPS: usize = 2_000_000;
/// The deepest that operations nest through calls. It keeps the interpreter within a thread's stack.
pub const MAX_CALL_DEPTH: usize = 1000;
/// The most mistakes that are reported.
pub const MAX_MISTAKES: usize = 20;
/// Room for all of the above in an unoptimised build. Only the pages that are used take memory.
pub const STACK_BYTES: usize = 256 << 20;
