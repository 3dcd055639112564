//! The ways in which one loop could run, and how it walks each array.

use super::Settings;
use crate::analysis::advice::wanted_division;
use crate::analysis::axes::{delinearize, needed_row_lengths};
use crate::analysis::effects::{Access, Frame, FrameKind, Subscript};
use crate::analysis::points_to::{Object, ObjectId};
use crate::analysis::reasons::Why;
use crate::analysis::symbolic::{Atom, Poly};
use crate::analysis::verdict::Body;
use crate::analysis::{Analysis, Group, Role};
use crate::distribution::estimates::{literal_trips, most_trips, selecting_loops, shrinks};
use crate::distribution::sizes::{SHORT, Sizes, UNKNOWN};
use crate::distribution::{Describer, nests, plan_loop, plan_owner, separable};
use itertools::Itertools;
use pcc_dialects::ir::*;

/// Dimensions and loops of at most this many elements are components, not a grid.
const FEW: f64 = 8.0;

/// What lets the ranks of an in-order loop work at the same time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Overlap {
    None,
    /// A rank runs ahead into the next sweep, if nothing in between holds it up.
    Sweeps,
    /// A rank hands on its block in pieces: tiles, or the planes of a loop around it.
    Pieces,
}

#[derive(Clone)]
pub struct Nest {
    /// The operations in the whole loop.
    pub work: f64,
    pub trips: f64,
    pub walks: Vec<Walk>,
    /// How its iterations can be divided, or why they cannot.
    pub order: Result<Order, Reason>,
    pub overlap: Overlap,
    pub is_parallel: bool,
    /// The number of values that ranks combine afterwards.
    pub combined: f64,
    /// Whether a loop around it moves it from plane to plane.
    pub is_swept: bool,
    /// The bytes in the smallest array of a page or more that it touches, and that its procedure may write.
    pub smallest_array: Option<u64>,
    pub can_run_on_owner: bool,
    pub can_split: bool,
    /// Its index, and those of the inner loops that look as if they can be divided too.
    pub index: Option<VarId>,
    pub inner: Vec<VarId>,
    /// The level of the inner loop that has changed places with it.
    pub turned: Option<usize>,
    /// Whether a rank can run several blocks of it in any order, and whether in some order.
    pub any_order: bool,
    pub can_cycle: bool,
    /// Whether equal blocks get unequal work: a loop around it changes its trips, or the data decides their length.
    pub is_uneven: bool,
}

/// How a loop walks one array.
#[derive(Clone)]
pub struct Walk {
    pub array: ObjectId,
    pub through: Option<VarId>,
    pub writes: bool,
    pub elements: f64,
    /// Counted from the outermost, as are all dimensions in this pass.
    pub along: Option<usize>,
    /// The subscripts along that dimension, less the index, where those are constants.
    pub offsets: Vec<i64>,
    /// For the loop and each of `Nest::inner`, the dimension and the offsets, if all accesses step along one.
    pub strides: Vec<Option<(usize, Vec<i64>)>>,
    /// For each dimension, the number of planes touched, if they do not change inside the loop.
    pub planes: Vec<Option<usize>>,
    /// The dimensions up to the last one that is long.
    pub rank: usize,
    /// The spread of each dimension, if the user has fixed it; otherwise empty.
    pub layout: Vec<Spread>,
}

