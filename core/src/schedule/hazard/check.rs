//! The hazards of a whole program, and the verdict on it.

use super::{
    Baseline, Hazard, Policy, Rule, Severity, StrictWait,
    clause::Clause,
    flow::Flow,
    policy::VERSION,
    rule::Need,
    search::{Found, Gap, Search},
    stalls, waits,
};
use crate::schedule::{Class, Error, Gpu, Instruction, Program, UnknownOpcode};
use itertools::Itertools;
use serde::Serialize;
use std::cmp::Reverse;

/// How a check ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// All the code was checked, and nothing in it fails the policy.
    Passed,
    /// There is an error, or a warning that is denied.
    Failed,
    /// Some code was not understood, whatever was found in the rest.
    Unchecked,
}

/// The missing waits and wait states of a program.
///
/// ```
/// use cyclecast::schedule::{Arch, HazardCheck, Program, Verdict};
///
/// let text = "again: v_add_f32 v8, v0, v1
///             v_mfma_f32_16x16x16_f16 v[0:3], v[4:5], v[6:7], 0
///             s_cbranch_scc1 again";
/// let program = Program::parse(text, Some(Arch::Gfx942.into()))?;
/// let check = HazardCheck::new(&program)?;
/// let hazard = &check.hazards[0];
/// assert_eq!((hazard.line, hazard.after_line, hazard.missing), (1, 2, 6));
/// assert_eq!(check.verdict, Verdict::Failed);
/// # Ok::<(), cyclecast::schedule::Error>(())
/// ```
#[derive(Clone, Debug, Serialize)]
pub struct HazardCheck<'a> {
    /// Of the JSON, which serves as a [`Baseline`].
    pub version: u32,
    /// The file's name.
    pub file: &'a str,
    /// The target.
    #[serde(flatten)]
    pub gpu: Gpu,
    /// Under the policy.
    pub verdict: Verdict,
    /// How many instructions were read.
    pub instructions: usize,
    /// From top to bottom.
    pub hazards: Vec<Hazard<'a>>,
    /// More pairs that are too near, which the repairs of `hazards` would also part.
    pub implied: Vec<Hazard<'a>>,
    /// How many pairs were left out because their rule is allowed.
    pub allowed: usize,
    /// How many were left out because the baseline has them.
    pub in_baseline: usize,
    /// Opcodes that could not be checked.
    pub not_understood: Vec<UnknownOpcode>,
    /// Lines that jump to a place in the file that is not known. They leave it unchecked too.
    pub lost_jumps: Vec<u32>,
    /// Lines that call code outside the file, which is taken to follow the calling convention.
    pub outside_calls: Vec<u32>,
    /// Lines of `s_nop N` with N over 15, of which the hardware reads four bits.
    pub long_nops: Vec<u32>,
    /// The waits that could be weaker, if the policy asks for them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strict_waits: Option<Vec<StrictWait<'a>>>,
}

impl<'a> HazardCheck<'a> {
    /// Checks every instruction against all that may run before it.
    pub fn new(program: &Program<'a>) -> Result<Self, Error> {
        Self::with_policy(program, &Policy::default())
    }

    /// The same, without the reports that the policy accepts.
    pub fn with_policy(program: &Program<'a>, policy: &Policy) -> Result<Self, Error> {
        let flow = Flow::new(program)?;
        let lines =
            |positions: &[usize]| positions.iter().map(|&at| program.origin(at).0).collect();
        let check = Self {
            version: VERSION,
            file: program.file(),
            gpu: program.gpu(),
            verdict: Verdict::Passed,
            instructions: program.instructions().len(),
            hazards: Vec::new(),
            implied: Vec::new(),
            allowed: 0,
            in_baseline: 0,
            not_understood: program.unknown_opcodes(),
            lost_jumps: lines(&flow.lost_jumps),
            outside_calls: lines(&flow.outside_calls),
            long_nops: Vec::new(),
            strict_waits: (policy.list_strict_waits)
                .then(|| strict_waits(program, &flow))
                .transpose()?,
        };
        let mut checker = Checker {
            program,
            flow: &flow,
            search: Search::new(&flow),
            allow: &policy.allow,
            baseline: policy.baseline.clone(),
            check,
        };
        checker.run()?;
        let mut check = checker.check;
        check.verdict = check.verdict_under(policy);
        Ok(check)
    }

    fn verdict_under(&self, policy: &Policy) -> Verdict {
        let is_whole = self.not_understood.is_empty() && self.lost_jumps.is_empty();
        let fails = |hazard: &Hazard| policy.deny_warnings || hazard.severity == Severity::Error;
        if !is_whole && !policy.allow.contains(&Rule::NotUnderstood) {
            Verdict::Unchecked
        } else if self.hazards.iter().any(fails) {
            Verdict::Failed
        } else {
            Verdict::Passed
        }
    }
}

