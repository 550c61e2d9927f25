//! Fits of parameters, fields and constants.

use crate::{
    cost,
    loaded::{Case, Noise},
    measure, options,
};
use cyclecast::{
    calibrate::{Options, Status, Verdict, calibrate},
    model,
};
use fastrand::Rng;

const TRANSFER: &str = "
#[model]
const fn kernel(bytes: u64, latency: u32, rate: f64) -> f64 {
    cost!(latency);
    cost!(bytes as f64 / rate);
}";

const ROOFLINE: &str = "
#[model]
const fn kernel(flops: u64, bytes: u64, launch: f64, peak: f64, bandwidth: f64) -> f64 {
    cost!(launch);
    #[parallel]
    {
        cost!(flops as f64 / peak);
        cost!(bytes as f64 / bandwidth);
    }
}";

/// A model, the inputs that the rows vary, and the values to plant.
type Shape = (&'static str, &'static str, &'static [(&'static str, f64)]);

const SHAPES: [Shape; 10] = [
    (TRANSFER, "bytes=16..=1000000", &[("latency", 650.0), ("rate", 12.8)]),
    (ROOFLINE, "flops=1000..=100000000 bytes=100..=10000000", &[("launch", 900.0), ("peak", 512.0), ("bandwidth", 48.5)]),
    (
        "#[model] const fn kernel(bytes: u64, latency: u32, width: u32) -> u64 { cost!(latency + bytes.div_ceil(width)); }",
        "bytes=16..=100000",
        &[("latency", 120.0), ("width", 12.0)],
    ),
    (
        "#[model] const fn kernel(bytes: u64, setup: u64, rate: f64) -> u64 { cost!(setup + (bytes as f64 / rate).ceil() as u64); }",
        "bytes=1..=20000",
        &[("setup", 70.0), ("rate", 5.3)],
    ),
    (
        "#[helper] const fn waves(blocks: u64, cores: u64) -> u64 { blocks.div_ceil(cores) }
         #[model] const fn kernel(blocks: u64, k: u64, cores: u32, step: f64, launch: f64) -> f64 {
             cost!(launch);
             for _ in 0..waves(blocks, cores) { cost!(step * k as f64); }
         }",
        "blocks=20..=3000 k=1..=300",
        &[("cores", 108.0), ("step", 7.5), ("launch", 400.0)],
    ),
    (
        "#[model] const fn load(bytes: u64, latency: f64, rate: f64) -> f64 { cost!(latency + bytes as f64 / rate); }
         #[model] const fn kernel(n: u64, tile: u64, work: u64, latency: f64, rate: f64, macs: f64) -> f64 {
             for start in (0..n).step_by(tile) {
                 let size = tile.min(n - start);
                 #[parallel]
                 { load(4 * size, latency, rate); cost!((size * work) as f64 / macs); }
             }
         }",
        "n=1000..=1000000 tile=16..=65536 work=1..=200",
        &[("latency", 300.0), ("rate", 24.0), ("macs", 128.0)],
    ),
    (
        "#[model] fn kernel(n: u64, floor: f64, scale: f64, power: f64) -> f64 { cost!(floor + scale * (n as f64).powf(power)); }",
        "n=1..=3000",
        &[("floor", 200.0), ("scale", 3.0), ("power", 1.4)],
    ),
    (
        "#[model] const fn kernel(bytes: u64, cache: u64, near: f64, far: f64) -> f64 {
             cost!(bytes.min(cache) as f64 / near + bytes.saturating_sub(cache) as f64 / far);
         }",
        "bytes=1000..=3000000",
        &[("cache", 65536.0), ("near", 64.0), ("far", 9.0)],
    ),
    (
        "#[model] const fn kernel(leaves: u64, fan: u32, hop: f64, word: f64) -> f64 {
             require!(fan > 1);
             let mut left = leaves;
             while left > 1 { cost!(hop + word * left as f64); left = left.div_ceil(fan); }
         }",
        "leaves=2..=100000",
        &[("fan", 4.0), ("hop", 90.0), ("word", 0.6)],
    ),
    (
        "#[model] const fn kernel(a: u64, b: u64, c: u64, x: f64, y: f64, z: f64, fixed: f64) -> f64 {
             cost!(fixed + (a as f64 / x).max(b as f64 / y).max(c as f64 / z));
         }",
        "a=10..=100000 b=100..=1000000 c=1000..=10000000",
        &[("x", 2.5), ("y", 31.0), ("z", 270.0), ("fixed", 1500.0)],
    ),
];