pub(super) fn nest<'p>(
    an: &Analysis<'p>,
    sizes: &Sizes<'_, 'p>,
    settings: Settings,
    proc: &'p Proc,
    stmt: &'p Stmt,
) -> Nest {
    // A loop that is known to be serial is looked at again only if taking turns could save gathering its data.
    let known =
        stmt.loop_facts().and_then(|it| it.verdict.as_ref()).filter(|it| it.class == LoopClass::Serial);
    let is_scan = |it: &Verdict| {
        it.blockers.iter().all(|it| matches!(it.code.as_str(), "carried-scalar" | "conditional-last-value"))
    };
    let judged = known.is_none_or(|it| is_scan(it) && !it.blockers.is_empty()).then(|| an.judge(proc, stmt));
    let verdict = judged.as_ref().map(|it| &it.verdict).or(known);
    let blocker = verdict
        .and_then(|it| it.blockers.first().cloned())
        .unwrap_or_else(|| Why::UncountedLoop.at(stmt.location));
    let class = verdict.map_or(LoopClass::Serial, |it| it.class);
    let mut nest = Nest {
        work: 0.0,
        trips: literal_trips(stmt),
        walks: vec![],
        order: Err(blocker),
        overlap: Overlap::None,
        is_parallel: class == LoopClass::Parallel,
        combined: 0.0,
        is_swept: false,
        smallest_array: None,
        can_run_on_owner: false,
        can_split: false,
        index: if let StmtKind::For(counted) = &stmt.kind { Some(counted.index) } else { None },
        inner: vec![],
        turned: None,
        any_order: false,
        can_cycle: false,
        is_uneven: false,
    };
    let Some(body) = judged.and_then(|it| it.body) else { return nest };
    let (each, context) = (&body.iterations.each, [body.iterations.frame.clone()]);
    sizes.bound_by(&each.accesses);
    let most = most_trips(&body).filter(|most| *most <= SHORT);
    nest.trips = sizes.trips(&body.iterations.frame, &[]).min(most.unwrap_or(f64::MAX));
    let selecting = selecting_loops(an, sizes, proc, stmt, &body);
    let is_long =
        |access: &Access, frame: &Frame| frame.index().is_some() && sizes.trips(frame, &access.context) > FEW;
    let depth = each
        .accesses
        .iter()
        .map(|it| it.context.iter().filter(|frame| is_long(it, frame)).count())
        .max()
        .unwrap_or(0)
        .max(1);
    nest.is_swept = selecting > 0;
    nest.smallest_array = smallest_array(an, proc, &body);
    nest.work = nest.trips * sizes.value(&each.work, &context).abs().max(1.0);

    let describer = Describer::new(an, proc, &each.accesses, Some(body.iterations.index));
    let mut order = if class == LoopClass::Parallel { Order::Concurrent } else { Order::Pipelined };
    let mut plan = plan_loop(&describer, stmt, &body, order, settings.strict);
    if let Err(reason) = &plan
        && reason.code == "strict-reduction"
        && let Ok(in_turns) = plan_loop(&describer, stmt, &body, Order::Pipelined, true)
    {
        (order, plan) = (Order::Pipelined, Ok(in_turns));
    }
    nest.any_order = plan.as_ref().is_ok_and(|plan| plan.allows_any_order(settings.strict));
    nest.can_cycle = nest.any_order || plan.as_ref().is_ok_and(|plan| plan.allows_ordered_tiles());
    nest.is_uneven = shrinks(an, sizes, proc, stmt, &body) || an.has_unforeseen_work(stmt);
    let (inner, mut indices): (_, Vec<_>) = nest
        .any_order
        .then(|| inner_loops(an, sizes, settings, (proc, stmt), &body, order))
        .into_iter()
        .flatten()
        .unzip();
    nest.inner = inner;
    if class == LoopClass::Pipeline {
        nest.overlap =
            if nest.is_swept || !nest.inner.is_empty() { Overlap::Pieces } else { Overlap::Sweeps };
    }
    indices.insert(0, body.iterations.index);
    nest.walks = body.groups.iter().filter_map(|group| walk(an, sizes, &indices, group)).collect();
    let is_reduced = |group: &&Group| matches!(group.role, Role::Reduction(_)) && group.cell().is_none();
    let reduced: f64 =
        body.groups.iter().filter(is_reduced).map(|it| elements(an, sizes, &it.accesses[0])).sum();
    nest.combined = plan.as_ref().map_or(0.0, |plan| plan.results.len() as f64 + reduced);
    let is_known = sizes.is_known(&each.work)
        && (most.is_some() || body.iterations.frame.polys().into_iter().all(|it| sizes.is_known(it)));
    nest.order = match plan {
        Err(_) if class == LoopClass::Serial => nest.order,
        Err(reason) => Err(reason),
        Ok(_) if wanted_division(stmt) == Some(true) => Ok(order),
        Ok(_) if order == Order::Concurrent && nest.crosses_layout() => {
            Err(Why::OtherLevel.at(stmt.location))
        }
        Ok(_) if settings.always || nest.follows_layout() => Ok(order),
        Ok(_) if is_known && settings.model.work(nest.work) < settings.model.message() => {
            Err(Why::TooSmall.at(stmt.location))
        }
        Ok(_) if depth == 1 && selecting >= 2 => Err(Why::FineGrained.at(stmt.location)),
        Ok(_) => Ok(order),
    };
    let is_on_planes = |walk: &Walk| !walk.writes || walk.planes.iter().any(Option::is_some);
    if nest.order.is_ok() && nest.walks.iter().any(|it| it.writes) && nest.walks.iter().all(is_on_planes) {
        let accesses = an.effects(proc, stmt, None).accesses;
        nest.can_run_on_owner =
            plan_owner(&Describer::new(an, proc, &accesses, None), stmt, &accesses).is_ok();
        nest.can_split = separable(an, stmt).is_some();
    }
    if nest.order.is_ok() && wanted_division(stmt) == Some(false) {
        nest.order =
            Err(if stmt.advice().is_some() { Why::NotShared } else { Why::OtherLevel }.at(stmt.location));
    }
    nest
}

