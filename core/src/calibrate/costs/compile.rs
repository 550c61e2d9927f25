//! Turns a model into its counting model.
//!
//! A number that one site could fit may turn out to be pinned by a later line, and closed forms
//! copy sites. So the model is read again until nothing new is learnt.

use super::{
    Costs, Leaf, names,
    price::{Priced, Pricer},
    uses::{Scope, Uses},
};
use crate::{
    Model,
    calibrate::{
        CalibrateError,
        sources::{Sources, family},
        unknown::{Extent, Notation, Role, Unknown},
    },
    description::{
        Binary, CalleeId, Definition, FloatBinary, LevelId, LevelKind, Node, NumberKind, Op, Site,
    },
};
use rustc_hash::FxHashMap;

/// The fit's time grows with the square of the unknowns.
const MAX_UNKNOWNS: usize = 1000;
/// Each call's sites count anew.
const MAX_SITES: usize = 100_000;

/// How a term is fitted if it cannot be taken apart.
#[derive(Clone, Copy, PartialEq)]
enum Whole {
    Constant(f64),
    Scaled,
}

struct Compiler<'s> {
    uses: Uses<'s>,
    whole: FxHashMap<Extent, Whole>,
    /// Whether to read sites. The first pass only finds what is pinned outside them.
    reads_sites: bool,
    is_settled: bool,
    pass: Pass,
}

/// What one reading of the model finds.
#[derive(Default)]
struct Pass {
    unknowns: Vec<Unknown>,
    leaves: Vec<Leaf>,
    integer_sums: Vec<Vec<(Extent, String)>>,
    /// The sites and calls so far.
    size: usize,
    /// The calls, and the number of closed sums, around what is being read.
    calls: Vec<LevelId>,
    series: usize,
}

/// A model that is being read, and the counting models of its calls.
struct Function<'m> {
    scope: Scope<'m>,
    calls: Vec<Model>,
}

/// A term of a site's amount.
#[derive(Clone, Copy)]
struct Term<'m> {
    level: LevelId,
    place: &'m Site,
    /// With its mark, if it has one.
    node: &'m Node,
    kind: NumberKind,
    /// Whether it is an integer that may become a float.
    is_convertible: bool,
    /// Whether its site is a `let x = cost!(..)`.
    is_named: bool,
}

impl Costs {
    pub fn of(model: &Model, sources: &Sources) -> Result<Self, CalibrateError> {
        let sharers = sources.sharers(&family(model));
        let mut compiler = Compiler {
            uses: Uses::new(&[std::slice::from_ref(model), &sharers].concat(), sources),
            whole: FxHashMap::default(),
            reads_sites: false,
            is_settled: false,
            pass: Pass::default(),
        };
        loop {
            let pinned = compiler.uses.pinned.len();
            // These are read only for what they pin.
            for sharer in &sharers {
                compiler.model(sharer);
                compiler.pass = Pass::default();
            }
            let counting = compiler.model(model);
            let Pass {
                mut unknowns,
                leaves,
                integer_sums,
                size,
                ..
            } = std::mem::take(&mut compiler.pass);
            for (count, what, limit) in [
                (size, "sites", MAX_SITES),
                (unknowns.len(), "costs", MAX_UNKNOWNS),
            ] {
                if count > limit {
                    return Err(CalibrateError::TooMany {
                        model: model.name.clone(),
                        what,
                        limit,
                    });
                }
            }
            if compiler.is_settled && compiler.uses.pinned.len() == pinned {
                names::assign(&mut unknowns);
                return Ok(Self {
                    model: model.clone(),
                    unknowns,
                    counting,
                    leaves,
                    integer_sums,
                });
            }
            (compiler.reads_sites, compiler.is_settled) = (true, true);
        }
    }
}

