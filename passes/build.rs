//! Compiles the C++ that enters pcc's passes in MLIR's registry.

#[path = "../dialects/llvm.rs"]
mod llvm;

const GLUE: &str = "src/manager/glue.cpp";

fn main() {
    println!("cargo::rerun-if-changed={GLUE}");
    llvm::compiler().file(GLUE).compile("pcc_passes_glue");
}
