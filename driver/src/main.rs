//! The `pcc` command.

fn main() -> std::process::ExitCode {
    pcc::main()
}
