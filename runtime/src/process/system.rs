//! Files, clocks and the environment. Rank 0 makes each call, and all ranks get its result, its output and
//! its `errno`. So a side effect happens once, and replicated code stays the same everywhere.

use super::libc::{self, c_char, c_int, c_long, c_uint, c_void, intercept};
use super::{Runtime, bytes_at, in_step, lifecycle};
use std::collections::BTreeSet;
use std::ptr::null_mut;

type Path = *const c_char;

/// The sizes of the structures that the calls fill.
const STAT: usize = if cfg!(target_arch = "x86_64") { 144 } else { 128 };
const TIMESPEC: usize = 16;
const TIMEZONE: usize = 8;
const TMS: usize = 32;
const RUSAGE: usize = 144;
const UTSNAME: usize = 6 * 65;

/// Returns what `call` gives on rank 0. It runs only there, unless the rank is alone.
pub fn once<R: Copy + Default>(call: impl FnOnce() -> R) -> R {
    let mut call = Some(call);
    let mut run = || call.take().map(|call| call()).unwrap_or_default();
    let shared = in_step(|runtime| {
        let mut outcome = if runtime.network.rank == 0 { (run(), libc::errno()) } else { Default::default() };
        runtime.broadcast(unsafe { bytes_at(&raw mut outcome, size_of_val(&outcome)) });
        outcome
    });
    let Some((result, errno)) = shared else { return run() };
    libc::set_errno(errno);
    result
}

/// Copies rank 0's bytes at `output`, unless that is null, to all.
///
/// # Safety
/// As for `bytes_at`.
pub unsafe fn share<T>(output: *mut T, length: usize) {
    if !output.is_null() {
        in_step(|runtime| runtime.broadcast(unsafe { bytes_at(output, length) }));
    }
}

/// For a call that fills `length` bytes at `output` unless it returns -1.
///
/// # Safety
/// As for `share`.
pub unsafe fn fill<R: Copy + Default + Into<i64>>(
    output: *mut c_void,
    length: usize,
    call: impl FnOnce() -> R,
) -> R {
    let result = once(call);
    unsafe { share(output, if result.into() == -1 { 0 } else { length }) };
    result
}

/// For a call that returns how many bytes it has put at `output`.
///
/// # Safety
/// The call must keep to what it says.
pub unsafe fn read_into<T>(output: *mut T, call: impl FnOnce() -> isize) -> isize {
    let length = once(call);
    unsafe { share(output, length.max(0) as usize) };
    length
}

/// For a call that may change the string at `text`.
///
/// # Safety
/// `text` must be a string that the caller may change, and the call must not lengthen it.
unsafe fn rewrite<R: Copy + Default>(text: *mut c_char, call: impl FnOnce() -> R) -> R {
    let result = once(call);
    unsafe { share(text, libc::strlen(text)) };
    result
}

/// A clock is read when the slowest rank has arrived, so that it times the work of all.
fn synchronize() {
    in_step(Runtime::barrier);
}

/// Rank 0's string from `call`: the string itself there, and elsewhere `store` of its bytes and their NUL.
///
/// # Safety
/// `call` must return null or a string.
unsafe fn text(
    call: impl FnOnce() -> *mut c_char,
    store: impl FnOnce(Vec<u8>) -> *mut c_char,
) -> *mut c_char {
    let mut original = null_mut();
    let size = once(|| {
        original = call();
        if original.is_null() { 0 } else { unsafe { libc::strlen(original) + 1 } }
    });
    if size == 0 || !original.is_null() {
        unsafe { share(original, size) };
        return original;
    }
    let mut copy = vec![0; size];
    unsafe { share(copy.as_mut_ptr(), size) };
    store(copy)
}

/// Keeps a string for good, but each only once.
fn intern(text: Vec<u8>) -> *mut c_char {
    static KEPT: std::sync::Mutex<BTreeSet<Vec<u8>>> = std::sync::Mutex::new(BTreeSet::new());
    let mut kept = KEPT.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    let address = kept.get(&text).unwrap_or(&text).as_ptr();
    kept.insert(text);
    address.cast_mut().cast()
}

