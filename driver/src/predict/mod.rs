//! `pcc predict`: runs the generated program under SimGrid's SMPI, and compares it with the serial one.
//!
//! SMPI runs all ranks in turn on one core. It measures the CPU time between calls of MPI, and computes what the
//! messages would take on the described cluster.

mod cluster;
mod plot;

use crate::backend::simulation::{self, Simulated};
use crate::cli::{self, Emit, Translation, Word};
use crate::error::Usage;
use crate::job::Job;
use crate::runner::{RunInput, Runner};
use crate::tool::Tool;
use crate::{files, handwritten, progress};
use anyhow::{Context, Result, bail, ensure};
use clap::{Parser, ValueHint};
use cluster::Cluster;
use itertools::Itertools;
use pcc_passes::pipelines::Target;
use plot::Point;
use std::path::PathBuf;
use std::time::Duration;

const MORE_HELP: &str = "\
Each run has a scratch copy of the working folder's files, and the standard input given to pcc.
It needs SimGrid, whose programs PCC_SMPICC and PCC_SMPIRUN name (smpicc, smpirun).";

/// The network is as described, with none of the corrections that SMPI makes for TCP. Messages up to 64 KiB leave
/// without waiting for their receives, and polling is free, since the runtime blocks where it would poll.
const SETTINGS: &str = "network/model:CM02 network/crosstraffic:0 network/TCP-gamma:0 smpi/async-small-thresh:65536 \
    smpi/test:0 smpi/iprobe:0 smpi/privatization:dlopen contexts/stack-size:65536";

/// Predicts a program's speed-up on a cluster, by running it in a simulation.
#[derive(Parser, Debug)]
#[command(name = "pcc predict", args_override_self = true, after_help = MORE_HELP)]
#[command(override_usage = "pcc predict [OPTIONS] INPUTS... [-- ARGS...]")]
pub struct Options {
    /// The numbers of ranks
    #[arg(short = 'n', long, value_name = "N,...", value_delimiter = ',', default_value = "4,16,64")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1 << 16))]
    ranks: Vec<u32>,
    /// `fabric`, `ethernet`, or a file that describes a cluster
    #[arg(long, value_name = "NAME", default_value = "fabric")]
    cluster: String,
    /// Also draw speed-up and efficiency in this SVG file
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    plot: Option<PathBuf>,
    /// Keep each run's output in this folder, with SimGrid's description of the cluster
    #[arg(long, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    keep: Option<PathBuf>,
    /// Keep a profile of each run there too
    #[arg(long, requires = "keep")]
    profile: bool,
    /// The longest that one simulation may take
    #[arg(long, value_name = "SECONDS", default_value_t = 3600)]
    timeout: u32,
    #[command(flatten)]
    input: RunInput,
    #[command(flatten)]
    translation: Translation,
}

pub fn run(words: &[String]) -> Result<()> {
    // gcc has flags that start with -n, so the split of the words needs the long spelling.
    let own = words.iter().position(|word| word == "--").unwrap_or(words.len());
    let spelled = words[..own].iter().map(|word| match word.strip_prefix("-n") {
        Some("") => "--ranks".into(),
        Some(list) if list.starts_with(|it: char| it.is_ascii_digit()) => format!("--ranks={list}"),
        _ => word.clone(),
    });
    let (options, mut line): (Options, _) =
        cli::parse("pcc predict", &spelled.chain(words[own..].to_vec()).collect_vec())?;
    ensure!(options.translation.target == Target::Mpi, Usage("only --target=mpi can be simulated".into()));
    let cluster = Cluster::named(&options.cluster)?;
    Tool::SmpiRun.path().and(Tool::SmpiCc.path()).context("a prediction needs SimGrid")?;
    let outputs = line.outputs()?;
    options.plot.iter().try_for_each(|path| outputs.check(path))?;
    line.words.extend(simulation::FLAGS.map(|flag| Word::Flag(flag.into())));
    ensure!(!handwritten::is_used(&line), "code that is written for pcc's environment cannot be simulated");

    let mut job = Job::read(&options.translation, &line)?;
    let runner = Runner::new(&options.input, Duration::from_secs(options.timeout.into()))?;
    let serial = simulation::build_original(job.module.program(), &job.rest)?;
    job.translate(Emit::Exe)?;
    let parallel = job.build_simulated()?;

    let simulator = Simulator { options: &options, cluster, runner };
    progress::stage("Simulating", 1 + options.ranks.len());
    let (serial_seconds, status) = simulator.run("serial", &serial, 1)?;
    let title = format!("Simulated, not measured: {}", cluster.summary());
    files::write_stdout(format!("{title}\n\n{}serial {serial_seconds:>10.5}\n", plot::TITLES).as_bytes())?;
    let mut points = Vec::new();
    for &ranks in options.ranks.iter().sorted().dedup() {
        let (seconds, ended) = simulator.run(&ranks.to_string(), &parallel, ranks)?;
        ensure!(
            ended == status,
            "on {ranks} ranks the program ends with status {ended}, and serially with {status}"
        );
        points.push(Point { ranks, seconds, speed_up: serial_seconds / seconds });
        files::write_stdout(points[points.len() - 1].row().as_bytes())?;
    }
    options.plot.iter().try_for_each(|path| outputs.write(path, plot::svg(&title, &points).as_bytes()))
}

struct Simulator<'a> {
    options: &'a Options,
    cluster: Cluster,
    runner: Runner<'a>,
}

impl Simulator<'_> {
    /// The simulated time and the exit status.
    fn run(&self, name: &str, program: &Simulated, ranks: u32) -> Result<(f64, i32)> {
        let scratch = files::scratch_folder()?;
        let kept = self.options.keep.as_deref().map_or(Ok(scratch.clone()), std::path::absolute)?;
        let [platform, hosts, output, profile] =
            ["xml", "hosts", "out", "json"].map(|it| kept.join(format!("{name}.{it}")));
        let [machine, result] = ["machine", "result"].map(|it| scratch.join(it));
        files::write_scratch(&platform, self.cluster.platform(ranks).as_bytes())?;
        files::write_scratch(&hosts, self.cluster.hosts(ranks).as_bytes())?;
        files::write_scratch(&machine, self.cluster.machine().to_string().as_bytes())?;

        let mut command = Tool::SmpiRun.command()?;
        command.args(["-np", &ranks.to_string(), "-platform"]).arg(platform).arg("-hostfile").arg(hosts);
        command.args(SETTINGS.split_whitespace().map(|setting| format!("--cfg={setting}")));
        // Each rank needs units and random numbers of its own.
        command.args(program.has_fortran.then_some("--cfg=smpi/privatize-libs:libgfortran.so.5"));
        command.arg("--log=root.thres:error").arg(&program.path);
        command
            .env("PCC_MPI", "1")
            .env("PCC_MACHINE", machine)
            .env("PCC_SIMULATION_RESULT", &result)
            .env("TMPDIR", &scratch);
        command
            .env_remove("PCC_TIMEOUT")
            .env("PCC_PROFILE", if self.options.profile { profile } else { "".into() });
        let outcome = self.runner.run(name, command)?;
        files::write_scratch(&output, &outcome.stdout)?;

        let result = std::fs::read_to_string(result).unwrap_or_default();
        match result.split_whitespace().map(str::parse::<f64>).collect_tuple() {
            Some((Ok(seconds), Ok(status))) if outcome.status == 0 => Ok((seconds.max(1e-9), status as i32)),
            _ => bail!(
                "the simulated run ({name}) has failed:\n{}",
                String::from_utf8_lossy(&outcome.stderr).trim_end()
            ),
        }
    }
}
