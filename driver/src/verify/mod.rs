//! `pcc verify`: builds a program serially and in parallel, runs both, and compares what they do.

mod compare;

use crate::cli::{self, Emit, Translation};
use crate::job::Job;
use crate::launch::Launcher;
use crate::runner::{RunInput, Runner};
use crate::{backend, files, progress};
use anyhow::{Result, bail};
use clap::Parser;
use pcc_passes::pipelines::{FpModel, Target};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

const MORE_HELP: &str = "\
Each run has a scratch copy of the working folder's files, and the standard input given to pcc.
PCC_MPIRUN names the launcher. Exit status: 0 if all runs agree, and 1 at the first that does not.";

/// Builds a program serially and in parallel, runs both, and compares output, files and exit status.
#[derive(Parser, Debug)]
#[command(name = "pcc verify", args_override_self = true, after_help = MORE_HELP)]
#[command(override_usage = "pcc verify [OPTIONS] INPUTS... [-- ARGS...]")]
pub struct Options {
    /// The numbers of ranks to run on, or with --target=openmp of threads
    #[arg(long, value_name = "N,...", value_delimiter = ',', default_value = "1,2,3")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    widths: Vec<u32>,
    /// The relative difference allowed in printed reals [default: 1e-9, or 0 with --fp-model=strict]
    #[arg(long, value_name = "X")]
    tolerance: Option<f64>,
    /// Turn on the runtime's checks for missing transfers and diverging ranks
    #[arg(long)]
    check: bool,
    /// The longest that one run may take
    #[arg(long, value_name = "SECONDS", default_value_t = 600)]
    timeout: u32,
    #[command(flatten)]
    input: RunInput,
    #[command(flatten)]
    translation: Translation,
}

pub fn run(words: &[String]) -> Result<()> {
    let (options, line): (Options, _) = cli::parse("pcc verify", words)?;
    let is_strict = options.translation.fp_model == FpModel::Strict;
    let tolerance = options.tolerance.unwrap_or(if is_strict { 0.0 } else { 1e-9 });

    let mut job = Job::read(&options.translation, &line)?;
    let runner = Runner::new(&options.input, Duration::from_secs(options.timeout.into()))?;
    let serial = backend::build_original(job.module.program(), &job.rest)?;
    job.translate(Emit::Exe)?;
    let parallel = job.build()?;

    let contenders = contenders(&options, parallel)?;
    progress::stage("Running", 1 + contenders.len());
    let expected = runner.run("serial", Command::new(serial))?;
    say(&format!("{:<10} {:7.2} s  exit status {}", "serial", expected.seconds, expected.status))?;
    for (name, mut command) in contenders {
        command.envs(options.check.then_some(("PCC_CHECK", "1")));
        let got = runner.run(&name, command)?;
        if let Some(difference) = compare::first_difference(&expected, &got, tolerance) {
            bail!("{name}: {difference}");
        }
        let speed_up = expected.seconds / got.seconds;
        say(&format!("{name:<10} {:7.2} s  same results, speed-up {speed_up:.2}", got.seconds))?;
    }
    Ok(())
}

/// The ways to run pcc's executable, each with its name.
fn contenders(options: &Options, executable: PathBuf) -> Result<Vec<(String, Command)>> {
    match options.translation.target {
        Target::Serial => Ok(vec![("pcc".into(), Command::new(executable))]),
        Target::Openmp => {
            let contender = |&width: &u32| {
                let mut command = Command::new(&executable);
                command.env("OMP_NUM_THREADS", width.to_string());
                (format!("{width} thread{}", if width == 1 { "" } else { "s" }), command)
            };
            Ok(options.widths.iter().map(contender).collect())
        }
        Target::Mpi | Target::Hybrid | Target::Craft => {
            let launcher = Launcher::find()?;
            let name = |width| format!("{width} rank{}", if width == 1 { "" } else { "s" });
            Ok(options
                .widths
                .iter()
                .map(|&width| (name(width), launcher.command(&executable, width)))
                .collect())
        }
    }
}

fn say(line: &str) -> Result<()> {
    files::write_stdout(format!("{line}\n").as_bytes())
}
