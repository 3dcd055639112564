//! Cuts a block into the runs of statements that become graphs, and says what each task is.

use super::Wanted;
use super::edges::{Member, connect};
use super::hosts::{Host, Scout, Weight, has_pair};
use crate::analysis::Analysis;
use crate::analysis::effects::computed_value;
use crate::analysis::reasons::Why;
use crate::distribution::Describer;
use crate::tasks::precedence::Precedence;
use crate::tasks::shapes::direct_callees;
use crate::tasks::uses::{self, Use};
use crate::tasks::{MOST_TASKS, declarations};
use crate::threads::Planner;
use crate::threads::usage::is_thread_safe;
use itertools::Itertools;
use pcc_dialects::ir::*;
use std::ops::Range;

pub struct Finder<'a, 'p> {
    pub an: &'a Analysis<'p>,
    pub scout: &'a Scout<'a, 'p>,
    /// For tasks on threads, what knows whether a thread can run a statement.
    pub threads: Option<Planner<'a, 'p>>,
    pub found: Vec<Found<'p>>,
    pub refusals: Vec<Reason>,
    /// The tasks so far.
    pub numbered: u32,
}

pub struct Found<'p> {
    pub stmts: &'p [Stmt],
    /// One for each statement, still without a body.
    pub tasks: Vec<MacroTask>,
}

