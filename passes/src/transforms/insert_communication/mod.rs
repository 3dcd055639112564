//! Adds all that an SPMD program needs around its partitions.
//!
//! The invariant is that every value which replicated code reads is the same on all ranks. So this pass
//!
//! - starts MPI, or lets rank 0 run alone where ranks could not be kept in step;
//! - puts a `dist.need` before replicated code that reads distributed data (`needs`);
//! - runs I/O on rank 0, and broadcasts what it reads (`io`);
//! - tells the runtime about distributed storage that is not on the heap (`storage`);
//! - names each transfer that the distribution implies: its kind, dimension, direction and width (`transfers`).
//!
//! Replicated code writes without notice: every rank stores the same value, so whoever held it still does.

mod io;
mod needs;
mod storage;
mod transfers;

use crate::analysis::Analysis;
use crate::analysis::reasons::Why;
use crate::distribution::{Families, Openness, reachable, reason_to_run_alone};
use crate::edits::Edits;
use crate::{Options, Pass, make};
use pcc_dialects::ir::*;

pub const PASS: Pass = Pass {
    name: "insert-communication",
    summary: "Inserts the transfers that partitions and replicated code need, and moves I/O to rank 0.",
    options: &[],
    run,
};

fn run(program: &mut Program, _: &Options) -> Result<(), SourceError> {
    let (an, mut edits) = (Analysis::new(program)?, Edits::default());
    let families = Families::of_program(&an);
    let openness = Openness::new(&an);
    let main = program.main();
    let idle =
        main.filter(|main| !openness.is_open(main.id)).map(|main| Why::NothingToDivide.at(main.location));
    let alone = reason_to_run_alone(&an)?.or(idle);
    if let Some(main) = main {
        edits.at_start(&main.body, [make::mpi(MpiOp::Init { alone: alone.clone() }, main.location)]);
    }
    if alone.is_none() {
        let procs = reachable(&an);
        storage::register(&an, &procs, &families, &openness, &mut edits);
        let serving = needs::insert(&an, &procs, &families, &openness, &mut edits);
        io::move_to_root(&an, &procs, &families, &serving, &mut edits);
    }
    drop(an);
    edits.apply(program);
    transfers::name_all(program)
}
