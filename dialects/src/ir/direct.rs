//! Communication that is worked out at compile time, so that plain MPI calls can do it.
//!
//! An array is a row of *planes*, each of which one rank owns and always keeps valid. These operations only add to
//! the partitions and needs that they stand in, so a program can still be lowered to the runtime.

use super::*;

#[derive(Clone, Debug, PartialEq)]
pub enum DirectOp {
    /// What still needs the runtime, and why. With no obstacle, the program is self-contained.
    Resolution {
        obstacles: Vec<Reason>,
    },
    /// Marks a partition, at the start of its setup, or the next part of a need, as served by direct operations.
    ///
    /// Iteration `i` runs on the owner of cell `i + shift` of the blocks with this number, and owner code on the
    /// owner of `cell`. Blocks 0 are cut anew for each loop.
    Resolved {
        blocks: u32,
        shift: i64,
        cell: Option<Expr>,
    },
    /// If these two are the same array, every rank runs the whole loop.
    Distinct(Operand, Operand),
    Planes(Box<Planes>),
    /// The storage that the next statement allocates or registers is asked for its size later.
    Measure,
}

/// Something that is done with a box of an array. It follows the footprint that it is for, and has its guard.
#[derive(Clone, Debug, PartialEq)]
pub struct Planes {
    pub action: PlaneAction,
    /// The array's name for people.
    pub name: Name,
    pub family: u32,
    /// Plane `p`, counted from 0, lies at cell `p + origin` of these blocks.
    pub blocks: u32,
    /// It is skipped unless the family has had a [`PlaneAction::Change`] since it last ran.
    pub if_changed: bool,
    pub base: Operand,
    pub origin: Expr,
    /// The size of the whole array; `None` if it was measured.
    pub bytes: Option<Expr>,
    /// Up to three ranges, each of which selects within one step of the one before. The first selects planes by
    /// their cells. One that moves does so with the cell of the iteration.
    pub axes: Vec<Axis>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum PlaneAction {
    /// Each rank fetches the planes around its block.
    Halo,
    /// Every rank fetches the box.
    Allgather,
    /// Rank 0 fetches the box.
    Gather,
    /// Each rank fetches its block of an inner axis, from every plane.
    Transpose,
    /// The reverse of `Transpose`, after a loop that wrote the box.
    Restore,
    /// The box is about to be touched for the first time.
    Claim,
    /// The loop writes the family. The size of its planes is noted, for code that cannot name it.
    Change,
}

/// The module of the routines that plain MPI source calls. The unit that provides it holds their state, in C too.
pub const SUPPORT_MODULE: &str = "spmd_support";

impl Callee {
    /// Whether a name is one that the support code of plain MPI source makes visible.
    pub fn is_support(name: &str) -> bool {
        name.starts_with("spmd_") || name.starts_with("MPI_")
    }
}
