//! Describes a region's accesses to one array by expressions that can be evaluated just before the region.

use super::Families;
use super::boxes::{Block, Bounder, Side, merged};
use super::tiling::Inner;
use crate::analysis::Analysis;
use crate::analysis::axes::needed_row_lengths;
use crate::analysis::effects::{Access, FrameKind, merge_neighbours};
use crate::analysis::symbolic::{Atom, Poly};
use crate::make;
use itertools::Itertools;
use pcc_dialects::ir::*;
use rustc_hash::FxHashSet;

/// The size assumed of what cannot be evaluated, in an estimate of work.
const GUESSED_SIZE: i64 = 64;

/// What the runtime takes, less one for a Fortran array's origin.
const MOST_AXES: usize = 14;

#[derive(Clone)]
pub struct Describer<'a, 'p> {
    pub an: &'a Analysis<'p>,
    pub proc: &'p Proc,
    divided: Option<Atom>,
    inner: Vec<Atom>,
    /// The places that the region reads whatever its conditions are.
    sure_reads: FxHashSet<&'a Place>,
    /// The pointers' targets that it touches before any loop or condition of its own.
    sure_targets: FxHashSet<&'a Place>,
}

impl<'a, 'p> Describer<'a, 'p> {
    pub fn new(an: &'a Analysis<'p>, proc: &'p Proc, accesses: &'a [Access], divided: Option<Atom>) -> Self {
        let sure_reads =
            accesses.iter().filter(|it| is_unconditional(it)).filter_map(|it| it.place.as_deref()).collect();
        let outermost = accesses.iter().filter(|it| it.context.len() == usize::from(divided.is_some()));
        Self {
            an,
            proc,
            divided,
            inner: vec![],
            sure_reads,
            sure_targets: outermost.filter_map(|it| it.address.place()).collect(),
        }
    }

    /// Makes sections track the indices of these inner loops.
    #[must_use]
    pub fn tracking(self, inner: &Inner) -> Self {
        Self { inner: inner.iter().map(|(_, index)| *index).collect(), ..self }
    }

    /// An expression for a value at the start of the region, if evaluating it there is harmless.
    pub fn expr(&self, poly: &Poly) -> Option<Expr> {
        let mut expr = self.an.symbols.to_expr(poly).filter(|it| self.is_harmless(Node::Expr(it)))?;
        self.an.localize(self.proc, NodeMut::Expr(&mut expr)).then_some(expr)
    }

    pub fn place(&self, place: &Place) -> Option<Place> {
        let mut place = Some(place).filter(|it| self.is_harmless(Node::Place(it)))?.clone();
        self.an.localize(self.proc, NodeMut::Place(&mut place)).then_some(place)
    }

    /// As [`Self::expr`], for where no guard can stand.
    pub fn unguarded(&self, poly: &Poly) -> Option<Expr> {
        self.expr(poly).filter(|expr| self.is_sure_value(expr))
    }

    /// Whether an expression needs no guard.
    pub fn is_sure_value(&self, expr: &Expr) -> bool {
        self.guards(Node::Expr(expr), false).is_empty()
    }

    /// A condition that is false where it would follow a null pointer.
    pub fn guarded(&self, condition: Expr) -> Expr {
        let is_c = self.proc.language == Language::C;
        let guards = self.guards(Node::Expr(&condition), false).into_iter().unique().filter(|_| is_c);
        make::joined(BinaryOp::And, guards.chain([condition.clone()])).unwrap_or(condition)
    }

    /// The leading terms of an estimate of work, with a guess for whatever cannot be evaluated.
    pub fn estimate(&self, work: &Poly) -> Expr {
        let is_plain = |expr: &Expr| {
            !Node::Expr(expr).any(&mut |node| {
                matches!(node, Node::Place(Place { kind: PlaceKind::Deref(..), .. }))
                    && self.proc.language == Language::C
            })
        };
        let known = work.substitute(|atom| match self.unguarded(&atom.into()).filter(is_plain) {
            Some(_) => atom.into(),
            None => GUESSED_SIZE.into(),
        });
        let leading = known.filter(|monomial| monomial.len() == known.degree());
        self.expr(&leading).unwrap_or_else(|| Expr::int(GUESSED_SIZE))
    }

