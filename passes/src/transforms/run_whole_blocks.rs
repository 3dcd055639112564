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
    super::recompute_overlap::run_as_blocks(program);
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
