//! Starts ranks on this machine, whatever its number of cores.

use crate::tool::Tool;
use anyhow::Result;
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Launcher {
    path: PathBuf,
    flags: &'static [&'static str],
    /// Defaults that keep the ranks on shared memory and loopback. The user's own settings win.
    environment: &'static [(&'static str, &'static str)],
}

const OPEN_MPI: &[(&str, &str)] = &[
    ("OMPI_ALLOW_RUN_AS_ROOT", "1"),
    ("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"),
    ("OMPI_MCA_pml", "ob1"),
    ("OMPI_MCA_btl", "self,vader"),
    ("OMPI_MCA_oob_tcp_if_include", "lo"),
];

const MPICH: &[(&str, &str)] = &[("HYDRA_IFACE", "lo"), ("UCX_TLS", "self,sm")];

impl Launcher {
    pub fn find() -> Result<Self> {
        let version = Tool::MpiRun.ask("--version")?;
        let (flags, environment): (&[_], _) = if version.contains("Open MPI") || version.contains("OpenRTE") {
            (&["--oversubscribe", "--bind-to", "none"], OPEN_MPI)
        } else if version.contains("HYDRA") {
            (&["-launcher", "fork", "-hosts", "127.0.0.1"], MPICH)
        } else {
            (&[], &[][..])
        };
        Ok(Self { path: Tool::MpiRun.path()?, flags, environment })
    }

    pub fn command(&self, executable: &Path, ranks: u32) -> Command {
        let mut command = Command::new(&self.path);
        command.envs(self.environment.iter().copied().filter(|(name, _)| std::env::var_os(name).is_none()));
        command.args(self.flags).args(["-n", &ranks.to_string()]).arg(executable);
        command
    }
}
