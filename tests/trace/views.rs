//! What is made from a profile: reports, differences, folded stacks and timelines.

use crate::read;
use cyclecast::trace::{Difference, Error, Layout, Names, Profile, Splits, Tiles, View};
use cyclecast_tests::ciss::{
    Settings, Step, Vertex, detour, op, programs, repeat, run_all, simulate,
};
use serde_json::Value;

fn profile_of(steps: impl IntoIterator<Item = Step>) -> Profile {
    let settings = Settings::default().trips("n", 4);
    read(&simulate(&[Vertex::new("__runCodelet_v", steps)], &settings).text())
        .profile(View::default())
        .unwrap()
}

fn varied_pool() -> String {
    let settings = Settings {
        tiles: 3,
        splits: 2,
        sync_replay: true,
        ..programs::pool_settings().varying("rows", 0..=3)
    };
    simulate(&[programs::pool()], &settings).text()
}

#[test]
fn the_heading_says_which_view_is_shown() {
    let trace = read(&varied_pool());
    let slowest = (0..3)
        .max_by_key(|&tile| trace.profile(View::one(tile, 0)).unwrap().total.cycles)
        .unwrap();
    let title = |view, names| {
        trace
            .profile(view)
            .unwrap()
            .report(Layout {
                names,
                ..Layout::default()
            })
            .title
    };
    let default =
        format!("on tile {slowest} (the slowest of 3), one split (split 0 of 2), short names");
    assert!(title(View::default(), Names::Short).ends_with(&default));
    assert_eq!(
        title(View::ALL, Names::Full),
        format!(
            "{} cycles on all tiles (3), all splits (2), full names",
            trace.cycles()
        )
    );
}

#[test]
fn a_view_outside_the_trace_is_an_error() {
    let trace = read(&varied_pool());
    assert!(matches!(
        trace.profile(View::one(3, 0)),
        Err(Error::NoTile(3))
    ));
    for tiles in [Tiles::Slowest, Tiles::All, Tiles::One(1)] {
        let view = View {
            tiles,
            splits: Splits::One(2),
        };
        assert!(matches!(
            trace.profile(view),
            Err(Error::NoSplit { split: 2, last: 1 })
        ));
    }
}

#[test]
fn the_spread_ranks_the_tiles() {
    let trace = read(&varied_pool());
    let mut cycles = [0, 1, 2].map(|tile| {
        trace
            .rows()
            .unwrap()
            .contexts()
            .filter(|row| row.tile == tile)
            .map(|row| row.counts.cycles)
            .sum::<u64>()
    });
    cycles.sort_unstable();
    let spread = trace.profile(View::ALL).unwrap().spread;
    assert_eq!([spread.min, spread.median, spread.max], cycles);
}

#[test]
fn imbalance_counts_idle_workers() {
    let vertex = Vertex::new("__runCodelet_v", [run_all("w")]).worker("w", [op("nop")]);
    let text = simulate(&[vertex], &Settings::default()).text();
    let imbalance = |text: &str| read(text).profile(View::default()).unwrap().imbalance();
    assert_eq!(imbalance(&text), Some(0.0));
    let three_workers: String = text
        .split_inclusive('\n')
        .filter(|line| line < &"t[0.4")
        .collect();
    assert!(imbalance(&three_workers).unwrap() >= 1.0);
    assert_eq!(profile_of([op("nop")]).imbalance(), None);
}

#[test]
fn a_branch_that_was_never_taken_keeps_its_target() {
    let vertex = Vertex::new(
        "__runCodelet_v",
        [detour("never", [op("nop")], [op("rare")])],
    );
    let trace = read(&simulate(&[vertex], &Settings::default().trips("never", 0)).text());
    let instructions = trace
        .profile(View::default())
        .unwrap()
        .contexts
        .remove(0)
        .activity
        .instructions;
    let targets: Vec<_> = instructions
        .iter()
        .filter_map(|each| each.info.target)
        .collect();
    assert_eq!(targets, [instructions.last().unwrap().info.address + 4]);
}

#[test]
fn a_difference_follows_loops_that_moved() {
    let before = profile_of([
        repeat("n", [op("ld32")]),
        repeat("n", [op("st32")]).labelled("Same"),
        repeat("n", [op("nop")]).labelled("Gone"),
    ]);
    let after = profile_of([
        op("mul"),
        repeat("n", [op("ld32"), op("put")]),
        repeat("n", [op("st32")]).labelled("Same"),
    ]);
    let difference = Difference::between(&before, &after, Names::Short);
    let changes: Vec<_> = difference
        .changes
        .iter()
        .map(|change| (change.name.as_deref(), change.cycles()))
        .collect();
    assert_eq!(
        changes,
        [
            (Some("v+12"), 28),
            (Some("Gone"), -23),
            (None, 0),
            (Some("Same"), 0)
        ]
    );
    assert_eq!(difference.after.cycles - difference.before.cycles, 5);
    assert!(
        Difference::between(&before, &before, Names::Short)
            .report(10)
            .to_string()
            .contains("No loop changed")
    );
}

