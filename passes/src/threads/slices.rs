//! Compares what different loops touch, by the slices of arrays that their iterations keep to.

use crate::analysis::Analysis;
use crate::analysis::effects::{Access, FrameKind, Iterations};
use crate::analysis::symbolic::{Atom, Meaning, Poly};
use crate::analysis::touches::Touches;
use itertools::Itertools;
use pcc_dialects::ir::*;

/// A loop's iterations, less what each has to itself.
#[derive(Clone, Copy)]
pub struct Sweep<'s> {
    pub iterations: &'s Iterations,
    pub accesses: &'s [Access],
}

/// Whether a value is the same wherever it is evaluated, while these writes happen.
pub fn is_steady(an: &Analysis, value: &Poly, across: &Touches) -> bool {
    value.atoms().all(|atom| is_steady_atom(an, atom, across))
}

fn is_steady_atom(an: &Analysis, atom: Atom, across: &Touches) -> bool {
    match &*an.symbols.meaning(atom) {
        Meaning::Input(expr) => an.is_steady(expr, across),
        Meaning::Op(_, left, right) => is_steady(an, left, across) && is_steady(an, right, across),
        Meaning::Local { .. } => true,
    }
}

/// Whether an array is at the same address, wherever it is named while these writes happen.
pub fn has_steady_base(an: &Analysis, access: &Access, across: &Touches) -> bool {
    let mut is_fixed = access.address.subscripts().all(|it| is_steady(an, &it.stride, across));
    let Some(base) = access.address.place() else { return false };
    Node::Place(base)
        .walk(&mut |node| is_fixed &= !matches!(node, Node::Expr(it) if !an.is_steady(it, across)));
    is_fixed
}

/// The pairs of accesses, one of each list, that may touch the same storage and not both only read it.
pub fn conflicts<'s, 'p>(
    an: &Analysis<'p>,
    proc: &'p Proc,
    lists: [&'s [Access]; 2],
) -> Vec<[&'s Access; 2]> {
    let [left, right] = lists.map(|all| {
        all.iter().unique_by(|it| (it.writes, it.tag, &it.objects, &it.address.base)).collect_vec()
    });
    let pairs = left.into_iter().cartesian_product(right).map(|(left, right)| [left, right]);
    pairs.filter(|pair| pair.iter().any(|it| it.writes) && an.may_alias(proc, *pair)).collect()
}

/// Whether two loops have as many iterations, and the `n`th of one can meet only the `n`th of the other.
/// `across` holds all that is written from the start of one to the end of the other.
pub fn keep_in_step<'p>(an: &Analysis<'p>, proc: &'p Proc, sweeps: [Sweep; 2], across: &Touches) -> bool {
    let [
        FrameKind::Loop { index, first, last, step },
        FrameKind::Loop { index: other_index, first: other_first, last: other_last, step: other_step },
    ] = sweeps.map(|it| &*it.iterations.frame)
    else {
        return false;
    };
    let are_alike = step.is_some()
        && step == other_step
        && last - first == other_last - other_first
        && [first, last, other_first, other_last]
            .iter()
            .all(|it| an.symbols.is_invariant(it) && is_steady(an, it, across));
    let same_trip = &(&Poly::from(*index) - first) + other_first;
    let restate = |access: &Access, is_other: bool| {
        let mut access = access.clone();
        for subscript in access.address.subscripts_mut() {
            if !is_steady(an, &subscript.at, across) {
                subscript.at = an.symbols.local(None, None).into();
            } else if is_other {
                subscript.at = an.symbols.replace(&subscript.at, *other_index, &same_trip);
            }
        }
        access
    };
    let pairs = conflicts(an, proc, sweeps.map(|it| it.accesses));
    let is_one_array = |[left, right]: &[&Access; 2]| {
        left.address.base == right.address.base
            && [left, right].iter().all(|it| has_steady_base(an, it, across))
    };
    are_alike
        && pairs.iter().all(is_one_array)
        && pairs.iter().map(|pair| &pair[0].address.base).unique().all(|base| {
            let of = |side: usize| {
                sweeps[side]
                    .accesses
                    .iter()
                    .filter(|it| it.address.base == *base)
                    .map(move |it| restate(it, side == 1))
            };
            let all = of(0).chain(of(1)).collect_vec();
            an.stay_in_own_slices(sweeps[0].iterations, &all.iter().collect_vec())
        })
}
