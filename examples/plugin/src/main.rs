//! pcc with one more pass, which deletes the loops whose results nothing reads.

use pcc::ir::{LoopClass, Program, SourceError};
use pcc::passes::{Options, Pass, analysis::Analysis, edits::Edits};

const PASS: Pass = Pass {
    name: "delete-dead-loops",
    summary: "Deletes the loops whose results nothing reads.",
    options: &[],
    run,
};

fn run(program: &mut Program, _: &Options) -> Result<(), SourceError> {
    let (an, mut edits) = (Analysis::new(program)?, Edits::default());
    for proc in program.procs.values() {
        for stmt in proc.body.stmts.iter().filter(|stmt| stmt.loop_facts().is_some()) {
            // A parallel loop is counted, and does nothing but compute.
            let verdict = an.judge(proc, stmt).verdict;
            let only_computes = verdict.class == LoopClass::Parallel && verdict.conditions.is_empty();
            let written = an.touches(stmt).writes.keys().copied().collect();
            if only_computes && !an.is_live_after(proc, stmt, &written) {
                edits.replace(stmt, |_| vec![]);
            }
        }
    }
    drop(an);
    edits.apply(program);
    Ok(())
}

fn main() -> std::process::ExitCode {
    pcc::main_with(&[PASS])
}
