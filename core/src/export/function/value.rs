//! What each node becomes, and the variables and calls.

use super::{
    code::{Code, Form, Precedence, Storage},
    compound::holds_view,
    statement::Statement,
    writer::{Writer, message},
};
use crate::{
    Model,
    description::{Binary, Check, FloatBinary, Node, NumberKind, Op, Type, Var},
    export::{
        declarations::is_compound,
        names::DETAIL,
        text::{is_in_name, quoted},
    },
};

/// An operand with more characters gets a variable, so that no expression is too long to read.
const MAX_OPERAND: usize = 140;

impl<'a> Writer<'a> {
    /// A node's value, which may be a `Checked`. A variable that it needs takes the name, if it has one.
    pub fn value(&mut self, node: &Node, name: Option<&str>) -> Code {
        let code = self.operation(node, name);
        self.refined(code)
    }

    /// A node's value, which is no `Checked`.
    pub fn plain(&mut self, node: &Node) -> Code {
        let code = self.operand(node);
        self.settle(code, "subtotal")
    }

    pub fn operand(&mut self, node: &Node) -> Code {
        let code = self.value(node, None);
        self.shortened(code)
    }

    pub fn shortened(&mut self, code: Code) -> Code {
        match code.text.len() > MAX_OPERAND && code.storage == Storage::Temporary {
            true => self.declare("term", code),
            false => code,
        }
    }

    /// The values of nodes, in order. Any may be a `Checked`.
    pub fn operands(&mut self, nodes: &[Node]) -> Vec<Code> {
        let mut codes = Vec::new();
        for node in nodes {
            let code = self.after(&mut codes, |writer| writer.operand(node));
            codes.push(code);
        }
        codes
    }

    /// The values of nodes, in order, none of which is a `Checked`.
    pub fn plain_operands(&mut self, nodes: &[Node]) -> Vec<Code> {
        let codes = self.operands(nodes).into_iter();
        codes.map(|code| self.settle(code, "subtotal")).collect()
    }

    pub fn pair(&mut self, nodes: &[Node]) -> [Code; 2] {
        let codes = self.plain_operands(nodes).try_into();
        codes.ok().expect("it has two operands")
    }

    fn operation(&mut self, node: &Node, name: Option<&str>) -> Code {
        let (model, args) = (self.model, &node.args[..]);
        match node.op {
            Op::Int(number) => Code::integer(number),
            Op::Float(float) => Code::float(float),
            Op::Bool(flag) => Code::flag(flag),
            Op::Text(word) => Code::new(quoted(&model.words[word.index()]), Type::Text),
            Op::Constant(constant) => self.constants[constant.index()].clone(),
            Op::Local(var) | Op::Load(var) => self.variables[&var].clone(),
            Op::Let(_) | Op::LetMut(_) => self.bind(node, |writer, body| writer.value(body, name)),
            Op::Store(_) => self.store(&args[0], &args[1]),
            Op::If => self.choice(node, None, name),
            Op::Guard(kind) => self.guard(&args[0], &args[1], kind),
            Op::Require(fault) => {
                let test = self.plain(&args[0]);
                self.fail_if(test.negated(), self.message(fault));
                Code::integer(0)
            }

            Op::Binary(operator, check) => self.binary_of(operator, check, args, name),
            Op::Times(NumberKind::Integer) => self.binary_of(Binary::Mul, Check::TOTAL, args, name),
            Op::Sum(kind) => self.sum(args, kind),
            Op::Unary(operator, check) => self.unary(operator, check, &args[0], name),
            Op::Chain { negative, overflow } => {
                self.chain(&args[0], negative.map(|it| it.0), overflow.0)
            }
            Op::Fit(ty, fault) => {
                let number = self.value(&args[0], name);
                self.fitted(
                    number,
                    &model.types[ty.index()],
                    self.message(fault.0),
                    name,
                )
            }
            Op::AsNumber => {
                let value = self.plain(&args[0]);
                value
                    .number()
                    .map_or_else(|| value.widened(), Code::integer)
            }
            Op::Less => {
                let [left, right] = self.pair(args);
                left.less(&right)
            }
            Op::Equal => {
                // Compilers see through `(a & 4) == 3`, and warn of it.
                let [left, right] = self.pair(args).map(|side| match side.precedence {
                    Precedence::Bits if side.text.contains(['&', '|']) => {
                        self.declare("bits", side)
                    }
                    _ => side,
                });
                left.equal(&right)
            }
            Op::Not => self.plain(&args[0]).negated(),

            Op::FloatBinary(operator) => self.float_binary_of(operator, args),
            Op::Max(NumberKind::Float) => self.float_binary_of(FloatBinary::Max, args),
            Op::Times(NumberKind::Float) => self.float_binary_of(FloatBinary::Mul, args),
            Op::FloatUnary(operator) => self.plain(&args[0]).float_unary(operator),
            Op::FloatTest(test) => {
                let [left, right] = self.pair(args);
                left.float_test(test, &right)
            }
            Op::ToFloat => self.plain(&args[0]).as_float(),
            Op::ToInteger(fault) => {
                let float = self.tested_float(&args[0], "fits_u64", fault, "real");
                Code::call("u64", Type::U64, &[&float])
            }
            Op::Amount(_) if args[0].op == Op::ToFloat => self.value(&args[0], name),
            Op::Amount(fault) => {
                self.tested_float(&args[0], "is_cost", fault, name.unwrap_or("cost"))
            }

            Op::List(ty) => self.list(args, ty.0),
            Op::Repeat => self.repeat(args),
            Op::Tuple => self.tuple(args),
            Op::Record(record) => self.record(&model.records[record.index()], args),
            Op::Field(member) => {
                let whole = self.plain(&args[0]);
                self.field(whole, member.position.expect("it is linked") as usize)
            }
            Op::Len => self.plain(&args[0]).len(),
            Op::Item(check) => self.item(args, check, name),
            Op::Slice(check) => self.slice(args, check),
            Op::Apply(callee) | Op::Call(_, callee) => self.call(model.callee(callee), args, name),

            Op::Series(index, degree, kind) => self.series(args, (index, degree, kind), name),
            Op::Loop(index, combine, kind) => self.run(args, (index, combine, kind), name),
            Op::While(fault, kind) => self.run_while(args, fault, kind),

            Op::Signed(_)
            | Op::Site(_)
            | Op::Written(_)
            | Op::Enter(_)
            | Op::Trip(_)
            | Op::Barrel(_)
            | Op::Max(NumberKind::Integer)
            | Op::Pending(_) => unreachable!("no linked estimator has {:?} here", node.op),
        }
    }

