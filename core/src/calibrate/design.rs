//! The terms of many rows, and each row's value and gradient for given costs.

use crate::{
    description::LevelId,
    interpret::{Arguments, InterpretError},
};

/// An unknown, or a choice if it is numbered past them, and how often it is paid.
#[derive(Clone, Copy, Debug)]
pub(super) struct Term {
    pub id: u32,
    pub times: f64,
}

/// One row's value, as a sum of terms.
#[derive(Default)]
pub(super) struct Counts {
    pub terms: Vec<Term>,
    /// What is added to them.
    pub offset: f64,
    /// The rivals of each of its choices, which name only earlier choices. The dearer one counts.
    pub choices: Vec<[Vec<Term>; 2]>,
}

impl Counts {
    pub fn all_terms(&self) -> impl Iterator<Item = &Term> {
        self.terms
            .iter()
            .chain(self.choices.iter().flatten().flatten())
    }
}

/// Gives the terms for some arguments.
pub(super) trait Count {
    /// How many unknowns there are.
    fn unknowns(&self) -> usize;

    /// Counts only the sites at the ends of these routes, or else all.
    fn count(
        &mut self,
        arguments: &Arguments,
        routes: Option<&[Vec<LevelId>]>,
    ) -> Result<&Counts, InterpretError>;

    /// How many trips the last count ran.
    fn steps(&self) -> u64;
}

/// The owner of the form that is a row's total.
const TOTAL: u32 = u32::MAX;

/// Each row is a list of *forms*, which are sums of terms: the rivals of its choices, inner choices
/// first, and then its total.
pub(super) struct Design {
    pub unknowns: usize,
    pub measured: Vec<f64>,
    /// For each unknown, whether some rival has it.
    pub contested: Vec<bool>,
    ids: Vec<u32>,
    times: Vec<f64>,
    /// Where each form's terms start, and where the last one's end.
    form_starts: Vec<usize>,
    /// The choice that each form is a rival in.
    owners: Vec<u32>,
    row_starts: Vec<usize>,
    offsets: Vec<f64>,
}

impl Design {
    pub fn new(unknowns: usize) -> Self {
        Self {
            unknowns,
            measured: Vec::new(),
            contested: vec![false; unknowns],
            ids: Vec::new(),
            times: Vec::new(),
            form_starts: vec![0],
            owners: Vec::new(),
            row_starts: vec![0],
            offsets: Vec::new(),
        }
    }

    pub fn push(&mut self, counts: &Counts, measured: f64) {
        for (choice, rivals) in counts.choices.iter().enumerate() {
            for rival in rivals {
                self.push_form(choice as u32, rival);
                for term in rival
                    .iter()
                    .filter(|term| (term.id as usize) < self.unknowns)
                {
                    self.contested[term.id as usize] = true;
                }
            }
        }
        self.push_form(TOTAL, &counts.terms);
        self.row_starts.push(self.owners.len());
        self.offsets.push(counts.offset);
        self.measured.push(measured);
    }

    fn push_form(&mut self, owner: u32, terms: &[Term]) {
        self.ids.extend(terms.iter().map(|term| term.id));
        self.times.extend(terms.iter().map(|term| term.times));
        self.form_starts.push(self.ids.len());
        self.owners.push(owner);
    }

    pub fn len(&self) -> usize {
        self.measured.len()
    }

    /// The number of terms.
    pub fn size(&self) -> usize {
        self.ids.len()
    }

    /// Each row's value at some costs.
    pub fn values(&self, costs: &[f64]) -> Vec<f64> {
        let mut point = self.at(costs);
        (0..self.len()).map(|row| point.value(row)).collect()
    }

    pub fn has_choices(&self) -> bool {
        self.owners.len() > self.len()
    }

    /// The unknowns that a row could pay, with repeats.
    pub fn mentions(&self, row: usize) -> impl Iterator<Item = usize> {
        let terms =
            self.form_starts[self.row_starts[row]]..self.form_starts[self.row_starts[row + 1]];
        self.ids[terms]
            .iter()
            .map(|&id| id as usize)
            .filter(|&id| id < self.unknowns)
    }

