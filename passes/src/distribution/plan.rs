//! Checks that a loop can be divided, and works out all that doing so takes. Nothing is changed here.

use super::{Describer, Families, ranges, results};
use crate::analysis::effects::{Access, FrameKind, has_inclusive_tie};
use crate::analysis::reasons::Why;
use crate::analysis::streams::speedup;
use crate::analysis::touches::Class;
use crate::analysis::verdict::Body;
use crate::analysis::{Analysis, Group, Role, by_array, control, coverage};
use crate::make;
use itertools::Itertools;
use pcc_dialects::ir::*;

#[derive(Default)]
pub struct Plan<'p> {
    /// Requirements, and a footprint for each array that is written, of family 0.
    pub setup: Vec<DistOp>,
    /// The reads of the other arrays, which matter if something else distributes them.
    reads: Vec<(Name, Vec<Access>)>,
    pub results: Vec<MpiOp>,
    pub work: Option<[Expr; 2]>,
    pub keeps_index: bool,
    /// Whether the order of the iterations decides between an extreme of +0 and one of -0.
    pub has_ties: bool,
    /// The results that can be combined only if the statements that set them keep a record.
    pub tracked: Vec<(Combiner, Place, Vec<&'p Stmt>)>,
}

impl Plan<'_> {
    /// The whole setup, now that the distributed storage is known.
    pub fn described(&self, describer: &Describer, families: &Families, at: Location) -> Vec<Stmt> {
        let mut setup = self.setup.clone();
        for op in &mut setup {
            if let DistOp::Footprint(footprint) = op {
                let among = families.among(Families::objects(describer.an, footprint).iter());
                footprint.family = among.first().copied().unwrap_or_default();
            }
        }
        setup.extend(
            self.reads
                .iter()
                .flat_map(|(name, reads)| describer.reads(&reads.iter().collect_vec(), *name, families)),
        );
        let tests = ranges::for_sections(&setup, at);
        let ordered = tests.into_iter().chain(setup).sorted_by_key(|op| !matches!(op, DistOp::Require(_)));
        ordered.dedup().map(|op| make::dist(op, at)).collect()
    }
}

struct Planner<'a, 'p> {
    an: &'a Analysis<'p>,
    describer: &'a Describer<'a, 'p>,
    stmt: &'p Stmt,
    order: Order,
    plan: Plan<'p>,
}

pub fn plan_loop<'p>(
    describer: &Describer<'_, 'p>,
    stmt: &'p Stmt,
    body: &Body,
    order: Order,
    strict: bool,
) -> Result<Plan<'p>, Reason> {
    let (an, proc) = (describer.an, describer.proc);
    let (StmtKind::For(counted), FrameKind::Loop { index, first, last, .. }) =
        (&stmt.kind, &*body.iterations.frame)
    else {
        return Err(Why::UncountedLoop.at(stmt.location));
    };
    let touches = an.touches(stmt);
    // A pointer's first value is used again after the loop; integer bounds are evaluated once.
    let between = if counted.first.ty.is_pointer() { touches.clone() } else { Default::default() };
    let is_inert = |expr: &Expr| an.is_steady(expr, &between);
    if proc.flags.frozen {
        return Err(Why::NotEditable.at(stmt.location));
    }
    if ![&counted.first, &counted.limit].into_iter().all(is_inert) || !an.is_steady(&counted.step, &touches) {
        return Err(Why::UncountedLoop.at(stmt.location));
    }
    let mut planner = Planner { an, describer, stmt, order, plan: Plan::default() };
    for group in &body.groups {
        planner
            .add(group, Some(body), strict)
            .map_err(|why| why.at(group.writes().next().unwrap_or(&group.accesses[0]).at))?;
    }
    let mut plan = planner.plan;
    plan.setup.extend(requirements(describer, stmt, counted, body)?.into_iter().map(DistOp::Require));
    // A read that may meet a write must be described: to be tested against it, or to be fetched after it.
    for (name, reads) in &plan.reads {
        let is_stored = |group: &&Group| matches!(group.role, Role::Independent { .. } | Role::Carried(_));
        let mut pairs = body.groups.iter().filter(is_stored).flat_map(Group::writes).cartesian_product(reads);
        let is_suspect = pairs.any(|(write, read)| {
            write.address.base != read.address.base && an.may_alias(proc, [write, read])
        });
        if is_suspect && describer.footprint(&reads.iter().collect_vec(), *name).is_none() {
            return Err(Why::NotNameable(*name).at(reads[0].at));
        }
    }
    plan.results = results::in_order(stmt, plan.results);
    // A loop without inner ones is close to being too short, where it matters that it vectorizes.
    let each = &body.iterations.each.work;
    let is_leaf = body.iterations.each.accesses.iter().all(|it| it.indices().count() == 1);
    let each = each
        .as_constant()
        .filter(|_| is_leaf)
        .map_or(each.clone(), |it| (it / speedup(an, stmt, body)).max(1).into());
    plan.work = Some([first, last].map(|end| describer.estimate(&an.symbols.replace(&each, *index, end))));
    plan.keeps_index = !counted.declares && an.is_live_after(proc, stmt, &an.points_to.var(counted.index));
    Ok(plan)
}

