//! Makes a plan by playing a region through on a copy of the directories.
//!
//! Each rank first *needs* what it may read, which fetches the bytes that it lacks from the nearest holder.
//! It then *owns* what it wrote, which makes it the only holder.

use super::Team;
use super::description::Access;
use super::digest::Map;
use super::directory::Directory;
use super::footprint::{Touch, writes};
use super::lattice::{Lattice, Run};
use super::objects::Slot;
use super::plan::Plan;
use super::ranks::{Rank, Ranks};
use super::region::{Region, Share, by_rank};
use super::transfers::{Timing, Transfers};
use pcc_cost::LARGE_RUN;
use std::rc::Rc;

/// Bytes that a reader lacks, with their holders.
pub type Missing = (Slot, Run, Ranks);

pub struct Draft<'a> {
    pub(super) region: &'a Region<'a>,
    /// The objects in order of first appearance, which orders the pieces of messages alike on all ranks.
    directories: Vec<(Slot, Rc<Directory>)>,
    positions: Map<Slot, usize>,
    pub widened: Map<Slot, ()>,
    pub(super) transfers: Transfers,
    /// In a pipeline: for each rank that has begun, the bytes that each of its tiles has fetched or written.
    stages: Map<Rank, Vec<Vec<(Slot, Lattice)>>>,
    pub plan: Plan,
}

impl<'a> Draft<'a> {
    pub fn new(region: &'a Region<'a>) -> Self {
        let (directories, transfers) =
            (Vec::new(), Transfers::new(region.team.rank, region.description.is_unpacked));
        Self {
            region,
            directories,
            positions: Map::default(),
            widened: Map::default(),
            transfers,
            stages: Map::default(),
            plan: Plan::default(),
        }
    }

    /// Plays the shares of different ranks, which run at the same time.
    pub fn play_at_once(&mut self, mut shares: Vec<Share>, writer: Option<usize>) {
        shares.iter_mut().for_each(|(rank, touches)| self.sieve(*rank, touches));
        // Only those who held a byte before the exchange can send it, so all look before any fetches.
        let missing: Vec<_> =
            shares.iter().map(|(rank, touches)| self.missing(touches, &Ranks::One(*rank))).collect();
        shares.iter().zip(missing).for_each(|((rank, _), missing)| self.fetch(missing, &Ranks::One(*rank)));
        for (rank, touches) in &shares {
            writes(touches).for_each(|touch| self.own(touch, *rank, writer));
        }
    }

    /// Plays tiles one after another. Those of each rank are neighbours in the list.
    pub fn play_in_turn(&mut self, shares: &[Share], writer: Option<usize>) {
        for (rank, touches) in shares {
            let missing = self.missing(touches, &Ranks::One(*rank));
            let fetched = missing.iter().map(|(slot, run, _)| (*slot, (*run).into()));
            let changed = fetched.chain(writes(touches).map(|it| (it.slot, it.lattice))).collect();
            self.fetch(missing, &Ranks::One(*rank));
            writes(touches).for_each(|touch| self.own(touch, *rank, writer));
            self.stages.entry(*rank).or_default().push(changed);
        }
    }

    /// After the tiles of a pipeline, fetches what its next call would lack.
    pub fn fetch_again(&mut self, shares: Vec<Share>) {
        let mut wanted = Vec::new();
        for (rank, touches) in by_rank(shares) {
            wanted.push((rank, self.missing(&touches, &Ranks::One(rank))));
        }
        // All look before any fetches, so that each byte comes from its writer.
        wanted.into_iter().for_each(|(rank, missing)| self.fetch(missing, &Ranks::One(rank)));
    }

    /// An earlier stage of a pipeline sends a run after the last tile that changes it. Others send it at the start.
    fn timing(&self, from: Rank, to: Rank, slot: Slot, runs: impl Iterator<Item = Run> + Clone) -> Timing {
        let Some(tiles) = self.stages.get(&from) else { return Timing::default() };
        let meets = |(changed, lattice): &(Slot, Lattice)| {
            *changed == slot && runs.clone().any(|run| lattice.first_run(run).is_some())
        };
        Timing {
            sent_after: Some(tiles.iter().rposition(|changed| changed.iter().any(meets)).unwrap_or(0)),
            needed_by: self.stages.get(&to).map_or(0, Vec::len),
        }
    }

