//! Which Fortran arguments the back end may pass as a hidden copy, made before the call and copied back after.

use super::Analysis;
use pcc_dialects::ir::*;

impl Analysis<'_> {
    pub fn may_be_copied(&self, actual: &Place, param: &Var) -> bool {
        match param.ty {
            Type::Array { contiguous: true, .. } => !is_dense(actual),
            // gfortran's strides count whole elements, so it packs `a(:)%x` even for an assumed shape.
            Type::Array { .. } => {
                selects_parts(actual) || (self.is_view(actual) && self.has_views_of_parts())
            }
            _ => false,
        }
    }

    /// Whether a place is reached through a pointer or an associate name.
    fn is_view(&self, place: &Place) -> bool {
        match &place.kind {
            PlaceKind::Index(array, _) => self.is_view(array),
            PlaceKind::Deref(pointer, _) => {
                matches!(pointer.ty, Type::Pointer { kind: PointerKind::Associated, .. })
            }
            PlaceKind::Var(var) => {
                self.program[*var].owner.and_then(|owner| self.program.procs.get(&owner)).is_some_and(
                    |owner| self.program[*var].storage == Storage::Reference && !owner.params.contains(var),
                )
            }
            _ => false,
        }
    }

    fn has_views_of_parts(&self) -> bool {
        let makes_one = |stmt: &Stmt| {
            stmt.any_node(&mut |node| match node {
                Node::Expr(Expr { kind: ExprKind::AddressOf(place), .. }) => selects_parts(place),
                Node::Place(place) => matches!(stmt.kind, StmtKind::Scope(_)) && selects_parts(place),
                Node::Expr(_) => false,
            })
        };
        let mut procs = self.program.procs.values().filter(|proc| proc.language.is_fortran());
        *self.has_views_of_parts.get_or_init(|| procs.any(|proc| proc.body.any(&mut { makes_one })))
    }
}

/// Whether an array consists of a part of each element of another: a member, `%re` or a substring.
fn selects_parts(place: &Place) -> bool {
    match &place.kind {
        PlaceKind::Member(whole, _) | PlaceKind::Substring(whole, _) => whole.ty.is_array(),
        PlaceKind::Index(array, _) => place.ty.is_array() && selects_parts(array),
        _ => false,
    }
}

/// Whether a Fortran array or section is known to lie in one piece, so that passing it makes no copy.
pub fn is_dense(place: &Place) -> bool {
    let is_whole = |it: &Subscript| matches!(it, Subscript::Range { first: None, last: None, step: None });
    let is_single = |it: &Subscript| matches!(it, Subscript::At(index) if !index.ty.is_array());
    match &place.kind {
        _ if !place.ty.is_array() => true,
        PlaceKind::Index(array, subscripts) => {
            let mut rest = subscripts.iter().skip_while(|it| is_whole(it)).peekable();
            rest.next_if(|it| matches!(it, Subscript::Range { step: None, .. }));
            is_dense(array) && rest.all(is_single)
        }
        PlaceKind::Member(record, _) => !record.ty.is_array(),
        PlaceKind::Var(_) | PlaceKind::Deref(..) => matches!(place.ty, Type::Array { contiguous: true, .. }),
        PlaceKind::Substring(..) => false,
        PlaceKind::Temporary(_) => true,
    }
}
