//! Removes each barrier that separates work which different threads can do at once.
//!
//! By Bernstein's conditions, no thread may write what another reads or writes. Two loops with as many
//! iterations and a static schedule give each thread the same ones, so it is enough that iteration `n` of one
//! meets only iteration `n` of the other.
//!
//! ```text
//! share: a(i) = ...                share: a(i) = ...
//! barrier                    =>    share: b(i) = a(i) + 1
//! share: b(i) = a(i) + 1           barrier
//! barrier                          share: c(i) = b(i-1)
//! share: c(i) = b(i-1)
//! ```

use crate::analysis::Analysis;
use crate::analysis::effects::{Access, Iterations};
use crate::analysis::touches::Touches;
use crate::edits::Edits;
use crate::threads::slices::{Sweep, conflicts, keep_in_step};
use crate::threads::{as_construct, as_counted, is_barrier, listed, only_loop};
use crate::{Options, Pass};
use itertools::Itertools;
use pcc_dialects::ir::*;

pub const PASS: Pass = Pass {
    name: "remove-barriers",
    summary: "Removes the barriers between work in which no thread touches what another writes.",
    options: &[],
    run,
};

/// Each piece of work is compared with all since the last barrier, so there is one after this many.
const MOST_PENDING: usize = 8;

/// A shared loop, or code that the first thread runs.
struct Work {
    accesses: Vec<Access>,
    /// Those of a loop that is dealt out in plain blocks.
    iterations: Option<Iterations>,
    is_master: bool,
}

fn run(program: &mut Program, _: &Options) -> Result<(), SourceError> {
    // Each block that has a barrier to consider, with the serial loop that it is the body of.
    let mut blocks = vec![];
    for proc in program.procs.values() {
        blocks.push((proc, &proc.body, None));
        proc.body.walk(&mut |stmt| {
            blocks.extend(stmt.blocks().into_iter().map(|it| (proc, it, as_counted(stmt).map(|_| stmt))))
        });
    }
    blocks.retain(|(_, block, around)| {
        block.stmts.iter().filter(|it| is_barrier(it)).count() > usize::from(around.is_none())
    });
    if blocks.is_empty() {
        return Ok(());
    }
    let (an, mut edits) = (Analysis::new(program)?, Edits::default());
    for (proc, block, around) in blocks {
        needless(&an, proc, block, around).into_iter().for_each(|barrier| edits.replace(barrier, |_| vec![]));
    }
    drop(an);
    edits.apply(program);
    Ok(())
}

fn needless<'p>(
    an: &Analysis<'p>,
    proc: &'p Proc,
    block: &'p Block,
    around: Option<&'p Stmt>,
) -> Vec<&'p Stmt> {
    let across = around.map_or_else(|| an.block_touches(block), |it| an.touches(it));
    let stmts = block.stmts.iter().filter(|it| !matches!(it.kind, StmtKind::Inert(_))).collect_vec();
    let (mut found, mut pending, mut has_kept) = (vec![], Some(vec![]), false);
    let mut barrier = None;
    for stmt in stmts {
        if is_barrier(stmt) {
            barrier = Some(stmt);
            continue;
        }
        // What every thread runs for itself either touches nothing that is shared, or ends with a barrier. A serial
        // loop is the exception: its trips may run on into one another, up to the barrier that follows it.
        if stmt.as_omp().is_none() {
            (pending, has_kept, barrier) = (as_counted(stmt).is_none().then(Vec::new), true, None);
            continue;
        }
        let next = work(an, proc, stmt);
        let is_free = |pending: &Vec<Work>, next: &Work| {
            pending.len() < MOST_PENDING
                && pending.iter().all(|it| may_overlap(an, proc, [it, next], &across))
        };
        match barrier.take() {
            Some(barrier)
                if pending.as_ref().zip(next.as_ref()).is_some_and(|(all, next)| is_free(all, next)) =>
            {
                found.push(barrier)
            }
            Some(_) => (pending, has_kept) = (Some(vec![]), true),
            None => {}
        }
        pending = pending.zip(next).map(|(all, next)| all.into_iter().chain([next]).collect());
    }
    // Threads that never meet may also run on into the next trip of a serial loop, which a barrier follows.
    let never_meet = |all: &Vec<Work>| {
        all.iter().cartesian_product(all).all(|(left, right)| may_overlap(an, proc, [left, right], &across))
    };
    found.extend(
        barrier.filter(|_| around.is_some() && !has_kept && pending.as_ref().is_some_and(never_meet)),
    );
    found
}

/// `None` for a statement that keeps the barriers on both sides of it.
fn work<'p>(an: &Analysis<'p>, proc: &'p Proc, stmt: &'p Stmt) -> Option<Work> {
    if as_construct(stmt, Construct::Master).is_some() {
        return Some(Work {
            accesses: an.effects(proc, stmt, None).accesses,
            iterations: None,
            is_master: true,
        });
    }
    let op = as_construct(stmt, Construct::Share)?;
    let is_pinned =
        |it: &Clause| matches!(it, Clause::Pipeline { .. } | Clause::Data(Sharing::Lastprivate, _));
    let counted = only_loop(&op.body).filter(|_| !op.clauses.iter().any(is_pinned))?;
    let iterations = an.iterations(proc, counted)?;
    let private = listed(&op.clauses, Sharing::Private).map(|var| an.overlays.piece(var)).collect_vec();
    let is_private = |access: &Access| {
        access
            .address
            .place()
            .and_then(Place::as_var)
            .is_some_and(|var| private.contains(&an.overlays.piece(var)))
    };
    let headers = [stmt, counted].into_iter().flat_map(|it| an.header_effects(proc, it, None).accesses);
    let accesses =
        iterations.each.accesses.iter().filter(|it| !is_private(it)).cloned().chain(headers).collect();
    // Any other clause changes which thread touches an element, or when.
    let is_plain = op.clauses.iter().all(|it| {
        matches!(it, Clause::Data(..) | Clause::Reduction(..) | Clause::Combine { step: None, .. })
    });
    let combines_part =
        op.clauses.iter().any(|it| matches!(it, Clause::Combine { place, .. } if place.as_var().is_none()));
    Some(Work { accesses, iterations: (is_plain && !combines_part).then_some(iterations), is_master: false })
}

fn may_overlap<'p>(an: &Analysis<'p>, proc: &'p Proc, pair: [&Work; 2], across: &Touches) -> bool {
    let sweeps =
        pair.map(|work| Some(Sweep { iterations: work.iterations.as_ref()?, accesses: &work.accesses }));
    pair.iter().all(|it| it.is_master)
        || conflicts(an, proc, pair.map(|it| &it.accesses[..])).is_empty()
        || matches!(sweeps, [Some(left), Some(right)] if keep_in_step(an, proc, [left, right], across))
}
