//! Lets each rank read or write its own part of a distributed array, where the file holds the array's bytes.
//!
//! ```text
//!                                  do k = 1, n: item a(:, :, k); end record
//! do k = 1, n                      multi_io write u -> done
//!   write (u) a(:, :, k)     =>    if (.not. done) then
//! end do                             <the loop as it was>
//!                                  end if
//! ```
//!
//! A *transfer* is a Fortran unformatted READ or WRITE, a C `fread` or `fwrite`, or a nest of loops around nothing
//! else. Its *listing* is the same nest with each item named instead of moved. Whether the ranks can share the
//! work depends on the file and the sizes, so the original stays, and later passes move it to rank 0 as usual.

mod listing;
mod streams;
mod units;

use crate::analysis::Analysis;
use crate::distribution::Families;
use crate::edits::Edits;
use crate::{Options, Pass, make};
use listing::Plan;
use pcc_dialects::ir::*;

pub const PASS: Pass = Pass {
    name: "divide-io",
    summary: "Lets each rank move its own part of large binary reads and writes of distributed arrays.",
    options: &[],
    run,
};

fn run(program: &mut Program, _: &Options) -> Result<(), SourceError> {
    let has_transfer = |proc: &&Proc| {
        !proc.flags.frozen && proc.body.any(&mut |it| units::is_unformatted(it) || streams::is_mentioned(it))
    };
    let procs: Vec<_> = program.procs.values().filter(has_transfer).collect();
    if procs.is_empty() {
        return Ok(());
    }
    let (an, mut edits) = (Analysis::new(program)?, Edits::default());
    let families = Families::of_program(&an);
    for proc in procs {
        divide_in(&an, &families, proc, &proc.body, &mut edits);
    }
    drop(an);
    edits.apply(program);
    Ok(())
}

fn divide_in<'p>(
    an: &Analysis<'p>,
    families: &Families,
    proc: &'p Proc,
    block: &'p Block,
    edits: &mut Edits,
) {
    for stmt in &block.stmts {
        let plan = listing::plan(an, families, proc, stmt);
        let is_transfer = plan.as_ref().is_some_and(|plan| plan.hoisted.is_none());
        if let Some(plan) = plan {
            rewrite(proc, stmt, plan, edits);
        }
        // Inside the other constructs, ranks may be alone or text may be shared.
        let is_plain = matches!(
            stmt.kind,
            StmtKind::If { .. }
                | StmtKind::For(_)
                | StmtKind::While(_)
                | StmtKind::Switch(_)
                | StmtKind::Scope(_)
        );
        if is_plain && !is_transfer {
            stmt.blocks().into_iter().for_each(|inner| divide_in(an, families, proc, inner, edits));
        }
    }
}

fn rewrite(proc: &Proc, stmt: &Stmt, plan: Plan, edits: &mut Edits) {
    let Plan { listing, reads, families, file, position, mut on_success, hoisted } = plan;
    let at = stmt.location;
    let done =
        edits.variable(proc, "done", &if proc.language.is_fortran() { Type::LOGICAL } else { Type::I32 });
    let attempt =
        make::mpi(MpiOp::MultiIo(MultiIo { reads, families, done: done.clone(), file, position }), at);
    let result = hoisted.map(|(call, count)| {
        let result = edits.variable(proc, "count", &call.ty);
        on_success.push(make::assign(result.clone(), count, at));
        result
    });
    edits.replace(stmt, move |mut stmt| {
        let (fallback, rest) = match result {
            Some(result) => {
                (make::assign(result.clone(), streams::take_call(&mut stmt, result.load()), at), Some(stmt))
            }
            None => (stmt, None),
        };
        let choice = if on_success.is_empty() {
            let failed = Expr::new(ExprKind::Unary(UnaryOp::Not, Box::new(done.clone().load())), done.ty);
            make::branch(failed, vec![fallback], vec![], at)
        } else {
            make::branch(done.load(), on_success, vec![fallback], at)
        };
        listing.into_iter().chain([attempt, choice]).chain(rest).collect()
    });
}
