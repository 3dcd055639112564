//! Tiles nests around statements like `c[i][j] += a[i][k] * b[k][j]`, which add *terms* to a grid of sums.
//!
//! The terms that all sums of a tile have go to a [kernel](super::kernel) that works from packed copies of the
//! operands. In a full product those are all the terms. In a triangular product or a factorization a few are left
//! near the diagonal, and run before or after the kernel with the nest's other statements. Each sum gets its terms in
//! the order of the source, so no bit changes.

use super::copy::unwrap_name;
use super::dependences::Dependences;
use super::formulas::Piece;
use super::nest::{Nest, Statement};
use super::references::Reference;
use super::tiling::{Phase, Plan, Tiling};
use crate::analysis::isl::Relation;
use crate::analysis::streams::Pace;
use crate::analysis::symbolic::Poly;
use itertools::{Itertools, iproduct};
use pcc_dialects::ir::*;

/// Rows and columns of a tile: where the kernel gets all terms, where it leaves some, and in a factorization.
const FULL_TILE: [i64; 2] = [192, 128];
const TRIANGULAR_TILE: [i64; 2] = [48, 128];
const SQUARE_TILE: [i64; 2] = [64, 64];
/// With fewer trips in any loop, packing costs more than it saves.
const LEAST_TRIPS: i64 = 32;
const MOST_PRODUCTS: usize = 3;
const MOST_OPERANDS: usize = 3;

#[derive(Clone)]
pub struct Product<'p> {
    pub statement: usize,
    pub assign: &'p Assign,
    /// The depths of the loops over rows, columns and terms.
    pub depths: [usize; 3],
    /// The parts of a term that are the same along a row, and those that are the same along a column.
    pub operands: [Vec<Expr>; 2],
}

pub fn recognize<'p>(nest: &Nest<'_, 'p>) -> Vec<Product<'p>> {
    let products = (0..nest.statements.len()).filter_map(|it| Product::new(nest, it)).collect_vec();
    if nest.depth() == 3 && products.len() <= MOST_PRODUCTS { products } else { vec![] }
}

/// The orders that are worth trying, the fastest first.
pub fn plans<'a, 'p>(
    nest: &Nest<'a, 'p>,
    products: &[Product<'p>],
    dependences: &Dependences<'a>,
) -> Option<Vec<Plan<'p>>> {
    let place =
        |number| Some([coordinate(nest, products, number, 0)?, coordinate(nest, products, number, 1)?]);
    let coordinates = (0..nest.statements.len()).map(place).collect::<Option<_>>()?;
    let mut tiling =
        Tiling { coordinates, keeps_bodies: false, is_uneven: true, ..Tiling::of_rows(vec![], 0, vec![]) };
    let is_full = products.iter().all(|it| it.moving_limits(nest).is_empty());
    let sizes = match tiling.order(nest, dependences)? {
        _ if is_full => FULL_TILE,
        [true, true] => SQUARE_TILE,
        _ => TRIANGULAR_TILE,
    };
    tiling.sizes = sizes.map(Some);
    let late_sets = (0..products.len()).powerset();
    let plan = |(by_terms, late, starts_with_kernel)| {
        let phases =
            Arrangement { nest, products, tiling: &tiling, by_terms, late, starts_with_kernel }.phases();
        Plan {
            summary: "tiled as a matrix product, with packed operands",
            tilings: vec![Tiling { phases, ..tiling.clone() }],
            least_trips: (products[0].statement, vec![LEAST_TRIPS; 3]),
        }
    };
    Some(iproduct!([true, false], late_sets, [false, true]).map(plan).collect())
}

