//! Finds the messages of a scheduled graph.
//!
//! The ranks of a task first *need* what it may read, and its first rank then *owns* what it wrote. Bytes leave
//! their holder as early as they can: when the task that wrote them ends, or else when the graph starts.

use super::Task;
use crate::planner::description::{Access, Description};
use crate::planner::digest::Map;
use crate::planner::directory::Directory;
use crate::planner::footprint::Survey;
use crate::planner::lattice::{Lattice, Run};
use crate::planner::objects::Slot;
use crate::planner::ranks::{Rank, Ranks};
use crate::planner::{Message, Planner, Traffic};
use pcc_cost::schedule::{Booking, Schedule};
use std::collections::BTreeMap;
use std::rc::Rc;

/// What this rank does for one graph.
#[derive(Default)]
pub struct Agenda {
    /// Its tasks in order. The last is the graph's end, which all ranks run.
    pub turns: Vec<Turn>,
    /// Both lists are in the order of sending.
    pub sends: Vec<Parcel>,
    pub receives: Vec<Parcel>,
    pub traffic: Traffic,
}

pub struct Turn {
    /// The task's place in the graph, and in the schedule's order counted from 1.
    pub task: usize,
    pub position: usize,
    pub first_rank: Rank,
    pub ranks: usize,
    /// For a group: what its first rank must gather at the end, and who holds those objects at the start.
    pub gathered: Description,
    pub(super) directories: Vec<(Slot, Rc<Directory>)>,
}

/// All that one edge brings to one rank.
pub struct Parcel {
    /// The positions of the task that it leaves after, or 0, and of the task that waits for it.
    pub after: usize,
    pub before: usize,
    pub message: Message,
}

/// Where the bytes of one object came from.
struct Origins {
    at_start: Rc<Directory>,
    /// A directory whose "holder" is the position of the last task to write each byte.
    writers: Directory,
}

struct Router<'a> {
    planner: &'a mut Planner,
    origins: Map<Slot, Origins>,
    /// The first rank of the task at each position.
    leaders: Vec<Rank>,
    /// By `after`, `before`, sender and receiver. Only this rank's own have pieces.
    parcels: BTreeMap<(usize, usize, Rank, Rank), Message>,
    bytes: i64,
}

impl Planner {
    /// The last of `tasks` is the graph's end, which has no booking.
    pub(super) fn route(&mut self, mut tasks: Vec<Task>, surveys: &[Survey], schedule: &Schedule) -> Agenda {
        let me = self.team.rank;
        let everyone = Booking { ranks: self.team.ranks, ..Booking::default() };
        let order = schedule.order.iter().map(|&task| (task, schedule.bookings[task]));
        let mut router = Router {
            planner: self,
            origins: Map::default(),
            leaders: vec![0],
            parcels: BTreeMap::new(),
            bytes: 0,
        };
        let mut agenda = Agenda::default();
        for (task, Booking { first_rank, ranks, .. }) in order.chain([(tasks.len() - 1, everyone)]) {
            let (position, survey) = (router.leaders.len(), &surveys[task]);
            router.leaders.push(first_rank);
            router.planner.description = std::mem::take(&mut tasks[task].description);
            let group = first_rank..first_rank + ranks;
            for (slot, lattice) in router.needs(survey) {
                group.clone().for_each(|rank| router.fetch(slot, &lattice, rank, position));
            }
            let is_member = group.contains(&me);
            let directories = if is_member && ranks > 1 { router.seen_by(group, survey) } else { Vec::new() };
            router.own(survey, position);
            if is_member {
                let mut gathered = std::mem::take(&mut router.planner.description);
                let overwritten = gathered.sections.iter_mut().filter(|it| it.access == Access::Overwrites);
                overwritten.for_each(|section| section.access = Access::Writes);
                agenda.turns.push(Turn { task, position, first_rank, ranks, gathered, directories });
            }
        }
        agenda.traffic = Traffic { messages: router.parcels.len() as i64, bytes: router.bytes };
        for ((after, before, from, to), message) in router.parcels {
            let parcel = |peer| Parcel { after, before, message: Message { peer, ..message } };
            if from == me {
                agenda.sends.push(parcel(to));
            } else if to == me {
                agenda.receives.push(parcel(from));
            }
        }
        agenda
    }
}

