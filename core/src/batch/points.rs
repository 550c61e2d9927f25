//! A model's arguments at many points.

use super::{
    Column,
    block::{BLOCK, Block, Halt, Pool, Wide, bits, is_scalar},
};
use crate::{
    Amount, Failure, Value,
    description::{
        NumberKind, Type,
        eval::{Machine, Stop},
    },
    interpret::{Arguments, InterpretError, leaves},
};
use itertools::Itertools;
use std::ops::Range;

/// A model's arguments at many points. See the [module](super) for an example.
#[derive(Clone, Debug)]
pub struct Points<'a> {
    /// The values that are the same at every point.
    arguments: Arguments,
    /// For each input, its values if they vary.
    varied: Vec<Option<Varied<'a>>>,
    len: usize,
}

#[derive(Clone, Debug)]
struct Varied<'a> {
    /// After its last value, it starts again.
    column: Column<'a>,
    /// How many points in a row have each value.
    run: usize,
}

/// The points were not evaluated.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BatchError {
    /// A value is wrong or missing, or the model runs too long.
    #[error(transparent)]
    Arguments(#[from] InterpretError),
    /// The caller asked to stop.
    #[error("the evaluation was stopped")]
    Stopped,
}

impl Varied<'_> {
    fn place(&self, point: usize) -> usize {
        point / self.run % self.column.len()
    }

    fn copy(&self, first: usize, mut out: &mut [u64]) {
        let (mut place, mut left) = (self.place(first), self.run - first % self.run);
        while !out.is_empty() {
            let (filled, values) = match self.run {
                1 => (self.column.len() - place, self.column.len() - place),
                _ => (std::mem::replace(&mut left, self.run), 1),
            };
            let (part, rest) = out.split_at_mut(filled.min(out.len()));
            let copied = values.min(part.len());
            self.column.copy(place, &mut part[..copied]);
            let last = part[copied - 1];
            part[copied..].fill(last);
            place += values;
            if place == self.column.len() {
                place = 0;
            }
            out = rest;
        }
    }
}

impl<'a> Points<'a> {
    /// This many points, which all have these arguments so far.
    pub fn new(arguments: Arguments, len: usize) -> Self {
        Self {
            varied: vec![None; arguments.inputs().len()],
            arguments,
            len,
        }
    }

    /// How many points there are.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Gives a parameter or a field a value for each point. A shorter column starts again.
    ///
    /// The fields of a struct that were given on their own keep their values.
    pub fn vary(
        &mut self,
        name: &str,
        column: impl Into<Column<'a>>,
    ) -> Result<&mut Self, InterpretError> {
        self.vary_slowly(name, column, 1)
    }

    /// The same, but each value stands for a `run` of points, as on the outer axes of a grid.
    pub fn vary_slowly(
        &mut self,
        name: &str,
        column: impl Into<Column<'a>>,
        run: usize,
    ) -> Result<&mut Self, InterpretError> {
        let (column, (ty, inputs)) = (column.into(), self.arguments.locate(name)?);
        let column = match column.len() == 0 && !self.is_empty() {
            true => Err("there are no values".to_owned()),
            false => column.converted(ty),
        };
        let column = column.map_err(|problem| InterpretError::invalid(name, problem))?;
        let run = run.max(1);
        let (Type::Record { .. }, Column::Values(structs)) = (ty, &column) else {
            self.varied[inputs.start] = Some(Varied { column, run });
            return Ok(self);
        };
        let mut fields = vec![Vec::with_capacity(structs.len()); inputs.len()];
        for whole in structs {
            for (values, value) in fields.iter_mut().zip(leaves(whole)) {
                values.push(value.clone());
            }
        }
        for (input, values) in self.arguments.replaced_by(name)?.into_iter().zip(fields) {
            let column = Column::Values(values);
            input.inspect(|&input| self.varied[input] = Some(Varied { column, run }));
        }
        Ok(self)
    }

    /// Turns each point into as many as there are values.
    pub(crate) fn cross(&mut self, name: &str, values: Vec<Value>) -> Result<(), InterpretError> {
        self.len *= values.len();
        for varied in self.varied.iter_mut().flatten() {
            varied.run *= values.len();
        }
        self.vary(name, values).map(|_| ())
    }

    /// Adds a point to points that were all added so.
    pub(crate) fn push(&mut self, arguments: &Arguments) -> Result<(), InterpretError> {
        if arguments.inputs().iter().any(|input| input.value.is_none()) {
            arguments.values()?;
        }
        let values = arguments.inputs().iter().flat_map(|input| &input.value);
        for (input, (value, varied)) in values.zip(&mut self.varied).enumerate() {
            match (&self.arguments.inputs()[input].value, varied) {
                (_, Some(varied)) => varied.column.push(value),
                (Some(same), _) if same == value => {}
                (Some(same), varied) if self.len > 0 => {
                    let mut column = Column::filled(same, self.len);
                    column.push(value);
                    *varied = Some(Varied { column, run: 1 });
                }
                _ => drop(self.arguments.store(input, value)),
            }
        }
        self.len += 1;
        Ok(())
    }

    /// Whether an input may differ from one point to another.
    pub(crate) fn varies(&self, input: usize) -> bool {
        self.varied[input].is_some()
    }

    /// The arguments at one point.
    pub fn at(&self, point: usize) -> Result<Arguments, InterpretError> {
        let mut arguments = self.arguments.clone();
        self.move_to(point, &mut arguments).map(|()| arguments)
    }

