//! An all-gather in log2(ranks) rounds. In each, a rank passes on all the blocks that it has so far, so the bytes
//! are those of the direct way, and the messages far fewer.

use super::lattice::Run;
use super::plan::{Message, Plan};
use super::ranks::Rank;

/// With fewer ranks it would save at most one message, and with longer blocks latency no longer counts.
pub const FEWEST_RANKS: usize = 6;
pub const LONGEST_BLOCK: i64 = 64 << 10;

#[derive(Debug)]
pub struct Round {
    pub send: Message,
    pub receive: Message,
}

/// Restates a plan in which each rank sends one block, which may be empty, to all others.
pub(super) fn restate(plan: &mut Plan, rank: Rank, ranks: usize) {
    let mut blocks = vec![Vec::new(); ranks];
    blocks[rank] = std::mem::take(&mut plan.sends).pop().unwrap_or_default().pieces;
    plan.receives.drain(..).for_each(|message| blocks[message.peer] = message.pieces);
    let joined = |peer: Rank, first: Rank, count: usize| {
        let mut message = Message { peer: peer % ranks, pieces: Vec::new() };
        for piece in (first..first + count).flat_map(|owner| &blocks[owner % ranks]) {
            piece
                .starts()
                .for_each(|start| message.push(piece.slot, Run { start, end: start + piece.length }));
        }
        message
    };
    let round = |held: usize| {
        let count = held.min(ranks - held);
        Round {
            send: joined(rank + ranks - held, rank, count),
            receive: joined(rank + held, rank + held, count),
        }
    };
    plan.rounds = (0..ranks.next_power_of_two().ilog2()).map(|number| round(1 << number)).collect();
}
