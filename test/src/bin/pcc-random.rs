//! Checks pcc on as many random programs as asked. See `docs/testing.md`.

use anyhow::{Context, Result};
use clap::Parser;
use pcc_test::random::{Batch, Judge, Language, Verdict};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// Compares pcc's builds of random valid programs with the serial builds.
#[derive(Parser)]
struct Options {
    /// The compiler to check
    #[arg(long, value_name = "PATH", default_value = "target/release/pcc")]
    pcc: PathBuf,
    /// pcc's target
    #[arg(long, default_value = "mpi")]
    target: String,
    /// The number of programs
    #[arg(long, default_value_t = 100)]
    count: usize,
    /// The number of programs in one executable
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..))]
    batch: u16,
    /// The first batch's seed. The next batches count up from it
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Use one language only
    #[arg(long)]
    language: Option<Language>,
    /// Force tasks wherever they are legal
    #[arg(long)]
    tasks: bool,
    /// Use plain MPI calls wherever they are possible
    #[arg(long)]
    direct: bool,
    /// Make programs that plain MPI source can mostly express
    #[arg(long)]
    regular: bool,
    /// Check the programs themselves, with GCC's sanitizers, instead of pcc
    #[arg(long)]
    sanitize: bool,
    /// Go on after a failure, and do not shrink it
    #[arg(long)]
    keep_going: bool,
    /// Where failing programs are left, in a folder for each seed
    #[arg(long, value_name = "DIR", default_value = "target/random")]
    failures: PathBuf,
}

fn main() -> Result<ExitCode> {
    let options = Options::parse();
    let judge = if options.sanitize {
        Judge::Sanitizers
    } else {
        let path = options
            .pcc
            .canonicalize()
            .with_context(|| format!("--pcc: cannot find {}", options.pcc.display()))?;
        Judge::Pcc { path, target: options.target }
    };
    let (mut passed, mut failed_batches) = (0, 0);
    for (seed, start) in (options.seed..).zip((0..options.count).step_by(options.batch.into())) {
        let size = (options.count - start).min(options.batch.into());
        let batch = if options.regular { Batch::regular } else { Batch::new }(seed, size, options.language);
        let batch = if options.direct { batch.with_direct_calls() } else { batch };
        let batch = if options.tasks { batch.with_tasks() } else { batch };
        match batch.judge(&judge)? {
            Verdict::Passed { loops, partitioned, is_self_contained } => {
                passed += size;
                let plain = if is_self_contained && options.direct { ", without the runtime" } else { "" };
                println!(
                    "seed {seed}: {partitioned} of {loops} loops partitioned{plain}; {passed} programs have passed"
                );
            }
            Verdict::Failed { status, message } => {
                failed_batches += 1;
                println!("seed {seed} FAILED:\n{message}");
                let folder = options.failures.join(seed.to_string());
                leave(&batch, &judge, &folder)?;
                if !options.keep_going {
                    println!("Shrinking it...");
                    leave(&batch.shrunk(&judge, status), &judge, &folder.join("shrunk"))?;
                    break;
                }
            }
        }
    }
    println!("{passed} programs passed, and {failed_batches} batches failed");
    Ok(if failed_batches == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn leave(batch: &Batch, judge: &Judge, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    fs::write(folder.join(batch.file_name()), batch.source())?;
    println!("To repeat it: (cd '{}' && {} </dev/null)", folder.display(), batch.command(judge));
    Ok(())
}
