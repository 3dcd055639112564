//! Schedules tasks that can each take one rank or a group of neighbouring ranks.
//!
//! A *recipe* gives each task a priority and a width. List scheduling follows it: of the tasks whose
//! predecessors are placed, the most urgent goes where it can start first. The first recipes rank tasks by
//! their distance from the end of the graph, and a seeded local search then improves the best.
//!
//! The compiler predicts with it, and the runtime decides with it. All ranks come to the same schedule.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Nanoseconds.
pub type Time = u64;

/// Describing one task and routing its data.
pub const PLANNING: Time = 10_000;
/// Setting up a group of ranks, whose loops then start without cached plans.
pub const GROUPING: Time = 50_000;

/// The search spends at most this share of the tasks' own time, and at most `LONGEST_SEARCH`.
const SEARCH_SHARE: Time = 500;
const LONGEST_SEARCH: Time = 20_000_000;
const TRIALS_PER_TASK: Time = 60;
/// What placing one task costs, apart from a nanosecond for each rank.
const PLACING: Time = 120;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Job {
    /// The time that more ranks do not shorten, and the time that they share.
    pub serial: Time,
    pub divisible: Time,
    /// What it costs to run on several ranks at all: scattering and gathering.
    pub grouping: Time,
    pub most_ranks: Option<usize>,
    /// Only rank 0 can run it.
    pub on_root: bool,
    /// Its predecessors, which are earlier jobs, each with the delay if its result comes from another rank.
    pub after: Vec<(usize, Time)>,
}

impl Job {
    /// A job of which this percentage is divisible. Its time is cut to some days, which keeps sums in range.
    pub fn new(time: Time, divisible: i64) -> Self {
        let time = time.clamp(1, 1 << 48);
        let divisible = time * divisible.clamp(0, 100) as Time / 100;
        Self { serial: time - divisible, divisible, ..Self::default() }
    }

    pub fn time_on(&self, ranks: usize) -> Time {
        self.serial + self.divisible / ranks as Time + if ranks > 1 { self.grouping } else { 0 }
    }

    fn widest(&self, ranks: usize) -> usize {
        let is_single = self.on_root || self.divisible == 0;
        if is_single { 1 } else { self.most_ranks.unwrap_or(ranks).clamp(1, ranks) }
    }
}

/// A job runs on `ranks` ranks from `first_rank` on, which holds its results afterwards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Booking {
    pub first_rank: usize,
    pub ranks: usize,
    pub start: Time,
    pub finish: Time,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Schedule {
    pub bookings: Vec<Booking>,
    /// The jobs in an order that both the edges and each rank follow.
    pub order: Vec<usize>,
    pub time: Time,
}

/// The time of the jobs one after another, each on all ranks and with its data in place.
pub fn time_in_step(jobs: &[Job], ranks: usize) -> Time {
    jobs.iter().map(|job| job.serial + job.divisible / job.widest(ranks) as Time).sum()
}

/// Whether tasks gain enough to outweigh the errors of estimates.
pub fn is_clear_gain(time: Time, time_in_step: Time) -> bool {
    time + time / 8 < time_in_step
}

#[derive(Clone)]
struct Recipe {
    priorities: Vec<Time>,
    widths: Vec<usize>,
}

struct Scheduler<'a> {
    jobs: &'a [Job],
    ranks: usize,
    successors: Vec<Vec<usize>>,
}

pub fn schedule(jobs: &[Job], ranks: usize) -> Schedule {
    let mut successors = vec![Vec::new(); jobs.len()];
    for (job, Job { after, .. }) in jobs.iter().enumerate() {
        after.iter().for_each(|&(earlier, _)| successors[earlier].push(job));
    }
    let scheduler = Scheduler { jobs, ranks, successors };
    let total = time_in_step(jobs, 1);
    let share = (total / ranks as Time).max(1);
    // Each job takes as many ranks as bring its divisible time down to the grain.
    let grains = [Time::MAX, share, share / 2, share / 4, 1];
    let tried = if jobs.iter().any(|job| job.widest(ranks) > 1) { &grains[..] } else { &grains[..1] };
    let recipes = tried.iter().map(|&grain| scheduler.recipe(grain.max(1)));
    let (schedule, recipe) = (recipes.map(|recipe| (scheduler.follow(&recipe), recipe)))
        .min_by_key(|(schedule, _)| schedule.time)
        .expect("there is a recipe");

    let count = jobs.len() as Time;
    let affordable = (total / SEARCH_SHARE).min(LONGEST_SEARCH) / (1 + count * (PLACING + ranks as Time));
    scheduler.improve(schedule, recipe, affordable.min(count * TRIALS_PER_TASK))
}

