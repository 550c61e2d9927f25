//! `schedule --diff`.

use cyclecast_tests::cyclecast;
use serde_json::{Value, json};

/// The exit status with a limit of 5%, the JSON's loops, and the standard error.
fn gate(old: &str, new: &str) -> (i32, Value, String) {
    let folder = tempfile::tempdir().unwrap();
    let [old_path, new_path] = ["old.s", "new.s"].map(|name| folder.path().join(name));
    std::fs::write(&old_path, old).unwrap();
    std::fs::write(&new_path, new).unwrap();
    let mut command = cyclecast!("schedule", &new_path, "--diff", &old_path);
    let output = command
        .args("--arch gfx942 --fail-above 5 --json".split(' '))
        .output()
        .unwrap();
    let json: Value = serde_json::from_slice(&output.stdout).unwrap();
    (
        output.status.code().unwrap(),
        json["loops"].clone(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

/// A loop of this many slots.
fn round(label: &str, slots: usize) -> String {
    format!(
        "{label}:\n{}s_cbranch_scc1 {label}\n",
        "s_nop 0\n".repeat(slots - 5)
    )
}

#[test]
fn one_slower_loop_fails_whatever_the_others_gain() {
    let old = round(".LBB0_1", 100) + &round(".LBB0_2", 20);
    assert_eq!(gate(&old, &old).0, 0);
    assert_eq!(
        gate(&old, &(round(".LBB0_2", 105) + &round(".LBB0_3", 10))).0,
        0
    );
    let (status, loops, errors) = gate(&old, &(round(".LBB0_2", 50) + &round(".LBB0_3", 22)));
    assert_eq!(
        (status, json!([loops[0]["percent"], loops[1]["percent"]])),
        (1, json!([-50.0, 10.0]))
    );
    assert!(
        errors.starts_with(".LBB0_3 (line 49) takes 10.00% more time"),
        "{errors}"
    );
}

#[test]
fn loops_are_paired_by_their_own_names_or_else_by_size() {
    let [main, tail] = [round("main", 100), round("tail", 20)];
    assert_eq!(gate(&(main.clone() + &tail), &(tail + &main)).0, 0);
    let (one, two) = (round(".L1", 100), round(".L1", 20) + &round(".L2", 100));
    let (status, loops, errors) = gate(&one, &two);
    assert_eq!(
        (status, json!([loops[0]["old"], loops[1]["percent"]])),
        (1, json!([null, 0.0]))
    );
    assert!(errors.contains("is new"), "{errors}");
    assert_eq!(gate(&two, &one).0, 0);
}

#[test]
fn losing_a_wave_is_a_slowdown() {
    let kernel = |vgprs| {
        let descriptor =
            format!(".amdhsa_kernel k\n.amdhsa_next_free_vgpr {vgprs}\n.end_amdhsa_kernel");
        format!("k:\n{}s_endpgm\n{descriptor}", round("top", 50))
    };
    let (status, loops, _) = gate(&kernel(256), &kernel(260));
    assert_eq!((status, &loops[0]["percent"]), (1, &json!(100.0)));
}

#[test]
fn code_without_loops_is_judged_too_unless_it_is_not_understood() {
    assert_eq!(gate("s_nop 3", "s_nop 7").0, 1);
    let (status, _, errors) = gate("s_nop 3", "s_nop 0\nv_unheard_of v0");
    assert!(
        status == 2 && errors.contains("cannot be judged"),
        "{errors}"
    );
}

#[test]
fn the_dearer_arm_is_judged_though_it_has_fewer_instructions() {
    let arms = |products| {
        let product = "v_mfma_f32_32x32x8_f16 a[0:15], v[0:1], v[2:3], a[0:15]\n";
        let (adds, products) = ("v_add_f32 v0, v1, v2\n".repeat(9), product.repeat(products));
        format!("L: s_cbranch_vccz B\n{adds}s_branch C\nB: {products}C: s_cbranch_scc1 L")
    };
    assert_eq!(gate(&arms(1), &arms(6)).0, 1);
}

#[test]
fn an_outer_loop_is_judged_with_the_trips_of_its_inner_loop() {
    let [new, old] = ["prefetch", "style"].map(|name| format!("samples/amdgpu/tensile_{name}.s"));
    let gate = || cyclecast!("schedule", &new, "--diff", &old, "--fail-above", "5");
    gate().assert().code(1);
    gate()
        .args(["--trips", "label_LoopBeginL=32"])
        .assert()
        .code(0);
}
