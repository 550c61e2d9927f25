//! Writes a first `#[model]` from CISS traces or from an AMD GPU kernel.
//!
//! ```
//! use cyclecast::{draft::Draft, trace::{Trace, View}};
//!
//! let text = "\
//! t[0.0]: 0x00000100 (0x00000001): __runCodelet_copy + 0:   setzi $m1 [ 0x00000001 ] m @ 50
//! t[0.0]: 0x00000104 (0x00000002): Words + 0:   brnzdec $m1 [ 0x00000000 ], 0x00000104 m @ 51
//! t[0.0]: 0x00000104 (0x00000002): Words + 0:   -  m @ 52
//! t[0.0]: 0x00000104 (0x00000002): Words + 0:   brnzdec $m1 [ 0x00000000 ], 0x00000104 m @ 53
//! t[0.0]: 0x00000108 (0x00000003): Words + 4:   br $m10 [ 0x00000040 ] m @ 54
//! ";
//! let profile = Trace::read(text.as_bytes())?.profile(View::default())?;
//! let draft = Draft::of_traces(None, &[("copy.trace", &profile)])?;
//! assert!(draft.source.contains("pub const fn copy(words: u32) -> u64"));
//! assert_eq!((draft.parameters[0].trips, draft.total), (2, 5));
//! assert_eq!(draft.predict(&[100]), Some(2 + 100 + 99));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! `traces` and `kernel` each build an `outline`, which `print` writes as Rust.

mod error;
mod kernel;
mod names;
mod outline;
mod print;
mod traces;

pub use error::Error;
pub use outline::Parameter;

use crate::{
    schedule::{Analysis, Kernel, Measure},
    trace::Profile,
};
use outline::{MAX_DEPTH, Outline, Statement};
use serde::Serialize;

/// A model as source text. See the [module](self) for an example.
#[derive(Clone, Debug, Serialize)]
pub struct Draft {
    /// The function's name.
    pub name: String,
    /// Its parameters, in order: the trips per entry of each loop.
    pub parameters: Vec<Parameter>,
    /// Its value at the parameters' [`trips`](Parameter::trips), which its test pins.
    pub total: u64,
    /// The cycles of the first trace, if it comes from traces.
    pub measured: Option<u64>,
    /// Whether it holds means, because trips or branches varied within a trace.
    pub approximate: bool,
    /// The model and its tests, as rustfmt would lay them out.
    pub source: String,
    #[serde(skip)]
    body: Vec<Statement>,
}

impl Draft {
    /// Drafts from one split of one tile in each of some traces of one build of a vertex.
    ///
    /// Each profile comes with the name of its file. With no `name`, the model takes the vertex's.
    pub fn of_traces(name: Option<&str>, traces: &[(&str, &Profile)]) -> Result<Self, Error> {
        Self::new(traces::outline(name, traces)?)
    }

    /// Drafts from one of an analysis' kernels. The model counts issue slots, as [`Kernel::total`] does.
    ///
    /// ```
    /// use cyclecast::{draft::Draft, schedule::{Analysis, Arch, Options, Program}};
    ///
    /// let text = "step: v_mfma_f32_32x32x8_f16 a[0:15], v[0:1], v[2:3], a[0:15]
    ///                   s_cbranch_scc1 step";
    /// let program = Program::parse(text, Some(Arch::Gfx942.into()))?;
    /// let analysis = Analysis::new(&program, &Options::default())?;
    /// let draft = Draft::of_kernel(Some("gemm"), &analysis, &analysis.kernels[0])?;
    /// assert_eq!(draft.predict(&[10]), Some(2 + 9 * 8));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn of_kernel(
        name: Option<&str>,
        analysis: &Analysis<'_>,
        kernel: &Kernel,
    ) -> Result<Self, Error> {
        Self::of_kernel_in(Measure::Issue, name, analysis, kernel)
    }

    /// The same, counting issue slots or predicted time.
    pub fn of_kernel_in(
        measure: Measure,
        name: Option<&str>,
        analysis: &Analysis<'_>,
        kernel: &Kernel,
    ) -> Result<Self, Error> {
        Self::new(kernel::outline(name, analysis, kernel, measure)?)
    }

    fn new(outline: Outline) -> Result<Self, Error> {
        if outline::depth(&outline.body) > MAX_DEPTH {
            return Err(Error::TooDeep(MAX_DEPTH));
        }
        let first = &outline.runs[0];
        Ok(Self {
            source: print::source(&outline),
            total: first.total,
            measured: first.measured,
            name: outline.name,
            parameters: outline.parameters,
            approximate: outline.approximate,
            body: outline.body,
        })
    }

    /// What the model gives for these arguments, without compiling it.
    ///
    /// It is `None` if their number is wrong or the total overflows.
    pub fn predict(&self, trips: &[u64]) -> Option<u64> {
        (trips.len() == self.parameters.len()).then(|| outline::total(&self.body, trips))?
    }
}
