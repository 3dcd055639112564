//! The driver of pcc: flags, files and child processes.
//!
//! `cli` reads the command line, and `inputs` turns sources, objects and archives into one module.
//! `job` runs the passes on it, with `report` for the verdicts and `backend` for executables, and `compile`
//! writes what was asked for. `separate` is `-c`, and `commands` lists `verify` and the other subcommands.

mod backend;
mod calibrate;
mod cli;
mod commands;
mod compile;
mod crash;
mod depfile;
mod diagnostics;
mod error;
mod exit;
mod explain;
mod files;
mod handwritten;
mod inputs;
mod job;
mod launch;
mod pipeline;
mod plans;
mod predict;
mod profile;
mod progress;
mod queries;
mod report;
mod runner;
mod separate;
mod sources;
mod tasks;
mod threads;
mod tool;
mod units;
mod verify;

use anyhow::Result;
use cli::{CommandLine, Options};
use error::Usage;
use std::process::ExitCode;

// What a plug-in needs, so that it depends on this crate alone.
pub use pcc_dialects::ir;
pub use pcc_passes::{self as passes, Pass};

/// The analyses, isl and Flang all make many small objects, so this replaces `malloc` for C and C++ too.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs pcc on the process's arguments, and ends the process.
pub fn main() -> ! {
    crash::leave(status_with(&[]))
}

/// Runs pcc with more passes, which `--pass-pipeline` can name and `--list-passes` lists.
pub fn main_with(added: &'static [Pass]) -> ExitCode {
    status_with(added).into()
}

fn status_with(added: &'static [Pass]) -> u8 {
    crash::install_handlers();
    let outcome = passes::manager::add_passes(added).map_err(anyhow::Error::msg);
    let outcome = outcome.and_then(|()| threads::on_big_stack(run));
    progress::finish();
    files::remove_scratch();
    outcome.map_or_else(|error| exit::show(&error), |()| 0)
}

fn run() -> Result<()> {
    let words = std::env::args_os().skip(1).map(|word| {
        word.into_string().map_err(|word| Usage(format!("the argument {word:?} is not valid UTF-8")))
    });
    let words: Vec<_> = words.collect::<Result<_, _>>()?;
    if let Some(subcommand) = words.first().and_then(|word| commands::find(word)) {
        return subcommand(&words[1..]);
    }
    let (options, mut line): (Options, CommandLine) = cli::parse("pcc", &words)?;
    if let Some(answer) = queries::answer(&options, &line)? {
        files::write_stdout(answer.as_bytes())
    } else if handwritten::is_for_nodes(&options, &line) {
        handwritten::build(&options, &line)
    } else if line.is_for_plain_compiler() {
        separate::delegate(&options, &line)
    } else if options.compile_only {
        separate::compile_objects(&options, &line)
    } else {
        handwritten::compile_routines(&mut line)?;
        compile::run(&options, &line).inspect_err(|error| compile::log_failure(&options, &line, error))
    }
}
