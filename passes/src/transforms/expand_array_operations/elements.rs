//! Turns an array expression into the expression for one of its elements.

use super::rearrangements::{as_rearrangement, vector_of};
use crate::analysis::Analysis;
use crate::analysis::control::constant;
use crate::analysis::symbolic::Poly;
use crate::make;
use itertools::Itertools;
use pcc_dialects::ir::*;

/// The first subscript, the last and the step of one dimension of a section.
pub type Range = [Expr; 3];

/// The loops that run over an array operation, in subscript order: each index, and the range that it takes.
pub struct Space<'a, 'p> {
    pub an: &'a Analysis<'p>,
    pub loops: Vec<(Expr, Range)>,
}

/// The ranges of an array or section, if it has no vector subscript.
pub fn ranges(place: &Place) -> Option<Vec<Range>> {
    let whole = |array: &Place, dim: usize| {
        let Dim { lower, extent } = array.ty.dims()[dim];
        let upper = lower
            .zip(extent)
            .and_then(|(lower, extent)| lower.checked_add_unsigned(extent)?.checked_sub(1))
            .map(Expr::int);
        [
            make::lower_bound(array, dim),
            upper.unwrap_or_else(|| make::inquiry(Inquiry::Upper(dim as u8), array)),
            Expr::int(1),
        ]
    };
    match &place.kind {
        PlaceKind::Index(array, subscripts) if is_section(subscripts) => {
            let range = |(dim, subscript): (usize, &Subscript)| match subscript {
                Subscript::At(index) => index.ty.is_array().then_some(None),
                Subscript::Range { first, last, step } => {
                    let [lower, upper, one] = whole(array, dim);
                    Some(Some(
                        [(first, lower), (last, upper), (step, one)]
                            .map(|(given, default)| given.clone().unwrap_or(default)),
                    ))
                }
            };
            subscripts.iter().enumerate().filter_map(range).collect()
        }
        PlaceKind::Member(record, _) if record.ty.is_array() => ranges(record),
        PlaceKind::Var(_) | PlaceKind::Deref(..) | PlaceKind::Member(..) => {
            Some((0..place.ty.dims().len()).map(|dim| whole(place, dim)).collect())
        }
        _ => None,
    }
}

fn is_section(subscripts: &[Subscript]) -> bool {
    subscripts.iter().any(|it| !matches!(it, Subscript::At(index) if !index.ty.is_array()))
}

/// Whether a scalar can be evaluated once for each element at no risk and little cost.
pub fn is_cheap(node: Node) -> bool {
    !node.any(&mut |node| match node {
        Node::Expr(Expr { kind: ExprKind::Call(_) | ExprKind::Opaque(_), .. }) => true,
        Node::Expr(Expr { kind: ExprKind::Intrinsic(call), .. }) => {
            call.args.iter().any(|arg| matches!(&arg.value, Operand::Value(it) if it.ty.is_array()))
        }
        _ => false,
    })
}

/// Whether an operation of the language itself works on each element of its operands.
pub fn is_elementwise(expr: &Expr) -> bool {
    use ExprKind::*;
    matches!(&expr.kind, Load(_) | Unary(..) | Binary(..) | Convert { .. } | Paren(_))
        || matches!(&expr.kind, Intrinsic(call) if call.elemental)
}

impl Space<'_, '_> {
    pub fn expr(&self, expr: &Expr) -> Option<Expr> {
        if !expr.ty.is_array() {
            return is_cheap(Node::Expr(expr)).then(|| expr.clone());
        }
        if let Some((how, array)) = as_rearrangement(expr) {
            return self.before(how)?.expr(array);
        }
        let is_elemental = is_elementwise(expr)
            || matches!(&expr.kind, ExprKind::Call(call)
                if matches!(call.callee, Callee::Direct(callee, _) if self.is_pure_elemental(callee)));
        let (mut element, mut is_whole) =
            (Expr::new(expr.kind.clone(), expr.ty.element().clone()), is_elemental);
        NodeMut::Expr(&mut element).parts(&mut |part| match part {
            NodeMut::Expr(part) => is_whole &= self.expr(part).map(|it| *part = it).is_some(),
            NodeMut::Place(part) => is_whole &= self.place(part).map(|it| *part = it).is_some(),
        });
        is_whole.then_some(element)
    }

