//! The shared cost model, applied to estimates. Costs are in picoseconds.

use pcc_cost::Machine;

/// The bytes in a typical element.
const ELEMENT: i64 = 8;

#[derive(Clone, Copy)]
pub struct Model(pub Machine);

impl Model {
    pub fn work(&self, operations: f64) -> f64 {
        operations * self.0.work(1) as f64
    }

    /// Sending elements, and receiving them.
    pub fn elements(&self, count: f64) -> f64 {
        count * 2.0 * self.0.transfer(ELEMENT) as f64
    }
}
