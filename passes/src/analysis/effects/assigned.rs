//! The scalars that every path to a point has assigned, however the paths branch and jump.
//!
//! Frames say when one write happens. They cannot say that one of several does, as in the arms of a SELECT CASE
//! or in an IF-ELSE that is spelled with GO TO.

use crate::analysis::control::Target;
use indexmap::IndexSet;
use pcc_dialects::ir::VarId;

/// One path's assignments in order, so that those before a construct are a prefix of those inside it.
#[derive(Clone, Default)]
pub struct Path {
    vars: IndexSet<VarId>,
    has_ended: bool,
}

/// A point on the current path that can be gone back to.
#[derive(Clone, Copy)]
pub struct Mark(usize, bool);

#[derive(Default)]
pub struct Assigned {
    current: Path,
    /// The paths of jumps whose target has not been reached.
    jumped: Vec<(Target, Path)>,
    /// Control has come, or gone, by a way that is not followed.
    is_lost: bool,
}

impl Assigned {
    pub fn add(&mut self, var: VarId) {
        self.current.vars.insert(var);
    }

    pub fn contains(&self, var: VarId) -> bool {
        !self.is_lost && self.current.vars.contains(&var)
    }

    pub fn lose_track(&mut self) {
        self.is_lost = true;
    }

    pub fn mark(&self) -> Mark {
        Mark(self.current.vars.len(), self.current.has_ended)
    }

    pub fn go_back(&mut self, Mark(count, has_ended): Mark) {
        self.current.vars.truncate(count);
        self.current.has_ended = has_ended;
    }

    pub fn path(&self) -> Path {
        self.current.clone()
    }

    pub fn end_path(&mut self) {
        self.current.has_ended = true;
    }

    pub fn jump(&mut self, target: Target) {
        self.jumped.push((target, self.path()));
    }

    /// Joins the paths of the jumps that end here with the current one, and counts them.
    pub fn land(&mut self, ends_here: impl Fn(Target) -> bool) -> usize {
        let landed: Vec<Path> = self.jumped.extract_if(.., |(to, _)| ends_here(*to)).map(|it| it.1).collect();
        let count = landed.len();
        self.join(landed);
        count
    }

    /// Adds other ways to the current point.
    pub fn join(&mut self, paths: impl IntoIterator<Item = Path>) {
        for path in paths.into_iter().filter(|it| !it.has_ended) {
            if self.current.has_ended {
                self.current = path;
            } else {
                self.current.vars.retain(|var| path.vars.contains(var));
            }
        }
    }
}
