//! Programs whose statements run as tasks, on ranks and on threads.

use pcc_test::random::{Batch, Judge, Language, Verdict};
use pcc_test::{MPIRUN, Sandbox, entries, fixtures};

const VERIFY: &str = "pcc verify --check --timeout 120 -O2 -std=legacy -w -lm";

fn program(name: &str) -> Sandbox {
    Sandbox::copy_of(&fixtures("programs").join(name))
}

/// The calls, the divided calls and the messages of a site, from what `PCC_STATS` prints.
fn counts(stats: &str, site: &str) -> Vec<u64> {
    let line =
        stats.lines().find(|line| line.contains(site)).unwrap_or_else(|| panic!("no {site} in {stats}"));
    line.split_whitespace().skip(2).take(3).map(|word| word.parse().unwrap()).collect()
}

#[test]
fn tasks_with_inner_loops_are_right_on_1_to_8_ranks() {
    program("tasks/c-mixed").succeeds(&format!("{VERIFY} --widths 1,2,3,4,5,6,7,8 main.c < stdin"));
}

#[test]
fn forced_tasks_are_right_on_both_targets() {
    for folder in entries(&fixtures("programs/tasks")) {
        let sandbox = Sandbox::copy_of(&folder);
        for target in ["--target=mpi --widths 2,7", "--target=openmp --widths 3"] {
            sandbox.succeeds(&format!(
                "touch stdin; {VERIFY} --tasks=always --parallelize=always {target} main.* < stdin"
            ));
        }
    }
}

#[test]
fn tasks_run_apart_only_when_they_are_long() {
    let sandbox = program("workloads/c-task-graph");
    sandbox.succeeds("pcc -O2 plant.c -lm -o plant");
    let stats = |steps| sandbox.succeeds(&format!("echo {steps} 0.8 | PCC_STATS=1 {MPIRUN} ./plant 2>&1"));
    // Each chain of three stays on one rank, so only the last values of four tasks travel.
    assert_eq!(counts(&stats(20_000), "plant.c:121"), [1, 1, 4]);
    assert!(!stats(1000).contains("plant.c:121"));
}

#[test]
fn a_profile_finds_the_tasks_that_estimates_miss() {
    let source = "#include <stdio.h>
        static long count(int n) { return n < 2 ? n : count(n - 1) + count(n - 2) % 7; }
        int main(void) {
            long a = count(29);
            long b = count(30);
            return printf(\"%ld %ld\\n\", a, b) < 0;
        }";
    let sandbox = Sandbox::with(&[("main.c", source)]);
    let has_tasks =
        |flags| sandbox.succeeds(&format!("pcc main.c --emit=mlir {flags}")).contains("task.graph");
    assert!(!has_tasks(""));
    sandbox.succeeds("pcc main.c --profile-generate -o timed && ./timed");
    assert_eq!(sandbox.read("pcc-tasks.profile").lines().count(), 4);
    assert!(has_tasks("--profile-use"));
    sandbox.succeeds(&format!("{VERIFY} --profile-use --widths 2 main.c"));
}

#[test]
fn annotated_source_is_the_same_program() {
    for (name, file) in
        [("tasks/c-hazards", "main.c"), ("tasks/f-mixed", "main.f90"), ("tasks/f-scratch", "main.f")]
    {
        let sandbox = program(name);
        sandbox.succeeds(&format!("pcc {file} -std=legacy --annotate=scheduled -o again/"));
        sandbox.succeeds(&format!("grep -v acpt again/{file} | cmp - {file}"));
        sandbox.succeeds(&format!("touch stdin; {VERIFY} --widths 3 again/{file} < stdin"));
    }
}

#[test]
fn random_programs_agree_with_tasks_forced_on() {
    for (seed, language, target) in
        [(11, Language::C, "mpi"), (12, Language::Free, "mpi"), (13, Language::Fixed, "openmp")]
    {
        let judge = Judge::Pcc { path: env!("CARGO_BIN_EXE_pcc-under-test").into(), target: target.into() };
        let verdict = Batch::new(seed, 4, Some(language)).with_tasks().judge(&judge).unwrap();
        assert!(matches!(verdict, Verdict::Passed { .. }), "seed {seed}: {verdict:?}");
    }
}
