//! Expressions. A cost is an expression too, so one set of rewrites serves both.

use crate::{Binary, FloatBinary, FloatTest, FloatUnary, Unary};
use serde::{Deserialize, Serialize};
use std::fmt;

macro_rules! ids {
    ($($(#[$doc:meta])* $id:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        pub struct $id(pub u32);

        impl $id {
            /// The id of a table's entry at this position.
            pub const fn new(position: usize) -> Self {
                Self(position as u32)
            }

            /// Its position in its table.
            #[inline]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// One of a definition's `variables`: a parameter, a `let` or an index.
    Var;
    /// One of its `levels`.
    LevelId;
    /// One of its `faults`.
    FaultId;
    /// One of its `types`.
    TypeId;
    /// One of its `constants`.
    ConstantId;
    /// One of the models, helpers and opaque functions that it calls.
    CalleeId;
    /// One of its `places`.
    PlaceId;
    /// One of its `words`: the name of a field, or a string.
    WordId;
    /// One of its `records`.
    RecordId;
    /// One of the compiler's spans. The first stands for none.
    SpanId;
    /// One of the compiler's lists of patterns.
    ArmsId;
}

impl Var {
    /// Bound to a value that is evaluated only for its checks and assignments.
    pub const DISCARD: Self = Self(u32::MAX);
}

impl FaultId {
    /// The total overflows. Arithmetic that the compiler adds reports this too.
    pub const TOTAL: Self = Self(0);
}

/// An operator and its operands. Nodes are equal if they compute the same thing the same way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Node {
    /// What it does.
    pub op: Op,
    /// Its operands. They are evaluated in order, and only `If`, `Guard` and the loops skip any.
    pub args: Vec<Node>,
    /// Where a wrong type is reported.
    #[serde(skip)]
    pub span: Aside<SpanId>,
}

/// Data that takes no part in comparisons.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Aside<T>(pub T);

impl<T> PartialEq for Aside<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// What an operation reports if it fails, or nothing if it cannot.
pub type Check = Aside<Option<FaultId>>;

impl Check {
    /// It cannot fail.
    pub const NONE: Self = Self(None);
    /// It fails as the total does.
    pub const TOTAL: Self = Self(Some(FaultId::TOTAL));

    /// What to report, should it fail.
    #[inline]
    pub fn fault(self) -> FaultId {
        self.0.unwrap_or(FaultId::TOTAL)
    }
}

/// The two kinds of number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum NumberKind {
    /// `u64`, whose arithmetic is exact or fails.
    Integer,
    /// `f64`.
    Float,
}

/// How the trips of a loop make its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Combine {
    /// They add up.
    Sum,
    /// The greatest counts, or the first of several.
    Max,
    /// The least counts.
    Min,
    /// They multiply.
    Product,
}

/// A field of a struct or a tuple.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    /// Its name, or its position as text.
    pub name: WordId,
    /// Its position. That of a named field is known only after linking.
    pub position: Option<u32>,
}

