//! One command at a time: the forms of output, and each way to fail.

use pcc_test::{MPIRUN, Sandbox};

const SUM_C: &str = r#"#include <stdio.h>
static int a[1000];
int main(void) {
    long sum = 0;
    int i;
    for (i = 0; i < 1000; i++) a[i] = i;
    for (i = 0; i < 1000; i++) sum += a[i];
    printf("%ld\n", sum);
    return 0;
}
"#;

const SUM_FORTRAN: &str = "program total
  integer :: a(1000), i, s
  do i = 1, 1000
    a(i) = i - 1
  end do
  s = 0
  do i = 1, 1000
    s = s + a(i)
  end do
  print '(i0)', s
end program
";

const SUM: &str = "499500\n";

fn sums() -> Sandbox {
    Sandbox::with(&[("sum.c", SUM_C), ("sum.f90", SUM_FORTRAN)])
}

#[test]
fn a_build_leaves_only_its_output() {
    let sandbox = Sandbox::with(&[
        ("main.f90", "use sizes\nprint '(i0)', n\nend\n"),
        ("sizes.f90", "module sizes\ninteger :: n = 7\nend\n"),
    ]);
    assert_eq!(sandbox.succeeds("pcc --target=serial main.f90 sizes.f90; ./a.out; ls $TMPDIR"), "7\n");
    assert_eq!(sandbox.listing(), "a.out main.f90 sizes.f90");
}

#[test]
fn saved_ir_builds_without_the_sources() {
    let sandbox = Sandbox::with(&[
        (
            "src/my main.c",
            "#include \"../near.h\"\n#include <far.h>\nint main(void) { SHOW(NEAR + GIVEN); }\n",
        ),
        ("near.h", "#define NEAR 40\n"),
        ("inc/far.h", "#include <stdio.h>\n#define SHOW(x) printf(\"%s %d\\n\", __FILE__, x)\n"),
    ]);
    sandbox.succeeds("pcc 'src/my main.c' -I \"$PWD/inc\" -DGIVEN=2 --target=serial --emit=mlir -o all.mlir");
    let output =
        sandbox.succeeds("rm -r src inc near.h; pcc - --target=serial --emit=exe < all.mlir; ./a.out");
    assert_eq!(output, "src/my main.c 42\n");
}

#[test]
fn an_absolute_path_stays_the_users() {
    let sandbox = Sandbox::with(&[("a.c", "#include <stdio.h>\nint main(void) { puts(__FILE__); }\n")]);
    let output =
        sandbox.succeeds("pcc -g --target=serial \"$PWD/a.c\"; ./a.out; ! grep -c \"$TMPDIR\" a.out");
    assert_eq!(output, format!("{}\n0\n", sandbox.path("a.c").canonicalize().unwrap().display()));
}

#[test]
fn a_translated_module_is_not_translated_again() {
    let script = "pcc sum.c --parallelize=always --emit=mlir -o a.mlir; pcc a.mlir | cmp - a.mlir";
    assert_eq!(sums().succeeds(&format!("{script}; pcc a.mlir --emit=exe; {MPIRUN} ./a.out")), SUM);
}

#[test]
fn untouched_source_comes_out_as_it_went_in() {
    let sandbox = Sandbox::with(&[("a/x.c", "int a ;\n"), ("b/x.c", "int b ;\n"), ("a/sum.c", SUM_C)]);
    sandbox.succeeds("pcc --target=serial --emit=source a/x.c b/x.c a/sum.c -o out/");
    assert_eq!(
        ["out/a/x.c", "out/b/x.c", "out/sum.c"].map(|it| sandbox.read(it)),
        ["int a ;\n", "int b ;\n", SUM_C]
    );
}

#[test]
fn emitted_source_builds_with_the_printed_flags() {
    for (file, compiler) in [("sum.c", "mpicc.openmpi"), ("sum.f90", "mpif90.openmpi")] {
        let output = sums().succeeds(&format!(
            "pcc {file} --parallelize=always --communication=runtime --emit=source -o out/
             {compiler} $(pcc --print-compile-flags {file}) -c out/{file}
             {compiler} sum.o $(pcc --print-link-flags); {MPIRUN} ./a.out"
        ));
        assert_eq!(output, SUM);
    }
}

#[test]
fn strict_standards_do_not_reject_generated_code() {
    for flags in ["sum.c -std=c89 -pedantic-errors", "sum.f90 -std=f95 -pedantic"] {
        let script = format!("pcc {flags} -Wall -Wextra -Werror --parallelize=always; {MPIRUN} ./a.out");
        assert_eq!(sums().succeeds(&script), SUM);
    }
}

#[test]
fn unusual_endings_name_their_languages() {
    let sandbox = Sandbox::with(&[("A.C", "int class;\n"), ("b.f77", "      PRINT '(I0)', 7\n      END\n")]);
    let script = "pcc --target=serial A.C b.f77; ./a.out; pcc -c A.C b.f77; gfortran A.o b.o; ./a.out";
    assert_eq!(sandbox.succeeds(script), "7\n7\n");
}