#[test]
fn planted_values_come_back_from_poor_starts() {
    let seeds = std::env::var("CYCLECAST_SEEDS").map_or(1, |seeds| seeds.parse().unwrap());
    let (mut misses, mut beyond, mut all) = (Vec::new(), 0, 0);
    for (seed, (text, varied, planted)) in
        (0..seeds * SHAPES.len() as u64).zip(SHAPES.into_iter().cycle())
    {
        let mut random = Rng::with_seed(seed);
        // The starts are all 1, or else up to a thousand times off.
        let mut start = |value: f64| {
            if seed % 7 == 0 {
                1.0
            } else {
                (value * 1e3_f64.powf(2.0 * random.f64() - 1.0)).ceil()
            }
        };
        let given = planted
            .iter()
            .map(|(name, value)| format!(" {name}=«{}|{value}»", start(*value)));
        let (arguments, fit) = (
            varied.to_owned() + &given.collect::<String>(),
            Vec::from_iter(planted.iter().map(|it| it.0)),
        );
        let noise = if seed % 3 > 0 {
            Noise::Plain
        } else {
            Noise::WithOutliers
        };
        let calibration = Case {
            noise,
            seed,
            ..Case::new(text, &arguments, &fit)
        }
        .run();
        for &(name, value) in planted {
            let off = calibration.parameters[name]
                .map_or(f64::INFINITY, |found| (found.as_f64() - value).abs());
            let error = cost(&calibration, name).uncertainty.unwrap_or(0.0);
            (beyond, all) = (beyond + usize::from(off > 2.0 * error), all + 1);
            if off > (0.02 * value).max(3.5 * error) || error > 0.015 * value.max(20.0) {
                misses.push(format!(
                    "seed {seed}, `{name}` in {arguments}\n{}",
                    calibration
                        .report()
                        .to_string()
                        .lines()
                        .take(10)
                        .collect::<Vec<_>>()
                        .join("\n")
                ));
            }
        }
    }
    assert!(
        misses.is_empty(),
        "{} of {all}\n{}",
        misses.len(),
        misses.join("\n\n")
    );
    assert!(
        beyond * 6 < all,
        "{beyond} of {all} are over two standard errors off"
    );
}

#[test]
fn the_diff_changes_constants_wherever_they_are_used() {
    let text = "
const LATENCY: u32 = «400|650»;
const CLOCK: f64 = «1.0|1.25»;
const BY_PARITY: [u32; 2] = [LATENCY; 2];
const BYTES_PER_NS: f64 = 16.0;
const RATE: f64 = BYTES_PER_NS / CLOCK;
const PER_WORD: [f64; 2] = [«1.0|0.5», «1.0_f64|2.75_f64»];
#[helper]
const fn stream(bytes: u64) -> f64 {
    bytes as f64 / RATE
}
#[model]
const fn load(bytes: u64) -> f64 {
    cost!(LATENCY as f64 + stream(bytes));
}
#[model]
const fn kernel(bytes: u64, words: u64) -> f64 {
    load(bytes);
    cost!(BY_PARITY[bytes % 2]);
    cost!(PER_WORD[words % 2] * words as f64);
}";
    Case::new(
        text,
        "bytes=1..=100000 words=1..=5000",
        &["LATENCY", "CLOCK", "PER_WORD"],
    )
    .check();
}

const CHIPS: &str = "
#[derive(Clone, Copy, Param)]
struct Chip {
    cores: u32,
    latency: u32,
    rate: f64,
}
const LATENCY: u32 = 400;
const SMALL: Chip = Chip { cores: 1, latency: LATENCY, rate: 16.0 };
const BIG: Chip = Chip { cores: 4, ..SMALL };
#[model]
const fn kernel(chip: &Chip, bytes: u64) -> f64 {
    cost!(chip.latency as f64 + bytes.div_ceil(chip.cores) as f64 / chip.rate);
}";

