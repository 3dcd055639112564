//! Lowers a footprint to the calls that describe it.

use super::{call, function, int, value};
use crate::make;
use itertools::Itertools;
use pcc_dialects::ir::*;

pub fn describe(footprint: Footprint, at: Location) -> Vec<Stmt> {
    let Footprint { base, guard, family, unproved, exact, mut sections, .. } = footprint;
    let lower = take_lower_bounds(&base, &mut sections);
    let mut calls = vec![call("array", [base, int(family)].into_iter().chain(lower.map(value)), at)];
    calls.extend(
        [(unproved, "unproved"), (exact, "exact")]
            .into_iter()
            .filter(|(is_set, _)| *is_set)
            .map(|(_, name)| call(name, [], at)),
    );
    for Section { effect, bytes, axes } in sections {
        calls.push(match bytes {
            Some(bytes) => call(
                &format!("{effect}s"),
                [bytes].into_iter().chain(axes.into_iter().map(axis)).map(value),
                at,
            ),
            None => call(if effect == Effect::Read { "reads_object" } else { "writes_object" }, [], at),
        });
    }
    match guard {
        Some(guard) => vec![make::branch(guard, calls, vec![], at)],
        None => calls,
    }
}

fn axis(axis: Axis) -> Expr {
    let (name, args) = match axis {
        Axis::Offset(bytes) => ("at", vec![bytes]),
        Axis::Follow => ("follow", vec![]),
        Axis::Range { stride, lower, upper, fold: Fold::None, track: Some(Track { level, slope }) }
            if (lower.slope, upper.slope) == (0, 0) =>
        {
            ("tracking", vec![stride, Expr::int(level.into()), Expr::int(slope), lower.offset, upper.offset])
        }
        Axis::Range { stride, lower, upper, fold: Fold::None, .. }
            if lower.slope == upper.slope && matches!(lower.slope, 0 | 1) =>
        {
            (if lower.slope == 0 { "range" } else { "along" }, vec![stride, lower.offset, upper.offset])
        }
        Axis::Range { stride, lower, upper, fold, .. } => {
            let (name, by) = match fold {
                Fold::None => ("moving", None),
                Fold::Divide(by) => ("divided", Some(Expr::int(by))),
                Fold::Wrap(by) => ("wrapped", Some(by)),
                Fold::Clip(count) => ("clipped", Some(count)),
            };
            (
                name,
                [stride, Expr::int(lower.slope), lower.offset, Expr::int(upper.slope), upper.offset]
                    .into_iter()
                    .chain(by)
                    .collect(),
            )
        }
    };
    function(name, args.into_iter().map(value), Type::Unknown)
}

/// If every section subtracts all of a Fortran array's lower bounds, leaves that to the runtime, and gives them.
fn take_lower_bounds(base: &Operand, sections: &mut Vec<Section>) -> Option<Expr> {
    let Operand::Reference(array) = base else { return None };
    let (rank, mut plain) = (array.ty.dims().len(), sections.clone());
    for section in plain.iter_mut().filter(|it| it.bytes.is_some()) {
        for (dim, axis) in (0..rank as u8).rev().zip_eq(section.axes.get_mut(..rank)?) {
            let Axis::Range { stride, lower, upper, fold: Fold::None, .. } = axis else { return None };
            let is_inquiry = |expr: &Expr, what| matches!(&expr.kind, ExprKind::Inquiry(asked, it) if *asked == what && **it == *array);
            let is_contiguous = dim == 0
                && matches!(
                    (&stride.kind, &array.ty),
                    (ExprKind::Int(_), Type::Array { contiguous: true, .. })
                )
                && section.bytes.as_ref() == Some(&*stride)
                && array.ty.element().is_arithmetic();
            (is_contiguous || is_inquiry(stride, Inquiry::Stride(dim))).then_some(())?;
            for edge in [lower, upper] {
                edge.offset =
                    without_subtracted(&edge.offset, &|term| is_inquiry(term, Inquiry::Lower(dim)))?;
            }
        }
    }
    (rank > 0 && plain != *sections).then_some(())?;
    *sections = plain;
    Some(make::wide_inquiry("lbound", base.clone(), Type::Unknown))
}

/// A sum without one term that it subtracts.
fn without_subtracted(sum: &Expr, is_term: &dyn Fn(&Expr) -> bool) -> Option<Expr> {
    match &sum.kind {
        ExprKind::Unary(UnaryOp::Neg, term) if is_term(term) => Some(Expr::int(0)),
        ExprKind::Binary(BinaryOp::Sub, rest, term) if is_term(term) => Some((**rest).clone()),
        ExprKind::Binary(BinaryOp::Sub, rest, other) => {
            Some(match (without_subtracted(rest, is_term)?, &other.kind) {
                (Expr { kind: ExprKind::Int(0), .. }, ExprKind::Int(value)) => Expr::int(-value),
                (rest, _) => {
                    Expr { ty: sum.ty.clone(), ..Expr::binary(BinaryOp::Sub, rest, (**other).clone()) }
                }
            })
        }
        _ => None,
    }
}
