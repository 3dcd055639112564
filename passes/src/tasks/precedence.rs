//! Which tasks of a graph must follow which, directly or not.

use super::MOST_TASKS;
use pcc_dialects::ir::*;

/// Tasks by their positions in a graph, one bit each.
pub type Set = u128;

pub struct Precedence {
    /// Each task with all that it follows.
    ancestors: Vec<Set>,
}

impl Precedence {
    /// `None` for more than [`MOST_TASKS`].
    pub fn new<'a>(tasks: impl Iterator<Item = &'a TaskFacts> + Clone) -> Option<Self> {
        let mut ancestors: Vec<Set> = vec![];
        for (position, earlier) in predecessors(tasks).enumerate() {
            (position < MOST_TASKS).then_some(())?;
            ancestors.push(earlier.iter().fold(1 << position, |all, (from, _)| all | ancestors[*from]));
        }
        Some(Self { ancestors })
    }

    pub fn with_ancestors(&self, task: usize) -> Set {
        self.ancestors[task]
    }

    /// Whether `later` is `earlier`, or must follow it.
    pub fn orders(&self, earlier: usize, later: usize) -> bool {
        self.ancestors[later] >> earlier & 1 == 1
    }
}

/// Each task's edges, with the positions of the tasks that they come from.
pub fn predecessors<'a>(
    tasks: impl Iterator<Item = &'a TaskFacts> + Clone,
) -> impl Iterator<Item = Vec<(usize, &'a TaskEdge)>> {
    tasks.clone().enumerate().map(move |(position, task)| {
        let source = |edge: &TaskEdge| tasks.clone().take(position).position(|it| it.number == edge.from);
        task.edges.iter().filter_map(|edge| Some((source(edge)?, edge))).collect()
    })
}
