//! Convolution planning, against what PopLibs' planner and estimators returned.

mod command;
mod estimators;
mod plans;
mod prices;
mod shapes;

use cyclecast::plan::Search;
use cyclecast_tests::convolution::{self, Layer};
use serde_json::{Map, Value};
use std::sync::LazyLock;

/// A plan's variables by name, as they were recorded.
type Variables = Map<String, Value>;

static LAYERS: LazyLock<Vec<Layer>> = LazyLock::new(convolution::layers);

fn layer(name: &str) -> &'static Layer {
    LAYERS
        .iter()
        .find(|layer| layer.name == name)
        .expect("a recorded layer")
}

/// A value as it would be typed.
fn typed(value: &Value) -> String {
    value.to_string().replace('"', "")
}

fn pinned(search: Search, plan: &Variables) -> Search {
    plan.iter().fold(search, |search, (name, value)| {
        search.pin(name, typed(value))
    })
}
