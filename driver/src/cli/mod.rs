//! The command line. pcc's own options go to clap; inputs and gcc's flags keep their order.

pub mod flags;
mod line;
mod tasks;

pub use line::{CommandLine, Input, InputKind, Word, split};

use crate::pipeline::Pipeline;
use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, ValueEnum};
use pcc_passes::pipelines::{
    ArraySyntax, Communication, Distribution, FpModel, Locality, Notation, Parallelize, Settings, Target,
};
use std::path::PathBuf;
use std::str::FromStr;
use strum::VariantNames;

const MORE_HELP: &str = "\
Inputs are C and Fortran sources, .mlir files or `-`, objects and archives, mixed in any order, or a
compile_commands.json.
gcc's flags (-I -D -U -O -f... -m... -g -W... -std= -L -l) mean what they mean to gcc.
`pcc verify` builds a program both ways and compares the runs: see `pcc verify --help`.
`pcc explain CODE` explains a diagnostic. `pcc man` and `pcc completions SHELL` print what their names say.

The back-end compilers are PCC_CC, PCC_FC, PCC_MPICC and PCC_MPIFC (cc, gfortran, mpicc, mpif90).
Exit status: 0 done, 1 the input is at fault, 2 usage, 3 a fault in pcc.";

/// Turns a serial Fortran or C program into a parallel one.
#[derive(Parser, Debug)]
#[command(name = "pcc", version, args_override_self = true, after_help = MORE_HELP)]
#[command(override_usage = "pcc [OPTIONS] INPUTS...\n       pcc verify [OPTIONS] INPUTS... [-- ARGS...]")]
pub struct Options {
    /// The output file; for source, also a folder (DIR/) in which each file keeps its name
    #[arg(short, value_name = "PATH", allow_hyphen_values = true)]
    pub output: Option<PathBuf>,
    /// Make objects that carry their IR; the link step parallelizes the whole program
    #[arg(short, conflicts_with = "emit")]
    pub compile_only: bool,
    /// What to write [default: exe, or mlir when the input is MLIR]
    #[arg(long, value_name = "FORM")]
    pub emit: Option<Emit>,
    /// Compile the inputs as they are, for the environment of pcc.h; implied if the main program's file uses it
    #[arg(long)]
    pub hand_written: bool,
    #[command(flatten)]
    pub translation: Translation,
    /// List the passes and their options
    #[arg(long, help_heading = "Queries")]
    pub list_passes: bool,
    /// Print the pipeline that would run
    #[arg(long, help_heading = "Queries")]
    pub print_pipeline: bool,
    /// Print the flags that compiling emitted source needs
    #[arg(long, help_heading = "Queries")]
    pub print_compile_flags: bool,
    /// Print the flags that linking emitted source needs
    #[arg(long, help_heading = "Queries")]
    pub print_link_flags: bool,
}

// How a program is translated: the options that `pcc` and `pcc verify` share.
#[derive(Args, Debug)]
pub struct Translation {
    /// The kind of parallel program to write
    #[arg(long, default_value_t, value_parser = one_of::<Target>())]
    pub target: Target,
    /// Divide the loops that are worth it, or every legal loop
    #[arg(long, default_value_t, value_name = "WHEN", value_parser = one_of::<Parallelize>())]
    pub parallelize: Parallelize,
    /// One distribution for the whole program, or one of two classic baselines
    #[arg(long, default_value_t, value_name = "STRATEGY", value_parser = one_of::<Distribution>())]
    pub distribution: Distribution,
    /// Plain MPI calls or the runtime; by default, plain calls in source if they cost no speed
    #[arg(long, default_value_t, value_name = "HOW", value_parser = one_of::<Communication>())]
    pub communication: Communication,
    /// Force a process grid of 1, 2 or 3 dimensions, wherever a nest allows it
    #[arg(long, value_name = "DIMENSIONS", value_parser = clap::value_parser!(u32).range(1..=3))]
    pub grid: Option<u32>,
    /// Deal out all loops in turn, in blocks of this many iterations
    #[arg(long, value_name = "SIZE", value_parser = clap::value_parser!(u32).range(1..))]
    pub cyclic: Option<u32>,
    /// Plan for the machine in this file, which `pcc calibrate` writes
    #[arg(long, value_name = "FILE")]
    pub machine: Option<String>,
    /// For --target=craft, whose directives to write
    #[arg(long, default_value_t, value_name = "NAME", value_parser = one_of::<Notation>())]
    pub notation: Notation,
    /// For --target=craft, whether loops that match become array assignments, SUM, MATMUL and their like
    #[arg(long, default_value_t, value_name = "WHEN", value_parser = one_of::<ArraySyntax>())]
    pub array_syntax: ArraySyntax,
    /// Whether recognised reductions may round differently from the serial program
    #[arg(long, default_value_t, value_name = "MODEL", value_parser = one_of::<FpModel>())]
    pub fp_model: FpModel,
    /// Reorder loops for caches and vector units where it should pay, wherever it is legal, or nowhere
    #[arg(long, default_value_t, value_name = "WHEN", value_parser = one_of::<Locality>())]
    pub locality: Locality,
    /// Read what procedures without source do from a table; may be given several times
    #[arg(long, value_name = "FILE")]
    pub effects: Vec<String>,
    #[command(flatten)]
    pub plans: crate::plans::PlanOptions,
    /// Print untouched code as it was written, or every statement from its operations
    #[arg(long, default_value = "original", value_name = "FROM")]
    pub print: Print,
    /// Explain each loop, on standard error or in FILE (text, or .html, .json or .sarif by its ending)
    #[arg(long, value_name = "FILE", require_equals = true)]
    pub report: Option<Option<PathBuf>>,
    /// Add the times and bytes of a run, which PCC_PROFILE=FILE records, to an HTML or JSON report
    #[arg(long, value_name = "FILE", requires = "report")]
    pub report_profile: Option<PathBuf>,
    /// Show what keeps each loop from being divided, with excerpts from the source
    #[arg(long)]
    pub remarks: bool,
    /// Run this pipeline, in MLIR's syntax or from @FILE, instead of the target's, which it can name as `default`
    #[arg(long, value_name = "PIPELINE", help_heading = "Passes", value_parser = Pipeline::read)]
    pub pass_pipeline: Option<Pipeline>,
    /// Print the IR on standard error after each pass
    #[arg(long, help_heading = "Passes")]
    pub print_ir_after_all: bool,
    /// Print each pass's time on standard error
    #[arg(long, help_heading = "Passes")]
    pub time_passes: bool,
    /// Verify the IR after each pass
    #[arg(long, help_heading = "Passes")]
    pub verify_each: bool,
    #[command(flatten)]
    pub tasks: tasks::TaskOptions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Emit {
    Exe,
    Source,
    Mlir,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Print {
    Original,
    Ir,
}

fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse::<T>())
}

