//! Plain MPI source: built without pcc by both MPI libraries, and kept current in `examples/`.

use pcc_test::random::{Batch, Judge, Language, Verdict};
use pcc_test::{Sandbox, fixtures};

const OPEN_MPI: &str = "mpirun.openmpi --oversubscribe --bind-to none";

/// Emits a program's source, and compares its runs with the serial program's.
fn check(name: &str) {
    check_with(&format!("plain/{name}"), "");
}

fn check_with(folder: &str, more_flags: &str) -> Sandbox {
    let sandbox = Sandbox::copy_of(&fixtures(folder));
    let flags = format!("--parallelize=always --communication=direct {more_flags}");
    let listing = sandbox.listing();
    let is_source = |name: &&str| [".c", ".f", ".f90"].iter().any(|ending| name.ends_with(ending));
    let sources = listing.split(' ').filter(is_source).collect::<Vec<_>>().join(" ");
    let (serial, wrapper) = if sources.ends_with(".c") { ("cc", "mpicc") } else { ("gfortran", "mpif90") };
    let report = sandbox.succeeds(&format!("pcc {sources} {flags} --emit=source -o out/ --report=-"));
    assert!(report.contains("the source is self-contained"), "{report}");
    sandbox.succeeds(&format!("touch stdin; {serial} -O1 {sources} -lm -o serial"));
    let expected = sandbox.run("./serial < stdin");
    let on_open_mpi = [1, 3, 9].map(|width| ("openmpi", OPEN_MPI, width));
    for (library, launcher, width) in on_open_mpi.into_iter().chain([("mpich", "mpirun.mpich", 2)]) {
        let build = format!("{wrapper}.{library} -O1 -I.. {sources} -lm -o {library}");
        sandbox.succeeds(&format!("cd out; test -e {library} || {build}"));
        let ran = sandbox.run(&format!("timeout 120 {launcher} -n {width} out/{library} < stdin"));
        assert_eq!(
            (ran.status, &ran.stdout),
            (expected.status, &expected.stdout),
            "{library}, {width}: {}",
            ran.stderr
        );
        for line in expected.stderr.lines() {
            assert_eq!(ran.stderr.matches(line).count(), 1, "{library}, {width}: {}", ran.stderr);
        }
    }
    sandbox
}

#[test]
fn fortran_transfers() {
    check("f-transfers");
}

#[test]
fn fortran_results() {
    check("f-results");
}

#[test]
fn c_transfers() {
    check("c-transfers");
}

#[test]
fn c_library() {
    check("c-world");
}

#[test]
fn fused_sweeps() {
    for (folder, file) in
        [("plain/c-fused", "main.c"), ("programs/workloads/f-shifted-stencil", "shifted.f90")]
    {
        let source = check_with(folder, "--locality=always").read(&format!("out/{file}"));
        assert!(source.contains("pcc_slab_first = spmd_first"), "{source}");
    }
}

#[test]
fn fortran_storage() {
    check("f-storage");
}

#[test]
fn names_of_the_c_library() {
    check("c-names");
    let sandbox = Sandbox::copy_of(&fixtures("plain/c-names"));
    sandbox.succeeds("pcc verify --parallelize=always --widths 2 --timeout 60 main.c state.c");
}

#[test]
fn addresses_stay_on_their_ranks() {
    let sandbox = Sandbox::copy_of(&fixtures("programs/traps/c-records-with-pointers"));
    sandbox.succeeds("pcc verify --parallelize=always --communication=direct --widths 3 records.c");
}

#[test]
fn allocations_start_as_zeros() {
    let source = "integer, allocatable :: a(:)\n\
        do length = 1000, 801000, 400000\n\
        do k = 1, 3\n\
        allocate (a(length))\n\
        print '(i0)', count(a /= 0)\n\
        a = 7\n\
        deallocate (a)\n\
        end do\n\
        end do\n\
        end\n";
    let sandbox = Sandbox::with(&[("fresh.f90", source)]);
    sandbox.succeeds("pcc fresh.f90 --parallelize=always --communication=direct --emit=source -o out.f90");
    assert_eq!(
        sandbox.succeeds(&format!("mpif90.openmpi out.f90 && {OPEN_MPI} -n 2 ./a.out")),
        "0\n".repeat(9)
    );
}

