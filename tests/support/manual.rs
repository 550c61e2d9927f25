//! The manual, so that its Rust samples run as doctests.

macro_rules! pages {
    ($($name:ident $path:literal)*) => {$(
        #[doc = include_str!(concat!("../../", $path))]
        mod $name {}
    )*};
}

pages! {
    readme "README.md"
    language "docs/language.md"
    files "docs/files.md"
    estimators "docs/estimators.md"
    planning "docs/planning.md"
    convolution "docs/convolution.md"
    mapping "docs/mapping.md"
    traces "docs/traces.md"
    calibration "docs/calibration.md"
    hazards "docs/hazards.md"
    scheduling "docs/scheduling.md"
    drafting "docs/drafting.md"
    cpp "docs/cpp.md"
}
