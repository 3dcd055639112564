//! What the program says about one region before it runs it.

use super::axis::{self, Axis, AxisKind, Block};
use super::digest::Digest;
use super::nest::{LEVELS, Level, Tile, Tiling};
use super::objects::{Objects, Place};
use super::ranks::Ranks;
use super::work::Work;
use pcc_cost::Share;
use std::borrow::Cow;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum Access {
    Reads,
    Writes,
    Overwrites,
    Leaves,
}

/// Where a pointer leads.
#[derive(Clone, Copy, Debug)]
pub enum Target {
    Null,
    Unknown,
    /// Into an object, and perhaps also one past the end of the object before it.
    Known(Place, Option<Place>),
}

impl Target {
    pub fn of(address: usize, may_stray: bool, objects: &Objects) -> Self {
        if address == 0 {
            return Self::Null;
        }
        let known = |place| Self::Known(place, may_stray.then(|| objects.end_before(place)).flatten());
        objects.find(address).map_or(Self::Unknown, known)
    }
}

/// The sections that are reached from one address.
#[derive(Debug)]
pub struct Group {
    address: usize,
    pub(super) target: Target,
    pub family: i64,
    /// The address may lie outside its object, as C allows at the end and programs do at the start.
    pub may_stray: bool,
    /// Its writes must be checked against its own reads.
    pub unproved: bool,
    /// Pointers lie between its elements.
    pub exact: bool,
    /// An inspector can name the elements that a block reads.
    pub named: bool,
}

#[derive(Debug)]
pub struct Section {
    pub group: usize,
    pub access: Access,
    /// The size of an element; `None` for the whole object.
    pub element: Option<i64>,
    /// Its place among the axes of all sections.
    pub(super) axes: Range<usize>,
}

/// An axis that narrows with an inner loop, whose index has the factor `slope` in it.
#[derive(Debug)]
struct Track {
    axis: usize,
    level: usize,
    slope: i64,
}

/// Its buffers are reused from region to region.
#[derive(Debug)]
pub struct Description {
    levels: [Level; LEVELS],
    depth: usize,
    pub tiling: Tiling,
    /// The inside of a block may run while its halos travel.
    pub overlaps: bool,
    pub work: Work,
    pub(super) is_even: bool,
    pub in_order: bool,
    /// Every rank fetches all that the whole loop touches.
    pub broadcasts: bool,
    /// The ranks take the iterations in turn, and all get what each writes.
    pub is_dealt: bool,
    /// Every rank will need all that it writes.
    pub is_gathered: bool,
    /// Each array travels in a message of its own. It stays so for later regions.
    pub is_unpacked: bool,
    /// A condition of the loop's verdict failed, so it may touch anything.
    pub refuted: bool,
    /// The families that it may read anywhere.
    pub families: Vec<i64>,
    /// Stands for the values and addresses that its inspector starts from.
    pub inputs: Digest,
    pub(super) groups: Vec<Group>,
    pub(super) sections: Vec<Section>,
    axes: Vec<Axis>,
    tracks: Vec<Track>,
}

impl Default for Description {
    fn default() -> Self {
        Self {
            levels: [Level::of(Block::ONCE); LEVELS],
            depth: 1,
            tiling: Tiling::Single,
            overlaps: false,
            work: Work::Unknown,
            is_even: true,
            in_order: false,
            broadcasts: false,
            is_dealt: false,
            is_gathered: false,
            is_unpacked: false,
            refuted: false,
            families: Vec::new(),
            inputs: Digest::default(),
            groups: Vec::new(),
            sections: Vec::new(),
            axes: Vec::new(),
            tracks: Vec::new(),
        }
    }
}

impl Description {
    pub fn restart(&mut self, iterations: Block, work: Work) {
        (self.levels[0], self.depth) = (Level { share: Share::IfCheaper, ..Level::of(iterations) }, 1);
        (self.work, self.is_even, self.tiling) = (work, true, Tiling::Single);
        (self.overlaps, self.in_order, self.broadcasts, self.refuted) = (false, false, false, false);
        (self.is_dealt, self.is_gathered) = (false, false);
        self.inputs = Digest::default();
        self.tracks.clear();
        self.families.clear();
        self.groups.clear();
        self.sections.clear();
        self.axes.clear();
    }

    /// Adds the next loop of the nest.
    pub fn add_level(&mut self, iterations: Block) {
        self.levels[self.depth] = Level::of(iterations);
        self.depth += 1;
    }

    pub fn last_level(&mut self) -> &mut Level {
        &mut self.levels[self.depth - 1]
    }

    /// The loops that can be divided. An inner loop without trips is left whole, and so are those inside it.
    pub fn levels(&self) -> &[Level] {
        let inner = self.levels[1..self.depth].iter().take_while(|level| level.iterations.trips > 0);
        &self.levels[..=inner.count()]
    }

    pub fn iterations(&self) -> Block {
        self.levels[0].iterations
    }

    pub fn whole(&self) -> Tile {
        (0..).zip(self.levels()).fold(Tile::ONCE, |tile, (at, level)| tile.with(at, level.iterations))
    }

    pub fn set_last_work(&mut self, operations: i64) {
        if let Work::Linear { last, .. } = &mut self.work {
            (*last, self.is_even) = (operations.max(0), false);
        }
    }

    pub fn add_group(&mut self, address: usize, family: i64, may_stray: bool) {
        self.groups.push(Group {
            address,
            target: Target::Null,
            family,
            may_stray,
            unproved: false,
            exact: false,
            named: false,
        });
    }