#[test]
fn openmp_code_does_not_come_alive() {
    let sandbox = Sandbox::with(&[("a.f90", "i = 1\n!$ i = 2\nprint '(i0)', i\nend\n")]);
    assert_eq!(sandbox.succeeds("pcc -fopenmp --target=serial a.f90; ./a.out"), "1\n");
}

#[test]
fn libm_is_the_systems() {
    let main = "#include <math.h>\n#include <stdio.h>\nvolatile double x = 1;\n\
                int main(void) { for (; x < 200; x++) printf(\"%a\\n\", cbrt(x)); }\n";
    Sandbox::with(&[("a.c", main)]).succeeds("pcc verify a.c -lm --tolerance 0 --widths 1");
}

#[test]
fn a_program_may_define_an_intercepted_name() {
    let sandbox = Sandbox::with(&[
        (
            "a.c",
            "int printf(const char *, ...), rename(int);\nint main(void) { printf(\"%d\\n\", rename(1)); }\n",
        ),
        ("b.c", "int rename(int x) { return x + 1; }\n"),
    ]);
    assert_eq!(sandbox.succeeds(&format!("pcc a.c b.c; {MPIRUN} ./a.out")), "2\n");
}

#[test]
fn builds_side_by_side_share_a_cold_cache() {
    let script = "export PCC_CACHE=$PWD/cache; for n in 1 2 3; do pcc sum.c -o $n & done; wait";
    assert_eq!(sums().succeeds(&format!("{script}; ls 1 2 3 >&2; ls -A cache | wc -l")), "1\n");
    assert_eq!(sums().succeeds(&format!("PCC_CACHE=/dev/null/x pcc sum.c; {MPIRUN} ./a.out")), SUM);
}

#[test]
fn reports_come_in_three_formats() {
    let sandbox = sums();
    let command = "pcc sum.c --target=serial --emit=source --report";
    sandbox.ends(command, 0, "sum.c:6: loop in main is serial\nsum.c:7: loop in main is serial\n");
    sandbox.succeeds(&format!("{command}=r.json; {command}=r.html"));
    let report: serde_json::Value = serde_json::from_str(&sandbox.read("r.json")).unwrap();
    let lines: Vec<_> = report["loops"].as_array().unwrap().iter().map(|it| &it["line"]).collect();
    assert_eq!(lines, [6, 7]);
    assert!(sandbox.read("r.html").contains(r"i \u003c 1000; i++) sum += a[i];"));
}

#[test]
fn queries_need_no_input() {
    let sandbox = sums();
    assert_eq!(sandbox.succeeds("pcc --version"), concat!("pcc ", env!("CARGO_PKG_VERSION"), "\n"));
    assert!(sandbox.succeeds("pcc --print-pipeline").starts_with("builtin.module("));
    assert!(sandbox.succeeds("pcc verify --help").contains("--widths"));
    sandbox.succeeds("pcc --list-passes");
    sandbox.ends("pcc -v", 0, "pcc version");
}

#[test]
fn a_senseless_command_is_status_2() {
    let sandbox = sums();
    for (arguments, message) in [
        ("", "no input files"),
        ("sum.c --frobnicate", "--frobnicate"),
        ("sum.c --target=gpu", "possible values: mpi"),
        ("sum.c -I", "-I needs a value"),
        ("sum.c '--pass-pipeline=builtin.module(nonesuch)'", "nonesuch"),
        ("-c sum.c sum.f90 -o x.o", "one input only"),
        ("-c sum.c --emit=source", "cannot be used with"),
        ("verify sum.c --widths 0", "--widths"),
        ("verify sum.c --data /etc", "below the working folder"),
    ] {
        sandbox.ends(&format!("pcc {arguments}"), 2, message);
    }
    sandbox.ends("echo @loop > loop; pcc @loop", 2, "includes itself");
    sandbox.ends("echo 'int b;' > b.c; pcc sum.c b.c --emit=source -o both.c", 2, "-o DIR/");
}

