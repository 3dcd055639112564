//! Moves calls out of Fortran statements that only rank 0 will run, and clock readings out of expressions.
//!
//! ```text
//! write (u, *) norm(a), second()    =>    t1 = norm(a); t2 = second(); write (u, *) t1, t2
//! ```
//!
//! All ranks can then run `norm`, and rank 0 can read the clock for them.

use crate::analysis::{Analysis, is_plain_print};
use crate::distribution::is_world_intrinsic;
use crate::edits::Edits;
use crate::{Options, Pass, make};
use pcc_dialects::ir::*;

pub const PASS: Pass = Pass {
    name: "isolate-effects",
    summary: "Gives function calls in Fortran I/O lists, and clock readings in expressions, statements of their own.",
    options: &[],
    run,
};

fn run(program: &mut Program, _: &Options) -> Result<(), SourceError> {
    if !program.procs.values().any(|proc| proc.language.is_fortran()) {
        return Ok(());
    }
    let (an, mut edits) = (Analysis::new(program)?, Edits::default());
    for proc in program.procs.values().filter(|proc| proc.language.is_fortran() && !proc.flags.frozen) {
        proc.body.walk(&mut |stmt| isolate(&an, proc, stmt, &mut edits));
    }
    drop(an);
    edits.apply(program);
    Ok(())
}

fn isolate(an: &Analysis, proc: &Proc, stmt: &Stmt, edits: &mut Edits) {
    let on_root = matches!(&stmt.kind, StmtKind::Io(io) if !io.is_internal() && !is_plain_print(io));
    let must_move = |call: &Expr| match &call.kind {
        ExprKind::Call(_) if call.ty.is_arithmetic() => is_world_intrinsic(an, call) || on_root,
        _ => false,
    };
    if !stmt.any_node(&mut |node| matches!(node, Node::Expr(it) if must_move(it))) {
        return;
    }
    let (mut changed, mut moved) = (stmt.clone(), vec![]);
    let mut visit = |node: NodeMut| {
        hoist(node, &must_move, &mut |call| {
            let held = edits.variable(proc, &format!("value{}", moved.len() + 1), &call.ty);
            moved.push(make::assign(held.clone(), std::mem::replace(call, held.load()), stmt.location));
        })
    };
    match &mut changed.kind {
        // What an implied loop or a READ evaluates may depend on the statement itself.
        StmtKind::Io(io) if io.verb == IoVerb::Write => {
            io.items
                .iter_mut()
                .filter(|item| matches!(item, IoItem::Single(_)))
                .for_each(|item| item.parts_mut(&mut visit));
        }
        StmtKind::Assign(Assign { value, .. }) if must_move(value) => return,
        StmtKind::Assign(_) | StmtKind::Eval(_) | StmtKind::If { .. } | StmtKind::Switch(_) => {
            changed.parts_mut(&mut visit)
        }
        _ => return,
    }
    edits.before(stmt, moved);
    edits.change(stmt, move |stmt| {
        changed
            .blocks_mut()
            .into_iter()
            .zip(stmt.blocks_mut())
            .for_each(|(stale, edited)| std::mem::swap(stale, edited));
        *stmt = changed;
    });
}

fn hoist(node: NodeMut, must_move: &dyn Fn(&Expr) -> bool, take: &mut dyn FnMut(&mut Expr)) {
    match node {
        NodeMut::Expr(Expr { kind: ExprKind::Opaque(_) | ExprKind::Named { .. }, .. }) => {}
        NodeMut::Expr(expr) => {
            NodeMut::Expr(expr).parts(&mut |part| hoist(part, must_move, take));
            if must_move(expr) {
                take(expr);
            }
        }
        NodeMut::Place(_) => node.parts(&mut |part| hoist(part, must_move, take)),
    }
}
