//! A model's source and arguments, as parts of a report.

use super::{Arguments, Breakdown, Input};
use crate::{
    Amount, Value,
    description::Type,
    report::{Cell, Place, Report, Table},
};
use itertools::Itertools;

impl<C: Copy + Default + Into<Amount>> Breakdown<C> {
    /// The source of the model and of those that it calls, with each line's inclusive cost.
    pub fn listing(&self) -> Table {
        let mut table = Table::new(["line", "cost", "share", "source"])
            .titled("Source")
            .unit(["cost"], &self.parts[0].model.unit)
            .meanings(&[
                (
                    "cost",
                    "Of the line with all that it holds or calls, over the whole run.",
                ),
                ("share", "That as a part of the total."),
            ])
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
            // The source starts at the body, and the model's own place may be above that.
            let (first, signature) = (model.levels[0].line, format!("fn {}(..)", model.name));
            let signature = (first < model.source_line).then_some((first, signature.as_str()));
            let mut label = Some(format!("// {} in {}", model.name, model.file));
            for (line, text) in signature
                .into_iter()
                .chain((model.source_line..).zip(model.source.lines()))
            {
                let cost = costs.get(&line).copied();
                let share = cost.map_or(Cell::Empty, |cost| Cell::share(cost, self.total().into()));
                table.push([line.into(), cost.into(), share, text.into()]);
                table.style().place = Some(Place::Line {
                    file: model.file.clone(),
                    line,
                });
                table.style().label = label.take();
            }
        }
        table
    }
}

impl Arguments {
    /// Adds the values that were given to what a report was made from. A chip has a line of its
    /// own, as its nearest preset and what differs from that.
    pub fn add_origin(&self, report: Report) -> Report {
        let parameter =
            |input: &&Input| input.name.split('.').next().unwrap_or_default().to_owned();
        let groups = self.inputs().iter().chunk_by(parameter);
        let (mut plain, mut chips) = (Vec::new(), Vec::new());
        for (name, inputs) in &groups {
            let inputs = inputs.collect_vec();
            let parameter = self.model().parameters.iter().find(|it| it.name == name);
            match parameter.and_then(|parameter| as_preset(&parameter.ty, &inputs)) {
                Some(chip) => chips.push((name, chip)),
                None => plain.extend(inputs.into_iter().filter_map(assignment)),
            }
        }
        let report = report.made_from("arguments", plain.join(" "));
        chips
            .into_iter()
            .fold(report, |report, (name, chip)| report.made_from(name, chip))
    }

    /// The model and each documented input that is no part of a chip, with what its docs say.
    pub fn meanings(&self) -> Vec<(String, String)> {
        let inputs = self.inputs().iter().filter(|input| !input.in_preset);
        let inputs = inputs.map(|input| (&input.name, &*input.docs));
        let all = [(&self.model().name, &*self.model().docs)]
            .into_iter()
            .chain(inputs);
        let first_paragraph = |docs: &str| {
            docs.lines()
                .take_while(|line| !line.trim().is_empty())
                .join(" ")
        };
        let documented = all.filter(|(_, docs)| !docs.is_empty());
        documented
            .map(|(name, docs)| (name.clone(), first_paragraph(docs)))
            .collect()
    }
}

fn assignment(input: &Input) -> Option<String> {
    Some(format!("{}={}", input.name, input.value.as_ref()?))
}

/// The values of a struct's inputs, in order.
fn leaves(value: &Value) -> Vec<&Value> {
    match value {
        Value::Record(..) => value.parts().iter().flat_map(leaves).collect(),
        _ => vec![value],
    }
}

/// A struct as the preset that it differs from least, unless it lacks a value or is like none.
fn as_preset(ty: &Type, inputs: &[&Input]) -> Option<String> {
    let Type::Record { presets, .. } = ty else {
        return None;
    };
    let differing = |preset: &Value| {
        let pairs = inputs.iter().zip(leaves(preset));
        let differing = pairs.filter(|(input, value)| input.value.as_ref() != Some(value));
        differing
            .map(|(input, _)| assignment(input))
            .collect::<Option<Vec<_>>>()
    };
    let all = presets.all();
    let candidates = all
        .iter()
        .filter_map(|(name, value)| Some((name.to_lowercase(), differing(value)?)));
    let (name, changes) = candidates.min_by_key(|(_, changes)| changes.len())?;
    match changes.len() {
        0 => Some(name),
        count if 2 * count > inputs.len() => None,
        _ => Some(format!("{name}, but for {}", changes.join(" "))),
    }
}
