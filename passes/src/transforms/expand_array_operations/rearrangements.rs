//! TRANSPOSE, SPREAD and CSHIFT, whose elements are those of their argument at other positions.

use super::elements::{Range, Space, ranges};
use super::slabs::contraction;
use crate::analysis::control::constant;
use itertools::Itertools;
use pcc_dialects::ir::*;

/// The longest circular shift that is expanded. A longer one is no exchange between neighbours.
const MOST_SHIFT: i64 = 16;

/// Dimensions count from 0.
pub enum Rearrangement<'e> {
    Transpose,
    Spread { dim: usize, copies: &'e Expr },
    Rotate { dim: usize, by: i64 },
}

pub fn argument(call: &IntrinsicCall, position: u32) -> Option<&Expr> {
    match &call.args.iter().find(|arg| arg.position == position)?.value {
        Operand::Value(value) => Some(value),
        Operand::Reference(_) => None,
    }
}

/// How an expression rearranges an array, and that array.
pub fn as_rearrangement(expr: &Expr) -> Option<(Rearrangement<'_>, &Expr)> {
    let ExprKind::Intrinsic(call) = &expr.kind else { return None };
    let dim = |position| {
        let given = argument(call, position).map_or(Some(1), constant)?;
        usize::try_from(given.checked_sub(1)?).ok().filter(|dim| *dim < expr.ty.dims().len())
    };
    let how = match call.name.as_str() {
        "transpose" => Rearrangement::Transpose,
        "spread" => Rearrangement::Spread { dim: dim(1)?, copies: argument(call, 2)? },
        "cshift" => {
            let by = constant(argument(call, 1)?).filter(|by| (-MOST_SHIFT..=MOST_SHIFT).contains(by))?;
            Rearrangement::Rotate { dim: dim(2)?, by }
        }
        _ => return None,
    };
    Some((how, argument(call, 0).filter(|array| array.ty.is_array())?))
}

/// Ranges that have the shape of an array expression, taken from the first array in it.
pub fn shape(expr: &Expr) -> Option<Vec<Range>> {
    if let Some((how, array)) = as_rearrangement(expr) {
        let mut all = shape(array).filter(|all| all.len() == array.ty.dims().len())?;
        match how {
            Rearrangement::Transpose => all.reverse(),
            Rearrangement::Spread { dim, copies } => {
                all.insert(dim, [Expr::int(1), copies.clone(), Expr::int(1)])
            }
            Rearrangement::Rotate { .. } => {}
        }
        return Some(all);
    }
    if let (ExprKind::Intrinsic(call), Some(_)) = (&expr.kind, contraction(expr, 0)) {
        let along = |dim| {
            let &(position, own) = contraction(expr, dim)?.first()?;
            shape(argument(call, position)?)?.into_iter().nth(own)
        };
        return (0..expr.ty.dims().len()).map(along).collect();
    }
    let mut found = None;
    Node::Expr(expr).parts(&mut |part| match part {
        _ if found.is_some() || !expr.ty.is_array() => {}
        Node::Expr(part) => found = shape(part),
        Node::Place(part) if part.ty.is_array() => found = ranges(part).or_else(|| shape(vector_of(part)?)),
        Node::Place(_) => {}
    });
    found
}

/// The vector in a place such as `a(v, 1)`, whose other subscripts are single.
pub fn vector_of(place: &Place) -> Option<&Expr> {
    let PlaceKind::Index(_, subscripts) = &place.kind else { return None };
    let indices: Option<Vec<_>> =
        subscripts.iter().map(|it| if let Subscript::At(index) = it { Some(index) } else { None }).collect();
    indices?.into_iter().filter(|index| index.ty.is_array()).exactly_one().ok()
}

impl Space<'_, '_> {
    /// Where the argument of a rearrangement has the element that its result has here.
    pub(super) fn before(&self, how: Rearrangement) -> Option<Self> {
        let mut loops = self.loops.clone();
        match how {
            Rearrangement::Transpose => loops.reverse(),
            Rearrangement::Spread { dim, .. } => drop((dim < loops.len()).then(|| loops.remove(dim))?),
            Rearrangement::Rotate { dim, by } => {
                let (index, [first, last, _]) =
                    loops.get_mut(dim).filter(|it| constant(&it.1[2]) == Some(1))?;
                let (symbols, first) = (&self.an.symbols, self.linear(first));
                let count = &(&self.linear(last) - &first) + 1;
                // Whole turns keep the remainder from being negative.
                let moved = &(&(&self.linear(index) - &first) + by) + &(&count * (-by).max(0));
                *index = symbols.to_expr(&(&first + &symbols.op(BinaryOp::Rem, moved, count)))?;
            }
        }
        Some(Self { an: self.an, loops })
    }
}