/// The conditions on switches, checks, sizes and the step that a loop's verdict rests on.
pub fn requirements(
    describer: &Describer,
    stmt: &Stmt,
    counted: &For,
    body: &Body,
) -> Result<Vec<Expr>, Reason> {
    let is_off = |switch: &Expr| match &switch.kind {
        ExprKind::Binary(BinaryOp::Ne, left, right) => {
            make::test(BinaryOp::Eq, (**left).clone(), (**right).clone())
        }
        _ => Expr::new(ExprKind::Unary(UnaryOp::Not, Box::new(switch.clone())), Type::LOGICAL),
    };
    let mut all = body.switches.iter().map(is_off).collect_vec();
    for case in body.exceptions() {
        let fails = |poly| {
            Some(make::test(BinaryOp::Lt, ranges::without_overflow(describer.expr(poly)?), Expr::int(0)))
        };
        let avoided = case
            .iter()
            .map(fails)
            .collect::<Option<Vec<_>>>()
            .and_then(|all| make::joined(BinaryOp::Or, all))
            .filter(|it| describer.proc.language == Language::C || describer.is_sure_value(it));
        let private = body
            .groups
            .iter()
            .find(|it| matches!(&it.role, Role::Private { unless, .. } if unless.contains(case)));
        let why = private.map_or(Why::EndsProgram, |it| Why::NotNameable(it.name(describer.an)));
        let avoided = avoided.ok_or_else(|| why.at(stmt.location))?;
        all.extend(
            ranges::for_condition(&avoided).into_iter().chain([avoided]).map(|it| describer.guarded(it)),
        );
    }
    if counted.test != LoopTest::Counted && control::constant(&counted.step).is_none() {
        let op =
            if matches!(counted.test, LoopTest::Lt | LoopTest::Le) { BinaryOp::Gt } else { BinaryOp::Lt };
        all.push(make::test(op, counted.step.clone(), Expr::int(0)));
    }
    Ok(all.into_iter().unique().collect())
}

/// Plans a statement, with these accesses, that one rank runs for all.
pub fn plan_owner<'p>(
    describer: &Describer<'_, 'p>,
    stmt: &'p Stmt,
    accesses: &[Access],
) -> Result<Plan<'p>, Reason> {
    let an = describer.an;
    let frozen = describer.proc.flags.frozen.then(|| Why::NotEditable.at(stmt.location));
    if let Some(reason) = an.hazards(describer.proc, stmt).into_iter().chain(frozen).next() {
        return Err(reason);
    }
    let mut planner = Planner { an, describer, stmt, order: Order::Owner, plan: Plan::default() };
    for accesses in by_array(accesses) {
        let role = if accesses.iter().any(|it| it.writes) { Role::Carried(vec![]) } else { Role::ReadOnly };
        let group = Group { accesses, role };
        if an.may_be_constant(describer.proc, &group) {
            return Err(Why::MayBeConstant(group.name(an)).at(stmt.location));
        }
        planner.add(&group, None, false).map_err(|why| why.at(stmt.location))?;
    }
    Ok(planner.plan)
}

