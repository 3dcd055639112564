//! C streams. Every rank gets a stream with a buffer of its own, behind which only rank 0 has the file.
//!
//! The ranks read the same, so their buffers run empty in_step, and refilling is a broadcast. They need not
//! write the same, because the others may skip output, so writing is rank 0's own affair. Positioning asks
//! rank 0 and empties every buffer, which brings the ranks back in step.

use super::libc::{self, CookieFunctions, File, c_char, c_int, c_void, intercept};
use super::system::{fill, once, read_into};
use super::{IS_ROOT, in_step};
use std::cell::{Cell, RefCell};
use std::ffi::CStr;
use std::mem::ManuallyDrop;
use std::ptr::null_mut;

type Text = *const c_char;

const BUFFER: usize = 64 << 10;
const POSITION: usize = 16;
/// The flags of a `FILE` that its mode decides.
const NO_READS: c_int = 0x4;
const NO_WRITES: c_int = 0x8;
const APPENDING: c_int = 0x1000;
/// Those that say that it has met its end or an error, or has had other text pushed back.
const UNSETTLED: c_int = 0x10 | 0x20 | 0x100;

unsafe extern "C" {
    fn fopencookie(cookie: *mut c_void, mode: Text, functions: CookieFunctions<Stream>) -> *mut File;
    fn __real_fileno(file: *mut File) -> c_int;
    fn __real_fclose(file: *mut File) -> c_int;
}

/// What all ranks know of rank 0's file.
#[derive(Clone, Copy, Default)]
struct Opened {
    descriptor: c_int,
    is_seekable: bool,
}

impl Opened {
    /// # Safety
    /// `file` must be null or an open stream.
    unsafe fn of(file: *mut File) -> Option<Self> {
        let descriptor = (!file.is_null()).then(|| unsafe { __real_fileno(file) })?;
        let errno = libc::errno();
        let is_seekable = unsafe { libc::__lseek(descriptor, 0, libc::SEEK_CUR) } >= 0;
        libc::set_errno(errno);
        Some(Self { descriptor, is_seekable })
    }
}

#[repr(C)]
struct Stream {
    /// The real stream, which only holds the descriptor. Null on the other ranks.
    real: *mut File,
    opened: Cell<Opened>,
    buffer: *mut c_char,
}

thread_local! {
    /// The open streams, by what the program knows them as. It outlives the program's exit handlers.
    static STREAMS: ManuallyDrop<RefCell<Vec<(*mut File, *const Stream)>>> =
        const { ManuallyDrop::new(RefCell::new(Vec::new())) };
}

fn find<'a>(file: *mut File) -> Option<&'a Stream> {
    STREAMS.with(|streams| {
        streams.borrow().iter().find(|entry| entry.0 == file).map(|entry| unsafe { &*entry.1 })
    })
}

/// Streams in memory, and those opened while alone, are each rank's own.
fn is_shared(file: *mut File) -> bool {
    find(file).is_some() || unsafe { file == libc::stdout || file == libc::stderr }
}

unsafe extern "C" fn read(stream: &Stream, data: *mut c_char, size: usize) -> isize {
    let descriptor = stream.opened.get().descriptor;
    unsafe {
        // A prompt must be seen before its answer is awaited.
        if descriptor == 0 && libc::__flbf(libc::stdout) != 0 {
            libc::fflush(libc::stdout);
        }
        read_into(
            data,
            || if stream.real.is_null() { 0 } else { libc::__read(descriptor, data.cast(), size) },
        )
    }
}

unsafe extern "C" fn write(stream: &Stream, data: *const c_char, size: usize) -> isize {
    let mut done = if stream.real.is_null() { size } else { 0 };
    while done < size {
        match unsafe { libc::__write(stream.opened.get().descriptor, data.add(done).cast(), size - done) } {
            written @ 1.. => done += written as usize,
            _ if libc::errno() == libc::EINTR => {}
            _ => break,
        }
    }
    done as isize
}

unsafe extern "C" fn seek(stream: &Stream, offset: &mut i64, from: c_int) -> c_int {
    let Opened { descriptor, is_seekable } = stream.opened.get();
    *offset = if stream.real.is_null() {
        i64::from(is_seekable) - 1
    } else {
        unsafe { libc::__lseek(descriptor, *offset, from) }
    };
    if *offset < 0 { -1 } else { 0 }
}

unsafe extern "C" fn close(stream: *mut Stream) -> c_int {
    STREAMS.with(|streams| streams.borrow_mut().retain(|entry| entry.1 != stream));
    unsafe {
        let Stream { real, buffer, .. } = *Box::from_raw(stream);
        libc::__libc_free(buffer.cast());
        if real.is_null() { 0 } else { __real_fclose(real) }
    }
}

/// # Safety
/// `file` must be an open stream, and `mode` a string.
unsafe fn set_mode(file: *mut File, mode: Text) {
    let mode = unsafe { CStr::from_ptr(mode) }.to_bytes();
    let one_way = if mode.starts_with(b"r") { NO_WRITES } else { NO_READS };
    let flags =
        if mode.contains(&b'+') { 0 } else { one_way } | if mode.starts_with(b"a") { APPENDING } else { 0 };
    unsafe { (*file).flags = (*file).flags & !(NO_READS | NO_WRITES | APPENDING) | flags };
}

