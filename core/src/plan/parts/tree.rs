//! Arranges the variables in a tree of parts. Once those above a part are fixed, its children have
//! nothing in common but the totals.
//!
//! The variable whose neighbours have the fewest values in all is taken out first, and those
//! neighbours are joined. They are its context, and it hangs below the next of them to be taken out.

use super::totals::Support;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use std::{cmp::Reverse, collections::BinaryHeap};

/// The most variables in a context.
const MAX_CONTEXT: usize = 32;
/// The deepest tree. Its parts are solved by recursion.
const MAX_DEPTH: usize = 256;
/// The most bits of candidates in a part that has children, as all of those are visited.
const MAX_INNER_BITS: f64 = 24.0;
/// The greatest share of the problem's bits that one part may have, with its context.
const MAX_SHARE: f64 = 0.7;

#[derive(Default)]
pub(super) struct Part {
    /// The variables that it searches over.
    pub own: Vec<usize>,
    /// The variables of the parts above it that it, or a part below it, depends on.
    pub context: Vec<usize>,
    pub children: Vec<usize>,
}

pub(super) struct Tree {
    /// Each after its children. The last is the root.
    pub parts: Vec<Part>,
    /// The part that owns each variable.
    owners: Vec<usize>,
    /// The bits of candidates in its largest part, with the context.
    pub size: f64,
}

impl Tree {
    /// `bits` has the logarithm of each variable's number of values, and each support is a set of
    /// variables that something depends on. It gives nothing if parts would not pay.
    pub fn new<'a>(
        bits: &[f64],
        supports: impl Iterator<Item = &'a Support>,
        shared: &[usize],
    ) -> Option<Self> {
        // A star needs its hub to go last. Along a chain, that can make the contexts much larger.
        let supports = supports.unique().collect_vec();
        let orders = [1, 0].map(|memory| eliminate(bits, &supports, shared, memory));
        let trees = orders
            .into_iter()
            .flatten()
            .filter_map(|order| Self::of(bits, order, shared));
        trees.reduce(|first, other| {
            if other.size < first.size - 0.5 {
                other
            } else {
                first
            }
        })
    }

    fn of(bits: &[f64], order: Vec<(usize, Vec<usize>)>, shared: &[usize]) -> Option<Self> {
        let mut places = vec![usize::MAX; bits.len()];
        order
            .iter()
            .enumerate()
            .for_each(|(place, it)| places[it.0] = place);

        let (mut parts, mut below) = (Vec::<Part>::new(), vec![Vec::<usize>::new(); bits.len()]);
        let mut root = Part {
            own: shared.to_vec(),
            ..Part::default()
        };
        for (variable, context) in order {
            let parent = context
                .iter()
                .copied()
                .filter(|&it| places[it] != usize::MAX)
                .min_by_key(|&it| places[it]);
            let children = std::mem::take(&mut below[variable]);
            let part = match children[..] {
                // No answer of such a child would be asked for twice.
                [only] if parts[only].context.len() == context.len() + 1 => only,
                _ => {
                    parts.push(Part {
                        children,
                        ..Part::default()
                    });
                    parts.len() - 1
                }
            };
            parts[part].own.push(variable);
            parts[part].context = context;
            parent
                .map_or(&mut root.children, |it| &mut below[it])
                .push(part);
        }
        // The root has the best bounds and the best way to join its children, so hubs move into it.
        let mut least = 2;
        while let Some(at) = root
            .children
            .iter()
            .map(|&it| parts[it].children.len())
            .position_max()
            && parts[root.children[at]].children.len() >= least
        {
            let hub = std::mem::take(&mut parts[root.children.remove(at)]);
            root.own.extend(hub.own);
            root.children.extend(hub.children);
            least = 3;
        }
        parts.push(root);

        let (mut owners, mut depths) = (vec![0; bits.len()], vec![0; parts.len()]);
        let all: f64 = bits.iter().sum();
        let (count, mut largest) = (parts.len(), 0.0);
        for (at, part) in parts.iter_mut().enumerate() {
            part.own.sort_unstable();
            part.own.iter().for_each(|&it| owners[it] = at);
            depths[at] = part
                .children
                .iter()
                .map(|&it| depths[it] + 1)
                .max()
                .unwrap_or(0);
            let size: f64 = part
                .own
                .iter()
                .chain(&part.context)
                .map(|&it| bits[it])
                .sum();
            largest = size.max(largest);
            let is_inner = !part.children.is_empty() && at + 1 < count;
            if size > MAX_SHARE * all
                || (is_inner && size > MAX_INNER_BITS)
                || depths[at] > MAX_DEPTH
            {
                return None;
            }
        }
        Some(Self {
            parts,
            owners,
            size: largest,
        })
    }

    /// The lowest part that owns one of some variables. The others are its own or in its context.
    pub fn home(&self, support: &Support) -> usize {
        let owners = support.iter().map(|&it| self.owners[it as usize]);
        owners.min().unwrap_or(self.parts.len() - 1)
    }
}

/// Each variable that has several values and is not shared, with its context, in the order that
/// they are taken out. The neighbours that a variable had at first count `memory` times more.
fn eliminate(
    bits: &[f64],
    supports: &[&Support],
    shared: &[usize],
    memory: u64,
) -> Option<Vec<(usize, Vec<usize>)>> {
    let weights = bits.iter().map(|bits| (bits * 64.0) as u64).collect_vec();
    let mut neighbours = vec![(0, FxHashSet::default()); bits.len()];
    let join = |neighbours: &mut [(u64, FxHashSet<usize>)], all: &[usize]| {
        for (&a, &b) in all.iter().cartesian_product(all) {
            if a != b && neighbours[a].1.insert(b) {
                neighbours[a].0 += weights[b];
            }
        }
    };
    for support in supports {
        join(
            &mut neighbours,
            &support.iter().map(|&it| it as usize).collect_vec(),
        );
    }
    let first = neighbours.iter().map(|it| memory * it.0).collect_vec();
    let mut is_left = (0..bits.len())
        .map(|it| bits[it] > 0.0 && shared.binary_search(&it).is_err())
        .collect_vec();
    let mut queue: BinaryHeap<_> = (0..bits.len())
        .map(|it| Reverse((neighbours[it].0 + first[it], it)))
        .collect();
    let mut order = Vec::new();
    while let Some(Reverse((weight, variable))) = queue.pop() {
        if weight != neighbours[variable].0 + first[variable]
            || !std::mem::take(&mut is_left[variable])
        {
            continue;
        }
        let context = neighbours[variable].1.drain().sorted().collect_vec();
        if context.len() > MAX_CONTEXT {
            return None;
        }
        join(&mut neighbours, &context);
        for &other in &context {
            neighbours[other].1.remove(&variable);
            neighbours[other].0 -= weights[variable];
            queue.push(Reverse((neighbours[other].0 + first[other], other)));
        }
        order.push((variable, context));
    }
    Some(order)
}
