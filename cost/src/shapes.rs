//! The best shapes for a loop nest: its process grid, its cyclic blocks and the tiles of its pipeline.

use crate::{Cost, Machine};

/// The most dimensions in a process grid.
pub const GRID_DIMENSIONS: usize = 3;

/// How many ranks lie along each loop of a nest, outermost first.
pub type Grid = [usize; GRID_DIMENSIONS];

/// Whether a new process grid divides a loop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Share {
    #[default]
    Never,
    IfCheaper,
    Always,
    /// Always, among a number of ranks that is in proportion to this. `Always` counts as 1.
    Weighted(u16),
}

impl Share {
    /// `None` unless the loop must be divided.
    pub fn weight(self) -> Option<usize> {
        match self {
            Self::Never | Self::IfCheaper => None,
            Self::Always => Some(1),
            Self::Weighted(weight) => Some(weight.max(1).into()),
        }
    }
}

/// One loop of a nest.
#[derive(Clone, Copy, Debug)]
pub struct Side {
    pub trips: i64,
    /// The planes that cross a cut in one step, in both directions together.
    pub halo: i64,
    pub share: Share,
}

/// A nest, with the bytes that it covers in one array.
#[derive(Clone, Copy, Debug)]
pub struct Volume {
    pub sides: [Side; GRID_DIMENSIONS],
    pub bytes: i64,
}

const PAGE: Cost = 4 << 10;

/// The bytes from which on a run is sure to hold a huge page.
pub const LARGE_RUN: i64 = 4 << 20;

/// The calls over which a grid's plans are taken to be reused.
const REUSES: Cost = 64;

impl Volume {
    fn most_trips(&self, grid: Grid, level: usize) -> Cost {
        (self.sides[level].trips as u64).div_ceil(grid[level] as u64).into()
    }

    /// The part of `whole` that the busiest rank has.
    fn largest_part(&self, grid: Grid, whole: Cost) -> Cost {
        let along = |part, level| part * self.most_trips(grid, level) / Cost::from(self.sides[level].trips);
        (0..GRID_DIMENSIONS).fold(whole, along)
    }

    /// The grids of at most `ranks` ranks that cut only the loops which allow it, outer cuts first.
    fn grids(&self, ranks: usize) -> impl Iterator<Item = Grid> {
        let most = move |level: usize, left| if self.sides[level].share == Share::Never { 1 } else { left };
        let rows = (1..=most(0, ranks)).rev();
        rows.flat_map(move |a| (1..=most(1, ranks / a)).rev().map(move |b| [a, b, most(2, ranks / a / b)]))
    }
}

impl Machine {
    /// The cheapest grid. It leaves ranks out only if no grid of all ranks has iterations for each.
    pub fn grid(&self, volume: &Volume, ranks: usize) -> Grid {
        let levels = || 0..GRID_DIMENSIONS;
        let has_idle_ranks = |grid: &Grid| {
            grid.iter().product::<usize>() < ranks
                || levels().any(|at| grid[at] as i64 > volume.sides[at].trips)
        };
        let forced = || levels().filter_map(|level| Some((level, volume.sides[level].share.weight()?)));
        let all_weights: usize = forced().map(|(_, weight)| weight).product();
        // Among shares with one product, the sum of share / weight is least if they are in proportion.
        let lopsidedness = |grid: &Grid| {
            let unused = ranks - forced().map(|(level, _)| grid[level]).product::<usize>();
            (unused, forced().map(|(level, weight)| grid[level] * (all_weights / weight)).sum::<usize>())
        };
        let rating =
            |grid: &Grid| (lopsidedness(grid), has_idle_ranks(grid), self.step(volume, *grid, ranks));
        volume.grids(ranks).min_by_key(rating).unwrap_or([1; GRID_DIMENSIONS])
    }

