//! Restates a nest around one statement as an array assignment, or with SUM and its like.
//!
//! ```text
//! do i = 2, n;  b(i) = a(i-1) * t          =>    b(2:n) = a(1:n-1)*t
//! do i = 1, n;  s = s + a(i) * b(i)        =>    s = s + dot_product(a, b)
//! do i = 1, n;  if (a(i) > top) top = a(i) =>    best = maxval(a); if (best > top) top = best
//! ```

use super::matmul;
use super::nests::{Nest, has_directive, has_plain_bounds};
use super::references::{code_of, entry_test, slope, tidy};
use crate::analysis::Analysis;
use crate::analysis::control::constant;
use crate::analysis::effects::{extreme_with_companions, update_in};
use crate::make;
use crate::renaming::{at, mentions};
use crate::trips::IfThere;
use itertools::Itertools;
use pcc_dialects::ir::*;

pub struct ArrayForm<'p> {
    /// The loops that the array syntax runs over at once.
    pub levels: Vec<&'p For>,
    pub stmt: Stmt,
    /// An extreme that `stmt` uses twice, and so is best computed before it.
    pub repeated: Option<Expr>,
    /// Without iterations the statement must not run.
    pub guard: Option<Expr>,
}

pub fn restate<'p>(an: &Analysis<'p>, nest: &Nest<'p>, strict: bool) -> Option<ArrayForm<'p>> {
    // Array syntax cannot fall back on the serial order, and would leave a directive without its loop.
    let is_proved = |it: &&For| it.facts.verdict.as_ref().is_some_and(|it| it.conditions.is_empty());
    if !nest.levels.iter().all(is_proved)
        || has_directive(nest.stmt)
        || !has_plain_bounds(an, nest.stmt, nest.levels[0])
    {
        return None;
    }
    let form = elementwise(an, nest).or_else(|| matmul::restate(an, nest, strict))?;
    // Old programs have variables called SUM.
    let names = || {
        an.locals(nest.proc).iter().map(|it| an.program[*it].name).chain(nest.proc.imports.values().copied())
    };
    let is_hidden = |node: Node| match node {
        Node::Expr(Expr { kind: ExprKind::Intrinsic(it), .. }) => names().contains(&it.name),
        _ => false,
    };
    (!form.stmt.any_node(&mut { is_hidden })).then_some(form)
}

fn elementwise<'p>(an: &Analysis<'p>, nest: &Nest<'p>) -> Option<ArrayForm<'p>> {
    let [only] = code_of(nest.levels.last()?)[..] else { return None };
    let mut sections = Sections::new(an, nest.levels.clone());
    let mut form = ArrayForm { levels: nest.levels.clone(), stmt: only.clone(), repeated: None, guard: None };
    let (target, op, operand) = match &only.kind {
        StmtKind::Assign(Assign { target, value, .. }) if sections.varies(Node::Place(target)) => {
            // Another part of the same array would make compilers copy it first.
            let is_elsewhere =
                |it: &Place| it != target && it.ty.is_arithmetic() && it.variable() == target.variable();
            if Node::Expr(value).any(&mut |node| matches!(node, Node::Place(it) if is_elsewhere(it))) {
                return None;
            }
            form.stmt = make::assign(sections.place(target)?, sections.expr(value)?, only.location);
            return Some(form);
        }
        StmtKind::Assign(assign) => {
            let (op, operands) = update_in(assign, nest.proc.language)?;
            (&assign.target, op, operands.into_iter().exactly_one().ok()?)
        }
        _ => {
            let extreme =
                extreme_with_companions(only).filter(|it| it.guard.is_none() && it.companions.is_empty())?;
            (extreme.best, extreme.combiner, extreme.candidate)
        }
    };
    let is_alike = operand.ty == target.ty && !matches!(operand.bare().kind, ExprKind::Convert { .. });
    if !is_alike || sections.varies(Node::Place(target)) || !sections.varies(Node::Expr(operand)) {
        return None;
    }
    let whole = reduced(op, sections.expr(operand.bare())?, target)?;
    let mut uses = 0;
    let mut block = Block::of(vec![form.stmt]);
    block.walk_mut(&mut |stmt| stmt.parts_mut(&mut |part| uses += swap(part, operand, &whole)));
    form.stmt = block.stmts.pop()?;
    // The comparison may spell the candidate in another way than the assignment does.
    let expected = if matches!(only.kind, StmtKind::If { .. }) { 2 } else { 1 };
    form.repeated = (uses == 2).then_some(whole);
    // The extreme of no reals is a finite number, which would beat an infinity.
    let is_real_extreme = matches!(op, Combiner::Min | Combiner::Max) && target.ty.is_floating();
    if is_real_extreme || !IfThere::new(an.program, nest.proc, &[], target).is_certain() {
        nest.levels.iter().try_for_each(|it| constant(&it.step).map(drop))?;
        form.guard = make::joined(BinaryOp::And, nest.levels.iter().filter_map(|it| entry_test(it)));
    }
    (uses == expected).then_some(form)
}

