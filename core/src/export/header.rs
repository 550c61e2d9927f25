//! Puts a header together.
//!
//! Two headers may meet in one file or one program, and in one namespace. So all but the types of a
//! header are in an inline namespace that is named for its contents, and whatever callers name has a
//! guard that is named for its meaning. What two headers agree on is then declared once, and what
//! they do not agree on stays apart.

use super::{
    CppHeader, ExportError,
    declarations::{Declaration, Declarations},
    function::{self, Exported},
    names::{DETAIL, Scope},
    support,
    text::{comment, docs, fingerprint, identifiers, wrapped},
};
use crate::{
    Model,
    description::{Op, Role},
};
use itertools::Itertools;
use std::collections::HashMap;

const SOURCE: &str = "// Source:";
const COMMAND: &str = "// Command:";

const USAGE: &str = "\
// Outside its domain, `name(..)` throws `std::domain_error`, or aborts if there are no exceptions.
// `name_checked(..)` gives `std::nullopt` instead. Both are at the end of this file.
";

const EXACT_FLOATS: &str = "\
#ifdef __FAST_MATH__
#error \"These models check for NaN and infinity: compile this file without -ffast-math.\"
#endif
";

/// Whether a line says where a header came from.
pub fn is_note(line: &str) -> bool {
    line.starts_with(SOURCE) || line.starts_with(COMMAND)
}

/// The header of some models.
pub fn write(
    models: &[Model],
    namespace: &str,
    command: Option<&str>,
) -> Result<String, ExportError> {
    let mut order = Vec::new();
    for model in models {
        add_after_callees(model, &mut Vec::new(), &mut order)?;
    }
    let mut declarations = Declarations::default();
    // Those that were asked for have the first choice of names.
    let mut names: HashMap<_, _> = (models.iter().chain(&order).unique())
        .map(|model| (model, declarations.function_name(model)))
        .collect();
    for model in &order {
        declarations.declare_types_of(model);
    }

    let (mut exported, mut functions, mut interface) = (HashMap::new(), Vec::new(), Vec::new());
    for model in &order {
        let name = names.remove(model).expect("each has a name");
        let (function, text) = function::write(model, name, &mut declarations, &exported);
        if models.contains(model) || model.role == Role::Helper {
            interface.push(wrappers(model, &function, &mut declarations));
        }
        exported.insert(model.clone(), function);
        functions.push(text);
    }

    let body = body(namespace, &declarations, &functions.join("\n"), &interface);
    let includes = support::includes(&body).into_iter();
    let includes = String::from_iter(includes.map(|header| format!("#include <{header}>\n")));
    let has_floats = identifiers(&functions.concat()).contains("double");
    let body = [&*includes]
        .into_iter()
        .chain(has_floats.then_some(EXACT_FLOATS))
        .chain([&*body])
        .join("\n");

    let files = order.iter().map(|model| &*model.file).sorted().dedup();
    let notes = files.map(|file| comment(SOURCE, file));
    let notes = String::from_iter(notes.chain(command.map(|it| comment(COMMAND, it))));
    let (opening, guard) = (CppHeader::OPENING, guard("HEADER", &body));
    Ok(format!(
        "{opening} Change the models, and not this file.\n{notes}//\n{USAGE}\n\
         #ifndef {guard}\n#define {guard}\n\n{body}\n#endif  // {guard}\n"
    ))
}

fn add_after_callees(
    model: &Model,
    callers: &mut Vec<String>,
    order: &mut Vec<Model>,
) -> Result<(), ExportError> {
    if model.role == Role::Opaque {
        return Err(ExportError::Opaque {
            function: model.name.clone(),
            callers: std::mem::take(callers),
        });
    }
    if !order.contains(model) {
        callers.push(model.name.clone());
        for node in model.estimator.walk() {
            if let Op::Apply(callee) | Op::Call(_, callee) = node.op {
                add_after_callees(model.callee(callee), callers, order)?;
            }
        }
        callers.pop();
        order.push(model.clone());
    }
    Ok(())
}

/// The namespace, and all that is in it.
fn body(
    namespace: &str,
    declarations: &Declarations,
    functions: &str,
    interface: &[Declaration],
) -> String {
    let guarded = |all: &[Declaration]| {
        let each = all.iter().map(
            |Declaration {
                 name,
                 text,
                 meaning,
             }| {
                let guard = guard(name, &format!("{namespace} {meaning} {text}"));
                format!("#ifndef {guard}\n#define {guard}\n{text}#endif\n\n")
            },
        );
        String::from_iter(each)
    };
    let (types, constants) = (
        guarded(&declarations.types),
        guarded(&declarations.constants),
    );
    let interface = guarded(interface);
    let support = support::needed_by(
        &(functions.to_owned() + &interface.replace(&format!("{DETAIL}::"), "")),
    )
    .into_iter();
    let support = String::from_iter(support.map(|piece| piece.trim().lines().join("\n") + "\n\n"));
    let own = format!(
        "{constants}namespace {DETAIL} {{\n\n{support}{functions}\n}}  // namespace {DETAIL}\n\n{interface}"
    );
    let inner = format!("header_{:016x}", fingerprint(&[&*types, &own].concat()));
    format!(
        "namespace {namespace} {{\n\n{types}// This keeps the rest apart from other exported headers.\n\
         inline namespace {inner} {{\n\n{own}}}  // namespace {inner}\n}}  // namespace {namespace}\n"
    )
}

fn guard(name: &str, meaning: &str) -> String {
    let words = name.split(|sign: char| !sign.is_ascii_alphanumeric());
    let words = words.filter(|word| !word.is_empty());
    let name = String::from_iter(words.map(|word| word.to_ascii_uppercase() + "_"));
    format!("CYCLECAST_{name}{:016X}", fingerprint(meaning))
}

/// `name` and `name_checked`.
fn wrappers(model: &Model, function: &Exported, declarations: &mut Declarations) -> Declaration {
    let name = &function.name;
    let checked = declarations.checked_name(name);
    let mut scope = Scope::default();
    let (parameters, arguments): (Vec<_>, Vec<_>) = (model.parameters.iter())
        .map(|parameter| {
            let name = declarations.local_name(&mut scope, &parameter.name);
            (
                format!("{} {name}", declarations.passed(&parameter.ty)),
                name,
            )
        })
        .unzip();
    let (parameters, returns) = (
        parameters.join(", "),
        declarations.spelling(model.return_type()),
    );
    let call = format!("{DETAIL}::{name}({})", arguments.join(", "));
    let [value, optional] = ["or_throw", "or_nullopt"].map(|adapter| match function.may_fail {
        true => format!("return {DETAIL}::{adapter}({call});"),
        false => format!("return {call};"),
    });

    let mut own_docs = model.docs.clone();
    if model.role == Role::Model {
        own_docs += &format!("\n\n@return The cost in {}.", model.unit);
    }
    let specifier = function::specifier(model);
    let text = [
        docs("", &own_docs),
        wrapped(0, &format!("{specifier} {returns} {name}({parameters}) {{")),
        wrapped(2, &value),
        format!("}}\n\n/// `{name}`, or nothing outside its domain.\n"),
        wrapped(
            0,
            &format!("{specifier} std::optional<{returns}> {checked}({parameters}) noexcept {{"),
        ),
        wrapped(2, &optional),
        "}\n".to_owned(),
    ];
    Declaration {
        name: name.clone(),
        text: text.concat(),
        meaning: function.meaning,
    }
}
