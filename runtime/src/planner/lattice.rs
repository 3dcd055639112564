//! Strided boxes of bytes.

/// The bytes `start..end` of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Run {
    pub start: i64,
    pub end: i64,
}

impl Run {
    pub fn bytes(self) -> i64 {
        self.end - self.start
    }
}

/// `count` copies, `stride` bytes apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Repeat {
    pub stride: i64,
    pub count: i64,
}

impl Repeat {
    pub const ONCE: Self = Self { stride: 0, count: 1 };

    fn reach(self) -> i64 {
        (self.count - 1) * self.stride
    }
}

/// Up to `MOST` repeats, kept off the heap: a plan makes and copies lattices by the thousand.
#[derive(Clone, Copy, Debug)]
pub struct Repeats<const MOST: usize> {
    all: [Repeat; MOST],
    count: usize,
}

/// The dimensions of a box as a section gives them: one for each axis, and one along which it slides.
pub type Dimensions = Repeats<17>;

impl<const MOST: usize> Repeats<MOST> {
    pub const NONE: Self = Self { all: [Repeat::ONCE; MOST], count: 0 };

    fn of(repeats: &[Repeat]) -> Self {
        let mut copy = Self::NONE;
        repeats.iter().for_each(|repeat| copy.push(*repeat));
        copy
    }

    pub fn push(&mut self, repeat: Repeat) {
        self.all[self.count] = repeat;
        self.count += 1;
    }

    pub fn pop(&mut self) {
        self.count -= 1;
    }

    /// Sorts the dimensions, and merges those that leave no gaps into `run` or into each other.
    fn merge_dense(&mut self, run: &mut Run) {
        let all = &mut self.all[..self.count];
        for repeat in all.iter_mut().filter(|repeat| repeat.stride < 0) {
            *run = Run { start: run.start + repeat.reach(), end: run.end + repeat.reach() };
            repeat.stride = -repeat.stride;
        }
        all.sort_unstable_by_key(|repeat| (repeat.stride, repeat.count));
        self.count = 0;
        for at in 0..all.len() {
            let repeat = all[at];
            if repeat.count == 1 || repeat.stride <= run.bytes() {
                run.end += repeat.reach();
            } else if let Some(inner) = all[..self.count].last_mut()
                && repeat.stride <= inner.stride.saturating_mul(inner.count)
                && repeat.stride % inner.stride == 0
            {
                inner.count += repeat.reach() / inner.stride;
            } else {
                all[self.count] = repeat;
                self.count += 1;
            }
        }
    }
}

impl<const MOST: usize> std::ops::Deref for Repeats<MOST> {
    type Target = [Repeat];

    fn deref(&self) -> &[Repeat] {
        &self.all[..self.count]
    }
}

/// A run, repeated along some dimensions, innermost first. The copies along each dimension do not
/// interleave, so the runs can be found in address order without being listed.
#[derive(Clone, Copy, Debug)]
pub struct Lattice {
    start: i64,
    length: i64,
    repeats: Repeats<MOST_REPEATS>,
}

/// Enough for any box in four dimensions. More would cost memory for each row of a table.
const MOST_REPEATS: usize = 3;
/// A box whose dimensions interleave, or are too many, is split into at most this many lattices.
const MOST_PIECES: i64 = 4096;
/// A gap no longer than a cache line costs as much to skip as to copy.
const SMALL_GAP: i64 = 64;
const PAGE: i64 = 4096;
const MANY_RUNS: i64 = 512;

impl From<Run> for Lattice {
    fn from(run: Run) -> Self {
        Self { start: run.start, length: run.bytes(), repeats: Repeats::NONE }
    }
}

impl Lattice {
    /// Appends lattices that cover `run` repeated with any strides and positive counts.
    /// Returns whether they cover nothing more.
    pub fn cover(run: Run, repeats: &[Repeat], out: &mut Vec<Self>) -> bool {
        Self::untangle(run, repeats, MOST_PIECES, out)
    }

    fn untangle(mut run: Run, repeats: &[Repeat], most_pieces: i64, out: &mut Vec<Self>) -> bool {
        let mut repeats = Dimensions::of(repeats);
        repeats.merge_dense(&mut run);
        let mut inner = run.bytes();
        let tangled = repeats.iter().enumerate().position(|(at, repeat)| {
            let interleaves = repeat.stride < inner;
            inner += repeat.reach();
            interleaves || at == MOST_REPEATS
        });
        let Some(shortest) = tangled.and_then(|last| (0..=last).min_by_key(|&at| repeats[at].count)) else {
            out.push(Self { repeats: Repeats::of(&repeats), ..run.into() });
            return true;
        };
        let Repeat { stride, count } = repeats[shortest];
        if count > most_pieces {
            out.push(Run { end: run.end + repeats.iter().map(|it| it.reach()).sum::<i64>(), ..run }.into());
            return false;
        }
        repeats.all[shortest].count = 1;
        let copy = |number: i64| Run { start: run.start + number * stride, end: run.end + number * stride };
        (0..count).fold(true, |exact, number| {
            Self::untangle(copy(number), &repeats, most_pieces / count, out) & exact
        })
    }

    #[must_use]
    pub fn shifted(&self, bytes: i64) -> Self {
        Self { start: self.start + bytes, ..*self }
    }

    pub fn hull(&self) -> Run {
        let reach: i64 = self.repeats.iter().map(|repeat| repeat.reach()).sum();
        Run { start: self.start, end: self.start + self.length + reach }
    }

