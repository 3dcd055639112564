//! Process grids, cyclic blocks and the machine's description change where iterations run, and never a result.

use pcc_test::{MPIRUN, Sandbox, fixtures};

fn shape(name: &str) -> Sandbox {
    Sandbox::copy_of(&fixtures("programs/shapes").join(name))
}

fn verify(name: &str, flags: &str) {
    shape(name).succeeds(&format!("pcc verify --parallelize=always --check {flags} main.* -lm < /dev/null"));
}

#[test]
fn forced_grids_give_the_serial_results() {
    verify("c-nests", "--grid=2 --widths 4,6");
    verify("f-nests", "--grid=3 --widths 7,8");
}

#[test]
fn cyclic_blocks_give_the_serial_results() {
    verify("c-nests", "--grid=2 --cyclic=7 --widths 4");
    verify("c-elimination", "--cyclic=1 --widths 3");
    verify("f-elimination", "--cyclic=4 --widths 3");
}

/// With so cheap a message, even small loops overlap their halos and cut their pipelines.
const FAST_NETWORK: &str = r"printf 'pcc-machine 1\nlatency = 900\ndivision = 1\njump = 1\n' > fast.txt";

#[test]
fn tiles_give_the_serial_results() {
    for name in ["c-nests", "f-nests"] {
        let verify =
            "pcc verify --parallelize=always --check --machine=fast.txt --widths 3 main.* < /dev/null";
        shape(name).succeeds(&format!("{FAST_NETWORK}; {verify}"));
    }
}

#[test]
fn a_run_plans_for_the_machine_that_it_is_given() {
    let sandbox = shape("c-nests");
    sandbox.succeeds(r"printf 'pcc-machine 1\ndivision = 900000000000\n' > slow.txt; pcc main.c -o nests");
    let divided = |machine: &str| {
        let count = "awk '/^pcc: main/ { sum += $4 } END { printf \"%d\", sum }'";
        sandbox.succeeds(&format!("PCC_MACHINE={machine} PCC_STATS=1 {MPIRUN} ./nests 2>&1 | {count}"))
    };
    assert_ne!(divided(""), "0");
    assert_eq!(divided("slow.txt"), "0");
    let message = "main.c:1: expected 'pcc-machine 1'";
    sandbox.ends(&format!("PCC_MACHINE=main.c {MPIRUN} ./nests"), 1, message);
    sandbox.ends("pcc --machine=main.c main.c", 1, "expected 'pcc-machine 1'");
}

#[test]
fn calibrating_writes_a_file_that_the_compiler_reads() {
    let sandbox = shape("c-nests");
    let source = sandbox.succeeds(
        "pcc calibrate -o here.txt && pcc --machine=here.txt --emit=source --communication=runtime main.c",
    );
    assert!(sandbox.read("here.txt").starts_with("pcc-machine 1\n"));
    assert!(source.contains("pcc_machine(\"ranks\", 2);"), "{source}");
}
