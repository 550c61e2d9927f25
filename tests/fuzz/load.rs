//! Any text gives models that can be evaluated, or mistakes that can be shown. A NUL starts the file
//! that every `mod` finds.
//!
//! Run it with `--no-cfg-fuzzing`, or `proc_macro2` keeps no places.

#![no_main]

use cyclecast::{
    Value,
    description::{
        Type,
        eval::{MAX_STEPS, Machine},
    },
    load::Library,
};
use std::{io, path::Path};

/// A small value of a type, if it has one.
fn example(ty: &Type) -> Option<Value> {
    Some(match ty {
        Type::Number { .. } => Value::Number(3),
        Type::Bool => Value::Bool(true),
        Type::Float | Type::Float32 => Value::Float(1.5),
        Type::Text => Value::Text("".into()),
        Type::Enum { variants, .. } => Value::Variant(variants.last()?.clone()),
        Type::Record { fields, .. } => {
            let parts = fields.iter().map(|field| example(&field.ty));
            Value::Record(fields.clone(), parts.collect::<Option<_>>()?)
        }
        Type::List { item, len } => {
            let len = Some(len.unwrap_or(2)).filter(|&len| len < 100)?;
            Value::List(vec![example(item)?; len].into())
        }
        Type::Tuple(parts) => {
            Value::List(parts.iter().map(|it| example(it)).collect::<Option<_>>()?)
        }
    })
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (root, module) = text.split_once('\0').unwrap_or((text, ""));
    let reader = |path: &Path| match path {
        _ if path == "lib.rs" => Ok(root.to_owned()),
        _ if path.ends_with("mod.rs") => Err(io::ErrorKind::NotFound.into()),
        _ => Ok(module.to_owned()),
    };
    let library = match Library::read("lib.rs", &reader) {
        Ok(library) => library,
        Err(error) => return assert!(error.to_string().contains(".rs:")),
    };
    let mut machine = Machine::<()>::default();
    for (_, model) in library.models().chain(library.helpers()) {
        let arguments = model.parameters.iter().map(|it| example(&it.ty));
        if let Some(arguments) = arguments.collect::<Option<Vec<_>>>() {
            let _ = machine.evaluate(model, arguments);
        }
        if machine.steps > MAX_STEPS / 100 {
            break;
        }
    }
});
