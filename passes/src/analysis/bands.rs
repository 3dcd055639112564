//! Questions about a loop that go beyond its verdict, which threads ask: can it be tiled with the loop inside
//! it, and do two sets of accesses keep to the same slices?

use super::Analysis;
use super::axes::{delinearize, row_lengths};
use super::dependence::{Overlap, Tester};
use super::effects::{Access, Address, Iterations};
use itertools::Itertools;

/// The most pairs of accesses that are compared for the sake of a better run-time test.
const MOST_PAIRS: usize = 256;

impl<'p> Analysis<'p> {
    fn tester<'a>(&'a self, iterations: &'a Iterations, accesses: &[&Access]) -> Tester<'a, 'p> {
        Tester { an: self, iterations, row_lengths: row_lengths(&self.symbols, accesses) }
    }

    /// Whether it is proved that a subscript which all the accesses share names the iteration.
    pub fn stay_in_own_slices(&self, iterations: &Iterations, accesses: &[&Access]) -> bool {
        self.tester(iterations, accesses).stay_in_own_slice(accesses) == Some(Overlap::Never)
    }

    /// Whether no two iterations meet across two arrays, if those start at the same address.
    pub fn may_coincide(&self, iterations: &Iterations, [left, right]: [&[Access]; 2]) -> bool {
        let all = left.iter().chain(right).collect_vec();
        let tester = self.tester(iterations, &all);
        let mut pairs =
            left.iter().cartesian_product(right).filter(|(left, right)| left.writes || right.writes);
        tester.stay_in_own_slice(&all) == Some(Overlap::Never)
            || (left.len() * right.len() <= MOST_PAIRS
                && pairs.all(|(left, right)| tester.overlap([left, right], true) == Overlap::Never))
    }

    /// The addresses of one array's accesses, with the dimensions that the dependence test gives them.
    pub fn compared_addresses(&self, iterations: &Iterations, accesses: &[Access]) -> Vec<Address> {
        let all = accesses.iter().collect_vec();
        let tester = self.tester(iterations, &all);
        match tester.stay_in_own_slice(&all) {
            Some(_) => all.iter().map(|it| tester.natural(&it.address)).collect(),
            None => all.iter().map(|it| delinearize(&it.address, &tester.row_lengths)).collect(),
        }
    }

    /// The least factor `s` for which no dependence that a loop carries among these accesses runs backwards in
    /// `j + s*i`, where `i` counts its iterations and `j` those of the one loop that is its body.
    pub fn skew(&self, iterations: &Iterations, accesses: &[Access]) -> Option<i64> {
        let tester = self.tester(iterations, &accesses.iter().collect_vec());
        let pairs =
            (0..accesses.len()).flat_map(|at| accesses[at..].iter().map(move |it| [&accesses[at], it]));
        let mut skew = 0;
        for pair in pairs.filter(|pair| pair.iter().any(|it| it.writes)) {
            let Overlap::Possible(found) = tester.overlap(pair, true) else { continue };
            for (_, distances) in found {
                // The outer distance is at least 1, whatever its step.
                skew = skew.max(distances.get(1)?.0[0]?.checked_neg()?);
            }
        }
        Some(skew)
    }
}
