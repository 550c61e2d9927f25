//! The kinds of fact that the opcode table holds, and how a mnemonic finds its row.

use super::{Arch, table};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// The unit that runs an instruction, or its part in control flow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Scalar arithmetic (SALU).
    Scalar,
    /// Vector arithmetic (VALU), other than matrix instructions.
    Vector,
    /// `v_mfma` and `v_smfmac`.
    Matrix,
    /// Scalar loads and stores (SMEM).
    ScalarMemory,
    /// Buffer, global, flat, scratch and image instructions (VMEM).
    VectorMemory,
    /// `ds` instructions.
    Lds,
    /// `s_nop`.
    Nop,
    /// `s_waitcnt`.
    Wait,
    /// `s_barrier`.
    Barrier,
    /// Other instructions that need no unit, such as `s_setprio`.
    Control,
    /// A conditional branch.
    Branch,
    /// A branch that is always taken.
    Jump,
    /// A call, which comes back.
    Call,
    /// The end of a kernel or a function, or a jump to an address that is not known.
    End,
}

bitflags::bitflags! {
    /// What the rules ask about an instruction.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Traits: u64 {
        /// It is not in the table for this target.
        const UNKNOWN = 1 << 0;
        /// It also reads the operands that it writes.
        const ACCUMULATES = 1 << 1;
        const READS_VCC = 1 << 2;
        const READS_M0 = 1 << 3;
        const READS_SCC = 1 << 4;
        const WRITES_SCC = 1 << 5;
        const WRITES_EXEC = 1 << 6;
        /// A vector comparison, whose destination `vcc` may be left out.
        const COMPARE = 1 << 7;
        /// `v_cndmask`, whose last source `vcc` may be left out.
        const SELECT = 1 << 8;
        const TRANSCENDENTAL = 1 << 9;
        const DOT = 1 << 10;
        /// Packed encoding, in which `op_sel_hi` is all ones unless it is given.
        const PACKED = 1 << 11;
        /// Packed encoding, in which `op_sel_hi` is all zeros unless it is given.
        const MIXED = 1 << 12;
        /// It cannot run beside a matrix instruction.
        const EXCLUDES_MATRIX = 1 << 13;
        /// It moves one lane between the vector and the scalar registers.
        const LANE = 1 << 14;
        const PERMLANE = 1 << 15;
        const DPP = 1 << 16;
        const FMA_F64 = 1 << 17;
        /// `op_sel` or SDWA moves its result to a higher part of a register.
        const PARTIAL_WRITE = 1 << 18;
        /// Bits 2 and 3 of `op_sel` choose the byte that it writes.
        const BYTE_SELECT = 1 << 19;
        const STORE = 1 << 20;
        /// It returns the old value if `glc` or `sc0` is set.
        const ATOMIC = 1 << 21;
        /// Its operands are data, address, descriptor and scalar offset.
        const BUFFER = 1 << 22;
        const IMAGE = 1 << 23;
        /// It may reach LDS too, and so counts in both queues.
        const FLAT = 1 << 24;
        /// It loads straight into LDS.
        const TO_LDS = 1 << 25;
        const SETS_HWREG = 1 << 26;
        const GETS_HWREG = 1 << 27;
        /// It goes to an address in registers.
        const INDIRECT = 1 << 28;
        /// A matrix instruction on f32 that runs on the vector unit's multipliers.
        const SGEMM = 1 << 29;
        /// A matrix instruction on f64.
        const DGEMM = 1 << 30;
        const SPARSE = 1 << 31;
        const SCALED = 1 << 32;
        /// `cbsz` and `blgp` give the formats of A and B.
        const ANY_FORMAT = 1 << 33;
        /// A or B is an 8-bit float.
        const FLOAT8 = 1 << 34;
        const GDS = 1 << 35;
        const MESSAGE = 1 << 36;
        /// Its last source is a carry.
        const CARRY_IN = 1 << 37;
        /// LLVM takes it for a partial write, though its result is packed or stays in the low bits.
        const PACKED_WRITE = 1 << 38;
        /// It converts f32 to 8-bit floats, in part of its destination.
        const TO_FLOAT8 = 1 << 39;
        const SETS_VSKIP = 1 << 40;
        const ENDS_TRAP = 1 << 41;
        /// `buffer_wbl2`.
        const WRITES_BACK = 1 << 42;
        /// A `ds` instruction that moves data between lanes, and touches no memory.
        const SHUFFLE = 1 << 43;
        /// It can carry an address of code to other registers: a move, or a load from the GOT.
        const COPIES = 1 << 44;
        /// `s_getpc`.
        const GETS_PC = 1 << 45;
        /// It stores straight from LDS.
        const FROM_LDS = 1 << 46;
        const SLEEPS = 1 << 62;
        const SETS_PRIORITY = 1 << 63;
    }
}

