//! How a node with no comparisons left grows with an index.

use super::fold::Fold;
use cyclecast_ir::{Binary::*, *};

/// The node's degree as a polynomial in the index, if it is one whose checks all hold at every
/// trip once they hold at its samples, among which are the first trip and the last.
pub fn degree(node: &Node, index: Var) -> Option<usize> {
    degree_in(node, &mut vec![index]).filter(|&degree| degree <= MAX_DEGREE)
}

/// `linear` holds the index, and the inner indices whose range moves with it.
fn degree_in(node: &Node, linear: &mut Vec<Var>) -> Option<usize> {
    if let Op::Series(own, ..) | Op::Loop(own, Combine::Sum, _) = node.op {
        let bounds = degree_in(&node.args[0], linear)?.max(degree_in(&node.args[1], linear)?);
        return match (bounds, node.op) {
            (0, _) => degree_in(&node.args[2], linear),
            (1, Op::Series(..)) => {
                linear.push(own);
                let body = degree_in(&node.args[2], linear);
                linear.pop();
                Some(body? + 1)
            }
            _ => None,
        };
    }
    if let Op::Require(_) = node.op {
        // The values that it shows matter only where it fails.
        return degree_in(&node.args[0], linear).filter(|&degree| degree == 0);
    }
    let degrees = node.args.iter().map(|arg| degree_in(arg, linear));
    let degrees = degrees.collect::<Option<Vec<_>>>()?;
    let highest = degrees.iter().copied().max().unwrap_or(0);
    match node.op {
        Op::Local(var) => Some(usize::from(linear.contains(&var))),
        _ if highest == 0 => Some(0),
        Op::Binary(Mul, _) | Op::FloatBinary(FloatBinary::Mul) | Op::Times(_) | Op::Barrel(_) => {
            Some(degrees.iter().sum())
        }
        Op::Binary(Shl, _) | Op::FloatBinary(FloatBinary::Div) if degrees[1] == 0 => Some(highest),
        // A curve can leave its bounds in mid-range, where nothing looks.
        Op::Binary(Sub, Aside(Some(_)))
        | Op::Chain {
            negative: Some(_), ..
        }
        | Op::Fit(..) => (highest == 1).then_some(1),
        Op::Amount(_) => (highest == 1 || keeps_its_sign(&node.args[0], linear)).then_some(highest),
        Op::If | Op::Guard(_) => (degrees[0] == 0).then_some(highest),
        Op::Binary(Add | Sub, _)
        | Op::Signed(_)
        | Op::Sum(_)
        | Op::Site(_)
        | Op::Enter(_)
        | Op::Let(_) => Some(highest),
        Op::FloatBinary(FloatBinary::Add | FloatBinary::Sub)
        | Op::FloatUnary(FloatUnary::Neg)
        | Op::ToFloat => Some(highest),
        Op::Pending(Pending::Adapt(_) | Pending::Covers(_)) | Op::Written(_) | Op::Tuple => {
            Some(highest)
        }
        // Of a tuple that a fixed condition chose. A struct or a list with the index in it is refused.
        Op::Field(_) => Some(highest),
        Op::Binary(..)
        | Op::Unary(..)
        | Op::Chain { .. }
        | Op::Less
        | Op::Equal
        | Op::Not
        | Op::AsNumber
        | Op::Max(_) => None,
        Op::FloatBinary(_)
        | Op::FloatUnary(_)
        | Op::FloatTest(_)
        | Op::ToInteger(_)
        | Op::Pending(_) => None,
        Op::List(_)
        | Op::Repeat
        | Op::Record(_)
        | Op::Len
        | Op::Item(_)
        | Op::Slice(_)
        | Op::Apply(_)
        | Op::Call(..) => None,
        Op::LetMut(_) | Op::Store(_) | Op::Loop(..) | Op::While(..) => None,
        Op::Int(_)
        | Op::Float(_)
        | Op::Bool(_)
        | Op::Text(_)
        | Op::Constant(_)
        | Op::Load(_)
        | Op::Trip(_) => unreachable!("leaves have degree 0"),
        Op::Series(..) | Op::Require(_) => unreachable!("these have had their rules"),
    }
}

