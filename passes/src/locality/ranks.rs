//! Divides a nest's tiles among ranks.
//!
//! | Tiles | Partition |
//! |---|---|
//! | Whole rows or columns of them are independent | each rank takes a block of those |
//! | Only a diagonal's are | the ranks take them in turn, and all get what each writes |
//! | Of a time loop | each rank runs a few steps on its slab, and on as much around it as those need |

use super::code::{arithmetic, int, minus, plus};
use super::formulas::Piece;
use super::scan::Scanner;
use super::sections::Window;
use super::tiling::Tiling;
use crate::analysis::control::is_zero;
use crate::analysis::symbolic::Poly;
use crate::distribution::in_slabs;
use crate::make;
use itertools::Itertools;
use pcc_dialects::ir::*;

/// A slab has at least this many rows for each in its margins.
const ROWS_A_RECOMPUTED: i64 = 6;

/// How a time loop's rows lie in slabs.
pub struct Slabs {
    /// The template and the offset of the rows.
    pub on: (TemplateId, i64),
    /// Each statement's row.
    pub rows: Vec<Poly>,
    /// The rows that a rank computes before its own and after them, in the first step of a tile.
    pub margins: [i64; 2],
    /// The variables that hold a rank's first and last row.
    pub ends: [Place; 2],
}

impl<'p> Scanner<'_, '_, '_, 'p> {
    /// Partitions a loop over the rows or the columns of tiles, each of which has so much `work`.
    pub fn in_blocks(&self, stmt: Stmt, tiling: &Tiling, dim: usize, work: Option<Expr>) -> Stmt {
        let setup = self.nest.setup(&[window(tiling, dim, 1, int(0))]);
        self.partitioned(stmt, setup, work)
    }

    /// The same for the loop over the rows of the tiles on a diagonal.
    pub fn in_turn(&self, mut stmt: Stmt, tiling: &Tiling, diagonal: Expr, work: Option<Expr>) -> Stmt {
        let [rows, columns] = [window(tiling, 0, 1, int(0)), window(tiling, 1, -1, diagonal)];
        let corner = self.corner(tiling, &rows, &columns);
        let setup = self.nest.setup(&corner.into_iter().chain([rows, columns]).collect_vec());
        stmt.loop_facts_mut().into_iter().for_each(|facts| facts.dealt = setup.is_some());
        self.partitioned(stmt, setup, work)
    }

    /// In an upper triangle, the window of the statements on its edge. It is empty in most tiles.
    fn corner(&self, tiling: &Tiling, rows: &Window, columns: &Window) -> Option<Window> {
        let below = |place: Piece| {
            let condition = format!("{} < {}", place.vector[1], place.vector[0]);
            place.and(&condition)
        };
        let is_upper =
            self.nest.image(&tiling.places(self.nest).into_iter().map(below).collect_vec()).is_empty();
        is_upper.then(|| Window {
            coordinates: tiling
                .coordinates
                .iter()
                .map(|[row, column]| (row == column).then(|| row.clone()))
                .collect(),
            edges: [columns.edges[0].clone(), rows.edges[1].clone()],
            margins: [0, 0],
        })
    }

    /// Without a setup, the loop stays whole.
    fn partitioned(&self, stmt: Stmt, setup: Option<Block>, work: Option<Expr>) -> Stmt {
        let Some(setup) = setup else { return stmt };
        let is_dealt = stmt.loop_facts().is_some_and(|it| it.dealt);
        let tiling = is_dealt.then(|| pcc_dialects::ir::Tiling { any_order: true, inner: vec![] });
        make::dist(DistOp::Partition(Partition { tiling, ..partition(stmt, setup, work) }), self.code.at)
    }

    /// The first and the last row that has a tile with instances on a diagonal, with the statements that must come
    /// before. The sections of an empty tile would travel all the same.
    pub fn occupied_rows(
        &mut self,
        tiling: &Tiling<'p>,
        diagonal: &Place,
        before: &mut Vec<Stmt>,
    ) -> Option<[Expr; 2]> {
        let [Some(rows), Some(columns)] = tiling.sizes else { return None };
        let on_diagonal = |place: Piece| {
            let row = format!("floor({}/{rows})", place.vector[0]);
            let condition = format!("{row} + floor({}/{columns}) = K", place.vector[1]);
            Piece { vector: vec![row], ..place.and(&condition) }
        };
        let occupied = self.nest.image(&tiling.places(self.nest).into_iter().map(on_diagonal).collect_vec());
        self.names.push(("K".into(), diagonal.clone().load()));
        let range = self.range("diagonal_row", &occupied, before);
        self.names.pop();
        range
    }

    /// Makes a partition of the statements that run one row of a time loop's tiles for a rank's slab.
    pub fn in_slabs(&mut self, body: Stmt, slabs: &Slabs, work: Option<Expr>) -> Option<Stmt> {
        let Slabs { on, rows, margins, ends } = slabs;
        let (coordinates, edges) =
            (rows.iter().cloned().map(Some).collect(), [0; 2].map(|it| edge(1, int(it))));
        let setup = self.nest.setup(&[Window { coordinates, edges, margins: *margins }])?;
        let [first, last] = ends.clone().map(Place::load);
        let body = self.code.when(Some(make::test(BinaryOp::Le, first, last)), vec![body]);
        let (cell, range) = (self.code.counter("cell"), self.rows_of(slabs)?);
        let mut cells = self.code.count(&cell, range, 1, body);
        cells.loop_facts_mut()?.joins = true;
        let bounds = Some([ends[0].as_var()?, ends[1].as_var()?]);
        let partition = Partition { on: Some(*on), bounds, ..partition(cells, setup, work) };
        Some(make::dist(DistOp::Partition(partition), self.code.at))
    }

    /// The test for the ranks to hold slabs that are long beside their margins.
    pub fn has_long_slabs(&self, slabs: &Slabs) -> Option<Expr> {
        let ([first, last], [before, after]) = (self.rows_of(slabs)?, slabs.margins);
        let (rows, least) = (plus(minus(last, first), int(1)), int(ROWS_A_RECOMPUTED * (before + after)));
        in_slabs(self.nest.an.program, slabs.on.0, rows, least)
    }

    /// The first and the last row of all slabs.
    fn rows_of(&self, slabs: &Slabs) -> Option<[Expr; 2]> {
        let row = |(number, row)| Piece::all(number, vec![self.nest.affine(row)]);
        self.extent(&self.nest.image(&slabs.rows.iter().enumerate().map(row).collect_vec()))
    }
}

/// The rows or the columns of tile number `direction * i + start`.
fn window(tiling: &Tiling, dim: usize, direction: i64, start: Expr) -> Window {
    let size = tiling.sizes[dim].unwrap_or(1);
    let start = if is_zero(&start) { start } else { arithmetic(BinaryOp::Mul, int(size), start) };
    Window {
        coordinates: tiling.coordinates.iter().map(|it| Some(it[dim].clone())).collect(),
        edges: [0, size - 1].map(|within| edge(direction * size, plus(start.clone(), int(within)))),
        margins: [0, 0],
    }
}

fn edge(slope: i64, offset: Expr) -> Edge {
    Edge { slope, offset }
}

fn partition(stmt: Stmt, setup: Block, work: Option<Expr>) -> Partition {
    Partition {
        order: Order::Concurrent,
        on: None,
        work: work.map(|it| std::array::from_fn(|_| plus(it.clone(), int(1)))),
        setup,
        body: Block::of(vec![stmt]),
        results: Block::default(),
        keeps_index: false,
        tiling: None,
        bounds: None,
    }
}
