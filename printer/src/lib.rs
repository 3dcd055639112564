//! The `loop` dialect to C and Fortran source.
//!
//! The printer decides nothing. It copies each file, and departs from it only where a statement is new or
//! its fingerprint no longer holds; those it spells from their operations.
//!
//! - `text` knows lines, comments and columns, and edits one file from start to end.
//! - `splice` walks the statements of a procedure, and `keep` says which of them keep their text.
//! - `c` and `fortran` spell one statement each as a list of pieces (`syntax`), with names from `names`
//!   that avoid the program's `vocabulary`.
//! - `openmp` spells directives for both languages.
//! - `unit` joins procedures and edited headers (`includes`) into the file that is compiled.

/// Joins pieces of text, each anything that has bytes.
macro_rules! text {
    ($($part:expr),* $(,)?) => {
        [$(AsRef::<[u8]>::as_ref(&$part)),*].concat()
    };
}

mod acpt;
mod c;
mod check;
mod fortran;
mod includes;
mod keep;
mod names;
mod openmp;
mod splice;
mod support;
mod syntax;
mod text;
mod unit;
mod vocabulary;

pub use acpt::{Annotating, annotate};
pub use c::library_names::LibraryNames;

use pcc_dialects::ir::{FileId, Program, SourceError};

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Prints every modelled statement from its operations, even if its text still stands for it.
    pub from_ir: bool,
    /// Adds line markers, which keep debuggers, messages, `__FILE__` and `__LINE__` on the user's source.
    pub line_markers: bool,
    /// The output is to be built with OpenMP, which must not wake the directives that the source has.
    pub openmp: bool,
    /// The output is a whole program that is to be linked with MPI, whose libraries must not find its names.
    pub mpi: bool,
}

/// The source of each unit, in the language that it came in.
pub fn print(program: &Program, options: &Options) -> Result<Vec<(FileId, Vec<u8>)>, SourceError> {
    check::printable(program)?;
    let units = unit::Units::new(program, *options, Vec::new());
    let silenced = if options.openmp { units.silenced_files() } else { Vec::new() };
    if silenced.is_empty() {
        return print_units(program, &units);
    }
    let (mut program, changed) = (program.clone(), silenced.iter().map(|(file, _)| *file).collect());
    silenced.into_iter().for_each(|(file, bytes)| program.files[&file].bytes = bytes);
    print_units(&program, &unit::Units::new(&program, *options, changed))
}

fn print_units<'a>(
    program: &Program,
    units: &'a unit::Units<'a>,
) -> Result<Vec<(FileId, Vec<u8>)>, SourceError> {
    let roots = program.files.values().filter(|file| file.included_at.is_none());
    roots.map(|file| Ok((file.id, units.print(file)?))).collect()
}
