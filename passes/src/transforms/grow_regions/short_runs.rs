//! Copies a region without its team, for runs that are too short for threads. Even a team of one makes a system call
//! at each barrier, which in a loop over small sweeps takes longer than the sweeps do.

use super::members::Member;
use crate::threads::usage::can_be_copied;
use pcc_dialects::ir::*;

/// Longer regions are not worth writing twice.
const MOST_STATEMENTS: usize = 32;

/// The members as serial code, if they repeat barriers and can be written a second time.
pub fn serial_copy(program: &Program, members: &[Member]) -> Option<Vec<Stmt>> {
    (members.iter().any(|it| matches!(it, Member::Loop(..))) && !members.iter().any(has_call))
        .then_some(())?;
    let (copy, mut size) =
        (members.iter().flat_map(|it| without_team(it.stmt().clone())).collect::<Vec<_>>(), 0);
    copy.iter().for_each(|stmt| stmt.walk(&mut |_| size += 1));
    (size <= MOST_STATEMENTS && copy.iter().all(|it| can_be_copied(program, it))).then_some(copy)
}

fn has_call(member: &Member) -> bool {
    match member {
        Member::Loop(_, members) => members.iter().any(has_call),
        other => matches!(other, Member::Call(_)),
    }
}

fn without_team(mut stmt: Stmt) -> Vec<Stmt> {
    for block in stmt.blocks_mut() {
        block.stmts = std::mem::take(&mut block.stmts).into_iter().flat_map(without_team).collect();
    }
    if let Some(facts) = stmt.loop_facts_mut() {
        *facts = LoopFacts { implied: true, settled: true, ..LoopFacts::default() };
    }
    match stmt.kind {
        StmtKind::Omp(op)
            if matches!(op.construct, Construct::Parallel | Construct::Share | Construct::Barrier) =>
        {
            op.body.stmts
        }
        _ => vec![stmt],
    }
}
