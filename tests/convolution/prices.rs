//! The cost of a given plan, phase by phase.

use crate::{LAYERS, Variables, layer, pinned, typed};
use cyclecast::{
    Model, Target,
    interpret::Arguments,
    plan::planners::{ConvShape, ConvSplit, convolution_cycles, convolution_memory},
    report::Tree,
};
use cyclecast_tests::convolution::{Layer, Priced, read};
use serde::Deserialize;
use serde_json::json;

#[derive(Deserialize)]
struct Case {
    layer: String,
    #[serde(flatten)]
    priced: Priced,
}

fn shape(layer: &Layer, target: &Target, plan: &Variables) -> ConvShape {
    let convolution = layer.convolution();
    let recorded =
        |names: &[&str]| json!(names.iter().map(|&name| &plan[name]).collect::<Vec<_>>());
    let (transform, geometry) = convolution
        .transforms()
        .unwrap()
        .into_iter()
        .find(|(it, _)| {
            json!([it.swap, it.expand, it.flatten, it.combine])
                == recorded(&["swap", "expand", "flatten", "combine"])
        })
        .unwrap();
    let vertex = convolution
        .vertices(target, &geometry)
        .into_iter()
        .find(|it| {
            format!("{:?}", it.method)
                .eq_ignore_ascii_case(&typed(&plan["method"]).replace('_', ""))
                && json!([it.units, it.vertex_partials, it.gg, it.gi, it.go])
                    == recorded(&["units", "vertex_partials", "gg", "gi", "go"])
        });
    convolution.shape(target, transform, &geometry, vertex.unwrap())
}

fn split(plan: &Variables) -> ConvSplit {
    let [pf, pk] = ["pf", "pk"].map(|name| Vec::deserialize(&plan[name]).unwrap());
    let [pb, pg, pi, po, si, so] =
        ["pb", "pg", "pi", "po", "si", "so"].map(|name| u32::deserialize(&plan[name]).unwrap());
    ConvSplit {
        pf,
        pk,
        pb,
        pg,
        pi,
        po,
        si,
        so,
        broadcast: plan["broadcast"] == true,
    }
}

fn tree(model: &'static Model, target: &Target, shape: &ConvShape, split: &ConvSplit) -> Tree {
    let mut arguments = Arguments::new(model);
    arguments
        .set("target", *target)
        .unwrap()
        .set("shape", *shape)
        .unwrap()
        .set("split", split.clone())
        .unwrap();
    arguments.breakdown().unwrap().tree()
}

/// The cost of the level at a path of names, or 0 if it never ran.
fn at(tree: &Tree, path: &str) -> u64 {
    let level = path.split('/').try_fold(tree, |level, name| {
        level.children.iter().find(|child| child.name == name)
    });
    level.map_or(0, |level| level.inclusive)
}

/// PopLibs' items that are the cycles of all serial steps, and the levels that hold them.
const ONCE: [(&[&str], &str); 3] = [
    (
        &[
            "broadcast_input_before_loop_copy",
            "broadcast_input_before_loop_exchange",
        ],
        "broadcast",
    ),
    (&["rearrange_before_slice"], "rearrangement"),
    (&["output_cast"], "output_cast"),
];

/// Those of one step.
const EACH_STEP: [(&[&str], &str); 13] = [
    (&["dynamic_slice"], "dynamic_slice"),
    (&["inputs_copy", "inputs_exchange"], "transform/inputs"),
    (&["weights_copy", "weights_exchange"], "transform/weights"),
    (&["output_copy", "output_exchange"], "transform/outputs"),
    (&["input_exchange"], "exchange/inputs"),
    (&["weight_exchange"], "exchange/weights"),
    (&["reduce_first_stage_exchange"], "exchange/partials"),
    (
        &["reduce_remaining_stages_exchange"],
        "exchange/later stages",
    ),
    (&["tile_level_transform"], "tile_level_transform"),
    (&["partial_calc"], "compute"),
    (&["reduce"], "reduction"),
    (&["dynamic_update"], "dynamic_update"),
    (&["add_in_place"], "add_in_place"),
];

fn check(layer: &Layer, priced: &Priced) {
    let target = layer.target().poplibs();
    let (shape, split) = (shape(layer, &target, &priced.plan), split(&priced.plan));
    let place = format!("{}: {}", layer.name, json!(priced.plan));
    let cycles = tree(convolution_cycles::MODEL, &target, &shape, &split);
    let recorded = |items: &[&str]| {
        items
            .iter()
            .filter_map(|item| priced.items.get(&format!("{item}_cycles")))
            .sum::<u64>()
    };
    for (items, level) in ONCE {
        assert_eq!(at(&cycles, level), recorded(items), "{level} of {place}");
    }
    for (items, level) in EACH_STEP {
        let steps = u64::from(split.si * split.so);
        assert_eq!(
            at(&cycles, &format!("serial_split/{level}")),
            steps * recorded(items),
            "{level} of {place}"
        );
    }
    let compiled = [
        convolution_cycles(&target, &shape, &split),
        convolution_memory(&target, &shape, &split),
    ];
    assert_eq!(compiled, priced.cost, "{place}");
    assert_eq!(
        tree(convolution_memory::MODEL, &target, &shape, &split).inclusive,
        priced.cost[1],
        "{place}"
    );
}

