//! The storage that this rank knows, by address. Addresses differ between ranks, so they serve only to find
//! an object; nothing is ever ordered or decided by them.

use super::directory::Directory;
use super::lattice::Run;
use super::ranks::Ranks;
use std::collections::BTreeMap;
use std::rc::Rc;

/// This rank's own name for an object.
pub type Slot = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lifetime {
    Static,
    Automatic,
    Heap,
}

/// A pointer this far before a heap block, as in `v = malloc(n) - 1`, still means that block.
const HEAP_LEAD: usize = 8;
/// Bytes to leave unused after each heap block, so that a pointer one past its end means no other block.
pub const HEAP_PADDING: usize = HEAP_LEAD + 1;
/// How many of the newest heap blocks can be freed without ever entering the table.
const NURSERY: usize = 16;

#[derive(Clone)]
pub struct Object {
    pub start: usize,
    pub size: i64,
    /// Tells it from all other objects that this rank has known.
    pub birth: i64,
    lifetime: Lifetime,
    pub directory: Rc<Directory>,
    /// The directory's fingerprint.
    pub state: i64,
    /// Its key in `Objects::distributed`.
    turn: u64,
    /// Whether a cached survey reached it through a table of pointers, or it is such a table.
    followed: bool,
    was_cleared: bool,
}

/// A byte of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub slot: Slot,
    pub offset: i64,
}

#[derive(Clone, Default)]
pub struct Objects {
    slots: Vec<Object>,
    vacant: Vec<Slot>,
    by_address: BTreeMap<usize, Slot>,
    /// Heap blocks that have not been entered in the table yet. Most never need to be.
    unfiled: Vec<(usize, usize)>,
    /// In the order in which they became distributed, which is the same on all ranks.
    distributed: BTreeMap<u64, Slot>,
    turns: u64,
    births: i64,
    /// Changes whenever a followed object ends.
    epoch: u64,
    replicated: Rc<Directory>,
}

impl std::ops::Index<Slot> for Objects {
    type Output = Object;

    fn index(&self, slot: Slot) -> &Object {
        &self.slots[slot]
    }
}

impl Objects {
    pub fn add_heap(&mut self, start: usize, size: usize) {
        self.unfiled.push((start, size));
    }

    /// Forgets the heap block at `start`. Returns its size and directory, if it was known.
    pub fn remove_heap(&mut self, start: usize) -> Option<(usize, Rc<Directory>)> {
        if let Some(age) = self.unfiled.iter().rev().take(NURSERY).position(|block| block.0 == start) {
            let (_, size) = self.unfiled.remove(self.unfiled.len() - 1 - age);
            return Some((size, self.replicated.clone()));
        }
        self.file_heap_blocks();
        let slot = *self.by_address.get(&start)?;
        Some((self[slot].size as usize, self.remove(slot)))
    }

    /// Adds a heap block whose bytes were moved from one with that directory.
    pub fn add_moved_heap(&mut self, start: usize, size: usize, mut directory: Rc<Directory>) {
        if !directory.is_distributed() {
            return self.add_heap(start, size);
        }
        Rc::make_mut(&mut directory).assign(Run { start: size as i64, end: i64::MAX }, Ranks::All);
        self.file_heap_blocks();
        let slot = self.replace(start, size, Lifetime::Heap);
        self.set_directory(slot, directory);
    }

    pub fn add_automatic(&mut self, start: usize, size: usize) {
        self.file_heap_blocks();
        if size > 0 {
            self.replace(start, size, Lifetime::Automatic);
        }
    }

    pub fn remove_automatic(&mut self, address: usize) {
        if let Some(slot) =
            self.overlapping(address, 1).filter(|&slot| self[slot].lifetime == Lifetime::Automatic)
        {
            self.remove(slot);
        }
    }

    /// Views of the same storage may differ in extent, as those of a COMMON block do. They merge.
    pub fn add_static(&mut self, mut start: usize, size: usize) {
        let mut end = start + size;
        let contains = |object: &Object| object.start <= start && end <= object.end();
        if size == 0 || self.overlapping(start, size).is_some_and(|slot| contains(&self[slot])) {
            return;
        }
        let mut views = Vec::new();
        while let Some(slot) = self.overlapping(start, end - start) {
            (start, end) = (start.min(self[slot].start), end.max(self[slot].end()));
            views.push((self[slot].start, self[slot].size, self.remove(slot)));
        }
        let mut merged = Directory::default();
        for (view, size, directory) in views {
            merged.absorb(&directory, (view - start) as i64, size);
        }
        let slot = self.replace(start, end - start, Lifetime::Static);
        self.set_directory(slot, Rc::new(merged));
    }

    /// Must come before `find`.
    pub fn file_heap_blocks(&mut self) {
        if self.unfiled.is_empty() {
            return;
        }
        let mut unfiled = std::mem::take(&mut self.unfiled);
        for (start, size) in unfiled.drain(..) {
            self.replace(start, size, Lifetime::Heap);
        }
        self.unfiled = unfiled;
    }

    pub fn find(&self, address: usize) -> Option<Place> {
        let mut nearest = self.by_address.range(..=address.saturating_add(HEAP_LEAD)).rev();
        let (_, &slot) =
            nearest.find(|&(&start, &slot)| start <= address || self[slot].lifetime == Lifetime::Heap)?;
        let offset = address.wrapping_sub(self[slot].start) as i64;
        let past_end = i64::from(self[slot].lifetime == Lifetime::Heap);
        (offset < self[slot].size + past_end).then_some(Place { slot, offset })
    }