#[test]
fn usual_programs_are_plain_by_default() {
    for name in
        ["c-nbody", "c-trapezoid", "f-diffusion3d", "f-matmul-dot", "f-monte-carlo", "f-shifted-stencil"]
    {
        let sandbox = Sandbox::copy_of(&fixtures(&format!("programs/workloads/{name}")));
        let source = sandbox.succeeds("pcc $(ls | grep -E '[.](c|f|f90)$') --emit=source").to_lowercase();
        assert!(source.contains("spmd_start()") && !source.contains("pcc_runtime"), "{name}");
    }
}

#[test]
fn only_an_executable_that_asks_for_it_does_without_the_runtime() {
    let sandbox = Sandbox::copy_of(&fixtures("../examples"));
    sandbox.succeeds("pcc heat.c -o usual && pcc heat.c --communication=direct -o plain");
    assert!(sandbox.succeeds("nm usual").contains("pcc_start"));
    assert!(!sandbox.succeeds("nm plain").contains("pcc_start"));
}

#[test]
fn source_that_needs_the_runtime_builds_with_the_printed_flags() {
    let source = "#include <stdio.h>\n\
        static long a[50], mirror[50];\n\
        int main(void) {\n\
        for (int i = 0; i < 50; i++) a[i] = i;\n\
        for (int i = 0; i < 50; i++) mirror[49 - i] = 25 * i;\n\
        printf(\"%ld\\n\", a[49]);\n\
        printf(\"%ld\\n\", mirror[0]);\n\
        }\n";
    let sandbox = Sandbox::with(&[("mixed.c", source)]);
    sandbox.ends(
        "pcc mixed.c --parallelize=always --emit=source -o out.c --report",
        0,
        "`mirror` needs the runtime",
    );
    assert!(sandbox.read("out.c").contains("spmd_gather(a,"));
    sandbox.succeeds("mpicc.openmpi out.c $(pcc --print-compile-flags --print-link-flags mixed.c)");
    assert_eq!(sandbox.succeeds(&format!("./a.out; {OPEN_MPI} -n 3 ./a.out")), "49\n1225\n".repeat(2));
}

#[test]
fn random_programs_agree_with_serial_ones() {
    let judge = Judge::Pcc { path: env!("CARGO_BIN_EXE_pcc-under-test").into(), target: "mpi".into() };
    let mut self_contained = 0;
    for (seed, language) in (1..=6).zip([Language::C, Language::Free, Language::Fixed].into_iter().cycle()) {
        match Batch::regular(seed, 1, Some(language)).with_direct_calls().judge(&judge).unwrap() {
            Verdict::Passed { is_self_contained, .. } => self_contained += usize::from(is_self_contained),
            Verdict::Failed { message, .. } => panic!("seed {seed}, {language:?}: {message}"),
        }
    }
    assert!(self_contained >= 2, "only {self_contained} programs do without the runtime");
}

/// `PCC_UPDATE_DOCS=1` rewrites the files.
#[test]
fn the_example_is_current_in_every_form() {
    let sandbox = Sandbox::copy_of(&fixtures("../examples"));
    for target in ["mpi", "openmp", "craft"] {
        let name = format!("forms/heat_{target}.f90");
        let source = sandbox.succeeds(&format!("pcc heat.f90 --target={target} --emit=source"));
        if std::env::var_os("PCC_UPDATE_DOCS").is_some() {
            std::fs::write(fixtures("../examples").join(&name), &source).unwrap();
        } else {
            assert!(sandbox.read(&name) == source, "examples/{name} is out of date: set PCC_UPDATE_DOCS=1");
        }
    }
}
