//! Tiles the time loop of a stencil, so that several steps use each row while it is in the cache.
//!
//! ```text
//! for t                            for each few steps, for each row r
//!   for i: b[i][:] = f(a)    =>      for t in those steps
//!   for i: a[i][:] = g(b)              b[r - 2t][:] = f(a);  a[r - 2t - 1][:] = g(b)
//! ```
//!
//! Each sweep trails the one before by as many rows as their dependences need. Threads take tiles along diagonals.
//! A rank takes a slab of rows, and starts so far beyond it that its last step needs nothing from its neighbours.

use super::dependences::Dependences;
use super::formulas::Piece;
use super::nest::{Nest, Statement};
use super::ranks::Slabs;
use super::references::Reference;
use super::tiling::{Phase, Plan, Tiling};
use crate::analysis::symbolic::Poly;
use itertools::Itertools;
use pcc_dialects::ir::{Place, TemplateId};

pub const STEPS_A_TILE: i64 = 8;
const ROWS_A_TILE: i64 = 48;
const MOST_LAG: i64 = 8;
/// With fewer rows there are too few tiles on a diagonal, and with shorter ones the grid is in the cache anyway.
const LEAST_ROWS: i64 = 512;
const LEAST_COLUMNS: i64 = 256;

/// Whether a loop repeats parallel sweeps over a plane. The planes of a 3-D grid are too large to stay in a core's cache.
pub fn is_time_loop(nest: &Nest) -> bool {
    let repeats = |it: &Statement| {
        it.references
            .iter()
            .flat_map(|it| it.subscripts.iter().flatten())
            .all(|it| !it.atoms().contains(&nest.indices[0]))
    };
    nest.depth() == 3
        && nest.loops[1..].iter().all(|it| it.is_parallel())
        && nest.statements.iter().all(repeats)
}

/// A line through rows and steps that no dependence crosses backwards: `row + lag + skew * step` never falls.
struct Front {
    /// For each statement.
    lags: Vec<i64>,
    skew: i64,
}

impl Front {
    fn find<'a>(nest: &Nest<'a, '_>, dependences: &Dependences<'a>, rows: &[Poly]) -> Option<Self> {
        let pairs = |lags: &[i64]| {
            let place = |(number, lag): (usize, &i64)| {
                Piece::all(number, nest.vector(&[step(nest), &rows[number] + *lag]))
            };
            nest.pairs(&dependences.all, &lags.iter().enumerate().map(place).collect_vec())
        };
        let mut lags = vec![];
        for sweep in nest.statements.chunk_by(|one, other| one.positions[0] == other.positions[0]) {
            let with_lag = |lag| [lags.clone(), vec![lag; sweep.len()]].concat();
            lags = (0..=MOST_LAG).map(with_lag).find(|lags| pairs(lags).never("a0 = b0 and a1 > b1"))?;
        }
        let pairs = pairs(&lags);
        let skew = (0..=MOST_LAG).find(|skew| pairs.never(&format!("a1 + {skew}a0 > b1 + {skew}b0")))?;
        Some(Self { lags, skew })
    }

    /// How far beyond a row a statement must run for all to reach that row, if so many steps are still to come.
    fn lead(&self, statement: usize, steps: &str) -> String {
        format!("{} + {}*({steps})", self.last_lag() - self.lags[statement], self.skew)
    }

    fn longest_lead(&self) -> i64 {
        self.last_lag() + self.skew * (STEPS_A_TILE - 1)
    }

    fn last_lag(&self) -> i64 {
        self.lags.iter().copied().max().unwrap_or(0)
    }
}

fn step(nest: &Nest) -> Poly {
    nest.progress(&nest.statements[0], 0)
}

/// Each statement's row. One that sets a boundary has that of the sweeps which write the same plane.
fn rows(nest: &Nest) -> Option<Vec<Poly>> {
    let plane = |it: &Reference| it.subscripts.first()?.clone().filter(|_| it.writes);
    let offset = |array: usize| {
        let mut sweeps = nest.statements.iter().filter(|it| it.loops.len() == 3);
        let offset = sweeps.find_map(|sweep| {
            Some(
                &sweep.references.iter().filter(|it| it.array == array).find_map(plane)?
                    - &nest.progress(sweep, 1),
            )
        });
        offset.filter(|it| nest.an.symbols.is_invariant(it)).unwrap_or_default()
    };
    let row = |statement: &Statement| match statement.loops.len() {
        3 => Some(nest.progress(statement, 1)),
        _ => statement.references.iter().find_map(|it| Some(&plane(it)? - &offset(it.array))),
    };
    nest.statements.iter().map(row).collect()
}

pub fn plan<'a, 'p>(nest: &Nest<'a, 'p>, dependences: &Dependences<'a>) -> Option<Plan<'p>> {
    let rows = rows(nest)?;
    along(nest, &rows, &Front::find(nest, dependences, &rows)?)
}

/// The plan for one rank, whose rows lie between the values of `ends`. It runs every instance that one of its own
/// depends on in the same tile of steps, since no dependence crosses either front.
pub fn plan_for_slab<'a, 'p>(
    nest: &Nest<'a, 'p>,
    dependences: &Dependences<'a>,
    on: (TemplateId, i64),
    ends: [Place; 2],
) -> Option<(Plan<'p>, Slabs)> {
    let rows = rows(nest)?;
    let mirrored = rows.iter().map(|row| -row).collect_vec();
    let (backward, forward) =
        (Front::find(nest, dependences, &mirrored)?, Front::find(nest, dependences, &rows)?);
    let mut plan = along(nest, &rows, &forward)?;
    let [first, last] = ends.clone().map(|it| nest.affine(&nest.an.symbols.input(it.load())));
    let to_come = format!("I + {} - {}", STEPS_A_TILE - 1, nest.affine(&step(nest)));
    let Phase::Scan(pieces) = &mut plan.tilings[0].phases[0] else { return None };
    for (number, piece) in pieces.iter_mut().enumerate() {
        let [before, after] = [&backward, &forward].map(|it| it.lead(number, &to_come));
        let row = nest.affine(&rows[number]);
        *piece = piece.clone().and(&format!("{first} - ({before}) <= {row} <= {last} + {after}"));
    }
    Some((plan, Slabs { on, rows, margins: [backward, forward].map(|it| it.longest_lead()), ends }))
}

fn along<'p>(nest: &Nest<'_, 'p>, rows: &[Poly], Front { lags, skew }: &Front) -> Option<Plan<'p>> {
    let rows = rows.iter().zip(lags).map(|(row, lag)| row + *lag).collect_vec();
    let coordinates = rows.iter().map(|row| [step(nest), row + &(&step(nest) * *skew)]).collect_vec();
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
