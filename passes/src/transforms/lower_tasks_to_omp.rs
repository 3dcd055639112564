//! Turns the graphs that were made for threads into OpenMP tasks with `depend` clauses.
//!
//! Each task with successors has a token, a variable that stands for all that it touches.
//!
//! ```text
//! task 1: a = f(n)               omp.parallel if(large enough), omp.single
//! task 2: b = g(n)         =>      omp.task depend(out: t1): a = f(n)
//! task 3, after 1: h(a)            omp.task: b = g(n)
//!                                  omp.task depend(in: t1): h(a)
//! ```
//!
//! A loop inside a task then has one thread. Where divided loops would do better, the team has one thread instead,
//! which leaves the others to them.

use crate::edits::Edits;
use crate::tasks::{has_graphs, is_forced, is_large_enough, rewrite_graphs, statement, unwrapped};
use crate::threads::usage::{Usage, can_be_copied};
use crate::threads::{list, standard_call};
use crate::{Options, Pass, make};
use pcc_dialects::ir::*;

pub const PASS: Pass = Pass {
    name: "lower-tasks-to-omp",
    summary: "Replaces the task graphs of threads by OpenMP tasks with `depend` clauses.",
    options: &[],
    run,
};

fn run(program: &mut Program, _: &Options) -> Result<(), SourceError> {
    if !has_graphs(program) {
        return Ok(());
    }
    let mut edits = Edits::default();
    for position in 0..program.procs.len() {
        let mut body = std::mem::take(&mut program.procs[position].body);
        let proc = &program.procs[position];
        // Only a graph at the top of the main program is sure to run once.
        let once: Vec<_> = body.stmts.iter().filter(|_| proc.flags.main).map(|stmt| stmt.location).collect();
        rewrite_graphs(&mut body, &mut |graph, at| {
            if !graph.tasks.stmts.iter().all(|stmt| stmt.as_task().is_some_and(|task| task.facts.on_threads))
            {
                return vec![statement(TaskOp::Graph(graph), at)];
            }
            let is_copied = !once.contains(&at)
                && graph.members().flat_map(|task| &task.body.stmts).all(|stmt| can_be_copied(program, stmt));
            let tasks =
                graph.tasks.stmts.iter().filter_map(|stmt| task(program, proc, &graph, stmt, &mut edits));
            let single = make::omp(Construct::Single, vec![], tasks.collect(), at);
            let team = |clauses| vec![make::omp(Construct::Parallel, clauses, vec![single], at)];
            match (worth(&graph), is_copied) {
                (Some(worth), true) => vec![make::branch(worth, team(vec![]), copy(graph), at)],
                (worth, _) => team(Vec::from_iter(worth.map(Clause::Worth))),
            }
        });
        program.procs[position].body = body;
    }
    edits.apply(program);
    Ok(())
}

fn task(program: &Program, proc: &Proc, graph: &TaskGraph, stmt: &Stmt, edits: &mut Edits) -> Option<Stmt> {
    let MacroTask { facts, private, body, .. } = stmt.as_task()?;
    let mut token =
        |flow, number: u32| Clause::Depend(flow, edits.variable(proc, &format!("task{number}"), &Type::I32));
    let mut clauses: Vec<_> = facts.edges.iter().map(|edge| token(Flow::In, edge.from)).collect();
    if graph.members().flat_map(|other| &other.facts.edges).any(|edge| edge.from == facts.number) {
        clauses.push(token(Flow::Out, facts.number));
    }
    let named = Usage::of(program, &body.stmts);
    list(&mut clauses, Sharing::Private, named.free().filter(|var| private.contains(var)));
    // Fortran would make the index of a loop private, though it may be read later.
    let mut indices = vec![];
    body.walk(&mut |inner| match &inner.kind {
        StmtKind::For(counted) => indices.push(counted.index),
        StmtKind::Io(io) => indices.extend(io.loop_indices()),
        _ => {}
    });
    let is_shared = |var: &VarId| {
        let VarFlags { generated, per_thread, .. } = program[*var].flags;
        proc.language.is_fortran() && !private.contains(var) && !generated && !per_thread
    };
    list(&mut clauses, Sharing::Shared, named.free().filter(|var| indices.contains(var)).filter(is_shared));
    Some(make::omp(Construct::Task, clauses, unwrapped(body.stmts.clone()), stmt.location))
}

fn worth(graph: &TaskGraph) -> Option<Expr> {
    let most_threads = graph.schedule.as_ref().and_then(|it| it.most_threads).filter(|_| !is_forced(graph));
    let are_few = |most: u32| {
        make::test(BinaryOp::Le, standard_call("omp_get_max_threads", [], Type::I32), Expr::int(most.into()))
    };
    make::joined(BinaryOp::And, is_large_enough(graph).into_iter().chain(most_threads.map(are_few)))
}

/// The statements once more, for when they are too short for even a team of one.
fn copy(graph: TaskGraph) -> Vec<Stmt> {
    let mut copy = Block::of(unwrapped(graph.tasks.stmts));
    copy.walk_mut(&mut |stmt| stmt.loop_facts_mut().into_iter().for_each(|facts| facts.implied = true));
    copy.stmts
}
