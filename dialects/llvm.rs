//! How build scripts find MLIR and compile C++ against it.

use std::path::PathBuf;

/// Where LLVM is installed. mlir-sys reads the same variable.
pub fn prefix() -> PathBuf {
    println!("cargo::rerun-if-env-changed=MLIR_SYS_220_PREFIX");
    std::env::var_os("MLIR_SYS_220_PREFIX").map_or_else(|| "/usr/lib/llvm-22".into(), PathBuf::from)
}

pub fn compiler() -> cc::Build {
    let mut build = cc::Build::new();
    build.cpp(true).std("c++17").debug(false).warnings(false).define("NDEBUG", None);
    build.flag("-fno-exceptions").flag("-isystem").flag(prefix().join("include"));
    // The glue does little work of its own, and higher levels take twice as long to compile.
    if std::env::var("OPT_LEVEL").is_ok_and(|level| level != "0") {
        build.opt_level(1);
    }
    build
}
