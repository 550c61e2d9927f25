//! The sizes of a tile's part of a sparse layer, which its cycles and its memory both follow from.

use super::layer::{SparseFc, SparseSplit};
use crate::{
    DataType, Param, Target,
    estimators::{BlockSize, Blocks},
    helper, model,
};

/// `x` or `y`, in blocks.
#[derive(Clone, Copy, Param)]
pub(super) struct Side {
    pub size: u64,
    pub parts: u64,
    /// What a tile has.
    pub own: u64,
}

/// Where the non-zeros of some rows and columns are expected to lie.
#[derive(Clone, Copy, Param)]
pub(super) struct Pattern {
    /// The rows that have any.
    pub rows: u64,
    /// How many each of those has.
    pub per_row: u64,
}

/// What a tile has in every pass.
#[derive(Clone, Copy, Param)]
pub(super) struct Tile {
    /// How many tiles there are.
    pub count: u64,
    /// The grains of the whole batch, and of the tile's part.
    pub all_grains: u64,
    pub grains: u64,
    /// The samples in a grain.
    pub grain: u64,
    /// The blocks that a bucket has room for.
    pub blocks: u64,
}

/// A layer's split, as the sizes that every pass starts from.
#[derive(Clone, Copy, Param)]
pub(super) struct Division {
    pub x: Side,
    pub y: Side,
    pub tile: Tile,
    /// The bytes of a bucket's values.
    pub values: u64,
}

/// By a block's side over 8.
const SIZES: [BlockSize; 3] = [BlockSize::X4, BlockSize::X8, BlockSize::X16];

#[helper]
impl SparseFc {
    pub(super) fn divided(&self, target: &Target, split: SparseSplit) -> Division {
        let (count, grain) = (
            split.px * split.py * split.pz,
            self.grain(target, split.amp),
        );
        let (all_grains, blocks) = (self.z.div_ceil(grain), self.bucket_blocks(target, count));
        Division {
            x: side(self.x / self.block, split.px),
            y: side(self.y / self.block, split.py),
            tile: Tile {
                count,
                all_grains,
                grains: all_grains.div_ceil(split.pz),
                grain,
                blocks,
            },
            values: blocks * self.block_bytes(),
        }
    }

    pub(super) const fn blocks(&self) -> Blocks {
        Blocks {
            size: SIZES[self.block / 8],
            input: self.r#type,
            partials: self.partials,
        }
    }

    const fn block_bytes(&self) -> u64 {
        self.block * self.block * self.r#type.bytes()
    }

    /// The samples that are never split.
    pub(super) const fn grain(&self, target: &Target, amp: bool) -> u64 {
        if self.block == 1 {
            lanes(target, self.r#type)
        } else if amp {
            32 / self.r#type.bytes()
        } else {
            1
        }
    }

    const fn nonzeros(&self, cells: u64) -> u64 {
        ((cells as f64 * self.density).ceil() as u64).max(1)
    }

    pub(super) fn pattern(&self, rows: u64, columns: u64) -> Pattern {
        let is_filled = 1.0 - (1.0 - self.density).powf(columns as f64);
        let filled = ((rows as f64 * is_filled).ceil() as u64).max(1);
        Pattern {
            rows: filled,
            per_row: self.nonzeros(rows * columns).div_ceil(filled),
        }
    }

    /// An even share of the non-zero blocks, and 30% more for unevenness.
    const fn bucket_blocks(&self, target: &Target, tiles: u64) -> u64 {
        let all = self.nonzeros((self.x / self.block) * (self.y / self.block));
        ((13 * all.div_ceil(tiles) + 5) / 10).next_multiple_of(to_fill(target, self.block_bytes()))
    }

    /// The bytes that say where a bucket's values lie, also with 30% to spare. In the backward pass
    /// the buckets may be its own, and transposed.
    pub(super) fn index_bytes(
        &self,
        target: &Target,
        division: &Division,
        is_backward: bool,
    ) -> u64 {
        let Division { x, y, .. } = division;
        let per_worker = self.grad_w as u64;
        let (header, per_nonzero, pattern) =
            if is_backward && self.block == 1 && !self.shared_buckets {
                (9 + 5 * target.workers, 2, self.pattern(y.own, x.own))
            } else if self.block == 1 {
                (
                    9 + 5 * target.workers * (1 + per_worker),
                    1,
                    self.pattern(x.own, y.own),
                )
            } else {
                (
                    7 + 4 * target.workers * per_worker,
                    1,
                    self.pattern(x.own, y.own),
                )
            };
        let entries = (13 * (pattern.rows * (2 + per_nonzero * pattern.per_row))).div_ceil(10);
        2 * (2 * header + entries).next_multiple_of(2 * to_fill(target, 2))
    }
}

#[helper]
const fn side(size: u64, parts: u64) -> Side {
    Side {
        size,
        parts,
        own: size.div_ceil(parts),
    }
}

/// How many items of a size it takes to fill whole words of the exchange.
#[helper]
const fn to_fill(target: &Target, bytes: u64) -> u64 {
    target.exchange_bytes_per_cycle / target.exchange_bytes_per_cycle.gcd(bytes)
}

/// The elements of a type in the data path.
#[helper]
pub(super) const fn lanes(target: &Target, ty: DataType) -> u64 {
    target.data_path_bits / 8 / ty.bytes()
}

/// The elements of a dense operand on a tile.
#[helper]
pub(super) const fn dense(layer: &SparseFc, tile: Tile, side: Side) -> u64 {
    side.own * (tile.grains * tile.grain) * layer.block
}

/// The bytes of it that a tile fetches: none, if it needs no more than an even share.
#[helper]
pub(super) const fn fetched(layer: &SparseFc, tile: Tile, side: Side) -> u64 {
    if side.own * tile.grains > (side.size * tile.all_grains).div_ceil(tile.count) {
        dense(layer, tile, side) * layer.r#type.bytes()
    } else {
        0
    }
}

/// Costs nothing, and fails unless the split suits the layer and the target.
#[model]
pub(super) const fn sparse_split(target: &Target, layer: &SparseFc, split: SparseSplit) -> u64 {
    require!(
        split.px * split.py * split.pz <= target.tiles,
        "the splits must fit the tiles"
    );
    require!(
        matches!(layer.block, 1 | 4 | 8 | 16),
        "a block is 1, 4, 8 or 16 wide"
    );
    let grain = layer.grain(target, split.amp);
    require!(
        !split.amp || (layer.block > 1 && layer.z % grain == 0),
        "`amp` needs blocks, and whole grains of the batch"
    );
    let grains = layer.z.div_ceil(grain);
    require!(
        grains % split.pz == 0,
        "`pz` must divide the grains of the batch"
    );
    if layer.block == 1 {
        let (x, y) = (layer.x.div_ceil(split.px), layer.y.div_ceil(split.py));
        let row = grains.div_ceil(split.pz) * grain * layer.r#type.bytes();
        require!(
            ((y - 1) * row).max(x - 1) <= 65535,
            "offsets must fit 16 bits"
        );
        if layer.grad_a && !layer.shared_buckets {
            require!(
                ((x - 1) * row).max(y - 1) <= 65535,
                "the gradient's offsets must fit 16 bits"
            );
        }
    }
}