    /// The size of the object that starts at `address`; 0 if none does.
    pub fn extent(&mut self, address: usize) -> i64 {
        self.file_heap_blocks();
        self.find(address).filter(|place| place.offset == 0).map_or(0, |place| self[place.slot].size)
    }

    /// The end of the object that lies right before `place`: a C pointer to `place` may mean either.
    pub fn end_before(&self, place: Place) -> Option<Place> {
        let object = &self[place.slot];
        if place.offset != 0 || object.lifetime == Lifetime::Heap {
            return None;
        }
        self.overlapping(object.start - 1, 1).map(|slot| Place { slot, offset: self[slot].size })
    }

    /// Whether every rank should zero these bytes by giving their pages back. That pays when it initialises
    /// a heap block; a block that is cleared again and again would have to fault its pages in each time.
    pub fn claim_for_clearing(&mut self, address: usize, bytes: i64) -> bool {
        self.file_heap_blocks();
        let Some(Place { slot, offset }) = self.find(address) else { return false };
        let object = &mut self.slots[slot];
        object.lifetime == Lifetime::Heap
            && (0..=object.size - bytes).contains(&offset)
            && !object.directory.is_distributed()
            && !std::mem::replace(&mut object.was_cleared, true)
    }

    pub fn any_distributed(&self) -> bool {
        !self.distributed.is_empty()
    }

    pub fn distributed(&self) -> impl Iterator<Item = Slot> {
        self.distributed.values().copied()
    }

    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    pub fn mark_followed(&mut self, slot: Slot) {
        self.slots[slot].followed = true;
    }

    pub fn set_directory(&mut self, slot: Slot, directory: Rc<Directory>) {
        let object = &mut self.slots[slot];
        let (was, is) = (object.directory.is_distributed(), directory.is_distributed());
        if is && !was {
            self.turns += 1;
            object.turn = self.turns;
            self.distributed.insert(object.turn, slot);
        } else if was && !is {
            self.distributed.remove(&object.turn);
        }
        object.state = directory.fingerprint();
        object.directory = if is { directory } else { self.replicated.clone() };
    }

    fn overlapping(&self, start: usize, size: usize) -> Option<Slot> {
        let (&found, &slot) = self.by_address.range(..start.saturating_add(size.max(1))).next_back()?;
        (found >= start || self[slot].end() > start).then_some(slot)
    }

    /// Objects in the way have ended unseen, for instance inside a library.
    fn replace(&mut self, start: usize, size: usize, lifetime: Lifetime) -> Slot {
        while let Some(stale) = self.overlapping(start, size) {
            self.remove(stale);
        }
        let directory = self.replicated.clone();
        self.births += 1;
        let object = Object {
            start,
            size: size as i64,
            birth: self.births,
            lifetime,
            directory,
            state: 0,
            turn: 0,
            followed: false,
            was_cleared: false,
        };
        let slot = self.vacant.pop().unwrap_or(self.slots.len());
        match self.slots.get_mut(slot) {
            Some(vacant) => *vacant = object,
            None => self.slots.push(object),
        }
        self.by_address.insert(start, slot);
        slot
    }

    fn remove(&mut self, slot: Slot) -> Rc<Directory> {
        let directory = self[slot].directory.clone();
        self.set_directory(slot, self.replicated.clone());
        self.epoch += u64::from(self[slot].followed);
        self.by_address.remove(&self.slots[slot].start);
        self.vacant.push(slot);
        directory
    }
}

impl Object {
    fn end(&self) -> usize {
        self.start + self.size as usize
    }

    pub fn whole(&self) -> Run {
        Run { start: 0, end: self.size }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn distribute(objects: &mut Objects, address: usize, run: Run) {
        objects.file_heap_blocks();
        let mut directory = Directory::default();
        directory.assign(run, Ranks::One(1));
        objects.set_directory(objects.find(address).unwrap().slot, Rc::new(directory));
    }

    fn holders(objects: &Objects, address: usize) -> Ranks {
        let place = objects.find(address).unwrap();
        objects[place.slot].directory.at(place.offset).0.clone()
    }

    #[test]
    fn only_heap_blocks_claim_the_addresses_beside_them() {
        let mut objects = Objects::default();
        objects.add_static(100, 4);
        objects.add_static(104, 16);
        objects.add_heap(1000, 40);
        objects.file_heap_blocks();
        let offset = |address| objects.find(address).map(|place| place.offset);
        assert_eq!([99, 100, 103, 104, 120].map(offset), [None, Some(0), Some(3), Some(0), None]);
        assert_eq!([991, 992, 1040, 1041].map(offset), [None, Some(-8), Some(40), None]);
        assert_eq!(objects.end_before(objects.find(104).unwrap()).map(|place| place.offset), Some(4));
    }

    #[test]
    fn a_wider_view_of_static_storage_keeps_its_directory() {
        let mut objects = Objects::default();
        objects.add_static(100, 50);
        distribute(&mut objects, 100, Run { start: 10, end: 20 });
        objects.add_static(80, 200);
        assert_eq!(
            [109, 110, 119, 120].map(|at| holders(&objects, at) == Ranks::All),
            [true, false, false, true]
        );
    }

    #[test]
    fn a_moved_block_keeps_the_directory_of_the_bytes_that_remain() {
        let mut objects = Objects::default();
        objects.add_heap(1000, 100);
        distribute(&mut objects, 1000, Run { start: 50, end: 100 });
        let (_, directory) = objects.remove_heap(1000).unwrap();
        objects.add_moved_heap(2000, 60, directory);
        assert_eq!(holders(&objects, 2059), Ranks::One(1));
        let (_, directory) = objects.remove_heap(2000).unwrap();
        objects.add_moved_heap(3000, 50, directory);
        assert!(!objects.any_distributed());
    }
}
