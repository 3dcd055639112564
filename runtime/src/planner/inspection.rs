//! Reads through index arrays, as in a sparse product.
//!
//! The plan of a divided loop leaves out its *named* groups. The program's inspector then names the elements that
//! this rank's block reads, the ranks swap their lists, and a second plan fetches just those. The lists are kept
//! until the inspector's inputs differ, or the program says that an index array may have changed.

use super::description::Target;
use super::digest::{Digest, Map};
use super::doubling::LONGEST_BLOCK;
use super::draft::Draft;
use super::footprint::{Memory, Touch};
use super::lattice::Run;
use super::names::{self, Collector};
use super::objects::Place;
use super::plan::Plan;
use super::region::Region;
use super::{Planner, Runner};
use std::rc::Rc;

/// Every rank plans the runs of all, so there are at most so many in one array, or else a few for each rank.
const MOST_RUNS: usize = 8192;
const FEW_RUNS: usize = 32;
const MOST_KEPT: usize = 256;
/// An inspection costs about as much as so many calls save.
const CALLS_TO_PAY: u64 = 4;

/// What the ranks read of the named groups.
pub struct Names {
    /// For each rank and each group, runs that count from the group's address. `None` stands for all its sections.
    runs: Option<Vec<Vec<Vec<Run>>>>,
    pub(super) digest: i64,
    /// This rank's own message, against which the checking mode compares later inspections.
    own: Vec<u8>,
}

const EVERYTHING: Names = Names { runs: None, digest: 0, own: Vec::new() };

#[derive(Clone, Copy, Default)]
struct Record {
    calls: u64,
    inspections: u64,
    reuses: u64,
}

/// Unlike the caches, this holds the same entries on all ranks.
#[derive(Default)]
pub struct Inspections {
    kept: Map<Digest, Rc<Names>>,
    records: Map<usize, Record>,
    /// For the loop that was planned last: its named groups, the key of its names, and those names once known.
    pub(super) groups: Vec<(usize, Place)>,
    key: Digest,
    pub(super) names: Option<Rc<Names>>,
    collectors: Vec<Collector>,
}

impl Inspections {
    /// An index array may change.
    pub fn forget(&mut self) {
        self.kept.clear();
    }

    #[inline]
    pub fn add_name(&mut self, address: usize, bytes: i64) {
        self.collectors.iter_mut().for_each(|collector| collector.add(address, bytes));
    }
}

impl Planner {
    /// The inspector's result depends on what lies at this address.
    pub fn add_input_at(&mut self, address: usize) {
        self.objects.file_heap_blocks();
        self.description.inputs =
            self.description.inputs.with(match Target::of(address, false, &self.objects) {
                Target::Known(Place { slot, offset }, _) => [self.objects[slot].birth, offset],
                _ => [-1, address as i64],
            });
    }

    /// Looks for the names of the loop that was just divided by `plan`, and says whether its inspector must run.
    pub fn begin_inspection(&mut self, site: usize, plan: &Plan) -> bool {
        let Self { inspections, objects, description, team, .. } = self;
        let is_spread = |(_, place): &(usize, Place)| objects[place.slot].directory.is_distributed();
        if description.broadcasts || !inspections.groups.iter().any(is_spread) {
            return false;
        }
        let iterations = description.iterations();
        let loop_and_split = [site as i64, iterations.first, iterations.step, iterations.trips, plan.split];
        let groups = inspections.groups.iter().map(|(group, _)| *group as i64);
        inspections.key = description.inputs.with(loop_and_split).with(groups);
        inspections.names = inspections.kept.get(&inspections.key).cloned();
        let Record { calls, inspections: made, reuses } = inspections.records.entry(site).or_default();
        *calls += 1;
        if inspections.names.is_some() {
            *reuses += 1;
            if !team.checking {
                return false;
            }
        } else if *made > 2 + u64::from(calls.ilog2()) + *reuses / CALLS_TO_PAY {
            // Indices that change with nearly every call are not worth a look.
            inspections.names = Some(Rc::new(EVERYTHING));
            return false;
        } else {
            *made += 1;
        }
        let collector = |(_, place): &(usize, Place)| {
            Collector::new(objects[place.slot].start, objects[place.slot].size, place.offset)
        };
        inspections.collectors = inspections.groups.iter().map(collector).collect();
        true
    }

