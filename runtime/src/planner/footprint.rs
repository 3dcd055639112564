//! The bytes that a block of iterations touches, object by object.

use super::axis::{self, Axis, AxisKind, Block};
use super::description::{Access, Description, Group, Section, Target};
use super::digest::{Digest, Map};
use super::lattice::{Lattice, Run};
use super::nest::Tile;
use super::objects::{Objects, Place, Slot};

const POINTER: usize = size_of::<usize>();

/// The program's memory, as far as the planner reads it: tables of pointers in known objects.
pub trait Memory {
    fn pointer(&self, address: usize) -> usize;

    fn still_holds(&self, address: usize, pointers: &[usize]) -> bool {
        pointers.iter().enumerate().all(|(at, &pointer)| self.pointer(address + at * POINTER) == pointer)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Touch {
    pub slot: Slot,
    /// `None` for a read that no section describes, such as one through a family.
    pub group: Option<usize>,
    pub access: Access,
    pub lattice: Lattice,
    /// The lattice covers no more than the section.
    pub tight: bool,
    /// Stands for the entries of tables that lead to it, on this rank.
    pub row: i64,
}

impl Touch {
    /// Whether the stretches of memory that the two span overlap.
    pub fn lies_among(&self, other: &Self) -> bool {
        let (own, theirs) = (self.lattice.hull(), other.lattice.hull());
        self.slot == other.slot && own.start < theirs.end && theirs.start < own.end
    }

    pub fn read(slot: Slot, run: Run) -> Self {
        Self { slot, group: None, access: Access::Reads, lattice: run.into(), tight: false, row: 0 }
    }
}

pub fn writes(touches: &[Touch]) -> impl Iterator<Item = &Touch> {
    touches.iter().filter(|touch| touch.access != Access::Reads)
}

/// What a whole region touches. It holds as long as the description and the pointer tables are the same.
pub struct Survey {
    pub touches: Vec<Touch>,
    /// The objects touched, in order of first appearance, which is the same on all ranks.
    pub slots: Vec<Slot>,
    /// For each group, whether the ranks might disagree on its objects. Such a group has no touches.
    pub unsettled: Vec<bool>,
    pub writes_unknown_storage: bool,
    /// The groups that are left to an inspector. Each lies in one object, which the region does not write.
    pub named: Vec<(usize, Place)>,
    /// The description's digest, extended by where the tables lead.
    pub digest: Digest,
    /// The pointers that were loaded, by the address of each stretch of them.
    tables: Vec<(usize, Vec<usize>)>,
    epoch: u64,
}

impl Survey {
    pub fn new(
        description: &Description,
        digest: Digest,
        objects: &mut Objects,
        memory: &dyn Memory,
    ) -> Self {
        let mut tracer = Tracer::new(description, objects, memory);
        let axes = description.axes_in(&description.whole());
        description
            .sections
            .iter()
            .for_each(|section| tracer.trace(section, &axes, description.iterations()));
        let Tracer { mut touches, unsettled, mut writes_unknown_storage, mut loads, .. } = tracer;

        touches.retain(|touch| touch.group.is_none_or(|group| !unsettled[group]));
        let writes_unsettled =
            |section: &Section| section.access != Access::Reads && unsettled[section.group];
        writes_unknown_storage |= description.sections.iter().any(writes_unsettled);
        touches.shrink_to_fit();
        let mut seen = Map::default();
        let slots: Vec<_> =
            touches.iter().map(|touch| touch.slot).filter(|&s| seen.insert(s, ()).is_none()).collect();

        let is_only_read = |place: &Place| writes(&touches).all(|write| write.slot != place.slot);
        let place_of = |(number, group): (usize, &Group)| match group.target {
            Target::Known(place, None) if group.named && !unsettled[number] && is_only_read(&place) => {
                Some((number, place))
            }
            _ => None,
        };
        let named = description.groups.iter().enumerate().filter_map(place_of).collect();

        let mut digest = digest;
        for load in &loads {
            objects.mark_followed(load.table);
            digest.add(-1);
            if let Target::Known(place, before) = load.target {
                for Place { slot, offset } in [place].into_iter().chain(before) {
                    objects.mark_followed(slot);
                    digest = digest.with([slot as i64, offset, objects[slot].size]);
                }
            }
        }
        digest = digest.with(unsettled.iter().map(|&unsettled| unsettled.into()));

        loads.sort_unstable_by_key(|load| load.address);
        loads.dedup_by_key(|load| load.address);
        let stretches = loads.chunk_by(|a, b| a.address + POINTER == b.address);
        let tables =
            stretches.map(|loads| (loads[0].address, loads.iter().map(|l| l.pointer).collect())).collect();
        Self {
            touches,
            slots,
            unsettled,
            writes_unknown_storage,
            named,
            digest,
            tables,
            epoch: objects.epoch(),
        }
    }

    pub fn is_current(&self, objects: &Objects, memory: &dyn Memory) -> bool {
        // An unknown row may have become known without any sign in the table.
        self.tables.is_empty()
            || self.epoch == objects.epoch()
                && !self.unsettled.contains(&true)
                && self.tables.iter().all(|(address, pointers)| memory.still_holds(*address, pointers))
    }

    pub fn bytes(&self) -> usize {
        2 * (size_of::<Self>() + size_of_val(&*self.touches))
    }

    /// What a part of the region's iterations touches in the `wanted` ways, but for the named groups.
    pub fn part(
        &self,
        description: &Description,
        tile: &Tile,
        wanted: &[Access],
        objects: &Objects,
        memory: &dyn Memory,
    ) -> Vec<Touch> {
        let mut tracer = Tracer::new(description, objects, memory);
        let is_left_out =
            |group| self.unsettled[group] || self.named.iter().any(|(named, _)| *named == group);
        let shared = |section: &&Section| !is_left_out(section.group) && wanted.contains(&section.access);
        let axes = description.axes_in(tile);
        description
            .sections
            .iter()
            .filter(shared)
            .for_each(|section| tracer.trace(section, &axes, tile.0[0]));
        tracer.touches
    }
}

/// One pointer, loaded from a table.
struct Load {
    table: Slot,
    address: usize,
    pointer: usize,
    target: Target,
}

struct Tracer<'a> {
    description: &'a Description,
    objects: &'a Objects,
    memory: &'a dyn Memory,
    touches: Vec<Touch>,
    unsettled: Vec<bool>,
    writes_unknown_storage: bool,
    loads: Vec<Load>,
    /// The addresses of the pointers that are being followed.
    path: Digest,
    /// Room for the lattices of one section.
    spare: Vec<Lattice>,
}

impl<'a> Tracer<'a> {
    fn new(description: &'a Description, objects: &'a Objects, memory: &'a dyn Memory) -> Self {
        let unsettled = vec![false; description.groups.len()];
        let (touches, loads) = (Vec::with_capacity(description.sections.len()), Vec::new());
        Self {
            description,
            objects,
            memory,
            touches,
            unsettled,
            writes_unknown_storage: false,
            loads,
            path: Digest::default(),
            spare: Vec::new(),
        }
    }

