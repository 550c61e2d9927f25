//! Inequalities that hold for some trips of a loop. They settle comparisons at compile time, each
//! of which would otherwise double the closed form, or prevent it.

use cyclecast_ir::*;
use std::{collections::BTreeMap, rc::Rc};

/// The most nodes in a `let` that is looked through.
const MAX_DEFINITION: usize = 48;
/// The most nodes that are visited to expand one expression, as a chain of `let`s could double it at each.
const MAX_VISITS: usize = 2_000;
const MAX_MONOMIALS: usize = 64;

/// The `let`s around a place, with the values of those that are small, and the same wherever they
/// are evaluated.
#[derive(Clone, Default)]
pub struct Definitions(Vec<(Var, Option<Rc<Node>>)>);

impl Definitions {
    pub fn push(&mut self, var: Var, value: &Node) {
        let is_plain = |node: &Node| {
            !matches!(
                node.op,
                Op::Load(_) | Op::Let(_) | Op::LetMut(_) | Op::Series(..) | Op::Loop(..)
            )
        };
        let is_kept = var != Var::DISCARD
            && value.walk().nth(MAX_DEFINITION).is_none()
            && value.walk().all(is_plain);
        self.0.push((var, is_kept.then(|| value.clone().into())));
    }

    pub fn pop(&mut self) {
        self.0.pop();
    }

    fn value(&self, node: &Node) -> Option<&Rc<Node>> {
        self.0
            .iter()
            .rfind(|(var, _)| node.op == Op::Local(*var))?
            .1
            .as_ref()
    }

    /// What a node computes, behind its variables and marks.
    pub fn resolved<'a>(&'a self, node: &'a Node) -> &'a Node {
        let node = unmarked(node);
        self.value(node).map_or(node, |value| self.resolved(value))
    }
}

/// The node behind what changes no value.
fn unmarked(node: &Node) -> &Node {
    match (node.op, &node.args[..]) {
        (
            Op::Pending(Pending::Adapt(_)) | Op::Written(_) | Op::Fit(..) | Op::Let(Var::DISCARD),
            [.., inner],
        ) => unmarked(inner),
        _ => node,
    }
}

/// A sum of products of *atoms*, which are any other integers, and so are never negative. Each
/// product lists its atoms in order, and no coefficient is 0.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Polynomial(BTreeMap<Vec<usize>, i128>);

impl Polynomial {
    pub fn constant(number: i128) -> Self {
        Self(
            (number != 0)
                .then_some((Vec::new(), number))
                .into_iter()
                .collect(),
        )
    }

    fn add(&mut self, atoms: Vec<usize>, coefficient: i128) -> Option<()> {
        let sum = self
            .0
            .remove(&atoms)
            .unwrap_or(0)
            .checked_add(coefficient)?;
        self.0.extend((sum != 0).then_some((atoms, sum)));
        (self.0.len() <= MAX_MONOMIALS).then_some(())
    }

    pub fn plus(&self, other: &Self) -> Option<Self> {
        let mut sum = self.clone();
        other
            .0
            .iter()
            .try_for_each(|(atoms, &it)| sum.add(atoms.clone(), it))?;
        Some(sum)
    }

    pub fn minus(&self, other: &Self) -> Option<Self> {
        let mut rest = self.clone();
        other
            .0
            .iter()
            .try_for_each(|(atoms, it)| rest.add(atoms.clone(), it.checked_neg()?))?;
        Some(rest)
    }

    pub fn times(&self, other: &Self) -> Option<Self> {
        let mut product = Self::default();
        for ((left, a), (right, &b)) in self
            .0
            .iter()
            .flat_map(|left| other.0.iter().map(move |right| (left, right)))
        {
            let mut atoms = [&left[..], right].concat();
            atoms.sort_unstable();
            product.add(atoms, a.checked_mul(b)?)?;
        }
        Some(product)
    }

    pub fn shares_an_atom(&self, other: &Self) -> bool {
        self.0
            .keys()
            .flatten()
            .any(|atom| other.0.keys().flatten().any(|own| own == atom))
    }
}

/// Turns nodes into polynomials.
#[derive(Default)]
pub struct Algebra {
    pub definitions: Definitions,
    atoms: Vec<Node>,
    visits: usize,
}

impl Algebra {
    pub fn new(definitions: Definitions) -> Self {
        Self {
            definitions,
            ..Self::default()
        }
    }

    pub fn polynomial(&mut self, node: &Node) -> Option<Polynomial> {
        self.visits = 0;
        self.expanded(node)
    }

