//! What the user has fixed: the layouts of arrays.
//!
//! A layout does not forbid any loop. It settles the dimensions that the cost model would otherwise try, and picks
//! the level of a nest that has the choice. A loop that can only run across it still pays for a transpose.

use super::choices::{Nest, Walk};
use crate::analysis::Analysis;
use crate::analysis::points_to::ObjectId;
use pcc_dialects::ir::*;

/// For each array that has a layout, the outermost dimension that is cut.
pub fn dims<'a>(an: &'a Analysis) -> impl Iterator<Item = (ObjectId, usize)> + 'a {
    an.layouts()
        .iter()
        .filter_map(|(array, dims)| Some((*array, dims.iter().position(|it| *it != Spread::Whole)?)))
}

impl Walk {
    pub fn spread(&self, dim: usize) -> Option<Spread> {
        self.layout.get(dim).copied()
    }

    fn is_cut(&self, dim: usize) -> bool {
        self.spread(dim).is_some_and(|it| it != Spread::Whole)
    }
}

impl Nest {
    /// Whether the loop writes along a dimension that a layout cuts.
    pub fn follows_layout(&self) -> bool {
        self.walks.iter().any(|walk| walk.writes && walk.along.is_some_and(|dim| walk.is_cut(dim)))
    }

    /// Whether it does not, and a loop inside it could.
    pub fn crosses_layout(&self) -> bool {
        let is_cut_inside =
            |walk: &Walk| walk.strides.iter().skip(1).flatten().any(|(dim, _)| walk.is_cut(*dim));
        !self.follows_layout() && self.walks.iter().any(|walk| walk.writes && is_cut_inside(walk))
    }
}