    /// Turns one point's arguments into another's.
    pub(crate) fn move_to(
        &self,
        point: usize,
        arguments: &mut Arguments,
    ) -> Result<(), InterpretError> {
        for (at, (input, varied)) in self.arguments.inputs().iter().zip(&self.varied).enumerate() {
            if let Some(varied) = varied {
                let value = varied.column.get(&input.ty, varied.place(point));
                let value = value.map_err(|it| InterpretError::invalid(&input.name, it))?;
                arguments.store(at, &value);
            }
        }
        Ok(())
    }

    /// The cost at each point, or why that is outside the domain.
    pub fn amounts(&self) -> Result<Vec<Result<Amount, Failure>>, InterpretError> {
        let mut bits = vec![0; self.len];
        let refused = self.evaluate_into(&mut bits, &mut || false);
        let refused = refused.map_err(|error| match error {
            BatchError::Arguments(error) => error,
            BatchError::Stopped => unreachable!("nothing stops it"),
        })?;
        let amount = |bits| match self.arguments.model().kind() {
            NumberKind::Integer => Ok(Amount::Whole(bits)),
            NumberKind::Float => Ok(Amount::Fraction(f64::from_bits(bits))),
        };
        let mut amounts = bits.into_iter().map(amount).collect_vec();
        let mut arguments = self.arguments.clone();
        for point in refused {
            self.move_to(point, &mut arguments)?;
            amounts[point] = match arguments.amount() {
                Err(InterpretError::Domain(failure)) => Err(failure),
                other => Ok(other?),
            };
        }
        Ok(amounts)
    }

    /// Writes the value at each point: an integer, a condition as 0 or 1, or the bits of a float.
    /// It gives the points that are outside the domain, where it writes 0.
    ///
    /// It asks `stop` often whether to give up.
    ///
    /// # Panics
    ///
    /// If `out` does not have a place for each point.
    pub fn evaluate_into(
        &self,
        out: &mut [u64],
        stop: &mut dyn FnMut() -> bool,
    ) -> Result<Vec<usize>, BatchError> {
        assert_eq!(out.len(), self.len, "each point needs a place");
        let model = self.arguments.model();
        if !is_scalar(model.return_type()) {
            return Err(InterpretError::NoNumber(model.name.clone()).into());
        }
        if self.is_empty() {
            return Ok(Vec::new());
        }
        let mut arguments = self.at(0)?;
        arguments.values()?;
        let (mut pool, mut machine) = (Pool::default(), Machine::with(()));
        let mut refused = Vec::new();
        for (first, out) in (0..).step_by(BLOCK).zip(out.chunks_mut(BLOCK)) {
            pool.width = out.len();
            let dropped = match self.parameters(first..first + out.len(), &mut pool)? {
                Some(parameters) => Block::new(&mut pool, stop).evaluate(model, parameters, out),
                None => Ok(((0..out.len()).collect(), false)),
            };
            let (lanes, are_refused) = dropped.map_err(|_: Halt| BatchError::Stopped)?;
            for lane in lanes {
                let mut value = None;
                if !are_refused {
                    if machine.steps > BLOCK as u64 && stop() {
                        return Err(BatchError::Stopped);
                    }
                    self.move_to(first + lane, &mut arguments)?;
                    value = match machine
                        .evaluate(model, arguments.values()?)
                        .map_err(|it| *it)
                    {
                        Ok(value) => bits(&value),
                        Err(Stop::Domain(_)) => None,
                        Err(stop) => return Err(InterpretError::stopped(stop, model).into()),
                    };
                }
                out[lane] = value.unwrap_or(0);
                refused.extend(value.is_none().then_some(first + lane));
            }
            if stop() {
                return Err(BatchError::Stopped);
            }
        }
        Ok(refused)
    }

    /// The parameters at some points, unless a list or a text differs among them.
    fn parameters(
        &self,
        points: Range<usize>,
        pool: &mut Pool,
    ) -> Result<Option<Vec<Wide>>, InterpretError> {
        let mut inputs = Vec::with_capacity(self.varied.len());
        for (input, varied) in self.arguments.inputs().iter().zip(&self.varied) {
            inputs.push(match varied {
                None => input.value.as_ref().map(Wide::from),
                Some(varied) if is_scalar(&input.ty) => {
                    let lanes = pool.measured(|out| varied.copy(points.start, out));
                    if lanes.range.high > varied.column.limit(&input.ty) {
                        points.clone().try_for_each(|it| self.at(it).map(drop))?;
                    }
                    Some(lanes.into())
                }
                Some(varied) => varied
                    .column
                    .shared(points.clone().map(|it| varied.place(it))),
            });
        }
        let (mut inputs, model) = (inputs.into_iter(), self.arguments.model());
        let parameters = model.parameters.iter();
        Ok(parameters
            .map(|it| assembled(&it.ty, &mut inputs))
            .collect())
    }
}

/// The value of this type that the next inputs make, if they all have one.
fn assembled(ty: &Type, inputs: &mut impl Iterator<Item = Option<Wide>>) -> Option<Wide> {
    let Type::Record { fields, .. } = ty else {
        return inputs.next()?;
    };
    let parts = fields.iter().map(|field| assembled(&field.ty, inputs));
    parts.collect::<Option<_>>().map(Wide::Parts)
}