    /// What is not negative if a condition has this outcome.
    pub fn claim(&mut self, condition: &Node, holds: bool) -> Option<Polynomial> {
        let (Op::Less, [left, right]) = (condition.op, &condition.args[..]) else {
            return None;
        };
        let (left, right) = (self.polynomial(left)?, self.polynomial(right)?);
        match holds {
            true => right.minus(&left)?.minus(&Polynomial::constant(1)),
            false => left.minus(&right),
        }
    }

    fn visit(&mut self) -> Option<()> {
        self.visits += 1;
        (self.visits <= MAX_VISITS).then_some(())
    }

    fn expanded(&mut self, node: &Node) -> Option<Polynomial> {
        self.visit()?;
        let node = unmarked(node);
        if let Some(value) = self.definitions.value(node).cloned() {
            return self.expanded(&value);
        }
        let join = match node.op {
            Op::Int(number) => return Some(Polynomial::constant(number.into())),
            Op::Chain {
                negative: Some(_), ..
            }
            | Op::Sum(NumberKind::Integer) => Polynomial::plus,
            Op::Binary(operator, _)
            | Op::Signed(operator)
            | Op::Pending(Pending::Either(operator, _))
                if operator == Binary::Add =>
            {
                Polynomial::plus
            }
            Op::Binary(operator, _)
            | Op::Signed(operator)
            | Op::Pending(Pending::Either(operator, _))
                if operator == Binary::Sub =>
            {
                Polynomial::minus
            }
            Op::Binary(Binary::Mul, _) | Op::Pending(Pending::Either(Binary::Mul, _)) => {
                Polynomial::times
            }
            _ => return self.atom(node),
        };
        let (first, rest) = node.args.split_first()?;
        rest.iter().try_fold(self.expanded(first)?, |all, arg| {
            join(&all, &self.expanded(arg)?)
        })
    }

    fn atom(&mut self, node: &Node) -> Option<Polynomial> {
        let node = self.canonical(node)?;
        let atom = self
            .atoms
            .iter()
            .position(|own| *own == node)
            .unwrap_or_else(|| {
                self.atoms.push(node);
                self.atoms.len() - 1
            });
        Some(Polynomial([(vec![atom], 1)].into()))
    }

    /// The node with its variables written out and its marks dropped, so that equal values meet.
    fn canonical(&mut self, node: &Node) -> Option<Node> {
        self.visit()?;
        let node = unmarked(node);
        if let Some(value) = self.definitions.value(node).cloned() {
            return self.canonical(&value);
        }
        let op = if let Op::Pending(Pending::Either(operator, check)) = node.op {
            Op::Binary(operator, check)
        } else {
            node.op
        };
        Some(
            op.of(node
                .args
                .iter()
                .map(|arg| self.canonical(arg))
                .collect::<Option<Vec<_>>>()?),
        )
    }
}

/// Polynomials that are known not to be negative.
#[derive(Clone, Default)]
pub struct Facts(Vec<Polynomial>);

impl Facts {
    pub fn of(facts: impl IntoIterator<Item = Polynomial>) -> Self {
        Self(facts.into_iter().collect())
    }

    /// These facts, and perhaps one more.
    pub fn and(&self, claim: Option<Polynomial>) -> Self {
        Self::of(self.0.iter().cloned().chain(claim))
    }

    /// Whether it follows from two facts at most that a polynomial is not negative.
    pub fn imply(&self, claim: &Polynomial) -> bool {
        fn follows(claim: &Polynomial, facts: &[Polynomial], steps: usize) -> bool {
            let with = |(at, fact)| {
                claim
                    .minus(fact)
                    .is_some_and(|rest| follows(&rest, &facts[at..], steps - 1))
            };
            claim.0.values().all(|&coefficient| coefficient > 0)
                || (steps > 0 && facts.iter().enumerate().any(with))
        }
        follows(claim, &self.0, 2)
    }

    /// Whether two facts leave an atom only one value.
    pub fn pin(&self, atom: &Polynomial) -> bool {
        let is_unit_in = |fact: &Polynomial| {
            fact.minus(atom)
                .is_some_and(|rest| !rest.shares_an_atom(atom))
        };
        let has_opposite = |fact: &Polynomial| {
            self.0
                .iter()
                .any(|other| fact.plus(other) == Some(Polynomial::default()))
        };
        self.0
            .iter()
            .any(|fact| is_unit_in(fact) && has_opposite(fact))
    }
}
