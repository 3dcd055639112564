//! Compiles the runtime that pcc embeds and links into generated programs.
//!
//! It becomes one object rather than an archive, because Rust's archives bring their own `fmod`, `cbrt` and
//! the like, which would take the place of libm's and change a program's results.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let runtime = Path::new("../runtime");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    println!("cargo::rerun-if-changed=../runtime/src");
    println!("cargo::rerun-if-changed=../runtime/include");
    println!("cargo::rerun-if-changed=../cost/src");

    // Relocating the tables of MLIR and Flang would touch thousands of pages at every start.
    println!("cargo::rustc-link-arg-bins=-no-pie");

    let (rustc, target) = (env::var("RUSTC")?, env::var("TARGET")?);
    let compile = |source: &Path, flags: &[&str]| {
        let status = Command::new(&rustc)
            .args(["--edition=2024", "-O", "-Cpanic=abort", "-Ccodegen-units=1", "--cap-lints=allow"])
            .args(flags)
            .args(["--target", &target, "-L"])
            .args([&out, Path::new("--out-dir"), &out, source])
            .status();
        assert!(status.is_ok_and(|status| status.success()), "{} does not compile", source.display());
    };
    compile(Path::new("../cost/src/lib.rs"), &["--crate-name=pcc_cost", "--crate-type=rlib"]);
    // The object takes in the standard library only if the archive is asked for too.
    let flags = [
        "--crate-name=pcc_runtime",
        "--crate-type=staticlib",
        "--emit=obj,link",
        "-Clto",
        "--extern=pcc_cost",
    ];
    compile(&runtime.join("src/lib.rs"), &flags);

    let mut hasher = DefaultHasher::new();
    fs::read(out.join("pcc_runtime.o"))?.hash(&mut hasher);
    println!("cargo::rustc-env=PCC_RUNTIME_HASH={:016x}", hasher.finish());
    Ok(())
}
