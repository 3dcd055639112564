//! Generated programs in their environment: launchers, parallel I/O, profiles, debugging and simulation.

use pcc_test::{Sandbox, fixtures};
use serde_json::Value;
use std::io::Write;

const BUILD: &str = "pcc -O1 -g -w --parallelize=always";

fn sandbox() -> Sandbox {
    Sandbox::copy_of(&fixtures("environment"))
}

/// Cargo hides what `eprintln!` prints in a test that passes.
#[expect(clippy::explicit_write, reason = "the reason must show")]
fn skip(reason: &str) {
    writeln!(std::io::stderr(), "skipped: {reason}").unwrap();
}

#[test]
fn each_launcher_is_told_where_the_ranks_go() {
    let sandbox = sandbox();
    sandbox.succeeds(&format!("{BUILD} gather.c -o open; PCC_MPICC=mpicc.mpich {BUILD} gather.c -o mpich"));
    sandbox.succeeds("printf '#!/bin/sh\\n' >../bin/srun; chmod +x ../bin/srun");
    let cases = [
        ("", "-n 5 --hosts a,b open", "-n 3 --host a:3 -x PCC_CACHE"),
        ("", "-n 5 --hosts a,b open x", "open x : -n 2 --host b:2"),
        ("", "--hosts a:2,b:3 mpich", "mpirun.mpich -hosts 'a:2,b:3' -bind-to core -n 5"),
        ("", "--place a,b,a mpich", "-hosts 'a:1,b:1,a:1'"),
        ("", "--place a,b@3 open", "1) exec taskset -c 3"),
        (
            "SLURM_JOB_ID=1 SLURM_NTASKS=6",
            "open",
            "srun --kill-on-bad-exit '--distribution=block:block' -n 6",
        ),
        ("", "--launcher slurm -n 3 --hosts a,b open", "'--distribution=arbitrary' '--nodelist=a,a,b' -n 3"),
    ];
    for (environment, arguments, expected) in cases {
        let line = sandbox.succeeds(&format!("unset PCC_MPICC; {environment} pcc run --dry-run {arguments}"));
        assert!(line.replace('\'', "").contains(&expected.replace('\'', "")), "{arguments}: {line}");
    }
    sandbox.ends("pcc run -n 3 --place a,b open", 2, "--place has 2 entries for 3 ranks");
    sandbox.ends("pcc run --hosts a:0 open", 2, "at least one slot");
    sandbox.ends("pcc run gather.c", 1, "gather.c is not executable");
    sandbox.ends("PCC_MPIRUN=mpirun.openmpi pcc run mpich", 1, "needs the launcher of MPICH");
}

#[test]
fn binary_files_have_the_serial_bytes_without_a_gather() {
    let sandbox = sandbox();
    for source in ["binary.c", "binary.f90"] {
        let verify =
            format!("pcc verify -O1 -w --parallelize=always --check --verify-each {source} --widths");
        sandbox.succeeds(&format!("{verify} 1,2,5; PCC_MPICC=mpicc.mpich {verify} 3"));
        sandbox.succeeds(&format!(
            "{BUILD} {source}; mkdir in-{source}; cd in-{source}; pcc run -n 3 --profile=../p ../a.out"
        ));
        let profile: Value = serde_json::from_str(&sandbox.read("p")).unwrap();
        let text = sandbox.read(source);
        for (line, _) in (1..).zip(text.lines()).skip(1).filter(|(_, text)| text.contains(" multi")) {
            let sites = profile["ranks"][2]["sites"].as_array().unwrap();
            let site = sites.iter().find(|it| it["site"] == format!("{source}:{line}"));
            assert!(site.is_some_and(|it| it["bytes"].as_u64() < Some(1000)), "{source}:{line}: {site:?}");
        }
    }
}

