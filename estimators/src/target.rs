//! The chips that the estimators describe, and the types that they compute in.

use crate::{Param, helper};

/// An IPU, or a part of one.
///
/// The exchange figures of all but Mk1, and the conv units of C600, are inferred: no primary
/// source confirms them. With the `serde` feature a target of your own can come from a file.
///
/// ```
/// # extern crate cyclecast_estimators as cyclecast;
/// use cyclecast::Target;
///
/// const PART: Target = Target { tiles: 64, ..Target::MK2 };
/// assert_eq!(PART.workers, 6);
/// assert_eq!(Target::named("bow"), Some(Target::BOW));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Param)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[param(presets(MK1, MK2, BOW, C600))]
pub struct Target {
    /// How many tiles it has.
    pub tiles: u32,
    /// The memory of each.
    pub bytes_per_tile: u32,
    /// The worker threads of each, which take turns to issue.
    pub workers: u32,
    /// The width of a load or a store.
    pub data_path_bits: u32,
    /// What a tile can send or receive in a cycle.
    pub exchange_bytes_per_cycle: u32,
    /// Whether two neighbouring tiles that receive the same data do so at twice that rate.
    pub shares_exchange_bus: bool,
    /// The size of the matrix unit.
    pub conv_units: ConvUnits,
    /// The clock. It enters no cost.
    pub clock_mhz: u32,
    /// Whether estimators correct PopLibs' known mistakes.
    #[cfg_attr(feature = "serde", serde(default))]
    pub estimates: Estimates,
}

/// The conv units of a tile, by the types of the input and of the partial sums.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Param)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub struct ConvUnits {
    /// Half input and half partials.
    pub half_half: u32,
    /// Half input and float partials.
    pub half_float: u32,
    /// Float input and float partials.
    pub float_float: u32,
}

/// Which numbers the estimators give where PopLibs is wrong.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Param)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
pub enum Estimates {
    /// The right ones.
    #[default]
    Corrected,
    /// PopLibs' own, for zeroing, the element-wise multiplies and pooling. Nothing wraps even so.
    Poplibs,
}

impl Target {
    /// The Colossus Mk1 (GC2).
    pub const MK1: Self = Self {
        tiles: 1216,
        bytes_per_tile: 256 * 1024,
        workers: 6,
        data_path_bits: 64,
        exchange_bytes_per_cycle: 4,
        shares_exchange_bus: true,
        conv_units: ConvUnits {
            half_half: 8,
            half_float: 8,
            float_float: 8,
        },
        clock_mhz: 1600,
        estimates: Estimates::Corrected,
    };

    /// The Colossus Mk2 (GC200).
    pub const MK2: Self = Self {
        tiles: 1472,
        bytes_per_tile: 624 * 1024,
        conv_units: ConvUnits {
            half_half: 16,
            half_float: 8,
            float_float: 16,
        },
        clock_mhz: 1330,
        ..Self::MK1
    };

    /// Bow: a Mk2 with a faster clock.
    pub const BOW: Self = Self {
        clock_mhz: 1850,
        ..Self::MK2
    };

    /// The C600 card.
    pub const C600: Self = Self {
        clock_mhz: 1500,
        ..Self::MK2
    };

    /// The built-in targets, by name.
    pub const ALL: [(&'static str, Self); 4] = [
        ("mk1", Self::MK1),
        ("mk2", Self::MK2),
        ("bow", Self::BOW),
        ("c600", Self::C600),
    ];

    /// The built-in target of this name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        let mut targets = Self::ALL.into_iter();
        targets.find_map(|(known, target)| known.eq_ignore_ascii_case(name).then_some(target))
    }
}

#[helper]
impl Target {
    /// This target with [`Estimates::Poplibs`].
    #[must_use]
    pub const fn poplibs(self) -> Self {
        Self {
            estimates: Estimates::Poplibs,
            ..self
        }
    }
}

/// The type of a tensor's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Param)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
pub enum DataType {
    /// A 16-bit float.
    Half,
    /// A 32-bit float.
    Float,
    /// An 8-bit float.
    Quarter,
    /// A 32-bit integer.
    Int,
}

#[helper]
impl DataType {
    /// The size of an element.
    pub const fn bytes(self) -> u32 {
        DataType::BYTES[self as usize]
    }
}

impl DataType {
    /// The size of an element of each type.
    pub const BYTES: [u32; 4] = [2, 4, 1, 4];
}
