//! Checks that end the program when they fail, such as `assert(i < n)` or `if (k > kmax) stop`.
//!
//! Their failing arms count as [switched](super::switches) code. Where a check compares only indices and sizes,
//! isl finds the sizes at which some iteration would fail it, and the loop is parallel at all others.

use super::Analysis;
use super::constraints::{System, Twin};
use super::control::{self, has_side_effects};
use super::coverage::{Case, realistic_loops};
use super::effects::Exit;
use super::library::Kind;
use super::symbolic::Poly;
use itertools::Itertools;
use pcc_dialects::ir::*;

/// The most tests that may stand before one loop.
const MOST_CASES: usize = 24;

impl<'p> Analysis<'p> {
    /// The condition of a statement that does nothing but end the program if that is false.
    pub(super) fn asserted<'s>(&self, stmt: &'s Stmt) -> Option<&'s Expr> {
        let is_inert = |it: &Expr| !has_side_effects(Node::Expr(it)) && !Node::Expr(it).any(&mut is_place);
        let StmtKind::Eval(value) = &stmt.kind else { return None };
        let choice = match &value.bare().kind {
            ExprKind::Opaque(opaque) => {
                let Opaque { operands, reads, writes, calls, calls_indirectly, io, jumps, .. } = &**opaque;
                let is_plain = reads.is_empty() && writes.is_empty() && calls.is_empty();
                (is_plain && !(calls_indirectly | io | jumps)).then_some(())?;
                operands.iter().filter(|it| !is_inert(it)).exactly_one().ok()?
            }
            _ => value,
        };
        let ExprKind::Select(parts) = &choice.bare().kind else { return None };
        let [condition, passes, fails] = &**parts;
        (is_inert(passes) && self.is_exit(fails)).then_some(condition)
    }

    fn is_exit(&self, call: &Expr) -> bool {
        self.routine(call.bare()).is_some_and(|it| it.kind == Kind::Exits)
    }

    /// Whether a block is entered only at its top, and left only by the end of the program.
    pub(super) fn is_fatal(&self, proc: &Proc, block: &'p Block) -> bool {
        self.ends_in_exit(block)
            && control::leaving(proc, block).is_empty()
            && self.is_entered_at_top(proc, block)
    }

    fn ends_in_exit(&self, block: &Block) -> bool {
        let is_code = |it: &&Stmt| !matches!(it.kind, StmtKind::Comment(_) | StmtKind::Inert(_));
        block.stmts.iter().rfind(is_code).is_some_and(|last| match &last.kind {
            StmtKind::Stop { .. } => true,
            StmtKind::Group(inner) | StmtKind::Scope(Scope { body: inner, .. }) => self.ends_in_exit(inner),
            StmtKind::Eval(call) => {
                self.is_exit(call) || self.callee(call).is_some_and(|it| self.is_fatal(it, &it.body))
            }
            _ => false,
        })
    }

    fn callee(&self, call: &Expr) -> Option<&'p Proc> {
        let ExprKind::Call(call) = &call.bare().kind else { return None };
        let Callee::Direct(callee, _) = call.callee else { return None };
        self.program.procs.get(&callee).filter(|it| !self.calls.is_recursive(it.id))
    }

    /// The cases, by values at the start of the region, that cover all runs which reach one of these exits.
    /// `None` if one depends on data, or may be reached at every realistic size.
    pub(super) fn failing_cases(&self, exits: &[Exit]) -> Option<Vec<Case>> {
        let mut cases = vec![];
        for exit in exits {
            exit.is_foreseen.then_some(())?;
            let mut reached = System::default();
            exit.context.iter().for_each(|frame| reached.enter(frame, &mut Twin::identity(&self.symbols)));
            reached.explain(&self.symbols);
            // That the loops have trips at all is not worth a test.
            let realistic = realistic_loops(&self.symbols, exit.context.iter());
            let tells = |poly: &Poly| {
                let mut denied = realistic.clone();
                denied.order(poly, &(-1).into(), &self.symbols);
                !denied.is_impossible(self)
            };
            for case in reached.uncovered(self, &[], reached.monomials().cloned().collect())? {
                cases.push(Some(case.into_iter().filter(tells).collect_vec()).filter(|it| !it.is_empty())?);
            }
        }
        let cases = cases.into_iter().unique().collect_vec();
        let is_needed = |case: &&Case| !cases.iter().any(|other| implies(case, other));
        Some(cases.iter().filter(is_needed).cloned().collect_vec()).filter(|it| it.len() <= MOST_CASES)
    }
}

fn is_place(node: Node) -> bool {
    matches!(node, Node::Place(_))
}

/// Whether each bound of `wide` is one of `narrow`'s or weaker by a constant, and `wide` does not imply `narrow` so.
fn implies(narrow: &Case, wide: &Case) -> bool {
    let follows = |from: &Case, to: &Case| {
        to.iter().all(|weak| from.iter().any(|strong| (weak - strong).as_constant() >= Some(0)))
    };
    follows(narrow, wide) && !follows(wide, narrow)
}