/// The inner loops that are worth dividing, and by their verdicts can be. `partition-loops` proves it.
fn inner_loops<'p>(
    an: &Analysis<'p>,
    sizes: &Sizes,
    settings: Settings,
    (proc, stmt): (&'p Proc, &'p Stmt),
    body: &Body,
    order: Order,
) -> Vec<(VarId, Atom)> {
    let usable = |(inner, index): (&Stmt, Atom)| {
        let counted = nests::trimmable(inner)?;
        let is_parallel = counted.facts.verdict.as_ref().is_some_and(|it| it.class == LoopClass::Parallel);
        let mut frames = body.iterations.each.accesses.iter().flat_map(|it| it.context.iter());
        let is_long = sizes.trips(frames.find(|it| it.index() == Some(index))?, &[]) > FEW;
        let is_worth = is_long || settings.grid.is_some();
        (is_worth && (is_parallel || order == Order::Pipelined)).then_some((counted.index, index))
    };
    let candidates = match order {
        Order::Pipelined => Vec::from_iter(nests::wavefront_tiles(an, proc, stmt, body)),
        _ => nests::candidates(an, stmt, body),
    };
    candidates.into_iter().map_while(usable).collect()
}

fn smallest_array(an: &Analysis, proc: &Proc, body: &Body) -> Option<u64> {
    let objects = body.groups.iter().filter(|it| is_data(it)).flat_map(|it| it.accesses[0].objects.iter());
    let bytes = |object| match an.points_to.object(object) {
        Object::Var(var) if an.program[var].ty.is_array() => an.program.bytes_of(&an.program[var].ty),
        _ => None,
    };
    let written = objects.filter(|it| an.call_touches(proc.id).writes.contains_key(it));
    written.filter_map(bytes).filter(|bytes| *bytes >= 4096).min()
}

/// Whether a group is an array that outlasts an iteration and is not combined.
fn is_data(group: &Group) -> bool {
    !matches!(group.role, Role::Private { .. } | Role::Reduction(_)) && group.cell().is_none()
}

