//! What the manual says of a code. pcc carries those pages, so each explanation exists once.
//!
//! A code has rows in tables whose columns are Code, Cause and Remedy, and may have an example under a heading
//! that is the code alone.

use itertools::Itertools;
use regex_lite::Regex;
use std::sync::LazyLock;

const PAGES: [&str; 2] =
    [include_str!("../../../docs/serial-loops.md"), include_str!("../../../docs/diagnostics.md")];
const WIDTH: usize = 100;

pub struct Entry {
    code: &'static str,
    pub rows: Vec<&'static Row>,
    example: Option<String>,
}

pub struct Row {
    code: &'static str,
    /// The heading above its table.
    section: &'static str,
    pub cause: String,
    remedy: String,
}

static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| PAGES.into_iter().flat_map(rows_of).collect());

pub fn look_up(code: &str) -> Option<Entry> {
    let rows = ROWS.iter().filter(|row| row.code == code).collect_vec();
    let example = PAGES.iter().find_map(|page| {
        let (_, below) = page.split_once(&format!("\n### `{code}`\n"))?;
        Some(example(below.split("\n##").next()?))
    });
    Some(Entry { code: rows.first()?.code, rows, example })
}

/// Every code, with its first cause.
pub fn index() -> String {
    let line = |row: &Row| wrapped(&format!("{:<26}", row.code), &row.cause);
    ROWS.iter().unique_by(|row| row.code).map(line).join("")
}

/// The code that a misspelt one probably stands for.
pub fn nearest(code: &str) -> Option<&'static str> {
    let likeness = |known: &&str| (strsim::jaro(known, code) * 100.0) as u32;
    ROWS.iter().map(|row| row.code).max_by_key(likeness).filter(|known| likeness(known) > 75)
}

fn rows_of(page: &'static str) -> Vec<Row> {
    let (mut rows, mut section, mut is_in_table) = (Vec::new(), "", false);
    for line in page.lines() {
        section = line.strip_prefix("## ").unwrap_or(section);
        is_in_table = line.starts_with("| Code |") || (is_in_table && line.starts_with('|'));
        let cells = line.strip_prefix("| `").and_then(|rest| rest.strip_suffix(" |")).filter(|_| is_in_table);
        if let Some((first, cause, remedy)) = cells.and_then(|cells| cells.splitn(3, " | ").collect_tuple()) {
            let code = first.split('`').next().unwrap_or(first);
            rows.push(Row { code, section, cause: plain(cause), remedy: plain(remedy) });
        }
    }
    rows
}

/// Markdown without its links and escapes.
fn plain(markdown: &str) -> String {
    static LINK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\[([^\]]+)\]\([\w./-]*(\.md|#)[\w#-]*\)").expect("it is valid"));
    LINK.replace_all(markdown, "$1").replace("\\|", "|")
}

/// Prose as it is, and code indented.
fn example(markdown: &str) -> String {
    let (mut text, mut is_code) = (String::new(), false);
    for line in markdown.trim().lines() {
        if line.starts_with("```") {
            is_code = !is_code;
        } else {
            text += &if is_code { format!("    {line}\n") } else { plain(line) + "\n" };
        }
    }
    text
}

/// The text after a label, with further lines under its start.
fn wrapped(label: &str, text: &str) -> String {
    let mut lines = vec![label.to_owned()];
    for word in text.split(' ') {
        match lines.last_mut().filter(|line| line.len() + word.len() < WIDTH) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(format!("{:1$} {word}", "", label.len())),
        }
    }
    lines.join("\n") + "\n"
}

impl Entry {
    /// Each cause with its remedy, and the example. `paragraph` lays out a label and its text.
    fn details(&self, paragraph: impl Fn(&str, &str) -> String) -> String {
        let mut parts = Vec::new();
        for (section, rows) in &self.rows.iter().chunk_by(|row| row.section) {
            parts.push(format!("{section}\n"));
            parts
                .extend(rows.map(|row| paragraph("Cause:", &row.cause) + &paragraph("Remedy:", &row.remedy)));
        }
        parts.iter().chain(&self.example).join("\n")
    }

    /// For a reader that breaks lines by itself.
    pub fn unwrapped(&self) -> String {
        self.details(|label, text| format!("{label} {text}\n"))
    }

    pub fn for_terminal(&self) -> String {
        format!("{}\n\n{}", self.code, self.details(|label, text| wrapped(&format!("  {label:<7}"), text)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostics::ErrorCode;
    use pcc_passes::analysis::reasons::Why;
    use strum::VariantNames;

    #[test]
    fn every_code_is_explained() {
        let codes = Why::VARIANTS.iter().chain(ErrorCode::VARIANTS);
        let missing = codes.filter(|code| look_up(code).is_none()).join(", ");
        assert_eq!(missing, "", "these codes need a row in the manual");
    }
}
