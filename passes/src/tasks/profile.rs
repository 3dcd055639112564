//! The times that a run of an instrumented program has measured.
//!
//! ```text
//! pcc-task-profile 1 5f0c9a7e12d4b683        the format's version, and a hash of the sources
//! 1 412000000 756000054 plant.c:120:5        calls, nanoseconds, estimated operations, task
//! 1 803000000 1176000084 plant.c:121:5+2     the same for two merged statements
//! ```

use pcc_dialects::ir::*;
use rustc_hash::FxHashMap;
use std::hash::Hasher;

const MAGIC: &str = "pcc-task-profile 1";

/// The averages of one task's calls.
#[derive(Clone, Copy)]
pub struct Measured {
    pub time: u64,
    pub operations: u64,
}

#[derive(Default)]
pub struct Profile(FxHashMap<String, Measured>);

impl Profile {
    /// Fails for a profile of other sources than the program's.
    pub fn read(path: &str, program: &Program) -> Result<Self, SourceError> {
        let fault = |line: u32, message: String| SourceError {
            path: path.into(),
            line,
            column: line.min(1),
            message,
        };
        let text = std::fs::read_to_string(path)
            .map_err(|error| fault(0, format!("cannot read the profile: {error}")))?;
        let mut lines = (1..).zip(text.lines());
        let remedy = "build with --profile-generate, and run that program";
        match lines.next().map(|(_, first)| first).filter(|first| first.starts_with(MAGIC)) {
            None => return Err(fault(1, format!("this is not a profile of tasks; {remedy}"))),
            Some(first) if first != heading(program) => {
                return Err(fault(
                    1,
                    format!("the profile is stale, because the sources have changed; {remedy} again"),
                ));
            }
            Some(_) => {}
        }
        let entry = |line: &str| {
            let mut words = line.splitn(4, ' ');
            let [calls, time, operations] =
                [(); 3].map(|()| words.next().and_then(|it| it.parse::<u128>().ok()));
            let mean = |total: Option<u128>| u64::try_from(total?.checked_div(calls?)?).ok();
            Some((words.next()?.to_owned(), Measured { time: mean(time)?, operations: mean(operations)? }))
        };
        let expected = "expected a task's calls, nanoseconds, operations and place";
        let entries = lines.map(|(number, line)| entry(line).ok_or_else(|| fault(number, expected.into())));
        entries.collect::<Result<_, _>>().map(Self)
    }

    pub fn get(&self, task: &MacroTask, at: Location) -> Option<Measured> {
        self.0.get(&key(task, at)).copied()
    }
}

/// The first line of a profile of this program.
pub fn heading(program: &Program) -> String {
    let mut hasher = rustc_hash::FxHasher::default();
    program.files.values().for_each(|file| hasher.write(&file.bytes));
    format!("{MAGIC} {:016x}", hasher.finish())
}

/// How a profile names a task. The folder is left out, so that the sources can move.
pub fn key(task: &MacroTask, at: Location) -> String {
    let place = format!("{}:{}:{}", at.file.0.rsplit('/').next().unwrap_or_default(), at.line, at.column);
    if task.facts.kind == TaskKind::Merged { format!("{place}+{}", task.body.stmts.len()) } else { place }
}
