//! Checks that threads can share a loop, and works out the clauses and tests for it. Nothing is changed here.

use super::data::{Data, Sorter};
use super::overlap::{self, Interiors};
use super::usage::{MOST_FRAME, Profiles, Usage, Vars, is_associate_name, is_thread_safe, least_bytes};
use super::{as_counted, list, listed, needs_runtime, only_loop, privatized};
use crate::analysis::control::{constant, leaving};
use crate::analysis::reasons::Why;
use crate::analysis::touches::{Tag, Touches};
use crate::analysis::verdict::Body;
use crate::analysis::{Analysis, Group, Role};
use crate::distribution::{Describer, requirements};
use itertools::Itertools;
use pcc_dialects::ir::*;

/// Beyond this the tiles of a pipeline lie too far behind one another for threads to overlap.
const MOST_SKEW: i64 = 8;

pub struct Planner<'a, 'p> {
    pub an: &'a Analysis<'p>,
    pub profiles: Profiles,
    interiors: Interiors,
    strict: bool,
}

#[derive(Default)]
pub struct Plan {
    /// The clauses of the team and of the loop.
    pub team: Vec<Clause>,
    pub clauses: Vec<Clause>,
    /// Which of the loop's first value, limit and step must be evaluated once, before the team starts.
    pub held: [bool; 3],
    /// Whether the index is read after the loop.
    pub keeps_index: bool,
    /// Whether the order of the iterations decides between an extreme of +0 and one of -0.
    pub has_ties: bool,
    /// The variables that must become per thread first. If there are any, nothing else here counts.
    pub wants: Vec<VarId>,
}

impl Plan {
    /// Whether a result depends on each thread having one block, in the order of the threads.
    pub fn needs_blocks(&self) -> bool {
        use Combiner::*;
        self.clauses.iter().any(|clause| match clause {
            Clause::Combine { op, .. } | Clause::Buffer(Buffer { result: Some(op), .. }) => {
                matches!(op, With | Last | Induction | ForgetfulMin | ForgetfulMax)
                    || (self.has_ties && matches!(op, Min | Max))
            }
            Clause::Schedule(_) | Clause::Pipeline { .. } => true,
            _ => false,
        })
    }
}

impl<'a, 'p> Planner<'a, 'p> {
    pub fn new(an: &'a Analysis<'p>, strict: bool) -> Self {
        Self { an, profiles: Profiles::new(an), interiors: Interiors::default(), strict }
    }