    /// Finds the groups' objects. It waits for the whole description, which may register storage as it goes.
    pub(super) fn resolve(&mut self, objects: &Objects) {
        for group in &mut self.groups {
            group.target = Target::of(group.address, group.may_stray, objects);
        }
    }

    pub fn last_group(&mut self) -> &mut Group {
        self.groups.last_mut().expect("pcc_array comes before the calls that describe it")
    }

    pub fn trust_groups(&mut self) {
        self.groups.iter_mut().for_each(|group| group.unproved = false);
    }

    pub fn add_section(&mut self, access: Access, element: Option<i64>, axes: &[Axis]) {
        // Rows may coincide, which no analysis of subscripts can rule out.
        self.last_group().unproved |= follows(axes);
        let start = self.axes.len();
        self.axes.extend_from_slice(axes);
        for (at, axis) in (start..).zip(axes).filter(|(_, axis)| axis.kind == AxisKind::Tracking) {
            self.tracks.push(Track { axis: at, level: axis.by as usize, slope: axis.a });
            self.axes[at] = Axis::moving(axis.stride, 0, axis.lo, 0, axis.hi);
        }
        self.sections.push(Section {
            group: self.groups.len() - 1,
            access,
            element,
            axes: start..self.axes.len(),
        });
    }

    /// The axes of all sections, as they are for one tile.
    pub(super) fn axes_in(&self, tile: &Tile) -> Cow<'_, [Axis]> {
        let (mut axes, whole) = (Cow::from(&self.axes), self.whole());
        let margins: [_; LEVELS] = std::array::from_fn(|level| tile.margins(&whole, level));
        for track in self.tracks.iter().filter(|it| tile.0.get(it.level) != whole.0.get(it.level)) {
            let advance = track.slope.saturating_mul(whole.0[track.level].step);
            let [before, after] = margins[track.level].map(|it| it.saturating_mul(advance.abs()));
            let axis = &mut axes.to_mut()[track.axis];
            axis.lo = axis.lo.saturating_add(if advance > 0 { before } else { after });
            axis.hi = axis.hi.saturating_sub(if advance > 0 { after } else { before });
        }
        axes
    }

    /// Stands for the iterations and all that they touch, up to the contents of pointer tables.
    pub(super) fn digest(&self, objects: &Objects) -> Digest {
        self.placed(self.shape(), objects)
    }

    /// Extends the shape by where the groups lie, which each rank names in its own way.
    pub(super) fn placed(&self, shape: Digest, objects: &Objects) -> Digest {
        let mut digest = shape.with([self.groups.len() as i64]);
        let locate = |place: Place| [place.slot as i64, place.offset, objects[place.slot].size];
        for group in &self.groups {
            digest = match group.target {
                Target::Null => digest.with([-1]),
                Target::Unknown => digest.with([-2]),
                Target::Known(place, None) => digest.with(locate(place)),
                Target::Known(place, Some(before)) => {
                    digest.with([-3]).with(locate(place)).with(locate(before))
                }
            };
            let flags = [group.may_stray, group.unproved, group.exact, group.named];
            let flags = flags.into_iter().fold(0, |all, flag| all << 1 | i64::from(flag));
            digest = digest.with([group.family, flags]);
        }
        digest
    }

    /// Stands for the iterations and the sections, and is the same on all ranks.
    pub(super) fn shape(&self) -> Digest {
        let mut digest = Digest::default().with([(self.tracks.len() * LEVELS + self.depth) as i64]);
        for Level { iterations: Block { first, step, trips }, .. } in &self.levels[..self.depth] {
            digest = digest.with([*first, *step, *trips]);
        }
        for Track { axis, level, slope } in &self.tracks {
            digest = digest.with([(axis << 8 | level) as i64, *slope]);
        }
        for section in &self.sections {
            let shape = section.group << 16 | section.axes.len() << 2 | section.access as usize;
            digest = digest.with([shape as i64, section.element.unwrap_or(i64::MIN)]);
            for axis in &self.axes[section.axes.clone()] {
                digest = digest.with([
                    axis.stride,
                    axis.a,
                    axis.lo,
                    axis.b,
                    axis.hi,
                    axis.by << 3 | axis.kind as i64,
                ]);
            }
        }
        digest
    }

    /// A quick and cautious test that the holders of all that the region touches are `enough`.
    pub(super) fn is_plainly_held(&self, objects: &Objects, enough: impl Fn(&Ranks) -> bool) -> bool {
        let is_held = |section: &Section| {
            let (group, axes) = (&self.groups[section.group], &self.axes[section.axes.clone()]);
            let (place, before) = match group.target {
                Target::Null => return true,
                _ if follows(axes) => return false,
                Target::Unknown => return !group.may_stray,
                Target::Known(place, before) => (place, before),
            };
            let object = &objects[place.slot];
            let (start, end) =
                match section.element.map(|element| axis::hull(element, axes, self.iterations())) {
                    Some(Some(hull)) => (hull.start + place.offset, hull.end + place.offset),
                    Some(None) => return true,
                    None => (-i64::from(before.is_some()), object.size),
                };
            let (holders, change) = object.directory.at(start.max(0));
            let strays = group.may_stray && (start < 0 || end > object.size);
            !strays && enough(holders) && change >= end.min(object.size)
        };
        !self.refuted && self.families.is_empty() && self.sections.iter().all(is_held)
    }
}

fn follows(axes: &[Axis]) -> bool {
    axes.iter().any(|axis| axis.kind == AxisKind::Follow)
}
