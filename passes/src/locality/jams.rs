//! Moves a strip of an outer loop inside all other loops, where its iterations run side by side as *lanes*.
//!
//! ```text
//! for j                         for each strip of j
//!   s = 0                         for j in it: s[j] = 0
//!   for i: s += a[i][j]    =>     for i: for j in it: s[j] += a[i][j]
//!   m[j] = s                      for j in it: m[j] = s[j]
//! ```
//!
//! Wide strips turn a walk down columns into one along rows. Narrow ones overlap the steps of several recurrences,
//! each of which would wait for its last result. In a wavefront each lane lags behind the one before.

use super::Settings;
use super::formulas::Piece;
use super::nest::{Nest, Statement};
use super::tiling::{Plan, Tiling};
use crate::analysis::streams::Pace;
use crate::analysis::symbolic::Poly;
use itertools::Itertools;
use pcc_dialects::ir::*;

/// Lanes for one pass over the data, for passes that should find it in the cache again, and for recurrences.
const STREAMING: i64 = 256;
const REUSING: i64 = 64;
const OVERLAPPING: i64 = 8;
/// Lanes of more accesses than this run out of registers and streams.
const MOST_OVERLAPPED_ACCESSES: usize = 16;
/// The rows and columns of a wavefront that a thread takes at a time.
const SHARED_TILE: [i64; 2] = [8 * OVERLAPPING, 256];
const MOST_LAG: i64 = 3;
const LEAST_LANES: i64 = 8;
const LEAST_INNER_TRIPS: i64 = 32;

/// The orders that may gain, the best first.
pub fn plans<'p>(nest: &Nest<'_, 'p>, settings: &Settings) -> Vec<Plan<'p>> {
    let Settings { spreads_sums, is_forced, has_threads, .. } = *settings;
    // A needless jam must not take a parallel sweep away from `fuse-sweeps`.
    let is_forced = is_forced && !(has_threads && nest.loops[0].is_parallel());
    let Some(deepest) = nest.statements.iter().position_max_by_key(|it| it.loops.len()) else {
        return vec![];
    };
    let depth = nest.depth();
    // A parallel loop is better left outside, where it can be divided.
    let candidates = if nest.loops[0].is_parallel() { 1 } else { nest.shared_depth().min(depth - 1) };
    let plan = |summary, lane: usize, tiling| {
        let trips = |at| {
            [(at == lane, LEAST_LANES), (at == depth - 1, LEAST_INNER_TRIPS)]
                .into_iter()
                .find(|it| it.0)
                .map_or(1, |it| it.1)
        };
        Plan { summary, tilings: vec![tiling], least_trips: (deepest, (0..depth).map(trips).collect()) }
    };
    let hot = nest.statements.iter().filter(|it| it.loops.len() == depth).collect_vec();
    let leaps = |at: usize| {
        hot.iter().flat_map(|it| &it.accesses).filter(|it| nest.pace(it, at) == Pace::Leaps).count()
    };
    let passes = hot.iter().map(|it| it.loops.last()).unique().count();
    let waits = hot.iter().any(|it| waits(nest, it, spreads_sums));

    let mut plans = vec![];
    for lane in (0..candidates)
        .filter(|it| leaps(*it) < leaps(depth - 1) && (leaps(*it) == 0 || !waits))
        .sorted_by_key(|it| leaps(*it))
    {
        let width = if passes == 1 && depth == 2 { STREAMING } else { REUSING };
        plans.push(plan(
            "reordered in strips, so that its innermost loops walk along memory",
            lane,
            jam(nest, lane, width),
        ));
    }
    let accesses = hot.iter().flat_map(|it| &it.accesses).filter(|it| it.scalar().is_none()).count();
    if is_forced || (waits && depth == 2 && accesses <= MOST_OVERLAPPED_ACCESSES * passes) {
        if nest.shared_depth() == 2 && depth == 2 && !nest.loops[0].is_parallel() {
            let summary = "skewed and jammed, so that several rows of a wavefront overlap";
            plans.extend((1..=MOST_LAG).map(|lag| plan(summary, 0, skew(nest, lag, has_threads))));
        } else {
            plans.push(plan(
                "unrolled and jammed, so that several recurrences overlap",
                0,
                jam(nest, 0, OVERLAPPING),
            ));
        }
    }
    plans
}

/// Whether a statement's innermost loop waits for floating-point results of its previous iteration.
fn waits(nest: &Nest, statement: &Statement, spreads_sums: bool) -> bool {
    let innermost = nest.loop_of(statement, statement.loops.len() - 1);
    let sums = innermost
        .counted
        .facts
        .verdict
        .iter()
        .flat_map(|it| &it.roles)
        .any(|it| it.is == Combiner::Sum.to_string());
    let is_floating = matches!(&statement.stmt.kind, StmtKind::Assign(it) if it.target.ty.is_floating());
    is_floating && (!innermost.is_parallel() || (sums && !spreads_sums))
}

fn jam<'p>(nest: &Nest<'_, 'p>, lane: usize, width: i64) -> Tiling<'p> {
    let rows = nest.statements.iter().map(|it| nest.progress(it, lane)).collect_vec();
    let mut pieces: Vec<Piece> = vec![];
    let mut leader = &nest.statements[0];
    for (number, statement) in nest.statements.iter().enumerate() {
        // Statements that follow one another share a loop over the lanes.
        let follows = number > 0 && nest.statements[number - 1].loops == statement.loops;
        leader = if follows { leader } else { statement };
        let mut time = nest.source_time(leader);
        time[2 * lane] = Poly::default();
        let position = format!("{} - I", nest.affine(&rows[number]));
        pieces.push(Piece::all(number, [nest.vector(&time), vec![position, number.to_string()]].concat()));
    }
    let lanes = 2 * nest.depth();
    let is_triangular =
        nest.loops.iter().flat_map(|it| &it.range).any(|it| !nest.an.symbols.is_invariant(it));
    Tiling {
        unrolled: (width == OVERLAPPING).then_some((lanes, width)),
        is_uneven: is_triangular,
        ..Tiling::of_rows(rows, width, pieces)
    }
}

/// The lanes of a wavefront, each so many columns behind the one before that it needs nothing of the current step.
fn skew<'p>(nest: &Nest<'_, 'p>, lag: i64, has_threads: bool) -> Tiling<'p> {
    let [row, column] = [0, 1].map(|depth| nest.progress(&nest.statements[0], depth));
    let (column, count) = (&column + &(&row * lag), nest.statements.len());
    let position = format!("({} - I)", nest.affine(&row));
    let strip = if has_threads { format!("floor({position}/{OVERLAPPING})") } else { "0".into() };
    let time = [strip.clone(), nest.affine(&column), format!("{position} - {OVERLAPPING}*{strip}")];
    let pieces =
        (0..count).map(|number| Piece::all(number, [&time[..], &[number.to_string()]].concat())).collect();
    let strips = Tiling {
        unrolled: Some((2, OVERLAPPING)),
        independent: Some(2),
        ..Tiling::of_rows(vec![row.clone(); count], OVERLAPPING, pieces)
    };
    match has_threads {
        true => Tiling {
            coordinates: vec![[row, column]; count],
            sizes: SHARED_TILE.map(Some),
            is_uneven: true,
            ..strips
        },
        false => strips,
    }
}
