//! The `#[model]` language: its constructs, its closed forms and its failures.

// Expanded code must draw no warning, even where users ask for many.
#![warn(
    clippy::pedantic,
    clippy::nursery,
    unused_qualifications,
    unused_results,
    trivial_numeric_casts
)]

mod additions;
mod closed_forms;
mod constructs;
mod explain;
mod failures;
mod formula;
#[allow(
    clippy::pedantic,
    clippy::nursery,
    trivial_numeric_casts,
    unused_results
)]
#[path = "../generate/generated.rs"]
mod generated;
mod hygiene;
mod properties;
mod samples;
mod wishes;

/// Checks that the function and the interpreter both give a value.
#[macro_export]
macro_rules! assert_costs {
    ($model:ident($($argument:expr),*), $expected:expr) => {{
        let mut arguments = cyclecast::interpret::Arguments::new($model::MODEL);
        let values: &[cyclecast::Value] = &[$(cyclecast::Param::to_value(&$argument)),*];
        for (parameter, value) in $model::MODEL.parameters.iter().zip(values) {
            let _ = arguments.set_value(&parameter.name, value.clone()).unwrap();
        }
        let expected: Result<u64, cyclecast::ErrorKind> = $expected;
        let result = $model::checked($($argument),*);
        assert_eq!(result.map_err(cyclecast::Error::kind), expected, "{result:?}");
        assert_eq!(arguments.breakdown().map(|it| it.total()), result.map_err(Into::into));
    }};
}
