//! Plans a large read or write in the multi mode: where each item lies in the file, and which rank moves it.
//!
//! A write takes each byte from a rank that holds it. A read gives each byte to the ranks that hold it now,
//! and spreads what is still replicated evenly, so that no rank touches a whole array.

use super::digest::Map;
use super::lattice::{Lattice, Run};
use super::objects::{Objects, Place, Slot};
use super::ranks::{Rank, Ranks};
use std::rc::Rc;

/// Less distributed data than this is sent through rank 0 faster than the ranks can open a file.
const LARGE: i64 = 1 << 20;
/// And so is data that changes hands more often than this.
const SHORTEST_MEAN_RUN: i64 = 512;
const SMALLEST_SHARE: i64 = 4096;
/// gfortran cuts a longer record into parts, each between two markers of its own.
const LONGEST_SUBRECORD: i64 = 2_147_483_639;
const MARKER: i64 = size_of::<i32>() as i64;

/// Memory in an I/O list. `family` is 0 unless it may be distributed.
#[derive(Clone, Copy, Debug)]
pub struct Item {
    pub address: usize,
    pub length: i64,
    pub family: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    Memory(usize),
    /// The length before a part of a record. The last such part may be longer than a read asks for.
    Head {
        length: i32,
        is_last: bool,
    },
    Tail(i32),
}

/// Bytes that are adjacent in the file and in memory. `offset` counts from the start of the transfer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stretch {
    pub offset: i64,
    pub length: i64,
    pub content: Content,
}

/// Part of an item, with the same holders throughout.
struct Part {
    address: usize,
    length: i64,
    holders: Ranks,
    record: usize,
}

pub struct FilePlan {
    rank: Rank,
    reads: bool,
    parts: Vec<Part>,
    /// The bytes in each record.
    records: Vec<i64>,
    /// What a read leaves with one rank: the object, its bytes, their family and the rank.
    spread: Vec<(Slot, Run, i64, Rank)>,
}

impl FilePlan {
    /// `None` if going through rank 0 is as good. Items come with the numbers of their records.
    pub fn new(
        items: &[(Item, usize)],
        reads: bool,
        objects: &mut Objects,
        team: (Rank, usize),
    ) -> Option<Self> {
        let (rank, ranks) = team;
        let mut family_bytes: Map<i64, i64> = Map::default();
        for (item, _) in items.iter().filter(|(item, _)| item.family != 0) {
            *family_bytes.entry(item.family).or_default() += item.length;
        }
        (family_bytes.values().sum::<i64>() >= LARGE).then_some(())?;
        objects.file_heap_blocks();

        let mut plan = Self { rank, reads, parts: Vec::new(), records: Vec::new(), spread: Vec::new() };
        let mut passed: Map<i64, i64> = Map::default();
        for &(item, record) in items {
            plan.records.resize(record + 1, 0);
            plan.records[record] += item.length;
            let is_inside = |place: &Place| (0..objects[place.slot].size).contains(&place.offset);
            let Some(Place { slot, offset }) =
                objects.find(item.address).filter(|it| item.family != 0 && is_inside(it))
            else {
                plan.parts.push(Part {
                    address: item.address,
                    length: item.length,
                    holders: Ranks::All,
                    record,
                });
                continue;
            };
            let (object, before) = (&objects[slot], passed.entry(item.family).or_default());
            (offset + item.length <= object.size).then_some(())?;
            let share = SMALLEST_SHARE.max((family_bytes[&item.family] - 1) / ranks as i64 + 1);
            let bytes = Lattice::from(Run { start: offset, end: offset + item.length });
            for (mut rest, holders) in object.directory.select(&bytes, object.size, |_| true) {
                while rest.bytes() > 0 {
                    let (mut run, mut holders) = (rest, holders.clone());
                    if reads && holders == Ranks::All {
                        let position = *before + run.start - offset;
                        let owner = (position / share) as Rank;
                        run.end = run.end.min(run.start + share - position % share);
                        holders = Ranks::One(owner);
                        plan.spread.push((slot, run, item.family, owner));
                    }
                    let address = object.start + run.start as usize;
                    plan.parts.push(Part { address, length: run.bytes(), holders, record });
                    rest.start = run.end;
                }
            }
            *before += item.length;
        }
        plan.is_worthwhile().then_some(plan)
    }

    fn is_worthwhile(&self) -> bool {
        let away: i64 =
            self.parts.iter().filter(|part| !part.holders.contains(0)).map(|part| part.length).sum();
        let changes = self.parts.windows(2).filter(|pair| pair[0].holders != pair[1].holders).count() as i64;
        away >= LARGE / 4 && changes * SHORTEST_MEAN_RUN <= away
    }

    /// The bytes that it takes in the file. `framed` says that records lie between markers.
    pub fn length(&self, framed: bool) -> i64 {
        let markers = |bytes: i64| 2 * MARKER * ((bytes - 1).max(0) / LONGEST_SUBRECORD + 1);
        self.records.iter().map(|&bytes| bytes + if framed { markers(bytes) } else { 0 }).sum()
    }

