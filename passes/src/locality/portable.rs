//! Rewrites expressions so that they mean the same in another procedure.

use super::copy::type_name;
use crate::make;
use pcc_dialects::ir::*;

/// `x` for `*&x`, and `a[i]` for a subscript on the pointer that `a` decays to.
pub fn without_detour(place: &Place) -> Option<Place> {
    let PlaceKind::Deref(pointer, at) = &place.kind else { return None };
    let ExprKind::AddressOf(target) = &pointer.bare().kind else { return None };
    match at {
        None if target.ty == place.ty => Some((**target).clone()),
        Some(at) if target.ty.is_array() && *target.ty.element() == place.ty => {
            Some(make::element((**target).clone(), [(**at).clone()]))
        }
        _ => None,
    }
}

/// Rids an expression's own spelling of the names of constants, kinds and types, which the caller may lack.
pub fn make_portable(expr: &mut Expr) -> Option<()> {
    while let ExprKind::Named { value, .. } = &expr.kind {
        expr.kind = if matches!(value.kind, ExprKind::Int(_)) {
            value.kind.clone()
        } else {
            ExprKind::Paren(value.clone())
        };
    }
    match (&mut expr.kind, &expr.ty) {
        (ExprKind::Literal(text), Type::Real { bytes })
            if text.first().is_some_and(|it| b"0123456789.".contains(it)) =>
        {
            if let Some(kind) = text.iter().position(|it| *it == b'_') {
                text.truncate(kind + 1);
                text.extend(bytes.to_string().bytes());
            }
        }
        (ExprKind::Literal(_), _) => return None,
        (ExprKind::Convert { cast: Some(name), .. }, ty) => *name = type_name(ty)?.into(),
        _ => {}
    }
    Some(())
}
