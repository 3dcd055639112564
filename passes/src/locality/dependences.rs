//! The pairs of a nest's instances that must keep their order, and the questions that a new order is asked.

use super::formulas::Piece;
use super::nest::Nest;
use super::references::Reference;
use crate::analysis::isl::Relation;
use itertools::Itertools;

pub struct Dependences<'a> {
    /// The pairs whose first instance runs earlier in the source.
    in_order: Relation<'a>,
    /// Of those, the pairs that touch one element, which one of them writes.
    pub all: Relation<'a>,
    /// The same without the pairs of updates that commute, if there are any. Those may change places, but not run
    /// at once.
    pub binding: Option<Relation<'a>>,
}

impl<'a> Dependences<'a> {
    pub fn new(nest: &Nest<'a, '_>) -> Self {
        let time = |(number, statement)| Piece::all(number, nest.vector(&nest.source_time(statement)));
        let in_order = nest.map(&nest.statements.iter().enumerate().map(time).collect_vec()).precedence();
        let elements =
            |wanted: &dyn Fn(&Reference) -> bool| nest.elements(&|_, it| wanted(it).then(|| "true".into()));
        let ordered = |meeting: Relation<'a>| meeting.or(&meeting.reversed()).and(&in_order);
        let [writes, touches] = [elements(&|it| it.writes), elements(&|_| true)];
        let all = ordered(writes.meeting(&touches));
        let binding = nest.statements.iter().flat_map(|it| &it.references).any(|it| it.commutes).then(|| {
            let [plain_writes, plain] =
                [elements(&|it| it.writes && !it.commutes), elements(&|it| !it.commutes)];
            ordered(plain_writes.meeting(&touches).or(&writes.meeting(&plain)))
        });
        Self { in_order, all, binding }
    }

    /// The pairs of instances that a map sends to the same place.
    pub fn sharing(&self, places: &Relation<'a>) -> Relation<'a> {
        places.meeting(places).and(&self.in_order)
    }
}

/// Pairs of instances, seen as pairs of vectors `a` and `b`.
pub struct Pairs<'n, 'a, 'p> {
    nest: &'n Nest<'a, 'p>,
    vectors: Relation<'a>,
    /// The dimensions that `vectors` has. In the others all pairs agree.
    dims: Vec<usize>,
}

impl<'a, 'p> Nest<'a, 'p> {
    /// The map from instances to the elements that they touch, for the references that `condition` gives one for.
    pub fn elements(&self, condition: &dyn Fn(usize, &Reference) -> Option<String>) -> Relation<'a> {
        let mut pieces = vec![];
        for (statement, reference) in self
            .statements
            .iter()
            .enumerate()
            .flat_map(|(at, it)| it.references.iter().map(move |it| (at, it)))
        {
            let Some(condition) = condition(statement, reference) else { continue };
            let subscript = |(dim, it): (usize, &Option<_>)| {
                it.as_ref().map_or(format!("any{dim}"), |it| self.affine(it))
            };
            let vector = reference.subscripts.iter().enumerate().map(subscript).collect();
            pieces.push((format!("A{}", reference.array), Piece { statement, condition, vector }));
        }
        self.map_to(pieces.iter().map(|(array, piece)| (array.clone(), piece)))
    }

    /// The pairs whose instances are both in the pieces, whose vectors must have one length.
    pub fn pairs(&self, pairs: &Relation<'a>, pieces: &[Piece]) -> Pairs<'_, 'a, 'p> {
        let (dims, pieces) = condensed(pieces);
        Pairs { nest: self, vectors: pairs.mapped(&self.map(&pieces)), dims }
    }
}

impl<'a> Pairs<'_, 'a, '_> {
    /// Whether it is proved that no pair meets a condition on `a0`, `b0`, `a1` and `b1`.
    pub fn never(&self, condition: &str) -> bool {
        self.vectors.and(&self.meeting(condition)).is_empty()
    }

    fn meeting(&self, condition: &str) -> Relation<'a> {
        let [a, b] = ["a", "b"].map(|name| self.dims.iter().map(|at| format!("{name}{at}")).join(", "));
        self.nest.relation(&format!("[{a}] -> [{b}] : {condition}"))
    }

    /// Whether both vectors of every pair are the same in these dimensions.
    pub fn agree_in(&self, dims: impl IntoIterator<Item = usize>) -> bool {
        dims.into_iter().all(|dim| !self.dims.contains(&dim) || self.never(&format!("a{dim} != b{dim}")))
    }

    pub fn never_fall_in(&self, dim: usize) -> bool {
        !self.dims.contains(&dim) || self.never(&format!("a{dim} > b{dim}"))
    }

    /// Whether the first vector of every pair is the earlier one.
    pub fn keep_order(&self) -> bool {
        // Most pairs are decided early, so each dimension only sees those that are still level.
        let mut level = None;
        for dim in &self.dims {
            let undecided = level.as_ref().unwrap_or(&self.vectors);
            if !undecided.and(&self.meeting(&format!("a{dim} > b{dim}"))).is_empty() {
                return false;
            }
            level = Some(undecided.and(&self.meeting(&format!("a{dim} = b{dim}"))));
        }
        level.is_some_and(|it| it.is_empty())
    }

    /// Whether the loop over one dimension has no pair in different iterations.
    pub fn spare(&self, dim: usize) -> bool {
        let same = self.dims.iter().filter(|it| **it < dim).map(|outer| format!("a{outer} = b{outer} and "));
        !self.dims.contains(&dim) || self.never(&format!("{}a{dim} != b{dim}", same.format("")))
    }
}

/// The dimensions that are not one constant in all the pieces, and the pieces with only those. The others order
/// nothing, but each costs isl as much as any. The first two always stay, for [`Pairs::never`].
fn condensed(pieces: &[Piece]) -> (Vec<usize>, Vec<Piece>) {
    let is_fixed = |dim: usize| {
        let mut values = pieces.iter().map(|it| it.vector[dim].trim_matches(['(', ')']).parse::<i64>());
        values.all_equal_value().is_ok_and(|it| it.is_ok())
    };
    let length = pieces.first().map_or(0, |it| it.vector.len());
    let dims = (0..length).filter(|dim| *dim < 2 || !is_fixed(*dim)).collect_vec();
    let piece =
        |it: &Piece| Piece { vector: dims.iter().map(|dim| it.vector[*dim].clone()).collect(), ..it.clone() };
    let pieces = pieces.iter().map(piece).collect();
    (dims, pieces)
}
