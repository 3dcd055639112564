//! Times the tasks of a program that was built with `--profile-generate`, and writes the profile at exit.

use crate::process::api::export;
use crate::process::libc::{self, c_int, c_void};
use crate::process::lifecycle::say;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Instant;

#[derive(Default)]
struct Totals {
    calls: u64,
    nanoseconds: u128,
    operations: i128,
}

struct Profile {
    path: PathBuf,
    heading: String,
    /// When each of the running tasks started, outermost first.
    running: Vec<Instant>,
    totals: BTreeMap<&'static [u8], Totals>,
}

static PROFILE: Mutex<Option<Profile>> = Mutex::new(None);

fn with_profile(action: impl FnOnce(&mut Profile)) {
    let errno = libc::errno();
    if let Ok(Some(profile)) = PROFILE.lock().as_deref_mut() {
        action(profile);
    }
    libc::set_errno(errno);
}

/// # Safety
/// `start` must be a string constant of that length.
unsafe fn constant(start: *const u8, length: i64) -> &'static [u8] {
    unsafe { std::slice::from_raw_parts(start, length as usize) }
}

extern "C" fn write_profile(_: c_int, _: *mut c_void) {
    with_profile(|Profile { path, heading, totals, .. }| {
        let mut text = format!("{heading}\n");
        for (task, Totals { calls, nanoseconds, operations }) in totals {
            let _ = writeln!(text, "{calls} {nanoseconds} {operations} {}", String::from_utf8_lossy(task));
        }
        if let Err(error) = std::fs::write(&path, text) {
            say(format_args!("pcc: cannot write the profile {}: {error}", path.display()));
        }
    });
}

export! {
    fn pcc_begin_timing(path: *const u8, path_length: i64, heading: *const u8, heading_length: i64) {
        let [path, heading] = [(path, path_length), (heading, heading_length)]
            .map(|(start, length)| String::from_utf8_lossy(unsafe { constant(start, length) }).into_owned());
        // The program may change its folder.
        let path = std::path::absolute(&path).unwrap_or(path.into());
        if let Ok(mut profile) = PROFILE.lock() {
            *profile = Some(Profile { path, heading, running: Vec::new(), totals: BTreeMap::new() });
        }
        unsafe { libc::on_exit(write_profile, std::ptr::null_mut()) };
    }
    fn pcc_start_clock() {
        with_profile(|profile| profile.running.push(Instant::now()));
    }
    fn pcc_add_time(task: *const u8, length: i64, operations: i64) {
        with_profile(|profile| {
            let Some(start) = profile.running.pop() else { return };
            let totals = profile.totals.entry(unsafe { constant(task, length) }).or_default();
            totals.calls += 1;
            totals.nanoseconds += start.elapsed().as_nanos();
            totals.operations += i128::from(operations.max(0));
        });
    }
}
