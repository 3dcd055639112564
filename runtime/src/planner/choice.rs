//! How each loop runs: replicated, on a split that its templates already have, or on a fresh one.
//!
//! A loop keeps to its last choice, which costs one look-up. It *reviews* the choice on calls 1, 2, 4, 8...
//! and whenever something has changed. A review expects the loop to be called half as often again as it has
//! been, and spreads one-off moves of data over those calls.

use super::Team;
use super::description::Description;
use super::digest::Map;
use super::plan::Plan;
use super::region::Region;
use super::split::{Key, Nest, Split};
use super::work::Work;
use pcc_cost::{Cost, Machine};
use std::rc::Rc;

/// A split, or `None` for running replicated.
pub type Choice = Option<Rc<Split>>;

/// A loop must gain the cost of so many divisions to be the first that distributes anything.
const LEAST_GAIN: Cost = 6;
/// A loop's first plan, on cold caches and fresh pages, costs as much as so many divisions.
const FIRST_PLAN: Cost = 100;
const MOST_SPLITS: usize = 24;
/// How many of a template's splits a review tries.
const MOST_TRIED: usize = 3;
/// A loop that was stopped by the cost of gathering its output forgets one divided call's worth of that
/// cost in this many calls, so that it tries again now and then.
const FORGETTING: i64 = 32;
/// A review plans one more split only if what that might save pays for it within so many calls, or within a quarter
/// of those so far.
const PAYING_CALLS: i64 = 8;
/// A rank sends and receives each byte of a gather, into pages that it has not touched yet.
const GATHER_PASSES: Cost = 6;

/// What is known about the calls of one site whose work is of one order of magnitude.
#[derive(Default)]
pub struct History {
    calls: i64,
    divided_calls: i64,
    next_review: i64,
    /// The choice to keep to. `None` forces a review.
    settled: Option<Choice>,
    last: Choice,
    /// What moving data cost on the last replicated call, and on the last divided one.
    paid: [Cost; 2],
    /// The most that it has cost on a call with new sections, since the last scheduled review.
    dearest: Cost,
    pub has_results: bool,
    /// What it last cost to fetch the elements that an inspector named.
    pub fetching: Cost,
    /// How often replicated code gathered its output, and at what cost.
    gathers: i64,
    gathering: Cost,
}

impl History {
    /// What a divided call costs beyond its own block and messages.
    fn surcharge(&self, Team { ranks, machine, .. }: &Team) -> Cost {
        let calls = self.divided_calls + (self.calls - self.divided_calls) / FORGETTING;
        // A single gather is likely the end of a phase, which says nothing about the next call.
        let gathering = if self.gathers > 1 { self.gathering / Cost::from(calls.max(1)) } else { 0 };
        Cost::from(machine.division)
            + gathering
            + self.fetching
            + if self.has_results { machine.collective(0, *ranks) } else { 0 }
    }

    pub fn charge(&mut self, cost: Cost) {
        self.gathers += 1;
        self.gathering += cost;
        if self.gathers > 1 && self.last.is_some() {
            self.settled = None;
        }
    }
}

/// The splits that lay out each template. The newest are last.
#[derive(Default)]
pub struct Templates(Map<Key, Vec<Rc<Split>>>);

impl Templates {
    /// The few splits that a nest most likely fits, after the one with the digest `last`.
    pub fn likeliest(&self, nest: Nest, last: Option<i64>) -> Vec<Rc<Split>> {
        let all = nest.keys().filter_map(|(_, key)| self.0.get(&key)).flat_map(|splits| splits.iter().rev());
        let mut suited: Vec<_> = all.filter(|split| split.suits(nest)).collect();
        suited
            .sort_by_key(|split| (Some(split.digest) != last, split.distance(nest), split.unfollowed(nest)));
        let mut likeliest: Vec<Rc<Split>> = Vec::new();
        for split in suited {
            if likeliest.len() < MOST_TRIED && likeliest.iter().all(|taken| taken.digest != split.digest) {
                likeliest.push(split.clone());
            }
        }
        likeliest
    }

    pub fn newest(&self, key: Key) -> Option<&Rc<Split>> {
        self.0.get(&key)?.last()
    }

