//! Splits: the instances of a template, which say where each rank's block of cells begins.

use super::axis::Block;
use super::description::Description;
use super::digest::Digest;
use super::ranks::Rank;
use super::work::{Cost, Work};

/// A loop's iterations as cells of a template.
#[derive(Clone, Copy)]
pub struct Cells {
    pub iterations: Block,
    /// The cell of index 0.
    pub offset: i64,
}

impl Cells {
    pub fn of(description: &Description) -> Self {
        Self {
            iterations: description.iterations,
            offset: description.template.map_or(0, |(_, offset)| offset),
        }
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

/// The outer ranks take any cells beyond the range that the split was made for.
#[derive(Debug)]
pub struct Split {
    /// The first cell of each rank but rank 0.
    edges: Vec<i128>,
    range: (i128, i128),
    pub digest: i64,
}

impl Split {
    /// Gives each rank the same share of the work.
    pub fn even(cells: Cells, work: Work, ranks: usize) -> Self {
        let Block { step, trips, .. } = cells.iterations;
        let work = match work {
            Work::Linear { first, last } if step < 0 => Work::Linear { first: last, last: first },
            work => work,
        };
        let total = work.of_first(trips, trips);
        let edge = |rank: usize| {
            let (mut low, mut high) = (0, trips);
            while low < high {
                let middle = low + (high - low) / 2;
                if work.of_first(middle, trips) * (ranks as Cost) < total * rank as Cost {
                    low = middle + 1;
                } else {
                    high = middle;
                }
            }
            cells.ascending(low)
        };
        let edges: Vec<_> = (1..ranks).map(edge).collect();
        let digest = Digest::default().with(edges.iter().map(|&edge| edge as i64)).word();
        Self { edges, range: cells.range(), digest }
    }

    /// The ranks that have iterations, in iteration order.
    pub fn blocks(&self, cells: Cells) -> Vec<(Rank, Block)> {
        let all = cells.iterations;
        let ends = self.edges.iter().map(|&edge| cells.count_below(edge)).chain([all.trips]);
        let mut blocks = Vec::new();
        let mut from = 0;
        for (rank, to) in ends.enumerate() {
            if from < to {
                blocks.push((
                    rank,
                    if all.step > 0 {
                        all.part(from, to)
                    } else {
                        all.part(all.trips - to, all.trips - from)
                    },
                ));
            }
            from = to;
        }
        if all.step < 0 {
            blocks.reverse();
        }
        blocks
    }

    /// Whether the outer ranks can absorb what these cells have beyond its range.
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

/// The cost of the largest of these blocks, which make up a loop in iteration order.
pub fn busiest(work: Work, blocks: &[(Rank, Block)]) -> Cost {
    let trips = blocks.iter().map(|(_, block)| block.trips).sum();
    let mut done = 0;
    let cost = |(_, block): &(Rank, Block)| {
        done += block.trips;
        work.of_first(done, trips) - work.of_first(done - block.trips, trips)
    };
    blocks.iter().map(cost).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bounds(split: &Split, iterations: Block, offset: i64) -> Vec<(Rank, i64, i64)> {
        split
            .blocks(Cells { iterations, offset })
            .into_iter()
            .map(|(rank, b)| (rank, b.first, b.last()))
            .collect()
    }

    #[test]
    fn later_loops_keep_the_edges_of_the_first() {
        let split = Split::even(Cells { iterations: Block::between(1, 12, 1), offset: 0 }, Work::Unknown, 3);
        assert_eq!(bounds(&split, Block::between(0, 13, 1), 0), [(0, 0, 4), (1, 5, 8), (2, 9, 13)]);
        assert_eq!(bounds(&split, Block::between(2, 7, 1), -1), [(0, 2, 5), (1, 6, 7)]);
        assert_eq!(bounds(&split, Block::between(12, 1, -3), 0), [(2, 12, 9), (1, 6, 6), (0, 3, 3)]);
    }

    #[test]
    fn a_triangle_is_split_by_its_work() {
        let iterations = Block::between(1, 1000, 1);
        let split = Split::even(Cells { iterations, offset: 0 }, Work::Linear { first: 1, last: 1000 }, 2);
        assert_eq!(bounds(&split, iterations, 0), [(0, 1, 708), (1, 709, 1000)]);
    }
}
