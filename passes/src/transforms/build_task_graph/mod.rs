//! Makes graphs of macro tasks from runs of statements, at every depth of every procedure.
//!
//! A statement is a BASIC, LOOP, SELECT or FUNC task, and those inside it make graphs of their own. An edge is
//! COMM for a flow dependence, and BARRIER for an anti or output dependence. A statement that all ranks must
//! run in step, such as input, is *pinned*, and ends a graph.
//!
//! ```text
//! a = f(n)              task.graph
//! b = g(n)        =>      1 FUNC f;  2 FUNC g
//! c = a + b               3 BASIC, after 1 (COMM a) and 2 (COMM b)
//! ```
//!
//! By default only *promising* graphs are made: those with two long tasks that need no order, of which one has
//! work that no loop can divide. A program with no such statements is not even analysed.

mod edges;
mod finder;
mod hosts;

use crate::analysis::Analysis;
use crate::distribution::reason_to_run_alone;
use crate::edits::Edits;
use crate::tasks::annotations::Annotations;
use crate::tasks::shapes::Shapes;
use crate::tasks::{has_graphs, statement};
use crate::threads::{Planner, thread_state};
use crate::{Options, Pass, PassOption};
use finder::{Finder, Found};
use hosts::Scout;
use pcc_dialects::ir::*;
use std::cell::RefCell;
use std::rc::Rc;

const GRAPHS: PassOption = PassOption {
    name: "graphs",
    summary: "which graphs to make: those that may pay, those that can run, or one for every statement",
    values: &["promising", "legal", "all"],
};

const MEMORY: PassOption = PassOption {
    name: "memory",
    summary: "whether tasks run on ranks, or on threads that share their scratch variables",
    values: &["distributed", "shared"],
};

pub const PASS: Pass = Pass {
    name: "build-task-graph",
    summary: "Groups statements into graphs of macro tasks, with an edge for each dependence.",
    options: &[GRAPHS, MEMORY],
    run,
};

#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Promising,
    Legal,
    All,
}

fn run(program: &mut Program, options: &Options) -> Result<(), SourceError> {
    let wanted = match options.get(&GRAPHS) {
        "promising" => Wanted::Promising,
        "legal" => Wanted::Legal,
        _ => Wanted::All,
    };
    let (shapes, annotations) = (Shapes::new(program), Annotations::new(program));
    let machine = crate::machine::of(program)?;
    let scout = Scout { program, shapes: &shapes, annotations: &annotations, machine, wanted };
    let hosts = scout.hosts();
    if hosts.is_empty() || has_graphs(program) {
        return Ok(());
    }
    let (an, mut edits) = (Analysis::new(program)?, Edits::default());
    let is_shared = options.get(&MEMORY) == "shared";
    let obstacle = if is_shared { thread_state(&an) } else { reason_to_run_alone(&an)? };
    if obstacle.is_some() && wanted != Wanted::All {
        return Ok(());
    }
    let threads = is_shared.then(|| Planner::new(&an, false));
    let mut finder = Finder { an: &an, scout: &scout, threads, found: vec![], refusals: vec![], numbered: 0 };
    hosts.iter().for_each(|host| finder.search(host));
    let Finder { found, refusals, threads, .. } = finder;
    drop(threads);
    found.into_iter().for_each(|graph| wrap(graph, &mut edits));
    drop(an);
    edits.apply(program);
    program.task_refusals.extend(refusals);
    Ok(())
}

/// Makes each statement a task, and puts them all where the last one stood.
fn wrap(Found { stmts, tasks }: Found, edits: &mut Edits) {
    let (wrapped, start, count) = (Rc::new(RefCell::new(vec![])), stmts[0].location, stmts.len());
    for (stmt, task) in stmts.iter().zip(tasks) {
        let wrapped = wrapped.clone();
        edits.replace(stmt, move |stmt| {
            let at = stmt.location;
            wrapped
                .borrow_mut()
                .push(statement(TaskOp::Task(MacroTask { body: Block::of(vec![stmt]), ..task }), at));
            if wrapped.borrow().len() < count {
                return vec![];
            }
            vec![statement(
                TaskOp::Graph(TaskGraph { tasks: Block::of(wrapped.take()), schedule: None }),
                start,
            )]
        });
    }
}
