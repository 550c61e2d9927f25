//! A model's arguments at many points.

use super::Column;
use crate::{
    Value,
    description::{Interval, Type},
    interpret::{Arguments, InterpretError, leaves},
};

/// A model's arguments at many points. See the [module](super) for an example.
#[derive(Clone, Debug)]
pub struct Points<'a> {
    /// The values that are the same at every point.
    pub(super) arguments: Arguments,
    /// For each input, its values if they vary.
    pub(super) varied: Vec<Option<Varied<'a>>>,
    len: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Varied<'a> {
    /// After its last value, it starts again.
    pub column: Column<'a>,
    /// How many points in a row have each value.
    run: usize,
}

impl Varied<'_> {
    pub fn place(&self, point: usize) -> usize {
        point / self.run % self.column.len()
    }

    /// Copies the bits at the points from `first` on, and gives their range.
    pub fn copy(&self, first: usize, mut out: &mut [u64]) -> Interval {
        let (mut place, mut left) = (self.place(first), self.run - first % self.run);
        let mut range = Interval::new(u64::MAX, 0);
        while !out.is_empty() {
            let (filled, values) = match self.run {
                1 => (self.column.len() - place, self.column.len() - place),
                _ => (std::mem::replace(&mut left, self.run), 1),
            };
            let (part, rest) = out.split_at_mut(filled.min(out.len()));
            let copied = values.min(part.len());
            range = range.hull(self.column.copy(place, &mut part[..copied]));
            let last = part[copied - 1];
            part[copied..].fill(last);
            place += values;
            if place == self.column.len() {
                place = 0;
            }
            out = rest;
        }
        range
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
}
