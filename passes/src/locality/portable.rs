//! Rewrites expressions so that they mean the same in another procedure.

use super::copy::type_name;
use crate::analysis::Analysis;
use crate::analysis::touches::Tag;
use crate::make;
use crate::renaming::has_word;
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

/// Whether the caller sees all that is declared around another procedure. Elsewhere a member may be private, or its
/// record incomplete.
pub fn shares_scope(caller: &Proc, other: &Proc) -> bool {
    let [own, theirs] = [caller, other].map(|it| it.location);
    let module = |proc: &Proc| proc.id.0.rsplit_once('.').map(|(scope, _)| scope.to_owned());
    match caller.language {
        Language::C => own.file == theirs.file && theirs.line < own.line,
        _ => other.host == Some(caller.id) || module(other).is_some() && module(other) == module(caller),
    }
}

/// Whether passing an argument does more than give it another name: it lets the callee's text assign to what the
/// caller's must not, or it resets the argument.
pub fn is_more_than_a_name(an: &Analysis, callee: &Proc, param: &Var, actual: &Operand) -> bool {
    let is_read_only = |var: &Var| {
        let VarFlags { constant, protected, intent_in, .. } = var.flags;
        match &var.declaration {
            Some(text) => {
                let innermost = std::iter::successors(Some(&var.ty), |it| {
                    it.target().or(it.is_array().then(|| it.element()))
                });
                let specifiers = text.split(|it| b"*[(".contains(it)).next().unwrap_or_default();
                (var.ty.is_array() || var.ty.is_pointer())
                    && innermost.last().is_some_and(Type::is_arithmetic)
                    && has_word(specifiers, "const".into())
            }
            None => constant || protected || intent_in,
        }
    };
    let names_read_only = match actual {
        Operand::Reference(place) => place.variable().is_some_and(|it| is_read_only(&an.program[it])),
        Operand::Value(value) => {
            value.ty.is_pointer()
                && Node::Expr(value).any(&mut |it| matches!(it, Node::Place(it) if it.as_var().is_some_and(|it| is_read_only(&an.program[it]))))
        }
    };
    let is_written = || an.call_touches(callee.id).clobbers(&an.points_to.operand(actual), Tag::ANY);
    names_read_only && !is_read_only(param) && is_written()
        || an.reset_on_entry(callee).any(|it| it.id == param.id)
}
