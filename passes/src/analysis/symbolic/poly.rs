//! Polynomials with integer coefficients: the form that subscripts, bounds and strides take.

use super::Atom;
use itertools::{EitherOrBoth, Itertools};
use smallvec::{SmallVec, smallvec};
use std::ops::{Add, Mul, Neg, Sub};

/// A product of atoms, sorted. The empty one is 1.
pub type Monomial = SmallVec<[Atom; 4]>;

/// A sum of terms, sorted by monomial, none with a zero coefficient. Most are as short as `i + 1`, and stay off the heap.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Poly(SmallVec<[(Monomial, i64); 2]>);

impl Poly {
    pub fn term(monomial: Monomial, coefficient: i64) -> Self {
        Self(if coefficient == 0 { smallvec![] } else { smallvec![(monomial, coefficient)] })
    }

    pub fn terms(&self) -> &[(Monomial, i64)] {
        &self.0
    }

    /// For each monomial, the factor of the greater size. Of two estimates of work, it is the longer.
    pub fn termwise_max(&self, other: &Self) -> Self {
        let size = |poly: &Self, monomial| {
            poly.0.iter().find(|it| it.0 == monomial).map_or(0, |it| it.1.unsigned_abs())
        };
        let kept = self.filter(|it| size(self, it.clone()) >= size(other, it.clone()));
        &kept + &other.filter(|it| size(self, it.clone()) < size(other, it.clone()))
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.0.iter().all(|(monomial, _)| monomial.is_empty()).then(|| self.constant_term())
    }

    pub fn constant_term(&self) -> i64 {
        self.0.first().filter(|(monomial, _)| monomial.is_empty()).map_or(0, |(_, value)| *value)
    }

    pub fn as_atom(&self) -> Option<Atom> {
        match &self.0[..] {
            [(monomial, 1)] if monomial.len() == 1 => Some(monomial[0]),
            _ => None,
        }
    }

    pub fn atoms(&self) -> impl Iterator<Item = Atom> + '_ {
        self.0.iter().flat_map(|(monomial, _)| monomial).copied()
    }

    /// The greatest common divisor of the coefficients.
    pub fn content(&self) -> i64 {
        self.0.iter().fold(0, |common, (_, value)| num_integer::gcd(common, value.saturating_abs()))
    }

    pub fn degree(&self) -> usize {
        self.0.iter().map(|(monomial, _)| monomial.len()).max().unwrap_or(0)
    }

    /// Whether it is too big to be a subscript worth following. Coefficients saturate, so this also
    /// catches overflow.
    pub fn is_unwieldy(&self) -> bool {
        self.0.len() > 40
            || self.0.iter().any(|(atoms, value)| atoms.len() > 8 || value.unsigned_abs() > 1 << 48)
    }

    pub fn filter(&self, keep: impl Fn(&Monomial) -> bool) -> Self {
        Self(self.0.iter().filter(|(monomial, _)| keep(monomial)).cloned().collect())
    }

    /// The sum of the terms that `divisor` divides, divided by it.
    pub fn quotient(&self, divisor: &[Atom], factor: i64) -> Self {
        let divide = |(monomial, value): &(Monomial, i64)| {
            let mut rest = monomial.clone();
            for atom in divisor {
                rest.remove(rest.iter().position(|other| other == atom)?);
            }
            (value % factor == 0).then(|| Self::term(rest, value / factor))
        };
        self.0.iter().filter_map(divide).sum()
    }

    /// Splits into `coefficient * atom + rest`.
    pub fn split(&self, atom: Atom) -> (Self, Self) {
        (self.quotient(&[atom], 1), self.filter(|monomial| !monomial.contains(&atom)))
    }

    pub fn substitute(&self, mut value: impl FnMut(Atom) -> Self) -> Self {
        let term = |(monomial, coefficient): &(Monomial, i64)| {
            monomial.iter().fold(Self::from(*coefficient), |product, atom| &product * &value(*atom))
        };
        self.0.iter().map(term).sum()
    }
}

impl From<i64> for Poly {
    fn from(value: i64) -> Self {
        Self::term(smallvec![], value)
    }
}

impl From<Atom> for Poly {
    fn from(atom: Atom) -> Self {
        Self::term(smallvec![atom], 1)
    }
}

impl Add for &Poly {
    type Output = Poly;

    fn add(self, other: Self) -> Poly {
        let merged = self.0.iter().merge_join_by(&other.0, |left, right| left.0.cmp(&right.0));
        let summed = merged.map(|pair| match pair {
            EitherOrBoth::Both(left, right) => (left.0.clone(), left.1.saturating_add(right.1)),
            EitherOrBoth::Left(term) | EitherOrBoth::Right(term) => term.clone(),
        });
        Poly(summed.filter(|(_, value)| *value != 0).collect())
    }
}

impl Mul for &Poly {
    type Output = Poly;

    fn mul(self, other: Self) -> Poly {
        let product = |(left, right): (&(Monomial, i64), &(Monomial, i64))| {
            Poly::term(left.0.iter().merge(&right.0).copied().collect(), left.1.saturating_mul(right.1))
        };
        self.0.iter().cartesian_product(&other.0).map(product).sum()
    }
}

impl Mul<i64> for &Poly {
    type Output = Poly;

    fn mul(self, factor: i64) -> Poly {
        let scaled = self.0.iter().map(|(monomial, value)| (monomial.clone(), value.saturating_mul(factor)));
        Poly(scaled.filter(|(_, value)| *value != 0).collect())
    }
}

impl Add<i64> for &Poly {
    type Output = Poly;

    fn add(self, constant: i64) -> Poly {
        self + &Poly::from(constant)
    }
}

impl Neg for &Poly {
    type Output = Poly;

    fn neg(self) -> Poly {
        self * -1
    }
}

impl Sub for &Poly {
    type Output = Poly;

    fn sub(self, other: Self) -> Poly {
        self + &-other
    }
}

impl std::iter::Sum for Poly {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.reduce(|sum, term| &sum + &term).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn products_expand_and_split_again() {
        let [i, n] = [Atom(0), Atom(1)];
        let row = &(&Poly::from(i) + -1) * &(&Poly::from(n) + 2);
        let (coefficient, rest) = row.split(i);
        assert_eq!(coefficient, &Poly::from(n) + 2);
        assert_eq!(rest, -&coefficient);
        assert_eq!(
            row.substitute(|atom| if atom == i { 4.into() } else { 5.into() }).as_constant(),
            Some(21)
        );
    }

    #[test]
    fn overflow_is_noticed() {
        let big = Poly::from(1 << 40);
        assert!(!big.is_unwieldy());
        assert!((&big * &big).is_unwieldy());
    }
}
