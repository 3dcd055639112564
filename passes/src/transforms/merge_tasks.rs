//! Merges neighbouring tasks, so that no task is too small for its communication.
//!
//! A task is *small* if it takes less time than its messages and its planning. It joins a neighbour unless two
//! tasks that are not small would then have to wait for each other. On the same condition, a DOALL loop joins the
//! one that it gets its data from: the two then run on one group, with no transfer between them.
//!
//! ```text
//! 1 FUNC a = f(n)               5 MERGE { 1, 2 }
//! 2 BASIC a = 2 * a       =>
//! 3 FUNC b = g(n)               3
//! ```

use crate::analysis::control::constant;
use crate::make::widened;
use crate::tasks::precedence::{Precedence, Set};
use crate::tasks::{has_graphs, statement};
use crate::{Options, Pass};
use itertools::Itertools;
use pcc_cost::Machine;
use pcc_cost::schedule::PLANNING;
use pcc_dialects::ir::*;

pub const PASS: Pass = Pass {
    name: "merge-tasks",
    summary: "Merges tasks that are too small for their communication, and consecutive DOALL loops.",
    options: &[],
    run,
};

fn run(program: &mut Program, _: &Options) -> Result<(), SourceError> {
    if !has_graphs(program) {
        return Ok(());
    }
    let (machine, mut last_number) = (crate::machine::of(program)?, 0);
    for proc in program.procs.values() {
        proc.body
            .walk(&mut |stmt| last_number = last_number.max(stmt.as_task().map_or(0, |it| it.facts.number)));
    }
    for proc in program.procs.values_mut() {
        proc.body.walk_mut(&mut |stmt| {
            let Some(graph) = stmt.as_task_graph_mut() else { return };
            let mut edges: Table<_, _> =
                graph.members().map(|it| (it.facts.number, it.facts.edges.clone())).collect();
            while let Some(first) = next_pair(graph, &machine) {
                merge(graph, first, &mut last_number);
            }
            // Parts keep their edges to one another, which merging has redirected.
            for part in
                graph.members_mut().flat_map(|task| &mut task.body.stmts).filter_map(Stmt::as_task_mut)
            {
                edges.swap_remove(&part.facts.number).into_iter().for_each(|own| part.facts.edges = own);
            }
        });
    }
    Ok(())
}

/// The position of the first of two tasks to merge.
fn next_pair(graph: &TaskGraph, machine: &Machine) -> Option<usize> {
    let tasks: Vec<&MacroTask> = graph.tasks.stmts.iter().map(Stmt::as_task).collect::<Option<_>>()?;
    let precedence = Precedence::new(tasks.iter().map(|task| &task.facts))?;
    let is_small = tasks.iter().map(|task| is_small(&task.facts, graph, machine)).collect_vec();
    let large: Set = is_small.iter().positions(|small| !small).map(|position| 1 << position).sum();
    let is_wanted = |first: usize| {
        let [earlier, later] = [first, first + 1].map(|position| &tasks[position].facts);
        let is_fused =
            precedence.orders(first, first + 1) && [first, first + 1].iter().all(|it| is_doall(tasks[*it]));
        // Output ties a task to rank 0.
        let is_tied = (earlier.prints && !later.prints && !is_small[first + 1])
            || (later.prints && !earlier.prints && !is_small[first]);
        (is_small[first] || is_small[first + 1] || is_fused) && !is_tied
    };
    let keeps_parallelism = |first: usize| {
        let before = (precedence.with_ancestors(first) | precedence.with_ancestors(first + 1)) & large;
        let is_after = |task: &usize| precedence.orders(first, *task) || precedence.orders(first + 1, *task);
        let mut after = (first..tasks.len()).filter(|task| !is_small[*task]).filter(is_after);
        // The first of the two does not come to wait for the second.
        after.all(|task| {
            before & !precedence.with_ancestors(task) & !(Set::from(task == first) << (first + 1)) == 0
        })
    };
    (0..tasks.len().saturating_sub(1)).find(|&first| match tasks[first + 1].facts.joins {
        Some(joining) => joining == Joining::Always,
        None => is_wanted(first) && keeps_parallelism(first),
    })
}

