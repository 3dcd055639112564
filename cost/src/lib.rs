//! The cost model that pcc's passes and its runtime share: a [`Machine`], and the formulas on it.
//!
//! It uses neither clocks nor floating point, so all ranks and all runs come to the same figures.

mod formulas;
mod machine;
pub mod schedule;
mod shapes;

pub use formulas::Cost;
pub use machine::{Machine, MachineError};
pub use shapes::{GRID_DIMENSIONS, Grid, LARGE_RUN, Share, Side, Volume};
