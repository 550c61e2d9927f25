//! The names that compilers give functions, as people can read them.

use cpp_demangle::{DemangleOptions, Symbol};
use rustc_hash::FxHasher;
use std::hash::Hasher;

/// The most characters of a name that fit a heading or a table's column.
const MAX_CHARS: usize = 72;

/// A function's name, demangled if it is C++, and without its parameters.
///
/// A name that is still long loses its middle. It then ends in four digits that stand for the whole
/// symbol, since the kernels of one template often differ only there.
///
/// ```
/// use cyclecast::report::short_name;
///
/// assert_eq!(short_name("_Z4gemmILi128EEvPf"), "gemm<128>");
/// assert_eq!(short_name("softmax"), "softmax");
/// ```
pub fn short_name(symbol: &str) -> String {
    let name = demangled(symbol).unwrap_or_else(|| symbol.to_owned());
    let length = name.chars().count();
    if length <= MAX_CHARS {
        return name;
    }
    let start: String = name.chars().take(MAX_CHARS * 2 / 3).collect();
    let end: String = name.chars().skip(length - MAX_CHARS / 4).collect();
    let mut hasher = FxHasher::default();
    hasher.write(symbol.as_bytes());
    format!("{start}…{end}#{:04x}", hasher.finish() as u16)
}

fn demangled(symbol: &str) -> Option<String> {
    // Without this prefix, a name such as `f` would be read as a type.
    let symbol = Symbol::new(Some(symbol).filter(|it| it.starts_with("_Z"))?).ok()?;
    let options = DemangleOptions::new().no_params().no_return_type();
    symbol.demangle_with_options(&options).ok()
}
