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
use std::cell::RefCell;
use std::mem::ManuallyDrop;

/// Room for any scalar.
const VALUE_BYTES: usize = 32;

/// What a rank with company keeps for graphs.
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

/// How far a graph has come.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// All ranks, or one that is alone, are to run every task as written.
    BeforeAll,
    InAll,
    Scheduled,
    /// In the task with this number. With `is_alone`, no other rank runs it.
    In {
        task: i64,
        is_alone: bool,
    },
}

thread_local! {
    // Never dropped: the program's exit handlers may have graphs.
    static STAGES: ManuallyDrop<RefCell<Vec<Stage>>> = const { ManuallyDrop::new(RefCell::new(Vec::new())) };
}

fn with_stages<R>(action: impl FnOnce(&mut Vec<Stage>) -> R) -> R {
    STAGES.with(|stages| action(&mut stages.borrow_mut()))
}

fn innermost() -> Option<Stage> {
    with_stages(|stages| stages.last().copied())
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
        let (tasks, values, mut closing) =
            (std::mem::take(described), std::mem::take(values), Description::default());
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

    /// Ends the current task of the innermost run, and starts the next.
    fn next_turn(&mut self) -> Option<Stage> {
        let mut run = self.tasks.runs.pop()?;
        let stage = run.advance(self).map(|(task, is_alone)| Stage::In { task, is_alone });
        match stage {
            Some(_) => self.tasks.runs.push(run),
            None => run.finish(self),
        }
        stage
    }
}

fn add_section(description: &mut Description, start: *const u8, bytes: usize, access: Access) {
    description.add_group(start as usize, 0, false);
    description.add_section(access, Some(bytes as i64), &[]);
}

/// Values are numbered from 1.
fn place_of(number: i64) -> usize {
    (number as usize - 1) * VALUE_BYTES
}

/// Copies a scalar to or from the values of the graph, if its tasks run apart.
///
/// # Safety
/// `bytes` bytes at `scalar` must be the caller's to change.
pub(super) unsafe fn copy_value(number: i64, scalar: *mut u8, bytes: usize, stores: bool) {
    if !matches!(innermost(), Some(Stage::In { .. })) {
        return;
    }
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
        with_stages(|stages| stages.push(Stage::BeforeAll));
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
    fn pcc_schedule() {
        if with_runtime(Runtime::schedule_tasks) == Some(true) {
            with_stages(|stages| stages.last_mut().map(|stage| *stage = Stage::Scheduled));
        }
    }
    fn pcc_next_task() -> c_int {
        let next = match with_stages(Vec::pop) {
            Some(Stage::BeforeAll) => Some(Stage::InAll),
            Some(Stage::InAll) | None => None,
            Some(stage) => {
                if matches!(stage, Stage::In { is_alone: true, .. }) {
                    region::end();
                }
                with_runtime(Runtime::next_turn).flatten()
            }
        };
        if matches!(next, Some(Stage::In { is_alone: true, .. })) {
            region::begin(Frame::APART, |_| false);
        }
        with_stages(|stages| stages.extend(next));
        next.is_some().into()
    }
    fn pcc_runs(number: i64) -> c_int {
        match innermost() {
            Some(Stage::In { task, .. }) => (task == number).into(),
            _ => 1,
        }
    }
    fn pcc_copy_value(number: i64, scalar: *mut u8, bytes: i64, stores: c_int) {
        unsafe { copy_value(number, scalar, bytes as usize, stores != 0) }
    }
}