/// What a node does. Each says what its operands are.
///
/// Those from [`Site`](Self::Site) on build costs. A cost is a number too, and it also says which
/// level each part of it belongs to. Inside an operand that is no cost, those marks count for nothing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Op {
    /// An integer.
    Int(u64),
    /// A float.
    Float(f64),
    /// A condition.
    Bool(bool),
    /// A string.
    Text(WordId),
    /// A constant, or a variant of an enum.
    Constant(ConstantId),
    /// A variable that never changes.
    Local(Var),
    /// Binds such a variable to the first operand, within the second.
    Let(Var),
    /// The same for a `let mut`.
    LetMut(Var),
    /// What a `let mut` holds now.
    Load(Var),
    /// A place, which is a `Load` or a field or item of one, and its new value. It gives 0. The
    /// fault is for a number that does not fit there.
    Store(FaultId),
    /// A condition, the value if it holds, and the value otherwise. A `match` is a chain of these.
    If,
    /// Arithmetic on two integers.
    Binary(Binary, Check),
    /// Arithmetic on one integer.
    Unary(Unary, Check),
    /// `Add` or `Sub` inside a [`Chain`](Self::Chain), where it is exact and may be negative.
    Signed(Binary),
    /// The total of a tree of [`Signed`](Self::Signed).
    Chain {
        /// What a negative total reports. Without a fault it is 0.
        negative: Option<Aside<FaultId>>,
        /// What a total beyond 64 bits reports.
        overflow: Aside<FaultId>,
    },
    /// Whether the first integer is below the second.
    Less,
    /// Whether two integers, conditions or variants are the same.
    Equal,
    /// The opposite of a condition.
    Not,
    /// A condition or a variant, as an integer.
    AsNumber,
    /// An integer that must fit a type.
    Fit(TypeId, Aside<FaultId>),
    /// Arithmetic on two floats.
    FloatBinary(FloatBinary),
    /// Arithmetic on one float.
    FloatUnary(FloatUnary),
    /// A comparison of two floats.
    FloatTest(FloatTest),
    /// An integer as a float.
    ToFloat,
    /// The whole part of a float, which must have one that fits.
    ToInteger(FaultId),
    /// A float that must be finite and not negative, as a cost is.
    Amount(FaultId),
    /// A list of its operands. Its type is known after linking.
    List(Aside<Option<TypeId>>),
    /// An item, and a constant that says how often the list has it.
    Repeat,
    /// A tuple of its operands.
    Tuple,
    /// A struct literal: the values of the fields that it names, and then its `..base` if it has one.
    Record(RecordId),
    /// A field of its operand.
    Field(Member),
    /// The length of a list.
    Len,
    /// A list and an index into it.
    Item(Check),
    /// A list, and the start and end of a part of it.
    Slice(Check),
    /// The value of a model, a helper or an opaque function, given its arguments.
    Apply(CalleeId),
    /// Its operand, and where that is written. It marks each term of a site's amount, unless the
    /// amount is a plain number, and each number or constant that such a term is made of.
    Written(PlaceId),
    /// A condition that must hold, and the values that its message shows. It gives 0.
    Require(FaultId),

    /// The amount of a `cost!`.
    Site(LevelId),
    /// The cost of the model that this level calls, given its arguments.
    Call(LevelId, CalleeId),
    /// Counts an entry into a block or a loop, and perhaps the loop's trips. It gives 0.
    Enter(LevelId),
    /// Counts one trip of a `while`. It gives 0.
    Trip(LevelId),
    /// Costs that add up, from the first to the last.
    Sum(NumberKind),
    /// The greater of two costs, or the first if they tie.
    Max(NumberKind),
    /// An integer, and a cost that is paid that often.
    Times(NumberKind),
    /// An integer, and a cost that runs once but is that many times slower.
    Barrel(NumberKind),
    /// A condition, and a cost that is skipped unless it holds. The cost's formula is 0 there
    /// anyway: skipping it only keeps the checks of a loop with no trips from firing.
    Guard(NumberKind),
    /// Start, end and body: the sum of a polynomial of at most this degree in the index.
    Series(Var, u8, NumberKind),
    /// Start, end and body: a loop that runs trip by trip, and has at least one.
    Loop(Var, Combine, NumberKind),
    /// A condition and a body, whose costs add up. The fault is for too many trips.
    While(FaultId, NumberKind),

    /// What lowering or linking removes. No linked model has one.
    Pending(Pending),
}

/// What only the compiler and the linker see.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Pending {
    /// A loop as it is parsed: its trips and its body. The index counts from 0.
    For(Var, Combine, NumberKind, LevelId),
    /// The same under `#[split]`: its trips, its body, and among how many each attribute shares
    /// them, outermost first. A bit is set for each that deals them out in turn.
    Split(Var, NumberKind, LevelId, u64),
    /// Arithmetic on two numbers of a kind that only their types tell.
    Either(Binary, Check),
    /// A comparison of two such numbers, or for `Equal` of any two values.
    Compare(FloatTest),
    /// `as u64`, of a value whose type is unknown. The fault is for a float.
    Cast(FaultId),
    /// Whether its operand matches a variant or a constant.
    Is(ConstantId),
    /// Asks for a check that some patterns cover its operand. It gives 0.
    Covers(Aside<ArmsId>),
    /// Changes the Rust type of its operand, and not the value.
    Adapt(Adapter),
}

/// How [`Pending::Adapt`] changes a type.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Adapter {
    /// Widens an integer to `u64`, and leaves other types as they are.
    Read,
    /// Widens an integer, and refuses other types.
    Integer,
    /// Refuses all but a float.
    Float,
    /// The user's `&`.
    Borrow,
    /// The user's `*`.
    Follow,
    /// A `*` that copies nothing, for the base of a struct literal.
    Place,
    /// Narrows a number that is known to fit.
    Narrow(TypeId),
    /// A literal that takes the type of the place where it is used.
    Untyped,
    /// A divisor that is likely to be small, as a number of workers is.
    Few,
}

impl Op {
    /// The node with these operands.
    pub fn of(self, args: impl IntoIterator<Item = Node>) -> Node {
        Node {
            op: self,
            args: args.into_iter().collect(),
            span: Aside::default(),
        }
    }

