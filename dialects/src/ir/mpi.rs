//! The `mpi` dialect: communication between ranks.

use super::*;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq)]
pub enum MpiOp {
    /// Starts the run. With a reason, rank 0 runs the whole program alone.
    Init {
        alone: Option<Reason>,
    },
    /// Combines the ranks' values of a scalar, or of `count` elements that start at `place`, in rank order.
    Allreduce {
        op: Combiner,
        place: Place,
        count: Option<Expr>,
    },
    /// Gives every rank rank 0's value.
    Bcast(Place),
    /// Gives every rank rank 0's state of the Fortran random number generator.
    BcastSeed,
    Barrier,
    /// In a partition's setup: every rank fetches all that the whole loop touches.
    Broadcast,
    /// Gathers all distributed data on rank 0, and drops the other ranks' copies.
    Recall,
    /// Runs on rank 0 only. `calls_parallel` says that it calls procedures which would otherwise communicate.
    OnRoot {
        body: Block,
        calls_parallel: bool,
    },
    /// Lists the next part of a `MultiIo`: a Fortran variable or value, or a C address with a size and a count.
    IoItem {
        data: Operand,
        extent: Option<[Expr; 2]>,
        /// The family of storage that may be distributed.
        family: Option<u32>,
    },
    /// Ends a Fortran record among the parts of a `MultiIo`.
    EndRecord,
    MultiIo(MultiIo),
    Direct(DirectOp),
}

/// Tries to read or write the parts listed before it, with each rank moving its own bytes.
#[derive(Clone, Debug, PartialEq)]
pub struct MultiIo {
    pub reads: bool,
    /// The families that it may leave distributed.
    pub families: Vec<u32>,
    /// Set to whether it did the transfer. If not, it has had no effect.
    pub done: Place,
    /// A Fortran unit or a C stream.
    pub file: Expr,
    /// The value of `pos=` or `rec=`.
    pub position: Option<Expr>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display, strum::EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Combiner {
    Sum,
    Product,
    Min,
    Max,
    And,
    Or,
    Eqv,
    Neqv,
    BitAnd,
    BitOr,
    BitXor,
    /// The value of the rank that won the `Min` or `Max` before it: the location of an extreme.
    With,
    /// The value of the rank that ran the last iteration.
    Last,
    /// In a pipelined loop, a value that each rank takes over from the one before it.
    Carry,
    /// Not combined but computed: each iteration adds `count` to it.
    Induction,
    /// `m = m < x ? m : x` and its twin, which take a NaN and drop it at the next value, with all before it.
    ForgetfulMin,
    ForgetfulMax,
    /// A flag: in the blocks where it is set, the result after it forgets the blocks before.
    Restart,
    /// Every block's changes to an array, of which no two blocks write the same element.
    Merge,
}

/// One transfer of an array, as the distribution predicts it. The directory decides what really moves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transfer {
    pub kind: TransferKind,
    /// The distributed dimension, counted from 1 in source order.
    pub dim: Option<u32>,
    pub direction: Option<Direction>,
    /// The number of planes in a halo.
    pub width: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum TransferKind {
    /// Planes at the edges of blocks, by isend and irecv.
    Halo,
    /// A part that one rank holds and all need.
    Bcast,
    /// Every block to every rank.
    Allgatherv,
    /// Every block to rank 0.
    Gatherv,
    /// From one distributed dimension to another.
    Alltoallv,
}

/// The neighbour that a halo comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Direction {
    Left,
    Right,
}
