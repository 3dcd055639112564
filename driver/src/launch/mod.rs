//! `pcc run`: starts a program's ranks with the launcher of its MPI library, or with Slurm.

mod launcher;
mod placement;
mod script;

pub use launcher::Launcher;

use crate::error::{self, Usage};
use crate::{cli, files, tool};
use anyhow::{Context, Result, bail, ensure};
use clap::{Parser, ValueHint};
use launcher::{Kind, Request};
use object::{Object, ObjectSymbol};
use placement::{Host, Seat};
use script::{Debugger, Script};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const MORE_HELP: &str = "\
Consecutive ranks hold neighbouring blocks, so they go to the same host and to adjacent cores.
PCC_MPIRUN names the launcher. The exit status is the program's.";

/// Runs a parallel program, with the launcher that suits it.
#[derive(Parser, Debug)]
#[command(name = "pcc run", after_help = MORE_HELP)]
pub struct Options {
    /// The number of ranks [default: one for each core, slot or Slurm task]
    #[arg(short = 'n', long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1 << 24))]
    ranks: Option<u32>,
    /// Share the ranks among these hosts, in proportion to their slots
    #[arg(long, value_name = "HOST[:SLOTS],...", value_delimiter = ',')]
    hosts: Vec<Host>,
    /// Put each rank, in order, on this host and core
    #[arg(long, value_name = "HOST[@CORE],...", value_delimiter = ',', conflicts_with = "hosts")]
    place: Vec<Seat>,
    /// Run this program as the host, on one more rank before the nodes
    #[arg(long, value_name = "PROGRAM", value_hint = ValueHint::ExecutablePath)]
    host_program: Option<String>,
    /// The kind of launcher [default: Slurm inside its allocations, else that of the program's MPI library]
    #[arg(long, value_name = "KIND")]
    launcher: Option<Kind>,
    /// Record a profile for `pcc profile` [default: pcc-profile.json]
    #[arg(long, value_name = "FILE", require_equals = true, num_args = 0..=1, default_missing_value = "1")]
    profile: Option<String>,
    /// When the ranks stand still for this long, name their source lines; end the job after as long again
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<f64>,
    /// Run this rank under gdb
    #[arg(long, value_name = "RANK")]
    gdb: Option<usize>,
    /// Give gdb this command, and no terminal; may be given several times
    #[arg(long, value_name = "COMMAND", requires = "gdb")]
    gdb_command: Vec<String>,
    /// Print the launcher's command instead of running it
    #[arg(long)]
    dry_run: bool,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM", value_hint = ValueHint::CommandWithArguments)]
    words: Vec<String>,
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|seconds| (1e-3..1e9).contains(seconds)).ok_or("expected a positive number")
}

/// What an executable shows of how it was built.
#[derive(Default)]
struct Traits {
    library: Option<Kind>,
    has_threads: bool,
    has_lines: bool,
}

impl Traits {
    /// A script shows nothing.
    fn of(path: &Path) -> Result<Self> {
        let bytes = files::read(path)?;
        let Ok(file) = object::File::parse(&*bytes) else { return Ok(Self::default()) };
        let has =
            |prefix: &str| file.dynamic_symbols().any(|it| it.name().is_ok_and(|it| it.starts_with(prefix)));
        // MPICH's handles are numbers, and Open MPI's are the addresses of its objects.
        let library = if has("ompi_mpi_") { Some(Kind::OpenMpi) } else { has("MPI_").then_some(Kind::Mpich) };
        let has_threads = has("GOMP_") || has("__kmpc_");
        Ok(Self { library, has_threads, has_lines: file.section_by_name(".debug_line").is_some() })
    }
}

