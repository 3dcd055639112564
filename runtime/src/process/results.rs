//! Reductions and last values. Every rank folds the blocks' values in iteration order, to the same bits.

use super::network::{Channel, Network};
use super::number::{Op, Type};
use super::{Runtime, bytes_at, region, with_runtime};
use crate::planner::{Plan, Rank, Traffic};
use std::collections::VecDeque;
use std::ops::Range;

/// From this size on, each rank folds only a slice of an array.
const LONG_ARRAY: usize = 8 << 10;

/// `count` values in the program's memory.
#[derive(Clone, Copy)]
pub struct Values {
    pub op: Op,
    pub element: Type,
    pub start: *mut u8,
    pub count: i64,
}

impl Values {
    /// The interface makes the program vouch for these bytes, an array's until `pcc_end`.
    fn bytes<'a>(self) -> &'a mut [u8] {
        unsafe { bytes_at(self.start, self.element.size * self.count.max(0) as usize) }
    }
}

struct Entry {
    values: Values,
    is_array: bool,
    /// Its place in `Results::mine`.
    range: Range<usize>,
}

#[derive(Default)]
pub struct Results {
    entries: Vec<Entry>,
    long_arrays: Vec<Values>,
    /// This rank's values; after the loop, the combined ones.
    mine: Vec<u8>,
    /// The values of its earlier tiles, where each tile has its own.
    shelved: Vec<u8>,
    all: Vec<u8>,
    untaken: VecDeque<Range<usize>>,
    /// The arrays to be merged, as they were before the block. Only the first block puts its array whole;
    /// the others put the bits that they have changed.
    unchanged: VecDeque<Vec<u8>>,
}

/// Runs `action` if the innermost region is divided, with this rank's position among the blocks.
fn in_divided_region(action: impl FnOnce(&mut Network, &mut Results, &Plan, Option<usize>)) {
    with_runtime(|Runtime { network, results, divided, step, .. }| {
        if let Some(plan) = divided.as_deref().filter(|_| region::is_outermost()) {
            let position = plan.steps.get(*step).map(|step| step.position);
            action(network, results, plan, position);
        }
    });
}

pub fn prepare(values: Values) {
    in_divided_region(|network, results, plan, position| {
        let Some(previous) = position.and_then(|position| position.checked_sub(1)) else { return };
        results.unchanged.extend((values.op == Op::Merge).then(|| values.bytes().to_vec()));
        values.element.reset(values.op, values.bytes());
        if values.op == Op::Carry {
            unsafe { network.receive(Channel::Carry, plan.order[previous], values.bytes()) };
            network.complete();
        }
    });
}

pub fn put(values: Values, is_array: bool) {
    in_divided_region(|network, results, plan, position| {
        let bytes = values.bytes();
        if let Some(before) = (values.op == Op::Merge).then(|| results.unchanged.pop_front()).flatten() {
            values.element.fold(Op::Merge, bytes, &before);
        }
        if let Some(&next) = position.and_then(|at| plan.order.get(at + 1)).filter(|_| values.op == Op::Carry)
        {
            unsafe { network.send(Channel::Carry, next, bytes) };
        }
        if is_array && bytes.len() >= LONG_ARRAY && values.op != Op::With {
            return results.long_arrays.push(values);
        }
        let start = results.entries.last().map_or(0, |entry| entry.range.end);
        results.mine.truncate(start);
        results.mine.extend_from_slice(bytes);
        results.entries.push(Entry { values, is_array, range: start..results.mine.len() });
    });
}

/// After a region that was not divided there is nothing to take, and `value` is right as it is.
pub fn take(value: *mut u8) {
    with_runtime(|Runtime { results, .. }| {
        if let Some(range) = results.untaken.pop_front() {
            unsafe { bytes_at(value, range.len()) }.copy_from_slice(&results.mine[range]);
        }
    });
}

