//! Pipes the IR through a program, so that a script in any language can be a pass.
//!
//! The command gets the module's text on standard input, and prints the new module. That is verified like any
//! input. A statement that the command has changed no longer matches its fingerprint, so it is printed anew.
//!
//! ```text
//! pipe-through{command="sed 's/loop.int 100 /loop.int 200 /'"}
//!
//! do i = 1, 100        =>        do i = 1, 200
//! ```

use crate::{Options, Pass, PassOption};
use bstr::ByteSlice;
use pcc_dialects::ir::{Program, SourceError};
use pcc_dialects::{from_module, new_context, parse_module, print_module, to_module, verify};
use std::io::Write;
use std::process::{Command, Stdio};

const COMMAND: PassOption =
    PassOption { name: "command", summary: "the shell command, in quotes if it has blanks", values: &[] };

pub const PASS: Pass = Pass {
    name: "pipe-through",
    summary: "Pipes the IR's text through a command, and verifies what comes back.",
    options: &[COMMAND],
    run,
};

/// Stands for a file's name in errors.
const OUTPUT: &str = "<output>";
const LONGEST_EXCERPT: usize = 160;

fn run(program: &mut Program, options: &Options) -> Result<(), SourceError> {
    let command = options.get(&COMMAND);
    let failure = |message| SourceError { path: String::new(), line: 0, column: 0, message };
    if command.trim().is_empty() {
        return Err(failure("pipe-through needs a command, as in pipe-through{command='./pass.py'}".into()));
    }
    let context = new_context();
    let given = to_module(&context, program);
    verify(&given)?;
    let text = filter(command, &print_module(&given)).map_err(|why| failure(format!("`{command}` {why}")))?;
    let read = parse_module(&context, &text, OUTPUT).and_then(|module| from_module(&module));
    *program = read
        .map_err(|error| failure(format!("`{command}` printed invalid IR: {}", describe(&error, &text))))?;
    Ok(())
}

/// What the command prints for this input. Its standard error is pcc's.
fn filter(command: &str, input: &str) -> Result<Vec<u8>, String> {
    let cannot_run = |error| format!("cannot be run: {error}");
    let mut shell = Command::new("sh");
    shell.args(["-c", command]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = shell.spawn().map_err(cannot_run)?;
    let stdin = child.stdin.take();
    let output = std::thread::scope(|scope| {
        // The command may print before it has read everything, or never read at all.
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
        child.wait_with_output().map_err(cannot_run)
    })?;
    if !output.status.success() {
        Err(format!("failed ({})", output.status))
    } else if output.stdout.trim().is_empty() {
        Err("printed nothing; it must print the module, changed or not".into())
    } else {
        Ok(output.stdout)
    }
}

/// The error with the line at fault, since the text is in no file.
fn describe(error: &SourceError, text: &[u8]) -> String {
    let number = (error.line as usize).checked_sub(1).filter(|_| error.path == OUTPUT);
    let line = number.and_then(|number| text.lines().nth(number));
    let excerpt = line.map(|line| line.trim().chars().take(LONGEST_EXCERPT).collect::<String>());
    excerpt.map_or_else(|| error.to_string(), |excerpt| format!("{error}\n    {excerpt}"))
}
