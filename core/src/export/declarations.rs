//! The types and constants of a header, which are declared as they are first mentioned.

use super::{
    names::Scope,
    support::{self, LIST},
    text::{self, docs, fingerprint, wrapped},
};
use crate::{
    Model, Value,
    description::{Field, Shared, Type, Variant},
};
use itertools::Itertools;

/// Something that callers name.
pub struct Declaration {
    pub name: String,
    pub text: String,
    /// A fingerprint of what it depends on beyond its text.
    pub meaning: u64,
}

/// The names in C++ of a struct or an enum.
struct Named {
    ty: Type,
    name: String,
    /// Those of its fields or variants.
    members: Vec<String>,
}

/// A constant that has been declared.
struct Known {
    /// The last part of its path.
    name: String,
    spelling: String,
    /// Its value as text, in which a NaN is equal to itself.
    value: String,
    declared: String,
}

/// What a header declares ahead of its functions.
pub struct Declarations {
    pub types: Vec<Declaration>,
    pub constants: Vec<Declaration>,
    /// Every name in the namespace.
    all: Scope,
    /// Those that code mentions with no qualifier, which no variable may hide.
    unqualified: Scope,
    named: Vec<Named>,
    known: Vec<Known>,
}

impl Default for Declarations {
    fn default() -> Self {
        Self {
            types: Vec::new(),
            constants: Vec::new(),
            all: Scope::with_support(),
            unqualified: Scope::with_support(),
            named: Vec::new(),
            known: Vec::new(),
        }
    }
}

/// The types of a struct's fields or of a tuple's parts.
pub fn part_types(ty: &Type) -> Vec<Type> {
    match ty {
        Type::Record { fields, .. } => fields.iter().map(|it| (*it.ty).clone()).collect(),
        Type::Tuple(parts) => parts.iter().map(|part| (**part).clone()).collect(),
        _ => Vec::new(),
    }
}

/// Whether a value of this type is too large to copy freely.
pub fn is_compound(ty: &Type) -> bool {
    matches!(
        ty,
        Type::Record { .. } | Type::Tuple(_) | Type::List { len: Some(_), .. }
    )
}

/// The braces of a struct, a tuple or an array, which is a struct around a C array.
pub fn braced(ty: &Type, parts: impl IntoIterator<Item = String>) -> String {
    let parts = parts.into_iter().join(", ");
    match ty {
        Type::List { .. } if !parts.is_empty() => format!("{{{{{parts}}}}}"),
        _ => format!("{{{parts}}}"),
    }
}

impl Declarations {
    /// A helper in an `impl` block becomes a free function.
    pub fn function_name(&mut self, model: &Model) -> String {
        let name = model.owner.iter().chain([&model.name]).join("_");
        self.all.take(&name)
    }

    pub fn checked_name(&mut self, function: &str) -> String {
        self.all.take(&format!("{function}_checked"))
    }

    /// Takes a name for a type, a constant or a table, that is not in this scope either.
    pub fn global_name(&mut self, wish: &str, scope: &Scope) -> String {
        let name = self.all.take_outside(wish, scope);
        self.unqualified.take(&name)
    }

    /// Takes a name for a variable or a field, that hides nothing.
    pub fn local_name(&self, scope: &mut Scope, wish: &str) -> String {
        scope.take_outside(wish, &self.unqualified)
    }

    /// Declares the types that a function takes and gives, so that they have the first choice of names.
    pub fn declare_types_of(&mut self, model: &Model) {
        let parameters = model.parameters.iter().map(|parameter| &parameter.ty);
        for ty in parameters.chain([model.return_type()]) {
            self.spelling(ty);
        }
    }