// Descriptors. Only rank 0 has them; the others merely know their numbers.
intercept! {
    [open open64](path: Path, flags: c_int, mode: c_uint) -> c_int = |real| once(|| real(path, flags, mode));
    [__open_2 __open64_2 creat creat64 access mkdir chmod](path: Path, how: c_int) -> c_int = |real| {
        once(|| real(path, how))
    };
    [close fsync](descriptor: c_int) -> c_int = |real| once(|| real(descriptor));
    [isatty](descriptor: c_int) -> c_int = |real| {
        once(|| if lifecycle::is_false_terminal(descriptor) { 0 } else { real(descriptor) })
    };
    [read](descriptor: c_int, data: *mut c_void, size: usize) -> isize = |real| {
        read_into(data, || real(descriptor, data, size))
    };
    [__read_chk pread pread64](descriptor: c_int, data: *mut c_void, size: usize, more: i64) -> isize = |real| {
        read_into(data, || real(descriptor, data, size, more))
    };
    [write](descriptor: c_int, data: *const c_void, size: usize) -> isize = |real| {
        once(|| real(descriptor, data, size))
    };
    [pwrite pwrite64](descriptor: c_int, data: *const c_void, size: usize, offset: i64) -> isize = |real| {
        once(|| real(descriptor, data, size, offset))
    };
    [lseek lseek64](descriptor: c_int, offset: i64, from: c_int) -> i64 = |real| {
        once(|| real(descriptor, offset, from))
    };
    [ftruncate ftruncate64](descriptor: c_int, size: i64) -> c_int = |real| once(|| real(descriptor, size));
    [fstat fstat64](descriptor: c_int, status: *mut c_void) -> c_int = |real| {
        fill(status, STAT, || real(descriptor, status))
    };
}

// Paths
intercept! {
    [stat stat64 lstat lstat64](path: Path, status: *mut c_void) -> c_int = |real| {
        fill(status, STAT, || real(path, status))
    };
    [truncate truncate64](path: Path, size: i64) -> c_int = |real| once(|| real(path, size));
    [rmdir unlink remove chdir system](path: Path) -> c_int = |real| once(|| real(path));
    [rename](from: Path, to: Path) -> c_int = |real| once(|| real(from, to));
    [mkstemp mkstemp64](pattern: *mut c_char) -> c_int = |real| rewrite(pattern, || real(pattern));
    [mkdtemp](pattern: *mut c_char) -> *mut c_char = |real| {
        if rewrite(pattern, || real(pattern).is_null()) { null_mut() } else { pattern }
    };
    [getcwd](buffer: *mut c_char, size: usize) -> *mut c_char = |real| {
        text(|| real(buffer, size), |path| {
            let buffer = if buffer.is_null() { libc::__libc_malloc(size.max(path.len())).cast() } else { buffer };
            bytes_at(buffer, path.len()).copy_from_slice(&path);
            buffer
        })
    };
}

// Clocks
intercept! {
    [time](copy: *mut c_void) -> c_long = |real| {
        synchronize();
        fill(copy, size_of::<c_long>(), || real(copy))
    };
    [clock]() -> c_long = |real| {
        synchronize();
        once(|| real())
    };
    [gettimeofday](now: *mut c_void, zone: *mut c_void) -> c_int = |real| {
        synchronize();
        let result = fill(now, TIMESPEC, || real(now, zone));
        share(zone, TIMEZONE);
        result
    };
    [clock_gettime](clock: c_int, now: *mut c_void) -> c_int = |real| {
        synchronize();
        fill(now, TIMESPEC, || real(clock, now))
    };
    [timespec_get](now: *mut c_void, base: c_int) -> c_int = |real| {
        synchronize();
        fill(now, TIMESPEC, || real(now, base))
    };
    [times](used: *mut c_void) -> c_long = |real| {
        synchronize();
        fill(used, TMS, || real(used))
    };
    [getrusage](who: c_int, used: *mut c_void) -> c_int = |real| {
        synchronize();
        fill(used, RUSAGE, || real(who, used))
    };
}

// The process and its host
intercept! {
    [getenv secure_getenv](name: *const c_char) -> *mut c_char = |real| text(|| real(name), intern);
    [getpid getppid]() -> c_int = |real| once(|| real());
    [sysconf](name: c_int) -> c_long = |real| once(|| real(name));
    [uname](names: *mut c_void) -> c_int = |real| fill(names, UTSNAME, || real(names));
    [gethostname getentropy](data: *mut c_void, size: usize) -> c_int = |real| {
        fill(data, size, || real(data, size))
    };
    [getrandom](data: *mut c_void, size: usize, flags: c_uint) -> isize = |real| {
        read_into(data, || real(data, size, flags))
    };
}
