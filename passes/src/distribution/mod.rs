//! What the passes of the MPI pipeline share: sections, families, and the plan for dividing a loop.

mod alone;
mod boundaries;
pub mod boxes;
mod called_loops;
pub mod estimates;
mod families;
mod footprints;
pub mod nests;
mod openness;
mod plan;
pub mod ranges;
mod results;
pub mod sizes;
pub mod tiling;

pub use alone::{is_world_intrinsic, reachable, reason_to_run_alone};
pub use boundaries::separable;
pub use called_loops::CalledLoop;
pub use families::Families;
pub use footprints::Describer;
pub use openness::Openness;
pub use plan::{Plan, plan_loop, plan_owner, requirements, stores_pointers};

use crate::make;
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

pub fn as_mpi(stmt: &Stmt) -> Option<&MpiOp> {
    if let StmtKind::Mpi(op) = &stmt.kind { Some(op) } else { None }
}

pub fn as_multi_io(stmt: &Stmt) -> Option<&MultiIo> {
    if let Some(MpiOp::MultiIo(io)) = as_mpi(stmt) { Some(io) } else { None }
}

/// Asks the runtime whether the ranks hold plain blocks of a template, and each would get `least` of so many planes.
pub fn in_slabs(program: &Program, template: TemplateId, planes: Expr, least: Expr) -> Option<Expr> {
    let number = Expr::int(program.templates.get_index_of(&template)? as i64 + 1);
    Some(make::runtime_call("in_slabs", [number, planes, least].map(Operand::Value), Type::LOGICAL))
}

/// That tests of addresses hold on all ranks, which lay out their storage differently but must take the same way.
pub fn everywhere(tests: Vec<Expr>) -> Option<Expr> {
    let all = make::joined(BinaryOp::And, tests)?;
    Some(make::runtime_call("everywhere", [Operand::Value(all)], Type::LOGICAL))
}

/// Whether a condition is that of a version, with such tests.
fn asks_everywhere(condition: &Expr) -> bool {
    Node::Expr(condition).any(&mut |node| {
        matches!(node, Node::Expr(Expr { kind: ExprKind::Call(call), .. })
            if matches!(call.callee, Callee::Runtime(name) if name == "pcc_everywhere"))
    })
}
