//! The library that generated MPI programs link. `include/pcc_runtime.h` documents its interface, and
//! `docs/runtime.md` how it works.
//!
//! [`planner`] decides, and knows nothing of MPI. `process` carries its plans out, and is all that faces C.

pub mod planner;
mod process;
