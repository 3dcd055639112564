//! Diagnostics as a SARIF 2.1.0 log, which editors and CI services show beside the source.

use super::{Diagnostic, Mark, Severity, manual};
use itertools::Itertools;
use serde_json::{Value, json};
use std::collections::HashMap;

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";

/// `text_of` gives the bytes of a file by its path, since SARIF counts columns in characters.
pub fn log<T: AsRef<[u8]>>(diagnostics: &[Diagnostic], text_of: impl Fn(&str) -> Option<T>) -> String {
    let paths = diagnostics.iter().flat_map(|it| &it.marks).map(|mark| mark.path.as_str()).unique();
    let texts = paths.filter_map(|path| Some((path, text_of(path)?))).collect_vec();
    let lines: HashMap<_, Vec<_>> =
        texts.iter().map(|(path, text)| (*path, text.as_ref().split(|&it| it == b'\n').collect())).collect();
    let place = |mark: &Mark| {
        let line = || lines.get(mark.path.as_str())?.get(mark.line.checked_sub(1)? as usize).copied();
        location(mark, line())
    };

    let codes = diagnostics.iter().map(|it| it.code.as_str()).unique().collect_vec();
    let result = |it: &Diagnostic| {
        let level = match it.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Remark => "note",
        };
        let remedies = it.remedies.iter().map(|remedy| format!("\nRemedy: {remedy}")).join("");
        json!({
            "ruleId": it.code,
            "level": level,
            "message": { "text": format!("{}{remedies}", it.message) },
            "locations": it.marks.iter().take(1).map(place).collect_vec(),
            "relatedLocations": it.marks.iter().skip(1).map(place).unique().collect_vec(),
        })
    };
    let rules = codes.into_iter().map(rule).collect_vec();
    let run = json!({
        "tool": { "driver": { "name": "pcc", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
        "invocations": [{ "executionSuccessful": diagnostics.iter().all(|it| it.severity != Severity::Error) }],
        "columnKind": "unicodeCodePoints",
        "results": diagnostics.iter().map(result).collect_vec(),
    });
    format!("{:#}\n", json!({ "$schema": SCHEMA, "version": "2.1.0", "runs": [run] }))
}

fn rule(code: &str) -> Value {
    let mut rule = json!({ "id": code });
    if let Some(entry) = manual::look_up(code) {
        rule["shortDescription"] = json!({ "text": entry.rows[0].cause });
        rule["help"] = json!({ "text": entry.unwrapped() });
    }
    rule
}

fn location(mark: &Mark, line: Option<&[u8]>) -> Value {
    let column = |bytes: u32| {
        let before = line.and_then(|line| line.get(..bytes as usize));
        1 + before.map_or(bytes as usize, |before| String::from_utf8_lossy(before).chars().count())
    };
    let mut physical = json!({ "artifactLocation": { "uri": uri(&mark.path) } });
    if mark.line > 0 {
        let start = mark.column.saturating_sub(1);
        physical["region"] = json!({ "startLine": mark.line, "startColumn": column(start) });
        if let Some(length) = mark.length {
            physical["region"]["endColumn"] = column(start + length).into();
        }
    }
    let mut location = json!({ "physicalLocation": physical });
    if !mark.label.is_empty() {
        location["message"] = json!({ "text": mark.label });
    }
    location
}

/// A relative path stays relative, so that a CI service finds it in the checkout.
fn uri(path: &str) -> String {
    let encode = |byte: u8| match byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    format!("{scheme}{}", path.bytes().map(encode).join(""))
}