impl Runtime {
    /// `order` has the ranks that ran blocks, in iteration order.
    pub(super) fn combine_results(&mut self, order: &[Rank]) {
        if self.results.is_empty() {
            return;
        }
        self.planner.note_results();
        self.begin_talking();
        let Self { network, results, sites, .. } = self;
        let (ranks, others) = (network.ranks as i64, network.ranks as i64 - 1);
        if results.is_associative() && order.iter().copied().eq(0..network.ranks) {
            let Results { entries, mine, all, .. } = results;
            let messages = network.fold_all(mine, all, |mine, later| fold(entries, mine, later)) as i64;
            sites.count(false, Traffic { messages, bytes: messages * mine.len() as i64 });
            results.hand_out();
        } else if !results.entries.is_empty() {
            let mut tiles = vec![0; network.ranks];
            order.iter().for_each(|&rank| tiles[rank] += 1);
            let length = results.mine.len() * tiles.into_iter().max().unwrap_or(1);
            results.shelved.extend_from_slice(&results.mine);
            results.shelved.resize(length, 0);
            network.gather_all(Channel::Data, &results.shelved, &mut results.all);
            results.fold_entries(order);
            results.hand_out();
            sites.count(false, Traffic::of_all_gather(length, network.ranks));
        }
        for array in results.long_arrays.drain(..) {
            fold_in_slices(network, array, order, &mut results.all);
            let copies = order.len() as i64 + ranks;
            sites.count(
                false,
                Traffic {
                    messages: copies * others,
                    bytes: copies * others * array.bytes().len() as i64 / ranks,
                },
            );
        }
    }
}

impl Results {
    /// Keeps what has been put for one tile, before the next begins.
    pub fn shelve(&mut self) {
        if !self.entries.is_empty() {
            self.shelved.extend_from_slice(&self.mine);
            self.entries.clear();
        }
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.long_arrays.is_empty()
    }

    fn fold_entries(&mut self, order: &[Rank]) {
        let mut unread: Vec<_> = self.all.chunks(self.shelved.len().max(1)).collect();
        self.shelved.clear();
        let length = self.mine.len();
        let mut of_rank =
            |rank: Rank| unread.get_mut(rank).and_then(|it| it.split_off(..length)).unwrap_or_default();
        self.mine.copy_from_slice(of_rank(order[0]));
        order[1..].iter().for_each(|&rank| fold(&self.entries, &mut self.mine, of_rank(rank)));
    }

    /// Whether there are entries, and they can be folded in any grouping.
    fn is_associative(&self) -> bool {
        !self.entries.is_empty() && self.entries.iter().all(|entry| entry.values.op != Op::Restart)
    }

    /// Puts the combined arrays in their places, and keeps the scalars for `take`.
    fn hand_out(&mut self) {
        for Entry { values, is_array, range } in self.entries.drain(..) {
            if is_array {
                values.bytes().copy_from_slice(&self.mine[range]);
            } else {
                self.untaken.push_back(range);
            }
        }
    }
}

/// Folds the values of a later block into those of the blocks before it.
fn fold(entries: &[Entry], earlier: &mut [u8], later: &[u8]) {
    let (mut wins, mut restarts) = (false, false);
    for Entry { values: Values { op, element, .. }, range, .. } in entries {
        let op = if restarts { Op::Final } else { *op };
        restarts = op == Op::Restart && later[range.clone()].iter().any(|byte| *byte != 0);
        if op != Op::With || wins {
            let changed = element.fold(op, &mut earlier[range.clone()], &later[range.clone()]);
            wins = if matches!(op, Op::Min | Op::Max) { changed } else { wins };
        }
    }
}

/// Each rank collects one slice from all blocks, folds it, and gives the outcome to all.
fn fold_in_slices(network: &mut Network, array: Values, order: &[Rank], collected: &mut Vec<u8>) {
    let (me, ranks) = (network.rank, network.ranks);
    let edge = |rank: Rank| array.count as usize * rank / ranks * array.element.size;
    let slice = |rank: Rank| &mut array.bytes()[edge(rank)..edge(rank + 1)];
    let others = || (1..ranks).map(|distance| (me + distance) % ranks);
    let length = slice(me).len();

    collected.resize(order.len() * length, 0);
    for (&rank, copy) in order.iter().zip(collected.chunks_mut(length.max(1))) {
        if rank == me {
            copy.copy_from_slice(slice(me))
        } else {
            unsafe { network.receive(Channel::Data, rank, copy) }
        }
    }
    if order.contains(&me) {
        others().for_each(|rank| unsafe { network.send(Channel::Data, rank, slice(rank)) });
    }
    network.complete();

    slice(me).copy_from_slice(&collected[..length]);
    for later in collected[length..].chunks(length.max(1)) {
        array.element.fold(array.op, slice(me), later);
    }
    for rank in others() {
        unsafe {
            network.receive(Channel::Data, rank, slice(rank));
            network.send(Channel::Data, rank, slice(me));
        }
    }
    network.complete();
}
