//! `compile_commands.json`: each source is read in its own folder, with the flags that its build gave it.

use crate::cli::flags::{self, Winner};
use crate::cli::{self, CommandLine, Input, InputKind, Word};
use crate::diagnostics::ErrorCode;
use crate::units::units_mut;
use crate::{error, files, sources};
use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use pcc_dialects::ir::{Program, SourceError, Table};
use serde::Deserialize;
use std::path::{Path, PathBuf};

#[derive(Deserialize)]
#[serde(expecting = "an object with `directory`, `file`, and `arguments` or `command`")]
struct Entry {
    directory: PathBuf,
    file: String,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

/// Sources that one run of the frontends can read.
#[derive(Clone)]
struct Batch {
    directory: PathBuf,
    flags: Vec<String>,
    sources: Vec<Input>,
}

/// Reads the sources that the command line names, or if it names none, all those of its databases.
pub fn read_all(line: &CommandLine) -> Result<Vec<Program>> {
    let mut entries = Table::default();
    for database in line.inputs().filter(|input| input.kind == InputKind::Database) {
        for entry in entries_of(&database.path)? {
            // A file that is built twice, as for a static and a shared library, counts once.
            entries.entry(identity(&entry.directory.join(&entry.file))).or_insert(entry);
        }
    }
    let mut named = line.inputs().filter(|input| input.language().is_some()).peekable();
    let singles: Vec<_> = if named.peek().is_none() {
        entries.values().map(|entry| entry.batch(line)).try_collect()?
    } else {
        let here = std::env::current_dir()?;
        let batch = |input: &Input| match entries.get(&identity(Path::new(&input.path))) {
            Some(entry) => entry.batch(line),
            None => {
                Ok(Batch { directory: here.clone(), flags: own_flags(line), sources: vec![input.clone()] })
            }
        };
        named.map(batch).try_collect()?
    };
    let mut batches: Table<_, Vec<Input>> = Table::default();
    for Batch { directory, flags, sources } in singles {
        batches.entry((directory, flags)).or_default().extend(sources);
    }
    let batches =
        batches.into_iter().map(|((directory, flags), sources)| Batch { directory, flags, sources });
    let mut programs = read_in_module_order(batches.collect())?;
    for unit in programs.iter_mut().flat_map(units_mut) {
        line.add_to(&mut unit.build.flags, unit.language, Winner::Added);
    }
    Ok(programs)
}

fn entries_of(path: &str) -> Result<Vec<Entry>> {
    let fault = |line, column, message| {
        let error = SourceError { path: path.into(), line: line as u32, column: column as u32, message };
        error::in_files_as(ErrorCode::InvalidDatabase, &[error])
    };
    let mut entries: Vec<Entry> = serde_json::from_slice(&files::read(path)?).map_err(|error| {
        let message = error.to_string();
        fault(error.line(), error.column(), message.split(" at line ").next().unwrap_or_default().into())
    })?;
    ensure!(!entries.is_empty(), fault(0, 0, "it lists no sources".into()));
    let folder = std::path::absolute(path)?.with_file_name("");
    for entry in &mut entries {
        entry.directory = identity(&folder.join(&entry.directory));
        entry.arguments = entry.arguments.take().or_else(|| shlex::split(entry.command.as_ref()?));
        let message = format!("the entry of {} has neither `arguments` nor a valid `command`", entry.file);
        ensure!(entry.arguments.is_some(), fault(0, 0, message));
    }
    Ok(entries)
}

fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

fn own_flags(line: &CommandLine) -> Vec<String> {
    line.flags().map(String::from).collect()
}

impl Entry {
    fn batch(&self, line: &CommandLine) -> Result<Batch> {
        let listed = Input::new(&self.file);
        ensure!(
            listed.language().is_some(),
            "the database lists {}, which is neither C nor Fortran: name the sources that pcc should read, and the \
             objects of the others",
            self.file
        );
        in_folder(&self.directory, || {
            let (_, command) = cli::split(self.arguments.as_deref().unwrap_or_default(), |_| false)?;
            // `__FILE__` is the path as the command spells it.
            let is_same = |it: &&Input| identity(Path::new(&it.path)) == identity(Path::new(&self.file));
            let source = command.inputs().find(is_same).unwrap_or(&listed).clone();
            // Flags that name the object's depfile differ for each source, and would split the batches.
            let recorded = command.flags().filter(|flag| !flags::matches(flag, "-M*"));
            let macros = line.flags().filter(|flag| flags::matches(flag, "-D* -U*"));
            let flags = recorded.chain(macros).map(String::from).collect();
            Ok(Batch { directory: self.directory.clone(), flags, sources: vec![source] })
        })
    }
}

/// A database does not say which Fortran modules a source needs. So a batch that lacks one waits for the next
/// round, and batches that wait for each other are taken apart.
fn read_in_module_order(mut waiting: Vec<Batch>) -> Result<Vec<Program>> {
    let (modules, mut programs) = (files::scratch_folder()?, Vec::new());
    while !waiting.is_empty() {
        let (before, mut failure) = (waiting.len(), None);
        for batch in std::mem::take(&mut waiting) {
            match in_folder(&batch.directory, || batch.read(&modules))? {
                Ok(read) => programs.extend(read),
                Err(missing) => {
                    failure.get_or_insert(missing);
                    waiting.push(batch);
                }
            }
        }
        if let Some(failure) = failure.filter(|_| waiting.len() == before) {
            ensure!(waiting.iter().any(|batch| batch.sources.len() > 1), failure);
            waiting = waiting.iter().flat_map(Batch::singles).collect();
        }
    }
    Ok(programs)
}

impl Batch {
    /// The inner error is that of a missing module.
    fn read(&self, modules: &Path) -> Result<Result<Vec<Program>>> {
        let line = CommandLine { words: self.flags.iter().cloned().map(Word::Flag).collect() };
        match sources::read(&self.sources.iter().collect_vec(), &line, Some(modules))? {
            Ok(programs) => Ok(Ok(programs)),
            Err(errors) if errors.iter().all(pcc_frontend_fortran::lacks_module) => {
                Ok(Err(error::in_files(&errors)))
            }
            Err(errors) => Err(error::in_files(&errors)),
        }
    }

    fn singles(&self) -> impl Iterator<Item = Self> {
        self.sources.iter().map(|source| Self { sources: vec![source.clone()], ..self.clone() })
    }
}

/// The frontends find files from the working folder, which is the whole process's: nothing else runs meanwhile.
fn in_folder<T>(folder: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let home = std::env::current_dir()?;
    let failure = || format!("cannot enter {}, which the database names", folder.display());
    std::env::set_current_dir(folder).with_context(failure)?;
    let outcome = work();
    std::env::set_current_dir(home)?;
    outcome
}
