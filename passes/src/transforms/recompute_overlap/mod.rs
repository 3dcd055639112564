//! Lets ranks divide a sweep that works through private line buffers, along the lines themselves.
//!
//! ```text
//! do k                                   do k; do cell = 1, n; lo = cell; hi = cell
//!   do j = 1, n                            do j = max(1, lo-1), min(n, hi+1)
//!     flux(j) = f(u(j,k))         =>         flux(j) = f(u(j,k))
//!   do j = 2, n-1                          do j = max(2, lo), min(n-1, hi)
//!     r(j,k) = flux(j+1) - flux(j-1)         r(j,k) = flux(j+1) - flux(j-1)
//! ```
//!
//! Each block computes for itself the few buffer elements that it shares with its neighbours, so only a halo of
//! `u` travels, and no array is transposed. The new loop is judged like any other. It never runs cell by cell:
//! `run-whole-blocks` sets `lo` and `hi` to the ends of a rank's block, or of the whole line.

mod lines;

use crate::analysis::Analysis;
use crate::edits::Edits;
use crate::{Options, Pass, make};
use lines::{Line, Sweep};
use pcc_dialects::ir::*;

pub const PASS: Pass = Pass {
    name: "recompute-overlap",
    summary: "Restates a sweep through line buffers so that a block of a line needs no other block's buffers.",
    options: &[],
    run,
};

fn run(program: &mut Program, _: &Options) -> Result<(), SourceError> {
    let mut nests = vec![];
    for proc in program.procs.values().filter(|proc| !proc.flags.frozen) {
        proc.body.walk(&mut |stmt| nests.extend(lines::has_the_shape(stmt).then_some((proc, stmt))));
    }
    if nests.is_empty() {
        return Ok(());
    }
    let (an, mut edits) = (Analysis::new(program)?, Edits::default());
    for (proc, stmt) in nests {
        let Some(sweep) = Sweep::of(&an, proc, stmt) else { continue };
        let mut around = std::iter::successors(an.parent(proc, stmt), |inner| an.parent(proc, inner));
        let is_parallel =
            |it| Stmt::loop_facts(it).is_some() && an.judge(proc, it).verdict.class == LoopClass::Parallel;
        // Two dimensions of a nest are enough to choose from.
        if !around.any(is_parallel) {
            restate(&an, proc, stmt, sweep, &mut edits);
        }
    }
    drop(an);
    edits.apply(program);
    Ok(())
}

fn restate<'p>(an: &Analysis<'p>, proc: &'p Proc, stmt: &Stmt, sweep: Sweep<'p>, edits: &mut Edits) {
    let [cell, lo, hi, plane] =
        ["cell", "lo", "hi", "plane"].map(|name| edits.variable(proc, name, &Type::I32));
    let Some(([first, last], [cell_var, lo_var, hi_var, plane_var])) =
        sweep.hull(an, proc).zip(vars([&cell, &lo, &hi, &plane]))
    else {
        return;
    };
    for Line { stmt, ends, overlap, on_plane, .. } in sweep.lines {
        let [first, last] = ends;
        let first = Expr::binary(BinaryOp::Max, first, make::shifted(lo.clone().load(), overlap[0]));
        let last = Expr::binary(BinaryOp::Min, last, make::shifted(hi.clone().load(), overlap[1]));
        let plane = plane.clone();
        edits.change(stmt, move |stmt| match &mut stmt.kind {
            StmtKind::For(counted) => {
                (counted.first, counted.limit) = (first, last);
                counted.test = if counted.test == LoopTest::Lt { LoopTest::Le } else { counted.test };
            }
            _ => {
                let mut moved = Stmt { origin: None, ..stmt.clone() };
                on_plane.apply(&mut moved, &plane);
                *stmt =
                    make::implied_loop(plane_var, [first, last, Expr::int(1)], vec![moved], stmt.location);
            }
        });
    }
    edits.change(stmt, move |stmt| {
        let (at, StmtKind::For(outer)) = (stmt.location, &mut stmt.kind) else { return };
        let ends = [lo, hi].map(|end| make::assign(end, cell.clone().load(), at));
        let body = ends.into_iter().chain(std::mem::take(&mut outer.body.stmts)).collect();
        let mut cells = make::implied_loop(cell_var, [first, last, Expr::int(1)], body, at);
        if let Some(facts) = cells.loop_facts_mut() {
            facts.cell_range = Some([lo_var, hi_var]);
        }
        outer.body.stmts.push(cells);
    });
}

fn vars([cell, lo, hi, plane]: [&Place; 4]) -> Option<[VarId; 4]> {
    Some([cell.as_var()?, lo.as_var()?, hi.as_var()?, plane.as_var()?])
}