impl Router<'_> {
    /// Gaps are never read along: another task may be writing them, and this one would have to wait for it.
    fn needs(&self, survey: &Survey) -> Vec<(Slot, Lattice)> {
        let read = survey.touches.iter().filter(|touch| touch.access != Access::Overwrites);
        let whole = |slot| (slot, self.planner.objects[slot].whole().into());
        let through_families = self.planner.read_through_families(survey).into_iter().map(whole);
        read.map(|touch| (touch.slot, touch.lattice)).chain(through_families).collect()
    }

    /// Takes an object's directory out to be changed, having noted its state at the start of the graph.
    fn open(&mut self, slot: Slot) -> (Rc<Directory>, i64) {
        let object = &self.planner.objects[slot];
        let at_start = object.directory.clone();
        self.origins.entry(slot).or_insert(Origins { at_start, writers: Directory::default() });
        (object.directory.clone(), object.size)
    }

    fn fetch(&mut self, slot: Slot, lattice: &Lattice, to: Rank, before: usize) {
        let (old, size) = self.open(slot);
        let (mut new, team) = (old.clone(), self.planner.team);
        let Origins { at_start, writers } = &self.origins[&slot];
        for (missing, holders) in old.select(lattice, size, |holders| !holders.contains(to)) {
            for (run, writer) in writers.select(&missing.into(), size, |_| true) {
                let mut add = |after: usize, from: Rank, run: Run| {
                    let message = self.parcels.entry((after, before, from, to)).or_default();
                    if [from, to].contains(&team.rank) {
                        message.push(slot, run);
                    }
                    self.bytes += run.bytes();
                };
                match *writer {
                    Ranks::One(after) => add(after, self.leaders[after], run),
                    _ => (at_start.select(&run.into(), size, |_| true))
                        .for_each(|(run, holders)| add(0, holders.nearest(to), run)),
                }
            }
            Rc::make_mut(&mut new).assign(missing, holders.with(to, team.ranks));
        }
        self.planner.objects.set_directory(slot, new);
    }

    fn own(&mut self, survey: &Survey, position: usize) {
        for touch in survey.touches.iter().filter(|touch| touch.access != Access::Reads) {
            let (mut directory, size) = self.open(touch.slot);
            let changed = Rc::make_mut(&mut directory);
            let writers = &mut self.origins.get_mut(&touch.slot).expect("it was just opened").writers;
            for run in touch.lattice.runs(Run { start: 0, end: size }) {
                changed.assign(run, Ranks::One(self.leaders[position]));
                writers.assign(run, Ranks::One(position));
            }
            touch.group.inspect(|&group| changed.add_family(self.planner.description.groups[group].family));
            changed.writer = None;
            self.planner.objects.set_directory(touch.slot, directory);
        }
    }

    /// The directories of what a task writes, in its group's own ranks. The group's loops may move the bytes
    /// around their sections, and must not spread stale ones. Bytes that no member holds count as everywhere.
    fn seen_by(&self, group: std::ops::Range<Rank>, survey: &Survey) -> Vec<(Slot, Rc<Directory>)> {
        let is_written =
            |slot: &&Slot| survey.touches.iter().any(|it| it.slot == **slot && it.access != Access::Reads);
        let seen = |&slot: &Slot| {
            let (object, mut seen) = (&self.planner.objects[slot], Directory::default());
            let whole = object.whole().into();
            for (run, holders) in object.directory.select(&whole, object.size, |it| *it != Ranks::All) {
                let mut members = holders.listed().filter(|it| group.contains(it)).map(|it| it - group.start);
                if let Some(first) = members.next() {
                    seen.assign(run, members.fold(Ranks::One(first), |all, it| all.with(it, group.len())));
                }
            }
            (slot, Rc::new(seen))
        };
        survey.slots.iter().filter(is_written).map(seen).collect()
    }
}
