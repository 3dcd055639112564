//! pcc as the compiler of a build system: objects, archives and Fortran modules.

use pcc_test::{MPIRUN, Sandbox, fixtures};

const LINK_FLAGS: &str = "--parallelize=always --report=report.txt";

/// The one program of `project/` runs, with a loop from each archive member that it needs.
fn assert_parallel(sandbox: &Sandbox, folder: &str) {
    assert_eq!(sandbox.succeeds(&format!("{MPIRUN} {folder}/program")), "1001000.0\n");
    let report = sandbox.read(&format!("{folder}/report.txt"));
    assert!(report.contains("grid.f90:8: loop in fill is parallel, partitioned"), "{report}");
    assert!(report.contains("scale.c:2: loop in scale is parallel, partitioned"), "{report}");
    assert!(!report.contains("unused.c"), "{report}");
}

#[test]
fn a_makefile_builds_a_parallel_program() {
    let sandbox = Sandbox::copy_of(&fixtures("project"));
    sandbox.succeeds(&format!("make CC=pcc FC=pcc LDFLAGS='{LINK_FLAGS}'"));
    assert_eq!(sandbox.read("lib/scale.d"), "lib/scale.o: lib/scale.c\n");
    assert_eq!(sandbox.succeeds("ls modules"), "grid.mod\ngrid.pcc.mod\n");
    assert_eq!(sandbox.succeeds("gfortran src/main.o libgrid.a; ./a.out"), "1001000.0\n");
    assert_parallel(&sandbox, ".");
}

#[test]
fn cmake_builds_a_parallel_program() {
    let sandbox = Sandbox::copy_of(&fixtures("project"));
    sandbox.succeeds(&format!("CC=pcc FC=pcc LDFLAGS='{LINK_FLAGS}' cmake -B build; cmake --build build"));
    assert_parallel(&sandbox, "build");
}

fn two_units() -> Sandbox {
    Sandbox::with(&[
        (
            "a/util.c",
            "#include <stdio.h>\nstatic int n = 4;\nint get(void);\nint main(void) { printf(\"%d%d\\n\", n, get()); }\n",
        ),
        ("b/util.c", "static int n = 2;\nint get(void) { return n; }\n"),
    ])
}

#[test]
fn objects_link_without_their_sources() {
    let script = "for d in a b; do (cd $d; pcc -c util.c --parallelize=always; rm util.c); done";
    assert_eq!(two_units().succeeds(&format!("{script}; pcc a/util.o b/util.o; {MPIRUN} ./a.out")), "42\n");
}

#[test]
fn a_source_takes_members_from_an_archive() {
    let script =
        "pcc -c b/util.c; ar rcs b.a util.o; pcc a/util.c -Wl,--whole-archive b.a -Wl,--no-whole-archive";
    assert_eq!(two_units().succeeds(&format!("{script}; {MPIRUN} ./a.out")), "42\n");
}

#[test]
fn a_call_into_a_foreign_object_has_no_source() {
    let script = format!("cc -c b/util.c; pcc a/util.c util.o; {MPIRUN} ./a.out");
    assert_eq!(two_units().ends(&script, 0, "get").stdout, "42\n");
}

#[test]
fn a_foreign_main_program_runs_on_one_rank() {
    let script = format!("cc -c a/util.c; pcc util.o b/util.c; {MPIRUN} ./a.out");
    assert_eq!(two_units().ends(&script, 0, "util.o holds the main program").stdout, "42\n");
}

#[test]
fn a_foreign_caller_keeps_the_program_serial() {
    let sandbox = Sandbox::with(&[
        (
            "main.c",
            "int outside(void);\nint inside(void) { return 0; }\nint main(void) { return outside(); }\n",
        ),
        ("outside.c", "int inside(void);\nint outside(void) { return inside(); }\n"),
    ]);
    let script = "cc -c outside.c; ar rcs libx.a outside.o; pcc main.c -L. -lx";
    sandbox.ends(script, 0, "libx.a(outside.o) uses `inside`, and has no IR");
}

#[test]
fn a_part_of_a_program_stays_serial() {
    let sandbox = two_units();
    let source = sandbox.ends("pcc b/util.c --emit=source", 0, "it has no main program").stdout;
    assert_eq!(source, sandbox.read("b/util.c"));
    let script = "pcc -shared -fPIC b/util.c -o b.so; cc a/util.c ./b.so; ./a.out";
    assert_eq!(sandbox.ends(script, 0, "a shared library is not a whole program").stdout, "42\n");
}

#[test]
fn damaged_ir_is_an_error() {
    let script = "cc -c a/util.c; echo junk > junk; objcopy --add-section .pcc.ir=junk util.o; pcc util.o";
    two_units().ends(script, 1, "compile it again");
}

#[test]
fn the_preprocessor_is_the_back_ends() {
    let sandbox = two_units();
    assert_eq!(sandbox.succeeds("pcc -MM b/util.c"), "util.o: b/util.c\n");
    assert!(sandbox.succeeds("pcc -E -Dn=m b/util.c").contains("static int m = 2;"));
    assert!(sandbox.succeeds("pcc -S b/util.c; cat util.s").contains("get:"));
}
