//! Models that have what the generated ones lack: every operator, narrow types, structs and views.

use cyclecast::{Model, Param, helper, model};

pub const ALL: &[&Model] = &[
    operators::MODEL,
    narrow_operators::MODEL,
    float_operators::MODEL,
    system_functions::MODEL,
    fused::MODEL,
    curves::MODEL,
    order::MODEL,
    structs::MODEL,
    views::MODEL,
    state::MODEL,
    folds::MODEL,
    tiles::MODEL,
    decided::MODEL,
];

#[model]
const fn operators(which: [u8; 2], a: u64, b: u64) -> u64 {
    cost!(match (which[0] + 13 * which[1]) % 25 {
        0 => a + b,
        1 => a - b,
        2 => a * b,
        3 => a / b,
        4 => a % b,
        5 => a.div_ceil(b),
        6 => a.saturating_add(b),
        7 => a.saturating_sub(b),
        8 => a.saturating_mul(b),
        9 => a.pow(b),
        10 => a << b,
        11 => a >> b,
        12 => (a & b) ^ (a | 5),
        13 => a.gcd(b),
        14 => a.lcm(b),
        15 => a.ilog2(),
        16 => a.isqrt(),
        17 => a.count_ones() + b.trailing_zeros(),
        18 => a.next_power_of_two(),
        19 => a.abs_diff(b),
        20 => a - b + a - 3,
        21 => (a - b + 2).max(0),
        22 => a.next_multiple_of(b),
        23 => (a as u16) as u64,
        _ => a.min(b) + a.max(7),
    });
}

/// C++ would do this arithmetic in 32 bits, or in an `int`.
#[model]
const fn narrow_operators(small: (u8, u16), sizes: [u32; 2], count: usize) -> u64 {
    cost!(small.1 * small.1 * small.1);
    cost!(sizes[0] + sizes[1] + (sizes[0] << (small.0 % 30)));
    cost!((1 << (small.0 % 40)) + (if sizes[0] > 3 { 70_000 } else { small.0 }) * 70_000);
    cost!(sizes[0] - sizes[1] + small.1 + count / 4);
}

#[model]
const fn float_operators(which: u8, a: f64, b: f64, n: u16) -> f64 {
    let result = match which % 13 {
        0 => a - b,
        1 => a / b,
        2 => a % b,
        3 => a.min(b),
        4 => a.max(-b),
        5 => a.powi(n),
        6 => (a - b).ceil(),
        7 => (a - b).floor(),
        8 => (a - b).round(),
        9 => (a as u64) as f64,
        10 => -(-a),
        _ => (a * b).abs(),
    };
    // This shows the sign, also of a zero.
    cost!(result.abs());
    if 1.0 / result < 0.0 || !(a <= b) {
        cost!(0.5);
    }
}

#[model]
fn system_functions(a: f64, b: f64, narrow: f32) -> f64 {
    cost!(a.sqrt() + a.powf(b) + b.exp());
    cost!(a.ln().abs() + b.log2().abs() + narrow as f64 * narrow as f64);
}

#[helper]
const fn scaled(a: f64, b: f64) -> f64 {
    a * b
}

/// A compiler may round each of these once, where Rust rounds twice.
#[model]
const fn fused(a: f64, b: f64, c: f64, n: u32) -> f64 {
    let product = a * b;
    cost!(product + c);
    cost!(scaled(a, c) + b);
    for _ in 0..n {
        cost!(a * 0.1 + c);
    }
}

#[model]
const fn curves(n: u32, m: u64, rate: f64) -> f64 {
    for i in 0..n {
        cost!(0.1 + rate * i as f64);
        for j in 0..i {
            cost!(rate * (i * j) as f64);
        }
    }
    cost!(cubic(m, n));
}

#[model]
const fn cubic(n: u64, m: u32) -> u64 {
    for i in 0..n {
        cost!(i * i * i + m * (n - i));
    }
}

/// Most of its checks can fail at once, and the first in Rust's order must be the one that does.
#[model]
const fn order(a: u64, b: u64, c: u64) -> u64 {
    cost!(a);
    cost!(b);
    cost!(pair(a / c, b - a).0 + pair(c * c, a % b).1);
    for _ in 0..c {
        cost!(a - b);
    }
}

#[helper]
const fn pair(first: u16, second: u8) -> (u32, u8) {
    (first * first * 2, second + 1)
}

#[derive(Clone, Copy, PartialEq, Param)]
enum Width {
    Byte = 1,
    Word = 4,
    Page = 4096,
}

