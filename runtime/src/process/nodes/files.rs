//! Files in the three I/O modes. Node 0 holds the standard streams, and does the I/O of any node that cannot see
//! a file for itself; the others reach it through MPI-IO.

use super::Node;
use super::post::{ANSWER, ERRAND};
use crate::planner::{Digest, Rank};
use crate::process::file::{SharedFile, identity};
use crate::process::libc::{self, c_int};
use std::hash::Hasher;
use std::io::Write;
use std::mem::ManuallyDrop;
use std::os::fd::FromRawFd;
use std::path::Path;

/// Standard input, output and error come first.
const STANDARD: usize = 3;
const FAILED: i64 = -1;
/// In an errand, in the place of the number of bytes to read.
const WRITE: i64 = -1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// All nodes make each call, and read or write the same data once.
    Synchronous,
    /// All nodes make each call, and their data follow one another in node order.
    Multi,
    /// Each node has a position of its own, and calls when it likes.
    Asynchronous,
}

struct Open {
    mode: Mode,
    reads: bool,
    writes: bool,
    position: i64,
    direct: Option<SharedFile>,
}

pub struct Files(Vec<Option<Open>>);

impl Files {
    pub fn new() -> Self {
        let standard =
            |reads: bool| Open { mode: Mode::Synchronous, reads, writes: !reads, position: 0, direct: None };
        Self([true, false, false].map(|reads| Some(standard(reads))).into())
    }
}

impl Node {
    fn file(&mut self, handle: c_int) -> &mut Open {
        self.own_number();
        if !matches!(self.files.0.get(handle as usize), Some(Some(_))) {
            self.fail(format_args!("{handle} is not an open file"));
        }
        self.files.0[handle as usize].as_mut().expect("it has just been found")
    }

    /// `access` is as for `fopen`.
    pub(super) fn open_file(&mut self, path: &Path, access: &str, mode: Mode) -> c_int {
        let (start, both) = match access.replace('b', "").as_bytes() {
            [start @ (b'r' | b'w' | b'a'), rest @ ..] if matches!(rest, [] | [b'+']) => {
                (*start, !rest.is_empty())
            }
            _ => self.fail(format_args!("`{access}` is not r, w, a, r+, w+ or a+")),
        };
        let (reads, writes, has_mpi) = (start == b'r' || both, start != b'r' || both, self.ranks > 1);
        let create =
            || std::fs::File::options().write(true).create(true).truncate(start == b'w').open(path).is_ok();
        let open = || SharedFile::open(path, reads, writes, has_mpi);
        let on_server = (self.own_number() == 0 && (start == b'r' || create())).then(open).flatten();
        let found = on_server.as_ref().and_then(SharedFile::metadata).filter(|it| it.is_file());
        let details = format!(" of {} ({access}, {mode:?})", path.display());
        let size = self.all_numbers(&details, found.as_ref().map_or(FAILED, |it| it.len() as i64))[0];
        if size == FAILED {
            _ = on_server.map(SharedFile::close);
            return FAILED as c_int;
        }
        let expected = self.all_numbers("", found.as_ref().map_or(0, identity))[0];
        let is_same = || std::fs::metadata(path).is_ok_and(|it| identity(&it) == expected);
        let direct = on_server.or_else(|| is_same().then(open)?);
        let handle = self.files.0.iter().position(Option::is_none).unwrap_or(self.files.0.len());
        self.files.0.resize_with(self.files.0.len().max(handle + 1), || None);
        self.files.0[handle] =
            Some(Open { mode, reads, writes, position: if start == b'a' { size } else { 0 }, direct });
        // No node writes before all have looked at the file, and before node 0 can serve it.
        self.all_numbers("", 0);
        handle as c_int
    }

    pub(super) fn close_file(&mut self, handle: c_int) -> bool {
        self.file(handle);
        if (handle as usize) < STANDARD {
            self.fail(format_args!("the standard streams stay open"));
        }
        self.all_numbers(&format!(" of file {handle}"), 0);
        let direct = self.files.0[handle as usize].take().and_then(|file| file.direct);
        !self.all_numbers("", direct.is_none_or(SharedFile::close).into()).contains(&0)
    }

