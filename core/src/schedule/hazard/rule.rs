//! The name, the severity and the source of each rule.

use crate::schedule::Error;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::{fmt, str::FromStr};

/// How sure a report is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// A manual requires it, it was seen on hardware, or a wait is missing.
    Error,
    /// Only LLVM asks for it, it needs XNACK, or the predicted stalls cover it.
    Warning,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
        })
    }
}

const COUNTERS: &str = "ISA manuals, section 4.4";
const GENERAL: &str = "ISA manuals, section 4.5";
const MATRIX: &str = "ISA manuals, chapter 7";
const LLVM: &str = "LLVM 22";

macro_rules! rules {
    ($($severity:ident $variant:ident $name:literal $source:expr, $description:literal;)*) => {
        /// Why one instruction must wait for another, or keep its distance.
        ///
        /// ```
        /// use cyclecast::schedule::{Rule, Severity};
        ///
        /// let rule: Rule = "missing_wait".parse()?;
        /// assert_eq!(rule.severity(), Severity::Error);
        /// # Ok::<(), cyclecast::schedule::Error>(())
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
        #[non_exhaustive]
        pub enum Rule {
            $(#[doc = $description] #[serde(rename = $name)] $variant,)*
        }

        impl Rule {
            /// Every rule, errors first.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// Its name in JSON, and for users who allow it.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// The severity of its reports, unless stalls cover them.
            pub const fn severity(self) -> Severity {
                match self {
                    $(Self::$variant => Severity::$severity,)*
                }
            }

            /// Who asks for it.
            pub const fn source(self) -> &'static str {
                match self {
                    $(Self::$variant => $source,)*
                }
            }
        }

        impl fmt::Display for Rule {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(match self {
                    $(Self::$variant => $description,)*
                })
            }
        }
    };
}

rules! {
    Error MissingWait "missing_wait" COUNTERS, "register used while a load into it is in flight";
    Error MatrixResultAsC "matrix_result_as_c" MATRIX, "MFMA result read as C";
    Error MatrixResultRead "matrix_result_read" MATRIX, "MFMA result read";
    Error MatrixResultOverwritten "matrix_result_overwritten" MATRIX, "MFMA result overwritten";
    Error MatrixCOverwritten "matrix_c_overwritten" MATRIX, "C of an MFMA overwritten";
    Error VectorThenMatrix "vector_then_matrix" MATRIX, "VALU result read by an MFMA";
    Error DotResult "dot_result" MATRIX, "dot product result used";
    Error DgemmHidesWrite "dgemm_hides_write" "LLVM 22, for a fault seen on gfx90a",
        "f64 MFMA between a VALU write and a memory read";
    Error VectorThenLanes "vector_then_lanes" GENERAL, "result read across lanes";
    Error ExecWritten "exec_written" "ISA manuals, section 4.5 and chapter 7", "EXEC written by VALU";
    Error ScalarResultRead "scalar_result_read" GENERAL, "SGPR written by VALU";
    Error ZeroFlagRead "zero_flag_read" GENERAL, "VCCZ or EXECZ read as data";
    Error Transcendental "transcendental" GENERAL, "transcendental result read";
    Error PartialWrite "partial_write" GENERAL, "result moved by SDWA or op_sel is read";
    Error StoreDataOverwritten "store_data_overwritten"
        "ISA manuals, section 4.5; with an SGPR offset, seen on gfx950 (LLVM pull 197267)",
        "data of a wide store overwritten";
    Error M0Written "m0_written" GENERAL, "M0 written by SALU";
    Error HardwareRegister "hardware_register" GENERAL, "hardware register just set";
    Error NotUnderstood "not_understood" "this program", "code that could not be checked";

    Warning LdsNotLoaded "lds_not_loaded" "LLVM 22, where the addresses may be the same",
        "LDS read before any load into it has ended";
    Warning WriteBack "write_back" "LLVM pull 178316", "store before a write-back has ended";
    Warning MatrixChainChanged "matrix_chain_changed" "LLVM pull 218363",
        "MFMA result read as C by another opcode";
    Warning MatrixThenLoad "matrix_then_load" LLVM, "load into an MFMA's result or C";
    Warning DgemmThenFma "dgemm_then_fma" LLVM, "f64 FMA after an f64 MFMA";
    Warning MaskRead "mask_read" LLVM, "carry or select mask written by VALU";
    Warning PackedResult "packed_result" LLVM, "packed or partial result used";
    Warning DppInput "dpp_input" LLVM, "DPP keeps lanes just written, or reads a load";
    Warning ExecThenMemory "exec_then_memory" LLVM, "memory access after VALU wrote EXEC";
    Warning VectorThenLdsLoad "vector_then_lds_load" LLVM, "load into LDS taken for a VALU";
    Warning M0ThenLoad "m0_then_load" LLVM, "M0 written before a buffer load into LDS";
    Warning StoreThenLoad "store_then_load" "ISA manuals, section 4.5; the load's latency covers it",
        "load into the data of a wide store";
    Warning VccAlias "vcc_alias" "MI200 manual, section 4.5, if VCC has two names",
        "VCC read as a constant";
    Warning Float8Parts "float8_parts" "MI300 manual, section 7.2; LLVM 22 emits it",
        "8-bit conversions into one register";
    Warning Clause "clause" "LLVM 22, with XNACK on", "memory clause cannot be replayed (XNACK)";
}

impl Rule {
    pub(crate) fn names() -> String {
        Self::ALL.iter().map(|rule| rule.name()).join(", ")
    }
}

impl FromStr for Rule {
    type Err = Error;

    /// Reads a name in any letter case, with `_` or `-`.
    fn from_str(text: &str) -> Result<Self, Error> {
        let name = text.trim().to_ascii_lowercase().replace('-', "_");
        let found = Self::ALL.iter().find(|rule| rule.name() == name);
        (found.copied()).ok_or_else(|| Error::UnknownRule(text.to_owned()))
    }
}

/// The wait states that a rule wants between two instructions.
#[derive(Clone, Copy, Debug)]
pub(super) struct Need {
    pub rule: Rule,
    pub states: u32,
}

/// Gathers the needs of a pair that its distance leaves unmet.
pub(super) struct Needs<'n> {
    pub distance: u32,
    pub unmet: &'n mut Vec<Need>,
}

impl Needs<'_> {
    #[inline]
    pub fn add(&mut self, applies: bool, rule: Rule, states: u32) {
        if applies && states > self.distance {
            self.unmet.push(Need { rule, states });
        }
    }
}
