//! What passes learn about a loop, kept as attributes of it.

use super::*;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LoopFacts {
    /// The loop spells out an array operation, and is not a loop of the source.
    pub implied: bool,
    pub advice: Option<Advice>,
    pub verdict: Option<Verdict>,
    pub placement: Option<Placement>,
    /// Why a loop that is parallel is not divided.
    pub undivided: Option<Reason>,
    /// Whether the output divides the loop's iterations.
    pub partitioned: bool,
    /// How the nest that starts here is reordered for locality, in words. The loop itself remains, as the other
    /// arm of a test.
    pub restructured: Option<String>,
    /// Which sweeps this one is fused with, in words.
    pub fused: Option<String>,
    /// The loop only gives a partition its range. Its body runs once, for the block in [`Partition::bounds`], and
    /// the program has tested that the rows of its arrays are apart.
    pub joins: bool,
    /// The ranks take this partitioned loop's iterations in turn, and each hands what it writes to all others.
    pub dealt: bool,
    /// This partitioned loop runs once, and every rank will need all that it writes.
    pub gathered: bool,
    /// A pass made this loop in its final form: no other may divide or reorder it.
    pub settled: bool,
    /// No iteration touches an element that another writes. The printer tells the back end so.
    pub vectorizes: bool,
    /// The nest's second version runs all iterations of this loop from one of these variables to the other.
    pub whole_block: Option<[VarId; 2]>,
    /// The body starts by setting these variables to the index, and does the work of all cells between them.
    pub cell_range: Option<[VarId; 2]>,
}

impl LoopFacts {
    /// For a copy of a loop, which reports leave out and later passes leave alone.
    pub fn of_copy() -> Self {
        Self { implied: true, settled: true, ..Self::default() }
    }

    /// Whether lowering will make code in the body run once for a block of iterations.
    pub fn runs_by_block(&self) -> bool {
        self.whole_block.is_some() || self.cell_range.is_some()
    }
}

/// The result of dependence analysis.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Verdict {
    pub class: LoopClass,
    /// The tests that must pass at run time for `class` to hold, in words.
    pub conditions: Vec<String>,
    /// The dependences that this loop carries.
    pub dependences: Vec<Dependence>,
    pub roles: Vec<Role>,
    pub blockers: Vec<Reason>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum LoopClass {
    Parallel,
    Pipeline,
    #[default]
    Serial,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dependence {
    pub kind: DependenceKind,
    pub on: String,
    /// One entry for this loop and each loop inside it around both accesses: a distance, or one of
    /// `<`, `>`, `<=`, `>=` and `*`.
    pub vector: String,
    /// The access in the earlier iteration, and the one in the later.
    pub source: Option<Endpoint>,
    pub sink: Option<Endpoint>,
}

/// One of a dependence's two accesses: of a statement's `among` reads, or writes, of the variable, the one at
/// `position`, counted from 0 in the order of evaluation. The read that an update such as `s = s + x` makes of its
/// target is not counted, and has an `among` of 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Endpoint {
    pub at: Location,
    pub position: u32,
    pub among: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum DependenceKind {
    Flow,
    Anti,
    Output,
}

/// How a variable that every iteration writes is kept from making a dependence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Role {
    pub of: String,
    /// `private`, `last value`, or the name of a reduction.
    pub is: String,
}

/// Why something stays serial.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reason {
    /// Stable, such as `carried-dependence`.
    pub code: String,
    pub variable: Option<String>,
    pub at: Option<Location>,
    pub message: String,
    pub remedy: String,
}
