//! Adds the transfers to the regions that nothing keeps on the runtime.

use super::forms::{Form, Lie, WAVEFRONT};
use super::obstacles::{Obstacles, Why};
use super::regions::{Region, Runner, Use};
use super::storage::{Interiors, births, declared_bytes};
use super::trace::Visit;
use super::{Plan, direct};
use crate::analysis::control::constant;
use crate::analysis::points_to::Objects;
use crate::analysis::symbolic::Poly;
use crate::analysis::{Analysis, site};
use crate::distribution::as_partition;
use crate::edits::Edits;
use crate::fusion::is_joined;
use crate::make;
use itertools::Itertools;
use pcc_dialects::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// The last cell of a box that takes in all planes.
pub const ALL_PLANES: i64 = 1 << 60;

/// The support code numbers so many sets of blocks, families and repeated transfers.
const MOST_NUMBERED: u32 = 255;

/// An array that is known to be smaller than this fills no huge page on a rank.
const LEAST_CLAIMED: i64 = 4 << 20;

struct Annotator<'a, 'p> {
    an: &'a Analysis<'p>,
    plan: Plan<'a, 'p>,
    /// The sizes of plane that each family is written in.
    planes: FxHashMap<u32, Vec<&'a Poly>>,
    /// The uses that write some object before any other does.
    first_writers: FxHashSet<(usize, usize)>,
    /// The families whose changes must be noted.
    watched: FxHashSet<u32>,
    guarded: u32,
}

/// An operation, and the position of the use that it is for.
type Step = (usize, DirectOp);

