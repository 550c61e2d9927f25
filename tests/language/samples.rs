//! The models in `samples/models`, compiled. The command's tests run them from their files.

#![allow(clippy::pedantic, clippy::nursery, dead_code)]

#[path = "../../samples/models/attention.rs"]
mod attention;
#[path = "../../samples/models/gpu_gemm.rs"]
mod gpu_gemm;
#[path = "../../samples/models/hierarchy.rs"]
mod hierarchy;
#[path = "../../samples/models/pipeline.rs"]
mod pipeline;
#[path = "../../samples/models/scale.rs"]
mod scale;
#[path = "../../samples/models/systolic.rs"]
mod systolic;

/// The table is the output of SCALE-Sim 3.0.0.
#[test]
fn the_systolic_array_equals_scale_sim() {
    use systolic::{Array, Stationary};
    let rows: Vec<_> = include_str!("cases/scalesim.csv").lines().skip(1).collect();
    assert_eq!(rows.len(), 60);
    for row in rows {
        let cells: Vec<_> = row.split(',').collect();
        let [m, n, k, rows, columns, cycles] =
            [0, 1, 2, 3, 4, 6].map(|at| cells[at].parse().unwrap());
        let stationary = match cells[5] {
            "os" => Stationary::Output,
            "ws" => Stationary::Weight,
            _ => Stationary::Input,
        };
        let array = Array {
            rows,
            columns,
            stationary,
        };
        assert_eq!(
            systolic::matmul(&array, m, n, k),
            u64::from(cycles),
            "{row}"
        );
    }
}

#[test]
fn the_pipeline_equals_a_timeline_of_its_two_buffers() {
    let chip = &pipeline::NPU;
    for (bytes, tile) in [
        (1000, 1000),
        (100_000, 4096),
        (1 << 20, 1 << 16),
        (1_000_000, 62_771),
    ] {
        // A fetch waits for the DMA engine, and for the core to turn to the other buffer.
        let (mut fetched, mut started, mut computed) = (0, 0, 0);
        for start in (0..bytes).step_by(tile as usize) {
            let size = tile.min(bytes - start);
            fetched = fetched.max(started) + chip.fetch(size);
            started = fetched.max(computed);
            computed = started + chip.compute(size);
        }
        assert_eq!(pipeline::stream(chip, bytes, tile as u32), computed);
    }
}

#[test]
fn one_block_more_than_a_wave_costs_most_of_another() {
    let tile = gpu_gemm::Tile {
        m: 128,
        n: 128,
        k: 64,
    };
    let cycles = |blocks: u32| gpu_gemm::gemm(&gpu_gemm::BIG, &tile, 128, 128 * blocks, 4096);
    // The 133rd block is bound by its tensor cores.
    let alone = 600.0 + 64.0 * 512.0 + 2.0 * 128.0 * 128.0 / 1900.0;
    assert!((cycles(133) - cycles(132) - alone).abs() < 1e-6);
}

#[test]
fn attention_takes_as_long_as_the_core_with_the_last_queries() {
    // That core has blocks 15, 31 and so on to 127, each with one more block of keys than its number.
    let keys: u64 = (15..128).step_by(16).map(|query| query + 1).sum();
    let cycles = attention::attention(&attention::CHIP, 8192, 128, 64);
    assert_eq!(cycles, 8 * 2 * 512 + keys * 1024);
}

#[test]
fn a_tile_of_the_whole_output_reads_each_input_once() {
    use hierarchy::{CHIP, Size, Tile};
    let (size, whole) = (
        Size {
            m: 32,
            n: 32,
            k: 100,
        },
        Tile { m: 32, n: 32 },
    );
    let words = f64::from(2 * 32 * 100 + 32 * 32);
    let (cycles, energy) = (words / 16.0, words * 206.0 + 102_400.0 * 0.5);
    assert_eq!(hierarchy::latency(&CHIP, &size, &whole, &whole), cycles);
    assert_eq!(
        hierarchy::energy_delay(&CHIP, &size, &whole, &whole),
        cycles * energy
    );
}

#[test]
fn the_first_core_scales_the_most_tiles() {
    const CYCLES: u64 = scale::scale(&scale::SMALL, 100_000, 512);
    assert_eq!(CYCLES, 25 * (60 + 5 * 32));
}
