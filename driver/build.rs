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

    // The object takes in the standard library only if the archive is asked for too.
    let status = Command::new(env::var("RUSTC")?)
        .args(["--edition=2024", "--crate-name=pcc_runtime", "--crate-type=staticlib", "--emit=obj,link"])
        .args(["-O", "-Cpanic=abort", "-Clto", "-Ccodegen-units=1", "--cap-lints=allow"])
        .args(["--target", &env::var("TARGET")?, "--out-dir"])
        .args([&out, &runtime.join("src/lib.rs")])
        .status()?;
    assert!(status.success(), "the runtime does not compile");

    let mut hasher = DefaultHasher::new();
    fs::read(out.join("pcc_runtime.o"))?.hash(&mut hasher);
    println!("cargo::rustc-env=PCC_RUNTIME_HASH={:016x}", hasher.finish());
    Ok(())
}
