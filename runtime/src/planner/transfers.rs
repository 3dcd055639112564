//! Collects the transfers of all ranks: in full those of this rank, and of the others enough to cost them.

use super::Team;
use super::digest::{Digest, Map};
use super::doubling::{self, FEWEST_RANKS, LONGEST_BLOCK};
use super::lattice::Run;
use super::objects::Slot;
use super::plan::{Message, Piece, Plan};
use super::ranks::Rank;

/// One rank sending the same bytes to at least this many becomes a tree.
const FEWEST_FOR_TREE: usize = 4;

/// When bytes travel, by the numbers of the sender's and the receiver's tiles. By default that is at the start.
#[derive(Clone, Copy, Default)]
pub struct Timing {
    pub sent_after: Option<usize>,
    pub needed_by: usize,
}

/// One message. Only this rank's own list their pieces.
#[derive(Default)]
struct Link {
    bytes: i64,
    /// Stands for where the bytes lie.
    digest: Digest,
    sent_after: Option<usize>,
    message: Message,
}

pub struct Transfers {
    rank: Rank,
    /// By sender, receiver, the receiver's tile, and the array if each travels by itself.
    links: Map<(Rank, Rank, usize, usize), Link>,
    /// If arrays do so, their numbers, in an order that all ranks share.
    arrays: Option<Map<Slot, usize>>,
}

impl Transfers {
    pub fn new(rank: Rank, is_unpacked: bool) -> Self {
        Self { rank, links: Map::default(), arrays: is_unpacked.then(Map::default) }
    }

    /// Adds runs of one object to a message.
    pub fn add(
        &mut self,
        from: Rank,
        to: Rank,
        slot: Slot,
        runs: impl IntoIterator<Item = Run>,
        timing: Timing,
    ) {
        let is_own = from == self.rank || to == self.rank;
        let link = self.link(from, to, slot, timing);
        for run in runs {
            link.bytes += run.bytes();
            link.digest = link.digest.with([slot as i64, run.start, run.end]);
            if is_own {
                link.message.push(slot, run);
            }
        }
    }

    pub fn add_piece(&mut self, from: Rank, to: Rank, piece: Piece) {
        let is_own = from == self.rank || to == self.rank;
        let link = self.link(from, to, piece.slot, Timing::default());
        link.bytes += piece.length * piece.count;
        link.digest =
            link.digest.with([piece.slot as i64, piece.start, piece.length, piece.stride, piece.count]);
        link.message.pieces.extend(is_own.then_some(piece));
    }

    fn link(&mut self, from: Rank, to: Rank, slot: Slot, timing: Timing) -> &mut Link {
        let array = self.arrays.as_mut().map_or(0, |arrays| {
            let next = arrays.len();
            *arrays.entry(slot).or_insert(next)
        });
        let link = self.links.entry((from, to, timing.needed_by, array)).or_default();
        link.sent_after = link.sent_after.max(timing.sent_after);
        link.message.peer = if from == self.rank { to } else { from };
        link
    }

    pub fn finish(self, plan: &mut Plan, Team { ranks, machine, .. }: &Team, may_relay: bool) {
        if self.links.is_empty() {
            return;
        }
        let mut load = vec![0; *ranks];
        for (&(from, to, ..), link) in &self.links {
            plan.traffic.messages += 1;
            plan.traffic.bytes += link.bytes;
            load[from] += machine.message(link.bytes);
            load[to] += machine.message(link.bytes);
        }
        plan.moving = load.into_iter().max().unwrap_or(0);
        let (rank, tree) = (self.rank, self.broadcast().filter(|_| may_relay));
        let gathers_all = may_relay && tree.is_none() && self.is_all_gather(*ranks);
        self.deal(plan, *ranks);
        if gathers_all {
            let rounds = ranks.next_power_of_two().ilog2() as i64;
            plan.moving = machine.collective(plan.traffic.bytes / *ranks as i64 / rounds, *ranks);
            plan.traffic.messages = rounds * *ranks as i64;
            doubling::restate(plan, rank, *ranks);
        }
        if let Some((members, bytes)) = tree {
            plan.moving = machine.broadcast(bytes, members.len());
            if let Some(position) = members.iter().position(|&member| member == rank) {
                grow_tree(plan, &members, position);
            }
        }
    }

    /// If one rank gives the same bytes to many: that rank followed by the others, and the bytes.
    fn broadcast(&self) -> Option<(Vec<Rank>, i64)> {
        let (&(root, ..), first) =
            self.links.iter().next().filter(|_| self.links.len() >= FEWEST_FOR_TREE)?;
        self.links
            .iter()
            .all(|(&(from, ..), link)| from == root && link.digest == first.digest)
            .then_some(())?;
        let mut members: Vec<_> = self.links.keys().map(|&(_, to, ..)| to).collect();
        members.sort_unstable();
        members.insert(0, root);
        Some((members, first.bytes))
    }

    /// Whether most ranks send, and each sends one short block to all others.
    fn is_all_gather(&self, ranks: usize) -> bool {
        if ranks < FEWEST_RANKS || self.arrays.is_some() || 2 * self.links.len() < ranks * ranks {
            return false;
        }
        let mut blocks: Map<Rank, Digest> = Map::default();
        let are_alike = self.links.iter().all(|(&(from, ..), link)| {
            link.bytes <= LONGEST_BLOCK && *blocks.entry(from).or_insert(link.digest) == link.digest
        });
        are_alike && self.links.len() == blocks.len() * (ranks - 1)
    }

    /// Gives this rank's messages their places in the plan.
    fn deal(self, plan: &mut Plan, ranks: usize) {
        let mut own: Vec<_> =
            self.links.into_iter().filter(|(_, link)| !link.message.pieces.is_empty()).collect();
        // Starting after its own rank spreads the first messages of an all-to-all over all receivers.
        own.sort_unstable_by_key(|((.., tile, array), link)| {
            ((link.message.peer + ranks - self.rank) % ranks, *tile, *array)
        });
        // Messages to one rank must leave in the order in which it expects them.
        let mut latest = (self.rank, None);
        for ((from, to, needed_by, _), Link { sent_after, message, .. }) in own {
            if from == self.rank {
                latest = (to, if latest.0 == to { sent_after.max(latest.1) } else { sent_after });
            }
            match (from == self.rank, latest.1, needed_by) {
                (true, None, _) => plan.sends.push(message),
                (true, Some(tile), _) => plan.steps[tile].handovers.push(message),
                (false, _, 0) => plan.receives.push(message),
                (false, _, tile) if tile == plan.steps.len() => plan.returns.push(message),
                (false, _, tile) => plan.steps[tile].receives.push(message),
            }
        }
    }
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
