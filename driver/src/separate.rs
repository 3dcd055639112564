//! Separate compilation, and the other services that a build system expects of a compiler.

use crate::backend::serial::compile_serially;
use crate::cli::flags::{self, Role};
use crate::cli::{CommandLine, Input, InputKind, Options, Word};
use crate::error::{self, Usage};
use crate::inputs::{self, object};
use crate::tool::Tool;
use crate::{files, sources, threads};
use anyhow::{Result, bail, ensure};
use pcc_dialects::ir::Language;
use pcc_passes::manager::Module;
use std::path::{Path, PathBuf};

/// `-c`: compiles each source serially, and attaches its IR to the object.
pub fn compile_objects(options: &Options, line: &CommandLine) -> Result<()> {
    let mut outputs = line.outputs()?;
    let message = "with -c, -o can name the object of one input only";
    ensure!(options.output.is_none() || line.inputs().count() == 1, Usage(message.into()));
    for input in line.inputs() {
        let usual = || format!("{}.o", Path::new(&input.path).file_stem().unwrap_or_default().display());
        let path = options.output.clone().unwrap_or_else(|| usual().into());
        outputs.check(&path)?;
        let object = match input.kind {
            InputKind::Source(_) => compile_with_ir(input, options, line, &path, &mut outputs)?,
            InputKind::OtherSource => {
                let (object, finished) = compile_serially(input, line, Some(&path))?;
                finished.show().map(|()| object)?
            }
            _ => bail!(Usage(format!("-c compiles sources, and {} is not one", input.path))),
        };
        outputs.write(&path, &files::read(object)?)?;
    }
    Ok(())
}

fn compile_with_ir(
    input: &Input,
    options: &Options,
    line: &CommandLine,
    destination: &Path,
    outputs: &mut files::Outputs,
) -> Result<PathBuf> {
    let modules = Path::new(line.values("-J").last().unwrap_or("."));
    let (parsed, compiled) = threads::both(
        || sources::read(&[input], line, Some(modules)),
        || compile_serially(input, line, Some(destination)),
    );
    let (object, finished) = compiled?;
    let programs = match parsed? {
        Ok(programs) => programs,
        Err(errors) if finished.succeeded => {
            // The build can go on; the link step says what this costs.
            let first = errors.first().map(ToString::to_string).unwrap_or_default();
            error::warn(&format!("{} is compiled without IR, since pcc cannot read it: {first}", input.path));
            Vec::new()
        }
        Err(errors) => return Err(error::in_files(&errors)),
    };
    finished.show()?;
    for mut program in programs {
        for file in program.files.values_mut() {
            outputs.protect(&file.path);
            if file.included_at.is_none() {
                flags::add_fp_model(&mut file.build.flags, options.translation.fp_model);
            }
        }
        inputs::add_effects(&mut program, &options.translation.effects, outputs)?;
        let mut module = Module::from_program(program);
        let ir = module.to_text().map_err(|error| error::in_program(error, module.program()))?;
        object::attach_ir(&object, &ir)?;
    }
    Ok(object)
}

/// Hands the command to the back-end compiler: `-E`, `-S`, `-M`, `-v` and the like.
pub fn delegate(options: &Options, line: &CommandLine) -> Result<()> {
    if line.has("-v") {
        error::write_stderr(concat!("pcc version ", env!("CARGO_PKG_VERSION"), ", on top of:\n"));
    }
    let language = line.inputs().find_map(Input::language).unwrap_or(Language::C);
    let mut command = Tool::compiler(language).command()?;
    command.args(line.words.iter().filter_map(|word| match word {
        Word::Input(input) => Some(&input.path),
        Word::Flag(flag) => {
            (flags::role(flag) != Role::Directives && flags::suits(flag, language)).then_some(flag)
        }
    }));
    command.args(options.compile_only.then_some("-c"));
    if let Some(path) = &options.output {
        line.outputs()?.check(path)?;
        command.arg("-o").arg(path);
    }
    // The compiler has explained itself.
    ensure!(command.status()?.success(), error::Rendered(String::new()));
    Ok(())
}
