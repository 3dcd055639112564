//! The machine that the planner's costs are for: as compiled in, unless `PCC_MACHINE` names another.

use super::api::export;
use super::libc::{self, c_char};
use super::lifecycle::say;
use super::{Runtime, with_runtime};
use pcc_cost::{Machine, MachineError};
use std::cell::Cell;
use std::{env, fs};

/// The exit status for a file that is at fault.
const BAD_INPUT: i32 = 1;

thread_local! {
    /// Whether `PCC_MACHINE` has taken the place of the figures in the program.
    static IS_REPLACED: Cell<bool> = const { Cell::new(false) };
}

export! {
    fn pcc_set_machine(name: *const c_char, length: i64, value: i64) {
        let name = String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(name.cast(), length as usize) });
        if !IS_REPLACED.get() {
            with_runtime(|runtime| runtime.planner.team.machine.set(&name, value).map_err(|why| runtime.refuse(&why)));
        }
    }
}

impl Runtime {
    /// Only rank 0 looks, since the ranks must plan alike even if their files or environments differ.
    pub(super) fn read_machine(&mut self) {
        let path = env::var_os("PCC_MACHINE").filter(|path| !path.is_empty() && self.network.rank == 0);
        let read = path.map(|path| {
            let name = path.display();
            let text = fs::read_to_string(&path).map_err(|error| format!("cannot read {name}: {error}"))?;
            text.parse().map_err(|MachineError { line, message }| format!("{name}:{line}: {message}"))
        });
        let machine: Option<Machine> = read.transpose().unwrap_or_else(|why| self.refuse(&why));
        let mut is_replaced = [u8::from(machine.is_some())];
        self.broadcast(&mut is_replaced);
        IS_REPLACED.set(is_replaced != [0]);
        if IS_REPLACED.get() {
            let values = machine.unwrap_or_default().figures().map(|(_, value, _)| value);
            let mut bytes: Vec<_> = values.flat_map(i64::to_ne_bytes).collect();
            self.broadcast(&mut bytes);
            for ((name, ..), value) in Machine::DEFAULT.figures().zip(bytes.as_chunks().0) {
                // Rank 0 has checked the figures as it read them.
                _ = self.planner.team.machine.set(name, i64::from_ne_bytes(*value));
            }
        }
    }

    fn refuse(&mut self, why: &str) -> ! {
        if self.network.rank == 0 {
            say(format_args!("pcc: the machine's description is wrong: {why}"));
        }
        libc::exit(self.network.leave(BAD_INPUT, false))
    }
}
