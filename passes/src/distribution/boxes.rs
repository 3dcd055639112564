//! Bounds an access, over the loops around it, by a box whose edges move with the divided loop's index.

use crate::analysis::axes::delinearize;
use crate::analysis::effects::{Access, Frame, FrameKind, Step, Subscript};
use crate::analysis::symbolic::{Atom, Meaning, Monomial, Poly, Symbols};
use itertools::Itertools;
use pcc_dialects::ir::{BinaryOp, Effect, Track};

/// Reads this close to one another are fetched as one box.
const NEAR: i64 = 16;

/// A subscript beyond any row, which the runtime clips.
const FAR: i64 = i32::MAX as i64;

#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub effect: Effect,
    pub bytes: u64,
    pub sides: Vec<Side>,
}

#[derive(Clone, Debug, PartialEq)]
#[expect(
    clippy::large_enum_variant,
    reason = "most are of the large kind, which a box would put on the heap"
)]
pub enum Side {
    Offset(Poly),
    /// Each edge is a slope and an offset.
    Range {
        stride: Poly,
        edges: [(i64, Poly); 2],
        fold: Option<(BinaryOp, Poly)>,
        track: Option<Track>,
    },
    Follow,
}

pub struct Bounder<'a> {
    pub symbols: &'a Symbols,
    /// The divided loop, which is the first frame of each access.
    pub divided: Option<Atom>,
    /// The inner loops that may be divided too.
    pub inner: &'a [Atom],
    pub row_lengths: Vec<Poly>,
    /// Whether a value from the start of the region can be evaluated there.
    pub is_usable: &'a dyn Fn(&Poly) -> bool,
}

