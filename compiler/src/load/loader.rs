//! The state of one load: the scopes, their items, and what has been worked out about each.

use super::{
    BuiltIns, Reader, User, Written,
    cfg::Configuration,
    limits::MAX_WAITING,
    outside::Table,
    problem::{Outcome, Problem},
    source::File,
};
use cyclecast_ir::{Model, Role, Type, Value};
use proc_macro2::{Span, TokenStream};
use std::{
    collections::HashMap,
    ops::{Index, IndexMut},
    path::PathBuf,
    rc::Rc,
};
use syn::Ident;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ScopeId(usize);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ItemId(usize);

pub struct Loader<'a> {
    pub reader: Reader<'a>,
    pub built_in: Table,
    pub configuration: Configuration,
    pub files: Vec<PathBuf>,
    pub bytes: usize,
    /// The crates that a path may start with, other than `cyclecast` and Rust's own.
    pub crates: HashMap<String, ScopeId>,
    scopes: Vec<Scope>,
    items: Vec<Item>,
    /// Each `impl` block's scope, and its type as it is written.
    pub impls: Vec<(ScopeId, syn::Type)>,
    /// The `impl` blocks of each struct and enum.
    pub impls_of: HashMap<ItemId, Vec<ScopeId>>,
    /// The declaration of each struct and enum, by the address of its fields or variants.
    pub declarations: HashMap<*const (), (ItemId, Type)>,
    /// The imports that are being followed.
    pub following: Vec<Rc<Import>>,
    pub lookups: u64,
    /// The items that are being worked out, each waiting for the next, and their weight in all.
    waiting: Vec<ItemId>,
    pub waiting_weight: usize,
    pub types: HashMap<ItemId, Outcome<SizedType>>,
    pub constants: HashMap<ItemId, Outcome<Rc<Evaluated>>>,
    pub functions: HashMap<ItemId, Outcome<Rc<Linked>>>,
    /// The steps that constants have taken.
    pub steps: u64,
    /// What names each constant.
    pub users: HashMap<ItemId, Vec<User>>,
    /// What is wrong whoever needs it.
    pub problems: Vec<Problem>,
}

/// A module, an `impl` block or the body of a function.
pub struct Scope {
    pub kind: ScopeKind,
    pub file: Rc<File>,
    /// What the paths of its items start with, such as `kernels::`.
    pub prefix: String,
    pub parent: Option<ScopeId>,
    pub names: HashMap<String, Vec<Binding>>,
    pub globs: Vec<Glob>,
    /// Whether it may have names that the loader cannot see, from a macro or another crate.
    pub is_partial: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ScopeKind {
    Module,
    Body,
    Impl {
        owner: Option<ItemId>,
        is_of_trait: bool,
    },
}

/// What gives a name its meaning in a scope.
#[derive(Clone)]
pub struct Binding {
    pub target: Target,
    /// The scope within which it can be named, or none if it is `pub`.
    pub visible_in: Option<ScopeId>,
}

#[derive(Clone)]
pub enum Target {
    Item(ItemId),
    Module(ScopeId),
    Import(Rc<Import>),
}

/// The path of a `use`.
pub struct Import {
    pub is_absolute: bool,
    pub segments: Vec<Ident>,
}

/// A `use path::*`.
pub struct Glob {
    pub import: Rc<Import>,
    pub visible_in: Option<ScopeId>,
    /// What the path means, once that is known.
    pub source: Option<Meaning>,
}

/// What a path means.
#[derive(Clone, PartialEq)]
pub enum Meaning {
    Module(ScopeId),
    Item(ItemId),
    /// A variant of an enum, by its position.
    Variant(ItemId, usize),
    /// A part of `std` or `cyclecast`, by its whole path.
    Outside(String),
}

pub struct Item {
    pub name: Ident,
    pub scope: ScopeId,
    pub kind: ItemKind,
}

#[derive(Clone)]
pub enum ItemKind {
    Struct(Rc<syn::ItemStruct>),
    Enum(Rc<syn::ItemEnum>),
    Alias(Rc<syn::ItemType>),
    /// A `const` or a `static`.
    Constant(Rc<(syn::Type, syn::Expr)>),
    Function(Rc<Source>),
    /// A trait or a union, which no model can use.
    OtherType,
}

/// A function as it is written.
pub struct Source {
    /// It has none if it is plain Rust.
    pub role: Option<Role>,
    pub is_const: bool,
    /// What its attribute has in brackets.
    pub options: TokenStream,
    /// The function, or its `impl` block with nothing else in it. Compiling takes it.
    pub syntax: std::cell::Cell<Option<Box<syn::Item>>>,
}

/// A type, and how large it is with every struct in it written out.
#[derive(Clone)]
pub struct SizedType {
    pub ty: Type,
    pub depth: usize,
    pub parts: usize,
    /// Whether each struct and enum in it derives `Param`.
    pub is_param: bool,
}

/// A constant's value, and where its parts are written.
pub struct Evaluated {
    pub ty: Type,
    pub value: Value,
    pub written: Vec<(Written, Origin)>,
}

/// Where a part of a constant gets its value.
pub enum Origin {
    /// From its own text, or from outside the files.
    Spelt,
    /// From another constant, which it merely names.
    Constant(ItemId),
    Computed(Linked),
}

/// A function that is ready to run, and what its callers must know.
pub struct Linked {
    pub model: Model,
    /// Whether it, or a model whose cost it adds, has a `#[barrel]`.
    pub has_barrel: bool,
    /// How deep its operations nest, through its calls.
    pub depth: usize,
    /// Why it cannot run after all, which is that it leads to an opaque function.
    pub obstacle: Option<Problem>,
    /// The declaration of each of its constants.
    pub origins: Vec<Option<ItemId>>,
}

impl Scope {
    pub fn new(file: Rc<File>, prefix: String, parent: Option<ScopeId>) -> Self {
        Self {
            kind: ScopeKind::Module,
            file,
            prefix,
            parent,
            names: HashMap::new(),
            globs: Vec::new(),
            is_partial: false,
        }
    }
}

impl<'a> Loader<'a> {
    pub fn new(reader: Reader<'a>, built_ins: BuiltIns) -> Self {
        Self {
            reader,
            built_in: Table::new(built_ins),
            configuration: Configuration::default(),
            files: Vec::new(),
            bytes: 0,
            crates: HashMap::new(),
            scopes: Vec::new(),
            items: Vec::new(),
            impls: Vec::new(),
            impls_of: HashMap::new(),
            declarations: HashMap::new(),
            following: Vec::new(),
            lookups: 0,
            waiting: Vec::new(),
            waiting_weight: 0,
            types: HashMap::new(),
            constants: HashMap::new(),
            functions: HashMap::new(),
            steps: 0,
            users: HashMap::new(),
            problems: Vec::new(),
        }
    }

