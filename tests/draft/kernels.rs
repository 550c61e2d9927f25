//! Drafts from AMD GPU assembly, against the totals of `schedule`.

use crate::{assert_shipped, drafts};
use cyclecast::{
    draft::Draft,
    interpret::Arguments,
    schedule::{Analysis, Arch, Direction, Measure, Options, Program, Trips},
};
use cyclecast_tests::root;
use fastrand::Rng;
use std::{fs, io};

#[test]
fn every_kernel_gives_the_total_of_schedule() {
    let files = ["tests/schedule/data", "samples/amdgpu"]
        .map(|folder| root().join(folder).read_dir().unwrap());
    let (mut rng, mut checked) = (Rng::with_seed(1), 0);
    for path in files
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path())
    {
        let name = path.file_name().unwrap().to_str().unwrap();
        let text = match name.rsplit_once('.') {
            _ if !name.contains(".gfx") => continue,
            Some((_, "zst")) => {
                io::read_to_string(zstd::Decoder::new(fs::File::open(&path).unwrap()).unwrap())
            }
            _ => fs::read_to_string(&path),
        };
        let text = text.unwrap();
        let program =
            Program::parse(&text, name.contains(".dis").then(|| Arch::Gfx950.into())).unwrap();
        let analysis = Analysis::new(&program, &Options::default()).unwrap();
        let kernel = &analysis.kernels[0];
        let draft = Draft::of_kernel(None, &analysis, kernel).unwrap();
        assert_eq!(draft.total, kernel.total.slots);
        for _ in 0..20 {
            let values = Vec::from_iter(
                draft
                    .parameters
                    .iter()
                    .map(|_| [0, 1, 2, 999][rng.usize(..4)]),
            );
            let trips = Trips::from_iter(
                draft
                    .parameters
                    .iter()
                    .map(|each| &each.label)
                    .zip(values.clone()),
            );
            assert_eq!(
                draft.predict(&values),
                Some(kernel.total(&trips).unwrap().slots),
                "{name}"
            );
        }
        checked += 1;
    }
    assert_eq!(checked, 9);
}

#[test]
fn a_compiled_draft_gives_the_total_of_schedule() {
    let text = fs::read_to_string(root().join("samples/amdgpu/tensile_style.s")).unwrap();
    let program = Program::parse(&text, None).unwrap();
    let options = Options {
        trips: Trips::from_iter([("label_LoopBeginL", 5_000_000_000)]),
        ..Options::default()
    };
    let analysis = Analysis::new(&program, &options).unwrap();
    let kernel = &analysis.kernels[0];
    let draft = Draft::of_kernel(Some("tensile"), &analysis, kernel).unwrap();
    assert_shipped("tests/draft/drafts/tensile.rs", &draft);
    for values in [[0, 4], [3, 0], [1, 1], [7, 64_u64]] {
        let mut arguments = Arguments::new(drafts::tensile::tensile::MODEL);
        for (parameter, trips) in draft.parameters.iter().zip(values) {
            arguments.set(&parameter.name, trips).unwrap();
        }
        let trips = Trips::from_iter(draft.parameters.iter().map(|each| &each.label).zip(values));
        assert_eq!(
            arguments.evaluate(),
            Ok(kernel.total(&trips).unwrap().slots)
        );
    }
}

#[test]
fn what_assembly_cannot_show_is_a_comment() {
    let text = "s_cbranch_scc0 done\nagain: s_nop 0\ns_cbranch_scc1 again\ndone: s_endpgm";
    let program = Program::parse(text, Some(Arch::Gfx942.into())).unwrap();
    let options = Options {
        directions: [(1, Direction::Taken)].into(),
        ..Options::default()
    };
    let analysis = Analysis::new(&program, &options).unwrap();
    let draft = Draft::of_kernel(None, &analysis, &analysis.kernels[0]).unwrap();
    assert!(
        draft
            .source
            .contains("// `s_cbranch_scc0 done` on line 1 is assumed taken.")
    );
    assert!(
        draft
            .source
            .contains("// The loop again on line 2 is off the assumed path")
    );
    assert!(draft.parameters.is_empty());
}

#[test]
fn a_draft_of_predicted_time_gives_that_total() {
    let text = fs::read_to_string(root().join("samples/amdgpu/tensile_style.s")).unwrap();
    let program = Program::parse(&text, None).unwrap();
    let analysis = Analysis::new(&program, &Options::default()).unwrap();
    let kernel = &analysis.kernels[0];
    let draft = Draft::of_kernel_in(Measure::Predicted, None, &analysis, kernel).unwrap();
    let total = kernel
        .total(&Trips::from_iter([("19", 4), ("22", 32)]))
        .unwrap();
    assert!(total.wait > 1000);
    assert_eq!(draft.predict(&[4, 32]), Some(total.slots + total.wait));
    assert!(
        draft.source.contains("1 wave on each SIMD (assumed)"),
        "{}",
        draft.source
    );
}