    fn trace(&mut self, section: &Section, all_axes: &[Axis], block: Block) {
        let target = self.description.groups[section.group].target;
        match (section.element, target) {
            (Some(element), _) => {
                self.descend(section, element, target, &all_axes[section.axes.clone()], block, true)
            }
            (None, Target::Null) => {}
            (None, Target::Unknown) => self.meet_unknown(section, false),
            (None, Target::Known(place, before)) => {
                for Place { slot, .. } in [place].into_iter().chain(before) {
                    self.touch(section, slot, self.objects[slot].whole().into(), false);
                }
            }
        }
    }

    /// Applies `axes` to `target`, through as many tables as they follow.
    fn descend(
        &mut self,
        section: &Section,
        element: i64,
        target: Target,
        axes: &[Axis],
        block: Block,
        tight: bool,
    ) {
        let (head, rows) = match axes.iter().position(|axis| axis.kind == AxisKind::Follow) {
            Some(follow) => (&axes[..follow], Some(&axes[follow + 1..])),
            None => (axes, None),
        };
        if matches!(target, Target::Null) {
            return;
        }
        if block.trips > 1
            && head.iter().any(Axis::moves)
            && rows.is_some_and(|rows| rows.iter().any(Axis::moves))
        {
            return block
                .singles()
                .for_each(|single| self.descend(section, element, target, axes, single, tight));
        }
        let mut lattices = std::mem::take(&mut self.spare);
        let tight =
            axis::cover(if rows.is_some() { POINTER as i64 } else { element }, head, block, &mut lattices)
                && tight;
        if lattices.is_empty() {
            return;
        }
        let Target::Known(place, before) = target else { return self.meet_unknown(section, rows.is_some()) };
        let mut lands = false;
        for Place { slot, offset } in [place].into_iter().chain(before) {
            for lattice in lattices.iter().map(|lattice| lattice.shifted(offset)) {
                let hull = lattice.hull();
                if hull.end <= 0 || hull.start >= self.objects[slot].size {
                    continue;
                }
                lands = true;
                match rows {
                    None => self.touch(section, slot, lattice, tight),
                    Some(rows) => {
                        let outer = self.path;
                        for (entry, row) in self.load(section, slot, &lattice) {
                            self.path = outer.with([entry as i64]);
                            self.descend(section, element, row, rows, block, tight);
                        }
                        self.path = outer;
                    }
                }
            }
        }
        // A stray pointer falls into some other object on one rank and into none on the next.
        self.unsettled[section.group] |= !lands && self.description.groups[section.group].may_stray;
        lattices.clear();
        self.spare = lattices;
    }

    fn load(&mut self, section: &Section, table: Slot, entries: &Lattice) -> Vec<(usize, Target)> {
        let object = &self.objects[table];
        let may_stray = self.description.groups[section.group].may_stray;
        let offsets = entries
            .runs(object.whole())
            .flat_map(|run| (run.start..=run.end - POINTER as i64).step_by(POINTER));
        let load = |offset| {
            let address = object.start + offset as usize;
            let pointer = self.memory.pointer(address);
            let target = Target::of(pointer, may_stray, self.objects);
            self.loads.push(Load { table, address, pointer, target });
            (address, target)
        };
        offsets.map(load).collect()
    }

    fn meet_unknown(&mut self, section: &Section, is_table: bool) {
        let group = &self.description.groups[section.group];
        let is_row = matches!(group.target, Target::Known(..));
        self.unsettled[section.group] |= is_table || is_row || group.may_stray;
        self.writes_unknown_storage |= section.access != Access::Reads;
    }

    fn touch(&mut self, section: &Section, slot: Slot, lattice: Lattice, tight: bool) {
        let access =
            if section.access == Access::Overwrites && !tight { Access::Writes } else { section.access };
        self.touches.push(Touch {
            slot,
            group: Some(section.group),
            access,
            lattice,
            tight,
            row: self.path.word(),
        });
    }
}
