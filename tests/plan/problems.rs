//! Users' own problems, planned from their files.

use cyclecast_tests::{cyclecast, problems};
use serde_json::Value;

fn planned(problem: &problems::Problem, more: &[&str]) -> Value {
    let folder = problems::folder();
    let assert = cyclecast!()
        .arg("plan")
        .args(problem.words(&folder))
        .args(more)
        .assert()
        .success();
    serde_json::from_slice(&assert.get_output().stdout).unwrap()
}

#[test]
fn each_has_its_recorded_optimum() {
    // The larger twins take seconds with no optimisation. The benchmark checks those.
    let large = [
        "gemm_ragged_odd",
        "conv",
        "uneven",
        "network_200",
        "fusion_24",
        "fpga_interval_12",
        "fpga_latency_12",
        "fpga_latency_36",
    ];
    let all = problems::read(&problems::folder());
    for problem in all
        .iter()
        .filter(|it| it.costs.is_none() && !large.contains(&&*it.name))
    {
        let json = planned(problem, &[]);
        assert_eq!(
            json["cost"],
            serde_json::json!(problem.cost),
            "{}",
            problem.name
        );
        assert_eq!(json["optimal"], true, "{}", problem.name);
    }
}

#[test]
fn a_front_has_its_recorded_costs_and_a_plot() {
    let (all, folder) = (
        problems::read(&problems::folder()),
        tempfile::tempdir().unwrap(),
    );
    let problem = all.iter().find(|it| it.costs.is_some()).unwrap();
    let page = folder.path().join("front.html");
    let json = planned(problem, &["--html", page.to_str().unwrap()]);
    let costs = json["front"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["cost"].clone());
    assert_eq!(Value::from_iter(costs), serde_json::json!(problem.costs));
    assert!(
        std::fs::read_to_string(page)
            .unwrap()
            .contains("footprint (bytes)")
    );
}
