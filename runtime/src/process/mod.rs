//! The running process: the entry points of the interface, the intercepted C library, and MPI.
//!
//! A [`Runtime`] exists only while there are several ranks. Whoever uses it takes it out of its cell, so that
//! anything the runtime itself calls finds none and goes straight to the C library.
#![allow(unsafe_code)]

mod api;
mod calibration;
mod collective;
mod exchange;
mod file;
mod fortran;
mod heap;
mod inspection;
mod libc;
mod lifecycle;
mod machine;
mod multi;
mod network;
mod nodes;
mod number;
mod observe;
mod pages;
mod region;
mod results;
mod rows;
mod sites;
mod streams;
mod system;
mod tasks;

use crate::planner::{Plan, Planner, Runner};
use std::cell::Cell;
use std::rc::Rc;

struct Runtime {
    planner: Planner,
    network: network::Network,
    buffers: exchange::Buffers,
    results: results::Results,
    sites: sites::Sites,
    tasks: tasks::Tasks,
    items: multi::Items,
    profile: Option<observe::Profile>,
    /// Who runs the region that is being described.
    runner: Runner,
    /// The plan of the divided region that is running.
    divided: Option<Rc<Plan>>,
    /// Which of its steps this rank is at.
    step: usize,
    /// The region has been planned, and its inspector may be running.
    is_inspecting: bool,
}

thread_local! {
    static RUNTIME: Cell<Option<&'static mut Runtime>> = const { Cell::new(None) };
    /// Inside a region, where the ranks may take different paths and so must not talk.
    static ALONE: Cell<bool> = const { Cell::new(false) };
    static IS_ROOT: Cell<bool> = const { Cell::new(true) };
}

fn has_company() -> bool {
    RUNTIME.take().map(|runtime| RUNTIME.set(Some(runtime))).is_some()
}

/// Runs `action` if there are several ranks. The program's `errno` survives it.
#[inline]
fn with_runtime<R>(action: impl FnOnce(&mut Runtime) -> R) -> Option<R> {
    let runtime = RUNTIME.take()?;
    let errno = libc::errno();
    let result = action(runtime);
    libc::set_errno(errno);
    RUNTIME.set(Some(runtime));
    Some(result)
}

/// Runs `action` if there are several ranks and all are at this point of the program.
#[inline]
fn together<R>(action: impl FnOnce(&mut Runtime) -> R) -> Option<R> {
    if ALONE.get() { None } else { with_runtime(action) }
}

/// As [`together`], and also inside a loop that every rank runs whole, where the outside world is still shared.
fn in_step<R>(action: impl FnOnce(&mut Runtime) -> R) -> Option<R> {
    if ALONE.get() && region::is_apart() { None } else { with_runtime(action) }
}

/// # Safety
/// `length` bytes at `start` must be the caller's to change. `start` may be null if there are none.
unsafe fn bytes_at<'a, T>(start: *mut T, length: usize) -> &'a mut [u8] {
    if length == 0 { &mut [] } else { unsafe { std::slice::from_raw_parts_mut(start.cast(), length) } }
}
