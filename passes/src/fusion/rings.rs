//! Contracts an array that only carries values from one sweep to later ones.
//!
//! Its planes take turns in a *ring* of the first few that the block writes, which stay in the cache. No storage is
//! added, and the planes at the edges of a block, which are used later or by other blocks, stay where they are.
//!
//! ```text
//! t(i,k) = ...     =>     slot = k; if (k is in the ring's span) slot = start + mod(k - start, size)
//!                         t(i,slot) = ...
//! ```

use super::chain::Array;
use super::{Chain, Span};
use crate::analysis::Analysis;
use crate::analysis::control::constant;
use crate::analysis::effects::{Access, FrameKind};
use crate::analysis::points_to::Objects;
use crate::locality::code::{Code, arithmetic, int, minus, plus};
use crate::locality::copy::unwrap_name;
use crate::make::{self, widened};
use BinaryOp::{Add, And, Le, Max, Min, Rem, Sub};
use itertools::Itertools;
use pcc_dialects::ir::*;

pub struct Ring {
    pub name: Name,
    var: VarId,
    writer: usize,
    /// Each sweep that names the array, with a constant that it adds to its index there. The writer is the first.
    uses: Vec<(usize, i64)>,
}

impl Ring {
    pub fn of(chain: &Chain, array: &Array) -> Option<Self> {
        let (an, var) = (chain.an, array.accesses[0].through?);
        let writer = array.planes.iter().filter(|it| it.writes).map(|it| it.sweep).all_equal_value().ok()?;
        let objects = array.accesses.iter().map(|it| it.objects.clone()).collect::<Objects>();
        let all = chain.sweeps.iter().flat_map(|it| &it.shared);
        (array.planes.iter().any(|it| it.sweep > writer)
            && array
                .accesses
                .iter()
                .all(|it| it.through == Some(var) && (!it.writes || fills_planes(an, it)))
            && all.filter(|it| it.may_meet(&array.accesses[0])).count() == array.accesses.len())
        .then_some(())?;

        let (mut uses, mut positions) = (vec![], vec![]);
        for (number, sweep) in chain.sweeps.iter().enumerate() {
            let (mut is_direct, mut body) = (true, sweep.counted.body.clone());
            sweep.counted.body.walk(&mut |stmt| {
                let is_reached = |callee: &ProcId| {
                    let touches = an.call_touches(*callee);
                    objects
                        .iter()
                        .any(|it| touches.reads.contains_key(&it) || touches.writes.contains_key(&it))
                };
                is_direct &= !an.calls.callees(stmt).iter().any(is_reached);
            });
            is_direct &= visit_planes(&mut body, var, sweep.counted.index, &mut |_, position, offset| {
                uses.push((number, offset));
                positions.push(position);
            });
            is_direct.then_some(())?;
        }
        let uses = uses.into_iter().unique().collect_vec();
        let writes_one_plane =
            uses.first()?.0 == writer && uses.iter().filter(|it| it.0 == writer).count() == 1;
        (writes_one_plane
            && positions.iter().all_equal()
            && chain.covers(array)
            && has_no_later_reader(chain, &objects))
        .then(|| Self { name: an.program[var].name, var, writer, uses })
    }

    /// Makes the `loops` use the ring, when they run over their `spans` in strips of so many `planes`. Gives the
    /// statements that must precede them.
    pub fn install(
        &self,
        chain: &Chain,
        code: &mut Code,
        number: usize,
        spans: &[Span],
        planes: &Place,
        loops: &mut [Stmt],
    ) -> Vec<Stmt> {
        let [start, end, size] =
            ["start", "end", "size"].map(|it| code.counter(&format!("ring{number}_{it}")));
        // A plane is in the ring if all its uses are in the spans.
        let [first, last] = [(0, Max), (1, Min)].map(|(end, op)| {
            let ends = self.uses.iter().map(|(sweep, offset)| plus(spans[*sweep][end].clone(), int(*offset)));
            ends.reduce(|all, one| arithmetic(op, all, one)).expect("the writer uses the array")
        });
        // The front is this far beyond a plane when it is used.
        let ages = self.uses.iter().map(|(sweep, offset)| chain.lags[*sweep] - offset);
        let life = ages.max().unwrap_or(0) - (chain.lags[self.writer] - self.uses[0].1);
        let stmts = vec![
            code.set(&start, first),
            code.set(&end, last),
            code.set(&size, plus(planes.clone().load(), int(life))),
        ];

        for (sweep, uses) in &self.uses.iter().chunk_by(|it| it.0) {
            let StmtKind::For(counted) = &mut loops[sweep].kind else { continue };
            let (index, mut slots, mut finding) =
                (Place::var(&chain.an.program[counted.index]), vec![], vec![]);
            for (_, offset) in uses {
                let slot = code.counter(&format!("slot{number}_{}", slots.len() + 1));
                let [plane, start, end, size] = [&slot, &start, &end, &size].map(|it| it.clone().load());
                let is_inside = make::test(
                    And,
                    make::test(Le, start.clone(), plane.clone()),
                    make::test(Le, plane.clone(), end),
                );
                let wrapped = plus(start.clone(), arithmetic(Rem, minus(plane, start), size));
                finding.push(code.set(&slot, plus(widened(index.clone().load()), int(*offset))));
                finding.extend(code.when(Some(is_inside), vec![code.set(&slot, wrapped)]));
                slots.push((*offset, slot));
            }
            visit_planes(&mut counted.body, self.var, counted.index, &mut |subscript, _, offset| {
                if let Some((_, slot)) = slots.iter().find(|it| it.0 == offset) {
                    *subscript = slot.clone().load();
                }
            });
            counted.body.stmts.splice(..0, finding);
        }
        stmts
    }
}

