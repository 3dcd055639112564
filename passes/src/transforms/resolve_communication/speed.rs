//! Leaves to the runtime what it would run faster, since it may cut a loop anew, weigh it, or leave it undivided.
//!
//! People ask for source in order to build it without pcc. So a loss that is bounded, or paid once, is *slight*, and
//! keeps nothing on the runtime by itself. Neither does any loss if all loops are to be divided, however small.

use super::Plan;
use super::forms::Lie;
use super::obstacles::{Obstacles, Subject, Why};
use super::regions::Runner;
use crate::analysis::symbolic::Poly;
use pcc_dialects::ir::*;
use rustc_hash::FxHashMap;

/// The cells by which the ends of two loops may differ, however short they are.
const BORDER: i64 = 8;

pub fn object(program: &Program, plan: Plan, obstacles: &mut Obstacles) {
    let weighs_loops =
        plan.regions.iter().any(|it| matches!(it.runner, Runner::Blocks(it, _) if it.work.is_some()));
    let gain =
        |is_large| if is_large && weighs_loops { Why::RuntimeIsFaster } else { Why::RuntimeIsSlightlyFaster };
    let mut first_cells: FxHashMap<u32, [Poly; 2]> = FxHashMap::default();
    for visit in &plan.trace.visits {
        let (region, position) = (&plan.regions[visit.region], plan.alignment.of_region(visit.region));
        let (Runner::Blocks(partition, _), Some(range)) = (&region.runner, &visit.range) else { continue };
        let cells = range.each_ref().map(|it| it + position.cell);
        let cutting = partition
            .on
            .and_then(|(it, _)| program.templates.get(&it))
            .map(|it| it.cutting)
            .unwrap_or_default();
        let (why, cause) = if cutting.cyclic.is_some() || cutting.forced {
            (Why::RuntimeIsFaster, "a loop is best dealt out in turns, or over a grid")
        } else if position.blocks > 0
            && !suits(first_cells.entry(position.blocks).or_insert(cells.clone()), &cells)
        {
            (gain(true), "loops run over different parts of it, so no one set of blocks suits them all")
        } else if partition.work.as_ref().is_some_and(|[first, last]| first != last) {
            (gain(false), "the work in a loop's iterations is uneven")
        } else {
            continue;
        };
        match region.uses.first() {
            Some(used) => region.refuse(visit.region, used, why, cause, obstacles),
            None => obstacles.refuse(Subject::Region(visit.region), why, None, cause, region.stmt.location),
        }
    }
    for (number, region) in plan.regions.iter().enumerate() {
        for (position, used) in region.uses.iter().enumerate() {
            let (form, demand) = (&plan.forms[number][position], &plan.demands[number][position]);
            let is_one_plane = plan
                .trace
                .visits_of(number)
                .all(|it| it.uses[position].axes.first().is_some_and(|it| it[1] == it[2]));
            let cause = if used.writes() && !plan.alignment.is_own(number, used, form) {
                "a loop writes planes that other ranks own, and would have to send them back"
            } else if demand.fetches && form.is_widened && (demand.fetches_often || form.lie == Lie::Whole) {
                "every rank would fetch all of it, and needs only a part"
            } else if weighs_loops
                && demand.fetches_often
                && matches!(region.runner, Runner::Everyone)
                && !is_one_plane
            {
                "replicated code reads it again and again, so dividing its loops may not pay"
            } else if demand.fetches && demand.is_often_fresh && !demand.is_steady {
                "parts of it that have not changed would be sent again"
            } else {
                continue;
            };
            let is_repeated = plan.trace.visits_of(number).any(|it| it.repeats);
            region.refuse(number, used, gain(is_repeated), cause, obstacles);
        }
    }
}

/// Whether blocks that are cut for the first loop share out another's cells well enough.
fn suits(first: &[Poly; 2], other: &[Poly; 2]) -> bool {
    let length = |[low, high]: &[Poly; 2]| (high - low).as_constant();
    let slack = length(first).map_or(BORDER, |length| BORDER.max(length / 8));
    let is_small = |gap: &Poly| gap.as_constant().is_some_and(|gap| gap.abs() <= slack);
    let [low, high] = [0, 1].map(|end| &other[end] - &first[end]);
    // A border whose width is a variable is taken to be narrow, as those of stencils are.
    let is_border = low.as_constant().is_none() && is_small(&(&low + &high));
    let is_short = length(other).is_some_and(|it| it <= BORDER) && length(first).is_none_or(|it| it > BORDER);
    (is_small(&low) && is_small(&high)) || is_border || is_short
}
