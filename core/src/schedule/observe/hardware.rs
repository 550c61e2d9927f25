//! The issue rules that were measured on MI300X and MI350X.
//!
//! Each kind of instruction passes a gate. An instruction that issues may hold gates shut until a
//! later slot, and a gate remembers the cause and the line that hold it longest.

use super::{Cause, Issue, Observer, Status, reuse::Reuse};
use crate::schedule::{Arch, Class, Instruction, isa::Traits};

/// Slots from a taken branch to its target.
const BRANCH_SLOTS: u64 = 5;
/// Slots after a vector instruction's last until its result is in the vector registers.
const VECTOR_WRITE_SLOTS: u64 = 2;
/// Slots from a vector instruction until its result is in the scalar registers.
const SCALAR_WRITE_SLOTS: u64 = 5;
/// `s_sleep N` lasts about 64 N clocks.
const SLEEP_SLOTS: u64 = 16;

/// For how many slots a matrix instruction keeps others out, whichever wave they belong to.
pub(crate) struct UnitHolds {
    pub matrix: u32,
    pub vector: u32,
    /// Vector instructions that cannot run beside it.
    pub exclusive: u32,
}

impl UnitHolds {
    #[inline]
    pub fn of_matrix(instruction: &Instruction, arch: Arch) -> Self {
        let [a, b] = instruction.operation.factors();
        let drained = instruction.passes() + 2 + u32::from(is_wide(instruction, arch));
        Self {
            matrix: instruction.passes(),
            vector: match instruction.operation.is(Traits::SGEMM | Traits::DGEMM) {
                true => drained,
                false => 1 + a.count().max(b.count()) / 4,
            },
            exclusive: drained,
        }
    }

    /// The slots for which a vector instruction takes the vector unit.
    #[inline]
    pub fn vector_slots(instruction: &Instruction, arch: Arch) -> u32 {
        let operation = &instruction.operation;
        match operation.is(Traits::TRANSCENDENTAL) {
            true if arch == Arch::Gfx950 => 2,
            true => 4,
            false => 1 + u32::from(operation.is(Traits::PERMLANE)),
        }
    }

    /// The registers that an LDS instruction sends: its address, then its data.
    #[inline]
    pub fn lds_registers(instruction: &Instruction) -> u32 {
        let sources = instruction.operation.sources().iter();
        sources.map(|source| source.count()).sum()
    }
}

/// gfx950 has a second, wider path for instructions with four or more registers of A.
#[inline]
fn is_wide(instruction: &Instruction, arch: Arch) -> bool {
    arch == Arch::Gfx950 && instruction.operation.factors()[0].count() >= 4
}

#[derive(Clone, Copy)]
enum Gate {
    Any,
    Scalar,
    Branch,
    Vector,
    /// Vector instructions that cannot run beside a matrix instruction.
    Exclusive,
    Memory,
    Matrix,
}

#[derive(Clone, Copy, Debug)]
struct Hold {
    until: u64,
    cause: Cause,
    line: u32,
}

/// The default observer: when the hardware lets one wave issue, and why not sooner.
///
/// ```
/// use cyclecast::schedule::{Arch, Cause, Hardware, Observer, Program};
///
/// let text = "v_mfma_f32_32x32x8_f16 a[0:15], v[0:1], v[2:3], a[0:15]
///             v_pk_add_f32 v[4:5], v[6:7], v[8:9]";
/// let program = Program::parse(text, Some(Arch::Gfx942.into()))?;
/// let mut hardware = Hardware::new(Arch::Gfx942);
/// hardware.issue(&program.instructions()[0]);
/// let status = hardware.peek(&program.instructions()[1]);
/// assert_eq!((status.stall, status.cause), (9, Some(Cause::SharedUnit)));
/// # Ok::<(), cyclecast::schedule::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Hardware {
    arch: Arch,
    /// The slot of the next instruction's turn.
    now: u64,
    gates: [Hold; Gate::Matrix as usize + 1],
    /// Whether the last matrix instruction was wide, if there was one.
    last_wide: Option<bool>,
    reuse: Reuse,
    /// A bit for each cause whose rule is off.
    ignored: u16,
}

impl Hardware {
    /// An idle wave.
    pub fn new(arch: Arch) -> Self {
        let open = Hold {
            until: 0,
            cause: Cause::Other,
            line: 0,
        };
        Self {
            arch,
            now: 0,
            gates: [open; _],
            last_wide: None,
            reuse: Reuse::default(),
            ignored: 0,
        }
    }

    /// Switches off the rule behind a cause, to see what it contributes.
    #[must_use]
    pub fn without(mut self, cause: Cause) -> Self {
        self.ignored |= 1 << cause as u16;
        self
    }

    fn follows(&self, cause: Cause) -> bool {
        self.ignored & 1 << cause as u16 == 0
    }

    /// The first slot in which this instruction's product may start.
    fn matrix_free(&self, instruction: &Instruction) -> Hold {
        let mut hold = self.gates[Gate::Matrix as usize];
        hold.until += u64::from(self.last_wide == Some(!is_wide(instruction, self.arch)));
        hold
    }

