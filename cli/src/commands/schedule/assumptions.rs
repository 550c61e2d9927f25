//! The options that say what assembly cannot, which `draft` has too.

use anyhow::{Context, Result, bail, ensure};
use clap::{ValueEnum, value_parser};
use cyclecast::schedule::{
    CostFunction, Direction, Gpu, IssueModel, MemoryOptions, Options, PathOptions, Timing,
    WaveOptions,
};

/// The most slots that a latency or a backlog may be given.
const MAX_SLOTS: i64 = 1_000_000;

/// What the assembly cannot tell.
#[derive(clap::Args)]
pub struct Assumptions {
    /// gfx90a, gfx942 or gfx950 [default: the file's]
    #[arg(long)]
    pub arch: Option<Gpu>,
    /// Trips per entry of a loop, named by its label or the line of its head [default: 1]
    #[arg(long, value_name = "LOOP=N", value_parser = parse_trips, value_delimiter = ',')]
    trips: Vec<(String, u64)>,
    /// Fix a branch's way, as LINE=taken or LINE=not-taken [default: the longest path]
    #[arg(long, value_name = "LINE=WAY", value_parser = parse_branch, value_delimiter = ',')]
    branch: Vec<(u32, Direction)>,
    #[command(flatten)]
    waves: Waves,
    #[command(flatten)]
    memory: Memory,
    #[command(flatten)]
    observers: Observers,
}

impl Assumptions {
    /// Refuses options that contradict each other.
    pub fn check(&self) -> Result<()> {
        if let Some((waves, workgroup)) = self.waves.waves.zip(self.waves.workgroup_waves) {
            ensure!(
                workgroup <= 4 * waves,
                "a workgroup of {workgroup} waves needs --waves {} or more, as a compute unit has 4 SIMDs",
                workgroup.div_ceil(4)
            );
        }
        Ok(())
    }

    pub fn timing(&self) -> Timing {
        let Self { waves, memory, .. } = self;
        Timing {
            observer: self.observers.model(),
            waves: WaveOptions {
                per_simd: waves.waves,
                per_workgroup: waves.workgroup_waves,
                stagger: waves.stagger,
                lds_bytes: waves.lds_bytes,
            },
            memory: MemoryOptions {
                vmem: PathOptions {
                    slots: memory.vmem_slots,
                    bytes_per_clock: memory.vmem_bandwidth,
                    backlog: memory.vmem_backlog,
                    depth: memory.vmem_queue,
                },
                lds: PathOptions {
                    slots: memory.lds_slots,
                    bytes_per_clock: memory.lds_bandwidth,
                    backlog: memory.lds_backlog,
                    depth: memory.lds_queue,
                },
            },
        }
    }

    pub fn options(&self) -> Options {
        Options {
            timing: self.timing(),
            trips: self.trips.iter().cloned().collect(),
            directions: self.branch.iter().copied().collect(),
        }
    }
}

#[derive(clap::Args)]
struct Waves {
    /// Waves resident on a SIMD [default: the kernel's occupancy, or else one workgroup]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=8))]
    waves: Option<u32>,
    /// Waves in a workgroup [default: the kernel's, or else 4]
    #[arg(long, value_name = "M", value_parser = value_parser!(u32).range(1..=16))]
    workgroup_waves: Option<u32>,
    /// Barriers by which half of a workgroup runs behind [default: as the code before a loop shows]
    #[arg(long, value_name = "B", value_parser = value_parser!(u8).range(0..=64))]
    stagger: Option<u8>,
    /// All the LDS of a workgroup, with what is added at launch [default: the kernel's]
    #[arg(long, value_name = "BYTES")]
    lds_bytes: Option<u32>,
}

#[derive(clap::Args)]
struct Memory {
    /// The latency of vector memory, in slots of 4 clocks [default: the target's]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=MAX_SLOTS))]
    vmem_slots: Option<u32>,
    /// Its bytes in a clock, for a compute unit [default: the target's]
    #[arg(long, value_name = "BYTES", value_parser = value_parser!(u32).range(1..))]
    vmem_bandwidth: Option<u32>,
    /// Slots of work that may queue for it before a load stalls [default: the target's]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=MAX_SLOTS))]
    vmem_backlog: Option<u32>,
    /// Vector memory requests that a wave may have in flight [default: 63]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..=64))]
    vmem_queue: Option<u8>,
    /// The latency of LDS and scalar memory, in slots [default: the target's]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=MAX_SLOTS))]
    lds_slots: Option<u32>,
    /// The bytes that LDS moves in a clock; lower it for bank conflicts [default: the target's]
    #[arg(long, value_name = "BYTES", value_parser = value_parser!(u32).range(1..))]
    lds_bandwidth: Option<u32>,
    /// Slots of work that may queue for LDS before an access stalls [default: the target's]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=MAX_SLOTS))]
    lds_backlog: Option<u32>,
    /// LDS and scalar memory requests that a wave may have in flight [default: 15]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..=64))]
    lds_queue: Option<u8>,
}

#[derive(clap::Args)]
struct Observers {
    /// The rules for issue stalls
    #[arg(long, value_enum, default_value = "hardware", ignore_case = true)]
    observer: ObserverName,
    /// Use the observer that rocRoller runs beside this cost function
    #[arg(
        long,
        value_enum,
        value_name = "NAME",
        conflicts_with = "observer",
        ignore_case = true
    )]
    rocroller_cost: Option<CostName>,
}

#[derive(Clone, Copy, ValueEnum)]
enum ObserverName {
    #[value(alias = "default")]
    Hardware,
    RocrollerMfma,
    RocrollerCoexec,
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "verbatim")]
enum CostName {
    None,
    Uniform,
    MinNops,
    WaitCntNop,
    LinearWeighted,
    LinearWeightedSimple,
    LinearWeightedSimpleStreamK,
}

impl Observers {
    fn model(&self) -> IssueModel {
        let cost = self.rocroller_cost.map(|name| match name {
            CostName::None => CostFunction::None,
            CostName::Uniform => CostFunction::Uniform,
            CostName::MinNops => CostFunction::MinNops,
            CostName::WaitCntNop => CostFunction::WaitCntNop,
            CostName::LinearWeighted => CostFunction::LinearWeighted,
            CostName::LinearWeightedSimple => CostFunction::LinearWeightedSimple,
            CostName::LinearWeightedSimpleStreamK => CostFunction::LinearWeightedSimpleStreamK,
        });
        let named = match self.observer {
            ObserverName::Hardware => IssueModel::Hardware,
            ObserverName::RocrollerMfma => IssueModel::RocrollerMfma,
            ObserverName::RocrollerCoexec => IssueModel::RocrollerCoexec,
        };
        cost.map_or(named, IssueModel::of_rocroller)
    }
}

fn parse_trips(text: &str) -> Result<(String, u64)> {
    let (name, trips) = text.rsplit_once('=').context("expected LOOP=N")?;
    Ok((
        name.trim().to_owned(),
        trips.trim().parse().context("N must be a whole number")?,
    ))
}

fn parse_branch(text: &str) -> Result<(u32, Direction)> {
    let (line, direction) = match text.split_once('=') {
        Some((line, "taken")) => (line, Direction::Taken),
        Some((line, "not-taken")) => (line, Direction::NotTaken),
        _ => bail!("expected LINE=taken or LINE=not-taken"),
    };
    Ok((
        line.parse().context("LINE must be a line number")?,
        direction,
    ))
}
