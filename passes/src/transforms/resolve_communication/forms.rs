//! How each section lies in the planes of its array.

use super::obstacles::{Obstacles, Why};
use super::regions::{Region, Runner, Use};
use super::trace::{Seen, Trace, Visit};
use crate::analysis::Analysis;
use crate::analysis::control::constant;
use crate::analysis::points_to::ObjectId;
use crate::analysis::symbolic::Poly;
use crate::distribution::as_partition;
use itertools::Itertools;
use pcc_dialects::ir::*;
use rustc_hash::FxHashMap;
use std::cell::OnceCell;

/// The most axes within a plane that a transfer selects by. It takes all of any further ones.
const MOST_INNER_AXES: usize = 2;

pub const WAVEFRONT: &str = "ranks pass parts of it down a pipeline";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lie {
    /// Its planes move with the index.
    Along,
    /// This axis within the planes moves with the index.
    Across(usize),
    Fixed,
    /// It is fixed, and its axes count from the start of the array without regard to planes.
    Flat,
    /// It may be anywhere in the array.
    Whole,
}

#[derive(Clone, Debug)]
pub struct Form {
    pub lie: Lie,
    /// How many of its axes describe it.
    pub axes: usize,
    /// Whether it is known to stay within the planes that its first axis names.
    pub is_inside: bool,
    /// The distances of its first and last plane from the index, if they are constant.
    pub offsets: Option<[i64; 2]>,
    /// Whether fetching it moves much more than its section.
    pub is_widened: bool,
}

struct Classifier<'a, 'p> {
    an: &'a Analysis<'p>,
    region: &'a Region<'p>,
    position: usize,
    used: &'a Use<'p>,
    visits: Vec<&'a Visit>,
    is_regular: OnceCell<bool>,
}

pub fn classify<'p>(
    an: &Analysis<'p>,
    regions: &[Region<'p>],
    trace: &Trace,
    obstacles: &mut Obstacles,
) -> Vec<Vec<Form>> {
    // The first loop that writes an array says what its planes are.
    let mut planes: FxHashMap<ObjectId, &Poly> = FxHashMap::default();
    for visit in &trace.visits {
        for (_, seen) in regions[visit.region].uses.iter().zip(&visit.uses).filter(|(used, _)| used.writes())
        {
            for (object, [stride, ..]) in seen.objects.iter().cartesian_product(seen.axes.first()) {
                planes.entry(object).or_insert(stride);
            }
        }
    }
    let agrees = |seen: &Seen| {
        let mut known = seen.objects.iter().filter_map(|object| planes.get(&object));
        known.all(|plane| seen.axes.first().is_some_and(|[stride, ..]| stride == *plane))
    };
    let mut forms = vec![];
    for (number, region) in regions.iter().enumerate() {
        let of_use = |(position, used): (usize, &Use<'p>)| {
            let visits = trace.visits_of(number).collect_vec();
            let has_planes = visits.iter().all(|visit| agrees(&visit.uses[position]));
            let classifier = Classifier { an, region, position, used, visits, is_regular: OnceCell::new() };
            let form = classifier.form(has_planes);
            if let Some(cause) = classifier.obstacle(&form, has_planes) {
                region.refuse(number, used, Why::RuntimeLayout, cause, obstacles);
            }
            form
        };
        forms.push(region.uses.iter().enumerate().map(of_use).collect());
    }
    forms
}

/// The slope of a plain range whose edges move together.
fn slope(axis: &Axis) -> Option<i64> {
    match axis {
        Axis::Range { lower, upper, fold: Fold::None, .. } if lower.slope == upper.slope => Some(lower.slope),
        _ => None,
    }
}