impl Compiler<'_> {
    fn model(&mut self, model: &Model) -> Model {
        let mut function = Function {
            scope: Scope::new(model),
            calls: Vec::new(),
        };
        let cost = self.cost(
            &mut function,
            model.undecided.as_ref().unwrap_or(&model.cost),
        );
        let mut counting = Definition {
            cost,
            undecided: None,
            ..Definition::clone(model)
        };
        counting
            .callees
            .extend(function.calls.into_iter().map(Some));
        counting.into()
    }

    fn cost<'m>(&mut self, function: &mut Function<'m>, node: &'m Node) -> Node {
        use Op::*;
        let (scope, args) = (&mut function.scope, &node.args[..]);
        // How many of the operands, from the first, are values. The rest are costs.
        let values = match node.op {
            _ if self.pass.size > MAX_SITES => return 0.into(),
            Enter(_) | Trip(_) => return 0.into(),
            Site(level) => return self.site(scope, level, &args[0]),
            Call(level, callee) => return self.call(function, (level, callee), args),
            Let(var) => {
                self.uses.bind(scope, var, &args[0]);
                return node.op.of([args[0].clone(), self.cost(function, &args[1])]);
            }
            Sum(_) | Max(_) | ToFloat | Amount(_) => 0,
            LetMut(_) | If | Guard(_) | Times(_) | Barrel(_) | While(..) => 1,
            Series(..) | Loop(..) => 2,
            // In the place of a cost, these are checks and assignments, and give 0.
            Int(_)
            | Float(_)
            | Bool(_)
            | Text(_)
            | Constant(_)
            | Local(_)
            | Load(_)
            | Store(_)
            | Binary(..)
            | Unary(..)
            | Signed(_)
            | Chain { .. }
            | Less
            | Equal
            | Not
            | AsNumber
            | Fit(..)
            | FloatBinary(_)
            | FloatUnary(_)
            | FloatTest(_)
            | ToInteger(_)
            | List(_)
            | Repeat
            | Tuple
            | Record(_)
            | Field(_)
            | Len
            | Item(_)
            | Slice(_)
            | Apply(_)
            | Written(_)
            | Require(_)
            | Pending(_) => {
                self.uses.pin(scope, node, &[]);
                return node.clone();
            }
        };
        let (values, costs) = args.split_at(values);
        values
            .iter()
            .for_each(|value| self.uses.pin(scope, value, &[]));
        let series = usize::from(matches!(node.op, Series(..)));
        self.pass.series += series;
        let costs = costs.iter().map(|cost| self.cost(function, cost));
        let counted = node.op.of(values.iter().cloned().chain(costs));
        self.pass.series -= series;
        counted
    }

    fn call<'m>(
        &mut self,
        function: &mut Function<'m>,
        (level, callee): (LevelId, CalleeId),
        arguments: &'m [Node],
    ) -> Node {
        let Function { scope, calls } = function;
        arguments
            .iter()
            .for_each(|argument| self.uses.pin(scope, argument, &[]));
        self.pass.size += 1;
        self.pass.calls.push(level);
        calls.push(self.model(scope.model.callee(callee)));
        self.pass.calls.pop();
        let callee = CalleeId::new(scope.model.callees.len() + calls.len() - 1);
        Op::Call(level, callee).of(arguments.iter().cloned())
    }

    fn site<'m>(&mut self, scope: &mut Scope<'m>, level: LevelId, amount: &'m Node) -> Node {
        let (model, mut terms) = (scope.model, Vec::new());
        let LevelKind::Site(place) = &model.levels[level.index()].kind else {
            unreachable!("an amount belongs to a site");
        };
        self.pass.size += 1;
        let whole = Term {
            level,
            place,
            node: amount,
            kind: model.kind(),
            is_convertible: false,
            is_named: false,
        };
        whole.split(scope, &mut terms);
        if !self.reads_sites {
            return 0.into();
        }
        let convertible = terms.iter().filter(|term| term.is_convertible);
        let sum: Vec<_> = convertible
            .map(|term| (Extent::of(model, term.place), term.place.text.clone()))
            .collect();
        if !sum.is_empty() && !self.pass.integer_sums.contains(&sum) {
            self.pass.integer_sums.push(sum);
        }
        let mut costs: Vec<_> = terms
            .into_iter()
            .map(|term| self.term(scope, term))
            .collect();
        match costs.len() {
            1 => costs.swap_remove(0),
            _ => Op::Sum(model.kind()).of(costs),
        }
    }

    fn term<'m>(&mut self, scope: &mut Scope<'m>, term: Term<'m>) -> Node {
        let extent = Extent::of(scope.model, term.place);
        let priced = match self.whole.contains_key(&extent) {
            true => None,
            false => Pricer::take_apart(&mut self.uses, scope, term.node),
        };
        let Priced {
            mut cost,
            mut found,
            operands,
        } = priced.unwrap_or_else(|| self.undivided(scope, term));
        operands
            .iter()
            .for_each(|operand| self.uses.pin(scope, operand, &[]));
        if !operands.is_empty() {
            found
                .iter_mut()
                .for_each(|unknown| unknown.role = Role::Part);
        }
        if let [only] = &mut found[..]
            && term.is_convertible
        {
            only.make_convertible(extent, &term.place.text);
        }
        self.number_sites(&mut cost, &found, (scope.model, term.level));
        cost
    }

    /// A term as one unknown: its value, or a factor on it.
    fn undivided<'m>(&mut self, scope: &mut Scope<'m>, term: Term<'m>) -> Priced<'m> {
        let extent = Extent::of(scope.model, term.place);
        let is_marked = matches!(term.node.op, Op::Written(_));
        let value = if is_marked {
            &term.node.args[0]
        } else {
            term.node
        };
        let (known, is_shared) = (
            self.whole.get(&extent),
            term.is_named && self.uses.pinned.contains(&extent),
        );
        let whole = match constant(scope, value).map(Whole::Constant) {
            Some(constant) if !is_shared && known.is_none_or(|&known| known == constant) => {
                constant
            }
            _ => Whole::Scaled,
        };
        self.is_settled &= self.whole.insert(extent.clone(), whole) == Some(whole);
        self.uses.pin(scope, value, &[]);
        let (kind, is_integer) = (scope.model.kind(), term.kind == NumberKind::Integer);
        let count = if is_integer {
            kind.of(value.clone())
        } else {
            value.clone()
        };
        let (old, role, count) = match whole {
            Whole::Constant(value) => (value, Role::Term, kind.of(1.into())),
            Whole::Scaled if is_shared => (1.0, Role::Shared, count),
            Whole::Scaled if is_integer && (self.pass.series > 0 || kind == NumberKind::Float) => {
                (1.0, Role::WholeFactor, count)
            }
            Whole::Scaled => (1.0, Role::Factor, count),
        };
        let notation = if is_integer {
            Notation::Integer(u64::MAX)
        } else {
            Notation::Float
        };
        Priced {
            cost: Op::Site(LevelId::new(0)).of([count]),
            found: vec![Unknown {
                role,
                ..Unknown::new(Some(extent), &term.place.text, old, notation)
            }],
            operands: Vec::new(),
        }
    }

    /// Gives each site of a priced term its leaf, and each unknown its number.
    fn number_sites(&mut self, cost: &mut Node, found: &[Unknown], site: (&Model, LevelId)) {
        let Op::Site(position) = &mut cost.op else {
            return cost
                .args
                .iter_mut()
                .for_each(|part| self.number_sites(part, found, site));
        };
        let (
            new,
            Pass {
                unknowns,
                leaves,
                calls,
                ..
            },
        ) = (&found[position.index()], &mut self.pass);
        let id = unknowns
            .iter()
            .position(|known| known.extent == new.extent)
            .unwrap_or_else(|| {
                unknowns.push(new.clone());
                unknowns.len() - 1
            });
        let known = &mut unknowns[id];
        if let Notation::Integer(max) = new.notation {
            known.narrow(max);
        }
        if matches!(new.role, Role::Part | Role::WholeFactor) {
            known.role = new.role;
        }
        if !known
            .sites
            .iter()
            .any(|(model, level)| (model, *level) == site)
        {
            known.sites.push((site.0.clone(), site.1));
        }
        *position = LevelId::new(leaves.len());
        leaves.push(Leaf {
            unknown: id as u32,
            route: [&calls[..], &[site.1]].concat(),
        });
    }
}

