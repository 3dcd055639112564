//! Gives each shared array one distribution, and fits each nest to the arrays that it uses.
//!
//! Nests choose in turn, the heaviest first. A nest follows an array that is already distributed. If it has none,
//! it shares the loop that `unify-distribution` chose, and the next one too where the cost model says that a
//! grid of processors moves less data. Each dimension that a shared loop walks along is then cut.

use super::nests::{Attributes, Nest};
use super::references::{Reference, slope, tidy};
use crate::analysis::Analysis;
use crate::analysis::control::constant;
use crate::analysis::points_to::{ObjectId, Objects};
use crate::make;
use crate::renaming::at;
use itertools::Itertools;
use pcc_cost::{Cost, Machine};
use pcc_dialects::ir::*;

/// The trips of a loop whose bounds are not known, and the runs of a cyclic distribution whose size is not.
const UNKNOWN_TRIPS: i64 = 1000;
const RUN_LENGTH: u64 = 16;

#[derive(Clone, PartialEq)]
pub struct Distribution {
    pub dims: Vec<Spread>,
    /// Arrays of one class are aligned: loops walk their cut dimensions together.
    pub class: usize,
}

#[derive(Default)]
pub struct Layouts(Table<ObjectId, Distribution>);

impl Layouts {
    pub fn objects(&self) -> impl Iterator<Item = ObjectId> {
        self.0.keys().copied()
    }

    /// The distribution of some storage, if it is seen with the rank that it was distributed with.
    pub fn of(&self, storage: &Objects, rank: usize) -> Option<&Distribution> {
        storage.iter().find_map(|it| self.0.get(&it)).filter(|it| it.dims.len() == rank)
    }

    fn of_reference(&self, an: &Analysis, reference: &Reference) -> Option<&Distribution> {
        self.of(&an.points_to.place(reference.array), reference.subscripts.len())
    }

    fn set(&mut self, storage: &Objects, distribution: &Distribution) {
        storage.iter().for_each(|it| _ = self.0.entry(it).or_insert_with(|| distribution.clone()));
    }

    /// The levels that walk along the cut dimensions of a reference's array.
    fn levels_of(&self, an: &Analysis, reference: &Reference, levels: &[&For]) -> Vec<usize> {
        let dims = self.of_reference(an, reference).into_iter().flat_map(|it| &it.dims);
        dims.zip(reference.ties(levels))
            .filter(|(it, _)| **it != Spread::Whole)
            .filter_map(|(_, tie)| tie)
            .collect()
    }
}

pub fn merge<'p>(
    an: &Analysis<'p>,
    machine: &Machine,
    nests: &mut [Nest<'p>],
    attributes: &Attributes,
) -> Layouts {
    let mut layouts = Layouts::default();
    for Layout { array, dims, .. } in
        an.program.layouts().filter(|it| an.program.vars.contains_key(&it.array))
    {
        layouts.set(&an.storage_of(*array), &Distribution { dims: dims.clone(), class: layouts.0.len() });
    }
    // A nest on one plane says nothing about the dimension that it does not walk.
    for nest in nests.iter_mut().sorted_by_key(|it| is_on_plane(it)) {
        let levels = nest.array_form.as_ref().map_or(&nest.levels, |it| &it.levels).clone();
        let references = by_importance(Reference::all_in(nest.stmt));
        let mut followed = references.iter().map(|it| layouts.levels_of(an, it, &levels));
        let cut = match followed.find(|it| !it.is_empty()) {
            Some(cut) => cut,
            None if is_on_plane(nest) => vec![0],
            None if grid_pays(an, machine, &references, &levels) => vec![0, 1],
            None => vec![0],
        };
        distribute(an, nest, &references, (&levels, &cut), attributes, &mut layouts);
        nest.levels.truncate(cut.iter().max().map_or(1, |deepest| deepest + 1));
        let is_local = |it: &&Reference| !layouts.levels_of(an, it, &nest.levels).is_empty();
        let on_plane =
            || references.iter().find(|it| is_on_plane(nest) && layouts.of_reference(an, it).is_some());
        nest.on = references.iter().find(is_local).or_else(on_plane).map(|it| element(an, nest, it));
    }
    layouts
}

pub fn is_on_plane(nest: &Nest) -> bool {
    placement(nest).is_some_and(|it| it.order == Order::Owner)
}

fn placement<'p>(nest: &Nest<'p>) -> Option<&'p Placement> {
    nest.stmt.loop_facts()?.placement.as_ref()
}

/// The most accessed array comes first, and among equals one that is written. Within an array, the element
/// nearest to what the nest writes does.
fn by_importance(references: Vec<Reference>) -> Vec<Reference> {
    let mut accesses = Table::<&Place, (f64, bool)>::default();
    for reference in &references {
        let (count, writes) = accesses.entry(reference.array).or_default();
        (*count, *writes) =
            (*count + (UNKNOWN_TRIPS as f64).powi(reference.depth as i32), *writes || reference.writes);
    }
    let offsets = |it: &Reference| (0..it.subscripts.len()).rev().map(|dim| it.offset(dim)).collect_vec();
    let home = references.iter().find(|it| it.writes).map(offsets).unwrap_or_default();
    let distance = |it: &Reference| {
        let home = home.iter().chain(std::iter::repeat(&0));
        offsets(it).iter().zip(home).map(|(own, home)| own.abs_diff(*home)).sum::<u64>()
    };
    accesses.sort_by(|_, left, _, right| right.0.total_cmp(&left.0).then(right.1.cmp(&left.1)));
    references
        .into_iter()
        .sorted_by_key(|it| (accesses.get_index_of(it.array), !it.writes, distance(it)))
        .collect()
}

