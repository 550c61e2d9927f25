//! Each construct of the language, through the function and through the interpreter.

use crate::assert_costs;
use cyclecast::{DataType, Param, Target, estimators, model, opaque};

/// Transposes blocks ahead of the weight-gradient multiply.
#[model]
pub const fn block_transpose(
    target: &Target,
    input: DataType,
    side: u32,
    blocks: u32,
    z: u32,
) -> u64 {
    let (z_step, grain, per_grain) = match input {
        DataType::Float => (8, 2, 12),
        _ => (16, 4, 23),
    };
    require!(z % z_step == 0, "z must fill whole steps");

    cost!(18, "supervisor");
    #[barrel(target.workers)]
    'worker: {
        cost!(34);
        #[split(target.workers)]
        #[label("BlockLoop")]
        'block: for _ in 0..blocks {
            cost!(3);
            'z: for _ in 0..z / z_step {
                cost!(3);
                'grain: for _ in 0..side / grain {
                    cost!(per_grain);
                }
            }
        }
    }
}

#[model(unit = bytes)]
const fn buffer(words: usize) -> u64 {
    cost!(4 * words);
}

#[test]
#[allow(clippy::cast_possible_truncation)]
fn a_model_works_in_every_const_context() {
    const COST: u64 = block_transpose(&Target::MK2, DataType::Half, 16, 40, 64);
    struct Budget<const CYCLES: u64>;
    let _: Budget<16_308> = Budget::<{ block_transpose(&Target::MK2, DataType::Half, 16, 40, 64) }>;
    const { assert!(COST < 20_000) };
    assert_eq!([0_u8; buffer(3) as usize].len(), 12);
}

#[test]
fn the_description_has_names_labels_and_places() {
    let model = block_transpose::MODEL;
    let block = model
        .levels
        .iter()
        .find(|level| level.name == "block")
        .unwrap();
    assert_eq!(
        (
            block.label.as_deref(),
            &*model.levels[block.parent.index()].name
        ),
        (Some("BlockLoop"), "worker")
    );
    let line = include_str!("constructs.rs")
        .lines()
        .nth(block.line as usize - 1)
        .unwrap();
    assert!(line.contains("'block: for") && model.file.ends_with("constructs.rs"));
    assert_eq!(
        model.docs,
        "Transposes blocks ahead of the weight-gradient multiply."
    );
    assert_eq!((&*model.unit, &*buffer::MODEL.unit), ("cycles", "bytes"));
}

#[test]
fn a_model_adds_models_of_another_crate_or_takes_their_value() {
    #[model]
    const fn twice(target: &Target, n: u64) -> u64 {
        for _ in 0..2 {
            estimators::cast(target, n, 2, 4);
        }
        cost!(buffer(n).div_ceil(target.exchange_bytes_per_cycle));
    }
    assert_costs!(twice(&Target::MK2, 24_u64), Ok(2 * 168 + 24));
}

#[test]
fn parallel_takes_the_dearest_statement_or_trip() {
    #[model(unit = bytes)]
    const fn peak(sizes: &[u32], scratch: u32) -> u64 {
        #[parallel]
        {
            let doubled = 2 * scratch;
            cost!(doubled);
            #[parallel]
            for size in sizes {
                buffer(size);
            }
        }
    }
    assert_costs!(peak(&[1_u32, 9, 3], 5_u32), Ok(36));
    assert_costs!(peak(&[1_u32, 9, 3], 50_u32), Ok(100));
    assert_costs!(peak(&[0_u32; 0], 0_u32), Ok(0));
}

#[test]
fn loops_run_over_slices_chunks_and_jagged_lists() {
    #[model]
    const fn lists(flat: &[u16], jagged: &[&[u8]], pair: [u32; 2]) -> u64 {
        for chunk in flat.chunks(2) {
            cost!(100 * chunk.len() + chunk[0]);
        }
        for (position, row) in jagged.iter().enumerate() {
            for &item in &row[1..] {
                cost!(position * item);
            }
        }
        for (a, b) in flat.iter().copied().zip(pair.iter().rev()) {
            cost!(*b * a);
        }
        for window in flat[..=2].windows(2) {
            if let [low, high] = window {
                cost!(high - low);
            }
        }
        for _ in flat.chunks_exact(2) {
            cost!(1000);
        }
    }
    let jagged: &[&[u8]] = &[&[9, 9], &[9, 5, 6]];
    assert_costs!(
        lists(&[1_u16, 2, 4], jagged, [10_u32, 20]),
        Ok(305 + 11 + 40 + 3 + 1000)
    );
}

#[derive(Clone, Copy, Param)]
enum Layout {
    Dense = 1,
    Strided = 4,
}

/// It is not `Copy`.
#[derive(Param)]
struct Tensor<'a> {
    name: &'static str,
    layout: Layout,
    shape: &'a [u16],
    padding: (u8, Bytes),
}

#[derive(Clone, Copy, Param)]
struct Bytes(u32);

const ALIGNMENT: u8 = 8;

