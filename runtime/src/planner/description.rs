//! What the program says about one region before it runs it.

use super::axis::{self, Axis, AxisKind, Block};
use super::digest::Digest;
use super::objects::{Objects, Place};
use super::ranks::Ranks;
use super::work::Work;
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
}

#[derive(Debug)]
pub struct Section {
    pub group: usize,
    pub access: Access,
    /// The size of an element; `None` for the whole object.
    pub element: Option<i64>,
    axes: Range<usize>,
}

/// Its buffers are reused from region to region.
#[derive(Debug)]
pub struct Description {
    pub iterations: Block,
    pub work: Work,
    pub(super) is_even: bool,
    /// The template, and the cell of iteration 0.
    pub template: Option<(i64, i64)>,
    pub in_order: bool,
    /// Every rank fetches all that the whole loop touches.
    pub broadcasts: bool,
    /// A condition of the loop's verdict failed, so it may touch anything.
    pub refuted: bool,
    /// The families that it may read anywhere.
    pub families: Vec<i64>,
    pub(super) groups: Vec<Group>,
    pub(super) sections: Vec<Section>,
    axes: Vec<Axis>,
}

impl Default for Description {
    fn default() -> Self {
        Self {
            iterations: Block::ONCE,
            work: Work::Unknown,
            is_even: true,
            template: None,
            in_order: false,
            broadcasts: false,
            refuted: false,
            families: Vec::new(),
            groups: Vec::new(),
            sections: Vec::new(),
            axes: Vec::new(),
        }
    }
}

impl Description {
    pub fn restart(&mut self, iterations: Block, work: Work) {
        (self.iterations, self.work, self.is_even) = (iterations, work, true);
        (self.template, self.in_order, self.broadcasts, self.refuted) = (None, false, false, false);
        self.families.clear();
        self.groups.clear();
        self.sections.clear();
        self.axes.clear();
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

    pub fn add_section(&mut self, access: Access, element: Option<i64>, axes: &[Axis]) {
        // Rows may coincide, which no analysis of subscripts can rule out.
        self.last_group().unproved |= follows(axes);
        let start = self.axes.len();
        self.axes.extend_from_slice(axes);
        self.sections.push(Section {
            group: self.groups.len() - 1,
            access,
            element,
            axes: start..self.axes.len(),
        });
    }

    pub(super) fn axes(&self, section: &Section) -> &[Axis] {
        &self.axes[section.axes.clone()]
    }

    /// Stands for the iterations and all that they touch, up to the contents of pointer tables.
    pub(super) fn digest(&self, objects: &Objects) -> Digest {
        let Block { first, step, trips } = self.iterations;
        let mut digest = Digest::default().with([first, step, trips, self.groups.len() as i64]);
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
            let flags =
                i64::from(group.may_stray) | i64::from(group.unproved) << 1 | i64::from(group.exact) << 2;
            digest = digest.with([group.family, flags]);
        }
        for section in &self.sections {
            let shape = section.group << 16 | section.axes.len() << 2 | section.access as usize;
            digest = digest.with([shape as i64, section.element.unwrap_or(i64::MIN)]);
            for axis in self.axes(section) {
                digest = digest.with([
                    axis.stride,
                    axis.a,
                    axis.lo,
                    axis.b,
                    axis.hi,
                    axis.by << 2 | axis.kind as i64,
                ]);
            }
        }
        digest
    }

    /// A quick and cautious test that the holders of all that the region touches are `enough`.
    pub(super) fn is_plainly_held(&self, objects: &Objects, enough: impl Fn(&Ranks) -> bool) -> bool {
        let is_held = |section: &Section| {
            let (group, axes) = (&self.groups[section.group], self.axes(section));
            let (place, before) = match group.target {
                Target::Null => return true,
                _ if follows(axes) => return false,
                Target::Unknown => return !group.may_stray,
                Target::Known(place, before) => (place, before),
            };
            let object = &objects[place.slot];
            let (start, end) = match section.element.map(|element| axis::hull(element, axes, self.iterations))
            {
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
