//! Describes the accesses to each array that a nest writes by the elements that they touch.

use super::nest::Nest;
use crate::analysis::axes::{delinearize, route, row_lengths, view};
use crate::analysis::by_array;
use crate::analysis::effects::{Access, Address, Subscript, zero_ties};
use crate::analysis::streams::{Pace, pace};
use crate::analysis::symbolic::{Monomial, Poly};
use itertools::Itertools;
use pcc_dialects::ir::{Combiner, LoopClass, Type};

/// With more references than this, the dependences take too long to find.
const MOST_REFERENCES: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub struct Reference {
    pub array: usize,
    pub writes: bool,
    /// It is half of an update, and all updates of this array may run in any order.
    pub commutes: bool,
    /// From the slowest dimension to the fastest. One that is not affine may have any value.
    pub subscripts: Vec<Option<Poly>>,
}

impl Nest<'_, '_> {
    /// Gives each statement its references, and the nest the sizes for which they would be untrue.
    pub fn find_references(&mut self) -> Option<()> {
        let all = self.statements.iter().flat_map(|it| it.accesses.iter().cloned()).collect_vec();
        let arrays = by_array(&all);
        for (array, accesses) in arrays.iter().enumerate() {
            if accesses.iter().any(|it| it.writes) {
                self.describe(array, accesses)?;
            }
        }
        (self.statements.iter().map(|it| it.references.len()).sum::<usize>() <= MOST_REFERENCES).then_some(())
    }

    fn describe(&mut self, array: usize, accesses: &[Access]) -> Option<()> {
        let (first, symbols) = (&accesses[0], &self.an.symbols);
        let is_alike = |it: &Access| {
            let Access { address, bytes, .. } = it;
            address.regular
                && *bytes == first.bytes
                && route(address).eq(route(&first.address))
                && view(address).eq(view(&first.address))
                && address.subscripts().all(|it| it.span == 1)
        };
        first.address.place().and(first.bytes)?;
        accesses.iter().all(is_alike).then_some(())?;

        let is_flat = first.address.subscripts().count() == 1;
        let lengths = if is_flat { row_lengths(symbols, &accesses.iter().collect_vec()) } else { vec![] };
        let combiner = accesses.iter().filter_map(|it| it.update).all_equal_value().ok();
        // The residual of a wavefront would otherwise tie each row to the end of the one before.
        let is_residual = || {
            self.may_reassociate
                && first.scalar().is_some()
                && first.ty == Type::Real { bytes: 8 }
                && accesses.iter().all(|it| it.update.is_some())
                && self.loops[0]
                    .counted
                    .facts
                    .verdict
                    .as_ref()
                    .is_some_and(|it| it.class == LoopClass::Pipeline)
                && zero_ties(self.root()).is_empty()
        };
        let commutes = (first.ty.is_integer() || is_residual())
            && matches!(combiner, Some(Combiner::Sum | Combiner::Min | Combiner::Max));
        for number in 0..self.statements.len() {
            let is_here = |it: &&Access| accesses.iter().any(|known| known.address == it.address);
            for access in self.statements[number].accesses.iter().filter(is_here).cloned().collect_vec() {
                let subscripts = match &lengths[..] {
                    [] => self.subscripts(&access.address, &first.address),
                    lengths => self.split_subscripts(number, &access.address, lengths)?,
                };
                let commutes = commutes && access.update.is_some();
                self.statements[number].references.push(Reference {
                    array,
                    writes: access.writes,
                    commutes,
                    subscripts,
                });
            }
        }
        Some(())
    }

    /// Counted from the symbolic part of the `first` address's, which takes lower bounds out of the formulas.
    fn subscripts(&self, address: &Address, first: &Address) -> Vec<Option<Poly>> {
        let symbols = &self.an.symbols;
        let shifted = |(own, first): (&Subscript, &Subscript)| {
            let is_bound = |monomial: &Monomial| symbols.is_inquiry(&Poly::term(monomial.clone(), 1));
            Some(&own.at - &first.at.filter(is_bound)).filter(|it| self.formula(it).is_some())
        };
        address.subscripts().zip(first.subscripts()).map(shifted).collect()
    }

    /// The row and column of `a[i*n + j]`. They name the element only while the column stays within the row.
    fn split_subscripts(
        &mut self,
        statement: usize,
        address: &Address,
        lengths: &[Poly],
    ) -> Option<Vec<Option<Poly>>> {
        let element = &address.subscripts().next()?.stride;
        let split = delinearize(address, lengths);
        let lengths = lengths.iter().cloned().chain([1.into()]).collect_vec();
        let along = |length: &Poly| {
            split.subscripts().find(|it| it.stride == element * length).map(|it| it.at.clone())
        };
        let subscripts = lengths.iter().map(|it| along(it).unwrap_or_default()).collect_vec();
        for ((outer, inner), subscript) in lengths.iter().tuple_windows().zip(&subscripts[1..]) {
            let (divisor, factor) = inner.terms().first()?;
            let count = Some(outer.quotient(divisor, *factor)).filter(|count| count * inner == *outer)?;
            let (subscript, count) = (self.formula(subscript)?, self.formula(&count)?);
            self.exceptions.push((statement, format!("{subscript} < 0 or {subscript} >= {count}")));
        }
        subscripts.into_iter().map(|it| self.formula(&it).map(|_| Some(it))).collect()
    }
}

impl Nest<'_, '_> {
    pub fn pace(&self, access: &Access, depth: usize) -> Pace {
        pace(&self.an.symbols, access, self.indices[depth])
    }
}
