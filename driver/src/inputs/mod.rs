//! Turns the inputs of a command, whatever their kinds, into one module.

mod binaries;
mod database;
pub mod object;

use crate::backend::Rest;
use crate::cli::flags::{self, Winner};
use crate::cli::{CommandLine, InputKind};
use crate::diagnostics::ErrorCode;
use crate::units::units_mut;
use crate::{crash, error, files, sources};
use anyhow::{Context, Result};
use pcc_cost::{Machine, MachineError};
use pcc_dialects::ir::{self, Program, SourceError};
use pcc_passes::manager::Module;
use pcc_passes::pipelines::FpModel;
use std::io::Read;

/// Reads and links all that has source or IR. The rest is left for the system's linker.
pub fn read(line: &CommandLine, fp_model: FpModel) -> Result<(Program, Rest)> {
    let has_database = line.inputs().any(|input| input.kind == InputKind::Database);
    let mut fresh = if has_database { database::read_all(line)? } else { sources::read_all(line)? };
    let mut saved = Vec::new();
    for input in line.inputs().filter(|input| input.kind == InputKind::Mlir) {
        saved.push(read_ir(&read_text(&input.path)?, &input.path, line, Winner::Added)?);
    }
    let (carried, rest) = binaries::resolve(line, &[&fresh, &saved])?;
    for (name, text) in carried {
        fresh.push(read_ir(&text, &name, line, Winner::Recorded)?);
    }

    // Saved modules are sealed already, and sealing them again would hide what passes have changed.
    if !fresh.is_empty() {
        let mut program = link(fresh)?;
        ir::seal(&mut program);
        pcc_directives::resolve_craft_calls(&mut program).map_err(|error| error::in_files(&[error]))?;
        saved.insert(0, program);
    }
    let mut program = if saved.len() == 1 { saved.remove(0) } else { link(saved)? };
    units_mut(&mut program).for_each(|unit| flags::add_fp_model(&mut unit.build.flags, fp_model));
    Ok((program, rest))
}

/// Records the user's tables of effects. Later tables prevail, so they go into the last unit.
pub fn add_effects(program: &mut Program, paths: &[String], outputs: &mut files::Outputs) -> Result<()> {
    for path in paths {
        let text = String::from_utf8_lossy(&files::read(path)?).trim_start_matches('\u{feff}').to_owned();
        pcc_passes::check_effects(path, &text)
            .map_err(|error| error::in_files_as(ErrorCode::InvalidEffects, &[error]))?;
        outputs.protect(path);
        let unit = units_mut(program).last().context("--effects needs a module that has a source file")?;
        unit.build.effects.push((path.clone(), text));
    }
    Ok(())
}

/// The machine that a file describes.
pub fn read_machine(path: &str) -> Result<Machine> {
    String::from_utf8_lossy(&files::read(path)?).parse().map_err(|MachineError { line, message }| {
        error::in_files(&[SourceError { path: path.into(), line, column: 1, message }])
    })
}

fn link(units: Vec<Program>) -> Result<Program> {
    ir::link(units).map_err(|error| error::in_files_as(ErrorCode::LinkConflict, &[error]))
}

fn read_text(path: &str) -> Result<Vec<u8>> {
    if path != "-" {
        return files::read(path);
    }
    let mut text = Vec::new();
    std::io::stdin().read_to_end(&mut text).context("cannot read standard input")?;
    Ok(text)
}

fn read_ir(text: &[u8], name: &str, line: &CommandLine, winner: Winner) -> Result<Program> {
    let name = if name == "-" { "<stdin>" } else { name };
    crash::remember_input(name, text);
    let text_of = |path: &str| (path == name).then_some(text);
    let mut program = Module::parse(text, name).map_err(|it| error::in_ir(it, text_of))?.into_program();
    units_mut(&mut program).for_each(|unit| line.add_to(&mut unit.build.flags, unit.language, winner));
    Ok(program)
}
