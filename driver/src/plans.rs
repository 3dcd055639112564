//! `--plan` and `--write-plan`.

use crate::diagnostics::ErrorCode;
use crate::error::{self, Usage};
use crate::files::{self, Outputs};
use anyhow::{Result, ensure};
use clap::Args;
use pcc_dialects::ir::Program;
use pcc_directives::{Plan, write_plan};
use pcc_passes::pipelines::Target;
use std::path::PathBuf;

#[derive(Args, Debug)]
pub struct PlanOptions {
    /// Divide the loops that this plan lists, with no more than its transfers
    #[arg(long, value_name = "FILE")]
    plan: Option<String>,
    /// Write the divided loops and their transfers as a plan, to edit
    #[arg(long, value_name = "FILE")]
    write_plan: Option<PathBuf>,
}

impl PlanOptions {
    pub fn are_given(&self) -> bool {
        self.plan.is_some() || self.write_plan.is_some()
    }

    /// Reads the user's plan, if there is one, and gives the program's loops its advice.
    pub fn advise(
        &self,
        program: &mut Program,
        target: Target,
        outputs: &mut Outputs,
    ) -> Result<Option<Plan>> {
        ensure!(
            !self.are_given() || matches!(target, Target::Mpi | Target::Hybrid),
            Usage(format!("plans are for MPI, not for --target={target}"))
        );
        let Some(path) = &self.plan else { return Ok(None) };
        outputs.protect(path);
        let text = String::from_utf8_lossy(&files::read(path)?).into_owned();
        let plan = Plan::read(path, text.trim_start_matches('\u{feff}'), program);
        let plan = plan.map_err(|errors| error::in_files_as(ErrorCode::InvalidPlan, &errors))?;
        plan.advise(program);
        Ok(Some(plan))
    }

    /// Writes the plan that the passes have followed, and holds it against the user's.
    pub fn conclude(&self, program: &Program, given: Option<&Plan>, outputs: &Outputs) -> Result<()> {
        self.write_plan.iter().try_for_each(|path| outputs.write(path, write_plan(program).as_bytes()))?;
        let outcome = given.map_or(Ok(()), |plan| plan.check(program));
        outcome.map_err(|errors| error::in_files_as(ErrorCode::InvalidPlan, &errors))
    }
}
