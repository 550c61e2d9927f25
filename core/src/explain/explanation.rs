//! All that `explain` says of a model.

use super::{Formula, json};
use crate::{
    Amount,
    description::Type,
    interpret::{Arguments, Breakdown, HiddenArm, InterpretError},
    report::{Cell, Chart, Place, Report, Section, Table, Tree},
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
/// assert_eq!(explanation.total, Some(897.into()));
/// assert_eq!(explanation.formula.to_string(), "17 + 44 * steps * symbols");
/// # Ok::<(), cyclecast::interpret::InterpretError>(())
/// ```
#[derive(Debug, Serialize)]
pub struct Explanation {
    model: String,
    unit: String,
    arguments: serde_json::Map<String, serde_json::Value>,
    /// The inputs that have no value, each with its type.
    pub open: Vec<String>,
    /// The model's value.
    pub total: Option<Amount>,
    /// In the open inputs. If there are none, in the numbers and lists that are no part of a chip.
    pub formula: Formula,
    /// What each loop and site adds.
    pub tree: Option<Tree<Amount>>,
    /// The arms of `#[parallel]` blocks that lose, with their slack.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hidden: Vec<HiddenArm>,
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
        let breakdown = open.is_empty().then(|| arguments.amounts()).transpose()?;
        let mut symbolic = arguments.clone();
        for (position, input) in inputs.iter().enumerate().filter(|_| open.is_empty()) {
            if matches!(
                input.ty,
                Type::Number { .. } | Type::Float | Type::List { .. }
            ) && !input.in_preset
            {
                symbolic.clear(position);
            }
        }
        let given = inputs
            .iter()
            .filter_map(|input| Some((input.name.clone(), json(input.value.as_ref()?))));
        Ok(Self {
            model: model.name.clone(),
            unit: model.unit.to_string(),
            arguments: given.collect(),
            open,
            total: breakdown.as_ref().map(Breakdown::total),
            formula: Formula::of(&symbolic)?,
            tree: breakdown.as_ref().map(Breakdown::tree),
            // A nest that closes only by settling its maxima may be too long to run for this.
            hidden: arguments.hidden_arms().unwrap_or_default(),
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
        let title = format!(
            "{}: {} {}, predicted",
            self.model,
            Cell::from(tree.inclusive),
            self.unit
        );
        let report = Report::new(title)
            .chart(Chart::new(tree.clone(), &self.unit))
            .table(tree.table_in(&self.unit));
        let report = if self.hidden.is_empty() {
            report
        } else {
            report.table(self.slack())
        };
        report.note(formula).with(Section::Listing(listing.clone()))
    }

    fn slack(&self) -> Table {
        let mut table = Table::new(["arm", "in", "times", "takes", "slack", "where"])
            .titled("Arms that a dearer one hides")
            .unit(["takes", "slack"], &self.unit)
            .meanings(&[
                ("times", "How often another arm of the block was dearer."),
                (
                    "takes",
                    "What it took meanwhile, which adds nothing to the total.",
                ),
                (
                    "slack",
                    "How much more it could take before it would count.",
                ),
            ]);
        for arm in &self.hidden {
            let name = Cell::link(&arm.name, arm.place.clone());
            let times = i128::try_from(arm.entries).ok();
            table.push([
                name,
                arm.block.clone().into(),
                times.into(),
                arm.cost.into(),
                arm.slack.into(),
                arm.place.clone().into(),
            ]);
        }
        table
    }
}

impl<C: Copy + Default + Into<Amount>> Breakdown<C> {
    /// The source of the model and of those that it calls, with each line's inclusive cost.
    pub fn listing(&self) -> Table {
        let mut table = Table::new(["line", "cost", "share", "source"])
            .titled("Source")
            .unit(["cost"], &self.parts[0].model.unit)
            .heat("cost");
        for model in self.parts.iter().map(|part| &part.model).unique() {
            // A level on the same line as its parent is counted in that.
            let outermost = self.parts.iter().filter(|part| {
                let parent = &part.model.levels[part.level().parent.index()];
                part.model == *model && (part.parent.is_none() || parent.line != part.level().line)
            });
            let costs = outermost
                .map(|part| (part.level().line, part.cost.into()))
                .into_grouping_map();
            let costs = costs.reduce(|sum: Amount, _, cost| sum.saturating_add(cost));
            for (line, text) in (model.source_line..).zip(model.source.lines()) {
                let cost = costs.get(&line).copied();
                let share = cost.map_or(Cell::Empty, |cost| Cell::share(cost, self.total().into()));
                table.push([line.into(), cost.into(), share, text.into()]);
                table.style().place = Some(Place::Line {
                    file: model.file.clone(),
                    line,
                });
                table.style().label = (line == model.source_line)
                    .then(|| format!("// {} in {}", model.name, model.file));
            }
        }
        table
    }
}
