//! Choices. One whose arms need no statements is an expression, and any other is an `if`.

use super::{
    code::{Code, Precedence, UNTYPED},
    compound::common_type,
    statement::{Block, Statement},
    writer::Writer,
};
use crate::description::{Combine, Interval, Node, NumberKind, Op, Type};

/// The statements of one way through a node, and how it ends.
struct Arm {
    block: Block,
    end: End,
}

enum End {
    Value(Code),
    Fork(Code, Box<[Arm; 2]>),
}

impl Arm {
    fn values(&self) -> Vec<&Code> {
        match &self.end {
            End::Value(code) => vec![code],
            End::Fork(_, arms) => arms.iter().flat_map(Self::values).collect(),
        }
    }

    fn range(&self) -> Interval {
        let ranges = self.values().into_iter().map(|code| code.range);
        ranges.reduce(Interval::hull).expect("an arm has a value")
    }

    /// Its value, if it has no statements.
    fn expression(&self) -> Option<&Code> {
        match &self.end {
            End::Value(code) if self.block.is_empty() => Some(code),
            End::Value(_) | End::Fork(..) => None,
        }
    }

    /// Its statements, and at each end what `deliver` makes of the value.
    fn into_block(mut self, deliver: &impl Fn(Code) -> Option<Statement>) -> Block {
        match self.end {
            End::Value(code) => self.block.extend(deliver(code)),
            End::Fork(test, arms) => {
                let [then, otherwise] = arms.map(|arm| arm.into_block(deliver));
                let (test, then, otherwise) = match then.is_empty() {
                    true => (test.negated().text, otherwise, then),
                    false => (test.text, then, otherwise),
                };
                self.block.push(Statement::If {
                    test,
                    then,
                    otherwise,
                });
            }
        }
        self.block
    }
}

impl Code {
    /// `self ? then : otherwise`, of two values of one type.
    pub fn choose(&self, then: &Self, otherwise: &Self) -> Self {
        if then.text == otherwise.text {
            return Self {
                range: then.range.hull(otherwise.range),
                ..then.clone()
            };
        }
        match (&then.ty, then.outcome(), otherwise.outcome()) {
            (Type::Bool, _, Some(false)) => return self.and(then),
            (Type::Bool, Some(true), _) => return self.or(otherwise),
            (Type::Bool, Some(false), _) => return self.negated().and(otherwise),
            (Type::Bool, _, Some(true)) => return self.negated().or(then),
            _ => {}
        }
        match (then.number(), otherwise.number()) {
            (Some(1), Some(0)) => return self.widened(),
            (Some(0), Some(1)) => return self.negated().widened(),
            _ => {}
        }
        let is_narrow = |code: &Self| code.is_integer() && code.ty != Type::U64;
        let ty = match (is_narrow(then), is_narrow(otherwise)) {
            (true, true) => UNTYPED,
            (true, false) => Type::U64,
            (false, _) => then.ty.clone(),
        };
        let text = format!(
            "{} ? {} : {}",
            self.at(Precedence::Or),
            then.at(Precedence::Or),
            otherwise.text
        );
        Self {
            may_overflow: then.may_overflow || otherwise.may_overflow,
            is_one_bit: then.is_one_bit && otherwise.is_one_bit,
            ..Self::of(text, ty, [self, then, otherwise])
                .binding(Precedence::Choice)
                .within(then.range.hull(otherwise.range))
        }
    }
}

/// What is done with the value at each end of an arm.
#[derive(Clone, Copy)]
enum Ending<'t> {
    /// It keeps its type, and may be a `Checked`.
    Open,
    /// It becomes a plain value of this type.
    As(&'t Type),
}

