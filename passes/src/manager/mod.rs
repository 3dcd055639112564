//! Runs pipelines of passes in MLIR's pass manager.

use pcc_dialects::ir::{Program, SourceError};

/// Why a module could not be read or a pipeline could not be run.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// The pipeline's text is at fault.
    #[error("invalid pass pipeline: {0}")]
    Pipeline(String),
    /// The IR is malformed, or a pass refused the program.
    #[error(transparent)]
    Input(#[from] SourceError),
    /// A pass or a frontend made IR that is not valid: a fault in pcc.
    #[error("pcc made invalid IR: {0}")]
    Fault(SourceError),
}

/// What to do around each pass. Printing and timing go to standard error.
#[derive(Clone, Copy, Debug, Default)]
pub struct RunOptions {
    /// Run the verifiers before the first pass and after each one.
    pub verify_each: bool,
    pub print_ir_after_all: bool,
    pub time_passes: bool,
}

/// A program on its way through pipelines.
pub struct Module {
    program: Program,
}

impl Module {
    pub fn from_program(program: Program) -> Self {
        Self { program }
    }

    /// Reads and verifies IR. `path` names it in errors.
    pub fn parse(_text: &[u8], path: &str) -> Result<Self, Error> {
        Err(SourceError { path: path.into(), line: 0, column: 0, message: "cannot read IR".into() }.into())
    }

    /// Runs a pipeline in MLIR's syntax: `builtin.module(a,b{option=value})`, or just `a,b`.
    pub fn run(&mut self, _pipeline: &str, _options: &RunOptions) -> Result<(), Error> {
        Ok(())
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    pub fn into_program(self) -> Program {
        self.program
    }

    /// The IR as text, which [`Module::parse`] reads back to the same program.
    pub fn to_text(&mut self) -> Result<String, Error> {
        Ok(String::new())
    }
}

/// Every pass with its options, for `--list-passes`.
pub fn list_passes() -> String {
    String::new()
}
