//! Checks pcc on random valid programs.
//!
//! `generate` makes a program in the terms of `model`, and `emit` writes it in C or Fortran. Starting MPI costs
//! more than compiling a program, so a `Batch` links many independent programs into one executable. If that fails,
//! `shrink` finds the program and the statements that are to blame.

mod emit;
mod generate;
mod model;
mod shrink;

use anyhow::{Context, Result};
use fastrand::Rng;
pub use model::Language;
use model::Program;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use tempfile::TempDir;

/// What judges a batch.
#[derive(Clone, Debug)]
pub enum Judge {
    /// `pcc verify`, with this compiler and target.
    Pcc { path: PathBuf, target: String },
    /// GCC's sanitizers and run-time checks, which test the generator itself.
    Sanitizers,
}

/// Programs for one executable, and how to build and run it. All of this follows from a seed.
#[derive(Clone)]
pub struct Batch {
    language: Language,
    programs: Vec<Program>,
    flags: String,
}

#[derive(Debug)]
pub enum Verdict {
    /// With the number of loops in the report, and of those that are partitioned.
    Passed {
        loops: usize,
        partitioned: usize,
        is_self_contained: bool,
    },
    Failed {
        status: Option<i32>,
        message: String,
    },
}

impl Batch {
    pub fn new(seed: u64, size: usize, language: Option<Language>) -> Self {
        Self::generate(seed, size, language, false)
    }

    /// Programs that plain MPI source can mostly express.
    pub fn regular(seed: u64, size: usize, language: Option<Language>) -> Self {
        Self::generate(seed, size, language, true)
    }

    fn generate(seed: u64, size: usize, language: Option<Language>, is_regular: bool) -> Self {
        let mut rng = Rng::with_seed(seed);
        let languages = [Language::C, Language::Free, Language::C, Language::Fixed, Language::Free];
        let language = language.unwrap_or(languages[seed as usize % languages.len()]);
        let mode = match rng.u32(..16) {
            0 => "--parallelize=profitable",
            3 => "--parallelize=always --distribution=per-loop",
            4 => "--parallelize=always --distribution=replicated",
            1 => "--parallelize=always --fp-model=strict",
            2 => "--parallelize=always --print=ir",
            5 => "--parallelize=always --grid=3",
            6 => "--parallelize=always --grid=2 --cyclic=2",
            7 => "--parallelize=always --cyclic=3",
            8 | 9 => "--parallelize=always --locality=always",
            _ => "--parallelize=always",
        };
        let flags = format!("{mode} --widths {} -O{}", rng.u32(2..=5), u8::from(rng.u32(..8) == 0));
        let program = |number| {
            generate::program(rng.u64(..), language, format!("_{number}"), number == size, is_regular)
        };
        Self { language, programs: (1..=size).map(program).collect(), flags }
    }

    /// The same programs, with every legal graph of tasks forced apart.
    pub fn with_tasks(self) -> Self {
        self.unified_with("--tasks=always")
    }

    /// The same programs, with plain MPI calls wherever they are possible.
    pub fn with_direct_calls(self) -> Self {
        self.unified_with("--communication=direct")
    }

    /// Adds a flag that the baselines do not heed, and so leaves them out.
    fn unified_with(self, added: &str) -> Self {
        let flags = self.flags.split(' ').filter(|flag| !flag.starts_with("--distribution")).chain([added]);
        Self { flags: flags.collect::<Vec<_>>().join(" "), ..self }
    }

    pub fn file_name(&self) -> &'static str {
        match self.language {
            Language::C => "random.c",
            Language::Free => "random.f90",
            Language::Fixed => "random.f",
        }
    }

    pub fn source(&self) -> String {
        emit::source(&self.programs, self.language)
    }

    /// The shell command that judges the source file, in its folder.
    pub fn command(&self, judge: &Judge) -> String {
        // Arrays are passed as blocks of another shape, which both compilers warn of.
        let input = format!("-w {} -lm", self.file_name());
        let Judge::Pcc { path, target } = judge else {
            let compiler = match self.language {
                Language::C => "cc -ftrivial-auto-var-init=pattern",
                _ => {
                    "gfortran -fcheck=bounds,do,mem,pointer -finit-real=snan -finit-integer=-99999 -ffpe-trap=invalid"
                }
            };
            return format!(
                "{compiler} -fsanitize=address,undefined -fno-sanitize-recover=all {input} && timeout 60 ./a.out"
            );
        };
        let checks = "--check --tolerance 0 --timeout 60 --report=report.json";
        format!("'{}' verify --target={target} {} {checks} {input}", path.display(), self.flags)
    }

    pub fn judge(&self, judge: &Judge) -> Result<Verdict> {
        let folder = TempDir::new()?;
        fs::write(folder.path().join(self.file_name()), self.source())?;
        let mut shell = Command::new("timeout");
        shell
            .args(["600", "sh", "-c", &self.command(judge)])
            .current_dir(&folder)
            .env("TMPDIR", folder.path());
        let output = shell.stdin(Stdio::null()).output().context("cannot start a shell")?;
        if !output.status.success() {
            let message = String::from_utf8_lossy(&output.stderr).into();
            return Ok(Verdict::Failed { status: output.status.code(), message });
        }
        match judge {
            Judge::Pcc { .. } => read_report(&folder.path().join("report.json")),
            Judge::Sanitizers => Ok(Verdict::Passed { loops: 0, partitioned: 0, is_self_contained: false }),
        }
    }

    /// A smaller batch that fails with the same status.
    pub fn shrunk(&self, judge: &Judge, status: Option<i32>) -> Self {
        let with =
            |programs: Vec<Program>| Self { programs, language: self.language, flags: self.flags.clone() };
        with(shrink::shrink(
            self.programs.clone(),
            |programs| matches!(with(programs.into()).judge(judge), Ok(Verdict::Failed { status: got, .. }) if got == status),
        ))
    }
}

/// A program that rank 0 runs alone gives the right answer but tests nothing, so that is a failure.
fn read_report(path: &Path) -> Result<Verdict> {
    let report: serde_json::Value = serde_json::from_slice(&fs::read(path)?)?;
    if !report["alone"].is_null() {
        return Ok(Verdict::Failed {
            status: Some(0),
            message: format!("rank 0 runs alone: {}", report["alone"]),
        });
    }
    let loops = report["loops"].as_array().context("the report has no loops")?;
    Ok(Verdict::Passed {
        loops: loops.len(),
        partitioned: loops.iter().filter(|it| it["partitioned"] == true).count(),
        is_self_contained: report["needs_runtime"].as_array().is_some_and(Vec::is_empty),
    })
}
