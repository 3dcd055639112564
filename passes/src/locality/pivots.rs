//! Splits a sweep at the row and the column that all its iterations read.
//!
//! ```text
//! for i: for j                                  rows before k, row k, rows after k; in each row,
//!   d[i][j] = min(d[i][j], d[i][k] + d[k][j])   columns before k, column k, columns after k
//! ```
//!
//! The order stays the same, but the rows of each part are independent, and so are the columns.

use super::dependences::Dependences;
use super::formulas::Piece;
use super::nest::Nest;
use super::tiling::{Plan, Tiling};
use super::versions::is_safe_to_evaluate;
use crate::analysis::symbolic::Poly;
use itertools::Itertools;
use pcc_dialects::ir::Expr;

const ROWS_A_TILE: i64 = 16;
const LEAST_TRIPS: i64 = 32;

pub fn plan<'p>(nest: &Nest<'_, 'p>) -> Option<Plan<'p>> {
    (nest.depth() == 2 && nest.shared_depth() == 2 && !nest.loops[1].is_parallel()).then_some(())?;
    let [rows, columns] = [0, 1].map(|depth| parts(nest, depth));
    let (columns, first) = (columns?, &nest.statements[0]);
    let [row, column] = [0, 1].map(|depth| nest.progress(first, depth));
    let piece = |(number, (part, condition)): (usize, (i64, &String))| {
        let time = [row.clone(), part.into(), column.clone(), (number as i64).into()];
        Piece::all(number, nest.vector(&time)).and(condition)
    };
    let pieces = (0..nest.statements.len()).cartesian_product((0..3).zip(&columns)).map(piece).collect();
    let whole = Tiling {
        independent: Some(2),
        ..Tiling::of_rows(vec![row; nest.statements.len()], ROWS_A_TILE, pieces)
    };
    let stretches = rows.map_or(vec!["true".into()], Vec::from);
    Some(Plan {
        summary: "split at its pivot, so that the parts are parallel",
        tilings: stretches.into_iter().map(|stretch| Tiling { stretch, ..whole.clone() }).collect(),
        least_trips: (0, vec![LEAST_TRIPS; 2]),
    })
}

/// The outer index of a sweep's pivot row, if the rows before it are independent, and so are those after it.
pub fn pivot_row(mut nest: Nest) -> Option<Expr> {
    (nest.depth() == 2).then_some(())?;
    nest.find_temporaries()?;
    nest.find_references()?;
    let index = Poly::from(nest.indices[0]);
    let pivot = nest
        .an
        .symbols
        .to_expr(&(&index - &distance(&nest, 0)?))
        .filter(|it| is_safe_to_evaluate(&nest, it))?;
    let [before, _, after] = parts(&nest, 0)?;
    nest.an.isl.start_nest();
    let dependences = Dependences::new(&nest);
    let is_parallel = |part: &String| {
        let row = |number| Piece::all(number, vec![nest.affine(&index)]).and(part);
        nest.pairs(&dependences.all, &(0..nest.statements.len()).map(row).collect_vec()).agree_in([0])
    };
    [before, after].iter().all(is_parallel).then_some(pivot)
}

/// The conditions for the iterations before, at and after the one that writes what all others read.
fn parts(nest: &Nest, depth: usize) -> Option<[String; 3]> {
    let distance = nest.formula(&(&distance(nest, depth)? * nest.loops[depth].step))?;
    Some(["<", "=", ">"].map(|relation| format!("{distance} {relation} 0")))
}

/// How far an index lies beyond that iteration's.
fn distance(nest: &Nest, depth: usize) -> Option<Poly> {
    let references = nest.statements.iter().flat_map(|it| &it.references).collect_vec();
    let pairs = references
        .iter()
        .cartesian_product(&references)
        .filter(|(write, read)| write.writes && write.array == read.array);
    pairs.flat_map(|(write, read)| write.subscripts.iter().zip(&read.subscripts)).find_map(
        |(written, read)| {
            let (written, read) = (written.as_ref()?, read.as_ref()?);
            let offset = written - &Poly::from(nest.indices[depth]);
            [&offset, read].iter().all(|it| nest.an.symbols.is_invariant(it)).then(|| written - read)
        },
    )
}
