//! Cuts a rank's share into tiles, so that messages travel while it computes.
//!
//! A stage of a pipeline passes on each tile as soon as it is done. A stencil runs the inside of its block, which
//! needs no halo, while the halos are on their way.

use super::axis::Block;
use super::description::Access;
use super::digest::Map;
use super::footprint::{Touch, writes};
use super::lattice::Run;
use super::nest::{LEVELS, Tile, Tiling};
use super::plan::{Message, Plan, Step};
use super::ranks::Rank;
use super::region::Region;
use super::work::Work;

/// The widths of rim that are tried.
const RIMS: [i64; 3] = [1, 2, 4];
/// Vector code and unrolled loops work on so many iterations at a time.
const LANES: i64 = 8;

impl Region<'_> {
    /// The blocks of an in-order nest, each cut along the second loop. Other blocks keep their inner loops whole.
    pub(super) fn pipelined(&self, blocks: &[(Rank, Tile)]) -> Vec<(Rank, Tile)> {
        let (description, machine, stages) = (self.description, &self.team.machine, blocks.len());
        if self.returns_heads() {
            return blocks
                .iter()
                .flat_map(|&(rank, block)| head_first(block).map(move |it| (rank, it)))
                .collect();
        }
        let is_nest = description.tiling == Tiling::AnyOrder && description.levels().len() > 1;
        if !(description.in_order && is_nest && stages > 1 && self.has_only_proved_dependences()) {
            return blocks.to_vec();
        }
        let work = match description.work {
            Work::Unknown => machine.sweep(self.array_bytes() / stages as i64),
            Work::Linear { .. } => machine.work(description.busiest(blocks)),
        };
        let [rows, columns, ..] = description.whole().0;
        let arrays = description.groups.len() as i64;
        // Where each row is an object of its own, every tile adds all of them to the plan.
        let column = description.whole().with(1, columns.part(0, 1));
        let objects = self.shares(&[(0, column)])[0].1.len() as i64;
        let count = machine.pipeline_tiles(work, rows.trips / stages as i64 * arrays, objects, stages);
        if count == 1 {
            return blocks.to_vec();
        }
        let parts = aligned_parts(columns, (columns.trips - 1) / count + 1);
        let cut = |&(rank, block): &(Rank, Tile)| parts.iter().map(move |&part| (rank, block.with(1, part)));
        blocks.iter().flat_map(cut).collect()
    }

    /// Whether it is a wavefront without tiles that follows itself, as the sweeps of Gauss-Seidel do. A rank could
    /// start on the next sweep, but for the first planes of the next block. So those travel back as soon as they are done.
    pub(super) fn returns_heads(&self) -> bool {
        let description = self.description;
        let may_cut = description.overlaps && description.tiling == Tiling::AnyOrder;
        self.follows_itself && description.in_order && may_cut && description.levels().len() == 1
    }

    /// The compiler has shown that tiles keep the dependences within each group, if its rows are apart. This rules
    /// out any others.
    fn has_only_proved_dependences(&self) -> bool {
        let touches = &self.survey.touches;
        if writes(touches).any(|write| self.through_families.contains(&write.slot)) {
            return false;
        }
        let mut rows = Map::<_, (Run, bool)>::default();
        for touch in touches {
            let hull = touch.lattice.hull();
            let (all, is_written) = rows.entry((touch.slot, touch.group, touch.row)).or_insert((hull, false));
            *all = Run { start: all.start.min(hull.start), end: all.end.max(hull.end) };
            *is_written |= touch.access != Access::Reads;
        }
        let mut rows: Vec<_> =
            rows.into_iter().map(|((slot, ..), (hull, is_written))| (slot, hull, is_written)).collect();
        rows.sort_unstable();
        rows.iter().enumerate().all(|(at, &(slot, hull, is_written))| {
            let mut met =
                rows[at + 1..].iter().take_while(|later| later.0 == slot && later.1.start < hull.end);
            met.all(|later| !is_written && !later.2)
        })
    }

    /// Splits this rank's block into its inside and its rim, if the inside can run while the messages travel.
    pub(super) fn put_inside_first(&self, plan: &mut Plan) {
        let [Step { tile: block, position, .. }] = plan.steps[..] else { return };
        let (description, whole) = (self.description, self.description.whole());
        let may_overlap =
            description.overlaps && description.tiling == Tiling::AnyOrder && !description.in_order;
        if !may_overlap || self.is_new || plan.receives.is_empty() || !plan.relays.is_empty() {
            return;
        }
        let cut_levels = || (0..LEVELS).filter(|&level| block.0[level] != whole.0[level]);
        let candidates = RIMS.into_iter().map_while(|width| block.peeled(cut_levels(), width));
        for tiles in candidates {
            if tiles.len() == 1 || !self.team.machine.overlap_pays(plan.moving, plan.computing, tiles.len()) {
                return;
            }
            let shares = self.shares(&tiles.iter().map(|&tile| (self.team.rank, tile)).collect::<Vec<_>>());
            let inside = &shares[0].1;
            if !meets(inside.iter(), &plan.receives) && !meets(writes(inside), &plan.sends) {
                plan.overlaps = self.check(&shares).is_some();
                if plan.overlaps {
                    plan.steps = tiles.into_iter().map(|tile| Step::new(tile, position)).collect();
                }
                return;
            }
        }
    }
}

/// A block as its first few iterations and the rest.
fn head_first(tile: Tile) -> impl Iterator<Item = Tile> {
    let (block, head) = (tile.0[0], LANES.min(tile.0[0].trips));
    let parts = [block.part(0, head), block.part(head, block.trips)];
    parts.into_iter().filter(|part| part.trips > 0).map(move |part| tile.with(0, part))
}

/// Cuts iterations whose step is 1 or -1 at the multiples of about `width`, which in a long loop fills its lanes.
fn aligned_parts(all: Block, width: i64) -> Vec<Block> {
    let width = if all.trips < 8 * LANES { width } else { (width + LANES - 1) / LANES * LANES };
    let (mut parts, mut from) = (Vec::new(), 0);
    while from < all.trips {
        let within = all.index(from).rem_euclid(width);
        let to = all.trips.min(from + if all.step > 0 { width - within } else { within + 1 });
        parts.push(all.part(from, to));
        from = to;
    }
    parts
}

fn meets<'a>(mut touches: impl Iterator<Item = &'a Touch>, messages: &[Message]) -> bool {
    touches.any(|touch| {
        let pieces = messages.iter().flat_map(|message| &message.pieces).filter(|it| it.slot == touch.slot);
        let mut runs =
            pieces.flat_map(|piece| piece.starts().map(|start| Run { start, end: start + piece.length }));
        runs.any(|run| touch.lattice.first_run(run).is_some())
    })
}
