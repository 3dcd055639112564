//! Compiles the C++ exporter, and links Flang's libraries.

use std::{env, path::Path};

const FLANG: [&str; 5] = ["Semantics", "Evaluate", "Parser", "Support", "Decimal"];
const LLVM: [&str; 6] =
    ["FrontendOpenMP", "FrontendOpenACC", "FrontendDirective", "TargetParser", "Support", "Demangle"];
const SYSTEM: [&str; 3] = ["quadmath", "z", "zstd"];

/// Flang's headers take a minute to compile, which ccache spares every build but the first.
const CACHING_COMPILER: &str = "/usr/lib/ccache/c++";

fn main() {
    println!("cargo::rerun-if-changed=cpp");
    println!("cargo::rerun-if-env-changed=MLIR_SYS_220_PREFIX");
    let prefix = env::var("MLIR_SYS_220_PREFIX").unwrap_or_else(|_| "/usr/lib/llvm-22".into());
    let modules = format!("{prefix}/include/flang");
    assert!(
        Path::new(&modules).join("Parser/parsing.h").exists(),
        "Flang's headers are not in {modules}: install flang-22 and libflang-22-dev"
    );
    println!("cargo::rustc-env=FLANG_MODULES={modules}");

    let mut glue = cc::Build::new();
    if env::var_os("CXX").is_none() && Path::new(CACHING_COMPILER).exists() {
        glue.compiler(CACHING_COMPILER);
    }
    glue.cpp(true)
        .std("c++17")
        .opt_level(0)
        .debug(false)
        .warnings(false)
        .define("FLANG_LITTLE_ENDIAN", "1")
        .define("NDEBUG", None)
        .flag("-fno-exceptions")
        .flag(format!("-isystem{prefix}/include"))
        .file("cpp/flang.cpp")
        .compile("pcc_flang");

    println!("cargo::rustc-link-search={prefix}/lib");
    FLANG.iter().for_each(|name| println!("cargo::rustc-link-lib=Fortran{name}"));
    LLVM.iter().for_each(|name| println!("cargo::rustc-link-lib=LLVM{name}"));
    SYSTEM.iter().for_each(|name| println!("cargo::rustc-link-lib={name}"));
}
