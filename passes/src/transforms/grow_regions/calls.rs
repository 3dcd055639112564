//! Moves a procedure's team out to its callers. Every thread then makes the call, and has locals of its own.

use super::members::{Member, Needs};
use super::{Grower, Region};
use crate::analysis::touches::{Tag, Touches};
use crate::threads::usage::Usage;
use crate::threads::{as_counted, only_loop, privatized};
use pcc_dialects::ir::*;

/// A larger frame has arrays that must stay static.
const MOST_FRAME: u64 = 32 << 10;

impl<'p> Grower<'_, 'p> {
    /// Whether all of a procedure is one region, after statements that each thread can run for itself, and every
    /// call of it can start the team.
    pub(super) fn can_leave(&self, proc: &'p Proc, region: &Region<'p>) -> bool {
        let (an, sites) = (self.an, self.an.calls.sites(proc.id));
        let mut written = Touches::default();
        region.members.iter().for_each(|it| written.add_writes(&an.touches(it.stmt())));
        let start =
            proc.body.stmts.iter().position(|it| std::ptr::eq(it, region.members[0].stmt())).unwrap_or(0);
        let (before, after) = (&proc.body.stmts[..start], &proc.body.stmts[start + region.members.len()..]);
        let is_scalar_local = |var: VarId| {
            let ty = &an.program[var].ty;
            an.dies_with(var, proc)
                && (ty.is_arithmetic() || (ty.is_pointer() && proc.language == Language::C))
        };
        let is_own = |stmt: &Stmt| match &stmt.kind {
            StmtKind::Assign(it) => {
                it.target.as_var().is_some_and(is_scalar_local)
                    && self.is_fixed(Node::Expr(&it.value), &written)
            }
            StmtKind::Declare(all) => all.iter().all(|it| {
                is_scalar_local(it.var)
                    && it.value.iter().all(|value| self.is_fixed(Node::Expr(value), &written))
            }),
            kind => matches!(kind, StmtKind::Inert(_)),
        };
        let can_start_team = |site: &crate::analysis::call_graph::CallSite<'p>| {
            let mut around = std::iter::successors(Some(site.stmt), |inner| an.parent(site.caller, inner));
            !site.caller.flags.frozen
                && around.all(|it| {
                    it.as_omp().is_none() && !matches!(it.kind, StmtKind::Group(_) | StmtKind::Task(_))
                })
                && self.translated(proc, &region.needs, site.caller, site.stmt).is_some()
        };
        !(proc.flags.main || proc.flags.called_implicitly || an.calls.is_recursive(proc.id))
            && an.calls.spontaneous.iter().all(|it| it.id != proc.id)
            && !proc.flags.saves_locals
            // Every thread would do that.
            && an.reset_on_entry(proc).next().is_none()
            && proc.entries.is_empty()
            && proc.result.is_none()
            && region.needs.tests.is_empty()
            && region.needs.copied_in.is_empty()
            && self.profiles.of(proc.id).frame <= MOST_FRAME
            && an.bounds_of(proc).all(|it| self.is_fixed(Node::Expr(it), &written))
            && before.iter().all(is_own)
            && after.iter().all(|it| matches!(it.kind, StmtKind::Inert(_) | StmtKind::Return(None)))
            && region.members.iter().all(|it| self.needs_no_shared_local(proc, it))
            && sites.iter().any(|it| an.parent(it.caller, it.stmt).is_some_and(|it| as_counted(it).is_some()))
            && sites.iter().all(can_start_team)
    }

    /// Whether each thread gets the same from a node, while others have gone on to these writes.
    pub(super) fn is_fixed(&self, node: Node, written: &Touches) -> bool {
        !node.any(&mut |node| match node {
            Node::Expr(Expr { kind: ExprKind::Call(_), .. }) => true,
            Node::Expr(expr) => !self.an.is_steady(expr, written),
            Node::Place(place) => place.as_var().is_some_and(|var| self.an.program[var].flags.per_thread),
        })
    }

    fn needs_no_shared_local(&self, proc: &'p Proc, member: &Member<'p>) -> bool {
        let an = self.an;
        let own: Vec<VarId> = match member {
            Member::Idle(_) => return true,
            Member::Serial(_) => return false,
            Member::Loop(stmt, members) => {
                return as_counted(stmt).is_some_and(|it| an.dies_with(it.index, proc))
                    && members.iter().all(|it| self.needs_no_shared_local(proc, it));
            }
            Member::Call(_) => vec![],
            Member::Team(stmt) => {
                let Some(shared) = stmt.blocks()[0].stmts[0].as_omp() else { return false };
                let is_plain = |it: &Clause| {
                    matches!(
                        it,
                        Clause::Data(Sharing::Private, _) | Clause::Schedule(_) | Clause::Collapse(_)
                    )
                };
                if !shared.clauses.iter().all(is_plain)
                    || shared.clauses.contains(&Clause::Schedule(Schedule::Reversed))
                {
                    return false;
                }
                privatized(&shared.clauses)
                    .chain(only_loop(&shared.body).and_then(as_counted).map(|it| it.index))
                    .collect()
            }
        };
        let (touches, declared) =
            (an.touches(member.stmt()), Usage::of(an.program, [member.stmt()]).declared);
        let mut locals = an
            .locals(proc)
            .iter()
            .filter(|var| an.dies_with(**var, proc) && !own.contains(var) && !declared.contains(*var));
        locals.all(|var| !touches.clobbers(&an.points_to.var(*var), Tag::ANY))
    }

    /// The needs of a statement that calls a procedure whose team has moved out.
    pub(super) fn needs_of_call(&self, caller: &'p Proc, stmt: &'p Stmt) -> Option<Needs> {
        let [callee] = self.an.calls.callees(stmt) else { return None };
        self.translated(&self.an.program.procs[callee], self.orphans.get(callee)?, caller, stmt)
    }

    /// A callee's needs in its caller's terms, if every thread can make the call.
    fn translated(&self, callee: &Proc, needs: &Needs, caller: &'p Proc, stmt: &'p Stmt) -> Option<Needs> {
        let an = self.an;
        let StmtKind::Eval(Expr { kind: ExprKind::Call(call), .. }) = &stmt.kind else { return None };
        let written = an.call_touches(callee.id);
        let is_shareable = |arg: &Arg| match (&arg.value, callee.params.get(arg.position as usize)) {
            (Operand::Value(value), Some(_)) => {
                (value.ty.is_arithmetic() || caller.language == Language::C)
                    && self.is_fixed(Node::Expr(value), &written)
            }
            (Operand::Reference(place), Some(param)) => {
                self.is_fixed(Node::Place(place), &written) && !an.may_be_copied(place, &an.program[*param])
            }
            (_, None) => false,
        };
        let is_direct = matches!(call.callee, Callee::Direct(id, _) if id == callee.id);
        (is_direct
            && caller.language.is_fortran() == callee.language.is_fortran()
            && call.args.iter().all(is_shareable))
        .then_some(())?;
        let translate = |test: &Expr| {
            let mut test = test.clone();
            (bind(NodeMut::Expr(&mut test), callee, call) && an.localize(caller, NodeMut::Expr(&mut test)))
                .then_some(test)
        };
        let worth = needs.worth.as_ref().map(|all| all.iter().map(translate).collect::<Option<Vec<_>>>());
        Some(Needs { worth: worth.map_or(Some(None), |all| all.map(Some))?, ..Needs::default() })
    }
}

/// Puts a call's integer arguments in the place of its parameters, and says whether it has all that are needed.
fn bind(mut node: NodeMut, callee: &Proc, call: &Call) -> bool {
    if let NodeMut::Expr(expr) = &mut node
        && let Some(position) = expr
            .as_load()
            .and_then(Place::as_var)
            .and_then(|var| callee.params.iter().position(|it| *it == var))
    {
        let given =
            call.args.iter().find(|arg| arg.position as usize == position).map(|arg| match &arg.value {
                Operand::Value(value) => value.clone(),
                Operand::Reference(place) => place.clone().load(),
            });
        return given.filter(|it| it.ty.is_integer() && it.ty == expr.ty).map(|it| **expr = it).is_some();
    }
    let mut is_bound = true;
    node.parts(&mut |part| is_bound &= bind(part, callee, call));
    is_bound
}
