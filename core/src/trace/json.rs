//! The JSON form of an analysis.

use super::{Lines, LoopKind, Profile, Rows, Trace, program::hex};
use serde::{Serialize, Serializer, ser::SerializeMap};

/// Goes up when a field changes its meaning or goes away.
const VERSION: u32 = 1;

/// An analysis as one value to serialise. Rows are streamed, never held.
#[derive(Clone, Copy, Debug)]
pub struct Json<'a> {
    /// The whole trace.
    pub trace: &'a Trace,
    /// The view of it, written as `view`.
    pub profile: &'a Profile,
    /// How many of the instructions that stall most to list.
    pub top: usize,
    /// If given, `loops`, `contexts` and `rows` are added.
    pub rows: Option<Rows<'a>>,
}

#[derive(Serialize)]
struct Shown<'a> {
    #[serde(flatten)]
    profile: &'a Profile,
    imbalance: Option<f64>,
    top_stalls: Vec<Stall<'a>>,
}

#[derive(Serialize)]
struct Stall<'a> {
    context: &'a str,
    #[serde(serialize_with = "hex")]
    address: u64,
    label: &'a str,
    offset: u64,
    mnemonic: &'a str,
    executions: u64,
    stalls: u64,
}

#[derive(Serialize)]
struct ListedLoop<'a> {
    name: &'a str,
    #[serde(serialize_with = "hex")]
    head: u64,
    kind: LoopKind,
    parent: Option<&'a str>,
}

/// A sequence that is made while it is written.
struct Streamed<F>(F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Streamed<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Lines {
            trace_lines,
            noise_lines,
            cut_off_line,
            first_prefixed_line,
        } = self.trace.lines();
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("version", &VERSION)?;
        map.serialize_entry("trace_lines", &trace_lines)?;
        map.serialize_entry("noise_lines", &noise_lines)?;
        map.serialize_entry("cut_off_line", &cut_off_line)?;
        map.serialize_entry("first_prefixed_line", &first_prefixed_line)?;
        map.serialize_entry("tiles", &self.trace.tiles().len())?;
        map.serialize_entry("cycles", &self.trace.cycles())?;
        map.serialize_entry("vertices", self.trace.vertices())?;
        map.serialize_entry("view", &self.shown())?;
        if let Some(rows) = self.rows {
            map.serialize_entry("loops", &Streamed(|| self.loops()))?;
            map.serialize_entry("contexts", &Streamed(|| rows.contexts()))?;
            map.serialize_entry("rows", &Streamed(|| rows.loops()))?;
        }
        map.end()
    }
}

impl Json<'_> {
    fn shown(&self) -> Shown<'_> {
        let stalls = self
            .profile
            .stalls()
            .take(self.top)
            .map(|(context, each)| Stall {
                context,
                address: each.info.address,
                label: &each.info.label,
                offset: each.info.offset,
                mnemonic: &each.info.mnemonic,
                executions: each.executions,
                stalls: each.counts.stalls,
            });
        Shown {
            profile: self.profile,
            imbalance: self.profile.imbalance(),
            top_stalls: stalls.collect(),
        }
    }

    fn loops(&self) -> impl Iterator<Item = ListedLoop<'_>> {
        let loops = self.trace.loops();
        loops.iter().map(|each| ListedLoop {
            name: &each.name,
            head: each.head,
            kind: each.kind,
            parent: each.parent.map(|parent| &*loops[parent].name),
        })
    }
}
