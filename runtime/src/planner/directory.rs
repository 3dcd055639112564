//! Which ranks hold a valid copy of each byte of one object.

use super::digest::Digest;
use super::lattice::{Lattice, Run};
use super::ranks::{Rank, Ranks};
use std::cell::Cell;
use std::rc::Rc;

/// From `start` to the next edge, these ranks hold the bytes. Before the first edge, all do.
#[derive(Clone, Debug)]
struct Edge {
    start: i64,
    holders: Ranks,
}

impl Edge {
    fn fingerprint(&self) -> i64 {
        self.holders.digest(Digest::default().with([self.start])).word()
    }
}

const LONGEST_CHUNK: usize = 64;

/// Some edges in a row, and where the first is.
#[derive(Clone, Debug)]
struct Chunk {
    start: i64,
    edges: Rc<Vec<Edge>>,
}

/// The edges are kept in shared chunks, so the many states that cached plans refer to cost only their
/// differences. No edge repeats the holders before it, so equal states have equal fingerprints.
#[derive(Clone, Debug, Default)]
pub struct Directory {
    chunks: Vec<Chunk>,
    /// The sum of the edges' fingerprints.
    sum: i64,
    /// The families under which the object was written, in ascending order.
    families: Vec<i64>,
    /// The history of the loop that wrote it last, which pays when replicated code gathers it.
    pub writer: Option<usize>,
    /// What `locate` found last. Walks go in address order, so the next answer is usually near.
    finger: Cell<(usize, usize)>,
}

impl Directory {
    pub fn is_distributed(&self) -> bool {
        !self.chunks.is_empty()
    }

    /// Zero if all ranks hold everything.
    pub fn fingerprint(&self) -> i64 {
        if !self.is_distributed() {
            return 0;
        }
        let writer = self.writer.map_or(-1, |writer| writer as i64);
        Digest::default().with([self.sum, writer]).with(self.families.iter().copied()).word()
    }

    /// Family 0 stands for any.
    pub fn has_family(&self, family: i64) -> bool {
        self.families.binary_search(&family).is_ok() || (family == 0 && !self.families.is_empty())
    }

    pub fn add_family(&mut self, family: i64) {
        if let Err(at) = self.families.binary_search(&family) {
            self.families.insert(at, family);
        }
    }

    /// The memory that this state shares with no other.
    pub fn own_bytes(&self) -> usize {
        let own = self.chunks.iter().filter(|chunk| Rc::strong_count(&chunk.edges) == 1);
        size_of::<Self>()
            + size_of_val(&*self.chunks)
            + own.map(|chunk| size_of_val(&chunk.edges[..])).sum::<usize>()
    }

    /// The chunk where an edge at `offset` belongs, its edges, and how many of them are at or before it.
    #[inline]
    fn locate(&self, offset: i64) -> (usize, &[Edge], usize) {
        let (last, before) = self.finger.get();
        let chunk = count_near(&self.chunks, last + 1, |chunk| chunk.start <= offset).saturating_sub(1);
        let edges = self.chunks.get(chunk).map_or(&[][..], |chunk| &chunk.edges);
        let before = count_near(edges, if chunk == last { before } else { 0 }, |edge| edge.start <= offset);
        self.finger.set((chunk, before));
        (chunk, edges, before)
    }

    /// The holders of the byte at `offset`, and the offset at which they change.
    pub fn at(&self, offset: i64) -> (&Ranks, i64) {
        let (chunk, edges, before) = self.locate(offset);
        let next = edges.get(before).map(|it| it.start).or_else(|| Some(self.chunks.get(chunk + 1)?.start));
        (holders_after(&edges[..before]), next.unwrap_or(i64::MAX))
    }

    /// The bytes around `offset` that have the same holders.
    pub fn stretch(&self, offset: i64) -> Run {
        let (_, edges, before) = self.locate(offset);
        Run { start: edges[..before].last().map_or(0, |edge| edge.start), end: self.at(offset).1 }
    }

