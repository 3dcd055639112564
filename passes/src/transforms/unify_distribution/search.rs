//! The search for the cheapest distribution.

use super::Settings;
use super::choices::{Nest, Overlap, Walk, nest};
use super::fixed::{self};
use super::model::Model;
use crate::analysis::advice::wanted_division;
use crate::analysis::points_to::{ObjectId, Objects};
use crate::analysis::reasons::Why;
use crate::analysis::{Analysis, Site, site};
use crate::distribution::sizes::Sizes;
use crate::distribution::{Families, reachable};
use itertools::Itertools;
use pcc_dialects::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;
use std::rc::Rc;

/// The dimension that each array is distributed along.
pub type Dims = Table<ObjectId, usize>;

pub struct Choice {
    pub stmt: Site,
    pub nest: Rc<Nest>,
    pub order: Order,
    pub level: u32,
    pub runs: f64,
    cost: f64,
    /// The part of its cost that goes into moving arrays.
    moved: f64,
}

#[derive(Default)]
pub struct Chosen {
    pub choices: Vec<Choice>,
    cost: f64,
    /// How often each procedure is called outside divided loops.
    calls: FxHashMap<ProcId, f64>,
}

pub struct Search<'a, 'p> {
    an: &'a Analysis<'p>,
    sizes: Sizes<'a, 'p>,
    settings: Settings,
    procs: Vec<&'p Proc>,
    running: FxHashSet<ProcId>,
    nests: RefCell<FxHashMap<Site, Rc<Nest>>>,
}

/// One trial: the assumed distribution, and how many elements of each array are ever written.
#[derive(Default)]
struct Trial {
    dims: Dims,
    written: FxHashMap<ObjectId, f64>,
}

/// Where a block is: how often it runs, and inside how many loops of its procedure.
#[derive(Clone, Copy)]
struct Depth {
    runs: f64,
    level: u32,
}

impl<'a, 'p> Search<'a, 'p> {
    pub fn new(an: &'a Analysis<'p>, settings: Settings) -> Self {
        let procs = reachable(an);
        let running = procs.iter().map(|proc| proc.id).collect();
        Self { an, sizes: Sizes::new(an), settings, procs, running, nests: RefCell::default() }
    }

    pub fn best(&self) -> Chosen {
        let free = self.choose(Trial::default());
        let mut ranks: Table<ObjectId, usize> = Table::default();
        for walk in free.choices.iter().flat_map(|it| &it.nest.walks).filter(|it| it.writes) {
            let rank = ranks.entry(walk.array).or_default();
            *rank = walk.rank.max(*rank);
        }
        let written = Trial::after(&free).written;
        // The innermost dimension is left whole: its blocks would be strided, and too short to vectorize.
        let seeds =
            (0..ranks.values().max().map_or(1, |most| most.saturating_sub(1).clamp(1, 3))).map(|dim| {
                let dims =
                    ranks.iter().map(|(array, rank)| (*array, dim.min(rank.saturating_sub(2)))).collect();
                let first = self.choose(Trial { dims, written: written.clone() });
                (0..2).fold(first, |chosen, _| self.choose(Trial::after(&chosen)))
            });
        match <[Chosen; 1]>::try_from(seeds.collect_vec()) {
            Ok([only]) => only,
            Err(seeds) => self.choose(Trial { dims: cheapest_dims(&seeds), written }),
        }
    }

    /// Why no loop of a procedure is divided, if the cause is in its callers.
    pub fn excuse(&self, proc: &Proc, chosen: &Chosen) -> Option<Why> {
        let why = if self.running.contains(&proc.id) { Why::InsidePartition } else { Why::NeverRuns };
        (!chosen.calls.contains_key(&proc.id)).then_some(why)
    }

    /// Why a loop that was considered is not divided.
    pub fn refusal(&self, proc: &'p Proc, stmt: &'p Stmt) -> Reason {
        let nest = self.nest(proc, stmt);
        let is_fine_grained = self.settings.model.has_buffer(&nest) && !self.settings.always;
        let why = if is_fine_grained { Why::FineGrained } else { Why::OtherLevel };
        nest.order.clone().err().unwrap_or_else(|| why.at(stmt.location))
    }

