//! Checks how far a partition can be cut into tiles: which inner loops can be divided, and in what order.
//!
//! A tile runs a block of the outer loop around a block of each inner one. So the statements between the loops
//! run once for each tile, and iterations run in another order than the source's.

use super::{CalledLoop, Plan};
use crate::analysis::control::constant;
use crate::analysis::effects::Access;
use crate::analysis::points_to::Object;
use crate::analysis::symbolic::{Atom, Poly};
use crate::analysis::verdict::Body;
use crate::analysis::{Analysis, Group, Role};
use itertools::Itertools;
use pcc_dialects::ir::*;

/// The most loops that a partition divides beyond its first.
pub const MOST_INNER: usize = pcc_cost::GRID_DIMENSIONS - 1;

pub fn is_inert(stmt: &Stmt) -> bool {
    matches!(stmt.kind, StmtKind::Inert(_) | StmtKind::Comment(_))
}

/// The position of the loop that ends a body, if only plain assignments come before it.
pub fn inner_loop(body: &[Stmt]) -> Option<usize> {
    let is_plain = |stmt: &Stmt| {
        is_inert(stmt) || is_version(stmt) || matches!(stmt.kind, StmtKind::Assign(_) | StmtKind::Declare(_))
    };
    let last = body.iter().rposition(|stmt| !is_inert(stmt))?;
    (matches!(body[last].kind, StmtKind::For(_)) && body[..last].iter().all(is_plain)).then_some(last)
}

/// A loop's header, if it can be shortened by a number of trips at either end.
pub fn trimmable(stmt: &Stmt) -> Option<&For> {
    let StmtKind::For(counted) = &stmt.kind else { return None };
    let is_unit = matches!(constant(&counted.step), Some(1 | -1));
    (is_unit && counted.first.ty.is_integer() && counted.limit.ty.is_integer()).then_some(counted)
}

/// A loop, and those that end the body of the one before.
pub fn loops_of(stmt: &Stmt) -> impl Iterator<Item = &Stmt> {
    std::iter::successors(Some(stmt), |outer| match &outer.kind {
        StmtKind::For(counted) => Some(&counted.body.stmts[inner_loop(&counted.body.stmts)?]),
        _ => None,
    })
}

/// The index of the loop that is at this depth around all accesses that are in one.
pub fn index_at(accesses: &[Access], depth: usize) -> Option<Atom> {
    accesses.iter().filter_map(|it| it.context.get(depth)?.index()).all_equal_value().ok()
}

/// Whether a loop of a nest has the same trips throughout, and an index wide enough to count them.
pub fn is_rectangular<'p>(an: &Analysis<'p>, nest: &'p Stmt, stmt: &'p Stmt) -> bool {
    trimmable(stmt).is_some_and(|counted| {
        let is_steady = |bound: &Expr| an.is_steady(bound, &an.touches(nest));
        matches!(an.program[counted.index].ty, Type::Int { bytes: 4.., .. })
            && is_steady(&counted.first)
            && is_steady(&counted.limit)
    })
}

/// The inner loops that the shape of a nest allows to divide, each with its index.
pub fn candidates<'p>(an: &Analysis<'p>, stmt: &'p Stmt, body: &Body) -> Vec<(&'p Stmt, Atom)> {
    let check =
        |(depth, inner)| is_rectangular(an, stmt, inner).then(|| Some((inner, enclosing(body, depth)?)))?;
    loops_of(stmt).enumerate().skip(1).take(MOST_INNER).map_while(check).collect()
}

/// The index of the loop at this depth, if what stands before that loop can be repeated for each tile: it may only
/// compute scalars, from what the nest leaves alone.
fn enclosing(body: &Body, depth: usize) -> Option<Atom> {
    let index = index_at(&body.iterations.each.accesses, depth)?;
    let is_inside = |access: &Access| access.context.get(depth).and_then(|it| it.index()) == Some(index);
    let can_repeat = |group: &Group| match group.role {
        Role::ReadOnly => true,
        Role::Private { .. } if group.cell().is_some() => true,
        _ => group.accesses.iter().all(is_inside),
    };
    body.groups.iter().all(can_repeat).then_some(index)
}

/// The inner loop along which a wavefront can be cut into tiles, here or in the procedure that it calls.
pub fn wavefront_tiles<'p>(
    an: &Analysis<'p>,
    proc: &'p Proc,
    stmt: &'p Stmt,
    body: &Body,
) -> Option<(&'p Stmt, Atom)> {
    runs_forward(an, body).then_some(())?;
    let Some(called) = CalledLoop::of(an.program, proc, stmt) else {
        return candidates(an, stmt, body)
            .into_iter()
            .next()
            .filter(|(inner, _)| hands_on_nothing(an, proc, inner, false));
    };
    let (callee, counted) = (called.callee, trimmable(called.stmt())?);
    // Any other call would be trimmed by the tiles of whatever nest it stands in.
    let is_usable = an.calls.sites(callee.id).len() == 1
        && matches!(an.program[counted.index].ty, Type::Int { bytes: 4.., .. })
        && called.bounds.iter().all(|bound| an.is_steady(bound, &an.touches(stmt)))
        && [&counted.first, &counted.limit]
            .iter()
            .all(|bound| an.is_steady(bound, &an.block_touches(&callee.body)))
        && hands_on_nothing(an, callee, called.stmt(), true);
    Some((called.stmt(), enclosing(body, 1)?)).filter(|_| is_usable)
}

