//! Whether loops can store straight into a statement's target, where the back end might make a temporary or allocate.

use super::elements::ranges;
use super::rearrangements::{as_rearrangement, shape};
use super::{Expander, slabs};
use crate::analysis::control::constant;
use crate::analysis::reallocated;
use crate::make;
use itertools::Itertools;
use pcc_dialects::ir::*;

impl Expander<'_, '_> {
    /// The loops, if they can store straight into a statement's target.
    pub(super) fn in_place(&self, stmt: &Stmt, loops: Vec<Stmt>) -> Option<Vec<Stmt>> {
        let at = stmt.location;
        self.needs_no_temporary(stmt).then_some(())?;
        Some(match &stmt.kind {
            StmtKind::Assign(assign) => match self.keeps_allocation(assign)? {
                Some([exists, fits]) => {
                    let fitting = make::branch(fits, loops, vec![stmt.clone()], at);
                    vec![make::branch(exists, vec![fitting], vec![stmt.clone()], at)]
                }
                None => loops,
            },
            _ => loops,
        })
    }

    /// Whether every use of a stored array in the statement is at the very element that is being stored.
    fn needs_no_temporary(&self, stmt: &Stmt) -> bool {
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
        targets.iter().all(|target| {
            let stored = points_to.place(target);
            let is_apart = |other: &&Place| {
                !stored.meets(&points_to.place(other))
                    || allocatable_member(target)
                        .zip(allocatable_member(other))
                        .is_some_and(|(own, other)| own != other)
            };
            let is_safe = |other: &&Place| {
                is_in_step(target, other) || is_apart(other) || self.are_distinct_dummies(target, other)
            };
            used.iter().chain(&targets).all(is_safe) && moved.iter().all(is_apart) && !stored.meets(&called)
        })
    }

    /// The back end makes no temporary for two dummy arrays, whatever they are bound to, so neither does pcc.
    fn are_distinct_dummies(&self, left: &Place, right: &Place) -> bool {
        let dummy = |place: &Place| {
            place.variable().filter(|var| {
                self.proc.params.contains(var) && self.an.program[*var].ty.is_array() && place.ty.is_array()
            })
        };
        let is_explicit =
            |var: VarId| matches!(self.an.program[var].ty, Type::Array { contiguous: true, .. });
        dummy(left)
            .zip(dummy(right))
            .is_some_and(|(left, right)| left != right && is_explicit(left) && is_explicit(right))
    }

    /// For an assignment that may reallocate its target, the two tests that it does not.
    fn keeps_allocation(&self, assign: &Assign) -> Option<Option<[Expr; 2]>> {
        let Some(handle) = reallocated(assign) else { return Some(None) };
        let size = |[first, last, step]: [Expr; 3]| {
            (constant(&step) == Some(1)).then(|| Expr::binary(BinaryOp::Sub, last, first))
        };
        let (own, given) = (ranges(&assign.target)?, shape(&assign.value)?);
        let is_itself = own == given;
        let pairs = own.into_iter().zip(given);
        let tests = pairs
            .map(|(own, given)| Some(make::test(BinaryOp::Eq, size(own)?, size(given)?)))
            .collect::<Option<Vec<_>>>()?;

        Some(
            make::joined(BinaryOp::And, tests)
                .filter(|_| !is_itself)
                .map(|fits| [make::inquiry(Inquiry::Exists, handle), fits]),
        )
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
