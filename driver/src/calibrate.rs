//! `pcc calibrate`: measures a machine into a file that `--machine` and `PCC_MACHINE` take.

use crate::backend::runtime::Runtime;
use crate::cli;
use crate::files::{self, Outputs};
use crate::launch::Launcher;
use crate::tool::{self, Tool};
use anyhow::{Context, Result, ensure};
use clap::Parser;
use pcc_dialects::ir::Program;
use std::path::PathBuf;

const MAIN: &str = "void pcc_start(void);\nint pcc_calibrate(void);\nint main(void) { pcc_start(); return pcc_calibrate(); }\n";

/// Measures this machine's operations, messages and caches, for the cost model.
#[derive(Parser, Debug)]
#[command(name = "pcc calibrate")]
pub struct Options {
    /// The file to write
    #[arg(short, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// The ranks that take part, and that the compiler then plans for
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u32).range(2..))]
    ranks: u32,
    /// Only build the measuring program, which prints the file when a cluster's own launcher runs it
    #[arg(long, value_name = "PATH", conflicts_with_all = ["output", "ranks"])]
    program: Option<PathBuf>,
}

pub fn run(words: &[String]) -> Result<()> {
    let (options, outputs) = (cli::parse_own::<Options>(words)?, Outputs::default());
    let program = build()?;
    if let Some(path) = &options.program {
        return outputs.write_executable(path, &files::read(program)?);
    }
    let mut launch = Launcher::find()?.command(&program, options.ranks);
    let run = launch.env_remove("PCC_MACHINE").output().context("cannot start the measuring program")?;
    ensure!(run.status.success(), "the measuring program failed:\n{}", String::from_utf8_lossy(&run.stderr));
    outputs.write(&options.output, &run.stdout)
}

fn build() -> Result<PathBuf> {
    let folder = files::scratch_folder()?;
    files::write_scratch(&folder.join("calibrate.c"), MAIN.as_bytes())?;
    let libraries = Runtime::prepare(None)?.link_flags(&Program::default(), &Default::default());
    let mut compiler = Tool::MpiCc.command()?;
    tool::run(compiler.current_dir(&folder).args(["calibrate.c", "-o", "calibrate"]).args(libraries))?
        .show()?;
    Ok(folder.join("calibrate"))
}
