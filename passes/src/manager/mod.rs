//! Runs pipelines of passes in MLIR's pass manager.
//!
//! A program has two forms: the typed one, which pcc's passes work on, and MLIR's operations, which upstream's
//! passes, the verifiers and the text need. Each is made from the other only when it is called for, so a
//! pipeline of pcc's passes alone converts nothing between them.

mod ffi;
mod options;
mod reference;
mod registry;
#[cfg(test)]
mod tests;

pub use reference::{list_passes, reference};
pub use registry::add_passes;

use crate::{Options, Pass};
use ffi::OwnedModule;
use pcc_dialects::ir::{Program, SourceError};
use pcc_dialects::{from_module, parse_module, print_module, verify};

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
    /// Is told the name of each of pcc's passes as it starts.
    pub announce: Option<fn(&str)>,
}

/// A program on its way through pipelines.
pub struct Module {
    program: Program,
    ir: OwnedModule,
    current: Current,
}

/// Which form is up to date. Outside a pipeline, the typed form always is.
#[derive(Clone, Copy, PartialEq)]
enum Current {
    /// MLIR's module is empty.
    Program,
    Ir,
    Both,
}

impl Module {
    pub fn from_program(program: Program) -> Self {
        Self { program, ir: OwnedModule::empty(), current: Current::Program }
    }

    /// Reads and verifies IR. `path` names it in errors.
    pub fn parse(text: &[u8], path: &str) -> Result<Self, Error> {
        let ir = OwnedModule::new(|context| parse_module(context, text, path))?;
        Ok(Self { program: from_module(ir.get())?, ir, current: Current::Both })
    }

    /// Runs a pipeline in MLIR's syntax: `builtin.module(a,b{option=value})`, or just `a,b`.
    pub fn run(&mut self, pipeline: &str, options: &RunOptions) -> Result<(), Error> {
        if options.verify_each {
            self.check()?;
        }
        let pipeline = pipeline.trim();
        let outcome = if pipeline.starts_with("builtin.module") {
            ffi::run(self, pipeline, options)
        } else {
            ffi::run(self, &format!("builtin.module({pipeline})"), options)
        };
        outcome.and(self.update_program())
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    pub fn into_program(self) -> Program {
        self.program
    }

    /// The IR as text, which [`Module::parse`] reads back to the same program.
    pub fn to_text(&mut self) -> Result<String, Error> {
        self.update_ir()?;
        Ok(print_module(self.ir.get()))
    }

    fn run_pass(&mut self, pass: &Pass, options: &Options, run: &RunOptions) -> Result<(), Error> {
        run.announce.inspect(|announce| announce(pass.name));
        self.update_program()?;
        self.discard_ir();
        (pass.run)(&mut self.program, options)?;
        let updated = match run {
            RunOptions { verify_each: true, .. } => self.check(),
            RunOptions { print_ir_after_all: true, .. } => self.update_ir(),
            _ => Ok(()),
        };
        updated.map_err(|error| match error {
            Error::Fault(fault) => Error::Fault(SourceError {
                message: format!("{} (after {})", fault.message, pass.name),
                ..fault
            }),
            other => other,
        })
    }

    fn lend_to_upstream(&mut self) -> Result<(), Error> {
        self.update_ir()?;
        self.current = Current::Ir;
        Ok(())
    }

    /// Runs the verifiers of ODS, and the deeper checks that reading a module makes.
    fn check(&mut self) -> Result<(), Error> {
        if self.current == Current::Program {
            self.update_ir()?;
            from_module(self.ir.get()).map_err(Error::Fault)?;
        }
        Ok(())
    }

    fn update_ir(&mut self) -> Result<(), Error> {
        if self.current == Current::Program {
            self.ir.rewrite(&self.program);
            self.current = Current::Both;
            if let Err(fault) = verify(self.ir.get()) {
                self.discard_ir();
                return Err(Error::Fault(fault));
            }
        }
        Ok(())
    }

    fn update_program(&mut self) -> Result<(), Error> {
        if self.current == Current::Ir {
            self.program = from_module(self.ir.get()).map_err(Error::Fault)?;
            self.current = Current::Both;
        }
        Ok(())
    }

    /// MLIR verifies its module after each pass, which costs nothing once the module is empty.
    fn discard_ir(&mut self) {
        if self.current != Current::Program {
            self.ir.rewrite(&Program::default());
            self.current = Current::Program;
        }
    }
}
