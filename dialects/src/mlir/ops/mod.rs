//! How each type of the typed form is laid out as an operation. See [`ops!`] for how to read the tables.

mod craft;
mod declarations;
mod dist;
mod expressions;
mod mpi;
mod omp;
mod statements;
mod task;

pub use declarations::{read_program, write_program};

use super::attributes::known;
use super::read::{Result, View};
use super::table::{Op, ops};
use super::write::Draft;
use crate::ir::*;
