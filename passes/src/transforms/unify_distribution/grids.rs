//! Decides which nests offer their inner loops to a process grid, and which templates are dealt out cyclically.
//!
//! The shape of a grid depends on the sizes and the rank count, so it is left to the runtime. But one nest that
//! cannot follow a grid moves more data than all halos do, so a grid is offered only if nearly all work can.

use super::Settings;
use super::choices::Walk;
use super::search::{Choice, Chosen};
use super::templates::Layout;
use super::turns::turn_back;
use crate::analysis::points_to::ObjectId;
use itertools::Itertools;
use pcc_dialects::ir::*;

/// A grid saves a few planes in a thousand of what its nests touch.
const SAVED_BY_GRID: f64 = 0.002;
/// A nest that crosses every plane, if only along a face, brings in at least this part of an array's pages.
const PAGES_OF_FACE: f64 = 1.0 / 16.0;
/// Blocks leave about this part of the ranks' time idle over the calls of a loop that shrinks to nothing.
const IDLE_IN_TRIANGLE: f64 = 1.0 / 3.0;

/// A dimension of the arrays on a template, by how far it lies inside the one that is aligned.
type Side = (TemplateId, isize);

/// How one loop of a nest walks the array that the nest follows.
struct Step {
    index: VarId,
    side: Side,
    axis: (ObjectId, usize),
    offset: i64,
    /// What the array's layout says of that dimension.
    spread: Option<Spread>,
}

pub fn shape(settings: &Settings, chosen: &Chosen, layout: &mut Layout) {
    let steps = chosen.choices.iter().map(|choice| steps(choice, layout)).collect_vec();
    let users: Table<TemplateId, Vec<User>> = users(chosen, layout);
    let none = vec![];
    let users_of = |template| users.get(&template).unwrap_or(&none);
    for (id, template) in &mut layout.templates {
        template.cutting.halo = halo(users_of(*id), 0);
        template.cutting.forced |= settings.grid > Some(1);
        let fixed =
            users_of(*id).iter().find_map(|it| it.walk.spread(it.aligned).map(|spread| (spread, it.walk)));
        template.cutting.forced |=
            fixed.is_some_and(|(_, walk)| walk.layout.iter().filter(|it| **it != Spread::Whole).count() > 1);
        let is_wanted = || fixed.is_none() && settings.may_cycle && pays_to_cycle(settings, users_of(*id));
        template.cutting.cyclic = fixed
            .and_then(|(spread, _)| run_length(spread))
            .or(settings.cyclic)
            .or_else(|| is_wanted().then_some(0));
    }

    // A side that other nests are divided along has its template already.
    let mut sides: Table<Side, TemplateId> = Table::default();
    for step in steps.iter().flatten() {
        sides.extend(layout.axes.get(&step.axis).filter(|it| **it != step.side.0).map(|it| (step.side, *it)));
    }
    let is_taken: Table<Side, ()> = sides.keys().map(|side| (*side, ())).collect();
    let fixed: Table<Side, Spread> =
        steps.iter().flatten().filter_map(|it| Some((it.side, it.spread?))).collect();
    let is_chosen = |side: Side| settings.grid.is_some() || can_follow(users_of(side.0), side.1);
    let leads: Table<Side, bool> = (steps.iter().flatten().map(|step| step.side).unique())
        .map(|side| (side, fixed.get(&side).map_or_else(|| is_chosen(side), |it| *it != Spread::Whole)))
        .collect();
    for (choice, mut steps) in chosen.choices.iter().zip(steps) {
        steps.truncate(settings.grid.map_or(usize::MAX, |dimensions| dimensions - 1));
        let useful = steps.iter().rposition(|step| leads[&step.side] || is_taken.contains_key(&step.side));
        let level = |Step { index, side, offset, .. }: &Step| {
            let template = *sides.entry(*side).or_insert_with(|| {
                let (halo, forced) = (halo(users_of(side.0), side.1), settings.grid.is_some());
                let cutting = match fixed.get(side) {
                    Some(spread) => Cutting {
                        cyclic: run_length(*spread),
                        halo,
                        forced: *spread != Spread::Whole,
                        weight: None,
                    },
                    None => {
                        Cutting { cyclic: settings.cyclic.filter(|_| forced), halo, forced, weight: None }
                    }
                };
                add(&mut layout.templates, cutting)
            });
            Level { index: *index, template: Some(template), offset: *offset, leads: leads[side] }
        };
        let inner = match choice.nest.inner.first() {
            // A loop around a swept wavefront cuts it into pieces already.
            Some(&index) if choice.order == Order::Pipelined && !choice.nest.is_swept => {
                vec![Level { index, template: None, offset: 0, leads: false }]
            }
            _ => steps[..useful.map_or(0, |last| last + 1)].iter().map(level).collect(),
        };
        let placement = &mut layout.placements[&choice.stmt];
        let followed = placement.template;
        placement.inner = inner;
        let spare =
            || *sides.entry((followed, 0)).or_insert_with(|| add(&mut layout.templates, Cutting::default()));
        if !turn_back(&choice.nest, placement, spare) {
            layout.templates[&followed].cutting.forced = true;
        }
    }
}