    /// After a new inspection, the message that tells all ranks of this one's names.
    pub fn end_inspection(&mut self) -> Option<Vec<u8>> {
        let mut message = Vec::new();
        for collector in self.inspections.collectors.drain(..) {
            names::encode(&collector.runs(FEW_RUNS.max(MOST_RUNS / self.team.ranks)), &mut message);
        }
        let message = Some(message).filter(|it| !it.is_empty())?;
        let Some(kept) = &self.inspections.names else { return Some(message) };
        assert!(kept.own == message, "an index array has changed without notice");
        None
    }

    /// Takes the messages of all ranks, in rank order.
    pub fn learn_names(&mut self, messages: &[&[u8]], own: Vec<u8>) {
        let inspections = &mut self.inspections;
        let lists =
            |mut message: &[u8]| inspections.groups.iter().map(|_| names::decode(&mut message)).collect();
        let mut runs: Vec<Vec<Vec<Run>>> = messages.iter().copied().map(lists).collect();
        (0..inspections.groups.len()).for_each(|group| fill_if_dense(&mut runs, group));
        let digest = runs.iter().flatten().fold(Digest::default(), |digest, list| {
            digest.with([list.len() as i64]).with(list.iter().flat_map(|run| [run.start, run.end]))
        });
        let names = Names { runs: Some(runs), digest: digest.word(), own };
        if inspections.kept.len() >= MOST_KEPT {
            inspections.forget();
        }
        inspections.names = Some(Rc::new(names));
        inspections.kept.extend(inspections.names.clone().map(|names| (inspections.key, names)));
    }

    /// Plans the fetch of what has been named, and brings the directories to their state after it.
    pub fn fetch_named(&mut self, memory: &dyn Memory) -> Option<Rc<Plan>> {
        self.inspections.names.as_ref()?;
        let plan = self.find_plan(Runner::Named, memory);
        self.adopt(&plan);
        self.inspections.names = None;
        self.chooser.histories[self.last_loop?].fetching = plan.moving;
        Some(plan)
    }
}

/// Where all ranks need most of an array in short runs, one all-gather beats a message between each two.
fn fill_if_dense(runs: &mut [Vec<Vec<Run>>], group: usize) {
    let all = || runs.iter().flat_map(|lists| &lists[group]).copied();
    let join = |a: Run, b: Run| Run { start: a.start.min(b.start), end: a.end.max(b.end) };
    let Some(hull) = all().reduce(join) else { return };
    let named: i64 = all().map(Run::bytes).sum();
    if named / runs.len() as i64 > hull.bytes() / 4 * 3 && named / (all().count() as i64) < LONGEST_BLOCK {
        runs.iter_mut().for_each(|lists| lists[group] = vec![hull]);
    }
}

impl Region<'_> {
    pub(super) fn named(&self, groups: &[(usize, Place)], names: &Names) -> Plan {
        let reads = |rank: usize| -> Vec<Touch> {
            let Some(runs) = &names.runs else {
                let is_named = |touch: &&Touch| groups.iter().any(|(group, _)| touch.group == Some(*group));
                return self.survey.touches.iter().filter(is_named).copied().collect();
            };
            let of_group = groups.iter().zip(&runs[rank]).flat_map(|(&(_, place), runs)| {
                let placed =
                    move |run: &Run| Run { start: run.start + place.offset, end: run.end + place.offset };
                runs.iter().map(move |run| Touch::read(place.slot, placed(run)))
            });
            of_group.collect()
        };
        let mut draft = Draft::new(self);
        draft.play_at_once((0..self.team.ranks).map(|rank| (rank, reads(rank))).collect(), None);
        draft.finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two ranks that each name seven eighths of an array of eight such parts.
    fn first_rank_fetches(part: i64) -> Run {
        let parts = |start, end| vec![vec![Run { start: start * part, end: end * part }]];
        let mut runs = [parts(0, 7), parts(1, 8)];
        fill_if_dense(&mut runs, 0);
        runs[0][0][0]
    }

    #[test]
    fn dense_names_become_the_whole_array_unless_their_runs_are_long() {
        assert_eq!(first_rank_fetches(1000), Run { start: 0, end: 8000 });
        assert_eq!(first_rank_fetches(100_000), Run { start: 0, end: 700_000 });
    }
}