/// The elements that one access touches in the whole loop.
fn elements(an: &Analysis, sizes: &Sizes, access: &Access) -> f64 {
    let used = access.address.subscripts().flat_map(|it| an.symbols.locals(&it.at)).unique();
    let count = |atom| match access.context.iter().find(|frame| frame.index() == Some(atom)) {
        Some(frame) => sizes.trips(frame, &access.context),
        None => UNKNOWN,
    };
    let declared =
        access.address.place().and_then(|it| an.program.bytes_of(&it.ty).filter(|_| it.as_var().is_some()));
    let touched = if access.bytes.is_some() { used.map(count).product() } else { UNKNOWN };
    declared.filter(|bytes| *bytes > 16).map_or(touched, |bytes| touched.min(bytes as f64 / 4.0))
}

fn walk(an: &Analysis, sizes: &Sizes, indices: &[Atom], group: &Group) -> Option<Walk> {
    let first = group.writes().next().unwrap_or(&group.accesses[0]);
    if !is_data(group)
        || first.ty.is_pointer()
        || (first.bytes.is_some() && first.address.subscripts().next().is_none())
    {
        return None;
    }
    let (symbols, index) = (&an.symbols, indices[0]);
    let lengths = needed_row_lengths(symbols, &group.accesses.iter().collect_vec(), Some(index));
    let all = group
        .accesses
        .iter()
        .map(|it| delinearize(&it.address, &lengths).subscripts().cloned().collect_vec())
        .collect_vec();
    let own = delinearize(&first.address, &lengths).subscripts().cloned().collect_vec();
    let dim_of = |index: Atom| own.iter().position(|it| symbols.locals(&it.at).contains(&index));
    let along = dim_of(index);
    let declared = |dim: usize| first.address.place()?.ty.dims().iter().rev().nth(dim);
    let offset = |subscripts: &Vec<Subscript>, index: Atom, dim: usize| {
        let (factor, rest) = subscripts.get(dim)?.at.split(index);
        // A callee counts from its own lower bound, and the caller's is most likely the default.
        let lower = declared(dim).map_or(0, |it| it.lower.unwrap_or(rest.as_constant().is_some().into()));
        (factor == 1.into()).then(|| rest.constant_term() + lower)
    };
    let views = || [&own].into_iter().chain(&all);
    let stride = |index: &Atom| {
        let dim = dim_of(*index)?;
        let offsets: Vec<_> = views().map(|it| offset(it, *index, dim)).collect::<Option<_>>()?;
        Some((dim, offsets.into_iter().unique().collect()))
    };
    let planes = |dim: usize| {
        all.iter().all(|it| it.get(dim).is_some_and(|it| symbols.is_invariant(&it.at))).then_some(())?;
        let written = group.accesses.iter().zip(&all).filter(|(it, _)| it.writes == first.writes);
        let at: Vec<&Poly> = written.map(|(_, it)| it.get(dim).map(|it| &it.at)).collect::<Option<_>>()?;
        Some(at.into_iter().unique().count())
    };
    let is_long = |subscript: &Subscript| {
        let is_short_loop = |atom: &_| {
            first.context.iter().any(|it| {
                it.index() == Some(*atom)
                    && matches!(**it, FrameKind::Loop { .. })
                    && sizes.trips(it, &first.context) <= FEW
            })
        };
        subscript.at.as_constant().is_none() && !subscript.at.atoms().any(|atom| is_short_loop(&atom))
    };
    Some(Walk {
        array: first.objects.iter().next()?,
        through: first.through,
        writes: first.writes,
        elements: group.accesses.iter().take(8).map(|it| elements(an, sizes, it)).fold(0.0, f64::max),
        along,
        offsets: views().filter_map(|it| offset(it, index, along?)).unique().collect(),
        strides: indices.iter().map(stride).collect(),
        planes: (0..own.len()).map(planes).collect(),
        rank: own.iter().rposition(is_long).map_or(0, |last| last + 1),
        layout: (first.objects.iter().find_map(|it| an.layouts().get(&it)))
            .filter(|it| it.len() == own.len())
            .cloned()
            .unwrap_or_default(),
    })
}
