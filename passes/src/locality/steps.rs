//! Tiles the time loop of a stencil, so that several steps use each row while it is in the cache.
//!
//! ```text
//! for t                            for each few steps, for each row r
//!   for i: b[i][:] = f(a)    =>      for t in those steps
//!   for i: a[i][:] = g(b)              b[r - 2t][:] = f(a);  a[r - 2t - 1][:] = g(b)
//! ```
//!
//! Each sweep trails the one before by as many rows as their dependences need. Threads take tiles along diagonals.

use super::dependences::Dependences;
use super::formulas::Piece;
use super::nest::Nest;
use super::tiling::{Plan, Tiling};
use crate::analysis::symbolic::Poly;
use itertools::Itertools;

const STEPS_A_TILE: i64 = 8;
const ROWS_A_TILE: i64 = 48;
const MOST_LAG: i64 = 8;
/// With fewer rows there are too few tiles on a diagonal, and with shorter ones the grid is in the cache anyway.
const LEAST_ROWS: i64 = 512;
const LEAST_COLUMNS: i64 = 256;

/// Whether a loop repeats parallel sweeps over a plane. The planes of a 3-D grid are too large to stay in a core's cache.
pub fn is_time_loop(nest: &Nest) -> bool {
    let repeats = |it: &super::nest::Statement| {
        it.references
            .iter()
            .flat_map(|it| it.subscripts.iter().flatten())
            .all(|it| !it.atoms().contains(&nest.indices[0]))
    };
    nest.depth() == 3
        && nest.loops[1..].iter().all(|it| it.is_parallel())
        && nest.statements.iter().all(repeats)
}

pub fn plan<'a, 'p>(nest: &Nest<'a, 'p>, dependences: &Dependences<'a>) -> Option<Plan<'p>> {
    let step = nest.progress(&nest.statements[0], 0);
    let row_of = |number: usize| {
        let statement = &nest.statements[number];
        let written = || statement.references.iter().find(|it| it.writes)?.subscripts.first()?.clone();
        if statement.loops.len() == 3 { Some(nest.progress(statement, 1)) } else { written() }
    };
    let place = |number, row: &Poly| Piece::all(number, nest.vector(&[step.clone(), row.clone()]));
    let mut rows: Vec<Poly> = vec![];
    for (_, sweep) in &(0..nest.statements.len()).chunk_by(|it| nest.statements[*it].positions[0]) {
        let own: Vec<Poly> = sweep.map(row_of).collect::<Option<_>>()?;
        let with_lag = |lag| rows.iter().cloned().chain(own.iter().map(|it| it + lag)).collect_vec();
        rows = (0..=MOST_LAG).map(with_lag).find(|rows| {
            let places = rows.iter().enumerate().map(|(number, row)| place(number, row)).collect_vec();
            nest.pairs(&dependences.all, &places).never("a0 = b0 and a1 > b1")
        })?;
    }
    let places = rows.iter().enumerate().map(|(number, row)| place(number, row)).collect_vec();
    let pairs = nest.pairs(&dependences.all, &places);
    let skew = (0..=MOST_LAG).find(|skew| pairs.never(&format!("a1 + {skew}a0 > b1 + {skew}b0")))?;

    let coordinates = rows.iter().map(|row| [step.clone(), row + &(&step * skew)]).collect_vec();
    let piece = |(number, [_, row]): (usize, &[Poly; 2])| {
        Piece::all(
            number,
            nest.vector(&[vec![row.clone()], nest.source_time(&nest.statements[number])].concat()),
        )
    };
    let pieces = coordinates.iter().enumerate().map(piece).collect();
    let tiling = Tiling {
        coordinates,
        sizes: [Some(STEPS_A_TILE), Some(ROWS_A_TILE)],
        is_uneven: true,
        // Statements of one loop may write different rows.
        keeps_bodies: nest
            .statements
            .iter()
            .tuple_windows()
            .zip(rows.iter().tuple_windows())
            .all(|((one, other), (own, theirs))| one.loops != other.loops || own == theirs),
        ..Tiling::of_rows(vec![], 0, pieces)
    };
    Some(Plan {
        summary: "tiled in time, so that several steps use each row while it is in the cache",
        tilings: vec![tiling],
        least_trips: (
            nest.statements.iter().position(|it| it.loops.len() == 3)?,
            vec![STEPS_A_TILE / 2, LEAST_ROWS, LEAST_COLUMNS],
        ),
    })
}