    /// How C++ writes a type.
    pub fn spelling(&mut self, ty: &Type) -> String {
        match ty {
            Type::Number { name: "usize", .. } => "std::size_t".to_owned(),
            Type::Number { name, .. } => {
                // A literal that has no type of its own is as wide as any number in a model.
                format!("std::uint{}_t", name.strip_prefix('u').unwrap_or("64"))
            }
            Type::Bool => "bool".to_owned(),
            Type::Float => "double".to_owned(),
            Type::Float32 => "float".to_owned(),
            Type::Text => "std::string_view".to_owned(),
            Type::Enum { .. } | Type::Record { .. } => self.named(ty).name.clone(),
            Type::List {
                item,
                len: Some(len),
            } => format!("std::array<{}, {len}>", self.spelling(item)),
            Type::List { item, len: None } => {
                self.declare_once(LIST, || support::list().trim().lines().join("\n") + "\n");
                format!("{LIST}<{}>", self.spelling(item))
            }
            Type::Tuple(parts) => {
                let name = format!("Tuple{}", parts.len());
                self.declare_once(&name, || tuple(&name, parts.len()));
                format!(
                    "{name}<{}>",
                    parts.iter().map(|it| self.spelling(it)).join(", ")
                )
            }
        }
    }

    /// How C++ writes the type of a parameter.
    pub fn passed(&mut self, ty: &Type) -> String {
        match is_compound(ty) {
            true => format!("const {}&", self.spelling(ty)),
            false => self.spelling(ty),
        }
    }

    /// The name of a field of a struct or a tuple.
    pub fn field(&mut self, ty: &Type, position: usize) -> String {
        match ty {
            Type::Tuple(_) => format!("_{position}"),
            _ => self.named(ty).members[position].clone(),
        }
    }

    fn declare_once(&mut self, name: &str, text: impl FnOnce() -> String) {
        if self.types.iter().all(|known| known.name != name) {
            self.declare_type(name, text());
        }
    }

    fn declare_type(&mut self, name: &str, text: String) {
        let name = name.to_owned();
        self.types.push(Declaration {
            name,
            text,
            meaning: 0,
        });
    }

    fn named(&mut self, ty: &Type) -> &Named {
        if let Some(position) = self.named.iter().position(|named| named.ty == *ty) {
            return &self.named[position];
        }
        let name = self.global_name(&ty.to_string(), &Scope::default());
        let (own_docs, (members, text)) = match ty {
            Type::Enum { docs, variants, .. } => (docs, enumeration(&name, variants)),
            Type::Record { docs, fields, .. } => (docs, self.structure(&name, fields)),
            _ => unreachable!("`{ty}` has no name"),
        };
        self.declare_type(&name, docs("", own_docs) + &text);
        let position = self.named.len();
        self.named.push(Named {
            ty: ty.clone(),
            name,
            members,
        });
        if let Type::Record { presets, .. } = ty {
            for (name, value) in presets.all() {
                self.constant(name, ty, &value, "");
            }
        }
        &self.named[position]
    }

    fn structure(&mut self, name: &str, fields: &[Field]) -> (Vec<String>, String) {
        let spellings: Vec<_> = fields.iter().map(|it| self.spelling(&it.ty)).collect();
        // A field may not hide a type that its struct mentions.
        let mut scope = Scope::default();
        for word in spellings
            .iter()
            .flat_map(|it| text::identifiers(it))
            .chain([name])
            .unique()
        {
            scope.take(word);
        }
        let (mut members, mut text) = (Vec::new(), format!("struct {name} {{\n"));
        for (field, spelling) in fields.iter().zip(&spellings) {
            let member = scope.take(&field.name);
            text += &format!("{}  {spelling} {member};\n", docs("  ", &field.docs));
            members.push(member);
        }
        (members, text + "};\n")
    }

