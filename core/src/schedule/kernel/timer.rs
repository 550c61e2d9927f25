//! Runs the chosen paths of one function past the observers, and through the simulation.

use super::{
    AssumedBranch, Body, CauseTotal, Cost, Direction, Kernel, Loop, Options, Profile,
    graph::{Graph, Region},
    route::Routes,
    stagger::Staggers,
};
use crate::schedule::{
    Class, Error, Instruction, Issue, Issued, Observer, Occupancy, Prediction, Program, Residency,
    asm::Function,
    simulate::{Repeat, Simulation},
};
use std::cmp::Reverse;

/// Iterations that one wave runs before the one that is reported as its steady state.
const WARM_UP: usize = 3;
/// A round of this many slots outlasts whatever the one before it started, so one warms up enough.
const LONG_ROUND: u64 = 100;

/// Times a function. `idle` makes an observer that has seen nothing yet.
pub(super) fn time<O: Observer>(
    program: &Program,
    function: &Function,
    options: &Options,
    idle: &impl Fn() -> O,
) -> Result<Kernel, Error> {
    let graph = Graph::new(program, function.range.clone(), &options.directions)?;
    let trips = |id| {
        let (label, line) = name(program, &graph, id);
        options.trips.of(&label, line).unwrap_or(0)
    };
    let staggers = Staggers::find(program, function.range.clone());
    let waves = options.timing.waves;
    let is_staggered = waves.stagger.map_or(staggers.any(), |given| given > 0);
    let (residency, occupancy) = waves.of_function(program, function, is_staggered);
    let timer = Timer {
        program,
        options,
        graph: &graph,
        routes: Routes::new(&graph, trips),
        residency,
        staggers,
        idle,
    };
    let mut kernel = timer.kernel(function.name, occupancy);
    kernel.total = kernel.total(&options.trips)?;
    Ok(kernel)
}

/// The label and the line of a loop's head.
fn name(program: &Program, graph: &Graph, id: usize) -> (String, u32) {
    let head = &graph.blocks[graph.forest.loops[id].head];
    let line = program.instructions()[head.range.start].line;
    let label = head
        .label
        .map_or_else(|| format!("line_{line}"), str::to_owned);
    (label, line)
}

struct Timer<'t, F> {
    program: &'t Program<'t>,
    options: &'t Options,
    graph: &'t Graph<'t>,
    routes: Routes<'t>,
    residency: Residency,
    staggers: Staggers,
    idle: &'t F,
}

impl<'t, O: Observer, F: Fn() -> O> Timer<'t, F> {
    fn kernel(&self, name: &str, occupancy: Option<Occupancy>) -> Kernel {
        let (loops, inner) = self.loops(&self.routes.outer);
        let blocks = self.unfold(None, &self.routes.through);
        let (all, body) = self.body(None, &blocks, loops, &mut (self.idle)());
        Kernel {
            name: name.to_owned(),
            line: self.code(0)[0].line,
            ends_program: (0..self.graph.blocks.len())
                .filter_map(|block| self.code(block).last())
                .any(|last| last.text.starts_with("s_endpgm")),
            occupancy,
            own: body.cost(all, inner),
            total: Cost::default(),
            body,
        }
    }

    /// Times sibling loops, and sums the issue slots of one trip of each that is on the path.
    fn loops(&self, siblings: &[usize]) -> (Vec<Loop>, u64) {
        let mut sum = 0;
        let loops = siblings.iter().map(|&id| {
            let (timed, one_trip) = self.time_loop(id);
            sum += if timed.on_path { one_trip } else { 0 };
            timed
        });
        (loops.collect(), sum)
    }

