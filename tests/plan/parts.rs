//! Solving in parts and in stages against enumeration. The terms are scrambled, so that bounds cannot do the work,
//! and take few values, so that many plans tie.
//!
//! `PLAN_ROUNDS` sets how many seeds are tried.

use crate::{Ranked, front_of};
use cyclecast::{Param, helper, model, plan::Search};

const ITEMS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Param)]
enum Shape {
    Sum,
    Max,
    /// Each item depends on the one before it.
    Chain,
    /// A product of two totals.
    Product,
    /// A total must equal a number.
    Exact,
    /// The least of some terms is to be great.
    Rate,
    /// The greater of two totals.
    Roofline,
    /// What is held builds up from item to item, and starts again at some.
    Fused,
    /// The most that is ever held.
    Peak,
}

#[derive(Clone, Copy, Default, Param)]
struct Item {
    x: u32,
    y: u32,
}

#[helper]
const fn term(seed: u64, item: usize, own: Item, other: u32) -> u64 {
    (seed + 31 * item + 17) * (own.x * 5 + own.y * 23 + other * 101 + 1) * 40_503
        % 1009
        % (3 + seed % 29)
}

#[model]
const fn total(seed: u64, hub: u32, items: &[Item]) -> u64 {
    for i in 0..items.len() {
        cost!(term(seed, i, items[i], hub));
    }
}

#[model]
const fn first(shape: Shape, seed: u64, hub: u32, items: &[Item]) -> u64 {
    for i in 0..items.len() {
        require!(term(seed + 5, i, items[i], 0) != 1, "scrambled");
    }
    match shape {
        Shape::Sum => {
            total(seed, hub, items);
        }
        Shape::Max =>
        {
            #[parallel]
            for i in 0..items.len() {
                cost!(term(seed, i, items[i], hub));
            }
        }
        Shape::Chain => {
            for i in 1..items.len() {
                cost!(term(seed, i, items[i], items[i - 1].x));
            }
        }
        Shape::Product => {
            cost!((total(seed, hub, items) + 1) * (total(seed + 2, 0, items) + hub + 1));
        }
        Shape::Exact => {
            require!(
                items.iter().map(|it| it.x).sum::<u64>() == 3 + seed % 5,
                "exact"
            );
            total(seed, hub, items);
        }
        Shape::Rate => {
            let rate = (0..items.len())
                .map(|i| 1 + term(seed, i, items[i], hub))
                .min()
                .unwrap();
            cost!(1000_u64.div_ceil(rate));
        }
        Shape::Roofline => {
            cost!(total(seed, hub, items).max(total(seed + 2, hub, items)));
        }
        Shape::Fused | Shape::Peak => {
            let (mut held, mut peak) = (0, 0);
            for i in 0..items.len() {
                held = if items[i].y == 0 { 0 } else { held } + term(seed + 3, i, items[i], 0);
                peak = peak.max(held);
                if shape == Shape::Fused {
                    cost!(term(seed, i, items[i], 0) + held / 4);
                }
            }
            cost!(if shape == Shape::Peak { peak } else { hub });
            require!(peak <= 9 + seed % 29, "it must fit");
        }
    }
}

#[model]
const fn second(seed: u64, items: &[Item]) -> u64 {
    total(seed + 1, 0, items);
}

/// Every plan, in order. The variables are each `x`, the hub, and then each `y`.
fn enumerate(shape: Shape, seed: u64, most: u64, is_second_minimised: bool) -> Vec<Ranked> {
    let plans = (0..2 * 9_u32.pow(ITEMS as u32)).filter_map(|number| {
        let digits: [_; ITEMS] = std::array::from_fn(|at| number / 2 / 9_u32.pow(at as u32) % 9);
        let (hub, items) = (
            number % 2,
            digits.map(|it| Item {
                x: it % 3,
                y: it / 3,
            }),
        );
        let other = Some(second(seed, &items)).filter(|&it| it <= most)?;
        let cost = [first::checked(shape, seed, hub, &items).ok()?, other];
        let values = items
            .iter()
            .map(|it| it.x)
            .chain([hub])
            .chain(items.iter().map(|it| it.y));
        Some((
            cost[..1 + usize::from(is_second_minimised)].to_vec(),
            values.map(u64::from).collect(),
        ))
    });
    let mut plans: Vec<_> = plans.collect();
    plans.sort();
    plans
}

#[test]
fn parts_give_what_enumeration_does() {
    use Shape::*;
    let rounds = std::env::var("PLAN_ROUNDS").map_or(9, |it| it.parse().unwrap());
    let mut regions = 0;
    for (seed, shape) in (0..rounds).zip(
        [Sum, Max, Chain, Product, Exact, Rate, Roofline, Fused, Peak]
            .into_iter()
            .cycle(),
    ) {
        let (is_second_minimised, seed) = (seed % 4 != 0, 7 * seed + 3);
        let most = (3 + (seed + 1) % 29) * 2;
        let search = Search::minimise(first::MODEL).limit(second::MODEL, most);
        let search = if is_second_minimised {
            search.then(second::MODEL)
        } else {
            search
        };
        let search = search.set("shape", shape).set("seed", seed);
        let search = search
            .vary("items[0..5].x", 0..3)
            .vary("hub", 0..2)
            .vary("items[*].y", 0..3);
        let all = enumerate(shape, seed, most, is_second_minimised);
        for count in [1, 6] {
            assert_eq!(
                crate::ranked(&search, count),
                all[..count.min(all.len())],
                "{shape:?} {seed}"
            );
        }
        let front = search.pareto().unwrap();
        let plans = front
            .plans
            .iter()
            .map(|it| (it.cost().to_vec(), it.values().to_vec()));
        assert_eq!(Vec::from_iter(plans), front_of(&all), "{shape:?} {seed}");
        regions += front.regions;
    }
    assert!(regions < rounds * 60_000, "the parts were not solved apart");
}
