//! Works out at compile time what the runtime's directory would hold, so that plain MPI calls can do the transfers.
//!
//! An array is a row of *planes* along its outermost dimension. Each plane lies at a *cell*, and a set of *blocks*
//! gives each cell an owner for the whole run. One invariant replaces the directory: **the owner of a plane always
//! holds a valid copy of it.** A loop therefore writes only its own planes, or sends them back, and any read can
//! be served by the owners. Which other copies are valid matters only for leaving transfers out.
//!
//! ```text
//! dist.partition                 dist.partition
//!   u: read i-1          =>        u: read i-1; rhs: overwrite i
//!   rhs: overwrite i               mpi.resolved blocks 1; mpi.planes halo u -1 .. -1
//! ```
//!
//! 1. `regions` and `world` accept the operations and library calls that plain code can do.
//! 2. `trace` follows the program from its start, with `values`, and notes each region's sizes and subscripts.
//! 3. `forms` says how each section lies in its planes, and `alignment` lays planes and iterations on cells.
//! 4. `freshness` finds the reads whose data may be out of date.
//! 5. `annotate` adds the transfers, with `storage` for where arrays start and end.
//!
//! Each step may find `obstacles`, which leave an array to the runtime with all that shares a loop with it. So
//! does `speed`, where the runtime would do better.

mod alignment;
mod annotate;
mod forms;
mod freshness;
mod obstacles;
pub mod regions;
mod speed;
mod storage;
mod trace;
mod values;
pub mod world;

use crate::analysis::Analysis;
use crate::distribution::{as_mpi, reachable};
use crate::edits::Edits;
use crate::fusion::joined;
use crate::{Options, Pass, PassOption, make};
use obstacles::Obstacles;
use pcc_dialects::ir::*;

pub use annotate::ALL_PLANES;

const WHEN: PassOption = PassOption {
    name: "when",
    summary: "Resolve where the runtime would be no faster, or wherever it is possible.",
    values: &["profitable", "possible"],
};

pub const PASS: Pass = Pass {
    name: "resolve-communication",
    summary: "Finds the transfers that are known at compile time, for plain MPI calls to do without the runtime.",
    options: &[WHEN],
    run,
};

fn run(program: &mut Program, options: &Options) -> Result<(), SourceError> {
    let is_unresolved = |stmt: &&Stmt| match as_mpi(stmt) {
        Some(MpiOp::Init { .. }) => Some(true),
        Some(MpiOp::Direct(_)) => Some(false),
        _ => None,
    };
    let starts = |main: &&Proc| main.body.stmts.iter().rev().find_map(|it| is_unresolved(&it)) == Some(true);
    let Some(main) = program.main().filter(starts) else { return Ok(()) };
    let an = Analysis::new(program)?;
    let procs = reachable(&an);
    let is_weighed = options.get(&WHEN) == "profitable";
    let (obstacles, mut edits) = resolve(&an, main, &procs, is_weighed, Joins::LeftOut);
    let has_joins = procs.iter().any(|proc| proc.body.any(&mut |stmt| joined(stmt).is_some()));
    if has_joins && obstacles.is_empty() {
        let (further, with_joins) = resolve(&an, main, &procs, is_weighed, Joins::Taken);
        edits = if further.is_empty() { with_joins } else { edits };
    }
    let resolution = DirectOp::Resolution { obstacles };
    if let Some(init) = main.body.stmts.iter().find(|it| is_unresolved(it).is_some()) {
        edits.after(init, [direct(resolution, main.location)]);
    }
    drop(an);
    edits.apply(program);
    Ok(())
}

/// Whether joined partitions count. They are only a faster version, so they must keep nothing on the runtime.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Joins {
    Taken,
    LeftOut,
}

/// What needs the runtime, and the edits that resolve all else.
fn resolve<'p>(
    an: &Analysis<'p>,
    main: &'p Proc,
    procs: &[&'p Proc],
    is_weighed: bool,
    joins: Joins,
) -> (Vec<Reason>, Edits) {
    let (mut obstacles, mut edits) = (Obstacles::default(), Edits::default());
    world::check(an, main, procs, joins, &mut obstacles);
    let regions = regions::survey(an, procs, joins, &mut obstacles);
    if let Some(trace) = trace::follow(an, main, &regions, joins, &mut obstacles) {
        let forms = forms::classify(an, &regions, &trace, &mut obstacles);
        let alignment = alignment::align(&regions, &forms);
        let demands = freshness::demands(&regions, &trace, &forms, &alignment);
        let plan = Plan {
            regions: &regions,
            trace: &trace,
            forms: &forms,
            alignment: &alignment,
            demands: &demands,
        };
        if is_weighed {
            speed::object(an.program, plan, &mut obstacles);
        }
        annotate::annotate(an, procs, plan, &mut obstacles, &mut edits);
    }
    (obstacles.reasons(), edits)
}

/// All that is known about the regions. `forms` and `demands` have an entry for each use of each region.
#[derive(Clone, Copy)]
struct Plan<'a, 'p> {
    regions: &'a [regions::Region<'p>],
    trace: &'a trace::Trace,
    forms: &'a [Vec<forms::Form>],
    alignment: &'a alignment::Alignment,
    demands: &'a [Vec<freshness::Demand>],
}

fn direct(op: DirectOp, at: Location) -> Stmt {
    make::mpi(MpiOp::Direct(op), at)
}
