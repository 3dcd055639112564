//! Lets each rank run several steps of a stencil at a time, behind one deep halo and tiled for its cache.
//!
//! ```text
//! for t                              if (the ranks hold long slabs)
//!   placed i: b(i) = f(a(i±1))  =>     for each 8 steps: partition, reading a(i±16)
//!   placed i: a(i) = g(b(i±1))           the steps on a band that narrows to the rank's slab
//!                                    else the loop as it was
//! ```
//!
//! It comes after `unify-distribution`, since the slabs are those of the sweeps' template, and before
//! `partition-loops`, while the nest is still plain.

use super::LOCALITY;
use super::restructure_nests::{hosts, may_be_divided};
use crate::analysis::Analysis;
use crate::edits::Edits;
use crate::locality::nest::{Nest, has_plain_shape, parts};
use crate::locality::sites::{Then, search};
use crate::locality::{Goal, Settings, Version, restructure_in_slabs};
use crate::threads::overlap::Interiors;
use crate::{Options, Pass, make};
use pcc_dialects::ir::*;

pub const PASS: Pass = Pass {
    name: "tile-time-loops",
    summary: "Runs several steps of a stencil in one partition, behind a deep halo.",
    options: &[LOCALITY],
    run,
};

fn run(program: &mut Program, options: &Options) -> Result<(), SourceError> {
    let mut has_candidates = false;
    for proc in program.procs.values() {
        proc.body.walk(&mut |stmt| has_candidates = has_candidates || template_of(program, stmt).is_some());
    }
    if !has_candidates {
        return Ok(());
    }
    let settings = Settings {
        machine: crate::machine::of(program)?,
        goal: Goal::Ranks,
        has_threads: false,
        divides_tiles: true,
        is_forced: options.get(&LOCALITY) == "always",
        spreads_sums: false,
    };
    let (an, mut edits, interiors) = (Analysis::new(program)?, Edits::default(), Interiors::default());
    for proc in hosts(&an, settings.goal) {
        search(proc, &mut |site| {
            if may_be_divided(site.stmt) || placement(site.stmt).is_some() {
                return Then::Skip;
            }
            let version = template_of(program, site.stmt).and_then(|on| {
                restructure_in_slabs(
                    Nest::new(&an, proc, site.stmt, &[])?,
                    on,
                    &settings,
                    &interiors,
                    &mut edits,
                )
            });
            let Some(Version { summary, condition, code }) = version else { return Then::Enter };
            // Not `restructured`, which would keep later passes away from the sweeps in the other arm.
            edits.note(site.stmt, move |facts| facts.fused = Some(summary.into()));
            let at = site.stmt.location;
            edits.replace(site.stmt, move |stmt| vec![make::branch(condition, vec![code], vec![stmt], at)]);
            Then::Skip
        });
    }
    drop(an);
    edits.apply(program);
    Ok(())
}

fn placement(stmt: &Stmt) -> Option<&Placement> {
    stmt.loop_facts()?.placement.as_ref()
}

/// The template and offset of a loop's first sweep, if it may be a time loop and the template may lie in slabs.
fn template_of(program: &Program, stmt: &Stmt) -> Option<(TemplateId, i64)> {
    let StmtKind::For(counted) = &stmt.kind else { return None };
    let sweep = parts(&counted.body).into_iter().find(|it| placement(it).is_some() && has_plain_shape(it))?;
    let Placement { template, offset, order, .. } = placement(sweep)?;
    let cutting = program.templates.get(template)?.cutting;
    let is_plain = *order == Order::Concurrent && cutting.cyclic.is_none() && !cutting.forced;
    (is_plain && has_plain_shape(stmt)).then_some((*template, *offset))
}
