//! Measurements from a trace: a row for each loop and worker function.

use super::{Measurements, Portion};
use crate::{
    Amount,
    calibrate::CalibrateError,
    compare::{Comparison, MeasuredLevel, Measurement},
    description::{LevelId, LevelKind},
    interpret::{Breakdown, Part},
    trace::Profile,
};
use std::iter::successors;

/// Passes that are further from the model's would put their error into its costs.
const MAX_PASS_ERROR: f64 = 0.02;

impl Measurements {
    /// Adds the cycles that each of the model's loops took in a trace, outside its inner loops.
    ///
    /// The arguments are the defaults. A parameter with none that is named after a loop takes that
    /// loop's trips.
    pub fn push_trace(&mut self, name: &str, profile: &Profile) -> Result<(), CalibrateError> {
        let mut arguments = self.defaults.clone();
        let comparison =
            Comparison::new(&arguments, profile).map_err(|error| CalibrateError::Read {
                place: name.to_owned(),
                problem: error.to_string(),
            })?;
        for (parameter, trips) in comparison.from_trace {
            arguments.set(&parameter, trips)?;
        }
        let breakdown = arguments.amounts()?.rounded();
        let measurement = Measurement::new(&breakdown, profile);
        let mut routes = vec![Vec::new(); measurement.levels.len()];
        for (part, &level) in breakdown.parts.iter().zip(&measurement.level_of_part) {
            if matches!(part.level().kind, LevelKind::Site(_)) {
                routes[level].push(route(&breakdown, part));
            }
        }
        for (level, routes) in measurement.levels.iter().zip(routes) {
            if level.own > 0 || !routes.is_empty() {
                self.portions.insert(
                    self.len(),
                    Portion {
                        routes,
                        flaw: flaw(&breakdown, level),
                    },
                );
                self.add(
                    &arguments,
                    level.own as f64,
                    (&format!("{name}:{}", level.name), 0),
                )?;
            }
        }
        Ok(())
    }
}

/// What the sites at the ends of some routes cost.
pub fn cost_along(breakdown: &Breakdown<Amount>, routes: &[Vec<LevelId>]) -> Amount {
    let sites = breakdown
        .parts
        .iter()
        .filter(|part| matches!(part.level().kind, LevelKind::Site(_)));
    let chosen = sites.filter(|site| routes.contains(&route(breakdown, site)));
    chosen.fold(Amount::default(), |sum, site| sum.saturating_add(site.cost))
}

fn route<C>(breakdown: &Breakdown<C>, site: &Part<C>) -> Vec<LevelId> {
    let outwards = successors(Some(site), |part| {
        part.parent.map(|parent| &breakdown.parts[parent])
    });
    let steps = outwards
        .filter(|part| matches!(part.level().kind, LevelKind::Site(_) | LevelKind::Call(_)));
    let mut route: Vec<_> = steps.map(|part| part.id).collect();
    route.reverse();
    route
}

/// Why a level's cycles say nothing of its costs.
fn flaw(breakdown: &Breakdown, level: &MeasuredLevel) -> Option<String> {
    let loops = level
        .parts
        .iter()
        .map(|&part| &breakdown.parts[part])
        .filter(|part| matches!(part.level().kind, LevelKind::Loop(_)));
    let (predicted, measured) = (
        loops
            .map(|part| part.iterations)
            .reduce(u128::saturating_add)?,
        level.iterations,
    );
    let is_off = (predicted as f64 - measured as f64).abs() > MAX_PASS_ERROR * measured as f64;
    is_off.then(|| {
        format!("the model makes {predicted} passes and the trace {measured}: `compare` shows why")
    })
}