#[test]
fn every_recorded_plan_has_poplibs_cost_in_each_phase() {
    let cases: Vec<Case> = read("priced");
    assert_eq!(cases.len(), 1200);
    cases
        .iter()
        .for_each(|case| check(layer(&case.layer), &case.priced));
    LAYERS.iter().for_each(|layer| check(layer, &layer.optimum));
}

#[test]
fn a_plan_that_is_pinned_whole_has_its_recorded_cost() {
    for Case {
        layer: name,
        priced,
    } in read::<Case>("priced").into_iter().step_by(9)
    {
        let search = layer(&name)
            .convolution()
            .search(&layer(&name).target().poplibs())
            .unwrap();
        assert_eq!(
            pinned(search, &priced.plan).best().unwrap().cost(),
            priced.cost,
            "{name}"
        );
    }
}

#[test]
fn what_poplibs_refuses_is_refused_and_only_its_floor_is_lifted() {
    #[derive(Deserialize)]
    struct Refused {
        layer: String,
        plan: Variables,
        refuse: String,
    }
    for Refused {
        layer: name,
        plan,
        refuse,
    } in read("refused")
    {
        // A tile as large as can be, so that memory refuses nothing.
        let target = Target {
            bytes_per_tile: u32::MAX,
            ..layer(&name).target()
        };
        let convolution = cyclecast::plan::planners::Convolution {
            memory_proportion: 1.0,
            ..layer(&name).convolution()
        };
        let is_accepted = |target| {
            pinned(convolution.search(&target).unwrap(), &plan)
                .best()
                .is_ok()
        };
        assert!(!is_accepted(target.poplibs()), "{name}, {refuse}: {plan:?}");
        assert_eq!(
            is_accepted(target),
            refuse == "floor",
            "{name}, {refuse}: {plan:?}"
        );
    }
}

/// A level of the cycles of each recorded plan that passes a test: corrected, and then PopLibs'.
fn both(
    level: &str,
    is_wanted: impl Fn(&ConvSplit, &Variables) -> bool,
) -> Vec<(ConvSplit, [u64; 2])> {
    let cases = read::<Case>("priced").into_iter().filter_map(
        |Case {
             layer: name,
             priced,
         }| {
            let (layer, split) = (layer(&name), split(&priced.plan));
            is_wanted(&split, &priced.plan).then(|| {
                let costs = [layer.target(), layer.target().poplibs()].map(|target| {
                    let shape = shape(layer, &target, &priced.plan);
                    at(
                        &tree(convolution_cycles::MODEL, &target, &shape, &split),
                        &format!("serial_split/{level}"),
                    )
                });
                (split, costs)
            })
        },
    );
    let cases: Vec<_> = cases.take(25).collect();
    assert!(!cases.is_empty());
    cases
}

#[test]
fn a_serial_step_rearranges_only_its_slice() {
    for (split, [own, poplibs]) in both("transform/weights", |split, _| split.si * split.so > 1) {
        // Each step rounds its bytes, its copy and its exchange up.
        let steps = u64::from(split.si * split.so);
        assert!(
            own.abs_diff(poplibs / steps) <= 5 * steps,
            "{own} and {poplibs} for {split:?}"
        );
    }
}

#[test]
fn a_serial_step_stores_all_its_outputs() {
    let cases = both("dynamic_update", |split, _| split.so > 1);
    assert!(cases.iter().all(|(_, [own, poplibs])| own >= poplibs));
    assert!(cases.iter().any(|(_, [own, poplibs])| own > poplibs));
}

#[test]
fn partials_are_exchanged_only_to_be_reduced() {
    let is_reduced = |split: &ConvSplit| split.pi > 1 || split.pk.iter().any(|&parts| parts > 1);
    for (_, [own, poplibs]) in both("exchange/partials", |split, _| !is_reduced(split)) {
        assert!(own == 0 && poplibs > 0);
    }
    for (_, [own, poplibs]) in both("exchange/partials", |split, _| is_reduced(split)) {
        assert_eq!(own, poplibs);
    }
}

#[test]
fn only_slic_and_the_vertical_mac_change_their_compute() {
    for (_, [own, poplibs]) in both("compute", |_, plan| plan["method"] == "vmac") {
        assert!(own > poplibs);
    }
    for (_, [own, poplibs]) in both("compute", |_, plan| {
        plan["method"] != "vmac" && plan["method"] != "slic"
    }) {
        assert_eq!(own, poplibs);
    }
}
