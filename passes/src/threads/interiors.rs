//! Finds the objects that a C pointer may point into the middle of. Pointers to any other are equal or apart.

use crate::analysis::Analysis;
use crate::analysis::control::constant;
use crate::analysis::points_to::{Object, ObjectId, Objects};
use pcc_dialects::ir::*;
use rustc_hash::FxHashSet;
use std::cell::OnceCell;

#[derive(Default)]
pub struct Interiors(OnceCell<FxHashSet<ObjectId>>);

impl Interiors {
    pub fn contains(&self, an: &Analysis, object: ObjectId) -> bool {
        an.points_to.object(object) == Object::Outside || self.0.get_or_init(|| find(an)).contains(&object)
    }
}

fn find(an: &Analysis) -> FxHashSet<ObjectId> {
    let mut found = FxHashSet::default();
    let mut add = |objects: Option<Objects>| found.extend(objects.iter().flat_map(Objects::iter));
    for value in an.program.vars.values().flat_map(|it| &it.initial) {
        Node::Expr(value).walk(&mut |node| add(entered_by(an, node, Language::C)));
    }
    for proc in an.program.procs.values() {
        proc.body.walk(&mut |stmt| {
            add(match &stmt.kind {
                StmtKind::Assign(assign) => stepped_by(an, assign),
                StmtKind::For(counted) => Some(an.points_to.contents(&an.points_to.var(counted.index))),
                StmtKind::Opaque(opaque) => Some(an.points_to.opaque(opaque)),
                _ => None,
            });
            stmt.walk_nodes(&mut |node| add(entered_by(an, node, proc.language)));
        });
    }
    found
}

fn stepped_by(an: &Analysis, assign: &Assign) -> Option<Objects> {
    (assign.op.is_some() && assign.target.ty.is_pointer())
        .then(|| an.points_to.targets(&assign.target.clone().load()))
}

fn entered_by(an: &Analysis, node: Node, language: Language) -> Option<Objects> {
    match node {
        // Fortran may pass any part of an array to C.
        Node::Place(place) => language.is_fortran().then(|| an.points_to.place(place)),
        Node::Expr(Expr { kind: ExprKind::Opaque(opaque), .. }) => Some(an.points_to.opaque(opaque)),
        Node::Expr(Expr { kind: ExprKind::Assign { assign, .. }, .. }) => stepped_by(an, assign),
        Node::Expr(value) => {
            (value.ty.is_pointer() && may_move(an, value)).then(|| an.points_to.targets(value))
        }
    }
}

/// Whether an expression may make a pointer to the middle of an object from one to its start.
fn may_move(an: &Analysis, pointer: &Expr) -> bool {
    match &pointer.kind {
        ExprKind::Binary(op, ..) => *op != BinaryOp::Comma,
        ExprKind::AddressOf(place) => !matches!(place.kind, PlaceKind::Var(_) | PlaceKind::Deref(_, None)),
        ExprKind::Convert { value, .. } => !value.ty.is_pointer() && constant(value).is_none(),
        ExprKind::Call(call) => {
            let has_source = an.points_to.callees(call).iter().all(|it| an.points_to.entry(*it).is_some());
            !has_source && !an.points_to.allocates(call)
        }
        _ => false,
    }
}