    fn position(&mut self, slot: Slot) -> usize {
        *self.positions.entry(slot).or_insert_with(|| {
            self.directories.push((slot, self.region.objects[slot].directory.clone()));
            self.directories.len() - 1
        })
    }

    fn directory(&mut self, slot: Slot) -> &mut Rc<Directory> {
        let position = self.position(slot);
        &mut self.directories[position].1
    }

    pub fn select(&mut self, slot: Slot, lattice: &Lattice, wanted: impl Fn(&Ranks) -> bool) -> Vec<Missing> {
        let size = self.region.objects[slot].size;
        self.directory(slot)
            .select(lattice, size, wanted)
            .map(|(run, holders)| (slot, run, holders.clone()))
            .collect()
    }

    /// What some of `readers` lack in order to run `touches`: sorted, and each byte once.
    pub fn missing(&mut self, touches: &[Touch], readers: &Ranks) -> Vec<Missing> {
        let lacks = |holders: &Ranks| match *readers {
            Ranks::One(reader) => !holders.contains(reader),
            _ => *holders != Ranks::All,
        };
        let mut missing = Vec::new();
        for Touch { slot, access, lattice, .. } in touches {
            if !self.directory(*slot).is_distributed() {
                continue;
            }
            match access {
                Access::Writes if self.widened.contains_key(slot) => {
                    missing.append(&mut self.select(*slot, &lattice.widened(drop), lacks))
                }
                Access::Reads | Access::Writes => {
                    missing.append(&mut self.select(*slot, &lattice.coalesced(drop), lacks))
                }
                Access::Overwrites if self.widened.contains_key(slot) => {
                    lattice.widened(|gap| missing.append(&mut self.select(*slot, &gap, lacks)));
                }
                Access::Overwrites | Access::Leaves => {}
            }
        }
        if !missing
            .is_sorted_by(|a, b| a.0 == b.0 && a.1 <= b.1 || self.positions[&a.0] < self.positions[&b.0])
        {
            missing.sort_by_cached_key(|(slot, run, _)| (self.positions[slot], *run));
        }
        missing.dedup_by(|next, kept| {
            let joins = next.0 == kept.0 && next.1.start <= kept.1.end && next.2 == kept.2;
            if joins {
                kept.1.end = kept.1.end.max(next.1.end);
            }
            joins
        });
        missing
    }

    pub fn fetch(&mut self, missing: Vec<Missing>, readers: &Ranks) {
        let ranks = self.region.team.ranks;
        self.plan.changed_runs += missing.len() as i64;
        for alike in missing.chunk_by(|a, b| a.0 == b.0 && a.2 == b.2) {
            let ((slot, _, holders), runs) = (&alike[0], || alike.iter().map(|(_, run, _)| *run));
            let lacking = if let Ranks::One(reader) = *readers { reader..reader + 1 } else { 0..ranks };
            for reader in lacking.filter(|&reader| !holders.contains(reader)) {
                let sender = holders.nearest(reader);
                self.transfers.add(sender, reader, *slot, runs(), self.timing(sender, reader, *slot, runs()));
            }
            let directory = Rc::make_mut(self.directory(*slot));
            match *readers {
                Ranks::One(reader) => runs().for_each(|run| directory.share(run, reader, ranks)),
                _ => runs().for_each(|run| directory.assign(run, Ranks::All)),
            }
        }
    }

