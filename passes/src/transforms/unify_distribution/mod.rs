//! Chooses one distribution for the whole program, and the loops that follow it.
//!
//! Each loop nest offers *choices*: divide one of its loops, pipeline it, run it on the owner of its data, or
//! replicate it. A choice costs its work and the data that it would move, which depends on the dimension that
//! each array is distributed along. The pass tries a few such assignments, lets every nest take its cheapest
//! choice under each, and keeps the cheapest in total. Arrays that a loop walks together are then aligned to
//! one template, and each chosen loop gets its template, level and offset. `grids` then offers inner
//! loops to a process grid, and deals out the templates of shrinking loops cyclically.
//!
//! A poor choice here costs time, and never changes a result.

mod arrangements;
mod choices;
mod fixed;
mod grids;
mod model;
mod search;
mod templates;
mod turns;

use super::{FP_MODEL, PARALLELIZE};
use crate::analysis::Analysis;
use crate::analysis::reasons::Why;
use crate::distribution::reason_to_run_alone;
use crate::edits::Edits;
use crate::{Options, Pass, PassOption};
use model::Model;
use pcc_dialects::ir::*;
use search::Search;

pub const PASS: Pass = Pass {
    name: "unify-distribution",
    summary: "Aligns the program's arrays to templates, and picks each nest's loop, level and offset.",
    options: &[PARALLELIZE, FP_MODEL, GRID, CYCLIC],
    run,
};

const GRID: PassOption = PassOption {
    name: "grid",
    summary: "the dimensions of the process grid, wherever a nest allows that many",
    values: &["auto", "1", "2", "3"],
};

const CYCLIC: PassOption = PassOption {
    name: "cyclic",
    summary: "`auto`, `never`, or the iterations in each of the blocks that all loops deal out in turn",
    values: &[],
};

#[derive(Clone, Copy)]
struct Settings {
    always: bool,
    strict: bool,
    /// The dimensions of a forced grid, and the size of forced cyclic blocks.
    grid: Option<usize>,
    cyclic: Option<u32>,
    may_cycle: bool,
    model: Model,
}

fn run(program: &mut Program, options: &Options) -> Result<(), SourceError> {
    let (an, mut edits) = (Analysis::new(program)?, Edits::default());
    let cyclic = options.get(&CYCLIC);
    let block = cyclic.parse().ok().filter(|block| *block > 0);
    if block.is_none() && !matches!(cyclic, "" | "auto" | "never") {
        let message = format!("option 'cyclic' cannot be '{cyclic}'; it is auto, never or a number from 1");
        return Err(SourceError { path: PASS.name.into(), line: 0, column: 0, message });
    }
    let settings = Settings {
        always: options.get(&PARALLELIZE) == "always",
        strict: options.get(&FP_MODEL) == "strict",
        grid: options.get(&GRID).parse().ok(),
        cyclic: block,
        may_cycle: cyclic != "never",
        model: Model(crate::machine::of(program)?),
    };
    let alone = reason_to_run_alone(&an)?;
    let search = Search::new(&an, settings);
    let chosen = if alone.is_some() { Default::default() } else { search.best() };
    let mut layout = templates::place(&an, &chosen);
    grids::shape(&settings, &chosen, &mut layout);
    arrangements::follow(&an, &chosen, &mut layout);
    let templates::Layout { templates, mut placements, .. } = layout;
    for proc in program.procs.values() {
        let fate = alone.clone().or_else(|| search.excuse(proc, &chosen).map(|why| why.at(proc.location)));
        annotate(&proc.body, fate, &mut |stmt, around| {
            let mut placement = placements.swap_remove(&crate::analysis::site(stmt));
            if let Some((placement, offset)) = placement.as_mut().zip(stmt.advice().and_then(|it| it.offset))
            {
                (placement.shift, placement.offset) = (placement.shift + offset - placement.offset, offset);
            }
            let is_owner = placement.as_ref().is_some_and(|it| it.order == Order::Owner);
            let is_parallel = stmt
                .loop_facts()
                .and_then(|it| it.verdict.as_ref())
                .is_some_and(|it| it.class != LoopClass::Serial);
            let undivided = match (&placement, around) {
                (Some(_), _) => is_owner.then(|| Why::OnOwner.at(stmt.location)),
                (None, Some(reason)) => Some(reason.clone()),
                (None, None) => Some(search.refusal(proc, stmt)),
            };
            let inside = placement
                .as_ref()
                .map(|_| if is_owner { Why::OnOwner } else { Why::InsidePartition }.at(stmt.location));
            edits.note(stmt, move |facts| {
                (facts.placement, facts.undivided) = (placement, undivided.filter(|_| is_parallel))
            });
            inside
        });
    }
    drop(chosen);
    drop(search);
    drop(an);
    edits.apply(program);
    program.templates = templates;
    Ok(())
}

/// Visits each loop with the reason that holds around it, which the visit may replace for the loops inside.
fn annotate<'p>(
    block: &'p Block,
    around: Option<Reason>,
    visit: &mut dyn FnMut(&'p Stmt, Option<&Reason>) -> Option<Reason>,
) {
    for stmt in block.stmts.iter().filter(|stmt| !matches!(stmt.kind, StmtKind::Dist(_))) {
        let inside = stmt.loop_facts().and_then(|_| visit(stmt, around.as_ref())).or_else(|| around.clone());
        stmt.blocks().into_iter().for_each(|inner| annotate(inner, inside.clone(), visit));
    }
}
