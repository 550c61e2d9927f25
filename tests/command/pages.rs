//! The pages that `--html` writes.

use crate::Desk;
use std::fs;

const COMMANDS: [&str; 4] = [
    "explain block_transpose input=half side=16 blocks=40 z=64",
    "trace samples/trace/conv.trace.gz",
    "compare block_transpose samples/trace/transpose.trace.gz input=half side=8 blocks=12 z=48",
    "schedule samples/amdgpu/gemm_f16.gfx950.s --trips .LBB0_2=64",
];

/// A label that would run a script, or end an attribute, if it were not kept as text.
const HOSTILE: &str = "<img/src=x/onerror=document.title='ran'>\"'&amp;</script>";

fn hostile_trace(desk: &Desk) -> &'static str {
    let line = |cycle| {
        format!(
            "t[0.0]: 0x00000104 (0x00000002): {HOSTILE} + 0:   brnzdec $m1 [ 0x00000000 ], 0x00000104 m @ {cycle}\n"
        )
    };
    fs::write(
        desk.path("hostile.trace"),
        (1..4).map(line).collect::<String>(),
    )
    .unwrap();
    "trace hostile.trace --full-names"
}

#[test]
fn a_page_has_a_chart_tables_and_a_listing_and_refers_to_nothing() {
    let desk = Desk::new();
    for command in COMMANDS.into_iter().chain([hostile_trace(&desk)]) {
        desk.run(&format!("cyclecast {command} --html page.html"), 0);
        let page = desk.read("page.html");
        for part in ["icicle", "sortable", "listing"] {
            assert!(
                page.contains(&format!("class=\"{part}\"")),
                "{command}: no {part}"
            );
        }
        assert_eq!(
            page.matches(" href=").count(),
            page.matches(" href=\"#").count()
        );
        for outside in ["<img", "<link", " src=", "url(", "@import"] {
            assert!(!page.contains(outside), "{command}: {outside}");
        }
    }
}

#[test]
#[ignore = "needs Chromium"]
fn in_a_browser_the_chart_zooms_the_tables_sort_and_labels_are_text() {
    let desk = Desk::new();
    let visit = |command: &str| {
        desk.run(&format!("cyclecast {command} --html page.html"), 0);
        let page = format!(
            "{}<script>{}</script>",
            desk.read("page.html"),
            include_str!("visitor.js")
        );
        fs::write(desk.path("page.html"), page).unwrap();
        let browser = "chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
                       --no-first-run --user-data-dir=profile --dump-dom \"file://$PWD/page.html\"";
        let dom = desk.run(browser, 0).out;
        let (_, seen) = dom.split_once("<title>").unwrap();
        serde_json::from_str::<serde_json::Value>(seen.split_once("</title>").unwrap().0).unwrap()
    };
    for command in COMMANDS {
        let seen = visit(command);
        for fact in ["zoomsIn", "zoomsOut", "sorts", "unsorts", "loadsNothing"] {
            assert_eq!(seen[fact], true, "{command}: {seen}");
        }
    }
    let seen = visit(hostile_trace(&desk));
    let labels = seen["labels"].as_array().unwrap();
    assert!(
        labels.contains(&HOSTILE.bytes().collect::<Vec<_>>().into()),
        "{seen}"
    );
    assert_eq!(seen["loadsNothing"], true);
}
