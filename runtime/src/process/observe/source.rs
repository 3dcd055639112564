//! The line of the user's source that a rank has reached, from its stack and its debug information.

use crate::process::libc::{c_char, c_int};
use std::process::{Command, Stdio};

pub const DEPTH: usize = 64;
const LAZY_BINDING: c_int = 1;

unsafe extern "C" {
    fn backtrace(frames: *mut usize, room: c_int) -> c_int;
    /// The handle is a `link_map`, which starts with the distance by which the loader moved the file.
    fn dlopen(path: *const c_char, flags: c_int) -> *const usize;
}

/// The return addresses on this thread's stack, innermost first, and zeros after them.
pub fn stack() -> [usize; DEPTH] {
    let mut frames = [0; DEPTH];
    unsafe { backtrace(frames.as_mut_ptr(), DEPTH as c_int) };
    frames
}

/// `file:line` of the innermost frame that has one. The runtime's own frames have none.
pub fn line_of(frames: &[usize]) -> Option<String> {
    let bias = *unsafe { dlopen(std::ptr::null(), LAZY_BINDING).as_ref() }?;
    // A return address may belong to the line after its call.
    let calls = frames.iter().filter_map(|frame| frame.checked_sub(bias + 1));
    let mut command = Command::new("addr2line");
    command.arg("-e").arg(std::env::current_exe().ok()?).args(calls.map(|call| format!("{call:x}")));
    let lines = command.stdin(Stdio::null()).output().ok()?.stdout;
    String::from_utf8_lossy(&lines).lines().find_map(|line| {
        let (file, number) = line.rsplit('/').next()?.split(" (").next()?.split_once(':')?;
        let is_known = number.parse().is_ok_and(|number: u32| number > 0) && !file.ends_with(".rs");
        is_known.then(|| format!("{file}:{number}"))
    })
}

/// ` at file:line`, or nothing without debug information.
pub fn here() -> String {
    line_of(&stack()).map(|line| format!(" at {line}")).unwrap_or_default()
}
