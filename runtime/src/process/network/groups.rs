//! Groups of neighbouring ranks that talk among themselves, and messages that outlast other talk.

use super::{Channel, Network, Request, await_all, pcc_mpi_receive, pcc_mpi_send};
use crate::planner::Rank;
use crate::process::libc::c_int;

/// The tag of the outermost graph's messages. Each graph inside a task takes the next.
const FIRST_TASK_TAG: c_int = 64;

/// The network as it is seen outside a group.
#[derive(Clone, Copy)]
pub struct Outside {
    rank: Rank,
    ranks: usize,
    first_rank: Rank,
}

/// The requests of one message.
#[derive(Default)]
pub struct Posted(Vec<Request>);

impl Network {
    /// From now on the ranks are these, counted from 0. All that the group does is part of the current step.
    pub fn enter_group(&mut self, first_rank: Rank, ranks: usize) {
        self.outside.push(Outside { rank: self.rank, ranks: self.ranks, first_rank: self.first_rank });
        (self.rank, self.ranks) = (self.rank - first_rank, ranks);
        self.first_rank += first_rank;
    }

    /// False if the rank was in no group.
    pub fn leave_group(&mut self) -> bool {
        let restore =
            |it: Outside| (self.rank, self.ranks, self.first_rank) = (it.rank, it.ranks, it.first_rank);
        self.outside.pop().map(restore).is_some()
    }

    /// Starts to send or to receive a message between tasks.
    ///
    /// # Safety
    /// `data` must be left alone until `wait_for` returns.
    pub unsafe fn post(&mut self, sends: bool, peer: Rank, data: &mut [u8]) -> Posted {
        let (peer, tag) = ((self.first_rank + peer) as c_int, FIRST_TASK_TAG + self.outside.len() as c_int);
        let post = |part: &mut [u8]| match sends {
            true => unsafe { pcc_mpi_send(part.as_ptr(), part.len() as c_int, peer, tag) },
            false => unsafe { pcc_mpi_receive(part.as_mut_ptr(), part.len() as c_int, peer, tag) },
        };
        self.meter.count_message(if sends { data.len() } else { 0 });
        // Like a pipeline's, the sender goes on to compute, so the message should arrive without its help.
        Posted(data.chunks_mut(Channel::Pipeline.part_length(data.len())).map(post).collect())
    }

    pub fn wait_for(&mut self, Posted(mut requests): Posted) {
        let start = self.meter.start_wait();
        self.wait_until(|_| await_all(&mut requests));
        self.meter.end_wait(start);
    }
}
