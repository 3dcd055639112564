//! The options for task parallelism, and the two forms in which tasks are shown.

use crate::backend::Printed;
use crate::cli::one_of;
use crate::error;
use anyhow::Result;
use clap::Args;
use pcc_dialects::ir::Program;
use pcc_passes::manager::{Module, RunOptions};
use pcc_passes::pipelines::{self, Settings, TASK_PROFILE, TaskSettings, TaskStage, Tasks};
use pcc_printer::Annotating;
use std::path::PathBuf;

#[derive(Args, Debug)]
#[command(next_help_heading = "Tasks")]
pub struct TaskOptions {
    /// Run independent statements side by side where that pays, wherever it is legal, or nowhere
    #[arg(long, default_value_t, value_name = "WHEN", value_parser = one_of::<Tasks>())]
    pub tasks: Tasks,
    /// Build a serial program that times its tasks, and writes the times to FILE
    #[arg(long, value_name = "FILE", require_equals = true, num_args = 0..=1, default_missing_value = TASK_PROFILE)]
    pub profile_generate: Option<String>,
    /// Take the tasks' times from FILE
    #[arg(long, value_name = "FILE", require_equals = true, num_args = 0..=1, default_missing_value = TASK_PROFILE)]
    pub profile_use: Option<String>,
    /// Also write every statement's task and edges to FILE, for Graphviz
    #[arg(long, value_name = "FILE")]
    pub task_graph: Option<PathBuf>,
    /// Write the source with `acpt` lines, as they stand after this stage, instead of translating it
    #[arg(long, value_name = "STAGE", value_parser = one_of::<TaskStage>(), conflicts_with = "profile_generate")]
    pub annotate: Option<TaskStage>,
}

impl TaskOptions {
    pub fn settings(&self) -> TaskSettings {
        TaskSettings {
            when: self.tasks,
            generated_profile: self.profile_generate.clone(),
            used_profile: self.profile_use.clone(),
        }
    }
}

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
