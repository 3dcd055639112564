//! Whether what an array statement stores may overlap what it reads, so that it needs a temporary.

use super::rearrangements::as_rearrangement;
use super::{Expander, slabs};
use crate::analysis::Analysis;
use crate::analysis::points_to::Objects;
use crate::make;
use itertools::Itertools;
use pcc_dialects::ir::*;

impl Expander<'_, '_> {
    /// The conditions under which every use of a stored array in the statement is at the element being stored.
    pub(super) fn tests_for_no_temporary(&self, stmt: &Stmt) -> Option<Vec<Expr>> {
        let (mut targets, mut used, mut moved, mut callees) = (vec![], vec![], vec![], vec![]);
        stmt.walk(&mut |inner| {
            if let StmtKind::Assign(assign) = &inner.kind {
                targets.push(&assign.target);
            }
            inner.walk_nodes(&mut |node| match node {
                Node::Expr(Expr { kind: ExprKind::Load(place), ty }) if !ty.is_pointer() => {
                    used.push(&**place)
                }
                Node::Expr(expr)
                    if as_rearrangement(expr).is_some() || slabs::contraction(expr, 0).is_some() =>
                {
                    node.walk(&mut |inner| {
                        if let Node::Place(place) = inner {
                            moved.extend(Some(place).filter(|it| it.ty.is_array()));
                        }
                    })
                }
                Node::Expr(Expr { kind: ExprKind::Call(call), .. }) => {
                    callees.extend(self.an.points_to.callees(call));
                    used.extend(call.args.iter().filter_map(|it| {
                        if let Operand::Reference(place) = &it.value { Some(place) } else { None }
                    }));
                }
                _ => {}
            });
        });
        // The result of a reduction is in a new variable, which the analysis has not seen and no target is.
        used.retain(|place| place.variable().is_none_or(|var| self.an.program.vars.contains_key(&var)));
        let is_forall = matches!(stmt.kind, StmtKind::Forall(_));
        let is_in_step = |target: &Place, other: &Place| match (&target.kind, &other.kind) {
            _ if target == other => true,
            // Two columns of one array are the same or apart.
            (PlaceKind::Index(array, own), PlaceKind::Index(same, others)) if array == same && !is_forall => {
                own.iter()
                    .zip(others)
                    .all(|pair| matches!(pair, (Subscript::At(_), Subscript::At(_))) || pair.0 == pair.1)
            }
            (PlaceKind::Member(record, own), PlaceKind::Member(same, other)) => {
                record == same
                    && own != other
                    && !matches!(record.ty.element(), Type::Complex { .. })
                    && !target.ty.is_pointer()
            }
            _ => false,
        };
        let points_to = &self.an.points_to;
        let called = callees
            .into_iter()
            .flat_map(|it| self.an.call_touches(it).reads.keys().copied().collect_vec())
            .collect();
        let mut tests = vec![];
        for target in &targets {
            let stored = points_to.place(target);
            let is_apart = |other: &Place| {
                !stored.meets(&points_to.place(other))
                    || allocatable_member(target)
                        .zip(allocatable_member(other))
                        .is_some_and(|(own, other)| own != other)
                    || self.are_distinct_dummies(target, other)
            };
            (!stored.meets(&called)).then_some(())?;
            let aligned = used.iter().chain(&targets).filter(|other| !is_in_step(target, other));
            for other in aligned.chain(&moved).filter(|other| !is_apart(other)) {
                tests.push(self.pointers_differ(target, other)?);
            }
        }
        Some(tests.into_iter().unique().collect())
    }

    /// Two pointers that only ever lead to whole arrays, as when they are swapped, are one array or apart.
    fn pointers_differ(&self, target: &Place, other: &Place) -> Option<Expr> {
        let [own, theirs] = [pointer_to(target)?, pointer_to(other)?];
        let viewed = self.viewed.get_or_init(|| viewed_in_part(self.an));
        (own != theirs && own.ty == theirs.ty && !viewed.meets(&self.an.points_to.place(target)))
            .then_some(())?;
        let same = make::intrinsic(
            "associated",
            [own, theirs].map(|it| Operand::Reference(it.clone())),
            Type::LOGICAL,
        );
        Some(Expr::new(ExprKind::Unary(UnaryOp::Not, Box::new(same)), Type::LOGICAL))
    }

    /// The back end makes no temporary for two dummy arrays that are no targets, so neither does pcc.
    fn are_distinct_dummies(&self, left: &Place, right: &Place) -> bool {
        let dummy = |place: &Place| {
            place.variable().filter(|var| {
                self.proc.params.contains(var) && self.an.program[*var].ty.is_array() && place.ty.is_array()
            })
        };
        let is_own = |var: VarId| !self.an.program[var].flags.may_overlap;
        dummy(left)
            .zip(dummy(right))
            .is_some_and(|(left, right)| left != right && is_own(left) && is_own(right))
    }
}

/// The allocatable component that holds an array of numbers. Components of different names are never one array.
fn allocatable_member(place: &Place) -> Option<Name> {
    match &place.kind {
        PlaceKind::Index(array, _) => allocatable_member(array),
        PlaceKind::Deref(pointer, _)
            if matches!(pointer.ty, Type::Pointer { kind: PointerKind::Allocatable, .. }) =>
        {
            if let PlaceKind::Member(_, name) = pointer.as_load()?.kind {
                Some(name)
            } else {
                None
            }
        }
        _ => None,
    }
}

/// The Fortran pointer whose target holds an array or a section, if it is a variable or a member of one.
fn pointer_to(place: &Place) -> Option<&Place> {
    match &place.kind {
        PlaceKind::Index(array, _) => pointer_to(array),
        PlaceKind::Deref(pointer, None) if place.ty.is_array() => {
            let is_fixed = |it: &&Place| !Node::Place(it).any(&mut |part| matches!(part, Node::Expr(_)));
            pointer
                .as_load()
                .filter(is_fixed)
                .filter(|it| matches!(it.ty, Type::Pointer { kind: PointerKind::Associated, .. }))
        }
        _ => None,
    }
}

/// The objects that a pointer may lead to a part of, or see under another shape.
fn viewed_in_part(an: &Analysis) -> Objects {
    let (points_to, mut viewed) = (&an.points_to, vec![]);
    let is_whole = |place: &Place| match place.kind {
        PlaceKind::Var(var) => matches!(an.program[var].storage, Storage::Static | Storage::Automatic),
        PlaceKind::Deref(_, None) => true,
        _ => false,
    };
    for proc in an.program.procs.values() {
        proc.body.walk(&mut |stmt| {
            if let StmtKind::Opaque(opaque) = &stmt.kind {
                viewed.push(points_to.opaque(opaque));
            }
            stmt.walk_nodes(&mut |node| match node {
                Node::Expr(Expr { kind: ExprKind::AddressOf(place), .. }) if !is_whole(place) => {
                    viewed.push(points_to.place(place))
                }
                // As by `c_f_pointer`.
                Node::Expr(Expr { kind: ExprKind::Call(call), .. })
                    if points_to.callees(call).iter().any(|it| points_to.entry(*it).is_none()) =>
                {
                    viewed.extend(
                        call.args.iter().map(|arg| points_to.contents(&points_to.operand(&arg.value))),
                    )
                }
                _ => {}
            });
        });
    }
    viewed.into_iter().collect()
}