impl<'m> Term<'m> {
    /// Adds the terms that this is the sum of.
    fn split(self, scope: &mut Scope<'m>, terms: &mut Vec<Self>) {
        let (op, args) = (self.node.op, &self.node.args);
        if let Op::Written(place) = op {
            terms.push(Self {
                place: &scope.model.places[place.index()],
                ..self
            });
        } else if let Op::Amount(_)
        | Op::Binary(Binary::Add, _)
        | Op::FloatBinary(FloatBinary::Add) = op
        {
            args.iter()
                .for_each(|node| Self { node, ..self }.split(scope, terms));
        } else if op == Op::ToFloat {
            Self {
                node: &args[0],
                kind: NumberKind::Integer,
                is_convertible: true,
                ..self
            }
            .split(scope, terms);
        } else if let Op::Local(var) = op
            && let Some(node) = scope.named_cost(var)
        {
            // Its other uses rely on its type.
            Self {
                node,
                is_convertible: false,
                is_named: true,
                ..self
            }
            .split(scope, terms);
        } else {
            terms.push(self);
        }
    }
}

impl Unknown {
    /// Lets the only unknown of an integer term be a fraction, if it is the term, a factor on it, or
    /// a literal at one of its ends.
    fn make_convertible(&mut self, term: Extent, text: &str) {
        let Some(own) = self.extent.as_ref().filter(|own| own.file == term.file) else {
            return;
        };
        let operand = if *own == term {
            self.role.is_factor().then_some(text)
        } else {
            let after = || {
                text.strip_prefix(&self.text)?
                    .trim_start()
                    .strip_prefix('*')
            };
            let before = || text.strip_suffix(&self.text)?.trim_end().strip_suffix('*');
            let rest = after()
                .filter(|_| own.start == term.start)
                .or(before().filter(|_| own.end == term.end));
            let Some(rest) = rest else { return };
            Some(rest.trim())
        };
        self.notation = Notation::Convertible(operand.map(str::to_owned));
        (self.extent, self.text) = (Some(term), text.to_owned());
        if self.role.is_factor() {
            self.role = Role::Factor;
        }
    }
}