    fn add(&mut self, nest: Nest, fresh: &Rc<Split>) {
        for (_, key) in nest.keys() {
            let splits = self.0.entry(key).or_default();
            splits.retain(|split| split.digest != fresh.digest || split.distance(nest) != 0);
            splits.drain(..splits.len().saturating_sub(MOST_SPLITS - 1));
            splits.push(fresh.clone());
        }
    }
}

#[derive(Default)]
pub struct Chooser {
    pub histories: Vec<History>,
    by_site: Map<(usize, usize), usize>,
    pub templates: Templates,
}

impl Chooser {
    pub fn history(&mut self, site: usize, description: &Description) -> usize {
        let magnitude = description.operations().max(1).ilog2() as usize / 2;
        *self.by_site.entry((site, magnitude)).or_insert_with(|| {
            self.histories.push(History::default());
            self.histories.len() - 1
        })
    }

    /// Whether the loop should run replicated if that moves nothing. If so, this counts as a call.
    pub fn declines(&mut self, site: usize, description: &Description, team: &Team) -> bool {
        if description.work == Work::Unknown {
            return false;
        }
        let (total, least_gain) =
            (team.machine.work(description.operations()), LEAST_GAIN * Cost::from(team.machine.division));
        if total < least_gain {
            return true;
        }
        let history = self.history(site, description);
        let history = &mut self.histories[history];
        let gain = total - total / (team.ranks as Cost);
        let is_early = gain * Cost::from(history.calls + 1) < FIRST_PLAN * Cost::from(team.machine.division);
        let declines = is_early || gain < least_gain + history.surcharge(team);
        history.calls += i64::from(declines);
        declines
    }

    /// `plan` gives the plan for a choice, or `None` if the choice is not legal. Replicated always is.
    pub fn choose(
        &mut self,
        history: usize,
        region: &Region,
        plan: &mut dyn FnMut(&Choice) -> Option<Rc<Plan>>,
    ) -> Rc<Plan> {
        let history = &mut self.histories[history];
        history.calls += 1;
        let kept = history.settled.as_ref().filter(|choice| {
            history.calls < history.next_review
                && choice.as_ref().is_none_or(|split| split.suits(region.nest()))
        });
        // New sections move more in one call and less in the next, and reviewing them takes new plans.
        let usual = if region.is_new { history.dearest } else { 0 };
        let unsurprising =
            |plan: &Rc<Plan>| plan.moving <= 2 * history.paid[usize::from(plan.is_divided())].max(usual);
        let chosen = (kept.and_then(&mut *plan).filter(unsurprising))
            .unwrap_or_else(|| Review { history, region, best: None }.run(&mut self.templates, plan));
        history.paid[usize::from(chosen.is_divided())] = chosen.moving;
        history.dearest = if region.is_new { history.dearest.max(chosen.moving) } else { 0 };
        history.divided_calls += i64::from(chosen.is_divided());
        chosen
    }
}

struct Review<'a> {
    history: &'a mut History,
    region: &'a Region<'a>,
    best: Option<(Cost, Choice, Rc<Plan>)>,
}

