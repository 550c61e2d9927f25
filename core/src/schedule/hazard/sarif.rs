//! A check as SARIF 2.1.0, from which code review tools annotate lines.

use super::{Hazard, HazardCheck, Rule, Verdict, report::one_line};
use crate::schedule::Origin;
use itertools::Itertools;
use serde_json::{Value, json};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

impl HazardCheck<'_> {
    /// The reports as a SARIF log. Code that leaves the check unfinished is a result too.
    pub fn sarif(&self) -> Value {
        let mut results = self
            .hazards
            .iter()
            .map(|each| self.result(each))
            .collect_vec();
        if self.verdict == Verdict::Unchecked {
            let opcodes = self.not_understood.iter().map(|each| {
                let text = format!("`{}` is not understood on {}.", each.opcode, self.gpu.arch);
                (each.line, text)
            });
            let jumps = (self.lost_jumps.iter())
                .map(|&line| (line, "This jump's target is not known.".to_owned()));
            results.extend(opcodes.chain(jumps).map(|(line, text)| {
                json!({
                    "ruleId": Rule::NotUnderstood,
                    "level": "error",
                    "message": {"text": text},
                    "locations": [location(self.file, line, None)],
                })
            }));
        }
        let rules = Rule::ALL.iter().map(|rule| {
            json!({
                "id": rule,
                "shortDescription": {"text": rule.to_string()},
                "fullDescription": {"text": format!("{rule}. Source: {}.", rule.source())},
                "defaultConfiguration": {"level": rule.severity()},
            })
        });
        let driver = json!({
            "name": "cyclecast",
            "version": env!("CARGO_PKG_VERSION"),
            "rules": rules.collect_vec(),
        });
        let mut log = json!({
            "$schema": SCHEMA,
            "version": "2.1.0",
            "runs": [{"tool": {"driver": driver}}],
        });
        log["runs"][0]["results"] = results.into();
        log
    }

    fn result(&self, hazard: &Hazard) -> Value {
        let at =
            |line, origin: Origin| location(origin.file.unwrap_or(self.file), line, origin.address);
        let earlier = (
            at(hazard.after_line, hazard.after_origin),
            "The earlier instruction.",
        );
        let in_macro = hazard.origin.in_macro.map(|written| {
            let place = location(written.file, written.line, None);
            (place, "The instruction in its macro.")
        });
        let related = [earlier]
            .into_iter()
            .chain(in_macro)
            .map(|(mut place, text)| {
                place["message"] = json!({"text": text});
                place
            });
        let instruction = one_line(hazard.instruction);
        let text = format!("{}: `{instruction}` {}", hazard.rule, hazard.advice());
        json!({
            "ruleId": hazard.rule,
            "level": hazard.severity,
            "message": {"text": plain_text(&text)},
            "locations": [at(hazard.line, hazard.origin)],
            "relatedLocations": related.collect_vec(),
        })
    }
}

fn location(file: &str, line: u32, address: Option<u64>) -> Value {
    let mut place = json!({"artifactLocation": {"uri": uri(file)}, "region": {"startLine": line}});
    if let Some(address) = address {
        place["address"] = json!({"absoluteAddress": address});
    }
    json!({"physicalLocation": place})
}

/// A message in which nothing reads as a link or a placeholder.
fn plain_text(text: &str) -> String {
    text.replace("](", "] (")
        .replace('{', "{{")
        .replace('}', "}}")
}

/// A path as a URI reference. A relative one stays so, since tools resolve it in the repository.
fn uri(path: &str) -> String {
    let mut uri = String::from(if path.starts_with('/') { "file://" } else { "" });
    for byte in path.trim_start_matches("./").bytes() {
        match byte {
            b'\\' if cfg!(windows) => uri.push('/'),
            _ if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) => uri.push(byte.into()),
            _ => uri += &format!("%{byte:02X}"),
        }
    }
    uri
}
