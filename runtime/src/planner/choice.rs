//! How each loop runs: replicated, on a split that its template already has, or on a fresh one.
//!
//! A loop keeps to its last choice, which costs one look-up. It *reviews* the choice on calls 1, 2, 4, 8...
//! and whenever something has changed. A review expects the loop to be called half as often again as it has
//! been, and spreads one-off moves of data over those calls.

use super::description::Description;
use super::digest::Map;
use super::plan::Plan;
use super::template::{self, Cells, Split};
use super::work::{self, Cost, Work};
use std::rc::Rc;

/// A split, or `None` for running replicated.
pub type Choice = Option<Rc<Split>>;

/// A loop must gain this much to be the first that distributes anything.
const LEAST_GAIN: Cost = 3_000_000;
const MOST_SPLITS: usize = 24;
/// How many of a template's splits a review tries.
const MOST_TRIED: usize = 3;
/// A loop that was stopped by the cost of gathering its output forgets one divided call's worth of that
/// cost in this many calls, so that it tries again now and then.
const FORGETTING: i64 = 32;

/// What is known about the calls of one site whose work is of one order of magnitude.
#[derive(Default)]
pub struct History {
    site: usize,
    calls: i64,
    divided_calls: i64,
    next_review: i64,
    /// The choice to keep to. `None` forces a review.
    settled: Option<Choice>,
    last: Choice,
    /// What moving data cost on the last replicated call, and on the last divided one.
    paid: [Cost; 2],
    pub has_results: bool,
    /// How often replicated code gathered its output, and at what cost.
    gathers: i64,
    gathering: Cost,
}

impl History {
    /// What a divided call costs beyond its own block and messages.
    fn surcharge(&self, ranks: usize) -> Cost {
        let calls = self.divided_calls + (self.calls - self.divided_calls) / FORGETTING;
        // A single gather is likely the end of a phase, which says nothing about the next call.
        let gathering = if self.gathers > 1 { self.gathering / Cost::from(calls.max(1)) } else { 0 };
        work::DIVISION + gathering + if self.has_results { work::collective(ranks) } else { 0 }
    }

    pub fn charge(&mut self, cost: Cost) {
        self.gathers += 1;
        self.gathering += cost;
        if self.gathers > 1 && self.last.is_some() {
            self.settled = None;
        }
    }
}

#[derive(Default)]
pub struct Chooser {
    pub histories: Vec<History>,
    by_site: Map<(usize, usize), usize>,
    /// By template number, or for a loop without a template by its site. The newest are last.
    templates: Map<Result<i64, usize>, Vec<Rc<Split>>>,
}

impl Chooser {
    pub fn history(&mut self, site: usize, description: &Description) -> usize {
        let magnitude = total_work(description).max(1).ilog2() as usize / 2;
        *self.by_site.entry((site, magnitude)).or_insert_with(|| {
            self.histories.push(History { site, ..History::default() });
            self.histories.len() - 1
        })
    }

    /// Whether the loop should run replicated if that moves nothing. If so, this counts as a call.
    pub fn declines(&mut self, site: usize, description: &Description, ranks: usize) -> bool {
        if description.work == Work::Unknown {
            return false;
        }
        let total = total_work(description);
        if total < LEAST_GAIN {
            return true;
        }
        let history = self.history(site, description);
        let history = &mut self.histories[history];
        let declines = total - total / (ranks as Cost) < LEAST_GAIN + history.surcharge(ranks);
        history.calls += i64::from(declines);
        declines
    }

    /// `plan` gives the plan for a choice, or `None` if the choice is not legal. Replicated always is.
    pub fn choose(
        &mut self,
        history: usize,
        description: &Description,
        ranks: usize,
        plan: &mut dyn FnMut(&Choice) -> Option<Rc<Plan>>,
    ) -> Rc<Plan> {
        let history = &mut self.histories[history];
        let cells = Cells::of(description);
        history.calls += 1;
        let kept = history.settled.as_ref().filter(|choice| {
            history.calls < history.next_review && choice.as_ref().is_none_or(|split| split.suits(cells))
        });
        let unsurprising = |plan: &Rc<Plan>| plan.moving <= 2 * history.paid[usize::from(plan.is_divided())];
        let chosen = kept.and_then(&mut *plan).filter(unsurprising).unwrap_or_else(|| {
            let splits =
                self.templates.entry(description.template.map(|on| on.0).ok_or(history.site)).or_default();
            Review { history, description, cells, ranks, best: None }.run(splits, plan)
        });
        history.paid[usize::from(chosen.is_divided())] = chosen.moving;
        history.divided_calls += i64::from(chosen.is_divided());
        chosen
    }
}