impl Planner<'_, '_> {
    fn add(&mut self, group: &Group, body: Option<&Body>, strict: bool) -> Result<(), Why> {
        let (an, name) = (self.an, group.name(self.an));
        let outlives = || an.outlives(self.describer.proc, self.stmt, group);
        let reads = || group.accesses.iter().filter(|it| !it.writes).cloned().collect_vec();
        let is_combined = matches!(group.role, Role::Reduction(_))
            && group.cell().is_some()
            && body.is_some_and(|body| self.has_only_free_scalars(body, strict));
        let is_in_order = self.order != Order::Concurrent && !is_combined;
        let result = match &group.role {
            Role::ReadOnly => {
                self.read(name, reads());
                return Ok(());
            }
            Role::Private { copied_in, .. } if !outlives() => {
                self.read(name, copied_in.iter().map(|position| group.accesses[*position].clone()).collect());
                return Ok(());
            }
            Role::Induction(step) => {
                let cell = group.cell().and_then(|cell| self.describer.place(cell));
                let (place, step) =
                    cell.zip(self.describer.unguarded(step)).ok_or(Why::CarriedScalar(name))?;
                Some(MpiOp::Allreduce { op: Combiner::Induction, place, count: Some(step) })
            }
            Role::Carried(_) if body.is_none() && group.cell().is_some() && !outlives() => {
                self.read(name, reads());
                return Ok(());
            }
            _ if group.writes().any(|write| stores_pointers(an, write)) => {
                return Err(Why::WritesPointers(name));
            }
            Role::Private { copied_in, .. }
                if body.is_some_and(|body| group.is_written_alike(an, &body.iterations)) =>
            {
                if group.cell().is_none() {
                    return self.leave(group, copied_in, name);
                }
                results::scalar(self.describer, group, Combiner::Last)
            }
            _ if is_in_order && group.cell().is_some() => results::scalar(
                self.describer,
                group,
                if body.is_some() { Combiner::Carry } else { Combiner::Last },
            ),
            Role::Private { .. } if group.cell().is_some() => return self.track(group, Combiner::With, name),
            Role::Reduction(op) if !is_in_order && !self.settles_ties(group, *op) => {
                return Err(Why::CarriedScalar(name));
            }
            Role::Reduction(op @ (Combiner::ForgetfulMin | Combiner::ForgetfulMax)) if !is_in_order => {
                return self.track(group, *op, name);
            }
            Role::Reduction(Combiner::Sum | Combiner::Product)
                if strict && !is_in_order && group.accesses[0].ty.is_floating() =>
            {
                return Err(Why::StrictReduction(name));
            }
            Role::Reduction(op) if group.cell().is_some() => results::scalar(self.describer, group, *op),
            Role::Reduction(op) if !is_in_order => self.combine_array(group, body, *op),
            Role::Independent { .. } if !is_in_order && self.is_scattered(group, body, name) => {
                self.combine_array(group, body, Combiner::Merge)
            }
            Role::Independent { proved } => return self.write(group, name, !proved),
            _ if is_in_order => return self.write(group, name, false),
            _ => return Err(Why::CarriedScalar(name)),
        };
        // The value before the loop takes part, so it must be up to date everywhere.
        let before = match &result {
            Some(_) if group.cell().is_none() => Access { bytes: None, ..group.accesses[0].clone() },
            Some(_) => group.accesses[0].clone(),
            None => return Err(Why::NotNameable(name)),
        };
        let context = before.context[..usize::from(body.is_some())].into();
        self.read(name, vec![Access { writes: false, context, ..before }]);
        self.plan.results.extend(result);
        Ok(())
    }

    /// Notes whether a reduction may have to choose between the two zeros, and says whether ranks can.
    fn settles_ties(&mut self, group: &Group, op: Combiner) -> bool {
        use Combiner::*;
        let (an, first) = (self.an, &group.accesses[0]);
        if !matches!(op, Min | Max | ForgetfulMin | ForgetfulMax) || !first.ty.is_floating() {
            return true;
        }
        let mut ties = an.reached_ties(self.stmt);
        ties.retain(|it| an.points_to.place(it.best).meets(&first.objects));
        let is_strict = ties.iter().all(|it| !it.is_inclusive);
        let starts_at_zero = |best| an.starts_at_zero(self.describer.proc, self.stmt, best, op);
        self.plan.has_ties |= !(ties.is_empty() || is_strict && group.cell().is_some_and(starts_at_zero));
        // Lowering finds the comparison by the result's place.
        let is_found = || {
            let place = group.cell().and_then(|cell| self.describer.place(cell));
            place.is_some_and(|it| has_inclusive_tie(self.stmt, &it))
        };
        is_strict || an.can_settle_ties(self.stmt, group) && is_found()
    }

    /// Whether the scalars that a loop hands on are all reductions that may be combined in any order. A pipeline
    /// then combines them at its end, since its stages could not overlap if each waited for them.
    fn has_only_free_scalars(&self, body: &Body, strict: bool) -> bool {
        use Combiner::*;
        let is_free = |group: &Group| match group.role {
            Role::Reduction(op) => {
                !(matches!(op, With | ForgetfulMin | ForgetfulMax)
                    || strict && group.accesses[0].ty.is_floating())
            }
            Role::Carried(_) => false,
            _ => true,
        };
        body.groups.iter().filter(|it| it.cell().is_some()).all(is_free)
            && self.an.reached_ties(self.stmt).is_empty()
    }

