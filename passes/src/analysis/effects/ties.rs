//! Finds the extremes of reals whose result depends on the order of the iterations.
//!
//! The two zeros compare equal, so `if (x > most) most = x` keeps the first that it meets and `>=` the last. Both
//! languages leave that choice to the compiler for `max` and `fmax`, which are therefore free of order.

use super::updates::{extreme_with_companions, unconverted, update_in};
use crate::analysis::control::is_zero;
use crate::analysis::{Analysis, Group};
use pcc_dialects::ir::*;

/// How many variables are followed back from a candidate to what it is made of.
const MOST_STEPS: usize = 3;

/// An update that may have to choose between the two zeros.
pub struct Tie<'p> {
    pub best: &'p Place,
    /// Whether its comparison holds for equal values.
    pub is_inclusive: bool,
}

/// The ties in a statement, and in those inside it.
pub fn zero_ties(whole: &Stmt) -> Vec<Tie<'_>> {
    let mut ties = vec![];
    whole.walk(&mut |stmt| {
        let Some((best, candidate, condition)) = comparing_update(stmt) else { return };
        let is_best = |side: &Expr| unconverted(side).as_load() == Some(best);
        let is_inclusive = Node::Expr(condition).any(&mut |node| {
            matches!(node, Node::Expr(Expr { kind: ExprKind::Binary(BinaryOp::Le | BinaryOp::Ge, left, right), .. })
                if is_best(left) || is_best(right))
        });
        if best.ty.is_floating() && (is_inclusive || !has_one_zero(candidate, whole, MOST_STEPS)) {
            ties.push(Tie { best, is_inclusive });
        }
    });
    ties
}

/// Whether a statement updates an extreme with a comparison that holds for equal values.
pub fn has_inclusive_tie(whole: &Stmt, best: &Place) -> bool {
    zero_ties(whole).iter().any(|it| it.is_inclusive && it.best == best)
}

impl<'p> Analysis<'p> {
    /// The ties in a statement, and in all that it may call.
    pub fn reached_ties(&self, whole: &'p Stmt) -> Vec<Tie<'p>> {
        let callees = self.calls.reached_from(whole);
        let called = callees.iter().flat_map(|it| &self.program.procs[it].body.stmts);
        [whole].into_iter().chain(called).flat_map(zero_ties).collect()
    }

    /// Whether an extreme is set to zero just before a loop. No other zero then passes a strict comparison.
    pub fn starts_at_zero(&self, proc: &'p Proc, stmt: &'p Stmt, best: &Place, op: Combiner) -> bool {
        let is_straight =
            |it: &&Stmt| matches!(it.kind, StmtKind::Assign(_) | StmtKind::Declare(_) | StmtKind::Comment(_));
        let mut before = self.preceding(proc, stmt).iter().rev().take_while(is_straight);
        let setter = before.find(|it| self.touches(it).clobbers(&self.points_to.place(best), self.tag(best)));
        let start = setter.and_then(|setter| match &setter.kind {
            StmtKind::Assign(Assign { target, op: None, value }) if target == best => Some(value),
            StmtKind::Declare(all) if !setter.any_node(&mut |it| matches!(it, Node::Place(_))) => {
                all.iter().find(|it| Some(it.var) == best.as_var())?.value.as_ref()
            }
            _ => None,
        });
        matches!(op, Combiner::Min | Combiner::Max) && start.is_some_and(is_zero)
    }

    /// Whether blocks of a loop can tell which of their zeros a reduction keeps. They go by the loop's own text, so an
    /// inclusive comparison must stand there, and every update must have one.
    pub fn can_settle_ties(&self, stmt: &'p Stmt, group: &Group) -> bool {
        let first = &group.accesses[0];
        let inclusive = |ties: Vec<Tie>| {
            let is_its =
                |best| self.points_to.place(best).meets(&first.objects) && self.tag(best).meets(first.tag);
            ties.iter().filter(|it| it.is_inclusive && is_its(it.best)).count()
        };
        let writers = || stmt.blocks().into_iter().flat_map(|it| self.writers(it, &first.objects, first.tag));
        !first.ty.is_floating()
            || inclusive(self.reached_ties(stmt)) == 0
            || inclusive(zero_ties(stmt)) == writers().count()
    }
}

/// The target, the candidate and the condition of an extreme that is spelled with a comparison.
fn comparing_update(stmt: &Stmt) -> Option<(&Place, &Expr, &Expr)> {
    match &stmt.kind {
        StmtKind::If { condition, .. } => {
            extreme_with_companions(stmt).map(|it| (it.best, it.candidate, condition))
        }
        StmtKind::Assign(assign) if let ExprKind::Select(parts) = &unconverted(&assign.value).kind => {
            let (_, candidates) = update_in(assign, Language::C).filter(|_| assign.op.is_none())?;
            Some((&assign.target, candidates.first()?, &parts[0]))
        }
        _ => None,
    }
}

/// Whether a value that is computed within `whole` is never the negative zero.
fn has_one_zero(value: &Expr, whole: &Stmt, steps: usize) -> bool {
    let holds = |part: &Expr| has_one_zero(part, whole, steps);
    let is_kept_by = |function: &str, args: &[Arg]| match function.trim_start_matches("__builtin_") {
        "abs" | "dabs" | "fabs" | "fabsf" | "fabsl" | "cabs" | "hypot" | "exp" => true,
        "sqrt" | "dsqrt" | "sqrtf" => matches!(args, [Arg { value: Operand::Value(it), .. }] if holds(it)),
        _ => false,
    };
    match &value.bare().kind {
        _ if value.ty.is_integer() || is_zero(value) => true,
        ExprKind::Convert { value: from, .. } => from.ty.is_integer() || (from.ty <= value.ty && holds(from)),
        ExprKind::Binary(BinaryOp::Add, left, right) => holds(left) || holds(right),
        ExprKind::Binary(BinaryOp::Mul, left, right) => left == right,
        ExprKind::Binary(BinaryOp::Pow, _, power) => power.bare().kind == ExprKind::Int(2),
        ExprKind::Intrinsic(call) => is_kept_by(&call.name, &call.args),
        ExprKind::Call(call) => {
            matches!(call.callee, Callee::Direct(callee, _) if is_kept_by(&callee.0, &call.args))
        }
        ExprKind::Load(place) if steps > 0 => values_of(place, whole)
            .is_some_and(|all| !all.is_empty() && all.iter().all(|it| has_one_zero(it, whole, steps - 1))),
        _ => false,
    }
}

/// All that `whole` sets a variable to, if it otherwise only reads it or adds to it.
fn values_of<'p>(variable: &Place, whole: &'p Stmt) -> Option<Vec<&'p Expr>> {
    let (var, mut values, mut other_uses) = (variable.as_var()?, vec![], 0);
    whole.walk(&mut |stmt| {
        match &stmt.kind {
            StmtKind::Declare(all) => {
                values.extend(all.iter().filter(|it| it.var == var).flat_map(|it| &it.value))
            }
            StmtKind::Assign(Assign { target, op: op @ (None | Some(BinaryOp::Add)), value })
                if target == variable =>
            {
                values.extend(op.is_none().then_some(value));
                other_uses -= 1;
            }
            _ => {}
        }
        stmt.walk_nodes(&mut |node| match node {
            Node::Place(place) if place == variable => other_uses += 1,
            Node::Expr(Expr { kind: ExprKind::Load(place), .. }) if **place == *variable => other_uses -= 1,
            _ => {}
        });
    });
    (other_uses == 0).then_some(values)
}
