//! The `omp` dialect: teams of threads, and the work that they share.

use super::*;
use strum::{Display, EnumString};

/// An OpenMP construct, with the statements that it applies to.
#[derive(Clone, Debug, PartialEq)]
pub struct OmpOp {
    pub construct: Construct,
    pub clauses: Vec<Clause>,
    /// Empty for a construct that stands alone, and one [`For`] for a construct that applies to a loop.
    pub body: Block,
}

/// All but `Share` mean what the directive of that name does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "snake_case")]
pub enum Construct {
    Parallel,
    /// Divides any counted loop among the team, with no barrier after it. It is lowered to `For`, and to the
    /// code that its clauses need.
    Share,
    For,
    ParallelFor,
    Simd,
    Single,
    Master,
    Ordered,
    Task,
    Taskwait,
    Barrier,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Clause {
    /// Lowering lists as shared each variable that has no other clause.
    DefaultNone,
    Data(Sharing, Vec<VarId>),
    /// OpenMP's own reduction, which combines in any order.
    Reduction(Combiner, Vec<VarId>),
    /// The team has one thread unless this holds.
    If(Expr),
    Schedule(Schedule),
    Collapse(u32),
    Nowait,
    Ordered,
    NumThreads(Expr),
    Priority(Expr),
    Depend(Flow, Place),
    /// As `If`, but only speed depends on it. This and the clauses below are lowered before printing.
    Worth(Expr),
    /// Each thread has its own value of a scalar, and they are combined in the order of the threads. For
    /// [`Combiner::Induction`], each iteration adds `step`.
    Combine {
        op: Combiner,
        place: Place,
        step: Option<Expr>,
    },
    Buffer(Buffer),
    /// Threads own blocks of the loop, and follow one another through tiles of the loop inside it. Each
    /// iteration's tiles lie `skew` inner iterations behind those of the one before.
    Pipeline {
        skew: u32,
    },
}

/// A copy of an array on the heap for each thread, which the loop uses in the array's place.
#[derive(Clone, Debug, PartialEq)]
pub struct Buffer {
    /// The array, or a pointer to it.
    pub var: VarId,
    /// How many elements are used, from the first on; `None` for all that it is declared or allocated with.
    pub elements: Option<Expr>,
    /// Whether each copy starts with the array's values.
    pub copies_in: bool,
    /// How the copies go back into the array, if they do.
    pub result: Option<Combiner>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Sharing {
    Shared,
    Private,
    Firstprivate,
    Lastprivate,
    Copyin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Schedule {
    /// One block for each thread, in the order of the threads.
    Static,
    /// Iterations are dealt out in turn.
    Cyclic,
    /// Runs of iterations are dealt out in turn, long enough to fill a cache line with their results.
    Striped,
    Dynamic,
    /// Blocks in the opposite order, so that the first thread runs the last iteration. Only for `Share`.
    Reversed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Flow {
    In,
    Out,
    Inout,
}

impl Type {
    /// OpenMP's simple lock.
    pub fn lock() -> Self {
        Self::Record(RecordId::new("omp.lock"))
    }
}

/// The C function that compares the rows of pointer tables. The printer writes it into each unit that calls it.
pub const ROWS_APART: &str = "pcc_rows_apart";

impl Callee {
    /// Whether a [`Callee::Runtime`] of this name needs nothing of pcc's runtime: it is OpenMP's, or C's own.
    pub fn is_standard(name: &str) -> bool {
        name.starts_with("omp_") || name.starts_with("__builtin_") || name == ROWS_APART
    }
}

impl Stmt {
    pub fn as_omp(&self) -> Option<&OmpOp> {
        if let StmtKind::Omp(op) = &self.kind { Some(op) } else { None }
    }
}

impl Program {
    pub fn has_threads(&self) -> bool {
        self.any_stmt(&mut |stmt| stmt.as_omp().is_some())
    }
}
