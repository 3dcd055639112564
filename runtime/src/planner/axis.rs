//! From the axes of a section and a block of iterations to lattices.

use super::lattice::{Dimensions, Lattice, Repeat, Run};

/// The iterations `first`, `first + step`, ...
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block {
    pub first: i64,
    pub step: i64,
    pub trips: i64,
}

impl Block {
    /// What code outside any loop runs.
    pub const ONCE: Self = Self { first: 0, step: 1, trips: 1 };

    pub fn between(first: i64, last: i64, step: i64) -> Self {
        let trips = (i128::from(last) - i128::from(first) + i128::from(step)).checked_div(step.into());
        Self { first, step, trips: trips.unwrap_or(0).clamp(0, i64::MAX.into()) as i64 }
    }

    pub fn index(self, trip: i64) -> i64 {
        self.first.wrapping_add(trip.wrapping_mul(self.step))
    }

    pub fn last(self) -> i64 {
        self.index(self.trips - 1)
    }

    #[must_use]
    pub fn part(self, from: i64, to: i64) -> Self {
        Self { first: self.index(from), step: self.step, trips: to - from }
    }

    /// How many of these iterations come before a part of them.
    pub fn trips_before(self, part: Self) -> i64 {
        (part.first.abs_diff(self.first) / self.step.unsigned_abs().max(1)) as i64
    }

    pub fn singles(self) -> impl Iterator<Item = Self> {
        (0..self.trips).map(move |trip| self.part(trip, trip + 1))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i64)]
pub enum AxisKind {
    Moving,
    Divided,
    Wrapped,
    Follow,
    /// `lo ..= hi` over the whole inner loop at level `by`, whose index has the factor `a`. A description keeps it
    /// as a plain range, which it narrows for each tile.
    Tracking,
    Clipped,
}

/// The subscripts `a * i + lo ..= b * i + hi`, divided, wrapped or clipped `by` a number: `struct pcc_axis` in C.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Axis {
    pub kind: AxisKind,
    pub stride: i64,
    pub a: i64,
    pub lo: i64,
    pub b: i64,
    pub hi: i64,
    pub by: i64,
}

/// An inclusive range of subscripts, or of offsets.
type Span = (i128, i128);
const EMPTY: Span = (1, 0);

/// Offsets are cut off here: beyond any object, and far from overflow.
const FAR: i128 = 1 << 50;
/// A shape that changes with the iteration is listed one iteration at a time up to this many.
const MOST_LISTED_TRIPS: i64 = 1 << 15;

impl Axis {
    pub fn moving(stride: i64, a: i64, lo: i64, b: i64, hi: i64) -> Self {
        Self { kind: AxisKind::Moving, stride, a, lo, b, hi, by: 1 }
    }

    pub fn moves(&self) -> bool {
        self.a != 0 || self.b != 0
    }

    fn edges_at(&self, index: i64) -> Span {
        let edge = |slope: i64, base: i64| i128::from(slope) * i128::from(index) + i128::from(base);
        (edge(self.a, self.lo), edge(self.b, self.hi))
    }

    /// Whether the subscripts of the block's iterations, before division or wrapping, leave no hole.
    fn is_gapless(&self, block: Block) -> bool {
        [0, block.trips - 2].into_iter().all(|trip| {
            let (this, next) = (self.edges_at(block.index(trip)), self.edges_at(block.index(trip + 1)));
            this.0 <= this.1 && next.0 <= next.1 && next.0 <= this.1 + 1 && this.0 <= next.1 + 1
        })
    }

    /// The part of a block whose iterations have a subscript between their edges.
    fn trips_with(&self, subscript: i64, block: Block) -> Block {
        let ((lo, hi), step) = (self.edges_at(block.first), i128::from(block.step));
        let (subscript, mut from, mut to) = (i128::from(subscript), 0, i128::from(block.trips));
        // Each edge asks that `room + slope * trip` is not negative.
        for (room, slope) in
            [(subscript - lo, -step * i128::from(self.a)), (hi - subscript, step * i128::from(self.b))]
        {
            match slope {
                1.. => from = from.max(-room.div_euclid(slope)),
                0 if room >= 0 => {}
                0 => to = 0,
                _ => to = to.min(room.div_euclid(-slope) + 1),
            }
        }
        if from < to { block.part(from as i64, to as i64) } else { block.part(0, 0) }
    }

