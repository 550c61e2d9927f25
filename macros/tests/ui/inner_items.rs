use cyclecast::{DataType, model};

const SETUP: u64 = 1;

#[model]
const fn kernel(input: DataType, fast: bool) -> u64 {
    if fast {
        const SETUP: u64 = 5;
        const LOCAL: u64 = 2;
        cost!(SETUP + LOCAL);
    } else {
        use DataType::Half;
        cost!(if input == Half { SETUP } else { 0 });
    }
}

fn main() {
    kernel(DataType::Half, SETUP > 0);
}
