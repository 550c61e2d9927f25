//! The GPUs that are modelled, and how files and users name them.

use crate::schedule::Error;
use serde::Serialize;
use std::{fmt, str::FromStr};

/// A generation of AMD Instinct GPUs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Arch {
    /// MI200.
    Gfx90a,
    /// MI300. gfx940 and gfx941 are read as this.
    Gfx942,
    /// MI350.
    Gfx950,
}

impl Arch {
    /// Every generation, oldest first.
    pub const ALL: [Self; 3] = [Self::Gfx90a, Self::Gfx942, Self::Gfx950];

    /// LLVM's name for it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Gfx90a => "gfx90a",
            Self::Gfx942 => "gfx942",
            Self::Gfx950 => "gfx950",
        }
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A generation, and whether it replays memory instructions after a page fault.
///
/// ```
/// use cyclecast::schedule::{Arch, Gpu};
///
/// let gpu: Gpu = "amdgcn-amd-amdhsa--gfx942:sramecc+:xnack-".parse()?;
/// assert_eq!(gpu, Gpu { arch: Arch::Gfx942, xnack: Some(false) });
/// # Ok::<(), cyclecast::schedule::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Gpu {
    /// The generation.
    pub arch: Arch,
    /// `xnack+` or `xnack-`. Code that says neither must be safe under both.
    pub xnack: Option<bool>,
}

impl Gpu {
    /// Whether both have one generation, and do not differ on XNACK where both name it.
    pub fn agrees_with(self, other: Self) -> bool {
        let both = self.xnack.zip(other.xnack);
        self.arch == other.arch && both.is_none_or(|(ours, theirs)| ours == theirs)
    }

    /// Whether the memory clause rule applies.
    pub fn may_replay(self) -> bool {
        self.xnack != Some(false)
    }
}

impl From<Arch> for Gpu {
    fn from(arch: Arch) -> Self {
        Self { arch, xnack: None }
    }
}

impl FromStr for Gpu {
    type Err = Error;

    /// Reads `gfx942`, with or without a triple before it and features after it.
    fn from_str(text: &str) -> Result<Self, Error> {
        let unknown = || Error::UnknownTarget(text.to_owned());
        let lower = text.trim().to_ascii_lowercase();
        let mut parts = lower.split(':');
        let processor = parts.next().and_then(|triple| triple.rsplit('-').next());
        // The first steppings of the MI300 have the instructions and the hazards of gfx942.
        let processor = processor.map(|name| match name {
            "gfx940" | "gfx941" => "gfx942",
            other => other,
        });
        let mut known = Arch::ALL.into_iter();
        let arch = known.find(|arch| processor == Some(arch.name()));
        let mut gpu = Self::from(arch.ok_or_else(unknown)?);
        for feature in parts {
            match feature {
                "xnack+" => gpu.xnack = Some(true),
                "xnack-" => gpu.xnack = Some(false),
                "sramecc+" | "sramecc-" => {}
                _ => return Err(unknown()),
            }
        }
        Ok(gpu)
    }
}

impl fmt::Display for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let feature = match self.xnack {
            Some(true) => ":xnack+",
            Some(false) => ":xnack-",
            None => "",
        };
        write!(f, "{}{feature}", self.arch)
    }
}
