//! Gives each node its type, once a definition's types, constants and callees are known.
//!
//! That settles what the compiler left [`Pending`](super::Pending): whether `a.x * a.y` multiplies
//! integers or floats, where a field lies, and which helper a method is. For a loaded model it is
//! also the type checker. It does not follow references, which mean nothing to a model's value.

mod infer;
mod structure;

use super::{ArmsId, CalleeId, Definition, Model, Node, SpanId};
use crate::Type;

/// Answers what only a loader knows.
pub trait Resolver {
    /// The helper that a method call means, given its receiver's type.
    fn method(&mut self, callee: CalleeId, receiver: &Type) -> Result<Model, String>;

    /// Checks that some patterns fit a type, and cover it.
    fn covers(&mut self, arms: ArmsId, subject: &Type) -> Result<(), String>;

    /// Whether the integers of a list or a tuple may be of another width than their place asks for.
    /// They may in plain Rust that is run as a helper, whose result is checked afterwards.
    fn ignores_widths(&self) -> bool {
        false
    }
}

/// For a function that rustc has checked, and whose callees it has found.
impl Resolver for () {
    fn method(&mut self, _: CalleeId, receiver: &Type) -> Result<Model, String> {
        Err(format!("`{receiver}` has no such helper"))
    }

    fn covers(&mut self, _: ArmsId, _: &Type) -> Result<(), String> {
        Ok(())
    }
}

/// A wrong name or type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    /// Where it is.
    pub span: SpanId,
    /// What is wrong, and the way out.
    pub message: String,
}

/// Links one definition, whose `types` and `constants` are filled in, and `callees` but for methods.
pub struct Linker<'a> {
    definition: &'a mut Definition,
    resolver: &'a mut dyn Resolver,
    mistakes: Vec<Mistake>,
    /// That of the innermost node that has one.
    span: SpanId,
}

impl<'a> Linker<'a> {
    /// Starts on a definition.
    pub fn new(definition: &'a mut Definition, resolver: &'a mut dyn Resolver) -> Self {
        let Definition {
            parameters,
            variables,
            types,
            ..
        } = definition;
        for ((parameter, variable), ty) in parameters.iter_mut().zip(variables).zip(types) {
            (parameter.ty, variable.ty) = (ty.clone(), infer::widened(ty.clone()));
        }
        Self {
            definition,
            resolver,
            mistakes: Vec::new(),
            span: SpanId::default(),
        }
    }

    /// Checks the body as it was parsed, which still has the code that lowering found to be dead.
    /// It gives the mistakes, of which those after the first may follow from it.
    pub fn check(mut self, mut parsed: Node) -> Vec<Mistake> {
        self.root(&mut parsed);
        self.mistakes
    }

    /// Links the definition's expressions.
    pub fn finish(mut self) {
        let take = |node: &mut Node| std::mem::replace(node, 0.into());
        let (mut cost, mut estimator) = (
            take(&mut self.definition.cost),
            take(&mut self.definition.estimator),
        );
        let mut others = [
            self.definition.undecided.take(),
            self.definition.nest.take(),
        ];
        for root in others
            .iter_mut()
            .flatten()
            .chain([&mut cost, &mut estimator])
        {
            self.root(root);
        }
        (self.definition.cost, self.definition.estimator) = (cost, estimator);
        [self.definition.undecided, self.definition.nest] = others;
    }

    fn root(&mut self, node: &mut Node) {
        let returns = self.definition.return_type().clone();
        let returns = match &returns {
            Type::Tuple(_) => infer::widened_parts(&returns),
            _ => returns,
        };
        self.passed(node, &returns);
    }

    /// Notes a mistake, and gives a type to go on with.
    fn mistake(&mut self, node: &Node, message: String) -> Type {
        let span = Some(node.span.0).filter(|&it| it != SpanId::default());
        self.mistakes.push(Mistake {
            span: span.unwrap_or(self.span),
            message,
        });
        Type::U64
    }
}
