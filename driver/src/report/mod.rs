//! What pcc has decided about each loop, and why. It is read from the module, where the passes left it.
//!
//! This file has the model, which is also the JSON. `collect` fills it in; `text`, `remarks` and `page/` show it.
//! A new fact is a field here, a line in `collect`, and a line in each view that should show it.

mod accesses;
mod collect;
mod html;
mod measured;
mod remarks;
mod tasks;
mod templates;
mod text;
mod threads;

use accesses::Excerpt;
use anyhow::Result;
use measured::Measured;
use pcc_dialects::ir::{DependenceKind, Location, LoopClass, Placement, Program, Role, Transfer};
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
    /// What keeps emitted source from being plain MPI; `None` if no pass has tried to make it so.
    needs_runtime: Option<Vec<Explanation>>,
    templates: Vec<templates::Template<'a>>,
    task_graphs: Vec<tasks::Graph<'a>>,
    /// Why long statements do not run as tasks.
    task_refusals: Vec<Explanation>,
    profile: Option<Measured>,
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
    roles: Vec<Role>,
    dependences: Vec<Dependence<'a>>,
    placement: Option<&'a Placement>,
    transfers: Vec<ArrayTransfer<'a>>,
    /// The clauses with which threads share it.
    threads: Vec<String>,
    /// How its nest is reordered for locality.
    restructured: Option<&'a str>,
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
    /// Whether the user has anything to mend.
    mendable: bool,
    /// The line that the remedy says to put above the loop.
    directive: Option<String>,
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
    pub fn add_profile(&mut self, path: &Path) -> Result<()> {
        self.profile = Some(Measured::read(path, self.program)?);
        Ok(())
    }

    pub fn json(&self) -> Result<String> {
        Ok(serde_json::to_string_pretty(self)? + "\n")
    }

    /// Every reason that the report gives.
    fn explanations(&self) -> impl Iterator<Item = &Explanation> {
        let of_loops = self.loops.iter().chain(&self.array_operations).flat_map(|it| &it.reasons);
        let of_tasks = self.task_graphs.iter().flat_map(tasks::Graph::reasons).chain(&self.task_refusals);
        of_loops.chain(of_tasks).chain(self.needs_runtime.iter().flatten()).chain(&self.alone)
    }
}

/// Whether a dependence's source writes, and whether its sink does.
fn writes(kind: DependenceKind) -> [bool; 2] {
    [kind != DependenceKind::Anti, kind != DependenceKind::Flow]
}

fn path_of(program: &Program, at: Location) -> &str {
    program.files.get(&at.file).map_or(at.file.0.as_str(), |file| &file.path)
}
