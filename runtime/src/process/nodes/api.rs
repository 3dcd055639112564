//! The functions that `pcc.h` declares and documents. They check what the program passes.

use super::files::Mode;
use super::post::{FIRST_SYSTEM_KIND, Filter, Kind, Ticket};
use super::topology::{MOST_DIMENSIONS, Topology};
use super::{ANY, Handler, Message, NOBODY, Node, PATIENT_POLLS, serve};
use crate::process::api::export;
use crate::process::bytes_at;
use crate::process::fortran::Descriptor;
use crate::process::libc::{c_char, c_int};
use crate::process::number::{Class, Op, Type};
use crate::process::observe::{Phase, watchdog};
use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::OsStrExt;

/// The request for a transfer that was over at once. The others are tickets, counted from 1.
const FINISHED: c_int = -1;
const NOTHING: Message = Message { node: NOBODY, kind: ANY, bytes: 0, sent: 0 };

impl Node {
    /// The program vouches for the bytes, unless they are plainly not there.
    #[inline]
    fn bytes<'a>(&self, start: *mut u8, length: i64) -> &'a mut [u8] {
        if length < 0 || (start.is_null() && length > 0) {
            self.fail(format_args!("there is no buffer of {length} bytes at {start:?}"));
        }
        unsafe { bytes_at(start, length as usize) }
    }

    #[inline]
    fn kind(&self, kind: c_int) -> Kind {
        let valid = Kind::try_from(kind).ok().filter(|&kind| kind < FIRST_SYSTEM_KIND);
        valid.unwrap_or_else(|| {
            self.fail(format_args!("{kind} is not a type from 0 to {}", FIRST_SYSTEM_KIND - 1))
        })
    }

    #[inline]
    fn filter(&self, from: c_int, kind: c_int) -> Filter {
        Filter {
            from: (from != ANY).then(|| self.rank_of(from)),
            kind: (kind != ANY).then(|| self.kind(kind)),
        }
    }

    fn start_send(&mut self, data: &[u8], to: c_int, kind: c_int) -> Option<Ticket> {
        let (to, kind) = ((to != NOBODY).then(|| self.rank_of(to))?, self.kind(kind));
        unsafe { self.post.send(to, kind, data) }
    }

    #[inline]
    fn start_receive(&mut self, buffer: &mut [u8], from: c_int, kind: c_int) -> Option<Ticket> {
        let filter = (from != NOBODY).then(|| self.filter(from, kind))?;
        Some(unsafe { self.post.receive(filter, buffer) })
    }

    #[inline]
    fn conclude(&mut self, ticket: Option<Ticket>) -> Message {
        let outcome = ticket.map(|ticket| self.wait_for(ticket));
        outcome.map_or(NOTHING, |(envelope, stored)| self.message(envelope, stored))
    }

    fn ticket(&self, request: c_int) -> Option<Ticket> {
        let ticket = (request != FINISHED).then(|| (request as Ticket).wrapping_sub(1))?;
        if !self.post.is_open(ticket) {
            self.fail(format_args!("request {request} was never started, or has been finished already"));
        }
        Some(ticket)
    }

    fn mode(&self, mode: c_int) -> Mode {
        let known = [Mode::Synchronous, Mode::Multi, Mode::Asynchronous]
            .get((mode as usize).wrapping_sub(1))
            .copied();
        known.unwrap_or_else(|| self.fail(format_args!("{mode} is not an I/O mode")))
    }

    fn checked_combine(&mut self, op: c_int, element: Type, start: *mut u8, count: i64) {
        use {Class::*, Op::*};
        let known = (1..=BitXor as c_int + 1).contains(&op).then(|| Op::from_code(op.into()));
        let fits = |op: &Op| match element.class {
            Opaque => false,
            Signed | Unsigned => true,
            Logical => matches!(op, And | Or | Eqv | Neqv),
            Real | LongDouble => matches!(op, Sum | Product | Min | Max),
            Complex | LongDoubleComplex => matches!(op, Sum | Product),
        };
        let Some(op) = known.filter(fits) else {
            self.fail(format_args!("operation {op} does not apply to values of this type"));
        };
        self.combine(op, element, self.bytes(start, count.saturating_mul(element.size as i64)));
    }

    fn shaped(&self, topology: Result<Topology, String>) -> Topology {
        topology.unwrap_or_else(|cause| self.fail(format_args!("{cause}")))
    }

    /// A null `extents` leaves all of them free.
    fn grid(&self, dimensions: c_int, extents: *const c_int, wraps: bool) -> Topology {
        let Some(free) = [0; MOST_DIMENSIONS].get(..dimensions as usize).filter(|it| !it.is_empty()) else {
            self.fail(format_args!("a grid has 1 to {MOST_DIMENSIONS} dimensions, and not {dimensions}"));
        };
        let wanted =
            if extents.is_null() { free } else { unsafe { std::slice::from_raw_parts(extents, free.len()) } };
        self.shaped(Topology::grid(self.nodes(), wanted, wraps))
    }

