//! The plans for each way of running a region.

use super::Team;
use super::description::{Access, Description};
use super::digest::Map;
use super::draft::Draft;
use super::footprint::{Memory, Survey, Touch, writes};
use super::lattice::Run;
use super::nest::{Tile, Tiling};
use super::objects::{Objects, Slot};
use super::overlap::Shares;
use super::plan::{Plan, Step};
use super::ranks::{Rank, Ranks};
use super::split::{Nest, Split};
use super::work::Work;
use pcc_cost::Cost;
use std::cmp::Reverse;

/// All that a plan depends on.
pub struct Region<'a> {
    pub team: &'a Team,
    /// The site of a loop.
    pub site: Option<usize>,
    pub description: &'a Description,
    pub survey: &'a Survey,
    /// No recent region had the same iterations and sections. All ranks agree on this.
    pub is_new: bool,
    /// The region before it had them too.
    pub follows_itself: bool,
    /// The bytes that replicated code fetches on either side of what it lacks.
    pub read_ahead: i64,
    /// The objects that it may read anywhere, through a family.
    pub through_families: &'a [Slot],
    pub objects: &'a Objects,
    pub memory: &'a dyn Memory,
}

/// Scratch belongs to the whole loop, and not to a tile.
const SHARED: [Access; 3] = [Access::Reads, Access::Writes, Access::Overwrites];

/// A rank, or a tile that stands for one, and what it touches.
pub type Share = (Rank, Vec<Touch>);

