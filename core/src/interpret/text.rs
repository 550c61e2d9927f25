//! Values as people type them: `40`, `1e6`, `half`, `[1, 2]`, `{x: 1, z: 8}`, or a preset such as `mk2`.

use crate::{
    Value,
    description::{Field, Shared, Type},
    suggest::{advice, are_alike},
};
#[cfg(any(feature = "explain", feature = "plan"))]
use std::ops::RangeInclusive;

/// Reads a value of a type, or says what is wrong with the text.
pub fn parse(ty: &Type, text: &str) -> Result<Value, String> {
    let text = unquoted(text);
    match ty {
        Type::Number { .. } => checked(ty, Value::Number(number(text)?)),
        Type::Bool => match &*text.to_lowercase() {
            "true" | "yes" | "1" => Ok(Value::Bool(true)),
            "false" | "no" | "0" => Ok(Value::Bool(false)),
            _ => Err(format!("`{text}` is not `true` or `false`")),
        },
        Type::Float | Type::Float32 => checked(ty, Value::Float(float(text)?)),
        Type::Text => Ok(Value::Text(text.into())),
        Type::Enum { name, variants, .. } => {
            let unqualified = text
                .strip_prefix(&**name)
                .and_then(|it| it.strip_prefix("::"));
            let text = unqualified.unwrap_or(text);
            let found = variants.iter().find(|variant| variant.name == text);
            let found = found.or_else(|| {
                variants
                    .iter()
                    .find(|variant| are_alike(&variant.name, text))
            });
            let names = || variants.iter().map(|variant| &variant.name);
            found
                .map(|variant| Value::Variant(variant.clone()))
                .ok_or_else(|| format!("`{text}` is not a {name}: {}", advice(text, names())))
        }
        Type::List { item, .. } => {
            if matches!(**item, Type::Number { .. } | Type::Float) {
                not_grouped(text)?;
                not_a_pair_or_thousands(text)?;
            }
            let items = items(text).map(|text| parse(item, text));
            checked(ty, Value::List(items.collect::<Result<_, _>>()?))
        }
        Type::Tuple(types) if items(text).count() == types.len() => {
            let parts = types
                .iter()
                .zip(items(text))
                .map(|(ty, text)| parse(ty, text));
            Ok(Value::List(parts.collect::<Result<_, _>>()?))
        }
        Type::Tuple(_) => Err(format!("`{text}` is not a {ty}")),
        Type::Record { name, presets, .. }
            if !presets.is_empty()
                && !text.contains(['{', ',', '='])
                && !text.replace("::", "").contains(':') =>
        {
            let presets = presets.all();
            // A loaded preset goes by its path if another has its name.
            let text = match presets.iter().any(|(own, _)| *own == text) {
                true => text,
                false => text.rsplit("::").next().unwrap_or(text),
            };
            let found = presets
                .iter()
                .find(|(own, _)| *own == text)
                .or_else(|| presets.iter().find(|(own, _)| are_alike(own, text)));
            let names = presets.iter().map(|(name, _)| name);
            found
                .map(|(_, value)| value.clone())
                .ok_or_else(|| format!("`{text}` is not a {name}: {}", advice(text, names)))
        }
        Type::Record { fields, .. } => record(ty, fields, text),
    }
}

fn float(text: &str) -> Result<f64, String> {
    let float = text.trim().replace('_', "").parse();
    float.map_err(|_| format!("`{text}` is not a number"))
}

/// The value, if it is of the type. An integer serves for a float that holds it exactly.
pub fn checked(ty: &Type, value: Value) -> Result<Value, String> {
    match (ty, value) {
        (Type::Float, Value::Number(number)) if number <= 1 << f64::MANTISSA_DIGITS => {
            Ok(Value::Float(number as f64))
        }
        (Type::Float32, Value::Float(float)) => Ok(Value::Float((float as f32).into())),
        (Type::Float32, Value::Number(number)) if number <= 1 << f32::MANTISSA_DIGITS => {
            Ok(Value::Float(number as f64))
        }
        (_, value) if fits(ty, &value) => Ok(value),
        (_, Value::Float(float)) => Err(format!("`{float:?}` does not fit `{ty}`")),
        (_, value) => Err(format!("`{value}` does not fit `{ty}`")),
    }
}

