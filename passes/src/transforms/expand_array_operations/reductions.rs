//! SUM, PRODUCT, MAXVAL, MINVAL, COUNT, ANY, ALL and DOT_PRODUCT over whole arrays.

use super::Expander;
use super::rearrangements::{argument, shape};
use crate::make;
use pcc_dialects::ir::*;

/// The intrinsic's name, its arrays and its mask.
fn as_reduction(expr: &Expr) -> Option<(&str, Vec<&Expr>, Option<&Expr>)> {
    let ExprKind::Intrinsic(call) = &expr.kind else { return None };
    let operands = match call.name.as_str() {
        "sum" | "product" | "maxval" | "minval" | "count" | "any" | "all" => 1,
        "dot_product" if matches!(expr.ty, Type::Real { .. } | Type::Int { .. }) => 2,
        _ => return None,
    };
    let arrays =
        call.args.iter().map(|arg| if let Operand::Value(array) = &arg.value { Some(array) } else { None });
    let mask = argument(call, 2).filter(|it| it.ty.is_array());
    let arrays: Vec<&Expr> = arrays
        .filter(|it| !it.zip(mask).is_some_and(|(it, mask)| std::ptr::eq(it, mask)))
        .collect::<Option<_>>()?;
    (expr.ty.is_arithmetic() && arrays.len() == operands).then_some((call.name.as_str(), arrays, mask))
}

/// Whether a statement has a reduction, at a point where it can be evaluated first.
pub fn occur_in(stmt: &Stmt) -> bool {
    let is_eligible = match &stmt.kind {
        StmtKind::Assign(_) | StmtKind::Eval(_) | StmtKind::If { .. } => true,
        StmtKind::Io(io) => io.verb == IoVerb::Write && io.loop_indices().is_empty(),
        _ => false,
    };
    let mut found = false;
    stmt.walk_nodes(&mut |node| found |= matches!(node, Node::Expr(it) if as_reduction(it).is_some()));
    is_eligible && found
}

impl Expander<'_, '_> {
    pub(super) fn hoist_reductions(&mut self, stmt: &mut Stmt, before: &mut Vec<Stmt>) {
        let (at, mut count) = (stmt.location, 0);
        stmt.parts_mut(&mut |part| self.hoist(part, before, &mut count, at));
    }

    fn hoist(&mut self, node: NodeMut, before: &mut Vec<Stmt>, count: &mut usize, at: Location) {
        match node {
            // The right side of `.and.` may rely on the left, as programmers wrongly assume.
            NodeMut::Expr(Expr { kind: ExprKind::Binary(BinaryOp::And | BinaryOp::Or, left, _), .. }) => {
                self.hoist(NodeMut::Expr(left), before, count, at)
            }
            NodeMut::Expr(Expr { kind: ExprKind::Opaque(_) | ExprKind::Named { .. }, .. }) => {}
            NodeMut::Expr(expr) => {
                NodeMut::Expr(expr).parts(&mut |part| self.hoist(part, before, count, at));
                if as_reduction(expr).is_some() {
                    let result = self.edits.variable(self.proc, &format!("result{}", *count + 1), &expr.ty);
                    if let Some(loops) = self.reduce(expr, &result, at) {
                        before.extend(loops);
                        (*expr, *count) = (result.load(), *count + 1);
                    }
                }
            }
            NodeMut::Place(_) => node.parts(&mut |part| self.hoist(part, before, count, at)),
        }
    }

    fn reduce(&mut self, whole: &Expr, result: &Place, at: Location) -> Option<Vec<Stmt>> {
        let (name, arrays, mask) = as_reduction(whole)?;
        let space = self.space(shape(arrays[0])?)?;
        let (element, so_far) = (space.expr(arrays[0])?, result.clone().load());
        let number = |value| match whole.ty {
            Type::Logical { .. } => Expr::new(ExprKind::Int(value), whole.ty.clone()),
            _ => Expr::new(
                ExprKind::Convert { value: Box::new(Expr::int(value)), cast: None },
                whole.ty.clone(),
            ),
        };
        let fold = |op, value| make::assign(result.clone(), Expr::binary(op, so_far.clone(), value), at);
        let mut after = None;
        let (start, step) = match name {
            "sum" => (number(0), fold(BinaryOp::Add, element)),
            "product" => (number(1), fold(BinaryOp::Mul, element)),
            "any" => (number(0), fold(BinaryOp::Or, element)),
            "all" => (number(1), fold(BinaryOp::And, element)),
            "count" => {
                (number(0), make::branch(element, vec![fold(BinaryOp::Add, Expr::int(1))], vec![], at))
            }
            "dot_product" => {
                let product = Expr {
                    ty: whole.ty.clone(),
                    ..Expr::binary(BinaryOp::Mul, element, space.expr(arrays[1])?)
                };
                (number(0), fold(BinaryOp::Add, product))
            }
            _ => {
                let huge = IntrinsicCall {
                    name: "huge".into(),
                    elemental: false,
                    args: make::args([Operand::Reference(result.clone())]),
                };
                let huge = Expr::new(ExprKind::Intrinsic(Box::new(huge)), whole.ty.clone());
                let (beats, start) = match name {
                    "maxval" => (
                        BinaryOp::Gt,
                        Expr::new(ExprKind::Unary(UnaryOp::Neg, Box::new(huge)), whole.ty.clone()),
                    ),
                    _ => (BinaryOp::Lt, huge),
                };
                // Empty arrays, infinities and NaNs have rules of their own, which the intrinsic knows.
                let is_unbeaten = make::test(BinaryOp::Eq, so_far.clone(), start.clone());
                after = Some(make::branch(
                    is_unbeaten,
                    vec![make::assign(result.clone(), whole.clone(), at)],
                    vec![],
                    at,
                ));
                let take = make::assign(result.clone(), element.clone(), at);
                (start, make::branch(make::test(beats, element, so_far.clone()), vec![take], vec![], at))
            }
        };
        let step = match mask {
            Some(mask) => make::branch(space.expr(mask)?, vec![step], vec![], at),
            None => step,
        };
        Some(
            [make::assign(result.clone(), start, at)]
                .into_iter()
                .chain(space.around(vec![step], at))
                .chain(after)
                .collect(),
        )
    }
}
