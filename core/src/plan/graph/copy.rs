//! Copies some nodes to a small graph of their own.

use super::{Graph, Id, Node};
use rustc_hash::FxHashMap;

pub(crate) struct Copier<'a> {
    from: &'a Graph,
    /// The variables that the new graph has, in order.
    variables: &'a [usize],
    pub to: Graph,
    /// The copy of each node so far. One that is put here stands in for its original.
    pub copies: FxHashMap<Id, Id>,
}

impl<'a> Copier<'a> {
    pub fn new(from: &'a Graph, variables: &'a [usize]) -> Self {
        let ranges = variables.iter().map(|&it| from.variables[it]).collect();
        Self {
            from,
            variables,
            to: Graph::new(ranges, 64),
            copies: [Id::ZERO, Id::ONE].into_iter().map(|it| (it, it)).collect(),
        }
    }

    /// Copies some nodes with all that they need, and keeps their order.
    pub fn copy_all(&mut self, roots: impl IntoIterator<Item = Id>) {
        let (from, mut needed) = (self.from, Vec::new());
        let mut pending = Vec::from_iter(roots);
        while let Some(id) = pending.pop() {
            if let std::collections::hash_map::Entry::Vacant(copy) = self.copies.entry(id) {
                copy.insert(Id::ZERO);
                needed.push(id);
                from.operands(from[id], |operand| pending.push(operand));
                if let Node::Loop(at) = from[id] {
                    pending.push(from.loops[at as usize].body);
                }
            }
        }
        needed.sort_unstable();
        for id in needed {
            let copy = self.copy_one(from[id]);
            self.copies.insert(id, copy);
        }
    }

    pub fn copy(&mut self, id: Id) -> Id {
        self.copy_all([id]);
        self.copies[&id]
    }

    fn copy_one(&mut self, node: Node) -> Id {
        let (from, to, copy) = (self.from, &mut self.to, |id| self.copies[&id]);
        let node = match node.map(copy) {
            Node::Variable(variable) => {
                let at = self.variables.binary_search(&(variable as usize));
                Node::Variable(at.expect("the copy has every variable that it needs") as u32)
            }
            Node::Loop(at) => {
                let own = &from.loops[at as usize];
                return to.fold(
                    own.fold,
                    own.depth,
                    [own.start, own.end].map(copy),
                    copy(own.body),
                );
            }
            Node::Call(at) => {
                to.calls.push(from.calls[at as usize].on(copy));
                Node::Call(to.calls.len() as u32 - 1)
            }
            Node::Item(table, index) => {
                to.tables.push(from.tables[table as usize].clone());
                Node::Item(to.tables.len() as u32 - 1, index)
            }
            node => node,
        };
        to.add(node)
    }
}
