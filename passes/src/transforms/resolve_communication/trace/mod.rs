//! Follows the program from its start into each call, and notes what each region touches each time it is reached.
//!
//! The result is a graph of visits. A loop is followed for a few trips, until what changes from one to the next is
//! known; its last trip leads back to itself, and stands for all later ones.

mod calls;
mod open;

use super::Joins;
use super::obstacles::{Obstacles, Why};
use super::regions::Region;
use super::values::{Values, Versions};
use crate::analysis::control::{Target, constant, ends_at, leaving, own_targets};
use crate::analysis::points_to::{ObjectId, Objects};
use crate::analysis::symbolic::Poly;
use crate::analysis::touches::Tag;
use crate::analysis::{Analysis, Site, site};
use crate::fusion::joined;
use itertools::Itertools;
use open::open_code;
use pcc_dialects::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// The most statements that are followed, besides some for each region.
const BUDGET: usize = 20_000;
const BUDGET_PER_REGION: usize = 200;

#[derive(Default)]
pub struct Trace {
    /// The nodes that lead to each node. Node 0 is the start.
    pub sources: Vec<Vec<usize>>,
    pub visits: Vec<Visit>,
    /// The visits of each region.
    by_region: Vec<Vec<usize>>,
    pub lower_bounds: FxHashMap<Expr, Option<i64>>,
}

pub struct Visit {
    pub region: usize,
    pub node: usize,
    /// Whether it stands for any number of trips of a loop around it.
    pub repeats: bool,
    /// The first and last index of a divided region, the least first if the step is known.
    pub range: Option<[Poly; 2]>,
    pub step: Option<i64>,
    pub uses: Vec<Seen>,
}

/// A use, in one visit.
pub struct Seen {
    pub address: Poly,
    pub objects: Objects,
    /// Whether its base is declared with the size that it was allocated with.
    pub has_true_size: bool,
    /// The size of its base, if that may be less than all of the array.
    pub bytes_of_part: Option<Poly>,
    /// Whether its axes count from its base.
    pub starts_at_base: bool,
    /// Each axis's stride and the offsets of its edges. A fixed offset has a stride of 1.
    pub axes: Vec<[Poly; 3]>,
}

impl Trace {
    pub fn visits_of(&self, region: usize) -> impl Iterator<Item = &Visit> + Clone {
        self.by_region[region].iter().map(|it| &self.visits[*it])
    }
}

#[derive(Clone)]
struct State {
    versions: Versions,
    node: usize,
}

/// `None` where control cannot be.
type Flow = Option<State>;

struct Tracer<'a, 'p> {
    an: &'a Analysis<'p>,
    regions: &'a [Region<'p>],
    /// The regions of each partition and need.
    numbers: FxHashMap<Site, Vec<usize>>,
    /// The statements and procedures that reach a region or an allocation. The others are taken in one step.
    open: FxHashSet<Site>,
    values: Values<'a, 'p>,
    trace: Trace,
    /// The jumps of the current procedure that have not landed yet, each with the budget when it was made.
    jumps: Vec<(Target, State, usize)>,
    budget: usize,
    joins: Joins,
    has_pruned: bool,
    failure: Option<(&'static str, Location)>,
}

/// `None` if nothing is left to resolve, or the program cannot be followed.
pub(super) fn follow<'p>(
    an: &Analysis<'p>,
    main: &'p Proc,
    regions: &[Region<'p>],
    joins: Joins,
    obstacles: &mut Obstacles,
) -> Option<Trace> {
    if !regions.is_empty() && obstacles.refused(regions.len()).iter().all(|it| *it) {
        return None;
    }
    let mut numbers = FxHashMap::<_, Vec<_>>::default();
    regions
        .iter()
        .enumerate()
        .for_each(|(number, it)| numbers.entry(site(it.stmt)).or_default().push(number));
    let trace = Trace { sources: vec![vec![]], by_region: vec![vec![]; regions.len()], ..Trace::default() };
    let mut tracer = Tracer {
        an,
        regions,
        open: open_code(an, &numbers),
        numbers,
        values: Values::new(an),
        trace,
        jumps: vec![],
        budget: BUDGET + BUDGET_PER_REGION * regions.len(),
        joins,
        has_pruned: false,
        failure: None,
    };
    if !regions.is_empty() {
        tracer.enter(main, &[], State { versions: Versions::default(), node: 0 });
    }
    if let Some((cause, at)) = tracer.failure {
        obstacles.refuse_all(Why::RuntimeSchedule, cause, at);
        return None;
    }
    Some(Trace { lower_bounds: tracer.values.lower_bounds, ..tracer.trace })
}

