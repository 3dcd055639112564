//! Snapshots of what pcc writes for the examples. `cargo insta review` accepts a change.

use pcc_test::{Sandbox, fixtures};

fn assert_snapshots(kind: &str, flags: &str) {
    let sandbox = Sandbox::copy_of(&fixtures("../examples"));
    for example in ["heat.c", "heat.f90"] {
        let text = sandbox.succeeds(&format!("pcc {example} {flags}"));
        insta::assert_snapshot!(format!("{example}.{kind}"), text, flags);
    }
}

#[test]
fn mpi_source() {
    assert_snapshots("mpi", "--emit=source --communication=runtime");
}

#[test]
fn source_from_ir() {
    assert_snapshots("ir", "--emit=source --target=serial --print=ir");
}

#[test]
fn report() {
    assert_snapshots("report", "--emit=mlir -o /dev/null --report=-");
}
