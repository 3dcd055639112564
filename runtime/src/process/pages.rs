//! Which pages a rank pays for, and in what size.
//!
//! Huge pages save page faults and misses in the TLB where a rank uses all of them.
//! A large block starts with huge pages, as it may stay replicated. Once it is distributed, only the inside of
//! a rank's own part and of what it fetches keeps them, so that a halo does not cost a whole huge page.

use super::Runtime;
use super::libc::{self, c_int};
use crate::planner::{LARGE_RUN, Plan};
use std::ops::Range;

/// From this size on, a block is zeroed by giving its pages back, so that a rank pays only for those it uses.
pub const LARGE: usize = 128 << 10;
const HUGE_PAGE: usize = 2 << 20;
const MADV_DONTNEED: c_int = 4;
const MADV_HUGEPAGE: c_int = 14;
const MADV_NOHUGEPAGE: c_int = 15;

/// Advises on the huge pages that lie wholly inside a range. A refusal costs only speed.
fn advise(start: usize, bytes: usize, advice: c_int) {
    let (first, end) = (start.next_multiple_of(HUGE_PAGE), (start + bytes) / HUGE_PAGE * HUGE_PAGE);
    if first < end {
        unsafe { libc::madvise(first as *mut _, end - first, advice) };
    }
}

pub fn zero(bytes: &mut [u8]) {
    let freed = if bytes.len() < LARGE { 0..0 } else { give_back(bytes.as_ptr() as usize, bytes.len()) };
    bytes[..freed.start].fill(0);
    bytes[freed.end..].fill(0);
}

/// Gives back the whole pages in a range, and says which of its bytes then read as zeros.
pub fn give_back(start: usize, bytes: usize) -> Range<usize> {
    let page = libc::getpagesize() as usize;
    let (first, end) = (start.next_multiple_of(page), (start + bytes) / page * page);
    let is_freed = first < end && unsafe { libc::madvise(first as *mut _, end - first, MADV_DONTNEED) } == 0;
    if is_freed { first - start..end - start } else { 0..0 }
}

pub fn note_allocation(start: usize, bytes: usize) {
    if bytes >= LARGE_RUN as usize {
        advise(start, bytes, MADV_HUGEPAGE);
    }
}

impl Runtime {
    pub(super) fn advise_pages(&self, plan: &Plan) {
        for object in plan.spread.iter().map(|slot| &self.planner.objects[*slot]) {
            advise(object.start, object.size as usize, MADV_NOHUGEPAGE);
        }
        for piece in plan.received().filter(|piece| piece.count == 1) {
            let start = self.planner.objects[piece.slot].start + piece.start as usize;
            advise(start, piece.length as usize, MADV_HUGEPAGE);
        }
        for (slot, run) in &plan.gained {
            advise(
                self.planner.objects[*slot].start + run.start as usize,
                run.bytes() as usize,
                MADV_HUGEPAGE,
            );
        }
    }
}
