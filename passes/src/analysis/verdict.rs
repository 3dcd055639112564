//! Decides whether a loop's iterations can run in parallel.

use super::advice::directive_of;
use super::effects::{Base, FrameKind, Iterations, extreme_with_companions};
use super::reasons::Why;
use super::roles::{Carried, Group, Role, by_array};
use super::touches::{Hazard, LibraryHazard};
use super::{Analysis, coverage::Case};
use itertools::Itertools;
use pcc_dialects::ir::{self, *};

/// A serial loop is explained by this many of the things that block it.
const MOST_BLOCKERS: usize = 3;

pub struct Judgement {
    pub verdict: Verdict,
    /// What the iterations do, if only dependences can keep them in order.
    pub body: Option<Body>,
}

pub struct Body {
    pub iterations: Iterations,
    pub groups: Vec<Group>,
    /// Conditions that must be false for the loop to be parallel.
    pub switches: Vec<Expr>,
    /// The cases in which an iteration may fail a check, and so end the program.
    pub failures: Vec<Case>,
    /// The positions of the pairs of groups that must be shown at run time not to overlap.
    pub overlaps: Vec<[usize; 2]>,
}

impl Body {
    /// The cases in which the verdict does not hold.
    pub fn exceptions(&self) -> Vec<&Case> {
        let cases = self
            .groups
            .iter()
            .filter_map(|it| if let Role::Private { unless, .. } = &it.role { Some(unless) } else { None });
        self.failures.iter().chain(cases.flatten()).unique().collect()
    }

    /// Whether code that the verdict has left out may run after all, with the loop in its serial order.
    pub fn is_switched(&self) -> bool {
        !self.switches.is_empty() || !self.failures.is_empty()
    }
}

impl<'p> Analysis<'p> {
    pub fn judge(&self, proc: &'p Proc, stmt: &'p Stmt) -> Judgement {
        let has_hazards = !self.touches(stmt).hazards.is_empty();
        let switched_off =
            has_hazards.then(|| self.with_switches_off(|| self.judge_switched_off(proc, stmt)));
        switched_off.flatten().unwrap_or_else(|| self.judge_as_seen(proc, stmt))
    }

    fn judge_switched_off(&self, proc: &'p Proc, stmt: &'p Stmt) -> Option<Judgement> {
        // A loop that stands in the failing arm of a check would be left out whole, hazards and all.
        self.skipped_switch(stmt).is_none().then_some(())?;
        let touches = Some(self.touches(stmt)).filter(|it| it.hazards.is_empty())?;
        let here = |switch: &Expr| {
            let mut local = Some(switch.clone()).filter(|it| self.is_steady(it, &touches))?;
            self.localize(proc, NodeMut::Expr(&mut local)).then_some(local)
        };
        let switches: Vec<Expr> = touches.switches.keys().map(here).collect::<Option<_>>()?;
        let Judgement { mut verdict, body } = self.judge_as_seen(proc, stmt);
        for switch in &switches {
            Node::Expr(switch).walk(&mut |node| {
                if let Node::Place(Place { kind: PlaceKind::Var(var), .. }) = node {
                    verdict.conditions.push(format!(
                        "`{}` switches off the code that must run in order",
                        self.program[*var].name
                    ));
                }
            });
        }
        let body = body.filter(|_| verdict.class == LoopClass::Parallel)?;
        let failures = self.failing_cases(&body.iterations.each.exits)?;
        verdict.conditions.extend((!failures.is_empty()).then(|| "no iteration fails a check".into()));
        let switches = [switches, body.switches].concat();
        Some(Judgement { verdict, body: Some(Body { switches, failures, ..body }) })
    }

    fn judge_as_seen(&self, proc: &'p Proc, stmt: &'p Stmt) -> Judgement {
        let mut verdict = Verdict { blockers: self.hazards(proc, stmt), ..Verdict::default() };
        let iterations = verdict.blockers.is_empty().then(|| self.iterations(proc, stmt)).flatten();
        let Some(iterations) = iterations else {
            if verdict.blockers.is_empty() {
                verdict.blockers.push(Why::UncountedLoop.at(stmt.location));
            }
            return Judgement { verdict, body: None };
        };
        let plain = self.judge_iterations(proc, stmt, iterations);
        self.judge_for_sizes(proc, stmt, &plain.verdict).unwrap_or(plain)
    }

