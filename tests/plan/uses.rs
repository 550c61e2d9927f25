//! Lists, alternatives, floats, gaps and the other things that a search's users need.

use crate::{enumerate, ranked};
use cyclecast::{
    Amount, Param, model,
    plan::{Domain, Goal, Obstacle, PlanError, Search},
};
use std::{
    ops::ControlFlow,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

#[derive(Clone, Copy, Debug, PartialEq, Param)]
struct Tile {
    /// Its rows.
    m: u32,
    n: u32,
}

#[model]
const fn tiled(sizes: &[u32], tiles: &[Tile], lanes: [u32; 2]) -> u64 {
    for i in 0..sizes.len() {
        cost!(sizes[i].div_ceil(tiles[i].m) * (tiles[i].m * tiles[i].m / 8 + 9) + tiles[i].n);
    }
    cost!(lanes[0].abs_diff(3) + lanes[1].abs_diff(5));
}

fn lists(words: &str) -> Result<Search, PlanError> {
    let mut pairs = words.split(' ').filter_map(|word| word.split_once('='));
    let search = Search::minimise(tiled::MODEL).set("sizes", [12_u32, 35]);
    pairs.try_fold(search, |search, (name, value)| search.parse(name, value))
}

#[test]
fn names_reach_into_lists() {
    for words in [
        "tiles[0].m=divisors(12) tiles[1].m=divisors(35) tiles[0].n=1 tiles[1].n=1 lanes[0]=1..9 lanes[1]=1..9",
        "tiles[*].n=1 tiles[*].m=divisors(sizes[*]) lanes[*]=1..9",
        "tiles=[{m:1,n:1},{m:1,n:1}] tiles[0]={m:2,n:1} tiles[0].m=divisors(12) tiles[1..2].m=1,5,7 lanes[..]=1..9",
    ] {
        let plan = lists(words).unwrap().best().unwrap();
        assert_eq!(
            plan.to_string(),
            "tiles[0].m=6 tiles[1].m=7 lanes=[3,5]",
            "{words}"
        );
        assert_eq!(
            (plan.get("tiles[1]"), plan["lanes[1]"]),
            (Ok(Tile { m: 7, n: 1 }), 5)
        );
    }
    let search = lists("tiles[0..2].m=1..9 tiles[*].n=1 lanes[*]=1..9").unwrap();
    let plan = search
        .pin("lanes", "[1,2]")
        .pin("tiles[1].m", 2)
        .best()
        .unwrap();
    assert_eq!(plan.values(), [6, 2, 1, 2]);
}

#[test]
fn wrong_names_in_lists_are_explained() {
    for (words, expected) in [
        ("tiles[*].m=1..9", "name its items, as in `[0..8]`"),
        ("lanes[0]=1..9 lanes[0]=3", "given twice"),
        ("tiles[0].k=1", "a `Tile` has no field `k`"),
        ("lanes[2]=1", "a `[u32; 2]` has no such item"),
        ("tiles[0..1000000].m=1", "at most 100000 items"),
        (
            "tiles[1]={m:1,n:1} lanes=[1,1]",
            "needs a value for `tiles[0].m: u32`, `tiles[0].n: u32`",
        ),
        ("tiles[0..3].m=divisors(sizes[*])", "`sizes[2]` must be set"),
    ] {
        let message = lists(words)
            .and_then(|it| it.best())
            .unwrap_err()
            .to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[derive(Clone, Copy, Param)]
struct Vertex {
    lanes: u32,
    paired: [bool; 2],
}

#[model]
const fn vertex(lanes: u32, tiles: u32) -> u64 {
    cost!(30 * lanes + 4800_u64.div_ceil(lanes * tiles) + 20 * tiles);
}

#[model(unit = bytes)]
const fn vertex_bytes(lanes: u32, tiles: u32) -> u64 {
    cost!(100 * lanes + 4800_u64.div_ceil(tiles));
}

const LANES: [u32; 6] = [64, 4, 1, 4, 2, 32];

/// A search over `LANES`, and how many alternatives it has built.
fn vertices(most: u64) -> (Search, Arc<AtomicUsize>) {
    let built = Arc::new(AtomicUsize::new(0));
    let count = Arc::clone(&built);
    let choices = LANES.iter().enumerate().map(|(at, &lanes)| {
        (
            Vertex {
                lanes,
                paired: [at == 1, true],
            },
            30 * u64::from(lanes),
        )
    });
    let search = Search::among(choices, move |_, choice| {
        count.fetch_add(1, Ordering::Relaxed);
        let search =
            Search::minimise(vertex::MODEL).then(Goal::of(vertex_bytes::MODEL).at_most(most));
        Ok(search
            .set("lanes", choice.lanes)
            .vary("tiles", 1..=64 / choice.lanes))
    });
    (search, built)
}

#[test]
fn alternatives_give_what_enumeration_does() {
    for (most, count) in [(u64::MAX, 1), (u64::MAX, 40), (700, 5)] {
        let all = enumerate(
            &[Vec::from_iter(0..6), Vec::from_iter(1..=64)],
            count,
            |point| {
                let (lanes, tiles) = (LANES[point[0] as usize], point[1] as u32);
                let cost = vec![vertex(lanes, tiles), vertex_bytes(lanes, tiles)];
                (lanes * tiles <= 64 && cost[1] <= most).then_some(cost)
            },
        );
        let plans = vertices(most).0.top(count).unwrap().plans;
        let plans = plans.iter().map(|it| {
            (
                it.cost().to_vec(),
                vec![it.alternative() as u64, it["tiles"]],
            )
        });
        assert_eq!(Vec::from_iter(plans), all);
    }
}

#[test]
fn alternatives_are_built_only_when_opened() {
    let (search, built) = vertices(u64::MAX);
    assert_eq!(
        search.best().unwrap().to_string(),
        "lanes=4 paired=[true,true] tiles=8"
    );
    assert_eq!(built.swap(0, Ordering::Relaxed), 4);
    let pinned = search.clone().pin("lanes", 4).pin("paired[0]", false);
    assert_eq!(ranked(&pinned, 1)[0].1, [4, 0, 1, 8]);
    assert_eq!(built.load(Ordering::Relaxed), 1);
    assert_eq!(search.clone().pin("tiles", 20).best().unwrap()["lanes"], 2);
    search.verify(20).unwrap();
    for (name, expected) in [
        ("lanes", "it can take 64 or 4 or 1"),
        ("tiles", "cannot be pinned to 99"),
        ("x", "no variable `x`"),
    ] {
        let message = search.clone().pin(name, 99).best().unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn the_reason_and_the_retry_span_the_alternatives() {
    let Err(PlanError::NothingFits(Obstacle::Limit { least, closest, .. })) =
        vertices(100).0.best()
    else {
        panic!("no plan has 100 bytes");
    };
    assert_eq!(
        (least, &*closest),
        (175.into(), "lanes=1 paired=[false,true] tiles=64")
    );
    let retried = vertices(100)
        .0
        .or_else(|| Ok(vertices(150).0))
        .or_else(|| Ok(vertices(200).0));
    assert_eq!(retried.best().unwrap().cost()[1], 200);
}

#[test]
fn objectives_and_limits_may_be_floats() {
    #[model]
    const fn seconds(tiles: u32) -> f64 {
        cost!(1e12 / tiles as f64 + 2.5e6 * tiles as f64);
    }
    #[model]
    const fn joules(tiles: u32) -> f64 {
        cost!(1e11 + 0.25 * tiles as f64);
    }
    #[model]
    const fn energy_delay(tiles: u32) -> f64 {
        cost!(seconds(tiles) * joules(tiles));
    }
    let search = Search::minimise(energy_delay::MODEL).vary("tiles", Domain::all());
    let plan = search.best().unwrap();
    assert_eq!(
        (plan["tiles"], plan.amounts()),
        (632, &[Amount::Fraction(energy_delay(632))][..])
    );
    assert_eq!(
        search.limit(joules::MODEL, 1e11 + 100.3).best().unwrap()["tiles"],
        401
    );
}

#[model]
const fn flat(x: u32) -> u64 {
    cost!(7 + x / 4_000_000_000);
}

#[model]
const fn noise(x: u32) -> u64 {
    cost!(1000 + (x * 2_654_435_761 + 12_345) % 4_000_000_007);
}

#[test]
fn a_gap_covers_every_objective() {
    let search = Search::minimise(flat::MODEL)
        .then(noise::MODEL)
        .vary("x", Domain::all());
    let plan = search.budget(Duration::ZERO).best().unwrap();
    assert_eq!(
        plan.gaps().unwrap(),
        [0, plan.cost()[1] - 1000].map(Amount::Whole)
    );
    let report = search_report(
        Search::minimise(flat::MODEL)
            .then(noise::MODEL)
            .vary("x", Domain::all())
            .budget(Duration::ZERO),
    );
    assert!(
        report.contains("`noise` of at least 1000 cycles"),
        "{report}"
    );
}

fn search_report(search: Search) -> String {
    search
        .top(1)
        .unwrap()
        .summary()
        .unwrap()
        .unwrap()
        .report()
        .to_string()
}

#[test]
fn a_watcher_sees_the_best_cost_and_can_stop_the_search() {
    let search = Search::minimise(noise::MODEL)
        .vary("x", Domain::all())
        .watch(|progress| {
            assert_eq!(progress.cost[0].saturating_sub(progress.gaps[0]), 1000);
            ControlFlow::Break(())
        });
    assert!(search.best().unwrap().gap().is_some());
}

#[test]
fn arithmetic_that_rules_candidates_out_is_reported() {
    #[model]
    const fn stalls(tile: u32, depth: u64) -> u64 {
        require!(tile >= 2, "a tile has two rows");
        cost!(tile - 2);
        cost!(40 - tile);
        cost!(depth * depth / 9);
    }
    let line = line!() - 3;
    let search = Search::minimise(stalls::MODEL)
        .vary("tile", 0..=64)
        .vary("depth", Domain::all());
    let report = search_report(search);
    assert!(
        report.contains(&format!(
            "uses.rs:{line}), `40 - tile` is negative, as for tile=41"
        )),
        "{report}"
    );
    assert!(
        report.contains("`depth * depth` overflows") && !report.contains("tile - 2` is"),
        "{report}"
    );
}