/// An integer of either sign as a value of the type, if that holds it exactly.
pub fn integer(ty: &Type, number: i128) -> Result<Value, String> {
    match (u64::try_from(number), ty) {
        (Ok(number), _) => checked(ty, Value::Number(number)),
        (_, Type::Float) if number.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS => {
            Ok(Value::Float(number as f64))
        }
        _ => Err(format!("`{number}` does not fit `{ty}`")),
    }
}

fn fits(ty: &Type, value: &Value) -> bool {
    match (ty, value) {
        (Type::Number { max, .. }, Value::Number(number)) => number <= max,
        (Type::Bool, Value::Bool(_))
        | (Type::Float | Type::Float32, Value::Float(_))
        | (Type::Text, Value::Text(_)) => true,
        (Type::Enum { variants, .. }, Value::Variant(variant)) => variants.contains(variant),
        (Type::List { item, len }, Value::List(items)) => {
            len.is_none_or(|len| len == items.len()) && items.iter().all(|value| fits(item, value))
        }
        (Type::Tuple(types), Value::List(parts)) => {
            types.len() == parts.len()
                && types.iter().zip(&**parts).all(|(ty, part)| fits(ty, part))
        }
        (Type::Record { fields, .. }, Value::Record(own, parts)) => {
            fields == own
                && fields.len() == parts.len()
                && fields
                    .iter()
                    .zip(&**parts)
                    .all(|(field, part)| fits(&field.ty, part))
        }
        _ => false,
    }
}

/// A whole number, which may have `_`, a power of ten as in `2.5e6`, or the prefix `0x`.
pub(crate) fn number(text: &str) -> Result<u64, String> {
    let read = || {
        let digits = text.trim().replace('_', "").to_lowercase();
        if let Some(hex) = digits.strip_prefix("0x") {
            return u64::from_str_radix(hex, 16).ok();
        }
        let Some((mantissa, exponent)) = digits.split_once('e') else {
            // Programs that write JSON often give a whole number as `8.0`.
            return digits.strip_suffix(".0").unwrap_or(&digits).parse().ok();
        };
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let fraction = fraction.trim_end_matches('0');
        let zeros = exponent
            .parse::<u32>()
            .ok()?
            .checked_sub(fraction.len().try_into().ok()?)?;
        format!("{whole}{fraction}")
            .parse::<u64>()
            .ok()?
            .checked_mul(10_u64.checked_pow(zeros)?)
    };
    read().ok_or_else(|| match text.trim() {
        "" => "a number is missing".to_owned(),
        _ if text.contains("..") => {
            format!("`{text}` is a range: give one number here, or use `sweep`")
        }
        _ => format!("`{text}` is not a whole number from 0 to 2^64 - 1"),
    })
}

fn record(ty: &Type, fields: &Shared<[Field]>, text: &str) -> Result<Value, String> {
    let mut values = vec![None; fields.len()];
    for entry in items(text) {
        let (name, text) = entry
            .split_once([':', '='])
            .ok_or_else(|| format!("write a {ty} as `{{field: value, ..}}`"))?;
        let name = unquoted(name);
        let Some(position) = fields.iter().position(|field| are_alike(&field.name, name)) else {
            let names = fields.iter().map(|field| &field.name);
            return Err(format!(
                "a {ty} has no field `{name}`: {}",
                advice(name, names)
            ));
        };
        let value = parse(&fields[position].ty, text)?;
        if values[position].replace(value).is_some() {
            return Err(format!("the field `{name}` is given twice"));
        }
    }
    let values = values
        .into_iter()
        .zip(fields)
        .map(|(value, Field { name, ty, .. })| {
            value.ok_or_else(|| format!("the field `{name}: {ty}` is missing"))
        });
    Ok(Value::Record(
        fields.clone(),
        values.collect::<Result<_, _>>()?,
    ))
}