/// Whether a float is made of integers and fixed factors, by multiplying alone.
fn keeps_its_sign(node: &Node, linear: &[Var]) -> bool {
    let is_product = matches!(
        node.op,
        Op::FloatBinary(FloatBinary::Mul | FloatBinary::Div)
            | Op::Written(_)
            | Op::Pending(Pending::Adapt(_))
    );
    node.op == Op::ToFloat
        || !linear.iter().any(|&var| node.mentions(var))
        || (is_product && node.args.iter().all(|arg| keeps_its_sign(arg, linear)))
}

/// What a linear node gains with each trip, and what it loses.
#[derive(PartialEq)]
pub struct Slope {
    pub up: Node,
    pub down: Node,
}

impl Slope {
    fn map(self, change: impl Fn(Node) -> Node) -> Self {
        Self {
            up: change(self.up).folded(),
            down: change(self.down).folded(),
        }
    }

    fn zip(self, other: Self, join: impl Fn(Node, Node) -> Node) -> Self {
        Self {
            up: join(self.up, other.up).folded(),
            down: join(self.down, other.down).folded(),
        }
    }

    /// The slope of a sum. If it saturates, a second trip overflows anyway.
    fn plus(self, other: Self) -> Self {
        let Self { up, down } = self.zip(other, |a, b| SaturatingAdd.of(a, b));
        match (up.int(), down.int()) {
            (Some(up), Some(down)) => Self {
                up: up.saturating_sub(down).into(),
                down: down.saturating_sub(up).into(),
            },
            _ if up == down => Self {
                up: 0.into(),
                down: 0.into(),
            },
            _ => Self { up, down },
        }
    }

    pub fn minus(self, other: Self) -> Self {
        self.plus(Self {
            up: other.down,
            down: other.up,
        })
    }
}

/// The node's slope, if it is linear in the index.
pub fn slope(node: &Node, index: Var) -> Option<Slope> {
    let of = |position: usize| slope(&node.args[position], index);
    let fixed =
        |position: usize| Some(node.args[position].clone()).filter(|arg| !arg.mentions(index));
    if !node.mentions(index) || matches!(node.op, Op::Enter(_)) {
        return Some(Slope {
            up: 0.into(),
            down: 0.into(),
        });
    }
    Some(match node.op {
        Op::Local(_) => Slope {
            up: 1.into(),
            down: 0.into(),
        },
        Op::Pending(Pending::Adapt(_))
        | Op::Fit(..)
        | Op::Site(_)
        | Op::Written(_)
        | Op::Chain {
            negative: Some(_), ..
        } => of(0)?,
        Op::Binary(Add, _) | Op::Signed(Add) | Op::Sum(NumberKind::Integer) => {
            (1..node.args.len()).try_fold(of(0)?, |sum, at| Some(sum.plus(of(at)?)))?
        }
        Op::Binary(Sub, _) | Op::Signed(_) => of(0)?.minus(of(1)?),
        Op::Binary(Mul, _) | Op::Times(NumberKind::Integer) => {
            let (factor, slope) = fixed(0).zip(of(1)).or_else(|| fixed(1).zip(of(0)))?;
            slope.map(|rate| SaturatingMul.of(rate, factor.clone()))
        }
        Op::Let(var) => match fixed(0) {
            Some(value) => of(1)?.map(|rate| match rate.mentions(var) {
                true => Op::Let(var).of([value.clone(), rate]),
                false => rate,
            }),
            None => of(1)?,
        },
        Op::If => {
            let test = fixed(0)?;
            of(1)?.zip(of(2)?, |a, b| test.clone().choose(a, b))
        }
        Op::Guard(NumberKind::Integer) => {
            let test = fixed(0)?;
            of(1)?.map(|rate| test.clone().choose(rate, 0.into()))
        }
        // To give no slope is always safe: the loop then runs.
        _ => return None,
    })
}
