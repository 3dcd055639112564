//! Source files, and the places in them that operations come from.

use super::{Directives, FileId, Text};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Language {
    #[default]
    C,
    FixedFortran,
    FreeFortran,
}

impl Language {
    pub fn is_fortran(self) -> bool {
        self != Self::C
    }
}

/// A unit, or a file of the user's that one includes. System headers are not held.
#[derive(Clone, Debug, PartialEq)]
pub struct SourceFile {
    pub id: FileId,
    /// As the user named it, or as the include search found it.
    pub path: String,
    pub language: Language,
    pub bytes: Text,
    /// The whole directive that first includes this file; `None` for a unit.
    pub included_at: Option<Span>,
    /// For a unit, how the driver compiles it.
    pub build: Build,
    pub directives: Directives,
}

/// What is needed to compile a unit again, away from its folder.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Build {
    /// The folder that relative paths start from.
    pub directory: String,
    pub flags: Vec<String>,
    /// The last column that the compiler reads; `None` if it reads whole lines.
    pub line_length: Option<u32>,
    /// Whether the C preprocessor runs on a Fortran unit.
    pub preprocessed: bool,
    /// Fortran modules that the unit defines and uses, which give the compile order.
    pub provides: Vec<String>,
    pub requires: Vec<String>,
    /// The user's tables of effects, each as its path and its text.
    pub effects: Vec<(String, String)>,
}

/// The bytes `start..end` of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

/// A position for people, counted from 1. Code from a macro has the position of the macro's use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Location {
    pub file: FileId,
    pub line: u32,
    pub column: u32,
}

/// The text that a statement was written as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Origin {
    /// From the statement's first character to its last, with C's semicolon and without a label.
    pub span: Span,
    /// Where the comments and blank space before the statement start. Set by sealing.
    pub lead: u32,
    /// A hash of the statement as it was read, less nested statements that have an origin of their own.
    /// While it holds, the text stands for the statement. Set by sealing.
    pub fingerprint: u64,
}

impl From<Span> for Origin {
    fn from(span: Span) -> Self {
        Self { span, lead: span.start, fingerprint: 0 }
    }
}

/// A fault in the user's input.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{path}:{line}:{column}: {message}")]
pub struct SourceError {
    pub path: String,
    /// Counted from 1; 0 when the fault is not at one place.
    pub line: u32,
    pub column: u32,
    pub message: String,
}
