//! Makes the code for a tiling: the loops over its tiles, shared where they may run at once, and a tile's phases.

use super::code::{arithmetic, int, minus, plus};
use super::copy::Renaming;
use super::formulas::Piece;
use super::ranks::Slabs;
use super::scan::{Scanner, Visit};
use super::tiling::{Phase, Proof, Tiling};
use crate::analysis::symbolic::Poly;
use crate::make;
use itertools::Itertools;
use pcc_dialects::ir::*;

/// The code for one tile is made with this at hand.
pub struct Tile<'t, 'a, 'p> {
    pub tiling: &'t Tiling<'p>,
    pub proof: &'t Proof<'a>,
    /// Where each temporary is kept: a scalar, or an array with an element for each place in the tile.
    storage: Vec<(VarId, Place)>,
}

/// Who shares the tiles.
pub enum Sharing {
    Nobody,
    /// If this holds at run time, or always.
    Threads(Option<Expr>),
    /// If that pays for so many operations in the whole nest, or always.
    Ranks(Option<Expr>),
    /// Each rank has its own tiles of a time loop. The operations are those for one of its rows in a row of tiles.
    Slabs(Slabs, Option<Expr>),
}

impl<'n, 'e, 'a, 'p> Scanner<'n, 'e, 'a, 'p> {
    pub fn tiles(&mut self, tiling: &Tiling<'p>, proof: &Proof<'a>, sharing: &Sharing) -> Option<Vec<Stmt>> {
        let (nest, places) = (self.nest, tiling.places(self.nest));
        self.if_any(&nest.image(&places), |this| {
            let (mut before, mut axes) = (vec![], vec![]);
            for (dim, size) in tiling.sizes.into_iter().flatten().enumerate() {
                let number = |it: &Piece| Piece {
                    vector: vec![format!("floor({}/{size})", it.vector[dim])],
                    ..it.clone()
                };
                let (name, numbers) =
                    (["row", "column"][dim], nest.image(&places.iter().map(number).collect_vec()));
                let range = this.range(&format!("tile_{name}"), &numbers, &mut before)?;
                axes.push(Axis { name, size, range, is_ordered: proof.is_ordered[dim] });
            }
            before.push(this.over_tiles(&axes, &Tile { tiling, proof, storage: vec![] }, sharing)?);
            Some(before)
        })
    }

    fn over_tiles(&mut self, axes: &[Axis], tile: &Tile<'_, 'a, 'p>, sharing: &Sharing) -> Option<Stmt> {
        let is_shared = matches!(sharing, Sharing::Threads(_) | Sharing::Ranks(_));
        match (axes, sharing) {
            ([steps, rows], Sharing::Slabs(slabs, work)) => {
                let [step, row] = ["tile_row", "tile_column"].map(|name| self.code.counter(name));
                let body = self.tile(axes, &[step.clone().load(), row.clone().load()], tile)?;
                let along = self.code.count(&row, rows.range.clone(), 1, vec![body]);
                let along = self.in_slabs(along, slabs, work.clone())?;
                return Some(self.code.count(&step, steps.range.clone(), 1, vec![along]));
            }
            ([rows, columns], _) if is_shared && rows.is_ordered && columns.is_ordered => {
                return self.by_diagonals(axes, tile, sharing);
            }
            _ => {}
        }
        // The loops that are shared go outside, and each thread has its own counters for the others.
        let (free, ordered): (Vec<_>, Vec<_>) =
            (0..axes.len()).partition(|dim| !axes[*dim].is_ordered && is_shared);
        let mut numbers = vec![None; axes.len()];
        let mut declare = |this: &mut Self, dims: &[usize]| {
            dims.iter()
                .for_each(|dim| numbers[*dim] = Some(this.code.counter(&format!("tile_{}", axes[*dim].name))))
        };
        declare(self, &free);
        let outer = (!free.is_empty() && !ordered.is_empty()).then(|| self.code.open());
        declare(self, &ordered);
        let numbers = numbers.into_iter().flatten().collect_vec();
        let around = |this: &Self, dims: &[usize], body| {
            dims.iter().rev().fold(body, |body, dim| {
                this.code.count(&numbers[*dim], axes[*dim].range.clone(), 1, vec![body])
            })
        };
        let body = self.tile(axes, &numbers.iter().map(|it| it.clone().load()).collect_vec(), tile)?;
        let mut body = around(self, &ordered, body);
        if let Some(outer) = outer {
            body = self.code.close(outer, vec![body]);
        }
        let body = around(self, &free, body);
        Some(match (sharing, free.first()) {
            (Sharing::Threads(worth), Some(_)) => self.on_threads(body, free.len(), tile.tiling, worth),
            (Sharing::Ranks(work), Some(dim)) => {
                self.in_blocks(body, tile.tiling, *dim, work.clone().map(|all| axes[*dim].share_of(all)))
            }
            _ => body,
        })
    }

