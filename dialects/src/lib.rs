//! The IR of pcc: the `loop`, `dist` and `mpi` dialects, and their typed Rust form.

pub mod ir;
mod mlir;

pub use mlir::*;
