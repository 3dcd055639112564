//! Schedules each graph, from the innermost outward, and dissolves those that do not pay.
//!
//! Callees come before their callers, and a graph before the task that it lies in. What an inner graph can run
//! side by side counts as divisible work of that task, which then asks for more ranks.
//!
//! The schedule is a prediction, for guessed sizes and the machine's rank count. The runtime makes the real one
//! with the same scheduler, and runs the tasks in step after all where that is faster.

use crate::analysis::reasons::Why;
use crate::tasks::precedence::predecessors;
use crate::tasks::shapes::Shapes;
use crate::tasks::{declarations, has_graphs, rewrite_graphs, statement, unwrapped};
use crate::{Options, Pass, PassOption};
use itertools::Itertools;
use pcc_cost::Machine;
use pcc_cost::schedule::{GROUPING, Job, PLANNING, is_clear_gain, schedule, time_in_step};
use pcc_dialects::ir::*;

const KEEP: PassOption = PassOption {
    name: "keep",
    summary: "which graphs stay: those that pay, all with their tasks forced apart, or all only to be shown",
    values: &["profitable", "forced", "shown"],
};

pub const PASS: Pass = Pass {
    name: "schedule-tasks",
    summary: "Gives each task its ranks and its turn, and dissolves the graphs that would not be faster.",
    options: &[KEEP],
    run,
};

/// The thread counts for which it is found out whether tasks beat divided loops.
const TEAMS: [usize; 8] = [2, 3, 4, 6, 8, 16, 64, 1024];

fn run(program: &mut Program, options: &Options) -> Result<(), SourceError> {
    if !has_graphs(program) {
        return Ok(());
    }
    let (machine, keep, mut shapes) =
        (crate::machine::of(program)?, options.get(&KEEP), Shapes::new(program));
    let Program { procs, vars, task_refusals, .. } = program;
    for id in shapes.bottom_up.clone() {
        rewrite_graphs(&mut procs[&id].body, &mut |mut graph, at| {
            for MacroTask { facts, body, .. } in graph.members_mut() {
                let shape = shapes.of_all(&body.stmts);
                (facts.divisible, facts.most_ranks) =
                    (shape.divisible_percent(), facts.most_ranks.or(shape.most_ranks()));
            }
            let pays = book(&mut graph, &machine, keep == "forced");
            if keep == "shown" {
                if !pays {
                    graph.schedule = None;
                    graph.members_mut().for_each(|task| task.facts.slot = None);
                }
                return vec![statement(TaskOp::Graph(graph), at)];
            }
            if (keep == "profitable" && !pays) || graph.members().any(|task| task.facts.pinned.is_some()) {
                task_refusals.push(Why::TasksDoNotPay.at(at));
                return unwrapped(graph.tasks.stmts);
            }
            let mut stmts = declarations::hoist(&mut graph.tasks, vars, at);
            graph.members_mut().for_each(flatten);
            stmts.push(statement(TaskOp::Graph(graph), at));
            stmts
        });
        shapes.update(&procs[&id]);
    }
    Ok(())
}

/// Fills in the schedule, and says whether it beats running in step on the machine's ranks or on two.
fn book(graph: &mut TaskGraph, machine: &Machine, forced: bool) -> bool {
    let jobs = jobs(graph, machine);
    let planning = PLANNING * jobs.len() as u64;
    // An OpenMP task has one thread.
    let on_threads = graph.members().all(|task| task.facts.on_threads);
    let narrowed =
        |job: &Job| Job { most_ranks: if on_threads { Some(1) } else { job.most_ranks }, ..job.clone() };
    let apart = jobs.iter().map(narrowed).collect_vec();
    let gains =
        |ranks: &usize| is_clear_gain(schedule(&apart, *ranks).time + planning, time_in_step(&jobs, *ranks));
    let planned = machine.ranks.clamp(1, 1 << 16) as usize;
    let paying = [planned, 2].into_iter().find(gains);
    let ranks = paying.unwrap_or(planned);
    let booked = schedule(&apart, ranks);
    for (task, booking) in graph.members_mut().zip(booked.bookings) {
        let (first_rank, ranks) = (booking.first_rank as u32, booking.ranks as u32);
        task.facts.slot = Some(TaskSlot { first_rank, ranks, start: booking.start, finish: booking.finish });
    }
    let winning = if on_threads { TEAMS.into_iter().take_while(gains).collect_vec() } else { TEAMS.into() };
    graph.schedule = Some(TaskSchedule {
        ranks: ranks as u32,
        time: booked.time,
        time_in_step: time_in_step(&jobs, ranks),
        most_threads: (winning != TEAMS).then(|| winning.last().map_or(ranks, |threads| *threads) as u32),
        forced,
    });
    paying.is_some()
}

fn jobs(graph: &TaskGraph, machine: &Machine) -> Vec<Job> {
    let facts = graph.members().map(|task| &task.facts);
    let delay = |edge: &TaskEdge| match edge.kind {
        EdgeKind::Comm => (machine.message(edge.bytes) / 1000).min(1 << 50) as u64,
        EdgeKind::Barrier => 0,
    };
    let job = |(task, earlier): (&TaskFacts, Vec<(usize, &TaskEdge)>)| Job {
        grouping: GROUPING,
        most_ranks: task.most_ranks.map(|ranks| ranks as usize),
        on_root: task.prints,
        after: earlier.into_iter().map(|(from, edge)| (from, delay(edge))).collect(),
        ..Job::new(task.time, task.divisible.into())
    };
    facts.clone().zip(predecessors(facts)).map(job).collect()
}

/// Leaves a merged task with its statements alone. Only what is scratch in each part that names it stays private.
fn flatten(task: &mut MacroTask) {
    let parts = task.body.stmts.iter().filter_map(Stmt::as_task).collect_vec();
    let is_shared_in = |part: &&MacroTask, var: &VarId| {
        let mut is_named = false;
        part.body.walk(&mut |stmt| {
            is_named |= matches!(&stmt.kind, StmtKind::For(it) if it.index == *var)
                || matches!(stmt.kind, StmtKind::Opaque(_));
            stmt.walk_nodes(&mut |node| {
                is_named |= match node {
                    Node::Place(place) => place.as_var() == Some(*var),
                    Node::Expr(expr) => matches!(expr.kind, ExprKind::Opaque(_)),
                }
            });
        });
        is_named && !part.private.contains(var)
    };
    let private = parts.iter().flat_map(|part| &part.private).unique();
    let private =
        private.filter(|var| !parts.iter().any(|part| is_shared_in(part, var))).copied().collect_vec();
    task.private.extend(private);
    task.body.stmts = unwrapped(std::mem::take(&mut task.body.stmts));
}
