//! What a run shows of itself on request: a profile (`PCC_PROFILE`), and where it hangs (`PCC_TIMEOUT`).
//!
//! Both follow the same events: a rank moves from one [`Phase`] to the next, at the site that it entered last.

mod profile;
pub mod source;
pub mod watchdog;

pub use profile::Profile;

use super::Runtime;
use crate::planner::Plan;
use std::time::{Duration, Instant};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Between regions.
    Replicated,
    /// Planning a region, moving its data or combining its results.
    Transfer,
    /// In the body of a region.
    Compute,
}

/// Running totals of what this rank has sent, and of how long it has waited.
#[derive(Clone, Copy, Default)]
pub struct Meter {
    messages: u64,
    bytes: u64,
    /// `None` unless a profile wants it, since the clock is not free.
    waited: Option<Duration>,
}

impl Meter {
    pub fn count_message(&mut self, bytes: usize) {
        self.messages += u64::from(bytes > 0);
        self.bytes += bytes as u64;
    }

    pub fn start_wait(&self) -> Option<Instant> {
        watchdog::note_waiting(true);
        self.waited.map(|_| Instant::now())
    }

    pub fn end_wait(&mut self, start: Option<Instant>) {
        watchdog::note_waiting(false);
        self.waited = self.waited.zip(start).map(|(waited, start)| waited + start.elapsed());
    }
}

impl Runtime {
    pub(super) fn start_observing(&mut self) {
        let rank = self.network.rank;
        watchdog::start(format!("rank {rank}"));
        self.profile = Profile::if_wanted(rank, &mut self.network.meter);
    }

    #[inline]
    pub(super) fn observe(&mut self, phase: Phase) {
        let Some((site, name)) = self.sites.current() else { return };
        watchdog::note(name, phase);
        if let Some(profile) = &mut self.profile {
            profile.switch(site, name, phase, &self.network.meter);
        }
    }

    /// Comes before the plan's data moves.
    pub(super) fn observe_plan(&mut self, plan: &Plan) {
        if let Some(profile) = &mut self.profile {
            profile.note_plan(plan, &self.planner.objects, &self.network.meter);
        }
    }
}
