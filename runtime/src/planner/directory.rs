//! Which ranks hold a valid copy of each byte of one object.

use super::digest::Digest;
use super::lattice::{Lattice, Run};
use super::ranks::Ranks;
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

/// The edges are kept in shared chunks, so the many states that cached plans refer to cost only their
/// differences. No edge repeats the holders before it, so equal states have equal fingerprints.
#[derive(Clone, Debug, Default)]
pub struct Directory {
    chunks: Vec<Rc<Vec<Edge>>>,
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
        let own = self.chunks.iter().filter(|chunk| Rc::strong_count(chunk) == 1);
        size_of::<Self>()
            + size_of_val(&*self.chunks)
            + own.map(|chunk| size_of_val(&chunk[..])).sum::<usize>()
    }

    /// The chunk where an edge at `offset` belongs, and how many of its edges are at or before it.
    fn locate(&self, offset: i64) -> (usize, usize) {
        let (chunk, before) = self.finger.get();
        let chunk = count_near(&self.chunks, chunk + 1, |chunk| chunk[0].start <= offset).saturating_sub(1);
        let edges = self.chunks.get(chunk).map_or(&[][..], |edges| edges);
        self.finger.set((chunk, count_near(edges, before, |edge| edge.start <= offset)));
        self.finger.get()
    }

    /// The holders of the byte at `offset`, and the offset at which they change.
    pub fn at(&self, offset: i64) -> (&Ranks, i64) {
        let (chunk, before) = self.locate(offset);
        let Some(edges) = self.chunks.get(chunk) else { return (&Ranks::All, i64::MAX) };
        let next = edges.get(before).or_else(|| self.chunks.get(chunk + 1).map(|edges| &edges[0]));
        let holders = edges[..before].last().map_or(&Ranks::All, |edge| &edge.holders);
        (holders, next.map_or(i64::MAX, |edge| edge.start))
    }

    /// The bytes around `offset` that have the same holders.
    pub fn stretch(&self, offset: i64) -> Run {
        let (chunk, before) = self.locate(offset);
        let start =
            self.chunks.get(chunk).and_then(|edges| edges[..before].last()).map_or(0, |edge| edge.start);
        Run { start, end: self.at(offset).1 }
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
        let after = self.at(run.end).0.clone();
        self.remove_edges(run);
        if after != holders {
            self.insert(Edge { start: run.end, holders: after });
        }
        if *self.at(run.start).0 != holders {
            self.insert(Edge { start: run.start, holders });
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

    /// Removes the edges from `run.start` to `run.end`, both included.
    fn remove_edges(&mut self, run: Run) {
        let (mut chunk, mut from) = self.locate(run.start - 1);
        while let Some(edges) = self.chunks.get_mut(chunk).filter(|edges| edges[0].start <= run.end) {
            let to = edges.partition_point(|edge| edge.start <= run.end);
            self.sum =
                edges[from..to].iter().fold(self.sum, |sum, edge| sum.wrapping_sub(edge.fingerprint()));
            if to - from == edges.len() {
                self.chunks.remove(chunk);
                continue;
            }
            if from < to {
                Rc::make_mut(edges).drain(from..to);
            }
            (chunk, from) = (chunk + 1, 0);
        }
    }

    fn insert(&mut self, edge: Edge) {
        self.sum = self.sum.wrapping_add(edge.fingerprint());
        let (chunk, before) = self.locate(edge.start);
        let Some(edges) = self.chunks.get_mut(chunk) else { return self.chunks.push(Rc::new(vec![edge])) };
        let edges = Rc::make_mut(edges);
        edges.insert(before, edge);
        if edges.len() >= LONGEST_CHUNK {
            let upper = edges.split_off(LONGEST_CHUNK / 2);
            self.chunks.insert(chunk + 1, Rc::new(upper));
        }
    }
}

/// `partition_point`, after a few steps from `guess`.
fn count_near<T>(items: &[T], guess: usize, is_before: impl Fn(&T) -> bool) -> usize {
    let mut count = guess.min(items.len());
    for _ in 0..4 {
        if items.get(count).is_some_and(&is_before) {
            count += 1;
        } else if items[..count].last().is_some_and(|item| !is_before(item)) {
            count -= 1;
        } else {
            return count;
        }
    }
    items.partition_point(is_before)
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
