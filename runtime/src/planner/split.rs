//! Splits: process grids, with a cut of one template along each dimension.
//!
//! A nest follows a split along those of its loops that are on the split's templates, whatever their order. Along
//! any other dimension it stays on the ranks in line with one *anchor*.

use super::description::Description;
use super::digest::Digest;
use super::nest::{LEVELS, Level, Tile, Tiling};
use super::ranks::Rank;
use super::template::{Cells, Cut};
use super::work::Work;
use pcc_cost::{Machine, Share, Side, Volume};

/// A template's number, or for an outer loop without one, its site.
pub type Key = Result<i64, usize>;

/// A description's loops as its site sees them.
#[derive(Clone, Copy)]
pub struct Nest<'a> {
    pub description: &'a Description,
    pub site: Option<usize>,
}

impl Nest<'_> {
    /// The levels that are on a template.
    pub fn keys(self) -> impl Iterator<Item = (usize, Key)> {
        let key = move |(at, level): (usize, &Level)| match level.template {
            Some((template, _)) => Some((at, Ok(template))),
            None => self.site.filter(|_| at == 0).map(|site| (at, Err(site))),
        };
        self.description.levels().iter().enumerate().filter_map(key)
    }

    fn cells(self, level: usize) -> Cells {
        Cells::of(&self.description.levels()[level])
    }

    fn can_cycle(self) -> bool {
        self.description.tiling != Tiling::Single && !self.description.in_order
    }
}

#[derive(Debug)]
pub struct Split {
    /// Ranks are numbered fastest along the last.
    cuts: Vec<(Key, Cut)>,
    pub digest: i64,
}

impl Split {
    /// The split that suits a nest best, which covers so many bytes of an array.
    pub fn fresh(nest: Nest, bytes: i64, ranks: usize, machine: &Machine) -> Self {
        let (levels, whole) = (nest.description.levels(), nest.description.whole());
        let mut sides = whole.0.map(|block| Side { trips: block.trips, halo: 0, share: Share::Never });
        for (at, key) in nest.keys() {
            let is_first = nest.keys().all(|(other, same)| other >= at || same != key);
            let share = if is_first { levels[at].share } else { Share::Never };
            sides[at] = Side { halo: levels[at].halo, share, ..sides[at] };
        }
        let mut grid = [1; LEVELS];
        if sides[1..].iter().all(|side| side.share == Share::Never) {
            grid[0] = ranks;
        } else {
            grid = machine.grid(&Volume { sides, bytes }, ranks);
        }
        let cut = |at: usize| match levels[at].cyclic.filter(|_| nest.can_cycle()) {
            Some(block @ 1..) => Cut::cyclic(nest.cells(at), block, grid[at]),
            Some(_) => {
                let trips = machine.cyclic_block(sides[at].trips, bytes, grid[at]);
                Cut::cyclic(nest.cells(at), trips.saturating_mul(whole.0[at].step.saturating_abs()), grid[at])
            }
            None => Cut::even(
                nest.cells(at),
                if at == 0 { nest.description.work } else { Work::Unknown },
                grid[at],
            ),
        };
        let cuts: Vec<_> =
            nest.keys().filter(|&(at, _)| grid[at] > 1).map(|(at, key)| (key, cut(at))).collect();
        let add = |digest: Digest, (key, cut): &(Key, Cut)| cut.digest(digest.with([key.unwrap_or(-1)]));
        Self { digest: cuts.iter().fold(Digest::default(), add).word(), cuts }
    }

    /// Each cut, with the level of the nest that follows it.
    fn followed(&self, nest: Nest) -> impl Iterator<Item = (&Cut, Option<usize>)> {
        self.cuts
            .iter()
            .map(move |(key, cut)| (cut, nest.keys().find(|(_, own)| own == key).map(|(at, _)| at)))
    }

    fn along(&self, nest: Nest) -> impl Iterator<Item = (&Cut, Cells)> {
        self.followed(nest).filter_map(move |(cut, level)| Some((cut, nest.cells(level?))))
    }

    pub fn dimensions(&self) -> usize {
        self.cuts.len()
    }

    /// The dimensions that no loop of the nest follows.
    pub fn unfollowed(&self, nest: Nest) -> usize {
        self.followed(nest).filter(|(_, level)| level.is_none()).count()
    }

    /// Whether it cuts a loop that the nest would never cut of its own accord.
    pub fn is_foreign(&self, nest: Nest) -> bool {
        let levels = nest.description.levels();
        self.followed(nest).any(|(_, level)| level.is_some_and(|at| levels[at].share == Share::Never))
    }

    pub fn suits(&self, nest: Nest) -> bool {
        let levels = nest.description.levels();
        let is_forced = |level: &Level| level.share.weight().is_some();
        let cuts_forced = || self.followed(nest).any(|(_, at)| at.is_some_and(|at| is_forced(&levels[at])));
        (!levels.iter().any(is_forced) || cuts_forced())
            && self.along(nest).all(|(cut, cells)| cut.suits(cells) && (!cut.is_cyclic() || nest.can_cycle()))
    }

    pub fn dwarfs(&self, nest: Nest) -> bool {
        self.along(nest).any(|(cut, cells)| cut.dwarfs(cells))
    }

    pub fn distance(&self, nest: Nest) -> i128 {
        self.along(nest).map(|(cut, cells)| cut.distance(cells)).sum()
    }

    /// Whether it cuts this template into one block for each rank.
    pub fn is_slabs_of(&self, template: Key) -> bool {
        matches!(&self.cuts[..], [(key, cut)] if *key == template && !cut.is_cyclic())
    }

    pub fn is_cyclic(&self) -> bool {
        self.cuts.iter().any(|(_, cut)| cut.is_cyclic())
    }

    /// The tiles of a nest, each with its rank, in iteration order.
    pub fn tiles(&self, nest: Nest, anchor: Rank) -> Vec<(Rank, Tile)> {
        let mut stride: usize = self.cuts.iter().map(|(_, cut)| cut.parts).product();
        let mut origin = 0;
        let mut by_level = [None; LEVELS];
        for (cut, level) in self.followed(nest) {
            stride /= cut.parts;
            match level {
                Some(level) => by_level[level] = Some((cut, stride)),
                None => origin += anchor / stride % cut.parts * stride,
            }
        }
        let mut tiles = vec![(origin, nest.description.whole())];
        for (level, along) in by_level.into_iter().enumerate() {
            let Some((cut, stride)) = along else { continue };
            let blocks = cut.blocks(nest.cells(level));
            let divide = |(rank, tile): (Rank, Tile)| {
                blocks.iter().map(move |&(part, block)| (rank + part * stride, tile.with(level, block)))
            };
            tiles = tiles.into_iter().flat_map(divide).collect();
        }
        tiles
    }
}
