//! Plots do not mislead.

use cyclecast::report::{Mark, Plot, Scale, Series};
use std::collections::BTreeSet;

fn plot(lines: &[&[(f64, f64)]]) -> Plot {
    let series = lines.iter().map(|points| Series {
        name: String::new(),
        mark: Mark::Line,
        points: points.to_vec(),
    });
    Plot {
        series: series.collect(),
        ..Plot::default()
    }
}

/// The attributes of each line before its points, and the horizontal place of each point.
fn lines(svg: &str) -> Vec<(&str, Vec<f64>)> {
    let lines = svg
        .lines()
        .filter_map(|line| line.strip_prefix("<polyline")?.split_once("points=\""));
    let across = |point: &str| point.split_once(',').unwrap().0.parse().unwrap();
    lines
        .map(|(style, points)| (style, points.split(' ').map(across).collect()))
        .collect()
}

/// The labels of the horizontal axis.
fn ticks(plot: &Plot) -> Vec<String> {
    let svg = plot.svg().unwrap();
    let marked = svg
        .lines()
        .filter(|line| line.contains("gainsboro") && line.contains("middle"));
    let label = |line: &str| {
        line.trim_end_matches("</text>")
            .rsplit('>')
            .next()
            .unwrap()
            .to_owned()
    };
    marked.map(label).collect()
}

#[test]
fn no_two_series_share_a_style() {
    let line = &[(1.0, 1.0), (2.0, 2.0)][..];
    let svg = plot(&[line; 21]).svg().unwrap();
    assert_eq!(
        BTreeSet::from_iter(lines(&svg).into_iter().map(|(style, _)| style)).len(),
        21
    );
    assert!(plot(&[line; 22]).svg().is_err());
}

#[test]
fn a_line_runs_from_left_to_right_and_breaks_where_it_has_no_value() {
    let points = [
        (5.0, 1.0),
        (1.0, 1.0),
        (3.0, f64::NAN),
        (4.0, 9.0),
        (2.0, 4.0),
        (6.0, f64::NAN),
        (7.0, 2.0),
    ];
    let svg = plot(&[&points]).svg().unwrap();
    let pieces = lines(&svg);
    assert!(pieces.len() == 2 && pieces.iter().flat_map(|(_, across)| across).is_sorted());
    assert_eq!(
        svg.matches("<circle").count(),
        1,
        "a lone point still shows"
    );
}

#[test]
fn ticks_are_round_and_whole_for_whole_numbers() {
    let across = |first, last| plot(&[&[(first, 1.0), (last, 2.0)]]);
    assert_eq!(ticks(&across(1.0, 3.0)), ["1", "2", "3"]);
    assert_eq!(
        ticks(&across(0.1, 0.5)),
        ["0.1", "0.2", "0.3", "0.4", "0.5"]
    );
    assert_eq!(ticks(&across(1e9, 1e9 + 1.0)), ["1e9", "1000000001"]);
    let logarithmic = Plot {
        scale: Scale::Log,
        ..across(0.01, 1000.0)
    };
    assert_eq!(
        ticks(&logarithmic),
        ["0.01", "0.1", "1", "10", "100", "1000"]
    );
}

#[test]
fn an_empty_plot_is_an_error() {
    assert!(plot(&[]).svg().is_err() && plot(&[&[(1.0, f64::NAN)]]).svg().is_err());
}
