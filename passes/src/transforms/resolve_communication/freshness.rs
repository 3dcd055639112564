//! Finds the reads whose data may be out of date, by carrying what ranks hold along the trace.

use super::alignment::Alignment;
use super::forms::{Form, Lie};
use super::regions::{Region, Runner};
use super::trace::{Trace, Visit};
use crate::analysis::points_to::{ObjectId, Objects};
use crate::analysis::symbolic::Poly;
use itertools::Itertools;
use pcc_dialects::ir::*;
use std::collections::BTreeSet;

/// The most boxes that are remembered at one point.
const MOST_HELD: usize = 64;

/// What a use asks of a transfer.
#[derive(Clone, Default)]
pub struct Demand {
    /// On some visit, its data may be out of date.
    pub fetches: bool,
    /// That can happen again and again.
    pub fetches_often: bool,
    /// On later trips of some loop, it is up to date.
    pub is_often_fresh: bool,
    /// Every visit fetches the same box.
    pub is_steady: bool,
    /// The uses of its region that it may clash with, if they turn out to be the same array.
    pub aliases: Vec<usize>,
}

/// A box of an array that ranks hold valid copies of.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Held {
    address: Poly,
    objects: Objects,
    /// The box is cut off after so many bytes of the array.
    end: Option<Poly>,
    lie: Lie,
    on_root: bool,
    /// It is fetched only if this holds.
    guard: Option<Expr>,
    /// Whether each axis stays within one step of the one before.
    is_inside: bool,
    /// For planes that move: the cells of the loop.
    cells: Option<[Poly; 2]>,
    axes: Vec<[Poly; 3]>,
}

impl Held {
    fn covers(&self, other: &Self) -> bool {
        let is_at_most = |one: &Poly, other: &Poly| (other - one).as_constant().is_some_and(|gap| gap >= 0);
        let contains = |(one, other): (&[Poly; 3], &[Poly; 3])| {
            one[0] == other[0] && is_at_most(&one[1], &other[1]) && is_at_most(&other[2], &one[2])
        };
        let has_cells = self
            .cells
            .iter()
            .zip(&other.cells)
            .all(|(one, other)| is_at_most(&one[0], &other[0]) && is_at_most(&other[1], &one[1]));
        let has_axes =
            self.axes.len() == other.axes.len() || (self.axes.len() < other.axes.len() && other.is_inside);
        let is_alike = self.lie == other.lie && has_axes && has_cells;
        self.address == other.address
            && (self.end.is_none() || self.end == other.end)
            && (other.on_root || !self.on_root)
            && (self.guard.is_none() || self.guard == other.guard)
            && (self.lie == Lie::Whole || (is_alike && self.axes.iter().zip(&other.axes).all(contains)))
    }
}

#[derive(Clone, Default, PartialEq)]
struct State {
    /// The objects that a divided loop may have written.
    spread: BTreeSet<ObjectId>,
    held: BTreeSet<usize>,
}

/// What one use of one visit asks for.
#[derive(Clone, Copy)]
enum Wish {
    Nothing,
    /// A box that can be compared with others, by its number.
    Box(usize),
    Other,
}

pub fn demands(
    regions: &[Region],
    trace: &Trace,
    forms: &[Vec<Form>],
    alignment: &Alignment,
) -> Vec<Vec<Demand>> {
    let of_region = |(number, region): (usize, &Region)| {
        let demand = |position| Demand {
            aliases: aliases(region, number, position, trace, &forms[number]),
            ..Demand::default()
        };
        (0..region.uses.len()).map(demand).collect_vec()
    };
    let mut demands = regions.iter().enumerate().map(of_region).collect_vec();
    let mut boxes: Table<Held, ()> = Table::default();
    let wishes = trace.visits.iter().map(|visit| {
        let may_be_whole = demands[visit.region].iter().any(|it| !it.aliases.is_empty());
        let wish = |position| {
            wish(
                &regions[visit.region],
                visit,
                position,
                &forms[visit.region][position],
                alignment,
                may_be_whole,
                &mut boxes,
            )
        };
        (0..visit.uses.len()).map(wish).collect_vec()
    });
    let wishes = wishes.collect_vec();
    let boxes = boxes.into_keys().collect_vec();
    let states = solve(regions, trace, &wishes, &boxes);
    for (visit, wishes) in trace.visits.iter().zip(&wishes) {
        let Some(state) = &states[visit.node] else { continue };
        for (position, (wish, seen)) in wishes.iter().zip(&visit.uses).enumerate() {
            let is_spread = seen.objects.iter().any(|it| state.spread.contains(&it));
            let is_stale = match *wish {
                Wish::Nothing => continue,
                Wish::Other => is_spread,
                Wish::Box(own) => {
                    // Of two uses that cover each other, the first fetches.
                    let serves = |(at, other): (usize, &Wish)| matches!(*other, Wish::Box(it) if boxes[it].covers(&boxes[own]) && (at < position || !boxes[own].covers(&boxes[it])));
                    is_spread
                        && !wishes.iter().enumerate().any(serves)
                        && !state.held.iter().any(|it| boxes[*it].covers(&boxes[own]))
                }
            };
            let demand = &mut demands[visit.region][position];
            demand.fetches |= is_stale;
            demand.fetches_often |= is_stale && visit.repeats;
            demand.is_often_fresh |= !is_stale && visit.repeats;
        }
    }
    for (number, all) in
        trace.visits.iter().zip(&wishes).map(|(visit, wishes)| (visit.region, wishes)).into_group_map()
    {
        for (position, demand) in demands[number].iter_mut().enumerate() {
            let numbers =
                all.iter().map(|wishes| if let Wish::Box(it) = wishes[position] { Some(it) } else { None });
            demand.is_steady = matches!(numbers.clone().all_equal_value(), Ok(Some(_)));
        }
    }
    demands
}

