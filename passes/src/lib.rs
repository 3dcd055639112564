//! The analyses, passes and pipelines of pcc.

mod pass;
pub mod pipelines;

pub use pass::{Options, Pass, PassOption};

/// Every pass of pcc.
pub const PASSES: &[Pass] = &[];
