//! What the passes of the `task` dialect share.

pub(crate) mod annotations;
pub(crate) mod declarations;
mod graphviz;
pub(crate) mod precedence;
pub(crate) mod profile;
pub(crate) mod setups;
pub(crate) mod shapes;
pub(crate) mod uses;

pub use graphviz::graphviz;

use crate::analysis::control::constant;
use crate::make;
use pcc_dialects::ir::*;

/// A longer run of statements becomes several graphs.
pub(crate) const MOST_TASKS: usize = 128;

/// The nanoseconds below which a statement is not worth a rank of its own.
pub(crate) const LONG: u64 = 50_000;

pub(crate) fn has_graphs(program: &Program) -> bool {
    program.any_stmt(&mut |stmt| stmt.as_task_graph().is_some())
}

pub(crate) fn statement(op: TaskOp, at: Location) -> Stmt {
    Stmt::new(StmtKind::Task(Box::new(op)), at)
}

/// Replaces each graph in a block, the innermost first, by the statements that `change` makes of it.
pub(crate) fn rewrite_graphs(block: &mut Block, change: &mut dyn FnMut(TaskGraph, Location) -> Vec<Stmt>) {
    block.stmts.iter_mut().flat_map(Stmt::blocks_mut).for_each(|inner| rewrite_graphs(inner, change));
    if block.stmts.iter().all(|stmt| stmt.as_task_graph().is_none()) {
        return;
    }
    for mut stmt in std::mem::take(&mut block.stmts) {
        let at = stmt.location;
        match stmt.as_task_graph_mut() {
            Some(graph) => {
                let graph =
                    TaskGraph { tasks: std::mem::take(&mut graph.tasks), schedule: graph.schedule.take() };
                block.stmts.extend(change(graph, at));
            }
            None => block.stmts.push(stmt),
        }
    }
}

/// The statements that these tasks stand for.
pub(crate) fn unwrapped(tasks: Vec<Stmt>) -> Vec<Stmt> {
    let open = |mut stmt: Stmt| match stmt.as_task_mut() {
        Some(task) => unwrapped(std::mem::take(&mut task.body.stmts)),
        None => vec![stmt],
    };
    tasks.into_iter().flat_map(open).collect()
}

/// The picoseconds in one of a task's operations, where the machine's figure is known not to hold.
pub(crate) fn pace(facts: &TaskFacts) -> Option<i64> {
    let pace = u128::from(facts.time) * 1000 / u128::from(facts.operations.max(1));
    (facts.timing != Timing::Estimated).then(|| pace.clamp(1, 1 << 60) as i64)
}

/// The task that is predicted to take longest, whose work stands for the size of the graph.
pub(crate) fn longest(graph: &TaskGraph) -> Option<&MacroTask> {
    graph.members().max_by_key(|task| task.facts.time)
}

pub(crate) fn is_forced(graph: &TaskGraph) -> bool {
    graph.schedule.as_ref().is_some_and(|schedule| schedule.forced)
}

/// The test that a graph's longest task is long at run time too, unless that is settled.
pub(crate) fn is_large_enough(graph: &TaskGraph) -> Option<Expr> {
    let MacroTask { facts, work, .. } =
        longest(graph).filter(|it| !is_forced(graph) && constant(&it.work).is_none())?;
    let least = u128::from(LONG) * u128::from(facts.operations) / u128::from(facts.time.max(1));
    Some(make::test(BinaryOp::Ge, work.clone(), Expr::int(least.min(i32::MAX as u128) as i64)))
}
