//! Works out a partition's [`Tiling`], from what its placement asks for and what `nests` can prove.

use super::{Families, Plan, nests};
use crate::analysis::Analysis;
use crate::analysis::effects::Access;
use crate::analysis::symbolic::Atom;
use crate::analysis::verdict::Body;
use pcc_dialects::ir::*;

/// The loops of a placement that are proved divisible, each with its index.
pub type Inner<'p> = Vec<(&'p Stmt, Atom)>;

/// For a loop that is divided or pipelined.
pub fn inner_of_loop<'p>(
    an: &Analysis<'p>,
    proc: &'p Proc,
    stmt: &'p Stmt,
    body: &Body,
    placement: &Placement,
) -> Inner<'p> {
    match placement.order {
        _ if placement.inner.is_empty() => vec![],
        Order::Pipelined => {
            asked_for(Vec::from_iter(nests::wavefront_tiles(an, proc, stmt, body)), placement).collect()
        }
        _ => asked_for(nests::candidates(an, stmt, body), placement)
            .take_while(|(inner, _)| nests::is_divisible(an, proc, body, inner))
            .collect(),
    }
}

/// For a nest that its owners run, with these accesses. Its own loop comes first.
pub fn inner_of_owner<'p>(
    an: &Analysis<'p>,
    proc: &'p Proc,
    stmt: &'p Stmt,
    accesses: &[Access],
    placement: &Placement,
) -> Inner<'p> {
    let is_asked = !placement.inner.is_empty() && nests::is_rectangular(an, stmt, stmt);
    let Some(body) = is_asked.then(|| an.judge(proc, stmt).body).flatten() else { return vec![] };
    let loops =
        [stmt].into_iter().chain(nests::candidates(an, stmt, &body).into_iter().map(|(inner, _)| inner));
    let loops =
        loops.enumerate().map_while(|(depth, inner)| Some((inner, nests::index_at(accesses, depth)?)));
    asked_for(loops.collect(), placement)
        .take_while(|(inner, _)| nests::is_divisible(an, proc, &body, inner))
        .collect()
}

fn asked_for<'p>(loops: Inner<'p>, placement: &Placement) -> impl Iterator<Item = (&'p Stmt, Atom)> {
    let is_same = |((stmt, _), level): &((&Stmt, Atom), &Level)| {
        nests::trimmable(stmt).is_some_and(|it| it.index == level.index)
    };
    loops.into_iter().zip(&placement.inner).take(nests::MOST_INNER).take_while(is_same).map(|(it, _)| it)
}

/// What decides a tiling.
pub struct Tiler<'a, 'p> {
    pub an: &'a Analysis<'p>,
    pub families: &'a Families,
    pub strict: bool,
}

impl Tiler<'_, '_> {
    /// `None` if one block for each rank is all that is possible, or of use.
    pub fn tiling(&self, placement: &Placement, inner: &Inner, plan: &Plan, setup: &Block) -> Option<Tiling> {
        let is_concurrent = placement.order == Order::Concurrent;
        let template = self.an.program.templates.get(&placement.template);
        let is_cyclic = is_concurrent && template.is_some_and(|it| it.cutting.cyclic.is_some());
        if !plan.allows_any_order(self.strict) {
            return (is_cyclic && plan.allows_ordered_tiles()).then(Tiling::default);
        }
        let usable = (1..)
            .zip(inner)
            .take_while(|(level, (stmt, _))| plan.tracks(*level) && self.has_replicated_bounds(stmt));
        let mut inner = placement.inner[..usable.count()].to_vec();
        // The stages of a pipeline lie along its outer loop alone.
        inner.iter_mut().for_each(|level| {
            level.template = level.template.filter(|_| placement.order != Order::Pipelined)
        });
        let may_overlap = is_concurrent || (placement.order == Order::Pipelined && plan.results.is_empty());
        let is_of_use = is_cyclic || !inner.is_empty() || may_overlap && nests::reads_halo(setup);
        is_of_use.then_some(Tiling { any_order: true, inner })
    }

    /// An inner loop's bounds are evaluated before any data has moved.
    fn has_replicated_bounds(&self, stmt: &Stmt) -> bool {
        let is_distributed = |bound: &Expr| {
            Node::Expr(bound).any(&mut |node| match node {
                Node::Expr(Expr { kind: ExprKind::Load(place), .. }) => {
                    !self.families.among(self.an.points_to.place(place).iter()).is_empty()
                }
                Node::Expr(Expr { kind: ExprKind::Call(_), .. }) => true,
                _ => false,
            })
        };
        nests::trimmable(stmt).is_some_and(|it| !is_distributed(&it.first) && !is_distributed(&it.limit))
    }
}
