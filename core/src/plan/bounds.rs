//! Bounds on a model over ranges of its arguments.

use super::{
    Domain, PlanError,
    bridge::{self, Specialised},
    graph::End,
    relax::{Lane, Question, Relaxation},
    space::Space,
};
use crate::interpret::Arguments;
use itertools::Itertools;
use std::ops::RangeInclusive;

/// A range that holds the model's value at every point of its domain, with some arguments free.
///
/// It needs no help from the model's author, and does not take cost to be monotonic. It need not be
/// the tightest such range. `None` means that no point is in the domain.
///
/// ```
/// use cyclecast::{DataType, Target, estimators::block_transpose, interpret::Arguments, plan};
///
/// let mut arguments = Arguments::new(block_transpose::MODEL);
/// arguments.set("target", Target::MK2)?.set("input", DataType::Half)?.set("side", 16_u32)?;
/// let bounds = plan::bounds(&arguments, [("blocks", 1..=40), ("z", 16..=64)])?;
/// assert_eq!(bounds, Some(810..=16_308));
/// assert_eq!(plan::bounds(&arguments, [("blocks", 1..=40), ("z", 1..=15)])?, None);
/// # Ok::<(), plan::PlanError>(())
/// ```
pub fn bounds<'a>(
    arguments: &Arguments,
    free: impl IntoIterator<Item = (&'a str, impl Into<Domain>)>,
) -> Result<Option<RangeInclusive<u64>>, PlanError> {
    let mut space = Space::new([arguments.model()].into_iter());
    for input in arguments.inputs() {
        input
            .value
            .iter()
            .try_for_each(|value| space.set(&input.name, value, true))?;
    }
    for (name, domain) in free {
        space.vary(name, &domain.into())?;
    }
    space.check()?;
    let Specialised {
        graph,
        values,
        constraints,
    } = bridge::specialise(&space, 0..1, &space.ranges());
    let conditions = constraints.iter().flat_map(|it| graph.conjuncts(it.holds));
    let question = Question {
        inputs: Vec::new(),
        derived: Vec::new(),
        conditions: conditions.sorted().collect(),
        outputs: vec![(values[0], End::Low), (values[0], End::High)],
    };
    let mut relaxation = Relaxation::new(&graph, &question, Lane::Region);
    relaxation.run();
    let plain = graph.range(values[0]).whole();
    let low = plain.low.max(relaxation.output(0)[0] as u64);
    let high = plain.high.min(relaxation.output(1)[0].ceil() as u64);
    Ok((relaxation.alive()[0] != 0.0 && low <= high).then_some(low..=high))
}