/// The value of an expression that no argument enters, if it is a simple one.
fn constant(scope: &Scope, node: &Node) -> Option<f64> {
    /// Chains of `let`s could double the work at each step.
    const MAX_DEPTH: u32 = 12;
    fn within(scope: &Scope, node: &Node, depth: u32) -> Option<f64> {
        let inner = |node| within(scope, node, depth.checked_sub(1)?);
        let arg = |at: usize| inner(&node.args[at]);
        match node.op {
            Op::Int(number) => Some(number as f64),
            Op::Float(float) => Some(float),
            Op::Constant(constant) => {
                let value = &scope.model.constants[constant.index()].value;
                value.float().or(value.number().map(|number| number as f64))
            }
            Op::Local(var) => inner(scope.value(var)?),
            Op::Written(_) | Op::AsNumber | Op::Fit(..) | Op::ToFloat => arg(0),
            Op::Binary(operator, _) => operator
                .apply(arg(0)? as u64, arg(1)? as u64)
                .map(|number| number as f64),
            Op::FloatBinary(operator) => Some(operator.apply(arg(0)?, arg(1)?)),
            // The term then gets a factor, which suits any operator.
            _ => None,
        }
    }
    within(scope, node, MAX_DEPTH).filter(|value| (0.0..f64::MAX).contains(value))
}
