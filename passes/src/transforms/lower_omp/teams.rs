//! Finishes each team: one `if` clause, the list of what it shares, and no barrier that is implied anyway.

use super::Lowering;
use crate::analysis::control::has_side_effects;
use crate::make;
use crate::threads::is_barrier;
use crate::threads::usage::{Usage, Vars, is_associate_name};
use crate::threads::{as_construct, as_counted, list, listed, only_loop, privatized};
use itertools::Itertools;
use pcc_dialects::ir::*;

impl Lowering<'_> {
    pub(super) fn team(&mut self, mut stmt: Stmt) -> Result<Vec<Stmt>, SourceError> {
        let at = stmt.location;
        let StmtKind::Omp(op) = &mut stmt.kind else { return Ok(vec![stmt]) };
        let outer = (std::mem::take(&mut self.private), std::mem::take(&mut self.needs_locks));
        op.body.stmts.pop_if(|last| is_barrier(last));
        self.block(&mut op.body)?;
        list(&mut op.clauses, Sharing::Private, std::mem::replace(&mut self.private, outer.0));

        let tests =
            op.clauses.extract_if(.., |it| matches!(it, Clause::Worth(_) | Clause::If(_))).collect_vec();
        // The cheap test comes first.
        let tests =
            tests.into_iter().sorted_by_key(|it| matches!(it, Clause::If(_))).filter_map(
                |clause| match clause {
                    Clause::Worth(test) | Clause::If(test) => Some(test),
                    _ => None,
                },
            );
        op.clauses.extend(make::joined(BinaryOp::And, tests).map(Clause::If));
        if let [only] = &op.body.stmts[..]
            && let Some(inner) = as_construct(only, Construct::For).cloned()
            // The header of a combined construct may be evaluated outside the team, whose size it may ask for.
            && only_loop(&inner.body).and_then(as_counted).is_none_or(|it| !has_side_effects(Node::Expr(&it.limit)))
        {
            for clause in inner.clauses.into_iter().filter(|it| *it != Clause::Nowait) {
                match clause {
                    Clause::Data(sharing, vars) => list(&mut op.clauses, sharing, vars),
                    other => op.clauses.push(other),
                }
            }
            (op.construct, op.body) = (Construct::ParallelFor, inner.body);
        }
        Ok(match std::mem::replace(&mut self.needs_locks, outer.1) {
            true => self.with_locks(stmt, at),
            false => vec![stmt],
        })
    }
}

/// Makes a loop end with the barrier that follows it, if the statement before that barrier is one.
pub fn take_barrier(before: Option<&mut Stmt>) -> bool {
    let Some(Stmt { kind: StmtKind::Omp(op), .. }) = before else { return false };
    op.clauses.retain(|it| *it != Clause::Nowait || op.construct != Construct::For);
    op.construct == Construct::For
}

/// Completes the clauses of a construct that has `default(none)`.
pub fn list_shared(program: &Program, stmt: &mut Stmt) {
    if !stmt.as_omp().is_some_and(|op| op.clauses.contains(&Clause::DefaultNone)) {
        return;
    }
    let mut used = used_by(program, stmt);
    let declared = Usage::of(program, [&*stmt]).declared;
    let StmtKind::Omp(op) = &mut stmt.kind else { return };
    let own = privatized(&op.clauses).collect_vec();
    used.retain(|var| !declared.contains(var) && !own.contains(var) && needs_clause(program, &program[*var]));
    list(&mut op.clauses, Sharing::Shared, used);
    op.clauses.sort_by_key(|clause| match clause {
        Clause::DefaultNone => (0, None),
        Clause::Data(sharing, _) => (1, Some(*sharing)),
        Clause::If(_) => (3, None),
        _ => (2, None),
    });
}

/// The variables of the enclosing construct that a statement uses.
fn used_by(program: &Program, stmt: &Stmt) -> Vars {
    let own = Usage::of_header(program, stmt).named;
    let inner = stmt.blocks().into_iter().flat_map(|block| &block.stmts).flat_map(|it| used_by(program, it));
    let Some(op) = stmt.as_omp() else { return own.into_iter().chain(inner).collect() };
    let mut hidden = listed(&op.clauses, Sharing::Private).collect_vec();
    if matches!(op.construct, Construct::For | Construct::ParallelFor) {
        let depth = op
            .clauses
            .iter()
            .find_map(|it| if let Clause::Collapse(loops) = it { Some(*loops) } else { None });
        let nest = std::iter::successors(only_loop(&op.body), |outer| only_loop(&as_counted(outer)?.body));
        hidden.extend(nest.take(depth.unwrap_or(1) as usize).filter_map(as_counted).map(|it| it.index));
        hidden.retain(|var| !listed(&op.clauses, Sharing::Lastprivate).contains(var));
    }
    // A team's own `if` is evaluated outside it, but clang asks for a clause where the team is a loop too.
    let own = own.into_iter().filter(|_| op.construct != Construct::Parallel);
    inner.chain(own).filter(|var| !hidden.contains(var)).collect()
}

/// OpenMP settles the sharing of the others, and lets no clause name them.
fn needs_clause(program: &Program, var: &Var) -> bool {
    let is_fortran = program.files.get(&var.location.file).is_some_and(|it| it.language.is_fortran());
    let is_named_constant = var.flags.constant && is_fortran;
    let is_dummy_procedure = var.ty == Type::Procedure && var.storage == Storage::Reference;
    // C's `errno` is a macro for a variable that each thread has.
    let is_per_thread = var.flags.per_thread || var.id == VarId::new("errno");
    !(is_per_thread || is_named_constant || is_dummy_procedure || is_associate_name(program, var.id))
}
