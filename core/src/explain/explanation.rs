//! All that `explain` says of a model.

use super::{Formula, json};
use crate::{
    Amount,
    description::Type,
    interpret::{Arguments, Breakdown, HiddenArm, InterpretError},
    report::{Cell, Chart, Kind, Report, Section, Table, Tree},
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
    #[serde(skip)]
    given: Arguments,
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
            given: arguments.clone(),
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
            return self
                .start(format!("{}, with inputs left open", self.model))
                .note(formula)
                .note(open);
        };
        let title = format!(
            "{}: {} {}, predicted",
            self.model,
            Cell::from(tree.inclusive),
            self.unit
        );
        let mut report = self.start(title);
        report.verdict = self.verdict(tree);
        let report = report
            .chart(Chart::new(tree.clone(), &self.unit))
            .table(tree.table_in(&self.unit));
        let report = if self.hidden.is_empty() {
            report
        } else {
            report.table(self.slack())
        };
        report.note(formula).with(Section::Listing(listing.clone()))
    }

    /// A report that says what the model and its arguments are.
    fn start(&self, title: String) -> Report {
        let report = self.given.add_origin(Report::new(title));
        let meanings = self.given.meanings().into_iter();
        meanings.fold(report, |report, (name, meaning)| report.term(name, meaning))
    }

    /// Names the dearest site, unless nothing costs anything.
    fn verdict(&self, tree: &Tree<Amount>) -> Option<String> {
        let sites = tree
            .walk()
            .map(|(_, level)| level)
            .filter(|level| level.kind == Kind::Site);
        let site = sites.max_by(|a, b| a.inclusive.as_f64().total_cmp(&b.inclusive.as_f64()))?;
        let (cost, share) = (
            Cell::from(site.inclusive),
            Cell::share(site.inclusive, tree.inclusive),
        );
        let place = site
            .place
            .as_ref()
            .filter(|_| site.inclusive.as_f64() > 0.0)?;
        Some(format!(
            "The largest cost is `{}` at {place}: {cost} {}, or {share}.",
            site.name, self.unit
        ))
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
