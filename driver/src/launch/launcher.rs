//! The launchers, and how each is told where the ranks go.

use super::placement::Seat;
use crate::tool::{self, Tool};
use anyhow::{Result, bail};
use clap::ValueEnum;
use itertools::Itertools;
use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Kind {
    OpenMpi,
    /// Also the libraries that derive from it.
    Mpich,
    Slurm,
    /// Any other `mpirun`, which is only told the number of ranks.
    #[value(skip)]
    Other,
}

pub struct Launcher {
    pub kind: Kind,
    path: PathBuf,
}

pub struct Request<'a> {
    pub ranks: usize,
    /// One for each rank, or none to leave the choice to the launcher.
    pub seats: &'a [Seat],
    /// Whether to bind each rank to a core, if there are enough.
    pub binds: bool,
    pub settings: Vec<(&'static str, String)>,
}

/// Defaults that keep the ranks of one machine on shared memory and loopback. The user's own settings win.
const LOCAL_OPEN_MPI: &[(&str, &str)] = &[
    ("OMPI_ALLOW_RUN_AS_ROOT", "1"),
    ("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"),
    ("OMPI_MCA_pml", "ob1"),
    ("OMPI_MCA_btl", "self,vader"),
    ("OMPI_MCA_oob_tcp_if_include", "lo"),
];
const LOCAL_MPICH: &[(&str, &str)] = &[("HYDRA_IFACE", "lo"), ("UCX_TLS", "self,sm")];

/// Where a batch system has given the job its hosts, which `mpirun` then finds by itself.
const ALLOCATIONS: [&str; 4] = ["SLURM_JOB_ID", "PBS_NODEFILE", "LSB_HOSTS", "PE_HOSTFILE"];

impl Launcher {
    /// The `mpirun` that goes with the compilers.
    pub fn find() -> Result<Self> {
        Self::at(Tool::MpiRun.path()?)
    }

    fn at(path: PathBuf) -> Result<Self> {
        let version = Command::new(&path).arg("--version").stdin(Stdio::null()).output()?.stdout;
        let names = [
            ("Open MPI", Kind::OpenMpi),
            ("OpenRTE", Kind::OpenMpi),
            ("HYDRA", Kind::Mpich),
            ("slurm", Kind::Slurm),
        ];
        let known = names.into_iter().find(|(name, _)| String::from_utf8_lossy(&version).contains(name));
        Ok(Self { kind: known.map_or(Kind::Other, |(_, kind)| kind), path })
    }

    /// `library` is the kind of MPI that the program is linked with. Under another kind's launcher, each rank
    /// would take itself for the whole job.
    pub fn choose(wanted: Option<Kind>, library: Option<Kind>) -> Result<Self> {
        let is_named = Tool::MpiRun.chosen().is_some();
        let is_in_slurm = || env::var_os("SLURM_JOB_ID").is_some() && Tool::Srun.path().is_ok();
        if wanted == Some(Kind::Slurm) || (wanted.is_none() && !is_named && is_in_slurm()) {
            return Ok(Self { kind: Kind::Slurm, path: Tool::Srun.path()? });
        }
        let Some(kind) = wanted.or(library) else { return Self::find() };
        let suits =
            |it: &Self| it.kind == kind || (wanted.is_none() && matches!(it.kind, Kind::Other | Kind::Slurm));
        let (name, suffix) = if kind == Kind::OpenMpi { ("Open MPI", "openmpi") } else { ("MPICH", "mpich") };
        let twin = || Self::at(tool::search_path(&format!("mpirun.{suffix}")).filter(|_| !is_named)?).ok();
        match Self::find().ok().filter(suits).or_else(twin) {
            Some(launcher) => Ok(launcher),
            None => bail!("the program needs the launcher of {name}; set PCC_MPIRUN to it"),
        }
    }

