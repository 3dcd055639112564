//! Large reads and writes of distributed arrays, in which each rank moves its own bytes.
//!
//! The program lists the items and then asks for the transfer. Rank 0 makes room in its stream or unit, and
//! tells the others the file and the offset. If anything is amiss the answer is no, and the program runs its
//! own statement on rank 0, which overwrites whatever the attempt has left.

use super::api::export;
use super::file::{SharedFile, identity};
use super::fortran::Descriptor;
use super::libc::{self, File, c_char, c_int};
use super::observe::Phase;
use super::{Runtime, bytes_at, streams, together};
use crate::planner::{Content, FilePlan, Item, Stretch};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// An item up to this size is copied when it is listed, since it may be a temporary or a loop's index.
const LARGEST_COPIED: usize = 4096;
/// Short stretches that are adjacent in the file travel together, in batches of this size.
const BATCH: i64 = 1 << 20;

unsafe extern "C" {
    fn ftello(file: *mut File) -> i64;
    fn fseeko(file: *mut File, offset: i64, from: c_int) -> c_int;
}

#[derive(Default)]
pub struct Items {
    /// Each with the number of its record.
    listed: Vec<(Item, usize)>,
    /// The copies of small items, by their positions in the list.
    copies: Vec<(usize, Box<[u8]>)>,
    records: usize,
    /// Whether an item was such that the transfer must be left to the program.
    is_refused: bool,
    plan: Option<(FilePlan, bool)>,
}

/// Where rank 0 has found the transfer to start.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Target {
    offset: i64,
    framed: i64,
    identity: i64,
    /// 0 if there is no transfer.
    path_length: usize,
}

impl Items {
    fn add(&mut self, data: &[u8], family: i64, is_temporary: bool) {
        if family == 0 && (is_temporary || data.len() <= LARGEST_COPIED) {
            self.copies.push((self.listed.len(), data.into()));
        }
        self.listed.push((
            Item { address: data.as_ptr() as usize, length: data.len() as i64, family },
            self.records,
        ));
    }
}

impl Runtime {
    /// Plans the transfer of the listed items. If that says yes, `move_items` must follow.
    fn plan_items(&mut self, site: &'static [u8], reads: bool) -> bool {
        let Items { listed, copies, is_refused, plan, .. } = &mut self.items;
        for (position, copy) in copies.iter().filter(|_| !reads) {
            listed[*position].0.address = copy.as_ptr() as usize;
        }
        let team = (self.network.rank, self.network.ranks);
        let found = FilePlan::new(listed, reads, &mut self.planner.objects, team)
            .filter(|_| !*is_refused && !self.tasks.are_running());
        *plan = found.map(|plan| (plan, reads));
        if plan.is_none() {
            self.items = Items::default();
            return false;
        }
        self.sites.enter(site);
        self.observe(Phase::Transfer);
        true
    }

    fn items_length(&self, framed: bool) -> i64 {
        self.items.plan.as_ref().map_or(0, |(plan, _)| plan.length(framed))
    }

    /// The arguments count on rank 0, where a negative descriptor calls the transfer off.
    fn move_items(&mut self, descriptor: c_int, offset: i64, framed: bool) -> bool {
        let items = std::mem::take(&mut self.items);
        let Some((plan, reads)) = &items.plan else { return false };
        let found = (self.network.rank == 0).then(|| find_file(descriptor, *reads)).flatten();
        let (identity, mut path) =
            found.map_or((0, Vec::new()), |(id, path)| (id, path.as_os_str().as_bytes().to_vec()));
        let mut target = Target { offset, framed: framed.into(), identity, path_length: path.len() };
        self.broadcast(unsafe { bytes_at(&raw mut target, size_of::<Target>()) });
        path.resize(target.path_length, 0);
        self.broadcast(&mut path);

        let is_done =
            !path.is_empty() && self.transfer(plan, *reads, target, Path::new(OsStr::from_bytes(&path)));
        if is_done {
            plan.commit(&mut self.planner.objects);
        }
        self.observe(Phase::Replicated);
        is_done
    }

    fn transfer(&mut self, plan: &FilePlan, reads: bool, target: Target, path: &Path) -> bool {
        let stretches = plan.stretches(target.framed != 0);
        let end = target.offset + plan.length(target.framed != 0);
        let file = SharedFile::open(path, reads, !reads, true);
        // Nothing moves unless all of it can, so that a short read still stores what the serial one does.
        let is_ready = file.as_ref().is_some_and(|file| {
            let is_right = |it: std::fs::Metadata| {
                identity(&it) == target.identity && (!reads || it.len() as i64 >= end)
            };
            file.metadata().is_some_and(is_right)
                && (!reads || stretches.iter().all(|it| has_marker(file, target.offset, it)))
        });
        let goes_ahead = self.all_agree(is_ready);
        let has_moved = file.is_some_and(|file| {
            let mut batches = batches(&stretches, reads);
            let each = if reads { read_batch } else { write_batch };
            let has_moved =
                goes_ahead && batches.all(|batch| each(&file, target.offset + batch[0].offset, batch));
            file.close() && has_moved
        });
        goes_ahead && self.all_agree(has_moved)
    }
}

/// The identity and the path of the regular file behind a descriptor.
fn find_file(descriptor: c_int, reads: bool) -> Option<(i64, PathBuf)> {
    let link = format!("/proc/self/fd/{descriptor}");
    std::fs::metadata(&link).ok().filter(|file| file.is_file())?;
    // On a network file system, opening and closing passes on what this host has written so far.
    drop(std::fs::File::options().read(reads).write(!reads).open(&link).ok()?);
    Some((identity(&std::fs::metadata(&link).ok()?), std::fs::read_link(&link).ok()?))
}

