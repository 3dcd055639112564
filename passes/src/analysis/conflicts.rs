//! Whether accesses of two different statements can touch the same bytes.

use super::Analysis;
use super::axes::row_lengths;
use super::dependence::{Overlap, Tester};
use super::effects::{Access, Effects, FrameKind, Iterations};
use itertools::Itertools;
use pcc_dialects::ir::*;

/// More pairs than this in one array are taken to meet, unseen.
const MOST_PAIRS: usize = 64;

impl<'p> Analysis<'p> {
    /// Iterations that no access mentions, for comparing those of different statements.
    pub fn no_loop(&self) -> Iterations {
        let (frame, index) = (FrameKind::Maybe.into(), self.symbols.local(None, None));
        Iterations { frame, index, each: Effects::default(), inductions: vec![] }
    }

    /// Both lists come from one call of [`Self::effects_in_turn`].
    pub fn may_conflict(&self, proc: &'p Proc, earlier: &[&Access], later: &[&Access]) -> bool {
        let pairs = earlier.iter().cartesian_product(later).map(|(left, right)| [*left, *right]);
        let mut in_one_array = vec![];
        for pair @ [left, right] in pairs.filter(|[left, right]| left.may_meet(right)) {
            if left.address.base != right.address.base {
                if self.may_alias(proc, pair) {
                    return true;
                }
            } else if left.address == right.address || in_one_array.len() == MOST_PAIRS {
                return true;
            } else {
                in_one_array.push(pair);
            }
        }
        if in_one_array.is_empty() {
            return false;
        }
        // No loop is around both, so the tester gets one that neither mentions.
        let iterations = self.no_loop();
        let tester =
            Tester { an: self, iterations: &iterations, row_lengths: row_lengths(&self.symbols, earlier) };
        self.isl.start_loop();
        let meets = in_one_array.into_iter().any(|pair| tester.overlap(pair, false) != Overlap::Never);
        self.isl.finish_loop();
        meets
    }
}
