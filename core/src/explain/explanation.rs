//! All that `explain` says of a model.

use super::{Formula, json};
use crate::{
    Model,
    description::Type,
    interpret::{Arguments, Breakdown, InterpretError},
    report::{Cell, Chart, Report, Section, Table, Tree},
};
use itertools::Itertools;
use serde::Serialize;

/// A model's formula and, if every input has a value, its total and loop tree.
///
/// ```
/// use cyclecast::{estimators::ctc_alpha, explain::Explanation, interpret::Arguments};
///
/// let mut arguments = Arguments::new(ctc_alpha::MODEL);
/// arguments.parse("region", "{steps: 2, symbols: 10, final_blank: true}")?;
/// let explanation = Explanation::of(&arguments)?;
/// assert_eq!(explanation.total, Some(897));
/// assert_eq!(explanation.formula.to_string(), "17 + 44 * steps * symbols");
/// # Ok::<(), cyclecast::interpret::InterpretError>(())
/// ```
#[derive(Debug, Serialize)]
pub struct Explanation {
    model: &'static str,
    unit: String,
    arguments: serde_json::Map<String, serde_json::Value>,
    /// The inputs that have no value, each with its type.
    pub open: Vec<String>,
    /// The model's value.
    pub total: Option<u64>,
    /// In the open inputs. If there are none, in the numbers and lists that are not the target's.
    pub formula: Formula,
    /// What each loop and site adds.
    pub tree: Option<Tree>,
    #[serde(skip)]
    listing: Option<Table>,
}

impl Explanation {
    /// Explains a model, as far as its arguments are known.
    pub fn of(arguments: &Arguments) -> Result<Self, InterpretError> {
        let (model, inputs) = (arguments.model(), arguments.inputs());
        let open = inputs
            .iter()
            .filter(|input| input.value.is_none())
            .map(ToString::to_string)
            .collect_vec();
        let breakdown = open.is_empty().then(|| arguments.breakdown()).transpose()?;
        let mut symbolic = arguments.clone();
        for (position, input) in inputs.iter().enumerate().filter(|_| open.is_empty()) {
            if matches!(input.ty, Type::Number { .. } | Type::List { .. }) && !input.in_target {
                symbolic.clear(position);
            }
        }
        let given = inputs
            .iter()
            .filter_map(|input| Some((input.name.clone(), json(input.value.as_ref()?))));
        Ok(Self {
            model: model.name,
            unit: model.unit.to_string(),
            arguments: given.collect(),
            open,
            total: breakdown.as_ref().map(Breakdown::total),
            formula: Formula::of(&symbolic)?,
            tree: breakdown.as_ref().map(Breakdown::tree),
            listing: breakdown.as_ref().map(Breakdown::listing),
        })
    }

    /// The explanation for people.
    pub fn report(&self) -> Report {
        let formula = format!("{} = {}", self.unit, self.formula);
        let (Some(tree), Some(listing)) = (&self.tree, &self.listing) else {
            let open = format!(
                "For a total and a loop tree, give a value to:\n  {}",
                self.open.join("\n  ")
            );
            return Report::new(format!("{}, with inputs left open", self.model))
                .note(formula)
                .note(open);
        };
        Report::new(format!(
            "{}: {} {}, predicted",
            self.model, tree.inclusive, self.unit
        ))
        .chart(Chart::new(tree.clone(), self.unit.to_string()))
        .table(tree.table())
        .note(formula)
        .with(Section::Listing(listing.clone()))
    }
}

impl Breakdown {
    /// The source of the model and of those that it calls, with each line's inclusive cost.
    pub fn listing(&self) -> Table {
        let identity = |model: &Model| (model.file, model.source_line, model.name);
        let mut table = Table::new(["line", "cost", "share", "source"]).titled("Source");
        for model in self
            .parts
            .iter()
            .map(|part| part.model)
            .unique_by(|model| identity(model))
        {
            table.push([
                Cell::Empty,
                Cell::Empty,
                Cell::Empty,
                format!("// {} in {}", model.name, model.file).into(),
            ]);
            let own = || {
                self.parts
                    .iter()
                    .filter(|part| identity(part.model) == identity(model))
            };
            for (line, text) in (model.source_line..).zip(model.source.lines()) {
                // A level on the same line as its parent is counted in that.
                let outermost = |part: &&crate::interpret::Part| {
                    let parent = &model.levels[part.level.parent as usize];
                    part.level.line == line && (part.parent.is_none() || parent.line != line)
                };
                let cost = own()
                    .filter(outermost)
                    .map(|part| part.cost)
                    .reduce(u64::saturating_add);
                let share = cost.map_or(Cell::Empty, |cost| Cell::share(cost, self.total()));
                table.push([line.into(), cost.into(), share, text.into()]);
            }
        }
        table
    }
}