    #[inline]
    fn terms(&self, form: usize) -> impl Iterator<Item = (usize, f64)> {
        let terms = self.form_starts[form]..self.form_starts[form + 1];
        self.ids[terms.clone()]
            .iter()
            .zip(&self.times[terms])
            .map(|(&id, &times)| (id as usize, times))
    }

    /// A form's value. It keeps several sums, so that no addition waits for the one before.
    #[inline]
    fn sum(&self, form: usize, values: &[f64]) -> f64 {
        let terms = self.form_starts[form]..self.form_starts[form + 1];
        let (ids, last_ids) = self.ids[terms.clone()].as_chunks::<4>();
        let (times, last_times) = self.times[terms].as_chunks::<4>();
        let mut sums = [0.0; 4];
        for (ids, times) in ids.iter().zip(times) {
            for lane in 0..4 {
                sums[lane] += times[lane] * values[ids[lane] as usize];
            }
        }
        let last = last_ids.iter().zip(last_times);
        last.fold(sums.iter().sum(), |sum, (&id, times)| {
            sum + times * values[id as usize]
        })
    }

    /// The rows at some costs.
    pub fn at(&self, costs: &[f64]) -> Point<'_> {
        Point {
            design: self,
            softness: None,
            values: costs.to_vec(),
            forms: Vec::new(),
            weights: Vec::new(),
        }
    }
}

/// Evaluates rows at one set of costs.
pub(super) struct Point<'d> {
    design: &'d Design,
    /// Takes this power's norm in place of each maximum, so that no rival is out of sight.
    pub softness: Option<i32>,
    /// The costs, and then the last row's choices.
    values: Vec<f64>,
    forms: Vec<f64>,
    weights: Vec<f64>,
}

impl Point<'_> {
    pub fn value(&mut self, row: usize) -> f64 {
        let design = self.design;
        self.values.truncate(design.unknowns);
        self.forms.clear();
        let (mut value, mut first_rival) = (0.0, 0);
        for form in design.row_starts[row]..design.row_starts[row + 1] {
            value = design.sum(form, &self.values);
            self.forms.push(value);
            if design.owners[form] != TOTAL && design.owners[form + 1] != design.owners[form] {
                let rivals = &self.forms[first_rival..];
                let most = rivals.iter().copied().fold(0.0, f64::max);
                let norm = |power| {
                    rivals
                        .iter()
                        .map(|rival| (rival / most).powi(power))
                        .sum::<f64>()
                        .powf(1.0 / f64::from(power))
                };
                self.values
                    .push(most * self.softness.filter(|_| most > 0.0).map_or(1.0, norm));
                first_rival = self.forms.len();
            }
        }
        value + design.offsets[row]
    }

    /// The logarithm of predicted over measured. Unlike the ratio, it is as wary of a measurement
    /// that is far too small as of one that is far too large.
    pub fn residual(&mut self, row: usize) -> f64 {
        (self.floored(row) / self.design.measured[row]).ln()
    }

    fn floored(&mut self, row: usize) -> f64 {
        self.value(row).max(self.design.measured[row] * 1e-9)
    }

    /// Gives the residual, and how it grows with each cost.
    pub fn gradient(&mut self, row: usize, gradient: &mut [f64]) -> f64 {
        let (design, value) = (self.design, self.floored(row));
        self.weights.clear();
        self.weights.resize(self.values.len(), 0.0);
        for (at, &own) in self.forms.iter().enumerate().rev() {
            let form = design.row_starts[row] + at;
            let choice = design.unknowns.wrapping_add(design.owners[form] as usize);
            let weight = match (design.owners[form], self.softness) {
                (TOTAL, _) => value.recip(),
                (_, Some(power)) if own > 0.0 => {
                    self.weights[choice] * (own / self.values[choice]).powi(power - 1)
                }
                // One of the dearest takes it all.
                _ if own == self.values[choice] => std::mem::take(&mut self.weights[choice]),
                _ => continue,
            };
            design
                .terms(form)
                .for_each(|(id, times)| self.weights[id] += weight * times);
        }
        gradient.copy_from_slice(&self.weights[..design.unknowns]);
        (value / design.measured[row]).ln()
    }
}
