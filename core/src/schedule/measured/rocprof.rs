//! The files of a rocprofv3 thread trace: `code.json`, a JSON file for each wave, and the
//! statistics CSV. Times are in clocks.

use crate::{
    schedule::Error,
    sheet::{Row, Sheet},
    suggest::{are_alike, plain},
};
use serde::{
    Deserialize, Deserializer,
    de::{self, IgnoredAny, SeqAccess},
};
use serde_json::Value;
use std::{fmt, ops::Range};

/// One line of the traced code, with its counts over all waves.
#[derive(Clone, Debug)]
pub(super) struct CodeLine {
    /// An instruction, or a comment that names a function.
    pub text: String,
    /// The number by which waves refer to it, or its line in the statistics.
    pub index: u64,
    pub address: u64,
    pub hits: u64,
    /// Its latency, which includes its stall, and the idle time before it.
    pub clocks: u64,
}

/// One instruction that a wave ran.
#[derive(Clone, Copy, Debug)]
pub(super) struct Event {
    pub time: u64,
    pub stall: u64,
    pub duration: u64,
    /// The [`CodeLine::index`] as read, and the position in the code once the wave is added.
    pub line: usize,
}

impl Event {
    pub fn end(&self) -> u64 {
        self.time.saturating_add(self.duration)
    }
}

/// One wave that was traced.
#[derive(Clone, Debug)]
pub(super) struct Wave {
    /// There is at least one.
    pub events: Vec<Event>,
    /// Its shader engine, compute unit and SIMD, if its file names them.
    simd: Option<(Value, u32, u32)>,
    /// The other waves that were on that SIMD during its life.
    pub overlapping: Vec<usize>,
}

impl Wave {
    /// When it ran.
    pub fn span(&self) -> Range<u64> {
        self.events[0].time..self.events[self.events.len() - 1].end()
    }
}

/// `[time, type, stall, duration, index]`, and whatever later versions append.
impl<'de> Deserialize<'de> for Event {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Fields;
        impl<'de> de::Visitor<'de> for Fields {
            type Value = Event;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("[time, type, stall, duration, index]")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Event, A::Error> {
                let mut fields = [0_u64; 5];
                for (position, field) in fields.iter_mut().enumerate() {
                    *field = list
                        .next_element()?
                        .ok_or_else(|| de::Error::invalid_length(position, &self))?;
                }
                while list.next_element::<IgnoredAny>()?.is_some() {}
                let [time, _, stall, duration, index] = fields;
                Ok(Event {
                    time,
                    stall,
                    duration,
                    line: index as usize,
                })
            }
        }
        deserializer.deserialize_seq(Fields)
    }
}

/// The code of a thread trace with its counts, and any of its waves.
#[derive(Clone, Debug)]
pub struct Measurement {
    pub(super) code: Vec<CodeLine>,
    pub(super) waves: Vec<Wave>,
}

fn problem(message: impl fmt::Display) -> Error {
    Error::Measurement(message.to_string())
}