    /// The tiles on one diagonal are independent.
    fn by_diagonals(&mut self, axes: &[Axis], tile: &Tile<'_, 'a, 'p>, sharing: &Sharing) -> Option<Stmt> {
        let [rows, columns] = axes else { return None };
        let [diagonal, row] = ["diagonal", "tile_row"].map(|name| self.code.counter(name));
        let less = |other: &Expr| minus(diagonal.clone().load(), other.clone());
        let ([top, bottom], [left, right]) = (rows.range.clone(), columns.range.clone());
        let body = vec![self.tile(axes, &[row.clone().load(), less(&row.clone().load())], tile)?];
        let range = [
            arithmetic(BinaryOp::Max, top.clone(), less(&right)),
            arithmetic(BinaryOp::Min, bottom.clone(), less(&left)),
        ];
        let mut each = vec![];
        let along = match sharing {
            Sharing::Threads(worth) => {
                self.on_threads(self.code.count(&row, range, 1, body), 1, tile.tiling, worth)
            }
            Sharing::Ranks(work) => {
                let range = self.occupied_rows(tile.tiling, &diagonal, &mut each).unwrap_or(range);
                let work = work.clone().map(|all| columns.share_of(rows.share_of(all)));
                self.in_turn(
                    self.code.count(&row, range, 1, body),
                    tile.tiling,
                    diagonal.clone().load(),
                    work,
                )
            }
            Sharing::Nobody | Sharing::Slabs(..) => return None,
        };
        each.push(along);
        Some(self.code.count(&diagonal, [plus(top, left), plus(bottom, right)], 1, each))
    }

    /// Shares so many `loops` of a perfect nest.
    fn on_threads(&self, stmt: Stmt, loops: usize, tiling: &Tiling, worth: &Option<Expr>) -> Stmt {
        let schedule = if tiling.is_uneven { Schedule::Dynamic } else { Schedule::Static };
        let collapse = (loops > 1).then_some(Clause::Collapse(loops as u32));
        let clauses =
            [Clause::Schedule(schedule)].into_iter().chain(collapse).chain(worth.clone().map(Clause::If));
        make::omp(Construct::ParallelFor, clauses.collect(), vec![stmt], self.code.at)
    }

    /// The code for the tile with these numbers.
    fn tile(&mut self, axes: &[Axis], numbers: &[Expr], tile: &Tile<'_, 'a, 'p>) -> Option<Stmt> {
        let (nest, tiling, outer) = (self.nest, tile.tiling, self.code.open());
        let mut body = vec![];
        for ((axis, number), origin) in axes.iter().zip(numbers).zip(["I", "J"]) {
            let corner = self.bind(origin, axis.name);
            body.push(self.code.set(&corner, arithmetic(BinaryOp::Mul, int(axis.size), number.clone())));
        }
        let (sizes, mut storage) = (axes.iter().map(|it| it.size).collect_vec(), vec![]);
        for (number, temporary) in nest.temporaries.iter().enumerate() {
            let extents = if tiling.expands(nest, temporary) { &sizes[..] } else { &[] };
            storage
                .push((temporary.var, self.code.stand_in(&nest.an.program[temporary.var], number, extents)));
        }
        let tile = Tile { storage, ..*tile };
        let contents = tiling.places(nest).into_iter().map(|it| tiling.in_tile(nest, it)).collect_vec();
        let phases = |this: &mut Self| {
            let code = tiling.phases.iter().map(|phase| match phase {
                Phase::Scan(pieces) => this.phase(pieces, &tile),
                Phase::Multiply(product) => this.multiply(product, &tile),
            });
            Some(code.collect::<Option<Vec<_>>>()?.concat())
        };
        body.extend(self.if_any(&nest.image(&contents), phases)?);
        Some(self.code.close(outer, body))
    }

