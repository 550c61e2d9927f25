//! Every register file on one number line, so that overlap is two comparisons.

const VECTOR_BASE: u16 = 256;
const ACCUMULATOR_BASE: u16 = 512;
const END: u16 = 768;

/// The registers of one operand. A constant has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Registers {
    start: u16,
    end: u16,
}

impl Registers {
    pub(crate) const GROUPS: usize = END as usize / 4;
    pub(crate) const NONE: Self = Self::at(0, 0);
    pub(crate) const VCC: Self = Self::at(106, 2);
    pub(crate) const M0: Self = Self::at(124, 1);
    pub(crate) const EXEC: Self = Self::at(126, 2);
    pub(crate) const SCC: Self = Self::at(253, 1);
    pub(crate) const FLAT_SCRATCH: Self = Self::at(102, 2);
    /// `vccz` and `execz`, as sources.
    pub(crate) const ZERO_FLAGS: Self = Self::at(251, 2);
    /// Every register that an instruction may use without naming it, and a load may fill.
    pub(crate) const IMPLIED: Self = Self::at(102, 26);
    /// Where the calling convention keeps the return address.
    pub(crate) const RETURN_ADDRESS: Self = Self::at(30, 2);
    const XNACK_MASK: Self = Self::at(104, 2);

    const fn at(start: u16, count: u16) -> Self {
        Self {
            start,
            end: start + count,
        }
    }

    /// The whole file that a lower-case prefix such as `v` or `acc` names.
    #[inline]
    pub(crate) fn file(prefix: &[u8]) -> Option<Self> {
        Some(match prefix {
            b"v" => Self::at(VECTOR_BASE, 256),
            b"s" => Self::at(0, 102),
            b"a" | b"acc" => Self::at(ACCUMULATOR_BASE, 256),
            b"ttmp" => Self::at(108, 16),
            _ => return None,
        })
    }

    /// A register with a lower-case name of its own, such as `vcc_lo`.
    pub(crate) fn named(name: &[u8]) -> Option<Self> {
        let (pair, half) = match name {
            [pair @ .., b'_', b'l', b'o'] => (pair, Some(0)),
            [pair @ .., b'_', b'h', b'i'] => (pair, Some(1)),
            _ => (name, None),
        };
        let whole = match pair {
            b"vcc" => Self::VCC,
            b"exec" => Self::EXEC,
            b"m0" => Self::M0,
            b"scc" | b"src_scc" => Self::SCC,
            b"vccz" | b"src_vccz" => Self::at(251, 1),
            b"execz" | b"src_execz" => Self::at(252, 1),
            b"flat_scratch" => Self::FLAT_SCRATCH,
            b"xnack_mask" => Self::XNACK_MASK,
            _ => return None,
        };
        half.map_or(Some(whole), |half| whole.slice(half, half))
    }

    /// Registers `first..=last` of these, if they exist.
    #[inline]
    pub(crate) fn slice(self, first: i64, last: i64) -> Option<Self> {
        (0 <= first && first <= last && last < i64::from(self.count()))
            .then(|| Self::at(self.start + first as u16, (last - first + 1) as u16))
    }

    /// These and `next` as one operand, if `next` follows directly.
    pub(crate) fn followed_by(self, next: Self) -> Option<Self> {
        (self.end == next.start).then_some(Self {
            start: self.start,
            end: next.end,
        })
    }

    /// The groups of four registers that they touch, which are below [`GROUPS`](Self::GROUPS).
    #[inline]
    pub(crate) fn groups(self) -> std::ops::Range<usize> {
        usize::from(self.start / 4)..usize::from(self.end.div_ceil(4))
    }

    /// How many `v` registers and how many `a` registers a wave needs to have these.
    pub(crate) fn vector_extent(self) -> [u32; 2] {
        match self.start >= ACCUMULATOR_BASE {
            true => [0, (self.end - ACCUMULATOR_BASE).into()],
            false => [self.end.saturating_sub(VECTOR_BASE).into(), 0],
        }
    }

    /// How many 32-bit registers there are.
    #[inline]
    pub const fn count(self) -> u32 {
        (self.end - self.start) as u32
    }

    /// Whether they share a register.
    #[inline]
    pub const fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }

    /// Whether they hold a value for each lane: `v` or `a` registers.
    #[inline]
    pub const fn is_vector(self) -> bool {
        self.start >= VECTOR_BASE
    }

    /// Whether they hold one value for the wave.
    #[inline]
    pub const fn is_scalar(self) -> bool {
        self.end > 0 && !self.is_vector()
    }
}

/// Any set of registers.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RegisterSet([u64; END as usize / 64]);

impl RegisterSet {
    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|&word| word == 0)
    }

    pub fn intersects(&self, other: &Self) -> bool {
        self.0
            .iter()
            .zip(other.0)
            .any(|(ours, theirs)| ours & theirs != 0)
    }

    #[inline]
    pub fn overlaps(&self, registers: Registers) -> bool {
        words(registers).any(|(word, bits)| self.0[word] & bits != 0)
    }

    #[inline]
    pub fn insert(&mut self, registers: Registers) {
        words(registers).for_each(|(word, bits)| self.0[word] |= bits);
    }
}

/// The words of a [`RegisterSet`] that an operand touches, with its bits in each.
#[inline]
fn words(Registers { start, end }: Registers) -> impl Iterator<Item = (usize, u64)> {
    (start / 64..end.div_ceil(64)).map(move |word| {
        let below = |register: u16| {
            let count = register.saturating_sub(word * 64);
            !u64::MAX.unbounded_shl(count.into())
        };
        (word.into(), below(end) & !below(start))
    })
}

impl Extend<Registers> for RegisterSet {
    #[inline]
    fn extend<I: IntoIterator<Item = Registers>>(&mut self, operands: I) {
        operands.into_iter().for_each(|each| self.insert(each));
    }
}

impl FromIterator<Registers> for RegisterSet {
    fn from_iter<I: IntoIterator<Item = Registers>>(operands: I) -> Self {
        let mut set = Self::default();
        set.extend(operands);
        set
    }
}