    /// The accesses, which share a base, as a footprint of family 0. `None` if the base cannot be named.
    pub fn footprint(&self, accesses: &[&Access], name: Name) -> Option<Footprint> {
        let (base, offset) = self.base(accesses.first()?.address.place()?)?;
        let row_lengths = needed_row_lengths(&self.an.symbols, accesses, self.divided);
        let bounder = Bounder {
            symbols: &self.an.symbols,
            divided: self.divided,
            inner: &self.inner,
            row_lengths,
            is_usable: &|it| self.expr(it).is_some(),
        };
        let (mut blocks, mut whole) = (vec![], vec![]);
        for (_, access) in merge_neighbours(accesses.iter().copied().cloned().enumerate().collect()) {
            match bounder.block(&access) {
                Some(block) => blocks.push(block),
                None if access.address.follows() => return None,
                None => whole.push(if access.writes { Effect::Write } else { Effect::Read }),
            }
        }
        blocks.retain(|block| block.effect != Effect::Read || whole.is_empty());
        let whole = whole.into_iter().max().map(|effect| Some(Section { effect, bytes: None, axes: vec![] }));
        let sections = whole
            .into_iter()
            .chain(merged(blocks).into_iter().map(|it| self.section(it, offset)))
            .collect::<Option<_>>()?;
        let mut footprint = Footprint {
            name,
            base: make::address(base, self.proc.language),
            guard: None,
            family: 0,
            unproved: false,
            exact: accesses.iter().any(|it| it.writes && !self.an.points_to.contents(&it.objects).is_empty()),
            sections,
            transfers: vec![],
        };
        let is_conditional = !accesses.iter().any(|it| is_unconditional(it));
        let mut guards = vec![];
        make::dist(DistOp::Footprint(footprint.clone()), accesses[0].at)
            .parts(&mut |part| guards.extend(self.guards(part, is_conditional)));
        let guards = guards.into_iter().unique().collect_vec();
        // Fortran may evaluate both sides of `.and.`, so one test cannot protect another.
        let protects = |guard: &Expr| matches!(&guard.kind, ExprKind::Inquiry(_, pointer) if self.guards(Node::Place(pointer), true).is_empty());
        if self.proc.language.is_fortran() && guards.len() > 1 && !guards.iter().all(protects) {
            return None;
        }
        footprint.guard = make::joined(BinaryOp::And, guards);
        Some(footprint)
    }

    /// What makes the reads among these accesses valid: their footprint, or else their families.
    pub fn reads(&self, reads: &[&Access], name: Name, families: &Families) -> Vec<DistOp> {
        match (&families.among(reads.iter().flat_map(|it| it.objects.iter()))[..], reads.is_empty()) {
            ([], _) | (_, true) => vec![],
            (among, _) => match self.footprint(reads, name) {
                Some(footprint) => vec![DistOp::Footprint(Footprint {
                    family: if let [only] = among { *only } else { 0 },
                    ..footprint
                })],
                None => among.iter().copied().map(DistOp::Family).collect(),
            },
        }
    }

    /// The base as it is named here, and the bytes from there to the analysis's base.
    fn base(&self, base: &Place) -> Option<(Place, i64)> {
        let Some(var) = base.as_var().filter(|var| self.an.overlays.get(*var).is_some()) else {
            return Some((self.place(base).filter(|it| self.an.is_addressable(self.proc, it))?, 0));
        };
        let local = self.an.local_sharing(self.proc, var).next()?;
        Some((Place::var(&self.an.program[local]), -(self.an.overlays.get(local)?.offset as i64)))
    }

