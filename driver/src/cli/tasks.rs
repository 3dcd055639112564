//! The options for task parallelism.

use super::one_of;
use clap::Args;
use pcc_passes::pipelines::{TASK_PROFILE, TaskSettings, TaskStage, Tasks};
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
