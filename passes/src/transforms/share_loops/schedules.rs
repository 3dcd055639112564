//! How much work a loop has, and the schedule that spreads it evenly.

use crate::analysis::control::constant;
use crate::analysis::effects::{Access, FrameKind};
use crate::analysis::symbolic::Poly;
use crate::analysis::unevenness::converges;
use crate::analysis::verdict::Body;
use crate::analysis::{Analysis, Role};
use crate::threads::Plan;
use crate::trips::may_be_extreme;
use pcc_dialects::ir::*;

/// A loop of at most this many iterations runs over components, and is as good as straight code.
const COMPONENTS: i64 = 8;

/// An estimate of the operations in all iterations.
pub fn total_work(an: &Analysis, body: &Body) -> Poly {
    let (symbols, each) = (&an.symbols, &body.iterations.each.work);
    let FrameKind::Loop { index, first, last, step } = &*body.iterations.frame else { return each.clone() };
    let trips = &symbols.op(BinaryOp::Div, last - first, step.unwrap_or(1).into()) + 1;
    &trips * &symbols.replace(each, *index, &symbols.op(BinaryOp::Div, first + last, 2.into()))
}

/// Whether an iteration runs a long loop of its own, in a callee or not.
pub fn has_inner_loop(body: &Body) -> bool {
    body.iterations.each.accesses.iter().any(is_in_inner_loop)
        || body.iterations.each.work.as_constant().is_none()
}

fn is_in_inner_loop(access: &Access) -> bool {
    access.context[1..].iter().any(|frame| {
        matches!(&**frame, FrameKind::Loop { first, last, .. }
            if (last - first).as_constant().is_none_or(|span| span.abs() >= COMPONENTS))
    })
}

/// The schedule for a loop, unless plain blocks are best or its plan has settled the matter.
pub fn schedule(an: &Analysis, stmt: &Stmt, body: &Body, plan: &Plan, cache_line: i64) -> Option<Schedule> {
    if plan.needs_blocks() || plan.clauses.contains(&Clause::Collapse(2)) {
        return None;
    }
    let index = body.iterations.index;
    // Threads that keep writing neighbouring elements would pass each cache line back and forth.
    let is_beside_next = |write: &Access| {
        let step = write.address.subscripts().map(|it| &it.stride * &it.at.split(index).0).sum::<Poly>();
        !write.address.follows() && step.as_constant().is_some_and(|bytes| bytes.abs() < cache_line)
    };
    let shared = body.groups.iter().filter(|it| matches!(it.role, Role::Independent { .. }));
    let shares_lines = shared.flat_map(|it| it.writes()).any(|it| is_in_inner_loop(it) && is_beside_next(it));
    let in_turns = if shares_lines { Schedule::Striped } else { Schedule::Cyclic };
    if an.follows_index(&body.iterations.each.work, index) {
        return Some(in_turns);
    }
    // Sums repeat from run to run only if each thread gets the same iterations.
    let is_combined =
        |it: &Clause| matches!(it, Clause::Combine { .. } | Clause::Buffer(Buffer { result: Some(_), .. }));
    let is_free = !shares_lines && !plan.clauses.iter().any(is_combined);
    let is_long = stmt.blocks()[0].stmts.iter().any(|it| it.loop_facts().is_some() && !converges(it));
    an.has_unforeseen_work(stmt).then_some(if is_free && is_long { Schedule::Dynamic } else { in_turns })
}

/// Whether a loop counts down and may as well count up. Each thread then gets the indices that it has in the
/// loops around, whose data is in its cache. After a failed test, or for a last value, the order matters.
pub fn should_turn(counted: &For, plan: &Plan) -> bool {
    let is_bound_to_order = |it: &Clause| matches!(it, Clause::If(_) | Clause::Data(Sharing::Lastprivate, _));
    constant(&counted.step) == Some(-1)
        && matches!(counted.test, LoopTest::Counted | LoopTest::Ge | LoopTest::Gt)
        && matches!(counted.first.ty, Type::Int { signed: true, .. })
        && counted.limit.ty == counted.first.ty
        && !(counted.test == LoopTest::Gt && may_be_extreme(&counted.limit))
        && !plan.needs_blocks()
        && !plan.team.iter().chain(&plan.clauses).any(is_bound_to_order)
}
