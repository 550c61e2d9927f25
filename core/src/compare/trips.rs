//! Takes arguments from a trace, for the parameters that are a loop's trips.

use super::matching::{Directory, is_loop};
use crate::{
    description::{LevelKind, Type},
    interpret::{Arguments, Breakdown, InterpretError},
    trace::nest::Nest,
};
use itertools::Itertools;
use std::collections::BTreeMap;

/// The trips of the loops that open numbers are named after.
pub(super) fn measured_trips(
    arguments: &Arguments,
    nest: &Nest,
    directory: &Directory,
) -> BTreeMap<String, u64> {
    let loops = arguments.model().levels.iter();
    let loops = loops.filter(|level| matches!(level.kind, LevelKind::Loop(_)));
    let by_name = loops.into_group_map_by(|level| &*level.name);
    let open = arguments
        .inputs()
        .iter()
        .filter(|input| input.value.is_none() && matches!(input.ty, Type::Number { .. }));
    let named = open.filter_map(|input| {
        let mut named = by_name.get(input.name.as_str())?.iter();
        let level = named.find_map(|level| directory.find(level))?;
        nest.levels[level]
            .is_loop()
            .then(|| (input.name.clone(), nest.trips(level)))
    });
    let mut trips: BTreeMap<_, _> = named.collect();
    // Under `#[split]`, or in `0..z / 16`, the trips are not the parameter.
    match with_trips(arguments, &trips) {
        Ok(trial) => trips.retain(|name, &mut trips| {
            let mut loops = trial
                .parts
                .iter()
                .filter(|part| is_loop(part) && part.level().name == *name);
            loops.all(|part| part.entries.checked_mul(trips.into()) == Some(part.iterations))
        }),
        Err(InterpretError::Missing { .. }) => {}
        Err(_) => trips.clear(),
    }
    trips
}

/// The breakdown, with these arguments added.
pub(super) fn with_trips(
    arguments: &Arguments,
    trips: &BTreeMap<String, u64>,
) -> Result<Breakdown, InterpretError> {
    let mut arguments = arguments.clone();
    for (name, &trips) in trips {
        arguments.set(name, trips)?;
    }
    arguments.amounts().map(Breakdown::rounded)
}
