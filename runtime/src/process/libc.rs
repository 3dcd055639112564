//! The parts of the GNU C library that the runtime uses, and the way to intercept others.

pub use std::ffi::{c_char, c_int, c_long, c_uint, c_void};

/// `FILE`, whose first field holds its flags.
#[repr(C)]
pub struct File {
    pub flags: c_int,
}

#[repr(C)]
pub struct CookieFunctions<T> {
    pub read: unsafe extern "C" fn(&T, *mut c_char, usize) -> isize,
    pub write: unsafe extern "C" fn(&T, *const c_char, usize) -> isize,
    pub seek: unsafe extern "C" fn(&T, &mut i64, c_int) -> c_int,
    pub close: unsafe extern "C" fn(*mut T) -> c_int,
}

pub const ENOMEM: c_int = 12;
pub const EINTR: c_int = 4;
pub const SEEK_SET: c_int = 0;
pub const SEEK_CUR: c_int = 1;
pub const SEEK_END: c_int = 2;
pub const FULLY_BUFFERED: c_int = 0;
pub const LOCKING_BY_CALLER: c_int = 2;

unsafe extern "C" {
    pub static mut stdin: *mut File;
    pub static mut stdout: *mut File;
    pub static mut stderr: *mut File;

    safe fn __errno_location() -> *mut c_int;
    pub safe fn sched_yield() -> c_int;
    pub safe fn getpagesize() -> c_int;

    // Programs often use the usual names of these for variables of their own.
    #[link_name = "gsignal"]
    pub safe fn raise(signal: c_int) -> c_int;
    #[link_name = "__sysv_signal"]
    pub fn signal(signal: c_int, handler: Option<extern "C" fn(c_int)>) -> usize;
    #[link_name = "bsd_signal"]
    pub fn restarting_signal(signal: c_int, handler: extern "C" fn(c_int)) -> usize;
    pub fn __read(descriptor: c_int, data: *mut c_void, size: usize) -> isize;
    pub fn __write(descriptor: c_int, data: *const c_void, size: usize) -> isize;
    pub fn __lseek(descriptor: c_int, offset: i64, from: c_int) -> i64;

    pub safe fn exit(status: c_int) -> !;
    pub fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
    pub fn dup2(from: c_int, to: c_int) -> c_int;
    pub fn sigaction(signal: c_int, new: *const c_void, old: *mut c_void) -> c_int;
    fn initstate(seed: c_uint, state: *mut c_char, size: usize) -> *mut c_char;
    fn setstate(state: *mut c_char) -> *mut c_char;
    pub fn fegetenv(environment: *mut c_void) -> c_int;
    pub fn fesetenv(environment: *const c_void) -> c_int;
    pub fn madvise(start: *mut c_void, length: usize, advice: c_int) -> c_int;
    fn setsockopt(socket: c_int, level: c_int, name: c_int, value: &c_int, length: c_uint) -> c_int;
    pub fn strlen(text: *const c_char) -> usize;
    pub fn fflush(file: *mut File) -> c_int;
    pub fn clearerr(file: *mut File);
    pub fn setvbuf(file: *mut File, buffer: *mut c_char, mode: c_int, size: usize) -> c_int;
    pub fn __fpurge(file: *mut File);
    pub fn __flbf(file: *mut File) -> c_int;
    pub fn __fsetlocking(file: *mut File, mode: c_int) -> c_int;

    // The allocator under its own names, which are never wrapped.
    pub fn __libc_malloc(size: usize) -> *mut u8;
    pub fn __libc_memalign(alignment: usize, size: usize) -> *mut u8;
    pub fn __libc_realloc(block: *mut u8, size: usize) -> *mut u8;
    pub fn __libc_free(block: *mut u8);
}

/// Sets `TCP_NODELAY`. It does nothing to a descriptor that is no TCP socket.
pub fn send_without_delay(descriptor: c_int) {
    const IPPROTO_TCP: c_int = 6;
    const TCP_NODELAY: c_int = 1;
    unsafe { setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &1, size_of::<c_int>() as c_uint) };
}

pub fn errno() -> c_int {
    unsafe { *__errno_location() }
}

pub fn set_errno(value: c_int) {
    unsafe { *__errno_location() = value }
}

/// Runs a call of MPI's that may use `rand`, and leaves the program's sequence as it was.
pub fn sparing_random_numbers<R>(call: impl FnOnce() -> R) -> R {
    let mut state = [0_u64; 16];
    let programs = unsafe { initstate(1, state.as_mut_ptr().cast(), size_of_val(&state)) };
    let result = call();
    unsafe { setstate(programs) };
    result
}

/// Defines what the linker's `--wrap` puts in place of C functions. `[a b](arguments) -> Result = |real| body`
/// intercepts `a` and `b`; the body may call the original as `real`.
macro_rules! intercept {
    ($([$($name:ident)+] $arguments:tt -> $result:ty = |$real:ident| $body:expr;)+) => {
        $($($crate::process::libc::intercept!(@one $name $arguments $result, $real, $body);)+)+
    };
    (@one $name:ident ($($argument:ident: $type:ty),*) $result:ty, $real:ident, $body:expr) => {
        const _: () = {
            unsafe extern "C" {
                #[link_name = concat!("__real_", stringify!($name))]
                fn $real($($argument: $type),*) -> $result;
            }
            #[unsafe(export_name = concat!("__wrap_", stringify!($name)))]
            unsafe extern "C" fn wrapper($($argument: $type),*) -> $result {
                unsafe { $body }
            }
        };
    };
}
pub(super) use intercept;