    pub(super) fn judge_iterations(
        &self,
        proc: &'p Proc,
        stmt: &'p Stmt,
        iterations: Iterations,
    ) -> Judgement {
        let (mut verdict, mut groups) = (Verdict::default(), vec![]);
        let mut is_complete = true;
        self.isl.start_loop();
        for accesses in by_array(&iterations.each.accesses) {
            let is_hopeless = |it: &&Group| {
                !it.is_state(self, &iterations)
                    && matches!(&it.role, Role::Carried(all) if !all.iter().all(|it| it.distances[0].is_constant()))
            };
            if groups.iter().filter(is_hopeless).count() >= MOST_BLOCKERS {
                is_complete = false;
                break;
            }
            for mut group in self.roles(&iterations, accesses) {
                let constant = || Why::MayBeConstant(group.name(self)).at(group.accesses[0].at);
                let writable = if self.may_be_constant(proc, &group) { Err(constant()) } else { Ok(()) };
                if let Err(refutation) =
                    writable.and_then(|()| self.heed(proc, stmt, &iterations, &mut group))
                {
                    return Judgement {
                        verdict: Verdict { blockers: vec![refutation], ..verdict },
                        body: None,
                    };
                }
                groups.push(group);
            }
        }

        self.demote_lone_companions(stmt, &mut groups);
        let mut body = Body { iterations, groups, switches: vec![], failures: vec![], overlaps: vec![] };
        for group in &body.groups {
            self.describe(proc, stmt, &body.iterations, group, &mut verdict);
        }
        if self.isl.finish_loop() && !verdict.blockers.is_empty() {
            let blockers = vec![Why::TooComplex.at(stmt.location)];
            return Judgement { verdict: Verdict { blockers, ..Verdict::default() }, body: None };
        }
        let is_wavefront = is_complete && is_wavefront(&body, &verdict);
        if verdict.blockers.is_empty() || is_complete {
            is_complete &= self.check_aliases(proc, stmt, &mut body, &mut verdict);
        }
        verdict.class = match (verdict.blockers.is_empty(), is_wavefront && is_complete) {
            (true, _) => LoopClass::Parallel,
            (false, true) => LoopClass::Pipeline,
            (false, false) => LoopClass::Serial,
        };
        if verdict.class == LoopClass::Serial {
            verdict.conditions.clear();
        }
        verdict.blockers.truncate(MOST_BLOCKERS);
        Judgement { verdict, body: is_complete.then_some(body) }
    }

    pub fn hazards(&self, proc: &'p Proc, stmt: &'p Stmt) -> Vec<Reason> {
        let touches = self.touches(stmt);
        let explain = |(hazard, at): (&Hazard, &Location)| {
            let why = match *hazard {
                Hazard::Io | Hazard::Library(_, LibraryHazard::World) => Why::InputOutput,
                Hazard::Library(callee, LibraryHazard::State) => Why::HiddenState(callee),
                Hazard::Library(callee, LibraryHazard::Unknown) => Why::UnknownCall(callee),
                Hazard::Stop | Hazard::Library(_, LibraryHazard::Exits) => Why::EndsProgram,
                Hazard::Volatile(var) => Why::Volatile(self.program[var].name),
                Hazard::Unmodelled => Why::Unmodelled,
            };
            why.at(*at)
        };
        let reads_errno = || {
            let errno = self.program.vars.get(&VarId::new("errno")).map(|var| self.points_to.var(var.id));
            errno.is_some_and(|errno| {
                self.is_live_after(proc, stmt, &errno)
                    || errno.iter().any(|it| touches.reads.contains_key(&it))
            })
        };
        let errno = (touches.sets_errno && reads_errno()).then(|| Why::ReadsErrno.at(stmt.location));
        let exit = self.way_out(proc, stmt).map(|at| Why::EarlyExit.at(at));
        let kept = stmt.advice().filter(|it| it.serial).map(|_| Why::KeptSerial.at(directive_of(stmt)));
        let all = kept.into_iter().chain(touches.hazards.iter().map(explain)).chain(exit).chain(errno);
        all.unique_by(|reason| reason.code.clone()).take(MOST_BLOCKERS).collect()
    }

