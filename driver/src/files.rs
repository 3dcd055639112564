//! Scratch folders, and outputs that appear whole or not at all.

use crate::error::Usage;
use crate::progress;
use anyhow::{Context, Result, ensure};
use pcc_dialects::ir::Table;
use std::fs::{self, Permissions};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// The one folder that holds all temporary files, so that a crash handler can remove them.
static SCRATCH: OnceLock<std::io::Result<PathBuf>> = OnceLock::new();

/// A new, empty folder that lasts until pcc ends.
pub fn scratch_folder() -> Result<PathBuf> {
    let root = SCRATCH.get_or_init(|| tempfile::TempDir::with_prefix("pcc-")?.keep().canonicalize());
    let root = root.as_ref().ok().context("cannot make a temporary folder; is TMPDIR writable?")?;
    Ok(tempfile::TempDir::with_prefix_in("", root)?.keep())
}

pub fn remove_scratch() {
    if let Some(Ok(root)) = SCRATCH.get() {
        // After an interrupt, other threads and compilers may still be adding files.
        _ = (0..10).find(|_| fs::remove_dir_all(root).is_ok());
    }
}

pub fn read(path: impl AsRef<Path>) -> Result<Vec<u8>> {
    let path = path.as_ref();
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Writes a temporary file, and the folders on the way to it.
pub fn write_scratch(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, bytes));
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// A reader that has seen enough, such as `head`, is not an error.
pub fn write_stdout(bytes: &[u8]) -> Result<()> {
    let mut stdout = std::io::stdout();
    match progress::aside(|| stdout.write_all(bytes).and_then(|()| stdout.flush())) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("cannot write to standard output"),
    }
}

/// Writes the files that the user asked for, and never over an input.
#[derive(Default)]
pub struct Outputs {
    /// The inputs by device and inode, which sees through links and different spellings.
    inputs: Table<(u64, u64), PathBuf>,
}

impl Outputs {
    pub fn protect(&mut self, input: impl AsRef<Path>) {
        if let Some(identity) = identity(input.as_ref()) {
            self.inputs.entry(identity).or_insert_with(|| input.as_ref().into());
        }
    }

    /// The files that have been read.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.inputs.values().map(PathBuf::as_path)
    }

    pub fn check(&self, path: &Path) -> Result<()> {
        let is_input = identity(path).is_some_and(|it| self.inputs.contains_key(&it));
        ensure!(!is_input, Usage(format!("{} is an input; pcc will not overwrite it", path.display())));
        Ok(())
    }

    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.write_with_mode(path, bytes, 0o666)
    }

    pub fn write_executable(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.write_with_mode(path, bytes, 0o777)
    }

    fn write_with_mode(&self, path: &Path, bytes: &[u8], mode: u32) -> Result<()> {
        if path == Path::new("-") {
            return write_stdout(bytes);
        }
        self.check(path)?;
        replace(path, bytes, mode).with_context(|| format!("cannot write {}", path.display()))
    }
}

fn identity(path: &Path) -> Option<(u64, u64)> {
    fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|it| (it.dev(), it.ino()))
}

fn replace(path: &Path, bytes: &[u8], mode: u32) -> std::io::Result<()> {
    // A device, a pipe or a link such as /dev/stdout is written through, and not replaced.
    if path.symlink_metadata().is_ok_and(|it| !it.is_file()) {
        return fs::write(path, bytes);
    }
    let folder = std::path::absolute(path)?.parent().map(Path::to_owned).unwrap_or_default();
    folder.metadata()?;
    let mut file = tempfile::Builder::new().permissions(Permissions::from_mode(mode)).tempfile_in(folder)?;
    file.write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}
