//! How accesses move through memory, and which loops a back end therefore vectorizes. Their operations take far less
//! time than the cost model's.

use super::Analysis;
use super::effects::{Access, Subscript};
use super::symbolic::{Atom, Meaning, Symbols};
use super::verdict::Body;
use pcc_dialects::ir::{BinaryOp, Expr, ExprKind, LoopClass, Node, Stmt, StmtKind};

/// How many times faster than the cost model's operations a vector loop runs: four lanes, and two operations at a time.
pub const VECTOR_SPEEDUP: i64 = 8;

/// How an access moves through memory as one index grows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pace {
    Still,
    /// Consecutive elements share cache lines.
    Walks,
    Leaps,
}

/// The longest step, in bytes, that still makes good use of a cache line.
const LONGEST_WALK: u64 = 32;

pub fn pace(symbols: &Symbols, access: &Access, index: Atom) -> Pace {
    let is_unknown = |atom: &Atom| matches!(*symbols.meaning(*atom), Meaning::Local { within: Some(_), .. });
    let moves =
        |it: &&Subscript| symbols.locals(&it.at).iter().any(|atom| *atom == index || is_unknown(atom));
    let Some(moving) = access.address.subscripts().find(moves) else { return Pace::Still };
    let is_last = access.address.subscripts().last().is_some_and(|last| std::ptr::eq(last, moving));
    let factor = moving.at.split(index).0.as_constant().filter(|factor| *factor != 0);
    // A stride that is asked for at run time is usually one element, in the fastest dimension.
    let stride = moving.stride.as_constant().or(access.bytes.map(|it| it as i64).filter(|_| is_last));
    let step = factor.zip(stride).filter(|_| is_last || !access.address.follows());
    let is_short =
        step.is_some_and(|(factor, stride)| factor.saturating_mul(stride).unsigned_abs() <= LONGEST_WALK);
    if is_short { Pace::Walks } else { Pace::Leaps }
}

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