    /// A program with threads uses the cores through those.
    pub fn usual_ranks(&self, has_threads: bool) -> usize {
        let tasks = env::var("SLURM_NTASKS").ok().and_then(|tasks| tasks.parse().ok());
        tasks.unwrap_or_else(|| if has_threads { 1 } else { cores() })
    }

    /// Starts unbound ranks on this machine, whatever its number of cores.
    pub fn command(&self, executable: &Path, ranks: u32) -> Command {
        let request = Request { ranks: ranks as usize, seats: &[], binds: false, settings: Vec::new() };
        self.launch_where(&request, &[executable.display().to_string()], true)
    }

    pub fn launch(&self, request: &Request, words: &[String]) -> Command {
        let is_allocated =
            request.seats.is_empty() && ALLOCATIONS.iter().any(|name| env::var_os(name).is_some());
        self.launch_where(request, words, !is_allocated && request.seats.iter().all(Seat::is_local))
    }

    fn launch_where(&self, request: &Request, words: &[String], is_local: bool) -> Command {
        let mut command = Command::new(&self.path);
        command.envs(request.settings.iter().cloned());
        let defaults = match self.kind {
            Kind::OpenMpi if is_local => LOCAL_OPEN_MPI,
            Kind::Mpich if is_local => LOCAL_MPICH,
            _ => &[],
        };
        command.envs(defaults.iter().copied().filter(|(name, _)| env::var_os(name).is_none()));
        let binds = request.binds && (!is_local || request.ranks <= cores());
        let blocks = request.seats.iter().map(|seat| &seat.host).dedup_with_count().collect_vec();
        match self.kind {
            Kind::OpenMpi => {
                return open_mpi(command, request, if is_local { &[] } else { &blocks }, binds, words);
            }
            Kind::Mpich if is_local => command.args(["-launcher", "fork", "-hosts", "127.0.0.1"]),
            Kind::Mpich | Kind::Other if !blocks.is_empty() && !is_local => command
                .arg("-hosts")
                .arg(blocks.iter().map(|(count, host)| format!("{host}:{count}")).join(",")),
            Kind::Slurm if blocks.is_empty() => {
                command.args(["--kill-on-bad-exit", "--distribution=block:block"])
            }
            Kind::Slurm => {
                let hosts = request.seats.iter().map(|seat| &seat.host).join(",");
                command.args([
                    "--kill-on-bad-exit",
                    "--distribution=arbitrary",
                    &format!("--nodelist={hosts}"),
                ])
            }
            Kind::Mpich | Kind::Other => &mut command,
        };
        command
            .args((self.kind == Kind::Mpich && binds).then_some(["-bind-to", "core"]).into_iter().flatten());
        command.args(["-n", &request.ranks.to_string()]).args(words);
        command
    }
}

/// Open MPI keeps the order of hosts only between separate parts of the command, and passes on only the
/// variables that each part names.
fn open_mpi(
    mut command: Command,
    request: &Request,
    blocks: &[(usize, &String)],
    binds: bool,
    words: &[String],
) -> Command {
    let inherited = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    let inherited =
        inherited.filter(|name| ["PCC_", "OMP_", "GFORTRAN_"].iter().any(|it| name.starts_with(it)));
    let names = inherited.chain(request.settings.iter().map(|(name, _)| name.to_string())).sorted().dedup();
    let passed = names.flat_map(|name| ["-x".into(), name]).collect_vec();
    // Left alone it would deal consecutive ranks out to different sockets.
    command.args([
        "--oversubscribe",
        "--map-by",
        "slot",
        "--bind-to",
        if binds { "core:overload-allowed,if-supported" } else { "none" },
    ]);
    if blocks.is_empty() {
        command.args(["-n", &request.ranks.to_string()]).args(&passed).args(words);
    }
    for (position, (count, host)) in blocks.iter().enumerate() {
        command.args((position > 0).then_some(":"));
        command
            .args(["-n", &count.to_string(), "--host", &format!("{host}:{count}")])
            .args(&passed)
            .args(words);
    }
    command
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
