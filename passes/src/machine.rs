//! The machine that a program is compiled for.

use pcc_cost::{Machine, MachineError};
use pcc_dialects::ir::{Program, SourceError};

/// The machine that the module describes, or else the default.
pub fn of(program: &Program) -> Result<Machine, SourceError> {
    let Some(text) = &program.machine else { return Ok(Machine::DEFAULT) };
    text.parse().map_err(|MachineError { line, message }| SourceError {
        path: "loop.machine".into(),
        line,
        column: 1,
        message,
    })
}
