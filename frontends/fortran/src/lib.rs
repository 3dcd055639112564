//! Fortran source to the loop dialect.