fn is_small(task: &TaskFacts, graph: &TaskGraph, machine: &Machine) -> bool {
    let leaving =
        graph.members().flat_map(|other| &other.facts.edges).filter(|edge| edge.from == task.number);
    let messages = task.edges.iter().chain(leaving).filter(|edge| edge.kind == EdgeKind::Comm);
    let communication: i128 = messages.map(|edge| machine.message(edge.bytes)).sum();
    i128::from(task.time) < communication / 1000 + i128::from(PLANNING)
}

fn is_doall(task: &MacroTask) -> bool {
    task.facts.kind == TaskKind::Doall || (task.facts.kind == TaskKind::Merged && task.facts.divisible == 100)
}

fn merge(graph: &mut TaskGraph, first: usize, last_number: &mut u32) {
    let pair = graph.tasks.stmts.drain(first..first + 2).collect_vec();
    let (at, both) = (pair[0].location, pair.iter().filter_map(Stmt::as_task).collect_vec());
    let numbers = both.iter().map(|task| task.facts.number).collect_vec();
    let all = || both.iter().map(|task| &task.facts);
    let time = all().fold(0, |sum, it| it.time.saturating_add(sum));
    let divisible: u128 = all().map(|it| u128::from(it.time) * u128::from(it.divisible)).sum();
    let number = all().find(|it| it.kind == TaskKind::Merged).map(|it| it.number).unwrap_or_else(|| {
        *last_number = last_number.saturating_add(1);
        *last_number
    });
    let facts = TaskFacts {
        number,
        kind: TaskKind::Merged,
        edges: united(all().flat_map(|it| &it.edges).filter(|edge| !numbers.contains(&edge.from)).cloned()),
        time,
        operations: all().fold(0, |sum, it| it.operations.saturating_add(sum)),
        timing: all().max_by_key(|it| it.time).map_or(Timing::Estimated, |it| it.timing),
        divisible: ((divisible + u128::from(time / 2)) / u128::from(time.max(1))) as u32,
        most_ranks: all().filter_map(|it| it.most_ranks).min(),
        on_threads: all().all(|it| it.on_threads),
        prints: all().any(|it| it.prints),
        joins: both[0].facts.joins,
        ..TaskFacts::default()
    };
    let work = sum(&both[0].work, &both[1].work);
    let parts = |mut stmt: Stmt| match stmt.as_task_mut().filter(|task| task.facts.kind == TaskKind::Merged) {
        Some(merged) => std::mem::take(&mut merged.body.stmts),
        None => vec![stmt],
    };
    let body = Block::of(pair.into_iter().flat_map(parts).collect());
    let merged = MacroTask { facts, work, private: vec![], setup: Block::default(), body };
    graph.tasks.stmts.insert(first, statement(TaskOp::Task(merged), at));
    for task in graph.members_mut().skip(first + 1) {
        let redirected = |edge: TaskEdge| TaskEdge {
            from: if numbers.contains(&edge.from) { number } else { edge.from },
            ..edge
        };
        task.facts.edges = united(std::mem::take(&mut task.facts.edges).into_iter().map(redirected));
    }
}

/// One edge for each task that these come from.
fn united(edges: impl Iterator<Item = TaskEdge>) -> Vec<TaskEdge> {
    let mut united: Table<u32, TaskEdge> = Table::default();
    for edge in edges {
        let known =
            united.entry(edge.from).or_insert_with(|| TaskEdge { from: edge.from, ..TaskEdge::default() });
        if edge.kind > known.kind {
            *known = edge;
        } else if edge.kind == known.kind && !edge.data.iter().all(|name| known.data.contains(name)) {
            known.bytes = known.bytes.saturating_add(edge.bytes);
            known.data = known.data.drain(..).chain(edge.data).unique().collect();
        }
    }
    united.into_values().collect()
}

/// Like each estimate, the sum leaves out constants beside sizes.
fn sum(left: &Expr, right: &Expr) -> Expr {
    const NEGLIGIBLE: i64 = 1000;
    match (constant(left), constant(right)) {
        (Some(left), Some(right)) => Expr::int(left.saturating_add(right)),
        (Some(..NEGLIGIBLE), None) => right.clone(),
        (None, Some(..NEGLIGIBLE)) => left.clone(),
        _ => Expr::binary(BinaryOp::Add, widened(left.clone()), right.clone()),
    }
}
