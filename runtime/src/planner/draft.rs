//! Makes a plan by playing a region through on a copy of the directories.
//!
//! Each rank first *needs* what it may read, which fetches the bytes that it lacks from the nearest holder.
//! It then *owns* what it wrote, which makes it the only holder.

use super::Team;
use super::axis::Block;
use super::description::{Access, Description};
use super::digest::Map;
use super::directory::Directory;
use super::footprint::{Memory, Survey, Touch};
use super::lattice::{Lattice, Run};
use super::objects::{Objects, Slot};
use super::overlap::Shares;
use super::plan::{LARGE_RUN, Plan, Transfers};
use super::ranks::{Rank, Ranks};
use super::work::{self, Cost, Work};
use std::cmp::Reverse;
use std::rc::Rc;

/// All that a plan depends on.
pub struct Region<'a> {
    pub team: Team,
    pub description: &'a Description,
    pub survey: &'a Survey,
    /// The objects that it may read anywhere, through a family.
    pub through_families: &'a [Slot],
    pub objects: &'a Objects,
    pub memory: &'a dyn Memory,
}

impl Region<'_> {
    /// The plan for running it on every rank, or for rank 0 alone to read.
    pub fn replicated(&self, on_root: bool) -> Plan {
        let mut draft = Draft::new(self);
        let touches: Vec<_> = self.survey.touches.iter().cloned().chain(self.family_reads()).collect();
        let readers = if on_root { Ranks::One(0) } else { Ranks::All };
        let missing = draft.missing(&touches, &readers);
        let mut gathered = Map::<usize, i64>::default();
        for (slot, run, _) in &missing {
            if let Some(writer) = self.objects[*slot].directory.writer {
                *gathered.entry(writer).or_default() += run.bytes();
            }
        }
        draft.plan.gathered = gathered.into_iter().collect();
        draft.fetch(missing, &readers);
        for touch in touches.iter().filter(|touch| touch.access == Access::Overwrites && !on_root) {
            draft.assign(touch.slot, &touch.lattice, Ranks::All);
        }
        draft.finish(false)
    }

    /// The plan for making rank 0 the only holder of the distributed bytes that are read through families.
    pub fn recalled(&self) -> Plan {
        let (mut draft, root) = (Draft::new(self), Ranks::One(0));
        let touches: Vec<_> = self.family_reads().collect();
        let missing = draft.missing(&touches, &root);
        draft.fetch(missing, &root);
        // What every rank holds stays so: it may be pointers, which must never travel.
        for Touch { slot, lattice, .. } in &touches {
            for (_, run, _) in draft.select(*slot, lattice, |holders| *holders != Ranks::All) {
                draft.assign(*slot, &run.into(), root.clone());
            }
        }
        draft.finish(false)
    }

    /// The plan for running it on the rank that holds most of it, or on all if none is distributed.
    pub fn on_owner(&self) -> Plan {
        let mut held = vec![(0, 0); self.team.ranks];
        for touch in self.survey.touches.iter().cloned().chain(self.family_reads()) {
            let object = &self.objects[touch.slot];
            let lattice = touch.lattice.coalesced(drop);
            for (run, holders) in
                object.directory.select(&lattice, object.size, |holders| *holders != Ranks::All)
            {
                for rank in holders.listed() {
                    let (written, read) = &mut held[rank];
                    *if matches!(touch.access, Access::Reads | Access::Leaves) { read } else { written } +=
                        run.bytes();
                }
            }
        }
        let owner = (0..held.len())
            .max_by_key(|&rank| (held[rank], Reverse(rank)))
            .filter(|&rank| held[rank] > (0, 0));
        owner
            .and_then(|owner| self.divided(&[(owner, Block::ONCE)], None))
            .unwrap_or_else(|| self.replicated(false))
    }

    /// The plan for running these blocks, which are in iteration order, or `None` if that is not legal.
    pub fn divided(&self, blocks: &[(Rank, Block)], writer: Option<usize>) -> Option<Plan> {
        let &(last_rank, _) = blocks.last()?;
        if self.description.refuted || self.survey.writes_unknown_storage {
            return None;
        }
        let share = |&(rank, block): &(Rank, Block)| {
            let mut touches = self.survey.part(self.description, block, self.objects, self.memory);
            touches.extend(self.family_reads());
            (rank, touches)
        };
        let mut shares: Vec<_> = blocks.iter().map(share).collect();
        let mut draft = Draft::new(self);
        draft.widened = self.check(&shares)?;
        for (rank, touches) in &mut shares {
            // Scratch may be written only in part, so its next owner needs the rest.
            let is_needed = |touch: &&Touch| {
                self.description.broadcasts || (touch.access == Access::Leaves && *rank == last_rank)
            };
            let needed = self.survey.touches.iter().filter(is_needed);
            touches.extend(needed.map(|touch| Touch { access: Access::Reads, ..touch.clone() }));
        }

        let at_once = if self.description.in_order { 1 } else { shares.len() };
        for shares in shares.chunks(at_once) {
            // Only those who held a byte before the exchange can send it, so all look before any fetches.
            let missing: Vec<_> =
                shares.iter().map(|(rank, touches)| draft.missing(touches, &Ranks::One(*rank))).collect();
            shares
                .iter()
                .zip(missing)
                .for_each(|((rank, _), missing)| draft.fetch(missing, &Ranks::One(*rank)));
            for (rank, touches) in shares {
                writes(touches).for_each(|touch| draft.own(touch, *rank, writer));
            }
        }
        for touch in self.survey.touches.iter().filter(|touch| touch.access == Access::Leaves) {
            draft.own(touch, last_rank, writer);
        }

        let written = shares.iter().map(|(_, touches)| self.written_bytes(touches));
        draft.plan.written_bytes = written.clone().sum();
        draft.plan.computing = match self.description.work {
            Work::Unknown => work::WRITTEN_BYTE * Cost::from(written.max().unwrap_or(0)),
            known => super::template::busiest(known, blocks),
        };
        draft.plan.order = blocks.iter().map(|&(rank, _)| rank).collect();
        draft.plan.block = blocks.iter().find(|&&(rank, _)| rank == self.team.rank).map(|&(_, block)| block);
        Some(draft.finish(self.description.in_order))
    }

    /// The objects whose writes can be widened, or `None` if the shares cannot run on different ranks.
    fn check(&self, shares: &[(Rank, Vec<Touch>)]) -> Option<Map<Slot, ()>> {
        let groups = &self.description.groups;
        let mut touches: Vec<_> =
            shares.iter().flat_map(|(rank, touches)| touches.iter().map(|t| (*rank, t))).collect();
        touches.sort_by_key(|(_, touch)| touch.slot);
        let mut widened = Map::default();
        for touches in touches.chunk_by(|a, b| a.1.slot == b.1.slot) {
            let slot = touches[0].1.slot;
            let shares = Shares { touches, size: self.objects[slot].size };
            let is_exact =
                |touch: &Touch| touch.access != Access::Reads && touch.group.is_some_and(|g| groups[g].exact);
            let claims_pointers = touches.iter().any(|(_, touch)| is_exact(touch) && !touch.tight);
            if claims_pointers || !(self.description.in_order || shares.are_independent(groups)) {
                return None;
            }
            if !touches.iter().any(|(_, touch)| is_exact(touch)) && shares.can_widen() {
                widened.insert(slot, ());
            }
        }
        Some(widened)
    }

    fn family_reads(&self) -> impl Iterator<Item = Touch> {
        let whole = |slot: Slot| self.objects[slot].whole().into();
        let read = move |&slot| Touch {
            slot,
            group: None,
            access: Access::Reads,
            lattice: whole(slot),
            tight: false,
        };
        self.through_families.iter().map(read)
    }

    fn written_bytes(&self, touches: &[Touch]) -> i64 {
        writes(touches).map(|touch| touch.lattice.bytes().min(self.objects[touch.slot].size)).sum()
    }
}