#[test]
fn structs_enums_tuples_and_constants_work_as_in_rust() {
    #[model]
    const fn size(tensor: &Tensor<'_>) -> u64 {
        use Layout::{Dense, Strided};
        const WORD: u16 = 4;
        let Tensor {
            layout,
            padding: (before, Bytes(after)),
            ..
        } = *tensor;
        let stride = match (layout, tensor.shape.len()) {
            (Dense, _) => 1,
            (Strided, 0 | 1) => 2,
            (Strided, rank) if rank > 4 => rank,
            (other, _) => other as u64,
        };
        cost!(stride * WORD + before + after + Bytes(3).0);
        match before {
            ALIGNMENT => cost!(1000),
            n @ 1..8 if matches!(layout, Strided | Dense) => cost!(100 * n),
            _ => {}
        }
    }
    #[model]
    const fn sizes<'a>(tensors: &[Tensor<'a>], shape: &'a [u16]) -> u64 {
        for tensor in tensors {
            if tensor.layout != Layout::Dense && !shape.is_empty() {
                size(&Tensor { shape, ..*tensor });
            }
        }
    }
    let tensor = |layout, before| Tensor {
        name: "x",
        layout,
        shape: &[2, 3],
        padding: (before, Bytes(10)),
    };
    assert_costs!(size(&tensor(Layout::Dense, 8)), Ok(4 + 21 + 1000));
    assert_costs!(size(&tensor(Layout::Strided, 2)), Ok(16 + 15 + 200));
    assert_costs!(
        sizes(
            &[tensor(Layout::Dense, 0), tensor(Layout::Strided, 0)],
            &[5_u16]
        ),
        Ok(8 + 13)
    );
}

#[test]
fn methods_work_as_on_integers() {
    #[model]
    const fn methods(n: u32, flag: bool) -> u64 {
        let small: u8 = n.clamp(2, 5);
        cost!(n.next_multiple_of(8) + n.pow(2) + n.ilog2() + n.isqrt() + n.abs_diff(20) + small);
        cost!(u64::from(flag) + core::cmp::max(n, 3) + n.next_power_of_two() + (n & 6 | 1));
        if n.is_multiple_of(5) & !n.is_power_of_two() & (3..=10).contains(&n) {
            cost!(1000);
        }
    }
    assert_costs!(
        methods(10_u32, true),
        Ok((16 + 100 + 3 + 3 + 10 + 5) + (1 + 10 + 16 + 3) + 1000)
    );
}

#[test]
#[allow(clippy::cast_possible_truncation, clippy::cast_sign_loss)]
fn opaque_functions_take_floats_lists_and_structs() {
    #[opaque(increasing(n))]
    fn thinned(n: u32, density: f64, layout: Layout) -> (u32, Bytes) {
        ((f64::from(n) * density) as u32, Bytes(layout as u32))
    }
    #[opaque]
    fn median(list: &[u32], target: &Target) -> u32 {
        let mut sorted = list.to_vec();
        sorted.sort_unstable();
        sorted[list.len() / 2] * target.workers
    }
    #[model]
    fn sparse(n: u32, density: f64, list: &[u32]) -> u64 {
        let (kept, bytes) = thinned(n, density, Layout::Strided);
        cost!(kept * bytes.0 + median(list, &Target::MK1) + thinned(n, 0.5, Layout::Dense).0);
    }
    assert_costs!(sparse(100_u32, 0.25, &[9_u32, 1, 5]), Ok(100 + 30 + 50));
}

#[test]
fn a_declarative_macro_can_write_a_model() {
    use cyclecast as renamed;
    macro_rules! linear {
        ($name:ident, $ty:ty, $slope:expr, $site:literal) => {
            #[model(crate = renamed)]
            const fn $name(n: $ty) -> u64 {
                for _ in 0..n {
                    cost!($slope * 2, $site);
                }
            }
        };
    }
    linear!(steep, u16, 3 + 4, "step");
    assert_costs!(steep(10_u16), Ok(140));
}

#[test]
fn vectors_and_repeated_items_are_lists() {
    #[derive(Param)]
    struct Work {
        rows: Vec<Vec<u16>>,
    }
    #[opaque]
    fn shares(n: u32) -> Vec<u32> {
        vec![n / 2, n - n / 2]
    }
    #[model]
    const fn total(list: &[u32]) -> u64 {
        for item in list {
            cost!(item);
        }
    }
    #[model]
    fn jagged(work: &Work, n: u32) -> u64 {
        for row in &work.rows {
            for pair in row.chunks(2) {
                cost!(pair[0]);
            }
        }
        #[parallel]
        for share in shares(n) {
            cost!(share);
        }
        total(&[n as u32; 6]);
    }
    let work = Work {
        rows: vec![vec![1, 2, 3], vec![], vec![10]],
    };
    assert_costs!(jagged(&work, 5_u32), Ok(14 + 3 + 30));
}

#[test]
fn a_mask_clears_bits() {
    #[model]
    const fn aligned(n: u32, align: u32) -> u64 {
        cost!(((n + 3) & !3) + (n & !(align - 1)));
    }
    assert_costs!(aligned(21_u32, 8_u32), Ok(24 + 16));
}

#[test]
fn a_struct_in_a_let_can_borrow_a_list_that_is_built_there() {
    use cyclecast::estimators::{Buckets, SparseWork, sparse_multiply};

    #[model]
    const fn twice(nonzeros: u64) -> u64 {
        let buckets = Buckets {
            count: 1,
            matching: 1,
            subgroups: 1,
        };
        let work = SparseWork {
            x: 1,
            y: &[nonzeros as u32],
            z: 6,
        };
        for _ in 0..2 {
            sparse_multiply(&Target::MK2, buckets, work, DataType::Float);
        }
    }

    assert_costs!(twice(1_u64), Ok(2 * 549));
}

#[test]
fn a_table_written_in_place_has_any_width() {
    #[model]
    const fn looked_up(at: u32) -> u64 {
        cost!([200, 3][at] * [200_u8, 5][at] + [1, 1 << 40][at]);
    }

    assert_costs!(looked_up(0_u32), Ok(40_001));
    assert_costs!(looked_up(1_u32), Ok(15 + (1 << 40)));
    assert_costs!(looked_up(2_u32), Err(cyclecast::ErrorKind::OutOfRange));
}
