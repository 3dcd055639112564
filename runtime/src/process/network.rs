//! Messages between ranks, and the farewells that let a job end from any point without a hang.
//!
//! Every communication belongs to a numbered *step*, the same on all ranks. A rank that exits says which
//! step it completed last. Whoever then waits in a later step knows that it waits in vain, and leaves too.

mod groups;

pub use groups::Posted;

use super::libc::{self, c_int};
use super::lifecycle;
use super::observe::Meter;
use crate::planner::Rank;
use std::collections::VecDeque;
use std::time::{Duration, Instant};

pub type Request = u64;

unsafe extern "C" {
    fn pcc_mpi_send(data: *const u8, bytes: c_int, peer: c_int, tag: c_int) -> Request;
    fn pcc_mpi_receive(data: *mut u8, bytes: c_int, peer: c_int, tag: c_int) -> Request;
    safe fn pcc_mpi_probe(peer: &mut c_int, tag: &mut c_int) -> c_int;
    fn pcc_mpi_cancel(request: Request);
    fn pcc_mpi_test(request: Request) -> c_int;
    fn pcc_mpi_await(request: Request) -> c_int;
    pub fn pcc_mpi_finish();
}

/// Messages on one channel between two ranks arrive in the order in which they were sent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Channel {
    Data,
    /// The sender never waits, so that it can run ahead of the receiver.
    Pipeline,
    /// The same, for scalars, which are received after the arrays but sent before them.
    Carry,
    Check,
    Farewell,
    LastWords,
    Release,
    /// The long messages of hand-written code.
    Parcel,
}

/// MPI libraries deliver a message of this size without any further help from the sender.
const EAGER: usize = 4000;
/// A pipeline cuts messages up to this size into eager ones.
const LONGEST_CUT: usize = 256 << 10;
pub const LONGEST_MESSAGE: usize = 1 << 30;
/// How far a sender may run ahead.
const MOST_BUFFERED_BYTES: usize = 32 << 20;
const MOST_BUFFERED_MESSAGES: usize = 1024;
/// Short messages are freed in batches, which takes the calls for that off the path of each exchange.
const UNCHECKED_MESSAGES: usize = 32;
/// Polls before a waiting rank offers its core to others.
const PATIENT_POLLS: u32 = 200;
/// How long a failing job waits for ranks that are still computing.
pub const GRACE: Duration = Duration::from_secs(3);

impl Channel {
    fn runs_ahead(self) -> bool {
        matches!(self, Self::Pipeline | Self::Carry)
    }

    fn part_length(self, length: usize) -> usize {
        if self.runs_ahead() && length <= LONGEST_CUT { EAGER } else { LONGEST_MESSAGE }
    }
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Farewell {
    rank: Rank,
    status: i64,
    completed: u64,
    /// The length of the last words that follow.
    words: usize,
}

pub struct Network {
    pub rank: Rank,
    pub ranks: usize,
    /// Inside a task, ranks count from the first of its group, which is this one of the job.
    first_rank: Rank,
    outside: Vec<groups::Outside>,
    step: u64,
    /// Requests on the caller's memory, which `complete` waits for.
    sending: Vec<Request>,
    receiving: Vec<Request>,
    /// Sends from copies, which complete at leisure.
    buffered: VecDeque<(Request, Vec<u8>)>,
    buffered_bytes: usize,
    /// Rank 0 hears from all others, and they from rank 0.
    inbox: Box<Farewell>,
    listening: Option<Request>,
    unheard: usize,
    /// The farewell with the lowest step so far.
    earliest: Option<Farewell>,
    /// What each rank leaves to rank 0: its part of a profile.
    pub last_words: Vec<Vec<u8>>,
    pub meter: Meter,
}

impl Network {
    pub fn new(rank: Rank, ranks: usize) -> Self {
        let mut network = Self {
            rank,
            ranks,
            first_rank: 0,
            outside: Vec::new(),
            step: 0,
            sending: Vec::new(),
            receiving: Vec::new(),
            buffered: VecDeque::new(),
            buffered_bytes: 0,
            inbox: Box::default(),
            listening: None,
            unheard: if rank == 0 { ranks - 1 } else { 1 },
            earliest: None,
            last_words: vec![Vec::new(); ranks],
            meter: Meter::default(),
        };
        network.listen();
        network
    }

