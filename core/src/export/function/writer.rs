//! The state of a function that is being written: its statements, its names, and what is known.

use super::{
    Exported,
    code::{Code, Storage},
    conditions::Fact,
    statement::{Block, Statement},
};
use crate::{
    Model,
    description::{FaultId, Type, Var},
    export::{
        declarations::{Declarations, is_compound, stored},
        names::Scope,
        text::quoted,
    },
};
use std::collections::HashMap;

/// How many statements so far cannot change places with what came before them.
#[derive(Clone, Copy, Default)]
pub struct Effects {
    /// Checks other than that of the total's overflow.
    pub checks: usize,
    pub stores: usize,
}

/// All that a writer has made.
pub struct Written {
    /// The names and declarations of constant lists.
    pub tables: Vec<(String, String)>,
    pub body: Block,
    /// What each variable would rather be called.
    pub wishes: HashMap<String, String>,
    /// The values of its constants, and the meanings of its callees.
    pub depends_on: String,
}

pub struct Writer<'a> {
    pub model: &'a Model,
    name: &'a str,
    pub declarations: &'a mut Declarations,
    pub callees: &'a HashMap<Model, Exported>,
    pub variables: HashMap<Var, Code>,
    /// Each of the model's constants.
    pub constants: Vec<Code>,
    /// The innermost block.
    pub block: Block,
    pub effects: Effects,
    /// The declarations of variables that must outlive the block that sets them.
    lasting: Block,
    /// The names and declarations of constant lists.
    tables: Vec<(String, String)>,
    scope: Scope,
    /// What each variable would rather be called.
    wishes: HashMap<String, String>,
    /// How many blocks are around this place.
    depth: usize,
    facts: Vec<Fact>,
    /// Expressions that a variable in scope holds already.
    held: Vec<(String, Code)>,
}

impl<'a> Writer<'a> {
    pub fn new(
        model: &'a Model,
        name: &'a str,
        declarations: &'a mut Declarations,
        callees: &'a HashMap<Model, Exported>,
    ) -> Self {
        // Types and constants come first, so that no variable hides one.
        let constants = model.constants.iter().map(|constant| {
            let text = declarations.constant(&constant.name, &constant.ty, &constant.value, name);
            Code::new(text, stored(&constant.ty, &constant.value))
                .within(super::compound::range_in(&constant.value))
                .kept(Storage::Lasting)
        });
        let constants = constants.collect();
        for record in &model.records {
            declarations.spelling(&model.types[record.ty.index()]);
        }
        Self {
            model,
            name,
            declarations,
            callees,
            constants,
            variables: HashMap::new(),
            block: Vec::new(),
            effects: Effects::default(),
            lasting: Vec::new(),
            tables: Vec::new(),
            scope: Scope::default(),
            wishes: HashMap::new(),
            depth: 0,
            facts: Vec::new(),
            held: Vec::new(),
        }
    }

    pub fn finish(mut self) -> Written {
        let constants = self
            .model
            .constants
            .iter()
            .map(|it| format!("{} ", it.value));
        let callees = self.model.estimator.walk().filter_map(|node| {
            let callee = self.callees.get(self.callee_of(node)?)?;
            Some(format!("{} ", callee.meaning))
        });
        let depends_on = constants.chain(callees).collect();
        self.lasting.append(&mut self.block);
        Written {
            tables: self.tables,
            body: self.lasting,
            wishes: self.wishes,
            depends_on,
        }
    }

    /// A name that nothing else in the function has.
    pub fn fresh(&mut self, wish: &str) -> String {
        let name = self.declarations.local_name(&mut self.scope, wish);
        self.wishes.insert(name.clone(), wish.to_owned());
        name
    }

    /// How a function's body writes a type.
    pub fn spelling(&mut self, ty: &Type) -> String {
        self.declarations
            .spelling(ty)
            .replace("std::uint64_t", "u64")
    }

    /// Writes an inner block. What it learns does not hold outside it.
    pub fn inner<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> (Block, T) {
        let (outer, facts, held) = (
            std::mem::take(&mut self.block),
            self.facts.len(),
            self.held.len(),
        );
        self.depth += 1;
        let result = write(self);
        self.depth -= 1;
        self.facts.truncate(facts);
        self.held.truncate(held);
        (std::mem::replace(&mut self.block, outer), result)
    }

    /// Writes with a variable of the model bound.
    pub fn with<T>(&mut self, var: Var, code: Code, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.variables.insert(var, code);
        let result = write(self);
        self.variables.extend(outer.map(|outer| (var, outer)));
        result
    }

    /// Writes what Rust evaluates after some expressions. Where the order matters, they are first
    /// checked or copied.
    pub fn after<T>(&mut self, earlier: &mut [Code], write: impl FnOnce(&mut Self) -> T) -> T {
        let (mark, before) = (self.block.len(), self.effects);
        let result = write(self);
        let later = self.block.split_off(mark);
        for code in earlier {
            if self.effects.stores > before.stores && code.is_mutable {
                *code = self.declare("before", code.clone());
            }
            if self.effects.checks > before.checks {
                *code = self.settle(code.clone(), "subtotal");
            }
        }
        self.block.extend(later);
        result
    }

