//! The program's heap. With several ranks, blocks start as zeros, so that the ranks cannot diverge on
//! uninitialised data, and become objects unless the rank is alone.

use super::api::export;
use super::libc::{self, File, c_int, intercept};
use super::pages::{self, LARGE, zero};
use super::{Runtime, bytes_at, has_company, rows, together, with_runtime};
use crate::planner::HEAP_PADDING;
use std::alloc::{GlobalAlloc, Layout};

/// Keeps the runtime's own allocations away from the interception below.
struct Unwrapped;

#[global_allocator]
static ALLOCATOR: Unwrapped = Unwrapped;

const MALLOC_ALIGNMENT: usize = 16;

unsafe impl GlobalAlloc for Unwrapped {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match layout.align() {
            ..=MALLOC_ALIGNMENT => unsafe { libc::__libc_malloc(layout.size()) },
            alignment => unsafe { libc::__libc_memalign(alignment, layout.size()) },
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        unsafe { libc::__libc_free(block) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        assert!(layout.align() <= MALLOC_ALIGNMENT, "the runtime grows no over-aligned vectors");
        unsafe { libc::__libc_realloc(block, size) }
    }
}

unsafe extern "C" {
    fn __real_calloc(count: usize, size: usize) -> *mut u8;
    fn __real_realloc(block: *mut u8, size: usize) -> *mut u8;
    fn __real_malloc(size: usize) -> *mut u8;
}

fn padded(size: usize) -> usize {
    size.saturating_add(HEAP_PADDING)
}

fn register(block: *mut u8, size: usize) -> *mut u8 {
    if !block.is_null() {
        together(|runtime| {
            runtime.planner.objects.add_heap(block as usize, size);
            pages::note_allocation(block as usize, size);
        });
    }
    block
}

fn forget(block: *mut u8) {
    if !block.is_null() {
        with_runtime(|runtime| runtime.planner.objects.remove_heap(block as usize));
    }
}

/// # Safety
/// `allocate` must return null, or a new block of the size that it is given.
unsafe fn allocate_with(size: usize, allocate: impl FnOnce(usize) -> *mut u8) -> *mut u8 {
    if !has_company() {
        return allocate(size);
    }
    let block = allocate(padded(size));
    if !block.is_null() {
        zero(unsafe { bytes_at(block, size) });
    }
    register(block, size)
}

fn allocate(size: usize) -> *mut u8 {
    if let Some(block) =
        Some(size).filter(|size| rows::SIZES.contains(size)).and_then(|size| rows::allocate(padded(size)))
    {
        return register(block, size);
    }
    // calloc knows when pages are fresh, but for small blocks it is slower than malloc.
    if size >= LARGE && has_company() {
        return register(unsafe { __real_calloc(padded(size), 1) }, size);
    }
    unsafe { allocate_with(size, |size| __real_malloc(size)) }
}

/// # Safety
/// As for `realloc`.
unsafe fn resize(block: *mut u8, size: usize) -> *mut u8 {
    let Some(old_size) = rows::size_of(block) else { return unsafe { __real_realloc(block, size) } };
    let moved = if size == 0 { std::ptr::null_mut() } else { unsafe { __real_malloc(size) } };
    if !moved.is_null() {
        unsafe { moved.copy_from(block, size.min(old_size)) };
    }
    if !moved.is_null() || size == 0 {
        rows::free(block);
    }
    moved
}

/// # Safety
/// As for `realloc`.
unsafe fn reallocate(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() {
        return allocate(size);
    }
    let known = with_runtime(|runtime| runtime.planner.objects.remove_heap(block as usize));
    let Some(known) = known.filter(|_| size > 0) else { return unsafe { resize(block, size) } };
    let moved = unsafe { resize(block, padded(size)) };
    let Some((old_size, directory)) = known else { return register(moved, size) };
    let (block, size) = if moved.is_null() { (block, old_size) } else { (moved, size) };
    zero(unsafe { bytes_at(block.wrapping_add(old_size), size.saturating_sub(old_size)) });
    with_runtime(|runtime| runtime.planner.objects.add_moved_heap(block as usize, size, directory));
    moved
}

/// The C library may move the program's buffer, unseen by the interception of `realloc`.
fn read_line(
    line: &mut *mut u8,
    size: &mut usize,
    read: impl FnOnce(&mut *mut u8, &mut usize) -> isize,
) -> isize {
    if rows::size_of(*line).is_some() {
        forget(*line);
        *line = unsafe { resize(*line, *size) };
    }
    let (old_line, old_size) = (*line, *size);
    let length = read(line, size);
    if *size != old_size {
        forget(old_line);
    }
    length
}

export! {
    fn pcc_clear_pages(start: *mut u8, bytes: i64) -> c_int {
        let claim = |runtime: &mut Runtime| runtime.planner.objects.claim_for_clearing(start as usize, bytes);
        let clears = bytes >= LARGE as i64 && together(claim) == Some(true);
        if clears {
            zero(unsafe { bytes_at(start, bytes as usize) });
        }
        clears.into()
    }
}

intercept! {
    [malloc](size: usize) -> *mut u8 = |real| if has_company() { allocate(size) } else { real(size) };
    [calloc](count: usize, size: usize) -> *mut u8 = |real| {
        if has_company() { allocate(count.saturating_mul(size)) } else { real(count, size) }
    };
    [realloc](block: *mut u8, size: usize) -> *mut u8 = |_real| {
        if has_company() { reallocate(block, size) } else { resize(block, size) }
    };
    [reallocarray](block: *mut u8, count: usize, size: usize) -> *mut u8 = |_real| {
        let size = count.saturating_mul(size);
        if has_company() { reallocate(block, size) } else { resize(block, size) }
    };
    [free](block: *mut u8) -> () = |real| {
        forget(block);
        if !rows::free(block) {
            real(block);
        }
    };
    [aligned_alloc memalign](alignment: usize, size: usize) -> *mut u8 = |real| {
        allocate_with(size, |size| real(alignment, size))
    };
    [valloc](size: usize) -> *mut u8 = |real| allocate_with(size, |size| real(size));
    [posix_memalign](block: *mut *mut u8, alignment: usize, size: usize) -> c_int = |real| {
        let mut error = libc::ENOMEM;
        allocate_with(size, |size| {
            error = real(block, alignment, size);
            if error == 0 { *block } else { std::ptr::null_mut() }
        });
        error
    };
    [getline](line: &mut *mut u8, size: &mut usize, file: *mut File) -> isize = |real| {
        read_line(line, size, |line, size| real(line, size, file))
    };
    [getdelim __getdelim](line: &mut *mut u8, size: &mut usize, end: c_int, file: *mut File) -> isize = |real| {
        read_line(line, size, |line, size| real(line, size, end, file))
    };
}