#[test]
fn a_profile_names_the_gather_in_the_time_loop() {
    let sandbox = sandbox();
    assert_eq!(sandbox.succeeds(&format!("{BUILD} gather.c; pcc run -n 4 --profile a.out")), "2036.0\n");
    let text = sandbox.succeeds("pcc profile --timeline timeline.json");
    let halo = text.lines().find(|line| line.starts_with("gather.c:16 ")).unwrap();
    // Ten steps, in which three pairs of neighbours swap one number.
    assert!(halo.split_whitespace().skip(6).eq(["10", "10", "60", "480", "B"]), "{text}");
    assert!(
        text.contains("gather.c:20 gathers a whole array inside a loop, 10 times.\n    mixed +="),
        "{text}"
    );
    assert_eq!(text.matches("gathers").count(), 1);
    // From six ranks on, each sends in three rounds instead of to all others.
    let wider = sandbox
        .succeeds("PCC_CHECK=1 pcc run -n 7 a.out; pcc run -n 7 --profile=wider a.out; pcc profile wider");
    let gather = wider.lines().find(|line| line.starts_with("gather.c:20 ")).unwrap();
    assert!(
        wider.starts_with("2036.0\n2036.0\n") && gather.split_whitespace().nth(8) == Some("210"),
        "{wider}"
    );

    let timeline: Value = serde_json::from_str(&sandbox.read("timeline.json")).unwrap();
    let events = timeline["traceEvents"].as_array().unwrap();
    assert_eq!(events.iter().filter(|it| it["name"] == "gather.c:16" && it["ph"] == "X").count(), 40);
    sandbox.ends("PCC_PROFILE=1 ./a.out", 0, "there is no profile, because the program runs on one rank");
    sandbox.ends("pcc profile timeline.json", 1, "timeline.json is not a profile");
}

#[test]
fn a_hang_and_a_breakpoint_are_on_the_users_lines() {
    let sandbox = sandbox();
    let hung = sandbox.ends(&format!("{BUILD} gather.c; pcc run -n 2 --timeout 2 a.out forever"), 124, "");
    for expected in [
        "rank 0 has been waiting for messages in gather.c:16",
        "rank 1 has been running in gather.c:10; it is at gather.c:1",
    ] {
        assert!(hung.stderr.contains(expected), "{}", hung.stderr);
    }
    let commands = "printf '%s\\n' 'break gather.c:17' run 'print i' delete continue";
    let session = sandbox.succeeds(&format!("{commands} | pcc run -n 2 --gdb 1 a.out | cat"));
    for expected in ["v[i] = (u[i - 1] + u[i + 1]) / 2;", "$1 = 200", "2036.0"] {
        assert!(session.contains(expected), "{session}");
    }
}

#[test]
fn programs_run_over_tcp_and_end_when_a_rank_is_killed() {
    let sandbox = sandbox();
    let isolated = "unshare --map-root-user --net --mount --pid --fork --mount-proc --kill-child";
    let probe = sandbox
        .run(&format!("{isolated} sh -ec 'ip link add switch type bridge; ip link add port type veth'"));
    if probe.status != 0 {
        return skip(&format!("network namespaces are not allowed here: {}", probe.stderr.trim()));
    }
    sandbox.succeeds(&format!(
        "{BUILD} gather.c -o gather; {BUILD} binary.f90 -o binary; gfortran binary.f90 -o serial"
    ));
    let log = sandbox.succeeds(&format!("timeout 300 {isolated} sh hosts.sh"));
    assert_eq!(log, "hosts 1 1 2 2 3\n2036.0\nsame files\neach link was used\nthe job has failed\n");
}

#[test]
fn a_prediction_follows_the_cluster() {
    let sandbox = sandbox();
    sandbox.ends(
        "PCC_SMPIRUN=absent pcc predict gather.c",
        1,
        "a prediction needs SimGrid: cannot find `absent`",
    );
    sandbox.ends(
        "echo 'latency = soon' >bad; pcc predict --cluster bad gather.c",
        1,
        "bad:1: `soon` is not a positive",
    );
    if sandbox.run("command -v smpirun").status != 0 {
        return skip("SimGrid is not installed");
    }
    // Each of ten steps waits for a halo and for a gather, beside which all else is nothing.
    let predict = "pcc predict -w --parallelize=always --keep kept";
    let table = sandbox.succeeds(&format!(
        "echo 'latency = 100' >far; {predict} -n 1,2 --cluster far --plot p.svg gather.c"
    ));
    let seconds: f64 = table.lines().last().unwrap().split_whitespace().nth(1).unwrap().parse().unwrap();
    assert!(table.starts_with("Simulated, not measured") && (seconds / 100.0).round() == 20.0, "{table}");
    assert!(sandbox.read("p.svg").contains("simulated efficiency"));
    for source in ["binary.c", "binary.f90"] {
        sandbox
            .succeeds(&format!("{predict} -n 5 --cluster ethernet {source}; cmp kept/serial.out kept/5.out"));
    }
}