    /// Takes a condition to hold for the rest of the block.
    pub fn assume(&mut self, test: &Code) {
        self.facts.extend(test.implications());
    }

    /// The expression with all that is known of it here, or the variable that holds it.
    pub fn refined(&self, mut code: Code) -> Code {
        if code.is_mutable || code.is_literal() || code.may_overflow {
            return code;
        }
        let text = code.text.clone();
        if let Some((_, variable)) = self.held.iter().rfind(|(own, _)| *own == text) {
            code = variable.clone().within(code.range);
        }
        let name = code.text.clone();
        let facts = self
            .facts
            .iter()
            .filter(|(own, _)| *own == text || *own == name);
        let code = facts.fold(code, |code, (_, range)| code.within(*range));
        match (&code.ty, code.outcome()) {
            (Type::Bool, Some(outcome)) => Code::flag(outcome),
            _ => code,
        }
    }

    /// The message of one of this function's faults.
    pub fn message(&self, fault: FaultId) -> String {
        message(self.model, fault)
    }

    /// Returns a fault if a condition holds.
    pub fn fail_if(&mut self, test: Code, message: String) {
        let test = self.refined(test);
        let failure = Statement::Fail(message);
        match test.outcome() {
            Some(false) => return,
            Some(true) => self.block.push(failure),
            None => self.block.push(Statement::when(test.text.clone(), failure)),
        }
        self.effects.checks += 1;
        self.assume(&test.negated());
    }

    /// A plain value, after a check that the total has not overflowed.
    pub fn settle(&mut self, code: Code, wish: &str) -> Code {
        self.settle_as(code, wish, FaultId::TOTAL)
    }

    /// The same, for any fault.
    pub fn settle_as(&mut self, code: Code, wish: &str, fault: FaultId) -> Code {
        if !code.may_overflow {
            return code;
        }
        let checked = self.simple(wish, code);
        let failure = Statement::Fail(self.message(fault));
        self.block.push(Statement::when(
            format!("{}.overflows", checked.text),
            failure,
        ));
        self.effects.checks += usize::from(fault != FaultId::TOTAL);
        Code {
            text: format!("{}.value", checked.text),
            may_overflow: false,
            ..checked
        }
    }

    /// The expression if it is cheap to repeat, and else a variable that holds it.
    pub fn simple(&mut self, wish: &str, code: Code) -> Code {
        if code.is_simple() {
            code
        } else {
            self.declare(wish, code)
        }
    }

    /// A variable of this block, which is not declared yet.
    pub fn variable(&mut self, wish: &str, ty: Type) -> Code {
        let storage = if self.depth == 0 {
            Storage::Lasting
        } else {
            Storage::Block
        };
        Code::new(self.fresh(wish), ty).kept(storage)
    }

    /// Adds a statement that only declares or assigns to a variable.
    pub fn set(&mut self, variable: &Code, text: String) {
        let variable = variable.text.clone();
        self.block.push(Statement::Set { variable, text });
    }

    /// A variable that holds the expression's value from here on.
    pub fn declare(&mut self, wish: &str, code: Code) -> Code {
        let code = self.written(code, wish);
        let ty = if code.is_integer() {
            Type::U64
        } else {
            code.ty.clone()
        };
        let mut variable = self.variable(wish, ty).within(code.range);
        variable.may_overflow = code.may_overflow;
        variable.is_one_bit = code.is_one_bit;
        let mut spelling = match code.may_overflow {
            true => "Checked".to_owned(),
            false => self.spelling(&variable.ty),
        };
        if is_compound(&code.ty) && code.storage != Storage::Temporary && !code.is_mutable {
            spelling.push('&');
            variable.storage = code.storage;
        }
        let value = code.initialiser(&spelling);
        self.set(
            &variable,
            format!("const {spelling} {} = {value}", variable.text),
        );
        if !code.is_mutable && !code.may_overflow && !code.is_literal() {
            self.held.push((code.text, variable.clone()));
        }
        variable
    }

    /// The same value, where a view of it stays good to the end of the function.
    pub fn lasting(&mut self, code: Code) -> Code {
        let code = self.written(code, "items");
        if code.storage == Storage::Lasting {
            return code;
        }
        let variable = self.variable("items", code.ty.clone()).within(code.range);
        let (spelling, name) = (self.spelling(&code.ty), &variable.text);
        self.lasting.push(Statement::Set {
            variable: name.clone(),
            text: format!("{spelling} {name}{{}}"),
        });
        self.set(&variable, format!("{name} = {}", code.text));
        variable.kept(Storage::Lasting)
    }

    /// A constant ahead of the function, which holds a list of literals.
    pub fn table(&mut self, wish: &str, ty: &Type, braces: &str) -> Code {
        let name = format!("{}_{wish}", self.name);
        let name = self.declarations.global_name(&name, &self.scope);
        let text = format!("inline constexpr {} {name} = {braces};", self.spelling(ty));
        self.tables.push((name.clone(), text));
        Code::new(name, ty.clone()).kept(Storage::Lasting)
    }
}

/// The message of a fault as `Error` shows it, as a literal.
pub fn message(model: &Model, fault: FaultId) -> String {
    quoted(&format!(
        "{}: {}",
        model.name,
        model.faults[fault.index()].reason
    ))
}