/// The intrinsic that folds an array's elements.
fn reduced(op: Combiner, array: Expr, target: &Place) -> Option<Expr> {
    let (name, args) = match (op, &array.kind) {
        // On complex numbers DOT_PRODUCT conjugates.
        (Combiner::Sum, ExprKind::Binary(BinaryOp::Mul, left, right))
            if [left, right].iter().all(|it| it.ty.dims().len() == 1 && *it.ty.element() == target.ty)
                && !matches!(target.ty, Type::Complex { .. }) =>
        {
            ("dot_product", vec![(**left).clone(), (**right).clone()])
        }
        (Combiner::Sum, _) => ("sum", vec![array]),
        (Combiner::Product, _) => ("product", vec![array]),
        (Combiner::Max, _) => ("maxval", vec![array]),
        (Combiner::Min, _) => ("minval", vec![array]),
        (Combiner::And, _) => ("all", vec![array]),
        (Combiner::Or, _) => ("any", vec![array]),
        _ => return None,
    };
    Some(make::intrinsic(name, args.into_iter().map(make::value), target.ty.clone()))
}

/// Replaces each occurrence of an expression, and counts them.
pub fn swap(node: NodeMut, old: &Expr, new: &Expr) -> usize {
    let mut count = 0;
    match node {
        NodeMut::Expr(expr) if expr == old => (*expr, count) = (new.clone(), 1),
        NodeMut::Expr(Expr { kind: ExprKind::Named { .. }, .. }) => {}
        _ => node.parts(&mut |part| count += swap(part, old, new)),
    }
    count
}

/// Turns expressions for one element into expressions for all those that some loops run over.
pub struct Sections<'a, 'p> {
    an: &'a Analysis<'p>,
    loops: Vec<&'p For>,
    /// The loop that runs along each dimension of the sections so far. All must agree.
    pub order: Option<Vec<VarId>>,
}

impl<'a, 'p> Sections<'a, 'p> {
    pub fn new(an: &'a Analysis<'p>, loops: Vec<&'p For>) -> Self {
        Self { an, loops, order: None }
    }

    fn varies(&self, node: Node) -> bool {
        self.loops.iter().any(|it| mentions(node, it.index))
    }

    fn array_of(&self, element: &Type) -> Type {
        let dims = vec![Dim { lower: Some(1), extent: None }; self.loops.len()].into();
        Type::Array { element: element.clone().into(), dims, contiguous: false }
    }

    /// Whether a scalar can be evaluated once, even if the loops have no iterations.
    fn is_harmless(&self, node: Node) -> bool {
        !node.any(&mut |node| match node {
            Node::Expr(Expr { kind: ExprKind::Call(_) | ExprKind::Opaque(_), .. }) => true,
            Node::Expr(Expr { kind: ExprKind::Binary(BinaryOp::Div | BinaryOp::Rem, _, by), ty }) => {
                ty.is_integer() && constant(by).is_none()
            }
            Node::Expr(expr) => expr.ty.is_array(),
            Node::Place(Place { kind: PlaceKind::Var(var), .. }) => self.an.program[*var].flags.optional,
            Node::Place(place) => matches!(place.kind, PlaceKind::Deref(..)),
        })
    }