    /// What this rank moves, in the order of the file. In a read, rank 0 checks the markers.
    pub fn stretches(&self, framed: bool) -> Vec<Stretch> {
        self.stretches_in_subrecords(framed.then_some(LONGEST_SUBRECORD))
    }

    fn stretches_in_subrecords(&self, longest: Option<i64>) -> Vec<Stretch> {
        let (mut mine, mut offset, mut writer) = (Vec::new(), 0, 0);
        let mut add = |content: Content, length: i64, holders: &Ranks| {
            // A writer keeps on for as long as it can, so that its bytes go to the file in one piece.
            writer = if holders.contains(writer) { writer } else { holders.nearest(writer) };
            let is_mine = match content {
                _ if !self.reads => writer == self.rank,
                Content::Memory(_) => holders.contains(self.rank),
                Content::Head { .. } => self.rank == 0,
                Content::Tail(_) => false,
            };
            mine.extend(is_mine.then_some(Stretch { offset, length, content }));
            offset += length;
        };
        let mut parts = self.parts.iter().filter(|part| part.length > 0).peekable();
        let mut used = 0;
        for (record, &bytes) in self.records.iter().enumerate() {
            let mut left = bytes;
            loop {
                let size = left.min(longest.unwrap_or(left));
                let (is_first, goes_on) = (left == bytes, left > size);
                if longest.is_some() {
                    let is_last = !goes_on && record + 1 == self.records.len();
                    let length = if goes_on { -size } else { size } as i32;
                    add(Content::Head { length, is_last }, MARKER, &Ranks::All);
                }
                let mut room = size;
                while let Some(part) = parts.peek().filter(|part| room > 0 && part.record == record) {
                    let length = room.min(part.length - used);
                    add(Content::Memory(part.address + used as usize), length, &part.holders);
                    (room, used) = (room - length, used + length);
                    if used == part.length {
                        used = 0;
                        parts.next();
                    }
                }
                if longest.is_some() {
                    add(Content::Tail(if is_first { size } else { -size } as i32), MARKER, &Ranks::All);
                }
                left -= size;
                if left == 0 {
                    break;
                }
            }
        }
        mine
    }

    /// Records who holds what a read has brought.
    pub fn commit(&self, objects: &mut Objects) {
        for runs in self.spread.chunk_by(|a, b| a.0 == b.0) {
            let mut directory = (*objects[runs[0].0].directory).clone();
            for &(_, run, family, owner) in runs {
                directory.assign(run, Ranks::One(owner));
                directory.add_family(family);
            }
            objects.set_directory(runs[0].0, Rc::new(directory));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ARRAY: usize = 1 << 30;
    const HALF: i64 = 1 << 20;

    fn plan(objects: &mut Objects, reads: bool, rank: Rank) -> Option<FilePlan> {
        let count = Item { address: 8, length: 4, family: 0 };
        let array = Item { address: ARRAY, length: 2 * HALF, family: 1 };
        FilePlan::new(&[(count, 0), (array, 0)], reads, objects, (rank, 2))
    }

    fn after_a_read() -> Objects {
        let mut objects = Objects::default();
        objects.add_static(ARRAY, 2 * HALF as usize);
        assert!(plan(&mut objects, false, 0).is_none(), "rank 0 has all of it");
        plan(&mut objects, true, 0).unwrap().commit(&mut objects);
        objects
    }

    #[test]
    fn each_rank_writes_its_half_and_the_marker_beside_it() {
        let mut objects = after_a_read();
        let length = 2 * HALF as i32 + 4;
        let [first, second] = [0, 1].map(|rank| plan(&mut objects, false, rank).unwrap().stretches(true));
        let places = |all: &[Stretch]| all.iter().map(|it| (it.offset, it.content)).collect::<Vec<_>>();
        let head = Content::Head { length, is_last: true };
        assert_eq!(places(&first), [(0, head), (4, Content::Memory(8)), (8, Content::Memory(ARRAY))]);
        let upper = Content::Memory(ARRAY + HALF as usize);
        assert_eq!(places(&second), [(8 + HALF, upper), (8 + 2 * HALF, Content::Tail(length))]);
    }

    #[test]
    fn a_long_record_is_cut_as_gfortran_cuts_it() {
        let mut objects = after_a_read();
        let stretches = |rank| plan(&mut objects, false, rank).unwrap().stretches_in_subrecords(Some(HALF));
        let markers = [0, 1].into_iter().flat_map(stretches).filter_map(|stretch| match stretch.content {
            Content::Head { length, .. } | Content::Tail(length) => Some(i64::from(length)),
            Content::Memory(_) => None,
        });
        assert_eq!(markers.collect::<Vec<_>>(), [-HALF, HALF, -HALF, -HALF, 4, -4]);
    }
}
