//! Whole-program tests and benchmarks.
