//! One decoded instruction.

use super::{Class, Opcode, Registers, Traits};

/// A scaled matrix instruction has the most.
pub(crate) const MAX_OPERANDS: usize = 6;

/// What an instruction does, apart from where it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Operation {
    /// The table's facts, adjusted for this instruction's modifiers.
    pub opcode: Opcode,
    /// In the order written.
    pub operands: [Registers; MAX_OPERANDS],
    /// Slots that it takes when nothing stalls. Also the wait states that it counts for.
    pub slots: u32,
    /// The counters of `s_waitcnt` as the hardware encodes them, a `hwreg` field likewise, or
    /// the operand of `s_sleep` or `s_setprio`.
    pub immediate: u16,
}

impl Operation {
    /// With no operands yet.
    #[inline]
    pub fn new(opcode: Opcode) -> Self {
        Self {
            opcode,
            operands: Default::default(),
            slots: 1,
            immediate: 0,
        }
    }

    /// Whether it has any of these traits.
    #[inline]
    pub fn is(&self, traits: Traits) -> bool {
        self.opcode.traits.intersects(traits)
    }

    /// The operands that it writes.
    #[inline]
    pub fn results(&self) -> &[Registers] {
        &self.operands[..usize::from(self.opcode.written)]
    }

    /// The operands after its results.
    #[inline]
    pub fn sources(&self) -> &[Registers] {
        &self.operands[usize::from(self.opcode.written)..]
    }

    /// The operands that it reads.
    #[inline]
    pub fn inputs(&self) -> &[Registers] {
        // Lanes that DPP leaves out keep their old value.
        if self.is(Traits::ACCUMULATES | Traits::DPP) {
            &self.operands
        } else {
            self.sources()
        }
    }

    /// Every register that it writes, named or not.
    pub fn writes(&self) -> impl Iterator<Item = Registers> {
        let implied = [
            (Traits::WRITES_EXEC, Registers::EXEC),
            (Traits::WRITES_SCC, Registers::SCC),
        ];
        self.results().iter().copied().chain(self.implied(implied))
    }

    /// Every register that it reads, named or not.
    pub fn reads(&self) -> impl Iterator<Item = Registers> {
        let per_lane = matches!(
            self.opcode.class,
            Class::Vector | Class::Matrix | Class::VectorMemory | Class::Lds
        );
        let mask = (per_lane || self.is(Traits::WRITES_EXEC)).then_some(Registers::EXEC);
        let implied = [
            (Traits::READS_VCC, Registers::VCC),
            (Traits::READS_M0, Registers::M0),
            (Traits::READS_SCC, Registers::SCC),
            (Traits::FLAT, Registers::FLAT_SCRATCH),
        ];
        let named = self
            .inputs()
            .iter()
            .copied()
            .filter(|operand| operand.count() > 0);
        named.chain(mask).chain(self.implied(implied))
    }

    fn implied<const N: usize>(
        &self,
        pairs: [(Traits, Registers); N],
    ) -> impl Iterator<Item = Registers> {
        pairs
            .into_iter()
            .filter(|pair| self.is(pair.0))
            .map(|pair| pair.1)
    }

    /// The A and B operands of a matrix instruction.
    #[inline]
    pub fn factors(&self) -> [Registers; 2] {
        [self.operands[1], self.operands[2]]
    }

    /// Which operand of a matrix instruction or a dot product is added to the product.
    pub fn addend_position(&self) -> usize {
        if self.is(Traits::ACCUMULATES) { 0 } else { 3 }
    }
}

/// An instruction of a [`Program`](crate::schedule::Program), decoded for its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction<'a> {
    /// As written, without its label and its trailing comment.
    pub text: &'a str,
    /// Counted from 1.
    pub line: u32,
    /// Whether it is a branch that is taken this time. Whoever walks a path sets it.
    pub taken: bool,
    pub(crate) operation: Operation,
}

impl<'a> Instruction<'a> {
    /// The opcode as written.
    pub fn mnemonic(&self) -> &'a str {
        let mut words = self
            .text
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '.');
        words.next().unwrap_or_default()
    }

    /// The unit that runs it.
    #[inline]
    pub fn class(&self) -> Class {
        self.operation.opcode.class
    }

    /// Slots that it takes when nothing stalls: 1, or N + 1 for `s_nop N`, of which the hardware
    /// reads four bits.
    #[inline]
    pub fn slots(&self) -> u32 {
        self.operation.slots
    }

    /// Slots for which it holds the matrix unit.
    #[inline]
    pub fn passes(&self) -> u32 {
        self.operation.opcode.passes.into()
    }

    /// Whether the opcode table has it for the target. If not, its registers are not known.
    pub fn is_understood(&self) -> bool {
        !self.operation.is(Traits::UNKNOWN)
    }

    /// The registers that it reads, including `exec` and others that it does not name.
    pub fn reads(&self) -> impl Iterator<Item = Registers> {
        self.operation.reads()
    }

    /// The registers that it writes, including those that it does not name.
    pub fn writes(&self) -> impl Iterator<Item = Registers> {
        self.operation.writes()
    }
}
