//! What this rank must do for one region.

use super::directory::Directory;
use super::doubling::Round;
use super::lattice::{Repeat, Run};
use super::nest::Tile;
use super::objects::Slot;
use super::ranks::Rank;
use pcc_cost::Cost;
use std::rc::Rc;

/// `count` runs of `length` bytes in one object, `stride` apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub slot: Slot,
    pub start: i64,
    pub length: i64,
    pub stride: i64,
    pub count: i64,
}

impl Piece {
    pub(super) fn of(slot: Slot, first: Run, Repeat { stride, count }: Repeat) -> Self {
        Self { slot, start: first.start, length: first.bytes(), stride, count }
    }

    pub fn starts(&self) -> impl Iterator<Item = i64> {
        (0..self.count).map(|copy| self.start + copy * self.stride)
    }
}

/// All that travels from one rank to another. Both ends list the same pieces in the same order.
#[derive(Clone, Debug, Default)]
pub struct Message {
    pub peer: Rank,
    pub pieces: Vec<Piece>,
}

impl Message {
    pub(super) fn push(&mut self, slot: Slot, run: Run) {
        if let Some(last) = self.pieces.last_mut().filter(|last| last.slot == slot) {
            if last.count == 1 && last.start + last.length == run.start {
                last.length += run.bytes();
                return;
            }
            if last.length == run.bytes()
                && (last.count == 1 || run.start == last.start + last.count * last.stride)
            {
                last.stride = (run.start - last.start) / last.count;
                last.count += 1;
                return;
            }
        }
        self.pieces.push(Piece::of(slot, run, Repeat::ONCE));
    }
}

/// The traffic of all ranks together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    pub messages: i64,
    pub bytes: i64,
}

impl Traffic {
    /// Each rank gives so many bytes to all others, in log2(ranks) rounds.
    pub fn of_all_gather(bytes: usize, ranks: usize) -> Self {
        let rounds = ranks.next_power_of_two().ilog2() as usize;
        Self { messages: (ranks * rounds) as i64, bytes: (ranks * (ranks - 1) * bytes) as i64 }
    }
}

/// One of this rank's tiles.
#[derive(Debug)]
pub struct Step {
    pub tile: Tile,
    /// The place of its results in [`Plan::order`].
    pub position: usize,
    /// In a pipeline, what it waits for beyond [`Plan::receives`], and what is sent once it has run.
    pub receives: Vec<Message>,
    pub handovers: Vec<Message>,
}

impl Step {
    pub(super) fn new(tile: Tile, position: usize) -> Self {
        Self { tile, position, receives: Vec::new(), handovers: Vec::new() }
    }
}

#[derive(Debug, Default)]
pub struct Plan {
    /// The ranks that have iterations, in iteration order; where each tile has its own results, once for each
    /// tile. Empty if every rank runs the whole region.
    pub order: Vec<Rank>,
    pub steps: Vec<Step>,
    /// The first step runs while the sends and receives travel.
    pub overlaps: bool,
    pub sends: Vec<Message>,
    pub receives: Vec<Message>,
    /// Sent once the receives are complete: the branches of a broadcast.
    pub relays: Vec<Message>,
    /// What a stage of a pipeline receives after its last tile, for the next call.
    pub returns: Vec<Message>,
    /// An all-gather has these, one after another, in the place of sends and receives.
    pub rounds: Vec<Round>,
    /// For a loop that is dealt out, the exchange that follows it.
    pub sharing: Option<Box<Plan>>,
    /// What this rank ceases to hold. Only listed in checking mode.
    pub lost: Vec<(Slot, Run)>,
    /// The large objects that it distributes, and the large runs that this rank comes to own.
    pub spread: Vec<Slot>,
    pub gained: Vec<(Slot, Run)>,
    pub traffic: Traffic,
    /// Stands for the split that it follows, and the ranks that take part.
    pub(super) split: i64,
    /// The cost of the traffic, on the rank that has most of it.
    pub(super) moving: Cost,
    /// The cost of the largest block.
    pub(super) computing: Cost,
    pub(super) written_bytes: i64,
    /// The bytes that ranks come to own without having held them, and the runs that change hands.
    pub(super) taken_bytes: i64,
    pub(super) changed_runs: i64,
    /// The loops whose output replicated code gathers here, each with its bytes.
    pub(super) gathered: Vec<(usize, i64)>,
    pub(super) directories: Vec<(Slot, Rc<Directory>)>,
}

impl Plan {
    pub fn is_divided(&self) -> bool {
        !self.order.is_empty()
    }

    /// What this rank receives before its first step.
    pub fn received(&self) -> impl Iterator<Item = &Piece> {
        self.receives.iter().chain(self.rounds.iter().map(|round| &round.receive)).flat_map(|it| &it.pieces)
    }

    pub(super) fn bytes(&self) -> usize {
        let of_steps = self.steps.iter().flat_map(|step| [&step.receives, &step.handovers]);
        let messages =
            [&self.sends, &self.receives, &self.relays, &self.returns].into_iter().chain(of_steps).flatten();
        let messages = messages.chain(self.rounds.iter().flat_map(|round| [&round.send, &round.receive]));
        size_of::<Self>()
            + size_of_val(&*self.order)
            + size_of_val(&*self.steps)
            + size_of_val(&*self.lost)
            + self.sharing.as_deref().map_or(0, Self::bytes)
            + messages.map(|message| size_of_val(&*message.pieces)).sum::<usize>()
            + self.directories.iter().map(|(_, directory)| directory.own_bytes()).sum::<usize>()
    }
}