impl Scheduler<'_> {
    fn recipe(&self, grain: Time) -> Recipe {
        let width =
            |job: &Job| ((job.divisible + grain / 2) / grain).clamp(1, job.widest(self.ranks) as Time);
        let widths: Vec<_> = self.jobs.iter().map(|job| width(job) as usize).collect();
        let mut priorities = vec![0; self.jobs.len()];
        for (at, job) in self.jobs.iter().enumerate().rev() {
            priorities[at] += job.time_on(widths[at]);
            for &(earlier, delay) in &job.after {
                priorities[earlier] = priorities[earlier].max(priorities[at] + delay);
            }
        }
        Recipe { priorities, widths }
    }

    fn improve(&self, mut best: Schedule, mut recipe: Recipe, trials: Time) -> Schedule {
        let mut state = 0x9e37_79b9_7f4a_7c15_u64;
        let mut below = |limit: usize| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 33) as usize % limit
        };
        for _ in 0..trials {
            let mut changed = recipe.clone();
            let [job, other] = [0; 2].map(|_| below(self.jobs.len()));
            let (width, widest) = (changed.widths[job], self.jobs[job].widest(self.ranks));
            if widest > 1 && below(2) == 0 {
                changed.widths[job] = 1 + below(widest.min(2 * width));
                // The ranks that one job gives up often suit another.
                let rest = (changed.widths[other] + width).saturating_sub(changed.widths[job]);
                if other != job && below(2) == 0 {
                    changed.widths[other] = rest.clamp(1, self.jobs[other].widest(self.ranks));
                }
            } else {
                changed.priorities.swap(job, other);
            }
            let schedule = self.follow(&changed);
            // Steps sideways lead off a plateau.
            if schedule.time <= best.time {
                recipe = changed;
            }
            if schedule.time < best.time {
                best = schedule;
            }
        }
        best
    }

    fn follow(&self, recipe: &Recipe) -> Schedule {
        let mut schedule =
            Schedule { bookings: vec![Booking::default(); self.jobs.len()], ..Schedule::default() };
        let mut waiting: Vec<_> = self.jobs.iter().map(|job| job.after.len()).collect();
        let urgency = |job: usize| (recipe.priorities[job], Reverse(job));
        let mut ready: BinaryHeap<_> =
            (0..waiting.len()).filter(|&job| waiting[job] == 0).map(urgency).collect();
        let mut free_at = vec![0; self.ranks];
        while let Some((_, Reverse(job))) = ready.pop() {
            let booking = self.book(&self.jobs[job], recipe.widths[job], &schedule.bookings, &free_at);
            free_at[booking.first_rank..][..booking.ranks].fill(booking.finish);
            schedule.bookings[job] = booking;
            schedule.order.push(job);
            schedule.time = schedule.time.max(booking.finish);
            for &next in &self.successors[job] {
                waiting[next] -= 1;
                ready.extend((waiting[next] == 0).then(|| urgency(next)));
            }
        }
        schedule
    }

    /// The group on which a job can start first.
    fn book(&self, job: &Job, ranks: usize, bookings: &[Booking], free_at: &[Time]) -> Booking {
        let arrivals = |rank: Option<usize>| {
            job.after.iter().map(move |&(earlier, delay)| {
                let Booking { first_rank, finish, .. } = bookings[earlier];
                (finish + if rank == Some(first_rank) { 0 } else { delay }, first_rank)
            })
        };
        // Only the rank that the last input comes from can have all inputs sooner than the others.
        let (elsewhere, source) = arrivals(None).max().unwrap_or((0, 0));
        let at_source = arrivals(Some(source)).max().map_or(0, |(time, _)| time);

        let last_choice = if job.on_root { 0 } else { self.ranks - ranks };
        let (mut best, mut first) = ((Time::MAX, 0, 0), 0);
        while first <= last_choice {
            let (free, busiest) =
                (first..first + ranks).map(|rank| (free_at[rank], rank)).max().unwrap_or_default();
            let start = free.max(if ranks == 1 && first == source { at_source } else { elsewhere });
            // Of equal starts, the one that leaves ranks idle for the shortest time.
            best = best.min((start, start - free, first));
            first = busiest + 1;
        }
        let (start, _, first_rank) = best;
        Booking { first_rank, ranks, start, finish: start + job.time_on(ranks) }
    }
}
