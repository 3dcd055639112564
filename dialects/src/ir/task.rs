//! The `task` dialect: statements as macro tasks, the edges between them, and their schedule.

use super::*;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "it is boxed, and most are tasks")]
pub enum TaskOp {
    Graph(TaskGraph),
    Task(MacroTask),
    /// In a task's setup: a scalar that travels by value. The task reads it, and with `sets` may also change it.
    Value {
        place: Place,
        sets: bool,
    },
}

/// Consecutive statements that may run in any order that their edges allow. Run as written, they are the
/// serial program.
#[derive(Clone, Debug, PartialEq)]
pub struct TaskGraph {
    /// [`MacroTask`]s, in source order.
    pub tasks: Block,
    pub schedule: Option<TaskSchedule>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MacroTask {
    pub facts: TaskFacts,
    /// An estimate of its operations, from values where the graph starts.
    pub work: Expr,
    /// The scalars that it sets before it reads them, and that nothing reads afterwards.
    pub private: Vec<VarId>,
    /// Footprints, families, requirements and values, all evaluated where the graph starts.
    pub setup: Block,
    /// One statement; in a merged task, its parts.
    pub body: Block,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TaskFacts {
    /// Unique in the program.
    pub number: u32,
    pub kind: TaskKind,
    /// The procedure that a `Func` calls.
    pub callee: Option<String>,
    /// The earlier tasks of its graph that it must follow.
    pub edges: Vec<TaskEdge>,
    /// Nanoseconds on one rank, when its work comes to `operations`.
    pub time: u64,
    pub operations: u64,
    pub timing: Timing,
    /// The percentage of its time that the ranks of a group can share.
    pub divisible: u32,
    /// The most ranks that it can use, or that the user allows it.
    pub most_ranks: Option<u32>,
    /// Its edges also allow for the scratch that threads share.
    pub on_threads: bool,
    /// It writes output, so rank 0 runs it.
    pub prints: bool,
    /// Why it must run in step on all ranks.
    pub pinned: Option<Reason>,
    /// The user has asked that it be merged with the task before it, or that it be not.
    pub joins: Option<Joining>,
    pub slot: Option<TaskSlot>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum TaskKind {
    #[default]
    #[strum(serialize = "BASIC")]
    Basic,
    #[strum(serialize = "LOOP DOALL")]
    Doall,
    #[strum(serialize = "LOOP DOACROSS")]
    Doacross,
    #[strum(serialize = "SELECT")]
    Select,
    #[strum(serialize = "FUNC")]
    Func,
    #[strum(serialize = "MERGE")]
    Merged,
}

/// Where a task's time comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Timing {
    #[default]
    Estimated,
    Measured,
    Annotated,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Joining {
    Always,
    Never,
}

/// What `acpt` lines say about the statement at a line and column of their file. It changes only speed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TaskAdvice {
    pub line: u32,
    pub column: u32,
    /// It is about the merged task that starts with the statement.
    pub merged: bool,
    /// These four are as in [`TaskFacts`].
    pub time: Option<u64>,
    pub operations: Option<u64>,
    pub most_ranks: Option<u32>,
    pub joins: Option<Joining>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TaskEdge {
    /// The number of the earlier task.
    pub from: u32,
    pub kind: EdgeKind,
    /// The variables that make the dependence.
    pub data: Vec<String>,
    /// An estimate of what travels.
    pub bytes: u64,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "UPPERCASE")]
pub enum EdgeKind {
    /// An anti or output dependence, which only orders the two.
    #[default]
    Barrier,
    /// A flow dependence.
    Comm,
}

/// What is predicted of a graph, with times in nanoseconds. The runtime schedules it again, for the real
/// sizes and rank count.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TaskSchedule {
    /// The rank count that the slots and the two times are for.
    pub ranks: u32,
    pub time: u64,
    /// With the tasks one after another, and only their loops divided.
    pub time_in_step: u64,
    /// The most threads on which tasks of one thread each are faster than that, unless they are on any number.
    pub most_threads: Option<u32>,
    /// The tasks are to run apart whether or not that pays.
    pub forced: bool,
}

/// A task runs on `ranks` ranks, from `first_rank` on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct TaskSlot {
    pub first_rank: u32,
    pub ranks: u32,
    pub start: u64,
    pub finish: u64,
}

impl Stmt {
    pub fn as_task_graph(&self) -> Option<&TaskGraph> {
        let StmtKind::Task(op) = &self.kind else { return None };
        if let TaskOp::Graph(graph) = &**op { Some(graph) } else { None }
    }

    pub fn as_task(&self) -> Option<&MacroTask> {
        let StmtKind::Task(op) = &self.kind else { return None };
        if let TaskOp::Task(task) = &**op { Some(task) } else { None }
    }

    pub fn as_task_graph_mut(&mut self) -> Option<&mut TaskGraph> {
        let StmtKind::Task(op) = &mut self.kind else { return None };
        if let TaskOp::Graph(graph) = &mut **op { Some(graph) } else { None }
    }

    pub fn as_task_mut(&mut self) -> Option<&mut MacroTask> {
        let StmtKind::Task(op) = &mut self.kind else { return None };
        if let TaskOp::Task(task) = &mut **op { Some(task) } else { None }
    }
}

impl TaskGraph {
    pub fn members(&self) -> impl Iterator<Item = &MacroTask> + Clone {
        self.tasks.stmts.iter().filter_map(Stmt::as_task)
    }

    pub fn members_mut(&mut self) -> impl Iterator<Item = &mut MacroTask> {
        self.tasks.stmts.iter_mut().filter_map(Stmt::as_task_mut)
    }
}
