//! Lists the items of C's `fread` and `fwrite`.

use super::listing::Lister;
use crate::analysis::control::constant;
use crate::analysis::library::Kind;
use pcc_dialects::ir::*;

/// Whether a call reads, and its address, size, count and stream.
fn as_call(expr: &Expr) -> Option<(bool, [&Expr; 4])> {
    let ExprKind::Call(call) = &expr.kind else { return None };
    let Callee::Direct(callee, _) = call.callee else { return None };
    let reads = [("fread", true), ("fwrite", false)].into_iter().find(|(name, _)| callee.0 == *name)?.1;
    let values = call
        .args
        .iter()
        .filter_map(|arg| if let Operand::Value(value) = &arg.value { Some(value) } else { None });
    Some((reads, values.collect::<Vec<_>>().try_into().ok()?))
}

pub fn is_mentioned(stmt: &Stmt) -> bool {
    stmt.any_node(&mut |node| matches!(node, Node::Expr(expr) if as_call(expr).is_some()))
}

/// An expression without the conversions around it that lose nothing of a count or an address.
fn unwidened(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::Paren(inner) => unwidened(inner),
        ExprKind::Convert { value, .. }
            if matches!(expr.ty, Type::Int { bytes: 8, .. } | Type::Pointer { .. } | Type::Void) =>
        {
            unwidened(value)
        }
        _ => expr,
    }
}

pub fn list<'p>(lister: &mut Lister<'_, 'p>, stmt: &'p Stmt) -> Option<Vec<Stmt>> {
    is_mentioned(stmt).then_some(())?;
    let is_alone = lister.indices.is_empty();
    let calls = match &stmt.kind {
        StmtKind::Eval(call) => as_call(unwidened(call)).map(|_| vec![unwidened(call)]),
        // A loop that expects to meet the end of its file may have bounds far beyond its arrays'.
        StmtKind::If { condition, then, otherwise }
            if otherwise.stmts.is_empty() && (is_alone || gives_up(lister, then)) =>
        {
            tested_for_failure(condition)
        }
        _ => None,
    };
    let calls = calls.or_else(|| {
        let call = lone_call(stmt).filter(|_| is_alone)?;
        lister.hoisted = Some((call.clone(), as_call(call)?.1[2].clone()));
        Some(vec![call])
    })?;
    calls.into_iter().map(|call| list_call(lister, call, stmt.location)).collect()
}

fn list_call(lister: &mut Lister, call: &Expr, at: Location) -> Option<Stmt> {
    let (an, (reads, [address, size, count, file])) = (lister.an, as_call(call)?);
    an.routine(call)?;
    lister.use_file(reads, file)?;
    [address, size, count].into_iter().all(|it| lister.is_known(it)).then_some(())?;
    let objects = an.points_to.or_outside(an.points_to.targets(address));
    // Bytes that hold pointers must stay valid on every rank.
    let is_data =
        |ty: &Type| !an.program.holds_pointers(ty) && an.program.bytes_of(ty).is_some_and(|bytes| bytes > 1);
    let has_no_pointers =
        unwidened(address).ty.target().is_some_and(is_data) || an.points_to.targets_in(&objects).is_empty();
    (!reads || has_no_pointers || lister.is_replicated(&objects)).then_some(())?;
    let bytes =
        constant(size).zip(constant(count)).map(|(size, count)| size.saturating_mul(count).unsigned_abs());
    lister.item(Operand::Value(address.clone()), Some([size.clone(), count.clone()]), &objects, bytes, at)
}

/// The calls in a condition that is false exactly when each of them has moved all of its items.
fn tested_for_failure(condition: &Expr) -> Option<Vec<&Expr>> {
    match &unwidened(condition).kind {
        ExprKind::Binary(BinaryOp::Or, left, right) => {
            Some([tested_for_failure(left)?, tested_for_failure(right)?].concat())
        }
        ExprKind::Binary(BinaryOp::Ne | BinaryOp::Lt, call, wanted) => {
            let count = as_call(unwidened(call))?.1[2];
            (unwidened(count) == unwidened(wanted)).then(|| vec![unwidened(call)])
        }
        _ => None,
    }
}

/// Whether a block ends the program, or returns a fixed code.
fn gives_up(lister: &Lister, block: &Block) -> bool {
    match block.stmts.last().map(|stmt| &stmt.kind) {
        Some(StmtKind::Return(Some(code))) => constant(code).is_some(),
        Some(StmtKind::Eval(call)) => lister.an.routine(call).is_some_and(|it| it.kind == Kind::Exits),
        _ => false,
    }
}

/// The transfer in a statement that evaluates it exactly once, and does nothing else that could come first.
fn lone_call(stmt: &Stmt) -> Option<&Expr> {
    match &stmt.kind {
        StmtKind::Assign(_) | StmtKind::If { .. } | StmtKind::Return(_) => {}
        StmtKind::Declare(all) if all.len() == 1 => {}
        _ => return None,
    }
    let (mut pending, mut calls) = (vec![], vec![]);
    stmt.parts(&mut |part| pending.push(part));
    while let Some(node) = pending.pop() {
        match node {
            Node::Expr(call) if as_call(call).is_some() => calls.push(call),
            Node::Expr(Expr {
                kind: ExprKind::Binary(BinaryOp::And | BinaryOp::Or | BinaryOp::Comma, first, rest),
                ..
            }) => {
                (!Node::Expr(rest).any(&mut |it| matches!(it, Node::Expr(it) if as_call(it).is_some())))
                    .then_some(())?;
                pending.push(Node::Expr(first));
            }
            Node::Expr(Expr { kind: ExprKind::Named { value, .. }, .. }) if constant(value).is_some() => {}
            Node::Expr(Expr {
                kind:
                    ExprKind::Call(_)
                    | ExprKind::Opaque(_)
                    | ExprKind::Assign { .. }
                    | ExprKind::Select(_)
                    | ExprKind::Named { .. },
                ..
            }) => return None,
            _ => node.parts(&mut |part| pending.push(part)),
        }
    }
    calls.pop().filter(|_| calls.is_empty())
}

/// Takes the lone call out of a statement, and leaves `result` in its place.
pub fn take_call(stmt: &mut Stmt, mut result: Expr) -> Expr {
    fn swap(node: NodeMut, other: &mut Expr) {
        match node {
            NodeMut::Expr(call) if as_call(call).is_some() => std::mem::swap(call, other),
            node => node.parts(&mut |part| swap(part, other)),
        }
    }
    stmt.parts_mut(&mut |part| swap(part, &mut result));
    result
}