    /// A loop, and the issue slots of one trip with its inner loops.
    ///
    /// One trip is timed from an idle wave. What it really loses to the code before it stays in
    /// the parent's own cost, because that is the parent's whole pass less these figures.
    fn time_loop(&self, id: usize) -> (Loop, u64) {
        let (route, found) = (&self.routes.loops[id], &self.graph.forest.loops[id]);
        let (loops, inner) = self.loops(&route.inner);
        let on_path = !route.way_out.is_empty();
        let once = self.unfold(
            found.parent,
            if on_path {
                &route.way_out
            } else {
                &route.round
            },
        );
        let round = self.unfold(Some(id), &route.round);
        let mut observer = (self.idle)();
        let first_round = self.run(&round, Some(found.head), &mut observer, |_, _, _| {});
        let one_trip = match once == round {
            true => first_round,
            false => self.run(&once, None, &mut (self.idle)(), |_, _, _| {}),
        };
        if first_round < LONG_ROUND {
            for _ in 1..WARM_UP {
                self.run(&round, Some(found.head), &mut observer, |_, _, _| {});
            }
        }
        let (steady, body) = self.body(Some(id), &round, loops, &mut observer);
        let (label, line) = name(self.program, self.graph, id);
        let timed = Loop {
            label,
            line,
            on_path,
            first: body.cost(one_trip, inner),
            later: body.cost(steady, inner),
            body,
        };
        (timed, one_trip)
    }

