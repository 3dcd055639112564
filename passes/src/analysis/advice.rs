//! Takes the user's word for what the analyses could not show, unless `disproof` shows it to be false.
//!
//! Advice only lifts obstacles. Where an array's role was found without it, that role stands, along with any
//! test that it leaves to run time.

use super::effects::{Access, FrameKind, Iterations};
use super::points_to::ObjectId;
use super::reasons::Why;
use super::{Analysis, Group, Role};
use itertools::Itertools;
use pcc_dialects::ir::*;

impl<'p> Analysis<'p> {
    /// Gives a group the role that its loop's directives assert.
    pub(super) fn heed(
        &self,
        proc: &'p Proc,
        stmt: &'p Stmt,
        iterations: &Iterations,
        group: &mut Group,
    ) -> Result<(), Reason> {
        let Some(advice) = stmt.advice() else { return Ok(()) };
        let refute = |evidence: Option<String>| match evidence {
            Some(evidence) => Err(Why::FalseDirective(evidence).at(directive_of(stmt))),
            None => Ok(()),
        };
        let is_nameable = group.accesses[0].address.place().is_some();
        if let Some((_, op)) = advice.reductions.iter().find(|(var, _)| self.is_of(group, *var)) {
            refute(self.against_reduction(stmt, group, *op))?;
            if let (Role::Carried(_), Some(op), true) = (&group.role, op, is_nameable) {
                group.role = Role::Reduction(*op);
            }
        } else if self.is_declared_private(stmt, group) {
            refute(self.against_privacy(iterations, group))?;
            if let (Role::Carried(carried), true) = (&group.role, is_nameable) {
                // Any read may be of an element that no iteration writes.
                let copied_in = group.accesses.iter().positions(|it| !it.writes).collect();
                group.role = Role::Private { unless: vec![], copied_in, carried: carried.clone() };
            }
        } else if self.is_declared_independent(stmt, group) {
            let is_obstacle = match group.role {
                Role::Carried(_) => true,
                Role::Private { .. } => {
                    group.cell().is_none()
                        && self.outlives(proc, stmt, group)
                        && !group.is_written_alike(self, iterations)
                }
                _ => false,
            };
            refute(is_obstacle.then(|| self.against_independence(iterations, group)).flatten())?;
            // Scratch that the user forgot to declare private would be raced for.
            if is_obstacle && group.cell().is_none() && group.writes().all(|it| self.may_move(it, iterations))
            {
                group.role = Role::Independent { proved: true };
            }
        }
        Ok(())
    }

    /// The layouts that the user has fixed, each from its outermost dimension inwards.
    pub fn layouts(&self) -> &Table<ObjectId, Vec<Spread>> {
        self.layouts.get_or_init(|| {
            let mut all = Table::default();
            for Layout { array, dims, .. } in
                self.program.layouts().filter(|it| self.program.vars.contains_key(&it.array))
            {
                let inwards =
                    if self.is_fortran(*array) { dims.iter().rev().copied().collect() } else { dims.clone() };
                self.storage_of(*array)
                    .iter()
                    .for_each(|it| _ = all.entry(it).or_insert_with(|| inwards.clone()));
            }
            all
        })
    }

    pub fn is_declared_independent(&self, stmt: &Stmt, group: &Group) -> bool {
        match stmt.advice().and_then(|it| it.independent.as_ref()) {
            Some(Arrays::Only(listed)) => listed.iter().any(|var| self.is_of(group, *var)),
            other => other.is_some(),
        }
    }

    fn is_declared_private(&self, stmt: &Stmt, group: &Group) -> bool {
        stmt.advice().is_some_and(|advice| advice.private.iter().any(|var| self.is_of(group, *var)))
    }

    /// Whether a group is declared private and its last value cannot be kept, so that the user has given it up.
    pub(super) fn is_given_up(&self, stmt: &'p Stmt, group: &Group) -> bool {
        let index = group.accesses[0].indices().next();
        matches!(group.role, Role::Private { .. })
            && self.is_declared_private(stmt, group)
            && index.is_some_and(|index| !group.is_written_alike_over(self, index))
            && self.plain_writers(stmt, group).is_none()
    }

    /// Whether a group's accesses are to this variable, or to what it points at.
    pub(super) fn is_of(&self, group: &Group, var: VarId) -> bool {
        let base = group.accesses[0].address.place().and_then(Place::variable);
        let mut names = group.accesses.iter().filter_map(|it| it.through).chain(base);
        names.any(|it| self.overlays.twin(it) == self.overlays.twin(var))
    }

    /// Whether a write may go to other elements in another iteration, and not just to more or fewer.
    fn may_move(&self, write: &Access, iterations: &Iterations) -> bool {
        let is_inner_index = |atom| {
            write.context[1..].iter().any(|frame| {
                matches!(&**frame, FrameKind::Loop { index, first, .. } if *index == atom && self.symbols.is_invariant(first))
            })
        };
        let mut locals = write.address.subscripts().flat_map(|it| self.symbols.locals(&it.at));
        write.address.place().is_none()
            || locals.any(|atom| atom == iterations.index || !is_inner_index(atom))
    }
}

/// Where the directive of a loop stands.
pub fn directive_of(stmt: &Stmt) -> Location {
    let line = stmt.advice().map(|it| it.line).filter(|line| *line > 0);
    line.map_or(stmt.location, |line| Location { line, column: 1, ..stmt.location })
}

/// Whether the user wants a loop divided, or else wants it whole or one inside it divided.
pub fn wanted_division(stmt: &Stmt) -> Option<bool> {
    if stmt.loop_facts().is_some_and(|it| it.settled) {
        return Some(false);
    }
    let has_inner = stmt.any(&mut |inner| inner.advice().is_some_and(|it| it.divide == Some(true)));
    stmt.advice().and_then(|it| it.divide).or(has_inner.then_some(false))
}
