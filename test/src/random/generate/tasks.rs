//! Runs of calls and branches that mostly write different arrays, and so can be tasks.

use super::*;

impl Generator {
    pub(super) fn independent_statements(&mut self) -> Stmt {
        let mut outputs = self.scope.outputs.clone();
        self.rng.shuffle(&mut outputs);
        outputs.truncate(self.rng.usize(2..=4));
        let mut stmts = Vec::new();
        for output in &outputs {
            stmts.extend(self.scoped(|it| {
                // Now and then one reads what another writes, which makes an edge.
                if it.chance(70) {
                    let is_others = |array: &Var| outputs.iter().any(|other| other.storage == array.storage);
                    it.scope.arrays.retain(|array| array.storage == output.storage || !is_others(array));
                }
                it.scope.outputs = vec![output.clone()];
                let work = |it: &mut Self| Vec::from_iter(if it.chance(70) { it.call() } else { it.nest() });
                if it.chance(35) { vec![it.branch(work)] } else { work(it) }
            }));
        }
        Stmt::Group(stmts)
    }
}
