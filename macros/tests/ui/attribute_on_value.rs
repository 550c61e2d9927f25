use cyclecast::model;

#[model]
const fn copy(words: u32) -> u64 {
    cost!(words);
}

#[model]
const fn kernel(words: u32) -> u64 {
    #[cfg(test)]
    let words = words * 2;
    cost!(if words > 0 {
        #[barrel(6)]
        copy(words)
    } else {
        0
    });
}

fn main() {}
