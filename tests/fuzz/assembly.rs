//! Any text is a program or an error, and a program can be scheduled, checked and drafted.

#![no_main]

use cyclecast::{
    draft::Draft,
    schedule::{Analysis, HazardCheck, Linear, Options, Program},
};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let parsed =
        Program::parse(text, None).or_else(|_| Program::parse(text, "gfx950".parse().ok()));
    let Ok(program) = parsed else {
        return;
    };
    let options = Options::default();
    let _ = HazardCheck::new(&program).map(|check| check.report());
    let _ = Linear::new(&program, options.timing).report(8);
    let Ok(analysis) = Analysis::new(&program, &options) else {
        return;
    };
    let _ = (
        analysis.report(8),
        analysis.listing(),
        analysis.write_timeline(&mut std::io::sink()),
    );
    for draft in analysis
        .kernels
        .iter()
        .flat_map(|kernel| Draft::of_kernel(None, &analysis, kernel))
    {
        syn::parse_file(&draft.source).expect("a draft is Rust");
    }
});
