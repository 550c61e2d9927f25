//! What a loaded file can import from `cyclecast`. The compiler itself knows no chip.

use crate::{
    DataType, Model, Param, Target,
    description::Type,
    estimators::{self, FanIns, ReduceStages},
    helper,
};
use cyclecast_compiler::load::BuiltIn;
use std::collections::BTreeMap;

/// The types at the root of the crate. The others are in `estimators`.
const AT_ROOT: [&str; 4] = ["ConvUnits", "DataType", "Estimates", "Target"];

/// The public helpers that are free functions.
const HELPERS: &[&Model] = &[estimators::pool_stores::MODEL];

/// Calls each public helper of an `impl` block, which has no `MODEL` to name it by.
#[helper]
const fn methods(target: Target, ty: DataType) -> (Target, u32, FanIns, ReduceStages) {
    (
        target.poplibs(),
        ty.bytes(),
        FanIns::of(1),
        ReduceStages::of(1),
    )
}

macro_rules! constants {
    ($($($segment:ident)::+),* $(,)?) => {
        [$(([$(stringify!($segment)),+].join("::"), constant(&crate::$($segment)::+))),*]
    };
}

fn constant<T: Param>(value: &T) -> BuiltIn {
    BuiltIn::Constant(T::TYPE.clone(), value.to_value())
}

pub(super) fn all() -> Vec<(String, BuiltIn)> {
    let mut all = BTreeMap::from(constants![
        Target::MK1,
        Target::MK2,
        Target::BOW,
        Target::C600,
        Target::ALL,
        DataType::BYTES,
        estimators::SLIC_WINDOW,
        estimators::TWO_STAGES,
        estimators::UnpackCycles::PLANNING,
    ]);
    let methods = methods::MODEL.callees.iter().flatten();
    for function in estimators::ALL
        .iter()
        .chain(HELPERS)
        .copied()
        .chain(methods)
    {
        let outer = function
            .owner
            .as_deref()
            .map_or("estimators".to_owned(), path_of_type);
        all.insert(
            format!("{outer}::{}", function.name),
            BuiltIn::Function(function.clone()),
        );
        for ty in &function.types[..=function.parameters.len()] {
            add_types(ty, &mut all);
        }
    }
    all.into_iter().collect()
}

fn path_of_type(name: &str) -> String {
    match AT_ROOT.contains(&name) {
        true => name.to_owned(),
        false => format!("estimators::{name}"),
    }
}

/// Adds each struct and enum in a type.
fn add_types(ty: &Type, all: &mut BTreeMap<String, BuiltIn>) {
    if let Type::Record { name, .. } | Type::Enum { name, .. } = ty
        && all
            .insert(path_of_type(name), BuiltIn::Type(ty.clone()))
            .is_some()
    {
        return;
    }
    match ty {
        Type::Record { fields, .. } => fields.iter().for_each(|field| add_types(&field.ty, all)),
        Type::Tuple(parts) => parts.iter().for_each(|part| add_types(part, all)),
        Type::List { item, .. } => add_types(item, all),
        Type::Number { .. }
        | Type::Bool
        | Type::Float
        | Type::Float32
        | Type::Text
        | Type::Enum { .. } => {}
    }
}
