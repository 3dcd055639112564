//! Gives loop nests a second version that is tiled, jammed, split or run in lockstep, and that computes the same bits.
//!
//! ```text
//! for i: for j: for k            if (n >= 32)
//!   c[i][j] += a[i][k]*b[k][j]     for each tile, on threads: pack a and b, and run a kernel on the copies
//!                                else the nest as it was
//! ```
//!
//! It runs twice. Before loops are divided, it takes the nests whose tiles are better to share than any of their
//! loops. Afterwards it takes what is left for one core, which includes a rank's block of a partition.

use super::{FP_MODEL, LOCALITY};
use crate::analysis::Analysis;
use crate::distribution::CalledLoop;
use crate::edits::Edits;
use crate::locality::errno::Roots;
use crate::locality::nest::{Nest, has_plain_shape};
use crate::locality::sites::{Then, has_own_locals, search};
use crate::locality::{Goal, Settings, lockstep, restructure};
use crate::threads::overlap::Interiors;
use crate::{Options, Pass, PassOption};
use pcc_dialects::ir::*;
use rustc_hash::FxHashSet;

const FOR: PassOption = PassOption {
    name: "for",
    summary: "whether the nests will run on one core, or are yet to be divided among threads or ranks",
    values: &["core", "threads", "ranks"],
};

const THREADS: PassOption = PassOption {
    name: "threads",
    summary: "whether threads share the tiles of nests that are yet to be divided",
    values: &["yes", "no"],
};

const TILES: PassOption = PassOption {
    name: "tiles",
    summary: "whether ranks without threads divide those tiles, which needs the runtime",
    values: &["whole", "divided"],
};

pub const PASS: Pass = Pass {
    name: "restructure-nests",
    summary: "Tiles, interchanges, skews, jams and splits loop nests, for caches and vector units.",
    options: &[FOR, THREADS, TILES, LOCALITY, FP_MODEL],
    run,
};

fn run(program: &mut Program, options: &Options) -> Result<(), SourceError> {
    if !program.any_stmt(&mut |stmt| has_plain_shape(stmt) || lockstep::candidate(stmt).is_some()) {
        return Ok(());
    }
    let goal = match options.get(&FOR) {
        "threads" => Goal::Threads,
        "ranks" => Goal::Ranks,
        _ => Goal::Core,
    };
    let settings = Settings {
        machine: crate::machine::of(program)?,
        goal,
        has_threads: goal != Goal::Core && options.get(&THREADS) == "yes",
        divides_tiles: goal == Goal::Ranks && options.get(&TILES) == "divided",
        is_forced: options.get(&LOCALITY) == "always",
        spreads_sums: options.get(&FP_MODEL) != "strict",
    };
    let (an, mut edits) = (Analysis::new(program)?, Edits::default());
    let (interiors, mut roots) = (Interiors::default(), Roots::default());
    let called_tiles = CalledLoop::all_tiled(program);
    for proc in hosts(&an, goal) {
        search(proc, &mut |site| {
            let site = site.among(&called_tiles);
            let is_wanted = has_plain_shape(site.stmt) && !(goal == Goal::Ranks && may_be_divided(site.stmt));
            let nest = is_wanted.then(|| Nest::new(&an, proc, site.stmt, &site.block(&mut edits))).flatten();
            let reordered = nest.and_then(|nest| restructure(nest, &settings, &interiors, &mut edits));
            let in_lockstep = || {
                let site = if goal == Goal::Core { site.innermost() } else { site };
                (goal != Goal::Ranks).then_some(())?;
                let version = lockstep::restructure(&an, site, &settings, &interiors, &mut edits)?;
                roots.note(&an, proc, &version);
                Some((site, version))
            };
            match reordered.map(|version| (site, version)).or_else(in_lockstep) {
                Some((changed, version)) => {
                    changed.install(version, &mut edits);
                    site.update_partition(program, &mut edits);
                }
                None if goal == Goal::Core || !may_be_divided(site.stmt) => return Then::Enter,
                None => {}
            }
            Then::Skip
        });
    }
    drop(an);
    edits.apply(program);
    roots.set_flags(program);
    Ok(())
}

/// The procedures whose nests may get versions.
pub fn hosts<'p>(an: &Analysis<'p>, goal: Goal) -> impl Iterator<Item = &'p Proc> {
    let divided = if goal == Goal::Core { FxHashSet::default() } else { called_in_parallel(an) };
    an.program.procs.values().filter(move |it| !divided.contains(&it.id) && can_hold_panels(an, it))
}

fn class_of(stmt: &Stmt) -> LoopClass {
    stmt.loop_facts().and_then(|it| it.verdict.as_ref()).map_or(LoopClass::Serial, |it| it.class)
}

pub fn may_be_divided(stmt: &Stmt) -> bool {
    class_of(stmt) != LoopClass::Serial
}

/// The procedures that a parallel loop can reach.
fn called_in_parallel(an: &Analysis) -> FxHashSet<ProcId> {
    let mut called = FxHashSet::default();
    for proc in an.calls.top_down() {
        let is_called = called.contains(&proc.id);
        proc.body.walk(&mut |outer| {
            if is_called || class_of(outer) == LoopClass::Parallel {
                outer.walk(&mut |stmt| called.extend(an.calls.callees(stmt)));
            }
        });
    }
    called
}

/// The new arrays must lie on a stack, or threads would share them, and only once, or it could overflow.
fn can_hold_panels(an: &Analysis, proc: &Proc) -> bool {
    has_own_locals(an.program, proc) && !an.calls.is_recursive(proc.id)
}
