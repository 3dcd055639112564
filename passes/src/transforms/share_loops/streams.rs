//! Recognises the loops that a back end vectorizes. Their operations take far less time than the cost model's.

use crate::analysis::Analysis;
use crate::analysis::effects::Access;
use crate::analysis::verdict::Body;
use crate::locality::{Pace, VECTOR_SPEEDUP, pace};
use pcc_dialects::ir::*;

/// How many times faster than estimated a loop runs on one thread.
pub fn speedup(an: &Analysis, stmt: &Stmt, body: &Body) -> i64 {
    let mut is_straight = true;
    stmt.walk(&mut |inner| {
        is_straight &= match &inner.kind {
            StmtKind::For(it) => it.facts.verdict.as_ref().is_some_and(|it| {
                it.class == LoopClass::Parallel && it.roles.iter().all(|role| role.is == "private")
            }),
            StmtKind::Assign(_) | StmtKind::Declare(_) | StmtKind::Inert(_) | StmtKind::Group(_) => true,
            _ => false,
        };
        inner.walk_nodes(&mut |node| is_straight &= !matches!(node, Node::Expr(it) if is_slow(it)));
    });
    let leaps =
        |it: &Access| it.indices().last().is_some_and(|index| pace(&an.symbols, it, index) == Pace::Leaps);
    if is_straight && !body.iterations.each.accesses.iter().any(leaps) { VECTOR_SPEEDUP } else { 1 }
}

fn is_slow(expr: &Expr) -> bool {
    use BinaryOp::*;
    matches!(expr.kind, ExprKind::Call(_) | ExprKind::Intrinsic(_) | ExprKind::Binary(Div | Rem | Pow, ..))
}
