//! Static integers that a program sets for good while it starts, such as `last = n - 1`.
//!
//! The statements of the main program, and of the procedures that only it calls and only once, form a
//! *timeline*. A procedure that first runs after a variable's last write on it can use the value written there.

use super::Analysis;
use super::control::{Target, has_side_effects, ways_away};
use super::points_to::ObjectId;
use super::symbolic::{Meaning, Poly};
use pcc_dialects::ir::*;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Settled {
    /// The time of each variable's last write, and its value in terms of variables that are settled by then.
    values: FxHashMap<VarId, (usize, Poly)>,
    first_runs: FxHashMap<ProcId, usize>,
}

/// One step of the timeline: a statement that runs exactly once, or the rest of a body in which control jumps.
struct Moment<'p> {
    proc: &'p Proc,
    stmts: &'p [Stmt],
    is_sure: bool,
}

impl<'p> Analysis<'p> {
    /// The value that a static variable has whenever `proc` runs, if `proc` can name all that it depends on.
    pub(super) fn settled_value(&self, proc: &Proc, var: VarId) -> Option<Poly> {
        let (written, value) = self.settled.get()?.values.get(&var)?;
        self.settled.get()?.first_runs.get(&proc.id).filter(|first| *first > written)?;
        let is_nameable =
            || self.symbols.to_expr(value).is_some_and(|mut it| self.localize(proc, NodeMut::Expr(&mut it)));
        self.settled_here.get_or((proc.id, var), is_nameable).then(|| value.clone())
    }

    pub(super) fn settle(&self) -> Settled {
        let (mut settled, mut timeline) = (Settled::default(), vec![]);
        let Some(main) = self.program.main().filter(|main| self.has_one_way_in(main)) else { return settled };
        self.lay_out(main, &mut timeline, &mut settled.first_runs);
        let mut last_writes: FxHashMap<ObjectId, usize> = FxHashMap::default();
        let timed = || {
            timeline.iter().enumerate().flat_map(|(time, it)| it.stmts.iter().map(move |stmt| (time, stmt)))
        };
        for (time, stmt) in timed() {
            last_writes.extend(self.touches(stmt).writes.keys().map(|object| (*object, time)));
        }
        for proc in &self.calls.spontaneous {
            last_writes.extend(self.call_touches(proc.id).writes.keys().map(|object| (*object, usize::MAX)));
        }
        let unplaced = self.calls.spontaneous.iter().map(|proc| (0, proc.id));
        let called = timed()
            .flat_map(|(time, stmt)| self.calls.callees_within(stmt).into_iter().map(move |it| (time, it)));
        unplaced
            .chain(called)
            .for_each(|(time, proc)| self.note_first_run(proc, time, &mut settled.first_runs));

        let last_write = |var: VarId| {
            let declared = &self.program[var];
            let is_static =
                matches!(declared.storage, Storage::Static | Storage::Overlay { automatic: false, .. });
            let is_plain = is_static && !declared.flags.volatile && !declared.flags.external;
            let times = self.points_to.var(var).iter().filter_map(|it| last_writes.get(&it).copied()).max();
            if is_plain { times } else { Some(usize::MAX) }
        };
        for (time, moment) in timeline.iter().enumerate() {
            let Moment { proc, stmts: [stmt], is_sure: true } = moment else { continue };
            let StmtKind::Assign(Assign { target, op: None, value }) = &stmt.kind else { continue };
            let is_wide =
                matches!(target.ty, Type::Int { bytes: 4 | 8, signed: true }) && value.ty == target.ty;
            let Some(var) = target.as_var().filter(|var| is_wide && last_write(*var) == Some(time)) else {
                continue;
            };
            let earlier = |var| match settled.values.get(&var) {
                Some((_, value)) => Some(value.clone()),
                None => (last_write(var) < Some(time))
                    .then(|| self.symbols.input(Place::var(&self.program[var]).load())),
            };
            // A plain copy keeps its own name, which is the one that people know it by.
            let value = self
                .in_settled_terms(&self.value_of(proc, value), &earlier)
                .filter(|it| it.as_atom().is_none());
            settled.values.extend(value.map(|value| (self.overlays.twin(var), (time, value))));
        }
        settled
    }

