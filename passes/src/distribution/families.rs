//! The storage that partitioned code writes, in numbered families.
//!
//! Only this storage can ever be out of date on a rank. A read that cannot be described by a section
//! asks for its whole family instead.

use super::{as_footprint, is_written, setup_of};
use crate::analysis::Analysis;
use crate::analysis::points_to::{ObjectId, Objects};
use itertools::Itertools;
use pcc_dialects::ir::*;
use petgraph::unionfind::UnionFind;

#[derive(Default)]
pub struct Families(Table<ObjectId, u32>);

impl Families {
    /// Sets that share an object become one family. Families count from 1.
    pub fn of_sets(written: &[Objects]) -> Self {
        let objects: Table<ObjectId, ()> =
            written.iter().flat_map(Objects::iter).map(|object| (object, ())).collect();
        let mut sets = UnionFind::new(objects.len());
        for (left, right) in written
            .iter()
            .flat_map(|set| set.iter().filter_map(|it| objects.get_index_of(&it)).tuple_windows())
        {
            sets.union(left, right);
        }
        let mut numbers: Table<usize, ()> = Table::default();
        let mut number = |position| numbers.insert_full(sets.find(position), ()).0 as u32 + 1;
        Self(objects.keys().enumerate().map(|(position, object)| (*object, number(position))).collect())
    }

    /// The families that a program's partitions have been given.
    pub fn of_program(an: &Analysis) -> Self {
        let mut families = Table::default();
        for proc in an.program.procs.values() {
            proc.body.walk(&mut |stmt| {
                let footprints = setup_of(stmt).into_iter().flat_map(|it| &it.stmts).filter_map(as_footprint);
                for footprint in footprints.filter(|it| is_written(it)) {
                    families
                        .extend(Self::objects(an, footprint).iter().map(|object| (object, footprint.family)));
                }
            });
        }
        Self(families)
    }

    /// The objects that a footprint's sections may lie in.
    pub fn objects(an: &Analysis, footprint: &Footprint) -> Objects {
        let base = an.points_to.or_outside(an.points_to.operand(&footprint.base));
        let follows = footprint
            .sections
            .first()
            .map_or(0, |it| it.axes.iter().filter(|axis| **axis == Axis::Follow).count());
        (0..follows).fold(base, |table, _| an.points_to.targets_in(&table))
    }

    pub fn all(&self) -> impl Iterator<Item = (ObjectId, u32)> {
        self.0.iter().map(|(object, family)| (*object, *family))
    }

    pub fn among(&self, objects: impl Iterator<Item = ObjectId>) -> Vec<u32> {
        objects.filter_map(|object| self.0.get(&object).copied()).sorted().dedup().collect()
    }
}
