//! Builds a program for SimGrid's SMPI, which loads a copy of it, as a shared library, for each rank.

use super::Rest;
use super::runtime::{Runtime, SHIM};
use super::{Printed, compile_generated, compile_originals};
use crate::files;
use crate::tool::{self, Tool};
use crate::units::units;
use anyhow::Result;
use pcc_dialects::ir::Program;
use std::path::PathBuf;

const HARNESS: &str = include_str!("simulation.c");

/// What the units need to go into a shared library, and to be as fast there.
pub const FLAGS: [&str; 2] = ["-fPIC", "-fno-semantic-interposition"];

pub struct Simulated {
    pub path: PathBuf,
    pub has_fortran: bool,
}

pub fn build_original(program: &Program, rest: &Rest) -> Result<Simulated> {
    link(program, &compile_originals(&[program])?, rest, &[])
}

pub fn build(program: &Program, printed: &Printed, rest: &Rest) -> Result<Simulated> {
    let fortran = units(program).find(|unit| unit.language.is_fortran());
    let runtime = Runtime::prepare(fortran.map(|it| &it.build.flags[..]))?;
    let objects = compile_generated(program, printed, Some(&runtime), false)?;
    // The hooks around the shim's functions give each rank its own part of the C library's state.
    let shim = compile_glue(
        "pcc_mpi.c",
        SHIM,
        &["-DPCC_SIMULATED", "-DSMPI_NO_OVERRIDE_MALLOC", "-finstrument-functions"],
    )?;
    link(program, &objects, rest, &runtime.link_flags_with(program, rest, shim))
}

fn compile_glue(name: &str, text: &str, flags: &[&str]) -> Result<PathBuf> {
    let folder = files::scratch_folder()?;
    super::runtime::compile(
        Tool::SmpiCc.command()?.args(flags).arg("-fvisibility=hidden"),
        &folder,
        name,
        text,
    )?;
    Ok(folder.join(name).with_extension("o"))
}

fn link(program: &Program, objects: &[PathBuf], rest: &Rest, runtime_flags: &[String]) -> Result<Simulated> {
    for object in objects {
        tool::run(Tool::Objcopy.command()?.arg("--redefine-sym=main=pcc_program").arg(object))?.show()?;
    }
    let has_fortran = units(program).any(|unit| unit.language.is_fortran()) || rest.needs_fortran_library;
    let path = files::scratch_folder()?.join("program");
    let mut command = Tool::SmpiCc.command()?;
    command
        .args(objects)
        .arg(compile_glue("simulation.c", HARNESS, &[])?)
        .args(&rest.words)
        .args(runtime_flags);
    command.args(has_fortran.then_some("-lgfortran")).args(["-Wl,-Bsymbolic", "-o"]).arg(&path);
    tool::run(&mut command)?.show()?;
    Ok(Simulated { path, has_fortran })
}
