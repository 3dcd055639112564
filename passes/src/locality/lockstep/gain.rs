//! Predicts whether lockstep is faster. It is if it vectorizes inner loops that were *slow*, and gives up little in
//! those that walked along memory.

use super::steps::{Step, Variation, walk};
use crate::analysis::control::constant;
use crate::threads::as_counted;
use pcc_dialects::ir::*;

/// With fewer trips the outer loop fills no vector, and a slow one does not pay for the lanes' copies.
pub const LEAST_TRIPS: i64 = 8;
/// What an access in a slow loop gains makes up for this many that come to leap.
const LEAPS_AN_ACCESS: usize = 2;

/// A quick test, before anything is analysed.
pub fn may_pay(outer: &For, body: &[Stmt]) -> bool {
    let is_slow = |stmt: &Stmt| stmt.blocks().last().is_some_and(|body| is_slow(stmt, &body.stmts));
    body.iter().any(|stmt| stmt.any(&mut { is_slow })) && !is_short(outer)
}

pub fn pays(variation: &Variation, steps: &[Step]) -> bool {
    let (mut gained, mut deepest_gain, mut leaps, mut deepest_leap) = (0, 0, 0, 0);
    let mut gathered = vec![];
    walk(steps, 0, &mut |step, depth| match step {
        Step::Control(header, blocks) if header.loop_facts().is_some() => {
            let trip = blocks.last().map_or(&[][..], |it| it);
            gathered = variation.gathered(trip);
            let [Step::Lanes(stmts) | Step::Others(_, stmts)] =
                trip.iter().filter(|it| !matches!(it, Step::Once(_))).collect::<Vec<_>>()[..]
            else {
                return;
            };
            let places = numbers(stmts);
            let vectorizes = stmts.iter().all(|it| matches!(it.kind, StmtKind::Assign(_)))
                && places.iter().all(|it| !variation.leaps(it) || gathered.contains(it));
            if vectorizes && is_slow(header, stmts) {
                (gained, deepest_gain) = (gained + places.len(), deepest_gain.max(depth + 1));
            }
        }
        Step::Lanes(stmts) | Step::Others(_, stmts) if depth > 0 => {
            let count =
                numbers(stmts).iter().filter(|it| variation.leaps(it) && !gathered.contains(it)).count();
            (leaps, deepest_leap) = (leaps + count, deepest_leap.max(if count > 0 { depth } else { 0 }));
        }
        _ => {}
    });
    gained > 0 && leaps <= LEAPS_AN_ACCESS * gained && deepest_leap <= deepest_gain
}

/// Whether an innermost loop computes with reals, and has a recurrence, an odd step, or a sum of quotients.
fn is_slow(header: &Stmt, body: &[Stmt]) -> bool {
    let Some(facts) = header.loop_facts() else { return false };
    let (mut computes, mut divides, mut is_innermost) = (false, false, true);
    for stmt in body {
        stmt.walk(&mut |inner| {
            is_innermost &= inner.loop_facts().is_none();
            inner.walk_nodes(&mut |node| {
                if let Node::Expr(Expr { kind: ExprKind::Binary(op, ..), ty }) = node
                    && ty.is_floating()
                {
                    (computes, divides) = (true, divides || *op == BinaryOp::Div);
                }
            });
        });
    }
    let verdict = facts.verdict.as_ref().filter(|it| it.class == LoopClass::Parallel);
    let sums = verdict.is_some_and(|it| it.roles.iter().any(|it| it.is == Combiner::Sum.to_string()));
    let counted = as_counted(header);
    let is_dense = verdict.is_some() && counted.is_some_and(|it| matches!(constant(&it.step), Some(1 | -1)));
    is_innermost && computes && !counted.is_some_and(is_short) && (!is_dense || (sums && divides))
}

fn is_short(counted: &For) -> bool {
    let ends = constant(&counted.first).zip(constant(&counted.limit));
    ends.is_some_and(|(first, limit)| limit.abs_diff(first) < LEAST_TRIPS as u64)
}

/// The numbers that statements read and write, other than integer variables.
fn numbers(stmts: &[Stmt]) -> Vec<&Place> {
    let mut found = vec![];
    for stmt in stmts {
        stmt.walk(&mut |inner| {
            inner.walk_nodes(&mut |node| match node {
                Node::Place(it)
                    if it.ty.is_floating() || (it.ty.is_arithmetic() && it.as_var().is_none()) =>
                {
                    found.push(it)
                }
                _ => {}
            })
        });
    }
    found
}
