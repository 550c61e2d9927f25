//! Checks `s_waitcnt`: carries what is in flight along every path, until nothing changes.

use super::{
    Rule,
    flow::{Flow, Node},
    in_flight::{Effect, Ended, InFlight, Lds, Pending},
};
use crate::schedule::{
    Class, Error,
    isa::{Counter, Operation, Request, Traits},
};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// How many requests may be carried from node to node, for each instruction of a file of a million
/// or more. It takes hundreds of loads that are never waited for to come near that.
const CARRIED_PER_INSTRUCTION: usize = 32;

/// The fields of an `s_waitcnt`, in the order of [`Counter::ALL`].
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Counts([Option<u8>; 2]);

impl Counts {
    fn require(&mut self, counter: Counter, count: u8) {
        let field = &mut self.0[counter as usize];
        *field = Some(field.map_or(count, |known| known.min(count)));
    }

    /// The instruction that waits for them, if any is set.
    pub fn instruction(self) -> Option<String> {
        let fields = Counter::ALL.into_iter().zip(self.0);
        let mut fields = fields.filter_map(|(name, count)| Some(format!("{name}({})", count?)));
        let fields = fields.join(" ");
        (!fields.is_empty()).then(|| format!("s_waitcnt {fields}"))
    }
}

/// An instruction that may start while a request that it depends on is in flight.
pub(super) struct Missing {
    pub position: usize,
    pub rule: Rule,
    /// The position of the request that needs the strictest wait.
    pub request: usize,
    pub wait: Counts,
}

/// A count that an instruction relies on.
#[derive(Clone, Copy)]
enum Reliance {
    /// No wait gives it.
    Unmet {
        position: usize,
        rule: Rule,
        counter: Counter,
        count: u8,
        request: usize,
    },
    /// The wait at `position` gives it.
    Met {
        position: usize,
        counter: Counter,
        count: u8,
    },
}

/// The first use of each request that lacks a wait, from top to bottom.
pub(super) fn missing(flow: &Flow) -> Result<Vec<Missing>, Error> {
    let unmet = reliances(flow, Ended::Forgotten)?.filter_map(|reliance| match reliance {
        Reliance::Unmet {
            position,
            rule,
            counter,
            count,
            request,
        } => Some(((position, rule, counter as usize), count, request)),
        Reliance::Met { .. } => None,
    });
    let strictest = unmet.sorted_unstable().dedup_by(|a, b| a.0 == b.0);
    let mut missing = Vec::<Missing>::new();
    for ((position, rule, counter), count, request) in strictest {
        // A flat load needs both counters.
        let is_same = |last: &mut Missing| (last.position, last.request) == (position, request);
        let mut entry = missing.pop_if(is_same).unwrap_or(Missing {
            position,
            rule,
            request,
            wait: Counts::default(),
        });
        entry.wait.require(Counter::ALL[counter], count);
        missing.push(entry);
    }
    Ok(missing)
}

/// The position of each wait that is stricter than it need be, with the weakest that would do. A
/// use relies on the last wait before it that suffices, so all can be weakened together.
pub(super) fn too_strict(flow: &Flow) -> Result<Vec<(usize, Counts)>, Error> {
    let mut needed = FxHashMap::<usize, Counts>::default();
    for reliance in reliances(flow, Ended::Kept)? {
        if let Reliance::Met {
            position,
            counter,
            count,
        } = reliance
        {
            needed.entry(position).or_default().require(counter, count);
        }
    }
    let program = flow.program;
    // A function's first wait is for its callers' loads, and they may be in another file.
    let is_entry = |position| {
        let found = (program.functions).binary_search_by_key(&position, |each| each.range.start);
        found.is_ok()
    };
    let instructions = program.instructions().iter().enumerate();
    let waits = instructions.filter(|&(at, each)| each.class() == Class::Wait && !is_entry(at));
    let judged = waits.filter_map(|(position, wait)| {
        let written = Counts(Counter::ALL.map(|counter| wait.operation.waits_for(counter)));
        let weakest = needed.get(&position).copied().unwrap_or_default();
        (weakest != written).then_some((position, weakest))
    });
    Ok(judged.collect())
}

