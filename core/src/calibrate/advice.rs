//! Which arguments to measure next.
//!
//! Candidates are measured rows with some arguments changed, of those that the rows vary. The best is the one whose prediction is
//! least certain, given the rows so far and those chosen before it.

use super::{
    Measurements, Status,
    design::{Count, Design},
    fit::Solution,
};
use crate::{
    Value,
    description::Type,
    interpret::{Arguments, MAX_STEPS},
};
use fastrand::Rng;
use itertools::Itertools;
use nalgebra::{DMatrix, DVector};

const CANDIDATES: usize = 300;
const SUGGESTIONS: usize = 5;
/// What is taken to be known of each scaled cost before any row.
const PRIOR: f64 = 1e-9;

/// Arguments that are worth measuring.
pub(super) struct Advice {
    /// Each with the unknowns that it would show best.
    pub next: Vec<(Arguments, Vec<usize>)>,
    /// For each unknown, whether some of the candidates together would determine it.
    pub within_reach: Vec<bool>,
}

/// Arguments, and how each one's value grows with each open unknown, as a column.
struct Candidates {
    /// The values of the inputs that are varied.
    arguments: Vec<Vec<Value>>,
    gradients: DMatrix<f64>,
    /// For each open unknown, what brings it to a like size with the others.
    scales: DVector<f64>,
}

impl Candidates {
    fn new(
        (arguments, design): (Vec<Vec<Value>>, Design),
        open: &[usize],
        solution: &Solution,
    ) -> Self {
        let costs = solution
            .fit
            .costs
            .iter()
            .map(|&cost| if cost == 0.0 { 0.01 } else { cost })
            .collect_vec();
        let (mut point, mut gradient) = (design.at(&costs), vec![0.0; costs.len()]);
        let mut gradients = DMatrix::zeros(open.len(), design.len());
        for (row, mut column) in gradients.column_iter_mut().enumerate() {
            point.gradient(row, &mut gradient);
            column
                .iter_mut()
                .zip(open)
                .for_each(|(part, &id)| *part = gradient[id]);
        }
        let scales = DVector::from_fn(open.len(), |at, _| {
            let square =
                solution.quadratic.gram[(open[at], open[at])] + gradients.row(at).norm_squared();
            if square > 0.0 {
                square.sqrt().recip()
            } else {
                1.0
            }
        });
        Self {
            arguments,
            gradients,
            scales,
        }
    }

    /// That of the scaled unknowns, after rows with this Gram matrix.
    fn covariance(&self, gram: &DMatrix<f64>) -> DMatrix<f64> {
        let identity = DMatrix::identity(gram.nrows(), gram.nrows());
        let scaled =
            gram.component_mul(&(&self.scales * self.scales.transpose())) + &identity * PRIOR;
        scaled
            .cholesky()
            .map_or(identity / PRIOR, |factors| factors.inverse())
    }
}

pub(super) fn advise(
    counter: &mut impl Count,
    measurements: &Measurements,
    usable: &[usize],
    solution: &Solution,
) -> Advice {
    let open = solution
        .statuses
        .iter()
        .positions(|&status| status != Status::Held)
        .collect_vec();
    let known = solution
        .quadratic
        .gram
        .select_rows(&open)
        .select_columns(&open);
    let mut varying = |inputs: &[usize]| {
        Candidates::new(
            candidates(counter, measurements, usable, inputs),
            &open,
            solution,
        )
    };
    let (mut inputs, mut within_reach) = (
        measurements.open_inputs(),
        vec![false; solution.statuses.len()],
    );
    // A guess within a group must hold at any arguments, also those that the rows keep the same.
    if solution.statuses.contains(&Status::Grouped) {
        let wide = varying(&inputs);
        let covariance = wide.covariance(&(&known + &wide.gradients * wide.gradients.transpose()));
        for (&id, variance) in open.iter().zip(&covariance.diagonal()) {
            within_reach[id] = variance * PRIOR < 1e-3;
        }
    }
    inputs.retain(|&at| measurements.varies(at));
    let next = match inputs.is_empty() {
        true => Vec::new(),
        false => most_telling(varying(&inputs), &known, &open),
    };
    let next = next.into_iter().map(|(values, shown)| {
        let mut arguments = measurements.arguments(0);
        for (&at, value) in inputs.iter().zip(&values) {
            arguments.store(at, value);
        }
        (arguments, shown)
    });
    Advice {
        next: next.collect(),
        within_reach,
    }
}

