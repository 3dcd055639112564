//! The `craft` dialect: data-parallel Fortran, whose directives are comments to any other compiler.

use super::*;

#[derive(Clone, Debug, PartialEq)]
pub enum CraftOp {
    /// Declares variables that all processors share. The arrays are aligned with one another.
    Shared {
        notation: Notation,
        layouts: Vec<Layout>,
    },
    /// The processors share the iterations of the nest that follows.
    DoShared {
        notation: Notation,
        /// Of the shared levels, from the outermost.
        indices: Vec<VarId>,
        /// An iteration runs where this element lies.
        on: Option<Place>,
        private: Vec<VarId>,
        reductions: Vec<VarId>,
    },
    /// Processor 0 runs the body, and then gives the others its values of the `copied` private variables.
    Master {
        copied: Vec<VarId>,
        body: Block,
    },
    /// One processor at a time runs the body.
    Critical(Block),
    Barrier,
    /// Loops that array syntax has replaced. They never run, and stay only so that the report can list them.
    Replaced(Block),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Notation {
    Craft,
    Hpf,
}
