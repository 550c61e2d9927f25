//! Merges independent streams of instructions, cheapest head first, as rocRoller does.

mod queues;

pub use queues::{Memory, MemoryTimes, Queue};

use super::{
    Class, Error, Gpu, Hardware, Hazards, Instruction, Observer, Registers, Status,
    isa::RegisterSet,
};
use std::fmt;

/// The price of issuing an instruction now.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weights {
    /// For each slot that it stalls or waits for memory.
    pub stall: f64,
    /// For each wait state that it needs.
    pub nop: f64,
    /// If it is scalar arithmetic.
    pub scalar: f64,
    /// If it is vector arithmetic.
    pub vector: f64,
    /// A barrier costs nothing, whatever its status.
    pub free_barriers: bool,
    /// The queues that the weights were tuned with.
    pub memory: MemoryTimes,
}

impl Weights {
    /// rocRoller's `LinearWeightedSimple`, tuned for gfx950.
    pub const SIMPLE: Self = Self {
        stall: 1000.0,
        nop: 131.82,
        scalar: 1073.99,
        vector: 96.80,
        free_barriers: false,
        memory: MemoryTimes {
            vmem: Queue {
                slots: 149,
                depth: 3,
            },
            lds: Queue {
                slots: 46,
                depth: 2,
            },
        },
    };

    /// rocRoller's `LinearWeightedSimpleStreamK`, tuned for gfx950.
    pub const STREAM_K: Self = Self {
        stall: 1000.0,
        nop: 10000.0,
        scalar: 154.27,
        vector: 96.58,
        free_barriers: true,
        memory: MemoryTimes {
            vmem: Queue {
                slots: 410,
                depth: 3,
            },
            lds: Queue {
                slots: 94,
                depth: 1,
            },
        },
    };

    /// The weighted sum for an instruction with this status.
    pub fn cost(&self, instruction: &Instruction, status: &Status) -> f64 {
        let class = match instruction.class() {
            Class::Barrier if self.free_barriers => return 0.0,
            Class::Scalar => self.scalar,
            Class::Vector => self.vector,
            _ => 0.0,
        };
        class
            + self.stall * f64::from(status.stall.max(status.wait))
            + self.nop * f64::from(status.nops)
    }
}

/// One instruction of a merged stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step<'a> {
    /// The stream that it came from.
    pub stream: usize,
    /// Wait states to put before it.
    pub nops: u32,
    /// The instruction.
    pub instruction: Instruction<'a>,
    /// What the observers said when it was chosen.
    pub status: Status,
}

/// The result of a merge. It displays as assembly, with its `s_nop`s.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Merged<'a> {
    /// In order of issue.
    pub steps: Vec<Step<'a>>,
    /// Issue slots in all, with stalls and nops.
    pub slots: u64,
}

impl Merged<'_> {
    /// The slots in which no instruction of a stream issues: stalls and added nops.
    pub fn idle_slots(&self) -> u64 {
        self.slots
            - self
                .steps
                .iter()
                .map(|step| u64::from(step.instruction.slots()))
                .sum::<u64>()
    }
}

impl fmt::Display for Merged<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// The wait states that one `s_nop` gives on every target.
        const PER_NOP: u32 = 8;
        for step in &self.steps {
            for done in (0..step.nops).step_by(PER_NOP as usize) {
                writeln!(f, "s_nop {}", (step.nops - done).min(PER_NOP) - 1)?;
            }
            writeln!(f, "{}", step.instruction.text)?;
        }
        Ok(())
    }
}

/// The priority scheduler. It keeps each stream's order, and adds the nops that hazards need.
///
/// Streams must have no branches, and none may write a register that another uses. That is
/// checked. That they use memory and barriers independently is not. An `s_waitcnt` stays safe:
/// other streams' requests can only make it wait for more.
///
/// ```
/// use cyclecast::schedule::{Arch, Program, Scheduler, Weights};
///
/// let gpu = Arch::Gfx942.into();
/// let products = "v_mfma_f32_16x16x16_f16 a[0:3], v[0:1], v[2:3], a[0:3]\n".repeat(2);
/// let products = Program::parse(&products, Some(gpu))?;
/// let sums = Program::parse("v_add_f32 v4, v4, v5\nv_add_f32 v4, v4, v6", Some(gpu))?;
///
/// let scheduler = Scheduler { gpu, weights: Weights::SIMPLE };
/// let merged = scheduler.merge(&[products.instructions(), sums.instructions()])?;
/// let order: Vec<_> = merged.steps.iter().map(|step| step.stream).collect();
/// assert_eq!(order, [0, 1, 1, 0]);
/// # Ok::<(), cyclecast::schedule::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scheduler {
    /// The target.
    pub gpu: Gpu,
    /// The cost function.
    pub weights: Weights,
}

impl Scheduler {
    /// Merges by the measured issue rules and the weights' memory queues.
    pub fn merge<'a>(&self, streams: &[&[Instruction<'a>]]) -> Result<Merged<'a>, Error> {
        self.merge_with(
            streams,
            (
                Hardware::new(self.gpu.arch),
                Memory::new(self.weights.memory),
            ),
        )
    }

    /// Merges by your own observers. Hazards are always observed too. Ties go to the first stream.
    pub fn merge_with<'a>(
        &self,
        streams: &[&[Instruction<'a>]],
        observer: impl Observer,
    ) -> Result<Merged<'a>, Error> {
        check_independent(streams)?;
        let mut observer = (observer, Hazards::new(self.gpu));
        let mut rests = streams.to_vec();
        let mut merged = Merged::default();
        while let Some(stream) = self.cheapest(&rests, &observer) {
            let instruction = rests[stream][0];
            rests[stream] = &rests[stream][1..];
            let issue = observer.issue(&instruction);
            merged.slots += issue.elapsed();
            merged.steps.push(Step {
                stream,
                nops: issue.nops,
                instruction,
                status: issue.status,
            });
        }
        Ok(merged)
    }

    fn cheapest(&self, rests: &[&[Instruction]], observer: &impl Observer) -> Option<usize> {
        let heads = rests
            .iter()
            .enumerate()
            .filter_map(|(stream, rest)| Some((stream, rest.first()?)));
        let costs =
            heads.map(|(stream, head)| (stream, self.weights.cost(head, &observer.peek(head))));
        costs
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(stream, _)| stream)
    }
}

fn check_independent(streams: &[&[Instruction]]) -> Result<(), Error> {
    let (mut read, mut written) = (RegisterSet::default(), RegisterSet::default());
    for (stream, instructions) in streams.iter().enumerate() {
        for instruction in *instructions {
            // Most scalar arithmetic sets `scc` in passing, which is harmless unless it is read.
            let clobbers = |result| {
                read.overlaps(result) || result != Registers::SCC && written.overlaps(result)
            };
            let problem = match instruction.class() {
                _ if !instruction.is_understood() => "its opcode is not understood",
                Class::Branch | Class::Jump | Class::Call | Class::End => {
                    "it changes the flow of control"
                }
                _ if instruction.writes().any(clobbers) => {
                    "it writes a register that an earlier stream uses"
                }
                _ if instruction.reads().any(|source| written.overlaps(source)) => {
                    "it reads a register that an earlier stream writes"
                }
                _ => continue,
            };
            let (instruction, problem) = (instruction.text.to_owned(), problem.to_owned());
            return Err(Error::NotIndependent {
                stream,
                instruction,
                problem,
            });
        }
        read.extend(instructions.iter().flat_map(Instruction::reads));
        written.extend(instructions.iter().flat_map(Instruction::writes));
    }
    Ok(())
}
