//! The loop dialect to C and Fortran source.
