//! Walks the program from the top, and picks in each nest the loop to share.

use super::schedules::{has_inner_loop, schedule, should_turn, total_work};
use crate::analysis::advice::wanted_division;
use crate::analysis::call_graph::{CallSite, Procs};
use crate::analysis::reasons::Why;
use crate::analysis::streams::speedup;
use crate::analysis::symbolic::Poly;
use crate::analysis::verdict::Body;
use crate::analysis::{Analysis, Group, Role, Site, site};
use crate::distribution::estimates::{most_trips, selecting_loops};
use crate::distribution::sizes::Sizes;
use crate::distribution::{Describer, reachable};
use crate::threads::usage::{Usage, Vars, can_be_copied};
use crate::threads::{
    Plan, Planner, as_counted, needs_runtime, only_loop, overlap, per_thread, thread_state,
};
use crate::{machine, make};
use pcc_dialects::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

/// A loop is shared if it takes this many times as long as starting a team does.
const FORKS_TO_PAY: i64 = 4;
/// A `while` loop is estimated at a few trips, but may well take this many times more.
const OPEN_ENDED: i64 = 16;
/// With at most this many iterations, some threads would have nothing to do.
const FEW: f64 = 8.0;

pub struct Choice {
    pub plan: Plan,
    pub index: Place,
    /// Whether a loop that is too short runs as a copy without a team.
    pub has_serial_copy: bool,
    /// Whether a loop that counts down is to count up.
    pub is_turned: bool,
}

#[derive(Default)]
pub struct Outcome {
    pub chosen: Table<Site, Choice>,
    pub refused: FxHashMap<Site, Reason>,
    pub per_thread: Vars,
    /// The statements and procedures that only run on the threads of some team.
    inside: FxHashSet<Site>,
}

pub struct Chooser<'a, 'p> {
    an: &'a Analysis<'p>,
    planner: Planner<'a, 'p>,
    sizes: Sizes<'a, 'p>,
    with_whiles: Procs,
    always: bool,
    has_ranks: bool,
    /// The operations that pay for a team.
    least_work: i64,
    cache_line: i64,
    bodies: FxHashMap<Site, Option<Rc<Body>>>,
    may_add_per_thread: bool,
    outcome: Outcome,
}

impl<'a, 'p> Chooser<'a, 'p> {
    pub fn new(
        an: &'a Analysis<'p>,
        always: bool,
        strict: bool,
        has_ranks: bool,
    ) -> Result<Self, SourceError> {
        let machine = machine::of(an.program)?;
        Ok(Self {
            an,
            planner: Planner::new(an, strict),
            sizes: Sizes::new(an),
            with_whiles: an.calls.running(is_while),
            always,
            has_ranks,
            least_work: FORKS_TO_PAY * machine.fork / machine.operation.max(1),
            cache_line: machine.cache_line,
            bodies: FxHashMap::default(),
            may_add_per_thread: true,
            outcome: Outcome::default(),
        })
    }

    pub fn choose(mut self) -> Outcome {
        self.visit_program();
        // Loops that were chosen before a variable became per thread may not be able to bear it.
        if !self.outcome.per_thread.is_empty() {
            self.outcome = Outcome { per_thread: self.outcome.per_thread, ..Outcome::default() };
            self.may_add_per_thread = false;
            self.visit_program();
        }
        self.outcome
    }

    fn visit_program(&mut self) {
        let an = self.an;
        let obstacle = thread_state(an);
        let running: FxHashSet<ProcId> = reachable(an).iter().map(|proc| proc.id).collect();
        for proc in an.calls.top_down() {
            let calls = an.calls.sites(proc.id).iter().filter(|it| running.contains(&it.caller.id));
            let (inside, outside) =
                calls.partition::<Vec<&CallSite>, _>(|it| self.outcome.inside.contains(&site(it.stmt)));
            let excuse = match inside[..] {
                _ if !running.contains(&proc.id) => Some(Why::NeverRuns.at(proc.location)),
                // Teams that run side by side would share what pcc declares among saved variables.
                [first, ..] if outside.is_empty() || proc.flags.saves_locals => {
                    Some(Why::InsidePartition.at(first.stmt.location))
                }
                _ => None,
            };
            match obstacle.clone().or(excuse) {
                Some(reason) => self.enclose(&proc.body, &reason),
                None => self.visit(proc, &proc.body),
            }
        }
    }

    fn visit(&mut self, proc: &'p Proc, block: &'p Block) {
        for stmt in &block.stmts {
            let is_enclosed = stmt.as_omp().is_some() || (is_candidate(stmt) && self.consider(proc, stmt));
            for inner in stmt.blocks() {
                match is_enclosed {
                    true => self.enclose(inner, &Why::InsidePartition.at(stmt.location)),
                    false => self.visit(proc, inner),
                }
            }
        }
    }

