//! Ends the process tidily on a fault in pcc or an interrupt.

#![allow(unsafe_code)]

use crate::{error, files};
use libc::c_int;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

/// The name and the text of each input that has been read, for the reproducer.
static INPUTS: Mutex<Vec<(String, Vec<u8>)>> = Mutex::new(Vec::new());

pub fn remember_input(name: &str, text: &[u8]) {
    if let Ok(mut inputs) = INPUTS.lock() {
        inputs.push((name.into(), text.into()));
    }
}

/// Panics end the process from the hook, because they cannot unwind through MLIR's frames.
pub fn install_handlers() {
    std::panic::set_hook(Box::new(|panic| report(&panic.to_string())));
    for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGABRT] {
        handle(signal, on_crash);
    }
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        handle(signal, on_interrupt);
    }
}

/// Handles the signal once, unless the parent process has chosen to ignore it.
fn handle(signal: c_int, handler: extern "C" fn(c_int)) {
    // SAFETY: a zeroed `sigaction` is valid, and the handler has the signature that its flags call for.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        if action.sa_sigaction != libc::SIG_IGN {
            action.sa_sigaction = handler as usize;
            action.sa_flags = libc::SA_ONSTACK | libc::SA_RESETHAND;
            libc::sigaction(signal, &action, std::ptr::null_mut());
        }
    }
}

/// What the handlers do allocates, and may find the allocator locked. The alarm ends the process then.
fn limit_last_words() {
    // SAFETY: `alarm` has no preconditions.
    unsafe { libc::alarm(10) };
}

extern "C" fn on_crash(signal: c_int) {
    limit_last_words();
    report(&format!("stopped by signal {signal}"));
}

extern "C" fn on_interrupt(signal: c_int) {
    limit_last_words();
    files::remove_scratch();
    // SAFETY: `raise` has no preconditions. The signal has its default action again.
    unsafe { libc::raise(signal) };
}

/// Asks a child process to end, which lets a launcher take its ranks with it.
pub fn terminate(child: &std::process::Child) {
    // SAFETY: `kill` has no preconditions.
    unsafe { libc::kill(child.id() as libc::pid_t, libc::SIGTERM) };
}

/// Reports a fault in pcc, and exits with status 3.
pub fn report(message: &str) -> ! {
    static IS_REPORTING: AtomicBool = AtomicBool::new(false);
    if IS_REPORTING.swap(true, Ordering::SeqCst) {
        // Another thread has crashed too, and is about to end the process.
        std::thread::sleep(std::time::Duration::from_secs(5));
    } else {
        error::write_stderr(&format!("pcc: internal error: {message}\n"));
        if let Ok(path) = write_reproducer(message) {
            let path = path.display();
            error::write_stderr(&format!(
                "pcc: this is a fault in pcc; please report it with the file {path}\n"
            ));
        }
        files::remove_scratch();
    }
    leave(3)
}

/// Ends the process at once. No C++ destructor runs under other threads, and no memory is handed back piece by piece.
pub fn leave(status: u8) -> ! {
    // SAFETY: `_exit` has no preconditions.
    unsafe { libc::_exit(status.into()) }
}

/// A shell script that repeats the command, followed by the text of the inputs.
fn write_reproducer(message: &str) -> anyhow::Result<PathBuf> {
    let (mut file, path) = tempfile::Builder::new().prefix("pcc-crash-").suffix(".sh").tempfile()?.keep()?;
    let words: Vec<_> = std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
    writeln!(file, "#!/bin/sh\n# pcc {}: {}", env!("CARGO_PKG_VERSION"), message.replace('\n', "\n# "))?;
    writeln!(file, "cd {} || exit", shlex::try_quote(&std::env::current_dir()?.to_string_lossy())?)?;
    writeln!(file, "exec {}", shlex::try_join(words.iter().map(String::as_str))?)?;
    for (name, text) in INPUTS.try_lock().iter().flat_map(|inputs| inputs.iter()) {
        writeln!(file, "\n#### {name}")?;
        file.write_all(text)?;
    }
    Ok(path)
}