impl<'p> Tracer<'_, 'p> {
    fn fail(&mut self, cause: &'static str, at: Location) -> Flow {
        self.failure.get_or_insert((cause, at));
        None
    }

    fn node(&mut self, sources: Vec<usize>) -> usize {
        self.trace.sources.push(sources);
        self.trace.sources.len() - 1
    }

    fn join(&mut self, flows: impl IntoIterator<Item = State>) -> Flow {
        flows.into_iter().reduce(|mut one, other| {
            let differing = changed(&one.versions, &other.versions).collect_vec();
            one.versions.extend(differing.into_iter().map(|key| (key, self.values.new_version())));
            let node = if one.node == other.node { one.node } else { self.node(vec![one.node, other.node]) };
            State { node, ..one }
        })
    }

    /// Takes the jumps that pass a test, of those made since the budget fell to `since`.
    fn land(&mut self, since: usize, lands: impl Fn(Target) -> bool) -> Vec<State> {
        let landed = self.jumps.extract_if(.., |(target, _, made)| *made <= since && lands(*target));
        landed.map(|(_, state, _)| state).collect()
    }

    /// Follows trips of a loop. A trip gives the state that starts the next. Returns the state before each.
    fn repeat(&mut self, mut head: State, mut trip: impl FnMut(&mut Self, State) -> Flow) -> Vec<State> {
        let (mut heads, mut varying, mut quiet_trips) = (vec![], Table::<_, ()>::default(), 0);
        loop {
            head.node = self.node(vec![head.node]);
            heads.push(head.clone());
            let first_visit = self.trace.visits.len();
            let Some(mut end) = trip(self, head.clone()) else { return heads };
            let known = varying.len();
            varying.extend(changed(&head.versions, &end.versions).map(|key| (key, ())));
            quiet_trips = if varying.len() > known || heads.len() == 1 { 0 } else { quiet_trips + 1 };
            // A branch that was left out before must be seen twice, to show which of its values vary.
            if quiet_trips > usize::from(self.has_pruned) {
                self.trace.sources[head.node].push(end.node);
                self.trace.visits[first_visit..].iter_mut().for_each(|visit| visit.repeats = true);
                return heads;
            }
            end.versions.extend(varying.keys().map(|key| (*key, self.values.new_version())));
            head = end;
        }
    }

    fn statements(&mut self, proc: &'p Proc, stmts: &'p [Stmt], mut flow: Flow) -> Flow {
        let mut at = 0;
        while let Some(stmt) = stmts.get(at) {
            at += 1;
            let StmtKind::Label(label) = stmt.kind else {
                flow = self.statement(proc, stmt, flow);
                continue;
            };
            let is_here = |target| target == Target::Label(label);
            let arrivals = self.land(usize::MAX, is_here);
            flow = self.join(flow.into_iter().chain(arrivals));
            // A label and the last statement that jumps back to it enclose a loop.
            let jumps_back = |stmt: &Stmt| exits(proc, stmt).into_iter().any(is_here);
            let Some(last) = stmts[at..].iter().rposition(jumps_back) else { continue };
            let (body, mut ends) = (&stmts[at..=at + last], vec![]);
            let Some(state) = flow else { continue };
            self.repeat(state, |this, state| {
                ends.extend(this.statements(proc, body, Some(state)));
                let again = this.land(usize::MAX, is_here);
                this.join(again)
            });
            (flow, at) = (self.join(ends), at + last + 1);
        }
        flow
    }

    fn statement(&mut self, proc: &'p Proc, stmt: &'p Stmt, flow: Flow) -> Flow {
        let mut state = flow.filter(|_| self.failure.is_none())?;
        self.budget = self.budget.saturating_sub(usize::from(self.open.contains(&site(stmt))));
        if self.budget == 0 {
            return self.fail("its calls and loops are too many to follow at compile time", stmt.location);
        }
        if let Some(numbers) = self.numbers.get(&site(stmt)).cloned() {
            for number in numbers {
                state.node = self.visit(number, &state);
            }
            return self.pass_over(proc, stmt, state);
        }
        if !self.open.contains(&site(stmt)) {
            return self.pass_over(proc, stmt, state);
        }
        let since = self.budget;
        let mut ends = match &stmt.kind {
            StmtKind::For(_) | StmtKind::While(_) => self.looping(proc, stmt, state),
            StmtKind::If { otherwise, .. } if self.joins == Joins::LeftOut && joined(stmt).is_some() => {
                Vec::from_iter(self.statements(proc, &otherwise.stmts, Some(state)))
            }
            StmtKind::If { condition, then, .. } if self.values.holds(condition, &state.versions) => {
                self.has_pruned = true;
                Vec::from_iter(self.statements(proc, &then.stmts, Some(state)))
            }
            StmtKind::If { then, otherwise, .. } => {
                let tested = self.own_part(proc, stmt, state);
                [then, otherwise]
                    .into_iter()
                    .filter_map(|it| self.statements(proc, &it.stmts, tested.clone()))
                    .collect()
            }
            StmtKind::Switch(switch) => {
                let (tested, mut ends, mut before) = (self.own_part(proc, stmt, state), vec![], None);
                for (_, arm) in &switch.arms {
                    let start = self.join(tested.clone().into_iter().chain(before));
                    let end = self.statements(proc, &arm.stmts, start);
                    before = end.clone().filter(|_| proc.language == Language::C);
                    ends.extend(end);
                }
                ends.into_iter().chain(tested).collect()
            }
            StmtKind::Scope(scope) => {
                let mut state = self.own_part(proc, stmt, state)?;
                let unknown = scope.bindings.iter().map(|(var, _)| (*var, None)).collect_vec();
                self.values.bind(&unknown, &mut state.versions);
                for var in scope.locals.iter().map(|var| &self.an.program[*var]) {
                    self.values.set(&Place::var(var), None, &mut state.versions);
                    self.values.declare(var, &state.versions);
                }
                Vec::from_iter(self.statements(proc, &scope.body.stmts, Some(state)))
            }
            StmtKind::Group(body) => Vec::from_iter(self.statements(proc, &body.stmts, Some(state))),
            // What rank 0 alone runs has no regions that could be resolved.
            _ if !stmt.blocks().is_empty() => Vec::from_iter(self.pass_over(proc, stmt, state)),
            _ => self
                .own_part(proc, stmt, state)
                .and_then(|state| self.leave(proc, stmt, state))
                .into_iter()
                .collect(),
        };
        ends.extend(self.land(since, |it| matches!(it, Target::Break(_)) && ends_at(proc, it, stmt)));
        self.join(ends)
    }

    fn looping(&mut self, proc: &'p Proc, stmt: &'p Stmt, state: State) -> Vec<State> {
        let blocks = stmt.blocks();
        let Some((body, start)) = blocks.split_last() else { return vec![] };
        let start = start.iter().try_fold(state, |state, it| self.statements(proc, &it.stmts, Some(state)));
        let Some(state) = start else { return vec![] };
        let is_counted = matches!(&stmt.kind, StmtKind::For(it) if it.test == LoopTest::Counted);
        let (mut ends, since) = (vec![], self.budget);
        self.repeat(state, |this, state| {
            // A header that is evaluated only once, or only after the first trip, may as well not have been.
            let tested = this.own_part(proc, stmt, state.clone());
            let is_sure = !is_counted && this.an.calls.callees(stmt).is_empty();
            let tested = if is_sure { tested } else { this.join(tested.into_iter().chain([state])) };
            ends.extend(tested.clone());
            let end = this.statements(proc, &body.stmts, tested);
            let again = this.land(since, |it| matches!(it, Target::Continue(_)) && ends_at(proc, it, stmt));
            this.join(end.into_iter().chain(again))
        });
        ends
    }

    /// Takes a statement and all inside it in one step.
    fn pass_over(&mut self, proc: &'p Proc, stmt: &'p Stmt, mut state: State) -> Flow {
        if stmt.blocks().is_empty() {
            state = self.own_part(proc, stmt, state)?;
        } else {
            self.values.forget(&self.an.touches(stmt), &mut state.versions);
        }
        self.leave(proc, stmt, state)
    }

    /// Notes the jumps out of a statement that has been taken in one step.
    fn leave(&mut self, proc: &'p Proc, stmt: &'p Stmt, state: State) -> Flow {
        let is_hidden = |stmt: &Stmt| {
            !matches!(stmt.kind, StmtKind::Return(_)) && own_targets(stmt).contains(&Target::Outside)
        };
        if stmt.any(&mut { is_hidden }) {
            return self.fail("code that is not modelled may jump", stmt.location);
        }
        self.jumps.extend(exits(proc, stmt).into_iter().dedup().map(|it| (it, state.clone(), self.budget)));
        let goes_on = match &stmt.kind {
            StmtKind::Jump(jump) => matches!(jump, Jump::ByIndex(..)),
            kind => !matches!(kind, StmtKind::Return(_) | StmtKind::Stop { .. }),
        };
        goes_on.then_some(state)
    }

    fn visit(&mut self, number: usize, state: &State) -> usize {
        let (region, now) = (&self.regions[number], &state.versions);
        let (mut range, mut step) = (None, None);
        if let Some([first, last, by]) = region.range() {
            step = constant(&by);
            let ends = if step.is_some_and(|it| it < 0) { [last, first] } else { [first, last] };
            range = Some(ends.map(|it| self.values.value(&it, now)));
        }
        let mut uses = vec![];
        for used in &region.uses {
            let (address, objects) = self.values.base(&used.footprint.base, now);
            let one = Expr::int(1);
            let axis = |axis: &Axis| match axis {
                Axis::Range { stride, lower, upper, .. } => {
                    [stride, &lower.offset, &upper.offset].map(|it| self.values.value(it, now))
                }
                Axis::Offset(bytes) => [&one, bytes, bytes].map(|it| self.values.value(it, now)),
                Axis::Follow => Default::default(),
            };
            let axes = used.section.axes.iter().map(axis).collect();
            let has_true_size = self.values.has_true_size(&used.footprint.base, now);
            let starts_at_base = used.skipped.iter().all(|bytes| self.values.value(bytes, now).is_zero());
            let bytes_of_part = self.values.bytes_of_part(&used.footprint.base, now);
            uses.push(Seen { address, objects, has_true_size, bytes_of_part, starts_at_base, axes });
        }
        let node = self.node(vec![state.node]);
        self.trace.by_region[number].push(self.trace.visits.len());
        self.trace.visits.push(Visit { region: number, node, repeats: false, range, step, uses });
        node
    }
}

/// The kinds of data that have different versions in the two.
fn changed<'v>(one: &'v Versions, other: &'v Versions) -> impl Iterator<Item = (ObjectId, Tag)> + 'v {
    let differing = one.iter().filter(|(key, version)| other.get(*key) != Some(version));
    differing.chain(other.iter().filter(|(key, _)| !one.contains_key(*key))).map(|(key, _)| *key)
}

/// Where the jumps out of a statement go.
fn exits(proc: &Proc, stmt: &Stmt) -> Vec<Target> {
    let inner = stmt.blocks().into_iter().flat_map(|block| leaving(proc, block)).map(|(target, _)| target);
    inner.filter(|target| !ends_at(proc, *target, stmt)).chain(own_targets(stmt)).collect()
}
