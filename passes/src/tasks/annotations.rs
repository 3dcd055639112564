//! Reads what a user can edit in `acpt` lines: times, rank counts and merges.
//!
//! Edges, kinds and DATA lines are for people only. pcc finds those again, so no edit of them changes a result.

use itertools::Itertools;
use pcc_dialects::ir::*;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, Default)]
pub struct Annotation {
    /// Nanoseconds, and the estimated operations that they stand for.
    pub time: Option<u64>,
    pub operations: Option<u64>,
    pub most_ranks: Option<u32>,
    pub joins: Option<Joining>,
}

/// By the place of a statement, and whether it is for the merged task that starts there.
#[derive(Default)]
pub struct Annotations(FxHashMap<(Location, bool), Annotation>);

enum Line {
    Task { time: Option<u64>, most_ranks: Option<u32> },
    Info { operations: Option<u64>, is_apart: bool },
    BlockStart { merges: bool },
    BlockEnd,
    Other,
}

impl Annotations {
    pub fn read(program: &Program) -> Result<Self, SourceError> {
        let mut this = Self::default();
        for file in program.files.values().filter(|file| lines(file).next().is_some()) {
            this.read_file(program, file)?;
        }
        Ok(this)
    }

    pub fn get(&self, at: Location, is_merged: bool) -> Annotation {
        self.0.get(&(at, is_merged)).copied().unwrap_or_default()
    }

    fn read_file(&mut self, program: &Program, file: &SourceFile) -> Result<(), SourceError> {
        let fault = |line: &DirectiveLine, message: String| SourceError {
            path: file.path.clone(),
            line: line.line,
            column: line.column,
            message,
        };
        let stmts = statements(program, file.id);
        let next = |line: &DirectiveLine| {
            let next = stmts.get(stmts.partition_point(|(span, _)| span.start < line.end));
            next.map(|(_, at)| *at).ok_or_else(|| fault(line, "no statement follows this `acpt` line".into()))
        };
        let mut open: Vec<(&DirectiveLine, bool)> = vec![];
        for line in lines(file) {
            match parse(&line.text).map_err(|message| fault(line, message))? {
                Line::Task { time, most_ranks } => {
                    let annotation = self.0.entry((next(line)?, false)).or_default();
                    (annotation.time, annotation.most_ranks) = (time, most_ranks);
                }
                Line::Info { operations, is_apart } => {
                    let annotation = self.0.entry((next(line)?, false)).or_default();
                    (annotation.operations, annotation.joins) = (operations, is_apart.then_some(Joining::Never));
                }
                Line::BlockStart { merges } => {
                    // The lines before a merge are about the merged task.
                    if merges && let Some(merged) = self.0.remove(&(next(line)?, false)) {
                        self.0.insert((next(line)?, true), merged);
                    }
                    open.push((line, merges));
                }
                Line::BlockEnd => match open.pop() {
                    None => return Err(fault(line, "`Block End` has no `Block Start`".into())),
                    Some((start, true)) => self.join(&stmts, start.end..line.start),
                    Some(_) => {}
                },
                Line::Other => {}
            }
        }
        open.pop().map_or(Ok(()), |(line, _)| Err(fault(line, "`Block Start` has no `Block End`".into())))
    }

    /// Joins each of the outermost statements in a range of bytes to the one before.
    fn join(&mut self, stmts: &[(Span, Location)], range: std::ops::Range<u32>) {
        let mut end = None;
        for (span, at) in stmts.iter().filter(|(span, _)| range.contains(&span.start)) {
            if end.is_some_and(|end| end <= span.start) {
                self.0.entry((*at, false)).or_default().joins = Some(Joining::Always);
            }
            end = end.max(Some(span.end));
        }
    }
}

pub fn lines(file: &SourceFile) -> impl Iterator<Item = &DirectiveLine> {
    file.directives.lines.iter().filter(|line| line.family == "acpt")
}

/// The statements that are written in a file, in order.
fn statements(program: &Program, file: FileId) -> Vec<(Span, Location)> {
    let mut found = vec![];
    for proc in program.procs.values() {
        proc.body.walk(&mut |stmt| {
            let span = stmt.span().filter(|span| span.file == file && !matches!(stmt.kind, StmtKind::Label(_)));
            found.extend(span.map(|span| (span, stmt.location)));
        });
    }
    found.sort_by_key(|(span, _)| span.start);
    found
}

fn parse(text: &str) -> Result<Line, String> {
    let text = text.replace("JOB()", "?").to_ascii_lowercase();
    let (keyword, rest) = text.split_once('(').unwrap_or((&text, ""));
    let words = rest.split(')').next().unwrap_or_default().split_whitespace().collect_vec();
    let number = |word: &str, what: &str| {
        word.parse::<u64>().map_err(|_| format!("expected {what} in this `acpt` line, and found `{word}`"))
    };
    Ok(match (&keyword.split_whitespace().collect_vec()[..], &words[..]) {
        (["task"], [_, time, _, .., ranks]) => Line::Task {
            time: (*time != "?").then(|| number(time, "a time in nanoseconds")).transpose()?,
            most_ranks: Some(number(ranks, "a number of ranks")?.min(1 << 20) as u32).filter(|it| *it > 0),
        },
        (["task"], _) => return Err("expected `TASK (number time kind ranks)`".into()),
        (["info"], _) => {
            let operations = words.iter().find_map(|word| word.strip_prefix("operations="));
            let operations = operations.map(|it| number(it, "a number of operations")).transpose()?;
            Line::Info { operations, is_apart: words.contains(&"apart") }
        }
        (["data" | "reduct"], _) => Line::Other,
        (["+", "block", "start"], _) => Line::BlockStart { merges: false },
        (["+", "block", "start", "merge"], _) => Line::BlockStart { merges: true },
        (["+", "block", "end"], _) => Line::BlockEnd,
        _ => return Err("expected TASK, DATA, INFO, REDUCT, `+ Block Start` or `+ Block End` after `acpt`".into()),
    })
}
