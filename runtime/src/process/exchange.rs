//! Moves the bytes that a plan lists.

use super::network::Channel;
use super::pages::note_allocation;
use super::{Runtime, bytes_at};
use crate::planner::{Message, Objects, Piece};

/// A run of this length is faster as a message of its own, straight from its place, than packed.
const LONG_RUN: i64 = 64 << 10;

/// Room for packed messages, kept from one exchange to the next.
#[derive(Default)]
pub struct Buffers {
    outgoing: Vec<u8>,
    incoming: Vec<u8>,
}

/// The pieces of a message that are packed together, or else those that travel in place.
fn pieces(message: &Message, packed: bool) -> impl Iterator<Item = &Piece> {
    let is_one_run = matches!(message.pieces[..], [Piece { count: 1, .. }]);
    message.pieces.iter().filter(move |piece| packed == (!is_one_run && piece.length < LONG_RUN))
}

fn packed_length(message: &Message) -> usize {
    pieces(message, true).map(|piece| (piece.length * piece.count) as usize).sum()
}

/// Shows `action` the program's memory for each run. Plans list only bytes inside live objects.
#[inline]
pub fn for_each_run(objects: &Objects, message: &Message, packed: bool, mut action: impl FnMut(&mut [u8])) {
    for piece in pieces(message, packed) {
        let object = objects[piece.slot].start as *mut u8;
        let mut runs = |length| {
            piece
                .starts()
                .for_each(|start| action(unsafe { bytes_at(object.offset(start as isize), length) }))
        };
        // With a constant length, copying the elements of a column needs no call.
        match piece.length {
            8 => runs(8),
            length => runs(length as usize),
        }
    }
}

/// Cuts `buffer` into the packed parts of `messages`.
fn carve<'a>(
    buffer: &'a mut Vec<u8>,
    messages: &'a [Message],
) -> impl Iterator<Item = (&'a Message, &'a mut [u8])> {
    let total = messages.iter().map(packed_length).sum();
    if buffer.len() < total {
        buffer.reserve(total - buffer.len());
        note_allocation(buffer.as_ptr() as usize, total);
        buffer.resize(total, 0);
    }
    let mut rest = &mut buffer[..];
    messages.iter().map(move |message| (message, take(&mut rest, packed_length(message))))
}

#[inline]
fn take<'a>(rest: &mut &'a mut [u8], length: usize) -> &'a mut [u8] {
    let taken;
    (taken, *rest) = std::mem::take(rest).split_at_mut(length);
    taken
}

impl Runtime {
    pub(super) fn exchange(&mut self, channel: Channel, sends: &[Message], receives: &[Message]) {
        if !sends.is_empty() || !receives.is_empty() {
            self.begin_exchange(channel, sends, receives);
            self.finish_exchange(receives);
        }
    }

    /// Until `finish_exchange`, nothing may touch what is received, change what is sent, or begin another.
    pub(super) fn begin_exchange(&mut self, channel: Channel, sends: &[Message], receives: &[Message]) {
        let Self { planner, network, buffers, .. } = self;
        let objects = &planner.objects;
        for (message, packed) in carve(&mut buffers.incoming, receives) {
            for_each_run(objects, message, false, |run| unsafe {
                network.receive(channel, message.peer, run)
            });
            unsafe { network.receive(channel, message.peer, packed) };
        }
        for (message, packed) in carve(&mut buffers.outgoing, sends) {
            for_each_run(objects, message, false, |run| unsafe { network.send(channel, message.peer, run) });
            let mut rest = &mut *packed;
            for_each_run(objects, message, true, |run| take(&mut rest, run.len()).copy_from_slice(run));
            unsafe { network.send(channel, message.peer, packed) };
        }
    }

    pub(super) fn finish_exchange(&mut self, receives: &[Message]) {
        let Self { planner, network, buffers, .. } = self;
        let objects = &planner.objects;
        network.complete();
        for (message, mut packed) in carve(&mut buffers.incoming, receives) {
            for_each_run(objects, message, true, |run| run.copy_from_slice(take(&mut packed, run.len())));
        }
    }
}
