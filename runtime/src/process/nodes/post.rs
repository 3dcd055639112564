//! Typed messages between ranks: sending them, and matching those that arrive with the receives that want them.
//!
//! MPI cannot give a short buffer the start of a long message, so each rank keeps one receive open for
//! *letters*. A letter holds a short message, or announces a long one, which follows as a
//! *parcel* straight into the receiver's buffer. A rank takes in all that arrives whenever it waits, so no send
//! waits for a matching receive. Nothing here blocks.

use crate::planner::{Digest, Rank};
use crate::process::libc::c_int;
use crate::process::network::{self, Channel, LONGEST_MESSAGE, Request, is_done};
use std::collections::VecDeque;

/// A message's type. The program's own are below `FIRST_SYSTEM_KIND`.
pub type Kind = u16;
pub const FIRST_SYSTEM_KIND: Kind = 16384;
/// From a node to its parent in a collective, and back.
pub const UPWARD: Kind = FIRST_SYSTEM_KIND;
pub const DOWNWARD: Kind = FIRST_SYSTEM_KIND + 1;
pub const FROM_HOST: Kind = FIRST_SYSTEM_KIND + 2;
/// I/O that node 0 does for another, and its outcome.
pub const ANSWER: Kind = FIRST_SYSTEM_KIND + 3;
pub const ERRAND: Kind = FIRST_SYSTEM_KIND + 4;
/// The search for a deadlock, which must not count itself as traffic.
pub const REPORT: Kind = FIRST_SYSTEM_KIND + 5;
pub const VERDICT: Kind = FIRST_SYSTEM_KIND + 6;

/// The tag of a letter that holds the kind and the length of a parcel.
const ANNOUNCEMENT: Kind = FIRST_SYSTEM_KIND + 7;
const LONGEST_SHORT: usize = 4096;
const MOST_UNDELIVERED: usize = 1024;

unsafe extern "C" {
    safe fn pcc_mpi_open_letters();
    fn pcc_mpi_send_letter(data: *const u8, bytes: c_int, peer: c_int, tag: c_int) -> Request;
    fn pcc_mpi_receive_letter(data: *mut u8, bytes: c_int) -> Request;
    fn pcc_mpi_test_letter(request: Request, peer: &mut c_int, tag: &mut c_int) -> c_int;
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Envelope {
    pub from: Rank,
    pub kind: Kind,
    pub length: usize,
}

/// `None` stands for any sender, or any of the program's kinds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Filter {
    pub from: Option<Rank>,
    pub kind: Option<Kind>,
}

impl Filter {
    pub fn accepts(self, envelope: &Envelope) -> bool {
        self.from.is_none_or(|from| from == envelope.from)
            && self.kind.map_or(envelope.kind < FIRST_SYSTEM_KIND, |kind| kind == envelope.kind)
    }
}

/// A message that no receive has asked for yet.
pub struct Unclaimed {
    pub envelope: Envelope,
    pub content: Vec<u8>,
    /// The parcels that are still on their way into `content`.
    arriving: Vec<Request>,
}

/// A send or a receive that the program has started.
struct Transfer {
    /// `None` for a receive that no message has matched yet.
    envelope: Option<Envelope>,
    buffer: *mut [u8],
    /// The message, if it could not go straight into `buffer`.
    staged: Vec<u8>,
    moving: Vec<Request>,
}

/// Names a transfer until it is finished.
pub type Ticket = usize;

/// Sums over the messages sent, less those taken in, of a random weight for each pair of ranks. The sums of all
/// ranks cancel exactly when every pair has delivered all that it has sent.
#[derive(Clone, Copy, Default)]
pub struct Balances {
    pub all: i64,
    /// Leaves out the host and the collectives.
    pub between_nodes: i64,
}