    /// Up to two spans that hold the block's subscripts, and whether wrapping kept them tight.
    fn spans(&self, block: Block) -> ([Span; 2], bool) {
        let (first, last) = (self.edges_at(block.first), self.edges_at(block.last()));
        let (lo, hi) = (first.0.min(last.0), first.1.max(last.1));
        let by = i128::from(self.by);
        match self.kind {
            AxisKind::Divided if by > 0 => ([(lo / by, hi / by), EMPTY], true),
            _ if first.0 > first.1 && last.0 > last.1 => ([EMPTY; 2], true),
            AxisKind::Moving | AxisKind::Follow | AxisKind::Tracking => ([(lo, hi), EMPTY], true),
            AxisKind::Clipped => ([(lo.max(0), hi.min(by - 1)), EMPTY], true),
            AxisKind::Divided if by < 0 => ([(hi / by, lo / by), EMPTY], true),
            AxisKind::Wrapped if by > 0 && lo >= 0 => match (lo % by, hi % by) {
                _ if hi - lo >= by - 1 => ([(0, by - 1), EMPTY], true),
                (lo, hi) if lo <= hi => ([(lo, hi), EMPTY], true),
                (lo, hi) => ([(0, hi), (lo, by - 1)], true),
            },
            AxisKind::Divided | AxisKind::Wrapped => ([(-by.abs(), by.abs()), EMPTY], false),
        }
    }

    /// The offset of the span's first subscript, and its copies. `None` if it is empty.
    fn repeat(&self, (lo, hi): Span) -> Option<(i64, Repeat)> {
        let (mut lo, mut hi) = (lo.clamp(-FAR, FAR + 1) as i64, hi.clamp(-FAR - 1, FAR) as i64);
        let stride = self.stride.saturating_abs().max(1);
        if lo.abs().max(hi.abs()).max(1).saturating_mul(stride) > FAR as i64 {
            let limit = FAR as i64 / stride;
            (lo, hi) = (lo.max(-limit), hi.min(limit));
        }
        (lo <= hi).then(|| (lo * self.stride, Repeat { stride: self.stride, count: hi - lo + 1 }))
    }
}

/// A run that holds the whole section, or `None` if the section is empty. It allocates nothing.
pub fn hull(element: i64, axes: &[Axis], block: Block) -> Option<Run> {
    let mut hull = Run { start: 0, end: element };
    for axis in axes {
        let ([low, high], _) = axis.spans(block);
        let (offset, Repeat { stride, count }) =
            axis.repeat((low.0, if high == EMPTY { low.1 } else { high.1 }))?;
        hull.start += offset + (count - 1) * stride.min(0);
        hull.end += offset + (count - 1) * stride.max(0);
    }
    (element > 0).then_some(hull)
}

/// Appends lattices that cover what `block` touches, and returns whether they cover nothing more.
pub fn cover(element: i64, axes: &[Axis], block: Block, out: &mut Vec<Lattice>) -> bool {
    if element <= 0 {
        return true;
    }
    let element = Run { start: 0, end: element };
    let mut repeats = Dimensions::NONE;
    let moving = || axes.iter().filter(|axis| axis.moves());
    if block.trips == 1 || moving().count() <= 1 && moving().all(|axis| axis.is_gapless(block)) {
        return cover_product(element, axes, block, &mut repeats, out);
    }
    if let Some(slide) = slide(axes, block) {
        repeats.push(slide);
        return cover_product(element, axes, block.part(0, 1), &mut repeats, out);
    }
    if block.trips > MOST_LISTED_TRIPS {
        cover_product(element, axes, block, &mut repeats, out);
        return false;
    }
    if let Some(exact) = cover_across(element.end, axes, block, out) {
        return exact;
    }
    block
        .singles()
        .fold(true, |exact, single| cover_product(element, axes, single, &mut repeats, out) & exact)
}

