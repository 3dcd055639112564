//! Cuts of a template, which say where each rank's cells lie along it.

use super::axis::Block;
use super::digest::Digest;
use super::nest::Level;
use super::work::Work;

/// A loop's iterations as cells of a template.
#[derive(Clone, Copy)]
pub struct Cells {
    pub iterations: Block,
    /// The cell of index 0.
    pub offset: i64,
}

impl Cells {
    pub fn of(level: &Level) -> Self {
        Self { iterations: level.iterations, offset: level.template.map_or(0, |(_, offset)| offset) }
    }

    /// The cell of the iteration that has `below` others in lower cells.
    fn ascending(self, below: i64) -> i128 {
        let lowest = self.iterations.first.min(self.iterations.last());
        i128::from(lowest)
            + i128::from(self.offset)
            + i128::from(below) * i128::from(self.iterations.step).abs()
    }

    fn range(self) -> (i128, i128) {
        (self.ascending(0), self.ascending(self.iterations.trips - 1))
    }

    fn count_below(self, cell: i128) -> i64 {
        let step = i128::from(self.iterations.step).abs();
        ((cell - self.ascending(0) + step - 1) / step).clamp(0, self.iterations.trips.into()) as i64
    }
}

/// A cyclic cut gives a loop at most this many blocks, since every rank plans them all.
const MOST_BLOCKS: i128 = 1 << 16;

#[derive(Debug)]
enum Pattern {
    /// The first cell of each part but the first. The outer parts take any cells beyond the range.
    Edges(Vec<i128>),
    /// Blocks of so many cells are dealt in turn, from the start of the range.
    Cyclic(i128),
}

/// One template, divided into parts.
#[derive(Debug)]
pub struct Cut {
    pub parts: usize,
    pattern: Pattern,
    /// The cells that it was made for.
    range: (i128, i128),
}

impl Cut {
    /// Gives each part one block, with the same share of the work.
    pub fn even(cells: Cells, work: Work, parts: usize) -> Self {
        let Block { step, trips, .. } = cells.iterations;
        let work = match work {
            Work::Linear { first, last } if step < 0 => Work::Linear { first: last, last: first },
            work => work,
        };
        let total = work.of_first(trips, trips);
        let edge = |part: usize| {
            let (mut low, mut high) = (0, trips);
            while low < high {
                let middle = low + (high - low) / 2;
                if work.of_first(middle, trips) * (parts as i128) < total * part as i128 {
                    low = middle + 1;
                } else {
                    high = middle;
                }
            }
            cells.ascending(low)
        };
        Self { parts, pattern: Pattern::Edges((1..parts).map(edge).collect()), range: cells.range() }
    }

    pub fn cyclic(cells: Cells, block: i64, parts: usize) -> Self {
        let range = cells.range();
        let least = 2 * (range.1 - range.0) / MOST_BLOCKS + 1;
        Self { parts, pattern: Pattern::Cyclic(least.max(block.into())), range }
    }

    pub fn is_cyclic(&self) -> bool {
        matches!(self.pattern, Pattern::Cyclic(_))
    }

    pub fn digest(&self, digest: Digest) -> Digest {
        match &self.pattern {
            Pattern::Edges(edges) => digest.with(edges.iter().map(|&edge| edge as i64)),
            Pattern::Cyclic(block) => digest.with([i64::MIN, *block as i64, self.range.0 as i64]),
        }
        .with([self.parts as i64])
    }

    /// The blocks that are not empty, each with its part, in iteration order.
    pub fn blocks(&self, cells: Cells) -> Vec<(usize, Block)> {
        let all = cells.iterations;
        let mut blocks = Vec::new();
        let mut from = 0;
        while from < all.trips {
            let (part, end) = self.part_at(cells.ascending(from));
            let to = end.map_or(all.trips, |end| cells.count_below(end));
            let block =
                if all.step > 0 { all.part(from, to) } else { all.part(all.trips - to, all.trips - from) };
            blocks.push((part, block));
            from = to;
        }
        if all.step < 0 {
            blocks.reverse();
        }
        blocks
    }

    /// The part that has a cell, and the cell at which that block ends.
    fn part_at(&self, cell: i128) -> (usize, Option<i128>) {
        match &self.pattern {
            Pattern::Edges(edges) => {
                let part = edges.partition_point(|&edge| edge <= cell);
                (part, edges.get(part).copied())
            }
            Pattern::Cyclic(block) => {
                let turn = (cell - self.range.0).div_euclid(*block);
                (turn.rem_euclid(self.parts as i128) as usize, Some(self.range.0 + (turn + 1) * block))
            }
        }
    }

    /// Whether the outer parts can absorb what these cells have beyond its range.
    pub fn suits(&self, cells: Cells) -> bool {
        let (low, high) = cells.range();
        (self.range.0 - low).max(0) + (high - self.range.1).max(0) <= (high - low) / 4 + 2
    }

    /// Whether it was made for so many more cells that it probably lays out other data.
    pub fn dwarfs(&self, cells: Cells) -> bool {
        let (low, high) = cells.range();
        self.range.1 - self.range.0 > 5 * (high - low + 1)
    }

    pub fn distance(&self, cells: Cells) -> i128 {
        let (low, high) = cells.range();
        (self.range.0 - low).abs() + (self.range.1 - high).abs()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cells(first: i64, last: i64, step: i64, offset: i64) -> Cells {
        Cells { iterations: Block::between(first, last, step), offset }
    }

    fn bounds(cut: &Cut, cells: Cells) -> Vec<(usize, i64, i64)> {
        cut.blocks(cells).into_iter().map(|(part, block)| (part, block.first, block.last())).collect()
    }

    #[test]
    fn later_loops_keep_the_edges_of_the_first() {
        let cut = Cut::even(cells(1, 12, 1, 0), Work::Unknown, 3);
        assert_eq!(bounds(&cut, cells(0, 13, 1, 0)), [(0, 0, 4), (1, 5, 8), (2, 9, 13)]);
        assert_eq!(bounds(&cut, cells(2, 7, 1, -1)), [(0, 2, 5), (1, 6, 7)]);
        assert_eq!(bounds(&cut, cells(12, 1, -3, 0)), [(2, 12, 9), (1, 6, 6), (0, 3, 3)]);
    }

    #[test]
    fn a_triangle_is_cut_by_its_work() {
        let cut = Cut::even(cells(1, 1000, 1, 0), Work::Linear { first: 1, last: 1000 }, 2);
        assert_eq!(bounds(&cut, cells(1, 1000, 1, 0)), [(0, 1, 708), (1, 709, 1000)]);
    }

    #[test]
    fn cyclic_blocks_stay_with_their_parts_as_a_loop_shrinks() {
        let cut = Cut::cyclic(cells(1, 10, 1, 0), 3, 2);
        assert_eq!(
            bounds(&cut, cells(0, 10, 1, 0)),
            [(1, 0, 0), (0, 1, 3), (1, 4, 6), (0, 7, 9), (1, 10, 10)]
        );
        assert_eq!(bounds(&cut, cells(10, 5, -1, 0)), [(1, 10, 10), (0, 9, 7), (1, 6, 5)]);
    }
}
