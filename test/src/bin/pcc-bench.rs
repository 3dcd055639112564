//! Times whole programs as pcc builds them, beside the serial build and the automatic peers.

use anyhow::{Context, Result, ensure};
use clap::Parser;
use pcc_test::{LOCAL_MPI, entries, name_of};
use std::fmt::Write;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

/// Prints a table of speed-ups over the serial build, and draws it.
#[derive(Parser)]
struct Options {
    /// Folders that each hold a program's sources and `stdin.large`
    #[arg(required = true)]
    programs: Vec<PathBuf>,
    /// The compiler to measure
    #[arg(long, value_name = "PATH", default_value = "target/release/pcc")]
    pcc: PathBuf,
    /// The number of ranks or threads
    #[arg(long, default_value_t = 2)]
    cores: u32,
    /// The number of runs, whose median counts
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// A command that starts each run, such as `taskset -c 0,1`
    #[arg(long, value_name = "COMMAND", default_value = "")]
    runner: String,
    /// Where to write the chart
    #[arg(long, value_name = "FILE.svg")]
    chart: Option<PathBuf>,
}

/// The contenders besides the serial build, each with its colour in the chart.
const CONTENDERS: [(&str, &str); 4] =
    [("GCC autopar", "#b8b8b8"), ("Polly", "#6f6f6f"), ("pcc, MPI", "#e69f00"), ("pcc, OpenMP", "#0072b2")];

/// A name, and each contender's speed-up. Polly reads no Fortran.
type Row = (String, Vec<Option<f64>>);

fn main() -> Result<()> {
    let options = Options::parse();
    println!("| Program | {} |\n|---|---|---|---|---|", CONTENDERS.map(|it| it.0).join(" | "));
    let mut rows = vec![];
    for folder in &options.programs {
        rows.push((name_of(folder), speed_ups(&options, &folder.canonicalize()?)?));
        rows.last().into_iter().for_each(print_row);
    }
    let mean = |column: usize| {
        let logarithms: Vec<f64> = rows.iter().filter_map(|row| row.1[column].map(f64::ln)).collect();
        (!logarithms.is_empty()).then(|| (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp())
    };
    let means = ("geometric mean".to_owned(), (0..CONTENDERS.len()).map(mean).collect());
    print_row(&means);
    rows.push(means);
    options.chart.map_or(Ok(()), |path| Ok(fs::write(path, chart(&rows)?)?))
}

fn print_row((name, figures): &Row) {
    let cells: Vec<_> = figures.iter().map(|it| it.map_or(String::new(), |it| format!("{it:.2}"))).collect();
    println!("| {name} | {} |", cells.join(" | "));
}

fn speed_ups(options: &Options, folder: &Path) -> Result<Vec<Option<f64>>> {
    let has_ending =
        |path: &PathBuf, endings: &[&str]| endings.iter().any(|it| path.extension() == Some(it.as_ref()));
    let sources: Vec<_> =
        entries(folder).into_iter().filter(|it| has_ending(it, &["c", "f", "f90"])).collect();
    let is_c = sources.iter().all(|it| has_ending(it, &["c"]));
    let (gcc, pcc, cores) =
        (if is_c { "gcc" } else { "gfortran" }, options.pcc.canonicalize()?, options.cores);
    let mpirun = format!("mpirun.openmpi --bind-to none -n {cores}");
    let builds = [
        Some((Path::new(gcc), String::new(), "")),
        Some((Path::new(gcc), format!("-ftree-parallelize-loops={cores}"), "")),
        is_c.then(|| (Path::new("clang-22"), "-mllvm -polly -mllvm -polly-parallel -lgomp".into(), "")),
        Some((&pcc, "--target=mpi".into(), &mpirun)),
        Some((&pcc, "--target=openmp".into(), "")),
    ];
    let (scratch, mut runs) = (tempfile::tempdir()?, vec![]);
    for (number, build) in builds.iter().enumerate() {
        let Some((compiler, flags, launcher)) = build else { continue };
        let executable = scratch.path().join(number.to_string());
        let mut command = Command::new(compiler);
        command.args(&sources).args(flags.split_whitespace()).args([
            "-O3",
            "-march=native",
            "-w",
            "-lm",
            "-o",
        ]);
        run(command.arg(&executable).current_dir(&scratch))?;
        let words =
            [&options.runner[..], launcher].into_iter().flat_map(str::split_whitespace).map(PathBuf::from);
        runs.push((number, words.chain([executable]).collect::<Vec<_>>()));
    }
    // Contenders take turns, so that a slow spell of the machine hits them alike.
    let mut times = vec![vec![]; builds.len()];
    for (number, words) in (0..options.rounds).flat_map(|_| &runs) {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).current_dir(&scratch).stdin(File::open(folder.join("stdin.large"))?);
        times[*number].push(run(command.env("OMP_NUM_THREADS", cores.to_string()).envs(LOCAL_MPI))?);
    }
    times.iter_mut().for_each(|it| it.sort_by(f64::total_cmp));
    let median = |times: &Vec<f64>| times.get(times.len() / 2).copied();
    Ok(times[1..].iter().map(|it| Some(median(&times[0])? / median(it)?)).collect())
}

/// The seconds that a command takes.
fn run(command: &mut Command) -> Result<f64> {
    let start = Instant::now();
    let status = command.stdout(Stdio::null()).status().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(status.success(), "{command:?} ended with {status}");
    Ok(start.elapsed().as_secs_f64())
}

/// Horizontal bars, a group for each row.
fn chart(rows: &[Row]) -> Result<String> {
    let (left, top, bar, group) = (130.0, 40.0, 8.0, 42.0);
    let most = rows.iter().flat_map(|row| row.1.iter().flatten()).fold(1.0, |most, it| it.ceil().max(most));
    let (scale, bottom) = (540.0 / most, top + group * rows.len() as f64);
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='700' height='{}' font-family='sans-serif' font-size='12'>\n\
         <rect width='100%' height='100%' fill='white'/>\n",
        bottom + 24.0
    );
    for (position, (name, colour)) in (0..).zip(CONTENDERS) {
        let x = left + 120.0 * f64::from(position);
        writeln!(
            svg,
            "<rect x='{x}' y='10' width='12' height='12' fill='{colour}'/><text x='{}' y='20'>{name}</text>",
            x + 16.0
        )?;
    }
    for tick in 1..=most as u32 {
        let x = left + scale * f64::from(tick);
        writeln!(
            svg,
            "<path d='M{x:.1} {top}V{bottom}' stroke='#ddd'/><text x='{x:.1}' y='{}' text-anchor='middle'>{tick}×</text>",
            bottom + 14.0
        )?;
    }
    for (position, (name, figures)) in (0..).zip(rows) {
        let y = top + group * f64::from(position);
        writeln!(svg, "<text x='{}' y='{}' text-anchor='end'>{name}</text>", left - 8.0, y + 20.0)?;
        for ((number, figure), (_, colour)) in (0..).zip(figures).zip(CONTENDERS) {
            let (y, width) = (y + bar * f64::from(number), scale * figure.unwrap_or(0.0));
            writeln!(
                svg,
                "<rect x='{left}' y='{y}' width='{width:.1}' height='{}' fill='{colour}'/>",
                bar - 1.0
            )?;
        }
    }
    Ok(svg + "</svg>\n")
}
