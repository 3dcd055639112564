//! Operations in which all ranks take part. They are made of plain messages, because a rank cannot walk
//! away from one of MPI's own collectives when another rank has exited.

use super::Runtime;
use super::network::{Channel, Network};
use crate::planner::{Rank, binomial_tree};

impl Network {
    /// Copies rank 0's `data` to all.
    pub fn broadcast(&mut self, data: &mut [u8]) {
        let (parent, children) = binomial_tree(self.rank, self.ranks);
        if let Some(parent) = parent {
            unsafe { self.receive(Channel::Data, parent, data) };
            self.complete();
        }
        children.for_each(|child| unsafe { self.send(Channel::Data, child, data) });
        self.complete();
    }

    /// Fills `all` with every rank's `mine`, in rank order, in log2(ranks) rounds.
    pub fn gather_all(&mut self, channel: Channel, mine: &[u8], all: &mut Vec<u8>) {
        let (rank, ranks, length) = (self.rank, self.ranks, mine.len());
        all.resize(ranks * length, 0);
        all[..length].copy_from_slice(mine);
        let mut have = 1;
        while have < ranks {
            let bytes = have.min(ranks - have) * length;
            let (held, missing) = all.split_at_mut(have * length);
            unsafe {
                self.receive(channel, (rank + have) % ranks, &mut missing[..bytes]);
                self.send(channel, (rank + ranks - have) % ranks, &held[..bytes]);
            }
            self.complete();
            have *= 2;
        }
        all.rotate_right(rank * length);
    }

    /// Folds every rank's `mine` in rank order, as a tree that is the same on all ranks. `fold` takes the values of
    /// some ranks and of those after them. Returns the number of messages of all ranks.
    pub fn fold_all(
        &mut self,
        mine: &mut Vec<u8>,
        spare: &mut Vec<u8>,
        fold: impl Fn(&mut [u8], &[u8]),
    ) -> usize {
        // The ranks beyond a power of two pair off with a neighbour, which speaks for both.
        let (rank, speakers) = (self.rank, 1 << self.ranks.ilog2());
        let pairs = self.ranks - speakers;
        spare.resize(mine.len(), 0);
        if rank < 2 * pairs && rank % 2 == 1 {
            self.trade(rank - 1, mine, spare);
            std::mem::swap(mine, spare);
        } else {
            if rank < 2 * pairs {
                self.trade(rank + 1, &[], spare);
                fold(mine, spare);
            }
            let number = rank - (rank / 2).min(pairs);
            for other in (0..speakers.ilog2()).map(|round| number ^ 1 << round) {
                self.trade(other + other.min(pairs), mine, spare);
                if other < number {
                    std::mem::swap(mine, spare);
                }
                fold(mine, spare);
            }
            if rank < 2 * pairs {
                self.trade(rank + 1, mine, &mut []);
            }
        }
        speakers * speakers.ilog2() as usize + 2 * pairs
    }

    fn trade(&mut self, peer: Rank, given: &[u8], taken: &mut [u8]) {
        unsafe {
            self.receive(Channel::Data, peer, taken);
            self.send(Channel::Data, peer, given);
        }
        self.complete();
    }
}

impl Runtime {
    /// Starts a step in which some rank will wait for another.
    pub(super) fn begin_talking(&mut self) {
        self.network.begin_step();
        self.sites.compare(&mut self.network);
    }

    pub(super) fn broadcast(&mut self, data: &mut [u8]) {
        self.begin_talking();
        self.network.broadcast(data);
    }

    pub(super) fn barrier(&mut self) {
        self.all_agree(true);
    }

    pub(super) fn all_agree(&mut self, agrees: bool) -> bool {
        let mut votes = Vec::new();
        self.begin_talking();
        self.network.gather_all(Channel::Data, &[agrees.into()], &mut votes);
        !votes.contains(&0)
    }
}