/// A statement's row or column: that of the products whose loop it is in, or else that of the sum that it writes.
fn coordinate(nest: &Nest, products: &[Product], number: usize, axis: usize) -> Option<Poly> {
    let statement = &nest.statements[number];
    let by_loop = |product: &Product| {
        let depth = product.depths[axis];
        (statement.shared_depth(&nest.statements[product.statement]) > depth)
            .then(|| nest.progress(statement, depth))
    };
    let by_element = |product: &Product| {
        let (theirs, depth) = (&nest.statements[product.statement], product.depths[axis]);
        let sum = theirs.references.iter().find(|it| it.writes)?;
        let own = statement.references.iter().find(|it| it.writes && it.array == sum.array)?;
        sum.subscripts.iter().zip(&own.subscripts).find_map(|(sum, own)| {
            let offset = sum.as_ref()? - &nest.indices[depth].into();
            let at = &(own.as_ref()? - &offset) * nest.loop_of(theirs, depth).step;
            nest.an.symbols.is_invariant(&offset).then_some(at)
        })
    };
    let own = products.iter().filter(|it| it.statement == number);
    own.chain(products).find_map(by_loop).or_else(|| products.iter().find_map(by_element))
}

/// One way to order what a tile does around its kernels.
struct Arrangement<'x, 'a, 'p> {
    nest: &'x Nest<'a, 'p>,
    products: &'x [Product<'p>],
    tiling: &'x Tiling<'p>,
    /// The rest runs term by term along each row, which vectorizes, and not in the order of the source.
    by_terms: bool,
    /// The products whose kernels run last.
    late: Vec<usize>,
    /// Nothing runs before the other kernels, not even what stands before them in the source.
    starts_with_kernel: bool,
}

impl<'p> Arrangement<'_, '_, 'p> {
    fn phases(&self) -> Vec<Phase<'p>> {
        let Self { nest, products, tiling, .. } = *self;
        let (mut before, mut after) = (vec![], vec![]);
        for (number, statement) in nest.statements.iter().enumerate() {
            let closeness = |it: &Product| {
                (it.statement == number, statement.shared_depth(&nest.statements[it.statement]))
            };
            let Some(nearest) = products.iter().position_max_by_key(|it| closeness(it)) else { continue };
            let product = &products[nearest];
            let is_split = !self.starts_with_kernel && !self.late.contains(&nearest);
            let leads = number < product.statement && !self.starts_with_kernel;
            let piece = Piece::all(number, nest.vector(&self.time(number, product, leads)));
            if number != product.statement {
                if leads { &mut before } else { &mut after }.push(piece);
                continue;
            }
            let [started, unfinished] = product.shared_limits(nest, tiling);
            if is_split {
                before.push(piece.clone().and(&format!("not ({started})")));
                after.push(piece.and(&format!("{started} and not ({unfinished})")));
            } else {
                after.push(piece.and(&format!("not ({started} and {unfinished})")));
            }
        }
        let kernels = |is_late| {
            let chosen = products.iter().enumerate().filter(move |(at, _)| self.late.contains(at) == is_late);
            chosen.map(|(_, it)| Phase::Multiply(it.clone()))
        };
        [Phase::Scan(before)]
            .into_iter()
            .chain(kernels(false))
            .chain([Phase::Scan(after)])
            .chain(kernels(true))
            .collect()
    }

    fn time(&self, number: usize, product: &Product, leads: bool) -> Vec<Poly> {
        let (nest, statement) = (self.nest, &self.nest.statements[number]);
        if !self.by_terms {
            return nest.source_time(statement);
        }
        let (theirs, depth) = (&nest.statements[product.statement], product.depths[2]);
        let (terms, shared) = (nest.loop_of(theirs, depth), statement.shared_depth(theirs));
        let beyond = &(&terms.range[1] * terms.step) + 1;
        let can_follow =
            nest.formula(&beyond).is_some() && !beyond.atoms().any(|it| nest.indices[shared..].contains(&it));
        let (section, term, turn) = match () {
            () if shared > depth => {
                (1, nest.progress(statement, depth), number.cmp(&product.statement) as i64)
            }
            () if leads => (0, Poly::default(), 0),
            () if can_follow => (1, beyond, -1),
            () => (2, Poly::default(), 0),
        };
        let [row, column] = self.tiling.coordinates[number].clone();
        let is_used = |depth: &usize| {
            [&row, &column, &term].iter().any(|it| it.atoms().contains(&nest.indices[*depth]))
        };
        let unused =
            (0..statement.loops.len()).filter(|it| !is_used(it)).map(|it| nest.progress(statement, it));
        let unused = unused.pad_using(2, |_| Poly::default()).collect_vec();
        [vec![row, section.into(), term, turn.into(), column, (number as i64).into()], unused].concat()
    }
}

