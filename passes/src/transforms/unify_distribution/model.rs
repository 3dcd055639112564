//! The shared cost model, applied to estimates of sizes. Costs are in picoseconds.

use super::choices::{Nest, Overlap};
use crate::distribution::sizes::UNKNOWN;
use pcc_cost::Machine;
use pcc_dialects::ir::Order;

/// The bytes in a typical element.
const ELEMENT: i64 = 8;
/// How often a nest inside two loops of unknown length, and a third, is taken to run.
const DEEP: f64 = 5e6;

#[derive(Clone, Copy)]
pub struct Model(pub Machine);

impl Model {
    pub fn ranks(&self) -> f64 {
        self.0.ranks as f64
    }

    pub fn work(&self, operations: f64) -> f64 {
        operations * self.0.work(1) as f64
    }

    pub fn message(&self) -> f64 {
        self.0.message(0) as f64
    }

    /// Sending elements, and receiving them.
    pub fn elements(&self, count: f64) -> f64 {
        count * 2.0 * self.0.transfer(ELEMENT) as f64
    }

    /// One run of a nest on the busiest rank, without the arrays that it moves.
    pub fn run(&self, nest: &Nest, order: Order) -> f64 {
        let ranks = self.ranks();
        let speedup = match (order, nest.overlap) {
            (Order::Concurrent, _) => ranks.min(nest.trips),
            // A pipeline spends a part of its time filling and draining.
            (Order::Pipelined, Overlap::Pieces) => 0.75 * ranks,
            (Order::Pipelined, Overlap::Sweeps) => ranks / 3.0,
            _ => 1.0,
        };
        let results = (nest.combined > 0.0 && order != Order::Owner).then(|| {
            self.0.collective(0, self.0.ranks as usize) as f64 + self.elements(nest.combined * ranks)
        });
        self.work(nest.work) / speedup.max(1.0) + self.0.division as f64 + results.unwrap_or(0.0)
    }

    /// Whether a nest works on a buffer that stays in the cache while outer loops stream other data through it. No
    /// distribution of that lasts, and moving it costs more than computing it.
    pub fn is_fleeting(&self, nest: &Nest, runs: f64) -> bool {
        runs >= DEEP && self.has_buffer(nest)
    }

    pub fn has_buffer(&self, nest: &Nest) -> bool {
        nest.smallest_array.is_some_and(|bytes| 2 * bytes <= self.0.cache_2 as u64)
    }

    /// Sharing out a plane makes all ranks wait for its owner before the nest and after it. They have drifted
    /// apart over the work since the last such nest: that of one plane if it is swept, and else that of all.
    pub fn waiting_for_owner(&self, nest: &Nest) -> f64 {
        let plane = nest.walks.iter().map(|walk| walk.elements).fold(1.0, f64::max);
        let elements = plane * if nest.is_swept { 1.0 } else { UNKNOWN };
        2.0 * elements / self.ranks() * Machine::noise(self.0.sweep(ELEMENT)) as f64
    }
}