pub struct Post {
    pub rank: Rank,
    /// The rank of node 0, which is 1 if there is a host.
    pub first_node: Rank,
    pub balances: Balances,
    inbox: Box<[u8; LONGEST_SHORT]>,
    listening: Option<Request>,
    /// A letter that stays in the inbox until the receive that may want it has been started.
    unopened: Option<Envelope>,
    has_peers: bool,
    undelivered: VecDeque<(Request, Vec<u8>)>,
    spare_letters: Vec<Vec<u8>>,
    transfers: Vec<Option<Transfer>>,
    vacant: Vec<Ticket>,
    /// The receives that wait for a message, oldest first.
    unmatched: VecDeque<(Filter, Ticket)>,
    unclaimed: VecDeque<Unclaimed>,
    /// How many of those are errands, reports and verdicts.
    pub duties: usize,
}

impl Post {
    pub fn new(rank: Rank, first_node: Rank, has_peers: bool) -> Self {
        if has_peers {
            pcc_mpi_open_letters();
        }
        Self {
            rank,
            first_node,
            balances: Balances::default(),
            inbox: Box::new([0; LONGEST_SHORT]),
            listening: None,
            unopened: None,
            has_peers,
            undelivered: VecDeque::new(),
            spare_letters: Vec::new(),
            transfers: Vec::new(),
            vacant: Vec::new(),
            unmatched: VecDeque::new(),
            unclaimed: VecDeque::new(),
            duties: 0,
        }
    }

    /// Gives no ticket if the message has been copied, so that nothing is left to wait for.
    ///
    /// # Safety
    /// `data` must stay as it is until the ticket is finished.
    #[inline]
    pub unsafe fn send(&mut self, to: Rank, kind: Kind, data: &[u8]) -> Option<Ticket> {
        let (envelope, is_long) =
            (Envelope { from: self.rank, kind, length: data.len() }, data.len() > LONGEST_SHORT);
        if to == self.rank {
            self.keep(Unclaimed { envelope, content: data.to_vec(), arriving: Vec::new() });
            return None;
        }
        let mut letter = self.spare_letters.pop().unwrap_or_default();
        match is_long {
            true => {
                letter.extend_from_slice([kind.into(), data.len()].map(usize::to_ne_bytes).as_flattened())
            }
            false => letter.extend_from_slice(data),
        }
        let tag = if is_long { ANNOUNCEMENT } else { kind };
        let request =
            unsafe { pcc_mpi_send_letter(letter.as_ptr(), letter.len() as c_int, to as c_int, tag.into()) };
        let ticket = is_long.then(|| {
            let send = |parcel| unsafe { network::start_send(Channel::Parcel, to, parcel) };
            let moving = data.chunks(LONGEST_MESSAGE).map(send).collect();
            self.issue(Transfer { envelope: Some(envelope), buffer: &mut [], staged: Vec::new(), moving })
        });
        self.undelivered.push_back((request, letter));
        self.free_delivered();
        self.count(self.rank, to, kind, 1);
        ticket
    }

    /// # Safety
    /// `buffer` must not be used or freed until the ticket is finished.
    #[inline]
    pub unsafe fn receive(&mut self, filter: Filter, buffer: &mut [u8]) -> Ticket {
        let ticket = self.issue(Transfer { envelope: None, buffer, staged: Vec::new(), moving: Vec::new() });
        match self
            .unclaimed
            .iter()
            .position(|it| filter.accepts(&it.envelope))
            .and_then(|at| self.unclaimed.remove(at))
        {
            Some(message) => self.hand_over(message, ticket),
            None => self.unmatched.push_back((filter, ticket)),
        }
        ticket
    }

    pub fn is_open(&self, ticket: Ticket) -> bool {
        self.transfers.get(ticket).is_some_and(Option::is_some)
    }

    /// What an open receive is still waiting for.
    pub fn filter_of(&self, ticket: Ticket) -> Option<Filter> {
        self.unmatched.iter().find(|it| it.1 == ticket).map(|it| it.0)
    }

