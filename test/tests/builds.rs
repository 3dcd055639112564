//! pcc beside a build system: compilation databases, depfiles and the CMake example.

use pcc_test::{MPIRUN, Sandbox, fixtures};
use serde_json::json;

const MAIN: &str = r#"#include <stdio.h>
#include "size.h"
int other(void);
int main(void) { printf("%s %d %d\n", __FILE__, SIZE * OWN, other()); }
"#;

/// Two sources that are built in different folders, with different values of one macro.
fn project() -> Sandbox {
    let database = json!([
        { "directory": "..", "file": "lib/other.c", "command": "ccache cc -DOWN='(2 + 1)' -c lib/other.c" },
        { "directory": ".", "file": "../src/main.c",
          "arguments": ["cc", "-I", "../my headers", "-DOWN=2", "--pipe", "-o", "main.o", "-c", "../src/main.c"] },
    ]);
    Sandbox::with(&[
        ("src/main.c", MAIN),
        ("my headers/size.h", "#define SIZE 10\n"),
        ("lib/other.c", "int other(void) { return OWN; }\n"),
        ("build/compile_commands.json", &database.to_string()),
    ])
}

#[test]
fn each_source_of_a_database_has_its_own_folder_and_flags() {
    let sandbox = project();
    let output = sandbox.succeeds("pcc build/compile_commands.json --target=serial; ./a.out");
    assert_eq!(output, "../src/main.c 20 3\n");
    sandbox.ends("pcc build/compile_commands.json -o src/main.c", 2, "will not overwrite");
}

#[test]
fn named_sources_are_the_only_ones_read() {
    let script = "echo 'int other(void) { return 7; }' > new.c
                  pcc build/compile_commands.json src/main.c new.c --target=serial; ./a.out";
    assert_eq!(project().succeeds(script), "../src/main.c 20 7\n");
}

#[test]
fn fortran_modules_can_be_in_any_order() {
    let entry = |file, flag| json!({ "directory": ".", "file": file, "arguments": ["gfortran", flag, file] });
    let database = json!([entry("main.f90", "-O1"), entry("b.f90", "-O2"), entry("a.f90", "-O1")]);
    let sandbox = Sandbox::with(&[
        ("main.f90", "use b\nprint '(i0)', m\nend\n"),
        ("b.f90", "module b\nuse a\ninteger :: m = n + 1\nend\n"),
        ("a.f90", "module a\ninteger, parameter :: n = 7\nend\n"),
        ("all.json", &database.to_string()),
    ]);
    assert_eq!(sandbox.succeeds("pcc all.json --target=serial; ./a.out"), "8\n");
    sandbox.ends("pcc all.json main.f90", 1, "module `b` is in none of the input files");
}

#[test]
fn a_faulty_database_says_what_is_wrong() {
    for (text, message) in [
        ("[\n{\"directory\": \".\"}]", "missing field `file` [invalid-database]"),
        ("[1,", "a.json:1:2"),
        ("[]", "it lists no sources"),
        (r#"[{"directory": ".", "file": "a.c"}]"#, "has neither `arguments` nor a valid `command`"),
        (r#"[{"directory": "gone", "file": "a.c", "command": "cc a.c"}]"#, "cannot enter"),
        (r#"[{"directory": ".", "file": "a.c", "command": "cc a.c"}]"#, "cannot read a.c"),
        (r#"[{"directory": ".", "file": "a.cc", "command": "c++ a.cc"}]"#, "neither C nor Fortran"),
    ] {
        Sandbox::with(&[("a.json", text)]).ends("pcc a.json", 1, message);
    }
}

#[test]
fn make_builds_again_when_a_header_changes() {
    let sandbox = project();
    let rule = "all:\n\tpcc src/main.c lib/other.c -I'my headers' -DOWN=1 --target=serial -MMD -MP -o $@";
    std::fs::write(sandbox.path("Makefile"), format!("{rule}\n-include all.d\n")).unwrap();
    sandbox.succeeds("make; make -q");
    assert!(sandbox.read("all.d").starts_with("all: src/main.c \\\n lib/other.c \\\n my\\ headers/size.h\n"));
    let script =
        "touch -d yesterday all src/* lib/*; echo '#define SIZE 5' > 'my headers/size.h'; make -s; ./all";
    assert_eq!(sandbox.succeeds(script), "src/main.c 5 1\n");
    sandbox.ends("pcc lib/other.c --emit=source -MD", 2, "needs both -MF and -MT");
}

#[test]
fn the_cmake_example_builds_again_when_a_source_changes() {
    let sandbox = Sandbox::copy_of(&fixtures("../examples"));
    let build = "cmake --build build --target heat-c-parallel heat-c >&2";
    let script = format!("cmake -B build >&2; {build}; sed -i 's/12000/20/; s/3000/10/' heat.c; {build}");
    let parallel = sandbox.succeeds(&format!("{script}; {MPIRUN} build/heat-c-mpi"));
    assert_eq!(parallel.lines().count(), 2);
    assert_eq!(parallel, sandbox.succeeds("build/heat-c"));
}
