//! Gives each loop its verdict: parallel, pipeline or serial.
//!
//! The verdict lists the dependences that the loop carries, the variables that are private or reductions,
//! the tests that are left to run time, and, for a serial loop, what blocks it. It does not depend on the
//! target, and the code is not changed. A directive that the analysis refutes is an error.
//!
//! ```text
//! do i = 2, n                 class = "serial"
//!   a(i) = a(i-1) + b(i)      dependences = [{kind = "flow", on = "a", vector = "(1)"}]
//! ```

use crate::analysis::Analysis;
use crate::edits::Edits;
use crate::{Options, Pass};
use pcc_dialects::ir::{Program, Reason, SourceError};

pub const PASS: Pass = Pass {
    name: "analyze-dependences",
    summary: "Finds each loop's dependences, private variables and reductions, and gives its verdict.",
    options: &[],
    run,
};

fn run(program: &mut Program, _: &Options) -> Result<(), SourceError> {
    let (an, mut edits) = (Analysis::new(program)?, Edits::default());
    an.check_declared_effects()?;
    let mut refuted = None;
    for proc in an.calls.bottom_up().flatten() {
        proc.body.walk(&mut |stmt| {
            if stmt.loop_facts().is_some() {
                let verdict = an.judge(proc, stmt).verdict;
                let refutation = verdict.blockers.iter().find(|it| it.code == "false-directive");
                refuted = refuted.take().or_else(|| refutation.cloned());
                edits.note(stmt, |facts| facts.verdict = Some(verdict));
            }
        });
    }
    if let Some(Reason { at: Some(at), message, .. }) = refuted {
        return Err(program.error_at(at, message));
    }
    drop(an);
    edits.apply(program);
    Ok(())
}