    fn section(&self, block: Block, offset: i64) -> Option<Section> {
        let axis = |side: Side| {
            Some(match side {
                Side::Offset(bytes) => Axis::Offset(self.expr(&bytes)?),
                Side::Follow => Axis::Follow,
                Side::Range { stride, edges, fold, track } => {
                    let [lower, upper] =
                        edges.map(|(slope, offset)| Some(Edge { slope, offset: self.expr(&offset)? }));
                    let fold = match fold {
                        None => Fold::None,
                        Some((BinaryOp::Div, by)) => Fold::Divide(by.as_constant()?),
                        Some((_, by)) => Fold::Wrap(self.expr(&by)?),
                    };
                    Axis::Range { stride: self.expr(&stride)?, lower: lower?, upper: upper?, fold, track }
                }
            })
        };
        let sides = (offset != 0).then(|| Side::Offset(offset.into())).into_iter().chain(block.sides);
        let axes: Vec<Axis> = sides.map(axis).collect::<Option<_>>()?;
        (axes.len() <= MOST_AXES).then(|| Section {
            effect: block.effect,
            bytes: Some(Expr::int(block.bytes as i64)),
            axes,
        })
    }

    /// Whether a node neither divides by what may be zero, nor reads an element that the region may never read.
    fn is_harmless(&self, node: Node) -> bool {
        let is_fixed =
            |it: &Subscript| matches!(it, Subscript::At(index) if matches!(index.kind, ExprKind::Int(_)));
        !node.any(&mut |node| match node {
            Node::Expr(Expr { kind: ExprKind::Binary(BinaryOp::Div | BinaryOp::Rem, _, by), .. }) => {
                !matches!(by.kind, ExprKind::Int(1..))
            }
            Node::Expr(Expr { kind: ExprKind::Load(place), .. }) => {
                let is_indexed = Node::Place(place).any(&mut |inner| match inner {
                    Node::Place(Place { kind: PlaceKind::Index(_, all), .. }) => !all.iter().all(is_fixed),
                    Node::Place(Place { kind: PlaceKind::Deref(_, index), .. }) => index.is_some(),
                    _ => false,
                });
                is_indexed && !self.sure_reads.contains(&**place)
            }
            _ => false,
        })
    }

    /// The tests for absent arguments and null pointers that must pass before a node is evaluated, inner ones first.
    /// Merely to name a whole Fortran array needs one only if the array `is_conditional`.
    fn guards(&self, node: Node, is_conditional: bool) -> Vec<Expr> {
        let mut guards = vec![];
        let is_passed_on = |place: &Place| {
            matches!(&place.kind, PlaceKind::Deref(..)) && place.ty.is_array() && !is_conditional
        };
        node.parts(&mut |part| {
            let is_element = matches!(node, Node::Place(Place { kind: PlaceKind::Index(..), .. }));
            guards.extend(self.guards(part, is_conditional || is_element));
        });
        match node {
            Node::Place(place @ Place { kind: PlaceKind::Var(var), .. })
                if self.an.program[*var].flags.optional =>
            {
                guards.push(make::inquiry(Inquiry::Exists, place));
            }
            Node::Place(place @ Place { kind: PlaceKind::Deref(pointer, _), .. }) if !is_passed_on(place) => {
                let start = Place::new(
                    PlaceKind::Deref(pointer.clone(), None),
                    pointer.ty.target().unwrap_or(&place.ty).clone(),
                );
                let is_sure = self.sure_targets.contains(&start);
                guards.extend(
                    pointer.as_load().filter(|_| !is_sure).map(|it| make::inquiry(Inquiry::Exists, it)),
                );
            }
            _ => {}
        }
        guards
    }

    /// Whether the region is sure to touch this cell, so that it can be read before and written after.
    pub fn is_sure(&self, cell: &Place, accesses: &[Access]) -> bool {
        let is_plain = cell.as_var().is_some_and(|var| !self.an.program[var].flags.optional);
        // PRESENT counts as a read, and proves nothing.
        let is_optional = cell.variable().is_some_and(|var| self.an.program[var].flags.optional);
        is_plain
            || accesses.iter().any(|it| is_unconditional(it) && (it.writes || !is_optional))
            || (self.guards(Node::Place(cell), true).is_empty()
                && self.is_harmless(Node::Expr(&cell.clone().load())))
    }
}

pub fn is_unconditional(access: &Access) -> bool {
    access.context.iter().all(|frame| matches!(**frame, FrameKind::Loop { .. }))
}