    /// The parts of `lattice` in the first `size` bytes whose holders are `wanted`. It leaps over other
    /// holders and over the lattice's gaps alike, so its cost follows the smaller of the two.
    pub fn select<'a>(
        &'a self,
        lattice: &'a Lattice,
        size: i64,
        wanted: impl Fn(&Ranks) -> bool + 'a,
    ) -> impl Iterator<Item = (Run, &'a Ranks)> + 'a {
        self.select_within(lattice, Run { start: 0, end: size }, wanted)
    }

    pub fn select_within<'a>(
        &'a self,
        lattice: &'a Lattice,
        mut rest: Run,
        wanted: impl Fn(&Ranks) -> bool + 'a,
    ) -> impl Iterator<Item = (Run, &'a Ranks)> + 'a {
        let (mut holders, mut change) = (&Ranks::All, 0);
        std::iter::from_fn(move || {
            loop {
                let run = lattice.first_run(rest)?;
                if run.start >= change {
                    (holders, change) = self.at(run.start);
                }
                if wanted(holders) {
                    rest.start = run.end.min(change);
                    return Some((Run { start: run.start, end: rest.start }, holders));
                }
                rest.start = change;
            }
        })
    }

    pub fn assign(&mut self, run: Run, holders: Ranks) {
        if run.start >= run.end {
            return;
        }
        let (chunk, _, from) = self.locate(run.start - 1);
        let beyond = self.remove_edges(chunk + 1, run.end);
        if self.chunks.is_empty() {
            self.chunks = vec![Chunk { start: run.start, edges: Rc::new(Vec::with_capacity(2)) }];
        }
        let edges = Rc::make_mut(&mut self.chunks[chunk].edges);
        let to = from + edges[from..].iter().take_while(|edge| edge.start <= run.end).count();
        let after = beyond.unwrap_or_else(|| holders_after(&edges[..to]).clone());
        let closing = (after != holders).then_some(Edge { start: run.end, holders: after });
        let opening =
            (*holders_after(&edges[..from]) != holders).then_some(Edge { start: run.start, holders });
        self.sum = self.sum.wrapping_sub(sum_of(&edges[from..to]));
        let mut next = from;
        for edge in [opening, closing].into_iter().flatten() {
            self.sum = self.sum.wrapping_add(edge.fingerprint());
            if next < to {
                edges[next] = edge
            } else {
                edges.insert(next, edge)
            }
            next += 1;
        }
        if next < to {
            edges.drain(next..to);
        }
        self.mend(chunk);
    }

    /// Makes a rank one more holder of a run, out of `ranks` in all.
    pub fn share(&mut self, mut run: Run, rank: Rank, ranks: usize) {
        while run.start < run.end {
            let (holders, change) = self.at(run.start);
            let part = Run { start: run.start, end: run.end.min(change) };
            self.assign(part, holders.with(rank, ranks));
            run.start = part.end;
        }
    }

    /// Takes over the state of an object that now lies `offset` bytes inside this one.
    pub fn absorb(&mut self, other: &Self, offset: i64, size: i64) {
        let whole = Run { start: 0, end: size }.into();
        for (run, holders) in other.select(&whole, size, |holders| *holders != Ranks::All) {
            self.assign(Run { start: run.start + offset, end: run.end + offset }, holders.clone());
        }
        other.families.iter().for_each(|&family| self.add_family(family));
    }

    /// Removes the edges up to `last` from this chunk on, and gives the holders of the last of them.
    fn remove_edges(&mut self, chunk: usize, last: i64) -> Option<Ranks> {
        let mut holders = None;
        while let Some(Chunk { edges, .. }) = self.chunks.get_mut(chunk).filter(|it| it.start <= last) {
            let count = edges.partition_point(|edge| edge.start <= last);
            self.sum = self.sum.wrapping_sub(sum_of(&edges[..count]));
            holders = Some(edges[count - 1].holders.clone());
            *edges = Rc::new(edges[count..].to_vec());
            self.mend(chunk);
        }
        holders
    }

    /// Drops or splits a chunk whose edges have changed, if they are none or many.
    fn mend(&mut self, chunk: usize) {
        let Chunk { start, edges } = &mut self.chunks[chunk];
        let Some(first) = edges.first() else { return drop(self.chunks.remove(chunk)) };
        *start = first.start;
        if edges.len() >= LONGEST_CHUNK {
            let upper = Rc::make_mut(edges).split_off(LONGEST_CHUNK / 2);
            self.chunks.insert(chunk + 1, Chunk { start: upper[0].start, edges: Rc::new(upper) });
        }
    }
}

fn holders_after(edges: &[Edge]) -> &Ranks {
    edges.last().map_or(&Ranks::All, |edge| &edge.holders)
}

fn sum_of(edges: &[Edge]) -> i64 {
    edges.iter().fold(0, |sum, edge| sum.wrapping_add(edge.fingerprint()))
}

/// `partition_point`, which looks at `guess` and just after it first.
#[inline]
fn count_near<T>(items: &[T], guess: usize, is_before: impl Fn(&T) -> bool) -> usize {
    let (lower, upper) = items.split_at(guess.min(items.len()));
    if lower.last().is_some_and(|item| !is_before(item)) {
        return lower.partition_point(is_before);
    }
    let near = upper.iter().take(3).position(|item| !is_before(item));
    lower.len() + near.unwrap_or_else(|| upper.partition_point(is_before))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_a_byte_by_byte_model() {
        const SIZE: i64 = 1500;
        let mut random = fastrand::Rng::with_seed(2);
        let mut directory = Directory::default();
        let mut model = vec![Ranks::All; SIZE as usize];
        for round in 0..3000 {
            let start = random.i64(0..SIZE);
            let end = SIZE.min(start + random.i64(1..if round % 100 == 0 { 700 } else { 5 }));
            let holders = Ranks::One(random.usize(0..3) * 40).with(random.usize(0..3) * 40, 100);
            let holders = if random.u8(0..5) == 0 { Ranks::All } else { holders };
            model[start as usize..end as usize].fill(holders.clone());
            directory.assign(Run { start, end }, holders);
            if round % 50 == 0 {
                let mut rebuilt = Directory::default();
                for (start, holders) in (0..).zip(&model) {
                    assert_eq!(directory.at(start).0, holders);
                    rebuilt.assign(Run { start, end: start + 1 }, holders.clone());
                }
                assert_eq!(rebuilt.fingerprint(), directory.fingerprint());
            }
        }
        directory.assign(Run { start: 0, end: SIZE }, Ranks::All);
        assert!(!directory.is_distributed());
    }
}
