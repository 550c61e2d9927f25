//! Walks a model's expression with terms in place of values.

mod checks;
mod facts;
mod loops;
mod state;
mod walk;

use super::{Id, Term, Terms};
use crate::{
    Failure, Model,
    description::{Definition, FaultId, NumberKind, Role, Type},
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// A model in terms of its open inputs.
pub(crate) struct Specialised {
    pub value: Id,
    /// Conditions that hold in the domain, in the order that the model checks them. They leave out
    /// overflow, the failures of opaque functions and what depends on a loop's index.
    pub constraints: Vec<Constraint>,
    /// The calls of opaque functions that are left in the graph.
    pub calls: Vec<Call>,
}

/// The same, for people to read.
pub(crate) struct Reading {
    pub value: Id,
    pub loops: Loops,
    /// What the model calls some of the terms.
    pub names: FxHashMap<Id, String>,
}

/// Which form of a model's loops is taken.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Loops {
    Closed,
    /// As sums over their trips, where the closed form is much longer.
    AsWritten,
}

#[derive(Clone, Copy)]
pub(crate) struct Call {
    pub term: Id,
    /// The condition under which the model makes it.
    pub reached: Id,
}

#[derive(Clone)]
pub(crate) struct Constraint {
    pub holds: Id,
    /// What the model reports if it does not.
    pub error: Failure,
}

/// Specialises a model for a formula, which tests no condition that is settled where it stands. Its
/// inputs are its parameters with every struct taken apart.
pub(crate) fn specialise_for_reading(
    terms: &mut Terms,
    model: &Model,
    inputs: &[Id],
    loops: Loops,
) -> Reading {
    let parameters = parameters(terms, model, inputs);
    let reader = Reader {
        loops,
        facts: facts::Facts::default(),
        names: FxHashMap::default(),
        carried: Vec::new(),
    };
    let mut walker = Walker {
        reader: Some(reader),
        ..Walker::new(terms)
    };
    let value = walker
        .call(model, parameters)
        .unwrap_or_else(|failure| failure);
    Reading {
        value,
        loops,
        names: walker.reader.map(|it| it.names).unwrap_or_default(),
    }
}

fn parameters(terms: &mut Terms, model: &Model, inputs: &[Id]) -> Ids {
    fn parameter(terms: &mut Terms, ty: &Type, inputs: &mut impl Iterator<Item = Id>) -> Id {
        let Type::Record { fields, .. } = ty else {
            return inputs.next().expect("every field has an input");
        };
        let whole = Term::record(
            fields,
            fields
                .iter()
                .map(|field| parameter(terms, &field.ty, inputs)),
        );
        terms.add(whole)
    }
    let mut inputs = inputs.iter().copied();
    model
        .parameters
        .iter()
        .map(|it| parameter(terms, &it.ty, &mut inputs))
        .collect()
}

/// Specialises a model on a term for each of its parameters.
pub(crate) fn specialise(terms: &mut Terms, model: &Model, parameters: &[Id]) -> Specialised {
    let mut walker = Walker::new(terms);
    let value = walker
        .call(model, parameters.into())
        .unwrap_or_else(|failure| failure);
    Specialised {
        value,
        constraints: walker.constraints,
        calls: walker.calls,
    }
}

type Ids = SmallVec<[Id; 8]>;

/// The error is a term that always fails.
type Walked<T = Id> = Result<T, Id>;

struct Frame<'m> {
    model: &'m Model,
    definition: &'m Definition,
    /// Where its variables start.
    locals: usize,
}

struct Walker<'a> {
    terms: &'a mut Terms,
    constraints: Vec<Constraint>,
    calls: Vec<Call>,
    /// The conditions under which the walk has come here.
    conditions: Ids,
    locals: Vec<Id>,
    /// The places in `locals` of the `let mut`s that are in scope.
    mutable: Vec<usize>,
    /// The constants that have been met, as a table is slow to take apart.
    constants: FxHashMap<*const crate::Value, Id>,
    /// The calls that need not be walked again, by how many indices were open, with the conditions under which they were.
    called: FxHashMap<(*const Definition, Ids, usize), (Id, Ids)>,
    /// How many symbolic indices are open.
    loops: usize,
    unrolled: u64,
    reader: Option<Reader>,
}

