//! What the passes of the OpenMP pipeline share: the read-only plan for sharing a loop among threads.
//!
//! - `usage` finds the variables that code names, which is what OpenMP's clauses go by.
//! - `data` gives each variable that a loop writes a clause, and `per_thread` serves those that callees name.
//! - `extents` bounds a loop's accesses, and `overlap` makes run-time tests of those bounds.
//! - `plan` puts them together.
//! - `slices` compares different loops, for the passes that reorder them or let them overlap.

mod buffers;
mod data;
mod extents;
mod interiors;
pub mod overlap;
pub mod per_thread;
mod plan;
pub mod slices;
mod state;
pub mod usage;

pub use buffers::elements_reached;
pub use plan::{Plan, Planner};
pub use state::thread_state;

use crate::make;
use itertools::Itertools;
use pcc_dialects::ir::*;

/// The construct that a statement is, if it is this one.
pub fn as_construct(stmt: &Stmt, construct: Construct) -> Option<&OmpOp> {
    stmt.as_omp().filter(|op| op.construct == construct)
}

pub fn as_counted(stmt: &Stmt) -> Option<&For> {
    if let StmtKind::For(counted) = &stmt.kind { Some(counted) } else { None }
}

/// Whether a statement starts a team or shares work, in its own text.
pub fn has_threads(stmt: &Stmt) -> bool {
    stmt.any(&mut |inner| matches!(inner.kind, StmtKind::Omp(_) | StmtKind::Task(_)))
}

/// The loop that is all of a block, but for statements that do nothing.
pub fn only_loop(block: &Block) -> Option<&Stmt> {
    let active = block.stmts.iter().filter(|it| !matches!(it.kind, StmtKind::Inert(_)));
    active.exactly_one().ok().filter(|it| as_counted(it).is_some())
}

/// The variables that clauses give this sharing.
pub fn listed(clauses: &[Clause], sharing: Sharing) -> impl Iterator<Item = VarId> {
    let lists = clauses.iter().filter_map(move |clause| match clause {
        Clause::Data(it, vars) if *it == sharing => Some(vars),
        _ => None,
    });
    lists.flatten().copied()
}

/// The variables of which clauses give each thread its own.
pub fn privatized(clauses: &[Clause]) -> impl Iterator<Item = VarId> {
    clauses.iter().flat_map(|clause| match clause {
        Clause::Data(Sharing::Private | Sharing::Firstprivate | Sharing::Lastprivate, vars)
        | Clause::Reduction(_, vars) => vars.clone(),
        Clause::Combine { op: Combiner::Induction, place, .. } => place.as_var().into_iter().collect(),
        _ => vec![],
    })
}

/// Adds variables to the clause for a sharing.
pub fn list(clauses: &mut Vec<Clause>, sharing: Sharing, vars: impl IntoIterator<Item = VarId>) {
    for var in vars {
        let existing = clauses.iter_mut().find_map(|clause| match clause {
            Clause::Data(it, vars) if *it == sharing => Some(vars),
            _ => None,
        });
        match existing {
            Some(vars) => vars.extend((!vars.contains(&var)).then_some(var)),
            None => clauses.push(Clause::Data(sharing, vec![var])),
        }
    }
}

pub fn barrier(at: Location) -> Stmt {
    make::omp(Construct::Barrier, vec![], vec![], at)
}

pub fn is_barrier(stmt: &Stmt) -> bool {
    as_construct(stmt, Construct::Barrier).is_some()
}

pub fn team_size() -> Expr {
    standard_call("omp_get_num_threads", [], Type::I32)
}

/// A call of OpenMP's library, or of a function that is built into C compilers.
pub fn standard_call(name: &str, values: impl IntoIterator<Item = Operand>, ty: Type) -> Expr {
    let call = Call { callee: Callee::Runtime(name.into()), args: make::args(values) };
    Expr::new(ExprKind::Call(Box::new(call)), ty)
}

/// Whether a node calls pcc's own runtime, which threads must not do and an OpenMP program does not have.
pub fn needs_runtime(node: Node, language: Language) -> bool {
    node.any(&mut |node| match node {
        Node::Expr(Expr { kind: ExprKind::Call(call), .. }) => {
            matches!(call.callee, Callee::Runtime(name) if !Callee::is_standard(&name))
        }
        Node::Expr(Expr { kind: ExprKind::Inquiry(Inquiry::Stride(_) | Inquiry::Bytes, _), .. }) => {
            language.is_fortran()
        }
        _ => false,
    })
}
