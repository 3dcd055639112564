//! Finds what can stand for each parameter of a call.

use crate::analysis::Analysis;
use crate::analysis::control::has_side_effects;
use crate::analysis::touches::Touches;
use crate::make;
use crate::threads::usage::is_associate_name;
use pcc_dialects::ir::*;

#[derive(Clone)]
pub enum Argument {
    /// The parameter can only be loaded.
    Value(Expr),
    Place(Place),
    /// The parameter is a variable of its own, which starts with this value.
    Copied(Expr),
}

/// `across` is all that the call writes.
pub fn argument(an: &Analysis, param: &Var, actual: &Operand, across: &Touches) -> Option<Argument> {
    let node = match actual {
        Operand::Value(value) => Node::Expr(value),
        Operand::Reference(place) => Node::Place(place),
    };
    let is_special = |var: VarId| {
        let VarFlags { optional, volatile, per_thread, .. } = an.program[var].flags;
        optional || volatile || per_thread || is_associate_name(an.program, var)
    };
    let is_unfit = node.any(&mut |node| match node {
        Node::Place(place) => place.as_var().is_some_and(is_special),
        Node::Expr(expr) => !an.is_steady(expr, across),
    });
    (!is_unfit && !is_special(param.id) && !has_side_effects(node)).then_some(())?;
    match actual {
        Operand::Reference(place) if param.storage == Storage::Reference => {
            can_stand_for(an, place, &param.ty).then(|| Argument::Place(place.clone()))
        }
        Operand::Reference(_) => None,
        Operand::Value(value) => by_value(an, param, value),
    }
}

fn by_value(an: &Analysis, param: &Var, value: &Expr) -> Option<Argument> {
    if let Some(target) = param.ty.target() {
        // What is converted without a cast has only gained a qualifier, unless its type differs.
        let value = if let ExprKind::Convert { value, cast: None } = &value.kind { value } else { value };
        return (value.ty == param.ty && an.program.bytes_of(target).is_some())
            .then(|| Argument::Value(value.clone()));
    }
    // An integer is substituted, so that the bounds of different calls can be compared.
    let is_as_written =
        value.ty == param.ty && !matches!(value.bare().kind, ExprKind::Convert { cast: None, .. });
    let is_substituted = is_as_written && (value.ty.is_integer() || value.as_load().is_some());
    param
        .ty
        .is_arithmetic()
        .then(|| (if is_substituted { Argument::Value } else { Argument::Copied })(value.clone()))
}

/// Whether a Fortran dummy argument of this type would see the place itself, element for element.
fn can_stand_for(an: &Analysis, place: &Place, dummy: &Type) -> bool {
    let (Type::Array { element, dims, contiguous }, Type::Array { contiguous: needs_contiguous, .. }) =
        (&place.ty, dummy)
    else {
        return place.ty == *dummy
            && !matches!(dummy, Type::Character { .. } | Type::Unknown | Type::Procedure);
    };
    let is_whole = match &place.kind {
        PlaceKind::Var(var) => !may_be_assumed_size(&an.program[*var]),
        PlaceKind::Deref(..) | PlaceKind::Member(..) => !Node::Place(place)
            .any(&mut |it| matches!(it, Node::Place(Place { kind: PlaceKind::Member(whole, _), .. }) if whole.ty.is_array())),
        _ => false,
    };
    is_whole
        && element.is_arithmetic()
        && **element == *dummy.element()
        && dims.len() == dummy.dims().len()
        && (*contiguous || !needs_contiguous)
}

pub fn may_be_assumed_size(var: &Var) -> bool {
    let Type::Array { dims, contiguous: true, .. } = &var.ty else { return false };
    declared_bounds(var, dims.len() - 1)[1].is_none()
}

/// The lower and the upper bound of one dimension of a Fortran array, where its declaration has them.
pub fn declared_bounds(var: &Var, dim: usize) -> [Option<Expr>; 2] {
    let (Dim { lower, extent }, written) =
        (var.ty.dims()[dim], var.bounds.get(dim).cloned().unwrap_or_default());
    let upper = lower.zip(extent).map(|(lower, extent)| lower + extent as i64 - 1);
    [lower.map(Expr::int).or(written.lower), upper.map(Expr::int).or(written.upper)]
}

/// The tests that an array has these bounds in one dimension; `None` if it is known not to.
pub fn has_bounds<'p>(
    an: &Analysis<'p>,
    proc: &'p Proc,
    array: &Place,
    dim: usize,
    wanted: [Option<Expr>; 2],
) -> Option<Vec<Expr>> {
    let var = array.as_var().map(|it| &an.program[it]).filter(|it| an.has_steady_bounds(it));
    let declared = var.map(|it| declared_bounds(it, dim)).unwrap_or_default();
    let asked = [Inquiry::Lower(dim as u8), Inquiry::Upper(dim as u8)];
    let mut tests = vec![];
    for ((wanted, declared), asked) in wanted.into_iter().zip(declared).zip(asked) {
        let Some(wanted) = wanted else { continue };
        match declared.and_then(|it| (&an.value_of(proc, &it) - &an.value_of(proc, &wanted)).as_constant()) {
            Some(0) => {}
            Some(_) => return None,
            None => tests.push(make::test(BinaryOp::Eq, make::inquiry(asked, array), wanted)),
        }
    }
    Some(tests)
}