    pub fn begin_step(&mut self) {
        self.step += u64::from(self.outside.is_empty());
    }

    /// # Safety
    /// `data` must stay as it is until `complete` returns.
    pub unsafe fn send(&mut self, channel: Channel, peer: Rank, data: &[u8]) {
        let peer = self.first_rank + peer;
        let send = |part: &[u8]| unsafe { start_send(channel, peer, part) };
        self.meter.count_message(data.len());
        for part in data.chunks(channel.part_length(data.len())) {
            if part.len() <= EAGER || channel.runs_ahead() {
                if channel.runs_ahead() || self.buffered.len() >= UNCHECKED_MESSAGES {
                    self.make_room();
                }
                let copy = part.to_vec();
                self.buffered_bytes += copy.len();
                self.buffered.push_back((send(&copy), copy));
            } else {
                self.sending.push(send(part));
            }
        }
    }

    /// # Safety
    /// `data` must not be used or freed until `complete` returns.
    pub unsafe fn receive(&mut self, channel: Channel, peer: Rank, data: &mut [u8]) {
        let peer = self.first_rank + peer;
        for part in data.chunks_mut(channel.part_length(data.len())) {
            self.receiving.push(unsafe { start_receive(channel, Some(peer), part) });
        }
    }

    pub fn complete(&mut self) {
        if self.sending.is_empty() && self.receiving.is_empty() {
            return;
        }
        let start = self.meter.start_wait();
        self.wait_until(|Self { sending, receiving, .. }| await_all(receiving) && await_all(sending));
        self.meter.end_wait(start);
    }

    fn make_room(&mut self) {
        self.wait_until(|network| {
            network.free_sent_copies();
            network.buffered.len() < MOST_BUFFERED_MESSAGES && network.buffered_bytes < MOST_BUFFERED_BYTES
        });
    }

    fn free_sent_copies(&mut self) {
        while let Some((_, copy)) = self.buffered.pop_front_if(|(request, _)| is_done(*request)) {
            self.buffered_bytes -= copy.len();
        }
    }

    fn wait_until(&mut self, mut is_over: impl FnMut(&mut Self) -> bool) {
        let mut polls = 0;
        while !is_over(self) {
            polls = PATIENT_POLLS.min(polls + 1);
            if polls < PATIENT_POLLS {
                continue;
            }
            self.hear();
            if let Some(gone) = self.earliest.filter(|gone| gone.completed < self.step) {
                let status = if self.first_rank + self.rank == 0 { report(gone) } else { 0 };
                self.leave(status, true);
                libc::exit(status);
            }
            libc::sched_yield();
        }
    }

    fn listen(&mut self) {
        let (inbox, size) = ((&raw mut *self.inbox).cast(), size_of::<Farewell>() as c_int);
        self.listening = (self.unheard > 0)
            .then(|| unsafe { pcc_mpi_receive(inbox, size, -1, Channel::Farewell as c_int) });
    }

    fn hear(&mut self) {
        while self.listening.is_some_and(is_done) {
            self.earliest =
                self.earliest.into_iter().chain([*self.inbox]).min_by_key(|farewell| farewell.completed);
            self.last_words[self.inbox.rank].resize(self.inbox.words, 0);
            self.unheard -= 1;
            self.listen();
        }
    }

