//! Work, messages and planning on one scale.

use crate::Machine;

/// Picoseconds.
pub type Cost = i128;

impl Machine {
    pub fn work(&self, operations: impl Into<Cost>) -> Cost {
        Cost::from(self.operation) * operations.into()
    }

    /// Stands in for unknown work: computing this much output, at 13 operations for each `double`.
    pub fn sweep(&self, bytes: i64) -> Cost {
        self.work(bytes) * 5 / 3
    }

    /// How much longer than its neighbour a rank may take over the same work. A smaller gain is none.
    pub fn noise(work: Cost) -> Cost {
        work / 16
    }

    pub fn copy(&self, bytes: i64) -> Cost {
        Cost::from(self.copied_byte) * Cost::from(bytes)
    }

    /// What bytes add to the messages that carry them.
    pub fn transfer(&self, bytes: impl Into<Cost>) -> Cost {
        Cost::from(self.byte) * bytes.into()
    }

    /// Sending or receiving one message.
    pub fn message(&self, bytes: impl Into<Cost>) -> Cost {
        Cost::from(self.latency) + self.transfer(bytes)
    }

    /// One rank giving the same bytes to others through a tree, which has `members` in all.
    pub fn broadcast(&self, bytes: i64, members: usize) -> Cost {
        2 * self.message(bytes) * Cost::from(members.max(1).ilog2())
    }

    /// Combining this many bytes of results from all ranks.
    pub fn collective(&self, bytes: i64, ranks: usize) -> Cost {
        2 * self.message(bytes) * Cost::from(ranks.next_power_of_two().ilog2())
    }

    /// Making a plan that the cache does not have.
    pub fn planning(&self, blocks: usize, runs: i64) -> Cost {
        Cost::from(self.planned_block) * blocks as Cost + Cost::from(self.planned_run) * Cost::from(runs)
    }
}
