//! The same program as `pcc`. Cargo builds it for this crate's tests, which so never run a stale compiler.

fn main() -> std::process::ExitCode {
    pcc::main()
}
