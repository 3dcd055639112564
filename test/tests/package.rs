//! The Debian package, unpacked away from the checkout.

use pcc_test::{MPIRUN, Sandbox, fixtures};

#[test]
fn the_package_declares_its_needs_and_parallelizes_its_example() {
    let sandbox = Sandbox::with(&[]);
    let script = fixtures("../scripts/build-deb");
    sandbox.succeeds(&format!("DPKG_DEB_COMPRESSOR_TYPE=none '{}' $(command -v pcc) .", script.display()));
    let depends = sandbox.succeeds("dpkg-deb --field *.deb Depends");
    for package in ["libclang1-22", "gfortran", "libopenmpi-dev"] {
        assert!(depends.contains(package), "{depends}");
    }
    sandbox.succeeds(
        "dpkg-deb --extract *.deb .; ls usr/share/man/man1/pcc.1.gz usr/share/bash-completion/*/pcc",
    );
    let build = "PCC_CACHE=$PWD/cache usr/bin/pcc usr/share/doc/*/examples/recurrence.f90 --report";
    let ran = sandbox.ends(&format!("{build}; {MPIRUN} ./a.out"), 0, "is parallel, partitioned");
    assert_eq!(ran.stdout, sandbox.succeeds("gfortran usr/share/doc/*/examples/recurrence.f90; ./a.out"));
}
