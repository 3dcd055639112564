//! What the user tells pcc in the source: directive lines as they were written, and what pcc's own mean.

use super::*;
use serde::{Deserialize, Serialize};

/// The directives of one file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Directives {
    /// Those of every family, in order, less the ones that the preprocessor leaves out.
    pub lines: Vec<DirectiveLine>,
    pub layouts: Vec<Layout>,
    pub tasks: Vec<TaskAdvice>,
}

/// `#pragma FAMILY text` in C; `!$FAMILY text` or `!FAMILY$ text` in Fortran.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DirectiveLine {
    /// In lower case: `pcc`, `omp`, `dir`, `hpf`.
    pub family: String,
    /// Without comments, and with its continuation lines joined.
    pub text: String,
    pub line: u32,
    pub column: u32,
    /// Its bytes in the file are `start..end`.
    pub start: u32,
    pub end: u32,
}

/// How an array is spread over the ranks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    pub array: VarId,
    /// One for each subscript, in source order. A scalar has none.
    #[serde(default)]
    pub dims: Vec<Spread>,
    /// If not empty, subscript `s` of each dimension lies at cell `s + offset` of its template.
    #[serde(default)]
    pub offsets: Vec<i64>,
    /// If not empty, the ranks along the dimensions that are cut stand in these proportions.
    #[serde(default)]
    pub weights: Vec<u32>,
}

impl Layout {
    pub fn new(array: VarId, dims: Vec<Spread>) -> Self {
        Self { array, dims, offsets: vec![], weights: vec![] }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Spread {
    /// The dimension is not cut.
    #[default]
    Whole,
    /// Each rank holds one run of subscripts.
    Block,
    /// Runs of this length are dealt to the ranks in turn.
    Cyclic(u64),
}

/// What directives or a plan say about one loop. It holds for that loop with that body: a pass that gives
/// the loop another header or more statements must drop the assertions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Advice {
    /// The line of the directive, in the loop's file; 0 without one.
    pub line: u32,
    /// Its iterations keep their order.
    pub serial: bool,
    /// Asserts that no iteration touches an element that another writes: in these arrays, or in any.
    pub independent: Option<Arrays>,
    /// Asserts that each iteration writes what it reads of these.
    pub private: Vec<VarId>,
    /// Asserts that these only accumulate, by the given [`Combiner`] or else by the one that pcc finds.
    pub reductions: Vec<(VarId, Option<Combiner>)>,
    /// Whether to divide the loop where that is legal; `None` leaves it to the cost model.
    pub divide: Option<bool>,
    /// Divide it however little work the run time finds in it.
    pub always: bool,
    /// Iteration `i` is to run where cell `i + offset` of its template lies.
    pub offset: Option<i64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Arrays {
    All,
    Only(Vec<VarId>),
}

impl Advice {
    /// Every variable that it names.
    pub fn variables_mut(&mut self) -> impl Iterator<Item = &mut VarId> {
        let listed = if let Some(Arrays::Only(all)) = &mut self.independent { &mut all[..] } else { &mut [] };
        listed.iter_mut().chain(&mut self.private).chain(self.reductions.iter_mut().map(|(var, _)| var))
    }
}

impl Stmt {
    pub fn advice(&self) -> Option<&Advice> {
        self.loop_facts()?.advice.as_ref()
    }
}

impl Program {
    /// The distributions that the user has fixed.
    pub fn layouts(&self) -> impl Iterator<Item = &Layout> {
        self.files.values().flat_map(|file| &file.directives.layouts)
    }
}