/// Distributes the arrays of a nest that have no distribution yet, along the levels that are `cut`.
fn distribute(
    an: &Analysis,
    nest: &Nest,
    references: &[Reference],
    (levels, cut): (&[&For], &[usize]),
    attributes: &Attributes,
    layouts: &mut Layouts,
) {
    let template = placement(nest).and_then(|it| an.program.templates.get(&it.template));
    let outermost = match template.and_then(|it| it.cutting.cyclic) {
        Some(0) => Spread::Cyclic(RUN_LENGTH),
        length => length.map_or(Spread::Block, |it| Spread::Cyclic(it.into())),
    };
    let ties = |it: &Reference| {
        it.ties(levels).into_iter().map(|tie| tie.filter(|it| cut.contains(it))).collect_vec()
    };
    for reference in references {
        let (storage, own_ties) = (an.points_to.place(reference.array), ties(reference));
        let is_constant = reference.array.variable().is_some_and(|var| an.program[var].flags.constant);
        let is_taken =
            storage.iter().any(|it| attributes.private.contains(&it) || layouts.0.contains_key(&it));
        if is_constant || is_taken || own_ties.iter().all(Option::is_none) {
            continue;
        }
        let aligned = references.iter().filter(|it| ties(it) == own_ties).find_map(|it| {
            let is_cut_there =
                |(spread, tie): (&Spread, &Option<usize>)| (*spread != Spread::Whole) == tie.is_some();
            layouts
                .of_reference(an, it)
                .filter(|known| known.dims.iter().zip(&own_ties).all(is_cut_there))
                .cloned()
        });
        let spread = |tie: &Option<usize>| {
            tie.map_or(Spread::Whole, |level| if level == 0 { outermost } else { Spread::Block })
        };
        let own = || Distribution { dims: own_ties.iter().map(spread).collect(), class: layouts.0.len() };
        layouts.set(&storage, &aligned.unwrap_or_else(own));
    }
}

/// Whether a processor receives its data sooner if the two outer levels are shared than if one is.
fn grid_pays(an: &Analysis, machine: &Machine, references: &[Reference], levels: &[&For]) -> bool {
    let trips = |counted: &For| {
        let known = constant(&counted.limit).zip(constant(&counted.first));
        Cost::from(known.map_or(UNKNOWN_TRIPS, |(last, first)| last.saturating_sub(first).clamp(1, 1 << 20)))
    };
    let mut patterns = Table::<_, Vec<&Reference>>::default();
    references.iter().for_each(|it| patterns.entry((it.array, it.ties(levels))).or_default().push(it));
    let receiving = |grid: [Cost; 2]| {
        let mut time = 0;
        for ((array, ties), same) in
            patterns.iter().filter(|((_, ties), _)| ties.iter().flatten().any(|it| *it < 2))
        {
            // A dimension that no level walks along is walked by a loop further in.
            let extent = |tie: &Option<usize>| match *tie {
                Some(level) => trips(levels[level]) / grid.get(level).unwrap_or(&1),
                None => UNKNOWN_TRIPS.into(),
            };
            let bytes = Cost::from(an.program.bytes_of(array.ty.element()).unwrap_or(8));
            let block = ties.iter().map(extent).fold(bytes, |size, it| (size * it.max(1)).min(1 << 50));
            for (level, ranks) in grid.into_iter().enumerate().filter(|(_, ranks)| *ranks > 1) {
                time += match ties.iter().position(|it| *it == Some(level)) {
                    None => (ranks - 1) * machine.message(block / ranks),
                    Some(dim) => {
                        let planes = same.iter().map(|it| it.offset(dim)).unique().count() as Cost - 1;
                        planes * machine.message(block / extent(&ties[dim]).max(1))
                    }
                };
            }
        }
        time
    };
    let ranks = Cost::from(machine.ranks).max(1);
    let columns = (1..=ranks.isqrt()).rfind(|it| ranks % it == 0).unwrap_or(1);
    levels.len() > 1 && receiving([ranks / columns, columns]) < receiving([ranks, 1])
}

/// A reference as an ON clause has it. What changes within an iteration gives way to its first value, or to
/// the dimension's lower bound.
fn element<'p>(an: &Analysis<'p>, nest: &Nest<'p>, reference: &Reference) -> Place {
    let touches = an.touches(nest.stmt);
    let is_known = |subscript: &Expr| {
        let rest =
            nest.levels.iter().fold(subscript.clone(), |rest, level| at(&rest, level.index, &Expr::int(0)));
        nest.levels.iter().all(|it| slope(subscript, it.index).is_some()) && an.is_steady(&rest, &touches)
    };
    let mut inner = vec![];
    if let Some(innermost) = nest.levels.last() {
        innermost
            .body
            .walk(&mut |stmt| inner.extend(if let StmtKind::For(it) = &stmt.kind { Some(it) } else { None }));
    }
    let subscripts = reference.subscripts.iter().enumerate().map(|(dim, subscript)| {
        let index = if let Subscript::At(index) = subscript { Some(index.clone()) } else { None };
        let first = index.map(|it| {
            tidy(&inner.iter().rfold(it, |index, counted| at(&index, counted.index, &counted.first)))
        });
        first
            .filter(|it| it.ty.is_integer() && is_known(it))
            .unwrap_or_else(|| make::lower_bound(reference.array, dim))
    });
    make::element(reference.array.clone(), subscripts.collect_vec())
}
