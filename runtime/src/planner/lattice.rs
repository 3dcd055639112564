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
    fn reach(self) -> i64 {
        (self.count - 1) * self.stride
    }
}

/// A run, repeated along some dimensions, innermost first. The copies along each dimension do not
/// interleave, so the runs can be found in address order without being listed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lattice {
    start: i64,
    length: i64,
    repeats: Vec<Repeat>,
}

/// A box whose dimensions interleave is split into at most this many lattices.
const MOST_PIECES: i64 = 4096;
/// A gap no longer than a cache line costs as much to skip as to copy.
const SMALL_GAP: i64 = 64;
const PAGE: i64 = 4096;
const MANY_RUNS: i64 = 512;

impl From<Run> for Lattice {
    fn from(run: Run) -> Self {
        Self { start: run.start, length: run.bytes(), repeats: Vec::new() }
    }
}

impl Lattice {
    /// Appends lattices that cover `run` repeated with any strides and positive counts.
    /// Returns whether they cover nothing more.
    pub fn cover(run: Run, repeats: Vec<Repeat>, out: &mut Vec<Self>) -> bool {
        Self { repeats, ..run.into() }.untangle(MOST_PIECES, out)
    }

    fn untangle(mut self, most_pieces: i64, out: &mut Vec<Self>) -> bool {
        self.merge_dense_dimensions();
        let mut inner = self.length;
        let tangled = self.repeats.iter().position(|repeat| {
            let interleaves = repeat.stride < inner;
            inner += repeat.reach();
            interleaves
        });
        let Some(shortest) = tangled.and_then(|last| (0..=last).min_by_key(|&at| self.repeats[at].count))
        else {
            out.push(self);
            return true;
        };
        if self.repeats[shortest].count > most_pieces {
            out.push(self.hull().into());
            return false;
        }
        let Repeat { stride, count } = self.repeats.remove(shortest);
        let mut exact = true;
        for copy in 0..count {
            exact &= self.shifted(copy * stride).untangle(most_pieces / count, out);
        }
        exact
    }

    fn merge_dense_dimensions(&mut self) {
        for repeat in self.repeats.iter_mut().filter(|repeat| repeat.stride < 0) {
            self.start += repeat.reach();
            repeat.stride = -repeat.stride;
        }
        self.repeats.sort_unstable_by_key(|repeat| (repeat.stride, repeat.count));
        let mut kept: usize = 0;
        for at in 0..self.repeats.len() {
            let repeat = self.repeats[at];
            if repeat.count == 1 || repeat.stride <= self.length {
                self.length += repeat.reach();
            } else if let Some(inner) = self.repeats[..kept].last_mut()
                && repeat.stride % inner.stride == 0
                && repeat.stride / inner.stride <= inner.count
            {
                inner.count += repeat.reach() / inner.stride;
            } else {
                self.repeats[kept] = repeat;
                kept += 1;
            }
        }
        self.repeats.truncate(kept);
    }

    #[must_use]
    pub fn shifted(&self, bytes: i64) -> Self {
        Self { start: self.start + bytes, ..self.clone() }
    }

    pub fn hull(&self) -> Run {
        let reach: i64 = self.repeats.iter().map(|repeat| repeat.reach()).sum();
        Run { start: self.start, end: self.start + self.length + reach }
    }

    pub fn bytes(&self) -> i64 {
        self.repeats.iter().fold(self.length, |bytes, repeat| bytes.saturating_mul(repeat.count))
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
                let mut repeats = rest.to_vec();
                repeats[0].count -= 1;
                gap(Self { start: self.start + length, length: repeat.stride - length, repeats });
            }
            length += repeat.reach();
            rest = outer;
        }
        Self { start: self.start, length, repeats: rest.to_vec() }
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
            assert!(Lattice::cover(run, repeats, &mut lattices));
            assert_eq!(bytes_of(&lattices), expected);

            let mut parts = vec![lattices[0].clone()];
            let wide = lattices[0].coalesced(|gap| parts.push(gap));
            assert_eq!(bytes_of([&wide]), bytes_of(&parts));
            assert_eq!(wide.bytes(), parts.iter().map(Lattice::bytes).sum());
        }
    }

    #[test]
    fn fills_the_gaps_of_an_interior_but_not_of_a_corner() {
        let plane = |width: i64| {
            let rows = vec![Repeat { stride: 243 * 8, count: 48 }];
            Lattice { start: 0, length: width * 8, repeats: rows }.coalesced(drop).bytes()
        };
        assert_eq!(plane(241), 48 * 243 * 8 - 16);
        assert_eq!(plane(48), 48 * 48 * 8);
    }
}