/// The facts of one opcode on one target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Opcode {
    pub traits: Traits,
    /// Aliases share it.
    pub id: u16,
    pub class: Class,
    /// How many operands, from the first, it writes.
    pub written: u8,
    /// Slots for which it holds the matrix unit.
    pub passes: u8,
    /// The same, as rocRoller's table has it.
    pub rocroller_passes: u8,
}

/// Each spelling's identity and row.
static INDEX: LazyLock<FxHashMap<String, (u16, &table::Row)>> = LazyLock::new(|| {
    let mut index = FxHashMap::default();
    for row in table::ROWS {
        for spellings in row.names.split_whitespace().flat_map(expand) {
            let id = index.len() as u16;
            index.extend(
                spellings
                    .split('=')
                    .map(|name| (name.to_owned(), (id, row))),
            );
        }
    }
    index
});

/// Spells out `{a,b}` as a shell does.
fn expand(pattern: &str) -> Vec<String> {
    let Some((head, rest)) = pattern.split_once('{') else {
        return vec![pattern.to_owned()];
    };
    let (choices, tail) = rest.split_once('}').expect("the table's braces are closed");
    let tails = expand(tail);
    itertools::iproduct!(choices.split(','), &tails)
        .map(|(choice, tail)| [head, choice, tail].concat())
        .collect()
}

impl Opcode {
    /// The facts of a mnemonic, in any letter case and with any encoding suffix.
    pub fn find(mnemonic: &str, arch: Arch) -> Self {
        let lower = mnemonic.to_ascii_lowercase();
        let suffixes = ["_e32", "_e64", "_sdwa", "_dpp"];
        let stripped = suffixes
            .iter()
            .find_map(|suffix| lower.strip_suffix(suffix));
        let name = stripped.unwrap_or(&lower);
        let on_target =
            |row: &table::Row| row.class != Class::Matrix || row.passes[arch as usize] > 0;
        let Some(&(id, row)) = INDEX.get(name).filter(|(_, row)| on_target(row)) else {
            return Self::unknown(name);
        };
        let mut traits = row.traits;
        traits.set(Traits::DPP, lower.ends_with("_dpp"));
        if arch == Arch::Gfx90a {
            traits.remove(Traits::SGEMM);
        }
        let passes = row.passes[arch as usize];
        let mut differences = table::ROCROLLER_PASSES.iter();
        let difference = differences.find(|entry| (entry.0, entry.1) == (arch, name));
        Self {
            traits,
            id,
            class: row.class,
            written: row.written,
            passes,
            rocroller_passes: difference.map_or(passes, |entry| entry.2),
        }
    }

    /// Its prefix tells the unit, which is all that is assumed of an unknown opcode.
    fn unknown(name: &str) -> Self {
        let class = match name.split('_').next() {
            Some("v") => Class::Vector,
            Some("s") => Class::Scalar,
            Some("ds") => Class::Lds,
            Some("buffer" | "global" | "flat" | "scratch") => Class::VectorMemory,
            _ => Class::Control,
        };
        Self {
            traits: Traits::UNKNOWN,
            id: u16::MAX,
            class,
            written: 0,
            passes: 0,
            rocroller_passes: 0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_spelling_is_in_two_rows() {
        let patterns = table::ROWS
            .iter()
            .flat_map(|row| row.names.split_whitespace());
        let spellings = patterns
            .flat_map(expand)
            .map(|names| names.split('=').count());
        assert_eq!(spellings.sum::<usize>(), INDEX.len());
    }
}