fn reliances(flow: &Flow, ended: Ended) -> Result<impl Iterator<Item = Reliance>, Error> {
    let instructions = flow.program.instructions();
    let mut budget = CARRIED_PER_INSTRUCTION * instructions.len().max(1_000_000);
    let mut entries: Vec<Option<InFlight>> = vec![None; flow.nodes.len()];
    // Those of each node's latest visit, which in the end has seen every path.
    let mut found = vec![Vec::new(); flow.nodes.len()];
    // In sweeps from the top, which take about as many turns as loops nest.
    let mut queue = BTreeSet::new();
    let turn = |node: usize| (flow.nodes[node].range.start, node);
    for root in &flow.roots {
        let lds = if root.is_kernel {
            Lds::Empty
        } else {
            Lds::Filled
        };
        entries[root.node] = Some(InFlight::new(lds, ended));
        queue.insert(turn(root.node));
    }
    let mut last = (0, 0);
    while let Some(&next) = queue.range(last..).next().or(queue.first()) {
        queue.remove(&next);
        let (_, index) = next;
        last = (next.0, index + 1);
        let node = &flow.nodes[index];
        let mut walk = Walk {
            in_flight: entries[index].clone().expect("a queued node was entered"),
            found: Vec::new(),
            ended,
        };
        walk.through(flow, node);
        walk.in_flight.sort();
        let carried = walk.in_flight.len() * node.successors.len();
        let too_many = || Error::TooManyPaths(instructions[node.range.start].line);
        budget = budget.checked_sub(carried).ok_or_else(too_many)?;
        for &next in &node.successors {
            let changed = match &mut entries[next] {
                Some(entry) => entry.join(&walk.in_flight),
                entry => entry.replace(walk.in_flight.clone()).is_none(),
            };
            queue.extend(changed.then(|| turn(next)));
        }
        found[index] = walk.found;
    }
    Ok(found.into_iter().flatten())
}

struct Walk {
    in_flight: InFlight,
    found: Vec<Reliance>,
    ended: Ended,
}

impl Walk {
    fn through(&mut self, flow: &Flow, node: &Node) {
        let instructions = &flow.program.instructions()[node.range.clone()];
        for (position, instruction) in node.range.clone().zip(instructions) {
            let operation = &instruction.operation;
            if self.in_flight.may_block(operation) {
                self.rely(position, |each| each.blocks(operation));
            }
            if self.ended == Ended::Kept {
                self.rely(position, |each| orders_memory(each, operation));
            }
            if let Some(request) = operation.request() {
                self.check_lds_read(position, operation);
                self.in_flight.issue(position, operation, request);
            } else if instruction.class() == Class::Wait {
                self.in_flight.wait(position, operation);
            }
        }
        // By the calling convention, a function waits for everything on entry and before it returns.
        let last = node.range.end.wrapping_sub(1);
        if flow.leaves_file(node) {
            self.rely(last, |each| matches!(each.effect, Effect::Loads(_)));
        } else if flow.outside_calls.binary_search(&last).is_ok() {
            self.in_flight = InFlight::new(Lds::Filled, self.ended);
        }
    }

    /// Notes the requests that the instruction at `position` depends on. Each is noted only at its
    /// first use, but no wait is supposed there, since a report may be accepted as it is.
    fn rely(&mut self, position: usize, depends_on: impl Fn(&Pending) -> bool) {
        self.in_flight.remove(|each| {
            let counter = each.counter;
            let reliance = depends_on(each).then_some(match each.awaited {
                Some(awaited) => Reliance::Met {
                    position: awaited.position as usize,
                    counter,
                    count: awaited.count,
                },
                None => Reliance::Unmet {
                    position,
                    rule: match each.effect {
                        Effect::WritesBack => Rule::WriteBack,
                        _ => Rule::MissingWait,
                    },
                    counter,
                    count: each.age,
                    request: each.position as usize,
                },
            });
            self.found.extend(reliance);
            reliance.is_some()
        });
    }

    fn check_lds_read(&mut self, position: usize, operation: &Operation) {
        if let Lds::Loading {
            age,
            position: load,
        } = self.in_flight.lds
            && operation.request() == Some(Request::Lds)
            && !operation.results().is_empty()
            && !operation.is(Traits::SHUFFLE)
        {
            self.in_flight.lds = Lds::Filled;
            self.found.push(Reliance::Unmet {
                position,
                rule: Rule::LdsNotLoaded,
                counter: Counter::Vm,
                count: age,
                request: load,
            });
        }
    }
}

/// Whether a wait for this request may be there to order it before the instruction, as a fence.
fn orders_memory(pending: &Pending, operation: &Operation) -> bool {
    let is_load = matches!(pending.effect, Effect::Loads(_));
    let controls_cache = operation.results().is_empty() && !operation.is(Traits::STORE);
    pending.awaited.is_some()
        && match operation.opcode.class {
            Class::Call | Class::End => true,
            // Other waves may overwrite what was read from LDS.
            Class::Barrier => !is_load || pending.request != Request::Vector,
            Class::VectorMemory | Class::ScalarMemory => !is_load || controls_cache,
            _ => !is_load && operation.request().is_some(),
        }
}
