//! What the passes of the MPI pipeline share: sections, families, and the plan for dividing a loop.

mod alone;
pub mod boxes;
mod called_loops;
mod families;
mod footprints;
pub mod nests;
mod openness;
mod plan;
mod results;
pub mod tiling;

pub use alone::{is_world_intrinsic, reachable, reason_to_run_alone};
pub use called_loops::CalledLoop;
pub use families::Families;
pub use footprints::Describer;
pub use openness::Openness;
pub use plan::{Plan, plan_loop, plan_owner, requirements, stores_pointers};

use pcc_dialects::ir::*;

pub fn as_dist(stmt: &Stmt) -> Option<&DistOp> {
    if let StmtKind::Dist(op) = &stmt.kind { Some(op) } else { None }
}

pub fn as_partition(stmt: &Stmt) -> Option<&Partition> {
    if let Some(DistOp::Partition(partition)) = as_dist(stmt) { Some(partition) } else { None }
}

/// What a partition or a task touches.
pub fn setup_of(stmt: &Stmt) -> Option<&Block> {
    as_partition(stmt).map(|it| &it.setup).or(stmt.as_task().map(|it| &it.setup))
}

pub fn as_footprint(stmt: &Stmt) -> Option<&Footprint> {
    if let Some(DistOp::Footprint(footprint)) = as_dist(stmt) { Some(footprint) } else { None }
}

pub fn is_written(footprint: &Footprint) -> bool {
    footprint.sections.iter().any(|section| section.effect != Effect::Read)
}

pub fn as_multi_io(stmt: &Stmt) -> Option<&MultiIo> {
    let StmtKind::Mpi(op) = &stmt.kind else { return None };
    if let MpiOp::MultiIo(io) = &**op { Some(io) } else { None }
}