fn total_work(description: &Description) -> Cost {
    description.work.of_first(description.iterations.trips, description.iterations.trips)
}

struct Review<'a> {
    history: &'a mut History,
    description: &'a Description,
    cells: Cells,
    ranks: usize,
    best: Option<(Cost, Choice, Rc<Plan>)>,
}

impl Review<'_> {
    fn run(
        mut self,
        splits: &mut Vec<Rc<Split>>,
        plan: &mut dyn FnMut(&Choice) -> Option<Rc<Plan>>,
    ) -> Rc<Plan> {
        let work = self.description.work;
        let fresh = Rc::new(Split::even(self.cells, work, self.ranks));
        let busiest = |split: &Split| template::busiest(work, &split.blocks(self.cells));
        let balanced = busiest(&fresh) + busiest(&fresh) / 16;

        let last = self.history.last.as_ref().map(|split| split.digest);
        let mut known: Vec<_> = splits.iter().rev().filter(|split| split.suits(self.cells)).collect();
        known.sort_by_key(|split| (Some(split.digest) != last, split.distance(self.cells)));
        let known: Vec<_> =
            known.into_iter().take(MOST_TRIED).map(|s| (s.clone(), busiest(s) <= balanced)).collect();

        let mut has_balanced = false;
        for (split, is_balanced) in &known {
            let choice = Some(split.clone());
            let Some(plan) = plan(&choice) else { continue };
            has_balanced |= is_balanced;
            let is_ideal = *is_balanced && plan.moving <= plan.computing / 16;
            self.consider(choice, plan, 0);
            if is_ideal {
                break;
            }
        }
        if !has_balanced && let Some(plan) = plan(&Some(fresh.clone())) {
            // What it writes will have to return to the layout that the other loops use.
            let leaves_layout = known.iter().any(|(split, _)| !split.dwarfs(self.cells));
            let returning = if leaves_layout { work::BYTE * Cost::from(plan.written_bytes) } else { 0 };
            self.consider(Some(fresh.clone()), plan, returning);
        }
        let could_divide = self.best.is_some();
        let may_gain =
            |(cost, ..): &(Cost, _, _)| work != Work::Unknown && *cost > total_work(self.description);
        if self.best.as_ref().is_none_or(may_gain)
            && let Some(plan) = plan(&None)
        {
            self.consider(None, plan, 0);
        }

        let (_, choice, chosen) = self.best.expect("running replicated is always legal");
        if choice.as_ref().is_some_and(|split| Rc::ptr_eq(split, &fresh)) {
            splits.retain(|split| split.digest != fresh.digest || split.distance(self.cells) != 0);
            splits.drain(..splits.len().saturating_sub(MOST_SPLITS - 1));
            splits.push(fresh);
        }
        // After a change, the next call shows whether its moves were really one-off.
        let is_unchanged = choice.as_ref().map(|split| split.digest) == last;
        self.history.settled = (could_divide && is_unchanged).then(|| choice.clone());
        self.history.last = choice;
        if self.history.calls >= self.history.next_review {
            self.history.next_review = 2 * self.history.calls;
        }
        chosen
    }

    fn consider(&mut self, choice: Choice, plan: Rc<Plan>, later: Cost) {
        let history = &self.history;
        // Only scheduled reviews invest, so that two loops cannot keep pulling the data back and forth.
        let invests = history.calls >= history.next_review && self.description.work != Work::Unknown;
        let expected_calls = if invests { Cost::from(history.calls / 2 + 1) } else { 1 };
        let recurring = plan.moving.min(history.paid[usize::from(plan.is_divided())]);
        let running = if plan.is_divided() {
            plan.computing + history.surcharge(self.ranks)
        } else {
            total_work(self.description)
        };
        let cost = running + recurring + (plan.moving - recurring + later) / expected_calls;
        if self.best.as_ref().is_none_or(|(best, ..)| cost < *best) {
            self.best = Some((cost, choice, plan));
        }
    }
}