fn unquoted(text: &str) -> &str {
    let text = text.trim();
    text.strip_prefix('"')
        .and_then(|text| text.strip_suffix('"'))
        .unwrap_or(text)
}

/// The text between the commas that are in no bracket.
pub(crate) fn separated(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_i64;
    let parts = text.split_terminator(move |character| {
        depth += i64::from("[({".contains(character)) - i64::from("])}".contains(character));
        character == ',' && depth == 0
    });
    parts.map(str::trim)
}

/// Refuses a list in which a comma seems to set thousands apart, as in `1,024` or `1..=10,000`.
pub(crate) fn not_grouped(text: &str) -> Result<(), String> {
    let is_digit = |character: char| character.is_ascii_digit();
    let is_grouped = text.match_indices(",0").any(|(comma, _)| {
        let (before, after) = (&text[..comma], &text[comma + 1..]);
        let digits = after.len() - after.trim_start_matches(is_digit).len();
        before.ends_with(is_digit) && digits == 3
    });
    match is_grouped {
        true => Err(ambiguous(text)),
        false => Ok(()),
    }
}

/// Refuses `1,500` for a list, where nothing in a report would show that it was taken for two.
fn not_a_pair_or_thousands(text: &str) -> Result<(), String> {
    match text.as_bytes() {
        [b'1'..=b'9', b',', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9'] => Err(ambiguous(text)),
        _ => Ok(()),
    }
}

fn ambiguous(text: &str) -> String {
    format!(
        "`{text}` is ambiguous, as a comma separates values: write a number as `1024` or `1_024`, \
         and a list as `[1, 24]`"
    )
}

/// The items of a list, whose outer brackets may be left out.
pub(crate) fn items(text: &str) -> impl Iterator<Item = &str> {
    let inside = text
        .strip_prefix(['[', '(', '{'])
        .and_then(|text| text.strip_suffix([']', ')', '}']));
    let is_one = separated(text).nth(1).is_none();
    separated(inside.filter(|_| is_one).unwrap_or(text).trim())
}

/// The numbers and the step of `1..=64` or `0..4096:64`, given the text on each side of the dots.
#[cfg(any(feature = "explain", feature = "plan"))]
pub(crate) fn range(first: &str, rest: &str) -> Result<(RangeInclusive<u64>, u64), String> {
    let (end, step) = rest.split_once(':').unwrap_or((rest, "1"));
    let step = Some(number(step)?)
        .filter(|&step| step > 0)
        .ok_or("a step is at least 1")?;
    let first = number(first)?;
    let last = match end.strip_prefix('=') {
        Some(last) => Some(number(last)?),
        None => number(end)?.checked_sub(1),
    };
    let empty = RangeInclusive::new(1, 0);
    Ok((last.map_or(empty, |last| first..=last), step))
}

/// The numbers of `0.5..=2:0.25`, given the text on each side of the dots.
#[cfg(feature = "explain")]
pub(crate) fn float_range(
    first: &str,
    rest: &str,
) -> Result<impl Iterator<Item = f64> + use<>, String> {
    let (end, step) = rest.split_once(':').unwrap_or((rest, "1"));
    let (is_closed, end) = (end.starts_with('='), end.trim_start_matches('='));
    let (first, end, step) = (float(first)?, float(end)?, float(step)?);
    // Twelve digits take `0.1 + 2 * 0.1` to the `0.3` that was meant.
    let rounded = |number: f64| format!("{number:.11e}").parse().unwrap_or(number);
    if !(first.is_finite() && rounded(first + step) > rounded(first)) {
        return Err("a step is above 0, and shows in twelve digits".to_owned());
    }
    let numbers = (0_u64..).map(move |steps| rounded(first + steps as f64 * step));
    Ok(numbers.take_while(move |&number| number < end || is_closed && number == end))
}
