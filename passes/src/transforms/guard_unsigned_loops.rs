//! Puts a loop over 64-bit unsigned values behind its own test, if its low end may be "negative".
//!
//! ```text
//! for (size_t i = from; i < n; i++)    =>    if (from < n)
//!                                              for (size_t i = from; i < n; i++)
//! ```
//!
//! Later passes count in signed arithmetic, in which a loop from `(size_t)-1` would have trips. The guard stays in
//! a group under the statement's own text, which is what gets printed unless the loop changes.

use crate::analysis::control::has_side_effects;
use crate::edits::Edits;
use crate::trips::has_trips;
use crate::{Options, Pass, make};
use pcc_dialects::ir::*;

pub const PASS: Pass = Pass {
    name: "guard-unsigned-loops",
    summary: "Tests a loop over 64-bit unsigned values for trips, if its low end may have wrapped round.",
    options: &[],
    run,
};

fn run(program: &mut Program, _: &Options) -> Result<(), SourceError> {
    let mut edits = Edits::default();
    for proc in program.procs.values().filter(|proc| !proc.flags.frozen) {
        search(program, &proc.body, &[], &mut edits);
    }
    edits.apply(program);
    Ok(())
}

/// `indices` are those of the loops around the block.
fn search(program: &Program, block: &Block, indices: &[VarId], edits: &mut Edits) {
    for stmt in &block.stmts {
        let mut inner = indices.to_vec();
        if let StmtKind::For(counted) = &stmt.kind {
            inner.push(counted.index);
            let index = Place::var(&program[counted.index]);
            let is_wide = index.ty == Type::Int { bytes: 8, signed: false };
            if let Some(test) = has_trips(counted).filter(|_| is_wide && may_wrap(counted, indices))
                && !has_side_effects(Node::Expr(&test))
            {
                let start =
                    (!counted.declares).then(|| make::assign(index, counted.first.clone(), stmt.location));
                edits.change(stmt, move |stmt| guard(stmt, test, start));
            }
        }
        stmt.blocks().into_iter().for_each(|block| search(program, block, &inner, edits));
    }
}

/// Whether a loop's low end is more than sums and products of small constants and these indices.
fn may_wrap(counted: &For, indices: &[VarId]) -> bool {
    let low = match counted.test {
        LoopTest::Lt | LoopTest::Le => &counted.first,
        LoopTest::Gt | LoopTest::Ge => &counted.limit,
        LoopTest::Ne | LoopTest::Counted => return false,
    };
    Node::Expr(low).any(&mut |node| match node {
        Node::Place(place) => !place.as_var().is_some_and(|var| indices.contains(&var)),
        Node::Expr(expr) => match &expr.kind {
            ExprKind::Load(_) => !matches!(expr.ty, Type::Int { signed: false, .. }),
            kind => !matches!(
                kind,
                ExprKind::Int(0..)
                    | ExprKind::Named { .. }
                    | ExprKind::Paren(_)
                    | ExprKind::Convert { .. }
                    | ExprKind::Binary(BinaryOp::Add | BinaryOp::Mul | BinaryOp::Div, ..)
            ),
        },
    })
}

/// `start` gives the index the value that a loop without trips leaves.
fn guard(stmt: &mut Stmt, test: Expr, start: Option<Stmt>) {
    let is_sealed = stmt.is_sealed();
    let guarded = make::branch(test, vec![stmt.clone()], Vec::from_iter(start), stmt.location);
    stmt.kind = StmtKind::Group(Block::of(vec![guarded]));
    if is_sealed {
        stmt.reseal();
    }
}
