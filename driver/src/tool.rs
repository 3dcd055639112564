//! The programs that pcc runs: where they are, and what to install if they are not there.

use crate::error::{self, Rendered};
use anyhow::{Context, Result, bail, ensure};
use pcc_dialects::ir::Language;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Cc,
    Fc,
    MpiCc,
    MpiFc,
    MpiRun,
    Srun,
    SmpiCc,
    SmpiRun,
    Gdb,
    Objcopy,
    Ar,
}

impl Tool {
    pub fn compiler(language: Language) -> Self {
        if language.is_fortran() { Self::Fc } else { Self::Cc }
    }

    /// The variable that names the tool, its usual name, and the Debian package that has it.
    fn description(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Cc => ("PCC_CC", "cc", "gcc"),
            Self::Fc => ("PCC_FC", "gfortran", "gfortran"),
            Self::MpiCc => ("PCC_MPICC", "mpicc", "libopenmpi-dev"),
            Self::MpiFc => ("PCC_MPIFC", "mpif90", "libopenmpi-dev"),
            Self::MpiRun => ("PCC_MPIRUN", "mpirun", "openmpi-bin"),
            Self::Srun => ("PCC_SRUN", "srun", "slurm-client"),
            Self::SmpiCc => ("PCC_SMPICC", "smpicc", "libsimgrid-dev"),
            Self::SmpiRun => ("PCC_SMPIRUN", "smpirun", "libsimgrid-dev"),
            Self::Gdb => ("PCC_GDB", "gdb", "gdb"),
            Self::Objcopy => ("PCC_OBJCOPY", "objcopy", "binutils"),
            Self::Ar => ("PCC_AR", "ar", "binutils"),
        }
    }

    /// The program that the user has chosen for this tool.
    pub fn chosen(self) -> Option<String> {
        std::env::var(self.description().0).ok().filter(|name| !name.is_empty())
    }

    /// The tools of one MPI library go together: choosing `mpicc.mpich` implies `mpif90.mpich`.
    fn implied(self) -> Option<String> {
        const MPI: [Tool; 3] = [Tool::MpiCc, Tool::MpiFc, Tool::MpiRun];
        MPI.iter().filter(|_| MPI.contains(&self)).find_map(|other| {
            let chosen = other.chosen()?;
            let (before, after) = chosen.rsplit_once(other.description().1)?;
            (!after.contains('/')).then(|| format!("{before}{}{after}", self.description().1))
        })
    }

    /// The program's absolute path. Links are not followed, since wrappers go by their own name.
    pub fn path(self) -> Result<PathBuf> {
        let (variable, usual, package) = self.description();
        let name = self.chosen().or_else(|| self.implied()).unwrap_or_else(|| usual.into());
        let Some(path) = search_path(&name) else {
            bail!("cannot find `{name}`: install it (on Debian, `apt install {package}`), or set {variable}");
        };
        let is_pcc = path.canonicalize().ok() == std::env::current_exe().ok();
        ensure!(!is_pcc, "`{name}` is pcc itself: set {variable} to the program that pcc should run");
        Ok(path)
    }

    pub fn command(self) -> Result<Command> {
        Ok(Command::new(self.path()?))
    }

    /// What the tool prints on standard output when it is given one flag.
    pub fn ask(self, flag: &str) -> Result<String> {
        let output = self.command()?.arg(flag).stdin(Stdio::null()).output()?;
        Ok(String::from_utf8_lossy(&output.stdout).trim().into())
    }
}

pub fn search_path(name: &str) -> Option<PathBuf> {
    let folders = if name.contains('/') { ".".into() } else { std::env::var_os("PATH")? };
    let found =
        std::env::split_paths(&folders).map(|folder| folder.join(name)).find(|path| path.is_file())?;
    std::path::absolute(found).ok()
}

/// How a command ended, and all that it printed.
pub struct Finished {
    pub succeeded: bool,
    pub messages: String,
}

impl Finished {
    /// Shows the messages of a command that succeeded, and makes an error of those of one that failed.
    pub fn show(self) -> Result<()> {
        ensure!(self.succeeded, Rendered(self.messages));
        error::write_stderr(&self.messages);
        Ok(())
    }
}

/// Runs a command to its end. Its messages are held back, so that those of parallel commands do not mix.
pub fn run(command: &mut Command) -> Result<Finished> {
    let name = Path::new(command.get_program()).file_name().unwrap_or_default().display().to_string();
    let output = command.stdin(Stdio::null()).output().with_context(|| format!("cannot run `{name}`"))?;
    let mut messages = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    if !output.status.success() {
        messages += &format!("pcc: error: `{name}` failed ({})\n", output.status);
    }
    Ok(Finished { succeeded: output.status.success(), messages })
}