    /// How C++ writes a constant or a variant. `user` tells it from another of the same name.
    pub fn constant(&mut self, path: &str, ty: &Type, value: &Value, user: &str) -> String {
        let mut segments = path.rsplit("::").map(str::trim);
        let (name, owner) = (segments.next().unwrap_or(path), segments.next());
        if matches!(value, Value::Variant(it) if it.name.trim_start_matches("r#") == name.trim_start_matches("r#"))
        {
            return self.literal(ty, value, name);
        }
        let ty = &stored(ty, value);
        let (spelling, shown) = (self.spelling(ty), value.to_string());
        let is_it = |it: &&Known| it.name == name && it.spelling == spelling && it.value == shown;
        if let Some(known) = self.known.iter().find(is_it) {
            return known.declared.clone();
        }
        let is_of_number = owner.is_some_and(|owner| owner == ty.to_string() && !is_compound(ty));
        let wish = match is_of_number || self.all.has(name) {
            true => format!(
                "{}_{name}",
                owner.filter(|&it| it != "Self").unwrap_or(user)
            ),
            false => name.to_owned(),
        };
        let declared = self.declare_constant(&wish, ty, value);
        self.known.push(Known {
            name: name.to_owned(),
            spelling,
            value: shown,
            declared: declared.clone(),
        });
        declared
    }

    fn declare_constant(&mut self, wish: &str, ty: &Type, value: &Value) -> String {
        let name = self.global_name(wish, &Scope::default());
        let (spelling, literal) = (self.spelling(ty), self.literal(ty, value, &name));
        self.constants.push(Declaration {
            text: wrapped(
                0,
                &format!("inline constexpr {spelling} {name} = {literal};"),
            ),
            name: name.clone(),
            meaning: fingerprint(&value.to_string()),
        });
        name
    }

    /// A part of the constant `whole`. The items of a view become a constant of their own.
    fn literal(&mut self, ty: &Type, value: &Value, whole: &str) -> String {
        match (ty, value) {
            (_, Value::Number(number)) => text::integer(*number),
            (_, Value::Bool(flag)) => flag.to_string(),
            (Type::Float32, Value::Float(float)) => format!("float({})", text::float(*float)),
            (_, Value::Float(float)) => text::float(*float),
            (_, Value::Text(string)) => text::quoted(string),
            (Type::Enum { variants, .. }, Value::Variant(variant)) => {
                let position = variants.iter().position(|it| it.number == variant.number);
                let Named { name, members, .. } = self.named(ty);
                format!("{name}::{}", members[position.expect("it is of its type")])
            }
            (Type::List { len: None, .. }, _) => {
                self.declare_constant(&format!("{whole}_items"), &stored(ty, value), value)
            }
            (Type::List { item, .. }, _) => braced(
                ty,
                value.parts().iter().map(|it| self.literal(item, it, whole)),
            ),
            _ => {
                let parts = part_types(ty).into_iter().zip(value.parts());
                braced(ty, parts.map(|(ty, part)| self.literal(&ty, part, whole)))
            }
        }
    }
}

/// The type that holds a constant: an array, where Rust has a slice.
pub fn stored(ty: &Type, value: &Value) -> Type {
    match ty {
        Type::List { item, len: None } => Type::List {
            item: item.clone(),
            len: Some(value.parts().len()),
        },
        _ => ty.clone(),
    }
}

fn enumeration(name: &str, variants: &[Shared<Variant>]) -> (Vec<String>, String) {
    let is_small = variants.iter().all(|it| u8::try_from(it.number).is_ok());
    let mut text = format!(
        "enum class {name} : std::uint{}_t {{\n",
        if is_small { 8 } else { 64 }
    );
    let is_counted = (0..)
        .zip(variants)
        .all(|(position, it)| it.number == position);
    let (mut scope, mut members) = (Scope::default(), Vec::new());
    for variant in variants {
        let member = scope.take(&variant.name);
        text += &format!("{}  {member}", docs("  ", &variant.docs));
        if !is_counted {
            text += &format!(" = {}", text::integer(variant.number));
        }
        text += ",\n";
        members.push(member);
    }
    (members, text + "};\n")
}

/// C++17 cannot assign to a `std::tuple` in a constant.
fn tuple(name: &str, len: usize) -> String {
    let types = (0..len).map(|at| format!("class T{at}")).join(", ");
    let types = if len == 0 { "class..." } else { &types };
    let fields = String::from_iter((0..len).map(|at| format!("  T{at} _{at};\n")));
    format!("/// A tuple of {len}.\ntemplate <{types}>\nstruct {name} {{\n{fields}}};\n")
}