pub fn run(words: &[String]) -> Result<()> {
    let options: Options = cli::parse_own(words)?;
    let program = find_program(&options.words[0])?;
    let traits = Traits::of(&program)?;
    let launcher = Launcher::choose(options.launcher, traits.library)?;
    let host_program = options.host_program.as_deref().map(find_program).transpose()?;
    let extra = usize::from(host_program.is_some());
    let wanted = options.ranks.map(|ranks| ranks as usize + extra);
    let seats = match options.place.len() {
        0 => placement::in_blocks(&options.hosts, wanted),
        count if wanted.is_none_or(|wanted| wanted == count) => options.place.clone(),
        count => bail!(Usage(format!("--place has {count} entries for {} ranks", wanted.unwrap_or(count)))),
    };
    let ranks = wanted.or((!seats.is_empty()).then_some(seats.len()));
    let ranks = ranks.unwrap_or_else(|| launcher.usual_ranks(traits.has_threads) + extra);
    ensure!(ranks > extra, Usage("a host needs at least one node".into()));

    let debugger = options.gdb.map(|rank| Debugger { rank, commands: &options.gdb_command });
    if let Some(Debugger { rank, commands }) = debugger {
        ensure!(rank < ranks, Usage(format!("--gdb: there is no rank {rank} among {ranks}")));
        let is_here = seats.get(rank).is_none_or(Seat::is_local) && launcher.kind != Kind::Slurm;
        ensure!(
            is_here || !commands.is_empty(),
            Usage("gdb has no terminal on another host: use --gdb-command".into())
        );
        tool::Tool::Gdb.path()?;
        if !traits.has_lines {
            error::warn("gdb will see no source lines, since the program was built without -g");
        }
    }
    let script = Script { program: &program, host_program: host_program.as_deref(), seats: &seats, debugger };
    let words = [script.words()?, options.words[1..].to_vec()].concat();
    let is_pinned = seats.iter().any(|seat| seat.core.is_some());
    let request = Request {
        ranks,
        seats: &seats,
        binds: !traits.has_threads && !is_pinned,
        settings: settings(&options),
    };
    let mut command = launcher.launch(&request, &words);
    if options.dry_run {
        return files::write_stdout(spell(&command)?.as_bytes());
    }
    if debugger.is_some_and(|it| it.commands.is_empty()) {
        // gdb reads this process's standard input, which the launcher must leave alone.
        let status = command.stdin(Stdio::null()).status().context("cannot start the launcher")?;
        std::process::exit(status.code().unwrap_or(1));
    }
    Err(command.exec()).context("cannot start the launcher")
}

/// An absolute path, from the working folder or else from `PATH`.
fn find_program(name: &str) -> Result<PathBuf> {
    let found = tool::search_path(&format!("./{name}")).filter(|_| !name.starts_with('/'));
    let path = found
        .or_else(|| tool::search_path(name))
        .with_context(|| format!("cannot find the program {name}"))?;
    let mode = std::os::unix::fs::MetadataExt::mode(&path.metadata()?);
    ensure!(mode & 0o111 != 0, "{name} is not executable; build it first, as in `pcc {name} -o PROGRAM`");
    Ok(path)
}

/// The variables that the options set for every rank.
fn settings(options: &Options) -> Vec<(&'static str, String)> {
    let all = [
        ("PCC_PROFILE", options.profile.clone()),
        ("PCC_TIMEOUT", options.timeout.map(|seconds| seconds.to_string())),
        ("PCC_HOST", options.host_program.as_ref().map(|_| "1".into())),
    ];
    all.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}

/// The command as a line for a shell.
fn spell(command: &Command) -> Result<String> {
    let mut line = String::new();
    for (name, value) in command.get_envs() {
        line += &format!(
            "{}={} ",
            name.display(),
            shlex::try_quote(&value.unwrap_or_default().to_string_lossy())?
        );
    }
    let words: Vec<_> = [command.get_program()]
        .into_iter()
        .chain(command.get_args())
        .map(|it| it.to_string_lossy())
        .collect();
    Ok(line + &shlex::try_join(words.iter().map(AsRef::as_ref))? + "\n")
}