    fn enclose(&mut self, block: &Block, reason: &Reason) {
        block.walk(&mut |stmt| {
            self.outcome.inside.insert(site(stmt));
            if is_candidate(stmt) && stmt.loop_facts().is_some_and(|it| !it.partitioned) {
                self.outcome.refused.insert(site(stmt), reason.clone());
            }
        });
    }

    /// Says whether the loop is chosen.
    fn consider(&mut self, proc: &'p Proc, stmt: &'p Stmt) -> bool {
        match self.choice(proc, stmt) {
            Ok(choice) => self.outcome.chosen.insert(site(stmt), choice).is_none(),
            Err(reason) => {
                let is_serial = stmt.loop_facts().is_none_or(|it| {
                    it.verdict.as_ref().is_none_or(|it| it.class == LoopClass::Serial) || it.partitioned
                });
                self.outcome.refused.extend((!is_serial).then(|| (site(stmt), reason)));
                false
            }
        }
    }

    fn body(&mut self, proc: &'p Proc, stmt: &'p Stmt) -> Option<Rc<Body>> {
        let judge = || {
            let judgement = self.an.judge(proc, stmt);
            judgement.body.filter(|_| judgement.verdict.class != LoopClass::Serial).map(Rc::new)
        };
        self.bodies.entry(site(stmt)).or_insert_with(judge).clone()
    }

    fn choice(&mut self, proc: &'p Proc, stmt: &'p Stmt) -> Result<Choice, Reason> {
        let (an, here) = (self.an, |why: Why| why.at(stmt.location));
        let has_team = stmt.any(&mut |inner| inner.as_omp().is_some());
        if has_team || wanted_division(stmt) == Some(false) {
            return Err(here(Why::OtherLevel));
        }
        let (counted, body) =
            as_counted(stmt).zip(self.body(proc, stmt)).ok_or_else(|| here(Why::UncountedLoop))?;
        let is_forced = self.always || wanted_division(stmt) == Some(true);
        let is_open_ended = an.calls.runs(&counted.body, is_while, &self.with_whiles);
        let work = &total_work(an, &body) * if is_open_ended { OPEN_ENDED } else { 1 };
        let (is_leaf, sweeps) =
            (!has_inner_loop(&body) && !is_open_ended, selecting_loops(an, &self.sizes, proc, stmt, &body));
        let trips = self.sizes.trips(&body.iterations.frame, &[]).min(most_trips(&body).unwrap_or(f64::MAX));
        let least_work = self.least_work * speedup(an, stmt, &body);
        if !is_forced && self.most_work(&body, &work, is_open_ended) < least_work as f64 {
            return Err(here(Why::TooSmall));
        }
        if !is_forced && is_leaf && sweeps >= 2 {
            return Err(here(Why::FineGrained));
        }
        let inner = only_loop(&counted.body).filter(|it| is_candidate(it));
        let is_pipeline = body.groups.iter().any(|it| matches!(it.role, Role::Carried(_)));
        if is_pipeline && inner.is_some_and(|inner| self.is_coarse_and_parallel(proc, inner)) {
            return Err(here(Why::OtherLevel));
        }

        let mut plan = self.plan(proc, stmt, &body)?;
        if trips <= FEW && !is_pipeline && wanted_division(stmt).is_none() {
            let inner_plan =
                inner.and_then(|it| self.body(proc, it).and_then(|body| self.plan(proc, it, &body).ok()));
            if inner_plan.is_some_and(|inner| self.planner.can_collapse(proc, stmt, &plan, &inner)) {
                plan.clauses.push(Clause::Collapse(2));
            } else if counted.body.stmts.iter().any(|it| self.is_coarse_and_parallel(proc, it)) {
                return Err(here(Why::OtherLevel));
            }
        }
        // Comparing rows takes longer than visiting one element of each.
        let is_costly = |clause: &Clause| matches!(clause, Clause::If(test) if overlap::compares_rows(test));
        if is_leaf && !is_forced && plan.team.iter().any(is_costly) {
            return Err(here(Why::TooSmall));
        }
        plan.clauses.extend(schedule(an, stmt, &body, &plan, self.cache_line).map(Clause::Schedule));
        plan.team.extend((!is_forced).then(|| self.worth(proc, &body, &work, least_work)).flatten());
        let has_serial_copy = is_leaf && sweeps > 0 && can_be_copied(an.program, stmt);
        let is_turned = should_turn(counted, &plan);
        Ok(Choice { plan, index: Place::var(&an.program[counted.index]), has_serial_copy, is_turned })
    }