    fn combine_array(&mut self, group: &Group, body: Option<&Body>, op: Combiner) -> Option<MpiOp> {
        results::array(self.describer, group, op).or_else(|| {
            // All of the allocation is reset and combined, so the loop must use it for nothing else.
            // A merge resets nothing.
            let all = body.into_iter().flat_map(|it| &it.groups);
            let users =
                all.filter(|it| it.accesses.iter().any(|it| it.objects.meets(&group.accesses[0].objects)));
            (op == Combiner::Merge || users.count() == 1).then_some(())?;
            let (result, is_known) = results::allocation(self.describer, group, op)?;
            self.plan.setup.push(is_known);
            Some(result)
        })
    }

    /// Whether only a directive keeps the blocks' writes apart, as in `a(k(i))`, so that no section tells who owns what.
    fn is_scattered(&self, group: &Group, body: Option<&Body>, name: Name) -> bool {
        let moves = |axis: &Axis| matches!(axis, Axis::Range { lower, upper, .. } if lower.slope != 0 && upper.slope != 0);
        let is_sliced = |it: Footprint| it.sections.iter().all(|section| section.axes.iter().any(moves));
        // Two merges of the same bytes would undo each other.
        let is_rival = |other: &&Group| other.writes().any(|it| it.may_meet(&group.accesses[0]));
        self.an.is_declared_independent(self.stmt, group)
            && body.into_iter().flat_map(|it| &it.groups).filter(is_rival).count() == 1
            && !self.describer.footprint(&group.writes().collect_vec(), name).is_some_and(is_sliced)
    }

    fn track(&mut self, group: &Group, op: Combiner, name: Name) -> Result<(), Why> {
        let found = (results::scalar(self.describer, group, op), self.an.plain_writers(self.stmt, group));
        let (Some(MpiOp::Allreduce { place, .. }), Some(writers)) = found else {
            return Err(Why::CarriedScalar(name));
        };
        self.read(name, vec![Access { writes: false, ..group.accesses[0].clone() }]);
        self.plan.tracked.push((op, place, writers));
        Ok(())
    }

    fn read(&mut self, name: Name, mut reads: Vec<Access>) {
        reads.retain(|read| !read.ty.is_pointer());
        if !reads.is_empty() {
            self.plan.reads.push((name, reads));
        }
    }

    fn write(&mut self, group: &Group, name: Name, unproved: bool) -> Result<(), Why> {
        let all = group.accesses.iter().collect_vec();
        let exposed = coverage::exposed(self.an, &all, usize::from(self.order != Order::Owner));
        let needed = all
            .into_iter()
            .zip(exposed)
            .filter(|(it, exposed)| it.writes || *exposed)
            .map(|(it, _)| it)
            .collect_vec();
        let footprint = self.describer.footprint(&needed, name).ok_or(Why::NotNameable(name))?;
        if self.order != Order::Owner
            && footprint.sections.iter().any(|it| it.effect != Effect::Read && it.bytes.is_none())
        {
            return Err(Why::UnknownSubscript(name));
        }
        self.plan.setup.push(DistOp::Footprint(Footprint { unproved, ..footprint }));
        Ok(())
    }

    /// Scratch that is read after the loop: the last iteration's rank holds the values that count.
    fn leave(&mut self, group: &Group, copied_in: &[usize], name: Name) -> Result<(), Why> {
        let needed =
            group.writes().chain(copied_in.iter().map(|position| &group.accesses[*position])).collect_vec();
        let mut footprint = self.describer.footprint(&needed, name).ok_or(Why::NotNameable(name))?;
        let moves = |axis: &Axis| matches!(axis, Axis::Range { lower, upper, .. } if lower.slope != 0 || upper.slope != 0);
        for section in footprint.sections.iter_mut().filter(|it| it.effect != Effect::Read) {
            if section.bytes.is_none() || section.axes.iter().any(moves) {
                return Err(Why::UnknownSubscript(name));
            }
            section.effect = Effect::Leave;
        }
        self.plan.setup.push(DistOp::Footprint(footprint));
        Ok(())
    }
}

/// Whether a write may store an address or free storage, which no other rank can do for this one.
pub fn stores_pointers(an: &Analysis, write: &Access) -> bool {
    let is_untyped = write.tag.class == Class::Any && !write.ty.is_arithmetic() || write.bytes == Some(1);
    let is_anywhere = write.address.place().is_none() && write.ty == Type::Void;
    an.program.holds_pointers(&write.ty)
        || is_anywhere
        || (is_untyped && !an.points_to.contents(&write.objects).is_empty())
}
