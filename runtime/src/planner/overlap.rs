//! Whether the ranks' shares of one object keep out of each other's way.

use super::description::{Access, Group};
use super::footprint::Touch;
use super::lattice::{Lattice, Run};
use super::ranks::Rank;

/// All that the ranks touch of one object of `size` bytes.
pub struct Shares<'a> {
    pub touches: &'a [(Rank, &'a Touch)],
    pub size: i64,
}

/// Who writes which runs, in address order.
type Writers = Vec<(Run, Rank)>;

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
        let has_gaps =
            |(_, touch): &(Rank, &Touch)| touch.lattice.widened(drop).bytes() > touch.lattice.bytes();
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
            let is_clear = |writers: &Writers| {
                let mut own = reads().filter(|(_, read)| read.group == reader);
                own.all(|(rank, read)| !meets_another(writers, &read.lattice, *rank))
            };
            if reader.is_some_and(|group| !groups[group].unproved) {
                self.writers(shape, |write| write.group != reader).is_some_and(|others| is_clear(&others))
            } else {
                is_clear(&all_writers)
            }
        })
    }

    /// `None` if two ranks write the same byte.
    fn writers(&self, shape: fn(&Lattice) -> Lattice, counts: impl Fn(&Touch) -> bool) -> Option<Writers> {
        let mut writers = Writers::new();
        for &(rank, write) in self.touches.iter().filter(|(_, it)| it.access != Access::Reads && counts(it)) {
            writers
                .extend(shape(&write.lattice).runs(Run { start: 0, end: self.size }).map(|run| (run, rank)));
        }
        // The stable sort merges the stretches that are in order already.
        writers.sort_by_key(|(run, _)| run.start);
        let mut is_disjoint = true;
        writers.dedup_by(|(next, rank), (kept, writer)| {
            is_disjoint &= rank == writer || kept.end <= next.start;
            (rank == writer && next.start <= kept.end).then(|| kept.end = kept.end.max(next.end)).is_some()
        });
        is_disjoint.then_some(writers)
    }
}

fn meets_another(writers: &Writers, lattice: &Lattice, rank: Rank) -> bool {
    let (mut rest, mut writers) = (lattice.hull(), &writers[..]);
    while let Some(read) = lattice.first_run(rest) {
        writers = &writers[writers.partition_point(|(run, _)| run.end <= read.start)..];
        let Some(&(written, writer)) = writers.first() else { break };
        if writer != rank && written.start < read.end {
            return true;
        }
        rest.start = if writer == rank { written.end } else { written.start };
    }
    false
}
