//! Asks for huge pages where a rank will use all of them, which saves page faults and misses in the TLB.
//!
//! A large block starts with huge pages, as it may stay replicated. Once it is distributed, only the inside of
//! a rank's own part keeps them, so that a halo does not cost a whole huge page.

use super::Runtime;
use super::libc::{self, c_int};
use crate::planner::{LARGE_RUN, Plan};

const HUGE_PAGE: usize = 2 << 20;
const MADV_HUGEPAGE: c_int = 14;
const MADV_NOHUGEPAGE: c_int = 15;

/// Advises on the huge pages that lie wholly inside a range. A refusal costs only speed.
fn advise(start: usize, bytes: usize, advice: c_int) {
    let (first, end) = (start.next_multiple_of(HUGE_PAGE), (start + bytes) / HUGE_PAGE * HUGE_PAGE);
    if first < end {
        unsafe { libc::madvise(first as *mut _, end - first, advice) };
    }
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
        for (slot, run) in &plan.gained {
            advise(
                self.planner.objects[*slot].start + run.start as usize,
                run.bytes() as usize,
                MADV_HUGEPAGE,
            );
        }
    }
}