impl Measurement {
    /// Reads `code.json`.
    pub fn from_code_json(text: &str) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct File {
            #[serde(deserialize_with = "Option::deserialize")]
            code: Option<Vec<Vec<Value>>>,
        }
        let file: File = serde_json::from_str(text).map_err(problem)?;
        let line = |row: &[Value]| {
            let number = |column: usize| row.get(column)?.as_u64();
            Some(CodeLine {
                text: row.first()?.as_str()?.to_owned(),
                index: number(2)?,
                address: number(5)?,
                hits: number(6)?,
                clocks: number(7)?.checked_add(number(9).unwrap_or(0))?,
            })
        };
        let shape = "[text, _, index, source, code object, address, hits, latency, stall, idle]";
        // rocprofv3 writes `null` for a list to which it added nothing.
        let rows = file.code.ok_or_else(|| {
            problem("`code` is null, as no instruction was traced: perhaps no wave of the dispatch ran on the traced compute unit")
        })?;
        let rows = rows.iter().enumerate();
        let code = rows.map(|(at, row)| {
            line(row).ok_or_else(|| problem(format!("entry {at} of `code` is not {shape}")))
        });
        let mut code: Vec<_> = code.collect::<Result<_, _>>()?;
        code.sort_by_key(|line| line.index);
        Ok(Self {
            code,
            waves: Vec::new(),
        })
    }

    /// Adds one wave, from a file such as `se0_sm0_sl0_wv0.json`, and gives the number of its
    /// instructions. A wave that has none is left out.
    pub fn add_wave(&mut self, text: &str) -> Result<usize, Error> {
        #[derive(Deserialize)]
        struct File {
            #[serde(default)]
            name: Value,
            wave: Fields,
        }
        #[derive(Deserialize)]
        struct Fields {
            cu: Option<u32>,
            simd: Option<u32>,
            #[serde(deserialize_with = "Option::deserialize")]
            instructions: Option<Vec<Event>>,
        }
        let File { name, wave } = serde_json::from_str(text).map_err(problem)?;
        let mut events = wave.instructions.unwrap_or_default();
        for event in &mut events {
            let position = self
                .code
                .binary_search_by_key(&(event.line as u64), |line| line.index);
            event.line = position
                .map_err(|_| problem(format!("instruction {} is not in code.json", event.line)))?;
        }
        let count = events.len();
        if count > 0 {
            self.insert(Wave {
                events,
                simd: wave.simd.map(|simd| (name, wave.cu.unwrap_or(0), simd)),
                overlapping: Vec::new(),
            });
        }
        Ok(count)
    }

    fn insert(&mut self, mut wave: Wave) {
        let (index, span) = (self.waves.len(), wave.span());
        for (other_index, other) in self.waves.iter_mut().enumerate() {
            let overlaps = other.span().start < span.end && span.start < other.span().end;
            if overlaps && wave.simd.is_some() && wave.simd == other.simd {
                other.overlapping.push(index);
                wave.overlapping.push(other_index);
            }
        }
        self.waves.push(wave);
    }

    /// Reads the statistics CSV, also as a spreadsheet saves it.
    pub fn from_statistics(text: &str) -> Result<Self, Error> {
        let is_known = |name: &str| {
            ["instruction", "hitcount", "vaddr", "latency", "idle"].contains(&&*plain(name))
        };
        let sheet = Sheet::new(text, is_known)
            .ok_or_else(|| problem("no header with `Instruction` and `Hitcount`"))?;
        let columns = Columns::find(sheet.header())?;
        let mut code = Vec::new();
        sheet
            .read(|row| columns.read(row).map(|line| code.push(line)))
            .map_err(|(line, what)| problem(format!("line {line}: {what}")))?;
        Ok(Self {
            code,
            waves: Vec::new(),
        })
    }
}

/// Where the statistics CSV keeps what is needed.
struct Columns {
    text: usize,
    address: usize,
    hits: usize,
    latency: usize,
    /// Older versions lack it.
    idle: Option<usize>,
}

impl Columns {
    fn find(header: &[String]) -> Result<Self, Error> {
        let find = |name: &str| {
            let column = header.iter().position(|field| are_alike(field, name));
            column.ok_or_else(|| problem(format!("the header has no column `{name}`")))
        };
        Ok(Self {
            text: find("Instruction")?,
            address: find("Vaddr")?,
            hits: find("Hitcount")?,
            latency: find("Latency")?,
            idle: find("Idle").ok(),
        })
    }

    fn read(&self, row: &Row) -> Result<CodeLine, String> {
        Ok(CodeLine {
            text: row.text(self.text).to_owned(),
            index: row.line,
            address: row.whole(self.address)?,
            hits: row.whole(self.hits)?,
            clocks: row
                .whole(self.latency)?
                .checked_add(self.idle.map_or(Ok(0), |idle| row.whole(idle))?)
                .ok_or("the clocks pass 64 bits")?,
        })
    }
}
