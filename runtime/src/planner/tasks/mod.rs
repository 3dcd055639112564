//! Decides whether the tasks of a graph run apart, on which ranks, and what travels between them.
//!
//! Every rank plans for all, before any task starts. [`pcc_cost::schedule`] books the ranks. `routes` then plays the tasks
//! through on the directories in the schedule's order, which finds each message.

mod routes;

pub use routes::{Agenda, Parcel, Turn};

use super::description::{Access, Description};
use super::digest::Map;
use super::footprint::{Memory, Survey, Touch};
use super::ranks::Ranks;
use super::{Planner, Team};
use pcc_cost::schedule::{self, GROUPING, Job, PLANNING, Schedule, Time, is_clear_gain, time_in_step};
use pcc_cost::{Cost, Machine};

/// What the program says about one task before its graph runs.
#[derive(Default)]
pub struct Task {
    pub description: Description,
    pub operations: i64,
    /// The picoseconds that one of its operations was seen to take; 0 if that is not known.
    pub pace: i64,
    /// The percentage of its time that a group of ranks can share.
    pub divisible: i64,
    pub most_ranks: Option<usize>,
    pub prints: bool,
    /// The earlier tasks that it must follow, counted from 0.
    pub follows: Vec<usize>,
}

/// What is known about the calls of one graph whose size is of one order of magnitude.
#[derive(Default)]
struct History {
    calls: u64,
    /// Tasks did not pay, so the graph is not looked at again before this call.
    next_review: u64,
    last: (Vec<Job>, Schedule),
}

#[derive(Default)]
pub struct Histories(Map<(usize, u32), History>);

/// A graph at a site. A negative size forces its tasks apart.
#[derive(Clone, Copy, Default)]
pub struct Call {
    pub site: usize,
    pub size: i64,
}

impl Histories {
    fn of(&mut self, call: Call) -> &mut History {
        self.0.entry((call.site, call.size.max(1).ilog2())).or_default()
    }
}

impl Planner {
    /// Whether the graph is worth describing.
    pub fn begin_tasks(&mut self, call: Call) -> bool {
        let history = self.graphs.of(call);
        history.calls += 1;
        history.calls >= history.next_review
    }

    /// Plans a graph and brings the directories to their state after it. `closing` is what all ranks read
    /// at its end. `None` means that all ranks run the tasks in step, as if there were no graph.
    pub fn plan_tasks(
        &mut self,
        call: Call,
        mut tasks: Vec<Task>,
        closing: Description,
        memory: &dyn Memory,
    ) -> Option<Agenda> {
        self.objects.file_heap_blocks();
        tasks.push(Task { description: closing, ..Task::default() });
        let survey = |task: &mut Task| {
            task.description.resolve(&self.objects);
            let digest = task.description.digest(&self.objects);
            Survey::new(&task.description, digest, &mut self.objects, memory)
        };
        let surveys: Vec<_> = tasks.iter_mut().map(survey).collect();
        let is_legal = tasks.iter().zip(&surveys).all(|(task, survey)| can_move(&task.description, survey));
        let Some(schedule) = is_legal.then(|| self.book(call, &tasks[..tasks.len() - 1], &surveys)).flatten()
        else {
            let history = self.graphs.of(call);
            history.next_review = 2 * history.calls;
            return None;
        };
        Some(self.route(tasks, &surveys, &schedule))
    }

    /// The schedule, if it beats running in step.
    fn book(&mut self, call: Call, tasks: &[Task], surveys: &[Survey]) -> Option<Schedule> {
        let (ranks, is_forced) = (self.team.ranks, call.size < 0);
        let mut jobs: Vec<_> = tasks.iter().map(|task| job(task, &self.team.machine)).collect();
        let in_step = time_in_step(&jobs, ranks);
        let planning = PLANNING * jobs.len() as Time;
        if !is_forced {
            (in_step > planning).then_some(())?;
            jobs.iter_mut().zip(surveys).for_each(|(job, survey)| self.add_traffic(job, survey, surveys));
        }
        let last = &mut self.graphs.of(call).last;
        if last.0 != jobs {
            *last = (jobs.clone(), schedule::schedule(&jobs, ranks));
        }
        (is_forced || is_clear_gain(last.1.time + planning, in_step)).then(|| last.1.clone())
    }

    /// Charges a job for the distributed data that it must collect, and for handing out what it writes.
    fn add_traffic(&self, job: &mut Job, survey: &Survey, surveys: &[Survey]) {
        let transfer_time = |bytes: i64| nanoseconds(self.team.machine.message(bytes));
        let scattered = |touch: &Touch| {
            let object = &self.objects[touch.slot];
            let runs = object.directory.select(&touch.lattice, object.size, |holders| *holders != Ranks::All);
            runs.map(|(run, _)| run.bytes()).sum::<i64>()
        };
        let collected: i64 =
            survey.touches.iter().filter(|it| it.access != Access::Overwrites).map(scattered).sum();
        let written = self.written_bytes(survey, |_| true);
        job.serial += transfer_time(collected.max(written));
        job.grouping = GROUPING + transfer_time(collected + written);
        for (earlier, delay) in &mut job.after {
            *delay =
                transfer_time(self.written_bytes(&surveys[*earlier], |it| survey.slots.contains(&it.slot)));
        }
    }

    fn written_bytes(&self, survey: &Survey, counts: impl Fn(&Touch) -> bool) -> i64 {
        let written = survey.touches.iter().filter(|touch| touch.access != Access::Reads && counts(touch));
        written.map(|touch| touch.lattice.bytes().min(self.objects[touch.slot].size)).sum()
    }

    /// A planner for the ranks that run one task together. What it learns ends with the task.
    pub fn for_group(&self, turn: &Turn) -> Self {
        let rank = self.team.rank - turn.first_rank;
        let mut group = Self::new(Team { rank, ranks: turn.ranks, ..self.team });
        group.objects = self.objects.clone();
        self.objects.distributed().for_each(|slot| group.objects.set_directory(slot, Default::default()));
        turn.directories.iter().for_each(|(slot, held)| group.objects.set_directory(*slot, held.clone()));
        group
    }
}

/// Whether all that a task writes is known, and free of pointers.
fn can_move(description: &Description, survey: &Survey) -> bool {
    let claims_pointers = |touch: &Touch| {
        touch.access != Access::Reads
            && !touch.tight
            && touch.group.is_some_and(|it| description.groups[it].exact)
    };
    !description.refuted && !survey.writes_unknown_storage && !survey.touches.iter().any(claims_pointers)
}

fn job(task: &Task, machine: &Machine) -> Job {
    let pace = if task.pace > 0 { task.pace } else { machine.operation };
    Job {
        most_ranks: task.most_ranks,
        on_root: task.prints,
        after: task.follows.iter().map(|&earlier| (earlier, 0)).collect(),
        ..Job::new(nanoseconds(Cost::from(task.operations) * Cost::from(pace)), task.divisible)
    }
}

/// The limit, some days, keeps sums in range.
fn nanoseconds(cost: Cost) -> Time {
    (cost / 1000).clamp(0, 1 << 48) as Time
}
