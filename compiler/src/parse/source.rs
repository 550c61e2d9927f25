//! What a `for` or a fold runs over. Each source becomes a number of trips, and the item of each trip.

use super::{
    parser::Parser,
    pattern::Usage,
    text::text,
    typed::{Ty, Typed, bare},
};
use crate::function::Lets;
use cyclecast_ir::{Binary::*, *};
use syn::{Expr, ExprMethodCall, ExprRange, Pat};

pub struct Source {
    /// What is evaluated once, before the loop.
    pub lets: Lets,
    pub trips: Node,
    /// Counts the trips from 0.
    pub index: Var,
    /// What `map` and `filter` do in each trip: some bindings, and perhaps a condition to go on.
    steps: Vec<(Lets, Option<Node>)>,
    /// In terms of the index and those bindings. It cannot fail.
    pub item: Typed,
    /// How the loop is evaluated if it has no closed form.
    pub form: Form,
}

impl Source {
    pub fn is_filtered(&self) -> bool {
        self.steps.iter().any(|(_, keep)| keep.is_some())
    }

    /// One trip, given its value for an item, and for one that a filter drops.
    pub fn each(&self, kept: Node, dropped: Node) -> Node {
        self.steps
            .iter()
            .cloned()
            .rfold(kept, |inner, (lets, keep)| match keep {
                Some(keep) => lets.around(keep.choose(inner, dropped.clone())),
                None => lets.around(inner),
            })
    }

    /// Makes each trip take the item of another, given in terms of the index.
    fn reorder(&mut self, position: &Node) {
        fn replace(node: &mut Node, index: Var, position: &Node) {
            match node.op == Op::Local(index) {
                true => node.clone_from(position),
                false => node
                    .args
                    .iter_mut()
                    .for_each(|arg| replace(arg, index, position)),
            }
        }
        let values = self
            .steps
            .iter_mut()
            .flat_map(|(lets, _)| &mut lets.0)
            .map(|(_, value)| value);
        values
            .chain([&mut self.item.node])
            .for_each(|node| replace(node, self.index, position));
    }

    fn pair(&mut self, first: Typed, second: Typed) {
        self.item =
            Ty::Tuple(vec![first.ty, second.ty]).of_node(Op::Tuple.of([first.node, second.node]));
    }
}

