//! Decides who runs what and which bytes travel. It is pure: no MPI, no clocks, no unsafe code.
//!
//! Every rank has its own planner, feeds it the same descriptions, and so comes to the same decisions and the
//! same directories without a word to the others. A region goes through these steps:
//!
//! 1. The program fills a [`Description`].
//! 2. `footprint` surveys the bytes that it touches.
//! 3. `choice` picks a `split`, which cuts one `template` or several, or none, by the costs in `pcc_cost`.
//! 4. `region` has `overlap` check the split's tiles, and a `draft` turn them into a [`Plan`].
//!
//! What a loop reads through index arrays is left to a second plan, after an `inspection`.
//!
//! Surveys are cached by description, and plans by survey, choice and the states of the directories.

mod axis;
mod cache;
mod choice;
mod dealing;
mod description;
mod digest;
mod directory;
mod doubling;
mod draft;
mod file;
mod footprint;
mod gather;
mod inspection;
mod lattice;
mod names;
mod nest;
mod objects;
mod overlap;
mod plan;
mod ranks;
mod region;
mod sieve;
mod split;
pub mod tasks;
mod template;
mod tiles;
mod transfers;
mod work;

pub use axis::{Axis, AxisKind, Block};
pub use description::{Access, Description};
pub use digest::{Digest, Map};
pub use file::{Content, FilePlan, Item, Stretch};
pub use footprint::Memory;
pub use gather::gathers_whole_array;
pub use nest::{LEVELS, Level, Tile, Tiling};
pub use objects::{HEAP_PADDING, Objects};
pub use pcc_cost::LARGE_RUN;
pub use plan::{Message, Piece, Plan, Step, Traffic};
pub use ranks::Rank;
pub use transfers::binomial_tree;
pub use work::Work;

use cache::Cache;
use choice::{Choice, Chooser};
use footprint::Survey;
use objects::Slot;
use pcc_cost::{Cost, Machine};
use ranks::Ranks;
use region::Region;
use split::Split;
use std::rc::Rc;

/// The bytes in one generation of each cache.
const SURVEY_BUDGET: usize = 2 << 20;
const PLAN_BUDGET: usize = 16 << 20;
/// How many shapes of descriptions are remembered.
const MOST_SHAPES: usize = 1 << 14;
/// Replicated code that walks through distributed data reads ahead from this miss on, by twice as much each time.
const MISSES_BEFORE_READING_AHEAD: u32 = 8;
const FARTHEST_AHEAD: i64 = 256 << 10;
/// Owner code is taken to run so often, when a split might save it a move.
const OWNER_CALLS: Cost = 64;
const FEWEST_IN_GRID: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct Team {
    pub rank: Rank,
    pub ranks: usize,
    /// Whether plans list what this rank ceases to hold.
    pub checking: bool,
    pub machine: Machine,
}

/// Who runs a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runner {
    /// The ranks share the loop at this site, if that is legal and pays.
    Loop {
        site: usize,
    },
    Owner,
    Everyone,
    /// Rank 0 reads, and nobody writes.
    Root,
    /// Rank 0 reads, and becomes the only holder.
    Recall,
    /// The ranks fetch what the inspector of a divided loop has named.
    Named,
}

pub struct Planner {
    pub team: Team,
    pub objects: Objects,
    pub description: Description,
    pub inspections: inspection::Inspections,
    chooser: Chooser,
    /// How often replicated code has fetched new sections since a region was last divided.
    misses: u32,
    /// For each site, whether its loop is known to have the same work in every iteration.
    is_even: Vec<bool>,
    /// The history of the loop that was planned last.
    last_loop: Option<usize>,
    last_shape: i64,
    /// Unlike the caches, this is the same on all ranks.
    shapes: Map<i64, ()>,
    graphs: tasks::Histories,
    surveys: Cache<Survey>,
    plans: Cache<Option<Rc<Plan>>>,
}

impl Planner {
    pub fn new(team: Team) -> Self {
        Self {
            team,
            objects: Objects::default(),
            description: Description::default(),
            inspections: Default::default(),
            chooser: Chooser::default(),
            misses: 0,
            is_even: Vec::new(),
            last_loop: None,
            last_shape: 0,
            shapes: Map::default(),
            graphs: Default::default(),
            surveys: Cache::new(SURVEY_BUDGET),
            plans: Cache::new(PLAN_BUDGET),
        }
    }

