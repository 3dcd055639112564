//! A rank fetches only the elements that it names through index arrays, and always all of those.

use pcc_test::{MPIRUN, Sandbox, fixtures};

#[test]
fn kept_names_follow_every_change_of_the_indices() {
    for (name, inspectors) in [("c-index-arrays", 2), ("f-index-arrays", 3)] {
        let sandbox = Sandbox::copy_of(&fixtures("programs/shapes").join(name));
        let source =
            sandbox.succeeds("pcc --parallelize=always --emit=source --communication=runtime *.[cf]*");
        assert_eq!(source.matches("pcc_inspect(").count(), inspectors, "{source}");
        // Only a run without checks relies on the names that it has kept.
        for checks in ["--check", ""] {
            sandbox.succeeds(&format!(
                "pcc verify --parallelize=always {checks} --widths 5 *.[cf]* < /dev/null"
            ));
        }
    }
}

#[test]
fn a_sparse_product_moves_its_halos_and_not_the_vector() {
    let sandbox = Sandbox::copy_of(&fixtures("programs/workloads/c-cg-sparse"));
    sandbox.succeeds("pcc --parallelize=always cg.c -lm -o cg");
    let bytes = "awk '$2 == \"cg.c:72\" { printf \"%d\", $6 / $3 }'";
    let each_call = sandbox.succeeds(&format!("echo 40 60 1 50 | PCC_STATS=1 {MPIRUN} ./cg 2>&1 | {bytes}"));
    assert!(each_call.parse::<usize>().unwrap() < 40 * 60 * 8 / 2, "{each_call}");
}
