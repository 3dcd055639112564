//! C's `memcpy` between arrays of one type of number, and `memset` of such an array to zero.

use super::{Expander, LEAST_ELEMENTS};
use crate::analysis::control::constant;
use crate::analysis::touches::Touches;
use crate::make::{self, widened};
use pcc_dialects::ir::*;

impl Expander<'_, '_> {
    pub(super) fn copy(&mut self, stmt: &Stmt) -> Option<Vec<Stmt>> {
        let (target, source, bytes) = as_copy(stmt)?;
        let (target, ty) = elements(target)?;
        let size = self.an.program.bytes_of(&ty)? as i64;
        let mut touches = Touches::default();
        let stored = Place::new(PlaceKind::Deref(Box::new(target.clone()), None), ty.clone());
        touches.write(self.an.points_to.place(&stored).iter(), self.an.tag(&stored));
        let is_steady = |expr: &Expr| self.an.is_steady(expr, &touches);
        if !is_multiple(bytes, size)
            || constant(bytes).is_some_and(|it| it < LEAST_ELEMENTS * size)
            || ![&target, bytes].into_iter().chain(source).all(is_steady)
        {
            return None;
        }
        let index = self.edits.variable(self.proc, "i1", &Type::I64);
        let element = |pointer: Expr| {
            Place::new(PlaceKind::Deref(Box::new(pointer), Some(Box::new(index.clone().load()))), ty.clone())
        };
        let value = match source {
            Some(source) => element(elements(source).filter(|(_, same)| *same == ty)?.0).load(),
            None => Expr::new(ExprKind::Convert { value: Box::new(Expr::int(0)), cast: None }, ty.clone()),
        };
        let count = Expr::binary(BinaryOp::Div, widened(bytes.clone()), Expr::int(size));
        let body = vec![make::assign(element(target), value, stmt.location)];
        let mut looping =
            make::implied_loop(index.as_var()?, [Expr::int(0), count, Expr::int(1)], body, stmt.location);
        if let StmtKind::For(counted) = &mut looping.kind {
            counted.test = LoopTest::Lt;
        }
        Some(vec![looping])
    }
}

/// The target, the source unless it is zeros, and the size.
pub fn as_copy(stmt: &Stmt) -> Option<(&Expr, Option<&Expr>, &Expr)> {
    let StmtKind::Eval(Expr { kind: ExprKind::Call(call), .. }) = &stmt.kind else { return None };
    let Callee::Direct(callee, _) = call.callee else { return None };
    let values: Vec<&Expr> = call
        .args
        .iter()
        .filter_map(|arg| if let Operand::Value(it) = &arg.value { Some(it) } else { None })
        .collect();
    match (callee.0.as_str(), &values[..]) {
        ("memcpy", [target, source, bytes]) => Some((target, Some(source), bytes)),
        ("memset", [target, fill, bytes]) if constant(fill) == Some(0) => Some((target, None, bytes)),
        _ => None,
    }
}

/// What was converted to `void *`, as a pointer to its first number, and that number's type.
fn elements(pointer: &Expr) -> Option<(Expr, Type)> {
    match (&pointer.bare().kind, pointer.ty.target()?) {
        (ExprKind::Convert { value, .. }, Type::Void) => elements(value),
        (_, ty @ (Type::Real { bytes: 4 | 8 } | Type::Int { bytes: 4 | 8, .. })) => {
            Some((pointer.clone(), ty.clone()))
        }
        // The back end may assume that a row's subscripts stay inside it, so the rows become one by a cast.
        (_, mut ty @ Type::Array { .. }) => {
            while ty.is_array() {
                ty = ty.element();
            }
            let cast = [(Type::F64, "double *"), (Type::Real { bytes: 4 }, "float *"), (Type::I32, "int *")]
                .into_iter()
                .find(|(it, _)| it == ty)?
                .1;
            let kind = ExprKind::Convert { value: Box::new(pointer.clone()), cast: Some(cast.into()) };
            Some((Expr::new(kind, Type::pointer(PointerKind::Address, ty.clone())), ty.clone()))
        }
        _ => None,
    }
}

fn is_multiple(bytes: &Expr, size: i64) -> bool {
    match &bytes.bare().kind {
        ExprKind::Int(value) => value % size == 0,
        ExprKind::Convert { value, .. } => bytes.ty.is_integer() && is_multiple(value, size),
        ExprKind::Binary(BinaryOp::Mul, left, right) => is_multiple(left, size) || is_multiple(right, size),
        _ => false,
    }
}