    fn code(&self, block: usize) -> &'t [Instruction<'t>] {
        &self.program.instructions()[self.graph.blocks[block].range.clone()]
    }

    fn unfold(&self, region: Region, path: &[usize]) -> Vec<usize> {
        let mut blocks = Vec::with_capacity(path.len());
        self.routes.unfold(region, path, &mut blocks);
        blocks
    }

    /// Goes through some blocks, after which control goes to `then`. `visit` gets each instruction
    /// with its block, and with a branch marked if it is taken.
    fn walk(
        &self,
        blocks: &[usize],
        then: Option<usize>,
        mut visit: impl FnMut(usize, &Instruction<'t>),
    ) {
        for (index, &block) in blocks.iter().enumerate() {
            let (&last, rest) = self.code(block).split_last().expect("no block is empty");
            let next = blocks.get(index + 1).copied().or(then);
            let last = Instruction {
                taken: next.is_some_and(|next| next != block + 1) || last.class() == Class::Jump,
                ..last
            };
            for instruction in rest.iter().chain([&last]) {
                visit(block, instruction);
            }
        }
    }

    /// Issues the same, and gives their slots. `listen` hears each one's block, slot and issue.
    fn run(
        &self,
        blocks: &[usize],
        then: Option<usize>,
        observer: &mut O,
        mut listen: impl FnMut(usize, u64, &Issue),
    ) -> u64 {
        let mut slots = 0;
        self.walk(blocks, then, |block, instruction| {
            let issue = observer.issue(instruction);
            listen(block, slots + u64::from(issue.delay()), &issue);
            slots += issue.elapsed();
        });
        slots
    }

    /// Times one pass of a region. Gives its issue slots with its inner loops, and its body.
    fn body(
        &self,
        region: Region,
        blocks: &[usize],
        loops: Vec<Loop>,
        observer: &mut O,
    ) -> (u64, Body) {
        let head = region.map(|id| self.graph.forest.loops[id].head);
        let (prediction, own_time) = self.predict(region, blocks, head);
        let mut profile = Profile {
            issued: Vec::with_capacity(prediction.steps.len()),
            matrix_utilisation: prediction.unit_use.matrix,
            ..Profile::default()
        };
        let slots = self.run(blocks, head, observer, |block, slot, issue| {
            if self.graph.forest.innermost[block] == region {
                profile.add(slot, issue);
            }
        });
        profile
            .causes
            .sort_by_key(|total| (Reverse(total.slots), total.cause));
        profile.wait = (own_time.round() as u64).saturating_sub(profile.slots);
        prediction.copy_waits(&mut profile.issued);
        let body = Body {
            prediction,
            profile,
            branches: self.branches(region),
            loops,
        };
        (slots, body)
    }

    /// Simulates a region, and gives the part of its time that is outside its inner loops too.
    fn predict(&self, region: Region, blocks: &[usize], head: Option<usize>) -> (Prediction, f64) {
        let ranges = blocks
            .iter()
            .map(|&block| self.graph.blocks[block].range.clone());
        let positions = Vec::from_iter(ranges.flatten());
        let mut path = Vec::with_capacity(positions.len());
        let mut is_own = Vec::with_capacity(positions.len());
        self.walk(blocks, head, |block, instruction| {
            path.push(*instruction);
            is_own.push(self.graph.forest.innermost[block] == region);
        });
        let (arch, timing) = (self.program.gpu().arch, self.options.timing);
        let residency = Residency {
            stagger: timing
                .waves
                .stagger
                .unwrap_or(self.staggers.at(positions[0])),
            ..self.residency
        };
        let repeat = region.map_or(Repeat::Once, |_| Repeat::Forever);
        let simulation =
            Simulation::new(arch, &path, repeat, residency, self.idle).at_positions(&positions);
        let mut prediction = match region.is_some() || self.routes.loops.is_empty() {
            true => simulation.predict_with_range(timing.memory.on(arch)),
            false => simulation.predict(timing.memory.on(arch)),
        };
        let (mut own_time, mut is_own) = (prediction.predicted_slots, is_own.into_iter());
        prediction.steps.retain(|step| {
            let keep = is_own.next() == Some(true);
            own_time -= if keep { 0.0 } else { step.slots };
            keep
        });
        (prediction, own_time)
    }

    /// The forward branches of a region's own blocks, other than the test that ends its loop.
    fn branches(&self, region: Region) -> Vec<AssumedBranch> {
        let path = self.routes.path(region);
        let exit = region.and_then(|id| self.routes.loops[id].way_out.last());
        let own = path.iter().enumerate().filter(|&(_, block)| {
            self.graph.forest.innermost[*block] == region && Some(block) != exit
        });
        own.filter_map(|(index, &block)| {
            let position = self.graph.blocks[block].range.end - 1;
            let branch = &self.program.instructions()[position];
            let target = self.program.target(position).ok()??;
            let next = path.get(index + 1).or(region.and(path.first()));
            let falls = next.map_or(self.graph.blocks[block].leaves, |&next| next == block + 1);
            let closes_loop = target <= position && next.is_none_or(|&next| next == path[0]);
            (branch.class() == Class::Branch && !closes_loop).then(|| AssumedBranch {
                line: branch.line,
                instruction: branch.text.to_owned(),
                direction: if falls {
                    Direction::NotTaken
                } else {
                    Direction::Taken
                },
            })
        })
        .collect()
    }
}

impl Body {
    /// The own cost of a pass that takes `slots` to issue, of which its loops take `inner`.
    fn cost(&self, slots: u64, inner: u64) -> Cost {
        Cost {
            slots: slots.saturating_sub(inner),
            wait: self.profile.wait,
        }
    }
}

impl Profile {
    #[inline]
    fn add(&mut self, slot: u64, issue: &Issue) {
        let (instruction, status) = (issue.instruction, issue.status);
        self.slots += issue.elapsed();
        self.nops += u64::from(issue.delay() - status.stall);
        match instruction.class() {
            Class::Nop => self.nops += u64::from(instruction.slots()),
            _ => self.instructions += 1,
        }
        self.stall += u64::from(status.stall);
        self.matrix_slots += u64::from(instruction.passes());
        if let Some(cause) = status.cause {
            match self.causes.iter_mut().find(|total| total.cause == cause) {
                Some(total) => total.slots += u64::from(status.stall),
                None => self.causes.push(CauseTotal {
                    cause,
                    slots: status.stall.into(),
                }),
            }
        }
        self.issued.push(Issued {
            line: instruction.line,
            slot,
            status,
        });
    }
}
