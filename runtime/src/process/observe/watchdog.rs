//! A thread on each rank that says where the rank is once it has stood still for `PCC_TIMEOUT` seconds.
//!
//! It ends the job only after as long again, so that the ranks that stalled later have their say too.

use super::{Phase, source};
use crate::process::libc::{self, c_int};
use crate::process::lifecycle::{self, say};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU8, AtomicUsize};
use std::thread::sleep;
use std::time::{Duration, Instant};

/// The exit status after a time-out, as that of the `timeout` command.
const TIMED_OUT: c_int = 124;
/// A real-time signal, which programs rarely use.
const SHOW_STACK: c_int = 61;
const LONGEST_NAP: Duration = Duration::from_millis(200);
const TIME_TO_REPORT: Duration = Duration::from_secs(1);

/// Only the program's thread writes these, and the watchdog reads them once they have stopped changing.
static PROGRESS: AtomicUsize = AtomicUsize::new(0);
static SITE: AtomicPtr<u8> = AtomicPtr::new(std::ptr::dangling_mut());
static SITE_LENGTH: AtomicUsize = AtomicUsize::new(0);
static PHASE: AtomicU8 = AtomicU8::new(Phase::Replicated as u8);
static IS_WAITING: AtomicBool = AtomicBool::new(false);
static STACK: [AtomicUsize; source::DEPTH] = [const { AtomicUsize::new(0) }; source::DEPTH];

unsafe extern "C" {
    safe fn pthread_self() -> usize;
    fn pthread_kill(thread: usize, signal: c_int) -> c_int;
}

#[inline]
pub fn note(site: &'static [u8], phase: Phase) {
    advance();
    SITE.store(site.as_ptr().cast_mut(), Release);
    SITE_LENGTH.store(site.len(), Release);
    PHASE.store(phase as u8, Release);
}

#[inline]
pub fn note_waiting(is_waiting: bool) {
    advance();
    IS_WAITING.store(is_waiting, Release);
}

#[inline]
fn advance() {
    PROGRESS.store(PROGRESS.load(Relaxed).wrapping_add(1), Release);
}

/// Starts watching this thread, if that is asked for. `who` is the rank's name in messages.
pub fn start(who: String) {
    let Some(setting) = std::env::var("PCC_TIMEOUT").ok().filter(|it| !it.is_empty() && it != "0") else {
        return;
    };
    let Some(limit) = setting.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
    else {
        return say(format_args!("pcc: PCC_TIMEOUT is `{setting}`, which is not a number of seconds"));
    };
    // The first call loads the unwinder, which a signal handler must not do.
    source::stack();
    let thread = pthread_self();
    if let Err(error) = std::thread::Builder::new().spawn(move || watch(&who, thread, limit)) {
        say(format_args!("pcc: cannot start the watchdog for PCC_TIMEOUT: {error}"));
    }
}

fn watch(who: &str, thread: usize, limit: Duration) {
    let stands_still = |progress: usize, time: Duration| {
        let start = Instant::now();
        while PROGRESS.load(Acquire) == progress && start.elapsed() < time {
            sleep(LONGEST_NAP.min(limit / 8));
        }
        PROGRESS.load(Acquire) == progress
    };
    loop {
        let progress = PROGRESS.load(Acquire);
        let Some(activity) = stands_still(progress, limit).then(|| activity(progress)).flatten() else {
            continue;
        };
        let line = line_of(thread).map(|line| format!("; it is at {line}")).unwrap_or_default();
        say(format_args!("pcc: time-out: for {} s, {who} has been {activity}{line}", limit.as_secs_f64()));
        if stands_still(progress, limit + TIME_TO_REPORT) {
            lifecycle::end_at_once(TIMED_OUT);
        }
    }
}

/// `None` if the rank has moved on.
fn activity(progress: usize) -> Option<String> {
    let (start, length) = (SITE.load(Acquire), SITE_LENGTH.load(Acquire));
    (PROGRESS.load(Acquire) == progress).then_some(())?;
    let site = String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(start, length) });
    let doing = if IS_WAITING.load(Acquire) { "waiting for messages" } else { "running" };
    Some(match PHASE.load(Acquire) == Phase::Replicated as u8 {
        _ if site.is_empty() => doing.into(),
        true => format!("{doing} after {site}"),
        false => format!("{doing} in {site}"),
    })
}

fn line_of(thread: usize) -> Option<String> {
    extern "C" fn show_stack(_: c_int) {
        let errno = libc::errno();
        STACK.iter().zip(source::stack()).for_each(|(shown, frame)| shown.store(frame, Release));
        libc::set_errno(errno);
    }
    unsafe {
        libc::restarting_signal(SHOW_STACK, show_stack);
        pthread_kill(thread, SHOW_STACK);
    }
    sleep(LONGEST_NAP);
    source::line_of(&STACK.each_ref().map(|frame| frame.swap(0, Acquire)))
}