/// An obstacle, and the position of the use that has it.
type Refusal = (usize, &'static str);

pub fn annotate<'p>(
    an: &Analysis<'p>,
    procs: &[&'p Proc],
    plan: Plan<'_, 'p>,
    obstacles: &mut Obstacles,
    edits: &mut Edits,
) {
    let mut annotator = Annotator::new(an, plan);
    let (interiors, mut measured) = (Interiors::new(an, procs), FxHashMap::<Objects, _>::default());
    let mut planned = vec![];
    for (number, region) in plan.regions.iter().enumerate() {
        let inside = region.uses.iter().position(|it| !interiors.is_start(&it.footprint.base));
        let steps = match inside {
            Some(position) => {
                Err((position, "it is reached through a pointer or an argument that may be a part of it"))
            }
            None => annotator.steps(number, region),
        };
        let mut measures = vec![];
        let steps = steps.and_then(|steps| {
            for (position, _) in steps.iter().filter(|(_, op)| matches!(op, DirectOp::Planes(it) if it.bytes.is_none() && it.action != PlaneAction::Claim)) {
                let objects = &region.uses[*position].objects;
                let births = measured.entry(objects.clone()).or_insert_with(|| births(an, procs, objects));
                measures.extend(births.clone().ok_or((*position, "its size is known only to the allocator"))?);
            }
            Ok(steps)
        });
        match steps {
            Ok(steps) => planned.push((number, region, steps, measures)),
            Err((position, cause)) => {
                region.refuse(number, &region.uses[position], Why::RuntimeLayout, cause, obstacles)
            }
        }
    }
    obstacles.weigh_slight_gains();
    let (refused, mut marked) = (obstacles.refused(plan.regions.len()), FxHashSet::default());
    for (number, region, mut steps, measures) in planned.into_iter().filter(|(number, ..)| !refused[*number])
    {
        steps.extend(annotator.changes(number, region));
        let header = [direct(annotator.header(number, region), region.stmt.location)];
        match (as_partition(region.stmt), region.setup) {
            (Some(partition), _) => edits.at_start(&partition.setup, header),
            (None, parts) => parts.iter().for_each(|part| edits.before(part, header.clone())),
        }
        for (position, op) in steps {
            edits.after(region.uses[position].stmt, [direct(op, region.stmt.location)]);
        }
        for birth in measures.into_iter().filter(|it| marked.insert(site(*it))) {
            edits.before(birth, [direct(DirectOp::Measure, birth.location)]);
        }
    }
}

impl<'a, 'p> Annotator<'a, 'p> {
    fn new(an: &'a Analysis<'p>, plan: Plan<'a, 'p>) -> Self {
        let (mut planes, mut first_writers, mut written) =
            (FxHashMap::<_, Vec<_>>::default(), FxHashSet::default(), FxHashSet::default());
        for visit in &plan.trace.visits {
            let uses = plan.regions[visit.region].uses.iter().zip(&visit.uses).enumerate();
            for (position, (used, seen)) in uses.filter(|(_, (used, _))| used.writes()) {
                let known = planes.entry(used.families[0]).or_default();
                known.extend(seen.axes.first().map(|[stride, ..]| stride).filter(|it| !known.contains(it)));
                if seen.objects.iter().filter(|it| written.insert(*it)).count() > 0 {
                    first_writers.insert((visit.region, position));
                }
            }
        }
        Self { an, plan, planes, first_writers, watched: FxHashSet::default(), guarded: 0 }
    }

    fn header(&self, number: usize, region: &Region) -> DirectOp {
        let position = self.plan.alignment.of_region(number);
        match &region.runner {
            Runner::Owner(plane) => DirectOp::Resolved {
                blocks: position.blocks,
                shift: 0,
                cell: Some(self.plus(plane, position.cell)),
            },
            _ => DirectOp::Resolved { blocks: position.blocks, shift: position.cell, cell: None },
        }
    }

    fn steps(&mut self, number: usize, region: &Region<'p>) -> Result<Vec<Step>, Refusal> {
        let Plan { alignment, trace, .. } = self.plan;
        let (forms, demands) = (&self.plan.forms[number], &self.plan.demands[number]);
        let (mut steps, mut compared) = (vec![], FxHashSet::default());
        for (position, used) in
            region.uses.iter().enumerate().filter(|_| trace.visits_of(number).next().is_some())
        {
            let (form, demand) = (&forms[position], &demands[position]);
            self.check(number, region, position).map_err(|cause| (position, cause))?;
            let base = &used.footprint.base;
            for other in demand.aliases.iter().map(|it| &region.uses[*it].footprint.base) {
                if !compared.contains(&(other, base)) && compared.insert((base, other)) {
                    steps.push((position, DirectOp::Distinct(base.clone(), other.clone())));
                }
            }
            let is_own = alignment.is_own(number, used, form);
            let is_large = declared_bytes(self.an, used, false)
                .and_then(|it| constant(&it))
                .is_none_or(|it| it >= LEAST_CLAIMED);
            let claims = is_own
                && is_large
                && self.first_writers.contains(&(number, position))
                && matches!(region.runner, Runner::Blocks(..));
            let fetch = match (form.lie, &region.runner) {
                (Lie::Along, _) => PlaneAction::Halo,
                (Lie::Across(_), _) => PlaneAction::Transpose,
                (_, Runner::Root) => PlaneAction::Gather,
                _ => PlaneAction::Allgather,
            };
            let actions = [
                (claims, PlaneAction::Claim),
                (demand.fetches, fetch),
                (used.writes() && !is_own, PlaneAction::Restore),
            ];
            for (_, action) in actions.into_iter().filter(|(is_due, _)| *is_due) {
                if action != PlaneAction::Claim && !self.an.points_to.contents(&used.objects).is_empty() {
                    return Err((position, "its planes hold pointers, which mean nothing on another rank"));
                }
                let mut planes = self
                    .planes(number, position, form, action)
                    .ok_or((position, "code that reads it cannot name the size of its planes"))?;
                planes.if_changed =
                    action == fetch && demand.is_often_fresh && demand.is_steady && self.may_guard(used);
                steps.push((position, DirectOp::Planes(Box::new(planes))));
            }
        }
        Ok(steps)
    }

    fn may_guard(&mut self, used: &Use) -> bool {
        let may =
            self.guarded < MOST_NUMBERED && matches!(used.families[..], [only] if only <= MOST_NUMBERED);
        self.guarded += u32::from(may);
        self.watched.extend(may.then_some(used.families[0]));
        may
    }

    /// Checks what the runtime would test before it divides a loop.
    fn check(&self, number: usize, region: &Region<'p>, position: usize) -> Result<(), &'static str> {
        let (used, forms, alignment) =
            (&region.uses[position], &self.plan.forms[number], self.plan.alignment);
        let form = &forms[position];
        if alignment.of_array(used).blocks > MOST_NUMBERED {
            return Err("the program has too many differently distributed arrays");
        }
        if !used.writes() {
            return Ok(());
        }
        // Ranks that take turns hand on scalars, and no planes.
        let crosses = |(other, form): (&Use, &Form)| {
            other.objects.meets(&used.objects) && !alignment.is_own(number, other, form)
        };
        if region.is_in_order() && region.uses.iter().zip(forms).any(crosses) {
            return Err(WAVEFRONT);
        }
        let is_loop = matches!(region.runner, Runner::Blocks(..));
        let is_apart = |other: usize| {
            let moving = if let Lie::Across(axis) = form.lie { axis } else { 0 };
            let has_same_edges =
                |it: &Visit| it.uses[other].axes.get(moving) == it.uses[position].axes.get(moving);
            let is_plain =
                matches!(region.uses[other].section.axes.first(), Some(Axis::Range { fold: Fold::None, .. }));
            forms[other].lie == form.lie
                && forms[other].is_inside
                && is_plain
                && self.plan.trace.visits_of(number).all(has_same_edges)
        };
        let is_own = alignment.is_own(number, used, form);
        if !is_own && as_partition(region.stmt).is_some_and(is_joined) {
            return Err("fused loops write planes that other ranks own");
        }
        // The analysis has compared the accesses under one name, but ranks exchange whole planes or rows.
        let must_be_apart = |other: &Use| {
            other.footprint.base == used.footprint.base
                && (used.footprint.unproved || (other.writes() && !is_own))
        };
        if is_loop && region.uses.iter().enumerate().any(|(at, other)| must_be_apart(other) && !is_apart(at))
        {
            return Err("only a test can show that the ranks' parts of it do not overlap");
        }
        let mut aliases =
            self.plan.demands[number][position].aliases.iter().map(|it| &region.uses[*it]).peekable();
        if aliases.peek().is_some()
            && aliases
                .chain([used])
                .any(|it| it.footprint.guard.is_some() && region.proc.language.is_fortran())
        {
            return Err("it may be the same as an argument that may be absent");
        }
        let mut is_steady = true;
        let touches = self.an.touches(region.stmt);
        used.stmt.parts(&mut |part| {
            is_steady &= !matches!(part, Node::Expr(it) if !self.an.is_steady(it, &touches))
        });
        if is_own || is_steady { Ok(()) } else { Err("a loop changes the bounds of what it must send back") }
    }

    /// Notes the families that a region writes, for the transfers that ask about them.
    fn changes(&mut self, number: usize, region: &Region) -> Vec<Step> {
        let written = region
            .uses
            .iter()
            .enumerate()
            .filter(|(_, it)| it.writes() && self.watched.contains(&it.families[0]));
        let written = written.unique_by(|(_, it)| (it.families[0], it.footprint.guard.clone())).collect_vec();
        let change = |(position, _): (usize, &Use)| {
            let form = Form { axes: 1, ..self.plan.forms[number][position].clone() };
            Some((
                position,
                DirectOp::Planes(Box::new(self.planes(number, position, &form, PlaneAction::Change)?)),
            ))
        };
        written.into_iter().filter_map(change).collect()
    }

    fn planes(&mut self, number: usize, position: usize, form: &Form, action: PlaneAction) -> Option<Planes> {
        let (used, mut visits) =
            (&self.plan.regions[number].uses[position], self.plan.trace.visits_of(number));
        let (array, shift) = (self.plan.alignment.of_array(used), self.plan.alignment.of_region(number).cell);
        // Planes that are sent back travel whole, both ways.
        let is_lent =
            used.writes() && form.lie == Lie::Along && !self.plan.alignment.is_own(number, used, form);
        let mut axes = used.section.axes[..if is_lent { 1 } else { form.axes }].to_vec();
        let mut fixed = |lower, upper| {
            let [lower, upper] = [lower, upper].map(|it| Edge { slope: 0, offset: Expr::int(it) });
            Some(Axis::Range { stride: self.plane_bytes(used)?, lower, upper, fold: Fold::None, track: None })
        };
        match form.lie {
            Lie::Whole => axes = vec![fixed(-ALL_PLANES, ALL_PLANES - array.cell)?],
            Lie::Flat => axes.insert(0, fixed(0, 0)?),
            _ => {}
        }
        let reach = self.plan.alignment.reach(number, used, form);
        for (level, axis) in axes.iter_mut().enumerate() {
            let Axis::Range { stride, lower, upper, track, .. } = axis else { return None };
            (*stride, *track) = (self.plus(stride, 0), None);
            for (end, edge) in [lower, upper].into_iter().enumerate() {
                let moved =
                    self.plus(&edge.offset, if level == 0 { array.cell } else { 0 } - edge.slope * shift);
                edge.offset = reach.filter(|_| level == 0).map_or(moved, |reach| Expr::int(reach[end]));
            }
        }
        Some(Planes {
            action,
            name: used.footprint.name,
            family: used.families[0],
            blocks: array.blocks,
            if_changed: false,
            base: used.footprint.base.clone(),
            origin: Expr::int(array.cell),
            bytes: declared_bytes(self.an, used, visits.all(|it| it.uses[position].has_true_size)),
            axes,
        })
    }

    /// The size of a plane, for a use that does not go by planes.
    fn plane_bytes(&mut self, used: &Use) -> Option<Expr> {
        let mut sizes = used.families.iter().filter_map(|it| self.planes.get(it)).flatten();
        match (sizes.all_equal_value().ok()?.as_constant(), &used.families[..]) {
            (Some(bytes), _) => Some(Expr::int(bytes)),
            (None, &[family]) if family <= MOST_NUMBERED => {
                self.watched.insert(family);
                Some(make::support_call("plane_of", [Operand::Value(Expr::int(family.into()))], Type::I64))
            }
            _ => None,
        }
    }

    /// An integer plus a constant, as simply as it can be written.
    fn plus(&self, expr: &Expr, by: i64) -> Expr {
        self.an
            .symbols
            .to_expr(&(&self.polynomial(expr) + by))
            .unwrap_or_else(|| make::shifted(expr.clone(), by))
    }

    fn polynomial(&self, expr: &Expr) -> Poly {
        let symbols = &self.an.symbols;
        match &expr.kind {
            ExprKind::Int(value) => (*value).into(),
            ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul), left, right)
                if !left.ty.is_pointer() =>
            {
                symbols.op(*op, self.polynomial(left), self.polynomial(right))
            }
            ExprKind::Unary(UnaryOp::Neg, value) => -&self.polynomial(value),
            ExprKind::Convert { value, .. }
                if expr.ty == Type::I64 && value.as_load().is_some() && value.ty.is_integer() =>
            {
                self.polynomial(value)
            }
            _ => self
                .plan
                .trace
                .lower_bounds
                .get(expr)
                .copied()
                .flatten()
                .map_or_else(|| symbols.input(expr.clone()), Poly::from),
        }
    }
}