    pub fn expr(&mut self, expr: &Expr) -> Option<Expr> {
        if !self.varies(Node::Expr(expr)) {
            return self.is_harmless(Node::Expr(expr)).then(|| expr.clone());
        }
        let is_elemental = match &expr.kind {
            ExprKind::Load(_) | ExprKind::Unary(..) | ExprKind::Binary(..) => true,
            ExprKind::Convert { .. } | ExprKind::Paren(_) => true,
            ExprKind::Intrinsic(call) => call.elemental,
            _ => false,
        };
        let mut whole = Expr::new(expr.kind.clone(), self.array_of(&expr.ty));
        let mut is_done = is_elemental && expr.ty.is_arithmetic();
        NodeMut::Expr(&mut whole).parts(&mut |part| match part {
            NodeMut::Expr(part) => is_done &= self.expr(part).map(|it| *part = it).is_some(),
            NodeMut::Place(part) => is_done &= self.place(part).map(|it| *part = it).is_some(),
        });
        is_done.then_some(whole)
    }

    /// The section of an element each of whose subscripts moves with at most one loop, and each loop with one.
    pub fn place(&mut self, element: &Place) -> Option<Place> {
        let PlaceKind::Index(array, subscripts) = &element.kind else { return None };
        let is_optional = self.an.program[array.variable()?].flags.optional;
        if is_optional || !element.ty.is_arithmetic() || self.varies(Node::Place(array)) {
            return None;
        }
        let (mut order, mut ranges) = (vec![], vec![]);
        for (dim, subscript) in subscripts.iter().enumerate() {
            let Subscript::At(index) = subscript else { return None };
            self.is_harmless(Node::Expr(index)).then_some(())?;
            let along =
                self.loops.iter().filter(|it| mentions(Node::Expr(index), it.index)).at_most_one().ok()?;
            order.extend(along.map(|it| it.index));
            ranges.push(along.map_or(Some(subscript.clone()), |it| self.range(array, dim, index, it))?);
        }
        let is_complete = order.len() == self.loops.len() && order.iter().all_unique();
        if !is_complete || *self.order.get_or_insert_with(|| order.clone()) != order {
            return None;
        }
        let is_all = ranges.iter().all(|it| *it == Subscript::Range { first: None, last: None, step: None });
        let section = || Place::new(PlaceKind::Index(array.clone(), ranges), self.array_of(&element.ty));
        Some(if is_all { (**array).clone() } else { section() })
    }

    fn range(&self, array: &Place, dim: usize, index: &Expr, counted: &For) -> Option<Subscript> {
        let [first, last] = [&counted.first, &counted.limit].map(|end| tidy(&at(index, counted.index, end)));
        let step = match (slope(index, counted.index).filter(|it| *it != 0)?, constant(&counted.step)) {
            (factor, Some(step)) => Some(factor.checked_mul(step)?).filter(|it| *it != 1).map(Expr::int),
            (1, None) => Some(counted.step.clone()),
            (factor, None) => Some(Expr::binary(BinaryOp::Mul, counted.step.clone(), Expr::int(factor))),
        };
        Some(match step.is_none() && self.is_whole_dimension(array, dim, [&first, &last]) {
            true => Subscript::Range { first: None, last: None, step },
            false => Subscript::Range { first: Some(first), last: Some(last), step },
        })
    }

    fn is_whole_dimension(&self, array: &Place, dim: usize, [first, last]: [&Expr; 2]) -> bool {
        let Some(var) = array.whole_variable().map(|var| &self.an.program[var]) else { return false };
        let Some(&Dim { lower: Some(lower), extent }) = var.ty.dims().get(dim) else { return false };
        let is_upper = match extent {
            Some(extent) => constant(last) == lower.checked_add_unsigned(extent).map(|end| end - 1),
            None => {
                let declared = var.bounds.get(dim).and_then(|it| it.upper.as_ref());
                let plain = |it: &Expr| {
                    if let ExprKind::Convert { value, .. } = &it.kind { tidy(value) } else { tidy(it) }
                };
                declared.is_some_and(|it| plain(it) == *last) && self.an.has_steady_bounds(var)
            }
        };
        constant(first) == Some(lower) && is_upper
    }
}
