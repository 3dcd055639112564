//! Whether the ranks' shares of one object keep out of each other's way.

use super::description::{Access, Group};
use super::directory::Directory;
use super::footprint::Touch;
use super::lattice::Lattice;
use super::ranks::{Rank, Ranks};

/// All that the ranks touch of one object of `size` bytes.
pub struct Shares<'a> {
    pub touches: &'a [(Rank, &'a Touch)],
    pub size: i64,
}

impl Shares<'_> {
    /// Whether the ranks can run at the same time. Hulls settle most cases; the exact runs settle the rest.
    pub fn are_independent(&self, groups: &[Group]) -> bool {
        self.is_trivial()
            || self.is_independent_as(|write| write.hull().into(), groups)
            || self.is_independent_as(|write| write.coalesced(drop), groups)
            || self.is_independent_as(Lattice::clone, groups)
    }

    /// Whether the writes stay disjoint when their small gaps are filled.
    pub fn can_widen(&self) -> bool {
        let has_gaps = |(_, touch): &(Rank, &Touch)| touch.lattice.widened(drop) != touch.lattice;
        self.touches.iter().filter(|(_, touch)| touch.access != Access::Reads).any(has_gaps)
            && (self.is_trivial()
                || self.writers(|write| write.hull().into(), |_| true).is_some()
                || self.writers(|write| write.widened(drop), |_| true).is_some())
    }

    fn is_trivial(&self) -> bool {
        self.touches.iter().all(|(_, touch)| touch.access == Access::Reads)
            || self.touches.iter().all(|(rank, _)| *rank == self.touches[0].0)
    }

    fn is_independent_as(&self, shape: fn(&Lattice) -> Lattice, groups: &[Group]) -> bool {
        let Some(all_writers) = self.writers(shape, |_| true) else { return false };
        let reads = || self.touches.iter().filter(|(_, touch)| touch.access == Access::Reads);
        let mut readers: Vec<_> = reads().map(|(_, touch)| touch.group).collect();
        readers.sort_unstable();
        readers.dedup();
        readers.into_iter().all(|reader| {
            let is_clear = |writers: &Directory| {
                let mut own = reads().filter(|(_, read)| read.group == reader);
                own.all(|(rank, read)| !self.meets_another(writers, &read.lattice, *rank))
            };
            if reader.is_some_and(|group| !groups[group].unproved) {
                self.writers(shape, |write| write.group != reader).is_some_and(|others| is_clear(&others))
            } else {
                is_clear(&all_writers)
            }
        })
    }

    /// Who writes each byte, with `All` for nobody. `None` if two ranks write the same byte.
    fn writers(&self, shape: fn(&Lattice) -> Lattice, counts: impl Fn(&Touch) -> bool) -> Option<Directory> {
        let mut writers = Directory::default();
        for &(rank, write) in
            self.touches.iter().filter(|(_, touch)| touch.access != Access::Reads && counts(touch))
        {
            let lattice = shape(&write.lattice);
            if self.meets_another(&writers, &lattice, rank) {
                return None;
            }
            let fresh = writers.select(&lattice, self.size, |writer| *writer == Ranks::All);
            let fresh: Vec<_> = fresh.map(|(run, _)| run).collect();
            fresh.into_iter().for_each(|run| writers.assign(run, Ranks::One(rank)));
        }
        Some(writers)
    }

    fn meets_another(&self, writers: &Directory, lattice: &Lattice, rank: Rank) -> bool {
        writers.select(lattice, self.size, |writer| !writer.contains(rank)).next().is_some()
    }
}
