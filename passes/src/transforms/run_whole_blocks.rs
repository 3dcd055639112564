//! Moves the second version of a partitioned loop out of that loop, now that its bounds are those of a rank's block.
//!
//! ```text
//! do i = pcc_first(), pcc_last()        first = pcc_first(); last = pcc_last()
//!   if (test) new version         =>    if (test) new version
//!   body                                else do i = pcc_first(), pcc_last(): body
//! ```

use crate::distribution::nests::is_version;
use crate::distribution::nests::loops_of;
use crate::edits::Edits;
use crate::locality::sites::last_index;
use crate::{Options, Pass, make};
use pcc_dialects::ir::*;

pub const PASS: Pass = Pass {
    name: "run-whole-blocks",
    summary: "Runs a restructured loop, or a sweep over cells, once for a rank's whole block.",
    options: &[],
    run,
};

fn run(program: &mut Program, _: &Options) -> Result<(), SourceError> {
    run_cells_once(program);
    let mut edits = Edits::default();
    for proc in program.procs.values() {
        proc.body.walk(&mut |stmt| {
            if stmt.loop_facts().is_some_and(|it| it.whole_block.is_some() && it.restructured.is_some()) {
                let bounds = bounds(program, stmt);
                edits.replace(stmt, |stmt| hoist(stmt, bounds));
            }
        });
    }
    edits.apply(program);
    Ok(())
}

/// The assignments of the bounds of each narrowed loop. Iterations that are dealt out singly make no block.
fn bounds(program: &Program, nest: &Stmt) -> Option<Vec<Stmt>> {
    let mut stmts = vec![];
    for stmt in loops_of(nest) {
        let StmtKind::For(counted) = &stmt.kind else { break };
        for (var, value) in counted
            .facts
            .whole_block
            .into_iter()
            .flatten()
            .zip([Some(counted.first.clone()), last_index(counted)])
        {
            stmts.push(make::assign(Place::var(program.vars.get(&var)?), value?, nest.location));
        }
    }
    Some(stmts)
}

fn hoist(mut stmt: Stmt, bounds: Option<Vec<Stmt>>) -> Vec<Stmt> {
    let (at, StmtKind::For(counted)) = (stmt.location, &mut stmt.kind) else { return vec![stmt] };
    counted.facts.whole_block = None;
    let version = counted.body.stmts.iter().position(is_version).map(|at| counted.body.stmts.remove(at).kind);
    let (Some(StmtKind::If { condition, then, .. }), Some(bounds)) = (version, bounds) else {
        return vec![stmt];
    };
    bounds.into_iter().chain([make::branch(condition, then.stmts, vec![stmt], at)]).collect()
}

/// Replaces each of `recompute-overlap`'s loops over cells by one run of its body.
fn run_cells_once(program: &mut Program) {
    let mut edits = Edits::default();
    let run_once = |stmt: Stmt| {
        let StmtKind::For(mut cells) = stmt.kind else { return vec![stmt] };
        let (mut ends, body) = (cells.body.stmts.drain(..2).collect::<Vec<_>>(), cells.body.stmts);
        let mut values = vec![];
        for (end, value) in ends.iter_mut().zip([cells.first, cells.limit]) {
            if let StmtKind::Assign(assign) = &mut end.kind {
                assign.value = value;
                values.push(assign.target.clone().load());
            }
        }
        let has_cells = values.into_iter().reduce(|lo, hi| make::test(BinaryOp::Le, lo, hi));
        ends.into_iter().chain(has_cells.map(|it| make::branch(it, body, vec![], stmt.location))).collect()
    };
    for proc in program.procs.values() {
        proc.body.walk(&mut |stmt| {
            let StmtKind::For(cells) = &stmt.kind else { return };
            let set = |it: &Stmt| if let StmtKind::Assign(it) = &it.kind { it.target.as_var() } else { None };
            if cells
                .facts
                .cell_range
                .is_some_and(|ends| cells.body.stmts.iter().take(2).map(set).eq(ends.map(Some)))
            {
                edits.replace(stmt, run_once);
            }
        });
    }
    edits.apply(program);
}