impl<'p> Classifier<'_, 'p> {
    fn seen(&self) -> impl Iterator<Item = &Seen> {
        self.visits.iter().map(|visit| &visit.uses[self.position])
    }

    fn form(&self, has_planes: bool) -> Form {
        let axes = &self.used.section.axes;
        let fixed_from = |from: usize| {
            axes.iter().skip(from).take(MOST_INNER_AXES).take_while(|it| slope(it) == Some(0)).count()
        };
        let moves = |axis: &Axis| matches!(axis, Axis::Range { lower, upper, .. } if lower.slope != 0 || upper.slope != 0);
        let form = |lie, count: usize| Form {
            lie,
            axes: count,
            is_inside: matches!(lie, Lie::Along | Lie::Across(_) | Lie::Fixed) && self.fits(0, true),
            offsets: self.offsets().filter(|_| lie == Lie::Along),
            is_widened: !matches!(lie, Lie::Along | Lie::Across(_)) && axes.iter().any(moves),
        };
        // The support code widens a box that leaves its planes, but cannot know about the axes that it is not given.
        let closed = |from: usize| {
            (from.max(1)..=from + fixed_from(from)).rev().find(|count| self.fits(count - 1, has_planes))
        };
        let is_wrapped = matches!(axes.first(), Some(Axis::Range { lower, upper, fold: Fold::Wrap(_), .. }) if (lower.slope, upper.slope) == (1, 1));
        let across = (1..=MOST_INNER_AXES)
            .find(|at| axes.get(*at).and_then(slope) == Some(1) && fixed_from(1) + 1 >= *at);
        let found = match (axes.first().and_then(slope), across) {
            _ if !self.seen().all(|it| it.starts_at_base) => None,
            _ if self.used.section.bytes.is_none() || axes.contains(&Axis::Follow) => None,
            _ if !has_planes => closed(0).filter(|_| fixed_from(0) > 0).map(|count| form(Lie::Flat, count)),
            (first, _) if first == Some(1) || is_wrapped => closed(1).map(|count| form(Lie::Along, count)),
            // Old code runs through all of `a(n, m)` as `a(i, 1)`, so there the declared rows prove nothing.
            (Some(0), Some(at))
                if self.fits(0, self.seen().all(|it| it.axes[0][2].as_constant() != Some(0))) =>
            {
                Some(form(Lie::Across(at), (at + 1 + fixed_from(at + 1)).min(1 + MOST_INNER_AXES)))
            }
            (Some(0), None) => closed(1).map(|count| form(Lie::Fixed, count)),
            _ => None,
        };
        found.unwrap_or_else(|| Form { is_widened: self.used.section.bytes.is_some(), ..form(Lie::Whole, 0) })
    }

    fn offsets(&self) -> Option<[i64; 2]> {
        slope(self.used.section.axes.first()?)?;
        let offsets = |seen: &Seen| Some([seen.axes[0][1].as_constant()?, seen.axes[0][2].as_constant()?]);
        self.seen().map(offsets).all_equal_value().ok().flatten()
    }

    /// Whether all axes after this one stay within one of its steps.
    fn fits(&self, axis: usize, trusts_declarations: bool) -> bool {
        self.visits.iter().all(|visit| self.is_proved_to_fit(visit, axis))
            || (trusts_declarations && self.is_regular())
    }

    fn is_proved_to_fit(&self, visit: &Visit, outer: usize) -> bool {
        let (section, seen) = (&self.used.section, &visit.uses[self.position]);
        let (Some(bytes), Some([stride, ..])) =
            (section.bytes.as_ref().and_then(constant), seen.axes.get(outer))
        else {
            return false;
        };
        let is_natural = |poly: &Poly| poly.as_constant().is_some_and(|it| it >= 0);
        let extreme = |slope: i64, offset: &Poly, is_upper: bool| match slope {
            0 => Some(offset.clone()),
            _ => Some(
                offset
                    + &(&visit.step.and(visit.range.as_ref())?[usize::from(is_upper == (slope > 0))] * slope),
            ),
        };
        let mut room = stride.clone();
        for (axis, [stride, from, to]) in section.axes.iter().zip(&seen.axes).skip(outer + 1) {
            room = match axis {
                Axis::Offset(_) if is_natural(from) => &room - from,
                Axis::Range { lower, upper, fold: Fold::None, .. } => {
                    let Some((least, greatest)) =
                        extreme(lower.slope, from, false).zip(extreme(upper.slope, to, true))
                    else {
                        return false;
                    };
                    // What is left must be some bytes or some steps, and a step is positive if anything fits in it.
                    let slack = &room - &(&(&greatest + 1) * stride);
                    let steps = stride.terms().last().map(|(atoms, factor)| slack.quotient(atoms, *factor));
                    let is_steps = steps.is_some_and(|steps| is_natural(&steps) && &steps * stride == slack);
                    if !is_natural(&least) || !(is_natural(&slack) || is_steps) {
                        return false;
                    }
                    stride.clone()
                }
                _ => return false,
            };
        }
        is_natural(&(&room + -bytes))
    }

    /// Whether its axes are the array's declared dimensions, which a valid program stays within.
    fn is_regular(&self) -> bool {
        *self.is_regular.get_or_init(|| {
            let (mut ty, mut depth) = match &self.used.footprint.base {
                Operand::Reference(place) => (&place.ty, 0),
                Operand::Value(pointer) => (pointer.ty.target().unwrap_or(&Type::Void), 1),
            };
            while ty.is_array() {
                (depth, ty) = (depth + ty.dims().len(), ty.element());
            }
            let Some(body) = as_partition(self.region.stmt).map(|it| &it.body.stmts) else { return false };
            let accesses =
                body.iter().flat_map(|stmt| self.an.effects(self.region.proc, stmt, None).accesses);
            let mut own = accesses.filter(|it| it.objects.meets(&self.used.objects) && !it.ty.is_pointer());
            let axes = &self.used.section.axes;
            let element = self.an.program.bytes_of(ty).map(|bytes| bytes as i64);
            let ends_in_element = |seen: &Seen| {
                seen.axes.get(depth.wrapping_sub(1)).is_some_and(|[it, ..]| it.as_constant() == element)
            };
            axes.iter().take(depth).all(|it| matches!(it, Axis::Range { .. }))
                && (axes.len() == depth || matches!(ty, Type::Record(_)))
                && self.seen().all(ends_in_element)
                && own.all(|it| it.address.regular && it.bytes.is_some())
        })
    }

    fn obstacle(&self, form: &Form, has_planes: bool) -> Option<&'static str> {
        let section = &self.used.section;
        let is_owner = matches!(self.region.runner, Runner::Owner(_));
        let is_one_step = |axis: usize| self.seen().all(|it| it.axes[axis][1] == it.axes[axis][2]);
        let is_apart = match form.lie {
            Lie::Along => slope(&section.axes[0]).is_some() && (is_owner || is_one_step(0)),
            Lie::Across(axis) => is_one_step(axis),
            _ => false,
        };
        Some(match section.effect {
            _ if section.axes.contains(&Axis::Follow) => "its rows are reached through a table of pointers",
            Effect::Read => return None,
            Effect::Leave => "it is scratch of a loop, and is read afterwards",
            _ if self.region.is_in_order() && !is_apart => WAVEFRONT,
            _ if !has_planes => "loops write it in planes whose sizes are not known to be the same",
            _ if !is_apart => "a loop does not write it one plane or one row an iteration",
            _ if !form.is_inside => "what an iteration writes is not known to stay within one plane",
            _ => return None,
        })
    }
}
