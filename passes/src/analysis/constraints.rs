//! Turns frames and subscripts into affine constraints for isl.
//!
//! Whatever is not affine (a product, a quotient, a value that is not followed) becomes a variable of its own.

use super::Analysis;
use super::effects::FrameKind;
use super::isl::Row;
use super::questions::Polyhedron;
use super::symbolic::{Atom, Meaning, Monomial, Poly, Symbols};
use indexmap::IndexSet;
use pcc_dialects::ir::BinaryOp;
use rustc_hash::FxHashMap;

/// A system of constraints on atoms. A second instance of an access gets new atoms through a [`Twin`].
#[derive(Clone, Default)]
pub struct System {
    equal: Vec<Poly>,
    at_least: Vec<Poly>,
}

impl System {
    pub fn zero(&mut self, poly: Poly) {
        self.equal.push(poly);
    }

    /// States `low <= high`.
    pub fn order(&mut self, low: &Poly, high: &Poly, symbols: &Symbols) {
        let sides = |poly: &Poly, op| extremes(poly, op, symbols);
        for low in sides(low, BinaryOp::Max) {
            self.at_least.extend(sides(high, BinaryOp::Min).iter().map(|high| high - &low));
        }
    }

    pub fn enter(&mut self, frame: &FrameKind, twin: &mut Twin) {
        let symbols = twin.symbols;
        match frame {
            FrameKind::Loop { index, first, last, step: Some(step) } => {
                let [index, first, last] = [&(*index).into(), first, last].map(|it| twin.of(it));
                let (low, high) = if *step > 0 { (&first, &last) } else { (&last, &first) };
                self.order(low, &index, symbols);
                self.order(&index, high, symbols);
                if step.abs() != 1 {
                    self.zero(&(&index - &first) - &(&twin.fresh() * *step));
                }
            }
            FrameKind::When(all) => self.at_least.extend(all.iter().map(|it| twin.of(it))),
            FrameKind::Loop { step: None, .. } | FrameKind::Maybe => {}
        }
    }

    pub fn monomials(&self) -> impl Iterator<Item = &Monomial> {
        let terms = self.equal.iter().chain(&self.at_least).flat_map(Poly::terms);
        terms.map(|(monomial, _)| monomial).filter(|monomial| !monomial.is_empty())
    }

    /// Adds what is known of the quotients, remainders and extremes that the constraints mention.
    pub fn explain(&mut self, symbols: &Symbols) {
        let mut seen: IndexSet<Monomial> = self.monomials().cloned().collect();
        for position in 0.. {
            let Some(monomial) = seen.get_index(position) else { break };
            let [atom] = monomial[..] else { continue };
            let Meaning::Op(op, left, right) = &*symbols.meaning(atom) else { continue };
            let value = Poly::from(atom);
            match (op, right.as_constant()) {
                (BinaryOp::Div, Some(divisor @ 1..)) => {
                    self.is_remainder(&(left - &(&value * divisor)), divisor)
                }
                (BinaryOp::Rem, Some(divisor @ 1..)) => {
                    self.zero(&(left - &value) - &(&Poly::from(symbols.local(None, None)) * divisor));
                    self.is_remainder(&value, divisor);
                }
                (BinaryOp::Min, _) => self.at_least.extend([left - &value, right - &value]),
                (BinaryOp::Max, _) => self.at_least.extend([&value - left, &value - right]),
                _ => continue,
            }
            seen.extend(self.monomials().cloned());
        }
    }

    fn is_remainder(&mut self, value: &Poly, divisor: i64) {
        self.at_least.extend([value + (divisor - 1), &-value + (divisor - 1)]);
    }

    /// The solutions, projected on `dims`.
    pub fn solutions(&self, dims: &IndexSet<Monomial>) -> Polyhedron {
        let mut columns = dims.clone();
        columns.extend(self.monomials().cloned());
        let row = |poly: &Poly| {
            let mut row: Row = vec![0; columns.len() + 1];
            for (monomial, value) in poly.terms() {
                row[columns.get_index_of(monomial).map_or(0, |column| column + 1)] = *value;
            }
            row
        };
        let [equal, at_least] =
            [&self.equal, &self.at_least].map(|all| all.iter().map(row).collect::<Vec<_>>());
        Polyhedron { dims: dims.len(), columns: columns.len() + 1, equal, at_least }
    }

