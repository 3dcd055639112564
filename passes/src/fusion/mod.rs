//! Fuses neighbouring sweeps, so that each plane of their arrays is used by all of them while it is in the cache.
//!
//! A *sweep* is a parallel loop over the planes of some arrays. The sweeps of a [`Chain`] take turns, a strip of
//! planes at a time, and each *lags* behind those before it by as many planes as their dependences need:
//!
//! ```text
//! do k: t(k) = u(k-1) + u(k+1)          do front
//! do k: u(k) = t(k)               =>      k = front:     t(k) = u(k-1) + u(k+1)
//!                                         k = front - 1: u(k) = t(k)
//! ```
//!
//! Only the bounds of the outermost loops change. `fuse-sweeps` does this for the blocks of threads and
//! `join-partitions` for those of ranks; they differ in what they do where two blocks meet.
//!
//! | Module | Does |
//! |---|---|
//! | `inline` | Brings together the sweeps of different procedures |
//! | `parts`, `search` | Find the runs of sweeps in a block, and move the assignments between them out of the way |
//! | `sweep` | Checks one loop |
//! | `chain` | Finds how far apart the dependences between sweeps reach, and what must be tested at run time |
//! | `strips` | Makes the fused loops |
//! | `rings` | Contracts a temporary array to a few of its planes |

mod chain;
mod inline;
mod parts;
mod rings;
mod search;
mod strips;
mod sweep;

pub use chain::Chain;
pub use search::{Fused, fuse_all};
pub use strips::{Span, copied, narrowed};
pub use sweep::Sweep;

use crate::distribution::as_partition;
use crate::threads::only_loop;
use pcc_dialects::ir::*;

/// Whether a result is the same, rounding aside, however the iterations are grouped into blocks.
pub fn is_plain_reduction(op: Combiner) -> bool {
    use Combiner::*;
    matches!(op, Sum | Product | Min | Max | And | Or | Eqv | Neqv | BitAnd | BitOr | BitXor)
}

/// The joined partition that a statement runs, if it chooses between one and the partitions as they were.
pub fn joined(stmt: &Stmt) -> Option<&Partition> {
    let StmtKind::If { then, .. } = &stmt.kind else { return None };
    let [only] = &then.stmts[..] else { return None };
    as_partition(only).filter(|it| is_joined(it))
}

pub fn is_joined(partition: &Partition) -> bool {
    only_loop(&partition.body).and_then(Stmt::loop_facts).is_some_and(|it| it.joins)
}