    fn nest(&self, proc: &'p Proc, stmt: &'p Stmt) -> Rc<Nest> {
        let mut nests = self.nests.borrow_mut();
        nests
            .entry(site(stmt))
            .or_insert_with(|| Rc::new(nest(self.an, &self.sizes, self.settings, proc, stmt)))
            .clone()
    }

    fn choose(&self, mut trial: Trial) -> Chosen {
        trial.dims.extend(fixed::dims(self.an));
        let mut chosen = Chosen::default();
        for proc in &self.procs {
            let is_root = proc.flags.main || self.an.calls.sites(proc.id).is_empty();
            // A cycle of calls is entered somewhere, in no particular order.
            if is_root || self.an.calls.is_recursive(proc.id) {
                chosen.calls.entry(proc.id).or_insert(1.0);
            }
            if let Some(runs) = chosen.calls.get(&proc.id).copied() {
                let own = self.block(proc, &proc.body, Depth { runs, level: 0 }, &trial);
                chosen.add(own);
            }
        }
        chosen
    }

    fn block(&self, proc: &'p Proc, block: &'p Block, depth: Depth, trial: &Trial) -> Chosen {
        let mut chosen = Chosen::default();
        for stmt in &block.stmts {
            self.an
                .calls
                .callees(stmt)
                .iter()
                .for_each(|callee| *chosen.calls.entry(*callee).or_default() += depth.runs);
            match &stmt.kind {
                StmtKind::For(_) | StmtKind::While(_) => {
                    chosen.add(self.best_for_loop(proc, stmt, depth, trial))
                }
                StmtKind::Dist(_) | StmtKind::Where(_) | StmtKind::Forall(_) => {}
                _ => stmt
                    .blocks()
                    .into_iter()
                    .for_each(|inner| chosen.add(self.block(proc, inner, depth, trial))),
            }
        }
        chosen
    }

    /// The nest as it stands, or turned to the inner loop with which it moves least, and what it then moves.
    fn best_turn(&self, nest: &Rc<Nest>, order: Order, runs: f64, trial: &Trial) -> (Rc<Nest>, f64) {
        let rated = |nest: Rc<Nest>| {
            let moved =
                nest.walks.iter().map(|walk| trial.moved(&self.settings.model, walk, runs, true)).sum();
            (nest, moved)
        };
        let straight: (_, f64) = rated(nest.clone());
        let may_turn = order == Order::Concurrent && straight.1 > 0.0 && self.settings.grid != Some(1);
        let turns = (1..).map_while(|level| nest.turned(level).filter(|_| may_turn)).map(Rc::new).map(rated);
        turns.fold(straight, |best, turn| if turn.1 < best.1 { turn } else { best })
    }

    /// The cost of so much work, if the procedures that a body calls divide their own loops.
    fn cost_in_callees(&self, body: &Chosen, work: f64, trial: &Trial) -> f64 {
        let mut called = Chosen::default();
        for (id, runs) in body
            .calls
            .iter()
            .sorted_by_key(|(id, _)| id.0.as_str())
            .filter(|(id, _)| !self.an.calls.is_recursive(**id))
        {
            let Some(callee) = self.an.program.procs.get(id) else { continue };
            called.add(self.block(callee, &callee.body, Depth { runs: *runs, level: 0 }, trial));
        }
        let divided: f64 = called.choices.iter().chain(&body.choices).map(|it| it.runs * it.nest.work).sum();
        let rest = self.settings.model.work((work - divided).max(0.0));
        if called.choices.is_empty() { f64::INFINITY } else { body.cost + called.cost + rest }
    }