    /// The model's name for a variable.
    pub fn name_of(&self, var: Var) -> &'a str {
        let model: &'a Model = self.model;
        model
            .variables
            .get(var.index())
            .map_or("checked", |it| &it.name)
    }

    /// Writes a `let`, and then its body.
    pub fn bind<T>(&mut self, node: &Node, body: impl FnOnce(&mut Self, &Node) -> T) -> T {
        let (Op::Let(var) | Op::LetMut(var)) = node.op else {
            unreachable!("{node} binds nothing");
        };
        let name = self.name_of(var);
        let code = if node.op == Op::LetMut(var) {
            let ty = &self.model.variables[var.index()].ty;
            let value = self.value_as(&node.args[0], ty);
            let variable = self.variable(name, ty.clone());
            let spelling = self.spelling(ty);
            let text = format!(
                "{spelling} {} = {}",
                variable.text,
                value.initialiser(&spelling)
            );
            self.set(&variable, text);
            Code {
                is_mutable: true,
                ..variable
            }
        } else {
            let value = self.value(&node.args[0], Some(name));
            let value = self.settle(value, name);
            let stem = value.text.strip_suffix(".value").unwrap_or(&value.text);
            // A list of literals has no type until it is used.
            let is_named = match value.form {
                Form::Parts(_) => false,
                _ => stem.chars().all(is_in_name) && !value.is_mutable,
            };
            if var == Var::DISCARD || is_named {
                value
            } else {
                self.declare(name, value)
            }
        };
        self.with(var, code, |writer| body(writer, &node.args[1]))
    }

    fn store(&mut self, place: &Node, value: &Node) -> Code {
        let variable = self.variables[&place.variable()].clone();
        let target = self.value(place, None);
        let value = self.value_as(value, &target.ty);
        if value.text != target.text {
            self.set(&variable, format!("{} = {}", target.text, value.text));
        }
        self.effects.stores += 1;
        Code::integer(0)
    }

    /// What a node calls.
    pub fn callee_of(&self, node: &Node) -> Option<&'a Model> {
        let (Op::Apply(callee) | Op::Call(_, callee)) = node.op else {
            return None;
        };
        Some(self.model.callee(callee))
    }

    fn call(&mut self, callee: &Model, nodes: &[Node], name: Option<&str>) -> Code {
        let mut arguments = Vec::new();
        for (node, parameter) in nodes.iter().zip(&callee.parameters) {
            let argument = self.after(&mut arguments, |writer| match parameter.ty {
                Type::Number { .. } => writer.plain(node),
                // The result may be a view into this.
                _ if is_compound(&parameter.ty) && holds_view(callee.return_type()) => {
                    let argument = writer.value_as(node, &parameter.ty);
                    writer.lasting(argument)
                }
                _ => writer.value_as(node, &parameter.ty),
            });
            arguments.push(argument);
        }
        for (argument, parameter) in arguments.iter_mut().zip(&callee.parameters) {
            let message = message(callee, parameter.fault);
            *argument = self.fitted(
                argument.clone(),
                &parameter.ty,
                message,
                Some(&parameter.name),
            );
        }
        let function = &self.callees[callee];
        let (path, ty) = (
            format!("{DETAIL}::{}", function.name),
            callee.return_type().clone(),
        );
        let call = Code::call(&path, ty, &Vec::from_iter(&arguments)).within(function.range);
        if !function.may_fail {
            return call;
        }
        let result = self
            .variable(name.unwrap_or(&callee.name), call.ty)
            .within(call.range);
        self.set(
            &result,
            format!("const auto {} = {}", result.text, call.text),
        );
        let fault = format!("{}.fault", result.text);
        self.block
            .push(Statement::when(fault.clone(), Statement::Fail(fault)));
        self.effects.checks += 1;
        Code {
            text: format!("{}.value", result.text),
            ..result
        }
    }
}
