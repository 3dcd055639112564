//! Follows what a statement itself does: its calls, and the values that it stores.

use super::{Flow, State, Tracer};
use crate::analysis::call_graph::CallSite;
use crate::analysis::control::Target;
use crate::analysis::site;
use itertools::Itertools;
use pcc_dialects::ir::*;

impl<'p> Tracer<'_, 'p> {
    pub(super) fn enter(&mut self, proc: &'p Proc, args: &'p [Arg], mut state: State) -> Flow {
        if self.an.calls.is_recursive(proc.id) || !proc.entries.is_empty() {
            return self.fail("a procedure with divided loops is recursive, or has an ENTRY", proc.location);
        }
        let actual = |position| args.iter().find(|arg| arg.position == position).map(|arg| &arg.value);
        let pairs = (0..).zip(&proc.params).map(|(position, param)| (*param, actual(position))).collect_vec();
        self.values.bind(&pairs, &mut state.versions);
        for var in self.an.locals(proc).iter().map(|var| &self.an.program[*var]) {
            if self.an.dies_with(var.id, proc) && !proc.params.contains(&var.id) {
                self.values.set(&Place::var(var), None, &mut state.versions);
            }
            if var.ty.is_array() && proc.language.is_fortran() && !is_declared_later(var, proc) {
                self.values.declare(var, &state.versions);
            }
        }
        let outer = std::mem::take(&mut self.jumps);
        let end = self.statements(proc, &proc.body.stmts, Some(state));
        let (returns, strays): (Vec<_>, Vec<_>) = std::mem::replace(&mut self.jumps, outer)
            .into_iter()
            .partition(|(it, ..)| *it == Target::Outside);
        if !strays.is_empty() {
            return self.fail("jumps lead into the middle of loops", proc.location);
        }
        self.join(end.into_iter().chain(returns.into_iter().map(|(_, state, _)| state)))
    }

    /// Follows a statement's own calls and writes, and not those of statements inside it.
    pub(super) fn own_part(&mut self, proc: &'p Proc, stmt: &'p Stmt, mut state: State) -> Flow {
        let an = self.an;
        let callees = an.calls.callees(stmt).iter().map(|it| &an.program.procs[it]);
        let open =
            callees.filter(|it| self.open.contains(&site(&it.body))).unique_by(|it| it.id).collect_vec();
        let (mut calls, mut is_plain) = (vec![], !matches!(stmt.kind, StmtKind::Opaque(_)));
        stmt.walk_nodes(&mut |node| match node {
            Node::Expr(Expr { kind: ExprKind::Call(call), .. }) => calls.push(&**call),
            Node::Expr(Expr { kind: ExprKind::Assign { .. } | ExprKind::Opaque(_), .. }) => is_plain = false,
            _ => {}
        });
        let stores = match &stmt.kind {
            StmtKind::Assign(Assign { target, op: None, value })
                if !an.owns_storage(&target.ty) && !target.ty.is_array() =>
            {
                Some(vec![(target.clone(), Some(value))])
            }
            StmtKind::Declare(all) => {
                Some(all.iter().map(|it| (Place::var(&an.program[it.var]), it.value.as_ref())).collect())
            }
            StmtKind::Eval(_) => Some(vec![]),
            _ => None,
        };
        let is_whole = |call: &Call| {
            stmt.any_part(&mut |part| matches!(part, Node::Expr(it) if is_call(it, call)))
                && matches!(call.callee, Callee::Direct(id, _) if open.first().is_some_and(|it| it.id == id))
        };
        match (&stmt.kind, stores, &calls[..]) {
            (_, Some(stores), []) if is_plain => {
                for (place, value) in stores {
                    let value = value.map(|it| self.values.value(it, &state.versions));
                    self.values.set(&place, value, &mut state.versions);
                }
            }
            (_, Some(stores), [call]) if is_plain && is_whole(call) => {
                state = self.enter(open[0], &call.args, state)?;
                stores.iter().for_each(|(place, _)| self.values.set(place, None, &mut state.versions));
            }
            (StmtKind::Allocate(it), _, []) if is_plain && !it.frees => {
                for (pointer, bounds) in &it.objects {
                    self.values.allocate(pointer, bounds, it.options.is_empty(), &mut state.versions);
                }
                for (_, option) in &it.options {
                    if let Operand::Reference(place) = option {
                        self.values.set(place, None, &mut state.versions);
                    }
                }
            }
            _ => {
                let mut touches = Default::default();
                an.add_own_touches(stmt, &mut touches);
                self.values.forget(&touches, &mut state.versions);
                if !open.is_empty() {
                    state = self.any_calls(proc, stmt, &open, state)?;
                    self.values.forget(&touches, &mut state.versions);
                }
            }
        }
        Some(state)
    }

    /// Follows calls that may be made in any order, any number of times.
    fn any_calls(&mut self, proc: &'p Proc, stmt: &'p Stmt, callees: &[&'p Proc], state: State) -> Flow {
        let an = self.an;
        let is_here = |it: &&CallSite| std::ptr::eq(it.stmt, stmt) && it.caller.id == proc.id;
        let calls = callees
            .iter()
            .flat_map(|callee| an.calls.sites(callee.id).iter().filter(is_here).map(|it| (*callee, it.call)));
        let (calls, first_visit) = (calls.collect_vec(), self.trace.visits.len());
        let mut touches = Default::default();
        an.add_own_touches(stmt, &mut touches);
        let heads = self.repeat(state, |this, mut state| {
            this.values.forget(&touches, &mut state.versions);
            let enter = |(callee, call): &(&'p Proc, Option<&'p Call>)| {
                this.enter(callee, call.map_or(&[], |it| &it.args), state.clone())
            };
            let ends = calls.iter().filter_map(enter).collect_vec();
            this.join(ends.into_iter().chain([state]))
        });
        // The calls stand in one statement, so this is no loop whose transfers would add up.
        self.trace.visits[first_visit..].iter_mut().for_each(|visit| visit.repeats = false);
        self.join(heads)
    }
}

/// Whether an expression is this call, perhaps converted.
fn is_call(expr: &Expr, call: &Call) -> bool {
    match &expr.bare().kind {
        ExprKind::Convert { value, .. } => is_call(value, call),
        kind => matches!(kind, ExprKind::Call(it) if std::ptr::eq(&**it, call)),
    }
}

/// Whether a variable is an associate name, which has no shape before its construct.
fn is_declared_later(var: &Var, proc: &Proc) -> bool {
    var.storage == Storage::Reference && !proc.params.contains(&var.id)
}
