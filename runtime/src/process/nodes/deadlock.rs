//! Finds out when nothing more can happen: the end of the job, or a deadlock.
//!
//! A rank that has ended, or has waited for a while with nothing under way, sends rank 0 its balance of
//! messages. Only a message can wake it. So if rank 0 has heard from all, and the balances cancel, then no
//! message is on its way and none will be. That is a proof and no time-out: a slow node never looks stuck.

use super::post::{REPORT, VERDICT};
use super::{MISUSED, Node};
use crate::planner::Rank;
use crate::process::RUNTIME;
use crate::process::libc::{self, c_int, c_void};
use crate::process::lifecycle::say;
use crate::process::network::{self, GRACE};
use crate::process::observe::source;
use std::cell::Cell;
use std::time::Instant;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Report {
    balance: i64,
    /// The exit status of a rank that has ended.
    status: Option<u8>,
}

pub struct Census {
    pub status: Option<u8>,
    /// False in a generated program, whose own runtime finalizes MPI.
    owns_mpi: bool,
    last_sent: Option<Report>,
    /// On rank 0, each rank's latest report.
    reports: Vec<Option<Report>>,
}

thread_local! {
    static IS_OVER: Cell<bool> = const { Cell::new(false) };
}

impl Census {
    pub fn new(ranks: usize, owns_mpi: bool) -> Self {
        Self { status: None, owns_mpi, last_sent: None, reports: vec![None; ranks] }
    }
}

impl Node {
    pub(super) fn report_stuck(&mut self) {
        let report = Report { balance: self.post.balances.all, status: self.census.status };
        if self.census.last_sent.replace(report) != Some(report) {
            self.tell(0, REPORT, &[&report.balance.to_ne_bytes()[..], report.status.as_slice()].concat());
        }
    }

    fn tell(&mut self, rank: Rank, kind: super::Kind, short: &[u8]) {
        // A short message is copied.
        unsafe { self.post.send(rank, kind, short) };
    }

    pub(super) fn count_in(&mut self, from: Rank, report: &[u8]) {
        let Some((balance, status)) = report.split_first_chunk() else { return };
        self.census.reports[from] =
            Some(Report { balance: i64::from_ne_bytes(*balance), status: status.first().copied() });
        let total =
            self.census.reports.iter().try_fold(0_i64, |sum, it| Some(sum.wrapping_add((*it)?.balance)));
        if total == Some(0) {
            let statuses = || self.census.reports.iter().flatten().map(|it| it.status);
            // After a deadlock the job fails, with the status of any rank whose failure has led to it.
            let failure = statuses().flatten().find(|&status| status != 0).unwrap_or(MISUSED as u8);
            let verdict = statuses().any(|status| status.is_none()).then_some(failure);
            (0..self.ranks).for_each(|rank| self.tell(rank, VERDICT, verdict.as_slice()));
        }
    }

    pub(super) fn obey_verdict(&mut self, verdict: &[u8], awaited: &dyn Fn(&Self) -> String) {
        let is_deadlock = !verdict.is_empty();
        if is_deadlock {
            let doing = match self.census.status {
                Some(status) => format!("has ended with status {status}"),
                None => format!("waits in {}{} {}", self.call, source::here(), awaited(self)),
            };
            say(format_args!("pcc: deadlock: {} {doing}", self.name_of(self.post.rank)));
        }
        while !self.post.is_quiet() {
            libc::sched_yield();
        }
        self.post.stop_listening();
        IS_OVER.set(true);
        if self.ranks > 1 && (self.census.owns_mpi || is_deadlock) {
            unsafe { network::pcc_mpi_finish() };
        }
        if let [status] = *verdict {
            libc::exit(status.into());
        }
    }
}

/// Ends this rank with its output flushed. The launcher then ends the others.
pub fn abandon_job() -> ! {
    IS_OVER.set(true);
    libc::exit(MISUSED)
}

/// Stays until all ranks have ended, to take in what they still send and to serve their I/O.
pub extern "C" fn at_exit(status: c_int, node: *mut c_void) {
    if IS_OVER.get() {
        return;
    }
    let runtime = RUNTIME.take();
    let node = unsafe { &mut *node.cast::<Node>() };
    node.call = "exit";
    if status == 0 && node.post.uses_program_memory() {
        node.fail(format_args!("a request is still under way; finish each with pcc_wait or pcc_test"));
    }
    node.post.drop_receives();
    node.handlers.clear();
    node.census.status = Some(status as u8);
    // A rank that fails does not wait long for those that are still computing.
    let deadline = (status != 0).then(|| Instant::now() + GRACE);
    let is_late = || deadline.is_some_and(|deadline| Instant::now() > deadline);
    node.wait_until(|_| String::new(), |_| (IS_OVER.get() || is_late()).then_some(()));
    node.post.stop_listening();
    RUNTIME.set(runtime);
}
