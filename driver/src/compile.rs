//! pcc's main command: translates a program, and writes it in the form that was asked for.

use crate::backend::Printed;
use crate::cli::{CommandLine, Emit, InputKind, Options};
use crate::depfile::Depfile;
use crate::error::{self, Usage};
use crate::files::{self, Outputs};
use crate::job::Job;
use crate::report::Format;
use crate::tasks;
use crate::units::units;
use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use pcc_dialects::ir::Program;
use std::path::{Component, Path, PathBuf};

pub fn run(options: &Options, line: &CommandLine) -> Result<()> {
    let is_all_mlir = line.inputs().all(|input| input.kind == InputKind::Mlir);
    let annotated = options.translation.tasks.annotate;
    let emit = annotated.map(|_| Emit::Source).or(options.emit).unwrap_or(if is_all_mlir {
        Emit::Mlir
    } else {
        Emit::Exe
    });
    let path = options.output.as_deref().unwrap_or(Path::new(if emit == Emit::Exe { "a.out" } else { "-" }));
    let depfile = Depfile::asked_for(line, path)?;
    let mut job = Job::read(&options.translation, line)?;
    job.outputs.check(path)?;
    depfile.iter().try_for_each(|depfile| depfile.write(&job.outputs))?;
    if let Some(stage) = annotated {
        let printed = tasks::annotated(job.module.program(), &options.translation.settings(), stage)?;
        return write_source(job.module.program(), &printed, path, &job.outputs);
    }
    job.translate(emit)?;
    match emit {
        Emit::Mlir => {
            let text = job.module.to_text().map_err(|it| error::in_program(it, job.module.program()))?;
            job.outputs.write(path, text.as_bytes())
        }
        Emit::Source => {
            let printed = job.print(false)?;
            write_source(job.module.program(), &printed, path, &job.outputs)
        }
        Emit::Exe => {
            let executable = files::read(job.build()?)?;
            job.outputs.write_executable(path, &executable)
        }
    }
}

/// A SARIF report holds the errors too, since an editor or CI reads nothing else.
pub fn log_failure(options: &Options, line: &CommandLine, error: &anyhow::Error) {
    let report = options.translation.report.iter().flatten().find(|path| Format::of(path) == Format::Sarif);
    if let Some(path) = report {
        let mut outputs = Outputs::default();
        line.inputs().for_each(|input| outputs.protect(&input.path));
        // The error at hand matters more than one in logging it.
        _ = outputs.write(path, error::to_sarif(error).as_bytes());
    }
}

fn write_source(program: &Program, printed: &Printed, path: &Path, outputs: &Outputs) -> Result<()> {
    if !path.is_dir() && !path.to_string_lossy().ends_with('/') {
        let message = "there are several units: name a folder for them, as in `-o DIR/`";
        ensure!(printed.len() <= 1 || path == Path::new("-"), Usage(message.into()));
        return outputs.write(path, &printed.iter().flat_map(|(_, text)| text).copied().collect_vec());
    }
    // Units with the same name keep their folders.
    let names = units(program).map(|unit| Path::new(&unit.path).file_name()).counts();
    let destination = |source: &Path| -> PathBuf {
        let parts = source.components().filter(|part| matches!(part, Component::Normal(_)));
        path.components().chain(parts.tail(if names[&source.file_name()] > 1 { 1024 } else { 1 })).collect()
    };
    let destinations = printed.iter().map(|(id, _)| destination(Path::new(&program[*id].path))).collect_vec();
    if let Some(twice) = destinations.iter().duplicates().next() {
        bail!("two units would both be written to {}", twice.display());
    }
    destinations.iter().try_for_each(|file| outputs.check(file))?;
    for (file, (_, text)) in destinations.iter().zip(printed) {
        let folder = file.with_file_name("");
        std::fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
        outputs.write(file, text)?;
    }
    Ok(())
}
