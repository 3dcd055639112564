//! What a machine's operations, messages and threads cost, and the file that says so.
//!
//! ```text
//! pcc-machine 1
//! latency = 1500000   # what is left out keeps its default
//! ```

use std::fmt;
use std::str::FromStr;

const MAGIC: &str = "pcc-machine";
/// It goes up when an older pcc could misread a newer file.
const VERSION: u32 = 1;
/// A second, or a terabyte. It keeps the formulas far from overflow.
const LARGEST: i64 = 1_000_000_000_000;

macro_rules! machine {
    ($(#[doc = $meaning:literal] $name:ident = $default:expr,)*) => {
        /// Times are in picoseconds. The default is a server whose ranks share memory.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct Machine {
            $(#[doc = $meaning] pub $name: i64,)*
        }

        impl Machine {
            pub const DEFAULT: Self = Self { $($name: $default,)* };

            /// Each figure's name, value and meaning.
            pub fn figures(&self) -> impl Iterator<Item = (&'static str, i64, &'static str)> + use<> {
                [$((stringify!($name), self.$name, $meaning.trim_ascii()),)*].into_iter()
            }

            fn figure(&mut self, name: &str) -> Option<&mut i64> {
                match name {
                    $(stringify!($name) => Some(&mut self.$name),)*
                    _ => None,
                }
            }
        }
    };
}

machine! {
    /// The ranks or threads that the compiler plans for; the runtime uses the real number.
    ranks = 8,
    /// One arithmetic operation, load or store in a loop.
    operation = 300,
    /// Sending or receiving one message, however short.
    latency = 700_000,
    /// Each byte of a message.
    byte = 150,
    /// Each byte of a copy within memory.
    copied_byte = 50,
    /// Starting on a run of bytes that does not follow the last one.
    jump = 30_000,
    /// Describing a loop and finding its plan in the cache.
    division = 500_000,
    /// Making a new plan, for each block of iterations.
    planned_block = 1_500_000,
    /// Making a new plan, for each run of bytes that changes hands.
    planned_run = 150_000,
    /// Starting and ending an OpenMP parallel region.
    fork = 1_500_000,
    /// A barrier between threads.
    barrier = 500_000,
    /// The bytes in a cache line.
    cache_line = 64,
    /// The bytes in a core's first-level data cache.
    cache_1 = 32 << 10,
    /// The bytes in a core's second-level cache.
    cache_2 = 512 << 10,
    /// The bytes in the last-level cache.
    cache_3 = 32 << 20,
}

impl Default for Machine {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl Machine {
    /// Sets the figure of that name, or says why not.
    pub fn set(&mut self, name: &str, value: i64) -> Result<(), String> {
        let known = || Self::DEFAULT.figures().map(|(name, ..)| name).collect::<Vec<_>>().join(", ");
        let figure = self.figure(name).ok_or_else(|| format!("'{name}' is none of {}", known()))?;
        if !(1..=LARGEST).contains(&value) {
            return Err(format!("'{name}' must be from 1 to {LARGEST}"));
        }
        *figure = value;
        Ok(())
    }

    fn read_setting(&mut self, line: &str) -> Result<(), String> {
        let (name, value) = line.split_once('=').ok_or("expected 'NAME = NUMBER'")?;
        let (name, value) = (name.trim(), value.trim());
        self.set(name, value.parse().map_err(|_| format!("'{value}' is not a whole number"))?)
    }
}

/// What is wrong with a machine's file.
#[derive(Debug, PartialEq, Eq)]
pub struct MachineError {
    pub line: u32,
    pub message: String,
}

impl FromStr for Machine {
    type Err = MachineError;

    fn from_str(text: &str) -> Result<Self, MachineError> {
        let bare = text.lines().map(|line| line.split('#').next().unwrap_or_default().trim());
        let mut lines = (1..).zip(bare).filter(|(_, line)| !line.is_empty());
        let (line, header) = lines.next().unwrap_or((1, ""));
        check_header(header).map_err(|message| MachineError { line, message })?;
        let mut machine = Self::DEFAULT;
        for (line, setting) in lines {
            machine.read_setting(setting).map_err(|message| MachineError { line, message })?;
        }
        Ok(machine)
    }
}

fn check_header(header: &str) -> Result<(), String> {
    match header.strip_prefix(MAGIC).and_then(|version| version.trim().parse().ok()) {
        Some(1..=VERSION) => Ok(()),
        Some(other) => Err(format!("this file has version {other}, but this pcc reads up to {VERSION}")),
        None => Err(format!("expected '{MAGIC} {VERSION}'; `pcc calibrate` writes such a file")),
    }
}

impl fmt::Display for Machine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{MAGIC} {VERSION}\n# Times are in picoseconds.")?;
        self.figures()
            .try_for_each(|(name, value, meaning)| writeln!(f, "{name:<13} = {value:>9}  # {meaning}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_it_writes() {
        let machine = Machine { latency: 5, cache_3: 1 << 30, ..Machine::DEFAULT };
        assert_eq!(machine.to_string().parse(), Ok(machine));
        assert_eq!("pcc-machine 1\nlatency=5".parse(), Ok(Machine { latency: 5, ..Machine::DEFAULT }));
    }

    #[test]
    fn names_the_line_at_fault() {
        let fault = |text: &str| text.parse::<Machine>().map_err(|it| (it.line, it.message)).unwrap_err();
        assert_eq!(
            fault("#\npcc-machine 2"),
            (2, "this file has version 2, but this pcc reads up to 1".into())
        );
        assert_eq!(fault("pcc-machine 1\n\nbyte = 1.5"), (3, "'1.5' is not a whole number".into()));
        assert_eq!(fault("pcc-machine 1\nbyte = 0"), (2, "'byte' must be from 1 to 1000000000000".into()));
        assert!(fault("pcc-machine 1\nbite = 1").1.starts_with("'bite' is none of ranks, "));
        assert_eq!(fault("").0, 1);
    }
}
