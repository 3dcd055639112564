//! The `#include` lines of a unit, and what must become of them when a header is printed in place of one.

use crate::text::{Source, words};
use bstr::ByteSlice;
use pcc_dialects::ir::{FileId, SourceFile};
use rustc_hash::FxHashSet;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};

/// A line that includes one of the user's files.
pub struct Include<'a> {
    pub line: Range<usize>,
    pub target: &'a Source<'a>,
    /// Whether the target was found because it is in the folder of the file that includes it.
    pub is_beside: bool,
}

/// The preprocessor lines of a file whose first words are these.
fn directives<'a>(source: &'a Source, wanted: &'a [&str]) -> impl Iterator<Item = Range<usize>> {
    source.lines_in(0..source.mask.len()).filter(move |line| {
        let directive = source.mask[line.clone()].trim_ascii_start().strip_prefix(b"#");
        let first_words = |text| words(text).map(|(_, word)| word).take(wanted.len());
        directive.is_some_and(|text| first_words(text).eq(wanted.iter().map(|word| word.as_bytes())))
    })
}

pub fn pragma_once(source: &Source) -> Option<Range<usize>> {
    directives(source, &["pragma", "once"]).next()
}

/// The lines of `source` that include one of `headers`.
pub fn includes<'a>(source: &Source, headers: &[&'a Source<'a>]) -> Vec<Include<'a>> {
    directives(source, &["include"]).filter_map(|line| resolve(source, line, headers)).collect()
}

/// The same for Fortran, with its own INCLUDE lines. Each is cut down to its text.
pub fn fortran_includes<'a>(source: &Source, headers: &[&'a Source<'a>]) -> Vec<Include<'a>> {
    let text_of = |line: Range<usize>| {
        let whole = &source.mask[line.clone()];
        let (at, word) = words(whole).next().filter(|(_, word)| word.eq_ignore_ascii_case(b"include"))?;
        let is_quoted = matches!(
            source.bytes()[line.start + at + word.len()..].trim_ascii_start(),
            [b'"' | b'\'' | b'<', ..]
        );
        is_quoted.then(|| {
            line.end - whole.trim_ascii_start().len()
                ..line.start + source.bytes()[line].trim_ascii_end().len()
        })
    };
    let lines = source.lines_in(0..source.mask.len()).filter_map(text_of);
    lines.filter_map(|line| resolve(source, line, headers)).collect()
}

fn resolve<'a>(source: &Source, line: Range<usize>, headers: &[&'a Source<'a>]) -> Option<Include<'a>> {
    let name = source.bytes()[line.clone()].split(|byte| b"\"'<>".contains(byte)).nth(1)?.to_path().ok()?;
    let beside = normal(&folder(source.file).join(name));
    let path = |header: &Source| normal(Path::new(&header.file.path));
    let found_beside = headers.iter().find(|header| path(header) == beside);
    let target = found_beside.or_else(|| headers.iter().find(|header| path(header).ends_with(name)))?;
    Some(Include { line, target, is_beside: found_beside.is_some() })
}

/// The `changed` Fortran headers, and those that include one of them.
pub fn with_fortran_includers(changed: &[FileId], headers: &[&Source]) -> FxHashSet<FileId> {
    let mut all: FxHashSet<_> =
        headers.iter().map(|it| it.file.id).filter(|id| changed.contains(id)).collect();
    while !all.is_empty() {
        let leads_there = |header: &&&Source| {
            !all.contains(&header.file.id)
                && fortran_includes(header, headers).iter().any(|it| all.contains(&it.target.file.id))
        };
        let Some(header) = headers.iter().find(leads_there) else { break };
        all.insert(header.file.id);
    }
    all
}

/// Adds to the edited headers all those that must be inlined with them: the ones that include them, and the
/// ones that would include them again once their `#pragma once` no longer applies.
pub fn close_over_includers(inlined: &mut FxHashSet<FileId>, headers: &[&Source]) {
    while !inlined.is_empty() {
        let must_follow = |header: &&&Source| {
            let is_child =
                |child: &&Source| child.file.included_at.is_some_and(|at| at.file == header.file.id);
            let is_inlined = |source: &Source| inlined.contains(&source.file.id);
            !is_inlined(header)
                && (headers.iter().any(|child| is_inlined(child) && is_child(child))
                    || includes(header, headers)
                        .iter()
                        .any(|it| is_inlined(it.target) && pragma_once(it.target).is_some()))
        };
        let Some(header) = headers.iter().find(must_follow) else { return };
        inlined.insert(header.file.id);
    }
}

/// The name under which `unit` finds `header`.
pub fn path_from(unit: &SourceFile, header: &SourceFile) -> PathBuf {
    let path = normal(Path::new(&header.path));
    match path.strip_prefix(normal(folder(unit))) {
        Ok(relative) => relative.to_owned(),
        Err(_) => Path::new(&unit.build.directory).join(path),
    }
}

fn folder(file: &SourceFile) -> &Path {
    Path::new(&file.path).parent().unwrap_or(Path::new(""))
}

/// A path without `.` and needless `..`. The files may be gone, so the file system is not asked.
fn normal(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => _ = normal.pop(),
            _ => normal.push(component),
        }
    }
    normal
}
