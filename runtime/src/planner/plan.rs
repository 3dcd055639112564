//! What this rank must do for one region.

use super::axis::Block;
use super::digest::{Digest, Map};
use super::directory::Directory;
use super::lattice::Run;
use super::objects::Slot;
use super::ranks::Rank;
use super::work::{self, Cost};
use std::rc::Rc;

/// The bytes from which on a run is sure to hold a huge page.
pub const LARGE_RUN: i64 = 4 << 20;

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
    fn push(&mut self, slot: Slot, run: Run) {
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
        self.pieces.push(Piece { slot, start: run.start, length: run.bytes(), stride: 0, count: 1 });
    }
}

/// The traffic of all ranks together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    pub messages: i64,
    pub bytes: i64,
}

#[derive(Debug, Default)]
pub struct Plan {
    /// The ranks that have iterations, in iteration order. Empty if every rank runs the whole region.
    pub order: Vec<Rank>,
    /// This rank's iterations, if it is among them.
    pub block: Option<Block>,
    pub sends: Vec<Message>,
    pub receives: Vec<Message>,
    /// Sent once the receives are complete: the branches of a broadcast.
    pub relays: Vec<Message>,
    /// Sent after this rank's block of an in-order loop has run.
    pub handovers: Vec<Message>,
    /// What this rank ceases to hold. Only listed in checking mode.
    pub lost: Vec<(Slot, Run)>,
    /// The large objects that it distributes, and the large runs that this rank comes to own.
    pub spread: Vec<Slot>,
    pub gained: Vec<(Slot, Run)>,
    pub traffic: Traffic,
    /// The cost of the traffic, on the rank that has most of it.
    pub(super) moving: Cost,
    /// The cost of the largest block.
    pub(super) computing: Cost,
    pub(super) written_bytes: i64,
    /// The loops whose output replicated code gathers here, each with its bytes.
    pub(super) gathered: Vec<(usize, i64)>,
    pub(super) directories: Vec<(Slot, Rc<Directory>)>,
}

impl Plan {
    pub fn is_divided(&self) -> bool {
        !self.order.is_empty()
    }

    pub(super) fn bytes(&self) -> usize {
        let messages = [&self.sends, &self.receives, &self.relays, &self.handovers].into_iter().flatten();
        size_of::<Self>()
            + size_of_val(&*self.order)
            + size_of_val(&*self.lost)
            + messages.map(|message| size_of_val(&*message.pieces)).sum::<usize>()
            + self.directories.iter().map(|(_, directory)| directory.own_bytes()).sum::<usize>()
    }
}

/// One rank sending the same bytes to at least this many becomes a tree.
const FEWEST_FOR_TREE: usize = 4;

/// Collects the transfers of all ranks: in full those of this rank, and of the others enough to cost them.
pub(super) struct Transfers {
    rank: Rank,
    /// For each sender and receiver, the bytes and a digest of where they lie.
    pairs: Map<(Rank, Rank), (i64, Digest)>,
    sends: Map<Rank, Message>,
    receives: Map<Rank, Message>,
}

impl Transfers {
    pub fn new(rank: Rank) -> Self {
        Self { rank, pairs: Map::default(), sends: Map::default(), receives: Map::default() }
    }

    pub fn add(&mut self, from: Rank, to: Rank, slot: Slot, run: Run) {
        let (bytes, digest) = self.pairs.entry((from, to)).or_default();
        *bytes += run.bytes();
        *digest = digest.with([slot as i64, run.start, run.end]);
        if from == self.rank {
            self.sends.entry(to).or_default().push(slot, run);
        } else if to == self.rank {
            self.receives.entry(from).or_default().push(slot, run);
        }
    }

    pub fn finish(self, plan: &mut Plan, ranks: usize, in_order: bool) {
        let Some((&(root, _), &content)) = self.pairs.iter().next() else { return };
        let mut load = vec![0; ranks];
        for (&(from, to), &(bytes, _)) in &self.pairs {
            plan.traffic.messages += 1;
            plan.traffic.bytes += bytes;
            load[from] += message_cost(bytes);
            load[to] += message_cost(bytes);
        }
        plan.moving = load.into_iter().max().unwrap_or(0);
        // Starting after its own rank spreads the first messages of an all-to-all over all receivers.
        let sorted = |messages: Map<Rank, Message>| {
            let mut sorted: Vec<_> =
                messages.into_iter().map(|(peer, message)| Message { peer, ..message }).collect();
            sorted.sort_unstable_by_key(|message| (message.peer + ranks - self.rank) % ranks);
            sorted
        };
        (plan.sends, plan.receives) = (sorted(self.sends), sorted(self.receives));

        if in_order {
            let later = plan.order.iter().skip_while(|&&rank| rank != self.rank);
            let is_later = |message: &mut Message| later.clone().any(|&rank| rank == message.peer);
            plan.handovers = plan.sends.extract_if(.., is_later).collect();
        } else if self.pairs.len() >= FEWEST_FOR_TREE
            && self.pairs.iter().all(|(&(from, _), other)| from == root && *other == content)
        {
            let mut members: Vec<_> = self.pairs.keys().map(|&(_, to)| to).collect();
            members.sort_unstable();
            members.insert(0, root);
            plan.moving = 2 * message_cost(content.0) * Cost::from(members.len().ilog2());
            if let Some(position) = members.iter().position(|&member| member == self.rank) {
                grow_tree(plan, &members, position);
            }
        }
    }
}

fn message_cost(bytes: i64) -> Cost {
    work::MESSAGE + work::BYTE * Cost::from(bytes)
}

fn grow_tree(plan: &mut Plan, members: &[Rank], position: usize) {
    let (parent, children) = binomial_tree(position, members.len());
    let pieces = plan
        .receives
        .first()
        .or(plan.sends.first())
        .map(|message| message.pieces.clone())
        .unwrap_or_default();
    let to = |member: usize| Message { peer: members[member], pieces: pieces.clone() };
    plan.sends.clear();
    plan.receives = parent.map(to).into_iter().collect();
    plan.relays = children.map(to).collect();
}

/// The parent and the children of a node in a broadcast from node 0.
pub fn binomial_tree(node: usize, nodes: usize) -> (Option<usize>, impl Iterator<Item = usize>) {
    let first_gap = (node + 1).next_power_of_two();
    let gaps = std::iter::successors(Some(first_gap), |gap| Some(2 * gap));
    (
        (node > 0).then(|| node - first_gap / 2),
        gaps.map(move |gap| node + gap).take_while(move |&child| child < nodes),
    )
}
