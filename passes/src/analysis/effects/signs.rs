//! Integers are followed as if they never wrapped round. So a comparison or a division of unsigned values
//! means what its polynomials say only where those are not negative.

use super::*;
use crate::analysis::constraints::{System, Twin};
use crate::analysis::symbolic::{Meaning, Symbols};
use itertools::Itertools;

const SLIGHT_DIVISOR: i64 = 16;

impl Walker<'_, '_> {
    /// Whether the loops and conditions around this point prove that a value is not negative.
    pub(super) fn is_natural(&self, value: &Poly) -> bool {
        let symbols = &self.an.symbols;
        if value
            .terms()
            .iter()
            .all(|(atoms, factor)| *factor >= 0 && atoms.iter().all(|it| is_unsigned_input(symbols, *it)))
        {
            return true;
        }
        let mut negative = System::default();
        self.context.iter().for_each(|frame| negative.enter(frame, &mut Twin::identity(symbols)));
        negative.order(value, &(-1).into(), symbols);
        negative.explain(symbols);
        for monomial in negative.monomials().unique().cloned().collect_vec() {
            let is_product = monomial.len() > 1 && value.terms().iter().any(|(it, _)| *it == monomial);
            let is_factor = |atom: &Atom| {
                is_unsigned_input(symbols, *atom) || is_product && self.is_natural(&(*atom).into())
            };
            if monomial.iter().all(is_factor) {
                negative.order(&0.into(), &Poly::term(monomial, 1), symbols);
            }
        }
        negative.is_impossible(self.an)
    }

    /// Whether an unsigned left operand is what its polynomial says. One that is the same throughout the region is
    /// taken for a size, unless the result would be small enough for a subscript even so, as that of a hash is.
    pub(super) fn is_true_operand(&self, op: BinaryOp, value: &Poly, by: &Poly) -> bool {
        let is_slight = matches!(by.as_constant(), Some(..=SLIGHT_DIVISOR));
        match op == BinaryOp::Rem || (op == BinaryOp::Div && !is_slight) {
            true => is_unscaled(value) && self.is_natural(value),
            false => self.an.symbols.is_invariant(value) || self.is_natural(value),
        }
    }
}

/// Whether a value only adds and subtracts atoms and a constant.
pub(super) fn is_unscaled(value: &Poly) -> bool {
    value.terms().iter().all(|(atoms, factor)| atoms.is_empty() || (atoms.len() == 1 && factor.abs() == 1))
}

/// Whether an atom is the value of an unsigned variable where the region starts.
pub(super) fn is_unsigned_input(symbols: &Symbols, atom: Atom) -> bool {
    matches!(&*symbols.meaning(atom), Meaning::Input(Expr { ty: Type::Int { signed: false, .. }, .. }))
}
