//! The run-time tests for what a nest's references assume: that different arrays, and different rows of a table of
//! pointers, share no storage.

use super::nest::Nest;
use crate::analysis::effects::{Access, Iterations};
use crate::analysis::verdict::Body;
use crate::analysis::{Group, Role, by_array};
use crate::distribution::Describer;
use crate::threads::overlap::{Interiors, measure_strides, strict_tests};
use itertools::Itertools;
use pcc_dialects::ir::*;

impl Nest<'_, '_> {
    /// The tests, unless one cannot be written. The references must have been found.
    pub fn overlap_tests(&self, interiors: &Interiors) -> Option<Vec<Expr>> {
        let (an, iterations) = (self.an, self.an.iterations(self.proc, self.root())?);
        let is_renamed = |var: VarId| {
            let mut indices = self.loops.iter().map(|it| an.overlays.twin(it.counted.index));
            indices.contains(&var) || self.temporaries.iter().any(|it| it.var == var)
        };
        let accesses = iterations.each.accesses.clone();
        let kept = accesses.iter().filter(|it| !it.scalar().is_some_and(is_renamed)).cloned().collect_vec();
        let describer = Describer::new(an, self.proc, &accesses, Some(iterations.index));
        storage_tests(&describer, iterations, &kept, &|all| !all[0].address.follows(), interiors)
    }
}

/// The tests that no written array meets another, and that its own rows are apart unless that `is_proved`.
pub fn storage_tests(
    describer: &Describer,
    iterations: Iterations,
    accesses: &[Access],
    is_proved: &dyn Fn(&[Access]) -> bool,
    interiors: &Interiors,
) -> Option<Vec<Expr>> {
    let arrays = by_array(accesses);
    let overlaps = (0..arrays.len()).permutations(2).map(|it| [it[0], it[1]]);
    let overlaps =
        overlaps.filter(|pair| may_overlap(describer, pair.map(|it| &arrays[it][..]))).collect_vec();
    let group = |accesses: Vec<Access>| {
        let written = Role::Independent { proved: is_proved(&accesses) };
        Group { role: if accesses.iter().any(|it| it.writes) { written } else { Role::ReadOnly }, accesses }
    };
    let body = Body {
        iterations,
        groups: arrays.into_iter().map(group).collect(),
        switches: vec![],
        failures: vec![],
        overlaps,
    };
    let mut tests = strict_tests(describer, &body, interiors).ok()?;
    tests.iter_mut().for_each(|it| measure_strides(NodeMut::Expr(it), describer.proc.language));
    Some(tests)
}

/// Whether a write to the first array may touch the second.
fn may_overlap(describer: &Describer, [written, other]: [&[Access]; 2]) -> bool {
    let [own, theirs] = [written, other].map(|it| &it[0].address);
    // Members of one array that are sure to be apart make arrays of their own.
    let is_apart = own.base == theirs.base && !own.follows() && !theirs.follows();
    let mut pairs = written.iter().filter(|it| it.writes).cartesian_product(other);
    !is_apart && pairs.any(|(write, access)| describer.an.may_alias(describer.proc, [write, access]))
}