/// What is kept only for a formula.
struct Reader {
    loops: Loops,
    facts: facts::Facts,
    /// The variables that loops carry: the name, the depth, and which of that name in its loop.
    carried: Vec<(String, usize, usize)>,
    names: FxHashMap<Id, String>,
}

impl<'a> Walker<'a> {
    fn new(terms: &'a mut Terms) -> Self {
        Self {
            terms,
            constraints: Vec::new(),
            calls: Vec::new(),
            conditions: SmallVec::new(),
            locals: Vec::with_capacity(128),
            mutable: Vec::new(),
            constants: FxHashMap::default(),
            called: FxHashMap::with_capacity_and_hasher(14, Default::default()),
            loops: 0,
            unrolled: 0,
            reader: None,
        }
    }

    fn loops_are_as_written(&self) -> bool {
        self.reader
            .as_ref()
            .is_some_and(|reader| reader.loops == Loops::AsWritten)
    }

    fn call(&mut self, model: &Model, arguments: Ids) -> Walked {
        let frame = Frame {
            model,
            definition: model,
            locals: self.locals.len(),
        };
        let key = (std::ptr::from_ref(frame.definition), arguments, self.loops);
        // What it noted under some conditions covers a call under those and more.
        if let Some((value, conditions)) = self
            .called
            .get(&key)
            .filter(|_| self.reader.is_none() || self.loops == 0)
            && self.conditions.starts_with(conditions)
        {
            // It may have relied on any fact.
            self.reader
                .iter_mut()
                .for_each(|reader| reader.facts.relied_on = reader.facts.len());
            return Ok(*value);
        }
        let noted = self.constraints.len() + self.calls.len();
        for (&argument, parameter) in key.1.iter().zip(&frame.definition.parameters) {
            self.narrow(&frame, argument, &parameter.ty, parameter.fault)?;
        }
        let value = match frame.definition.role {
            Role::Opaque => self.opaque(model, &key.1)?,
            Role::Model | Role::Helper => self.body(&frame, &key.1)?,
        };
        let is_unconditional =
            self.reader.is_none() && noted == self.constraints.len() + self.calls.len();
        self.called.insert(
            key,
            (
                value,
                if is_unconditional {
                    Ids::new()
                } else {
                    self.conditions.clone()
                },
            ),
        );
        Ok(value)
    }

    fn body(&mut self, frame: &Frame, arguments: &[Id]) -> Walked {
        let definition = frame.definition;
        self.locals.extend_from_slice(arguments);
        self.locals
            .resize(frame.locals + definition.variables.len(), Id::ZERO);
        let outer = std::mem::take(&mut self.mutable);
        // Floats must be added up in the function's own order.
        let value = self.one(
            frame,
            match definition.kind() {
                _ if let Some(nest) = definition
                    .nest
                    .as_ref()
                    .filter(|_| self.loops_are_as_written()) =>
                {
                    nest
                }
                NumberKind::Integer => &definition.cost,
                NumberKind::Float => &definition.estimator,
            },
        );
        self.mutable = outer;
        self.locals.truncate(frame.locals);
        value
    }

    fn opaque(&mut self, function: &Model, arguments: &[Id]) -> Walked {
        // A call that only some open inputs reach may panic for these arguments.
        let known = self.conditions.is_empty().then(|| {
            let values = arguments
                .iter()
                .map(|&argument| self.terms.as_value(argument));
            function.opaque?.call(&values.collect::<Option<Vec<_>>>()?)
        });
        match known.flatten() {
            Some(Ok(value)) => Ok(self.terms.constant(&value)),
            Some(Err(error)) => Err(self.failure(error.into())),
            None => {
                let reached = self.reached();
                let term = self
                    .terms
                    .add(Term::Apply(function.clone().into(), arguments.into()));
                self.calls.push(Call { term, reached });
                Ok(term)
            }
        }
    }
}

impl Frame<'_> {
    fn failure(&self, fault: FaultId) -> Failure {
        Failure::new(self.model, fault)
    }
}
