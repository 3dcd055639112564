//! Lays the planes of arrays and the iterations of loops on cells, so that loops write their own planes.

use super::forms::{Form, Lie};
use super::obstacles::Subject;
use super::regions::{Region, Runner, Use};
use itertools::Itertools;
use pcc_dialects::ir::Table;

/// Where plane 0 of each family, and index 0 of each region, lies.
pub struct Alignment(Table<Subject, Position>);

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Position {
    /// Counted from 1. A loop that follows no array has blocks 0.
    pub blocks: u32,
    pub cell: i64,
}

impl Alignment {
    pub fn of_region(&self, number: usize) -> Position {
        self.0.get(&Subject::Region(number)).copied().unwrap_or_default()
    }

    pub fn of_array(&self, used: &Use) -> Position {
        self.0[&Subject::Family(used.families[0])]
    }

    /// The cells from an iteration to the first and the last plane that it uses, if they are constant.
    pub fn reach(&self, region: usize, used: &Use, form: &Form) -> Option<[i64; 2]> {
        let distance = self.of_array(used).cell - self.of_region(region).cell;
        Some(form.offsets?.map(|offset| offset + distance))
    }

    /// Whether each iteration uses only the plane at its own cell.
    pub fn is_own(&self, region: usize, used: &Use, form: &Form) -> bool {
        form.is_inside && self.reach(region, used, form) == Some([0, 0])
    }
}

/// Sets of subjects, each of which knows how many cells above its parent it lies.
#[derive(Default)]
struct Forest(Table<Subject, (usize, i64)>);

impl Forest {
    /// The root of a subject's set, and its distance from there.
    fn find(&mut self, subject: Subject) -> (usize, i64) {
        let own = self.0.get_index_of(&subject).unwrap_or(self.0.len());
        self.0.entry(subject).or_insert((own, 0));
        let (mut root, mut distance) = (own, 0);
        while self.0[root].0 != root {
            (root, distance) = (self.0[root].0, distance + self.0[root].1);
        }
        self.0[own] = (root, distance);
        (root, distance)
    }

    /// Puts one subject so many cells above another, unless they are in one set already.
    fn place(&mut self, one: Subject, above: i64, other: Subject) {
        let [(root, distance), (other_root, other_distance)] = [one, other].map(|it| self.find(it));
        let gap = above + other_distance - distance;
        if root > other_root {
            self.0[root] = (other_root, gap);
        } else if root < other_root {
            self.0[other_root] = (root, -gap);
        }
    }
}

pub fn align(regions: &[Region], forms: &[Vec<Form>]) -> Alignment {
    let mut forest = Forest::default();
    let uses = regions.iter().zip(forms).enumerate().flat_map(|(number, (region, forms))| {
        region.uses.iter().zip(forms).map(move |(used, form)| (number, used, form))
    });
    // One transfer may serve several families, so they lie alike.
    for (_, used, _) in uses.clone() {
        used.families
            .iter()
            .for_each(|it| forest.place(Subject::Family(*it), 0, Subject::Family(used.families[0])));
    }
    // Writes have the first say, and then the reads that lie closest to what their loops write.
    let middle = |form: &Form| form.offsets.map(|[first, last]| first + (last - first) / 2);
    let remoteness = |number: usize, form: &Form| {
        let written = regions[number].uses.iter().position(Use::writes);
        let own = written.and_then(|at| middle(&forms[number][at])).unwrap_or(0);
        form.offsets.map_or(u64::MAX, |[first, last]| first.abs_diff(own).max(last.abs_diff(own)))
    };
    let along = uses.filter(|(.., form)| form.lie == Lie::Along);
    let order = |&(number, used, form): &(usize, &Use, &Form)| {
        (form.offsets.is_none(), !used.writes(), remoteness(number, form))
    };
    for (number, used, form) in along.sorted_by_key(order) {
        forest.place(Subject::Region(number), middle(form).unwrap_or(0), Subject::Family(used.families[0]));
    }
    // The first loop of each set has its indices for cells.
    let is_loop = |it: &Subject| matches!(it, Subject::Region(number) if matches!(regions[*number].runner, Runner::Blocks(..)));
    let subjects = forest.0.keys().copied().sorted_by_key(|it| !is_loop(it)).collect_vec();
    let mut sets: Table<usize, i64> = Table::default();
    let position = |subject| {
        let (root, distance) = forest.find(subject);
        let set = sets.entry(root);
        (subject, Position { blocks: set.index() as u32 + 1, cell: distance - *set.or_insert(distance) })
    };
    Alignment(subjects.into_iter().map(position).collect())
}