    /// The nodes go on from the furthest position that any has reached.
    pub(super) fn set_mode(&mut self, handle: c_int, mode: Mode) {
        let position = self.file(handle).position;
        self.sync();
        let positions = self.all_numbers(&format!(" of file {handle} to {mode:?}"), position);
        let file = self.file(handle);
        (file.mode, file.position) = (mode, positions.into_iter().max().unwrap_or(position));
    }

    pub(super) fn position(&mut self, handle: c_int) -> i64 {
        self.file(handle).position
    }

    pub(super) fn seek(&mut self, handle: c_int, position: i64) {
        let mode = self.file(handle).mode;
        if (handle as usize) < STANDARD || position < 0 {
            self.fail(format_args!("file {handle} has no position {position}"));
        }
        if mode != Mode::Asynchronous {
            self.all_numbers(&format!(" of file {handle} to {position}"), 0);
        }
        self.file(handle).position = position;
    }

    pub(super) fn read(&mut self, handle: c_int, data: &mut [u8]) -> i64 {
        let &mut Open { mode, reads, position, .. } = self.file(handle);
        if !reads || (handle == 0 && self.post.first_node > 0) {
            let cause =
                if reads { "the host has the standard input" } else { "the file is not open for reading" };
            self.fail(format_args!("{cause}"));
        }
        let (me, details) = (self.own_number(), format!(" of file {handle}"));
        let (mine, all) = match mode {
            Mode::Asynchronous => {
                let read = self.read_at(handle, position, data);
                (read, read)
            }
            Mode::Synchronous => {
                self.read_once(&format!("{details} for {} bytes", data.len()), handle, 0, data.len(), data)
            }
            Mode::Multi => {
                let lengths = self.all_numbers(&details, data.len() as i64);
                let (before, total) = (lengths[..me].iter().sum::<i64>(), lengths.iter().sum::<i64>());
                if handle == 0 {
                    self.read_once(&details, handle, before as usize, total as usize, data)
                } else {
                    let read = self.read_at(handle, position + before, data);
                    (read, self.total(read))
                }
            }
        };
        self.advance(handle, mine, all)
    }

    /// Node 0 reads `total` bytes, and this node keeps those from `skipped` on. Gives its own count, and all.
    fn read_once(
        &mut self,
        details: &str,
        handle: c_int,
        skipped: usize,
        total: usize,
        data: &mut [u8],
    ) -> (i64, i64) {
        let position = self.position(handle);
        let outcome =
            if self.own_number() == 0 { self.read_outcome(handle, position, total) } else { Vec::new() };
        let outcome = self.concatenate(details, &outcome);
        (unpack(&outcome, skipped, data), outcome.len() as i64 - 1)
    }

    /// A byte and then what was read; nothing after an error.
    fn read_outcome(&mut self, handle: c_int, position: i64, length: usize) -> Vec<u8> {
        let mut outcome = vec![0; 1 + length];
        let read = self.read_at(handle, position, &mut outcome[1..]);
        outcome.truncate((read + 1) as usize);
        outcome
    }

    pub(super) fn write(&mut self, handle: c_int, data: &[u8]) -> i64 {
        let &mut Open { mode, writes, position, .. } = self.file(handle);
        if !writes {
            self.fail(format_args!("the file is not open for writing"));
        }
        let (me, details, length) = (self.own_number(), format!(" of file {handle}"), data.len() as i64);
        let written = match mode {
            Mode::Asynchronous => {
                let written = self.write_at(handle, position, data);
                return self.advance(handle, written, written);
            }
            Mode::Synchronous => {
                let mut digest = Digest::default();
                digest.write(data);
                self.collect(
                    &format!("{details} with {length} bytes of checksum {:x}", digest.finish()),
                    &[],
                );
                if me == 0 { self.write_at(handle, position, data) } else { 0 }
            }
            Mode::Multi if (handle as usize) < STANDARD => {
                let all = self.collect(&details, data);
                if me == 0 { self.write_at(handle, position, &all) } else { 0 }
            }
            Mode::Multi => {
                let before: i64 = self.all_numbers(&details, length)[..me].iter().sum();
                self.write_at(handle, position + before, data)
            }
        };
        let total = self.total(written);
        self.advance(handle, length, total)
    }