#[test]
fn a_field_changes_in_the_constant_that_was_given() {
    let cases: [(_, _, _, &[_]); 4] = [
        (
            "SMALL",
            "latency: LATENCY, rate: 16.0",
            "latency: «LATENCY|650», rate: «16.0|12.8»",
            &["chip.latency", "rate"],
        ),
        ("SMALL", "rate: 16.0", "rate: «16.0|12.8»", &["SMALL.rate"]),
        (
            "BIG",
            "..SMALL",
            "«|latency: 650, rate: 12.8, »..SMALL",
            &["latency", "rate"],
        ),
        ("BIG", "= 400", "= «400|650»", &["LATENCY"]),
    ];
    for (chip, old, new, fit) in cases {
        Case::new(
            &CHIPS.replace(old, new),
            &format!("chip={chip} bytes=1..=1000000"),
            fit,
        )
        .check();
    }
}

#[test]
fn parameters_that_only_count_together_are_named() {
    for (clock, lanes) in [("f64", "f64"), ("f64", "u32"), ("u32", "u32")] {
        let text = format!(
            "#[model] const fn kernel(n: u64, setup: f64, clock: {clock}, lanes: {lanes}) -> f64 {{ cost!(setup + n as f64 / (clock as f64 * lanes as f64)); }}"
        );
        let arguments = "n=1..=1000000 setup=«100|200» clock=«2|3» lanes=«8|16»";
        let calibration = Case {
            noise: Noise::Plain,
            ..Case::new(&text, arguments, &["setup", "clock", "lanes"])
        }
        .run();
        assert_eq!(
            calibration.verdict,
            Verdict::Undetermined,
            "{}",
            calibration.report()
        );
        assert!(
            calibration.headline().ends_with("`clock`, `lanes`"),
            "{}",
            calibration.report()
        );
        assert!(calibration.parameters.values().all(Option::is_none));
    }
    let one_size = Case::new(
        TRANSFER,
        "bytes=4096 latency=«400|650» rate=«16|12.8»",
        &["latency", "rate"],
    );
    let calibration = Case {
        noise: Noise::Plain,
        ..one_size
    }
    .run();
    assert!(
        calibration.verdict == Verdict::Undetermined && calibration.groups[0].separable,
        "{}",
        calibration.report()
    );
}

#[test]
fn an_arm_that_never_counts_gets_no_estimate() {
    for (peak, status) in [("1e6", Status::Unused), ("0.01", Status::Bounded)] {
        let arguments = format!(
            "flops=100..=1000 bytes=1000..=1000000 launch=«10|900» peak=«{peak}|512» bandwidth=«1|48.5»"
        );
        let calibration = Case {
            noise: Noise::Plain,
            ..Case::new(ROOFLINE, &arguments, &["launch", "peak", "bandwidth"])
        }
        .run();
        let found = (
            calibration.verdict,
            cost(&calibration, "peak").status,
            calibration.parameters["peak"],
        );
        assert_eq!(
            found,
            (Verdict::Improves, status, None),
            "{}",
            calibration.report()
        );
        assert!(
            calibration
                .report()
                .to_string()
                .contains("do not determine `peak`")
        );
    }
}

#[test]
fn a_latency_may_be_nothing() {
    for (noise, most) in [(Noise::None, 0.0), (Noise::Plain, 0.1)] {
        let text = TRANSFER.replace("u32", "f64");
        let calibration = Case {
            noise,
            ..Case::new(
                &text,
                "bytes=100..=100000 latency=«400|0» rate=«16|12.8»",
                &["latency", "rate"],
            )
        }
        .run();
        assert!(
            calibration.parameters["latency"].is_some_and(|found| found.as_f64() <= most),
            "{}",
            calibration.report()
        );
    }
}

#[test]
fn the_verdicts_are_those_of_a_fit_of_costs() {
    let case = Case {
        noise: Noise::Plain,
        ..Case::new(
            TRANSFER,
            "bytes=16..=1000000 latency=«400|650» rate=«16|12.8»",
            &["latency", "rate"],
        )
    };
    assert!(matches!(
        Case { rows: 4, ..case }.run().verdict,
        Verdict::TooFewRows { .. }
    ));
    assert_eq!(
        Case {
            arguments: "bytes=16..=1000000 latency=650 rate=12.8",
            ..case
        }
        .run()
        .verdict,
        Verdict::Agrees
    );
    let erratic = TRANSFER.replace(
        "cost!(latency)",
        "cost!(«latency|bytes * 7919 % 100 * bytes»)",
    );
    assert!(matches!(
        Case {
            text: &erratic,
            ..case
        }
        .run()
        .verdict,
        Verdict::Unexplained { .. }
    ));
    let flat = TRANSFER.replace("bytes as f64 / rate", "«bytes as f64 / rate|0.0»");
    assert_eq!(
        Case {
            text: &flat,
            ..case
        }
        .run()
        .verdict,
        Verdict::Constant
    );
    // The second chip is also off by a half in one figure, and by a third in the other.
    for (latency, rate) in [
        ("«400|400_000»", "«16.0|0.016»"),
        ("«400|600_000»", "«16.0|0.022»"),
    ] {
        let scaled = CHIPS.replace("400", latency).replace("16.0", rate);
        let calibration = Case {
            text: &scaled,
            arguments: "chip=SMALL bytes=16..=1000000",
            ..case
        }
        .run();
        assert!(
            matches!(calibration.verdict, Verdict::OtherUnit { .. }) && calibration.diff.is_empty()
        );
    }
}