impl Parser<'_> {
    pub(super) fn source(&mut self, expr: &Expr) -> Source {
        match bare(expr) {
            Expr::Range(it) => self.range(it),
            // Any other method of what is no iterator is a helper that gives a list.
            Expr::MethodCall(it)
                if super::fold::is_iterator(expr) || super::fold::is_iterator(&it.receiver) =>
            {
                self.adapted_source(it)
            }
            _ => self.list_source(expr).0,
        }
    }

    fn range(&mut self, it: &ExprRange) -> Source {
        let mut lets = Lets::default();
        let (start, end) = match (&it.start, &it.end) {
            (Some(start), Some(end)) => (self.integer(start), self.range_end(end, it.limits)),
            _ => (
                self.refuse(it, it, "a loop's range needs both ends, as in `0..n`")
                    .node,
                0.into(),
            ),
        };
        let start = self.atom(start, &mut lets, "start");
        let trips = self.atom(SaturatingSub.of(end, start.clone()), &mut lets, "trips");
        let index = self.fresh("trip");
        let item = Ty::Integer.of_node(Add.of(start, index.into()));
        Source {
            lets,
            trips,
            index,
            steps: Vec::new(),
            item,
            form: Form::Open,
        }
    }

    /// A loop over a list's items, and the list.
    fn list_source(&mut self, expr: &Expr) -> (Source, Typed) {
        let mut lets = Lets::default();
        let list = self.subject(expr);
        if list.ty == Ty::Integer {
            self.errors.at(
                expr,
                format!(
                    "a loop runs over a range or a list: write `0..{}`",
                    text(expr)
                ),
            );
        }
        let list = list.ty.of_node(self.atom(list.node, &mut lets, "list"));
        let trips = self.atom(Op::Len.of([list.node.clone()]), &mut lets, "trips");
        let index = self.fresh("trip");
        let item = list.clone().item(index.into(), Check::NONE).read_in_place();
        (
            Source {
                lets,
                trips,
                index,
                steps: Vec::new(),
                item,
                form: Form::List,
            },
            list,
        )
    }

    fn adapted_source(&mut self, it: &ExprMethodCall) -> Source {
        let name = it.method.to_string();
        let arguments: Vec<_> = it.args.iter().collect();
        if let ("chunks" | "chunks_exact" | "windows", [size]) = (&*name, &arguments[..]) {
            return self.pieces(it, size);
        }
        let mut source = self.source(&it.receiver);
        let (trips, index, span) = (
            source.trips.clone(),
            Node::from(source.index),
            self.span(it.method.span()),
        );
        let counts = |source: &Source| {
            let message = format!(
                "`{name}` would count only what `filter` keeps: call it before the `filter` to count every item, or count in a `let mut`"
            );
            source.is_filtered().then_some(message)
        };
        let mut refusal = matches!(
            &*name,
            "enumerate" | "rev" | "take" | "skip" | "step_by" | "zip"
        )
        .then(|| counts(&source))
        .flatten();
        let trips = match (&*name, &arguments[..]) {
            ("iter" | "into_iter", []) => trips,
            ("copied" | "cloned", []) => {
                source.item = source.item.followed(span);
                trips
            }
            ("map", [function]) => {
                let (item, mut lets) =
                    (self.applied(function, source.item.clone()), Lets::default());
                source.item = self.stable(item, &mut lets);
                source.steps.push((lets, None));
                trips
            }
            ("filter", [test]) => {
                let mut lets = Lets::default();
                source.item = self.stable(source.item, &mut lets);
                let keep = self.applied(test, source.item.clone().borrowed(span).read());
                source.steps.push((lets, Some(keep.node)));
                trips
            }
            ("enumerate", []) => {
                source.pair(Ty::Integer.of_node(index), source.item.clone());
                trips
            }
            ("rev", []) => {
                source.reorder(&Sub.of(Sub.of(trips.clone(), 1.into()), index));
                trips
            }
            ("take", [count]) => Min.of(trips, self.integer(count)),
            ("skip", [count]) => {
                let count = self.operand(count, &mut source, "skipped");
                source.reorder(&Add.of(count.clone(), index));
                SaturatingSub.of(trips, count)
            }
            ("step_by", [step]) => {
                let step = self.operand(step, &mut source, "step");
                source.reorder(&Mul.of(index, step.clone()));
                self.on_integers(DivCeil, [trips, step], it)
            }
            ("zip", [other]) => {
                let mut other = self.source(other);
                refusal = refusal.or(counts(&other));
                other.reorder(&index);
                source.lets.append(other.lets);
                source.steps.extend(other.steps);
                source.pair(source.item.clone(), other.item);
                Min.of(trips, other.trips)
            }
            _ => {
                let message = "a model's loops take `iter`, `copied`, `map`, `filter`, `enumerate`, `rev`, `take`, `skip`, \
                               `step_by`, `zip`, `chunks`, `chunks_exact` and `windows`: do the rest in the body";
                refusal = Some(message.to_owned());
                trips
            }
        };
        if let Some(message) = refusal {
            source.item = self.refuse(&it.method, it, message);
        }
        source.trips = self.atom(trips, &mut source.lets, "trips");
        source
    }

    /// What a closure, or a function that is given by its name, makes of an item.
    pub(super) fn applied(&mut self, function: &Expr, item: Typed) -> Typed {
        let closure = match bare(function) {
            Expr::Closure(closure) if closure.inputs.len() == 1 => closure,
            Expr::Path(path) => {
                let item = syn::Ident::new("__item", text(path).span);
                &syn::parse_quote!(|#item| #path(#item))
            }
            _ => {
                return self.refuse(
                    function,
                    function,
                    "write a closure of one item here, as in `|x| x + 1`",
                );
            }
        };
        let pattern = match &closure.inputs[0] {
            Pat::Type(typed) => &typed.pat,
            pattern => pattern,
        };
        self.scoped(|parser| {
            let lets = parser.bind(pattern, item, Usage::Optional);
            let Typed { node, ty } = parser.value(&closure.body);
            ty.of_node(lets.around(node))
        })
    }

    /// `chunks`, `chunks_exact` or `windows`.
    fn pieces(&mut self, it: &ExprMethodCall, size: &Expr) -> Source {
        let (mut source, list) = self.list_source(&it.receiver);
        let size = self.operand(size, &mut source, "size");
        let fault = self.fault_in(ErrorKind::DivisionByZero, it, "has a size of 0");
        source
            .lets
            .check(Op::Require(fault).of([size.is_positive()]));
        let (len, index) = (source.trips, Node::from(source.index));
        let stride = Mul.of(index.clone(), size.clone());
        let (trips, start, width) = match &*it.method.to_string() {
            "windows" => (
                SaturatingSub.of(len, Sub.of(size.clone(), 1.into())),
                index,
                size,
            ),
            "chunks_exact" => (Div.of(len, size.clone()), stride, size),
            _ => {
                let width = Min.of(size.clone(), Sub.of(len.clone(), stride.clone()));
                (DivCeil.of(len, size), stride, width)
            }
        };
        source.item = list
            .slice([start.clone(), Add.of(start, width)], Check::NONE)
            .borrowed(self.span(it.method.span()));
        source.trips = self.atom(trips, &mut source.lets, "trips");
        source
    }

    fn operand(&mut self, expr: &Expr, source: &mut Source, name: &str) -> Node {
        let number = self.integer(expr);
        self.atom(number, &mut source.lets, name)
    }
}
