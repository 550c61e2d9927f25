//! Tests of `cyclecast::plan`.

mod command;
mod drawn;
#[path = "../generate/generated.rs"]
mod generated;
mod parts;
mod planners;
mod problems;
mod properties;
mod search;
mod tangled;
mod uses;

use cyclecast::plan::Search;

/// A cost and a plan, which order as the search does.
type Ranked = (Vec<u64>, Vec<u64>);

/// Every combination of some values.
fn combinations(axes: &[Vec<u64>]) -> Vec<Vec<u64>> {
    axes.iter().fold(vec![Vec::new()], |points, axis| {
        let extended = points
            .iter()
            .flat_map(|point| axis.iter().map(|&it| [&point[..], &[it]].concat()));
        extended.collect()
    })
}

/// The best `count` of all combinations. `cost` gives nothing for one that is ruled out.
fn enumerate(
    axes: &[Vec<u64>],
    count: usize,
    cost: impl Fn(&[u64]) -> Option<Vec<u64>>,
) -> Vec<Ranked> {
    let points = combinations(axes).into_iter();
    let mut ranked: Vec<_> = points
        .filter_map(|point| Some((cost(&point)?, point)))
        .collect();
    ranked.sort();
    ranked.truncate(count);
    ranked
}

/// The least plan for each cost that no other beats, of some plans in order.
fn front_of(plans: &[Ranked]) -> Vec<Ranked> {
    let mut front = Vec::<Ranked>::new();
    for plan in plans {
        let beats = |other: &Ranked| other.0.iter().zip(&plan.0).all(|(a, b)| a <= b);
        if !front.iter().any(beats) {
            front.push(plan.clone());
        }
    }
    front
}

fn ranked(search: &Search, count: usize) -> Vec<Ranked> {
    let plans = search.top(count).unwrap().plans.into_iter();
    plans
        .map(|plan| (plan.cost().to_vec(), plan.values().to_vec()))
        .collect()
}