    pub fn add_scope(&mut self, scope: Scope) -> ScopeId {
        self.scopes.push(scope);
        ScopeId(self.scopes.len() - 1)
    }

    /// A scope inside another, whose items' paths go through `name`.
    pub fn add_inner_scope(&mut self, outer: ScopeId, kind: ScopeKind, name: &str) -> ScopeId {
        let prefix = format!("{}{name}::", self[outer].prefix);
        let scope = Scope::new(self[outer].file.clone(), prefix, Some(outer));
        self.add_scope(Scope { kind, ..scope })
    }

    pub fn add_item(&mut self, item: Item) -> ItemId {
        self.items.push(item);
        ItemId(self.items.len() - 1)
    }

    pub fn scope_ids(&self) -> impl Iterator<Item = ScopeId> + use<> {
        (0..self.scopes.len()).map(ScopeId)
    }

    /// The items so far, in source order.
    pub fn item_ids(&self) -> impl Iterator<Item = ItemId> + use<> {
        (0..self.items.len()).map(ItemId)
    }

    /// A scope and those around it, from the inside out.
    pub fn ancestry(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self[scope].parent)
    }

    /// The path of an item from the root of its crate.
    pub fn path_of(&self, item: ItemId) -> String {
        let Item { name, scope, .. } = &self[item];
        format!("{}{}", self[*scope].prefix, syn::ext::IdentExt::unraw(name))
    }

    pub fn mistake(&self, scope: ScopeId, span: Span, message: impl Into<String>) -> Problem {
        self[scope].file.mistake(span, message)
    }

    /// A mistake at the name of an item.
    pub fn mistake_in(&self, item: ItemId, message: impl Into<String>) -> Problem {
        self.mistake(self[item].scope, self[item].name.span(), message)
    }

    pub fn report<T>(&mut self, outcome: Outcome<T>) -> Option<T> {
        outcome.map_err(|problem| self.problems.push(problem)).ok()
    }

    /// The item that is being worked out.
    pub fn current(&self) -> Option<ItemId> {
        self.waiting.last().copied()
    }

    /// Works something out about an item, unless that waits for itself.
    pub fn working_on<T>(
        &mut self,
        item: ItemId,
        work: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<T> {
        if let Some(start) = self.waiting.iter().position(|&other| other == item) {
            let names = self.waiting[start..]
                .iter()
                .chain([&item])
                .map(|&it| format!("`{}`", self[it].name));
            let message = format!(
                "`{}` is defined by itself: {}",
                self[item].name,
                names.collect::<Vec<_>>().join(" needs ")
            );
            return Err(self.mistake_in(item, message));
        }
        if self.waiting_weight >= MAX_WAITING {
            let message = "too many definitions each wait for the next: put this one before those that use it";
            return Err(self.mistake_in(item, message).doubted());
        }
        self.waiting.push(item);
        self.waiting_weight += 1;
        let outcome = work(self);
        self.waiting_weight -= 1;
        self.waiting.pop();
        outcome
    }
}

impl Index<ScopeId> for Loader<'_> {
    type Output = Scope;

    fn index(&self, scope: ScopeId) -> &Scope {
        &self.scopes[scope.0]
    }
}

impl IndexMut<ScopeId> for Loader<'_> {
    fn index_mut(&mut self, scope: ScopeId) -> &mut Scope {
        &mut self.scopes[scope.0]
    }
}

impl Index<ItemId> for Loader<'_> {
    type Output = Item;

    fn index(&self, item: ItemId) -> &Item {
        &self.items[item.0]
    }
}