fn has_marker(file: &SharedFile, start: i64, stretch: &Stretch) -> bool {
    let Content::Head { length, is_last } = stretch.content else { return true };
    let mut bytes = [0; size_of::<i32>()];
    let is_read = file.read_at(start + stretch.offset, &mut bytes) == Some(bytes.len());
    let found = i32::from_ne_bytes(bytes);
    is_read && (found == length || (is_last && found.unsigned_abs() >= length.unsigned_abs()))
}

fn batches(stretches: &[Stretch], reads: bool) -> impl Iterator<Item = &[Stretch]> {
    // A read passes over the markers between its stretches.
    let gap = if reads { 2 * size_of::<i32>() as i64 } else { 0 };
    stretches.chunk_by(move |a, b| {
        b.offset - (a.offset + a.length) <= gap && a.offset / BATCH == (b.offset + b.length) / BATCH
    })
}

/// Plans list only the program's live items, and the copies of some.
fn memory<'a>(stretch: &Stretch) -> Option<&'a mut [u8]> {
    let Content::Memory(address) = stretch.content else { return None };
    Some(unsafe { bytes_at(address as *mut u8, stretch.length as usize) })
}

fn write_batch(file: &SharedFile, offset: i64, batch: &[Stretch]) -> bool {
    if let Some(data) = memory(&batch[0]).filter(|_| batch.len() == 1) {
        return file.write_at(offset, data);
    }
    let mut joined = Vec::new();
    for stretch in batch {
        match stretch.content {
            Content::Head { length, .. } | Content::Tail(length) => joined.extend(length.to_ne_bytes()),
            Content::Memory(_) => joined.extend_from_slice(memory(stretch).unwrap_or_default()),
        }
    }
    file.write_at(offset, &joined)
}

fn read_batch(file: &SharedFile, offset: i64, batch: &[Stretch]) -> bool {
    let fill = |data: &mut [u8]| file.read_at(offset, data) == Some(data.len());
    let (first, last) = (&batch[0], &batch[batch.len() - 1]);
    if batch.len() == 1 {
        return memory(first).is_none_or(fill);
    }
    let mut joined = vec![0; (last.offset + last.length - first.offset) as usize];
    let is_read = fill(&mut joined);
    for (stretch, data) in batch.iter().filter(|_| is_read).filter_map(|it| Some((it, memory(it)?))) {
        data.copy_from_slice(&joined[(stretch.offset - first.offset) as usize..][..data.len()]);
    }
    is_read
}

/// All ranks call the intercepted functions, which keep their buffers in step.
///
/// # Safety
/// `file` must be null or an open stream.
unsafe fn move_through_stream(file: *mut File, reads: bool) -> bool {
    let errno = libc::errno();
    let length = together(|runtime| runtime.items_length(false)).unwrap_or(0);
    let found = unsafe { streams::for_direct_access(file, reads) }.and_then(|(descriptor, appends)| unsafe {
        let from = if appends && !reads { libc::SEEK_END } else { libc::SEEK_CUR };
        (fseeko(file, 0, from) == 0).then(|| (descriptor, ftello(file)))
    });
    let (descriptor, offset) = found.unwrap_or((-1, 0));
    let is_done = together(|runtime| runtime.move_items(descriptor, offset, false)) == Some(true);
    if is_done {
        unsafe { fseeko(file, offset + length, libc::SEEK_SET) };
    }
    libc::set_errno(errno);
    is_done
}

export! {
    fn pcc_add_item(address: *mut u8, size: usize, count: usize, family: i64) {
        together(|Runtime { items, .. }| match size.checked_mul(count).filter(|&bytes| bytes as isize > 0) {
            Some(bytes) if !address.is_null() => items.add(unsafe { bytes_at(address, bytes) }, family, false),
            _ => items.is_refused = true,
        });
    }
    fn pcc_item_described(var: Descriptor, family: Descriptor) {
        together(|Runtime { items, .. }| match var.is_strided() {
            true => items.is_refused = true,
            false => var.runs().iter().for_each(|run| items.add(run, family.integer(), var.is_scalar())),
        });
    }
    fn pcc_end_record() {
        together(|Runtime { items, .. }| {
            // Even a record without data takes its markers.
            items.add(&[], 0, false);
            items.records += 1;
        });
    }
    fn pcc_plan_items(site: *const c_char, length: i64, reads: c_int) -> c_int {
        let site = unsafe { std::slice::from_raw_parts(site.cast(), length as usize) };
        (together(|runtime| runtime.plan_items(site, reads != 0)) == Some(true)).into()
    }
    fn pcc_items_length(framed: c_int) -> i64 {
        together(|runtime| runtime.items_length(framed != 0)).unwrap_or(0)
    }
    fn pcc_items_records() -> i64 {
        together(|runtime| runtime.items.records as i64).unwrap_or(0)
    }
    fn pcc_move_items(descriptor: c_int, offset: i64, framed: c_int) -> c_int {
        (together(|runtime| runtime.move_items(descriptor, offset, framed != 0)) == Some(true)).into()
    }
    fn pcc_move_stream_items(file: *mut File, reads: c_int) -> c_int {
        unsafe { move_through_stream(file, reads != 0) }.into()
    }
}