impl Region<'_> {
    pub fn nest(&self) -> Nest<'_> {
        Nest { description: self.description, site: self.site }
    }

    /// The plan for running it on every rank, or for rank 0 alone to read.
    pub fn replicated(&self, on_root: bool) -> Plan {
        let mut draft = Draft::new(self);
        let touches: Vec<_> = self.survey.touches.iter().copied().chain(self.family_reads()).collect();
        let readers = if on_root { Ranks::One(0) } else { Ranks::All };
        let mut missing = draft.missing(&touches, &readers);
        if self.read_ahead > 0 && !missing.is_empty() {
            let around = |(slot, run, _): &(Slot, Run, Ranks)| {
                Touch::read(*slot, Run { start: run.start - self.read_ahead, end: run.end + self.read_ahead })
            };
            // A stretch is looked at once, however many runs lie in it.
            let mut wider: Vec<_> = missing.iter().map(around).collect();
            wider.dedup_by(|next, kept| {
                let (low, high) = (kept.lattice.hull(), next.lattice.hull());
                let joins = next.slot == kept.slot && high.start <= low.end;
                joins.then(|| kept.lattice = Run { end: high.end, ..low }.into()).is_some()
            });
            missing = draft.missing(&wider, &readers);
        }
        let mut gathered = Map::<usize, i64>::default();
        for (slot, run, _) in &missing {
            if let Some(writer) = self.objects[*slot].directory.writer {
                *gathered.entry(writer).or_default() += run.bytes();
            }
        }
        draft.plan.gathered = gathered.into_iter().collect();
        draft.fetch(missing, &readers);
        for touch in touches.iter().filter(|touch| touch.access == Access::Overwrites && !on_root) {
            draft.assign(touch.slot, &touch.lattice, Ranks::All);
        }
        draft.finish()
    }

    /// The plan for making rank 0 the only holder of the distributed bytes that are read through families.
    pub fn recalled(&self) -> Plan {
        let (mut draft, root) = (Draft::new(self), Ranks::One(0));
        let touches: Vec<_> = self.family_reads().collect();
        let missing = draft.missing(&touches, &root);
        draft.fetch(missing, &root);
        // What every rank holds stays so: it may be pointers, which must never travel.
        for Touch { slot, lattice, .. } in &touches {
            for (_, run, _) in draft.select(*slot, lattice, |holders| *holders != Ranks::All) {
                draft.assign(*slot, &run.into(), root.clone());
            }
        }
        draft.finish()
    }

    /// The plan for running it on the rank that holds most of it, or on all if none is distributed.
    pub fn on_owner(&self) -> Plan {
        (self.owner().and_then(|owner| self.divided(&[(owner, self.description.whole())], None)))
            .unwrap_or_else(|| self.replicated(false))
    }

    /// The rank that holds most of what is written, or else read.
    fn owner(&self) -> Option<Rank> {
        let mut held = vec![(0, 0); self.team.ranks];
        for touch in self.survey.touches.iter().copied().chain(self.family_reads()) {
            let object = &self.objects[touch.slot];
            let lattice = touch.lattice.coalesced(drop);
            for (run, holders) in
                object.directory.select(&lattice, object.size, |holders| *holders != Ranks::All)
            {
                for rank in holders.listed() {
                    let (written, read) = &mut held[rank];
                    *if matches!(touch.access, Access::Reads | Access::Leaves) { read } else { written } +=
                        run.bytes();
                }
            }
        }
        (0..held.len()).max_by_key(|&rank| (held[rank], Reverse(rank))).filter(|&rank| held[rank] > (0, 0))
    }

    /// The plan for following a split, or `None` if that is not legal.
    pub fn on_split(&self, split: &Split, writer: Option<usize>) -> Option<Plan> {
        let anchor = (split.unfollowed(self.nest()) > 0).then(|| self.owner()).flatten();
        let plan = self.divided(&split.tiles(self.nest(), anchor.unwrap_or(0)), writer)?;
        Some(Plan { split: split.digest.wrapping_add(plan.order[0] as i64), ..plan })
    }

    /// The plan for running these tiles, which are in iteration order, or `None` if that is not legal.
    fn divided(&self, tiles: &[(Rank, Tile)], writer: Option<usize>) -> Option<Plan> {
        self.is_divisible().then_some(())?;
        let tiles = &self.pipelined(tiles);
        let (mut draft, last_rank) = (Draft::new(self), tiles.last()?.0);
        let mut shares = self.shares(tiles);
        draft.widened = self.check(&shares)?;
        let mut written = Map::<Rank, i64>::default();
        for ((id, touches), (rank, _)) in shares.iter_mut().zip(tiles) {
            *id = *rank;
            *written.entry(*rank).or_default() += self.written_bytes(touches);
            // Scratch may be written only in part, so its next owner needs the rest.
            let is_needed = |touch: &&Touch| {
                self.description.broadcasts || (touch.access == Access::Leaves && *rank == last_rank)
            };
            let needed = self.survey.touches.iter().filter(is_needed);
            touches.extend(needed.map(|touch| Touch { access: Access::Reads, ..*touch }));
        }
        if self.description.in_order {
            draft.play_in_turn(&shares, writer);
            if self.returns_heads() {
                draft.fetch_again(shares);
            }
        } else {
            draft.play_at_once(by_rank(shares), writer);
        }
        for touch in self.survey.touches.iter().filter(|touch| touch.access == Access::Leaves) {
            draft.own(touch, last_rank, writer);
        }

        draft.plan.written_bytes = written.values().sum();
        draft.plan.computing = match self.description.work {
            Work::Unknown => self.team.machine.sweep(written.into_values().max().unwrap_or(0)),
            Work::Linear { .. } => self.team.machine.work(self.description.busiest(tiles)),
        };
        self.list_steps(tiles, &mut draft.plan);
        let mut plan = draft.finish();
        self.put_inside_first(&mut plan);
        Some(plan)
    }

    pub(super) fn is_divisible(&self) -> bool {
        !self.description.refuted && !self.survey.writes_unknown_storage
    }

    /// Lists the results' order, and this rank's tiles.
    pub(super) fn list_steps(&self, tiles: &[(Rank, Tile)], plan: &mut Plan) {
        let mut positions = vec![None; self.team.ranks];
        for &(rank, tile) in tiles {
            let position = positions[rank].filter(|_| self.description.tiling != Tiling::Ordered);
            let position = *positions[rank].insert(position.unwrap_or(plan.order.len()));
            plan.order.extend((position == plan.order.len()).then_some(rank));
            plan.steps.extend((rank == self.team.rank).then(|| Step::new(tile, position)));
        }
    }

    /// What each tile touches. Tiles that run at once, or in any order, each stand for a rank of their own.
    pub fn shares(&self, tiles: &[(Rank, Tile)]) -> Vec<Share> {
        let share = |(number, (rank, tile)): (usize, &(Rank, Tile))| {
            let mut touches = self.touches(tile, &SHARED);
            touches.extend(self.family_reads());
            (if self.description.in_order { *rank } else { number }, touches)
        };
        tiles.iter().enumerate().map(share).collect()
    }

    pub(super) fn touches(&self, tile: &Tile, wanted: &[Access]) -> Vec<Touch> {
        self.survey.part(self.description, tile, wanted, self.objects, self.memory)
    }

    /// The objects whose writes can be widened, or `None` if the shares cannot run on different ranks.
    pub fn check(&self, shares: &[Share]) -> Option<Map<Slot, ()>> {
        let groups = &self.description.groups;
        let mut touches: Vec<_> =
            shares.iter().flat_map(|(rank, touches)| touches.iter().map(|t| (*rank, t))).collect();
        touches.sort_by_cached_key(|(_, touch)| touch.slot);
        let mut widened = Map::default();
        for touches in touches.chunk_by(|a, b| a.1.slot == b.1.slot) {
            let slot = touches[0].1.slot;
            let shares = Shares { touches, size: self.objects[slot].size };
            let claims_pointers = touches.iter().any(|(_, touch)| self.is_exact(touch) && !touch.tight);
            if claims_pointers || !(self.description.in_order || shares.are_independent(groups)) {
                return None;
            }
            if !touches.iter().any(|(_, touch)| self.is_exact(touch)) && shares.can_widen() {
                widened.insert(slot, ());
            }
        }
        Some(widened)
    }

    /// Whether it is a write with pointers between its elements.
    pub fn is_exact(&self, touch: &Touch) -> bool {
        touch.access != Access::Reads && touch.group.is_some_and(|group| self.description.groups[group].exact)
    }

    pub(super) fn family_reads(&self) -> impl Iterator<Item = Touch> {
        self.through_families.iter().map(|&slot| Touch::read(slot, self.objects[slot].whole()))
    }

    fn bytes(&self, touch: &Touch) -> i64 {
        touch.lattice.bytes().min(self.objects[touch.slot].size)
    }

    fn written_bytes(&self, touches: &[Touch]) -> i64 {
        writes(touches).map(|touch| self.bytes(touch)).sum()
    }

    /// What it may cost to plan a split that the data does not follow yet, judged by the runs of one tile.
    pub fn planning(&self, split: &Split) -> Cost {
        let tiles = split.tiles(self.nest(), 0);
        let touches = self.touches(&tiles[0].1, &SHARED);
        let runs: i128 = touches.iter().map(|it| i128::from(it.lattice.coalesced(drop).run_count())).sum();
        self.team.machine.planning(0, (runs * tiles.len() as i128).min(1 << 50) as i64)
    }

    /// The bytes that the region covers in its largest array, whose rows may be objects of their own.
    pub fn array_bytes(&self) -> i64 {
        let mut largest = Map::<(Option<usize>, Slot), i64>::default();
        for touch in &self.survey.touches {
            let bytes = largest.entry((touch.group, touch.slot)).or_default();
            *bytes = self.bytes(touch).max(*bytes);
        }
        let mut arrays = Map::<Option<usize>, i64>::default();
        largest.into_iter().for_each(|((group, _), bytes)| *arrays.entry(group).or_default() += bytes);
        arrays.into_values().max().unwrap_or(0)
    }
}

/// Joins the shares of each rank.
pub(super) fn by_rank(mut shares: Vec<Share>) -> Vec<Share> {
    shares.sort_by_key(|(rank, _)| *rank);
    shares.dedup_by(|next, kept| (next.0 == kept.0).then(|| kept.1.append(&mut next.1)).is_some());
    shares
}