fn writes(touches: &[Touch]) -> impl Iterator<Item = &Touch> {
    touches.iter().filter(|touch| touch.access != Access::Reads)
}

/// Bytes that a reader lacks, with their holders.
type Missing = (Slot, Run, Ranks);

struct Draft<'a> {
    region: &'a Region<'a>,
    /// The objects in order of first appearance, which orders the pieces of messages alike on all ranks.
    directories: Vec<(Slot, Rc<Directory>)>,
    positions: Map<Slot, usize>,
    widened: Map<Slot, ()>,
    transfers: Transfers,
    plan: Plan,
}

impl<'a> Draft<'a> {
    fn new(region: &'a Region<'a>) -> Self {
        let (directories, transfers) = (Vec::new(), Transfers::new(region.team.rank));
        Self {
            region,
            directories,
            positions: Map::default(),
            widened: Map::default(),
            transfers,
            plan: Plan::default(),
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

    fn select(&mut self, slot: Slot, lattice: &Lattice, wanted: impl Fn(&Ranks) -> bool) -> Vec<Missing> {
        let size = self.region.objects[slot].size;
        self.directory(slot)
            .select(lattice, size, wanted)
            .map(|(run, holders)| (slot, run, holders.clone()))
            .collect()
    }

    /// What some of `readers` lack in order to run `touches`: sorted, and each byte once.
    fn missing(&mut self, touches: &[Touch], readers: &Ranks) -> Vec<Missing> {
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
        missing.sort_by_cached_key(|(slot, run, _)| (self.positions[slot], *run));
        missing.dedup_by(|next, kept| {
            let joins = next.0 == kept.0 && next.1.start <= kept.1.end && next.2 == kept.2;
            if joins {
                kept.1.end = kept.1.end.max(next.1.end);
            }
            joins
        });
        missing
    }

    fn fetch(&mut self, missing: Vec<Missing>, readers: &Ranks) {
        let ranks = self.region.team.ranks;
        for (slot, run, holders) in missing {
            let Ranks::One(reader) = *readers else {
                for reader in (0..ranks).filter(|&reader| !holders.contains(reader)) {
                    self.transfers.add(holders.nearest(reader), reader, slot, run);
                }
                Rc::make_mut(self.directory(slot)).assign(run, Ranks::All);
                continue;
            };
            self.transfers.add(holders.nearest(reader), reader, slot, run);
            // Other readers may have joined parts of the run by now.
            for (_, part, holders) in self.select(slot, &run.into(), |_| true) {
                Rc::make_mut(self.directory(slot)).assign(part, holders.with(reader, ranks));
            }
        }
    }

    fn assign(&mut self, slot: Slot, lattice: &Lattice, holders: Ranks) {
        let mut changing = self.select(slot, lattice, |old| *old != holders);
        changing
            .dedup_by(|next, kept| (next.1.start == kept.1.end).then(|| kept.1.end = next.1.end).is_some());
        for (_, run, _) in changing {
            if run.bytes() >= LARGE_RUN && holders == Ranks::One(self.region.team.rank) {
                self.plan.gained.push((slot, run));
            }
            Rc::make_mut(self.directory(slot)).assign(run, holders.clone());
        }
    }

    fn own(&mut self, touch: &Touch, owner: Rank, writer: Option<usize>) {
        let Team { rank, checking, .. } = self.region.team;
        if checking && touch.tight && owner != rank {
            let lost = self.select(touch.slot, &touch.lattice, |holders| holders.contains(rank));
            self.plan.lost.extend(lost.into_iter().map(|(slot, run, _)| (slot, run)));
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

    fn finish(mut self, in_order: bool) -> Plan {
        let Team { rank, ranks, .. } = self.region.team;
        // A later block of an in-order loop may have fetched back what an earlier one took from it.
        for (slot, run) in std::mem::take(&mut self.plan.lost) {
            let lost = self.select(slot, &run.into(), |holders| !holders.contains(rank));
            self.plan.lost.extend(lost.into_iter().map(|(slot, run, _)| (slot, run)));
        }
        self.directories
            .retain(|(slot, directory)| directory.fingerprint() != self.region.objects[*slot].state);
        let is_spread = |slot: &Slot| {
            let object = &self.region.objects[*slot];
            object.size >= LARGE_RUN && !object.directory.is_distributed()
        };
        self.plan.spread = self.directories.iter().map(|(slot, _)| *slot).filter(is_spread).collect();
        self.transfers.finish(&mut self.plan, ranks, in_order);
        Plan { directories: self.directories, ..self.plan }
    }
}
