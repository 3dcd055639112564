//! Runs each folder under `programs/` through `pcc verify`, and checks its loops' verdicts.
//!
//! A folder holds sources, and may hold `args` and `stdin`. A comment `expect: parallel` or `expect: serial`
//! on a loop's header says what the report must say. Those marks are model-labelled.

use libtest_mimic::{Arguments, Trial};
use pcc_test::{Sandbox, entries, fixtures, name_of};
use serde_json::Value;
use std::path::Path;

/// One in how many programs runs under MPICH too. Its ranks spin, which is slow on few cores.
const MPICH_SPARSENESS: usize = 6;
const HYBRID_SPARSENESS: usize = 5;

fn main() {
    let folders = entries(&fixtures("programs")).into_iter().flat_map(|group| entries(&group));
    let mut trials = Vec::new();
    for (index, folder) in folders.enumerate() {
        let mut add = |way: &str, test: fn(&Path)| {
            let folder = folder.clone();
            trials.push(Trial::test(format!("{way}::{}", name_of(&folder)), move || {
                test(&folder);
                Ok(())
            }));
        };
        add("open_mpi", on_open_mpi);
        add("printed_from_ir", printed_from_ir);
        add("openmp", on_threads);
        if index % HYBRID_SPARSENESS == 0 {
            add("hybrid", on_ranks_and_threads);
        }
        if name_of(&folder).starts_with("c-") && folder.parent().is_some_and(|it| name_of(it) == "threads") {
            add("no_races", without_races);
        }
        // Half of the Fortran programs go through CRAFT or HPF.
        if name_of(&folder).starts_with("f-")
            && (index % 2 == 0 || folder.starts_with(fixtures("programs/directives")))
        {
            add("data_parallel", if index % 4 == 0 { through_hpf } else { through_craft });
        }
        if is_for_locality(&folder) || name_of(&folder) == "c-wide-values" {
            add("restructured", restructured);
        }
        if index % MPICH_SPARSENESS == 0 {
            add("mpich_strict", on_mpich);
        }
    }
    trials.push(Trial::test("no_races::control", || {
        with_races();
        Ok(())
    }));
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn is_for_locality(folder: &Path) -> bool {
    folder.parent().is_some_and(|it| name_of(it) == "locality")
}

fn on_open_mpi(folder: &Path) {
    // Forced division of a factorization's inner loops sends too many messages for ranks that share cores.
    let widths = if is_for_locality(folder) { "1,2" } else { "1,2,5" };
    let sandbox =
        verify(folder, &format!("pcc verify --parallelize=always --widths {widths} --report=../report.json"));
    check_marks(&sandbox, &serde_json::from_str(&sandbox.read("../report.json")).unwrap());
}

fn on_threads(folder: &Path) {
    verify(folder, "OMP_WAIT_POLICY=passive pcc verify --target=openmp --parallelize=always --widths 1,2,5");
}

/// Strict arithmetic keeps the bits, whatever is restructured.
fn restructured(folder: &Path) {
    let command = "OMP_WAIT_POLICY=passive pcc verify --locality=always --widths 3";
    verify(folder, &format!("{command} --target=openmp --fp-model=strict --tolerance 0"));
    verify(folder, &format!("{command} --parallelize=always"));
}

fn on_ranks_and_threads(folder: &Path) {
    let settings = "OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive";
    verify(folder, &format!("{settings} pcc verify --target=hybrid --parallelize=always --widths 3"));
}

fn without_races(folder: &Path) {
    Sandbox::copy_of(folder).succeeds(&race_check("cat"));
}

/// The same check must fail for a program that has lost its barriers.
fn with_races() {
    let check = race_check("sed '/omp barrier/d; /omp for.*)$/s/$/ nowait/'");
    let sandbox = Sandbox::copy_of(&fixtures("programs/threads/c-edges"));
    sandbox.succeeds(&format!("{check} 2> races || true; grep 'ThreadSanitizer: data race' races"));
}

/// Builds the emitted source, after a filter, with clang alone, and runs it under ThreadSanitizer, which Archer tells
/// of OpenMP.
fn race_check(filter: &str) -> String {
    let llvm = "$(llvm-config-22 --libdir)";
    format!(
        "pcc --target=openmp --parallelize=always --emit=source main.c | {filter} > threads.c
         clang-22 -O1 -g -w -fopenmp -fsanitize=thread threads.c -lm -Wl,-rpath,{llvm}
         OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive OMP_TOOL_LIBRARIES={llvm}/libarcher.so \\
         TSAN_OPTIONS='ignore_noninstrumented_modules=1 halt_on_error=1' ./a.out"
    )
}

fn on_mpich(folder: &Path) {
    verify(folder, "PCC_MPICC=mpicc.mpich pcc verify --parallelize=always --fp-model=strict --widths 2");
}

fn through_craft(folder: &Path) {
    verify(folder, "pcc verify --target=craft --parallelize=always --widths 3");
}

fn through_hpf(folder: &Path) {
    verify(folder, "pcc verify --target=craft --notation=hpf --parallelize=always --widths 3");
}

fn printed_from_ir(folder: &Path) {
    verify(folder, "pcc verify --target=serial --print=ir --tolerance 0");
}

fn sources(sandbox: &Sandbox) -> Vec<String> {
    let is_source = |name: &&str| [".c", ".f", ".f90"].iter().any(|ending| name.ends_with(ending));
    sandbox.listing().split(' ').filter(is_source).map(String::from).collect()
}

fn verify(folder: &Path, command: &str) -> Sandbox {
    let sandbox = Sandbox::copy_of(folder);
    let sources = sources(&sandbox).join(" ");
    let flags = "--check --verify-each --timeout 120 -O2 -std=legacy -w -lm";
    sandbox.succeeds(&format!("touch args stdin; {command} {flags} {sources} -- $(cat args) < stdin"));
    sandbox
}

fn check_marks(sandbox: &Sandbox, report: &Value) {
    let loops = report["loops"].as_array().unwrap();
    for file in sources(sandbox) {
        for (line, text) in (1..).zip(sandbox.read(&file).lines()) {
            let Some((_, mark)) = text.split_once("expect: ") else { continue };
            let here: Vec<_> = loops.iter().filter(|it| it["file"] == file && it["line"] == line).collect();
            assert!(!here.is_empty(), "{file}:{line} is not in the report");
            let parallel: Vec<_> = here.iter().filter(|it| it["class"] == "parallel").collect();
            if mark.starts_with("parallel") {
                assert!(!parallel.is_empty(), "{file}:{line} should be parallel: {here:#?}");
                assert!(loops.iter().any(|it| it["partitioned"] == true), "no loop is partitioned");
            } else {
                // A run-time test that always fails keeps a loop serial too.
                assert!(
                    parallel.iter().all(|it| it["conditional"] == true),
                    "{file}:{line} should be serial"
                );
            }
        }
    }
}