fn add(templates: &mut Table<TemplateId, Template>, cutting: Cutting) -> TemplateId {
    let id = TemplateId::new(&format!("t{}", templates.len() + 1));
    templates.insert(id, Template { id, arrays: vec![], cutting });
    id
}

fn run_length(spread: Spread) -> Option<u32> {
    if let Spread::Cyclic(length) = spread { length.try_into().ok() } else { None }
}

/// The loops of a nest that could follow a grid.
fn steps(choice: &Choice, layout: &Layout) -> Vec<Step> {
    let (nest, template) = (&choice.nest, layout.placements[&choice.stmt].template);
    let aligned = nest.walks.iter().filter_map(|walk| Some((walk, layout.dim_on(template, walk.array)?)));
    let heaviest = aligned
        .rev()
        .max_by(|(a, _), (b, _)| a.writes.cmp(&b.writes).then(a.elements.total_cmp(&b.elements)));
    let Some((key, aligned)) = heaviest.filter(|_| choice.order != Order::Pipelined) else { return vec![] };
    let step = |(index, stride): (&VarId, &Option<_>)| {
        let (dim, offsets): &(usize, Vec<i64>) = stride.as_ref().filter(|(dim, _)| *dim != aligned)?;
        let side = (template, *dim as isize - aligned as isize);
        Some(Step {
            index: *index,
            side,
            axis: (key.array, *dim),
            offset: *offsets.first()?,
            spread: key.spread(*dim),
        })
    };
    let loops = nest.index.iter().chain(&nest.inner).zip(&key.strides);
    loops.skip(usize::from(choice.order != Order::Owner)).map_while(step).collect()
}

/// A chosen nest that touches an array on some template.
struct User<'a> {
    choice: &'a Choice,
    walk: &'a Walk,
    /// The array's dimension that lies along the template.
    aligned: usize,
}

impl User<'_> {
    fn elements(&self) -> f64 {
        self.choice.runs * self.walk.elements
    }

    /// The subscripts less the index, in the dimension so far inside the aligned one, if a loop runs along that.
    fn offsets(&self, inside: isize) -> Option<&[i64]> {
        let along = |(dim, _): &&(usize, _)| Some(*dim) == self.aligned.checked_add_signed(inside);
        self.walk.strides.iter().flatten().find(along).map(|(_, offsets)| &offsets[..])
    }

    fn width(&self, inside: isize) -> u64 {
        let ends = self.offsets(inside).and_then(|offsets| offsets.iter().minmax().into_option());
        ends.map_or(0, |(least, greatest)| greatest.abs_diff(*least))
    }
}

fn users<'a>(chosen: &'a Chosen, layout: &Layout) -> Table<TemplateId, Vec<User<'a>>> {
    let axes =
        layout.axes.iter().map(|((array, dim), template)| (*array, (*dim, *template))).into_group_map();
    let mut users: Table<TemplateId, Vec<User>> = Table::default();
    for choice in &chosen.choices {
        for walk in &choice.nest.walks {
            for &(aligned, template) in axes.get(&walk.array).into_iter().flatten() {
                users.entry(template).or_default().push(User { choice, walk, aligned });
            }
        }
    }
    users
}

/// The most planes that one nest reads across a cut.
fn halo(users: &[User], inside: isize) -> u32 {
    let of_nest = |users: &[User]| users.iter().map(|it| it.width(inside).min(64) as u32).sum();
    users.chunk_by(|a, b| a.choice.stmt == b.choice.stmt).map(of_nest).max().unwrap_or(0)
}

fn can_follow(users: &[User], inside: isize) -> bool {
    let follows = |user: &&User| {
        let Choice { order, nest, .. } = user.choice;
        let is_placed = *order == Order::Owner || *order == Order::Concurrent && user.offsets(0).is_some();
        is_placed && nest.any_order && user.offsets(inside).is_some()
    };
    let (following, others): (Vec<_>, Vec<_>) = users.iter().partition(follows);
    let whole = following.iter().map(|it| it.walk.elements).fold(0.0, f64::max);
    let moved = |user: &User| {
        let least = if user.walk.along == Some(user.aligned) { PAGES_OF_FACE * whole } else { 0.0 };
        user.choice.runs * user.walk.elements.max(least)
    };
    others.into_iter().map(moved).sum::<f64>()
        <= SAVED_BY_GRID * following.into_iter().map(User::elements).sum::<f64>()
}

/// Whether balancing the uneven loops is worth more than the halos and gathers that many blocks bring.
fn pays_to_cycle(settings: &Settings, users: &[User]) -> bool {
    let along =
        || users.iter().filter(|it| it.choice.order != Order::Owner && it.walk.along == Some(it.aligned));
    let can_cycle = |user: &User| user.choice.order == Order::Concurrent && user.choice.nest.can_cycle;
    let uneven =
        along().filter(|it| it.choice.nest.is_uneven && can_cycle(it)).unique_by(|it| it.choice.stmt);
    let idle: f64 = uneven.map(|it| IDLE_IN_TRIANGLE * it.choice.runs * it.choice.nest.work).sum();
    let moved: f64 = along().filter(|it| !can_cycle(it) || it.width(0) > 0).map(User::elements).sum();
    settings.model.work(idle) > settings.model.elements(2.0 * moved)
}
