//! Timelines in the Chrome trace event format, which Perfetto opens.

use serde::Serialize;
use serde_json::json;
use std::io::{self, Write};

/// A row of a timeline. The format calls a group a process and a row a thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Track {
    /// A tile or a kernel.
    pub group: u32,
    /// A context or a unit, below 10,000.
    pub row: u32,
}

/// Perfetto reads ids as Linux gives them. 0 is the idle task, which it merges with other threads,
/// and no two processes share a thread's id.
impl Track {
    const ROWS: u64 = 10_000;

    fn pid(self) -> u64 {
        u64::from(self.group) + 1
    }

    fn tid(self) -> u64 {
        self.pid() * Self::ROWS + u64::from(self.row)
    }
}

/// A stretch of time on a track. Spans of one track must nest or be apart.
#[derive(Clone, Copy, Debug)]
pub struct Span<'a> {
    /// The row it is drawn on.
    pub track: Track,
    /// What ran.
    pub name: &'a str,
    /// Its first cycle.
    pub start: u64,
    /// Its length in cycles.
    pub duration: u64,
}

/// Writes events as they come, so memory does not grow. Viewers show a cycle as a microsecond.
///
/// ```
/// use cyclecast::report::{Span, Timeline, Track};
///
/// let track = Track { group: 0, row: 1 };
/// let mut timeline = Timeline::new(Vec::new())?;
/// timeline.name(track, "tile 0", "worker 1")?;
/// timeline.span(Span { track, name: "rows", start: 10, duration: 32 })?;
/// let json: serde_json::Value = serde_json::from_slice(&timeline.finish()?)?;
/// assert_eq!(json["traceEvents"][2]["dur"], 32);
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct Timeline<W> {
    out: W,
    separator: &'static [u8],
}

impl<W: Write> Timeline<W> {
    /// Starts a timeline.
    pub fn new(mut out: W) -> io::Result<Self> {
        out.write_all(br#"{"traceEvents":["#)?;
        Ok(Self {
            out,
            separator: b"\n",
        })
    }

    /// Names a track and its group.
    pub fn name(&mut self, track: Track, group: &str, row: &str) -> io::Result<()> {
        for (kind, name) in [("process_name", group), ("thread_name", row)] {
            self.event(&json!({
                "ph": "M", "name": kind, "pid": track.pid(), "tid": track.tid(), "args": {"name": name},
            }))?;
        }
        Ok(())
    }

    /// Adds a span.
    pub fn span(&mut self, span: Span<'_>) -> io::Result<()> {
        #[derive(Serialize)]
        struct Complete<'a> {
            ph: &'a str,
            name: &'a str,
            pid: u64,
            tid: u64,
            ts: u64,
            dur: u64,
        }
        self.event(&Complete {
            ph: "X",
            name: span.name,
            pid: span.track.pid(),
            tid: span.track.tid(),
            ts: span.start,
            dur: span.duration,
        })
    }

    /// Ends the timeline and gives the writer back.
    pub fn finish(mut self) -> io::Result<W> {
        self.out.write_all(b"\n]}\n")?;
        Ok(self.out)
    }

    fn event(&mut self, event: &impl Serialize) -> io::Result<()> {
        self.out
            .write_all(std::mem::replace(&mut self.separator, b",\n"))?;
        Ok(serde_json::to_writer(&mut self.out, event)?)
    }
}
