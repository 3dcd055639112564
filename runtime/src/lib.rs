//! The library that generated MPI programs link.