fn strict_waits<'a>(program: &Program<'a>, flow: &Flow) -> Result<Vec<StrictWait<'a>>, Error> {
    let waits = waits::too_strict(flow)?.into_iter();
    let described = waits.map(|(position, weakest)| {
        let (line, origin) = program.origin(position);
        StrictWait {
            line,
            instruction: program.instructions()[position].text,
            weakest: weakest.instruction(),
            origin,
        }
    });
    Ok(described.collect())
}

fn is_long_nop(instruction: &Instruction) -> bool {
    instruction.class() == Class::Nop && instruction.operation.immediate > 0xf
}

struct Checker<'p, 'a> {
    program: &'p Program<'a>,
    flow: &'p Flow<'p>,
    search: Search<'p>,
    allow: &'p [Rule],
    /// What is left of it.
    baseline: Baseline,
    check: HazardCheck<'a>,
}

impl<'a> Checker<'_, 'a> {
    fn run(&mut self) -> Result<(), Error> {
        let (instructions, gpu) = (self.program.instructions(), self.program.gpu());
        let mut waits = waits::missing(self.flow)?.into_iter().peekable();
        let (mut clause, mut found) = (Clause::default(), Vec::new());
        for block in &self.flow.blocks {
            for position in block.range.clone() {
                while let Some(missing) = waits.next_if(|next| next.position == position) {
                    let hazard = Hazard {
                        wait: missing.wait.instruction(),
                        ..self.hazard(missing.rule, missing.request, position)
                    };
                    if !self.accepts(&hazard) {
                        self.check.hazards.push(hazard);
                    }
                }
                let instruction = &instructions[position];
                self.search.check(block, position, &mut found);
                if gpu.may_replay() {
                    let is_broken = clause.rejects(&instruction.operation);
                    found.extend(is_broken.then(|| broken_clause(&clause)));
                    clause.advance(&instruction.operation, position, is_broken.into());
                }
                if !found.is_empty() {
                    self.report(position, std::mem::take(&mut found));
                }
                if is_long_nop(instruction) {
                    self.check.long_nops.push(self.program.origin(position).0);
                }
            }
        }
        Ok(())
    }

    /// Reports the error that lacks the most wait states, and then a warning that still lacks any.
    #[cold]
    fn report(&mut self, position: usize, mut found: Vec<Found>) {
        found.sort_by_key(|each| {
            (
                Reverse(each.first),
                each.need.rule,
                Reverse(shortfall(each)),
            )
        });
        let pairs = found.chunk_by(|a, b| (a.first, a.need.rule) == (b.first, b.need.rule));
        let mut open = pairs.map(|paths| self.pair(position, paths)).collect_vec();
        open.retain(|hazard| !self.accepts(hazard));
        for severity in [Severity::Error, Severity::Warning] {
            let worst = (open.iter().enumerate())
                .filter(|(_, hazard)| hazard.severity == severity && hazard.missing > 0)
                .min_by_key(|(_, hazard)| Reverse(hazard.missing));
            if let Some((index, &Hazard { missing, .. })) = worst {
                self.check.hazards.push(open.remove(index));
                self.search.repair(position, severity, missing);
                for other in &mut open {
                    other.missing = other.missing.saturating_sub(missing);
                }
            }
        }
        self.check.implied.append(&mut open);
    }

    /// One pair under one rule, from the paths on which it is too near, the nearest first.
    fn pair(&self, position: usize, paths: &[Found]) -> Hazard<'a> {
        let Found { first, need, gap } = paths[0];
        let severity = match need.rule.severity() {
            Severity::Error if !stalls::cover(self.flow, first, position, need.states) => {
                Severity::Error
            }
            _ => Severity::Warning,
        };
        let missing = |path: &Found| (path.need.states).saturating_sub(path.gap.repaired(severity));
        Hazard {
            severity,
            missing: paths.iter().map(missing).max().unwrap_or(0),
            needed: need.states,
            given: gap.given.into(),
            ..self.hazard(need.rule, first, position)
        }
    }

    fn hazard(&self, rule: Rule, first: usize, second: usize) -> Hazard<'a> {
        let instructions = self.program.instructions();
        let (line, origin) = self.program.origin(second);
        let (after_line, after_origin) = self.program.origin(first);
        Hazard {
            line,
            instruction: instructions[second].text,
            severity: rule.severity(),
            missing: 0,
            needed: 0,
            given: 0,
            wait: None,
            rule,
            after_line,
            after: instructions[first].text,
            origin,
            after_origin,
        }
    }

    /// An accepted report is not taken to be repaired, so it hides no other.
    fn accepts(&mut self, hazard: &Hazard) -> bool {
        let is_allowed = self.allow.contains(&hazard.rule);
        let is_known = !is_allowed && self.baseline.take(hazard);
        self.check.allowed += usize::from(is_allowed);
        self.check.in_baseline += usize::from(is_known);
        is_allowed || is_known
    }
}

fn shortfall(found: &Found) -> u32 {
    found.need.states - u32::from(found.gap.given)
}

fn broken_clause(clause: &Clause) -> Found {
    Found {
        first: clause.start,
        need: Need {
            rule: Rule::Clause,
            states: 1,
        },
        gap: Gap::default(),
    }
}
