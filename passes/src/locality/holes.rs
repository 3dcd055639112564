//! Recognises a loop that skips one iteration, as a sum over all other particles does. Two loops without the test
//! can vectorize.

use super::nest::parts;
use pcc_dialects::ir::*;

/// The index that a loop skips, if it skips one, and the statements of its other iterations.
pub fn around_hole(counted: &For) -> (Option<&Expr>, Vec<&Stmt>) {
    let body = parts(&counted.body);
    let skipping = || {
        let (Stmt { kind: StmtKind::If { condition, then, otherwise }, .. }, rest) = body.split_first()?
        else {
            return None;
        };
        let ExprKind::Binary(op, left, right) = &condition.bare().kind else { return None };
        let is_index = |it: &Expr| it.as_load().and_then(Place::as_var) == Some(counted.index);
        let (_, hole) = [(left, right), (right, left)].into_iter().find(|(index, _)| is_index(index))?;
        let is_variable = hole.as_load().and_then(Place::as_var).is_some()
            && matches!(hole.ty, Type::Int { signed: true, .. });
        match (op, &parts(then)[..], rest) {
            _ if !is_variable || !otherwise.stmts.is_empty() => None,
            (BinaryOp::Eq, [Stmt { kind: StmtKind::Jump(Jump::Continue(None)), .. }], _) => {
                Some((Some(&**hole), rest.to_vec()))
            }
            (BinaryOp::Ne, others, []) => Some((Some(&**hole), others.to_vec())),
            _ => None,
        }
    };
    skipping().unwrap_or((None, body))
}
