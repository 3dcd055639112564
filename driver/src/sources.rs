//! Runs the frontends.

use crate::cli::{CommandLine, Input};
use crate::tool::Tool;
use crate::units::units_mut;
use crate::{crash, error, files, progress, threads};
use anyhow::Result;
use itertools::Itertools;
use pcc_dialects::ir::{Language, Program, SourceError};
use std::path::{Path, PathBuf};

/// One program for each source of the command line: the Fortran ones, then the C ones.
pub fn read_all(line: &CommandLine) -> Result<Vec<Program>> {
    let sources: Vec<_> = line.inputs().filter(|input| input.language().is_some()).collect();
    read(&sources, line, None)?.map_err(|errors| error::in_files(&errors))
}

/// The inner error holds the faults in the sources. Flang's module files are kept in `modules`, if given.
pub fn read(
    sources: &[&Input],
    line: &CommandLine,
    modules: Option<&Path>,
) -> Result<Result<Vec<Program>, Vec<SourceError>>> {
    for source in sources {
        crash::remember_input(&source.path, &files::read(&source.path)?);
    }
    progress::stage("Reading", sources.len());
    let (c, fortran): (Vec<&Input>, _) = sources.iter().partition(|it| it.language() == Some(Language::C));
    let (fortran, c) = threads::both(|| read_fortran(&fortran, line, modules), || read_c(&c, line));
    let (programs, errors): (Vec<_>, Vec<_>) = [fortran?].into_iter().chain(c?).partition_result();
    if !errors.is_empty() {
        return Ok(Err(errors.concat().into_iter().map(explain_missing_mpi).collect()));
    }
    let mut programs: Vec<Program> = programs.into_iter().flatten().collect();
    let directory = std::env::current_dir()?.display().to_string();
    for unit in programs.iter_mut().flat_map(units_mut) {
        unit.build.directory.clone_from(&directory);
        unit.build.flags = line.recorded(unit.language);
    }
    programs.iter_mut().try_for_each(read_directives).map_err(|errors| error::in_files(&errors))?;
    Ok(Ok(programs))
}

fn read_directives(unit: &mut Program) -> Result<(), Vec<SourceError>> {
    pcc_directives::read(unit)?;
    let mut effects = unit.files.values().flat_map(|file| &file.build.effects);
    effects.try_for_each(|(path, text)| pcc_passes::check_effects(path, text)).map_err(|error| vec![error])
}

/// Sources are read as the plain compilers see them, so a program that uses MPI first fails to find it.
fn explain_missing_mpi(mut error: SourceError) -> SourceError {
    if ["'mpi.h'", "'mpif.h'", "module `mpi`", "module `mpi_f08`"].iter().any(|it| error.message.contains(it))
    {
        error.message = "the program already uses MPI; give pcc the serial version of the program".into();
    }
    error
}

type Parsed = Result<Vec<Program>, Vec<SourceError>>;

fn read_c(sources: &[&Input], line: &CommandLine) -> Result<Vec<Parsed>> {
    if sources.is_empty() {
        return Ok(Vec::new());
    }
    let compiler = Tool::Cc.path()?.display().to_string();
    let options = pcc_frontend_c::Options { compiler, flags: line.recorded(Language::C) };
    let parser = pcc_frontend_c::Parser::new(&options);
    Ok(threads::map(sources, |source| {
        progress::step(&source.path);
        Ok(vec![parser.parse(Path::new(&source.path))?])
    }))
}

fn read_fortran(sources: &[&Input], line: &CommandLine, modules: Option<&Path>) -> Result<Parsed> {
    if sources.is_empty() {
        return Ok(Ok(Vec::new()));
    }
    let paths: Vec<_> = sources.iter().map(|source| source.path.clone().into()).collect();
    parse_fortran(&paths, line.recorded(Language::FreeFortran), modules)
}

pub fn parse_fortran(paths: &[PathBuf], flags: Vec<String>, modules: Option<&Path>) -> Result<Parsed> {
    let options = pcc_frontend_fortran::Options {
        compiler: Tool::Fc.path()?.display().to_string(),
        flags,
        modules: modules.map(Into::into),
        announce: Some(progress::step),
    };
    Ok(pcc_frontend_fortran::parse(paths, &options))
}
