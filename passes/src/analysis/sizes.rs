//! Verdicts that hold for the sizes which a loop is likely to have, and so rest on a test of those sizes.

use super::Analysis;
use super::verdict::Judgement;
use crate::make;
use itertools::Itertools;
use pcc_dialects::ir::*;

impl<'p> Analysis<'p> {
    /// Judges a serial loop again on its integer slice, if only subscripts stand in its way.
    pub(super) fn judge_for_sizes(
        &self,
        proc: &'p Proc,
        stmt: &'p Stmt,
        plain: &Verdict,
    ) -> Option<Judgement> {
        let is_of_subscripts = |it: &Reason| {
            matches!(it.code.as_str(), "carried-dependence" | "carried-scalar" | "unknown-subscript")
        };
        (plain.class == LoopClass::Serial && plain.blockers.iter().all(is_of_subscripts)).then_some(())?;
        let (iterations, sizes) = self.sliced_iterations(proc, stmt)?;
        let Judgement { mut verdict, body } = self.judge_iterations(proc, stmt, iterations);
        let mut body = body.filter(|_| verdict.class == LoopClass::Parallel)?;
        for (var, value) in &sizes {
            let size = Place::var(&self.program[*var]).load();
            let mut differs = make::test(BinaryOp::Ne, size, Expr::int(*value));
            self.localize(proc, NodeMut::Expr(&mut differs)).then_some(())?;
            body.switches.push(differs);
        }
        let each = sizes.iter().map(|(var, value)| format!("`{}` is {value}", self.program[*var].name));
        verdict.conditions.extend((!sizes.is_empty()).then(|| each.into_iter().join(", ")));
        Some(Judgement { verdict, body: Some(body) })
    }
}
