//! What pcc tells people and their tools: remarks, SARIF, explanations, progress, man pages and completions.

use pcc_test::{Sandbox, fixtures};
use serde_json::{Value, json};

const CHECK: &str = "--emit=mlir -o /dev/null";

fn examples() -> Sandbox {
    Sandbox::copy_of(&fixtures("../examples"))
}

fn first_run(sandbox: &Sandbox) -> Value {
    serde_json::from_str::<Value>(&sandbox.read("r.sarif")).unwrap()["runs"][0].take()
}

#[test]
fn a_remark_is_as_the_manual_shows_it() {
    let remark =
        examples().ends(&format!("pcc recurrence.f90 --remarks {CHECK}"), 0, "a later one reads this");
    assert!(include_str!("../../docs/diagnostics.md").contains(&remark.stderr), "{}", remark.stderr);
}

#[test]
fn sarif_counts_columns_in_characters() {
    let source = "int a[99];\nint main(void) {\nfor (int i = 1; i < 99; i++)\n/* é */ a[i] = a[i - 1];\nreturn a[9]; }\n";
    let sandbox = Sandbox::with(&[("my loop.c", source)]);
    sandbox.succeeds(&format!("pcc 'my loop.c' --report=r.sarif {CHECK}"));
    let run = first_run(&sandbox);
    let remark = run["results"].as_array().unwrap().last().unwrap();
    assert_eq!([&remark["ruleId"], &remark["level"]], ["carried-dependence", "note"]);
    let read = json!({
        "artifactLocation": { "uri": "my%20loop.c" },
        "region": { "startLine": 4, "startColumn": 16, "endColumn": 24 },
    });
    assert_eq!(remark["relatedLocations"][1]["physicalLocation"], read);
    assert!(run["tool"]["driver"]["rules"][0]["help"]["text"].as_str().unwrap().contains("Remedy:"));
}

#[test]
fn sarif_holds_the_errors_of_a_failed_build() {
    let sandbox = Sandbox::with(&[("bad.c", "int main(void) {\n    return nonesuch;\n}\n")]);
    for (input, code) in [("bad.c", "invalid-source"), ("gone.c", "build-failed")] {
        sandbox.ends(&format!("pcc {input} --report=r.sarif"), 1, input);
        let run = first_run(&sandbox);
        assert_eq!([&run["results"][0]["ruleId"], &run["results"][0]["level"]], [code, "error"]);
        assert_eq!(run["invocations"][0]["executionSuccessful"], false);
    }
}

#[test]
fn a_code_is_explained_or_the_nearest_one_is_offered() {
    let sandbox = Sandbox::with(&[]);
    let text = sandbox.succeeds("pcc explain early-exit");
    assert!(
        text.contains("Remedy: Let every iteration run") && text.contains("            break;"),
        "{text}"
    );
    assert!(sandbox.succeeds("pcc explain").contains("\nlink-conflict "));
    sandbox.ends("pcc explain early-exist", 2, "did you mean `early-exit`?");
}

#[test]
fn the_examples_of_explanations_are_true() {
    let page = include_str!("../../docs/diagnostics.md");
    let head = "#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\ndouble a[999], b[999], x;\n";
    for section in page.split("\n### `").skip(1) {
        let code = section.split('`').next().unwrap();
        let report = |block: &str| {
            let body = block.split("```").next().unwrap();
            let main = format!("int main(int n, char **_) {{ int k = n;\n{body}return a[k] + b[k] + x; }}\n");
            Sandbox::with(&[("a.c", &format!("{head}{main}"))])
                .succeeds(&format!("pcc a.c {CHECK} --report=-"))
        };
        let reports: Vec<_> = section.split("```c\n").skip(1).map(report).collect();
        assert!(reports[0].contains(&format!("[{code}]")), "{}", reports[0]);
        assert!(reports[1].contains("loops: 1 parallel"), "{code}: {}", reports[1]);
    }
}

#[test]
fn progress_shows_on_a_terminal_only() {
    // The pass lasts until the bar has reached the terminal's log.
    let wait = "until grep -qs Translating log; do sleep 0.1; done; cat";
    let sandbox = Sandbox::with(&[("a.c", "int main(void) {}\n"), ("wait", wait)]);
    let command =
        |script| format!("pcc a.c {CHECK} --pass-pipeline='pipe-through{{command=\\\"{script}\\\"}}'");
    sandbox.succeeds(&format!(
        "TERM=xterm timeout 60 script -qefc \"stty cols 90 rows 9; {}\" log",
        command("sh wait")
    ));
    assert!(sandbox.read("log").contains("1/1"));
    assert_eq!(
        sandbox.ends(&format!("TERM=xterm sh -c \"{}\"", command("sleep 1.5; cat")), 0, "").stderr,
        ""
    );
}

#[test]
fn man_pages_and_completions_know_the_options() {
    let sandbox = Sandbox::with(&[]);
    assert!(sandbox.succeeds("pcc man").contains(r"\-\-fp\-model"));
    assert!(sandbox.succeeds("pcc man pages; cat pages/pcc-verify.1").contains(r"\-\-widths"));
    let complete = "source <(pcc completions bash); COMP_WORDS=(pcc verify --wi); COMP_CWORD=2
                    _pcc pcc --wi verify; echo $COMPREPLY";
    assert_eq!(sandbox.succeeds(&format!("bash -c '{complete}'")), "--widths\n");
}

#[test]
fn a_dependence_in_a_callee_is_shown_under_the_callees_name() {
    let source = "double a[99], v[99];
void step(double *v, int i) { v[i] = v[0] + v[i - 1]; }
int main(void) { for (int i = 1; i < 99; i++) step(a, i); return a[9] + v[9]; }";
    let sandbox = Sandbox::with(&[("a.c", source)]);
    sandbox.succeeds(&format!("pcc a.c --report=r.json {CHECK}"));
    let report: Value = serde_json::from_str(&sandbox.read("r.json")).unwrap();
    let flow = &report["loops"][0]["dependences"][0];
    assert_eq!([&flow["on"], &flow["source"]["text"], &flow["sink"]["text"]], ["a", "v[i]", "v[i - 1]"]);
}

#[test]
fn the_profile_of_another_program_is_refused() {
    let site = json!({ "site": "other.c:3", "calls": 1, "divided": 1, "compute": 1, "transfer": 0, "wait": 0,
                       "messages": 0, "bytes": 0, "gathers": 0 });
    let rank = json!({ "rank": 0, "seconds": 1, "wait": 0, "sites": [site], "events": [] });
    let profile = json!({ "format": "pcc-profile", "version": 1, "ranks": [rank] }).to_string();
    let sandbox = Sandbox::with(&[("a.c", "int main(void) {}\n"), ("run.json", &profile)]);
    let command = format!("pcc a.c {CHECK} --report=r.html --report-profile");
    sandbox.ends(&format!("{command}=run.json"), 1, "run.json is the profile of another program");
    sandbox.ends(&format!("{command}=a.c"), 1, "a.c is not a profile");
}
