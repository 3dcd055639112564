//! An automatic parallelizing compiler for Fortran and C.