fn most_telling(
    candidates: Candidates,
    known: &DMatrix<f64>,
    open: &[usize],
) -> Vec<(Vec<Value>, Vec<usize>)> {
    let mut covariance = candidates.covariance(known);
    let Candidates {
        arguments: candidates,
        gradients: mut rows,
        scales,
    } = candidates;
    rows.column_iter_mut()
        .for_each(|mut column| column.component_mul_assign(&scales));
    let (mut spread, mut next) = (&covariance * &rows, Vec::new());
    let mut left = (0..candidates.len()).collect_vec();
    while next.len() < SUGGESTIONS && !open.is_empty() {
        let doubt = |row: usize| spread.column(row).dot(&rows.column(row));
        let Some(best) = left
            .iter()
            .copied()
            .max_by(|&a, &b| doubt(a).total_cmp(&doubt(b)))
        else {
            break;
        };
        let gain: DVector<f64> = spread.column(best) / (1.0 + doubt(best)).sqrt();
        let share = |at: usize| gain[at].powi(2) / covariance[(at, at)];
        let most = (0..open.len()).map(share).fold(0.0, f64::max);
        let shown = (0..open.len())
            .filter(|&at| share(at) > most / 2.0)
            .map(|at| open[at]);
        next.push((candidates[best].clone(), shown.collect()));
        left.retain(|&row| row != best);
        covariance.ger(-1.0, &gain, &gain, 1.0);
        spread.ger(-1.0, &gain, &rows.tr_mul(&gain), 1.0);
    }
    next
}

/// Distinct arguments in the model's domain that differ from the rows in some inputs, and their terms.
fn candidates(
    counter: &mut impl Count,
    measurements: &Measurements,
    usable: &[usize],
    inputs: &[usize],
) -> (Vec<Vec<Value>>, Design) {
    let mut random = Rng::with_seed(2);
    let mut design = Design::new(counter.unknowns());
    let (mut found, mut steps) = (Vec::new(), 0);
    let (mut arguments, mut other) = (measurements.arguments(0), measurements.arguments(0));
    let first = arguments.clone();
    for _ in 0..CANDIDATES {
        for &at in inputs {
            if let Some(value) = &first.inputs()[at].value {
                arguments.store(at, value);
            }
        }
        for arguments in [&mut arguments, &mut other] {
            measurements.change(arguments, usable[random.usize(..usable.len())]);
        }
        let changes = random.usize(..=inputs.len()).max(1);
        for &at in inputs {
            let input = &other.inputs()[at];
            if let Some(value) = input
                .value
                .as_ref()
                .filter(|_| random.usize(..inputs.len()) < changes)
            {
                arguments.store(
                    at,
                    &if input.in_preset {
                        value.clone()
                    } else {
                        vary(value, &input.ty, &mut random)
                    },
                );
            }
        }
        let given = inputs
            .iter()
            .filter_map(|&at| arguments.inputs()[at].value.clone());
        let values = given.collect_vec();
        if found.contains(&values) {
            continue;
        }
        if let Ok(counts) = counter.count(&arguments, None)
            && !counts.terms.is_empty()
        {
            design.push(counts, 1.0);
            found.push(values);
        }
        steps += counter.steps();
        if steps > MAX_STEPS / 10 {
            break;
        }
    }
    (found, design)
}

/// A value near another, and never much larger, as someone has to measure it.
fn vary(value: &Value, ty: &Type, random: &mut Rng) -> Value {
    match (value, ty) {
        (&Value::Number(number), &Type::Number { max, .. }) => {
            let least = number.min(1 << number.trailing_zeros().min(63));
            let near = [
                1,
                2,
                least,
                number / 8,
                number / 2,
                number,
                number.saturating_add(1),
                number.saturating_mul(2),
                random.u64(..=number),
            ];
            Value::Number(near[random.usize(..near.len())].clamp(number.min(1), max))
        }
        (&Value::Float(float), _) => {
            Value::Float(float * [0.125, 0.5, 1.0, 2.0][random.usize(..4)])
        }
        (_, Type::Bool) => Value::Bool(random.bool()),
        (_, Type::Enum { variants, .. }) => {
            Value::Variant(variants[random.usize(..variants.len())].clone())
        }
        (Value::List(items), Type::List { item, len }) => {
            let length = len.unwrap_or_else(|| random.usize(1..=items.len() + 1));
            Value::List(
                items
                    .iter()
                    .cycle()
                    .take(length)
                    .map(|value| vary(value, item, random))
                    .collect(),
            )
        }
        (Value::List(parts), Type::Tuple(types)) => Value::List(
            parts
                .iter()
                .zip(types)
                .map(|(part, ty)| vary(part, ty, random))
                .collect(),
        ),
        _ => value.clone(),
    }
}