/// Lists a triangle whose iterations are its columns by rows, since each row is one run and each column is many.
fn cover_across(element: i64, axes: &[Axis], block: Block, out: &mut Vec<Lattice>) -> Option<bool> {
    let mut moving = axes.iter().enumerate().filter(|(_, axis)| axis.moves());
    let ((at, rows), (_, columns)) = (moving.next()?, moving.next()?);
    let is_dense = columns.stride.checked_mul(columns.a)?.checked_mul(block.step)?.checked_abs()? <= element;
    let is_triangle = [rows.kind, columns.kind] == [AxisKind::Moving; 2] && columns.a == columns.b;
    let ([(first, last), _], _) = rows.spans(block);
    (is_dense && is_triangle && moving.next().is_none() && last - first < MOST_LISTED_TRIPS.into())
        .then_some(())?;
    let (mut axes, mut exact) = (axes.to_vec(), true);
    for row in i64::try_from(first).ok()?..=i64::try_from(last).ok()? {
        axes[at] = Axis::moving(rows.stride, 0, row, 0, row);
        let part = rows.trips_with(row, block);
        exact &= part.trips <= 0 || cover(element, &axes, part, out);
    }
    Some(exact)
}

/// How the section repeats over the block, if it slides along without changing its shape.
fn slide(axes: &[Axis], block: Block) -> Option<Repeat> {
    let mut stride = 0_i64;
    for axis in axes.iter().filter(|axis| axis.moves()) {
        let advance = axis.a.checked_mul(block.step)?;
        let subscripts = match axis.kind {
            _ if axis.a != axis.b => return None,
            AxisKind::Moving => advance,
            AxisKind::Divided if axis.by > 0 && advance % axis.by == 0 => {
                // Division rounds the other way below zero.
                let ends = [block.first, block.last()].map(|index| axis.edges_at(index));
                ends.iter().all(|&(lo, hi)| lo.min(hi) >= 0).then_some(advance / axis.by)?
            }
            _ => return None,
        };
        stride = stride.checked_add(subscripts.checked_mul(axis.stride)?)?;
    }
    (i128::from(stride).abs() * i128::from(block.trips) <= FAR)
        .then_some(Repeat { stride, count: block.trips })
}

/// Covers the product of the axes' spans, each taken over the whole block.
fn cover_product(
    run: Run,
    axes: &[Axis],
    block: Block,
    repeats: &mut Dimensions,
    out: &mut Vec<Lattice>,
) -> bool {
    let Some((axis, inner)) = axes.split_first() else { return Lattice::cover(run, repeats, out) };
    let ([low, high], mut exact) = axis.spans(block);
    for span in [high, low] {
        let Some((offset, repeat)) = axis.repeat(span) else { continue };
        let moved = Run { start: run.start + offset, end: run.end + offset };
        repeats.push(repeat);
        exact &= cover_product(moved, inner, block, repeats, out);
        repeats.pop();
    }
    exact
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    #[test]
    fn a_triangle_of_columns_is_one_run_a_row() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..500 {
            let block = Block {
                first: random.i64(20..30),
                step: [1, -1][random.usize(..2)],
                trips: random.i64(2..15),
            };
            let rows = Axis::moving(
                800,
                random.i64(-1..3),
                random.i64(50..70),
                random.i64(-1..3),
                random.i64(50..90),
            );
            let axes = [rows, Axis::moving(8, 1, 0, 1, 0)];
            let mut lattices = Vec::new();
            if rows.a == rows.b {
                continue;
            }
            assert!(cover(8, &axes, block, &mut lattices));
            let runs: Vec<Run> = lattices.iter().flat_map(|it| it.runs(it.hull())).collect();
            let covered: BTreeSet<i64> =
                runs.iter().flat_map(|run| (run.start..run.end).step_by(8)).collect();
            let column = |single: Block| {
                let (lo, hi) = rows.edges_at(single.first);
                (lo..=hi).map(move |row| 800 * row as i64 + 8 * single.first)
            };
            assert_eq!(covered, block.singles().flat_map(column).collect());
            assert_eq!(runs.len(), covered.iter().map(|at| at / 800).collect::<BTreeSet<_>>().len());
        }
    }
}
