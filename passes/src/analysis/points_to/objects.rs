//! The pieces of storage that the analyses tell apart, and sets of them.

use crate::analysis::allocators::Site;
use itertools::Itertools;
use pcc_dialects::ir::{ProcId, VarId};
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId(pub(super) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Object {
    /// Storage that the program did not make, such as its arguments.
    Outside,
    /// Holds the pointers that were turned into integers or handed to unknown code.
    Escaped,
    Var(VarId),
    Heap(Site),
    Proc(ProcId),
    /// Holds the pointers that a procedure returns.
    Result(ProcId),
}

/// A sorted set of objects.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Objects(Rc<[ObjectId]>);

impl Objects {
    pub fn iter(&self) -> impl Iterator<Item = ObjectId> + '_ {
        self.0.iter().copied()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, object: ObjectId) -> bool {
        self.0.binary_search(&object).is_ok()
    }

    pub fn meets(&self, other: &Self) -> bool {
        let (few, many) = if self.0.len() < other.0.len() { (self, other) } else { (other, self) };
        few.iter().any(|object| many.contains(object))
    }

    pub fn union(&self, other: &Self) -> Self {
        if other.iter().all(|object| self.contains(object)) {
            return self.clone();
        }
        Self(self.iter().merge(other.iter()).dedup().collect())
    }
}

impl FromIterator<ObjectId> for Objects {
    fn from_iter<I: IntoIterator<Item = ObjectId>>(objects: I) -> Self {
        Self(objects.into_iter().sorted().dedup().collect())
    }
}

impl FromIterator<Objects> for Objects {
    fn from_iter<I: IntoIterator<Item = Objects>>(sets: I) -> Self {
        sets.into_iter().tree_reduce(|left, right| left.union(&right)).unwrap_or_default()
    }
}