    /// Whether its scales load in its own slot, with the product in the next. If the matrix unit
    /// is busy for longer than that, they load during the stall.
    #[inline]
    fn loads_scales_late(&self, instruction: &Instruction) -> bool {
        let turn = self.now.max(self.gates[Gate::Any as usize].until);
        let slack = u64::from(self.follows(Cause::ScaleLoad));
        instruction.operation.is(Traits::SCALED)
            && (self.last_wide.is_none() || turn + 2 * slack > self.matrix_free(instruction).until)
    }

    #[inline]
    fn hold(&mut self, gate: Gate, until: u64, cause: Cause, by: &Instruction) {
        if until >= self.gates[gate as usize].until && self.follows(cause) {
            self.gates[gate as usize] = Hold {
                until,
                cause,
                line: by.line,
            };
        }
    }

    fn observe_matrix(&mut self, instruction: &Instruction, slot: u64) {
        let operation = &instruction.operation;
        let start = slot + u64::from(self.loads_scales_late(instruction));
        let holds = UnitHolds::of_matrix(instruction, self.arch);
        let [end, read, drained] =
            [holds.matrix, holds.vector, holds.exclusive].map(|slots| start + u64::from(slots));
        let wide = is_wide(instruction, self.arch);

        self.hold(Gate::Any, start + 1, Cause::ScaleLoad, instruction);
        self.hold(Gate::Matrix, end, Cause::MatrixBusy, instruction);
        self.hold(
            Gate::Memory,
            start + 1 + u64::from(wide),
            Cause::MatrixOperands,
            instruction,
        );
        self.hold(Gate::Exclusive, drained, Cause::SharedUnit, instruction);
        match operation.is(Traits::SGEMM | Traits::DGEMM) {
            true => self.hold(Gate::Vector, read, Cause::SharedUnit, instruction),
            false => self.hold(Gate::Vector, read, Cause::MatrixOperands, instruction),
        }
        self.last_wide = Some(wide);
        self.reuse.record(instruction);
    }

    fn observe_vector(&mut self, instruction: &Instruction, slot: u64) {
        let operation = &instruction.operation;
        if operation.is(Traits::TRANSCENDENTAL | Traits::PERMLANE) {
            let cause = match operation.is(Traits::PERMLANE) {
                true => Cause::LaneSwap,
                false => Cause::Transcendental,
            };
            let slots = UnitHolds::vector_slots(instruction, self.arch);
            self.hold(Gate::Any, slot + u64::from(slots), cause, instruction);
        }
        let end = self.gates[Gate::Any as usize].until.max(slot + 1);
        self.hold(
            Gate::Memory,
            end + VECTOR_WRITE_SLOTS,
            Cause::VectorToMemory,
            instruction,
        );
        if operation.results().iter().any(|result| result.is_scalar()) {
            let written = slot + SCALAR_WRITE_SLOTS;
            self.hold(Gate::Scalar, written, Cause::VectorToScalar, instruction);
            self.hold(
                Gate::Branch,
                written + 1,
                Cause::BranchCondition,
                instruction,
            );
        }
    }
}

impl Observer for Hardware {
    #[inline(always)]
    fn peek(&self, instruction: &Instruction) -> Status {
        let at = |gate: Gate| self.gates[gate as usize];
        let (own, reused) = match instruction.class() {
            Class::Matrix if self.loads_scales_late(instruction) => {
                (at(Gate::Any), self.reuse.count(instruction))
            }
            Class::Matrix => (self.matrix_free(instruction), self.reuse.count(instruction)),
            Class::Vector if instruction.operation.is(Traits::EXCLUDES_MATRIX) => {
                (at(Gate::Exclusive), 0)
            }
            Class::Vector => (at(Gate::Vector), 0),
            Class::VectorMemory | Class::Lds => (at(Gate::Memory), 0),
            Class::Scalar => (at(Gate::Scalar), 0),
            Class::Branch => (at(Gate::Branch), 0),
            _ => (at(Gate::Any), 0),
        };
        let hold = if at(Gate::Any).until > own.until {
            at(Gate::Any)
        } else {
            own
        };
        let stall = hold.until.saturating_sub(self.now) as u32;
        Status {
            reused,
            ..Status::stalled(stall, hold.cause, hold.line)
        }
    }

    #[inline(always)]
    fn observe(&mut self, issue: &Issue) {
        let instruction = issue.instruction;
        let slot = self.now + u64::from(issue.delay());
        self.now += u64::from(issue.nops);
        match instruction.class() {
            Class::Matrix => self.observe_matrix(instruction, slot),
            Class::Vector => self.observe_vector(instruction, slot),
            Class::Lds => {
                let registers = UnitHolds::lds_registers(instruction);
                self.hold(
                    Gate::Any,
                    slot + u64::from(registers),
                    Cause::LdsData,
                    instruction,
                );
            }
            Class::Scalar if instruction.operation.is(Traits::WRITES_SCC) => {
                self.hold(Gate::Branch, slot + 2, Cause::BranchCondition, instruction);
            }
            Class::Control if instruction.operation.is(Traits::SLEEPS) => {
                let length = SLEEP_SLOTS * u64::from(instruction.operation.immediate & 0x7f);
                self.hold(Gate::Any, slot + length, Cause::Sleep, instruction);
            }
            _ if instruction.taken => self.hold(
                Gate::Any,
                slot + BRANCH_SLOTS,
                Cause::TakenBranch,
                instruction,
            ),
            _ => {}
        }
        self.now = slot + u64::from(instruction.slots());
    }
}
