//! How long a loop is, and how the loops around it change that. Ranks and threads weigh a loop by the same estimates.

use super::sizes::{Sizes, UNKNOWN};
use crate::analysis::Analysis;
use crate::analysis::control::constant;
use crate::analysis::effects::FrameKind;
use crate::analysis::symbolic::{Atom, Meaning, Poly};
use crate::analysis::verdict::Body;
use itertools::Itertools;
use pcc_dialects::ir::*;

/// The trips that a loop's header shows, or else a guess.
pub fn literal_trips(stmt: &Stmt) -> f64 {
    let StmtKind::For(counted) = &stmt.kind else { return UNKNOWN / 10.0 };
    let trips = || {
        Some(
            constant(&counted.limit)?
                .checked_sub(constant(&counted.first)?)?
                .checked_div(constant(&counted.step)?)? as f64
                + 1.0,
        )
    };
    trips().unwrap_or(UNKNOWN).max(1.0)
}

/// The most trips that the declared size of an array allows.
pub fn most_trips(body: &Body) -> Option<f64> {
    let subscripts = body.iterations.each.accesses.iter().flat_map(|it| it.address.subscripts());
    let along = subscripts.filter(|it| !it.at.split(body.iterations.index).0.is_zero());
    along
        .filter_map(|it| it.limits.as_ref().and_then(|[least, greatest]| (greatest - least).as_constant()))
        .min()
        .map(|span| span as f64 + 1.0)
}

/// How many loops around this one choose the rows, planes or bounds that it works on.
pub fn selecting_loops<'p>(
    an: &Analysis<'p>,
    sizes: &Sizes<'_, 'p>,
    proc: &'p Proc,
    stmt: &'p Stmt,
    body: &Body,
) -> usize {
    let moving = body
        .iterations
        .each
        .accesses
        .iter()
        .filter(|it| it.place.is_none())
        .flat_map(|it| it.address.subscripts())
        .map(|it| &it.at);
    let atoms = moving.chain(body.iterations.frame.polys()).flat_map(Poly::atoms).unique();
    let inputs = atoms.filter_map(|atom| input(an, atom));
    inputs.filter(|var| sizes.sweeps(proc, stmt, *var)).count()
}

/// Whether a loop around this one changes its trips.
pub fn shrinks<'p>(
    an: &Analysis<'p>,
    sizes: &Sizes<'_, 'p>,
    proc: &'p Proc,
    stmt: &'p Stmt,
    body: &Body,
) -> bool {
    let FrameKind::Loop { first, last, .. } = &*body.iterations.frame else { return false };
    (last - first).atoms().filter_map(|atom| input(an, atom)).any(|var| sizes.sweeps(proc, stmt, var))
}

/// The variable whose value an atom is.
fn input(an: &Analysis, atom: Atom) -> Option<VarId> {
    match &*an.symbols.meaning(atom) {
        Meaning::Input(expr) => expr.as_load()?.as_var(),
        _ => None,
    }
}
