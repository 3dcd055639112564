//! MATMUL, and reductions along one dimension. The library's routines beat plain loops, so they are kept, and
//! each call computes a slab of the result:
//!
//! ```text
//! c = matmul(a, b)    =>    do j = 1, n, 64; c(:, j:min(j+63, n)) = matmul(a, b(:, j:min(j+63, n))); end do
//! ```

use super::Expander;
use super::elements::{Range, Space, is_cheap, ranges};
use super::rearrangements::argument;
use crate::analysis::control::constant;
use crate::make;
use pcc_dialects::ir::*;

/// Enough columns for MATMUL to make up for copying its first operand, and few enough to balance.
const WIDTH: i64 = 64;

/// For an intrinsic that contracts arrays, the dimensions of its arguments that become the result's `dim`.
pub fn contraction(expr: &Expr, dim: usize) -> Option<Vec<(u32, usize)>> {
    let ExprKind::Intrinsic(call) = &expr.kind else { return None };
    let rank = |position| argument(call, position).map_or(0, |it| it.ty.dims().len());
    expr.ty.is_array().then_some(())?;
    match call.name.as_str() {
        "matmul" if dim == 0 && rank(0) == 2 => Some(vec![(0, 0)]),
        "matmul" => Some(vec![(1, 1)]),
        "sum" | "product" | "maxval" | "minval" | "count" | "any" | "all" | "norm2" => {
            let reduced = constant(argument(call, 1)?)?;
            let own = dim + usize::from(dim as i64 + 1 >= reduced);
            Some([0, 2].into_iter().filter(|it| rank(*it) > 0).map(|it| (it, own)).collect())
        }
        _ => None,
    }
}

/// The ends of a slab, by the subscripts of the target.
struct Slab<'s, 'a, 'p> {
    space: &'s Space<'a, 'p>,
    ends: [Expr; 2],
    whole: &'s Range,
}

impl Expander<'_, '_> {
    /// The loop over slabs for an assignment that contracts arrays.
    pub(super) fn slabs(&mut self, Assign { target, value, .. }: &Assign, at: Location) -> Option<Vec<Stmt>> {
        let contracts = |node| matches!(node, Node::Expr(it) if contraction(it, 0).is_some());
        let multiplies = |node| matches!(node, Node::Expr(Expr { kind: ExprKind::Intrinsic(it), .. }) if it.name == "matmul");
        // The library sums the edges of a product in an order of their own.
        let is_allowed = !self.is_strict || !Node::Expr(value).any(&mut { multiplies });
        (is_allowed && Node::Expr(value).any(&mut { contracts })).then_some(())?;
        let (dim, whole) = ranges(target)?.into_iter().enumerate().next_back()?;
        let [first, last, step] = &whole;
        let is_short = constant(first)
            .zip(constant(last))
            .is_some_and(|(first, last)| last.saturating_sub(first) < WIDTH);
        (constant(step) == Some(1) && !is_short && first.ty == Type::I32 && last.ty == Type::I32)
            .then_some(())?;
        let index = self.edits.variable(self.proc, "slab", &Type::I32);
        let end = Expr::binary(BinaryOp::Min, make::shifted(index.clone().load(), WIDTH - 1), last.clone());
        let space = Space { an: self.an, loops: vec![] };
        let slab = Slab { space: &space, ends: [index.clone().load(), end], whole: &whole };
        let body = make::assign(slab.place(target, dim)?, slab.expr(value, dim)?, at);
        Some(vec![make::implied_loop(
            index.as_var()?,
            [first.clone(), last.clone(), Expr::int(WIDTH)],
            vec![body],
            at,
        )])
    }
}

impl Slab<'_, '_, '_> {
    fn expr(&self, expr: &Expr, dim: usize) -> Option<Expr> {
        if !expr.ty.is_array() {
            return is_cheap(Node::Expr(expr)).then(|| expr.clone());
        }
        let mut part = Expr::new(expr.kind.clone(), of_unknown_extent(&expr.ty, dim));
        let kept = contraction(expr, dim).or_else(|| is_transpose(expr).then(|| vec![(0, 1 - dim.min(1))]));
        match (&mut part.kind, kept) {
            (ExprKind::Intrinsic(call), Some(kept)) => {
                for Arg { position, value, .. } in &mut call.args {
                    let Operand::Value(value) = value else { return None };
                    match kept.iter().find(|it| it.0 == *position) {
                        Some((_, dim)) => *value = self.expr(value, *dim)?,
                        // Anything more than a name would be worked out anew for each slab.
                        None if value.ty.is_array() => drop(self.space.place_of(value)?),
                        None => is_cheap(Node::Expr(value)).then_some(())?,
                    }
                }
            }
            (ExprKind::Load(place), _) => **place = self.place(place, dim)?,
            (ExprKind::Intrinsic(call), _) if !call.elemental => return None,
            (ExprKind::Intrinsic(_) | ExprKind::Unary(..) | ExprKind::Binary(..), _)
            | (ExprKind::Convert { .. } | ExprKind::Paren(_), _) => {
                let mut is_whole = true;
                NodeMut::Expr(&mut part).parts(&mut |inner| match inner {
                    NodeMut::Expr(inner) => is_whole &= self.expr(inner, dim).map(|it| *inner = it).is_some(),
                    NodeMut::Place(_) => is_whole = false,
                });
                is_whole.then_some(())?;
            }
            _ => return None,
        }
        Some(part)
    }

    fn place(&self, place: &Place, dim: usize) -> Option<Place> {
        self.space.is_plain(place).then_some(())?;
        let [own, ..] = ranges(place)?.into_iter().nth(dim).filter(|it| constant(&it[2]) == Some(1))?;
        let offset = &self.space.linear(&own) - &self.space.linear(&self.whole[0]);
        let moved = |end: &Expr| self.space.an.symbols.to_expr(&(&self.space.linear(end) + &offset));
        let range = Subscript::Range {
            first: Some(moved(&self.ends[0])?),
            last: Some(moved(&self.ends[1])?),
            step: None,
        };
        let all = Subscript::Range { first: None, last: None, step: None };
        let (array, mut subscripts) = match &place.kind {
            PlaceKind::Index(array, subscripts) => (array.clone(), subscripts.clone()),
            PlaceKind::Member(record, _) if record.ty.is_array() => return None,
            _ => (Box::new(place.clone()), vec![all; place.ty.dims().len()]),
        };
        *subscripts.iter_mut().filter(|it| matches!(it, Subscript::Range { .. })).nth(dim)? = range;
        Some(Place::new(PlaceKind::Index(array, subscripts), of_unknown_extent(&place.ty, dim)))
    }
}

impl Space<'_, '_> {
    fn place_of<'e>(&self, expr: &'e Expr) -> Option<&'e Place> {
        match &expr.kind {
            ExprKind::Intrinsic(call) if is_transpose(expr) => self.place_of(argument(call, 0)?),
            _ => expr.as_load().filter(|it| self.is_plain(it)),
        }
    }
}

fn is_transpose(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Intrinsic(call) if call.name == "transpose")
}

fn of_unknown_extent(array: &Type, open: usize) -> Type {
    let dims = array
        .dims()
        .iter()
        .enumerate()
        .map(|(at, dim)| Dim { lower: Some(1), extent: dim.extent.filter(|_| at != open) });
    Type::Array { element: array.element().clone().into(), dims: dims.collect(), contiguous: false }
}