impl Review<'_> {
    fn run(
        mut self,
        templates: &mut Templates,
        plan: &mut dyn FnMut(&Choice) -> Option<Rc<Plan>>,
    ) -> Rc<Plan> {
        let (Team { ranks, machine, .. }, nest) = (self.region.team, self.region.nest());
        let fresh = Rc::new(Split::fresh(nest, self.region.array_bytes(), *ranks, machine));
        let busiest = |split: &Split| nest.description.busiest(&split.tiles(nest, 0));
        let balanced = busiest(&fresh) + Machine::noise(busiest(&fresh));
        let last = self.history.last.as_ref().map(|split| split.digest);
        let mut known = templates.likeliest(nest, last);
        known.sort_by_key(|split| (Some(split.digest) != last, split.is_foreign(nest)));

        // What computing costs on any balanced split: their small differences must not pay for moving data.
        let mut even = None;
        for split in &known {
            let choice = Some(split.clone());
            let Some(plan) = self.may_pay(split).then(|| plan(&choice)).flatten() else { continue };
            // A cyclic split is balanced over the calls of a loop that shrinks, if not in each.
            let is_balanced = busiest(split) <= balanced || split.is_cyclic() && split.unfollowed(nest) == 0;
            let computing = if is_balanced { *even.get_or_insert(plan.computing) } else { plan.computing };
            // What it writes on another loop's layout will have to return to its own.
            let returning = match () {
                () if split.is_foreign(nest) => 2 * plan.written_bytes / *ranks as i64,
                // The one rank that runs it must give back what it takes from the others.
                () if split.unfollowed(nest) == split.dimensions() => 2 * plan.taken_bytes,
                () => 0,
            };
            let is_ideal = is_balanced && plan.moving <= Machine::noise(plan.computing);
            self.consider(choice, plan, computing, machine.transfer(returning));
            if is_ideal {
                break;
            }
        }
        if even.is_none()
            && let Some(plan) = plan(&Some(fresh.clone()))
        {
            // What it writes will have to return to the layout that the other loops use.
            let leaves_layout = known.iter().any(|split| !split.dwarfs(nest));
            let returning = if leaves_layout { machine.transfer(plan.written_bytes) } else { 0 };
            self.consider(Some(fresh.clone()), plan.clone(), plan.computing, returning);
        }
        let could_divide = self.best.is_some();
        let may_gain =
            |(cost, ..): &(Cost, _, _)| nest.description.work != Work::Unknown && *cost > self.serial();
        if self.best.as_ref().is_none_or(may_gain)
            && let Some(plan) = plan(&None)
        {
            self.consider(None, plan, self.serial(), 0);
        }

        let (_, choice, chosen) = self.best.expect("running replicated is always legal");
        if choice.as_ref().is_some_and(|split| Rc::ptr_eq(split, &fresh)) {
            templates.add(nest, &fresh);
        }
        // After a change, the next call shows whether its moves were really one-off.
        let is_unchanged = choice.as_ref().map(|split| split.digest) == last;
        self.history.settled = (could_divide && is_unchanged).then(|| choice.clone());
        self.history.last = choice;
        if self.history.calls >= self.history.next_review {
            (self.history.next_review, self.history.dearest) = (2 * self.history.calls, 0);
        }
        chosen
    }

    /// A split that cuts arrays into many short runs can take longer to plan than the loop takes to run.
    fn may_pay(&self, split: &Split) -> bool {
        self.best.as_ref().is_none_or(|(cost, _, plan)| {
            let ideal = plan.computing * plan.order.len() as Cost / self.region.team.ranks as Cost;
            let calls = Cost::from(PAYING_CALLS.max(self.history.calls / 4));
            self.region.planning(split) <= (cost - ideal.min(plan.computing)) * calls
        })
    }

    fn serial(&self) -> Cost {
        self.region.team.machine.work(self.region.description.operations())
    }

    /// The cost of a gather that the compiler has foreseen. Running replicated to save it takes memory, which a
    /// process grid might not have needed, so large arrays are divided all the same.
    fn gathering(&self, plan: &Plan) -> Cost {
        let Team { ranks, machine, .. } = self.region.team;
        let is_foreseen = self.region.description.is_gathered && plan.written_bytes <= machine.cache_3;
        let lacking = plan.written_bytes - plan.written_bytes / *ranks as i64;
        if is_foreseen { GATHER_PASSES * machine.transfer(lacking) } else { 0 }
    }

    fn consider(&mut self, choice: Choice, plan: Rc<Plan>, computing: Cost, later: Cost) {
        let (history, Region { team, description, .. }) = (&self.history, self.region);
        // Only scheduled reviews invest, so that two loops cannot keep pulling the data back and forth.
        let invests = history.calls >= history.next_review && description.work != Work::Unknown;
        // Sections that change with every call are planned anew each time, and what they fetch is not kept for long.
        // What is gathered to run them replicated does stay.
        let drifts = self.region.is_new && history.calls > 1;
        let expected_calls =
            if invests && !(drifts && plan.is_divided()) { Cost::from(history.calls / 2 + 1) } else { 1 };
        let recurring = plan.moving.min(history.paid[usize::from(plan.is_divided())]);
        let running = computing + if plan.is_divided() { history.surcharge(team) } else { 0 };
        let mut cost = running + recurring + (plan.moving - recurring + later) / expected_calls;
        cost += self.gathering(&plan);
        if drifts {
            cost += team.machine.planning(0, plan.changed_runs);
            cost += if plan.taken_bytes > 0 { 2 * team.machine.message(plan.taken_bytes) } else { 0 };
        }
        if self.best.as_ref().is_none_or(|(best, ..)| cost < *best) {
            self.best = Some((cost, choice, plan));
        }
    }
}
