//! The questions that analyses put to isl. Each is answered once for the whole compilation, since passes judge
//! the same loops again and nests repeat the same subscripts.
//!
//! A question is plain numbers and has a budget of its own, so a remembered answer equals a fresh one.

use super::isl::{Context, Row, Set};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

/// The integer points, in the first `dims` variables, where the `equal` rows are zero and no other is negative.
#[derive(Hash)]
pub struct Polyhedron {
    pub dims: usize,
    pub columns: usize,
    pub equal: Vec<Row>,
    pub at_least: Vec<Row>,
}

/// Alternatives, each a list of rows that are not negative.
pub type Cases = Vec<Vec<Row>>;

/// The least and greatest value of a variable, where there is one.
pub type Range = [Option<i64>; 2];

/// Answers by a 128-bit digest of their question, each with its cost to the loop that asks.
type Answers<T> = RefCell<FxHashMap<[u64; 2], (T, usize)>>;

thread_local! {
    static UNCOVERED: Answers<Option<Cases>> = Answers::default();
    static RANGES: Answers<Option<Vec<Range>>> = Answers::default();
}

impl Context {
    /// The values of the first `kept` variables at which `parts` may leave out some of `whole`; `None` if unknown.
    pub fn uncovered(&self, whole: &Polyhedron, parts: &[Polyhedron], kept: usize) -> Option<Cases> {
        let answer = || {
            let mut left = self.set_of(whole);
            for part in parts {
                left = left.subtract(&self.set_of(part));
                if left.is_empty() {
                    return Some(vec![]);
                }
            }
            left.shadow(kept, whole.dims)
        };
        UNCOVERED.with(|known| self.ask(known, (whole, parts, kept), answer)).flatten()
    }

    /// The ranges of the first `count` variables; `None` if there is proved to be no point.
    pub fn ranges(&self, polyhedron: &Polyhedron, count: usize) -> Option<Vec<Range>> {
        let answer = || {
            let points = self.set_of(polyhedron);
            (!points.is_empty()).then(|| (0..count).map(|dim| points.range(dim)).collect())
        };
        let found = RANGES.with(|known| self.ask(known, (polyhedron, count), answer));
        found.unwrap_or_else(|| Some(vec![[None; 2]; count]))
    }

    fn set_of(&self, Polyhedron { dims, columns, equal, at_least }: &Polyhedron) -> Set<'_> {
        self.set(*dims, *columns, equal, at_least)
    }

    /// `None` if the loop's budget has run out.
    fn ask<T: Clone>(
        &self,
        known: &Answers<T>,
        question: impl Hash,
        answer: impl FnOnce() -> T,
    ) -> Option<T> {
        if self.is_exhausted() {
            return None;
        }
        let digest =
            [0, 1].map(|salt| BuildHasherDefault::<DefaultHasher>::default().hash_one((salt, &question)));
        let (answer, cost) = known.borrow_mut().entry(digest).or_insert_with(|| self.metered(answer)).clone();
        self.spend(cost);
        Some(answer)
    }
}
