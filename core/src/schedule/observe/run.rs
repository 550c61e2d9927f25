//! Runs a sequence of instructions past the built-in observers, and records when each issues.

use super::{CostFunction, Hardware, Issue, Observer, RocRollerCoexec, RocRollerMfma, Status};
use crate::schedule::{Arch, Instruction};
use serde::{Serialize, Serializer, ser::SerializeMap};
use std::{borrow::Borrow, fmt};

/// Which observer gives the issue stalls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum IssueModel {
    /// [`Hardware`].
    #[default]
    Hardware,
    /// [`RocRollerMfma`].
    RocrollerMfma,
    /// [`RocRollerCoexec`].
    RocrollerCoexec,
}

impl IssueModel {
    /// The observer that rocRoller runs beside a cost function.
    pub fn of_rocroller(cost: CostFunction) -> Self {
        match cost {
            CostFunction::LinearWeightedSimple | CostFunction::LinearWeightedSimpleStreamK => {
                Self::RocrollerCoexec
            }
            _ => Self::RocrollerMfma,
        }
    }

    /// An idle observer.
    pub fn observer(self, arch: Arch) -> impl Observer {
        match self {
            Self::Hardware => Chosen::Hardware(Hardware::new(arch)),
            Self::RocrollerMfma => Chosen::Mfma(RocRollerMfma::default()),
            Self::RocrollerCoexec => Chosen::Coexec(RocRollerCoexec::default()),
        }
    }
}

/// The observer of an [`IssueModel`]. Unlike a trait object, it can be inlined.
enum Chosen {
    Hardware(Hardware),
    Mfma(RocRollerMfma),
    Coexec(RocRollerCoexec),
}

impl Observer for Chosen {
    #[inline(always)]
    fn peek(&self, instruction: &Instruction) -> Status {
        match self {
            Self::Hardware(observer) => observer.peek(instruction),
            Self::Mfma(observer) => observer.peek(instruction),
            Self::Coexec(observer) => observer.peek(instruction),
        }
    }

    #[inline(always)]
    fn observe(&mut self, issue: &Issue) {
        match self {
            Self::Hardware(observer) => observer.observe(issue),
            Self::Mfma(observer) => observer.observe(issue),
            Self::Coexec(observer) => observer.observe(issue),
        }
    }
}

impl fmt::Display for IssueModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Hardware => "hardware",
            Self::RocrollerMfma => "rocroller-mfma",
            Self::RocrollerCoexec => "rocroller-coexec",
        })
    }
}

/// When one instruction issued.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Issued {
    /// Its line.
    pub line: u32,
    /// Counted from the start of the run, without waits for memory.
    pub slot: u64,
    /// What held it up.
    pub status: Status,
}

/// One flat record, without the fields that say nothing. There is one for every instruction.
impl Serialize for Issued {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Status {
            stall,
            cause,
            blame,
            wait,
            reused,
            ..
        } = self.status;
        let mut record = serializer.serialize_map(None)?;
        record.serialize_entry("line", &self.line)?;
        record.serialize_entry("slot", &self.slot)?;
        record.serialize_entry("stall", &stall)?;
        if let Some((cause, blame)) = cause.zip(blame) {
            record.serialize_entry("cause", &cause)?;
            record.serialize_entry("blame", &blame)?;
        }
        if wait > 0 {
            record.serialize_entry("wait", &wait)?;
        }
        record.serialize_entry("reused", &reused)?;
        record.end()
    }
}

/// A sequence of instructions, timed.
///
/// ```
/// use cyclecast::schedule::{Arch, Hardware, Program, Run};
///
/// let text = "v_mfma_f32_16x16x16_f16 a[0:3], v[0:1], v[2:3], a[0:3]\n".repeat(3);
/// let program = Program::parse(&text, Some(Arch::Gfx942.into()))?;
/// let run = Run::new(program.instructions(), &mut Hardware::new(Arch::Gfx942));
/// assert_eq!(run.instructions[2].slot, 8);
/// # Ok::<(), cyclecast::schedule::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Run {
    /// Issue slots from the first instruction's turn to the end of the last.
    pub slots: u64,
    /// The part of `slots` that is stalls.
    pub stall: u64,
    /// The sum of [`Status::wait`], which is no part of `slots`.
    pub wait: u64,
    /// An entry for each instruction, in order.
    pub instructions: Vec<Issued>,
}

impl Run {
    /// Issues the instructions in order.
    pub fn new<'a>(
        instructions: impl IntoIterator<Item: Borrow<Instruction<'a>>>,
        observer: &mut impl Observer,
    ) -> Self {
        let instructions = instructions.into_iter();
        let mut run = Self {
            instructions: Vec::with_capacity(instructions.size_hint().0),
            ..Self::default()
        };
        for instruction in instructions {
            let issue = observer.issue(instruction.borrow());
            let slot = run.slots + u64::from(issue.delay());
            run.instructions.push(Issued {
                line: issue.instruction.line,
                slot,
                status: issue.status,
            });
            run.slots += issue.elapsed();
            run.stall += u64::from(issue.status.stall);
            run.wait += u64::from(issue.status.wait);
        }
        run
    }
}