    fn dimensions(&self, topology: &Topology) -> usize {
        let extents = topology.extents(self.nodes());
        extents.unwrap_or_else(|| self.fail(format_args!("that is not a topology of these nodes"))).len()
    }

    fn dimension(&self, topology: &Topology, dimension: c_int) -> usize {
        let count = self.dimensions(topology);
        let valid = usize::try_from(dimension).ok().filter(|&it| it < count);
        valid.unwrap_or_else(|| {
            self.fail(format_args!("that is not one of the topology's {count} dimensions"))
        })
    }
}

fn request(ticket: Option<Ticket>) -> c_int {
    ticket.map_or(FINISHED, |ticket| ticket as c_int + 1)
}

fn tell(out: Option<&mut Message>, message: Option<Message>) -> c_int {
    if let Some((out, message)) = out.zip(message) {
        *out = message;
    }
    message.is_some().into()
}

// Nodes and messages
export! {
    fn pcc_node() -> c_int {
        serve("pcc_node", |node| node.number_of(node.post.rank))
    }
    fn pcc_nodes() -> c_int {
        serve("pcc_nodes", |node| node.nodes() as c_int)
    }
    fn pcc_has_host() -> c_int {
        serve("pcc_has_host", |node| node.post.first_node as c_int)
    }
    fn pcc_send(data: *mut u8, bytes: i64, to: c_int, kind: c_int) {
        serve("pcc_send", |node| if to != NOBODY {
            node.send(node.rank_of(to), node.kind(kind), node.bytes(data, bytes));
        });
    }
    fn pcc_receive(buffer: *mut u8, room: i64, from: c_int, kind: c_int) -> Message {
        serve("pcc_receive", |node| {
            let buffer = node.bytes(buffer, room);
            if from != NOBODY && !node.has_duties() {
                watchdog::note(node.call.as_bytes(), Phase::Replicated);
                if let Some(envelope) = node.post.receive_next(node.filter(from, kind), buffer, PATIENT_POLLS) {
                    return node.message(envelope, envelope.length);
                }
            }
            let ticket = node.start_receive(buffer, from, kind);
            node.conclude(ticket)
        })
    }
    fn pcc_probe(from: c_int, kind: c_int, out: Option<&mut Message>) -> c_int {
        serve("pcc_probe", |node| {
            let filter = node.filter(from, kind);
            node.catch_up();
            tell(out, node.post.peek(filter).map(|envelope| node.message(envelope, 0)))
        })
    }
    fn pcc_start_send(data: *mut u8, bytes: i64, to: c_int, kind: c_int) -> c_int {
        serve("pcc_start_send", |node| request(node.start_send(node.bytes(data, bytes), to, kind)))
    }
    fn pcc_start_receive(buffer: *mut u8, room: i64, from: c_int, kind: c_int) -> c_int {
        serve("pcc_start_receive", |node| request(node.start_receive(node.bytes(buffer, room), from, kind)))
    }
    fn pcc_test(request: c_int, out: Option<&mut Message>) -> c_int {
        serve("pcc_test", |node| {
            let Some(ticket) = node.ticket(request) else { return tell(out, Some(NOTHING)) };
            node.catch_up();
            tell(out, node.post.finish(ticket).map(|(envelope, stored)| node.message(envelope, stored)))
        })
    }
    fn pcc_wait(request: c_int) -> Message {
        serve("pcc_wait", |node| node.conclude(node.ticket(request)))
    }
    fn pcc_handle(handler: Option<unsafe extern "C" fn(&Message)>, buffer: *mut u8, room: i64, from: c_int, kind: c_int) {
        serve("pcc_handle", |node| {
            let (filter, buffer) = (node.filter(from, kind), &raw mut *node.bytes(buffer, room));
            node.handlers.retain(|it| it.filter != filter);
            node.handlers.extend(handler.map(|function| Handler { filter, function, buffer }));
        });
    }
    fn pcc_poll() -> c_int {
        serve("pcc_poll", |node| {
            let before = node.handled;
            node.catch_up();
            node.handled.wrapping_sub(before)
        })
    }
    fn pcc_exchange_with(data: *mut u8, bytes: i64, to: c_int, buffer: *mut u8, room: i64, from: c_int, kind: c_int) -> Message {
        serve("pcc_exchange_with", |node| {
            let overlaps = data < buffer.wrapping_offset(room as isize) && buffer < data.wrapping_offset(bytes as isize);
            let copy = overlaps.then(|| node.bytes(data, bytes).to_vec());
            let incoming = node.start_receive(node.bytes(buffer, room), from, kind);
            let outgoing = node.start_send(copy.as_deref().unwrap_or_else(|| node.bytes(data, bytes)), to, kind);
            node.conclude(outgoing);
            node.conclude(incoming)
        })
    }
}

