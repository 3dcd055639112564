//! The code that adds a product's shared terms to the sums of one tile.
//!
//! ```text
//! for each stretch of terms
//!   copy the columns' operands into a panel that stays in the second-level cache
//!   for each six rows
//!     copy their operands and their sums
//!     for each four terms, for each column: 24 updates
//!     store the sums
//! ```
//!
//! The loop over columns has a constant count and touches only local arrays, so any compiler vectorizes it, at any
//! vector width. It loads and stores each sum once for four terms, and loads each operand once for six rows. At the
//! edges it also computes sums that do not exist, from zeros or stale operands; those are never stored.

use super::code::{MOST_ON_STACK, arithmetic, int, minus, plus};
use super::copy::unwrap_name;
use super::formulas::Piece;
use super::products::Product;
use super::scan::{Scanner, Visit};
use super::tiles::Tile;
use itertools::{Itertools, iproduct};
use pcc_dialects::ir::*;

/// The rows whose sums are updated together.
const ROWS: i64 = 6;
/// The row operands of each of those that fit into vector registers beside the sums.
const OPERANDS_A_ROW: i64 = 4;

struct Kernel<'k, 'a, 'p> {
    product: &'k Product<'p>,
    tile: &'k Tile<'k, 'a, 'p>,
    columns: i64,
    /// A copy of each row operand, by row and term, and of each column operand, by term and column.
    panels: [Vec<Place>; 2],
    sums: Place,
}

impl<'n, 'e, 'a, 'p> Scanner<'n, 'e, 'a, 'p> {
    pub fn multiply(&mut self, product: &Product<'p>, tile: &Tile<'_, 'a, 'p>) -> Option<Vec<Stmt>> {
        let (nest, columns) = (self.nest, tile.tiling.sizes[1]?);
        let terms = tile.tiling.in_tile(nest, product.shared_terms(nest, tile.tiling));
        let along =
            |axis: usize| nest.image(&[Piece { vector: vec![terms.vector[axis].clone()], ..terms.clone() }]);
        let bytes =
            product.operands[1].iter().map(|it| nest.an.program.bytes_of(&it.ty)).sum::<Option<u64>>()?
                as i64;
        let room = (self.machine.cache_2 / 2).min(MOST_ON_STACK);
        let stretch = (room / (bytes * columns) / 32).clamp(1, 8) * 32;

        self.if_any(&along(0), |this| {
            let (outer, mut body) = (this.code.open(), vec![]);
            let panels = [(0, "row", [ROWS, stretch]), (1, "column", [stretch, columns])].map(
                |(side, name, extents)| {
                    let operands = product.operands[side].iter().enumerate();
                    let panels = operands
                        .map(|(at, it)| this.code.array(&format!("{name}_panel.{at}"), &it.ty, &extents))
                        .collect_vec();
                    body.extend(panels.iter().map(|it| this.code.clear(it, &extents)));
                    panels
                },
            );
            let sums = this.code.array("sums", &product.assign.target.ty, &[ROWS, columns]);
            let kernel = Kernel { product, tile, columns, panels, sums };
            let (rows, [first, last]) =
                (this.range("rows", &along(0), &mut body)?, this.range("term", &along(2), &mut body)?);
            let [row, term] = [("R", "rows"), ("K", "term")].map(|(origin, name)| this.bind(origin, name));
            let count = this.code.counter("terms");
            let in_stretch = terms.clone().and(&format!("K <= {} < K + {stretch}", terms.vector[2]));
            let in_rows = format!("R <= {} < R + {ROWS}", terms.vector[0]);

            let for_rows = |this: &mut Self| {
                let own = terms.clone().and(&in_rows);
                let mut each = this.pack(&kernel, &in_stretch.clone().and(&in_rows), 0)?;
                each.push(this.code.clear(&kernel.sums, &[ROWS, columns]));
                each.extend(this.move_sums(&kernel, &own, false)?);
                each.extend(this.update(&kernel, count.clone().load()));
                each.extend(this.move_sums(&kernel, &own, true)?);
                Some(each)
            };
            // Each of the two loops starts at a value that some instance has.
            let has_started = |axis: usize, origin| {
                format!(
                    "exists ({} : {} and {} <= {origin})",
                    nest.tuple(terms.statement),
                    nest.condition(&terms),
                    terms.vector[axis]
                )
            };
            let each_rows =
                this.assuming(&format!("{} and {}", has_started(0, "R"), has_started(2, "K")), for_rows)?;

            let left = plus(minus(last.clone(), term.clone().load()), int(1));
            let mut each_stretch = vec![this.code.set(&count, arithmetic(BinaryOp::Min, int(stretch), left))];
            each_stretch
                .extend(this.assuming(&has_started(2, "K"), |this| this.pack(&kernel, &in_stretch, 1))?);
            each_stretch.push(this.code.count(&row, rows, ROWS, each_rows));
            body.push(this.code.count(&term, [first, last], stretch, each_stretch));
            Some(vec![this.code.close(outer, body)])
        })
    }

