//! What pcc has decided about each loop, and why. It is read from the module, where the passes left it.
//!
//! This file has the model, which is also the JSON. `collect` fills it in; `text`, `remarks` and `html` show it.
//! A new fact is a field here, a line in `collect`, and a line in each view that should show it.

mod accesses;
mod collect;
mod html;
mod remarks;
mod text;

use crate::diagnostics::sarif;
use accesses::Excerpt;
use anyhow::Result;
use pcc_dialects::ir::{DependenceKind, LoopClass, Placement, Program, Role, Transfer};
use serde::Serialize;
use std::path::Path;

#[derive(Debug, Serialize)]
pub struct Report<'a> {
    /// Why the whole program runs on one rank, if it does.
    alone: Option<Explanation>,
    /// One for each loop of the source.
    loops: Vec<Loop<'a>>,
    /// One for each statement that stands for loops, as array syntax and `memcpy` do.
    array_operations: Vec<Loop<'a>>,
    #[serde(skip)]
    program: &'a Program,
}

#[derive(Debug, Serialize)]
struct Loop<'a> {
    file: &'a str,
    line: u32,
    column: u32,
    last_line: u32,
    procedure: &'a str,
    class: LoopClass,
    conditional: bool,
    partitioned: bool,
    conditions: &'a [String],
    /// Why the loop is serial, or is not divided.
    reasons: Vec<Explanation>,
    roles: &'a [Role],
    dependences: Vec<Dependence<'a>>,
    placement: Option<&'a Placement>,
    transfers: Vec<ArrayTransfer<'a>>,
    /// What to call it: `loop` or `array operation`.
    #[serde(skip)]
    noun: &'static str,
}

/// A `Reason`, with its place spelled out.
#[derive(Debug, Serialize)]
struct Explanation {
    code: String,
    variable: Option<String>,
    file: Option<String>,
    line: Option<u32>,
    column: Option<u32>,
    message: String,
    remedy: String,
}

#[derive(Debug, Serialize)]
struct Dependence<'a> {
    kind: DependenceKind,
    on: &'a str,
    vector: &'a str,
    /// The access in the earlier iteration, and the one in the later.
    source: Option<Excerpt<'a>>,
    sink: Option<Excerpt<'a>>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
struct ArrayTransfer<'a> {
    array: &'a str,
    #[serde(flatten)]
    transfer: &'a Transfer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Text,
    Json,
    Html,
    Sarif,
}

impl Format {
    pub fn of(path: &Path) -> Self {
        match path.extension().and_then(|ending| ending.to_str()) {
            Some("json") if path.with_extension("").extension().is_some_and(|it| it == "sarif") => {
                Self::Sarif
            }
            Some("json") => Self::Json,
            Some("html") => Self::Html,
            Some("sarif") => Self::Sarif,
            _ => Self::Text,
        }
    }
}

impl Report<'_> {
    pub fn in_format(&self, format: Format) -> Result<String> {
        Ok(match format {
            Format::Text => self.text(),
            Format::Json => serde_json::to_string_pretty(self)? + "\n",
            Format::Html => self.html(),
            Format::Sarif => {
                let all: Vec<_> = self.warning().into_iter().chain(self.remarks()).collect();
                sarif::log(&all, |path| crate::inputs::text_of(self.program, path))
            }
        })
    }
}

impl Loop<'_> {
    /// The reasons that the user could do something about.
    fn obstacles(&self) -> impl Iterator<Item = &Explanation> {
        self.reasons.iter().filter(|reason| reason.remedy != pcc_passes::analysis::reasons::NO_REMEDY)
    }
}

/// Whether a dependence's source writes, and whether its sink does.
fn writes(kind: DependenceKind) -> [bool; 2] {
    [kind != DependenceKind::Anti, kind != DependenceKind::Flow]
}
