//! Lowers the transfers of a resolved setup, each with a comment that says what it moves.

use super::{Lowering, call, comment, function, int, value, with_keywords};
use crate::analysis::control::constant;
use crate::distribution::{as_footprint, as_mpi};
use crate::make;
use crate::transforms::resolve_communication::ALL_PLANES;
use itertools::Itertools;
use pcc_dialects::ir::*;

/// The statements around a region.
pub struct Transfers {
    pub before: Vec<Stmt>,
    pub after: Vec<Stmt>,
}

impl Lowering<'_> {
    pub(super) fn transfers(&mut self, setup: &Block, at: Location) -> Transfers {
        let [mut tests, mut claims, mut fetches, mut changes, mut after] = [const { Vec::new() }; 5];
        // An operation has the guard of the footprint that it follows.
        let mut guard = None;
        for stmt in &setup.stmts {
            guard = as_footprint(stmt).map_or(guard, |it| it.guard.as_ref());
            let guarded = |stmt: Stmt| {
                guard.map_or(stmt.clone(), |it| make::branch(it.clone(), vec![stmt], vec![], at))
            };
            match as_mpi(stmt) {
                Some(MpiOp::Direct(DirectOp::Distinct(one, other))) => {
                    tests.push(call("keep_whole_if_same", [one.clone(), other.clone()], at))
                }
                Some(MpiOp::Direct(DirectOp::Planes(planes))) => {
                    let moved = guarded(self.planes(planes, at));
                    match planes.action {
                        PlaneAction::Claim => claims.push(moved),
                        PlaneAction::Change => changes.push(moved),
                        PlaneAction::Restore => after.extend([comment(description(planes), at), moved]),
                        _ => fetches.extend([comment(description(planes), at), moved]),
                    }
                }
                _ => {}
            }
        }
        if !claims.is_empty() {
            claims.insert(0, comment("First touch: ask for huge pages".into(), at));
        }
        Transfers { before: [tests, claims, fetches, changes].concat(), after }
    }

    fn planes(&mut self, planes: &Planes, at: Location) -> Stmt {
        let Planes { action, family, blocks, base, origin, bytes, .. } = planes.clone();
        let axes = planes.axes.iter().filter_map(axis).map(value);
        let moved = match (action, planes.axes.first()) {
            (PlaneAction::Change, Some(Axis::Range { stride, .. })) => {
                call("change", [int(family), value(stride.clone())], at)
            }
            (PlaneAction::Claim, _) => call("claim", [base, value(origin)].into_iter().chain(axes), at),
            _ => {
                let bytes = bytes.unwrap_or_else(|| function("size_of", [base.clone()], Type::I64));
                let args = [
                    ("blocks", Expr::int(blocks.into()), None),
                    ("origin", origin, None),
                    ("bytes", bytes, None),
                ];
                let layout = with_keywords("layout", args, Type::Unknown, self.proc.language);
                call(&action.to_string(), [base, value(layout)].into_iter().chain(axes), at)
            }
        };
        if !planes.if_changed {
            return moved;
        }
        *self.guarded += 1;
        make::branch(
            function("has_changed", [int(family), int(*self.guarded)], Type::LOGICAL),
            vec![moved],
            vec![],
            at,
        )
    }
}

fn axis(axis: &Axis) -> Option<Expr> {
    let Axis::Range { stride, lower, upper, fold, .. } = axis else { return None };
    let (name, args) = match (fold, lower.slope) {
        _ if constant(&upper.offset) == Some(ALL_PLANES) => ("all", vec![stride]),
        (Fold::Wrap(period), _) => ("wrapped", vec![stride, &lower.offset, &upper.offset, period]),
        (_, 0) => ("range", vec![stride, &lower.offset, &upper.offset]),
        _ => ("along", vec![stride, &lower.offset, &upper.offset]),
    };
    Some(function(name, args.into_iter().cloned().map(value), Type::Unknown))
}

fn description(planes: &Planes) -> String {
    let (name, Some(Axis::Range { lower, upper, fold, .. })) = (planes.name, planes.axes.first()) else {
        return String::new();
    };
    let part = match constant(&upper.offset) {
        Some(ALL_PLANES) => format!("all of {name}"),
        _ if lower == upper => format!("what it reads of {name} from the owner"),
        _ => format!("what it reads of {name}"),
    };
    let side = |(width, side): (i64, &str)| {
        (width > 0).then(|| format!("{width} plane{} from the {side}", if width > 1 { "s" } else { "" }))
    };
    match (planes.action, constant(&lower.offset).zip(constant(&upper.offset))) {
        (PlaneAction::Halo, _) if *fold != Fold::None => format!("Halo of {name}, which wraps round"),
        (PlaneAction::Halo, Some((0, 0))) => {
            format!("Any planes of {name} that the block reaches and does not own")
        }
        (PlaneAction::Halo, Some((first, last))) => {
            format!(
                "Halo of {name}: {}",
                [(-first, "left"), (last, "right")].into_iter().filter_map(side).join(", ")
            )
        }
        (PlaneAction::Halo, None) => format!("Halo of {name}"),
        (PlaneAction::Gather, _) => format!("Rank 0 gets {part}"),
        (PlaneAction::Transpose, _) => format!("Transpose {name}: each rank gets its block of every plane"),
        (PlaneAction::Restore, _) => format!("Send what was written of {name} back to its owners"),
        _ => format!("Every rank gets {part}"),
    }
}

/// Replaces the strides and sizes of Fortran arrays without gaps by products of their extents.
pub fn spell_sizes(program: &Program, node: NodeMut) {
    let NodeMut::Expr(expr) = node else { return node.parts(&mut |part| spell_sizes(program, part)) };
    NodeMut::Expr(&mut *expr).parts(&mut |part| spell_sizes(program, part));
    let ExprKind::Inquiry(inquiry @ (Inquiry::Stride(_) | Inquiry::Bytes), array) = &expr.kind else {
        return;
    };
    let intrinsic = |name| make::wide_inquiry(name, Operand::Reference((**array).clone()), Type::I64);
    let element = match program.bytes_of(array.ty.element()) {
        Some(bytes) => Expr::int(bytes as i64),
        None => Expr::binary(BinaryOp::Div, intrinsic("storage_size"), Expr::int(8)),
    };
    let extents = match inquiry {
        Inquiry::Stride(dim) => {
            (0..*dim).map(|it| Expr { ty: Type::I64, ..make::inquiry(Inquiry::Extent(it), array) }).collect()
        }
        _ => Vec::from_iter(array.ty.is_array().then(|| intrinsic("size"))),
    };
    *expr = extents
        .into_iter()
        .fold(element, |bytes, extent| Expr { ty: Type::I64, ..Expr::binary(BinaryOp::Mul, bytes, extent) });
}
