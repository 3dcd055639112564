//! Runs the commands that the README and the manual show, one test for each page.
//!
//! A page's `sh` blocks run in order, as one script, in a copy of `examples/`. Two kinds of block are left out:
//! those that build or install pcc, and those after a line `<!-- not run: WHY -->`.

use libtest_mimic::{Arguments, Trial};
use pcc_test::{Sandbox, entries, fixtures, name_of};
use std::fs;
use std::process::ExitCode;

/// Makes the examples short, lets any number of ranks start, and supplies what commands read as `input`.
const PREPARATION: &str = r#"
sed -i 's/12000/20/; s/3000/10/; s/= 600/= 200/' heat.c heat.f90
: > input
export OMPI_MCA_rmaps_base_oversubscribe=1 OMP_WAIT_POLICY=passive
ln -s "$(command -v mpirun.openmpi)" ../bin/mpirun
"#;

fn main() -> ExitCode {
    let pages = entries(&fixtures("../docs")).into_iter().chain([fixtures("../README.md")]);
    let mut trials = vec![Trial::test("the_tutorial_quotes_its_files", the_tutorial_quotes_its_files)];
    for path in pages.filter(|path| path.extension().is_some_and(|ending| ending == "md")) {
        let script = commands(&fs::read_to_string(&path).unwrap());
        if !script.is_empty() {
            trials.push(Trial::test(name_of(&path), move || run(&script)));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn run(script: &str) -> Result<(), libtest_mimic::Failed> {
    let plugin = format!("ln -s '{}' ../bin/my-pcc", env!("CARGO_BIN_EXE_plugin-under-test"));
    let ran =
        Sandbox::copy_of(&fixtures("../examples")).run(&format!("{plugin}{PREPARATION}set -x\n{script}"));
    if ran.status == 0 { Ok(()) } else { Err(format!("{}{}", ran.stdout, ran.stderr).into()) }
}

fn commands(page: &str) -> String {
    let mut script = String::new();
    for (start, fence) in page.match_indices("```sh\n") {
        let is_excused =
            page[..start].trim_end().lines().last().is_some_and(|it| it.starts_with("<!-- not run: "));
        let block = page[start + fence.len()..].split("```").next().unwrap();
        if !is_excused && !block.lines().any(works_on_the_checkout) {
            // `sh -e` overlooks a failure to the left of `&&`.
            script += &block.replace(" && ", "; ");
        }
    }
    script
}

fn works_on_the_checkout(line: &str) -> bool {
    let is_rule = |target: &str| include_str!("../../Makefile").contains(&format!("\n{target}:"));
    match line.split_whitespace().collect::<Vec<_>>()[..] {
        ["cargo" | "git" | "sudo", ..] | ["make", "&&", ..] => true,
        ["make", target, ..] => is_rule(target),
        _ => false,
    }
}

fn the_tutorial_quotes_its_files() -> Result<(), libtest_mimic::Failed> {
    for name in ["src/main.rs", "test/delete-dead-loops.c", "tidy.pipeline"] {
        let text = fs::read_to_string(fixtures("../examples/plugin").join(name))?;
        if !include_str!("../../docs/plugins.md").contains(&text) {
            return Err(format!("docs/plugins.md does not quote {name} as it is").into());
        }
    }
    Ok(())
}
