//! The interface for hand-written code, which `pcc.h` documents: this node, and how it waits.
//!
//! A program may consist of such code, and then joins the job at its first call. A generated program may call
//! it too: the nodes are then its ranks, or, inside a divided loop or a task, the calling rank alone.

mod api;
mod collective;
mod deadlock;
mod files;
mod post;
mod topology;

use super::libc::{self, c_int};
use super::lifecycle::{self, say};
use super::observe::{Phase, source, watchdog};
use super::{ALONE, RUNTIME};
use crate::planner::Rank;
use post::{ERRAND, Envelope, Filter, Kind, Post, REPORT, Ticket, Unclaimed};
use std::cell::Cell;
use std::fmt::Arguments;
use std::time::{Duration, Instant};

/// The exit status after a misuse or a deadlock.
const MISUSED: c_int = 1;
/// Polls before a waiting node offers its core to others. They outlast a message of some 100 KB.
const PATIENT_POLLS: u32 = 2000;
/// How long a node waits before it tells rank 0, which looks for a deadlock.
const PATIENCE: Duration = Duration::from_millis(200);

/// The program's names for what is not a node.
const ANY: c_int = -1;
const HOST: c_int = -2;
const NOBODY: c_int = -3;

/// `pcc_message`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Message {
    node: c_int,
    kind: c_int,
    bytes: i64,
    sent: i64,
}

#[derive(Clone, Copy)]
struct Handler {
    filter: Filter,
    function: unsafe extern "C" fn(&Message),
    buffer: *mut [u8],
}

struct Node {
    post: Post,
    ranks: usize,
    /// The function that the program has called.
    call: &'static str,
    handlers: Vec<Handler>,
    is_in_handler: bool,
    handled: c_int,
    files: files::Files,
    census: deadlock::Census,
}

thread_local! {
    /// This rank as one of all, and as a team of its own.
    static IN_TEAM: Cell<*mut Node> = const { Cell::new(std::ptr::null_mut()) };
    static BY_ITSELF: Cell<*mut Node> = const { Cell::new(std::ptr::null_mut()) };
    /// The node whose handler is running.
    static HANDLING: Cell<*mut Node> = const { Cell::new(std::ptr::null_mut()) };
}

/// Runs one of the interface's functions. The generated program's runtime is out of its cell meanwhile, so that
/// nothing that this does is intercepted.
#[inline]
fn serve<R>(call: &'static str, action: impl FnOnce(&mut Node) -> R) -> R {
    let runtime = RUNTIME.take();
    let is_apart = runtime.as_ref().is_some_and(|it| ALONE.get() || it.tasks.are_running());
    let (mut node, cell) = (HANDLING.get(), if is_apart { &BY_ITSELF } else { &IN_TEAM });
    if node.is_null() {
        node = cell.get();
    }
    if node.is_null() {
        let team =
            runtime.as_ref().map(|it| if is_apart { (0, 1) } else { (it.network.rank, it.network.ranks) });
        node = Node::open(team);
        cell.set(node);
    }
    // A handler calls back in through this same pointer, from which `run_handler` has let go.
    let node = unsafe { &mut *node };
    let outer = std::mem::replace(&mut node.call, call);
    if node.census.status.is_some() {
        node.fail(format_args!("the node has ended; an exit handler must not use the environment"));
    }
    let result = action(node);
    node.call = outer;
    RUNTIME.set(runtime);
    result
}

impl Node {
    /// `team` is the rank and the number of ranks in a generated program.
    #[cold]
    fn open(team: Option<(Rank, usize)>) -> *mut Self {
        let errno = libc::errno();
        let (rank, ranks) = team.or_else(lifecycle::join).unwrap_or((0, 1));
        let has_host = team.is_none() && ranks > 1 && lifecycle::is_set("PCC_HOST");
        let node = Box::leak(Box::new(Self {
            post: Post::new(rank, has_host.into(), ranks > 1),
            ranks,
            call: "",
            handlers: Vec::new(),
            is_in_handler: false,
            handled: 0,
            files: files::Files::new(),
            census: deadlock::Census::new(ranks, team.is_none()),
        }));
        if team.is_none() {
            watchdog::start(node.name_of(rank));
        }
        if ranks > 1 {
            unsafe { libc::on_exit(deadlock::at_exit, (&raw mut *node).cast()) };
        }
        libc::set_errno(errno);
        node
    }

    fn nodes(&self) -> usize {
        self.ranks - self.post.first_node
    }

    fn number_of(&self, rank: Rank) -> c_int {
        rank.checked_sub(self.post.first_node).map_or(HOST, |node| node as c_int)
    }

    fn name_of(&self, rank: Rank) -> String {
        match self.number_of(rank) {
            HOST => "the host".into(),
            node => format!("node {node}"),
        }
    }

    #[inline]
    fn rank_of(&self, node: c_int) -> Rank {
        match usize::try_from(node) {
            Ok(node) if node < self.nodes() => node + self.post.first_node,
            _ if node == HOST && self.post.first_node > 0 => 0,
            _ if node == HOST => {
                self.fail(format_args!("there is no host; start one with `pcc run --host-program`"))
            }
            _ if node == ANY => self.fail(format_args!("this needs one node, and not any")),
            _ => self.fail(format_args!("there is no node {node}; the nodes are 0 to {}", self.nodes() - 1)),
        }
    }

