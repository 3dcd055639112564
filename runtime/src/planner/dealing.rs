//! Loops whose iterations the ranks take in turn, on data that they all hold before and after.
//!
//! A diagonal of tiles in a factorization reads what all earlier ones wrote, in a different shape each time. Following
//! that run by run would take longer than the tiles do. So each rank hands all that it writes to all others, and the
//! directories see nothing but replicated code.

use super::description::Access;
use super::footprint::Touch;
use super::lattice::Repeat;
use super::plan::{Piece, Plan};
use super::region::Region;
use super::transfers::Transfers;
use super::work::Work;

impl Region<'_> {
    /// The plan for dealing out the iterations, or for running replicated if that is faster or all that is legal.
    pub fn dealt(&self) -> Plan {
        let (Self { description, team, .. }, mut plan) = (self, self.replicated(false));
        let singles = description.iterations().singles().enumerate();
        let tiles: Vec<_> =
            singles.map(|(turn, single)| (turn % team.ranks, description.whole().with(0, single))).collect();
        let written = tiles.iter().map(|(_, tile)| self.touches(tile, &[Access::Writes, Access::Overwrites]));
        // Tiles read much the same, so one more share stands for the reads of all.
        let reads = self.survey.touches.iter().copied().filter(|touch| touch.access == Access::Reads);
        let shares: Vec<_> =
            written.chain([reads.chain(self.family_reads()).collect()]).enumerate().collect();
        if !self.is_divisible() || self.check(&shares).is_none() {
            return plan;
        }

        let (mut transfers, mut sharing) = (Transfers::new(team.rank, false), Plan::default());
        for ((writer, _), (_, touches)) in tiles.iter().zip(&shares) {
            for piece in touches.iter().flat_map(|touch| self.pieces(touch)) {
                let readers = (0..team.ranks).filter(|reader| reader != writer);
                readers.for_each(|reader| transfers.add_piece(*writer, reader, piece));
            }
        }
        transfers.finish(&mut sharing, team, false);
        let saved = team.machine.work(description.operations() - description.busiest(&tiles));
        if description.work == Work::Unknown || saved > sharing.moving {
            self.list_steps(&tiles, &mut plan);
            plan.sharing = Some(Box::new(sharing));
        }
        plan
    }

    fn pieces(&self, Touch { slot, lattice, .. }: &Touch) -> Vec<Piece> {
        let whole = self.objects[*slot].whole();
        if lattice.is_one_row() {
            lattice.row_within(whole).map(|(first, copies)| Piece::of(*slot, first, copies)).collect()
        } else {
            lattice.runs(whole).map(|run| Piece::of(*slot, run, Repeat::ONCE)).collect()
        }
    }
}
