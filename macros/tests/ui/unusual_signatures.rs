use cyclecast::model;

#[model]
const fn generic<const LANES: usize>(n: u32) -> u64 {
    cost!(n / LANES);
}

#[model]
const fn taken_apart((rows, columns): (u32, u32)) -> u64 {
    cost!(rows * columns);
}

struct Tile;

impl Tile {
    #[model]
    const fn method(&self) -> u64 {
        cost!(1);
    }
}

fn main() {
    generic::<4>(taken_apart((1, 2)) as u32);
}