    /// Whether a template's newest split cuts nothing else, and gives each rank a block of `least` trips or more.
    /// Until it has a split, that is sure only on too few ranks for a grid.
    pub fn has_slabs(&self, template: i64, trips: i64, least: i64) -> bool {
        let newest = self.chooser.templates.newest(Ok(template));
        trips / self.team.ranks as i64 >= least
            && newest.map_or(self.team.ranks < FEWEST_IN_GRID, |split| split.is_slabs_of(Ok(template)))
    }

    /// Starts the description of a loop. False if it will run replicated whatever it touches.
    pub fn begin_loop(&mut self, site: usize, iterations: Block, work: Work) -> bool {
        self.description.restart(iterations, work);
        // The rest of the description may say that the work grows from next to nothing, as in a triangle.
        let may_grow = self.is_even.get(site) != Some(&true);
        iterations.trips > 0
            && (self.objects.any_distributed()
                || may_grow
                || !self.chooser.declines(site, &self.description, &self.team))
    }

    /// Starts the description of other code. False if every rank holds everything.
    pub fn begin_code(&mut self) -> bool {
        self.description.restart(Block::ONCE, Work::Unknown);
        self.objects.any_distributed()
    }

    /// Plans the described region and brings the directories to their state after it.
    /// `None` means that every rank runs all of it and nothing moves.
    pub fn plan(&mut self, runner: Runner, memory: &dyn Memory) -> Option<Rc<Plan>> {
        self.last_loop = None;
        if let Runner::Loop { site } = runner {
            self.is_even.resize(self.is_even.len().max(site + 1), false);
            self.is_even[site] = self.description.is_even;
        }
        self.objects.file_heap_blocks();
        self.description.resolve(&self.objects);
        let enough =
            |holders: &Ranks| *holders == Ranks::All || runner == Runner::Root && holders.contains(0);
        if self.description.is_plainly_held(&self.objects, enough) {
            let Runner::Loop { site } = runner else { return None };
            if self.chooser.declines(site, &self.description, &self.team) {
                return None;
            }
        }
        let plan = self.find_plan(runner, memory);
        self.adopt(&plan);
        let gathered: i64 = plan.gathered.iter().map(|&(_, bytes)| bytes).sum();
        for &(writer, bytes) in &plan.gathered {
            self.chooser.histories[writer].charge(plan.moving * Cost::from(bytes) / Cost::from(gathered));
        }
        Some(plan)
    }

    fn adopt(&mut self, plan: &Plan) {
        for (slot, directory) in &plan.directories {
            self.objects.set_directory(*slot, directory.clone());
        }
    }

    /// Notes that the loop planned last has results, whose cost then counts against dividing it.
    pub fn note_results(&mut self) {
        if let Some(history) = self.last_loop {
            self.chooser.histories[history].has_results = true;
        }
    }

