//! Outlines a model of an AMD GPU kernel.

use super::{
    Error,
    names::{self, Namer},
    outline::{Condition, MAX_LEVELS, Outline, Parameter, Run, Statement},
};
use crate::schedule::{Analysis, Body, Direction, Kernel, Loop, Measure, Trips};
use itertools::Itertools;

pub(super) fn outline(
    name: Option<&str>,
    analysis: &Analysis<'_>,
    kernel: &Kernel,
    measure: Measure,
) -> Result<Outline, Error> {
    let name = names::of_model(name, &kernel.name)?;
    if kernel.body.all_loops().count() > MAX_LEVELS {
        return Err(Error::TooLarge(MAX_LEVELS));
    }
    let mut writer = Writer {
        measure,
        trips: &analysis.trips,
        namer: Namer::default(),
        parameters: Vec::new(),
    };
    let unknown = analysis.not_understood.iter().map(|each| {
        Statement::Comment(format!(
            "The target lacks `{}` (line {}), which counts as one slot.",
            each.opcode, each.line
        ))
    });
    let mut body = unknown.collect_vec();
    body.push(Statement::Cost {
        amount: measure.of(kernel.own),
        name: "outside the loops".to_owned(),
    });
    body.extend(writer.inside(&kernel.body));
    let (what, docs) = match measure {
        Measure::Issue => ("issue slots", issue_docs(analysis)),
        Measure::Predicted => ("slots", predicted_docs(analysis, kernel)),
    };
    let origin = format!(
        "The {what} of {} in {}. They are predicted, and were not measured.",
        kernel.name,
        analysis.program.file()
    );
    let trips = writer.parameters.iter().map(|parameter| parameter.trips);
    Ok(Outline {
        name,
        docs,
        runs: vec![Run::new(origin, &body, trips.collect(), None)?],
        parameters: writer.parameters,
        body,
        approximate: false,
    })
}

fn issue_docs(analysis: &Analysis) -> Vec<String> {
    vec![
        format!(
            "Issue slots of one wave on {}, drafted from assembly.",
            analysis.gpu.arch
        ),
        "A slot is 4 clocks. This is not run time: waits for memory and barriers, and called \
         functions, are left out. Each parameter is the trips per entry of its loop."
            .to_owned(),
    ]
}

fn predicted_docs(analysis: &Analysis, kernel: &Kernel) -> Vec<String> {
    vec![
        format!(
            "Predicted slots of one wave among the others on {}, drafted from assembly.",
            analysis.gpu.arch
        ),
        format!(
            "A slot is 4 clocks. Memory is taken to answer in {} slots, at {} bytes a clock. Called \
             functions are left out. Each parameter is the trips per entry of its loop.",
            analysis.memory.vmem.slots, analysis.memory.vmem.bytes_per_clock
        ),
        kernel.waves_note().replace('\n', " "),
    ]
}

struct Writer<'a> {
    measure: Measure,
    trips: &'a Trips,
    namer: Namer,
    parameters: Vec<Parameter>,
}

impl Writer<'_> {
    /// The branches and loops of a body, by line.
    fn inside(&mut self, body: &Body) -> Vec<Statement> {
        let branches = body.branches.iter().map(|branch| {
            let way = match branch.direction {
                Direction::Taken => "taken",
                Direction::NotTaken => "not taken",
            };
            let comment = format!(
                "`{}` on line {} is assumed {way}.",
                branch.instruction.split_whitespace().format(" "),
                branch.line
            );
            (branch.line, Statement::Comment(comment))
        });
        let mut statements = branches.collect_vec();
        for inner in &body.loops {
            let statement = match inner.on_path {
                true => self.nest(inner),
                false => Statement::Comment(format!(
                    "The loop {} on line {} is off the assumed path, and is left out. A trip takes {} slots outside its inner loops.",
                    inner.label,
                    inner.line,
                    self.measure.of(inner.later)
                )),
            };
            statements.push((inner.line, statement));
        }
        statements.sort_by_key(|&(line, _)| line);
        statements
            .into_iter()
            .map(|(_, statement)| statement)
            .collect()
    }

    fn nest(&mut self, inner: &Loop) -> Statement {
        let (name, parameter) = (self.namer.name(&inner.label, "loop"), self.parameters.len());
        let cost = |amount, suffix| Statement::Cost {
            amount,
            name: format!("{name}{suffix}"),
        };
        let steady = &inner.body.profile;
        let mut body = vec![Statement::Comment(format!(
            "{}, line {}. A steady trip has {} instructions, {} slots of nops and {} of stalls.",
            inner.label, inner.line, steady.instructions, steady.nops, steady.stall
        ))];
        if self.measure == Measure::Predicted {
            body.push(Statement::Comment(format!(
                "Memory, barriers and other waves add {} slots. The bound: {}.",
                inner.later.wait, inner.body.prediction.bound
            )));
        }
        let [first, later] = [inner.first, inner.later].map(|cost| self.measure.of(cost));
        body.push(match first == later {
            true => cost(later, ""),
            false => Statement::If {
                condition: Condition::First,
                then: vec![cost(first, " first")],
                otherwise: vec![cost(later, "")],
            },
        });
        self.parameters.push(Parameter {
            name,
            label: inner.label.clone(),
            head: None,
            line: Some(inner.line),
            trips: self.trips.of(&inner.label, inner.line).unwrap_or(1),
        });
        body.extend(self.inside(&inner.body));
        Statement::Loop {
            parameter,
            label: None,
            body,
        }
    }
}
