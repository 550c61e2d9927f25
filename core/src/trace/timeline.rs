//! When each loop ran, as a timeline.
//!
//! Loops are known only after the last line, and a trace is too long to hold. So the trace is read
//! a second time. Counting is repeatable, and each line lands on the node that it landed on before.

use super::{
    CONTEXTS, Error, Fault, Keep, Names, Profile, Splits, Trace,
    count::{Counter, Meaning, NodeId},
    names, read,
    read::{Blocks, Line, Sink},
    site::{Role, Sites},
};
use crate::report::{Span, Timeline, Track};
use smallvec::SmallVec;
use std::{
    collections::BTreeMap,
    io::{self, Read, Write},
};

impl Trace {
    /// Writes a timeline of a profile's tiles and splits, in the Chrome trace format.
    ///
    /// `again` must give the text that this trace was read from. Each context is a track, with a
    /// span for each time it ran, each entry of a loop, and each `sync`.
    pub fn write_timeline(
        &self,
        mut again: impl Read + Send,
        profile: &Profile,
        names: Names,
        mut out: impl Write,
    ) -> Result<(), Error> {
        let sites = Sites::default();
        let mut replay = Replay {
            counter: Counter::new(&sites, Keep::Split(0)),
            profile,
            tracks: BTreeMap::new(),
            pen: Pen {
                trace: self,
                names,
                timeline: Timeline::new(&mut out as &mut dyn Write)?,
            },
            failure: None,
        };
        let lines = read::read(&Blocks::of_stream(&mut again), None, &sites, &mut replay)?;
        replay.check()?;
        if lines != self.lines() {
            return Err(Error::Changed);
        }
        for lane in replay.tracks.values_mut().flatten().flatten() {
            lane.close(0, &mut replay.pen)?;
        }
        replay.pen.timeline.finish()?;
        Ok(())
    }
}

/// What a span stands for.
#[derive(Clone, Copy, PartialEq)]
enum Frame {
    /// A context running, from this instruction on.
    Run(NodeId),
    Loop(usize),
    Sync(NodeId),
}

struct Pen<'a> {
    trace: &'a Trace,
    names: Names,
    timeline: Timeline<&'a mut dyn Write>,
}

/// The open spans of one context.
struct Lane {
    track: Track,
    /// Each with its first cycle, the outermost first.
    open: Vec<(Frame, u64)>,
    /// Just after the latest line that is inside them.
    end: u64,
    /// The first cycle of the stalls that belong to the next instruction.
    bubble_start: Option<u64>,
}

struct Replay<'a> {
    counter: Counter<'a>,
    profile: &'a Profile,
    tracks: BTreeMap<u32, [Option<Lane>; CONTEXTS]>,
    pen: Pen<'a>,
    failure: Option<Error>,
}

impl Sink for Replay<'_> {
    fn take(&mut self, line: &Line) -> Result<(), Fault> {
        self.counter.take(line)?;
        if self.profile.tile.is_none_or(|tile| tile == line.tile) && self.failure.is_none() {
            self.failure = self.draw(line).err();
        }
        Ok(())
    }

    fn clock(&self, tile: u32) -> Option<u64> {
        self.counter.clock(tile)
    }

    fn check(&mut self) -> Result<(), Error> {
        self.failure.take().map_or(Ok(()), Err)
    }
}

impl Replay<'_> {
    fn draw(&mut self, line: &Line) -> Result<(), Error> {
        let (split, step) = self
            .counter
            .latest(line.tile, line.context)
            .ok_or(Error::Changed)?;
        if ![Splits::All, Splits::One(split)].contains(&self.profile.view.splits) {
            return Ok(());
        }
        let lane = match &mut self.tracks.entry(line.tile).or_default()[usize::from(line.context)] {
            Some(lane) => lane,
            empty => empty.insert(Lane::new(line, &mut self.pen)?),
        };
        let (Some(node), None) = (step.after.node, step.after.bubble) else {
            lane.bubble_start.get_or_insert(line.cycle);
            return Ok(());
        };
        if node >= self.pen.trace.program.instructions.len() {
            return Err(Error::Changed);
        }
        let start = lane.bubble_start.take().unwrap_or(line.cycle);
        if let Meaning::Issue(link) = step.meaning {
            if link.from.is_none() {
                lane.close(0, &mut self.pen)?;
            }
            let sync = line.role.contains(Role::SYNC).then_some(Frame::Sync(node));
            lane.open(node, sync, start, &mut self.pen)?;
        }
        lane.end = line.cycle + 1;
        Ok(())
    }
}

impl Lane {
    fn new(line: &Line, pen: &mut Pen<'_>) -> io::Result<Self> {
        let track = Track {
            group: line.tile,
            row: line.context.into(),
        };
        pen.timeline.name(
            track,
            &format!("tile {}", line.tile),
            &names::of_context(line.context),
        )?;
        Ok(Self {
            track,
            open: Vec::new(),
            end: 0,
            bubble_start: None,
        })
    }

    /// Leaves open just the spans that hold an instruction.
    fn open(
        &mut self,
        node: NodeId,
        sync: Option<Frame>,
        start: u64,
        pen: &mut Pen<'_>,
    ) -> io::Result<()> {
        let run = self.open.first().map_or(Frame::Run(node), |&(run, _)| run);
        let loops = pen.trace.program.loops_around(node).map(Frame::Loop);
        let mut wanted: SmallVec<[Frame; 16]> =
            sync.into_iter().chain(loops).chain([run]).collect();
        wanted.reverse();
        let kept = self
            .open
            .iter()
            .zip(&wanted)
            .take_while(|((open, _), wanted)| open == *wanted)
            .count();
        self.close(kept, pen)?;
        self.open
            .extend(wanted[kept..].iter().map(|&frame| (frame, start)));
        Ok(())
    }

    /// Writes the open spans past the first `kept`.
    fn close(&mut self, kept: usize, pen: &mut Pen<'_>) -> io::Result<()> {
        let program = &pen.trace.program;
        for (frame, start) in self.open.drain(kept..) {
            let name = match frame {
                Frame::Run(first) => &pen.names.shown(&program.instructions[first].label, 0),
                Frame::Loop(id) => &program.loops[id].shown(pen.names),
                Frame::Sync(_) => "sync",
            };
            pen.timeline.span(Span {
                track: self.track,
                name,
                start,
                duration: self.end.saturating_sub(start),
            })?;
        }
        Ok(())
    }
}
