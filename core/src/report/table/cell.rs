//! The values in a table.

use crate::{Amount, report::Place};
use std::fmt;

/// One value in a [`Table`](super::Table). Text aligns left and numbers align right.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    /// No value.
    Empty,
    /// Text, which may come from a user's file.
    Text(String),
    /// Text that a page links to the row with this place, if it has one.
    Link(Box<(String, Place)>),
    /// A whole number.
    Integer(i128),
    /// A number shown to two decimals.
    Decimal(f64),
    /// A number of any size, shown to six significant digits. CSV has all of them.
    Real(f64),
    /// A fraction shown as a percentage.
    Percent(f64),
}

impl Cell {
    pub(in crate::report) fn is_number(&self) -> bool {
        !matches!(self, Self::Empty | Self::Text(_) | Self::Link(_))
    }

    /// Text that leads to a place.
    pub fn link(text: impl Into<String>, place: Place) -> Self {
        Self::Link(Box::new((text.into(), place)))
    }

    /// Its size, for a bar. It is 0 if it is no number.
    pub(in crate::report) fn size(&self) -> f64 {
        match *self {
            Self::Integer(number) => number.unsigned_abs() as f64,
            Self::Decimal(number) | Self::Real(number) | Self::Percent(number) => number.abs(),
            _ => 0.0,
        }
    }

    /// A number, with no decimals if it is whole.
    #[cfg(feature = "compare")]
    pub(crate) fn number(value: f64) -> Self {
        if value.fract() == 0.0 {
            Self::Integer(value as i128)
        } else {
            Self::Decimal(value)
        }
    }

    /// `part` as a percentage of `whole`, or nothing if that is 0.
    pub fn share(part: impl Into<Amount>, whole: impl Into<Amount>) -> Self {
        let (part, whole) = (part.into().as_f64(), whole.into().as_f64());
        if whole > 0.0 {
            Self::Percent(part / whole)
        } else {
            Self::Empty
        }
    }

    /// `total` for each of `count`, or nothing if that is 0.
    pub fn ratio(total: u64, count: u64) -> Self {
        (count > 0).then(|| total as f64 / count as f64).into()
    }
}

macro_rules! cell_from {
    ($($source:ty => $variant:ident as $via:ty),*) => {$(
        impl From<$source> for Cell {
            fn from(value: $source) -> Self {
                Self::$variant(<$via>::from(value))
            }
        }
    )*};
}
cell_from!(&str => Text as String, String => Text as String, f64 => Decimal as f64);
cell_from!(u32 => Integer as i128, u64 => Integer as i128, i64 => Integer as i128, i128 => Integer as i128);

impl From<Amount> for Cell {
    fn from(amount: Amount) -> Self {
        match amount {
            Amount::Whole(number) => number.into(),
            Amount::Fraction(number) => Self::Real(number),
        }
    }
}

impl From<Place> for Cell {
    fn from(place: Place) -> Self {
        Self::link(place.to_string(), place)
    }
}

impl From<usize> for Cell {
    fn from(value: usize) -> Self {
        (value as u64).into()
    }
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

/// Whether text is all printable ASCII, and so as wide as it is long.
pub(super) fn is_plain(text: &str) -> bool {
    // With no early exit within a chunk, this runs on all its bytes at once.
    let are_plain = |bytes: &[u8]| {
        bytes
            .iter()
            .fold(true, |plain, byte| plain & (b' '..=b'~').contains(byte))
    };
    let (chunks, rest) = text.as_bytes().as_chunks::<16>();
    let last = text.as_bytes().last_chunk::<16>();
    chunks.iter().all(|chunk| are_plain(chunk))
        && last.map_or_else(|| are_plain(rest), |last| are_plain(last))
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => Ok(()),
            Self::Text(text) if is_plain(text) => f.write_str(text),
            // A control character in a label would drive the terminal.
            Self::Text(text) => f.write_str(&text.replace(char::is_control, " ")),
            Self::Link(link) => f.write_str(&link.0.replace(char::is_control, " ")),
            // 64 bits format much faster than 128.
            Self::Integer(number) if let Ok(small) = i64::try_from(*number) => write!(f, "{small}"),
            Self::Integer(number) => write!(f, "{number}"),
            Self::Decimal(number) => write!(f, "{number:.2}"),
            Self::Real(number) => write_significant(f, *number),
            Self::Percent(fraction) => write!(f, "{:.1}%", fraction * 100.0),
        }
    }
}

/// Writes six significant digits, or all those before the point. Only extremes get an exponent.
fn write_significant(f: &mut fmt::Formatter<'_>, number: f64) -> fmt::Result {
    let rounded: f64 = format!("{number:.5e}").parse().unwrap_or(number);
    match number.abs() {
        1e6..1e15 => write!(f, "{number:.0}"),
        0.0 | 1e-4..1e6 => write!(f, "{rounded}"),
        _ => write!(f, "{rounded:e}"),
    }
}