    /// Copies the operands of one side.
    fn pack(&mut self, kernel: &Kernel<'_, 'a, 'p>, terms: &Piece, side: usize) -> Option<Vec<Stmt>> {
        let axes = [[(0, "R"), (2, "K")], [(2, "K"), (1, "J")]][side];
        self.over_plane(kernel, terms, axes, &|this, at, indices| {
            let renaming = this.renaming(terms.statement, indices, kernel.tile)?;
            let copy = |(panel, operand)| {
                this.code.set(&this.code.element(panel, at.clone()), renaming.expr(operand))
            };
            Some(kernel.panels[side].iter().zip(&kernel.product.operands[side]).map(copy).collect())
        })
    }

    fn move_sums(&mut self, kernel: &Kernel<'_, 'a, 'p>, terms: &Piece, stores: bool) -> Option<Vec<Stmt>> {
        self.over_plane(kernel, terms, [(0, "R"), (1, "J")], &|this, at, indices| {
            let home =
                this.renaming(terms.statement, indices, kernel.tile)?.place(&kernel.product.assign.target);
            let copy = this.code.element(&kernel.sums, at);
            Some(vec![if stores {
                this.code.set(&home, copy.load())
            } else {
                this.code.set(&copy, home.load())
            }])
        })
    }

    /// Visits the shadow of some instances on two axes. `each` gets the distances from the axes' origins, and the
    /// indices, of which the third means nothing.
    fn over_plane(
        &mut self,
        kernel: &Kernel<'_, 'a, 'p>,
        terms: &Piece,
        axes: [(usize, &str); 2],
        each: &impl Fn(&Self, Vec<Expr>, Vec<Expr>) -> Option<Vec<Stmt>>,
    ) -> Option<Vec<Stmt>> {
        let (nest, product) = (self.nest, kernel.product);
        let hidden = product.depths[3 - axes[0].0 - axes[1].0];
        let tuple =
            (0..3).map(|depth| if depth == hidden { "0".into() } else { format!("x{depth}") }).join(", ");
        let time = axes.map(|(axis, _)| &terms.vector[axis][..]).join(", ");
        let schedule = nest
            .relation(&format!("S0[{tuple}] -> [{time}] : exists (x{hidden} : {})", nest.condition(terms)));
        let instance = |this: &Self, _, indices: Vec<Expr>| {
            let at =
                axes.iter().map(|(axis, origin)| this.offset(&product.axes(nest)[*axis], &indices, origin));
            each(this, at.collect::<Option<_>>()?, indices)
        };
        self.scan(&schedule, &Visit { instance: &instance, is_independent: &|_| false, unrolled: None })
    }

    /// The loops over `count` terms: several at a time, and then the rest.
    fn update(&mut self, kernel: &Kernel, count: Expr) -> [Stmt; 2] {
        let together = (OPERANDS_A_ROW / kernel.product.operands[0].len() as i64).max(2);
        let [term, column] = ["k", "j"].map(|name| self.code.counter(name));
        let rest = minus(count.clone(), arithmetic(BinaryOp::Rem, count.clone(), int(together)));
        let ranges =
            [([int(0), minus(count.clone(), int(together))], together), ([rest, minus(count, int(1))], 1)];
        ranges.map(|(range, step)| {
            let update = |(row, ahead)| {
                let at = [int(row), column.clone().load(), plus(term.clone().load(), int(ahead))];
                let target = self.code.element(&kernel.sums, at[..2].to_vec());
                let mut value = kernel.product.assign.value.clone();
                self.use_copies(kernel, &mut value, &target, &at);
                Stmt::new(
                    StmtKind::Assign(Assign { target, op: kernel.product.assign.op, value }),
                    self.code.at,
                )
            };
            let body = iproduct!(0..ROWS, 0..step).map(update).collect();
            let each_column = self.code.count(&column, [int(0), int(kernel.columns - 1)], 1, body);
            self.code.count(&term, range, step, vec![each_column])
        })
    }

    /// Puts the copies for a row, a column and a term in the place of the sum and the operands.
    fn use_copies(&self, kernel: &Kernel, expr: &mut Expr, sum: &Place, at: &[Expr; 3]) {
        unwrap_name(expr);
        let copy = [(0, [0, 2]), (1, [2, 1])].into_iter().find_map(|(side, axes)| {
            let position = kernel.product.operands[side].iter().position(|it| it == expr.bare())?;
            Some(self.code.element(&kernel.panels[side][position], axes.map(|axis| at[axis].clone()).into()))
        });
        match copy.or_else(|| expr.as_load().map(|_| sum.clone())) {
            Some(place) => *expr = place.load(),
            None => NodeMut::Expr(expr).parts(&mut |part| {
                if let NodeMut::Expr(part) = part {
                    self.use_copies(kernel, part, sum, at);
                }
            }),
        }
    }
}