#[test]
fn faulty_input_is_status_1_and_leaves_the_old_output() {
    let sandbox = Sandbox::with(&[
        ("sum.c", SUM_C),
        ("sum.f90", SUM_FORTRAN),
        ("bad.c", "int main(void) {\n    return nonesuch;\n}\n"),
        ("bad.f90", "program bad\n  x = (1 +\nend\n"),
        ("bad.mlir", "module {\n  nonsense\n}\n"),
        ("unresolved.c", "void missing(void);\nint main(void) { missing(); }\n"),
        ("late.c", "__attribute__((error(\"too late\"))) void f(void);\nint main(void) { f(); }\n"),
        ("a.out", "old"),
    ]);
    for (arguments, message) in [
        ("gone.c", "cannot read gone.c"),
        (".", "it is a folder"),
        ("bad.c", "bad.c:2:12"),
        ("bad.c", "return nonesuch;"),
        ("-c bad.c -o a.out", "bad.c:2:12"),
        ("bad.f90", "bad.f90:2:"),
        ("bad.mlir -o a.out", "bad.mlir:2:"),
        ("sum.c sum.f90", "the main program is already defined at"),
        ("unresolved.c", "undefined reference to `missing'"),
        ("late.c", "late.c:2:"),
        ("sum.c --target=serial -o nowhere/x", "cannot write nowhere/x"),
    ] {
        sandbox.ends(&format!("pcc {arguments}"), 1, message);
    }
    assert_eq!(sandbox.succeeds("cat a.out; ls $TMPDIR"), "old");
}

#[test]
fn an_input_is_never_overwritten() {
    let sandbox = Sandbox::with(&[("a.c", "#include \"a.h\"\n"), ("a.h", SUM_C)]);
    sandbox.succeeds("ln a.c link");
    let outputs =
        ["-o ./a.c", "-o link", "-o a.h", "-c -o a.h", "-E -o a.c", "--emit=source -o .", "--report=a.c"];
    for output in outputs {
        sandbox.ends(&format!("pcc a.c {output}"), 2, "will not overwrite");
    }
    assert_eq!([sandbox.read("a.c"), sandbox.read("a.h")], ["#include \"a.h\"\n", SUM_C]);
}

#[test]
fn a_missing_tool_says_what_to_install() {
    let sandbox = sums();
    sandbox.ends("PCC_CC=nonesuch pcc sum.c", 1, "apt install gcc");
    sandbox.ends("PCC_FC=nonesuch pcc sum.f90", 1, "apt install gfortran");
    sandbox.ends("PCC_MPICC=nonesuch pcc sum.c", 1, "apt install libopenmpi-dev");
    sandbox.ends("PCC_MPIRUN=nonesuch pcc verify sum.c", 1, "apt install openmpi-bin");
    sandbox.ends("PCC_CC=pcc pcc sum.c", 1, "is pcc itself");
}

/// A compiler that does something else first when it is asked for an object.
fn with_compiler(before_compiling: &str) -> Sandbox {
    let script = format!("#!/bin/sh\ncase \" $* \" in *' -c '*) {before_compiling};; esac\nexec cc \"$@\"\n");
    let sandbox = Sandbox::with(&[("sum.c", SUM_C), ("fake-cc", &script)]);
    sandbox.succeeds("chmod +x fake-cc");
    sandbox
}

#[test]
fn a_crash_is_status_3_with_a_reproducer() {
    let sandbox = with_compiler("kill -ABRT $PPID; sleep 1; exit 1");
    sandbox.ends("PCC_CC=./fake-cc pcc sum.c --target=serial", 3, "this is a fault in pcc");
    let reproducer = sandbox.succeeds("cat $TMPDIR/*");
    assert!(
        reproducer.contains("pcc sum.c '--target=serial'") && reproducer.ends_with(SUM_C),
        "{reproducer}"
    );
}

#[test]
fn an_interrupt_leaves_no_files() {
    let sandbox = with_compiler("kill -TERM $PPID; exit 1");
    assert_eq!(sandbox.succeeds("PCC_CC=./fake-cc pcc sum.c --target=serial || ls $TMPDIR"), "");
}

#[test]
fn verify_shows_the_speed_up_or_the_first_difference() {
    let sandbox = Sandbox::with(&[
        ("sum.c", SUM_C),
        (
            "pid.c",
            "#include <stdio.h>\n#include <unistd.h>\nint main(void) { printf(\"a\\n%d\\n\", getpid()); }\n",
        ),
        ("hang.c", "#include <unistd.h>\nint main(void) { pause(); }\n"),
    ]);
    let output = sandbox.succeeds("pcc verify sum.c --widths 2");
    assert!(output.contains("\n2 ranks ") && output.contains("same results, speed-up"), "{output}");
    sandbox.ends("pcc verify pid.c --target=serial", 1, "standard output differs at line 2");
    sandbox.ends("pcc verify hang.c --target=serial --timeout 1", 1, "serial: no end after 1 s");
}

#[test]
fn verify_gives_each_run_its_own_copy_of_the_data() {
    let main = r#"#include <stdio.h>
int main(int argc, char **argv) {
    FILE *log = fopen(argv[argc - 1], "r+");
    int first = fgetc(log);
    return fseek(log, 0, SEEK_END) || fputc(getchar(), log) < 0 ? 1 : first;
}
"#;
    let sandbox = Sandbox::with(&[("a.c", main), ("data/log", "*")]);
    assert!(sandbox.succeeds("echo x | pcc verify a.c --widths 2 -- data/log").contains("exit status 42"));
    assert_eq!(sandbox.read("data/log"), "*");
}