    /// Closes a transfer that is complete, and gives the message's envelope and the bytes that were stored.
    #[inline]
    pub fn finish(&mut self, ticket: Ticket) -> Option<(Envelope, usize)> {
        let Transfer { envelope, buffer, staged, moving } = self.transfers[ticket].as_mut()?;
        let envelope = envelope.filter(|_| are_done(moving))?;
        let stored = envelope.length.min(buffer.len());
        if !staged.is_empty() {
            unsafe { (&mut **buffer)[..stored].copy_from_slice(&staged[..stored]) };
        }
        self.transfers[ticket] = None;
        self.vacant.push(ticket);
        Some((envelope, stored))
    }

    pub fn peek(&self, filter: Filter) -> Option<Envelope> {
        self.unclaimed.iter().map(|it| it.envelope).find(|it| filter.accepts(it))
    }

    /// Takes the oldest unclaimed message that is wanted, once all of it is there.
    pub fn claim(&mut self, is_wanted: impl Fn(&Envelope) -> bool) -> Option<Unclaimed> {
        let at = self.unclaimed.iter().position(|it| is_wanted(&it.envelope))?;
        let message = are_done(&mut self.unclaimed[at].arriving).then(|| self.unclaimed.remove(at))??;
        self.duties -= usize::from(message.envelope.kind >= ERRAND);
        Some(message)
    }

    /// Takes in one letter, if one has come.
    #[inline]
    pub fn poll(&mut self) -> bool {
        self.unopened.take().or_else(|| self.listen(1)).map(|envelope| self.open_letter(envelope)).is_some()
    }

    /// The short way for a blocking receive, if nothing else is pending and the next letter is the one that it wants.
    /// It gives up after so many polls. The caller must then start the receive, and wait for it.
    #[inline]
    pub fn receive_next(&mut self, filter: Filter, buffer: &mut [u8], polls: u32) -> Option<Envelope> {
        (self.unclaimed.is_empty() && self.unmatched.is_empty()).then_some(())?;
        let envelope = self.listen(polls)?;
        let Some(room) = buffer.get_mut(..envelope.length).filter(|_| filter.accepts(&envelope)) else {
            self.unopened = Some(envelope);
            return None;
        };
        room.copy_from_slice(&self.inbox[..envelope.length]);
        self.count(envelope.from, self.rank, envelope.kind, -1);
        Some(envelope)
    }

    /// Waits for a letter to be in the inbox, for so many polls.
    #[inline]
    fn listen(&mut self, polls: u32) -> Option<Envelope> {
        self.has_peers.then_some(())?;
        // It is opened again only now, after any answer to the last letter has left.
        let listen = || unsafe { pcc_mpi_receive_letter(self.inbox.as_mut_ptr(), LONGEST_SHORT as c_int) };
        let (request, mut from, mut tag) = (*self.listening.get_or_insert_with(listen), 0, 0);
        let test = |_| usize::try_from(unsafe { pcc_mpi_test_letter(request, &mut from, &mut tag) }).ok();
        let length = (0..polls).find_map(test)?;
        self.listening = None;
        Some(Envelope { from: from as Rank, kind: tag as Kind, length })
    }

    #[inline]
    fn open_letter(&mut self, mut envelope: Envelope) {
        let (from, is_long) = (envelope.from, envelope.kind == ANNOUNCEMENT);
        if is_long {
            let [kind, length] = [0, 1].map(|at| usize::from_ne_bytes(self.inbox.as_chunks().0[at]));
            (envelope.kind, envelope.length) = (kind as Kind, length);
        }
        self.count(from, self.rank, envelope.kind, -1);
        let fill = |into: &mut [u8]| -> Vec<Request> {
            if !is_long {
                into.copy_from_slice(&self.inbox[..into.len()]);
                return Vec::new();
            }
            let receive = |parcel| unsafe { network::start_receive(Channel::Parcel, Some(from), parcel) };
            into.chunks_mut(LONGEST_MESSAGE).map(receive).collect()
        };
        if let Some(at) = self.unmatched.iter().position(|(filter, _)| filter.accepts(&envelope))
            && let Some(transfer) = &mut self.transfers[self.unmatched[at].1]
            && envelope.length <= transfer.buffer.len()
        {
            transfer.moving = fill(unsafe { &mut (&mut *transfer.buffer)[..envelope.length] });
            transfer.envelope = Some(envelope);
            self.unmatched.remove(at);
            return;
        }
        let mut content = vec![0; envelope.length];
        let arriving = fill(&mut content);
        self.keep(Unclaimed { envelope, content, arriving });
    }