impl Bounder<'_> {
    /// `None` if the access may be anywhere in its object.
    pub fn block(&self, access: &Access) -> Option<Block> {
        let (bytes, inner) = (access.bytes?, &access.context[usize::from(self.divided.is_some())..]);
        let address = delinearize(&access.address, &self.row_lengths);
        let (mut sides, mut is_exact, mut is_row) =
            (vec![], self.fills_its_box(address.subscripts().collect(), inner), false);
        for step in &address.steps {
            match step {
                Step::Member(_, 0) => {}
                Step::Member(_, offset) => sides.push(Side::Offset((*offset).into())),
                Step::Follow => {
                    is_row = true;
                    sides.push(Side::Follow);
                }
                Step::Index(subscript) => {
                    if !self.symbols.is_invariant(&subscript.stride) || !(self.is_usable)(&subscript.stride) {
                        return None;
                    }
                    let tracking = self.tracking(subscript, &access.context).map(|side| vec![side]);
                    let tight = tracking.or_else(|| self.range(subscript, &access.context));
                    is_exact &= tight.is_some();
                    let whole_row = || (is_row && !access.writes).then(|| [Poly::from(-FAR), FAR.into()]);
                    let loose = || {
                        let [least, greatest] = subscript.limits.clone().or_else(whole_row)?;
                        let edges = [
                            self.edge(&least, false, &access.context)?,
                            self.edge(&greatest, true, &access.context)?,
                        ];
                        Some(vec![Side::Range {
                            stride: subscript.stride.clone(),
                            edges,
                            fold: None,
                            track: None,
                        }])
                    };
                    sides.extend(tight.or_else(loose)?);
                }
            }
        }
        let effect = match (access.writes, is_exact && access.update.is_none()) {
            (false, _) => Effect::Read,
            (true, false) => Effect::Write,
            (true, true) => Effect::Overwrite,
        };
        Some(Block { effect, bytes, sides })
    }

    /// Whether each element between the bounds is touched: every inner loop runs along one side of its own.
    fn fills_its_box(&self, subscripts: Vec<&Subscript>, inner: &[Frame]) -> bool {
        let is_outer = |poly: &Poly| self.is_linear(poly);
        let mut rests = subscripts.iter().map(|it| it.at.clone()).collect_vec();
        for frame in inner {
            let FrameKind::Loop { index, first, last, step: Some(step @ (1 | -1)) } = &**frame else {
                return false;
            };
            match rests.iter().positions(|it| self.symbols.locals(it).contains(index)).at_most_one() {
                Ok(None) if (&(last - first) * *step).as_constant() >= Some(0) => {}
                Ok(Some(side)) if is_outer(first) && is_outer(last) && subscripts[side].span == 1 => {
                    let (factor, rest) = rests[side].split(*index);
                    if !matches!(factor.as_constant(), Some(1 | -1)) || !is_outer(&rest) {
                        return false;
                    }
                    rests[side] = rest;
                }
                _ => return false,
            }
        }
        rests.iter().all(is_outer)
    }

    fn is_linear(&self, poly: &Poly) -> bool {
        self.linear(poly).is_some()
    }

    /// A polynomial as a slope and an offset.
    fn linear(&self, poly: &Poly) -> Option<(i64, Poly)> {
        let (slope, rest) = self.divided.map_or((Poly::default(), poly.clone()), |index| poly.split(index));
        Some((slope.as_constant()?, rest))
            .filter(|(_, rest)| self.symbols.is_invariant(rest) && (self.is_usable)(rest))
    }

    fn range(&self, subscript: &Subscript, context: &[Frame]) -> Option<Vec<Side>> {
        let stride = subscript.stride.clone();
        let edges = |at: &Poly, span: i64| {
            Some([self.edge(at, false, context)?, self.edge(&(at + (span - 1)), true, context)?])
        };
        let varying =
            subscript.at.filter(|monomial| !self.symbols.is_invariant(&Poly::term(monomial.clone(), 1)));
        if let (Some(atom), Some(index), 1) = (varying.as_atom(), self.divided, subscript.span)
            && let Meaning::Op(op, inner, by) = &*self.symbols.meaning(atom)
            && (*op == BinaryOp::Rem || (*op == BinaryOp::Div && by.as_constant() > Some(0)))
            && self.symbols.locals(inner).contains(&index)
            && let (Some(edges), Some((0, rest)), Some((0, _))) =
                (edges(inner, 1), self.linear(&(&subscript.at - &varying)), self.linear(by))
        {
            let offset = (!rest.is_zero()).then(|| Side::Offset(&rest * &stride));
            return Some(
                offset
                    .into_iter()
                    .chain([Side::Range { stride, edges, fold: Some((*op, by.clone())), track: None }])
                    .collect(),
            );
        }
        // A remainder may be negative, for all that is known here, but a valid subscript is not.
        let has_remainder =
            varying.atoms().any(|atom| matches!(*self.symbols.meaning(atom), Meaning::Op(BinaryOp::Rem, ..)));
        let edges =
            edges(&subscript.at, subscript.span).filter(|_| !has_remainder || subscript.limits.is_none())?;
        Some(vec![Side::Range { stride, edges, fold: None, track: None }])
    }

    /// The range of a subscript that moves with one of the inner loops, and with no other loop that is divided.
    fn tracking(&self, subscript: &Subscript, context: &[Frame]) -> Option<Side> {
        let bounds_of = |atom: Atom| match &**context.iter().find(|frame| frame.index() == Some(atom))? {
            FrameKind::Loop { first, last, step: Some(step), .. } => {
                let ends = if *step > 0 { [first, last] } else { [last, first] };
                ends.iter().all(|end| self.symbols.is_invariant(end)).then_some(ends)
            }
            _ => None,
        };
        let (level, index) = (1..).zip(self.inner).find(|(_, it)| !subscript.at.split(**it).0.is_zero())?;
        let (factor, rest) = subscript.at.split(*index);
        let is_whole = |atom: &Atom| {
            Some(*atom) != self.divided && !self.inner.contains(atom) && bounds_of(*atom).is_some()
        };
        self.symbols.locals(&rest).iter().all(is_whole).then_some(())?;
        let (slope, ends) = (factor.as_constant()?, bounds_of(*index)?);
        let edge = |upper: bool, rest: &Poly| {
            let end = ends[usize::from(upper == (slope > 0))];
            self.linear(&(&self.bound(rest, upper, context)? + &(end * slope)))
        };
        let edges = [edge(false, &rest)?, edge(true, &(&rest + (subscript.span - 1)))?];
        Some(Side::Range {
            stride: subscript.stride.clone(),
            edges,
            fold: None,
            track: Some(Track { level, slope }),
        })
    }

    fn edge(&self, poly: &Poly, upper: bool, context: &[Frame]) -> Option<(i64, Poly)> {
        let inner = &context[usize::from(self.divided.is_some())..];
        let divided = &context[..context.len() - inner.len()];
        let moving = self
            .bound(poly, upper, inner)
            .and_then(|it| self.linear(&self.straightened(&it, upper, divided)?));
        moving.or_else(|| self.linear(&self.bound(poly, upper, context)?))
    }

    /// A bound without the bend that a clamped neighbour has: up to `n`, `min(j + 1, n)` is at least `j`.
    fn straightened(&self, poly: &Poly, upper: bool, divided: &[Frame]) -> Option<Poly> {
        let term = |(monomial, factor): &(Monomial, i64)| {
            let term = Poly::term(monomial.clone(), *factor);
            let (&[atom], Some(index), false) =
                (&monomial[..], self.divided, self.symbols.is_invariant(&term))
            else {
                return Some(term);
            };
            let Meaning::Op(op @ (BinaryOp::Min | BinaryOp::Max), left, right) = &*self.symbols.meaning(atom)
            else {
                return Some(term);
            };
            let upper = upper == (*factor > 0);
            let sides = [self.straightened(left, upper, divided)?, self.straightened(right, upper, divided)?];
            let slope = sides.iter().filter_map(|it| self.linear(it)).map(|it| it.0).find(|it| *it != 0)?;
            let line = &Poly::from(index) * slope;
            let [left, right] = sides.map(|side| self.bound(&(&side - &line), upper, divided));
            Some(&(&line + &self.symbols.op(*op, left?, right?)) * *factor)
        };
        poly.terms().iter().map(term).sum()
    }

    /// A bound on a polynomial over these loops.
    fn bound(&self, poly: &Poly, upper: bool, loops: &[Frame]) -> Option<Poly> {
        let symbols = self.symbols;
        for (depth, frame) in loops.iter().enumerate().rev() {
            let FrameKind::Loop { index, first, last, step } = &**frame else { continue };
            let (factor, rest) = poly.split(*index);
            if factor.is_zero() {
                continue;
            }
            let is_greatest = upper == (factor.as_constant()? > 0);
            let end = match step {
                Some(step) => (if is_greatest == (*step > 0) { last } else { first }).clone(),
                None => symbols.op(
                    if is_greatest { BinaryOp::Max } else { BinaryOp::Min },
                    first.clone(),
                    last.clone(),
                ),
            };
            // An operation on this index is bounded apart, while the loop is still in view.
            let rest =
                if symbols.locals(&rest).contains(index) { self.bound(&rest, upper, loops)? } else { rest };
            return self.bound(
                &(&rest + &(&factor * &end)),
                upper,
                &loops[..depth.max(Self::deepest(symbols, &rest, loops))],
            );
        }
        let term = |(monomial, factor): &(Monomial, i64)| {
            let term = Poly::term(monomial.clone(), *factor);
            let is_kept = |atom: &Atom| {
                Some(*atom) == self.divided && !loops.iter().any(|it| it.index() == self.divided)
            };
            match monomial[..] {
                _ if symbols.is_invariant(&term) => Some(term),
                [atom] if is_kept(&atom) => Some(term),
                [atom] if let Some(range) = symbols.range_of(atom) => {
                    let is_upper = upper == (*factor > 0);
                    Some(&self.bound(&range[usize::from(is_upper)], is_upper, loops)? * *factor)
                }
                [atom] => Some(&self.bound_operation(atom, upper == (*factor > 0), loops)? * *factor),
                _ => None,
            }
        };
        poly.terms().iter().map(term).sum()
    }

    /// How many of the loops a polynomial still depends on.
    fn deepest(symbols: &Symbols, poly: &Poly, loops: &[Frame]) -> usize {
        let locals = symbols.locals(poly);
        loops
            .iter()
            .rposition(|frame| frame.index().is_some_and(|it| locals.contains(&it)))
            .map_or(0, |last| last + 1)
    }

    fn bound_operation(&self, atom: Atom, upper: bool, loops: &[Frame]) -> Option<Poly> {
        let Meaning::Op(op, left, right) = &*self.symbols.meaning(atom) else { return None };
        let of = |side: &Poly| self.bound(side, upper, loops);
        match op {
            BinaryOp::Div if right.as_constant() > Some(0) => {
                Some(self.symbols.op(*op, of(left)?, right.clone()))
            }
            BinaryOp::Rem if right.as_constant() > Some(0) => {
                Some(&(right + -1) * if upper { 1 } else { -1 })
            }
            // A remainder has the sign of its dividend, and is no larger than either operand.
            BinaryOp::Rem if self.symbols.is_invariant(right) && upper => {
                Some(&self.symbols.op(BinaryOp::Max, right.clone(), -right) + -1)
            }
            BinaryOp::Rem if self.symbols.is_invariant(right) => {
                Some(self.symbols.op(BinaryOp::Min, of(left)?, 0.into()))
            }
            // Either operand bounds a minimum from above. One that moves gives the smaller box.
            BinaryOp::Min | BinaryOp::Max if upper == (*op == BinaryOp::Min) => [left, right]
                .into_iter()
                .filter_map(of)
                .filter(|it| self.is_linear(it))
                .min_by_key(|it| self.symbols.is_invariant(it)),
            BinaryOp::Min | BinaryOp::Max => Some(self.symbols.op(*op, of(left)?, of(right)?)),
            _ => None,
        }
    }
}