impl<'p> Product<'p> {
    fn new(nest: &Nest<'_, 'p>, number: usize) -> Option<Self> {
        let statement = &nest.statements[number];
        let (StmtKind::Assign(assign), 3) = (&statement.stmt.kind, statement.loops.len()) else {
            return None;
        };
        let depths = depths(nest, statement, assign)?;
        let mut product = Self { statement: number, assign, depths, operands: Default::default() };
        let reads_sum =
            Node::Expr(&assign.value).any(&mut |it| matches!(it, Node::Place(it) if *it == assign.target));
        let accumulates = assign.op.map_or(reads_sum, is_harmless) && is_packable(&assign.target.ty);
        (accumulates && product.collect(nest, &assign.value, false)).then_some(())?;
        let is_reused = |(operands, axis): (&Vec<Expr>, usize)| {
            let varies = |it: &Expr| [axis, 2].iter().all(|axis| product.varies(nest, it, *axis));
            operands.len() <= MOST_OPERANDS && operands.iter().any(varies)
        };
        product.operands.iter().zip(0..).all(is_reused).then_some(product)
    }

    fn varies(&self, nest: &Nest, expr: &Expr, axis: usize) -> bool {
        names(nest, expr, nest.loop_of(&nest.statements[self.statement], self.depths[axis]).counted.index)
    }

    /// Finds the operands in an expression, and says whether the rest is harmless to compute for sums that do not
    /// exist. What is only evaluated `sometimes` cannot be packed, unless it is an operand already.
    fn collect(&mut self, nest: &Nest, expr: &Expr, sometimes: bool) -> bool {
        let is_sum = |node: Node| matches!(node, Node::Place(it) if *it == self.assign.target);
        let is_changing = Node::Expr(expr).any(&mut |it| {
            is_sum(it) || matches!(it, Node::Expr(Expr { kind: ExprKind::Assign { .. }, .. }))
        }) || nest.temporaries.iter().any(|it| names(nest, expr, it.var));
        let side = [1, 0].into_iter().position(|axis| !self.varies(nest, expr, axis));
        let mut expr = expr.clone();
        unwrap_name(&mut expr);
        if let Some(side) = side.filter(|_| !is_changing && is_packable(&expr.ty)) {
            let is_known = self.operands[side].contains(expr.bare())
                || matches!(expr.bare().kind, ExprKind::Int(_) | ExprKind::Literal(_));
            self.operands[side].extend((!is_known).then(|| expr.bare().clone()));
            return is_known || !sometimes;
        }
        match &expr.kind {
            ExprKind::Load(place) => **place == self.assign.target,
            ExprKind::Convert { value, .. } if value.ty.is_floating() && !expr.ty.is_floating() => false,
            ExprKind::Paren(value) | ExprKind::Convert { value, .. } | ExprKind::Unary(_, value) => {
                self.collect(nest, value, sometimes)
            }
            ExprKind::Binary(op, left, right) => {
                is_harmless(*op) && [left, right].iter().all(|it| self.collect(nest, it, sometimes))
            }
            ExprKind::Select(parts) => parts
                .iter()
                .zip([sometimes, true, true])
                .all(|(it, sometimes)| self.collect(nest, it, sometimes)),
            _ => false,
        }
    }

