//! Values as JSON, in a form that [`text::parse`](super::text::parse) reads back.

use crate::Value;
use serde::{Serialize, Serializer};

/// A value, and how its variants' names are spelt.
pub(crate) struct Json<'a>(pub &'a Value, pub fn(&str) -> String);

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Self(value, spelling) = *self;
        let parts = value.parts().iter().map(|part| Json(part, spelling));
        match value {
            &Value::Number(number) => out.serialize_u64(number),
            &Value::Bool(flag) => out.serialize_bool(flag),
            &Value::Float(float) => out.serialize_f64(float),
            Value::Text(text) => out.serialize_str(text),
            Value::Variant(variant) => out.serialize_str(&spelling(&variant.name)),
            Value::List(_) => out.collect_seq(parts),
            Value::Record(fields, _) => {
                out.collect_map(fields.iter().map(|field| &*field.name).zip(parts))
            }
        }
    }
}
