//! Programs that call the runtime by hand, built and run under Open MPI and MPICH in checking mode.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mpi {
    Open,
    Mpich,
}

/// MPICH spins while it waits, so it gets few ranks.
const JOBS: [(Mpi, usize); 5] =
    [(Mpi::Open, 1), (Mpi::Open, 2), (Mpi::Open, 7), (Mpi::Mpich, 1), (Mpi::Mpich, 3)];

fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn succeed(command: &mut Command) {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
}

/// Built without optimization, so that overflow checks are on.
static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| {
    let library = Path::new(env!("CARGO_TARGET_TMPDIR")).join("libpcc_runtime.a");
    let compile = |path: &str, flags: &[&str]| {
        let mut rustc = Command::new("rustc");
        rustc.current_dir(env!("CARGO_TARGET_TMPDIR")).args(["--edition=2024", "-Cpanic=abort", "-L."]);
        succeed(rustc.args(flags).arg(source(path)));
    };
    compile("../cost/src/lib.rs", &["--crate-name=pcc_cost", "--crate-type=rlib"]);
    compile("src/lib.rs", &["--crate-name=pcc_runtime", "--crate-type=staticlib", "--extern=pcc_cost"]);
    library
});

struct Program {
    folder: tempfile::TempDir,
    mpi: Mpi,
}

#[derive(Debug)]
struct Outcome {
    status: Option<i32>,
    output: String,
    errors: String,
}

impl Program {
    fn build(name: &str, mpi: Mpi, flags: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let compiler = |name: &str| {
            let mut command =
                Command::new(format!("{name}.{}", if mpi == Mpi::Open { "openmpi" } else { "mpich" }));
            command.current_dir(&folder).arg("-O2").arg("-I").arg(source("include"));
            command
        };
        succeed(compiler("mpicc").arg("-c").arg(source("include/pcc_mpi.c")));
        let is_fortran = name.ends_with(".f90");
        let wrapped = fs::read_to_string(source("include/wrapped.txt")).unwrap();
        succeed(
            compiler(if is_fortran { "mpif90" } else { "mpicc" })
                .args(flags)
                .args(is_fortran.then(|| source("include/pcc_runtime.f90")))
                .args([&source("tests/programs").join(name), Path::new("pcc_mpi.o"), &LIBRARY])
                .args(wrapped.lines().map(|symbol| format!("-Wl,--wrap={symbol}")))
                .args(["-Wl,--gc-sections,--strip-debug", "-lm"]),
        );
        fs::write(folder.path().join("input"), "6 7\n").unwrap();
        Self { folder, mpi }
    }

    /// One rank runs without a launcher.
    fn run(&self, ranks: usize, arguments: &[&str]) -> Outcome {
        let launcher = match self.mpi {
            _ if ranks == 1 => String::new(),
            Mpi::Open => format!("mpirun.openmpi --allow-run-as-root --oversubscribe -n {ranks}"),
            Mpi::Mpich => format!("mpirun.mpich -launcher fork -hosts 127.0.0.1 -n {ranks}"),
        };
        let output = Command::new("timeout")
            .arg("120")
            .args(launcher.split_whitespace())
            .arg("./a.out")
            .args(arguments)
            .current_dir(&self.folder)
            .envs([("OMPI_MCA_btl", "self,vader"), ("OMPI_MCA_oob_tcp_if_include", "lo")])
            .envs([("HYDRA_IFACE", "lo"), ("UCX_TLS", "self,sm"), ("PCC_CHECK", "1"), ("PCC_STATS", "1")])
            .stdin(File::open(self.folder.path().join("input")).unwrap())
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Outcome { status: output.status.code(), output: text(output.stdout), errors: text(output.stderr) }
    }
}

/// Checks the output, word by word, and the status of every job.
fn check_all_jobs(name: &str, flags: &[&str], status: i32, expected: &str) {
    for jobs in JOBS.chunk_by(|a, b| a.0 == b.0) {
        let program = Program::build(name, jobs[0].0, flags);
        for &(mpi, ranks) in jobs {
            let outcome = program.run(ranks, &[]);
            let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
            assert_eq!(words(&outcome.output), words(expected), "{mpi:?} on {ranks}: {}", outcome.errors);
            assert_eq!(outcome.status, Some(status), "{mpi:?} on {ranks}: {}", outcome.errors);
        }
    }
}

#[test]
fn loops_give_the_serial_results() {
    let expected = "index 1200 after -1 flipped 294686 element 687 grown row 898739 rows 3876 104672
        195 0x8.0000000000000ap-3 -1024 5 90 6 0 7 wide 427637 running 298 prefix 110782
        cleared 2 0 0 99998 again 0";
    check_all_jobs("loops.c", &[], 0, expected);
}

#[test]
fn all_ranks_see_the_world_of_rank_0() {
    let expected = "random 1804289383 input 2 product 42 written 168890 sum 449985000 end 1 error 0
        line 6 number 29998 position 168884 next 57 changed 79998 closed 0 missing 1 errno 2
        piped 42 status 768 first 48
        wrote 5 read 4 text 111 size 5 closed 0 renamed 0 removed 0 again -1 errno 2 log 5 ranks agree 1";
    check_all_jobs("world.c", &["-D_FORTIFY_SOURCE=2", "-D_FILE_OFFSET_BITS=64"], 0, expected);
}

#[test]
fn fortran_passes_any_kind_and_ends_with_the_status_of_an_input_error() {
    let expected = "5786 3 4 4 T -32 32 kkkkk 12 11 11 T 202 16 504 5";
    check_all_jobs("kinds.f90", &[], 2, expected);
    let program = Program::build("kinds.f90", Mpi::Open, &["-fdefault-integer-8", "-fdefault-real-8"]);
    assert!(program.run(3, &[]).output.split_whitespace().eq(expected.split_whitespace()));
}

#[test]
fn a_job_ends_however_its_ranks_do() {
    let endings = [
        ("alone", 0, "so far\nlast 63, unfetched 63\n", ""),
        ("poisoned", 0, "so far\nlast 63, unfetched -1\n", "pcc: endings.c:loop"),
        ("all", 7, "so far\n", ""),
        ("root", 2, "so far\n", ""),
        ("last block", 5, "so far\n", "pcc: rank 1 exited with status 5 before the others"),
        ("diverging", 3, "so far\n", "diverged after the start: rank 0 has reached endings.c:loop"),
    ];
    for mpi in [Mpi::Open, Mpi::Mpich] {
        let program = Program::build("endings.c", mpi, &[]);
        for (ending, status, output, message) in endings {
            let outcome = program.run(2, &[ending]);
            assert_eq!((outcome.status, &*outcome.output), (Some(status), output), "{mpi:?}, {ending}");
            assert!(outcome.errors.contains(message), "{mpi:?}, {ending}: {outcome:?}");
        }
        // Each launcher has its own way to report SIGABRT.
        let aborted = Some(if mpi == Mpi::Open { 128 + 6 } else { 6 });
        let outcome = program.run(2, &["assertion"]);
        assert!(
            outcome.output.starts_with("so far\n") && outcome.errors.contains("argc == 0"),
            "{outcome:?}"
        );
        assert_eq!((outcome.status, program.run(2, &["crash"]).status), (aborted, aborted));
    }
}

#[test]
fn the_header_is_c89() {
    let flags = ["-std=c89", "-pedantic-errors", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", "-I"];
    succeed(Command::new("cc").args(flags).arg(source("include")).arg(source("tests/programs/c89.c")));
}
