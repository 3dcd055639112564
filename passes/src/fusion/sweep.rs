//! Checks that one loop can run a strip at a time, between strips of other loops.

use super::parts::Member;
use crate::analysis::effects::{Access, FrameKind, Iterations};
use crate::analysis::streams::{Pace, pace};
use crate::analysis::symbolic::{Poly, Symbols};
use crate::analysis::{Analysis, Group, Role};
use crate::locality::nest::is_idle;
use crate::locality::sites::{is_undone, last_index};
use crate::make::widened;
use crate::threads::as_counted;
use itertools::Itertools;
use pcc_dialects::ir::*;

pub struct Sweep<'p> {
    pub member: Member<'p>,
    pub counted: &'p For,
    pub iterations: Iterations,
    /// The first and the last index, as values and as 64-bit expressions.
    pub range: [Poly; 2],
    pub ends: [Expr; 2],
    /// The accesses to what it only reads, and to the arrays of which each iteration writes a part.
    pub shared: Vec<Access>,
    /// Those to what each iteration sets for itself. Other sweeps may use it in the same way.
    pub scratch: Vec<Access>,
    /// Those to what no other sweep may touch, such as a sum.
    pub exclusive: Vec<Access>,
}

impl<'p> Sweep<'p> {
    /// Unless it `is_forced`, the loop must also be one that memory holds back.
    pub fn of(an: &Analysis<'p>, proc: &'p Proc, member: Member<'p>, is_forced: bool) -> Option<Self> {
        let (stmt, counted) = (member.stmt, as_counted(member.stmt)?);
        (can_be_copied(an, stmt) && an.program[counted.index].ty.is_integer()).then_some(())?;
        let judgement = an.judge(proc, stmt);
        let body = judgement.body.filter(|it| it.switches.is_empty() && it.exceptions().is_empty())?;
        let FrameKind::Loop { first, last, step: Some(1), .. } = &*body.iterations.frame else { return None };
        let is_index_used =
            !counted.declares && an.is_live_after(proc, stmt, &an.points_to.var(counted.index));
        (judgement.verdict.class == LoopClass::Parallel && !is_index_used).then_some(())?;

        let (mut shared, mut scratch, mut exclusive) = (vec![], vec![], vec![]);
        for group in body.groups {
            let holds_numbers = |it: &Group| it.writes().all(|it| it.ty.is_arithmetic());
            match &group.role {
                Role::ReadOnly | Role::Independent { .. } if holds_numbers(&group) => &mut shared,
                Role::Private { .. } if an.outlives(proc, stmt, &group) => return None,
                Role::Private { copied_in, .. } if copied_in.is_empty() => &mut scratch,
                Role::Private { .. } | Role::Reduction(_) => &mut exclusive,
                _ => return None,
            }
            .extend(group.accesses);
        }
        let (range, ends) =
            ([first.clone(), last.clone()], [widened(counted.first.clone()), last_index(counted)?]);
        let sweep =
            Self { member, counted, iterations: body.iterations, range, ends, shared, scratch, exclusive };
        (is_forced || sweep.streams(an)).then_some(sweep)
    }

    /// Whether it passes once through its arrays, in the order of memory and with the same work for each plane.
    /// Products, recurrences and transposes gain more from `restructure-nests`, which needs their loops whole.
    fn streams(&self, an: &Analysis) -> bool {
        let symbols = &an.symbols;
        let uses = |access: &Access, index| {
            access.address.subscripts().any(|it| symbols.locals(&it.at).contains(&index))
        };
        let is_streamed = |access: &Access| {
            let mut long_loops = access.context.iter().filter_map(|frame| match &**frame {
                FrameKind::Loop { index, first, last, .. } => {
                    (last - first).as_constant().is_none_or(|it| it >= LEAST_TRIPS).then_some(*index)
                }
                _ => None,
            });
            // A coefficient for each row or column is no reuse worth having.
            let is_small = !access.writes && access.indices().filter(|it| uses(access, *it)).count() <= 1;
            !leaps(symbols, access) && (is_small || long_loops.all(|index| uses(access, index)))
        };
        let mut is_parallel = true;
        self.member.stmt.walk(&mut |inner| {
            let verdict = inner.loop_facts().and_then(|it| it.verdict.as_ref());
            is_parallel &= verdict.is_none_or(|it| it.class == LoopClass::Parallel);
        });
        is_parallel
            && !self.iterations.each.work.atoms().contains(&self.iterations.index)
            && self.shared.iter().all(is_streamed)
    }
}

/// Whether the innermost loop around an access takes it to another cache line on each trip.
fn leaps(symbols: &Symbols, access: &Access) -> bool {
    let (mut outer, mut in_row) = (access.indices().collect_vec(), access.clone());
    let Some(innermost) = outer.pop() else { return false };
    for subscript in in_row.address.subscripts_mut() {
        subscript.at =
            outer.iter().fold(subscript.at.clone(), |at, index| symbols.replace(&at, *index, &0.into()));
    }
    pace(symbols, &in_row, innermost) == Pace::Leaps
}

/// A loop with fewer trips runs over the components of a cell, and not over cells.
const LEAST_TRIPS: i64 = 16;

/// Whether a loop has no label, name or static variable that a second copy of it would repeat.
pub fn can_be_copied(an: &Analysis, root: &Stmt) -> bool {
    let mut is_plain = true;
    root.walk(&mut |stmt| {
        is_plain &= match &stmt.kind {
            StmtKind::For(it) => it.name.is_none() && is_undone(stmt),
            StmtKind::Declare(all) => all.iter().all(|it| an.program[it.var].storage == Storage::Automatic),
            StmtKind::Scope(it) => it.open.is_empty() && it.name.is_none(),
            StmtKind::Assign(_) | StmtKind::Eval(_) | StmtKind::If { .. } | StmtKind::Group(_) => true,
            _ => is_idle(stmt),
        };
        stmt.walk_nodes(&mut |node| {
            is_plain &= !matches!(node, Node::Expr(Expr { kind: ExprKind::Opaque(_), .. }))
        });
    });
    is_plain
}