impl Translation {
    /// The user's pipeline, or else the one that the settings stand for.
    pub fn pipeline(&self, settings: &Settings) -> String {
        let default = pcc_passes::pipelines::pipeline(settings);
        self.pass_pipeline.as_ref().map(|it| it.with_default(&default)).unwrap_or(default)
    }

    pub fn settings(&self) -> Settings {
        let Self { target, parallelize, distribution, fp_model, locality, communication, .. } = *self;
        Settings {
            target,
            parallelize,
            distribution,
            fp_model,
            communication,
            // A plan speaks of the loops as they are written.
            locality: if self.plans.are_given() { Locality::Never } else { locality },
            grid: self.grid,
            cyclic: self.cyclic,
            tasks: self.tasks.settings(),
            notation: self.notation,
            array_syntax: self.array_syntax,
            makes_executable: false,
        }
    }
}

/// The options of a subcommand that takes none of gcc's flags.
pub fn parse_own<T: Parser>(words: &[String]) -> Result<T> {
    Ok(T::try_parse_from([T::command().get_name().to_owned()].iter().chain(words))?)
}

/// Splits the words between the options `T` and the command line that gcc would understand.
pub fn parse<T: Parser>(name: &str, words: &[String]) -> Result<(T, CommandLine)> {
    let command = T::command();
    let takes_next_word = |word: &str| {
        let option = command.get_arguments().find(|it| it.get_long() == word.strip_prefix("--"));
        option.is_some_and(|it| it.get_action().takes_values() && !it.is_require_equals_set())
    };
    let (own, line) = split(words, takes_next_word)?;
    Ok((T::try_parse_from([name.to_owned()].into_iter().chain(own))?, line))
}

#[cfg(test)]
mod tests {
    use super::*;
    use pcc_dialects::ir::Language;

    fn parsed(text: &str) -> (Options, CommandLine) {
        parse("pcc", &shlex::split(text).unwrap()).unwrap()
    }

    #[test]
    fn flags_are_joined_with_their_values() {
        let (_, line) = parsed("-I inc -D N=4 a.c -Xlinker -z --param x=1 -MF a.d -l m");
        let expected = ["-Iinc", "-DN=4", "--for-linker=-z", "--param=x=1", "-MFa.d", "-lm"];
        assert_eq!(line.flags().collect::<Vec<_>>(), expected);
    }

    #[test]
    fn own_options_take_their_values_in_either_spelling() {
        let (options, line) = parsed("--target serial --report a.F90 -oheat --emit=source b.o");
        assert_eq!(options.translation.target, Target::Serial);
        assert_eq!(options.translation.report, Some(None));
        assert_eq!((options.output, options.emit), (Some("heat".into()), Some(Emit::Source)));
        let kinds: Vec<_> = line.inputs().map(|input| input.kind).collect();
        assert_eq!(kinds, [InputKind::Source(Language::FreeFortran), InputKind::Binary]);
    }
}
