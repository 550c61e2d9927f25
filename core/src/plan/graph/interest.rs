//! Which way a node should move for a plan to be no worse, given that for the node that reads it.

use super::{Graph, Id, Node};
use crate::description::{Binary, FloatBinary, FloatTest, FloatUnary};
use smallvec::{SmallVec, smallvec};

/// Which ends of a node make plans better, and whether one always does.
#[derive(Clone, Copy, Default)]
pub(crate) struct Interest {
    pub low: bool,
    pub high: bool,
    pub is_deciding: bool,
}

impl Interest {
    pub const OBJECTIVE: Self = Self {
        low: true,
        high: false,
        is_deciding: true,
    };
    pub const CONDITION: Self = Self {
        low: false,
        high: true,
        is_deciding: false,
    };
    const BOTH: Self = Self {
        low: true,
        ..Self::CONDITION
    };

    pub fn weak(self) -> Self {
        Self {
            is_deciding: false,
            ..self
        }
    }

    fn opposite(self) -> Self {
        Self {
            low: self.high,
            high: self.low,
            is_deciding: false,
        }
    }
}

impl std::ops::BitOrAssign for Interest {
    fn bitor_assign(&mut self, other: Self) {
        self.low |= other.low;
        self.high |= other.high;
        self.is_deciding |= other.is_deciding;
    }
}

impl Graph {
    /// Each operand of a node, with the interest that it has through that node.
    pub fn interests(&self, id: Id, interest: Interest) -> SmallVec<[(Id, Interest); 4]> {
        use {Binary as B, FloatBinary as F};
        let low = |id| self.range(id).float().low;
        let (weak, opposite) = (interest.weak(), interest.opposite());
        let times = |own, other| (own, if low(other) > 0.0 { interest } else { weak });
        match self[id] {
            Node::Binary(B::Add, a, b) | Node::FloatBinary(F::Add, a, b) => {
                smallvec![(a, interest), (b, interest)]
            }
            Node::Binary(B::Mul, a, b) => smallvec![times(a, b), times(b, a)],
            Node::FloatBinary(F::Mul, a, b) if low(a) >= 0.0 && low(b) >= 0.0 => {
                smallvec![times(a, b), times(b, a)]
            }
            Node::FloatBinary(F::Div, a, b) if low(a) >= 0.0 && low(b) > 0.0 => {
                smallvec![(a, interest), (b, opposite)]
            }
            Node::Binary(B::Max | B::Min | B::SaturatingAdd | B::SaturatingMul, a, b)
            | Node::FloatBinary(F::Max | F::Min, a, b) => smallvec![(a, weak), (b, weak)],
            Node::Binary(B::Sub | B::SaturatingSub | B::Div | B::DivCeil, a, b) => {
                smallvec![(a, weak), (b, opposite)]
            }
            Node::Less(a, b) | Node::FloatTest(FloatTest::Less | FloatTest::AtMost, a, b) => {
                smallvec![(a, opposite), (b, weak)]
            }
            Node::Not(a) => smallvec![(a, opposite)],
            Node::ToFloat(a) => smallvec![(a, interest)],
            Node::ToInteger(a) | Node::FloatUnary(FloatUnary::Ceil | FloatUnary::Floor, a) => {
                smallvec![(a, weak)]
            }
            Node::Select(test, a, b) => smallvec![(test, Interest::BOTH), (a, weak), (b, weak)],
            // To count on no trend is always sound.
            node => {
                let mut operands = SmallVec::new();
                self.operands(node, |it| operands.push((it, Interest::BOTH)));
                operands
            }
        }
    }
}