    /// The cases, by values at the start of the region, in which `parts` may leave out some of its points in `dims`.
    pub fn uncovered(
        &self,
        an: &Analysis,
        parts: &[Self],
        dims: IndexSet<Monomial>,
    ) -> Option<Vec<Vec<Poly>>> {
        let (mut ordered, varying): (IndexSet<_>, IndexSet<_>) =
            dims.into_iter().partition(|monomial| an.symbols.is_invariant(&Poly::term(monomial.clone(), 1)));
        let inputs = ordered.len();
        ordered.extend(varying);
        let parts: Vec<_> = parts.iter().map(|it| it.solutions(&ordered)).collect();
        let left = an.isl.uncovered(&self.solutions(&ordered), &parts, inputs)?;
        let as_poly = |row: Vec<i64>| {
            let terms = ordered.iter().zip(&row[1..]).map(|(it, value)| Poly::term(it.clone(), *value));
            terms.chain([row[0].into()]).sum()
        };
        Some(left.into_iter().map(|case| case.into_iter().map(as_poly).collect()).collect())
    }

    /// Whether it is proved to have no solution.
    pub fn is_impossible(&self, an: &Analysis) -> bool {
        an.isl.ranges(&self.solutions(&self.monomials().cloned().collect()), 0).is_none()
    }
}

/// The operands of a minimum or maximum that a polynomial adds to a rest, each with that rest.
pub fn extremes(poly: &Poly, wanted: BinaryOp, symbols: &Symbols) -> Vec<Poly> {
    let split = |(monomial, value): &(Monomial, i64)| match (&monomial[..], value) {
        ([atom], 1) => match &*symbols.meaning(*atom) {
            Meaning::Op(op, left, right) if *op == wanted => {
                let rest = poly - &Poly::from(*atom);
                Some(
                    [left, right]
                        .into_iter()
                        .flat_map(|side| extremes(&(&rest + side), wanted, symbols))
                        .collect(),
                )
            }
            _ => None,
        },
        _ => None,
    };
    poly.terms().iter().find_map(split).unwrap_or_else(|| vec![poly.clone()])
}

/// Renames the local atoms of one instance of an access, except those that it shares with the other.
pub struct Twin<'a> {
    symbols: &'a Symbols,
    is_shared: &'a dyn Fn(Atom) -> bool,
    renamed: FxHashMap<Atom, Poly>,
    made: Vec<Atom>,
}

impl<'a> Twin<'a> {
    pub fn new(symbols: &'a Symbols, is_shared: &'a dyn Fn(Atom) -> bool) -> Self {
        Self { symbols, is_shared, renamed: FxHashMap::default(), made: vec![] }
    }

    /// The instance that keeps its atoms.
    pub fn identity(symbols: &'a Symbols) -> Self {
        Self::new(symbols, &|_| true)
    }

    pub fn of(&mut self, poly: &Poly) -> Poly {
        let symbols = self.symbols;
        poly.substitute(|atom| match &*symbols.meaning(atom) {
            _ if symbols.locals_of(atom).iter().all(|local| (self.is_shared)(*local)) => atom.into(),
            Meaning::Op(op, left, right) => symbols.op(*op, self.of(left), self.of(right)),
            _ => self.renamed.get(&atom).cloned().unwrap_or_else(|| {
                let fresh = self.fresh();
                self.renamed.insert(atom, fresh.clone());
                fresh
            }),
        })
    }

    pub fn fresh(&mut self) -> Poly {
        let atom = self.symbols.local(None, None);
        self.made.push(atom);
        atom.into()
    }

    /// Whether this monomial is a variable of this instance alone.
    pub fn owns(&self, monomial: &Monomial) -> bool {
        monomial
            .iter()
            .any(|atom| self.symbols.locals_of(*atom).iter().any(|local| self.made.contains(local)))
    }

    /// Whether a monomial of this instance may take any value that the constraints allow: it is a loop's
    /// index or a counter, rather than something that is computed.
    pub fn is_free(&self, monomial: &Monomial, indices: &[Atom]) -> bool {
        let [atom] = monomial[..] else { return false };
        let original = self.renamed.iter().find(|(_, new)| new.as_atom() == Some(atom));
        self.made.contains(&atom) && original.is_none_or(|(old, _)| indices.contains(old))
    }
}
