//! Turns a program into a serial one that times its tasks, and writes the profile that `time-tasks` reads.
//!
//! ```text
//!                              pcc_work1 = 54 * n
//! task 1: call f(n)      =>    call pcc_start_clock()
//!                              call f(n)
//!                              call pcc_stop_clock("plant.f90:12:3", pcc_work1)
//! ```
//!
//! A merged task is timed as a whole, and so is each of its parts.

use crate::edits::Edits;
use crate::make::runtime_statement as call;
use crate::tasks::{declarations, profile, rewrite_graphs};
use crate::{Options, Pass, PassOption, make};
use pcc_dialects::ir::*;

const OUTPUT: PassOption =
    PassOption { name: "output", summary: "the file that the program writes", values: &[] };

pub const PASS: Pass = Pass {
    name: "instrument-tasks",
    summary: "Replaces task graphs by their statements, with clocks around each task.",
    options: &[OUTPUT],
    run,
};

fn run(program: &mut Program, options: &Options) -> Result<(), SourceError> {
    let (heading, mut edits) = (profile::heading(program), Edits::default());
    let path = Some(options.path(&OUTPUT)).filter(|path| !path.is_empty());
    let Program { procs, vars, .. } = &mut *program;
    for proc in procs.values_mut() {
        let mut body = std::mem::take(&mut proc.body);
        rewrite_graphs(&mut body, &mut |mut graph, at| {
            let mut stmts = declarations::hoist(&mut graph.tasks, vars, at);
            let timed = timed(graph.tasks.stmts, &mut |task: &MacroTask| {
                let work = edits.variable(proc, &format!("work{}", task.facts.number), &Type::I64);
                stmts.push(make::assign(work.clone(), task.work.clone(), at));
                work.load()
            });
            [stmts, timed].concat()
        });
        if proc.flags.main {
            let start = [text(path.as_deref().unwrap_or(crate::pipelines::TASK_PROFILE)), text(&heading)];
            let calls = [call("start_alone", [], proc.location), call("time_tasks", start, proc.location)];
            body.stmts.splice(..0, calls);
        }
        proc.body = body;
    }
    edits.apply(program);
    Ok(())
}

/// `saved_work` keeps a task's estimate from the start of its graph.
fn timed(stmts: Vec<Stmt>, saved_work: &mut dyn FnMut(&MacroTask) -> Expr) -> Vec<Stmt> {
    let time = |mut stmt: Stmt| {
        let at = stmt.location;
        let Some(task) = stmt.as_task_mut() else { return vec![stmt] };
        let stop = call("stop_clock", [text(&profile::key(task, at)), Operand::Value(saved_work(task))], at);
        let body = timed(std::mem::take(&mut task.body.stmts), saved_work);
        [vec![call("start_clock", [], at)], body, vec![stop]].concat()
    };
    stmts.into_iter().flat_map(time).collect()
}

fn text(text: &str) -> Operand {
    Operand::Value(Expr::new(ExprKind::Str(text.into()), Type::Character { bytes: None }))
}