    /// One step of a typical stencil, on the busiest rank.
    fn step(&self, volume: &Volume, grid: Grid, ranks: usize) -> Cost {
        let work = self.sweep(volume.bytes);
        let even = work / ranks as Cost;
        let computing = volume.largest_part(grid, work).max(even + Self::noise(even));
        let halo = |level: usize| {
            let plane = volume.largest_part(grid, volume.bytes.into()) / volume.most_trips(grid, level);
            let neighbours = if volume.sides[level].halo > 0 { (grid[level] - 1).min(2) } else { 0 };
            2 * neighbours as Cost * self.message(plane * Cost::from(volume.sides[level].halo) / 2)
        };
        // Cutting an inner loop breaks a rank's part into a run for each iteration of the outer ones.
        let innermost_cut = grid.iter().rposition(|&ranks| ranks > 1).unwrap_or(0);
        let runs =
            (0..innermost_cut).map(|level| volume.most_trips(grid, level)).fold(1, Cost::saturating_mul);
        let each_run = 2 * Cost::from(self.jump) + self.planning(0, ranks as i64) / REUSES;
        // Short runs get no huge pages, and each small page takes a jump too.
        let part = volume.largest_part(grid, volume.bytes.into());
        let pages =
            if part / runs < LARGE_RUN.into() { Cost::from(volume.bytes) / ranks as Cost / PAGE } else { 0 };
        Cost::from(self.jump) * pages
            + computing
            + (0..GRID_DIMENSIONS).map(halo).sum::<Cost>()
            + runs.min(1 << 40) * each_run
    }

    /// The iterations in one block of a cyclic cut of a loop that shrinks. Half a block is lost to imbalance in
    /// each call, and half of all blocks must be planned.
    pub fn cyclic_block(&self, trips: i64, bytes: i64, ranks: usize) -> i64 {
        let iteration = (self.copy(bytes / trips) / 2).max(1);
        let balanced = (Cost::from(trips) * self.planning(1, 0) / iteration).isqrt();
        balanced.min(Cost::from(trips) / (2 * ranks as Cost)).max(1) as i64
    }

    /// The tiles into which each stage of a pipeline cuts a block that costs `work` and has so many rows in
    /// all its arrays. The last stage starts `stages - 1` tiles late. Each tile costs a message, and in each row a
    /// jump to a new run and a new page. Its plan has so many `runs`.
    pub fn pipeline_tiles(&self, work: Cost, rows: i64, runs: i64, stages: usize) -> i64 {
        let each_tile =
            2 * (self.message(0) + Cost::from(self.jump) * Cost::from(rows)) + self.planning(0, runs);
        (work * (stages as Cost - 1) / each_tile).isqrt().clamp(1, 256) as i64
    }

    /// Whether to run the inside of a block while its halos travel, which takes a tile for each of its sides.
    pub fn overlap_pays(&self, moving: Cost, computing: Cost, tiles: usize) -> bool {
        moving.min(computing) > 2 * Cost::from(self.division) * tiles as Cost
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grid(machine: Machine, trips: [i64; 3], halo: i64, share: Share, ranks: usize) -> Grid {
        let sides = trips.map(|trips| Side { trips, halo, share });
        machine.grid(&Volume { sides, bytes: 8 * trips.iter().product::<i64>() }, ranks)
    }

    #[test]
    fn a_cube_gets_more_dimensions_as_ranks_and_bytes_get_dearer() {
        let cube = |machine, ranks| grid(machine, [256; 3], 2, Share::IfCheaper, ranks);
        let chosen = [2, 7, 16, 64].map(|ranks| cube(Machine::DEFAULT, ranks));
        assert_eq!(chosen, [[2, 1, 1], [7, 1, 1], [4, 4, 1], [8, 8, 1]]);
        assert_eq!(cube(Machine { byte: 20_000, ..Machine::DEFAULT }, 64), [4, 4, 4]);
    }

    #[test]
    fn without_halos_only_a_lack_of_planes_cuts_an_inner_loop() {
        let slab = |planes, ranks| grid(Machine::DEFAULT, [planes, 400, 400], 0, Share::IfCheaper, ranks);
        assert_eq!([slab(400, 16), slab(4, 16), slab(3, 7)], [[16, 1, 1], [4, 4, 1], [1, 7, 1]]);
    }

    #[test]
    fn a_forced_grid_is_as_square_as_the_rank_count_allows() {
        let forced = |ranks| grid(Machine::DEFAULT, [9; 3], 0, Share::Always, ranks);
        assert_eq!([4, 7, 8, 12].map(forced), [[2, 2, 1], [7, 1, 1], [2, 2, 2], [3, 2, 2]]);
    }

    #[test]
    fn a_weighted_grid_keeps_its_proportions() {
        let shares = [Share::Weighted(1), Share::Weighted(4), Share::Never];
        let volume = Volume { sides: shares.map(|share| Side { trips: 99, halo: 0, share }), bytes: 1 << 20 };
        let chosen = [2, 4, 7, 16].map(|ranks| Machine::DEFAULT.grid(&volume, ranks));
        assert_eq!(chosen, [[1, 2, 1], [1, 4, 1], [1, 7, 1], [2, 8, 1]]);
    }
}
