//! Hand-written programs on `pcc.h` and the module `pcc`, started by `pcc run`.

use pcc_test::{Sandbox, fixtures};

const MPICH: &str = "PCC_MPICC=mpicc.mpich";

/// A number of nodes, and what `nodes.c` prints on them.
const RUNS: [(usize, &str); 5] = [
    (1, "joined a\nmesh 1 1\nfile 1:aA\nd last e\n"),
    (2, "joined abb\nmesh 2 1\nfile 2:abbBA\nd f last g\n"),
    (3, "joined abbccc\nmesh 3 1\nfile 3:abbcCBA\nd f h last i\n"),
    (4, "joined abbcccd\nmesh 2 2\nfile 4:abbcddDCBA\nd f h j last k\n"),
    (8, "joined abbcccd\nmesh 4 2\nfile 8:abbcddeffghhHGFEDCBA\nd f h j l n p r last s\n"),
];

fn sandbox() -> Sandbox {
    Sandbox::copy_of(&fixtures("environment"))
}

/// `pcc run` finds the library's launcher from the executable.
fn check_both_models(library: &str, ending: &str, other_ending: &str) {
    let sandbox = sandbox();
    for (source, program) in [("nodes", ending), ("host", ending), ("host", other_ending)] {
        sandbox.succeeds(&format!("{library} pcc -O2 {source}.{program} -o {source}-{program}"));
    }
    for (nodes, expected) in RUNS {
        let run = format!("unset PCC_MPICC; pcc run --timeout 100 -n {nodes}");
        let alphabet = "echo abcdefghijklmnopqrstuvwxyz >input";
        assert_eq!(sandbox.succeeds(&format!("{alphabet}; {run} nodes-{ending} <input")), expected);
        let hosted = sandbox
            .succeeds(&format!("{run} --host-program host-{ending} host-{other_ending} <<END\n5\nEND"));
        assert_eq!(hosted, format!("{nodes} {}\n", 5 * nodes * nodes * (nodes + 1) / 2));
    }
}

#[test]
fn c_on_open_mpi() {
    check_both_models("", "c", "f90");
}

#[test]
fn fortran_on_open_mpi() {
    check_both_models("", "f90", "c");
}

#[test]
fn c_on_mpich() {
    check_both_models(MPICH, "c", "f90");
}

#[test]
fn fortran_on_mpich() {
    check_both_models(MPICH, "f90", "c");
}

#[test]
fn a_misuse_gets_a_message_with_its_line() {
    let sandbox = sandbox();
    sandbox.succeeds("pcc -c misuse.c; pcc misuse.o -o c; pcc misuse.f90 -o fortran");
    let cases = [
        ("c node", 1, "in pcc_send at misuse.c:12: there is no node 5; the nodes are 0 to 2"),
        ("c type", 1, "16384 is not a type from 0 to 16383"),
        ("c length", 1, "there is no buffer of -1 bytes"),
        ("c host", 1, "there is no host"),
        ("c request", 1, "request 42 was never started"),
        ("c operation", 1, "does not apply to values of this type"),
        ("c hypercube", 1, "3 nodes do not make a hypercube"),
        ("c file", 1, "7 is not an open file"),
        ("c collectives", 1, "it calls pcc_broadcast_from of 4 bytes from node 0, but node 1 calls pcc_sync"),
        ("c lengths", 1, "but node 1 calls pcc_broadcast_from of 2 bytes"),
        ("c data", 1, "node 0, in pcc_write at misuse.c:22: it calls pcc_write of file 1 with 1 bytes"),
        ("c cycle", 1, "deadlock: node 2 waits in pcc_receive at misuse.c:23 for type 4 from node 0"),
        ("c absent", 1, "deadlock: node 0 waits in pcc_sync at misuse.c:24 for node 1"),
        ("c failure", 7, "deadlock: node 1 has ended with status 7"),
        ("c unfinished", 1, "a request is still under way"),
        ("c slow", 0, ""),
        ("fortran strided", 1, "in pcc_start_receive at misuse.f90:7: the buffer is not contiguous"),
        ("fortran cycle", 1, "node 1 waits in pcc_receive at misuse.f90:8 for type 3 from any node"),
        ("fortran mesh", 1, "3 nodes do not make a grid of 2 x any"),
        ("fortran end", 1, "the file has ended"),
    ];
    for (arguments, status, message) in cases {
        sandbox.ends(&format!("pcc run --timeout 100 -n 3 {arguments}"), status, message);
    }
    sandbox.ends("./c cycle", 1, "deadlock: node 0 waits in pcc_receive");
    sandbox.ends("pcc misuse.c --emit=source", 2, "there is nothing to translate");
}

#[test]
fn a_generated_program_calls_a_hand_written_routine() {
    let sandbox = sandbox();
    sandbox.succeeds(
        "echo 'shared_sum (read, _)' >effects; pcc --parallelize=always --effects effects caller.c routine.c",
    );
    assert_eq!(sandbox.succeeds("./a.out; pcc run -n 3 a.out"), "499500 45 498501\n".repeat(2));
}
