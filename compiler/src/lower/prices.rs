//! Marks where the numbers and constants that make up costs are written, for calibration.
//!
//! A mark also keeps its number from being folded into others.

use crate::function::Function;
use cyclecast_ir::*;

pub fn mark(cost: &mut Node, function: &mut Function) {
    Marker {
        function,
        priced: Vec::new(),
    }
    .visit(cost, false);
}

struct Marker<'a> {
    function: &'a mut Function,
    /// The variables that a site's amount is made of.
    priced: Vec<Var>,
}

impl Marker<'_> {
    fn visit(&mut self, node: &mut Node, is_price: bool) {
        let is_literal = |node: &Node| matches!(node.op, Op::Int(_) | Op::Float(_));
        if matches!(node.op, Op::Site(_) | Op::Written(_)) && is_literal(&node.args[0]) {
            // These give their number's place already.
        } else if let Op::Site(_) = node.op {
            self.visit(&mut node.args[0], true);
        } else if let Op::Local(var) = node.op {
            self.priced.extend(is_price.then_some(var));
        } else if let Op::Let(var) = node.op {
            self.visit(&mut node.args[1], is_price);
            self.visit(&mut node.args[0], self.priced.contains(&var));
        } else if is_price && let Some(place) = self.place(node) {
            let places = &mut self.function.definition.places;
            places.push(place);
            *node =
                Op::Written(PlaceId::new(places.len() - 1)).of([std::mem::replace(node, 0.into())]);
        } else {
            for (position, arg) in node.args.iter_mut().enumerate() {
                self.visit(arg, is_price && passes_on(node.op, position));
            }
        }
    }

    /// Where a number or the last name of a constant's path is written.
    fn place(&self, node: &Node) -> Option<Site> {
        let text = if let Op::Constant(constant) = node.op {
            self.function.definition.constants[constant.index()]
                .name
                .rsplit("::")
                .next()?
                .to_owned()
        } else if matches!(node.op, Op::Int(_) | Op::Float(_)) {
            node.to_string()
        } else {
            return None;
        };
        let span = self.function.syntax.span(node.span.0)?;
        let at = |at: proc_macro2::LineColumn| (at.line as u32, at.column as u32);
        Some(Site {
            text,
            literal: node.int(),
            start: at(span.start()),
            end: at(span.end()),
        })
    }
}

/// Whether an operand is a term, a factor or a part of the result, and does not just select it.
fn passes_on(op: Op, position: usize) -> bool {
    use Op::*;
    match op {
        If => position > 0,
        Item(_) => position == 0,
        Binary(operator, _) | Pending(cyclecast_ir::Pending::Either(operator, _)) => {
            matches!(
                operator,
                cyclecast_ir::Binary::Add | cyclecast_ir::Binary::Mul
            )
        }
        FloatBinary(operator) => matches!(
            operator,
            cyclecast_ir::FloatBinary::Add | cyclecast_ir::FloatBinary::Mul
        ),
        Tuple | List(_) | Record(_) | Field(_) | Written(_) | AsNumber | Fit(..) | ToFloat
        | Amount(_) => true,
        Pending(pending) => matches!(
            pending,
            cyclecast_ir::Pending::Adapt(_) | cyclecast_ir::Pending::Cast(_)
        ),
        Int(_) | Float(_) | Bool(_) | Text(_) | Constant(_) | Local(_) | Let(_) | LetMut(_)
        | Load(_) | Store(_) => false,
        Unary(..)
        | Signed(_)
        | Chain { .. }
        | Less
        | Equal
        | Not
        | FloatUnary(_)
        | FloatTest(_)
        | ToInteger(_) => false,
        Repeat | Len | Slice(_) | Apply(_) | Require(_) | Site(_) | Call(..) | Enter(_)
        | Trip(_) => false,
        Sum(_) | Max(_) | Times(_) | Barrel(_) | Guard(_) | Series(..) | Loop(..) | While(..) => {
            false
        }
    }
}