    /// `body` is that of a parallel loop, or of one whose carried dependences are all on arrays.
    pub fn plan(
        &self,
        proc: &'p Proc,
        stmt: &'p Stmt,
        body: &Body,
        per_thread: &Vars,
    ) -> Result<Plan, Reason> {
        let (an, here) = (self.an, |why: Why| why.at(stmt.location));
        let counted = as_counted(stmt).ok_or_else(|| here(Why::UncountedLoop))?;
        let in_callees = self.check_calls(proc, stmt).map_err(here)?;
        let is_carried = |group: &Group| matches!(group.role, Role::Carried(_));
        let skew = body.groups.iter().any(is_carried).then(|| self.skew(proc, stmt, body));
        let skew = skew.map(|skew| skew.ok_or_else(|| here(Why::NoPipeline))).transpose()?;

        let describer = Describer::new(an, proc, &body.iterations.each.accesses, Some(body.iterations.index));
        let usage = Usage::of(an.program, [stmt]);
        let sort = |by_hand| {
            let Self { profiles, interiors, strict, .. } = self;
            let (describer, usage, in_callees, data) = (&describer, &usage, &in_callees, Data::default());
            let sorter = Sorter {
                an,
                describer,
                stmt,
                body,
                usage,
                in_callees,
                per_thread,
                profiles,
                interiors,
                strict: *strict,
                by_hand,
                data,
            };
            sorter.sort().map_err(|(why, at)| why.at(at))
        };
        let mut data = sort(skew.is_some())?;
        if !data.unreachable.is_empty() {
            return Ok(Plan { wants: data.unreachable, ..Plan::default() });
        }
        let by_hand = data.ends_on_first_thread || skew.is_some();
        match skew {
            Some(_) if data.ends_on_first_thread => return Err(here(Why::NoPipeline)),
            Some(skew) => data.clauses.push(Clause::Pipeline { skew }),
            None if by_hand => {
                data = sort(true)?;
                data.clauses.push(Clause::Schedule(Schedule::Reversed));
            }
            None => {}
        }

        let is_result = |group: &&Group| match group.role {
            Role::Private { .. } => an.outlives(proc, stmt, group) && !data.ends_on_first_thread,
            _ => matches!(group.role, Role::Reduction(_) | Role::Induction(_)),
        };
        let is_read_only =
            |group: &&Group| group.accesses[0].address.place().is_some_and(|it| !an.can_assign(proc, it));
        if let Some(group) = body.groups.iter().filter(is_read_only).find(is_result) {
            return Err(here(Why::NotPrivate(group.name(an))));
        }

        let mut plan =
            Plan { clauses: data.clauses, has_ties: !an.reached_ties(stmt).is_empty(), ..Plan::default() };
        plan.keeps_index =
            !counted.declares && an.is_live_after(proc, stmt, &an.points_to.var(counted.index));
        let index = an.overlays.piece(counted.index);
        let is_awkward = by_hand && (plan.keeps_index || !has_plain_steps(counted));
        if in_callees.contains(&index)
            || per_thread.contains(&index)
            || is_awkward
            || is_associate_name(an.program, counted.index)
        {
            return Err(here(Why::NotPrivate(an.program[counted.index].name)));
        }
        list(&mut plan.clauses, Sharing::Lastprivate, plan.keeps_index.then_some(counted.index));
        plan.held = self.held_bounds(stmt, counted, per_thread).ok_or_else(|| here(Why::UncountedLoop))?;
        self.check_switched(proc, stmt, body, &plan).map_err(here)?;

        let mut tests = requirements(&describer, stmt, counted, body)?;
        tests.extend(overlap::tests(&describer, body, &self.interiors).map_err(here)?);
        plan.team.extend(tests.into_iter().map(Clause::If));
        list(&mut plan.team, Sharing::Copyin, data.copied_in);
        list(&mut plan.team, Sharing::Firstprivate, self.constants(proc, stmt, &usage));
        self.spell_strides(proc, &mut plan)
            .ok_or_else(|| here(Why::Untestable(an.program[counted.index].name)))?;
        Ok(plan)
    }

    /// Gives the pieces of storage that the loop's callees name.
    fn check_calls(&self, proc: &Proc, stmt: &Stmt) -> Result<Vars, Why> {
        if proc.flags.frozen {
            return Err(Why::NotEditable);
        }
        if !is_thread_safe(stmt, proc.language) {
            return Err(Why::NotThreadSafe(proc.name));
        }
        self.check_callees(proc, stmt)
    }

    /// The same, for the procedures that any statement calls.
    pub fn check_callees(&self, proc: &Proc, stmt: &Stmt) -> Result<Vars, Why> {
        let program = self.an.program;
        // C's locals are on a stack in the serial program too, but those of a large BLOCK are static.
        let in_blocks = Usage::of(program, [stmt]).declared.into_iter().map(|var| &program[var]);
        let in_blocks =
            in_blocks.filter(|var| proc.language.is_fortran() && var.storage == Storage::Automatic);
        let (mut named, mut frames) =
            (Vars::default(), in_blocks.map(|var| least_bytes(program, &var.ty)).sum::<u64>());
        if frames > MOST_FRAME {
            return Err(Why::LargeFrame(proc.name));
        }
        for callee in self.an.calls.reached_from(stmt) {
            let (profile, name) = (self.profiles.of(callee), self.an.program.procs[&callee].name);
            frames += profile.frame;
            match (profile.is_thread_safe, frames <= MOST_FRAME) {
                (false, _) => return Err(Why::NotThreadSafe(name)),
                (_, false) => return Err(Why::LargeFrame(name)),
                _ => named.extend(&profile.lasting),
            }
        }
        Ok(named)
    }