    /// Gives a message in the runtime's own memory to the oldest receive that wants it, or keeps it for a later one.
    fn keep(&mut self, message: Unclaimed) {
        let at = self.unmatched.iter().position(|(filter, _)| filter.accepts(&message.envelope));
        match at.and_then(|at| self.unmatched.remove(at)) {
            Some((_, ticket)) => self.hand_over(message, ticket),
            None => {
                self.duties += usize::from(message.envelope.kind >= ERRAND);
                self.unclaimed.push_back(message);
            }
        }
    }

    fn hand_over(&mut self, Unclaimed { envelope, content, arriving }: Unclaimed, ticket: Ticket) {
        if let Some(transfer) = &mut self.transfers[ticket] {
            (transfer.envelope, transfer.staged, transfer.moving) = (Some(envelope), content, arriving);
        }
    }

    fn issue(&mut self, transfer: Transfer) -> Ticket {
        let ticket = self.vacant.pop().unwrap_or_else(|| {
            self.transfers.push(None);
            self.transfers.len() - 1
        });
        self.transfers[ticket] = Some(transfer);
        ticket
    }

    fn count(&mut self, from: Rank, to: Rank, kind: Kind, sign: i64) {
        let weight = Digest::default().with([from as i64, to as i64]).word().wrapping_mul(sign);
        let Balances { all, between_nodes } = &mut self.balances;
        if kind < REPORT {
            *all = all.wrapping_add(weight);
        }
        if (kind < FIRST_SYSTEM_KIND || kind == ERRAND) && from.min(to) >= self.first_node {
            *between_nodes = between_nodes.wrapping_add(weight);
        }
    }

    fn free_delivered(&mut self) {
        while let Some((_, mut letter)) = self.undelivered.pop_front_if(|(request, _)| is_done(*request)) {
            letter.clear();
            self.spare_letters.push(letter);
        }
    }

    /// Whether a sender may run further ahead.
    pub fn has_room(&mut self) -> bool {
        if self.undelivered.len() >= MOST_UNDELIVERED {
            self.free_delivered();
        }
        self.undelivered.len() < MOST_UNDELIVERED
    }

    pub fn has_no_unclaimed_parcels(&mut self) -> bool {
        self.unclaimed.iter_mut().all(|it| are_done(&mut it.arriving))
    }

    /// Whether only a new letter can change anything here.
    pub fn is_quiet(&mut self) -> bool {
        self.free_delivered();
        self.undelivered.is_empty()
            && self.transfers.iter_mut().flatten().all(|it| are_done(&mut it.moving))
            && self.has_no_unclaimed_parcels()
    }

    /// Whether a parcel is still moving to or from the program's memory.
    pub fn uses_program_memory(&mut self) -> bool {
        self.transfers.iter_mut().flatten().any(|it| it.staged.is_empty() && !are_done(&mut it.moving))
    }

    /// Withdraws the program's receives, whose buffers are gone.
    pub fn drop_receives(&mut self) {
        self.unmatched.clear();
    }

    /// Some MPI libraries complain of a receive that is open when they are finalized.
    pub fn stop_listening(&mut self) {
        if let Some(request) = self.listening.take() {
            network::cancel(request);
            while !is_done(request) {}
        }
    }
}

fn are_done(requests: &mut Vec<Request>) -> bool {
    while requests.pop_if(|request| is_done(*request)).is_some() {}
    requests.is_empty()
}
