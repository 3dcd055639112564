//! Runs a program in a scratch copy of the working folder, and records all that it does.

use crate::error::Usage;
use crate::{crash, files, progress};
use anyhow::{Context, Result, bail, ensure};
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{IsTerminal, Read};
use std::os::unix::process::ExitStatusExt;
use std::path::{Component, Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

/// Files larger than this are copied only if they are named.
const LARGEST_UNNAMED_INPUT: u64 = 64 << 20;

#[derive(Debug, Default)]
pub struct Outcome {
    /// As a shell gives it: 128 more than the number of a fatal signal.
    pub status: i32,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub files: BTreeMap<PathBuf, Vec<u8>>,
    pub seconds: f64,
}

// What a program is given, besides standard input.
#[derive(clap::Args, Debug)]
pub struct RunInput {
    /// Another file or folder, below the working folder, that the program reads
    #[arg(long, value_name = "PATH")]
    data: Vec<PathBuf>,
    /// The program's arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<String>,
}

pub struct Runner<'a> {
    arguments: &'a [String],
    /// Files and folders, relative to the working folder.
    inputs: Vec<PathBuf>,
    /// Holds the standard streams, and the folder `run` that each run works in.
    scratch: PathBuf,
    timeout: Duration,
}

impl<'a> Runner<'a> {
    /// The inputs are the working folder's own files, what the arguments name, and `data`. Its other folders
    /// are there but empty.
    pub fn new(RunInput { data, arguments }: &'a RunInput, timeout: Duration) -> Result<Self> {
        let is_below = |path: &Path| {
            path.exists()
                && path.components().all(|it| matches!(it, Component::Normal(_) | Component::CurDir))
        };
        if let Some(path) = data.iter().find(|path| !is_below(path)) {
            bail!(Usage(format!("--data: there is no {} below the working folder", path.display())));
        }
        let mut inputs = Vec::new();
        for entry in fs::read_dir(".")? {
            let path = entry?.path();
            if path
                .metadata()
                .is_ok_and(|it| it.is_dir() || (it.is_file() && it.len() <= LARGEST_UNNAMED_INPUT))
            {
                inputs.push(path);
            }
        }
        for named in arguments.iter().map(Path::new).chain(data.iter().map(PathBuf::as_path)) {
            if is_below(named) {
                list_files(named, &mut inputs)?;
            }
        }

        let mut stdin = Vec::new();
        if !std::io::stdin().is_terminal() {
            std::io::stdin().read_to_end(&mut stdin).context("cannot read standard input")?;
        }
        let scratch = files::scratch_folder()?;
        files::write_scratch(&scratch.join("stdin"), &stdin)?;
        Ok(Self { arguments, inputs, scratch, timeout })
    }

    pub fn run(&self, name: &str, mut command: Command) -> Result<Outcome> {
        progress::step(name);
        let [folder, stdin, stdout, stderr] =
            ["run", "stdin", "stdout", "stderr"].map(|it| self.scratch.join(it));
        fs::create_dir(&folder)?;
        for input in &self.inputs {
            match input.is_dir() {
                true => fs::create_dir_all(folder.join(input))?,
                false => files::write_scratch(&folder.join(input), &files::read(input)?)?,
            }
        }
        command.args(self.arguments).current_dir(&folder);
        command.stdin(File::open(stdin)?).stdout(File::create(&stdout)?).stderr(File::create(&stderr)?);

        let start = Instant::now();
        let status = wait_or_end(&mut command.spawn().context("cannot start the program")?, self.timeout)?;
        let seconds = start.elapsed().as_secs_f64();
        let status = status.and_then(|status| status.code().or(status.signal().map(|signal| 128 + signal)));
        ensure!(
            status.is_some(),
            "{name}: no end after {} s; --timeout sets the limit",
            self.timeout.as_secs()
        );

        let mut written = Vec::new();
        list_files(&folder, &mut written)?;
        let entry = |path: &PathBuf| Ok((path.strip_prefix(&folder)?.to_owned(), files::read(path)?));
        let files = written.iter().map(entry).collect::<Result<_>>()?;
        fs::remove_dir_all(&folder)?;
        let (stdout, stderr) = (files::read(stdout)?, files::read(stderr)?);
        Ok(Outcome { status: status.unwrap_or_default(), stdout, stderr, files, seconds })
    }
}

/// Adds the regular files at or below the path.
fn list_files(path: &Path, found: &mut Vec<PathBuf>) -> Result<()> {
    if path.is_file() {
        found.push(path.to_owned());
    } else if path.is_dir() {
        for entry in fs::read_dir(path)? {
            let inner = entry?.path();
            // A link to a folder may lead in a circle.
            if !(inner.is_symlink() && inner.is_dir()) {
                list_files(&inner, found)?;
            }
        }
    }
    Ok(())
}

/// `None` if the child outlasts the timeout, and had to be ended.
fn wait_or_end(child: &mut Child, timeout: Duration) -> Result<Option<ExitStatus>> {
    let status = wait(child, timeout)?;
    if status.is_none() {
        crash::terminate(child);
        if wait(child, Duration::from_secs(10))?.is_none() {
            child.kill()?;
            child.wait()?;
        }
    }
    Ok(status)
}

fn wait(child: &mut Child, timeout: Duration) -> Result<Option<ExitStatus>> {
    let start = Instant::now();
    loop {
        let status = child.try_wait()?;
        if status.is_some() || start.elapsed() > timeout {
            return Ok(status);
        }
        // Naps grow with the run, and so blur its time by one percent at most.
        std::thread::sleep(
            (start.elapsed() / 100).clamp(Duration::from_micros(200), Duration::from_millis(100)),
        );
    }
}