    /// Every thread evaluates a loop's bounds, while others already run it.
    fn held_bounds(&self, stmt: &'p Stmt, counted: &For, per_thread: &Vars) -> Option<[bool; 3]> {
        let (touches, bounds) = (self.an.touches(stmt), [&counted.first, &counted.limit, &counted.step]);
        let held = bounds.map(|bound| {
            let named = Usage::of_node(Node::Expr(bound)).named;
            !self.an.is_steady(bound, &touches) || named.iter().any(|var| per_thread.contains(var))
        });
        let can_be_held = |(bound, held): (&&Expr, bool)| {
            self.an.is_steady(bound, &Touches::default()) && (!held || bound.ty.is_integer())
        };
        // C evaluates the limit and the step again on each trip.
        let are_fixed =
            counted.test == LoopTest::Counted || bounds[1..].iter().all(|it| self.an.is_steady(it, &touches));
        (are_fixed && bounds.iter().zip(held).all(can_be_held)).then_some(held)
    }

    /// One thread runs the code that a switch turns on. It must not see a thread's copy where that is not the
    /// value which the serial loop has, nor the variable where a copy stands in for it.
    fn check_switched(&self, proc: &'p Proc, stmt: &'p Stmt, body: &Body, plan: &Plan) -> Result<(), Why> {
        let (an, mut switched) = (self.an, vec![]);
        if an.touches(stmt).hazards.is_empty() {
            return Ok(());
        }
        let mut collect = |inner: &'p Stmt| switched.extend(an.is_switched(inner).then(|| an.touches(inner)));
        stmt.walk(&mut collect);
        let reached = an.calls.reached_from(stmt);
        reached.iter().for_each(|callee| an.program.procs[callee].body.walk(&mut collect));

        let is_copied = |group: &&Group| {
            matches!(group.role, Role::Private { .. } | Role::Reduction(_) | Role::Induction(_))
        };
        let copied = body.groups.iter().filter(is_copied).map(|group| {
            (group.name(an), group.accesses[0].objects.clone(), matches!(group.role, Role::Private { .. }))
        });
        let index = as_counted(stmt).map(|it| (an.program[it.index].name, an.points_to.var(it.index), true));
        for (name, objects, may_be_read) in copied.chain(index) {
            let may_be_read =
                may_be_read && (proc.language.is_fortran() || !objects.iter().any(|it| an.is_pointed_at(it)));
            let disturbs = |it: &std::rc::Rc<Touches>| {
                it.clobbers(&objects, Tag::ANY)
                    || (!may_be_read && objects.iter().any(|object| it.reads.contains_key(&object)))
            };
            // An exit handler names the variable itself, whichever thread ends the program.
            let is_watched =
                |it: &&Proc| objects.iter().any(|object| an.call_touches(it.id).reads.contains_key(&object));
            if switched.iter().any(disturbs) || an.calls.spontaneous.iter().any(is_watched) {
                return Err(Why::NotPrivate(name));
            }
        }
        let has_way_out = an.way_out(proc, stmt).is_some()
            || plan.clauses.iter().any(|it| matches!(it, Clause::Pipeline { .. }));
        if has_way_out { Err(Why::EarlyExit) } else { Ok(()) }
    }

    /// The scalars that each thread may as well hold by value, where the compiler can keep them in registers.
    fn constants(&self, proc: &Proc, stmt: &'p Stmt, usage: &Usage) -> Vec<VarId> {
        let (an, touches) = (self.an, self.an.touches(stmt));
        let is_constant = |var: &VarId| {
            let declared = &an.program[*var];
            let is_scalar =
                declared.ty.is_arithmetic() || (proc.language == Language::C && declared.ty.is_pointer());
            let is_local =
                matches!(declared.storage, Storage::Automatic | Storage::Reference) || proc.flags.main;
            is_scalar
                && is_local
                && declared.owner == Some(proc.id)
                && !matches!(declared.storage, Storage::Overlay { .. })
                && !(declared.flags.optional || declared.flags.volatile || declared.flags.constant)
                && !self.profiles.in_namelists.contains(var)
                && !is_associate_name(an.program, *var)
                && (proc.language.is_fortran()
                    || !an.points_to.var(*var).iter().any(|it| an.is_pointed_at(it)))
                && !touches.clobbers(&an.points_to.var(*var), Tag::ANY)
        };
        usage.free().filter(is_constant).collect()
    }

