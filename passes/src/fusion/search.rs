//! Finds the runs of neighbouring sweeps, and puts fused code in their place.

use super::inline::{FusedChain, end_trials, start_trials};
use super::parts::{Opener, Part, moved_steps, parts_of};
use super::{Chain, Sweep};
use crate::analysis::Analysis;
use crate::edits::{Edits, forget_text};
use crate::locality::sites::has_own_locals;
use crate::make;
use crate::threads::overlap::Interiors;
use itertools::Itertools;
use pcc_dialects::ir::*;

/// Longer chains are cut, which bounds the time to compile and the planes that the cache must hold.
const MOST_SWEEPS: usize = 6;

/// What takes the place of a chain.
pub struct Fused {
    /// The sweeps run as they were unless all of these hold.
    pub conditions: Vec<Expr>,
    pub code: Stmt,
    /// Whether the code has the source's own loops, and not copies of them.
    pub has_originals: bool,
    pub summary: String,
}

type Rewrite<'r> = dyn Fn(&Chain, &mut Edits) -> Option<Fused> + 'r;

/// Offers each chain to `rewrite`, longer ones first.
pub fn fuse_all(
    program: &mut Program,
    is_forced: bool,
    open: Opener,
    rewrite: &Rewrite,
) -> Result<(), SourceError> {
    start_trials(program, open)?;
    let mut runs = vec![];
    for proc in program.procs.values().filter(|it| !it.flags.frozen && has_own_locals(program, it)) {
        find_runs(&proc.body, open, &mut |run| runs.push((proc, run)));
    }
    let an = (!runs.is_empty()).then(|| Analysis::new(program)).transpose()?;
    let (interiors, mut edits, mut chains) = (Interiors::default(), Edits::default(), vec![]);
    for (an, (proc, run)) in an.iter().cartesian_product(&runs) {
        let sweep = |(position, part): (usize, &Part<'_>)| matches!(part, Part::Loop(_)).then_some(position);
        let positions = run.iter().enumerate().filter_map(sweep).collect_vec();
        let sweeps = run.iter().filter_map(|part| match part {
            Part::Loop(member) => Some(Sweep::of(an, proc, member.clone(), is_forced)),
            _ => None,
        });
        let (sweeps, mut start) = (sweeps.collect_vec(), 0);
        while start < sweeps.len() {
            let usable = sweeps[start..].iter().take(MOST_SWEEPS).map_while(Option::as_ref).collect_vec();
            let parts = |length: usize| &run[positions[start]..=positions[start + length - 1]];
            let fuse = |length: usize| {
                let steps = moved_steps(an, parts(length))?;
                let chain = Chain::new(an, proc, &usable[..length], steps[1].clone(), is_forced, &interiors)?;
                Some((length, guarded(&chain, rewrite, &mut edits)?, steps))
            };
            let Some((length, fused, steps)) = (2..=usable.len()).rev().find_map(fuse) else {
                start += 1;
                continue;
            };
            let loops = usable[..length].iter().map(|it| it.member.stmt).collect();
            chains.push(FusedChain { loops, summary: fused.summary.clone() });
            install(parts(length), fused, steps, &mut edits);
            start += length;
        }
    }
    end_trials(program, &chains, &mut edits);
    drop(an);
    edits.apply(program);
    Ok(())
}

/// The rewritten chain, under the conditions that the chain itself rests on too.
fn guarded(chain: &Chain, rewrite: &Rewrite, edits: &mut Edits) -> Option<Fused> {
    let guards = chain.sweeps.iter().flat_map(|it| &it.member.guards).map(|it| (*it).clone());
    let guards = guards.chain(chain.assumptions.clone()).unique().collect_vec();
    guards.iter().all(|it| chain.keeps(it)).then_some(())?;
    let fused = rewrite(chain, edits)?;
    Some(Fused { conditions: [guards, fused.conditions].concat(), ..fused })
}

/// Reports each stretch of loops and steps that has two loops or more.
fn find_runs<'p>(block: &'p Block, open: Opener, found: &mut dyn FnMut(Vec<Part<'p>>)) {
    for (is_other, run) in
        &parts_of(&block.stmts, open).into_iter().chunk_by(|it| matches!(it, Part::Other(_)))
    {
        let run = run.collect_vec();
        if !is_other && run.iter().filter(|it| matches!(it, Part::Loop(_))).count() > 1 {
            found(run);
            continue;
        }
        for part in run.iter().filter(|it| it.may_hold_sweeps()) {
            part.stmt().blocks().into_iter().for_each(|inner| find_runs(inner, open, found));
        }
    }
}

fn install(parts: &[Part], fused: Fused, [before, after]: [Vec<&Stmt>; 2], edits: &mut Edits) {
    let Fused { conditions, code, has_originals, summary } = fused;
    let members =
        parts.iter().filter_map(|it| if let Part::Loop(it) = it { Some(it) } else { None }).collect_vec();
    let mut unfused = members.iter().map(|it| it.holder.clone()).collect_vec();
    if has_originals {
        unfused = unfused.into_iter().map(super::copied).collect();
    }
    let at = members[0].holder.location;
    let chosen = match make::joined(BinaryOp::And, conditions) {
        Some(condition) => make::branch(condition, vec![code], unfused, at),
        None => code,
    };
    let mut all =
        Block::of(before.into_iter().cloned().chain([chosen]).chain(after.into_iter().cloned()).collect());
    let places = members.iter().map(|it| it.stmt.location).collect_vec();
    all.walk_mut(&mut |stmt| {
        let is_sweep = places.contains(&stmt.location);
        if let Some(facts) = stmt.loop_facts_mut().filter(|it| is_sweep && it.partitioned) {
            facts.fused = Some(summary.clone());
        }
    });
    // The code may land among the statements that an array assignment stands for, which have no text.
    if members[0].stmt.origin.is_none() {
        forget_text(&mut all);
    }
    let mut stmts = Some(all.stmts);
    for part in parts {
        let stmts = stmts.take().unwrap_or_default();
        edits.replace(part.stmt(), |_| stmts);
    }
}
