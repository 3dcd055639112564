//! The two classic baselines, in which rank 0 holds all data between loops.
//!
//! | `distribution` | Before each partition | After it |
//! |---|---|---|
//! | `per-loop` | each rank is sent the sections that its block touches | rank 0 gathers what was written |
//! | `replicated` | each rank is sent all that the whole loop touches | the same |
//!
//! Arrays that no partition writes stay replicated, so neither baseline pays for them.

use crate::analysis::{Site, site};
use crate::distribution::as_partition;
use crate::edits::Edits;
use crate::{Options, Pass, PassOption, make};
use pcc_dialects::ir::*;
use rustc_hash::FxHashSet;

const DISTRIBUTION: PassOption = PassOption {
    name: "distribution",
    summary: "whether a loop's data is scattered or broadcast",
    values: &["per-loop", "replicated"],
};

const MESSAGES: PassOption = PassOption {
    name: "messages",
    summary: "whether the arrays for one rank travel together",
    values: &["packed", "separate"],
};

const LOOPS: PassOption = PassOption {
    name: "loops",
    summary: "whether data also returns between consecutive loops",
    values: &["apart", "fused"],
};

pub const PASS: Pass = Pass {
    name: "centralize-data",
    summary: "Returns all data to rank 0 after each partition, as compilers without a unified distribution do.",
    options: &[DISTRIBUTION, MESSAGES, LOOPS],
    run,
};

fn run(program: &mut Program, options: &Options) -> Result<(), SourceError> {
    let mut edits = Edits::default();
    for proc in program.procs.values() {
        let mut followed = FxHashSet::default();
        if options.get(&LOOPS) == "fused" {
            followed.extend(followed_by_partitions(&proc.body));
            proc.body.walk(&mut |stmt| {
                followed.extend(stmt.blocks().into_iter().flat_map(followed_by_partitions))
            });
        }
        proc.body.walk(&mut |stmt| {
            let starts = matches!(&stmt.kind, StmtKind::Mpi(op) if matches!(**op, MpiOp::Init { .. }));
            if starts && options.get(&MESSAGES) == "separate" {
                edits.after(stmt, [make::runtime_statement("unpacked", [], stmt.location)]);
            }
            let Some(partition) = as_partition(stmt) else { return };
            if options.get(&DISTRIBUTION) == "replicated" && partition.order != Order::Owner {
                edits.at_start(&partition.setup, [make::mpi(MpiOp::Broadcast, stmt.location)]);
            }
            edits.after(
                stmt,
                (!followed.contains(&site(stmt))).then(|| make::mpi(MpiOp::Recall, stmt.location)),
            );
        });
    }
    edits.apply(program);
    Ok(())
}

fn followed_by_partitions(block: &Block) -> impl Iterator<Item = Site> {
    block.stmts.windows(2).filter(|pair| as_partition(&pair[1]).is_some()).map(|pair| site(&pair[0]))
}
