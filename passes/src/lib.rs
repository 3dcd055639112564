//! The analyses, passes and pipelines of pcc.

pub mod manager;
mod analysis;
mod pass;
pub mod pipelines;

pub use pass::{Options, Pass, PassOption};

/// Every pass of pcc.
pub const PASSES: &[Pass] = &[];