#[test]
fn folded_stacks_add_up_to_the_total() {
    let profile = read(&varied_pool()).profile(View::ALL).unwrap();
    let folded = profile.tree(Names::Short).folded();
    assert!(
        folded.contains("MaxPooling;worker_3;pool_rows;pool_rows+20;pool_channels "),
        "{folded}"
    );
    let cycles = folded
        .lines()
        .map(|line| line.rsplit_once(' ').unwrap().1.parse::<u64>().unwrap());
    assert_eq!(cycles.sum::<u64>(), profile.total.cycles);
}

#[test]
fn the_timeline_has_a_span_for_each_entry_and_they_nest() {
    let text = varied_pool();
    let trace = read(&text);
    for view in [View::one(1, 1), View::ALL] {
        let (profile, mut out) = (trace.profile(view).unwrap(), Vec::new());
        trace
            .write_timeline(text.as_bytes(), &profile, Names::Full, &mut out)
            .unwrap();
        let timeline: Value = serde_json::from_slice(&out).unwrap();
        for context in &profile.contexts {
            let events = timeline["traceEvents"].as_array().unwrap().iter();
            let spans: Vec<_> = events
                .filter(|event| {
                    event["ph"] == "X"
                        && event["tid"].as_u64().unwrap() % 10_000 == u64::from(context.context)
                })
                .collect();
            for (_, level) in context.activity.walk() {
                assert_eq!(
                    spans
                        .iter()
                        .filter(|span| span["name"] == *level.info.name)
                        .count() as u64,
                    level.entries
                );
            }
            let entries: u64 = context
                .activity
                .walk()
                .map(|(_, level)| level.entries)
                .sum();
            assert_eq!(
                spans.iter().filter(|span| span["name"] != "sync").count() as u64,
                entries + context.activity.starts
            );
            let bounds =
                |span: &Value| ["pid", "ts", "dur"].map(|field| span[field].as_u64().unwrap());
            let bounds: Vec<_> = spans
                .into_iter()
                .map(bounds)
                .map(|[tile, start, length]| (tile, start..start + length))
                .collect();
            for (tile, a) in &bounds {
                assert!(
                    profile.span.start <= a.start && a.start < a.end && a.end <= profile.span.end
                );
                assert!(!bounds.iter().any(|(other, b)| other == tile
                    && a.start < b.start
                    && b.start < a.end
                    && a.end < b.end));
            }
        }
    }
    let profile = trace.profile(View::ALL).unwrap();
    let shorter = trace.write_timeline(&text.as_bytes()[..5000], &profile, Names::Full, Vec::new());
    assert!(matches!(shorter, Err(Error::Changed)));
}

#[test]
fn a_timeline_has_no_id_of_0_and_no_thread_in_two_processes() {
    let (text, mut out) = (varied_pool(), Vec::new());
    let trace = read(&text);
    let profile = trace.profile(View::ALL).unwrap();
    trace
        .write_timeline(text.as_bytes(), &profile, Names::Short, &mut out)
        .unwrap();
    let timeline: Value = serde_json::from_slice(&out).unwrap();
    let mut owners = std::collections::BTreeMap::new();
    for event in timeline["traceEvents"].as_array().unwrap() {
        let [pid, tid] = ["pid", "tid"].map(|id| event[id].as_u64().unwrap());
        assert!(pid > 0 && tid > 0 && *owners.entry(tid).or_insert(pid) == pid);
    }
    assert_eq!(owners.len(), 7 * trace.tiles().len());
}

#[test]
fn a_trace_that_is_cut_anywhere_is_unfinished() {
    let text = varied_pool();
    let lines: Vec<_> = text
        .lines()
        .filter(|line| line.starts_with("t[0."))
        .collect();
    for end in (1..lines.len()).step_by(97).chain([lines.len()]) {
        let profile = read(&lines[..end].join("\n")).profile(View::ALL).unwrap();
        let has_returned = lines[end - 1].contains(":   br ");
        assert_eq!(
            profile.unfinished.is_none(),
            has_returned,
            "{}",
            lines[end - 1]
        );
    }
}

#[test]
fn a_worker_function_with_a_vertexs_name_starts_no_split() {
    let text = "\
t[0.0]: 0x100 (0x1): __runCodelet_slic + 0:   runall m @ 10
t[0.1]: 0x200 (0x2): __runCodelet_slic_stride1 + 0:   exitz m @ 14
t[0.0]: 0x104 (0x3): __runCodelet_slic + 4:   br $m10 m @ 15
t[0.0]: 0x040 (0x4): program + 0:   call $m10, 0x100 m @ 16
";
    let trace = read(text);
    assert_eq!(
        (trace.split_count(), trace.vertices()[0].unfinished),
        (1, 0)
    );
}
