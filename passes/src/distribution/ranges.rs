//! Sections and run-time tests count in signed 64-bit arithmetic, as if no value wrapped round.
//! These tests keep a loop whole where an input is too large for that.

use crate::make::{self, widened};
use itertools::Itertools;
use pcc_dialects::ir::*;

/// The sum of two values below this still fits in an `int`.
const SMALL: i64 = 1 << 30;

/// Tests that the unsigned values in sections are not in the upper half of their types.
pub fn for_sections(setup: &[DistOp], at: Location) -> Vec<DistOp> {
    let mut tests = vec![];
    for op in setup {
        let DistOp::Footprint(footprint @ Footprint { guard: None, .. }) = op else { continue };
        let mut axes = footprint.sections.iter().flat_map(|it| &it.axes);
        // Sums and products of 64 bits come out right even so.
        let mut shows_sign =
            axes.any(|it| matches!(it, Axis::Range { fold: Fold::Divide(_) | Fold::Wrap(_), .. }));
        let mut values = vec![];
        make::dist(op.clone(), at).walk_nodes(&mut |node| match node {
            Node::Expr(value @ Expr { kind: ExprKind::Load(_), .. }) => values.push(value.clone()),
            Node::Expr(Expr { kind: ExprKind::Binary(op, ..), .. }) => {
                shows_sign |= matches!(op, BinaryOp::Min | BinaryOp::Max | BinaryOp::Div | BinaryOp::Rem)
            }
            _ => {}
        });
        tests.extend(values.into_iter().filter_map(|value| match value.ty {
            Type::Int { bytes: 4, signed: false } => Some(bounded(BinaryOp::Le, value, i32::MAX.into())),
            Type::Int { bytes: 8, signed: false } if shows_sign => {
                Some(make::test(BinaryOp::Ge, widened(value), Expr::int(0)))
            }
            _ => None,
        }));
    }
    tests.into_iter().unique().map(DistOp::Require).collect()
}

/// Tests that the values in a condition survive any conversion between integer types of 32 bits or more.
pub fn for_condition(condition: &Expr) -> Vec<Expr> {
    let mut tests = vec![];
    Node::Expr(condition).walk(&mut |node| {
        if let Node::Expr(value @ Expr { kind: ExprKind::Load(_), ty: Type::Int { bytes: 4.., signed } }) =
            node
            && value.ty != Type::I32
        {
            tests.push(bounded(BinaryOp::Lt, value.clone(), SMALL));
            tests.extend(signed.then(|| bounded(BinaryOp::Gt, value.clone(), -SMALL)));
        }
    });
    tests
}

/// A sum of products, computed in 64 bits, since a limit such as `INT_MAX` would overflow it.
pub fn without_overflow(sum: Expr) -> Expr {
    let operand = |it: Box<Expr>| match without_overflow(*it) {
        constant @ Expr { kind: ExprKind::Int(_), .. } => Box::new(constant),
        other => Box::new(widened(other)),
    };
    let kind = match sum.kind {
        ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul), left, right) => {
            ExprKind::Binary(op, operand(left), operand(right))
        }
        ExprKind::Unary(UnaryOp::Neg, value) => ExprKind::Unary(UnaryOp::Neg, operand(value)),
        _ => return sum,
    };
    Expr::new(kind, Type::I64)
}

fn bounded(op: BinaryOp, value: Expr, limit: i64) -> Expr {
    let limit = Expr { ty: value.ty.clone(), ..Expr::int(limit) };
    make::test(op, value, limit)
}
