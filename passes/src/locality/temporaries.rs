//! Finds the scalars that each iteration of some loop sets for itself. They tie no iterations together, provided
//! that iterations which come to overlap in time get copies of their own.

use super::nest::Nest;
use crate::analysis::Analysis;
use crate::analysis::effects::Iterations;
use crate::renaming::{declared_in, named_in};
use itertools::Itertools;
use pcc_dialects::ir::*;
use std::cell::OnceCell;

pub struct Temporary {
    pub var: VarId,
    /// The statements that name it, each with the loop whose iteration its value lives in.
    pub users: Vec<(usize, usize)>,
}

/// Whether nothing reads what a loop leaves in a variable. Liveness does not see ranks and threads combine the
/// variables that pcc made for them.
pub fn is_dead_after<'p>(an: &Analysis<'p>, proc: &'p Proc, stmt: &'p Stmt, var: VarId) -> bool {
    let may_combine = |other: &Stmt| {
        matches!(other.kind, StmtKind::Mpi(_) | StmtKind::Omp(_) | StmtKind::Eval(_))
            && other.any_part(&mut |it| it.names(var))
    };
    let is_combined = an.program[var].flags.generated && proc.body.any(&mut { may_combine });
    !is_combined && !an.is_live_after(proc, stmt, &an.points_to.var(var))
}

impl<'p> Nest<'_, 'p> {
    /// Finds the temporaries, and drops the accesses to them and to the indices. It fails unless all of those can
    /// be replaced by new variables.
    pub fn find_temporaries(&mut self) -> Option<()> {
        let (an, root) = (self.an, self.root());
        let twin = |var: &VarId| an.overlays.twin(*var);
        let named =
            self.statements.iter().map(|it| named_in(it.stmt).iter().map(twin).collect_vec()).collect_vec();
        let indices = self.loops.iter().map(|it| twin(&it.counted.index)).unique().collect_vec();
        for (statement, named) in self.statements.iter().zip(&named) {
            let own = statement.loops.iter().map(|it| twin(&self.loops[*it].counted.index)).collect_vec();
            named.iter().all(|var| own.contains(var) || !indices.contains(var)).then_some(())?;
        }
        let is_dead = |var: &VarId| is_dead_after(an, self.proc, root, *var);
        self.loops.iter().all(|it| it.counted.declares || is_dead(&it.counted.index)).then_some(())?;

        let accesses = self.statements.iter().flat_map(|it| &it.accesses);
        let written = accesses.filter(|it| it.writes).filter_map(|it| it.scalar());
        let (declared, iterations) =
            (declared_in(root), self.loops.iter().map(|_| OnceCell::new()).collect_vec());
        for var in written.chain(declared.iter().copied()).unique().collect_vec() {
            let Var { ty, storage, .. } = &an.program[var];
            let is_declared = declared.contains(&var);
            let is_ours = if is_declared { *storage == Storage::Automatic } else { is_dead(&var) };
            let users = named.iter().positions(|named| named.contains(&var)).collect_vec();
            match (is_ours && ty.is_arithmetic()).then(|| self.homes(var, &users, 0, &iterations)).flatten() {
                Some(users) => self.temporaries.push(Temporary { var, users }),
                None if is_declared => return None,
                None => {}
            }
        }

        let renamed = indices.into_iter().chain(self.temporaries.iter().map(|it| it.var)).collect_vec();
        let objects = renamed.iter().map(|var| an.points_to.var(*var)).collect();
        for statement in &mut self.statements {
            statement.accesses.retain(|it| it.scalar().is_none_or(|var| !renamed.contains(&var)));
            statement.accesses.iter().all(|it| !it.objects.meets(&objects)).then_some(())?;
        }
        Some(())
    }

    /// The deepest loops whose iterations each write `var` before they read it. The users share a loop at `depth`.
    fn homes(
        &self,
        var: VarId,
        users: &[usize],
        depth: usize,
        iterations: &[OnceCell<Option<Iterations>>],
    ) -> Option<Vec<(usize, usize)>> {
        let loop_at = |user: &usize, depth: usize| self.statements[*user].loops.get(depth).copied();
        let deeper = || {
            let groups = users.chunk_by(|one, other| loop_at(one, depth + 1) == loop_at(other, depth + 1));
            groups.map(|group| self.homes(var, group, depth + 1, iterations)).collect::<Option<Vec<_>>>()
        };
        let home = loop_at(users.first()?, depth)?;
        deeper().map(|all| all.concat()).or_else(|| {
            let each = &iterations[home]
                .get_or_init(|| self.an.iterations(self.proc, self.loops[home].stmt))
                .as_ref()?
                .each;
            let objects = self.an.points_to.var(var);
            let is_set_first = each.accesses.iter().all(|it| it.writes || !it.objects.meets(&objects));
            is_set_first.then(|| users.iter().map(|user| (*user, home)).collect())
        })
    }

    /// Whether each value of a temporary is used within one iteration of an innermost loop.
    pub fn is_fleeting(&self, temporary: &Temporary) -> bool {
        temporary.users.iter().all(|(_, home)| self.loops[*home].is_innermost)
    }
}