    fn best_for_loop(&self, proc: &'p Proc, stmt: &'p Stmt, depth: Depth, trial: &Trial) -> Chosen {
        let (nest, runs) = (self.nest(proc, stmt), depth.runs);
        let (model, ranks) = (&self.settings.model, self.settings.model.ranks());
        let inner = || {
            let mut inner = Chosen::default();
            let depth = Depth { runs: (runs * nest.trips).min(1e30), level: depth.level + 1 };
            stmt.blocks().into_iter().for_each(|block| inner.add(self.block(proc, block, depth, trial)));
            inner
        };
        let is_wanted = self.settings.always || wanted_division(stmt).is_some();
        let (Ok(order), true) = (nest.order.clone(), is_wanted || !model.is_fleeting(&nest, runs)) else {
            return inner();
        };
        let (followed, moved) = self.best_turn(&nest, order, runs, trial);
        let take = |order, cost| {
            let (nest, moved) = if order == Order::Owner { (&nest, 0.0) } else { (&followed, moved) };
            let choice =
                Choice { stmt: site(stmt), nest: nest.clone(), order, level: depth.level, runs, cost, moved };
            Chosen { choices: vec![choice], cost, calls: FxHashMap::default() }
        };
        let mut best = take(order, runs * model.run(&nest, order) + moved);
        if wanted_division(stmt) == Some(true) {
            return best;
        }
        if trial.has_owner(&nest) {
            best = take(order, best.cost + runs * model.waiting_for_owner(&nest));
            let owned = take(Order::Owner, runs * (model.run(&nest, Order::Owner) + model.message()));
            // The planes of a sweep make up a whole array, so `always` means them too.
            if owned.cost < best.cost && !(self.settings.always && nest.is_swept) {
                best = owned;
            }
        }
        let is_ideal = order == Order::Concurrent && nest.trips >= ranks && nest.combined < 64.0;
        if is_ideal && moved == 0.0 {
            return best;
        }
        let mut inner = inner();
        // Turns are taken only to keep distributed data where it is.
        let is_wavefront = nest.overlap != Overlap::None;
        let follows_data =
            nest.walks.iter().any(|it| it.along.is_some() && it.along == trial.dims.get(&it.array).copied());
        let is_forced = nest.is_parallel && self.settings.always;
        if order == Order::Pipelined
            && (!(is_wavefront || follows_data || is_forced)
                || self.cost_in_callees(&inner, runs * nest.work, trial) < 0.9 * best.cost)
        {
            return inner;
        }
        let divided: f64 = inner.choices.iter().map(|it| it.runs * it.nest.work).sum();
        // Estimates differ between levels, but a perfect nest has no work outside its inner loop.
        let is_perfect = stmt
            .blocks()
            .iter()
            .flat_map(|it| &it.stmts)
            .exactly_one()
            .is_ok_and(|it| it.loop_facts().is_some());
        let mut rest = if is_perfect && divided > 0.0 { 0.0 } else { (runs * nest.work - divided).max(0.0) };
        // What the calls in a short loop do is most likely loops that can be divided better.
        if !inner.calls.is_empty() && !is_ideal && nest.work > 1e4 * nest.trips && nest.trips < ranks {
            rest /= ranks;
        } else if inner.choices.is_empty() {
            let pays = order == Order::Concurrent || is_forced || is_wavefront || moved == 0.0;
            return if pays { best } else { inner };
        }
        let gathered: f64 = nest.walks.iter().map(|walk| trial.moved(model, walk, runs, false)).sum();
        let around = model.work(rest) + if rest > 0.05 * runs * nest.work { gathered } else { 0.0 };
        inner.cost += around;
        inner.choices.iter_mut().take(1).for_each(|first| first.cost += around);
        // Estimates of work are rough, and an outer loop starts less often. A perfect nest has the same work anyway.
        let beyond_work = inner.cost - model.work(divided) / ranks;
        let saves_moving =
            is_perfect && order == Order::Concurrent && divided > 0.0 && 2.0 * beyond_work < moved;
        if saves_moving || inner.cost < 0.9 * best.cost { inner } else { best }
    }
}