    pub fn assign(&mut self, slot: Slot, lattice: &Lattice, holders: Ranks) {
        let (size, position) = (self.region.objects[slot].size, self.position(slot));
        let directory = &mut self.directories[position].1;
        let mut changing: Vec<Run> = Vec::new();
        for (run, old) in directory.select(lattice, size, |old| *old != holders) {
            if matches!(holders, Ranks::One(rank) if !old.contains(rank)) {
                self.plan.taken_bytes += run.bytes();
            }
            match changing.last_mut() {
                Some(last) if last.end == run.start => last.end = run.end,
                _ => changing.push(run),
            }
        }
        self.plan.changed_runs += changing.len() as i64;
        for run in changing {
            if run.bytes() >= LARGE_RUN && holders == Ranks::One(self.region.team.rank) {
                self.plan.gained.push((slot, run));
            }
            Rc::make_mut(directory).assign(run, holders.clone());
        }
    }

    pub fn own(&mut self, touch: &Touch, owner: Rank, writer: Option<usize>) {
        let Team { rank, checking, .. } = *self.region.team;
        if checking && touch.tight && owner != rank {
            let lost = self.select(touch.slot, &touch.lattice, |holders| holders.contains(rank));
            self.plan.lost.extend(lost.into_iter().map(|(slot, run, _)| (slot, run)));
        }
        if self.region.is_new && touch.access != Access::Leaves && !self.region.is_exact(touch) {
            self.reclaim(touch, owner);
        }
        if touch.access != Access::Leaves && self.widened.contains_key(&touch.slot) {
            self.assign(touch.slot, &touch.lattice.widened(drop), Ranks::One(owner));
        } else {
            self.assign(touch.slot, &touch.lattice, Ranks::One(owner));
        }
        let family = touch.group.map(|group| self.region.description.groups[group].family);
        let directory = self.directory(touch.slot);
        if let Some(family) = family.filter(|&family| !directory.has_family(family)) {
            Rc::make_mut(directory).add_family(family);
        }
        if writer.is_some() && directory.writer != writer {
            Rc::make_mut(directory).writer = writer;
        }
    }

    /// Makes a writer the only holder of each short stretch that it shares and writes a part of. Sections that move
    /// from call to call, as the rows of a matrix that is stored by columns, would shred those stretches.
    fn reclaim(&mut self, touch: &Touch, owner: Rank) {
        let (Some(stride), hull) = (touch.lattice.shortest_stride(), touch.lattice.hull()) else { return };
        let is_shared = |holders: &Ranks| holders.contains(owner) && *holders != Ranks::One(owner);
        let size = self.region.objects[touch.slot].size;
        let mut rest = Run { start: 0, end: size };
        loop {
            let directory = self.directory(touch.slot);
            let Some((run, _)) = directory.select_within(&touch.lattice, rest, is_shared).next() else {
                return;
            };
            let stretch = directory.stretch(run.start);
            if stretch.end.saturating_sub(stretch.start) <= stride {
                let within = Run { start: stretch.start.max(hull.start), end: stretch.end.min(hull.end) };
                self.assign(touch.slot, &within.into(), Ranks::One(owner));
            }
            rest.start = stretch.end;
        }
    }

    pub fn finish(mut self) -> Plan {
        let rank = self.region.team.rank;
        // A later block of an in-order loop may have fetched back what an earlier one took from it.
        for (slot, run) in std::mem::take(&mut self.plan.lost) {
            let lost = self.select(slot, &run.into(), |holders| !holders.contains(rank));
            self.plan.lost.extend(lost.into_iter().map(|(slot, run, _)| (slot, run)));
        }
        self.directories
            .retain(|(slot, directory)| directory.fingerprint() != self.region.objects[*slot].state);
        // The rows of a table that one rank holds are in the same state, which is kept once.
        let mut states = Map::<i64, Rc<Directory>>::default();
        for (_, directory) in &mut self.directories {
            *directory = states.entry(directory.fingerprint()).or_insert_with(|| directory.clone()).clone();
        }
        let is_spread = |slot: &Slot| {
            let object = &self.region.objects[*slot];
            object.size >= LARGE_RUN && !object.directory.is_distributed()
        };
        self.plan.spread = self.directories.iter().map(|(slot, _)| *slot).filter(is_spread).collect();
        self.transfers.finish(&mut self.plan, self.region.team, self.stages.is_empty());
        Plan { directories: self.directories, ..self.plan }
    }
}
