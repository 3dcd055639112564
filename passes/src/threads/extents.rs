//! Bounds all that a loop touches of one array, in values that are known before the loop.

use crate::analysis::effects::{Access, Address, FrameKind};
use crate::analysis::symbolic::{Poly, Symbols};
use crate::distribution::boxes::{Bounder, Side};
use itertools::Itertools;
use pcc_dialects::ir::BinaryOp;
use std::cmp::Reverse;

/// A bound is the least or greatest of at most this many values that cannot be compared beforehand.
const MOST_CANDIDATES: usize = 3;

/// What is touched of a table of pointers, or of the data at the end.
#[derive(Clone, Default)]
pub struct Level {
    /// Each stride with the least and the greatest subscript, from the longest stride to the shortest.
    pub dims: Vec<(Poly, [Poly; 2])>,
    /// The first byte, and the one after the last, beyond what the subscripts select.
    pub within: [Poly; 2],
}

impl Level {
    /// The first byte and the one after the last, if no stride is negative.
    pub fn bytes(&self) -> [Poly; 2] {
        [0, 1].map(|end| {
            self.dims.iter().fold(self.within[end].clone(), |sum, it| &sum + &(&it.0 * &it.1[end]))
        })
    }

    /// Values that are not negative if no row runs into the next.
    pub fn slack(&self) -> Vec<Poly> {
        let mut width = &self.within[1] - &self.within[0];
        let slack = self.dims.iter().rev().map(|(stride, [least, greatest])| {
            let left = stride - &width;
            width = &width + &(stride * &(greatest - least));
            left
        });
        slack.collect()
    }
}

/// One level for each pointer that an access follows, and one more. `address` stands for the access's own.
/// Bounds are made of the values that `is_usable` accepts.
pub fn levels(
    symbols: &Symbols,
    is_usable: &dyn Fn(&Poly) -> bool,
    access: &Access,
    address: Address,
) -> Option<Vec<Level>> {
    let bounder =
        Bounder { symbols, divided: None, inner: Default::default(), row_lengths: vec![], is_usable };
    // A read that may be anywhere in its row is given bounds that mean nothing here.
    let block = bounder.block(&Access { address, writes: true, ..access.clone() })?;
    let level = |sides: &[Side]| {
        let mut level = Level::default();
        for side in sides {
            match side {
                Side::Offset(bytes) => level.within[0] = &level.within[0] + bytes,
                Side::Range { stride, edges, fold: None, .. } => {
                    match level.dims.iter_mut().find(|it| it.0 == *stride) {
                        Some((_, ends)) => *ends = [0, 1].map(|end| &ends[end] + &edges[end].1),
                        None => level.dims.push((stride.clone(), edges.clone().map(|it| it.1))),
                    }
                }
                _ => return None,
            }
        }
        level.within[1] = &level.within[0] + block.bytes as i64;
        Some(level)
    };
    block.sides.split(|side| *side == Side::Follow).map(level).collect()
}

/// The least level that holds all of these.
pub fn hull<'l>(symbols: &Symbols, all: impl Iterator<Item = &'l Level> + Clone) -> Option<Level> {
    let size = |stride: &&Poly| Reverse((stride.degree(), stride.terms().iter().map(|it| it.1).max()));
    let strides = all.clone().flat_map(|it| &it.dims).map(|it| &it.0).unique().sorted_by_key(size);
    let ends = |of: &dyn Fn(&Level) -> [Poly; 2]| {
        let [least, greatest] = [(0, BinaryOp::Min), (1, BinaryOp::Max)]
            .map(|(end, op)| extreme(symbols, op, all.clone().map(|level| of(level)[end].clone())));
        Some([least?, greatest?])
    };
    let dim = |stride: &Poly| {
        let along = |level: &Level| level.dims.iter().find(|it| it.0 == *stride).map(|it| it.1.clone());
        Some((stride.clone(), ends(&|level| along(level).unwrap_or_default())?))
    };
    Some(Level {
        dims: strides.map(dim).collect::<Option<_>>()?,
        within: ends(&|level| level.within.clone())?,
    })
}

fn extreme(symbols: &Symbols, op: BinaryOp, values: impl Iterator<Item = Poly>) -> Option<Poly> {
    let mut candidates: Vec<Poly> = vec![];
    for value in values {
        match candidates.iter_mut().find(|it| (&**it - &value).as_constant().is_some()) {
            Some(comparable) => *comparable = symbols.op(op, comparable.clone(), value),
            None => candidates.push(value),
        }
    }
    (candidates.len() <= MOST_CANDIDATES).then_some(())?;
    candidates.into_iter().reduce(|left, right| symbols.op(op, left, right))
}

/// Whether a test of subscripts or sizes guards the access, so that its bounds may lie outside its array.
pub fn is_clipped(access: &Access) -> bool {
    access.context.iter().any(|frame| matches!(**frame, FrameKind::When(_)))
}

/// As [`hull`], if all of it exists: each level that `is_clipped` lies within the others.
pub fn existing_hull(symbols: &Symbols, all: &[(&Level, bool)]) -> Option<Level> {
    let whole = hull(symbols, all.iter().map(|it| it.0))?;
    let sure = hull(symbols, all.iter().filter(|it| !it.1).map(|it| it.0))?;
    (whole.bytes() == sure.bytes()).then_some(whole)
}