    fn phase(&mut self, pieces: &[Piece], tile: &Tile<'_, 'a, 'p>) -> Option<Vec<Stmt>> {
        let Tile { tiling, proof, .. } = tile;
        let nest = self.nest;
        let pieces = pieces.iter().map(|it| tiling.in_tile(nest, it.clone())).collect_vec();
        let aligned = pieces.iter().map(|it| it.clone().and(&tiling.alignment())).collect_vec();
        let conflicts = nest.pairs(&proof.conflicts, &aligned);
        let visit = Visit {
            instance: &|this, number, indices| {
                Some(this.renaming(number, indices, tile)?.statement(nest.statements[number].stmt))
            },
            is_independent: &|dim| conflicts.spare(dim),
            unrolled: tiling.unrolled,
        };
        self.scan(&nest.map(&pieces), &visit)
    }

    /// What the variables of a statement stand for in the instance with these indices.
    pub fn renaming(&self, statement: usize, indices: Vec<Expr>, tile: &Tile) -> Option<Renaming<'a, 'p>> {
        let nest = self.nest;
        let mut places = vec![];
        for (var, storage) in &tile.storage {
            let place = || Some(self.code.element(storage, self.place_in_tile(statement, &indices, tile)?));
            places.push((
                Place::var(&nest.an.program[*var]),
                if storage.ty.is_array() { place()? } else { storage.clone() },
            ));
        }
        let vars = nest.statements[statement].loops.iter().map(|it| nest.loops[*it].counted.index);
        Some(Renaming { an: nest.an, values: vars.zip(indices).collect(), places })
    }

    /// An instance's row and column, counted from the tile's corner.
    fn place_in_tile(&self, statement: usize, indices: &[Expr], tile: &Tile) -> Option<Vec<Expr>> {
        let sides = tile.tiling.coordinates[statement].iter().zip(["I", "J"]).zip(tile.tiling.sizes);
        sides
            .filter(|(_, size)| size.is_some())
            .map(|((at, origin), _)| self.offset(at, indices, origin))
            .collect()
    }

    /// How far an affine function of the indices lies beyond an origin.
    pub fn offset(&self, poly: &Poly, indices: &[Expr], origin: &str) -> Option<Expr> {
        let mut sum = int(0);
        for (monomial, factor) in poly.terms().iter().filter(|(monomial, _)| !monomial.is_empty()) {
            let value = match self.nest.indices.iter().position(|index| monomial[..] == [*index]) {
                Some(depth) => indices.get(depth)?.clone(),
                None => self.named(&format!("p{}", self.nest.parameters.borrow().get_index_of(monomial)?))?,
            };
            let term = arithmetic(BinaryOp::Mul, int(factor.abs()), value);
            sum = if *factor > 0 { plus(sum, term) } else { minus(sum, term) };
        }
        Some(minus(plus(sum, int(poly.constant_term())), self.named(origin)?))
    }
}

/// The rows or the columns of tiles.
struct Axis {
    name: &'static str,
    size: i64,
    /// The numbers of the first and the last tile.
    range: [Expr; 2],
    is_ordered: bool,
}

impl Axis {
    /// The part of some work that falls to one of them.
    fn share_of(&self, work: Expr) -> Expr {
        let [first, last] = self.range.clone();
        arithmetic(BinaryOp::Div, work, plus(minus(last, first), int(1)))
    }
}
