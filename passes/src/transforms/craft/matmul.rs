//! Recognises the product of a matrix with a matrix or a vector, in any order of its loops.
//!
//! ```text
//! do j; do i; c(i,j) = 0; do k; c(i,j) = c(i,j) + a(i,k)*b(k,j)          =>    c = matmul(a, b)
//! do i; s = 0; do k; s = s + a(k,i)*x(k); end do; y(i) = s               =>    y = matmul(x, a)
//! ```
//!
//! A nest that adds to what `c` held stays a loop, since `c + matmul(a, b)` would need a second `c`.

use super::array_syntax::{ArrayForm, Sections};
use super::nests::{Nest, has_plain_bounds};
use super::references::code_of;
use crate::analysis::Analysis;
use crate::analysis::control::is_zero;
use crate::make;
use crate::renaming::mentions;
use itertools::Itertools;
use pcc_dialects::ir::*;

/// An assignment, and the loops around it.
type Nested<'p> = (&'p Assign, Vec<&'p For>);

pub fn restate<'p>(an: &Analysis<'p>, nest: &Nest<'p>, strict: bool) -> Option<ArrayForm<'p>> {
    let mut all = vec![];
    flatten(nest.stmt, &[], &mut all)?;
    let ((clear, cleared), (update, loops), (result, stored)) = match &all[..] {
        [clear, update] => (clear, update, clear),
        // A scalar accumulates one element at a time.
        [clear, update, store]
            if update.0.target.as_var().is_some() && store.0.value.as_load() == Some(&update.0.target) =>
        {
            let is_within = |inner: &[&For]| clear.1.iter().zip(inner).all(|(a, b)| std::ptr::eq(*a, *b));
            (is_within(&update.1) && is_within(&store.1)).then_some((clear, update, store))?
        }
        _ => return None,
    };
    let factors = factors(update).filter(|_| clear.target == update.target && is_zero(&clear.value))?;
    let result = &result.target;
    let (levels, summed): (Vec<&For>, Vec<_>) =
        loops.iter().partition(|it| mentions(Node::Place(result), it.index));
    let runs_over_result = |around: &[&For]| {
        let is_level = |it: &&For| levels.iter().any(|level| header(level) == header(it));
        around.len() == levels.len() && around.iter().all(is_level)
    };
    let written = an.points_to.place(result);
    let is_factor = |it: &&Place| it.ty == result.ty && !an.points_to.place(it).meets(&written);
    let fits = runs_over_result(cleared)
        && runs_over_result(stored)
        && factors.iter().all(is_factor)
        && update.target.ty == result.ty
        && loops.iter().all(|it| has_plain_bounds(an, nest.stmt, it))
        && !(strict && result.ty.is_floating());
    let summed = summed.into_iter().exactly_one().ok().filter(|_| fits)?;

    // A place's section, and the indices that run along its dimensions.
    let section = |place: &Place| {
        let around = loops.iter().copied().filter(|it| mentions(Node::Place(place), it.index));
        let mut sections = Sections::new(an, around.collect());
        Some((sections.place(place)?, sections.order?))
    };
    let (target, order) = section(result)?;
    let oriented = |factor: &Place, wanted: &[VarId]| {
        let (array, found) = section(factor)?;
        let ty = array.ty.clone();
        match found.iter().rev().eq(wanted) {
            _ if found == wanted => Some(array.load()),
            is_reversed => is_reversed.then(|| make::intrinsic("transpose", [make::value(array.load())], ty)),
        }
    };
    let inner = summed.index;
    let shapes = match order[..] {
        [row, column] => vec![[vec![row, inner], vec![inner, column]]],
        [row] => vec![[vec![row, inner], vec![inner]], [vec![inner], vec![inner, row]]],
        _ => return None,
    };
    let orders = [factors, [factors[1], factors[0]]];
    let candidates = shapes.iter().cartesian_product(orders).filter_map(|(shape, [left, right])| {
        Some(vec![oriented(left, &shape[0])?, oriented(right, &shape[1])?])
    });
    let args = candidates.min_by_key(|args| args.iter().filter(|it| it.as_load().is_none()).count())?;
    let product = make::intrinsic("matmul", args.into_iter().map(make::value), target.ty.clone());
    Some(ArrayForm {
        levels,
        stmt: make::assign(target, product, nest.stmt.location),
        repeated: None,
        guard: None,
    })
}

/// Fails on anything but loops and assignments.
fn flatten<'p>(stmt: &'p Stmt, around: &[&'p For], all: &mut Vec<Nested<'p>>) -> Option<()> {
    match &stmt.kind {
        StmtKind::Assign(assign) => all.push((assign, around.to_vec())),
        StmtKind::For(counted) if !counted.facts.implied => {
            let around = [around, &[counted]].concat();
            code_of(counted).into_iter().try_for_each(|inner| flatten(inner, &around, all))?;
        }
        _ => return None,
    }
    Some(())
}

fn header(counted: &For) -> (VarId, [&Expr; 3]) {
    (counted.index, [&counted.first, &counted.limit, &counted.step])
}

/// The `a` and `b` of `t = t + a*b`.
fn factors(update: &Assign) -> Option<[&Place; 2]> {
    let ExprKind::Binary(BinaryOp::Add, left, right) = &update.value.bare().kind else { return None };
    let (_, product) =
        [(left, right), (right, left)].into_iter().find(|it| it.0.as_load() == Some(&update.target))?;
    let ExprKind::Binary(BinaryOp::Mul, left, right) = &product.bare().kind else { return None };
    Some([left.as_load()?, right.as_load()?])
}
