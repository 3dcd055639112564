//! Compiles one input as it is, with the user's own compiler and flags.

use crate::cli::flags::{self, Role};
use crate::cli::{CommandLine, Input};
use crate::files;
use crate::tool::{self, Finished, Tool};
use anyhow::Result;
use pcc_dialects::ir::Language;
use std::path::{Path, PathBuf};

/// Compiles assembly or C++ into a temporary object.
pub fn compile_other_source(input: &Input, line: &CommandLine) -> Result<PathBuf> {
    let (object, finished) = compile_serially(input, line, None)?;
    finished.show().map(|()| object)
}

/// Compiles into a temporary object. With a destination, files on the side are named as if it went there.
pub fn compile_serially(
    input: &Input,
    line: &CommandLine,
    destination: Option<&Path>,
) -> Result<(PathBuf, Finished)> {
    let language = input.language().unwrap_or(Language::C);
    let object = files::scratch_folder()?.join("unit.o");
    let mut command = Tool::compiler(language).command()?;
    // Link-time optimization would make new objects, without the IR.
    command.args(line.select(language, &[Role::Meaning, Role::Code])).arg("-fno-lto");
    if let Some(destination) = destination {
        command.args(line.select(language, &[Role::Aside]));
        if line.has("-MD") || line.has("-MMD") {
            if line.values("-MF").next().is_none() {
                command.arg("-MF").arg(destination.with_extension("d"));
            }
            if line.values("-MT").chain(line.values("-MQ")).next().is_none() {
                command.arg("-MQ").arg(destination);
            }
        }
    }
    command.args(flags::naming_language(&input.path));
    let finished = tool::run(command.args(["-c", &input.path, "-o"]).arg(&object))?;
    Ok((object, finished))
}
