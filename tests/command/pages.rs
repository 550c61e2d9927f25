//! The pages that `--html` writes.

use crate::Desk;
use cyclecast::report::{Chart, Kind, Place, Report, Section, Table, Tree, short_name};
use std::fs;

const COMMANDS: [&str; 5] = [
    "explain block_transpose input=half side=16 blocks=40 z=64",
    "trace samples/trace/conv.trace.gz",
    "compare block_transpose samples/trace/transpose.trace.gz input=half side=8 blocks=12 z=48",
    "schedule samples/amdgpu/gemm_f16.gfx950.s --trips .LBB0_2=64",
    "plan sparse-fc x=3072 y=768 z=128 density=0.1 grad_a=true grad_w=true --top 3",
];

/// Commands whose pages have no loop tree.
const OTHERS: [&str; 3] = [
    "calibrate block_transpose samples/calibrate/block_transpose.csv",
    "costs samples/costs/profile.json samples/costs/fwd-plan-estimates.txt --steps",
    "sweep block_transpose input=half,float side=16 blocks=40 z=8..=64:8",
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
fn a_report_opens_with_its_verdict_and_says_what_it_was_made_from() {
    let desk = Desk::new();
    for (command, parts) in [
        (
            COMMANDS[0],
            &[
                "The largest cost is `transpose`",
                "<dt>target</dt><dd>mk2</dd>",
            ][..],
        ),
        (
            COMMANDS[1],
            &["go to the loop Loop_start_Amp (workers): 520"],
        ),
        (
            COMMANDS[2],
            &[
                "gives 588 cycles too many",
                "mk2",
                "Measured in the trace",
                "Predicted by the model",
                "loop marked",
            ],
        ),
        (
            OTHERS[0],
            &[
                "from 23 to 26",
                "mk2",
                "<svg",
                "held out",
                "outlier",
                "<ins>",
            ],
        ),
        (
            OTHERS[1],
            &[
                "17136 cycles were planned and 17720 measured",
                "<tfoot>\n<tr><td>total",
            ],
        ),
    ] {
        let text = desk
            .run(&format!("cyclecast {command} --html page.html"), 0)
            .out;
        let page = desk.read("page.html");
        assert!(text.lines().nth(1).unwrap().contains(parts[0]), "{text}");
        assert!(text.contains(command) && page.contains(command) && page.contains("<dt>version"));
        for part in &parts[1..] {
            assert!(page.contains(part), "{command}: no {part}");
        }
    }
}

#[test]
fn a_report_names_the_chip_that_was_really_used() {
    let desk = Desk::new();
    for (words, origin) in [
        ("target=mk1", "target: mk1\n"),
        (
            "--target bow target.workers=4",
            "target: bow, but for target.workers=4\n",
        ),
    ] {
        let report = desk
            .run(&format!("cyclecast {} {words}", COMMANDS[0]), 0)
            .out;
        assert!(report.contains(origin), "{report}");
    }
}

#[test]
fn the_pages_of_plans_and_sweeps_explain_themselves() {
    let desk = Desk::new();
    for (command, parts) in [
        (
            COMMANDS[4],
            &[
                "<dt>px</dt>",
                "<dt>density</dt>",
                "behind by",
                "<small>cycles",
                "<a href",
            ][..],
        ),
        (
            OTHERS[2],
            &[
                "4338 cycles at input=Half z=16",
                "refuses 4 of the 16 points",
                "<svg",
            ],
        ),
    ] {
        let page = desk.run(&format!("cyclecast {command} --html -"), 0).out;
        assert!(page.ends_with("</html>\n"));
        for part in parts {
            assert!(page.contains(part), "{command}: no {part}");
        }
    }
    let empty = "cyclecast sweep block_transpose input=half side=16 blocks=40 z=1..=9 --svg a.svg";
    assert!(desk.run(empty, 2).error.contains("no point has a value"));
}

/// A page with what is awkward: long names, a deep tree, huge totals, and a long listing.
fn awkward_page() -> String {
    let name = "a_name_that_does_not_end_".repeat(40);
    let place = |line| Place::Line {
        file: "kernel.s".to_owned(),
        line,
    };
    let leaf = |at: u32| Tree {
        own: (1 << 53) + u64::from(at % 3),
        inclusive: (1 << 53) + u64::from(at % 3),
        place: Some(place(at * 50)),
        ..Tree::new(Kind::Site, &name[..at as usize])
    };
    let parent = |children: Vec<Tree>| Tree {
        inclusive: children.iter().map(|child| child.inclusive).sum(),
        children,
        ..Tree::new(Kind::Loop, "loop")
    };
    let tree = parent(
        (0..10)
            .map(|at| parent((1..=20).map(|inner| leaf(at * 20 + inner)).collect()))
            .collect(),
    );
    let mut listing = Table::new(["line", "text"]);
    for line in 1..=10_000 {
        listing.push([line.into(), name[..line as usize % 300].into()]);
        listing.style().place = Some(place(line));
    }
    Report::new(&name)
        .verdict(&name)
        .made_from("command", &name)
        .term(&name, &name)
        .chart(Chart::new(tree.clone(), "cycles"))
        .table(tree.table_in("cycles"))
        .with(Section::Listing(listing))
        .html()
}

#[test]
fn nothing_is_cut_from_a_page() {
    let mut table = Table::new(["row"]).first(3);
    table
        .rows
        .extend((0..60_000_u64).map(|row| vec![row.into()]));
    assert_eq!(
        table.to_string(),
        "row\n  0\n  1\n  2\n... and 59997 more\n"
    );
    assert!(Report::new("long").table(table).html().contains(">59999<"));
    assert!(awkward_page().contains(">9007199254740993<"));
}

#[test]
fn long_symbols_stay_apart_when_they_are_shortened() {
    let [first, second] = [64, 128].map(|size| {
        let padding = "Li1000000E".repeat(12);
        short_name(&format!("_ZN2ck6kernelI{padding}Li{size}E{padding}EEvPf"))
    });
    assert!(
        first.starts_with("ck::kernel<1000000, ") && first.chars().count() <= 72,
        "{first}"
    );
    assert_ne!(first, second);
}

/// What `visitor.js` sees on a page, in a window of some width.
fn visit(desk: &Desk, page: &str, width: u32) -> serde_json::Value {
    let page = format!("{page}<script>{}</script>", include_str!("visitor.js"));
    fs::write(desk.path("visited.html"), page).unwrap();
    let browser = format!(
        "chromium --headless --no-sandbox --disable-gpu --disable-background-networking --no-first-run \
         --window-size={width},900 --user-data-dir=profile --dump-dom \"file://$PWD/visited.html\""
    );
    let dom = desk.run(&browser, 0).out;
    let (_, seen) = dom.split_once("<title>").unwrap();
    serde_json::from_str(seen.split_once("</title>").unwrap().0).unwrap()
}

const FACTS: [&str; 6] = ["fits", "loadsNothing", "unfolds", "zooms", "sorts", "jumps"];

#[test]
#[ignore = "needs Chromium"]
fn in_a_browser_every_page_fits_zooms_sorts_and_links() {
    let desk = Desk::new();
    for command in COMMANDS.into_iter().chain(OTHERS) {
        let page = desk.run(&format!("cyclecast {command} --html -"), 0).out;
        let seen = visit(&desk, &page, 680);
        for fact in FACTS {
            assert_ne!(seen[fact], false, "{command}: {fact}");
        }
    }
    for width in [680, 1440] {
        let seen = visit(&desk, &awkward_page(), width);
        for fact in FACTS {
            assert_eq!(seen[fact], true, "{width}: {fact}");
        }
    }
}

#[test]
#[ignore = "needs Chromium"]
fn in_a_browser_labels_are_text() {
    let desk = Desk::new();
    let page = desk
        .run(&format!("cyclecast {} --html -", hostile_trace(&desk)), 0)
        .out;
    let seen = visit(&desk, &page, 1000);
    let labels = seen["labels"].as_array().unwrap();
    assert!(
        labels.contains(&HOSTILE.bytes().collect::<Vec<_>>().into()),
        "{seen}"
    );
    assert_eq!(seen["loadsNothing"], true);
}
