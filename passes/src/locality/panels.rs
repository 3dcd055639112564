//! Tiles a factorization in which each step updates all later columns, so that ranks can share it.
//!
//! ```text
//! for k                                   for each tile of steps K and columns J
//!   finish column k                         for k in K
//!   for j > k                       =>        finish column k, if it is in J
//!     for i: s += q[i][k]*a[i][j]             for i: for j in J: s[j] += q[i][k]*a[i][j]
//!     for i: a[i][j] -= q[i][k]*s             for i: for j in J: a[i][j] -= q[i][k]*s[j]
//! ```
//!
//! Where columns are strided, dividing them in each step would take longer to plan than to compute. A tile's columns
//! also stay in the cache for all its steps.

use super::formulas::Piece;
use super::nest::{Nest, Statement};
use super::tiling::{Plan, Tiling};
use crate::analysis::streams::Pace;
use crate::analysis::symbolic::Poly;
use itertools::Itertools;

const TILE: [i64; 2] = [64, 64];
const LEAST_TRIPS: [i64; 3] = [128, 128, 32];

pub fn plan<'p>(nest: &Nest<'_, 'p>) -> Option<Plan<'p>> {
    let hot = nest.statements.iter().positions(|it| it.loops.len() == 3).collect_vec();
    let update = hot.iter().map(|it| nest.statements[*it].loops[1]).all_equal_value().ok()?;
    let (step, columns) = (nest.progress(&nest.statements[0], 0), &nest.loops[update]);
    let pivot = &(&columns.range[0] * columns.step) + -1;
    let mut accesses = hot.iter().flat_map(|it| &nest.statements[*it].accesses);
    let is_by_rows = accesses.all(|it| nest.pace(it, 1) != Pace::Leaps);
    (nest.depth() == 3 && columns.is_parallel() && is_by_rows && (&pivot - &step).as_constant().is_some())
        .then_some(())?;

    let is_update = |it: &Statement| it.loops.get(1) == Some(&update);
    let column = |it: &Statement| if is_update(it) { nest.progress(it, 1) } else { pivot.clone() };
    let piece = |(number, statement): (usize, &Statement)| {
        let mut time = nest.source_time(statement);
        let lane = if is_update(statement) { std::mem::take(&mut time[2]) } else { Poly::default() };
        Piece::all(number, nest.vector(&[time, vec![lane]].concat()))
    };
    let tiling = Tiling {
        coordinates: nest.statements.iter().map(|it| [step.clone(), column(it)]).collect(),
        sizes: TILE.map(Some),
        keeps_bodies: false,
        is_uneven: true,
        ..Tiling::of_rows(vec![], 0, nest.statements.iter().enumerate().map(piece).collect())
    };
    Some(Plan {
        summary: "tiled in panels of columns, which stay in the cache for many steps",
        tilings: vec![tiling],
        least_trips: (hot[0], LEAST_TRIPS.into()),
    })
}
