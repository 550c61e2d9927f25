//! What each instruction needs of the hardware that waves share.

use crate::schedule::{
    Arch, Class, Instruction,
    isa::{Counter, Request, Traits},
    observe::UnitHolds,
};

const LANES: u32 = 64;
const CLOCKS_PER_SLOT: u64 = 4;
/// A path may take several requests in a slot, so it keeps time in fractions of one.
pub(super) const TICKS_PER_SLOT: u64 = 1 << 10;

/// A way into a SIMD's units. The first three share one issue in each slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Port {
    Matrix,
    Vector,
    /// For vector instructions that cannot run beside a matrix instruction.
    Exclusive,
    Scalar,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Work {
    /// It needs only its own wave.
    Alone,
    /// It goes through a port of its SIMD, and then holds each port for some slots.
    Unit {
        port: Port,
        holds: [u8; 4],
    },
    /// It takes the path to memory. A flat request counts on both counters.
    Memory {
        bytes: u16,
        is_flat: bool,
    },
    /// It takes LDS, after it has sent its address and data in `registers`.
    Lds {
        bytes: u16,
        registers: u8,
    },
    /// It counts on `lgkmcnt`, and takes no path.
    ScalarRequest,
    /// How many requests it leaves in flight on each counter.
    Wait([Option<u8>; 2]),
    Barrier,
    Priority(u8),
}

impl Work {
    pub fn of(instruction: &Instruction, arch: Arch) -> Self {
        let operation = &instruction.operation;
        if let Some(request) = operation.request() {
            return match request {
                Request::Vector | Request::Flat => Self::Memory {
                    bytes: bytes(instruction),
                    is_flat: request == Request::Flat,
                },
                Request::Lds | Request::Gds => Self::Lds {
                    bytes: bytes(instruction),
                    registers: UnitHolds::lds_registers(instruction) as u8,
                },
                Request::Scalar | Request::Message => Self::ScalarRequest,
            };
        }
        let unit = |port, holds: [u32; 4]| Self::Unit {
            port,
            holds: holds.map(|slots| slots as u8),
        };
        match instruction.class() {
            Class::Matrix => {
                let holds = UnitHolds::of_matrix(instruction, arch);
                unit(
                    Port::Matrix,
                    [holds.matrix, holds.vector, holds.exclusive, 0],
                )
            }
            Class::Vector => {
                let slots = UnitHolds::vector_slots(instruction, arch);
                match operation.is(Traits::EXCLUDES_MATRIX) {
                    true => unit(Port::Exclusive, [slots, slots, slots, 0]),
                    false => unit(Port::Vector, [slots, slots, slots, 0]),
                }
            }
            Class::Scalar => unit(Port::Scalar, [0, 0, 0, 1]),
            Class::Wait => Self::Wait(Counter::ALL.map(|counter| operation.waits_for(counter))),
            Class::Barrier => Self::Barrier,
            _ if operation.is(Traits::SETS_PRIORITY) => {
                Self::Priority(operation.immediate as u8 & 3)
            }
            _ => Self::Alone,
        }
    }

    /// The slots for which it keeps the matrix, vector and scalar units of its SIMD busy.
    pub fn unit_slots(self) -> [u8; 3] {
        match self {
            Self::Unit { port, holds } => match (port, holds) {
                // The next product need not wait for the unit to drain.
                (Port::Matrix, [passes, vector, ..]) => [passes, vector.min(passes), 0],
                (_, [_, vector, _, scalar]) => [0, vector, scalar],
            },
            _ => [0; 3],
        }
    }

    /// The ticks for which it takes its path, at this bandwidth.
    #[inline]
    pub fn path_ticks(self, bytes_per_clock: u32) -> u64 {
        let transfer =
            |bytes| u32::from(bytes) * (TICKS_PER_SLOT / CLOCKS_PER_SLOT) as u32 / bytes_per_clock;
        match self {
            Self::Memory { bytes, .. } => transfer(bytes).into(),
            // LDS takes two registers in a slot, one from each pair of SIMDs.
            Self::Lds { bytes, registers } => {
                u64::from(transfer(bytes)).max(u64::from(registers) * TICKS_PER_SLOT / 2)
            }
            _ => 0,
        }
    }

    /// Whether it raises a counter until it ends.
    #[inline]
    pub fn counts_on(self, counter: Counter) -> bool {
        match self {
            Self::Memory { is_flat, .. } => is_flat || counter == Counter::Vm,
            Self::Lds { .. } | Self::ScalarRequest => counter == Counter::Lgkm,
            _ => false,
        }
    }
}

/// The bytes that a whole wave moves. A lane takes at least a register's worth of the path.
fn bytes(instruction: &Instruction) -> u16 {
    let operation = &instruction.operation;
    let count = |operand: usize| operation.operands[operand].count();
    let registers = match instruction.class() {
        // It has no data operand, so only its name gives the width.
        _ if operation.is(Traits::TO_LDS) => match instruction.mnemonic().as_bytes() {
            [.., b'x' | b'X', width @ b'2'..=b'4'] => u32::from(width - b'0'),
            _ => 1,
        },
        _ if !operation.results().is_empty() => count(0),
        Class::Lds => count(1) + count(2),
        _ if operation.is(Traits::BUFFER | Traits::IMAGE) => count(0),
        _ => count(1),
    };
    (4 * LANES * registers.clamp(1, 4)) as u16
}