    fn find_plan(&mut self, runner: Runner, memory: &dyn Memory) -> Rc<Plan> {
        if self.shapes.len() >= MOST_SHAPES {
            self.shapes.clear();
        }
        let shape = self.description.shape();
        let is_new = self.shapes.insert(shape.word(), ()).is_none();
        let follows_itself = std::mem::replace(&mut self.last_shape, shape.word()) == shape.word();
        let (survey, is_repeated) = self.survey(shape, memory);
        let through_families = self.read_through_families(&survey);
        let doublings = self.misses.checked_sub(MISSES_BEFORE_READING_AHEAD).filter(|_| is_new);
        let read_ahead = doublings.map_or(0, |doublings| FARTHEST_AHEAD.min(64 << doublings.min(32)));
        let Self { team, description, objects, plans, chooser, inspections, .. } = self;
        inspections.groups.clone_from(&survey.named);
        let region = Region {
            team,
            site: if let Runner::Loop { site } = runner { Some(site) } else { None },
            is_new,
            follows_itself,
            read_ahead,
            description,
            survey: &survey,
            through_families: &through_families,
            objects,
            memory,
        };

        let flags =
            [description.in_order, description.broadcasts, description.refuted, description.overlaps, is_new];
        let flags = flags.into_iter().chain([region.returns_heads()]);
        let flags = flags.fold(description.tiling as i64, |all, flag| all << 1 | i64::from(flag));
        let mut key = survey.digest.with([flags | read_ahead << 8]);
        key = key.with(survey.slots.iter().map(|&slot| objects[slot].state));
        key = key.with(
            through_families.iter().flat_map(|&slot| [slot as i64, objects[slot].size, objects[slot].state]),
        );
        let mut cached = |key: Digest, make: &dyn Fn() -> Option<Plan>| {
            if let Some(plan) = plans.get(key) {
                return (*plan).clone();
            }
            let plan = make().map(Rc::new);
            // Bounds that change with every call would only push out the plans that recur.
            if is_repeated {
                plans.insert(
                    key,
                    Rc::new(plan.clone()),
                    plan.as_deref().map_or(size_of::<Plan>(), Plan::bytes),
                );
            }
            plan
        };

        let work = match description.work {
            Work::Unknown => [-1; 2],
            Work::Linear { first, last } => [first, last],
        };
        let on_split = |split: &Split, writer: Option<usize>| {
            let places =
                description.levels().iter().flat_map(|it| <[i64; 2]>::from(it.template.unwrap_or((-1, 0))));
            key.with([-1, writer.map_or(-1, |writer| writer as i64), split.digest]).with(places).with(work)
        };
        let plan = match runner {
            Runner::Loop { .. } if description.is_dealt => {
                cached(key.with([-5]).with(work), &|| Some(region.dealt()))
            }
            Runner::Loop { site } => {
                let history = chooser.history(site, description);
                self.last_loop = Some(history);
                Some(chooser.choose(history, &region, &mut |choice: &Choice| match choice {
                    None => cached(key.with([0]), &|| Some(region.replicated(false))),
                    Some(split) => {
                        cached(on_split(split, Some(history)), &|| region.on_split(split, Some(history)))
                    }
                }))
            }
            // Under a process grid a plane has many owners, and a nest on it can follow their split.
            Runner::Owner => {
                let alone = cached(key.with([-2]), &|| Some(region.on_owner()));
                let moving = alone.as_ref().map_or(0, |plan| plan.moving);
                let splits =
                    if moving > 0 { chooser.templates.likeliest(region.nest(), None) } else { vec![] };
                let follow = |split: &Split| {
                    (region.planning(split) <= OWNER_CALLS * moving).then(|| region.on_split(split, None))?
                };
                let shared = splits.iter().filter_map(|it| cached(on_split(it, None), &|| follow(it)));
                alone.into_iter().chain(shared).min_by_key(|plan| plan.moving)
            }
            Runner::Named => inspections.names.as_ref().and_then(|names| {
                cached(key.with([-4, names.digest]), &|| Some(region.named(&survey.named, names)))
            }),
            Runner::Recall => cached(key.with([-3]), &|| Some(region.recalled())),
            Runner::Everyone => cached(key.with([0]), &|| Some(region.replicated(false))),
            Runner::Root => cached(key.with([1]), &|| Some(region.replicated(true))),
        };
        let plan = plan.expect("only a division can be illegal");
        let has_missed = is_new && plan.traffic.messages > 0;
        self.misses = if plan.is_divided() { 0 } else { self.misses.saturating_add(has_missed.into()) };
        plan
    }

    /// The survey of the description, and whether that description has been seen before.
    fn survey(&mut self, shape: Digest, memory: &dyn Memory) -> (Rc<Survey>, bool) {
        let key = self.description.placed(shape, &self.objects);
        let known = self.surveys.get(key);
        let is_repeated = known.is_some();
        let survey = known.filter(|survey| survey.is_current(&self.objects, memory)).unwrap_or_else(|| {
            let survey = Rc::new(Survey::new(&self.description, key, &mut self.objects, memory));
            self.surveys.insert(key, survey.clone(), survey.bytes());
            survey
        });
        (survey, is_repeated)
    }

    /// The objects of the families that the region may read anywhere: those that were written under such a
    /// family, and those that the region itself writes under one.
    fn read_through_families(&self, survey: &Survey) -> Vec<Slot> {
        let Description { groups, families, refuted, .. } = &self.description;
        if *refuted {
            return self.objects.distributed().collect();
        }
        let unsettled = groups.iter().zip(&survey.unsettled).filter(|(_, unsettled)| **unsettled);
        let families: Vec<_> =
            unsettled.map(|(group, _)| group.family).chain(families.iter().copied()).collect();
        if families.is_empty() {
            return Vec::new();
        }
        let was_written =
            |&slot: &Slot| families.iter().any(|&family| self.objects[slot].directory.has_family(family));
        let is_written = survey.touches.iter().filter(|touch| {
            matches!(touch.access, Access::Writes | Access::Overwrites)
                && touch
                    .group
                    .is_some_and(|group| families.contains(&0) || families.contains(&groups[group].family))
        });
        self.objects.distributed().filter(was_written).chain(is_written.map(|touch| touch.slot)).collect()
    }
}