    fn in_settled_terms(&self, poly: &Poly, earlier: &dyn Fn(VarId) -> Option<Poly>) -> Option<Poly> {
        let mut is_settled = true;
        let value = poly.substitute(|atom| {
            let value = match &*self.symbols.meaning(atom) {
                Meaning::Input(expr) => expr.as_load().and_then(Place::as_var).and_then(earlier),
                Meaning::Op(op, left, right) => {
                    let sides =
                        self.in_settled_terms(left, earlier).zip(self.in_settled_terms(right, earlier));
                    sides.map(|(left, right)| self.symbols.op(*op, left, right))
                }
                Meaning::Local { .. } => None,
            };
            is_settled &= value.is_some();
            value.unwrap_or_default()
        });
        // A product would make subscripts that are affine in the variable itself no longer so.
        (is_settled && value.degree() <= 1 && !self.symbols.is_unwieldy(&value)).then_some(value)
    }

    fn lay_out(
        &self,
        proc: &'p Proc,
        timeline: &mut Vec<Moment<'p>>,
        first_runs: &mut FxHashMap<ProcId, usize>,
    ) {
        first_runs.insert(proc.id, timeline.len());
        let straight = proc.body.stmts.iter().take_while(|stmt| self.is_straight(proc, stmt)).count();
        let (straight, rest) = proc.body.stmts.split_at(straight);
        for stmt in straight {
            let callee = match (&stmt.kind, self.calls.callees(stmt)) {
                (StmtKind::Eval(Expr { kind: ExprKind::Call(call), .. }), [callee]) => {
                    let is_inert = |arg: &Arg| {
                        let mut is_inert = true;
                        arg.value.parts(&mut |part| is_inert &= !has_side_effects(part));
                        is_inert
                    };
                    let is_direct = matches!(call.callee, Callee::Direct(id, _) if id == *callee);
                    Some(&self.program.procs[callee]).filter(|_| is_direct && call.args.iter().all(is_inert))
                }
                _ => None,
            };
            match callee.filter(|it| self.calls.sites(it.id).len() == 1 && self.has_one_way_in(it)) {
                Some(callee) => self.lay_out(callee, timeline, first_runs),
                None => timeline.push(Moment { proc, stmts: std::slice::from_ref(stmt), is_sure: true }),
            }
        }
        timeline.push(Moment { proc, stmts: rest, is_sure: false });
    }

    fn has_one_way_in(&self, proc: &Proc) -> bool {
        proc.entries.is_empty()
            && !proc.flags.elemental
            && !self.calls.is_recursive(proc.id)
            && !self.calls.spontaneous.iter().any(|it| it.id == proc.id)
    }

    /// Whether control enters a statement only from the one before, and leaves for the next or ends the program.
    fn is_straight(&self, proc: &'p Proc, stmt: &'p Stmt) -> bool {
        let ends_program =
            |target| proc.flags.main && target == Target::Outside && !self.has_opaque_jumps(proc);
        !matches!(stmt.kind, StmtKind::Label(_))
            && stmt.blocks().into_iter().all(|block| self.is_entered_at_top(proc, block))
            && ways_away(proc, stmt).into_iter().all(ends_program)
    }

    fn note_first_run(&self, proc: ProcId, time: usize, first_runs: &mut FxHashMap<ProcId, usize>) {
        let mut pending = vec![proc];
        while let Some(proc) = pending.pop() {
            if first_runs.get(&proc).is_none_or(|first| *first > time) {
                first_runs.insert(proc, time);
                self.program.procs[&proc].body.walk(&mut |stmt| pending.extend(self.calls.callees(stmt)));
            }
        }
    }
}
