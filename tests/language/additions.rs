//! The corners of floats, helpers, folds and state.

#![allow(clippy::float_cmp)]

use crate::assert_costs;
use cyclecast::{Amount, ErrorKind, Param, helper, interpret::Arguments, model};

#[derive(Clone, Copy, Debug, PartialEq, Param)]
struct Link {
    latency: f64,
    rate: f64,
    lanes: u8,
    banks: u16,
}

const LINK: Link = Link {
    latency: 0.5,
    rate: 8.0,
    lanes: 2,
    banks: 3,
};

#[helper]
impl Link {
    const WIDEST: u8 = 16;

    const fn narrow() -> Self {
        Self { lanes: 1, ..LINK }
    }

    const fn doubled(self) -> Self {
        require!(
            self.lanes < Self::WIDEST,
            "{self.lanes} lanes cannot double"
        );
        Self {
            lanes: 2 * self.lanes,
            ..self
        }
    }

    const fn time(&self, bytes: u64) -> f64 {
        self.latency + bytes as f64 / (self.rate * self.lanes as f64)
    }

    const fn shape(&self) -> ([u16; 2], bool) {
        (
            [self.lanes, self.banks * self.banks],
            self.latency == self.rate,
        )
    }
}

#[test]
fn methods_are_found_on_any_receiver() {
    #[model]
    const fn hops(links: &[Link], bytes: u64) -> f64 {
        for link in links {
            cost!(link.doubled().time(bytes));
        }
        let (first, other) = (links[0], Link::narrow());
        cost!(if bytes > 1 { first } else { other }.time(0) + LINK.time(0));
        cost!(links.iter().map(|link| link.shape().0[1]).sum::<u64>());
    }
    assert_eq!(hops(&[LINK, Link::narrow()], 32), 1.5 + 2.5 + 1.0 + 18.0);
    let mut arguments = Arguments::new(hops::MODEL);
    let _ = arguments
        .set("links", [LINK, Link::narrow()])
        .unwrap()
        .set("bytes", 32)
        .unwrap();
    assert_eq!(arguments.amount(), Ok(Amount::Fraction(23.0)));

    let _ = arguments
        .set("links", [Link { lanes: 16, ..LINK }])
        .unwrap();
    assert!(
        arguments
            .amount()
            .unwrap_err()
            .to_string()
            .starts_with("doubled: 16 lanes cannot double (")
    );
    assert_eq!(LINK.shape(), ([2, 9], false));
}

#[test]
fn arithmetic_on_fields_is_that_of_their_type() {
    #[model]
    const fn mixed(link: &Link) -> f64 {
        cost!(link.latency - link.rate + link.rate * link.rate);
        cost!(link.lanes - link.banks + link.banks * link.banks);
        cost!((link.lanes - link.banks).max(link.lanes) / link.lanes);
        cost!(
            (link.latency - link.rate)
                .max(link.latency)
                .clamp(link.latency, link.rate)
        );
        if link.latency <= link.rate && link.banks >= link.lanes && link.rate != link.latency {
            cost!(link.rate as u32);
        }
    }
    assert_eq!(mixed(&LINK), 56.5 + 8.0 + 1.0 + 0.5 + 8.0);
    assert_eq!(
        Arguments::new(mixed::MODEL)
            .set("link", LINK)
            .unwrap()
            .amount()
            .unwrap()
            .as_f64(),
        mixed(&LINK)
    );
}

#[test]
fn the_float_functions_are_those_of_rust() {
    #[model(unit = "pJ")]
    fn energy(volts: f64, n: u32) -> f64 {
        cost!(volts.powi(2) + volts.powi(-(n as i32)) + volts.sqrt() + volts.powf(1.5));
        cost!(
            volts.ln().abs()
                + volts.log2()
                + (-volts).exp()
                + volts % 1.5
                + f64::from(n).min(volts)
        );
    }
    let expected = (16.0 + 0.25 + 2.0 + 8.0) + (4_f64.ln() + 2.0 + (-4_f64).exp() + 1.0 + 1.0);
    assert_eq!(energy(4.0, 1), expected);
}

#[test]
fn a_search_stops_at_the_item_that_settles_it() {
    #[model]
    const fn search(list: &[u32]) -> u64 {
        cost!(list.iter().any(|&item| 10 / item == 2) as u64);
        cost!(2 * list.iter().all(|&item| 10 / item > 2) as u64);
        cost!(4 * list.contains(&0) as u64);
    }
    assert_costs!(search(&[1_u32, 5, 0]), Ok(5));
    assert_costs!(search(&[1_u32, 0, 5]), Err(ErrorKind::DivisionByZero));
}

