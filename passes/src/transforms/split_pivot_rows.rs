//! Splits a sweep at the row that all its iterations read, so that ranks can divide the rows on either side of it.
//!
//! ```text
//! for i in 0..n                 for i in 0..min(n, k): ...             parallel
//!   for j                  =>   for i in max(0, k)..min(n, k + 1): ...  as it was, on every rank
//!     d[i][j] = f(d[k][j])      for i in max(0, k + 1)..n: ...          parallel
//! ```
//!
//! The iterations keep their order. The new loops get verdicts of their own.

use crate::analysis::Analysis;
use crate::analysis::control::constant;
use crate::edits::Edits;
use crate::locality::nest::{Nest, has_plain_shape};
use crate::locality::pivot_row;
use crate::locality::sites::{Then, search};
use crate::threads::usage::can_be_copied;
use crate::threads::{as_counted, only_loop};
use crate::{Options, Pass, make};
use pcc_dialects::ir::*;

pub const PASS: Pass = Pass {
    name: "split-pivot-rows",
    summary: "Splits a sweep at the row that all its iterations read, so that the other rows are parallel.",
    options: &[],
    run,
};

fn run(program: &mut Program, _: &Options) -> Result<(), SourceError> {
    if !program.any_stmt(&mut |stmt| candidate(program, stmt).is_some()) {
        return Ok(());
    }
    let (an, mut edits, mut places) = (Analysis::new(program)?, Edits::default(), vec![]);
    for proc in program.procs.values() {
        search(proc, &mut |site| {
            let pivot = candidate(program, site.stmt).and_then(|counted| {
                [&counted.first, &counted.limit]
                    .iter()
                    .all(|it| an.is_steady(it, &an.touches(site.stmt)))
                    .then_some(())?;
                pivot_row(Nest::new(&an, proc, site.stmt, &[])?).filter(|it| it.ty == counted.first.ty)
            });
            let Some(pivot) = pivot else { return Then::Enter };
            places.push(site.stmt.location);
            edits.replace(site.stmt, move |stmt| split(stmt, &pivot));
            Then::Skip
        });
    }
    drop(an);
    edits.apply(program);
    if places.is_empty() { Ok(()) } else { judge_parts(program, &places) }
}

/// A loop that is not parallel, counts up by one in signed integers, and holds one other loop.
fn candidate<'p>(program: &Program, stmt: &'p Stmt) -> Option<&'p For> {
    as_counted(stmt).filter(|it| {
        it.facts.verdict.as_ref().is_some_and(|it| it.class == LoopClass::Serial)
            && matches!(it.test, LoopTest::Counted | LoopTest::Le | LoopTest::Lt)
            && matches!(it.first.ty, Type::Int { signed: true, .. })
            && it.limit.ty == it.first.ty
            && constant(&it.step) == Some(1)
            && only_loop(&it.body).and_then(as_counted).is_some_and(|it| only_loop(&it.body).is_none())
            && has_plain_shape(stmt)
            && can_be_copied(program, stmt)
    })
}

fn split(stmt: Stmt, pivot: &Expr) -> Vec<Stmt> {
    let part = |from: Option<i64>, to: Option<i64>| {
        let mut part = stmt.clone();
        let StmtKind::For(counted) = &mut part.kind else { return part };
        let bound = |op, old: &Expr, by| Expr::binary(op, old.clone(), make::shifted(pivot.clone(), by));
        if let Some(from) = from {
            counted.first = bound(BinaryOp::Max, &counted.first, from);
        }
        if let Some(to) = to {
            counted.limit =
                bound(BinaryOp::Min, &counted.limit, to + i64::from(counted.test == LoopTest::Lt));
        }
        part
    };
    let [mut before, mut at, mut after] = [part(None, Some(-1)), part(Some(0), Some(0)), part(Some(1), None)];
    for copy in [&mut before, &mut after] {
        let imply =
            &mut |it: &mut Stmt| it.loop_facts_mut().into_iter().for_each(|facts| facts.implied = true);
        imply(copy);
        copy.blocks_mut().into_iter().for_each(|body| body.walk_mut(imply));
    }
    if let Some(facts) = at.loop_facts_mut() {
        facts.restructured = Some("split at its pivot, so that ranks can divide the other rows".into());
    }
    vec![before, at, after]
}

fn judge_parts(program: &mut Program, places: &[Location]) -> Result<(), SourceError> {
    let (an, mut edits) = (Analysis::new(program)?, Edits::default());
    for proc in program.procs.values() {
        proc.body.walk(&mut |stmt| {
            if places.contains(&stmt.location) && stmt.loop_facts().is_some_and(|it| it.implied) {
                let verdict = an.judge(proc, stmt).verdict;
                edits.note(stmt, |facts| facts.verdict = Some(verdict));
            }
        });
    }
    drop(an);
    edits.apply(program);
    Ok(())
}
