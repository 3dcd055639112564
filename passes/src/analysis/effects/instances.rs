//! Looks at the parts of a loop nest one at a time, each for any values of the indices around it.

use super::*;

/// A place inside a nest. What is known there is expressed by the indices and by what the nest leaves alone.
#[derive(Clone, Copy)]
pub struct Within<'a, 'p> {
    pub proc: &'p Proc,
    pub nest: &'p Stmt,
    pub indices: &'a [(VarId, Atom)],
}

impl<'p> Analysis<'p> {
    /// The accesses of one instance of a statement.
    pub fn accesses_within(&self, within: Within<'_, 'p>, stmt: &'p Stmt) -> Vec<Access> {
        let mut walker = self.walker_within(within);
        walker.stmt(stmt);
        walker.finish().accesses
    }

    /// The first and last value of a loop's index, and its step, if that is a constant.
    pub fn range_within(&self, within: Within<'_, 'p>, stmt: &'p Stmt) -> Option<([Poly; 2], i64)> {
        let StmtKind::For(counted) = &stmt.kind else { return None };
        let range = self.walker_within(within).range(stmt, counted)?;
        Some(([range.first, range.last], range.step?))
    }

    fn walker_within(&self, Within { proc, nest, indices }: Within<'_, 'p>) -> Walker<'_, 'p> {
        let mut walker = Walker::new(self, proc);
        walker.forget(&self.touches(nest));
        for (var, atom) in indices {
            walker.quietly(|this| this.set(*var, Value::Int((*atom).into())));
        }
        walker
    }
}
