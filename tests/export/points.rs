//! Random arguments for any model: mostly small, and now and then at the edge of their type.

use cyclecast::{Model, Value, description::Type};
use fastrand::Rng;

const ODD_FLOATS: [f64; 10] = [
    0.0,
    -0.0,
    -1.5,
    0.5,
    5e-324,
    1e19,
    2e19,
    f64::MAX,
    f64::INFINITY,
    f64::NAN,
];

/// One in so many numbers is at an edge.
#[derive(Clone, Copy)]
struct Rarity(u32);

/// The arguments of one call.
pub fn draw(model: &Model, random: &mut Rng) -> Vec<Value> {
    let rarity = Rarity([2, 6, u32::MAX, u32::MAX][random.usize(..4)]);
    let parameters = model.parameters.iter();
    parameters.map(|it| value(&it.ty, rarity, random)).collect()
}

fn value(ty: &Type, rarity: Rarity, random: &mut Rng) -> Value {
    let is_edge = random.u32(..rarity.0) == 0;
    match ty {
        Type::Number { max, .. } if is_edge => Value::Number(
            (max >> (random.u32(..=max.ilog2() / 2) * random.u32(..2))) - random.u64(..2),
        ),
        Type::Number { .. } if random.bool() => Value::Number(1 << random.u32(..5)),
        Type::Number { .. } => Value::Number(random.u64(..13)),
        Type::Bool => Value::Bool(random.bool()),
        Type::Float if is_edge => Value::Float(random.choice(ODD_FLOATS).unwrap()),
        Type::Float => Value::Float(random.f64() * 20.0),
        Type::Float32 => Value::Float(random.f32().into()),
        Type::Text => Value::Text("text".into()),
        Type::Enum { variants, .. } => Value::Variant(random.choice(&**variants).unwrap().clone()),
        Type::Record { presets, .. } if !presets.is_empty() && random.u32(..4) > 0 => {
            random.choice(presets.all()).unwrap().1
        }
        Type::Record { fields, .. } => {
            let parts = fields.iter().map(|field| value(&field.ty, rarity, random));
            Value::Record(fields.clone(), parts.collect())
        }
        Type::List { item, len } => {
            let items = 0..len.unwrap_or(random.usize(..5));
            Value::List(items.map(|_| value(item, rarity, random)).collect())
        }
        Type::Tuple(parts) => {
            Value::List(parts.iter().map(|it| value(it, rarity, random)).collect())
        }
    }
}