    /// Whether it may fail or assign, and so must be evaluated even if its value is not used.
    pub fn has_effect(&self) -> bool {
        use {self::Pending::*, NumberKind::Integer, Op::*};
        match *self {
            Binary(_, check)
            | Unary(_, check)
            | Item(check)
            | Slice(check)
            | Pending(Either(_, check)) => check.0.is_some(),
            Sum(kind) | Times(kind) | Barrel(kind) => kind == Integer,
            Store(_)
            | Chain { .. }
            | Fit(..)
            | ToInteger(_)
            | Amount(_)
            | Record(_)
            | Apply(_)
            | Require(_) => true,
            Call(..) | Series(..) | Loop(..) | While(..) => true,
            // `Covers` cannot fail, but it must not be dropped as dead code.
            Pending(For(..) | Split(..) | Cast(_) | Covers(_)) => true,
            Int(_) | Float(_) | Bool(_) | Text(_) | Constant(_) | Local(_) | Let(_) | LetMut(_)
            | Load(_) | If => false,
            Signed(_) | Less | Equal | Not | AsNumber | FloatBinary(_) | FloatUnary(_)
            | FloatTest(_) | ToFloat => false,
            List(_) | Repeat | Tuple | Field(_) | Len | Written(_) => false,
            Site(_)
            | Enter(_)
            | Trip(_)
            | Max(_)
            | Guard(_)
            | Pending(Compare(_) | Is(_) | Adapt(_)) => false,
        }
    }
}

impl Node {
    /// Its operands.
    pub fn children(&self) -> &[Self] {
        &self.args
    }

    /// This node and all below it, parents first.
    pub fn walk(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.args.iter().rev());
            Some(node)
        })
    }

    /// Whether this node or one below it has such an operator.
    pub fn any(&self, test: &impl Fn(&Op) -> bool) -> bool {
        test(&self.op) || self.args.iter().any(|arg| arg.any(test))
    }

    /// Its number, if it is a plain integer.
    pub fn int(&self) -> Option<u64> {
        let Op::Int(number) = self.op else {
            return None;
        };
        Some(number)
    }

    /// Whether it uses a variable that never changes.
    pub fn mentions(&self, var: Var) -> bool {
        self.any(&|op| matches!(op, Op::Local(local) if *local == var))
    }

    /// Whether it may fail or assign.
    pub fn has_effect(&self) -> bool {
        self.any(&Op::has_effect)
    }

    /// Whether it assigns to any `let mut`.
    pub fn assigns(&self) -> bool {
        self.any(&|op| matches!(op, Op::Store(_)))
    }

    /// The `let mut`s from outside that it assigns to.
    pub fn carried(&self) -> Vec<Var> {
        let (mut own, mut carried) = (Vec::new(), Vec::new());
        for node in self.walk() {
            if let Op::LetMut(var) = node.op {
                own.push(var);
            } else if let Op::Store(_) = node.op
                && let var = node.args[0].variable()
                && !own.contains(&var)
                && !carried.contains(&var)
            {
                carried.push(var);
            }
        }
        carried
    }

    /// The `let mut` that the place of a [`Op::Store`] is a part of.
    pub fn variable(&self) -> Var {
        let Op::Load(var) = self.op else {
            return self.args[0].variable();
        };
        var
    }
}

impl From<u64> for Node {
    fn from(number: u64) -> Self {
        Op::Int(number).of([])
    }
}

impl From<bool> for Node {
    fn from(flag: bool) -> Self {
        Op::Bool(flag).of([])
    }
}

impl From<Var> for Node {
    fn from(var: Var) -> Self {
        Op::Local(var).of([])
    }
}

impl std::ops::Not for Node {
    type Output = Self;

    fn not(self) -> Self {
        Op::Not.of([self])
    }
}

/// As an s-expression, without its faults: `(* (Site 1) v0)`.
impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let head = if let Op::Int(number) = self.op {
            number.to_string()
        } else if let Op::Float(float) = self.op {
            format!("{float:?}")
        } else if let Op::Local(var) | Op::Load(var) = self.op {
            format!("v{}", var.0)
        } else if let Op::Let(Var::DISCARD) = self.op {
            "Check".to_owned()
        } else if let Op::Let(var) | Op::LetMut(var) = self.op {
            format!("Let v{}", var.0)
        } else if let Op::Binary(operator, _) | Op::Signed(operator) = self.op {
            operator.spelling().text().to_owned()
        } else {
            let debug = match self.op {
                Op::Pending(pending) => format!("{pending:?}"),
                op => format!("{op:?}"),
            };
            debug
                .split(['(', ' '])
                .next()
                .unwrap_or_default()
                .to_owned()
        };
        if self.args.is_empty() {
            return f.write_str(&head);
        }
        write!(f, "({head}")?;
        self.args.iter().try_for_each(|arg| write!(f, " {arg}"))?;
        f.write_str(")")
    }
}