    /// The location of an extreme is a reduction only beside that extreme, and in one statement of this loop.
    fn demote_lone_companions(&self, stmt: &Stmt, groups: &mut [Group]) {
        let role_of = |groups: &[Group], place: &Place| {
            let var = place.as_var().map(|var| self.overlays.twin(var));
            groups
                .iter()
                .find(|it| var.is_some() && it.cell().and_then(Place::as_var) == var)
                .map(|it| (it.role.clone(), it.writes().count()))
        };
        let mut sound = vec![];
        stmt.walk(&mut |inner| {
            let Some(extreme) = extreme_with_companions(inner) else { return };
            if matches!(role_of(groups, extreme.best), Some((Role::Reduction(_), 1))) {
                sound.extend(
                    extreme
                        .companions
                        .iter()
                        .filter_map(|it| it.target.as_var())
                        .map(|var| self.overlays.twin(var)),
                );
            }
        });
        for group in groups.iter_mut().filter(|it| matches!(it.role, Role::Reduction(Combiner::With))) {
            let var = group.cell().and_then(Place::as_var);
            if group.writes().count() != 1 || sound.iter().filter(|it| Some(**it) == var).count() != 1 {
                group.role = Role::Carried(vec![]);
            }
        }
    }

    fn describe(
        &self,
        proc: &'p Proc,
        stmt: &'p Stmt,
        iterations: &Iterations,
        group: &Group,
        verdict: &mut Verdict,
    ) {
        let (name, at) = (group.name(self), group.writes().next().unwrap_or(&group.accesses[0]).at);
        let mut role = |is: &str| verdict.roles.push(ir::Role { of: name.to_string(), is: is.into() });
        match &group.role {
            Role::ReadOnly | Role::Independent { proved: true } => {}
            Role::Independent { proved: false } => {
                verdict.conditions.push(format!("the rows of `{name}` do not overlap"))
            }
            Role::Induction(_) => role("induction"),
            Role::Reduction(Combiner::With) => role("location"),
            Role::Reduction(op) => role(&op.to_string()),
            Role::Private { unless, carried, .. } => {
                if !self.outlives(proc, stmt, group) {
                    // The user has never seen the variables that pcc made.
                    if !group.accesses[0].through.is_some_and(|var| self.program[var].flags.generated) {
                        role("private");
                    }
                } else if group.is_written_alike(self, iterations) {
                    role("last value");
                } else if self.plain_writers(stmt, group).is_some() {
                    role("conditional last value");
                } else if group.cell().is_some() {
                    verdict.blockers.push(Why::ConditionalLastValue(name).at(at));
                } else {
                    verdict.blockers.push(Why::CarriedDependence(name, DependenceKind::Output).at(at));
                    verdict.dependences.extend(described(carried, name));
                }
                if !unless.is_empty() {
                    verdict.conditions.push(format!("each iteration writes all that it reads of `{name}`"));
                }
            }
            Role::Carried(all) => {
                let is_unknown =
                    group.writes().any(|it| it.address.base == Base::Unknown || it.bytes.is_none());
                verdict.blockers.push(match all.first() {
                    _ if group.cell().is_some() && self.against_privacy(iterations, group).is_some() => {
                        Why::CarriedScalar(name).certain_at(group.accesses[0].at)
                    }
                    _ if group.is_state(self, iterations) => {
                        Why::CarriedScalar(name).at(group.accesses[0].at)
                    }
                    Some(first) if !is_unknown && first.distances[0].is_constant() => {
                        Why::CarriedDependence(name, first.kind).certain_at(first.sink.at)
                    }
                    Some(first) if !is_unknown => Why::CarriedDependence(name, first.kind).at(first.sink.at),
                    _ => Why::UnknownSubscript(name).at(at),
                });
                verdict.dependences.extend(described(all, name));
            }
        }
    }

