//! The IR of pcc: the `loop`, `dist` and `mpi` dialects, and their typed Rust form.

pub mod ir;
