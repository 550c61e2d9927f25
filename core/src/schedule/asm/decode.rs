//! Joins an opcode's facts with the operands and modifiers of one instruction.

use super::{
    cursor::{Cursor, Parsed, excerpt},
    operands::{Modifiers, Operands},
    symbols::Symbols,
};
use crate::schedule::{
    Arch, Class, Error, Instruction,
    isa::{Opcode, Operation, Registers, Traits},
};
use rustc_hash::FxHashMap;

/// Decodes the instructions of one file.
pub(crate) struct Decoder<'a> {
    pub(super) arch: Arch,
    pub(super) symbols: Symbols<'a>,
    /// The mnemonics met so far, as they were spelled.
    opcodes: FxHashMap<&'a str, Opcode>,
}

impl<'a> Decoder<'a> {
    pub fn new(arch: Arch) -> Self {
        Self {
            arch,
            symbols: Symbols::default(),
            opcodes: FxHashMap::default(),
        }
    }

    /// Decodes text that has no label and no trailing comment.
    pub fn decode(&mut self, text: &'a str, line: u32) -> Result<Instruction<'a>, Error> {
        let mut cursor = Cursor::new(text);
        self.decode_after(cursor.word(), cursor, text, line)
    }

    /// Stands for a line of disassembly that is no valid instruction.
    pub(super) fn undecoded(&self, text: &'a str, line: u32) -> Instruction<'a> {
        Instruction {
            text,
            line,
            taken: false,
            operation: Operation::new(Opcode::find("", self.arch)),
        }
    }

    /// The same as [`decode`](Self::decode), for a caller that has already read the mnemonic.
    #[inline(always)]
    pub(super) fn decode_after(
        &mut self,
        mnemonic: &'a str,
        cursor: Cursor<'a>,
        text: &'a str,
        line: u32,
    ) -> Result<Instruction<'a>, Error> {
        match self.operation(mnemonic, cursor) {
            Ok(operation) => Ok(Instruction {
                text,
                line,
                taken: false,
                operation,
            }),
            Err(problem) => Err(Error::Syntax {
                line,
                problem: format!("{problem}, in `{}`", excerpt(text)),
            }),
        }
    }

    #[inline(always)]
    fn operation(&mut self, mnemonic: &'a str, cursor: Cursor<'a>) -> Parsed<Operation> {
        if !mnemonic
            .bytes()
            .next()
            .is_some_and(|byte| byte.is_ascii_alphabetic() || byte == b'_')
        {
            return Err("expected an instruction, a label or a directive".to_owned());
        }
        let opcode = match self.opcodes.get(mnemonic) {
            Some(&known) => known,
            None => *self
                .opcodes
                .entry(mnemonic)
                .or_insert(Opcode::find(mnemonic, self.arch)),
        };
        let mut operation = Operation::new(opcode);
        match opcode.class {
            _ if operation.is(Traits::UNKNOWN) => {}
            Class::Nop => {
                operation.immediate = self.last_immediate(&mut { cursor })?;
                operation.slots += u32::from(operation.immediate & 0xf);
            }
            Class::Wait => operation.immediate = self.wait_counts(&mut { cursor })?,
            Class::Control if operation.is(Traits::SLEEPS | Traits::SETS_PRIORITY) => {
                operation.immediate = self.last_immediate(&mut { cursor })?;
            }
            Class::Branch | Class::Jump => {}
            _ => {
                if operation.is(Traits::SETS_HWREG | Traits::GETS_HWREG) {
                    operation.immediate = self.hardware_register(cursor, opcode)?;
                }
                let mut operands = Operands::default();
                operands.read(cursor, &self.symbols)?;
                complete(&mut operation, &mut operands)?;
            }
        }
        Ok(operation)
    }

    fn last_immediate(&self, cursor: &mut Cursor<'a>) -> Parsed<u16> {
        let value = self.symbols.evaluate(cursor)?;
        match cursor.peek() {
            None => u16::try_from(value).map_err(|_| format!("{value} is not between 0 and 65535")),
            Some(_) => Err(cursor.expected("the end of the line")),
        }
    }

    /// `vmcnt(1) & lgkmcnt(0)`, or the encoded number.
    fn wait_counts(&self, cursor: &mut Cursor<'a>) -> Parsed<u16> {
        const COUNTERS: [(&str, u16); 3] = [("vmcnt", 63), ("expcnt", 7), ("lgkmcnt", 15)];
        let mut ahead = *cursor;
        if ahead.word().is_empty() || ahead.peek() != Some(b'(') {
            return self.last_immediate(cursor);
        }
        let mut counts = COUNTERS.map(|(_, most)| most);
        while cursor.peek().is_some() {
            let before = *cursor;
            let word = cursor.word();
            let name = word.strip_suffix("_sat").unwrap_or(word);
            let counter = COUNTERS
                .iter()
                .position(|counter| counter.0.eq_ignore_ascii_case(name));
            let counter = counter.ok_or_else(|| before.expected("vmcnt, lgkmcnt or expcnt"))?;
            cursor.expect(b'(')?;
            let count = self.symbols.evaluate(cursor)?;
            cursor.expect(b')')?;
            counts[counter] = count.clamp(0, COUNTERS[counter].1.into()) as u16;
            while cursor.eat(b'&') || cursor.eat(b',') {}
        }
        let [vm, exp, lgkm] = counts;
        Ok(vm & 0xf | exp << 4 | lgkm << 8 | vm >> 4 << 14)
    }

    /// The field that `s_setreg` or `s_getreg` names: 6 bits of register, 5 of offset, 5 of size.
    fn hardware_register(&self, mut cursor: Cursor<'a>, opcode: Opcode) -> Parsed<u16> {
        #[rustfmt::skip]
        const NAMES: [&str; 25] = [
            "", "MODE", "STATUS", "TRAPSTS", "HW_ID", "GPR_ALLOC", "LDS_ALLOC", "IB_STS", "", "", "", "", "",
            "", "", "SH_MEM_BASES", "TBA_LO", "TBA_HI", "TMA_LO", "TMA_HI", "XCC_ID", "SQ_PERF_SNAPSHOT_DATA",
            "SQ_PERF_SNAPSHOT_DATA1", "SQ_PERF_SNAPSHOT_PC_LO", "SQ_PERF_SNAPSHOT_PC_HI",
        ];
        if opcode.written > 0 {
            cursor = Cursor::new(
                cursor
                    .rest()
                    .split_once(',')
                    .ok_or("expected two operands")?
                    .1,
            );
        }
        let mut inside = cursor;
        if !(inside.word().eq_ignore_ascii_case("hwreg") && inside.eat(b'(')) {
            return Ok(self.symbols.evaluate(&mut cursor)? as u16);
        }
        cursor = inside;
        let register = match inside.word().to_ascii_uppercase().strip_prefix("HW_REG_") {
            Some(name) => {
                cursor = inside;
                NAMES.iter().position(|&known| known == name).unwrap_or(0) as u16
            }
            None => self.symbols.evaluate(&mut cursor)? as u16,
        };
        let mut next = |default| match cursor.eat(b',') {
            true => self.symbols.evaluate(&mut cursor).map(|value| value as u16),
            false => Ok(default),
        };
        let (offset, size) = (next(0)?, next(32)?);
        Ok(register & 0x3f | (offset & 0x1f) << 6 | size.wrapping_sub(1) << 11)
    }
}

/// Fills in the operands, with those that may be left out, and checks them.
#[inline(always)]
fn complete(operation: &mut Operation, operands: &mut Operands) -> Parsed<()> {
    if operation.is(Traits::COMPARE) && operands.count == 2 {
        operands.push(Registers::VCC)?;
        operands.registers[..3].rotate_right(1);
    } else if operation.is(Traits::SELECT) && operands.count == 3 {
        operands.push(Registers::VCC)?;
    }
    operation.operands = operands.registers;
    match operation.opcode.class {
        Class::Vector => modify_vector(operation, operands),
        Class::Matrix => modify_matrix(operation, operands)?,
        _ => modify_memory(&mut operation.opcode, &operands.modifiers),
    }
    match operation.results().contains(&Registers::NONE) {
        true => Err("the destination is not a register".to_owned()),
        false => Ok(()),
    }
}

fn modify_vector(operation: &mut Operation, operands: &Operands) {
    let modifiers = &operands.modifiers;
    let placing = if operation.is(Traits::PACKED | Traits::MIXED) {
        // LLVM keeps the first `op_sel_hi` in the bit that elsewhere selects the result's half,
        // and so asks for the same wait state.
        let first_high = modifiers.op_sel_hi.map(|bits| bits & 1 == 1);
        (first_high.unwrap_or(operation.is(Traits::PACKED))).then_some(Traits::PACKED_WRITE)
    } else if operation.is(Traits::BYTE_SELECT) {
        (modifiers.op_sel >> 2 != 0).then_some(Traits::PARTIAL_WRITE)
    } else if modifiers.narrow_destination && !modifiers.moves_result {
        Some(Traits::PACKED_WRITE | Traits::ACCUMULATES)
    } else {
        // The entry after those of the sources is the destination's.
        let is_high = modifiers.op_sel >> operands.count.saturating_sub(1) & 1 == 1;
        (is_high || modifiers.moves_result).then_some(Traits::PARTIAL_WRITE)
    };
    operation.opcode.traits |= placing.unwrap_or(Traits::empty());
    if modifiers.dpp {
        operation.opcode.traits |= Traits::DPP;
    }
}

fn modify_matrix(operation: &mut Operation, operands: &Operands) -> Parsed<()> {
    if operands.count < 4 || !operation.factors().iter().all(|factor| factor.is_vector()) {
        return Err("expected a destination, A and B in vector registers, and C".to_owned());
    }
    // Formats 0 and 1 are FP8 and BF8.
    if operation.is(Traits::ANY_FORMAT)
        && operands.modifiers.formats.iter().any(|&format| format < 2)
    {
        operation.opcode.traits |= Traits::FLOAT8;
        operation.opcode.passes *= 2;
        operation.opcode.rocroller_passes *= 2;
    }
    Ok(())
}

fn modify_memory(opcode: &mut Opcode, modifiers: &Modifiers) {
    if modifiers.lds || opcode.traits.contains(Traits::TO_LDS) {
        opcode.traits |= Traits::TO_LDS | Traits::STORE | Traits::READS_M0;
        opcode.written = 0;
    }
    if modifiers.gds {
        opcode.traits |= Traits::GDS | Traits::READS_M0;
    }
    if modifiers.coherent && opcode.traits.contains(Traits::ATOMIC) {
        opcode.written = 1;
    }
}
