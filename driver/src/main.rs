//! The `pcc` command.

fn main() {
    pcc::main()
}