/// Has rank 0 open a stream, and gives every rank one that stands for it.
///
/// # Safety
/// `mode` must be a string, and `open` must return null or a stream that nothing else uses.
pub unsafe fn open_shared(mode: Text, open: impl FnOnce() -> *mut File) -> *mut File {
    if in_step(|_| ()).is_none() {
        return open();
    }
    let mut real = null_mut();
    let opened = once(|| {
        real = open();
        unsafe { Opened::of(real) }
    });
    let Some(opened) = opened else { return null_mut() };
    unsafe {
        let buffer = libc::__libc_malloc(BUFFER).cast();
        let stream = Box::into_raw(Box::new(Stream { real, opened: Cell::new(opened), buffer }));
        let file = fopencookie(stream.cast(), c"r+".as_ptr(), CookieFunctions { read, write, seek, close });
        assert!(!file.is_null(), "out of memory for a stream");
        set_mode(file, mode);
        libc::setvbuf(file, buffer, libc::FULLY_BUFFERED, BUFFER);
        // MPI's threads would make every getc take a lock that the serial program does without.
        libc::__fsetlocking(file, libc::LOCKING_BY_CALLER);
        STREAMS.with(|streams| streams.borrow_mut().push((file, stream)));
        file
    }
}

/// # Safety
/// As for `freopen`, which `reopen` applies to the real stream that it is given.
unsafe fn reopen_shared(
    file: *mut File,
    mode: Text,
    reopen: impl FnOnce(*mut File) -> *mut File,
) -> *mut File {
    if !is_shared(file) {
        return reopen(file);
    }
    let stream = find(file);
    unsafe {
        libc::fflush(file);
        let Some(opened) = once(|| Opened::of(reopen(stream.map_or(file, |stream| stream.real)))) else {
            return null_mut();
        };
        if let Some(stream) = stream {
            stream.opened.set(opened);
            libc::__fpurge(file);
            libc::clearerr(file);
            set_mode(file, mode);
        }
    }
    file
}

/// Runs a call that moves the position and returns 0, and then leaves every rank's buffer empty.
///
/// # Safety
/// `file` must be an open stream.
unsafe fn reposition(file: *mut File, call: impl FnOnce() -> c_int) -> c_int {
    if !is_shared(file) {
        return call();
    }
    let result = once(|| match call() {
        0 => unsafe { libc::fflush(file) },
        failed => failed,
    });
    if result == 0 && !IS_ROOT.get() {
        unsafe {
            libc::__fpurge(file);
            libc::clearerr(file);
        }
    }
    result
}

/// Rank 0's descriptor, and whether it appends, if reading or writing past the stream changes nothing.
///
/// # Safety
/// `file` must be null or an open stream.
pub unsafe fn for_direct_access(file: *mut File, reads: bool) -> Option<(c_int, bool)> {
    let opened = find(file)?.opened.get();
    let flags = once(|| unsafe { (*file).flags });
    let is_fit = opened.is_seekable && flags & (UNSETTLED | if reads { NO_READS } else { NO_WRITES }) == 0;
    is_fit.then_some((opened.descriptor, flags & APPENDING != 0))
}

fn ask<R: Copy + Default>(file: *mut File, call: impl FnOnce() -> R) -> R {
    if is_shared(file) { once(call) } else { call() }
}

intercept! {
    [fopen fopen64 popen](name: Text, mode: Text) -> *mut File = |real| {
        open_shared(mode, || real(name, mode))
    };
    [fdopen](descriptor: c_int, mode: Text) -> *mut File = |real| {
        open_shared(mode, || real(descriptor, mode))
    };
    [tmpfile tmpfile64]() -> *mut File = |real| open_shared(c"w+".as_ptr(), || real());
    [freopen freopen64](path: Text, mode: Text, file: *mut File) -> *mut File = |real| {
        reopen_shared(file, mode, |file| real(path, mode, file))
    };
    [fclose pclose](file: *mut File) -> c_int = |real| {
        if !is_shared(file) {
            return real(file);
        }
        let result = real(file);
        once(|| result)
    };
    [fseek fseeko fseeko64](file: *mut File, offset: i64, from: c_int) -> c_int = |real| {
        reposition(file, || real(file, offset, from))
    };
    [fsetpos fsetpos64](file: *mut File, position: *const c_void) -> c_int = |real| {
        reposition(file, || real(file, position))
    };
    [rewind](file: *mut File) -> () = |real| {
        reposition(file, || {
            real(file);
            find(file).map_or(0, |stream| c_int::from(!stream.opened.get().is_seekable))
        });
        libc::clearerr(file);
    };
    [ftell ftello ftello64](file: *mut File) -> i64 = |real| ask(file, || real(file));
    [fgetpos fgetpos64](file: *mut File, position: *mut c_void) -> c_int = |real| {
        if is_shared(file) { fill(position, POSITION, || real(file, position)) } else { real(file, position) }
    };
    [ferror](file: *mut File) -> c_int = |real| {
        if (*file).flags & NO_WRITES == 0 { ask(file, || real(file)) } else { real(file) }
    };
    [fileno](file: *mut File) -> c_int = |real| {
        find(file).map_or_else(|| real(file), |stream| stream.opened.get().descriptor)
    };
}
