//! Tells the gather of a whole array from a halo or a transpose, for profiles.

use super::digest::Map;
use super::lattice::Lattice;
use super::objects::{Objects, Slot};
use super::plan::Plan;
use super::ranks::Rank;

/// A gather leaves a rank without at most this small a part of what it brought, such as a boundary.
const LEFT_OUT: i64 = 8;
/// Less than this costs no more than the messages that carry it.
const SMALLEST_GATHER: i64 = 4096;

/// Whether the plan, whose directories are in force, brings this rank nearly all that it lacked of an array.
pub fn gathers_whole_array(plan: &Plan, objects: &Objects, rank: Rank) -> bool {
    let mut received: Map<Slot, i64> = Map::default();
    for piece in plan.received() {
        *received.entry(piece.slot).or_default() += piece.length * piece.count;
    }
    let lacked = |slot: Slot| -> i64 {
        let (object, whole) = (&objects[slot], Lattice::from(objects[slot].whole()));
        object
            .directory
            .select(&whole, object.size, |it| !it.contains(rank))
            .map(|(run, _)| run.bytes())
            .sum()
    };
    // The rows of a table are objects of one size, and a halo completes a few of them.
    let mut completed_by_size: Map<i64, i64> = Map::default();
    for (&slot, &bytes) in received.iter().filter(|&(&slot, &bytes)| lacked(slot) * LEFT_OUT <= bytes) {
        *completed_by_size.entry(objects[slot].size).or_default() += bytes;
    }
    completed_by_size.into_iter().any(|(size, bytes)| {
        let absent = objects.distributed().filter(|&slot| objects[slot].size == size && lacked(slot) == size);
        bytes >= SMALLEST_GATHER && absent.count() as i64 * size <= bytes * LEFT_OUT
    })
}
