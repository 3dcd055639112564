//! The subcommands, and the completions and man pages that are made from their options.

use crate::{calibrate, cli, explain, files, launch, predict, profile, verify};
use anyhow::{Context, Result};
use clap::{Arg, Command, CommandFactory, Parser, ValueHint};
use std::path::PathBuf;

struct Subcommand {
    name: &'static str,
    options: fn() -> Command,
    run: Run,
}

/// Takes the words after the subcommand's name.
type Run = fn(&[String]) -> Result<()>;

const SUBCOMMANDS: &[Subcommand] = &[
    Subcommand { name: "verify", options: verify::Options::command, run: verify::run },
    Subcommand { name: "calibrate", options: calibrate::Options::command, run: calibrate::run },
    Subcommand { name: "run", options: launch::Options::command, run: launch::run },
    Subcommand { name: "profile", options: profile::Options::command, run: profile::run },
    Subcommand { name: "predict", options: predict::Options::command, run: predict::run },
    Subcommand { name: "explain", options: explain::Options::command, run: explain::run },
    Subcommand { name: "completions", options: Completions::command, run: completions },
    Subcommand { name: "man", options: Man::command, run: man },
];

pub fn find(name: &str) -> Option<Run> {
    SUBCOMMANDS.iter().find(|it| it.name == name).map(|it| it.run)
}

/// The whole command line, with the inputs and subcommands that clap never gets to see.
fn tree() -> Command {
    let inputs = Arg::new("inputs").value_name("INPUTS").num_args(1..).value_hint(ValueHint::FilePath);
    let inputs =
        inputs.help("C and Fortran sources, .mlir files, objects, archives or compile_commands.json");
    let subcommands = SUBCOMMANDS.iter().map(|it| (it.options)().name(it.name));
    cli::Options::command().arg(inputs).subcommands(subcommands).disable_help_subcommand(true)
}

/// Prints the script that lets a shell complete pcc's commands and options.
#[derive(Parser, Debug)]
#[command(name = "pcc completions")]
struct Completions {
    /// The shell
    shell: clap_complete::Shell,
}

fn completions(words: &[String]) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(cli::parse_own::<Completions>(words)?.shell, &mut tree(), "pcc", &mut script);
    files::write_stdout(&script)
}

/// Prints the man page of pcc.
#[derive(Parser, Debug)]
#[command(name = "pcc man")]
struct Man {
    /// Write it to this folder instead, with a page for each subcommand
    #[arg(value_hint = ValueHint::DirPath)]
    folder: Option<PathBuf>,
}

fn man(words: &[String]) -> Result<()> {
    let Some(folder) = cli::parse_own::<Man>(words)?.folder else {
        let mut page = Vec::new();
        clap_mangen::Man::new(tree()).render(&mut page)?;
        return files::write_stdout(&page);
    };
    let written = std::fs::create_dir_all(&folder).and_then(|()| clap_mangen::generate_to(tree(), &folder));
    written.with_context(|| format!("cannot write to {}", folder.display()))
}
