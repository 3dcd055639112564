//! Sends a few members of each record without the others, as the positions of particles without their velocities.
//!
//! Such a copy is not entered in the directory, which it would shred. So it is only made of records that the
//! region writes to, where it would hardly outlast the region anyway.

use super::Team;
use super::description::Access;
use super::draft::Draft;
use super::footprint::{Touch, writes};
use super::plan::Piece;
use super::ranks::{Rank, Ranks};
use super::region::Region;
use pcc_cost::{Cost, Machine};

impl Draft<'_> {
    /// Takes the reads that are cheaper to send run by run out of `touches`, and sends what `reader` lacks of them.
    pub(super) fn sieve(&mut self, reader: Rank, touches: &mut Vec<Touch>) {
        let Region { team: Team { machine, .. }, survey, .. } = self.region;
        let is_sparse = |touch: &Touch| {
            touch.access == Access::Reads
                && touch.lattice.is_one_row()
                && 2 * touch.lattice.bytes() <= touch.lattice.coalesced(drop).bytes()
                && writes(&survey.touches).any(|write| write.lies_among(touch))
        };
        let sparse: Vec<Touch> = touches.iter().copied().filter(is_sparse).collect();
        if sparse.is_empty() {
            return;
        }
        let filled = self.missing(&sparse, &Ranks::One(reader));
        let mut pieces: Vec<(Rank, Piece)> = Vec::new();
        for (slot, run, holders) in &filled {
            let parts =
                sparse.iter().filter(|it| it.slot == *slot).flat_map(|it| it.lattice.row_within(*run));
            pieces.extend(
                parts.map(|(first, copies)| (holders.nearest(reader), Piece::of(*slot, first, copies))),
            );
        }
        let sieved: Cost = pieces.iter().map(|(_, it)| cost(machine, it.length * it.count, it.count)).sum();
        if sieved < filled.iter().map(|(_, run, _)| machine.transfer(run.bytes())).sum() {
            pieces.into_iter().for_each(|(sender, piece)| self.transfers.add_piece(sender, reader, piece));
            touches.retain(|touch| !is_sparse(touch));
        }
    }
}

/// Packing a short run takes about as long as copying a cache line.
fn cost(machine: &Machine, bytes: i64, runs: i64) -> Cost {
    machine.transfer(bytes) + machine.copy(machine.cache_line) * Cost::from(runs)
}