impl Writer<'_> {
    /// Writes the statements that return a node's value, and gives its range.
    pub fn result(&mut self, node: &Node) -> Interval {
        let end = self.end(node, Ending::As(self.model.return_type()));
        let arm = self.collapsed(Arm {
            block: Vec::new(),
            end,
        });
        let range = arm.range();
        self.block
            .extend(arm.into_block(&|code| Some(Statement::Return(code.text))));
        range
    }

    /// Writes a node up to its first fork.
    fn end(&mut self, node: &Node, ending: Ending) -> End {
        if let Op::Let(_) | Op::LetMut(_) = node.op {
            return self.bind(node, |writer, body| writer.end(body, ending));
        } else if node.op != Op::If {
            let code = self.value(node, None);
            return End::Value(match ending {
                Ending::Open => code,
                Ending::As(ty) => self.converted(code, ty),
            });
        }
        let test = self.plain(&node.args[0]);
        if let Some(outcome) = test.outcome() {
            return self.end(&node.args[if outcome { 1 } else { 2 }], ending);
        }
        let ways = [
            (test.clone(), &node.args[1]),
            (test.negated(), &node.args[2]),
        ];
        let arms = ways.map(|(holds, node)| {
            let (block, end) = self.inner(|writer| {
                writer.assume(&holds);
                writer.end(node, ending)
            });
            Arm { block, end }
        });
        End::Fork(test, arms.into())
    }

    /// Gives the value at each end one type.
    fn convert(&mut self, arm: &mut Arm, ty: &Type) {
        match &mut arm.end {
            End::Value(code) => {
                let (block, converted) = self.inner(|writer| writer.converted(code.clone(), ty));
                arm.block.extend(block);
                *code = converted;
            }
            End::Fork(_, arms) => arms.iter_mut().for_each(|arm| self.convert(arm, ty)),
        }
    }

    /// Turns each fork whose arms have no statements into an expression.
    fn collapsed(&mut self, Arm { block, end }: Arm) -> Arm {
        let End::Fork(test, arms) = end else {
            return Arm { block, end };
        };
        let arms = arms.map(|arm| self.collapsed(arm));
        let end = match (arms[0].expression(), arms[1].expression()) {
            (Some(then), Some(otherwise)) => End::Value(test.choose(then, otherwise)),
            _ => End::Fork(test, arms.into()),
        };
        Arm { block, end }
    }

    /// The value of an `If`, of the type that is wanted if there is one.
    pub fn choice(&mut self, node: &Node, wanted: Option<&Type>, name: Option<&str>) -> Code {
        let end = self.end(node, wanted.map_or(Ending::Open, Ending::As));
        self.joined(
            Arm {
                block: Vec::new(),
                end,
            },
            name.unwrap_or("chosen"),
        )
    }

    fn joined(&mut self, mut arm: Arm, name: &str) -> Code {
        let types = arm.values().into_iter().map(|code| code.ty.clone());
        let ty = types
            .reduce(|a, b| common_type(&a, &b))
            .expect("an arm has a value");
        let is_integer = matches!(ty, Type::Number { .. });
        if !is_integer && matches!(arm.end, End::Fork(..)) {
            self.convert(&mut arm, &ty);
        }
        let arm = self.collapsed(arm);
        let values = arm.values();
        let is_same = values
            .iter()
            .all(|it| it.is_literal() && it.text == values[0].text);
        if is_same || matches!(arm.end, End::Value(_)) {
            let value = values[0].clone();
            self.block.extend(arm.into_block(&|_| None));
            return value;
        }

        let ty = if is_integer { Type::U64 } else { ty };
        let mut variable = self.variable(name, ty).within(arm.range());
        variable.may_overflow = values.iter().any(|code| code.may_overflow);
        let name = &variable.text;
        let declaration = match (is_integer, variable.may_overflow) {
            (true, true) => format!("Checked {name} = 0"),
            (true, false) => format!("u64 {name} = 0"),
            (false, _) => format!("{} {name}{{}}", self.spelling(&variable.ty)),
        };
        self.set(&variable, declaration);
        self.block.extend(arm.into_block(&|code| {
            (code.number() != Some(0) && code.text != "0.0").then(|| Statement::Set {
                variable: name.clone(),
                text: format!("{name} = {}", code.text),
            })
        }));
        variable
    }

    /// A cost that is skipped unless a condition holds. Its formula is 0 there anyway, so if it has
    /// no check of its own, nothing branches on the condition, which is hard to predict.
    pub fn guard(&mut self, test: &Node, cost: &Node, kind: NumberKind) -> Code {
        // A loop tests that it has trips by itself.
        if let (Op::Loop(_, Combine::Sum | Combine::Max, _), Op::Less) = (cost.op, test.op)
            && test.args == cost.args[..2]
            && test.args.iter().all(Node::is_atom)
        {
            return self.value(cost, None);
        }
        let (test, zero) = (self.plain(test), self.operand(&kind.zero()));
        match test.outcome() {
            Some(true) => return self.value(cost, None),
            Some(false) => return zero,
            None => {}
        }
        let must_branch = kind == NumberKind::Float || cost.assigns() || self.runs_loop(cost);
        let (block, cost) = self.inner(|writer| {
            if must_branch {
                writer.assume(&test);
            }
            writer.operand(cost)
        });
        if !must_branch
            && block
                .iter()
                .all(|it| !it.any(&|it| matches!(it, Statement::Fail(_))))
        {
            self.block.extend(block);
            let range = cost.range.hull(zero.range);
            return match cost.may_overflow {
                true => Code::call("only_if", Type::U64, &[&test, &cost])
                    .within(range)
                    .unsettled(),
                false => cost,
            };
        }
        let arms = [(block, cost), (Vec::new(), zero)];
        let arms = arms.map(|(block, code)| Arm {
            block,
            end: End::Value(code),
        });
        let end = End::Fork(test, arms.into());
        self.joined(
            Arm {
                block: Vec::new(),
                end,
            },
            "loop_cost",
        )
    }

    /// Whether a node, or what it calls, runs a loop trip by trip.
    pub fn runs_loop(&self, node: &Node) -> bool {
        let mut callees = node.walk().filter_map(|node| self.callee_of(node));
        node.any(&|op| matches!(op, Op::Loop(..) | Op::While(..)))
            || callees.any(|callee| self.callees[callee].runs_loop)
    }
}
