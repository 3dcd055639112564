//! Gives a time loop a serial copy, for runs whose sweeps are too short for threads. Even a team of one makes a system
//! call at each barrier, which takes longer than such a sweep does.
//!
//! ```text
//! do t = 1, steps                         if (n > 16000) then
//!   omp.parallel worth(n > 16000)   =>      do t = 1, steps: omp.parallel: omp.share: do i = 1, n ...
//!     omp.share: do i = 1, n ...          else
//!                                           do t = 1, steps: do i = 1, n ...
//! ```

use crate::analysis::Analysis;
use crate::analysis::control::constant;
use crate::edits::Edits;
use crate::renaming::{declared_in, named_in};
use crate::threads::usage::can_be_copied;
use crate::threads::{as_construct, as_counted};
use crate::{Options, Pass, make};
use itertools::Itertools;
use pcc_dialects::ir::*;

pub const PASS: Pass = Pass {
    name: "copy-short-runs",
    summary: "Gives a time loop around shared sweeps a serial copy, for sizes at which no sweep is worth a team.",
    options: &[],
    run,
};

/// Longer loops are not worth writing twice.
const MOST_STATEMENTS: usize = 32;

struct Candidate<'p> {
    stmt: &'p Stmt,
    /// For each team, the test that it is worth starting.
    worth: Vec<&'p Expr>,
    copy: Vec<Stmt>,
}

fn run(program: &mut Program, _: &Options) -> Result<(), SourceError> {
    let mut candidates = vec![];
    program.procs.values().for_each(|proc| search(program, &proc.body, &mut candidates));
    if candidates.is_empty() {
        return Ok(());
    }
    let (an, mut edits) = (Analysis::new(program)?, Edits::default());
    for Candidate { stmt, worth, copy } in candidates {
        // A callee may have teams of its own, which the loop's team is to take over.
        let calls = an.calls.callees_within(stmt).into_iter().any(|it| program.procs.contains_key(&it));
        let is_steady = worth.iter().all(|it| an.is_steady(it, &an.touches(stmt)));
        let condition = make::joined(BinaryOp::Or, worth.into_iter().unique().cloned());
        let Some(condition) = condition.filter(|_| is_steady && !calls) else { continue };
        edits.replace(stmt, move |mut stmt| {
            let at = stmt.location;
            for body in stmt.blocks_mut() {
                body.walk_mut(&mut |inner| {
                    if let StmtKind::Omp(op) = &mut inner.kind {
                        op.clauses.retain(|it| worth_of(it).is_none());
                    }
                });
            }
            vec![make::branch(condition, vec![stmt], copy, at)]
        });
    }
    drop(an);
    edits.apply(program);
    Ok(())
}

/// Finds the outermost candidates that no team runs.
fn search<'p>(program: &Program, block: &'p Block, found: &mut Vec<Candidate<'p>>) {
    for stmt in block.stmts.iter().filter(|it| it.as_omp().is_none()) {
        match candidate(program, stmt) {
            Some(candidate) => found.push(candidate),
            None => stmt.blocks().into_iter().for_each(|inner| search(program, inner, found)),
        }
    }
}

/// A short loop that repeats a sweep which does not depend on its index, and whose teams all depend on a size.
fn candidate<'p>(program: &Program, stmt: &'p Stmt) -> Option<Candidate<'p>> {
    let (counted, mut teams, mut size) = (as_counted(stmt)?, vec![], 0);
    stmt.walk(&mut |inner| {
        size += usize::from(inner.as_omp().is_none());
        teams.extend(as_construct(inner, Construct::Parallel).map(|team| (inner, team)));
    });
    (size <= MOST_STATEMENTS && teams.iter().any(|(it, _)| !named_in(it).contains(&counted.index)))
        .then_some(())?;
    let worth: Vec<_> =
        teams.iter().map(|(_, team)| team.clauses.iter().find_map(worth_of)).collect::<Option<_>>()?;
    worth.iter().all(|it| can_come_first(program, stmt, it)).then_some(())?;
    let copy = without_teams(stmt.clone());
    copy.iter().all(|it| can_be_copied(program, it)).then_some(Candidate { stmt, worth, copy })
}

fn worth_of(clause: &Clause) -> Option<&Expr> {
    if let Clause::Worth(test) = clause { Some(test) } else { None }
}

/// Whether a test can be made before the loop, even if that never reaches it.
fn can_come_first(program: &Program, stmt: &Stmt, test: &Expr) -> bool {
    let declared = declared_in(stmt);
    !Node::Expr(test).any(&mut |node| match node {
        Node::Place(it) => {
            it.as_var().is_none_or(|var| declared.contains(&var) || program[var].flags.optional)
        }
        Node::Expr(Expr { kind: ExprKind::Binary(BinaryOp::Div | BinaryOp::Rem, _, by), .. }) => {
            constant(by).is_none()
        }
        Node::Expr(_) => false,
    })
}

fn without_teams(mut stmt: Stmt) -> Vec<Stmt> {
    for block in stmt.blocks_mut() {
        block.stmts = std::mem::take(&mut block.stmts).into_iter().flat_map(without_teams).collect();
    }
    if let Some(facts) = stmt.loop_facts_mut() {
        *facts = LoopFacts::of_copy();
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