// Collectives
export! {
    fn pcc_broadcast_from(data: *mut u8, bytes: i64, from: c_int) {
        serve("pcc_broadcast_from", |node| node.broadcast(from, node.bytes(data, bytes)));
    }
    fn pcc_combine_values(op: c_int, element: c_int, start: *mut u8, count: i64) {
        serve("pcc_combine", |node| node.checked_combine(op, Type::from_code(element), start, count));
    }
    fn pcc_combine_described(op: c_int, values: Descriptor) {
        let (element, mut runs) = (values.element(), values.runs());
        let mut packed = runs.concat();
        let count = (packed.len() / element.size.max(1)) as i64;
        serve("pcc_combine", |node| node.checked_combine(op, element, packed.as_mut_ptr(), count));
        Descriptor::unpack(&packed, &mut runs);
    }
    fn pcc_concatenate(data: *mut u8, bytes: i64, buffer: *mut u8, room: i64, sizes: *mut i64) -> i64 {
        serve("pcc_concatenate", |node| {
            let (all, buffer) = (node.concatenate("", node.bytes(data, bytes)), node.bytes(buffer, room));
            let (each, stored) = (node.all_numbers("", bytes), all.len().min(buffer.len()));
            buffer[..stored].copy_from_slice(&all[..stored]);
            if !sizes.is_null() {
                unsafe { sizes.copy_from(each.as_ptr(), each.len()) };
            }
            all.len() as i64
        })
    }
    fn pcc_sync() {
        serve("pcc_sync", Node::sync);
    }
}

// Topologies
export! {
    fn pcc_line() -> Topology {
        serve("pcc_line", |node| node.grid(1, std::ptr::null(), false))
    }
    fn pcc_ring() -> Topology {
        serve("pcc_ring", |node| node.grid(1, std::ptr::null(), true))
    }
    fn pcc_mesh(dimensions: c_int, extents: *const c_int) -> Topology {
        serve("pcc_mesh", |node| node.grid(dimensions, extents, false))
    }
    fn pcc_torus(dimensions: c_int, extents: *const c_int) -> Topology {
        serve("pcc_torus", |node| node.grid(dimensions, extents, true))
    }
    fn pcc_hypercube() -> Topology {
        serve("pcc_hypercube", |node| node.shaped(Topology::hypercube(node.nodes())))
    }
    fn pcc_coordinate(topology: &Topology, of: c_int, dimension: c_int) -> c_int {
        serve("pcc_coordinate", |node| {
            let (dimension, number) = (node.dimension(topology, dimension), node.rank_of(of).checked_sub(node.post.first_node));
            let number = number.unwrap_or_else(|| node.fail(format_args!("the host has no place in a topology")));
            topology.coordinates(number)[dimension] as c_int
        })
    }
    fn pcc_node_at(topology: &Topology, coordinates: *const c_int) -> c_int {
        serve("pcc_node_at", |node| {
            let coordinates = (0..node.dimensions(topology)).map(|at| unsafe { *coordinates.add(at) }.into());
            topology.node_at(&coordinates.collect::<Vec<_>>()).map_or(NOBODY, |found| found as c_int)
        })
    }
    fn pcc_neighbour(topology: &Topology, dimension: c_int, steps: c_int) -> c_int {
        serve("pcc_neighbour", |node| {
            let dimension = node.dimension(topology, dimension);
            let mut coordinates = topology.coordinates(node.own_number());
            coordinates[dimension] += i64::from(steps);
            topology.node_at(&coordinates).map_or(NOBODY, |found| found as c_int)
        })
    }
}

// Files
export! {
    fn pcc_open(path: *const c_char, access: *const c_char, mode: c_int) -> c_int {
        serve("pcc_open", |node| {
            if path.is_null() || access.is_null() {
                node.fail(format_args!("it needs a path and an access"));
            }
            let [path, access] = [path, access].map(|text| unsafe { CStr::from_ptr(text) });
            node.open_file(OsStr::from_bytes(path.to_bytes()).as_ref(), &access.to_string_lossy(), node.mode(mode))
        })
    }
    fn pcc_set_mode(file: c_int, mode: c_int) {
        serve("pcc_set_mode", |node| node.set_mode(file, node.mode(mode)));
    }
    fn pcc_read(file: c_int, buffer: *mut u8, bytes: i64) -> i64 {
        serve("pcc_read", |node| node.read(file, node.bytes(buffer, bytes)))
    }
    fn pcc_write(file: c_int, data: *mut u8, bytes: i64) -> i64 {
        serve("pcc_write", |node| node.write(file, node.bytes(data, bytes)))
    }
    fn pcc_seek(file: c_int, position: i64) {
        serve("pcc_seek", |node| node.seek(file, position));
    }
    fn pcc_tell(file: c_int) -> i64 {
        serve("pcc_tell", |node| node.position(file))
    }
    fn pcc_close(file: c_int) -> c_int {
        serve("pcc_close", |node| c_int::from(node.close_file(file)) - 1)
    }
    // The Fortran module's own checks end here.
    fn pcc_misuse(call: *const c_char, cause: *const c_char) {
        let [call, cause] = [call, cause].map(|text| unsafe { CStr::from_ptr(text) }.to_str().unwrap_or_default());
        serve(call, |node| node.fail(format_args!("{cause}")))
    }
}
