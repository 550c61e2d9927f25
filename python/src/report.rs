//! The forms in which a result reaches Python.

use cyclecast::report::Report;
use serde::Serialize;

/// A result as JSON, as text and as a page.
pub type Rendered = (String, String, String);

pub fn rendered(result: &impl Serialize, report: &Report) -> Rendered {
    let json = serde_json::to_string(result).expect("a result is plain data");
    (json, report.to_string(), report.html())
}
