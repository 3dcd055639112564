//! Reads printed Fortran as if the user had written it, which is how a CRAFT program becomes an executable.

use super::unit::Unit;
use super::{Printed, module_order};
use crate::error::Fault;
use crate::units::units_mut;
use crate::{files, sources};
use anyhow::Result;
use itertools::Itertools;
use pcc_dialects::ir::{self, Program, SourceError};

/// The program that the printed units make up. Its files have the paths and the flags of `original`'s.
pub fn reread(original: &Program, printed: &Printed) -> Result<Program> {
    let fault = |errors: &[SourceError]| {
        Fault(format!("cannot read the generated source: {}", errors.iter().join("\n")))
    };
    let units = Unit::all(original, printed.iter().map(|(id, text)| (*id, &text[..])));
    let (modules, mut programs) = (files::scratch_folder()?, vec![Program::default(); units.len()]);
    for index in module_order(&units.iter().map(|unit| unit.file).collect_vec())?.into_iter().flatten() {
        let (unit, mirror) = (units[index].file, units[index].mirror()?);
        let flags = mirror.redirect_from_anywhere(&unit.build.flags);
        let parsed = sources::parse_fortran(&[mirror.copy_of(&unit.path)], flags, Some(&modules))?;
        let mut program = parsed.map_err(|errors| fault(&errors))?.remove(0);
        for file in program.files.values_mut() {
            let is_copy = |known: &&ir::SourceFile| mirror.copy_of(&known.path) == *file.path;
            if let Some(known) = original.files.values().find(is_copy) {
                file.path.clone_from(&known.path);
            }
        }
        pcc_directives::read(&mut program).map_err(|errors| fault(&errors))?;
        units_mut(&mut program).for_each(|file| file.build = unit.build.clone());
        programs[index] = program;
    }
    let mut program = ir::link(programs).map_err(|error| fault(&[error]))?;
    ir::seal(&mut program);
    program.machine.clone_from(&original.machine);
    Ok(program)
}
