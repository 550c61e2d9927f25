//! The samples of the tutorial.

use crate::{is_updating, programs};
use cyclecast_tests::{
    ciss::{Settings, simulate},
    root,
};
use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use std::{
    fs::File,
    io::{self, Write},
};

fn shipped(name: &str, is_second: bool, [blocks, z_steps, grains]: [u64; 3]) {
    let settings = Settings::default()
        .trips("blocks", blocks)
        .trips("z_steps", z_steps)
        .trips("grains", grains);
    let trace = simulate(&[programs::transpose(is_second)], &settings).text();
    let text = format!("Synthetic: made by cyclecast's test generator, not by CISS.\n{trace}");
    let path = root().join(format!("samples/trace/{name}.trace.gz"));
    if is_updating() {
        let mut file = GzEncoder::new(File::create(&path).unwrap(), Compression::best());
        file.write_all(text.as_bytes()).unwrap();
    }
    let shipped = io::read_to_string(GzDecoder::new(File::open(&path).unwrap())).unwrap();
    assert!(
        shipped == text,
        "{name} is stale: run with UPDATE_SAMPLES=1"
    );
}

#[test]
fn the_samples_come_from_the_generator() {
    shipped("transpose-v2", true, [2, 3, 2]);
    shipped("transpose", false, [2, 2, 2]);
}
