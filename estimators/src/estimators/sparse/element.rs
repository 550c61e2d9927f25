//! Multiplies whose non-zeros are single elements.
//!
//! Each has three codelets for half and three for float: for a `z` of 128 bits, for a `z` of 64
//! bits, and for any other. The tables here list them in that order, half first.

use super::{Buckets, SparseWork, grad_w_supervisor, search_buckets, skip_buckets};
use crate::{DataType, Estimates, Param, Target, estimators::float_bit, helper, model};

type Codelets<T> = [T; 6];

/// Which codelet serves this `z`.
#[helper]
#[inline(always)]
const fn codelet_for(z: u32, input: DataType) -> u64 {
    /// By `z`, for half and for float.
    const CODELET: [[u8; 2]; 10] = {
        let mut codelets = [[2, 5]; 10];
        (codelets[8][0], codelets[4][0]) = (0, 1);
        (codelets[4][1], codelets[2][1]) = (3, 4);
        codelets
    };
    CODELET[z.min(9)][float_bit(input)]
}

/// The overheads of a codelet that goes along a row once for every few columns.
#[derive(Param)]
struct RowCodelet {
    entry: u8,
    per_x: u8,
    /// Before the passes over 128 bits of columns, over 64 bits, and over single columns.
    set_up: [u8; 3],
    /// After a row whose columns went 128 bits at a time, and after any other.
    leave: [u8; 2],
}

const fn row_codelet(entry: u8, per_x: u8, set_up: [u8; 3], leave: [u8; 2]) -> RowCodelet {
    RowCodelet {
        entry,
        per_x,
        set_up,
        leave,
    }
}

/// A codelet for one value of `z`, which has nothing to set up.
const fn unrolled(entry: u8, per_x: u8) -> RowCodelet {
    row_codelet(entry, per_x, [0; 3], [0; 2])
}

const FORWARD: Codelets<RowCodelet> = [
    unrolled(28, 15),
    unrolled(30, 11),
    row_codelet(33, 12, [16, 13, 11], [0, 0]),
    unrolled(25, 13),
    unrolled(27, 11),
    row_codelet(30, 13, [12, 8, 8], [1, 3]),
];

const GRAD_A: Codelets<RowCodelet> = [
    unrolled(26, 15),
    unrolled(28, 11),
    row_codelet(32, 11, [14, 13, 10], [0, 0]),
    unrolled(23, 13),
    unrolled(25, 11),
    row_codelet(33, 13, [10, 8, 8], [1, 3]),
];

/// The forward pass. `work` is the slowest worker's.
///
/// ```
/// # extern crate cyclecast_estimators as cyclecast;
/// use cyclecast::{DataType, Target, estimators::*};
///
/// let buckets = Buckets { count: 1, matching: 1, subgroups: 1 };
/// let work = SparseWork { x: 1, y: &[1], z: 6 };
/// assert_eq!(sparse_multiply(&Target::MK2, buckets, work, DataType::Float), 549);
/// ```
#[model]
#[inline(always)]
pub const fn sparse_multiply(
    target: &Target,
    buckets: Buckets,
    work: SparseWork<'_>,
    input: DataType,
) -> u64 {
    'supervisor: {
        cost!(30, "entry");
        skip_buckets(buckets, 32);
        search_buckets(buckets, 47, 46);
    }
    multiply_rows(target, &FORWARD, work, input);
}

/// The activation gradient, from buckets of its own. `work` is the slowest worker's.
#[model]
#[inline(always)]
pub const fn sparse_multiply_grad_a(
    target: &Target,
    buckets: Buckets,
    work: SparseWork<'_>,
    input: DataType,
) -> u64 {
    'supervisor: {
        cost!(30, "entry");
        skip_buckets(buckets, 32);
        search_buckets(buckets, 46, 46);
    }
    multiply_rows(target, &GRAD_A, work, input);
}

#[model]
#[inline(always)]
const fn multiply_rows(
    target: &Target,
    codelets: &Codelets<RowCodelet>,
    work: SparseWork<'_>,
    input: DataType,
) -> u64 {
    let float = float_bit(input);
    let lanes = 4 >> float;
    let codelet = &codelets[codelet_for(work.z, input)];
    let (wide, narrow, single) = (work.z / lanes / 2, work.z / lanes % 2, work.z % lanes);
    // For float, PopLibs runs the one narrow pass once for every two columns.
    let miscounts = target.estimates == Estimates::Poplibs && float == 1;
    let narrow = if miscounts {
        narrow * (work.z / 2)
    } else {
        narrow
    };

    #[barrel(target.workers)]
    'worker: {
        cost!(codelet.entry, "entry");
        'x: for _ in 0..work.x {
            cost!(codelet.per_x, "overhead");
            'row: for nonzeros in work.y {
                cost!(wide.min(1) * codelet.set_up[0], "set up wide passes");
                'wide: for _ in 0..wide {
                    'nonzero: for _ in 0..nonzeros {
                        cost!(3, "multiply");
                    }
                }
                cost!(narrow.min(1) * codelet.set_up[1], "set up a narrow pass");
                cost!(single.min(1) * codelet.set_up[2], "set up single columns");
                'narrow_or_single: for _ in 0..narrow + single {
                    'nonzero: for _ in 0..nonzeros {
                        cost!(2, "multiply");
                    }
                }
                cost!(codelet.leave[(narrow + single).min(1)], "leave");
            }
        }
    }
}

