//! The operations in a loop, and in each rank's share of it.

use super::description::Description;
use super::nest::{LEVELS, Tile};
use super::ranks::Rank;

/// The operations in one iteration of a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    /// The loop is divided whenever that is legal.
    Unknown,
    /// Changes linearly from the first iteration to the last.
    Linear { first: i64, last: i64 },
}

impl Work {
    /// The operations in the first `done` out of `trips` iterations. Unknown work counts as even.
    pub fn of_first(self, done: i64, trips: i64) -> i128 {
        let (first, last) = match self {
            Self::Unknown => (1 << 10, 1 << 10),
            Self::Linear { first, last } => (first, last),
        };
        // The bounds keep the products in range, and lie beyond any loop that ends.
        let [first, last] = [first, last].map(|work| i128::from(work.clamp(1, 1 << 44)));
        let done = i128::from(done);
        let growth = if first == last || trips < 2 { 0 } else { done * (done - 1) / i128::from(trips - 1) };
        (done * first + growth * (last - first) / 2).min(1 << 80)
    }
}

impl Description {
    pub(super) fn operations(&self) -> i128 {
        self.work.of_first(self.iterations().trips, self.iterations().trips)
    }

    fn operations_in(&self, tile: &Tile) -> i128 {
        let whole = self.whole();
        let (before, trips) = (whole.0[0].trips_before(tile.0[0]), whole.0[0].trips);
        let rows = self.work.of_first(before + tile.0[0].trips, trips) - self.work.of_first(before, trips);
        let narrow = |part: i128, at: usize| {
            part.saturating_mul(tile.0[at].trips.into()) / i128::from(whole.0[at].trips)
        };
        (1..LEVELS).fold(rows, narrow)
    }

    /// The operations of the rank that has most.
    pub(super) fn busiest(&self, tiles: &[(Rank, Tile)]) -> i128 {
        let mut loads = vec![0; tiles.iter().map(|(rank, _)| rank + 1).max().unwrap_or(0)];
        tiles.iter().for_each(|(rank, tile)| loads[*rank] += self.operations_in(tile));
        loads.into_iter().max().unwrap_or(0)
    }
}