    /// How far the tiles of a pipeline must lean, if a loop and the one that is its body can be tiled at all.
    fn skew(&self, proc: &'p Proc, stmt: &'p Stmt, body: &Body) -> Option<u32> {
        let (an, outer) = (self.an, as_counted(stmt)?);
        let inner_stmt = only_loop(&outer.body)?;
        let (inner, touches) = (as_counted(inner_stmt)?, an.touches(stmt));
        let is_rectangular = [&inner.first, &inner.limit].iter().all(|it| an.is_steady(it, &touches));
        let is_unit = matches!(constant(&inner.step), Some(1 | -1));
        let stays_inside = an.way_out(proc, inner_stmt).is_none() && leaving(proc, &outer.body).is_empty();
        (is_rectangular && is_unit && has_plain_steps(inner) && stays_inside).then_some(())?;

        // A thread leaves an iteration between tiles, so no private value may pass along the inner loop.
        let within = an.judge(proc, inner_stmt).body?;
        let mut skew = 0;
        for group in &body.groups {
            let is_index = group.cell().and_then(Place::as_var) == Some(an.overlays.twin(inner.index));
            let base = &group.accesses[0].address.base;
            let mut parts = within.groups.iter().filter(|it| it.accesses[0].address.base == *base);
            let is_scratch = |it: &Group| matches!(&it.role, Role::Private { unless, copied_in, .. } if unless.is_empty() && copied_in.is_empty());
            match &group.role {
                Role::ReadOnly | Role::Independent { .. } | Role::Reduction(_) => {}
                Role::Carried(_) if group.cell().is_none() => {
                    skew = skew.max(an.skew(&body.iterations, &group.accesses)?)
                }
                _ if is_scratch(group)
                    && !an.outlives(proc, stmt, group)
                    && (is_index || parts.all(is_scratch)) => {}
                _ => return None,
            }
        }
        (skew <= MOST_SKEW && !body.is_switched() && !within.is_switched()).then_some(skew as u32)
    }

    /// Rewrites the strides of Fortran arrays, which only pcc's runtime is asked for, as differences of addresses.
    /// Fails if anything else of the runtime is needed.
    fn spell_strides(&self, proc: &Proc, plan: &mut Plan) -> Option<()> {
        for clauses in [&mut plan.team, &mut plan.clauses] {
            let mut holder =
                crate::make::omp(Construct::Parallel, std::mem::take(clauses), vec![], proc.location);
            let mut is_free = true;
            holder.parts_mut(&mut |part| overlap::measure_strides(part, proc.language));
            holder.parts(&mut |part| is_free &= !needs_runtime(part, proc.language));
            let StmtKind::Omp(op) = holder.kind else { return None };
            *clauses = is_free.then_some(op.clauses)?;
        }
        Some(())
    }

    /// Whether a loop and the one that is its body can be divided as one, with the outer one's clauses.
    pub fn can_collapse(&self, proc: &'p Proc, stmt: &'p Stmt, plan: &Plan, inner_plan: &Plan) -> bool {
        let Some([inner_stmt]) = as_counted(stmt).map(|it| &it.body.stmts[..]) else { return false };
        let Some(inner) = as_counted(inner_stmt) else { return false };
        let touches = self.an.touches(stmt);
        let is_simple = |plan: &Plan| {
            !plan.needs_blocks()
                && plan.wants.is_empty()
                && [Sharing::Firstprivate, Sharing::Lastprivate]
                    .iter()
                    .all(|it| listed(&plan.clauses, *it).next().is_none())
        };
        let own =
            |plan: &Plan| privatized(&plan.clauses).filter(|var| *var != inner.index).sorted().collect_vec();
        let others = |plan: &Plan| {
            plan.clauses.iter().filter(|it| !matches!(it, Clause::Data(..))).cloned().collect_vec()
        };
        let has_tests =
            inner_plan.team.iter().any(|it| matches!(it, Clause::If(_) | Clause::Data(Sharing::Copyin, _)));
        is_simple(plan)
            && is_simple(inner_plan)
            && !has_tests
            && own(plan) == own(inner_plan)
            && others(plan) == others(inner_plan)
            && inner.test != LoopTest::Ne
            && leaving(proc, stmt.blocks()[0]).is_empty()
            && [&inner.first, &inner.limit, &inner.step].iter().all(|it| self.an.is_steady(it, &touches))
    }
}

/// Whether threads can work out their own parts of a loop in plain integers.
fn has_plain_steps(counted: &For) -> bool {
    counted.first.ty.is_integer() && constant(&counted.step).is_some()
}