/// The overheads of a codelet that goes through the columns once for each non-zero.
#[derive(Param)]
struct ColumnCodelet {
    entry: u8,
    per_x: u8,
    per_row: u8,
    per_nonzero: u8,
    /// Before the first 64 bits of columns, and for each 64 bits.
    vectors: [u8; 2],
    /// For 0 to 3 columns that are left.
    remainder: [u8; 4],
}

const fn column_codelet(
    [entry, per_x, per_row, per_nonzero]: [u8; 4],
    vectors: [u8; 2],
    remainder: [u8; 4],
) -> ColumnCodelet {
    ColumnCodelet {
        entry,
        per_x,
        per_row,
        per_nonzero,
        vectors,
        remainder,
    }
}

/// A codelet for one value of `z`, which has no loop over columns.
const fn straight(entry: u8, per_x: u8, per_nonzero: u8) -> ColumnCodelet {
    column_codelet([entry, per_x, 0, per_nonzero], [0; 2], [0; 4])
}

const TRANSPOSED: Codelets<ColumnCodelet> = {
    const FLOAT: ColumnCodelet = column_codelet([23, 24, 8, 0], [2, 3], [0, 4, 0, 0]);
    let half = column_codelet([26, 22, 8, 0], [2, 5], [0, 8, 11, 14]);
    [
        straight(20, 18, 10),
        straight(20, 21, 7),
        half,
        FLOAT,
        FLOAT,
        FLOAT,
    ]
};

const GRAD_W: Codelets<ColumnCodelet> = [
    straight(30, 11, 5),
    straight(32, 10, 4),
    column_codelet([35, 8, 0, 11], [0, 1], [0, 4, 3, 7]),
    straight(30, 9, 5),
    straight(32, 7, 4),
    column_codelet([34, 9, 0, 9], [0, 1], [0, 1, 0, 0]),
];

/// The activation gradient, from the forward pass's buckets. `work` is the whole tile's, as in the
/// forward pass: the workers share each row.
#[model]
#[inline(always)]
pub const fn sparse_multiply_transposed(
    target: &Target,
    buckets: Buckets,
    work: SparseWork<'_>,
    input: DataType,
) -> u64 {
    let float = float_bit(input);
    let lanes = 4 >> float;
    let codelet = &TRANSPOSED[codelet_for(work.z, input)];

    #[barrel(target.workers)]
    'worker: {
        cost!(codelet.entry, "entry");
        'x: for _ in 0..work.x {
            if !(work.y.is_empty() && float == 1) {
                cost!(codelet.per_x, "overhead");
            }
            'row: for nonzeros in work.y {
                cost!(codelet.per_row, "overhead");
                #[split(target.workers)]
                'nonzero: for _ in 0..nonzeros {
                    multiply_columns(codelet, work.z, lanes);
                }
            }
        }
    }
    'supervisor: {
        cost!(30, "entry");
        skip_buckets(buckets, 32);
        search_buckets(buckets, 44, 68);
    }
}

/// The weight gradient. `work` is the slowest worker's.
#[model]
#[inline(always)]
pub const fn sparse_multiply_grad_w(
    target: &Target,
    buckets: Buckets,
    work: SparseWork<'_>,
    input: DataType,
) -> u64 {
    let float = float_bit(input);
    let lanes = 4 >> float;
    let codelet = &GRAD_W[codelet_for(work.z, input)];

    #[barrel(target.workers)]
    'worker: {
        cost!(codelet.entry, "entry");
        'x: for _ in 0..work.x {
            cost!(codelet.per_x, "overhead");
            'row: for nonzeros in work.y {
                'nonzero: for _ in 0..nonzeros {
                    multiply_columns(codelet, work.z, lanes);
                }
            }
        }
    }
    grad_w_supervisor(buckets);
}

#[model]
#[inline(always)]
const fn multiply_columns(codelet: &ColumnCodelet, z: u32, lanes: u64) -> u64 {
    cost!(codelet.per_nonzero, "overhead");
    'vector: for vector in 0..z / lanes {
        if vector == 0 {
            cost!(codelet.vectors[0], "set up");
        }
        cost!(codelet.vectors[1], "multiply");
    }
    cost!(codelet.remainder[z % lanes], "remainder");
}