/// The uses that may touch, under another name and in other iterations, what this one writes.
fn aliases(region: &Region, number: usize, position: usize, trace: &Trace, forms: &[Form]) -> Vec<usize> {
    let (written, form) = (&region.uses[position], &forms[position]);
    let is_in_step =
        |other: &Form| other.is_inside && form.offsets.is_some() && other.offsets == form.offsets;
    let may_clash = |other: &usize| {
        region.uses[*other].footprint.base != written.footprint.base
            && !is_in_step(&forms[*other])
            && trace.visits_of(number).any(|it| it.uses[position].objects.meets(&it.uses[*other].objects))
    };
    (0..forms.len())
        .filter(|_| written.writes() && matches!(region.runner, Runner::Blocks(..)))
        .filter(may_clash)
        .collect()
}

/// In a loop that `may_be_whole`, a rank's block may be all of it.
fn wish(
    region: &Region,
    visit: &Visit,
    position: usize,
    form: &Form,
    alignment: &Alignment,
    may_be_whole: bool,
    boxes: &mut Table<Held, ()>,
) -> Wish {
    let (used, seen) = (&region.uses[position], &visit.uses[position]);
    let is_own = alignment.is_own(visit.region, used, form);
    let (mut axes, mut cells) = (seen.axes[..form.axes].to_vec(), None);
    match form.lie {
        Lie::Along if is_own && (!may_be_whole || used.section.effect == Effect::Overwrite) => {
            return Wish::Nothing;
        }
        Lie::Across(_) => return Wish::Other,
        Lie::Along => {
            let is_plain = matches!(used.section.axes[0], Axis::Range { fold: Fold::None, .. })
                && matches!(visit.step, Some(1 | -1));
            if may_be_whole || !is_plain {
                return Wish::Other;
            }
            let shift = alignment.of_region(visit.region).cell;
            cells = visit.range.as_ref().map(|range| range.each_ref().map(|it| it + shift));
            axes[0] = [axes[0][0].clone(), &axes[0][1] + -shift, &axes[0][2] + -shift];
            // What is sent back is whole planes, so they are fetched whole.
            axes.truncate(if used.writes() { 1 } else { form.axes });
        }
        Lie::Fixed | Lie::Flat | Lie::Whole => {}
    }
    // A box that may leave its planes is compared by all of its axes.
    axes.extend(seen.axes[form.axes..].iter().filter(|_| !form.is_inside && form.lie != Lie::Whole).cloned());
    let on_root = matches!(region.runner, Runner::Root);
    let (address, objects, guard) =
        (seen.address.clone(), seen.objects.clone(), used.footprint.guard.clone());
    let end = seen.bytes_of_part.clone();
    let held =
        Held { address, objects, end, lie: form.lie, on_root, guard, is_inside: form.is_inside, cells, axes };
    Wish::Box(boxes.insert_full(held, ()).0)
}

/// The state before each node.
fn solve(regions: &[Region], trace: &Trace, wishes: &[Vec<Wish>], boxes: &[Held]) -> Vec<Option<State>> {
    let mut visits = vec![None; trace.sources.len()];
    trace.visits.iter().zip(wishes).for_each(|(visit, wishes)| visits[visit.node] = Some((visit, wishes)));
    let (mut before, mut after) = (vec![None; visits.len()], vec![None::<State>; visits.len()]);
    before[0] = Some(State::default());
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for (node, sources) in trace.sources.iter().enumerate() {
            let arriving = sources.iter().filter_map(|it| after[*it].clone()).chain(before[node].clone());
            let joined = arriving.reduce(|one, other| State {
                spread: &one.spread | &other.spread,
                held: &one.held & &other.held,
            });
            if joined == before[node] && after[node].is_some() {
                continue;
            }
            let Some(mut state) = joined else { continue };
            (before[node], has_changed) = (Some(state.clone()), true);
            if let Some((visit, wishes)) = visits[node] {
                state.held.extend(
                    wishes.iter().filter_map(|it| if let Wish::Box(it) = it { Some(*it) } else { None }),
                );
                for (_, seen) in
                    regions[visit.region].uses.iter().zip(&visit.uses).filter(|(used, _)| used.writes())
                {
                    state.spread.extend(seen.objects.iter());
                    state.held.retain(|it| !boxes[*it].objects.meets(&seen.objects));
                }
                while state.held.len() > MOST_HELD {
                    state.held.pop_first();
                }
            }
            after[node] = Some(state);
        }
    }
    before
}
