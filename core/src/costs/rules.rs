//! The naming rules, which give steps, variables and a planner's levels their phases.

use super::{CostsError, Phase};
use crate::version::Version;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// How names give phases. The default knows the names that PopLibs gives.
///
/// ```
/// use cyclecast::costs::Rules;
///
/// let file = r#"{"version": 1, "steps": [{"holds": "MyKernel", "phase": "compute"}]}"#;
/// assert_ne!(Rules::from_json(file)?, Rules::default());
/// # Ok::<(), cyclecast::costs::CostsError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Rules {
    version: Version,
    ignored_steps: Vec<String>,
    steps: Vec<Rule>,
    exchange_steps: Vec<Rule>,
    exchange_variables: Vec<Rule>,
    messages: Vec<String>,
    work_lists: Vec<String>,
    ignored_variables: Vec<String>,
    levels: BTreeMap<String, Phase>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    holds: String,
    phase: Phase,
    /// The phase outside the serial splits, if that differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    outside: Option<Phase>,
}

impl Rule {
    fn new(holds: &str, phase: Phase) -> Self {
        Self {
            holds: holds.to_owned(),
            phase,
            outside: None,
        }
    }

    fn outside(self, phase: Phase) -> Self {
        Self {
            outside: Some(phase),
            ..self
        }
    }

    fn phase(&self, in_split: bool) -> Phase {
        self.outside.filter(|_| !in_split).unwrap_or(self.phase)
    }

    /// Where the text last stands in `name` with no letter next to it.
    fn last_as_word(&self, name: &str) -> Option<usize> {
        let mut starts = name.rmatch_indices(&self.holds).map(|(start, _)| start);
        starts.find(|&start| {
            !name[..start].ends_with(char::is_alphabetic)
                && !name[start + self.holds.len()..].starts_with(char::is_alphabetic)
        })
    }
}

impl Default for Rules {
    fn default() -> Self {
        use Phase::*;
        let texts = |texts: &[&str]| texts.iter().map(|&text| text.to_owned()).collect();
        let levels = [
            ("reduce", Reduction),
            ("cast", OutputCast),
            ("transpose", Transform),
        ];
        Self {
            version: Version,
            ignored_steps: texts(&["UpdateWeights", "loopIncrement"]),
            steps: vec![
                Rule::new("PreArrange", Transform).outside(Broadcast),
                Rule::new("preRegroup", Transform).outside(Broadcast),
                Rule::new("weightsRearranged", Transform).outside(Rearrangement),
                Rule::new("weightsRegroupBeforeSlice", Rearrangement),
                Rule::new("inputRegroupBeforeSlice", Broadcast),
                Rule::new("inputRearranged", Broadcast),
                Rule::new("actsRearranged", Transform).outside(Broadcast),
                Rule::new("tileLevelActs", Broadcast),
                Rule::new("ExchangePre", Exchange),
                Rule::new("dynamicSlice", DynamicSlice),
                Rule::new("dynamicUpdate", DynamicUpdate),
                Rule::new("SerialSlice", DynamicSlice),
                Rule::new("SerialLastSlice", DynamicSlice),
                Rule::new("serialUpdate", DynamicUpdate),
                Rule::new("serialInChanAccum", AddInPlace),
                Rule::new("Reduce", Reduction),
                Rule::new("PreMacCast", InputsCast),
                Rule::new("PreOuterProductCast", InputsCast),
                Rule::new("inputsCast", InputsCast),
                Rule::new("Cast", OutputCast),
                Rule::new("Convolve", Compute),
                Rule::new("Padding", Transform),
                Rule::new("Transpose", Transform).outside(Broadcast),
                Rule::new("transformPostSerial", OutputCast),
                Rule::new("transformPre", Transform).outside(Broadcast),
                Rule::new("transformPost", Transform),
                Rule::new("activationsPostDilate", Transform),
                Rule::new("remappedOutput", Transform),
                Rule::new("outputGather", Transform),
                Rule::new("addInPlace", AddInPlace),
                Rule::new("AddInPlace", AddInPlace),
                Rule::new("Zero", Zero),
            ],
            exchange_steps: vec![Rule::new("tileLevelActs", Broadcast)],
            exchange_variables: vec![
                Rule::new("partialReduceOut", Transform),
                Rule::new("mergedVars", Transform),
                Rule::new("zeroPadding#", TileLevelTransform),
            ],
            messages: texts(&["message"]),
            work_lists: texts(&["worklist"]),
            ignored_variables: texts(&["tileLevelActs"]),
            levels: levels.map(|(name, phase)| (name.to_owned(), phase)).into(),
        }
    }
}

impl Rules {
    /// Reads a rules file. Each list in it replaces the built-in list of that name.
    pub fn from_json(text: &str) -> Result<Self, CostsError> {
        // Serde would also take a list, and an empty one as the built-in rules.
        serde_json::from_str::<BTreeMap<String, serde::de::IgnoredAny>>(text)?;
        Ok(serde_json::from_str(text)?)
    }

    /// The phase of a step's cycles, or nothing if the planner does not count the step.
    pub(super) fn step(&self, name: &str, in_split: bool) -> Option<Phase> {
        if holds_any(name, &self.ignored_steps) {
            return None;
        }
        // A name is a path from the user's layers down to the library's step. Above the last whole
        // word, part of a word is chance: `ReduceNet/Convolve` is no reduction.
        let words = self.steps.iter().filter_map(|rule| rule.last_as_word(name));
        let above = &name[..words.max().unwrap_or(0)];
        let tail = &name[above.rfind('/').unwrap_or(0)..];
        let applies =
            |rule: &&Rule| rule.last_as_word(name).is_some() || tail.contains(&rule.holds);
        let rule = self.steps.iter().find(applies);
        Some(rule.map_or(Phase::Unknown, |rule| rule.phase(in_split)))
    }

    /// The phase of an exchange's buffers.
    pub(super) fn exchange_step(&self, name: &str, in_split: bool) -> Phase {
        first_match(&self.exchange_steps, name, in_split).unwrap_or(Phase::Exchange)
    }

    /// The phase of a variable that an exchange fills for another phase.
    pub(super) fn exchange_variable(&self, name: &str, in_split: bool) -> Option<Phase> {
        first_match(&self.exchange_variables, name, in_split)
    }

    pub(super) fn is_message(&self, variable: &str) -> bool {
        holds_any(variable, &self.messages)
    }

    pub(super) fn is_work_list(&self, variable: &str) -> bool {
        holds_any(variable, &self.work_lists)
    }

    pub(super) fn is_ignored(&self, variable: &str) -> bool {
        holds_any(variable, &self.ignored_variables)
    }

    /// The phase that a level of a planner's breakdown is named after, in any case and spacing.
    pub(super) fn level(&self, name: &str) -> Option<Phase> {
        let plain = |name: &str| name.replace(['_', '-', ' '], "").to_lowercase();
        let name = plain(name);
        let renamed = self.levels.iter().find(|(level, _)| plain(level) == name);
        let own = || {
            Phase::ALL
                .into_iter()
                .find(|phase| plain(&phase.to_string()) == name)
        };
        renamed.map(|(_, &phase)| phase).or_else(own)
    }
}

fn holds_any(name: &str, texts: &[String]) -> bool {
    texts.iter().any(|text| name.contains(text))
}

fn first_match(rules: &[Rule], name: &str, in_split: bool) -> Option<Phase> {
    let rule = rules.iter().find(|rule| name.contains(&rule.holds))?;
    Some(rule.phase(in_split))
}
