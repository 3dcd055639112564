//! Turns polynomials back into expressions.

use super::{Meaning, Poly, Symbols};
use crate::make::widened;
use itertools::Itertools;
use pcc_dialects::ir::{BinaryOp, Expr, ExprKind, Type, UnaryOp};

impl Symbols {
    /// An expression for a value that is known where the region starts. Equal polynomials give equal expressions.
    pub fn to_expr(&self, poly: &Poly) -> Option<Expr> {
        // Positive terms come first and the constant last, as people write them.
        let terms = poly.terms().iter().sorted_by_key(|(monomial, value)| (*value < 0, monomial.is_empty()));
        let mut sum: Option<Expr> = None;
        for (monomial, value) in terms {
            let factors: Vec<Expr> =
                monomial.iter().map(|atom| self.factor(&self.meaning(*atom))).collect::<Option<_>>()?;
            let size = value.checked_abs()?;
            let may_overflow = factors.len() > 1 || (size > 4 && !factors.is_empty());
            let mut factors =
                (size != 1 || factors.is_empty()).then(|| Expr::int(size)).into_iter().chain(factors);
            let first = factors.next().map(|first| if may_overflow { widened(first) } else { first })?;
            let term = factors.fold(first, |product, factor| arithmetic(BinaryOp::Mul, product, factor));
            sum = Some(match (sum, *value < 0) {
                (Some(sum), negative) => {
                    arithmetic(if negative { BinaryOp::Sub } else { BinaryOp::Add }, sum, term)
                }
                (None, true) if monomial.is_empty() => Expr::int(*value),
                (None, true) => Expr::new(ExprKind::Unary(UnaryOp::Neg, Box::new(term.clone())), term.ty),
                (None, false) => term,
            });
        }
        let expr = sum.unwrap_or_else(|| Expr::int(0));
        self.rendered.borrow_mut().insert(expr.clone(), poly.clone());
        Some(expr)
    }

    /// The inverse of [`Self::to_expr`].
    pub fn to_poly(&self, expr: &Expr) -> Option<Poly> {
        self.rendered.borrow().get(expr).cloned()
    }

    fn factor(&self, meaning: &Meaning) -> Option<Expr> {
        match meaning {
            Meaning::Input(input) => match input.ty {
                Type::Int { signed: true, .. } => Some(input.clone()),
                Type::Int { .. } => Some(widened(input.clone())),
                _ => None,
            },
            Meaning::Op(op, left, right) => {
                let [left, right] = [self.to_expr(left)?, self.to_expr(right)?];
                // Fortran's intrinsics want arguments of one kind.
                let is_mixed = left.ty != right.ty && *op != BinaryOp::Div;
                Some(if is_mixed {
                    arithmetic(*op, widened(left), widened(right))
                } else {
                    arithmetic(*op, left, right)
                })
            }
            Meaning::Local { .. } => None,
        }
    }
}

fn arithmetic(op: BinaryOp, left: Expr, right: Expr) -> Expr {
    let ty = if [&left.ty, &right.ty].contains(&&Type::I64) { Type::I64 } else { Type::I32 };
    Expr { ty, ..Expr::binary(op, left, right) }
}