impl Side {
    /// Whether it differs from one rank to the next.
    fn moves(&self) -> bool {
        matches!(self, Self::Range { edges, track, .. } if edges[0].0 != 0 || edges[1].0 != 0 || track.is_some())
    }
}

impl Block {
    /// For each range, how far the other's edges are beyond this one's, if all else is the same.
    fn gaps(&self, other: &Self) -> Option<Vec<[i64; 2]>> {
        let gap = |pair: (&Side, &Side)| match pair {
            (
                Side::Range { stride, edges, fold, track },
                Side::Range { stride: same, edges: others, fold: same_fold, track: same_track },
            ) => {
                let along = |end: usize| {
                    (&others[end].1 - &edges[end].1).as_constant().filter(|_| edges[end].0 == others[end].0)
                };
                Some([-along(0)?, along(1)?])
                    .filter(|_| stride == same && fold == same_fold && track == same_track)
            }
            (left, right) => (left == right).then_some([0, 0]),
        };
        (self.bytes == other.bytes && self.sides.len() == other.sides.len())
            .then(|| self.sides.iter().zip(&other.sides).map(gap).collect())?
    }

    /// Takes in `other` if that loses nothing but a little precision, and says whether it did.
    fn absorb(&mut self, other: &Self) -> bool {
        let Some(gaps) = self.gaps(other) else { return false };
        let contains = gaps.iter().flatten().all(|gap| *gap <= 0);
        // The corners of a box around a cross would bring messages from the diagonal neighbours in a grid.
        let has_corners = !contains
            && self.sides.iter().any(|side| matches!(side, Side::Range { track: Some(_), .. }))
            && self.sides.iter().zip(&gaps).filter(|(side, gap)| side.moves() && **gap != [0, 0]).count() > 1;
        match (self.effect, other.effect) {
            (Effect::Read, Effect::Read) if !has_corners && gaps.iter().flatten().all(|gap| *gap <= NEAR) => {
            }
            // Widening a write along a side that moves could make the ranks' boxes overlap.
            (Effect::Write, Effect::Write) => {
                let is_safe = |(side, gap): (&Side, &[i64; 2])| {
                    gap.iter().all(|it| {
                        *it <= if matches!(side, Side::Range { .. }) && !side.moves() { NEAR } else { 0 }
                    })
                };
                if !self.sides.iter().zip(&gaps).all(is_safe) {
                    return false;
                }
            }
            (Effect::Overwrite, Effect::Write) | (Effect::Write, Effect::Read) => return contains,
            (own, theirs) => return contains && own == theirs,
        }
        for (side, gap) in self.sides.iter_mut().zip(gaps) {
            if let Side::Range { edges, .. } = side {
                edges[0].1 = &edges[0].1 + -gap[0].max(0);
                edges[1].1 = &edges[1].1 + gap[1].max(0);
            }
        }
        true
    }
}

/// As few blocks as describe the same needs and writes.
pub fn merged(blocks: Vec<Block>) -> Vec<Block> {
    let mut kept: Vec<Block> = vec![];
    // Reads come last: a write that had taken one in could itself be taken in by an overwrite, which needs nothing.
    for mut block in blocks.into_iter().sorted_by_key(|block| block.effect == Effect::Read) {
        if !kept.iter_mut().any(|it| it.absorb(&block)) {
            kept.retain(|it| !block.absorb(it));
            kept.push(block);
        }
    }
    kept.sort_by_key(|block| block.effect);
    kept
}
