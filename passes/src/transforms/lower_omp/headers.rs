//! Gives the loops under a directive headers that mean to OpenMP what they mean to C.
//!
//! ```text
//! for (i = 0; i != n; i++)              =>    for (i = 0; i < n; i++)
//! for (unsigned i = 0; i < wide; i++)   =>    for (unsigned i = 0; i < max(wide, 0); i++)
//! ```

use crate::analysis::control::constant;
use crate::analysis::symbolic::widened;
use crate::make::shifted;
use pcc_dialects::ir::*;

/// Rewrites the loops that a construct applies to.
pub fn make_canonical(op: &mut OmpOp) {
    let collapsed =
        op.clauses.iter().find_map(|it| if let Clause::Collapse(loops) = it { Some(*loops) } else { None });
    let mut block = &mut op.body;
    for _ in 0..collapsed.unwrap_or(1) {
        let [Stmt { kind: StmtKind::For(counted), .. }] = &mut block.stmts[..] else { return };
        // OpenMP has long had no `!=` in a loop's test.
        if counted.test == LoopTest::Ne {
            counted.test = if constant(&counted.step) > Some(0) { LoopTest::Lt } else { LoopTest::Gt };
        }
        clamp_limit(counted);
        block = &mut counted.body;
    }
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