#[test]
fn what_to_measure_next_varies_only_what_the_rows_vary() {
    let calibration = Case::new(
        ROOFLINE,
        "flops=1000 bytes=10..=1000000 launch=«10|900» peak=512 bandwidth=«1|48.5»",
        &["launch", "bandwidth"],
    )
    .run();
    assert_eq!(calibration.next.len(), 5);
    for next in calibration
        .next
        .iter()
        .map(|next| next.arguments.to_string())
    {
        assert!(
            next.starts_with("flops=1000 bytes=")
                && next.ends_with(" peak=512")
                && !next.contains("launch"),
            "{next}"
        );
    }
}

#[test]
fn a_name_must_stand_for_one_number_that_all_rows_share() {
    for (fit, problem) in [
        (&["rtae"][..], "did you mean"),
        (&["bytes"], "the rows give `bytes` values of their own"),
        (&["rate", "chip.rate"], "the same as `rate`"),
        (&["chip"], "no number"),
    ] {
        let error = Case::new(CHIPS, "chip=SMALL bytes=1..=1000", fit)
            .try_run()
            .unwrap_err();
        assert!(error.to_string().contains(problem), "{error}");
    }
}

#[test]
fn a_fit_never_changes_another_chip_unasked() {
    let text = "
        #[derive(Clone, Copy, Param)] struct Dram { rate: f64 }
        #[derive(Clone, Copy, Param)] struct Chip { cores: u32, dram: Dram }
        const SMALL: Chip = Chip { cores: 1, dram: Dram { rate: «16.0|12.8» } };
        const BIG: Chip = Chip { cores: 4, ..SMALL };
        #[model] const fn kernel(chip: &Chip, n: u64) -> f64 { cost!(n as f64 / chip.dram.rate); }";
    let case = |fit| Case::new(text, "chip=BIG n=1..=1000000", fit);
    let error = case(&["chip.dram.rate"]).try_run().unwrap_err().to_string();
    assert!(
        error.contains("`BIG` takes it from `SMALL.dram.rate`"),
        "{error}"
    );
    case(&["SMALL.dram.rate"]).check();
}

const WIDTH: u64 = 8;

#[cyclecast::opaque]
const fn lines(bytes: u64) -> u64 {
    bytes / LINE
}

const LINE: u64 = 64;

#[model]
const fn compiled(bytes: u64) -> u64 {
    cost!(bytes.div_ceil(WIDTH) + lines(bytes) + LINE);
}

#[test]
fn a_compiled_model_is_fitted_with_or_without_its_source() {
    let rows = measure(compiled::MODEL, (40, 1..=9000), |[bytes]| {
        (bytes.div_ceil(12) + bytes / 64 + 64) as f64
    });
    let fit = |name: &str, options| {
        calibrate(
            &rows,
            &Options {
                fit: vec![name.to_owned()],
                ..options
            },
        )
    };
    let calibration = fit("WIDTH", options(compiled::MODEL, &[])).unwrap();
    assert!(
        calibration
            .diff
            .contains(concat!("\n+const WIDTH: u64 =", " 12;")),
        "{}",
        calibration.report()
    );
    let calibration = fit("WIDTH", Options::default()).unwrap();
    assert_eq!(
        (calibration.parameters["WIDTH"], &*calibration.diff),
        (Some(12.into()), "")
    );
    let error = fit("LINE", Options::default()).unwrap_err();
    assert!(
        error.to_string().contains("the opaque function `lines`"),
        "{error}"
    );
}