    pub fn place(&self, place: &Place) -> Option<Place> {
        self.is_plain(place).then_some(())?;
        if !place.ty.is_array() {
            return Some(place.clone());
        }
        if let (Some(_), PlaceKind::Index(array, subscripts)) = (vector_of(place), &place.kind) {
            let pick = |it: &Subscript| if let Subscript::At(index) = it { self.expr(index) } else { None };
            return Some(make::element(
                (**array).clone(),
                subscripts.iter().map(pick).collect::<Option<Vec<_>>>()?,
            ));
        }
        let own = ranges(place).filter(|own| own.len() == self.loops.len())?;
        let mut at = own
            .iter()
            .zip(&self.loops)
            .map(|(own, (index, range))| self.subscript(own, index, range))
            .collect::<Option<Vec<_>>>()?
            .into_iter();
        match &place.kind {
            PlaceKind::Index(array, subscripts) => {
                let pick = |it: &Subscript| {
                    if let Subscript::At(fixed) = it { Some(fixed.clone()) } else { at.next() }
                };
                Some(make::element(
                    (**array).clone(),
                    subscripts.iter().map(pick).collect::<Option<Vec<_>>>()?,
                ))
            }
            PlaceKind::Member(record, name) if record.ty.is_array() => Some(Place::new(
                PlaceKind::Member(Box::new(self.place(record)?), *name),
                place.ty.element().clone(),
            )),
            _ => Some(make::element(place.clone(), at)),
        }
    }

    /// Whether a place can be named again and again, and surely exists.
    pub fn is_plain(&self, place: &Place) -> bool {
        is_cheap(Node::Place(place))
            && place.variable().is_some_and(|var| !self.an.program[var].flags.optional)
    }

    pub fn masked(&self, mask: Option<&Expr>, stmt: Stmt) -> Option<Stmt> {
        let (Some(mask), at) = (mask, stmt.location) else { return Some(stmt) };
        Some(make::branch(self.expr(mask)?, vec![stmt], vec![], at))
    }

    /// The statements inside the space's loops, the first subscript innermost.
    pub fn around(&self, body: Vec<Stmt>, at: Location) -> Vec<Stmt> {
        let wrap = |body, (index, range): &(Expr, Range)| {
            index
                .as_load()
                .and_then(Place::as_var)
                .map(|var| make::implied_loop(var, range.clone(), body, at))
                .into_iter()
                .collect_vec()
        };
        self.loops.iter().fold(body, wrap)
    }

    fn is_pure_elemental(&self, callee: ProcId) -> bool {
        let touches = self.an.call_touches(callee);
        self.an.program.procs.get(&callee).is_some_and(|it| it.flags.elemental)
            && touches.writes.is_empty()
            && touches.hazards.is_empty()
    }

    /// The subscript in `own` at the position that `index` has in `range`.
    fn subscript(&self, own: &Range, index: &Expr, range: &Range) -> Option<Expr> {
        let (step, loop_step) = (self.linear(&own[2]), self.linear(&range[2]));
        let factor = if step == loop_step {
            1.into()
        } else {
            &step * loop_step.as_constant().filter(|it| it.abs() == 1)?
        };
        let position = &self.linear(index) - &self.linear(&range[0]);
        self.an.symbols.to_expr(&(&self.linear(&own[0]) + &(&position * &factor)))
    }

    pub(super) fn linear(&self, expr: &Expr) -> Poly {
        match (constant(expr), &expr.bare().kind) {
            (Some(known), _) => known.into(),
            (_, ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), left, right)) => {
                self.an.symbols.op(*op, self.linear(left), self.linear(right))
            }
            _ => self.an.symbols.input(expr.bare().clone()),
        }
    }
}
