//! An axis: its range, and round numbers to mark along it.

/// How values are spread along both axes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scale {
    /// Evenly, with the vertical axis from 0.
    #[default]
    Linear,
    /// By their logarithm. Points that are not positive are left out.
    Log,
}

/// About how many ticks an axis has.
const TICKS: f64 = 7.0;
/// The part of its range that an axis has to spare at an end, so that no dot lies on the frame.
const ROOM: f64 = 0.03;

impl Scale {
    /// A value in the space that an axis is linear in. It is not finite if the axis has no place for it.
    pub(super) fn spread(self, value: f64) -> f64 {
        match self {
            Self::Linear => value,
            Self::Log => value.log10(),
        }
    }
}

pub(super) struct Axis {
    scale: Scale,
    /// Its ends, as [`Scale::spread`] gives them.
    low: f64,
    high: f64,
    /// Whether it counts something, so that a tick between two whole numbers would mean nothing.
    is_whole: bool,
}

impl Axis {
    /// An axis that holds some values, each with `margin` on both sides. It is `None` with no values.
    pub fn around(values: impl Iterator<Item = f64>, scale: Scale, margin: f64) -> Option<Self> {
        let (mut low, mut high, mut is_whole) = (f64::INFINITY, f64::NEG_INFINITY, true);
        for value in values {
            (low, high) = (low.min(scale.spread(value)), high.max(scale.spread(value)));
            is_whole &= value.fract() == 0.0;
        }
        let room = if high > low { (high - low) * ROOM } else { 1.0 };
        let room = room.max(margin).max(high.abs() * 1e-12);
        let starts_at_zero = scale == Scale::Linear && low == 0.0 && margin == 0.0;
        (low <= high).then_some(Self {
            scale,
            low: if starts_at_zero { 0.0 } else { low - room },
            high: high + room,
            is_whole,
        })
    }

    /// How far along a value lies, from 0 to 1.
    pub fn fraction(&self, value: f64) -> f64 {
        (self.scale.spread(value) - self.low) / (self.high - self.low)
    }

    /// Round values within the axis, each with its label.
    pub fn ticks(&self) -> Vec<(f64, String)> {
        let values = match self.scale {
            Scale::Linear => self.steps(self.low, self.high),
            Scale::Log if self.high - self.low < 1.0 => {
                self.steps(10_f64.powf(self.low), 10_f64.powf(self.high))
            }
            Scale::Log => self.decades(),
        };
        let inside = values.into_iter().filter(|&value| {
            (0.0..=1.0).contains(&self.fraction(value)) && (value.fract() == 0.0 || !self.is_whole)
        });
        inside.map(|value| (value, label(value))).collect()
    }

    /// The multiples of 1, 2 or 5 times a power of ten.
    fn steps(&self, low: f64, high: f64) -> Vec<f64> {
        let rough = (high - low) / TICKS;
        let rough = if self.is_whole { rough.max(1.0) } else { rough };
        let exponent = rough.log10().floor() as i32;
        let digit = [1.0, 2.0, 5.0]
            .into_iter()
            .find(|&digit| scaled(digit, exponent) >= rough)
            .unwrap_or(10.0);
        let first = (low / scaled(digit, exponent)).floor();
        (0..=TICKS as u32 + 1)
            .map(|tick| scaled((first + f64::from(tick)) * digit, exponent))
            .collect()
    }

    /// Powers of ten, and twice and five times those if there is room.
    fn decades(&self) -> Vec<f64> {
        let span = self.high - self.low;
        let digits: &[f64] = if span <= 3.0 {
            &[1.0, 2.0, 5.0]
        } else {
            &[1.0]
        };
        let exponents =
            (self.low.floor() as i32..=self.high as i32).step_by((span / TICKS).ceil() as usize);
        exponents
            .flat_map(|exponent| digits.iter().map(move |&digit| scaled(digit, exponent)))
            .collect()
    }
}

/// A whole number times a power of ten. Dividing gives 0.3 where multiplying would not.
fn scaled(digits: f64, exponent: i32) -> f64 {
    match exponent {
        0.. => digits * 10_f64.powi(exponent),
        _ => digits / 10_f64.powi(-exponent),
    }
}

/// All the digits of a tick, with an exponent where that saves many zeros.
fn label(value: f64) -> String {
    const MAX_PLAIN_CHARS: usize = 8;
    let (plain, scientific) = ((value + 0.0).to_string(), format!("{value:e}"));
    match plain.len() > MAX_PLAIN_CHARS.max(scientific.len()) {
        true => scientific,
        false => plain,
    }
}