impl<'p> Finder<'_, 'p> {
    pub fn search(&mut self, host: &Host<'p>) {
        let (stmts, mut start) = (&host.block.stmts, 0);
        for (position, stmt) in stmts.iter().enumerate() {
            let is_task = self.can_wrap(host.proc, stmt, &stmts[start..position]);
            let hazard = is_task.then(|| self.hazard(host.proc, stmt)).flatten();
            if !is_task || hazard.is_some() {
                self.search_run(host, start..position);
                hazard.into_iter().for_each(|cause| self.pin(host, position, cause));
                start = position + 1;
            } else if position - start == MOST_TASKS {
                self.search_run(host, start..position);
                start = position;
            }
        }
        self.search_run(host, start..stmts.len());
    }

    /// Whether a statement, which follows these in its graph, can stand in a block of its own.
    fn can_wrap(&self, proc: &Proc, stmt: &Stmt, earlier: &[Stmt]) -> bool {
        match &stmt.kind {
            StmtKind::Declare(all)
                if earlier.is_empty() && all.iter().all(|it| computed_value(it).is_none()) =>
            {
                false
            }
            StmtKind::Declare(all) => declarations::can_hoist(self.an.program, all, earlier),
            // In C these may declare something.
            StmtKind::Opaque(_) => proc.language.is_fortran(),
            StmtKind::Group(inner) => inner
                .stmts
                .iter()
                .all(|it| !matches!(it.kind, StmtKind::Declare(_)) && self.can_wrap(proc, it, earlier)),
            StmtKind::Omp(op) => matches!(op.construct, Construct::Parallel | Construct::ParallelFor),
            StmtKind::Assign(_)
            | StmtKind::Eval(_)
            | StmtKind::For(_)
            | StmtKind::While(_)
            | StmtKind::If { .. }
            | StmtKind::Switch(_)
            | StmtKind::Scope(_)
            | StmtKind::Where(_)
            | StmtKind::Forall(_)
            | StmtKind::Io(_)
            | StmtKind::Allocate(_) => true,
            _ => false,
        }
    }

    fn hazard(&self, proc: &'p Proc, stmt: &'p Stmt) -> Option<Reason> {
        let on_thread = |threads: &Planner| {
            // All pipelines of a procedure use one set of locks.
            let mut is_safe = is_thread_safe(stmt, proc.language);
            let is_pipeline = |op: &OmpOp| op.clauses.iter().any(|it| matches!(it, Clause::Pipeline { .. }));
            stmt.walk(&mut |inner| is_safe &= !inner.as_omp().is_some_and(is_pipeline));
            if is_safe {
                threads.check_callees(proc, stmt).err()
            } else {
                Some(Why::NotThreadSafe(proc.name))
            }
        };
        uses::hazard(self.an, proc, stmt)
            .or_else(|| Some(on_thread(self.threads.as_ref()?)?.at(stmt.location)))
    }

    fn search_run(&mut self, host: &Host<'p>, mut run: Range<usize>) {
        let wanted = self.scout.wanted;
        if wanted == Wanted::Promising {
            let mut long = run.clone().filter(|position| host.weights[*position] > Weight::Short);
            let Some((first, last)) = long.next().zip(long.next_back()) else { return };
            run = first..last + 1;
        }
        let is_enough = match wanted {
            Wanted::Promising => has_pair(&host.weights[run.clone()]),
            Wanted::Legal => run.len() > 1,
            Wanted::All => !run.is_empty(),
        };
        if !is_enough {
            return;
        }
        let tasks = match self.tasks(host, run.clone()) {
            Ok(tasks) => tasks,
            Err((position, cause)) => {
                self.search_run(host, run.start..position);
                self.pin(host, position, cause);
                return self.search_run(host, position + 1..run.end);
            }
        };
        let parts = concurrent_parts(&tasks, &host.weights[run.clone()], wanted);
        if wanted == Wanted::All
            || parts.iter().any(|part| wanted == Wanted::Legal || part.len() == run.len())
        {
            return self.add(&host.block.stmts[run], tasks);
        }
        // What is known of a task is in terms of where its graph starts, so each part is walked again.
        parts
            .into_iter()
            .for_each(|part| self.search_run(host, run.start + part.start..run.start + part.end));
    }

    /// The tasks of a run, or the first statement that cannot be one.
    fn tasks(&self, host: &Host<'p>, run: Range<usize>) -> Result<Vec<MacroTask>, (usize, Reason)> {
        let (an, proc, stmts) = (self.an, host.proc, &host.block.stmts[run.clone()]);
        let (mut tasks, mut members) = (vec![], vec![]);
        for ((position, stmt), effects) in run.zip(stmts).zip(an.effects_in_turn(proc, stmts)) {
            let describer = Describer::new(an, proc, &effects.accesses, None);
            let uses = Use::all(an, proc, stmt, &effects);
            if let Some(why) = uses.iter().find_map(|it| it.obstacle(&describer)) {
                return Err((position, why.at(stmt.location)));
            }
            let mut task = self.task(stmt, self.numbered + tasks.len() as u32 + 1);
            (task.work, task.facts.prints) =
                (describer.estimate(&effects.work), uses::prints(an, proc, stmt));
            task.private = uses.iter().filter_map(|it| self.private(proc, it)).collect();
            tasks.push(task);
            members.push(uses);
        }
        let members = tasks.iter_mut().zip(members).map(|(task, uses)| Member { task, uses });
        connect(an, proc, members.collect());
        Ok(tasks)
    }

    fn task(&self, stmt: &Stmt, number: u32) -> MacroTask {
        let callee = direct_callees(stmt).into_iter().find_map(|id| self.an.program.procs.get(&id));
        let is_parallel =
            |facts: &LoopFacts| facts.verdict.as_ref().is_some_and(|it| it.class == LoopClass::Parallel);
        let kind = match (&stmt.kind, stmt.loop_facts()) {
            (_, Some(facts)) if is_parallel(facts) => TaskKind::Doall,
            (_, Some(_)) => TaskKind::Doacross,
            (StmtKind::If { .. } | StmtKind::Switch(_), _) => TaskKind::Select,
            (StmtKind::Omp(_), _) => TaskKind::Doall,
            _ if callee.is_some() => TaskKind::Func,
            _ => TaskKind::Basic,
        };
        let callee = callee.filter(|_| kind == TaskKind::Func).map(|proc| proc.name.to_string());
        let shape = self.scout.shapes.of(stmt);
        let facts = TaskFacts {
            number,
            kind,
            callee,
            divisible: shape.divisible_percent(),
            on_threads: self.threads.is_some(),
            ..TaskFacts::default()
        };
        let work = Expr::int(shape.total() as i64);
        MacroTask { facts, work, private: vec![], setup: Block::default(), body: Block::default() }
    }

    /// A scratch scalar of which a thread can have its own, because the task reaches it only by its name.
    fn private(&self, proc: &Proc, used: &Use) -> Option<VarId> {
        let an = self.an;
        let var = &an.program[used.scalar().filter(|_| self.threads.is_some() && used.is_scratch())?];
        let object = an.points_to.var(var.id).iter().exactly_one().ok()?;
        let is_local =
            var.storage == Storage::Automatic || (var.storage == Storage::Static && proc.flags.main);
        let is_seen_by = |inner: &Proc| {
            let touches = || an.call_touches(inner.id);
            inner.host == Some(proc.id)
                && (touches().reads.contains_key(&object) || touches().writes.contains_key(&object))
        };
        let is_reached = an.is_pointed_at(object) || an.program.procs.values().any(is_seen_by);
        (var.owner == Some(proc.id) && is_local && !is_reached && !var.flags.per_thread).then_some(var.id)
    }

    fn pin(&mut self, host: &Host<'p>, position: usize, cause: Reason) {
        let stmts = &host.block.stmts[position..=position];
        let reason = uses::pinned(cause, stmts[0].location);
        if self.scout.wanted == Wanted::All {
            let mut task = self.task(&stmts[0], self.numbered + 1);
            task.facts.pinned = Some(reason);
            self.add(stmts, vec![task]);
        } else if host.weights[position] == Weight::Serial && stmts[0].loop_facts().is_none() {
            // A loop's own entry in the report has the same cause.
            self.refusals.push(reason);
        }
    }

    fn add(&mut self, stmts: &'p [Stmt], tasks: Vec<MacroTask>) {
        self.numbered += tasks.len() as u32;
        self.found.push(Found { stmts, tasks });
    }
}

/// The shortest ranges of tasks that hold every pair which should run side by side.
fn concurrent_parts(tasks: &[MacroTask], weights: &[Weight], wanted: Wanted) -> Vec<Range<usize>> {
    let Some(precedence) = Precedence::new(tasks.iter().map(|task| &task.facts)) else { return vec![] };
    let is_wanted = |&(first, last): &(usize, usize)| {
        !precedence.orders(first, last)
            && (wanted != Wanted::Promising || has_pair(&[weights[first], weights[last]]))
    };
    let pairs = (0..tasks.len()).tuple_combinations().filter(is_wanted).map(|(first, last)| first..last + 1);
    let joined = |part: Range<usize>, next: Range<usize>| {
        if next.start < part.end { Ok(part.start..part.end.max(next.end)) } else { Err((part, next)) }
    };
    pairs.coalesce(joined).collect()
}
