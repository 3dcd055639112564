//! An allocator for blocks the size of a grid's rows.
//!
//! The C library keeps a header beside each block and clears it by writing, so every rank would touch every
//! row of a table. Here a block has no header and starts on fresh pages, so a rank pays only for its own rows.

use super::libc::{self, c_int, c_void};
use crate::planner::Map;
use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;
use std::ops::Range;

pub const SIZES: Range<usize> = 2 << 10..128 << 10;

/// Only address space; when it is used up, the C library takes over.
const RESERVED: usize = 64 << 30;
const CACHE_LINE: usize = 64;
/// Freed blocks of one size beyond this many give their pages back.
const KEPT_WARM: usize = 8;

const READ_WRITE: c_int = 3;
const PRIVATE_ANONYMOUS_NORESERVE: c_int = 0x4022;

unsafe extern "C" {
    fn mmap(
        start: *mut c_void,
        length: usize,
        protection: c_int,
        flags: c_int,
        file: c_int,
        offset: i64,
    ) -> isize;
}

#[derive(Default)]
struct Arena {
    used: usize,
    sizes: Map<usize, usize>,
    freed: Map<usize, Vec<usize>>,
}

thread_local! {
    /// Where the arena starts: 0 before its first use, and -1 if it was refused.
    static START: Cell<isize> = const { Cell::new(0) };
    // Never dropped, since exit handlers may free.
    static ARENA: ManuallyDrop<RefCell<Option<Arena>>> = const { ManuallyDrop::new(RefCell::new(None)) };
}

fn with_arena<R>(action: impl FnOnce(&mut Arena) -> R) -> R {
    ARENA.with(|arena| action(arena.borrow_mut().get_or_insert_default()))
}

/// A block of zeros.
pub fn allocate(size: usize) -> Option<*mut u8> {
    if START.get() == 0 {
        let errno = libc::errno();
        START.set(unsafe {
            mmap(std::ptr::null_mut(), RESERVED, READ_WRITE, PRIVATE_ANONYMOUS_NORESERVE, -1, 0)
        });
        libc::set_errno(errno);
    }
    let (start, size) = (usize::try_from(START.get()).ok()?, size.next_multiple_of(CACHE_LINE));
    with_arena(|arena| {
        if let Some(block) = arena.freed.get_mut(&size).and_then(Vec::pop) {
            unsafe { (block as *mut u8).write_bytes(0, size) };
            return Some(block as *mut u8);
        }
        let block = (arena.used + size <= RESERVED).then_some(start + arena.used)?;
        arena.used += size;
        arena.sizes.insert(block, size);
        Some(block as *mut u8)
    })
}

/// The size of a block, if it is one of these.
pub fn size_of(block: *mut u8) -> Option<usize> {
    let is_inside = START.get() > 0 && (block as usize).wrapping_sub(START.get() as usize) < RESERVED;
    is_inside.then(|| with_arena(|arena| arena.sizes.get(&(block as usize)).copied()))?
}

/// Says whether the block was one of these.
pub fn free(block: *mut u8) -> bool {
    let Some(size) = size_of(block) else { return false };
    with_arena(|arena| {
        let freed = arena.freed.entry(size).or_default();
        if freed.len() >= KEPT_WARM {
            super::pages::give_back(block as usize, size);
        }
        freed.push(block as usize);
    });
    true
}
