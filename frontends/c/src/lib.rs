//! C source to the loop dialect.
