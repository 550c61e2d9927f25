//! Constants, of which rustc and the loader must give the same values.

#![allow(dead_code, clippy::all)]

use cyclecast::{DataType, Param, Target, estimators, helper};
use std::f64::consts::{LN_2, PI};

#[derive(Clone, Copy, Param)]
pub struct Chip {
    pub cores: u8,
    pub memory: u64,
    pub rate: f64,
    pub ports: [u16; 2],
    pub level: Level,
}

#[derive(Clone, Copy, Param)]
pub enum Level {
    Low = 2,
    Middle,
    High = (FOUR * 4) as isize,
    #[cfg(any())]
    Absent,
    Top,
}

#[derive(Clone, Copy, Param)]
pub struct Pair<T>(pub T, pub T);

pub type Count = u32;
type Row<T> = [T; FOUR as usize];

trait Clocked {
    const MHZ: u32;
}

impl Clocked for Chip {
    const MHZ: u32 = 1200;
}

impl Chip {
    pub const BASE: Self = Self::new(2);

    const fn new(cores: u8) -> Self {
        assert!(cores > 0, "a chip has cores");
        Self {
            cores,
            memory: (cores as u64) << 32,
            rate: 1.0 / 3.0,
            ports: [cores as u16 * 2, 1],
            level: Level::Middle,
        }
    }

    const fn doubled(mut self) -> Self {
        self.cores *= 2;
        self
    }
}

#[helper]
const fn half(n: u32) -> u32 {
    n / 2
}

const fn squares() -> [u16; 6] {
    let (mut all, mut at) = ([0; 6], 0);
    while at < all.len() {
        all[at] = (at * at) as u16;
        at += 1;
    }
    all
}

const fn gibibytes(n: u64) -> u64 {
    n << 30
}

pub const FOUR: Count = 4;
pub const LATER: u32 = EARLIER + Chip::MHZ;
pub const EARLIER: u32 = half(0xFF) % 0b1010 + 1_000;
pub const SHIFTS: (u64, u64, u32, f64) = (1 << 40, gibibytes(80), (1 << 20) - 1, (1 << 20) as f64);
pub const LIMITS: (u64, usize, u32, f64) =
    (u32::MAX as u64 + 1, usize::MAX, Count::BITS, f64::INFINITY);
pub const FLOATS: [f64; 4] = [PI * LN_2, -1e-3, core::f64::consts::E, SINGLE as f64];
pub const SINGLE: f32 = 0.1;
pub const SIZES: [usize; 3] = [
    size_of::<u16>(),
    std::mem::size_of::<[i32; 3]>(),
    align_of::<Count>(),
];
pub const ROW: Row<u8> = [FOUR as u8 * 2; 4];
pub const SLICE: &[&[u16]] = &[&[1, FOUR as u16 + 1], &SQUARES, &[]];
pub const SQUARES: [u16; 6] = squares();
pub const PAIR: Pair<u16> = Pair(1, 300);
pub const CHIP: Chip = Chip {
    memory: (16 << 30) / 2,
    level: Level::Top,
    ..Chip::BASE.doubled()
};
pub const LEVELS: [u32; 3] = [Level::Middle as u32, Level::High as u32, CHIP.level as u32];
pub const PART: Target = Target {
    tiles: 64,
    ..Target::MK2.poplibs()
};
pub const CYCLES: u64 =
    estimators::block_transpose(&PART, DataType::Half, 16, 40, 64) + DataType::Float.bytes() as u64;
pub const CHOSEN: u32 = if cfg!(all(unix, windows)) {
    1
} else {
    FOUR.pow(3).trailing_zeros()
};
pub const BLOCK: u32 = {
    const INNER: u32 = 7;
    const fn sum([a, b]: [u32; 2]) -> u32 {
        a + b
    }
    sum([INNER, FOUR]).saturating_add(1)
};
pub static NAME: &str = "chip";