#[test]
fn a_fold_over_a_range_has_a_closed_form() {
    #[model]
    const fn folded(n: u64) -> u64 {
        cost!((0..n).filter(|&i| i >= 10).map(|i| 2 * i).sum::<u64>());
        cost!((1..=n).map(|i| 1000 / i).min().unwrap() + n.lcm(4));
    }
    const N: u64 = 4_000_000_000;
    const { assert!(folded(N) == N * (N - 1) - 90 + N) };
}

#[test]
fn state_has_fields_items_and_tuples() {
    const CORES: usize = 3;
    #[helper]
    const fn makespan(jobs: &[u16]) -> u32 {
        let mut busy = [0; CORES];
        for (position, job) in jobs.iter().enumerate() {
            busy[position % CORES] += job;
        }
        busy.iter().max().unwrap()
    }
    #[model]
    const fn carried(jobs: &[u16], mut link: Link, n: u8) -> u64 {
        let (mut a, mut b) = (0, 1);
        for _ in 0..n {
            (a, b) = (b, a + b);
            link.lanes *= 2;
        }
        cost!(makespan(jobs) + a + link.lanes);
    }
    assert_costs!(carried(&[5_u16, 1, 1, 7], LINK, 6_u8), Ok(12 + 8 + 128));
    assert_costs!(carried(&[5_u16], LINK, 7_u8), Err(ErrorKind::Narrowing));
}

#[test]
fn a_cost_can_be_a_value_too() {
    #[model(unit = bytes)]
    const fn buffers(tile: u32, capacity: u32) -> u64 {
        let inputs = cost!(2 * tile, "inputs");
        require!(
            inputs <= capacity,
            "needs {inputs} of {capacity} bytes, {not this}"
        );
    }
    let mut arguments = Arguments::new(buffers::MODEL);
    let _ = arguments
        .set("tile", 30)
        .unwrap()
        .set("capacity", 64)
        .unwrap();
    assert_eq!(
        arguments.breakdown().unwrap().tree().children[0].name,
        "inputs"
    );
    let error = arguments
        .set("tile", 40)
        .unwrap()
        .evaluate()
        .unwrap_err()
        .to_string();
    assert!(
        error.starts_with("buffers: needs 80 of 64 bytes, {not this} (")
            && error.contains("additions.rs:"),
        "{error}"
    );
}

#[test]
fn the_arms_that_lose_have_their_slack() {
    #[model]
    const fn overlapped(steps: u32) -> u64 {
        for step in 0..steps {
            #[parallel]
            'overlap: {
                cost!(4, "load");
                cost!(step, "compute");
                cost!(1, "store");
            }
        }
    }
    let arms = Arguments::new(overlapped::MODEL)
        .set("steps", 7)
        .unwrap()
        .hidden_arms()
        .unwrap();
    let found: Vec<_> = arms
        .iter()
        .map(|arm| (&*arm.name, arm.entries, arm.cost.whole(), arm.slack.whole()))
        .collect();
    assert_eq!(
        found,
        [
            ("load", 2, Some(8), Some(3)),
            ("compute", 5, Some(10), Some(10)),
            ("store", 7, Some(7), Some(24))
        ]
    );
}

#[test]
fn a_struct_that_borrows_has_presets() {
    #[derive(Param)]
    #[param(presets(TWO))]
    struct Levels<'a> {
        latencies: &'a [u32],
    }
    impl Levels<'static> {
        const TWO: Self = Self {
            latencies: &[4, 30],
        };
    }
    #[model]
    const fn miss(levels: &Levels<'_>) -> u64 {
        cost!(levels.latencies.iter().sum::<u32>());
    }
    assert_eq!(
        Arguments::new(miss::MODEL)
            .parse("levels", "two")
            .unwrap()
            .evaluate(),
        Ok(34)
    );
}

#[test]
#[allow(unsafe_code)]
fn a_model_keeps_its_abi() {
    #[model]
    #[unsafe(no_mangle)]
    pub const extern "C" fn cyclecast_test_copy(words: u32) -> u64 {
        cost!(4 + words);
    }
    let pointer: extern "C" fn(u32) -> u64 = cyclecast_test_copy;
    assert_eq!(pointer(3), 7);
}