    /// The sum of the nodes' counts, unless one has failed.
    fn total(&mut self, count: i64) -> i64 {
        let counts = self.all_numbers("", count);
        if counts.contains(&FAILED) { FAILED } else { counts.iter().sum() }
    }

    fn advance(&mut self, handle: c_int, mine: i64, all: i64) -> i64 {
        self.file(handle).position += all.max(0);
        if all == FAILED { FAILED } else { mine }
    }

    fn read_at(&mut self, handle: c_int, position: i64, data: &mut [u8]) -> i64 {
        if let Some(file) = &self.file(handle).direct {
            return file.read_at(position, data).map_or(FAILED, |read| read as i64);
        }
        if self.own_number() == 0 {
            return read_standard_input(data);
        }
        self.send_errand(handle, position, data.len() as i64, &[]);
        unpack(&self.receive_whole(self.post.first_node, ANSWER), 0, data)
    }

    fn write_at(&mut self, handle: c_int, position: i64, data: &[u8]) -> i64 {
        let is_written = if let Some(file) = &self.file(handle).direct {
            file.write_at(position, data)
        } else if self.own_number() == 0 {
            write_standard(handle, data)
        } else {
            self.send_errand(handle, position, WRITE, data);
            // Output is not worth waiting for while node 0 computes.
            (handle as usize) < STANDARD || self.receive_whole(self.post.first_node, ANSWER) == [1]
        };
        if is_written { data.len() as i64 } else { FAILED }
    }

    fn send_errand(&mut self, handle: c_int, position: i64, wanted: i64, data: &[u8]) {
        let head = [handle.into(), position, wanted].map(i64::to_ne_bytes);
        self.send(self.post.first_node, ERRAND, &[head.as_flattened(), data].concat());
    }

    pub(super) fn run_errand(&mut self, from: Rank, errand: &[u8]) {
        let (head, data) = errand.split_at(3 * size_of::<i64>());
        let [handle, position, wanted] = [0, 1, 2].map(|at| i64::from_ne_bytes(head.as_chunks().0[at]));
        if wanted != WRITE {
            let outcome = self.read_outcome(handle as c_int, position, wanted as usize);
            return self.send(from, ANSWER, &outcome);
        }
        let is_written = self.write_at(handle as c_int, position, data) != FAILED;
        if handle as usize >= STANDARD {
            self.send(from, ANSWER, &[is_written.into()]);
        }
    }
}

/// Copies what `read_outcome` holds from `skipped` on, and says how much that was.
fn unpack(outcome: &[u8], skipped: usize, data: &mut [u8]) -> i64 {
    let Some((_, read)) = outcome.split_first() else { return FAILED };
    let length = data.len().min(read.len().saturating_sub(skipped));
    data[..length].copy_from_slice(&read[skipped.min(read.len())..][..length]);
    length as i64
}

fn read_standard_input(data: &mut [u8]) -> i64 {
    let mut done = 0;
    while done < data.len() {
        match unsafe { libc::__read(0, data[done..].as_mut_ptr().cast(), data.len() - done) } {
            0 => break,
            read @ 1.. => done += read as usize,
            _ if libc::errno() == libc::EINTR => {}
            _ => return FAILED,
        }
    }
    done as i64
}

fn write_standard(descriptor: c_int, data: &[u8]) -> bool {
    unsafe {
        libc::fflush(libc::stdout);
        ManuallyDrop::new(std::fs::File::from_raw_fd(descriptor)).write_all(data).is_ok()
    }
}
