//! The source files that a program holds.

use pcc_dialects::ir::{Program, SourceFile};
use std::path::{Path, PathBuf};

/// The files that are compiled, as opposed to included.
pub fn units(program: &Program) -> impl Iterator<Item = &SourceFile> {
    program.files.values().filter(|file| file.included_at.is_none())
}

pub fn units_mut(program: &mut Program) -> impl Iterator<Item = &mut SourceFile> {
    program.files.values_mut().filter(|file| file.included_at.is_none())
}

/// The unit that a file is, or is included in.
pub fn unit_of<'a>(program: &'a Program, file: &'a SourceFile) -> &'a SourceFile {
    let includer = |file: &&SourceFile| program.files.get(&file.included_at?.file);
    std::iter::successors(Some(file), includer).take(program.files.len()).last().unwrap_or(file)
}

/// The bytes that a program holds of a file.
pub fn text_of<'a>(program: &'a Program, path: &str) -> Option<&'a [u8]> {
    Some(&program.files.values().find(|file| file.path == path)?.bytes)
}

/// Where each of a program's files was read, as a path from the working folder.
pub fn paths(program: &Program) -> impl Iterator<Item = PathBuf> {
    let here = std::env::current_dir().unwrap_or_default();
    program.files.values().map(move |file| {
        let path = Path::new(&unit_of(program, file).build.directory).join(&file.path);
        path.strip_prefix(&here).unwrap_or(&path).to_owned()
    })
}
