//! The costs of models that use floats, helpers, folds, state, edge tiles and splits.

use crate::{
    cost,
    loaded::{Case, Noise},
};
use cyclecast::calibrate::{Status, Verdict};

const N_AND_M: &str = "n=1..=3000 m=1..=40";

fn check(text: &str) {
    Case::new(text, N_AND_M, &[]).check();
}

#[test]
fn the_costs_of_a_float_model_are_not_rounded() {
    check(
        r#"
const PER_ROW: [f64; 2] = [«1.0|0.125», «1.0|3.7»];
#[model]
const fn inner(n: u64) -> u64 {
    cost!(«2|5» * (n % 7));
}
#[model]
const fn kernel(n: u64, m: u64) -> f64 {
    cost!(«30|41.75», "entry");
    for i in 0..n {
        cost!(«0.25|0.31» + «0.001|0.0042» * i as f64);
    }
    for _ in 0..m {
        cost!(PER_ROW[n % 2]);
    }
    cost!(«(n * m) as f64 / 8.0|1.5 * ((n * m) as f64 / 8.0)»);
    inner(n);
}"#,
    );
}

#[test]
fn integer_terms_of_a_float_model_become_floats() {
    check(
        r#"
const SETUP: u32 = «20|50»;
#[model]
const fn kernel(n: u64, m: u64) -> f64 {
    cost!(«SETUP + 2 * n + n * m + 3 * (n % 5)|SETUP as f64 + 2.5 * n as f64 + 0.75 * (n * m) as f64 + (3 * (n % 5)) as f64»);
    cost!(«m * m * 4|4.25 * (m * m) as f64»);
}"#,
    );
}

#[test]
fn tiny_costs_come_back_from_noise() {
    let text = r#"
#[model(unit = "J")]
const fn kernel(n: u64, m: u64) -> f64 {
    cost!(«1e-10|3e-10», "fixed");
    cost!(«1e-12|2.5e-12» * (n * m) as f64, "work");
}"#;
    let case = Case {
        noise: Noise::Plain,
        ..Case::new(text, N_AND_M, &[])
    };
    let calibration = case.run();
    case.patched(&calibration);
    for (name, planted) in [("fixed", 3e-10), ("work", 2.5e-12)] {
        assert!(
            (cost(&calibration, name).new / planted - 1.0).abs() < 0.02,
            "{}",
            calibration.report()
        );
    }
}

#[test]
fn helpers_and_folds_count() {
    check(
        r#"
const LANES: u64 = 4;
#[helper]
const fn vectors(n: u64) -> u64 {
    n.div_ceil(LANES)
}
#[model]
const fn kernel(n: u64, m: u64) -> u64 {
    cost!(«LANES|9»);
    cost!(«2|7» * vectors(n));
    cost!(«1|3» * (0..m).filter(|i| i % 3 == 0).map(|i| i * n).sum::<u64>());
    cost!(«n.gcd(m)|5 * (n.gcd(m))»);
}"#,
    );
}

#[test]
fn loops_may_carry_state() {
    check(
        r#"
#[model]
const fn kernel(n: u64, m: u64) -> u64 {
    let mut left = n;
    while left > 1 {
        let step = if left > 100 { 2 } else { 1 };
        cost!(«30|12» + «left|2 * left»);
        left = left.div_ceil(4);
        cost!(«5|9» * step);
    }
    let mut total = 0;
    for i in 0..m {
        total += i % 3;
        cost!(«2|6» * total);
    }
}"#,
    );
}

#[test]
fn edge_tiles_keep_their_closed_form() {
    let text = r#"
#[model]
const fn kernel(n: u64, m: u64, t: u64) -> u64 {
    for i in (0..n).step_by(t) {
        for j in (0..m).step_by(t) {
            cost!(«60|85» + «5|3» * t.min(n - i).div_ceil(16) * t.min(m - j));
        }
    }
}"#;
    Case::new(text, "n=1..=1000000 m=1..=100000 t=1..=100", &[]).check();
}

#[test]
fn the_dearest_share_moves_with_the_costs() {
    for split in ["m", "m, round_robin"] {
        let text = r#"
#[model]
const fn kernel(n: u64, m: u64) -> u64 {
    cost!(«10|25»);
    #[split(SPLIT)]
    for query in 0..n {
        cost!(«1|4» * query);
        cost!(«9|3» * (n - query));
        if query % 7 == 3 {
            cost!(«1|40»);
        }
    }
}"#;
        Case::new(&text.replace("SPLIT", split), "n=1..=90 m=1..=12", &[]).check();
    }
}

#[test]
fn floats_may_overlap() {
    check(
        r#"
#[model]
const fn kernel(n: u64, m: u64) -> f64 {
    cost!(«1.0|20.5»);
    #[parallel]
    {
        cost!(«1.0|0.3» * n as f64);
        cost!(«1.0|4.5» * m as f64);
    }
}"#,
    );
}

#[test]
fn a_named_cost_changes_unless_another_cost_depends_on_it() {
    let text = r#"
#[model]
const fn kernel(n: u64, m: u64) -> u64 {
    let bytes = cost!(«8|24» + «2|3» * n, "buffer");
    require!(bytes < 100_000, "needs {bytes}");
    let words = cost!(«m|2 * m», "words");
    require!(words < 100_000);
    let load = cost!(4 * n * m, "load");
    cost!(«1|7» * (load % 5), "rest");
}"#;
    let case = Case::new(text, N_AND_M, &[]);
    case.check();
    assert_eq!(cost(&case.run(), "load").status, Status::Shared);
}

#[test]
fn a_constant_stays_if_another_model_or_a_function_needs_it() {
    check(
        r#"
const SHARED: u64 = «3|8»;
const TRIPS: u64 = 5;
const TILE: u64 = 6;
fn allocate() -> Vec<u8> {
    vec![0; TILE as usize]
}
#[model]
const fn other() -> u64 {
    for _ in 0..TRIPS {
        cost!(SHARED);
    }
}
#[model]
const fn kernel(n: u64, m: u64) -> u64 {
    cost!(SHARED * n);
    cost!(«TRIPS|11»);
    cost!(«TILE * m|2 * (TILE * m)»);
}"#,
    );
}

#[test]
fn a_float_model_that_is_right_agrees() {
    let text = "#[model] fn kernel(n: u64, m: u64) -> f64 { cost!(0.1); for i in 0..n { cost!(0.3 * i as f64 + (m as f64).sqrt()); } }";
    assert_eq!(Case::new(text, N_AND_M, &[]).run().verdict, Verdict::Agrees);
}
