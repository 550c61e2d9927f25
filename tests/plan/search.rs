//! What a search says when it is stated wrongly, has no plan, or runs out of time.

use cyclecast::{
    ErrorKind, Param, model,
    plan::{Domain, Goal, Obstacle, PlanError, Search},
};
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Param)]
enum Method {
    Scalar = 2,
    Vector = 7,
}

#[model]
const fn cycles(items: u32, rows: u32, columns: u16, method: Method) -> u64 {
    require!(rows * columns <= 64, "the grid must fit the tiles");
    let own = items.div_ceil(rows * columns);
    cost!(
        if method == Method::Vector {
            30 + own.div_ceil(4)
        } else {
            own
        },
        "compute"
    );
    cost!(5 * (rows + columns), "exchange");
}

#[model(unit = bytes)]
const fn bytes(items: u32, rows: u32) -> u64 {
    cost!(4 * items.div_ceil(rows));
}

fn grid(goal: impl Into<Goal>, least: u32) -> Search {
    let search = Search::minimise(goal).set("items", 10_000_u32);
    search
        .vary("rows", least..=20)
        .vary("columns", least..=20)
        .vary("method", Domain::all())
}

fn refusal(search: Search) -> String {
    search.best().unwrap_err().to_string()
}

#[test]
fn a_plan_has_its_values_and_breakdowns() {
    let plan = grid(cycles::MODEL, 1).then(bytes::MODEL).best().unwrap();
    assert_eq!(plan.to_string(), "rows=9 columns=7 method=Vector");
    assert_eq!(
        (plan.cost(), plan["method"], plan.gap()),
        (&[150, 4448][..], 7, None)
    );
    assert_eq!(
        (plan.get("method"), plan.get("rows")),
        (Ok(Method::Vector), Ok(9_u8))
    );
    assert!(plan.get::<Method>("columns").is_err() && plan.get::<u8>("items").is_err());
    assert_eq!(plan.breakdown().unwrap().total(), 150);
    assert_eq!(plan.breakdown_of(bytes::MODEL).unwrap().total(), 4448);
}

#[test]
fn any_variable_can_be_pinned() {
    let plan = grid(cycles::MODEL, 1)
        .pin("method", "scalar")
        .pin("Rows", 4)
        .best()
        .unwrap();
    assert_eq!(plan.to_string(), "rows=4 columns=16 method=Scalar");
    let all = grid(cycles::MODEL, 1)
        .pin("method", Method::Scalar as u64)
        .pin("rows", 1)
        .pin("columns", 1);
    assert_eq!(all.best().unwrap().cost(), [10_010]);
}

#[test]
fn wrong_names_and_domains_are_explained() {
    let search = || grid(cycles::MODEL, 1);
    let bare = || Search::minimise(bytes::MODEL);
    for (search, expected) in [
        (
            search().pin("row", 2),
            "no variable `row` to pin: did you mean `rows`?",
        ),
        (
            search().pin("rows", 0),
            "cannot be pinned to 0: the nearest that it can take is 1",
        ),
        (search().set("itmes", 1_u32), "did you mean `items`?"),
        (search().vary("rows", 1..3), "made free twice"),
        (bare().vary("rows", 1..3), "needs a value for `items: u32`"),
        (bare().vary("rows", 3..3), "no value to take"),
        (bare().vary("rows", 1..=1_u64 << 40), "does not fit `u32`"),
        (
            Search::minimise(cycles::MODEL).vary("method", 2..=7),
            "`3` does not fit `Method`",
        ),
    ] {
        let message = refusal(search);
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn nothing_fits_a_limit() {
    assert_eq!(
        refusal(grid(cycles::MODEL, 4).limit(bytes::MODEL, 2000)),
        "nothing fits: `bytes` is limited to 2000, and the closest candidate \
         (rows=16 columns=4 method=Scalar) needs 2500, which is 500 more"
    );
}

#[test]
fn nothing_fits_a_constraint() {
    assert_eq!(
        refusal(grid(cycles::MODEL, 9).limit(bytes::MODEL, 1)),
        "nothing fits: cycles: the grid must fit the tiles (tests/plan/search.rs:17); the closest candidate \
         (rows=9 columns=9 method=Scalar) misses that by 17"
    );
}

#[test]
fn nothing_fits_64_bits() {
    #[model]
    const fn cube(side: u64) -> u64 {
        cost!(side * side * side);
    }
    let search = Search::minimise(cube::MODEL).vary("side", 1_u64 << 30..=1 << 60);
    let Err(PlanError::NothingFits(Obstacle::Constraint { error, .. })) = search.best() else {
        panic!("every cube overflows");
    };
    assert_eq!(error.kind(), ErrorKind::Overflow);
}

#[test]
fn a_range_need_not_be_listed() {
    #[model]
    const fn valley(x: u64) -> u64 {
        cost!(x.abs_diff(123_456_789_012_345));
    }
    let plan = Search::minimise(valley::MODEL)
        .vary("x", Domain::all())
        .best()
        .unwrap();
    assert_eq!(plan["x"], 123_456_789_012_345);
}

#[test]
fn a_long_list_is_planned_over() {
    #[model]
    const fn padded(lengths: &[u32], tile: u32) -> u64 {
        for length in lengths {
            cost!(length.div_ceil(tile) * (tile + 9));
        }
    }
    for count in [1000, 3000] {
        let lengths: Vec<_> = (0..count).map(|it| it * 37 % 101).collect();
        let search = Search::minimise(padded::MODEL).set("lengths", &lengths[..]);
        let least = (1..=40).map(|tile| padded(&lengths, tile)).min().unwrap();
        assert_eq!(search.vary("tile", 1..=40).best().unwrap().cost(), [least]);
    }
}

#[test]
fn a_budget_gives_a_plan_and_a_gap_that_holds() {
    #[model]
    const fn noise(x: u32) -> u64 {
        cost!(1000 + (x * 2_654_435_761 + 12_345) % 1_000_003);
    }
    let search = Search::minimise(noise::MODEL).vary("x", Domain::all());
    let plan = search.budget(Duration::ZERO).best().unwrap();
    assert_eq!(plan.cost(), [noise(plan["x"] as u32)]);
    assert_eq!(plan.cost()[0] - plan.gap().unwrap(), 1000);
}

#[test]
fn an_authors_bound_and_function_are_tested() {
    #[model]
    const fn sound(rows: u32, columns: u16) -> u64 {
        cost!(10 * (rows * columns).isqrt());
    }
    #[model]
    const fn too_high(items: u32, rows: u32, columns: u16) -> u64 {
        cost!(items / (rows * columns));
    }
    let (goal, plain) = (
        || Goal::of(cycles::MODEL),
        grid(cycles::MODEL, 1).best().unwrap(),
    );
    for goal in [
        goal().at_least(sound::MODEL),
        goal().bounded_by(sound::MODEL),
    ] {
        let search = grid(goal, 1);
        search.verify(200).unwrap();
        assert_eq!(search.best().unwrap().values(), plain.values());
    }
    let fault = |goal: Goal| grid(goal, 1).verify(200).unwrap_err().to_string();
    assert!(fault(goal().at_least(too_high::MODEL)).contains("the lower bound `too_high` gives"));
    assert!(
        fault(goal().compiled("rows", |_: u32| Ok(1_u64)))
            .contains("the compiled function gives 1 but `cycles`")
    );
}
