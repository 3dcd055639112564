//! The loops of a region that can be divided, and boxes of their iterations.

use super::axis::Block;
use pcc_cost::Share;

/// The most loops of one nest that are divided.
pub const LEVELS: usize = pcc_cost::GRID_DIMENSIONS;

/// One loop of a nest.
#[derive(Clone, Copy, Debug)]
pub struct Level {
    pub iterations: Block,
    /// The template, and the cell of iteration 0.
    pub template: Option<(i64, i64)>,
    /// The cells in each of the blocks that a new split deals out in turn; 0 leaves their size open.
    pub cyclic: Option<i64>,
    /// The planes that the program's stencils read across a cut of the template.
    pub halo: i64,
    pub share: Share,
}

impl Level {
    pub const fn of(iterations: Block) -> Self {
        Self { iterations, template: None, cyclic: None, halo: 0, share: Share::Never }
    }
}

/// Whether a rank may run its share in several tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tiling {
    Single,
    /// In iteration order, each with results of its own.
    Ordered,
    AnyOrder,
}

/// A block of each loop of a nest, outermost first. A level that the nest lacks has one iteration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile(pub [Block; LEVELS]);

impl Tile {
    pub const ONCE: Self = Self([Block::ONCE; LEVELS]);

    #[must_use]
    pub fn with(mut self, level: usize, block: Block) -> Self {
        self.0[level] = block;
        self
    }

    /// The trips of `whole` before this tile and after it, at one level.
    pub fn margins(&self, whole: &Self, level: usize) -> [i64; 2] {
        let (part, whole) = (self.0[level], whole.0[level]);
        let before = whole.trips_before(part);
        [before, whole.trips - before - part.trips]
    }

    /// This tile without `width` trips at both ends of these levels, followed by the tiles of that rim.
    pub fn peeled(self, levels: impl Iterator<Item = usize>, width: i64) -> Option<Vec<Self>> {
        let mut tiles = vec![self];
        for level in levels {
            let (inside, block) = (tiles[0], tiles[0].0[level]);
            let end = Some(block.trips - width).filter(|&end| end > width)?;
            tiles[0] = inside.with(level, block.part(width, end));
            tiles.extend(
                [block.part(0, width), block.part(end, block.trips)].map(|rim| inside.with(level, rim)),
            );
        }
        Some(tiles)
    }
}
