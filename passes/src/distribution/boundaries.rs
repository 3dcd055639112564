//! Nests that set several boundary planes, whose owners may differ.

use crate::analysis::Analysis;
use pcc_dialects::ir::*;

/// The number of statements in a perfect nest that can be split: no loop of it carries a dependence, no value
/// passes between the statements in a scalar, and its bounds can be evaluated again.
pub fn separable<'p>(an: &Analysis<'p>, stmt: &'p Stmt) -> Option<usize> {
    let StmtKind::For(counted) = &stmt.kind else { return None };
    let verdict = counted.facts.verdict.as_ref()?;
    let inner_index = matches!(&counted.body.stmts[..], [Stmt { kind: StmtKind::For(_), .. }]);
    let is_free = verdict.class == LoopClass::Parallel
        && verdict.conditions.is_empty()
        && verdict
            .roles
            .iter()
            .all(|role| inner_index && matches!(role.is.as_str(), "private" | "last value"));
    let touches = an.touches(stmt);
    if !is_free
        || counted.name.is_some()
        || ![&counted.first, &counted.limit, &counted.step].iter().all(|it| an.is_steady(it, &touches))
    {
        return None;
    }
    let sets_element =
        |it: &Stmt| matches!(&it.kind, StmtKind::Assign(assign) if assign.target.as_var().is_none());
    match &counted.body.stmts[..] {
        [inner] if inner_index => separable(an, inner),
        all => all.iter().all(sets_element).then_some(all.len()),
    }
}
