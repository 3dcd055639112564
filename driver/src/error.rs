//! What can go wrong, and how it is put into words.

use crate::diagnostics::{Diagnostic, ErrorCode, sarif, terminal};
use crate::{progress, units};
use pcc_dialects::ir::{Program, SourceError};
use pcc_passes::manager;
use std::io::Write;

/// A command line that makes no sense.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

/// A fault in pcc.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Fault(pub String);

/// Messages that are ready to be printed as they are.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Rendered(pub String);

/// Errors at places in files, in both their forms.
#[derive(Debug, thiserror::Error)]
#[error("{text}")]
pub struct Diagnosed {
    pub text: String,
    sarif: String,
}

pub fn warn(message: &str) {
    write_stderr(&format!("pcc: warning: {message}\n"));
}

/// Unlike `eprint!`, this survives a closed pipe.
pub fn write_stderr(text: &str) {
    _ = progress::aside(|| std::io::stderr().write_all(text.as_bytes()));
}

/// Prints warnings and remarks, with excerpts from the sources that a program holds.
pub fn print(diagnostics: &[Diagnostic], program: &Program) {
    if !diagnostics.is_empty() {
        write_stderr(&terminal::render(diagnostics, |path| units::text_of(program, path)));
    }
}

/// The error as a SARIF log.
pub fn to_sarif(error: &anyhow::Error) -> String {
    if let Some(Diagnosed { sarif, .. }) = error.downcast_ref() {
        return sarif.clone();
    }
    let error = SourceError { path: String::new(), line: 0, column: 0, message: format!("{error:#}") };
    sarif::log(&[Diagnostic::error(ErrorCode::BuildFailed, &error)], |_| None::<&[u8]>)
}

/// Faults in sources, with excerpts from the files that they name.
pub fn in_files(errors: &[SourceError]) -> anyhow::Error {
    in_files_as(ErrorCode::InvalidSource, errors)
}

pub fn in_files_as(code: ErrorCode, errors: &[SourceError]) -> anyhow::Error {
    diagnosed(code, errors, |path| std::fs::read(path).ok())
}

/// Classifies an error in reading IR. `text_of` gives the bytes of a file, by its path.
pub fn in_ir<'a>(error: manager::Error, text_of: impl Fn(&str) -> Option<&'a [u8]>) -> anyhow::Error {
    from_manager(error, ErrorCode::InvalidIr, text_of)
}

/// Classifies an error in running passes, with excerpts from the sources that a program holds.
pub fn in_program(error: manager::Error, program: &Program) -> anyhow::Error {
    from_manager(error, ErrorCode::PassFailed, |path| units::text_of(program, path))
}

fn from_manager<'a>(
    error: manager::Error,
    code: ErrorCode,
    text_of: impl Fn(&str) -> Option<&'a [u8]>,
) -> anyhow::Error {
    match error {
        manager::Error::Pipeline(_) => Usage(error.to_string()).into(),
        manager::Error::Input(at) => diagnosed(code, &[at], text_of),
        manager::Error::Fault(_) => Fault(error.to_string()).into(),
    }
}

fn diagnosed<T: AsRef<[u8]>>(
    code: ErrorCode,
    errors: &[SourceError],
    text_of: impl Fn(&str) -> Option<T>,
) -> anyhow::Error {
    let all: Vec<_> = errors.iter().map(|error| Diagnostic::error(code, error)).collect();
    Diagnosed { text: terminal::render(&all, &text_of), sarif: sarif::log(&all, &text_of) }.into()
}
