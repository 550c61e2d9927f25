//! A tile's multiplies, on the library's estimators.

use super::{
    layer::SparseFc,
    pieces::cut,
    tile::{Pattern, Tile},
};
use crate::{
    Param, Target,
    estimators::{
        Buckets, Pass, RowPointer, SparseWork, block_multiply, block_multiply_grad_w,
        block_multiply_grad_w_amp, sparse_multiply, sparse_multiply_grad_a, sparse_multiply_grad_w,
        sparse_multiply_transposed,
    },
    model,
};

/// How closely the workers are followed.
#[derive(Clone, Copy, PartialEq, Param)]
pub(super) enum Workers {
    /// The slowest counts.
    Each,
    /// They cost what the slowest must at least, which needs no look at each.
    Least,
}

const ONE_BUCKET: Buckets = Buckets {
    count: 1,
    matching: 1,
    subgroups: 1,
};

/// One tile's multiply in the forward pass, or in the gradient of the activations.
#[derive(Clone, Copy, Param)]
pub(super) struct Multiply {
    pub pass: Pass,
    pub pattern: Pattern,
    /// The rows of the result.
    pub outputs: u64,
    pub buckets: Buckets,
}

#[model]
pub(super) fn multiply(
    target: &Target,
    layer: &SparseFc,
    tile: Tile,
    work: Multiply,
    workers: Workers,
) -> u64 {
    let Pattern { rows, per_row } = work.pattern;
    if layer.block == 1 && work.pass == Pass::Backward && layer.shared_buckets {
        let z = tile.grains * tile.grain;
        sparse_multiply_transposed(
            target,
            work.buckets,
            SparseWork {
                x: per_row,
                y: &[work.outputs as u32],
                z,
            },
            layer.r#type,
        );
    } else if workers == Workers::Each {
        let pieces = cut(
            if layer.block == 1 { rows } else { 1 },
            tile.grains,
            target.workers,
        );
        #[parallel]
        'worker: for piece in &pieces.shapes[..pieces.count] {
            let rows = if layer.block == 1 { piece.rows } else { rows };
            multiply_piece(target, layer, work, rows, piece.columns * tile.grain);
        }
    } else if layer.block > 1 {
        multiply_piece(
            target,
            layer,
            work,
            rows,
            tile.grains.div_ceil(target.workers) * tile.grain,
        );
    } else {
        // The codelet for 128 bits is the quickest to enter, and the slowest worker takes at least
        // the mean. However a row is cut, its pieces have this overhead, and take 3 cycles for a
        // non-zero and two grains.
        multiply_piece(target, layer, work, 0, 16 / layer.r#type.bytes());
        if target.data_path_bits == 64 {
            let overhead = if tile.grains > 2 { 24 } else { 11 };
            cost!(rows * (overhead + per_row * (3 * tile.grains).div_ceil(2)));
        }
    }
}

#[model]
const fn multiply_piece(
    target: &Target,
    layer: &SparseFc,
    work: Multiply,
    rows: u64,
    z: u64,
) -> u64 {
    let (per_row, buckets) = (work.pattern.per_row, work.buckets);

    if layer.block > 1 && work.pass == Pass::Backward {
        block_multiply(
            target,
            buckets,
            SparseWork {
                x: per_row,
                y: &[rows as u32],
                z,
            },
            layer.blocks(),
            RowPointer::Reloaded,
        );
    } else if layer.block > 1 {
        block_multiply(
            target,
            buckets,
            SparseWork {
                x: rows,
                y: &[per_row as u32],
                z,
            },
            layer.blocks(),
            RowPointer::Retained,
        );
    } else if work.pass == Pass::Backward {
        sparse_multiply_grad_a(
            target,
            buckets,
            SparseWork {
                x: rows,
                y: &[per_row as u32],
                z,
            },
            layer.r#type,
        );
    } else {
        sparse_multiply(
            target,
            buckets,
            SparseWork {
                x: rows,
                y: &[per_row as u32],
                z,
            },
            layer.r#type,
        );
    }
}

/// One tile's multiply for one bucket of the gradient of the weights.
#[model]
pub(super) const fn multiply_grad_w(
    target: &Target,
    layer: &SparseFc,
    pattern: Pattern,
    z: u64,
    amp: bool,
    workers: Workers,
) -> u64 {
    let Pattern { rows, per_row } = pattern;
    let (all, share) = (rows * per_row, (rows * per_row).div_ceil(target.workers));
    if amp {
        block_multiply_grad_w_amp(
            target,
            ONE_BUCKET,
            SparseWork {
                x: rows,
                y: &[per_row as u32],
                z,
            },
            layer.blocks(),
        );
    } else if workers == Workers::Each {
        #[parallel]
        'worker: for worker in 0..all.div_ceil(share) {
            let (first, end) = (worker * share, ((worker + 1) * share).min(all));
            let touched = end.div_ceil(per_row) - first / per_row;
            let rows = (end - first).div_ceil(per_row);
            cost!(
                grad_w_share(target, layer, touched, end - first, z).div_ceil(rows),
                "multiply"
            );
        }
    } else {
        // The first worker touches no more rows than it fills.
        cost!(
            grad_w_share(target, layer, 1, share, z)
                .saturating_sub(grad_w_share(target, layer, 0, 0, z))
        );
    }
}

#[model]
const fn grad_w_share(target: &Target, layer: &SparseFc, x: u64, nonzeros: u64, z: u64) -> u64 {
    if layer.block == 1 {
        sparse_multiply_grad_w(
            target,
            ONE_BUCKET,
            SparseWork {
                x,
                y: &[nonzeros as u32],
                z,
            },
            layer.r#type,
        );
    } else {
        block_multiply_grad_w(
            target,
            ONE_BUCKET,
            SparseWork {
                x,
                y: &[nonzeros as u32],
                z,
            },
            layer.blocks(),
        );
    }
}
