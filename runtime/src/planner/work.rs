//! The cost model: operations, messages and bytes on one scale. It uses neither clocks nor floating
//! point, so every rank comes to the same figures.

/// Picoseconds, roughly.
pub type Cost = i128;

pub const OPERATION: Cost = 300;
/// Sending or receiving one message, and each of its bytes.
pub const MESSAGE: Cost = 700_000;
pub const BYTE: Cost = 150;
/// Describing a loop and finding its plan.
pub const DIVISION: Cost = 500_000;
/// Stands in for unknown work: computing one byte of output.
pub const WRITTEN_BYTE: Cost = 500;

/// Combining a loop's results.
pub fn collective(ranks: usize) -> Cost {
    2 * MESSAGE * Cost::from(ranks.next_power_of_two().ilog2())
}

/// The operations in one iteration of a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    /// The loop is divided whenever that is legal.
    Unknown,
    /// Changes linearly from the first iteration to the last.
    Linear { first: i64, last: i64 },
}

impl Work {
    /// The cost of the first `done` out of `trips` iterations. Unknown work counts as even.
    pub fn of_first(self, done: i64, trips: i64) -> Cost {
        let (first, last) = match self {
            Self::Unknown => (1, 1),
            Self::Linear { first, last } => (first, last),
        };
        // The bounds keep the products in range, and lie beyond any loop that ends.
        let [first, last] = [first, last].map(|work| Cost::from(work.clamp(1, 1 << 44)));
        let done = Cost::from(done);
        let growth = if first == last || trips < 2 { 0 } else { done * (done - 1) / Cost::from(trips - 1) };
        OPERATION * (done * first + growth * (last - first) / 2)
    }
}