/// Whether a loop of a nest is parallel under no conditions but those that the runtime tests of any two tiles.
pub fn is_divisible<'p>(an: &Analysis<'p>, proc: &'p Proc, nest: &Body, stmt: &'p Stmt) -> bool {
    let judgement = an.judge(proc, stmt);
    let is_plain =
        |group: &Group| !matches!(group.role, Role::Induction(_) | Role::Independent { proved: false });
    // Two pointers that the nest sets may lead into one array, whose reads the runtime takes on trust.
    let sets_pointers = || nest.groups.iter().flat_map(Group::writes).any(|it| it.ty.is_pointer());
    judgement.verdict.class == LoopClass::Parallel
        && (judgement.verdict.conditions.is_empty() || !sets_pointers())
        && judgement.body.is_some_and(|body| {
            body.switches.is_empty() && body.exceptions().is_empty() && body.groups.iter().all(is_plain)
        })
}

/// Whether no dependence of a wavefront points backwards along its first inner loop.
fn runs_forward(an: &Analysis, body: &Body) -> bool {
    let is_affine = |poly: &Poly| {
        poly.terms()
            .iter()
            .all(|(atoms, _)| atoms.len() < 2 || an.symbols.is_invariant(&Poly::term(atoms.clone(), 1)))
    };
    let is_plain = |it: &Access| it.address.regular && it.address.subscripts().all(|it| is_affine(&it.at));
    let keeps_order = |group: &Group| match &group.role {
        Role::ReadOnly | Role::Independent { proved: true } => true,
        // The runtime sees to it that the rows of a table are apart.
        Role::Independent { proved: false } => {
            group.accesses.iter().all(|it| is_plain(it) && it.address.follows())
        }
        Role::Private { .. } | Role::Reduction(_) => group.cell().is_some(),
        Role::Carried(all) => {
            group.lists_all_dependences()
                && group.accesses.iter().all(is_plain)
                && all.iter().all(|it| it.distances.get(1).is_some_and(|it| it.0[0] >= Some(0)))
        }
        _ => false,
    };
    body.groups.iter().all(keeps_order)
}

/// Whether an inner loop hands nothing from one iteration to the next in storage that ends with a tile: a scalar,
/// or if it `is_called`, a local array.
fn hands_on_nothing<'p>(an: &Analysis<'p>, proc: &'p Proc, stmt: &'p Stmt, is_called: bool) -> bool {
    let is_local = |access: &Access| {
        let is_own = |var| an.dies_with(var, proc) && !proc.params.contains(&var);
        access.objects.iter().any(|it| matches!(an.points_to.object(it), Object::Var(var) if is_own(var)))
    };
    let is_carried = |group: &Group| match &group.role {
        Role::Private { unless, .. } => !unless.is_empty(),
        Role::ReadOnly => false,
        Role::Reduction(_) if group.cell().is_some() => is_called && group.accesses.iter().any(is_local),
        _ => group.cell().is_some() || is_called && group.accesses.iter().any(is_local),
    };
    an.judge(proc, stmt).body.is_some_and(|body| !body.groups.iter().any(is_carried))
}

impl Plan<'_> {
    fn written_sections(&self) -> impl Iterator<Item = &Section> {
        let footprints =
            self.setup.iter().filter_map(|op| if let DistOp::Footprint(it) = op { Some(it) } else { None });
        footprints.flat_map(|it| &it.sections).filter(|it| it.effect != Effect::Read)
    }

    /// Whether the results are the same in any order of the iterations, but for rounding. That includes the
    /// sign of a zero from `max` or `fmax`, which the languages leave open.
    pub fn allows_any_order(&self, strict: bool) -> bool {
        use Combiner::*;
        let commutes = |result: &MpiOp| match result {
            MpiOp::Allreduce { op: Min | Max, place, .. } => !strict || !place.ty.element().is_floating(),
            MpiOp::Allreduce { op, .. } => {
                matches!(op, Sum | Product | And | Or | Eqv | Neqv | BitAnd | BitOr | BitXor)
            }
            _ => false,
        };
        self.tracked.is_empty()
            && !self.has_ties
            && self.results.iter().all(commutes)
            && self.written_sections().all(|it| it.effect != Effect::Leave)
    }

    /// Whether a rank can run several blocks in iteration order, each with results of its own.
    pub fn allows_ordered_tiles(&self) -> bool {
        use Combiner::*;
        let restarts = |result: &MpiOp| match result {
            MpiOp::Allreduce { op, count: None, .. } => {
                matches!(
                    op,
                    Sum | Product | Min | Max | And | Or | Eqv | Neqv | BitAnd | BitOr | BitXor | With | Last
                )
            }
            _ => false,
        };
        self.results.iter().all(restarts) && self.tracked.iter().all(|(op, ..)| *op == With)
    }

    /// Whether all that is written narrows with the inner loop at this level.
    pub fn tracks(&self, level: usize) -> bool {
        let tracks =
            |axis: &Axis| matches!(axis, Axis::Range { track: Some(it), .. } if it.level as usize == level);
        self.written_sections().all(|section| section.axes.iter().any(tracks))
    }
}

/// Whether a partition with this setup reads beyond its own block.
pub fn reads_halo(setup: &Block) -> bool {
    let is_wide = |axis: &Axis| matches!(axis, Axis::Range { lower, upper, .. } if lower.slope != 0 && lower.slope == upper.slope && lower != upper);
    let sections = setup.stmts.iter().filter_map(super::as_footprint).flat_map(|it| &it.sections);
    sections.filter(|it| it.effect == Effect::Read).any(|it| it.axes.iter().any(is_wide))
}

/// Whether a statement is a version that waits in a partitioned loop.
pub fn is_version(stmt: &Stmt) -> bool {
    let StmtKind::If { then, .. } = &stmt.kind else { return false };
    stmt.origin.is_none() && matches!(&then.stmts[..], [Stmt { kind: StmtKind::Scope(_), origin: None, .. }])
}
