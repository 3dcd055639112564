//! MAXLOC and MINLOC: an extreme, with the subscripts at which it is first met.

use super::Expander;
use super::rearrangements::{argument, shape};
use super::reductions::Extreme;
use crate::analysis::control::constant;
use crate::make;
use pcc_dialects::ir::*;

/// Whether the greatest value is sought, the array and the mask.
pub fn as_location(expr: &Expr) -> Option<(bool, &Expr, Option<&Expr>)> {
    let ExprKind::Intrinsic(call) = &expr.kind else { return None };
    let seeks_greatest = [("maxloc", true), ("minloc", false)].into_iter().find(|it| call.name == it.0)?.1;
    let array =
        argument(call, 0).filter(|it| matches!(it.ty.element(), Type::Real { .. } | Type::Int { .. }))?;
    let mask = argument(call, 2).filter(|it| it.ty.is_array());
    // A dimension changes nothing for a vector, but for the result's rank.
    let others = usize::from(mask.is_some()) + usize::from(!expr.ty.is_array());
    (call.args.len() == 1 + others).then_some((seeks_greatest, array, mask))
}

impl Expander<'_, '_> {
    /// Stores each subscript of the location, counted from 1, or runs `otherwise` if nothing beats the start.
    pub(super) fn locate(&mut self, whole: &Expr, results: Vec<Place>, otherwise: Stmt) -> Option<Vec<Stmt>> {
        let ((seeks_greatest, array, mask), at) = (as_location(whole)?, otherwise.location);
        let space = self.space(shape(array)?).filter(|it| it.loops.len() == results.len())?;
        let best = self.edits.variable(self.proc, "best", array.ty.element());
        let (mut clear, mut note, mut store) = (vec![], vec![], vec![]);
        for (dim, ((index, [first, _, step]), result)) in (1..).zip(space.loops.iter().zip(results)) {
            let found = self.edits.variable(self.proc, &format!("at{dim}"), &index.ty);
            let position = &(&space.linear(&found.clone().load()) - &space.linear(first)) + 1;
            let position = self.an.symbols.to_expr(&position).filter(|_| constant(step) == Some(1))?;
            clear.push(make::assign(found.clone(), Expr::int(0), at));
            note.push(make::assign(found.clone(), index.clone(), at));
            // The array's bounds may be written in terms of the results, so those are stored last.
            store.insert(0, make::assign(found.clone(), position, at));
            store.push(make::assign(result, found.load(), at));
        }
        let extreme = Extreme::new(seeks_greatest, best);
        let step = space.masked(mask, extreme.step(space.expr(array)?, note, at))?;
        let end = make::branch(extreme.is_unbeaten(), vec![otherwise], store, at);
        Some([vec![extreme.start(at)], clear, space.around(vec![step], at), vec![end]].concat())
    }

    /// For `subscripts = maxloc(array)`.
    pub(super) fn assign_location(
        &mut self,
        stmt: &Stmt,
        Assign { target, value, .. }: &Assign,
    ) -> Option<Vec<Stmt>> {
        let (_, array, _) =
            as_location(value).filter(|_| value.ty.is_array() && target.as_var().is_some())?;
        let lower = target.ty.dims().first()?.lower?;
        let results =
            (lower..).take(array.ty.dims().len()).map(|at| make::element(target.clone(), [Expr::int(at)]));
        self.locate(value, results.collect(), stmt.clone())
    }
}
