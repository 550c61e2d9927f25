//! Which reports count: allowed rules, and a baseline of reports that are known.

use super::{Hazard, HazardCheck, Rule, Severity, report::one_line};
use crate::schedule::Error;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Of the JSON of a baseline and of a check.
pub(super) const VERSION: u32 = 1;

/// What a [`HazardCheck`] accepts, and what more it lists.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    /// Rules that draw no report.
    pub allow: Vec<Rule>,
    /// Whether a warning fails the check.
    pub deny_warnings: bool,
    /// Reports that are known.
    pub baseline: Baseline,
    /// Whether to list the waits that are stricter than they need be.
    pub list_strict_waits: bool,
}

/// A rule's name and the text of its two instructions.
type Key = (String, String, String);

/// Reports that are accepted as they are.
///
/// A report is known by its rule and its two instructions, and not by their lines. One more of the
/// same, or the same with fewer wait states, is new.
///
/// ```
/// use cyclecast::schedule::{Arch, Baseline, HazardCheck, Policy, Program, Verdict};
///
/// let text = "ds_read_b32 v0, v1\nv_mov_b32 v2, v0";
/// let gpu = Some(Arch::Gfx942.into());
/// let stored = Baseline::of(&HazardCheck::new(&Program::parse(text, gpu)?)?).to_json();
///
/// let policy = Policy { baseline: Baseline::from_json(&stored)?, ..Policy::default() };
/// let moved = format!("s_nop 0\n{text}");
/// let check = HazardCheck::with_policy(&Program::parse(&moved, gpu)?, &policy)?;
/// assert_eq!((check.verdict, check.in_baseline), (Verdict::Passed, 1));
/// # Ok::<(), cyclecast::schedule::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Baseline {
    /// How many there are of each severity and each number of wait states given.
    counts: BTreeMap<Key, BTreeMap<(Severity, u32), usize>>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    rule: String,
    severity: Severity,
    instruction: String,
    after: String,
    given: u32,
}

#[derive(Deserialize)]
struct Header {
    version: u32,
}

#[derive(Deserialize)]
struct Stored {
    hazards: Vec<Entry>,
    #[serde(default)]
    implied: Vec<Entry>,
}

impl Baseline {
    /// All that a check found.
    pub fn of(check: &HazardCheck) -> Self {
        let mut baseline = Self::default();
        for hazard in check.hazards.iter().chain(&check.implied) {
            baseline.add(key_of(hazard), hazard.severity, hazard.given);
        }
        baseline
    }

    /// Reads what [`to_json`](Self::to_json) writes, or the JSON of a whole check.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        let problem = |error: serde_json::Error| Error::Baseline(error.to_string());
        let Header { version } = serde_json::from_str(text).map_err(problem)?;
        if version != VERSION {
            let problem = format!("it has version {version}, and only {VERSION} is known");
            return Err(Error::Baseline(problem));
        }
        let stored: Stored = serde_json::from_str(text).map_err(problem)?;
        let mut baseline = Self::default();
        for entry in stored.hazards.into_iter().chain(stored.implied) {
            let key = key(&entry.rule, &entry.instruction, &entry.after);
            baseline.add(key, entry.severity, entry.given);
        }
        Ok(baseline)
    }

    /// A sorted line for each report, so that a change shows as a small difference.
    pub fn to_json(&self) -> String {
        let lines = self.counts.iter().flat_map(|(key, counts)| {
            counts.iter().flat_map(move |(&(severity, given), &count)| {
                let (rule, instruction, after) = key.clone();
                let entry = Entry {
                    rule,
                    severity,
                    instruction,
                    after,
                    given,
                };
                let line = serde_json::to_string(&entry).expect("an entry is plain data");
                std::iter::repeat_n(format!("\n  {line}"), count)
            })
        });
        let lines = lines.format(",");
        format!("{{\"version\": {VERSION}, \"hazards\": [{lines}\n]}}\n")
    }

    fn add(&mut self, key: Key, severity: Severity, given: u32) {
        let counts = self.counts.entry(key).or_default();
        *counts.entry((severity, given)).or_default() += 1;
    }

    /// Uses up the mildest entry that is as bad as this report, if there is one.
    pub(super) fn take(&mut self, hazard: &Hazard) -> bool {
        if self.counts.is_empty() {
            return false;
        }
        let mut counts = self.counts.get_mut(&key_of(hazard)).into_iter().flatten();
        let entry = counts.rfind(|((severity, given), count)| {
            **count > 0 && *severity <= hazard.severity && *given <= hazard.given
        });
        entry.map(|(_, count)| *count -= 1).is_some()
    }
}

fn key(rule: &str, instruction: &str, after: &str) -> Key {
    (rule.to_owned(), spelling(instruction), spelling(after))
}

/// An instruction without what differs between typists, and between source and disassembly.
fn spelling(instruction: &str) -> String {
    let text = instruction.split(',').map(one_line).join(", ");
    text.replacen("_e32 ", " ", 1).replacen("_e64 ", " ", 1)
}

fn key_of(hazard: &Hazard) -> Key {
    key(hazard.rule.name(), hazard.instruction, hazard.after)
}
