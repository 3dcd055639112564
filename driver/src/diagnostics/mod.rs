//! Errors, warnings and remarks about places in the user's files.
//!
//! Each has a stable code, which `manual` looks up. `terminal` shows one with excerpts from the
//! source, and `sarif` hands it to editors and CI.

pub mod manual;
pub mod sarif;
pub mod terminal;

use pcc_dialects::ir::SourceError;

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    /// Such as `carried-dependence`.
    pub code: String,
    pub message: String,
    /// The first is where the diagnostic is; the others explain it.
    pub marks: Vec<Mark>,
    pub remedies: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
    /// A decision that the user may want to change.
    Remark,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mark {
    pub path: String,
    /// Counted from 1; 0 for the file as a whole.
    pub line: u32,
    /// In bytes, counted from 1.
    pub column: u32,
    /// In bytes; `None` for the word at the column.
    pub length: Option<u32>,
    pub label: String,
}

/// The kinds of error. docs/diagnostics.md has a row for each.
#[derive(Clone, Copy, Debug, strum::Display, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum ErrorCode {
    InvalidSource,
    InvalidIr,
    InvalidEffects,
    InvalidDatabase,
    InvalidPlan,
    LinkConflict,
    PassFailed,
    /// Any other error, where a format demands a code.
    BuildFailed,
}

impl Diagnostic {
    pub fn error(code: ErrorCode, error: &SourceError) -> Self {
        let SourceError { path, line, column, message } = error.clone();
        let mark = (!path.is_empty()).then(|| Mark { path, line, column, ..Mark::default() });
        let (code, marks) = (code.to_string(), mark.into_iter().collect());
        Self { severity: Severity::Error, code, message, marks, remedies: Vec::new() }
    }
}