    /// The number of this node, for what the host takes no part in.
    fn own_number(&self) -> usize {
        let number = self.post.rank.checked_sub(self.post.first_node);
        number.unwrap_or_else(|| self.fail(format_args!("this is for the nodes, and not for the host")))
    }

    #[cold]
    fn fail(&self, cause: Arguments) -> ! {
        say(format_args!(
            "pcc: {}, in {}{}: {cause}",
            self.name_of(self.post.rank),
            self.call,
            source::here()
        ));
        deadlock::abandon_job()
    }

    #[inline]
    fn send(&mut self, to: Rank, kind: Kind, data: &[u8]) {
        match unsafe { self.post.send(to, kind, data) } {
            Some(ticket) => _ = self.wait_for(ticket),
            None if self.post.has_room() => watchdog::note(self.call.as_bytes(), Phase::Replicated),
            None => self.wait_until(|_| "for room to send".into(), |post| post.has_room().then_some(())),
        }
    }

    #[inline]
    fn wait_for(&mut self, ticket: Ticket) -> (Envelope, usize) {
        let awaited = |node: &Self| node.describe(node.post.filter_of(ticket).unwrap_or_default());
        self.wait_until(awaited, |post| post.finish(ticket))
    }

    /// Receives one of the environment's own messages, of any length.
    fn receive_whole(&mut self, from: Rank, kind: Kind) -> Vec<u8> {
        let filter = Filter { from: Some(from), kind: Some(kind) };
        self.wait_until(|node| node.describe(filter), |post| post.claim(|it| filter.accepts(it))).content
    }

    fn describe(&self, Filter { from, kind }: Filter) -> String {
        let sender = from.map_or("any node".into(), |rank| self.name_of(rank));
        match kind {
            Some(post::FIRST_SYSTEM_KIND..) => format!("for {sender}"),
            Some(kind) => format!("for type {kind} from {sender}"),
            None => format!("for any type from {sender}"),
        }
    }

    /// Takes in messages, and serves those that are for handlers or for the environment, until there is an outcome.
    #[inline]
    fn wait_until<R>(
        &mut self,
        awaited: impl Fn(&Self) -> String,
        mut outcome: impl FnMut(&mut Post) -> Option<R>,
    ) -> R {
        watchdog::note(self.call.as_bytes(), Phase::Transfer);
        watchdog::note_waiting(true);
        let (mut polls, mut idle_since) = (0, None);
        loop {
            // Whatever completes in this test is seen by those below, before the node calls itself stuck.
            let is_stuck = idle_since
                .is_some_and(|since: Instant| self.census.status.is_some() || since.elapsed() > PATIENCE)
                && self.post.is_quiet();
            if self.has_duties() && self.do_one_duty(&awaited) {
                continue;
            }
            if let Some(outcome) = outcome(&mut self.post) {
                watchdog::note(self.call.as_bytes(), Phase::Replicated);
                watchdog::note_waiting(false);
                return outcome;
            }
            if is_stuck {
                self.report_stuck();
            }
            if self.post.poll() {
                (polls, idle_since) = (0, None);
            } else if polls < PATIENT_POLLS {
                polls += 1;
            } else {
                idle_since.get_or_insert_with(Instant::now);
                libc::sched_yield();
            }
        }
    }

    /// Takes in and serves all that has come, without waiting. It offers the core to others if nothing has.
    fn catch_up(&mut self) {
        let mut is_idle = true;
        while self.do_one_duty(&|_| String::new()) || self.post.poll() {
            is_idle = false;
        }
        if is_idle {
            libc::sched_yield();
        } else {
            watchdog::note(self.call.as_bytes(), Phase::Replicated);
        }
    }

    #[inline]
    fn has_duties(&self) -> bool {
        self.post.duties > 0 || !self.handlers.is_empty()
    }

    fn do_one_duty(&mut self, awaited: &dyn Fn(&Self) -> String) -> bool {
        let handlers = if self.is_in_handler { &[][..] } else { &self.handlers };
        // The handler that was set last goes first.
        let handler_of = |it: &Envelope| handlers.iter().rfind(|handler| handler.filter.accepts(it)).copied();
        let Some(Unclaimed { envelope, content, .. }) =
            self.post.claim(|it| it.kind >= ERRAND || handler_of(it).is_some())
        else {
            return false;
        };
        match (handler_of(&envelope), envelope.kind) {
            (Some(handler), _) => self.run_handler(handler, envelope, &content),
            (_, ERRAND) => self.run_errand(envelope.from, &content),
            (_, REPORT) => self.count_in(envelope.from, &content),
            _ => self.obey_verdict(&content, awaited),
        }
        true
    }

    fn run_handler(&mut self, Handler { function, buffer, .. }: Handler, envelope: Envelope, content: &[u8]) {
        let stored = content.len().min(buffer.len());
        let message = self.message(envelope, stored);
        (self.is_in_handler, self.handled) = (true, self.handled.wrapping_add(1));
        HANDLING.set(&raw mut *self);
        unsafe {
            (&mut *buffer)[..stored].copy_from_slice(&content[..stored]);
            function(&message);
        }
        HANDLING.set(std::ptr::null_mut());
        self.is_in_handler = false;
    }

    fn message(&self, Envelope { from, kind, length }: Envelope, stored: usize) -> Message {
        Message { node: self.number_of(from), kind: kind.into(), bytes: stored as i64, sent: length as i64 }
    }
}
