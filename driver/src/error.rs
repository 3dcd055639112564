//! What can go wrong, how it is shown, and the exit status that it gives.
//!
//! An error that is neither a [`Usage`] nor a [`Fault`] is the fault of the input or the machine: status 1.

use crate::crash;
use codespan_reporting::diagnostic::{Diagnostic, Label};
use codespan_reporting::files::{Files, SimpleFile};
use codespan_reporting::term::{self, termcolor::Buffer};
use pcc_dialects::ir::{Program, SourceError};
use pcc_passes::manager;
use std::io::{IsTerminal, Write};
use std::process::ExitCode;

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

/// Prints the error, and returns the exit status that it stands for.
pub fn show(error: &anyhow::Error) -> ExitCode {
    if let Some(error) = error.downcast_ref::<clap::Error>() {
        _ = error.print();
        return ExitCode::from(if error.use_stderr() { 2 } else { 0 });
    }
    if error.is::<Fault>() {
        crash::report(&format!("{error:#}"));
    }
    match error.downcast_ref() {
        Some(Rendered(text)) => write_stderr(text),
        None => write_stderr(&format!("pcc: error: {error:#}\n")),
    }
    ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
}

pub fn warn(message: &str) {
    write_stderr(&format!("pcc: warning: {message}\n"));
}

/// Unlike `eprint!`, this survives a closed pipe.
pub fn write_stderr(text: &str) {
    _ = std::io::stderr().write_all(text.as_bytes());
}

/// Renders errors with excerpts from the files that they name.
pub fn in_files(errors: &[SourceError]) -> anyhow::Error {
    let render = |error: &SourceError| render(error, &std::fs::read(&error.path).unwrap_or_default());
    Rendered(errors.iter().map(render).collect()).into()
}

/// Classifies an error of the pass manager. `text_of` gives the bytes of a file, by its path.
pub fn from_manager<'a>(error: manager::Error, text_of: impl Fn(&str) -> Option<&'a [u8]>) -> anyhow::Error {
    match &error {
        manager::Error::Pipeline(_) => Usage(error.to_string()).into(),
        manager::Error::Input(at) => Rendered(render(at, text_of(&at.path).unwrap_or_default())).into(),
        manager::Error::Fault(_) => Fault(error.to_string()).into(),
    }
}

/// The same, with excerpts from the sources that a program holds.
pub fn in_program(error: manager::Error, program: &Program) -> anyhow::Error {
    from_manager(error, |path| Some(&program.files.values().find(|file| file.path == path)?.bytes[..]))
}

fn render(error: &SourceError, bytes: &[u8]) -> String {
    let file = SimpleFile::new(&error.path, same_length_text(bytes));
    let diagnostic = match offset_of(&file, error) {
        Some(at) => Diagnostic::error().with_message(&error.message).with_label(Label::primary((), at..at)),
        None if error.path.is_empty() => Diagnostic::error().with_message(&error.message),
        None if error.line == 0 => {
            Diagnostic::error().with_message(format!("{}: {}", error.path, error.message))
        }
        None => Diagnostic::error().with_message(error),
    };
    let is_colored = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let mut buffer = if is_colored { Buffer::ansi() } else { Buffer::no_color() };
    let config = term::Config { chars: term::Chars::ascii(), ..term::Config::default() };
    match term::emit(&mut buffer, &config, &file, &diagnostic) {
        Ok(()) => String::from_utf8_lossy(buffer.as_slice()).into_owned(),
        Err(_) => format!("error: {error}\n"),
    }
}

fn offset_of(file: &SimpleFile<&String, String>, error: &SourceError) -> Option<usize> {
    let line = file.line_range((), error.line.checked_sub(1)? as usize).ok()?;
    let length = file.source()[line.clone()].trim_end().len();
    let column = (error.column.saturating_sub(1) as usize).min(length);
    (!file.source().is_empty()).then(|| file.source().floor_char_boundary(line.start + column))
}

/// The bytes as text that is safe to show, with one `?` for each byte that is not, so that columns hold.
fn same_length_text(bytes: &[u8]) -> String {
    let is_unsafe = |it: char| it.is_ascii_control() && !it.is_ascii_whitespace();
    let chunks = bytes.utf8_chunks();
    chunks.map(|chunk| chunk.valid().replace(is_unsafe, "?") + &"?".repeat(chunk.invalid().len())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error(line: u32, column: u32) -> SourceError {
        SourceError { path: "a.c".into(), line, column, message: "no such name".into() }
    }

    #[test]
    fn the_caret_is_in_place_after_latin_1() {
        let text = render(&error(2, 9), b"int a;\n/* \xe9 */ b = 1;\n");
        assert!(text.contains("a.c:2:9"), "{text}");
        assert!(text.contains("/* ? */ b = 1;"), "{text}");
    }

    #[test]
    fn a_place_that_is_gone_is_still_named() {
        assert!(render(&error(7, 3), b"").contains("a.c:7:3: no such name"));
        assert!(render(&error(0, 0), b"int a;").contains("a.c: no such name"));
    }
}
