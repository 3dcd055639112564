//! Turns the ODS files into C++ and a reference page, and compiles the C++.

mod llvm;

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// Each is defined in `ods/NAME.td`.
const DIALECTS: &[&str] = &["Loop", "Dist", "Mpi", "Omp", "Task", "Craft"];

fn main() {
    println!("cargo::rerun-if-changed=ods");
    println!("cargo::rerun-if-changed=glue");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let pages: String = DIALECTS.iter().map(|dialect| tablegen(dialect, "dialect-doc")).collect();
    write(&out.join("dialects.md"), &tidy(&pages));
    write(&out.join("Dialects.inc"), &definitions(&out));
    llvm::compiler().include(&out).file("glue/dialects.cpp").compile("pcc_dialects_glue");
}

/// The reference without what only MLIR's own web site and C++ programmers need.
fn tidy(pages: &str) -> String {
    let is_noise =
        |line: &&str| ["<!--", "[TOC]", "Interfaces:", "Effects:"].iter().any(|it| line.starts_with(it));
    let mut lines: Vec<&str> = (pages.lines().filter(|line| !is_noise(line)))
        .map(|line| line.split_once(" (::pcc::").map_or(line, |(heading, _)| heading).trim_end())
        .collect();
    lines.dedup_by(|next, last| next.is_empty() && last.is_empty());
    lines.join("\n").trim().to_owned() + "\n"
}

/// C++ that declares and defines every dialect, and loads them all.
fn definitions(out: &Path) -> String {
    let (mut forward, mut classes, mut bodies, mut loads) = <(String, String, String, String)>::default();
    for dialect in DIALECTS {
        // A generated file has several parts, of which a macro selects one.
        let generate = |what: &str| {
            let file = format!("{dialect}-{what}.inc");
            write(&out.join(&file), &tablegen(dialect, what));
            move |part: &str| format!("\n#define {part}\n#include \"{file}\"\n#undef {part}\n")
        };
        let (op_decls, op_defs) = (generate("op-decls"), generate("op-defs"));
        forward += &(tablegen(dialect, "dialect-decls") + &op_decls("GET_OP_FWD_DEFINES"));
        classes += &op_decls("GET_OP_CLASSES");
        bodies += &(tablegen(dialect, "dialect-defs") + &op_defs("GET_OP_CLASSES"));
        let mut registers = format!("addOperations<{}>();", op_defs("GET_OP_LIST"));
        if *dialect == "Loop" {
            let type_defs = generate("typedef-defs");
            forward += &generate("typedef-decls")("GET_TYPEDEF_CLASSES");
            bodies += &type_defs("GET_TYPEDEF_CLASSES");
            registers += &format!("addTypes<{}>();", type_defs("GET_TYPEDEF_LIST"));
        }
        let class = format!("pcc::{}::{dialect}Dialect", dialect.to_lowercase());
        let _ = writeln!(bodies, "void {class}::initialize() {{ {registers} }}");
        let _ = write!(loads, "context.loadDialect<{class}>();");
    }
    format!(
        "{forward}{classes}{bodies}namespace pcc {{ void loadDialects(MLIRContext &context) {{ {loads} }} }}\n"
    )
}

fn tablegen(dialect: &str, what: &str) -> String {
    let mut command = std::process::Command::new(llvm::prefix().join("bin/mlir-tblgen"));
    let selector = if what.starts_with("typedef") { "typedefs-dialect" } else { "dialect" };
    command.arg(format!("-gen-{what}")).arg(format!("-{selector}={}", dialect.to_lowercase()));
    command.arg("-Iods").arg("-I").arg(llvm::prefix().join("include")).arg(format!("ods/{dialect}.td"));
    let output = command.output().expect("cannot run mlir-tblgen; install mlir-22-tools");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    // mlir-tblgen 22 puts a stray quote into this message for a dialect that does not use properties.
    String::from_utf8_lossy(&output.stdout)
        .replace("\"'operandSegmentSizes' attribute for", "'operandSegmentSizes' attribute for")
}

fn write(path: &Path, text: &str) {
    fs::write(path, text).unwrap_or_else(|error| panic!("cannot write {}: {error}", path.display()));
}