    pub fn bytes(&self) -> i64 {
        self.repeats.iter().fold(self.length, |bytes, repeat| bytes.saturating_mul(repeat.count))
    }

    pub fn run_count(&self) -> i64 {
        self.bytes() / self.length.max(1)
    }

    /// `None` if it is a single run.
    pub fn shortest_stride(&self) -> Option<i64> {
        self.repeats.first().map(|repeat| repeat.stride)
    }

    /// The first run, or the rest of it, that lies in `within`.
    pub fn first_run(&self, within: Run) -> Option<Run> {
        let mut inner = self.hull().bytes();
        let mut start = self.start;
        if within.start >= start + inner {
            return None;
        }
        for repeat in self.repeats.iter().rev() {
            inner -= repeat.reach();
            let beyond = within.start - (start + inner);
            if beyond >= 0 {
                start += (beyond / repeat.stride + 1) * repeat.stride;
            }
        }
        let run = Run { start: start.max(within.start), end: (start + self.length).min(within.end) };
        (run.start < run.end).then_some(run)
    }

    pub fn runs(&self, mut within: Run) -> impl Iterator<Item = Run> {
        std::iter::from_fn(move || self.first_run(within).inspect(|run| within.start = run.end))
    }

    /// Whether its runs lie along one dimension.
    pub fn is_one_row(&self) -> bool {
        self.repeats.len() == 1
    }

    /// The part of such a row that lies in `within`: its whole runs, and any that are cut short at either end.
    pub fn row_within(&self, mut within: Run) -> impl Iterator<Item = (Run, Repeat)> {
        let (stride, end) = (self.repeats[0].stride, within.end.min(self.hull().end));
        std::iter::from_fn(move || {
            let first = self.first_run(within)?;
            let count = if first.bytes() == self.length { (end - first.end) / stride + 1 } else { 1 };
            within.start = first.end + (count - 1) * stride;
            Some((first, Repeat { stride, count }))
        })
    }

    /// This lattice with its small gaps filled. Each filling is shown to `gap`.
    pub fn coalesced(&self, gap: impl FnMut(Self)) -> Self {
        self.filled(SMALL_GAP, gap)
    }

    /// What a rank that writes this lattice may as well own. Very many runs would fragment the directory,
    /// and the gaps between them lie in pages that the rank touches anyway.
    pub fn widened(&self, gap: impl FnMut(Self)) -> Self {
        self.filled(if self.bytes() > MANY_RUNS.saturating_mul(self.length) { PAGE } else { SMALL_GAP }, gap)
    }

    fn filled(&self, widest: i64, mut gap: impl FnMut(Self)) -> Self {
        let mut length = self.length;
        let mut rest = &self.repeats[..];
        while let [repeat, outer @ ..] = rest
            && repeat.stride - length <= widest.max(length / 8)
        {
            if repeat.stride > length {
                let mut repeats = Repeats::of(rest);
                repeats.all[0].count -= 1;
                gap(Self { start: self.start + length, length: repeat.stride - length, repeats });
            }
            length += repeat.reach();
            rest = outer;
        }
        Self { start: self.start, length, repeats: Repeats::of(rest) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    const WINDOW: Run = Run { start: -300, end: 900 };

    fn bytes_of<'a>(lattices: impl IntoIterator<Item = &'a Lattice>) -> BTreeSet<i64> {
        lattices
            .into_iter()
            .flat_map(|lattice| lattice.runs(WINDOW))
            .flat_map(|run| run.start..run.end)
            .collect()
    }

    #[test]
    fn covers_exactly_the_bytes_of_any_box() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..400 {
            let run = Run { start: 5, end: 5 + random.i64(1..9) };
            let repeat = |_| Repeat { stride: random.i64(-120..120), count: random.i64(1..6) };
            let repeats: Vec<_> = (0..3).map(repeat).collect();
            let mut expected: BTreeSet<_> = (run.start..run.end).collect();
            for &Repeat { stride, count } in &repeats {
                expected =
                    expected.iter().flat_map(|byte| (0..count).map(move |n| byte + n * stride)).collect();
            }
            expected.retain(|byte| (WINDOW.start..WINDOW.end).contains(byte));

            let mut lattices = Vec::new();
            assert!(Lattice::cover(run, &repeats, &mut lattices));
            assert_eq!(bytes_of(&lattices), expected);

            let mut parts = vec![lattices[0]];
            let wide = lattices[0].coalesced(|gap| parts.push(gap));
            assert_eq!(bytes_of([&wide]), bytes_of(&parts));
            assert_eq!(wide.bytes(), parts.iter().map(Lattice::bytes).sum());
        }
    }

    #[test]
    fn a_box_of_many_dimensions_becomes_several_lattices() {
        let repeats: Vec<_> = (0..7).map(|power| Repeat { stride: 3_i64.pow(power), count: 2 }).collect();
        let mut lattices = Vec::new();
        assert!(Lattice::cover(Run { start: -300, end: -299 }, &repeats, &mut lattices));
        assert_eq!((lattices.len(), bytes_of(&lattices).len()), (8, 128));
    }

    #[test]
    fn fills_the_gaps_of_an_interior_but_not_of_a_corner() {
        let plane = |width: i64| {
            let rows = Repeats::of(&[Repeat { stride: 243 * 8, count: 48 }]);
            Lattice { start: 0, length: width * 8, repeats: rows }.coalesced(drop).bytes()
        };
        assert_eq!(plane(241), 48 * 243 * 8 - 16);
        assert_eq!(plane(48), 48 * 48 * 8);
    }
}