/// For each set of arrays that loops use together, its dimensions in the trial where it costs least.
fn cheapest_dims(trials: &[Chosen]) -> Dims {
    let arrays = |choice: &Choice| choice.nest.walks.iter().map(|walk| walk.array).collect::<Objects>();
    let sets = Families::of_sets(&trials.iter().flat_map(|it| &it.choices).map(arrays).collect_vec());
    let set_of = |array: ObjectId| sets.among([array].into_iter()).pop();
    let mut best: Table<Option<u32>, ([f64; 2], usize)> = Table::default();
    for (number, trial) in trials.iter().enumerate() {
        let mut costs: Table<Option<u32>, [f64; 2]> = Table::default();
        for choice in &trial.choices {
            let [cost, moved] =
                costs.entry(choice.nest.walks.first().and_then(|it| set_of(it.array))).or_default();
            (*cost, *moved) = (*cost + choice.cost, *moved + choice.moved);
        }
        for (set, [cost, moved]) in costs {
            // Outer dimensions come first, and give way only to a clear gain in all, or in the data that moves.
            let known = best.entry(set).or_insert(([cost, moved], number));
            let [known_cost, known_moved] = known.0;
            if cost < 0.9 * known_cost || (cost < known_cost && moved < 0.5 * known_moved) {
                *known = ([cost, moved], number);
            }
        }
    }
    let dims = trials
        .iter()
        .enumerate()
        .flat_map(|(number, trial)| trial.dims().into_iter().map(move |dim| (number, dim)));
    dims.filter(|(number, (array, _))| best.get(&set_of(*array)).is_some_and(|it| it.1 == *number))
        .map(|(_, dim)| dim)
        .collect()
}

impl Chosen {
    fn add(&mut self, other: Self) {
        self.choices.extend(other.choices);
        self.cost += other.cost;
        other.calls.into_iter().for_each(|(proc, runs)| *self.calls.entry(proc).or_default() += runs);
    }

    /// For each array that is written, the dimension that most of the writing is divided along.
    pub fn dims(&self) -> Dims {
        let mut votes: Table<ObjectId, Table<usize, f64>> = Table::default();
        for choice in self.choices.iter().filter(|it| it.order != Order::Owner) {
            for (walk, dim) in
                choice.nest.walks.iter().filter(|it| it.writes).filter_map(|it| Some((it, it.along?)))
            {
                *votes.entry(walk.array).or_default().entry(dim).or_default() += choice.runs * walk.elements;
            }
        }
        let winner = |votes: Table<usize, f64>| {
            votes.into_iter().sorted_by_key(|(dim, _)| *dim).rev().max_by(|a, b| a.1.total_cmp(&b.1))
        };
        votes.into_iter().filter_map(|(array, votes)| Some((array, winner(votes)?.0))).collect()
    }
}

impl Trial {
    fn after(chosen: &Chosen) -> Self {
        let mut written = FxHashMap::default();
        for choice in &chosen.choices {
            for walk in choice.nest.walks.iter().filter(|it| it.writes) {
                *written.entry(walk.array).or_default() += choice.runs * walk.elements;
            }
        }
        Self { dims: chosen.dims(), written }
    }

    /// The cost of the data that a walk moves in all its runs. Nothing moves more often than it is written.
    fn moved(&self, model: &Model, walk: &Walk, runs: f64, is_divided: bool) -> f64 {
        let Some(dim) = self.dims.get(&walk.array) else { return 0.0 };
        let elements = (runs * walk.elements).min(self.written.get(&walk.array).copied().unwrap_or_default());
        let is_plane = walk.planes.get(*dim).is_some_and(Option::is_some);
        match walk.along.filter(|_| is_divided) {
            Some(along) if along == *dim => 0.0,
            // One rank sends or receives all of a plane; a transpose is shared by all.
            Some(_) => {
                let sharing = if is_plane { 1.0 } else { model.ranks() };
                model.elements(elements) * if walk.writes { 2.0 } else { 1.0 } / sharing
            }
            None => model.elements(elements),
        }
    }

    /// Whether all that a nest touches lies in a few planes of the distributed dimension.
    fn has_owner(&self, nest: &Nest) -> bool {
        let planes =
            |walk: &Walk| self.dims.get(&walk.array).map(|dim| walk.planes.get(*dim).copied().flatten());
        let fits = |walk: &Walk| match (planes(walk), walk.writes) {
            (Some(Some(count)), true) => count == 1 || nest.can_split,
            (_, true) | (Some(None), false) => walk.rank <= 1 && !walk.writes,
            (_, false) => true,
        };
        nest.can_run_on_owner && nest.walks.iter().all(fits)
    }
}
