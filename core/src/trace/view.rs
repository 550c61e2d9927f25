//! The choice of tiles and splits to look at.

use serde::Serialize;

/// Which tiles and splits are summed. By default, the first split of the slowest tile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct View {
    /// The tiles.
    pub tiles: Tiles,
    /// The splits of each.
    pub splits: Splits,
}

/// A choice of tiles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Tiles {
    /// The one with the most cycles in the chosen splits. Of equals, the lowest.
    #[default]
    Slowest,
    /// All of them.
    All,
    /// The one with this number.
    #[serde(untagged)]
    One(u32),
}

/// A choice of serial splits. Each entry into a vertex starts one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Splits {
    /// All of them.
    All,
    /// The one with this number, counted from 0 on each tile.
    #[serde(untagged)]
    One(u64),
}

impl Tiles {
    /// Whether a tile's cycles can enter the view.
    pub(super) fn may_show(self, tile: u32) -> bool {
        !matches!(self, Self::One(only) if only != tile)
    }
}

impl Default for Splits {
    fn default() -> Self {
        Self::One(0)
    }
}

impl View {
    /// All tiles and all splits.
    pub const ALL: Self = Self {
        tiles: Tiles::All,
        splits: Splits::All,
    };

    /// One split of one tile.
    pub const fn one(tile: u32, split: u64) -> Self {
        Self {
            tiles: Tiles::One(tile),
            splits: Splits::One(split),
        }
    }
}
