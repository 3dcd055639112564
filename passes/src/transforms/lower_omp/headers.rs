//! Gives the loops under a directive headers that mean to OpenMP what they mean to the serial program.
//!
//! ```text
//! for (i = 0; i != n; i++)              =>    for (i = 0; i < n; i++)
//! for (unsigned i = 0; i < wide; i++)   =>    for (unsigned i = 0; i < max(wide, 0); i++)
//! ```

use super::Lowering;
use crate::analysis::control::constant;
use crate::make::shifted;
use crate::make::widened;
use itertools::Itertools;
use pcc_dialects::ir::*;

/// A step up to this size overshoots only in a loop that all but overflows anyway.
pub const SMALL: i64 = 1 << 12;

/// Visits the loops that a construct with these clauses applies to, from `outermost` on.
pub fn each_header(mut outermost: &mut [Stmt], clauses: &[Clause], visit: &mut dyn FnMut(&mut For)) {
    let collapsed =
        clauses.iter().find_map(|it| if let Clause::Collapse(loops) = it { Some(*loops) } else { None });
    for _ in 0..collapsed.unwrap_or(1) {
        let [Stmt { kind: StmtKind::For(counted), .. }] = outermost else { return };
        visit(counted);
        outermost = &mut counted.body.stmts;
    }
}

pub fn make_canonical(op: &mut OmpOp) {
    each_header(&mut op.body.stmts, &op.clauses, &mut |counted| {
        // OpenMP has long had no `!=` in a loop's test.
        if counted.test == LoopTest::Ne {
            counted.test = if constant(&counted.step) > Some(0) { LoopTest::Lt } else { LoopTest::Gt };
        }
        clamp_limit(counted);
    });
}

impl Lowering<'_> {
    /// Takes out of the headers each bound that calls a function twice, and gives the statements that compute them.
    /// gfortran would put the common call between the directive and its loop, and then crash.
    pub(super) fn hold_repeats(
        &mut self,
        outermost: &mut [Stmt],
        clauses: &[Clause],
        at: Location,
    ) -> Vec<Stmt> {
        let mut stmts = vec![];
        if self.proc.language.is_fortran() {
            each_header(outermost, clauses, &mut |For { first, limit, step, .. }| {
                for bound in [first, limit, step].into_iter().filter(|it| repeats_call(it)) {
                    *bound = self.held(&format!("header{}", stmts.len() + 1), bound.clone(), &mut stmts, at);
                }
            });
        }
        stmts
    }
}

fn repeats_call(bound: &Expr) -> bool {
    use BinaryOp::{Add, Div, Mul, Sub};
    let mut calls = vec![];
    Node::Expr(bound).walk(&mut |node| match node {
        Node::Expr(Expr { kind: ExprKind::Binary(Add | Sub | Mul | Div, ..), .. }) | Node::Place(_) => {}
        Node::Expr(Expr { kind: ExprKind::Load(_) | ExprKind::Paren(_), .. }) => {}
        Node::Expr(other) => calls.extend(constant(other).is_none().then_some(other)),
    });
    !calls.into_iter().all_unique()
}

/// OpenMP converts the limit to the type of the index. One that allows no trip may be beyond that type.
fn clamp_limit(counted: &mut For) {
    let (Type::Int { bytes: own, .. }, Type::Int { bytes: wide, signed: true }) =
        (&counted.first.ty, &counted.limit.ty)
    else {
        return;
    };
    if wide <= own || constant(&counted.limit).is_some_and(|it| (0..=i32::MAX.into()).contains(&it)) {
        return;
    }
    let (test, op, beyond) = match counted.test {
        LoopTest::Lt => (LoopTest::Lt, BinaryOp::Max, 0),
        LoopTest::Le => (LoopTest::Lt, BinaryOp::Max, 1),
        LoopTest::Gt => (LoopTest::Gt, BinaryOp::Min, 0),
        LoopTest::Ge => (LoopTest::Gt, BinaryOp::Min, -1),
        LoopTest::Counted | LoopTest::Ne => return,
    };
    counted.limit = Expr::binary(op, shifted(counted.limit.clone(), beyond), widened(counted.first.clone()));
    counted.test = test;
}

/// Whether the limit plus the step, from which OpenMP counts the trips, may be beyond a narrow index.
pub fn may_overshoot(For { first, limit, step, .. }: &For) -> bool {
    let is_small = |value: &Expr| constant(value).is_some_and(|it| it.abs() <= SMALL);
    matches!(first.ty, Type::Int { bytes: ..=4, .. })
        && !is_small(step)
        && !(is_small(first) && is_small(limit))
}

/// Makes the limit of a loop that has trips the index of the last.
pub fn tighten(counted: &mut For) {
    let (test, inward) = match counted.test {
        LoopTest::Lt => (LoopTest::Le, -1),
        LoopTest::Gt => (LoopTest::Ge, 1),
        inclusive => (inclusive, 0),
    };
    let end = shifted(widened(counted.limit.clone()), inward);
    let span = Expr::binary(BinaryOp::Sub, end.clone(), widened(counted.first.clone()));
    let left_over = Expr::binary(BinaryOp::Rem, span, widened(counted.step.clone()));
    (counted.test, counted.limit) = (test, Expr::binary(BinaryOp::Sub, end, left_over));
}
