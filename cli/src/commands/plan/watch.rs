//! Shows a long search's progress on a terminal, and lets Ctrl-C stop it.

use anyhow::Result;
use cyclecast::plan::{Progress, Search};
use indicatif::{ProgressBar, ProgressStyle};
use signal_hook::{consts::SIGINT, flag};
use std::{
    ops::ControlFlow,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

/// How long a search runs before its progress shows.
const DELAY: Duration = Duration::from_millis(500);

/// Runs a search that the first Ctrl-C stops with its best plans. After that, and once it has
/// ended, Ctrl-C ends the process.
pub(super) fn watched<T>(search: Search, run: impl FnOnce(&Search) -> T) -> Result<T> {
    let is_over = Arc::new(AtomicBool::new(false));
    flag::register_conditional_default(SIGINT, Arc::clone(&is_over))?;
    flag::register(SIGINT, Arc::clone(&is_over))?;
    let line = ProgressBar::new_spinner().with_style(ProgressStyle::with_template("{wide_msg}")?);
    let (is_stopped, shown) = (Arc::clone(&is_over), line.clone());
    let result = run(&search.watch(move |progress| {
        if progress.elapsed > DELAY {
            shown.set_message(describe(progress));
        }
        match is_stopped.load(Ordering::Relaxed) {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }));
    is_over.store(true, Ordering::Relaxed);
    line.finish_and_clear();
    Ok(result)
}

fn describe(progress: &Progress) -> String {
    let costs = progress.cost.iter().zip(&progress.gaps).map(|(cost, gap)| {
        let percent = 100.0 * gap.as_f64() / cost.as_f64().max(f64::MIN_POSITIVE);
        format!("{cost} (gap {percent:.1}%)")
    });
    let best = match progress.cost.is_empty() {
        true => "no plan yet".to_owned(),
        false => format!("best {}", Vec::from_iter(costs).join(", then ")),
    };
    format!(
        "{} s: {best}. Ctrl-C stops here.",
        progress.elapsed.as_secs()
    )
}