    /// The statements that set a loop's scalar, if each is an assignment or a loop's header in the loop itself,
    /// so that it can also record the iteration.
    pub fn plain_writers(&self, stmt: &'p Stmt, group: &Group) -> Option<Vec<&'p Stmt>> {
        let StmtKind::For(counted) = &stmt.kind else { return None };
        let var = group.cell().filter(|it| it.ty.is_arithmetic())?.as_var()?;
        super::control::constant(&counted.step).filter(|_| counted.first.ty.is_integer())?;
        let sets_it = |writer: &&Stmt| {
            let set = match &writer.kind {
                StmtKind::Assign(assign) => assign.target.as_var(),
                StmtKind::For(inner) => Some(inner.index),
                _ => None,
            };
            set.is_some_and(|it| self.overlays.twin(it) == var)
        };
        Some(self.writers(&counted.body, &group.accesses[0].objects, group.accesses[0].tag))
            .filter(|all| all.iter().all(sets_it))
    }

    /// Whether what a loop leaves in a group's storage may be read later.
    pub fn outlives(&self, proc: &'p Proc, stmt: &'p Stmt, group: &Group) -> bool {
        self.is_live_after(proc, stmt, &group.writes().map(|it| it.objects.clone()).collect())
            && !self.is_given_up(stmt, group)
    }

    /// Adds a condition for each pair of arrays that may overlap, and says whether all can be tested.
    fn check_aliases(&self, proc: &'p Proc, stmt: &Stmt, body: &mut Body, verdict: &mut Verdict) -> bool {
        let samples = body
            .groups
            .iter()
            .map(|group| group.accesses.iter().unique_by(|it| (it.writes, it.tag, &it.objects)).collect_vec())
            .collect_vec();
        let mut suspects = vec![];
        for (written, group) in
            body.groups.iter().enumerate().filter(|(_, it)| !matches!(it.role, Role::ReadOnly))
        {
            for (position, other) in body.groups.iter().enumerate() {
                let [own, theirs] = [group, other].map(|it| &it.accesses[0].address);
                let is_apart = position == written
                    || (own.base == theirs.base
                        && own.place().is_some()
                        && !own.follows()
                        && !theirs.follows());
                let mut pairs =
                    samples[written].iter().filter(|it| it.writes).cartesian_product(&samples[position]);
                if !is_apart && pairs.any(|(write, access)| self.may_alias(proc, [write, access])) {
                    suspects.push([written, position]);
                }
            }
        }
        let mut is_testable = true;
        for positions in suspects {
            let pair = positions.map(|position| &body.groups[position]);
            let names = pair.map(|group| group.name(self));
            let has_sections = |group: &Group| {
                group.accesses[0].address.place().is_some()
                    && !matches!(group.role, Role::Private { .. } | Role::Reduction(_))
                    && (matches!(group.role, Role::ReadOnly) || group.cell().is_none())
            };
            if pair.into_iter().all(has_sections) {
                let [first, second] = [names[0].min(names[1]), names[0].max(names[1])];
                verdict.conditions.push(format!("`{first}` and `{second}` do not overlap"));
                if !pair.iter().all(|it| self.is_declared_independent(stmt, it)) {
                    body.overlaps.push(positions);
                }
            } else if !pair.iter().all(|it| self.is_declared_independent(stmt, it))
                && std::mem::replace(&mut is_testable, false)
            {
                verdict.blockers.push(Why::MayAlias(names[0], names[1]).at(pair[0].accesses[0].at));
            }
        }
        verdict.conditions = std::mem::take(&mut verdict.conditions).into_iter().unique().collect();
        is_testable
    }
}

fn described(all: &[Carried], name: Name) -> impl Iterator<Item = Dependence> {
    let describe = move |it: &Carried| Dependence {
        kind: it.kind,
        on: name.to_string(),
        vector: format!("({})", it.distances.iter().join(", ")),
        source: Some(it.source),
        sink: Some(it.sink),
    };
    all.iter().map(describe).unique_by(|it| (it.kind as u8, it.vector.clone()))
}

/// Whether only array dependences of constant distance block a loop, and it has inner loops to overlap.
fn is_wavefront(body: &Body, verdict: &Verdict) -> bool {
    let carried = body.groups.iter().filter(|group| matches!(group.role, Role::Carried(_))).collect_vec();
    let is_uniform = |group: &&Group| {
        let has_inner_loop = group
            .writes()
            .all(|it| it.context[1..].iter().any(|frame| matches!(**frame, FrameKind::Loop { .. })));
        matches!(&group.role, Role::Carried(all) if all.iter().all(|it| it.distances[0].is_constant()))
            && group.cell().is_none()
            && has_inner_loop
    };
    carried.len() == verdict.blockers.len() && carried.iter().all(is_uniform)
}
