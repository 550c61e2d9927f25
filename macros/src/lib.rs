//! The macros of cyclecast, which only forward their tokens to its compiler. Depend on `cyclecast`,
//! which re-exports them.

use cyclecast_compiler::expand;
use proc_macro::TokenStream;

/// Turns an annotated loop nest into an exact estimator.
///
/// The function `name` expands to `name(..)`, which panics outside its domain, `name::checked(..)`,
/// which returns an error there, and `name::MODEL`, the nest as data.
///
/// ```
/// use cyclecast::model;
///
/// #[model]
/// const fn scale(rows: u32, columns: u32) -> u64 {
///     require!(columns % 4 == 0, "columns must fill whole vectors");
///     cost!(18, "supervisor");
///     #[barrel(6)]
///     #[split(6)]
///     'row: for _ in 0..rows {
///         'vector: for i in 0..columns / 4 {
///             cost!(if i == 0 { 5 } else { 1 });
///         }
///     }
/// }
///
/// const CYCLES: u64 = scale(12, 40);
/// assert_eq!(CYCLES, 18 + 6 * 2 * (5 + 9));
/// assert!(scale::checked(12, 41).is_err());
/// ```
///
/// | Construct | Meaning |
/// |---|---|
/// | `cost!(n)`, `cost!(n, "name")` | Adds `n` |
/// | `require!(condition, "why")` | Fails unless the condition holds |
/// | `for i in a..b`, `for x in list` | The sum over the trips, in closed form where there is one |
/// | `'name:`, `#[label("KyLoop")]` | Names a loop or block in reports, and in a trace |
/// | `#[split(n)]` | A range's trips are shared among `n`, and the dearest share counts |
/// | `#[barrel(n)]` | The cost times `n`, for a thread that issues once in `n` cycles |
/// | `#[parallel]` | The dearest trip of a loop, or statement of a block |
/// | `other(..);` | Adds another model's cost |
/// | `let`, `if`, `match`, `while`, folds, calls | As in Rust, with every integer a `u64` and no operation wrapping |
///
/// A model returns `u64`, or `f64` if its costs are fractions. The options are `unit = bytes` or
/// `unit = "pJ"`, for any unit but cycles, and `crate = path` for a renamed dependency.
#[proc_macro_attribute]
pub fn model(options: TokenStream, item: TokenStream) -> TokenStream {
    expand::model(options.into(), item.into()).into()
}

/// Lets models call a function, or the methods of an `impl` block, and see into them.
///
/// A helper is written in the model language, without costs. It returns a number, a `bool`, an enum,
/// a tuple or a struct, and may `require!`. Plain Rust can call it too, and it then panics where a
/// model would fail.
///
/// ```
/// use cyclecast::{Param, helper, model};
///
/// #[derive(Clone, Copy, Param)]
/// enum Element { F16, F32 }
///
/// #[helper]
/// impl Element {
///     const fn bytes(self) -> u32 {
///         match self { Self::F16 => 2, Self::F32 => 4 }
///     }
/// }
///
/// #[helper]
/// const fn lines(bytes: u64) -> (u64, bool) {
///     (bytes / 64, bytes % 64 > 0)
/// }
///
/// #[model]
/// const fn copy(count: u32, element: Element) -> u64 {
///     let (whole, is_ragged) = lines(count * element.bytes());
///     cost!(whole + if is_ragged { 3 } else { 0 });
/// }
///
/// assert_eq!((copy(100, Element::F16), Element::F32.bytes()), (6, 4));
/// ```
#[proc_macro_attribute]
pub fn helper(options: TokenStream, item: TokenStream) -> TokenStream {
    expand::helper(options.into(), item.into()).into()
}

/// Lets models call a plain Rust function. It must give equal results for equal arguments.
///
/// A planner cannot see inside it, so say what you know: `bounds = low..=high`, which every call
/// checks, and the parameters in which it is `increasing(..)` or `decreasing(..)`.
///
/// ```
/// use cyclecast::{model, opaque};
///
/// #[opaque(increasing(number), bounds = 1..=10)]
/// fn digits(number: u32) -> u64 {
///     number.to_string().len() as u64
/// }
///
/// #[model(unit = bytes)]
/// fn printed(rows: u32, greatest: u32) -> u64 {
///     cost!(rows * digits(greatest));
/// }
///
/// assert_eq!(printed(50, 1000), 200);
/// ```
#[proc_macro_attribute]
pub fn opaque(options: TokenStream, item: TokenStream) -> TokenStream {
    expand::opaque(options.into(), item.into()).into()
}

/// Lets models take a struct, or an enum that is `Copy` and has no fields.
///
/// `#[param(presets(SMALL, LARGE))]` lists associated constants of a struct, which can then be given
/// by name, as in `chip=small`. `#[param(crate = path)]` serves a renamed dependency.
#[proc_macro_derive(Param, attributes(param))]
pub fn param(item: TokenStream) -> TokenStream {
    expand::param(item.into()).into()
}
