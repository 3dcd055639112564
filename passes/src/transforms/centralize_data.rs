//! The two classic baselines, in which rank 0 holds all data between loops.
//!
//! | `distribution` | Before each partition | After it |
//! |---|---|---|
//! | `per-loop` | each rank is sent the sections that its block touches | rank 0 gathers what was written |
//! | `replicated` | each rank is sent all that the whole loop touches | the same |
//!
//! Arrays that no partition writes stay replicated, so neither baseline pays for them.

use crate::distribution::as_partition;
use crate::edits::Edits;
use crate::{Options, Pass, PassOption, make};
use pcc_dialects::ir::*;

const DISTRIBUTION: PassOption = PassOption {
    name: "distribution",
    summary: "whether a loop's data is scattered or broadcast",
    values: &["per-loop", "replicated"],
};

pub const PASS: Pass = Pass {
    name: "centralize-data",
    summary: "Returns all data to rank 0 after each partition, as compilers without a unified distribution do.",
    options: &[DISTRIBUTION],
    run,
};

fn run(program: &mut Program, options: &Options) -> Result<(), SourceError> {
    let mut edits = Edits::default();
    for proc in program.procs.values() {
        proc.body.walk(&mut |stmt| {
            let Some(partition) = as_partition(stmt) else { return };
            if options.get(&DISTRIBUTION) == "replicated" && partition.order != Order::Owner {
                edits.at_start(&partition.setup, [make::mpi(MpiOp::Broadcast, stmt.location)]);
            }
            edits.after(stmt, [make::mpi(MpiOp::Recall, stmt.location)]);
        });
    }
    edits.apply(program);
    Ok(())
}