    /// Takes this rank out of the job. Only rank 0 returns, with the status for the job.
    /// `midway` says that others may still wait for this rank in the current step.
    pub fn leave(&mut self, mut status: c_int, midway: bool) -> c_int {
        while self.leave_group() {}
        let completed = self.step - u64::from(midway);
        let words = if self.rank == 0 { 0 } else { self.last_words[self.rank].len() };
        let farewell = Farewell { rank: self.rank, status: status.into(), completed, words };
        let peers = if self.rank == 0 { 1..self.ranks } else { 0..1 };
        let tell = |channel: Channel| -> Vec<Request> {
            let (data, size) = ((&raw const farewell).cast(), size_of::<Farewell>() as c_int);
            peers
                .clone()
                .map(|peer| unsafe { pcc_mpi_send(data, size, peer as c_int, channel as c_int) })
                .collect()
        };
        let deadline = (self.rank == 0 && status != 0).then(|| Instant::now() + GRACE);
        if !self.linger(tell(Channel::Farewell), deadline) {
            // The launcher ends the others when it sees this rank fail.
            return status;
        }
        self.pass_last_words();
        // Nobody finalizes while another rank may still need it to move a buffered message along.
        if self.rank == 0 {
            self.discard_unread();
            self.linger(tell(Channel::Release), None);
        } else {
            let (inbox, size) = ((&raw mut *self.inbox).cast(), size_of::<Farewell>() as c_int);
            self.linger(vec![unsafe { pcc_mpi_receive(inbox, size, 0, Channel::Release as c_int) }], None);
        }
        unsafe { pcc_mpi_finish() };
        if self.rank != 0 {
            lifecycle::vanish();
        }
        if let Some(gone) =
            self.earliest.filter(|gone| status == 0 && gone.status != 0 && gone.completed < completed)
        {
            status = report(gone);
        }
        status
    }

    fn pass_last_words(&mut self) {
        let all = self.last_words.iter_mut().enumerate().skip(1).filter(|(_, words)| !words.is_empty());
        let requests = all.map(|(rank, words)| match self.rank {
            0 => unsafe { start_receive(Channel::LastWords, Some(rank), words) },
            _ => unsafe { start_send(Channel::LastWords, 0, words) },
        });
        let requests = requests.collect();
        self.linger(requests, None);
    }

    /// Some MPI libraries complain on standard output of open receives and of unread messages.
    fn discard_unread(&mut self) {
        let abandoned = std::mem::take(&mut self.receiving);
        abandoned.iter().copied().for_each(cancel);
        self.linger(abandoned, None);
        let (mut peer, mut tag) = (0, 0);
        while let bytes @ 0.. = pcc_mpi_probe(&mut peer, &mut tag) {
            let mut unread = vec![0; bytes as usize];
            self.linger(vec![unsafe { pcc_mpi_receive(unread.as_mut_ptr(), bytes, peer, tag) }], None);
        }
    }

    /// Waits for these requests and for all farewells. False if the deadline came first.
    fn linger(&mut self, mut requests: Vec<Request>, deadline: Option<Instant>) -> bool {
        loop {
            requests.retain(|&request| !is_done(request));
            self.free_sent_copies();
            self.hear();
            if requests.is_empty() && self.unheard == 0 {
                return true;
            }
            if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                return false;
            }
            libc::sched_yield();
        }
    }
}

/// # Safety
/// `data` must stay as it is until the request is done, and be no longer than [`LONGEST_MESSAGE`].
#[inline]
pub unsafe fn start_send(channel: Channel, peer: Rank, data: &[u8]) -> Request {
    unsafe { pcc_mpi_send(data.as_ptr(), data.len() as c_int, peer as c_int, channel as c_int) }
}

/// # Safety
/// As for [`start_send`], and `data` must not be used meanwhile.
#[inline]
pub unsafe fn start_receive(channel: Channel, peer: Option<Rank>, data: &mut [u8]) -> Request {
    let peer = peer.map_or(-1, |peer| peer as c_int);
    unsafe { pcc_mpi_receive(data.as_mut_ptr(), data.len() as c_int, peer, channel as c_int) }
}

/// Drops the requests that are done, and says whether all were.
fn await_all(requests: &mut Vec<Request>) -> bool {
    while requests.pop_if(|request| unsafe { pcc_mpi_await(*request) } != 0).is_some() {}
    requests.is_empty()
}

pub fn cancel(request: Request) {
    unsafe { pcc_mpi_cancel(request) }
}

#[inline]
pub fn is_done(request: Request) -> bool {
    unsafe { pcc_mpi_test(request) != 0 }
}

/// Says that a rank left by itself, and gives the status for the job.
fn report(gone: Farewell) -> c_int {
    lifecycle::say(format_args!(
        "pcc: rank {} exited with status {} before the others; run on one rank to see its message",
        gone.rank, gone.status
    ));
    if gone.status == 0 { lifecycle::FAULT } else { gone.status as c_int }
}