/// Whether a write is to the same elements of every plane, so that any plane can stand in for another. Planes of
/// single elements are left alone, since a ring would keep their loops from being vectorized.
fn fills_planes(an: &Analysis, write: &Access) -> bool {
    let is_box = write.context.iter().skip(1).all(|frame| {
        matches!(**frame, FrameKind::Loop { step: Some(_), .. })
            && frame.polys().into_iter().all(|it| an.symbols.is_invariant(it))
    });
    let inner = write.indices().skip(1).collect_vec();
    let others = write
        .address
        .subscripts()
        .filter(|it| an.symbols.locals(&it.at).iter().any(|it| !inner.contains(it)));
    is_box && !inner.is_empty() && others.count() == 1
}

/// Whether only the chain itself can read what it leaves in an array.
fn has_no_later_reader<'p>(chain: &Chain<'_, 'p>, objects: &Objects) -> bool {
    let (an, proc) = (chain.an, chain.proc);
    let reads = |stmt| objects.iter().any(|it| an.touches(stmt).reads.contains_key(&it));
    let around =
        |inner: &'p Stmt| std::iter::successors(Some(inner), |inner| an.parent(proc, inner)).collect_vec();
    let paths = chain.sweeps.iter().map(|it| around(it.member.stmt)).collect_vec();
    let is_on_path = |stmt: &Stmt| paths.iter().flatten().any(|it| std::ptr::eq(*it, stmt));
    let Some(last) = paths.last().filter(|_| !chain.delayed.iter().copied().any(reads)) else { return false };
    // Liveness takes a later sweep in the next trip of a loop for a reader, so it is asked again after that loop.
    for (depth, stmt) in last.iter().enumerate() {
        let mut inside = stmt.blocks().into_iter().flat_map(|it| &it.stmts);
        let is_division = matches!(stmt.kind, StmtKind::Dist(_));
        let header =
            || an.header_effects(proc, stmt, None).accesses.iter().any(|it| it.objects.meets(objects));
        if depth > 0 && !is_division && (inside.any(|it| !is_on_path(it) && reads(it)) || header()) {
            return false;
        }
        if !an.is_live_after(proc, stmt, objects) {
            return true;
        }
    }
    false
}

/// Visits the subscript `index + offset` in each element of an array that a block loads or assigns, with its position
/// among the subscripts. False if the block names the array in any other way.
fn visit_planes(
    block: &mut Block,
    array: VarId,
    index: VarId,
    visit: &mut dyn FnMut(&mut Expr, usize, i64),
) -> bool {
    let mut finder = Finder { array, index, visit, is_complete: true };
    block.walk_mut(&mut |stmt| match &mut stmt.kind {
        StmtKind::Assign(assign) => {
            finder.element(&mut assign.target);
            finder.node(NodeMut::Expr(&mut assign.value));
        }
        _ => stmt.parts_mut(&mut |part| finder.node(part)),
    });
    finder.is_complete
}

struct Finder<'v> {
    array: VarId,
    index: VarId,
    visit: &'v mut dyn FnMut(&mut Expr, usize, i64),
    is_complete: bool,
}

impl Finder<'_> {
    fn node(&mut self, node: NodeMut) {
        match node {
            NodeMut::Expr(expr) if Node::Expr(expr).names(self.array) => {
                unwrap_name(expr);
                match &mut expr.kind {
                    ExprKind::Load(place) => self.element(place),
                    ExprKind::Inquiry(Inquiry::Lower(_) | Inquiry::Upper(_) | Inquiry::Extent(_), place)
                        if !Node::Place(place).names(self.index) => {}
                    _ => NodeMut::Expr(expr).parts(&mut |part| self.node(part)),
                }
            }
            NodeMut::Expr(_) => {}
            NodeMut::Place(place) => self.is_complete &= !Node::Place(place).names(self.array),
        }
    }

    fn element(&mut self, place: &mut Place) {
        if place.variable() != Some(self.array) || !place.ty.is_arithmetic() {
            return self.node(NodeMut::Place(place));
        }
        let (mut all, index) = (vec![], self.index);
        subscripts(place, &mut all);
        self.is_complete &= !all.iter().any(|it| Node::Expr(it).names(self.array));
        let moving = all.into_iter().enumerate().filter(|(_, it)| Node::Expr(it).names(index)).exactly_one();
        match moving.ok().and_then(|(position, it)| Some((offset_in(it, index)?, position, it))) {
            Some((offset, position, subscript)) => (self.visit)(subscript, position, offset),
            None => self.is_complete = false,
        }
    }
}

/// The subscripts on the way from a variable to an element.
fn subscripts<'e>(place: &'e mut Place, all: &mut Vec<&'e mut Expr>) {
    match &mut place.kind {
        PlaceKind::Index(whole, own) => {
            subscripts(whole, all);
            all.extend(
                own.iter_mut().filter_map(|it| if let Subscript::At(it) = it { Some(it) } else { None }),
            );
        }
        PlaceKind::Deref(pointer, at) => {
            if let ExprKind::Load(pointer) = &mut pointer.kind {
                subscripts(pointer, all);
            }
            all.extend(at.as_deref_mut());
        }
        PlaceKind::Member(whole, _) => subscripts(whole, all),
        _ => {}
    }
}

/// The constant that a subscript adds to an index.
fn offset_in(subscript: &Expr, index: VarId) -> Option<i64> {
    match &subscript.bare().kind {
        ExprKind::Load(place) => (place.as_var() == Some(index)).then_some(0),
        ExprKind::Binary(op @ (Add | Sub), left, right) => {
            let by = i64::from(i16::try_from(constant(right)?).ok()?);
            Some(offset_in(left, index)? + if *op == Add { by } else { -by })
        }
        _ => None,
    }
}
