//! The graphs of macro tasks, and their predicted schedules.

use super::{Explanation, path_of};
use itertools::Itertools;
use pcc_dialects::ir::{Program, Stmt, TaskEdge, TaskSchedule, TaskSlot, Timing};
use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Graph<'a> {
    file: &'a str,
    line: u32,
    procedure: &'a str,
    schedule: Option<&'a TaskSchedule>,
    tasks: Vec<Task<'a>>,
}

#[derive(Debug, Serialize)]
struct Task<'a> {
    number: u32,
    file: &'a str,
    line: u32,
    kind: String,
    callee: Option<&'a str>,
    /// Nanoseconds on one rank.
    time: u64,
    timing: Timing,
    edges: &'a [TaskEdge],
    slot: Option<TaskSlot>,
    /// Why it runs in step on all ranks.
    pinned: Option<Explanation>,
}

pub fn collect(program: &Program) -> Vec<Graph<'_>> {
    let mut graphs = Vec::new();
    for proc in program.procs.values() {
        proc.body.walk(&mut |stmt| {
            graphs.extend(stmt.as_task_graph().map(|graph| Graph {
                file: path_of(program, stmt.location),
                line: stmt.location.line,
                procedure: proc.name.as_str(),
                schedule: graph.schedule.as_ref(),
                tasks: graph.tasks.stmts.iter().filter_map(|stmt| Task::new(stmt, program)).collect(),
            }));
        });
    }
    graphs
}

impl Graph<'_> {
    pub(super) fn reasons(&self) -> impl Iterator<Item = &Explanation> {
        self.tasks.iter().flat_map(|task| &task.pinned)
    }

    pub(super) fn text(&self) -> String {
        let Self { file, line, procedure, schedule, tasks } = self;
        let predicted = schedule.map(|TaskSchedule { ranks, time, time_in_step, .. }| {
            format!(
                ": {} on {ranks} ranks, against {} one after another",
                duration(*time),
                duration(*time_in_step)
            )
        });
        let lines = tasks.iter().flat_map(Task::lines).map(|line| format!("    {line}\n")).join("");
        format!(
            "{file}:{line}: {} tasks in {procedure}{}\n{lines}",
            tasks.len(),
            predicted.unwrap_or_default()
        )
    }
}

impl<'a> Task<'a> {
    fn new(stmt: &'a Stmt, program: &'a Program) -> Option<Self> {
        let facts = &stmt.as_task()?.facts;
        Some(Self {
            number: facts.number,
            file: path_of(program, stmt.location),
            line: stmt.location.line,
            kind: facts.kind.to_string(),
            callee: facts.callee.as_deref(),
            time: facts.time,
            timing: facts.timing,
            edges: &facts.edges,
            slot: facts.slot,
            pinned: facts.pinned.as_ref().map(|reason| Explanation::new(reason, program)),
        })
    }

    fn lines(&self) -> Vec<String> {
        let Self { number, line, kind, timing, .. } = self;
        let callee = self.callee.map(|callee| format!(" {callee}")).unwrap_or_default();
        let mut parts =
            vec![format!("T{number} {kind}{callee}, line {line}, {} {timing}", duration(self.time))];
        if !self.edges.is_empty() {
            parts.push(format!(
                "after {}",
                self.edges.iter().map(|edge| format!("T{}", edge.from)).join(", ")
            ));
        }
        parts.extend(self.slot.map(|TaskSlot { first_rank, ranks, start, finish }| {
            let group = match ranks {
                0 | 1 => format!("rank {first_rank}"),
                _ => format!("ranks {first_rank} to {}", first_rank.saturating_add(ranks - 1)),
            };
            format!("{group} from {} to {}", duration(start), duration(finish))
        }));
        let pinned = self.pinned.iter().flat_map(Explanation::lines).map(|line| format!("    {line}"));
        [parts.join("; ")].into_iter().chain(pinned).collect()
    }
}

fn duration(nanoseconds: u64) -> String {
    format!("{:.1?}", std::time::Duration::from_nanos(nanoseconds))
}
