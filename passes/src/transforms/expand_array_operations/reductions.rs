//! SUM, PRODUCT, MAXVAL, MINVAL, COUNT, ANY, ALL, NORM2 and DOT_PRODUCT over whole arrays.

use super::Expander;
use super::locations::as_location;
use super::rearrangements::{argument, shape};
use crate::make;
use pcc_dialects::ir::*;

/// The intrinsic's name, its arrays and its mask.
fn as_reduction(expr: &Expr) -> Option<(&str, Vec<&Expr>, Option<&Expr>)> {
    let ExprKind::Intrinsic(call) = &expr.kind else { return None };
    let operands = match call.name.as_str() {
        "sum" | "product" | "maxval" | "minval" | "count" | "any" | "all" | "norm2" => 1,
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

fn has_scalar_result(expr: &Expr) -> bool {
    as_reduction(expr).is_some() || (as_location(expr).is_some() && !expr.ty.is_array())
}

/// Whether a statement has a reduction, at a point where it can be evaluated first.
pub fn occur_in(stmt: &Stmt) -> bool {
    let is_eligible = match &stmt.kind {
        StmtKind::Assign(_) | StmtKind::Eval(_) | StmtKind::If { .. } => true,
        StmtKind::Io(io) => io.verb == IoVerb::Write && io.loop_indices().is_empty(),
        _ => false,
    };
    is_eligible && stmt.any_node(&mut |node| matches!(node, Node::Expr(it) if has_scalar_result(it)))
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
                if has_scalar_result(expr) {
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
        let by_intrinsic = make::assign(result.clone(), whole.clone(), at);
        let Some((name, arrays, mask)) = as_reduction(whole) else {
            return self.locate(whole, vec![result.clone()], by_intrinsic);
        };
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
            // The intrinsic scales as it goes, which rounds differently and avoids overflow and underflow.
            "norm2" if self.is_strict => return None,
            "norm2" => {
                let of = |name, operand| make::intrinsic(name, [operand], whole.ty.clone());
                let least = of("sqrt", Operand::Value(of("tiny", Operand::Reference(result.clone()))));
                let greatest = of("huge", Operand::Reference(result.clone()));
                let tests = [(BinaryOp::Gt, least), (BinaryOp::Lt, greatest)];
                let is_safe = tests.map(|(op, limit)| make::test(op, so_far.clone(), limit));
                let root = make::assign(result.clone(), of("sqrt", Operand::Value(so_far.clone())), at);
                after = Some(make::branch(
                    make::joined(BinaryOp::And, is_safe)?,
                    vec![root],
                    vec![by_intrinsic],
                    at,
                ));
                (number(0), fold(BinaryOp::Add, Expr::binary(BinaryOp::Pow, element, Expr::int(2))))
            }
            _ => {
                let extreme = Extreme::new(name == "maxval", result.clone());
                after = Some(make::branch(extreme.is_unbeaten(), vec![by_intrinsic], vec![], at));
                (extreme.worst.clone(), extreme.step(element, vec![], at))
            }
        };
        let step = space.masked(mask, step)?;
        Some(
            [make::assign(result.clone(), start, at)]
                .into_iter()
                .chain(space.around(vec![step], at))
                .chain(after)
                .collect(),
        )
    }
}

/// The search for a greatest or least value.
pub struct Extreme {
    best: Place,
    beats: BinaryOp,
    worst: Expr,
}

impl Extreme {
    pub fn new(seeks_greatest: bool, best: Place) -> Self {
        let huge = make::intrinsic("huge", [Operand::Reference(best.clone())], best.ty.clone());
        let (beats, worst) = match seeks_greatest {
            true => (BinaryOp::Gt, Expr::new(ExprKind::Unary(UnaryOp::Neg, Box::new(huge)), best.ty.clone())),
            false => (BinaryOp::Lt, huge),
        };
        Self { best, beats, worst }
    }

    pub fn start(&self, at: Location) -> Stmt {
        make::assign(self.best.clone(), self.worst.clone(), at)
    }

    pub fn step(&self, element: Expr, also: Vec<Stmt>, at: Location) -> Stmt {
        let take = vec![make::assign(self.best.clone(), element.clone(), at)];
        make::branch(
            make::test(self.beats, element, self.best.clone().load()),
            [take, also].concat(),
            vec![],
            at,
        )
    }

    /// Empty arrays, infinities and NaNs have rules of their own, which the intrinsic knows.
    pub fn is_unbeaten(&self) -> Expr {
        make::test(BinaryOp::Eq, self.best.clone().load(), self.worst.clone())
    }
}