    /// The limits on the term that depend on the row or the column.
    fn moving_limits<'n>(&self, nest: &'n Nest) -> Vec<&'n Poly> {
        let has = |limit: &Poly, axis: usize| limit.atoms().contains(&nest.indices[self.depths[axis]]);
        nest.statements[self.statement]
            .domain
            .iter()
            .filter(|it| has(it, 2) && (has(it, 0) || has(it, 1)))
            .collect()
    }

    /// That a term is late enough for every sum in the tile to have it, and that it is early enough.
    fn shared_limits(&self, nest: &Nest, tiling: &Tiling) -> [String; 2] {
        let statement = &nest.statements[self.statement];
        let slope = |limit: &Poly, axis: usize| {
            let depth = self.depths[axis];
            limit.split(nest.indices[depth]).0.constant_term() * nest.loop_of(statement, depth).step
        };
        let at_worst_corner = |limit: &Poly| {
            let rest = limit
                .filter(|monomial| !self.depths[..2].iter().any(|it| monomial[..] == [nest.indices[*it]]));
            let corner = |(axis, origin)| {
                let (slope, last) = (slope(limit, axis), tiling.sizes[axis].unwrap_or(1) - 1);
                format!(" + ({slope}*({origin} + {}))", if slope < 0 { last } else { 0 })
            };
            format!("{}{} >= 0", nest.affine(&rest), [(0, "I"), (1, "J")].map(corner).concat())
        };
        [1, -1].map(|sign| {
            let limits = self.moving_limits(nest).into_iter().filter(|it| slope(it, 2).signum() == sign);
            limits.map(at_worst_corner).chain(["true".into()]).join(" and ")
        })
    }

    /// The instances that the kernel runs, each with its row, column and term.
    pub fn shared_terms(&self, nest: &Nest, tiling: &Tiling) -> Piece {
        let vector = nest.vector(&self.axes(nest));
        Piece::all(self.statement, vector).and(&self.shared_limits(nest, tiling).join(" and "))
    }

    /// The row, the column and the term.
    pub fn axes(&self, nest: &Nest) -> [Poly; 3] {
        self.depths.map(|depth| nest.progress(&nest.statements[self.statement], depth))
    }

    /// Whether the kernel's sums are all different, and none of them is one of its operands.
    pub fn can_be_packed<'a>(&self, nest: &Nest<'a, '_>, tiling: &Tiling, conflicts: &Relation<'a>) -> bool {
        let terms = tiling.in_tile(nest, self.shared_terms(nest, tiling)).and(&tiling.alignment());
        let references = &nest.statements[self.statement].references;
        let is_sum = |it: &Reference| {
            references
                .iter()
                .any(|sum| sum.writes && (sum.array, &sum.subscripts) == (it.array, &it.subscripts))
        };
        let elements = |of_sums| {
            nest.elements(&|number, it| {
                (number == self.statement && is_sum(it) == of_sums).then(|| terms.condition.clone())
            })
        };
        references.iter().all(|it| !is_sum(it) || it.subscripts.iter().all(Option::is_some))
            && elements(true).meeting(&elements(false)).is_empty()
            && nest.pairs(conflicts, std::slice::from_ref(&terms)).agree_in(0..2)
    }
}

/// The depths of the loops over rows, columns and terms. The columns are what is adjacent in memory.
fn depths(nest: &Nest, statement: &Statement, assign: &Assign) -> Option<[usize; 3]> {
    let is_temporary = assign
        .target
        .as_var()
        .is_some_and(|var| nest.temporaries.iter().any(|it| it.var == nest.an.overlays.twin(var)));
    let (terms, write) = match is_temporary {
        true => (2, nest.statements.iter().flat_map(|it| &it.accesses).find(|it| it.writes)?),
        false => {
            let target = assign.target.clone().load();
            let is_still =
                |depth: &usize| !names(nest, &target, nest.loop_of(statement, *depth).counted.index);
            let has_temporary = nest.temporaries.iter().any(|it| names(nest, &target, it.var));
            let write =
                statement.accesses.iter().filter(|it| it.writes && !has_temporary).exactly_one().ok()?;
            ((0..3).filter(is_still).exactly_one().ok()?, write)
        }
    };
    let others = (0..3).filter(|depth| *depth != terms);
    let (rows, columns) =
        others.sorted_by_key(|depth| nest.pace(write, *depth) == Pace::Walks).collect_tuple()?;
    Some([rows, columns, terms])
}

fn names(nest: &Nest, expr: &Expr, var: VarId) -> bool {
    let twin = |var| nest.an.overlays.twin(var);
    Node::Expr(expr)
        .any(&mut |node| matches!(node, Node::Place(it) if it.as_var().map(twin) == Some(twin(var))))
}

fn is_packable(ty: &Type) -> bool {
    matches!(ty, Type::Int { bytes: ..=8, .. } | Type::Real { bytes: 4 | 8 } | Type::Complex { bytes: 4 | 8 })
}

fn is_harmless(op: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(op, Add | Sub | Mul | Min | Max | Lt | Le | Gt | Ge | Eq | Ne | BitAnd | BitOr | BitXor)
}
