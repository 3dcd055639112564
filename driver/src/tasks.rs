//! The two forms in which tasks are shown.

use crate::backend::Printed;
use crate::error;
use anyhow::Result;
use pcc_dialects::ir::Program;
use pcc_passes::manager::{Module, RunOptions};
use pcc_passes::pipelines::{self, Settings, TaskStage};
use pcc_printer::Annotating;

pub fn graphviz(program: &Program, settings: &Settings) -> Result<String> {
    Ok(pcc_passes::graphviz(shown(program, settings, TaskStage::Scheduled)?.program()))
}

pub fn annotated(program: &Program, settings: &Settings, stage: TaskStage) -> Result<Printed> {
    let module = shown(program, settings, stage)?;
    let machine = pcc_passes::machine::of(program)?;
    let transfer_time = |bytes: u64| (machine.message(bytes) / 1000) as u64;
    let how = Annotating {
        transfer_time: (stage >= TaskStage::Timed).then_some(&transfer_time),
        is_merged: stage >= TaskStage::Merged,
    };
    Ok(pcc_printer::annotate(module.program(), how))
}

/// A copy of the program in which every statement is a task.
fn shown(program: &Program, settings: &Settings, stage: TaskStage) -> Result<Module> {
    let mut module = Module::from_program(program.clone());
    let outcome = module.run(&pipelines::showing_tasks(settings, stage), &RunOptions::default());
    outcome.map_err(|error| error::in_program(error, program))?;
    Ok(module)
}
