//! Task graphs: the functions that `pcc_runtime.h` declares for them, and the state between those calls.

mod run;
mod timing;

use super::api::export;
use super::libc::{c_char, c_int};
use super::region::{self, Frame, ProgramMemory};
use super::{Runtime, bytes_at, together, with_runtime};
use crate::planner::tasks::{Call, Task};
use crate::planner::{Access, Description};
use run::Run;

/// Room for any scalar.
const VALUE_BYTES: usize = 32;

/// The turn in which all ranks run every task in step, and the turn after a rank's last task.
const IN_STEP: i64 = 0;
const OVER: i64 = -1;

#[derive(Default)]
pub struct Tasks {
    call: Call,
    /// The tasks of the graph that is being described. The planner holds the last one's description.
    described: Vec<Task>,
    /// The scalars that travel by value. While its graph runs, this is an object like any other.
    values: Vec<u8>,
    /// The graphs whose tasks are running apart, outermost first.
    runs: Vec<Run>,
    /// Room for messages, kept from one graph to the next.
    spare_buffers: Vec<Vec<u8>>,
}

impl Tasks {
    pub fn are_running(&self) -> bool {
        !self.runs.is_empty()
    }
}

fn last_task(change: impl FnOnce(&mut Task)) {
    with_runtime(|runtime| runtime.tasks.described.last_mut().map(change));
}

impl Runtime {
    /// Files the description so far with its task, and starts an empty one.
    fn end_task_description(&mut self) {
        let description = std::mem::take(&mut self.planner.description);
        if let Some(task) = self.tasks.described.last_mut() {
            task.description = description;
        }
    }

    fn describe_value(&mut self, number: i64, access: Access) {
        let address = self.tasks.values[place_of(number)..].as_ptr();
        add_section(&mut self.planner.description, address, VALUE_BYTES, access);
    }

    /// False if the tasks are to run in step after all.
    fn schedule_tasks(&mut self) -> bool {
        self.end_task_description();
        let Tasks { call, described, values, .. } = &mut self.tasks;
        let (tasks, values) = (std::mem::take(described), std::mem::take(values));
        let mut closing = Description::default();
        if !values.is_empty() {
            self.planner.objects.add_automatic(values.as_ptr() as usize, values.len());
            add_section(&mut closing, values.as_ptr(), values.len(), Access::Reads);
        }
        let Some(agenda) = self.planner.plan_tasks(*call, tasks, closing, &ProgramMemory) else {
            self.planner.objects.remove_automatic(values.as_ptr() as usize);
            return false;
        };
        let run = Run::start(self, agenda, values);
        self.tasks.runs.push(run);
        true
    }

    fn with_innermost_run<R>(&mut self, action: impl FnOnce(&mut Run, &mut Self) -> R) -> Option<R> {
        let mut run = self.tasks.runs.pop()?;
        let result = action(&mut run, self);
        self.tasks.runs.push(run);
        Some(result)
    }
}

/// Ends this rank's current task, if it has one, and starts its next.
fn next_turn() -> i64 {
    let is_alone =
        || with_runtime(|runtime| runtime.tasks.runs.last().is_some_and(Run::is_alone)) == Some(true);
    if is_alone() {
        region::end();
    }
    let task = with_runtime(|runtime| runtime.with_innermost_run(Run::advance)).flatten().flatten();
    if is_alone() {
        region::begin(Frame::APART, |_| false);
    }
    task.map_or(OVER, |task| task as i64 + 1)
}

fn add_section(description: &mut Description, start: *const u8, bytes: usize, access: Access) {
    description.add_group(start as usize, 0, false);
    description.add_section(access, Some(bytes as i64), &[]);
}

/// Values are numbered from 1.
fn place_of(number: i64) -> usize {
    (number as usize - 1) * VALUE_BYTES
}

/// Copies a scalar to or from the values of the innermost graph.
///
/// # Safety
/// `bytes` bytes at `scalar` must be the caller's to change.
pub(super) unsafe fn copy_value(number: i64, scalar: *mut u8, bytes: usize, stores: bool) {
    with_runtime(|runtime| {
        let Some(run) = runtime.tasks.runs.last_mut() else { return };
        let (scalar, kept) =
            (unsafe { bytes_at(scalar, bytes) }, &mut run.values[place_of(number)..][..bytes]);
        if stores {
            kept.copy_from_slice(scalar);
        } else if scalar != kept {
            // A dummy argument that no task did set may be a constant.
            scalar.copy_from_slice(kept);
        }
    });
}

export! {
    fn pcc_begin_tasks(site: *const c_char, length: i64, size: i64, values: i64) -> c_int {
        let begin = |runtime: &mut Runtime| {
            let call = Call { site: unsafe { runtime.enter(site, length) }, size };
            let is_described = runtime.planner.begin_tasks(call);
            if is_described {
                (runtime.tasks.call, runtime.tasks.values) = (call, vec![0; values as usize * VALUE_BYTES]);
            }
            is_described
        };
        together(begin).unwrap_or(false).into()
    }
    fn pcc_task(operations: i64, pace: i64, divisible: i64) {
        with_runtime(|runtime| {
            runtime.end_task_description();
            runtime.tasks.described.push(Task { operations, pace, divisible, ..Task::default() });
        });
    }
    fn pcc_follows(task: i64) {
        last_task(|last| last.follows.push(task as usize - 1));
    }
    fn pcc_most_ranks(ranks: i64) {
        last_task(|last| last.most_ranks = Some(ranks as usize));
    }
    fn pcc_prints() {
        last_task(|last| last.prints = true);
    }
    fn pcc_uses(value: i64) {
        with_runtime(|runtime| runtime.describe_value(value, Access::Reads));
    }
    fn pcc_sets(value: i64) {
        with_runtime(|runtime| runtime.describe_value(value, Access::Writes));
    }
    fn pcc_schedule() -> i64 {
        if with_runtime(Runtime::schedule_tasks) == Some(true) { next_turn() } else { IN_STEP }
    }
    fn pcc_next_task() -> i64 {
        next_turn()
    }
    fn pcc_end_tasks() {
        with_runtime(|runtime| runtime.tasks.runs.pop().map(|run| run.finish(runtime)));
    }
    fn pcc_copy_value(number: i64, scalar: *mut u8, bytes: i64, stores: c_int) {
        unsafe { copy_value(number, scalar, bytes as usize, stores != 0) }
    }
}
