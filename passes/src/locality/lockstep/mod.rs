//! Runs a strip of a parallel loop's iterations in lockstep, one in each vector lane, where its inner loops would not
//! vectorize by themselves.
//!
//! ```text
//! for i                              for each strip of i
//!   for j: w[j] = a[j][i]              for j: for l in the strip: w'[j][l] = a[j][l]
//!   solve(w, n)                =>      for j: for l in the strip: w'[j][l] -= c[j]*w'[j - 1][l]
//!   for j: a[j][i] = w[j]              for j: for l in the strip: a[j][l] = w'[j][l]
//! ```
//!
//! It needs no affine bounds or subscripts, only that all iterations take the same way through their loops. Each
//! iteration's operations keep their order, so no bit changes.
//!
//! `inline` spells out the body with its callees, `scratch` finds the storage that each lane needs for itself, `steps`
//! tells what all lanes share from what they do not, `gain` says whether that is faster, and `strips` makes the code.

mod gain;
mod inline;
mod scratch;
mod steps;
mod strips;

use super::nest::{has_plain_shape, parts};
use super::sites::{Site, is_undone};
use super::temporaries::is_dead_after;
use super::{Settings, Version};
use crate::analysis::Analysis;
use crate::analysis::control::constant;
use crate::distribution::{Describer, requirements};
use crate::edits::Edits;
use crate::threads::overlap::{Interiors, compares_rows, measure_strides, strict_tests};
use crate::threads::{as_counted, needs_runtime};
use itertools::Itertools;
use pcc_dialects::ir::*;
use scratch::Scratch;
use steps::{Step, Variation};

struct Plan<'a, 'p> {
    variation: Variation<'a, 'p>,
    scratch: &'a Scratch,
    steps: Vec<Step>,
    /// What must hold at run time.
    tests: Vec<Expr>,
    /// An estimate of one iteration's operations.
    work: Expr,
}

/// A parallel loop that counts up and holds loops or calls. Of two that are nested, it is the inner one.
pub fn candidate(stmt: &Stmt) -> Option<&For> {
    let counted = as_counted(stmt).filter(|it| {
        let is_parallel = it.facts.verdict.as_ref().is_some_and(|it| it.class == LoopClass::Parallel);
        is_parallel && is_undone(stmt) && it.facts.advice.is_none() && constant(&it.step) == Some(1)
    })?;
    let is_long = |outer: &&Stmt| {
        outer.any(&mut |it| it.loop_facts().is_some() || matches!(it.kind, StmtKind::Eval(_)))
    };
    match parts(&counted.body).into_iter().filter(is_long).at_most_one() {
        Ok(only) => candidate(only?).is_none().then_some(counted),
        Err(_) => Some(counted),
    }
}

/// The version of a loop that runs in lockstep, if it is right and should be faster.
pub fn restructure<'p>(
    an: &Analysis<'p>,
    site: Site<'p>,
    settings: &Settings,
    interiors: &Interiors,
    edits: &mut Edits,
) -> Option<Version> {
    let Site { proc, stmt, .. } = site;
    let counted = candidate(stmt).filter(|it| it.first.ty.is_integer())?;
    let inlined = inline::body(an, proc, counted)?;
    // Forcing must not take a plain sweep away from the passes that fuse it.
    let is_sweep = counted.facts.fused.is_some() || settings.has_threads && has_plain_shape(stmt);
    (settings.is_forced && !is_sweep || gain::may_pay(counted, &inlined.stmts)).then_some(())?;

    let judgement = an.judge(proc, stmt);
    let body =
        judgement.body.filter(|it| judgement.verdict.class == LoopClass::Parallel && !it.is_switched())?;
    (counted.declares || is_dead_after(an, proc, stmt, counted.index)).then_some(())?;
    let describer = Describer::new(an, proc, &body.iterations.each.accesses, Some(body.iterations.index));
    let scratch = Scratch::new(&describer, stmt, &body, &inlined, interiors)?;
    let variation = Variation::new(an, stmt, &scratch, &inlined.stmts)?;
    let steps = variation.steps(&inlined.stmts)?;
    (settings.is_forced || gain::pays(&variation, &steps)).then_some(())?;

    let mut tests = requirements(&describer, stmt, counted, &body).ok()?;
    tests.extend(strict_tests(&describer, &body, interiors).ok()?);
    tests.extend(scratch.tests());
    tests.iter_mut().for_each(|it| measure_strides(NodeMut::Expr(it), proc.language));
    // An inner loop may start too often to compare tables of rows each time.
    let is_costly = |test: &Expr| !settings.has_threads && compares_rows(test);
    tests.iter().all(|it| !needs_runtime(Node::Expr(it), proc.language) && !is_costly(it)).then_some(())?;
    let work = describer.estimate(&body.iterations.each.work);
    strips::version(site, &Plan { variation, scratch: &scratch, steps, tests, work }, settings, edits)
}