#[derive(Clone, Copy, Param)]
struct Bank(u16, Width);

#[derive(Clone, Copy, Param)]
#[param(presets(SMALL))]
struct Chip {
    cores: u8,
    rate: f64,
    bank: Bank,
    steps: [u8; 3],
}

impl Chip {
    const SMALL: Self = Self {
        cores: 4,
        rate: 12.8,
        bank: Bank(8, Width::Word),
        steps: [1, 2, 3],
    };
}

#[helper]
impl Chip {
    const fn doubled(&self, by: u32) -> Self {
        require!(by > 0, "a chip cannot grow by {by}");
        Self {
            bank: Bank(self.bank.0 * by, Width::Page),
            cores: self.cores * 2,
            ..*self
        }
    }
}

#[model]
const fn structs(chip: &Chip, by: u32, is_small: bool) -> u64 {
    let large = chip.doubled(by);
    let used = if is_small { Chip::SMALL } else { large };
    cost!(used.cores + used.bank.0 * used.bank.1 as u64 + used.steps[by % 4]);
    cost!((by as f64 / used.rate).ceil() as u64);
}

#[derive(Clone, Copy, Param)]
struct Rows<'a> {
    widths: &'a [u32],
    scale: u8,
}

const ROWS: Rows = Rows {
    widths: &[3, 1, 4],
    scale: 2,
};
const PRIMES: &[u32] = &[2, 3, 5, 7];

#[model]
const fn rows(rows: Rows<'_>) -> u64 {
    for &width in rows.widths {
        cost!(width * rows.scale);
    }
}

#[model]
const fn views(list: &[u32], nested: &[&[u16]], sizes: &[u32; 3], a: u64, _name: &str) -> u64 {
    rows(ROWS);
    let (own, other) = ([a, a / 2, 3], [a, 1, a]);
    let chosen = if a > 4 { &other[1..] } else { &own[..] };
    let either = if a % 2 == 0 { PRIMES } else { list };
    cost!(chosen[a % 3] + either.len());
    rows(Rows {
        widths: &[1, 2],
        scale: 3,
    });
    rows(Rows {
        widths: sizes,
        scale: a % 300,
    });
    rows(Rows {
        widths: &list[a % 2..],
        ..ROWS
    });
    for row in nested {
        cost!(row[0]);
    }
}

#[model]
const fn state(depth: u64, fan_ins: &[u32], start: u16) -> u64 {
    let mut left = depth;
    let mut counts = [0; 4];
    let mut both = pair(start, 1);
    let mut bank = Bank(start, Width::Byte);
    for &fan_in in fan_ins {
        cost!(30 + left);
        left = left.div_ceil(fan_in);
        counts[fan_in % 5] += 1;
        both = (both.1 + 300, both.0);
        bank.0 += fan_in;
    }
    while left - start % 2 > 1 {
        cost!(left);
        left /= 4;
    }
    cost!(counts[1] + both.0 + bank.0);
}

#[model]
const fn folds(sizes: &[u64], n: u8) -> u64 {
    cost!(sizes.iter().sum::<u64>());
    cost!(sizes.iter().product::<u64>());
    cost!(sizes.iter().min().unwrap() + sizes.iter().max().unwrap_or(3));
    cost!((0..n).filter(|i| i % 3 == 1).count());
    if sizes.iter().any(|&size| 8 / size == 2) && sizes.iter().all(|&size| size < 9) {
        cost!(1);
    }
}

#[model]
const fn tiles(m: u64, n: u32, tile: u32, cores: u8) -> u64 {
    for i in (0..m).step_by(tile) {
        for j in (0..n).step_by(tile) {
            cost!(60 + tile.min(m - i).div_ceil(16) * tile.min(n - j));
        }
    }
    #[split(cores, round_robin)]
    for query in 0..n {
        cost!(query);
    }
}

const NONE: u32 = 0;

/// Compilers warn of comparisons that types or constants decide, and of what is then unused.
#[model]
#[allow(unused_comparisons)]
const fn decided(a: u8, b: u64, unused: u32, width: Width) -> u64 {
    let twice = a * 2;
    if a < 300 && (b != 1 || b != 2) && !(b < 2 && b > 5) || twice > unused {
        cost!(1);
    }
    if b & 4 == 3 || (width == Width::Word && width == Width::Byte) || !(a > 3) == (b > 3) {
        cost!(2);
    }
    if b == 7 {
        cost!(a / NONE);
    }
    if b == 8 {
        cost!(pair(70_000, a).0);
    }
}