    /// A bound on a loop's work, from constants, the arguments of calls and the sizes of its arrays.
    fn most_work(&self, body: &Body, work: &Poly, is_open_ended: bool) -> f64 {
        let each = &body.iterations.each.work;
        match most_trips(body) {
            _ if self.sizes.is_known(work) => self.sizes.value(work, &[]),
            Some(most) if self.sizes.is_known(each) && !is_open_ended => most * self.sizes.value(each, &[]),
            _ => f64::MAX,
        }
    }

    /// The test that a loop has enough work, if that depends on values which can be asked for.
    fn worth(&self, proc: &'p Proc, body: &Body, work: &Poly, least_work: i64) -> Option<Clause> {
        let describer =
            Describer::new(self.an, proc, &body.iterations.each.accesses, Some(body.iterations.index));
        let estimate = describer.estimate(work);
        let is_usable = !matches!(estimate.kind, ExprKind::Int(_))
            && !needs_runtime(Node::Expr(&estimate), proc.language);
        is_usable.then(|| Clause::Worth(make::test(BinaryOp::Gt, estimate, Expr::int(least_work))))
    }

    /// Whether threads could share a loop that has many iterations, and loops of its own.
    fn is_coarse_and_parallel(&mut self, proc: &'p Proc, stmt: &'p Stmt) -> bool {
        let is_parallel = stmt
            .loop_facts()
            .and_then(|it| it.verdict.as_ref())
            .is_some_and(|it| it.class == LoopClass::Parallel);
        let Some(body) = (is_parallel && is_candidate(stmt)).then(|| self.body(proc, stmt)).flatten() else {
            return false;
        };
        has_inner_loop(&body)
            && self.sizes.trips(&body.iterations.frame, &[]) > FEW
            && self
                .planner
                .plan(proc, stmt, &body, &self.outcome.per_thread)
                .is_ok_and(|it| it.wants.is_empty())
    }

    /// Plans a loop, and makes per thread what it needs to be.
    fn plan(&mut self, proc: &'p Proc, stmt: &'p Stmt, body: &Body) -> Result<Plan, Reason> {
        let an = self.an;
        // The runtime must see each block that is freed or kept, and it sees only the first thread.
        let keeps_storage = |group: &&Group| {
            !matches!(group.role, Role::Private { .. })
                && group.writes().any(|it| it.ty == Type::Void || an.program.holds_pointers(&it.ty))
        };
        if let Some(group) = body.groups.iter().find(keeps_storage).filter(|_| self.has_ranks) {
            return Err(Why::WritesPointers(group.name(an)).at(stmt.location));
        }
        let plan = self.planner.plan(proc, stmt, body, &self.outcome.per_thread)?;
        let Some(&first) = plan.wants.first() else { return Ok(plan) };
        let refusal = |var: VarId| Why::NotPrivate(an.program[var].name).at(stmt.location);
        let more = per_thread::extended(an, &self.planner.profiles, &self.outcome.per_thread, &plan.wants)
            .map_err(refusal)?;
        let plan = self.planner.plan(proc, stmt, body, &more)?;
        if !self.may_add_per_thread || self.is_in_other_teams(&more) {
            return Err(refusal(first));
        }
        plan.wants.first().map_or(Ok(()), |var| Err(refusal(*var)))?;
        self.outcome.per_thread = more;
        Ok(plan)
    }

    /// Whether the threads of a construct that another pass made may use one of these variables.
    fn is_in_other_teams(&self, vars: &Vars) -> bool {
        let uses_one = |team: &Stmt| {
            let reached = self.an.calls.reached_from(team);
            let in_callees = reached.iter().flat_map(|it| &self.planner.profiles.of(*it).lasting);
            Usage::of(self.an.program, [team]).named.iter().chain(in_callees).any(|it| vars.contains(it))
        };
        self.an.program.any_stmt(&mut |stmt| stmt.as_omp().is_some() && uses_one(stmt))
    }
}

fn is_while(stmt: &Stmt) -> bool {
    matches!(stmt.kind, StmtKind::While(_))
}

fn is_candidate(stmt: &Stmt) -> bool {
    // What is left of a loop that was split may be parallel, whatever the verdict on all of it was.
    let is_open = |facts: &LoopFacts| {
        !facts.settled
            && !facts.runs_by_block()
            && (facts.restructured.is_some()
                || facts.verdict.as_ref().is_none_or(|it| it.class != LoopClass::Serial))
    };
    as_counted(stmt).is_some_and(|it| is_open(&it.facts))
}
