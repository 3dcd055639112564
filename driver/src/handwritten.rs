//! Code that is written by hand for the environment of `pcc.h`, and so is compiled as it is.
//!
//! If the main program's file uses the environment, the whole program is parallel already. Otherwise such files
//! hold routines, which join a generated program as objects without IR.

use crate::backend::runtime::{self, Runtime};
use crate::cli::{CommandLine, Emit, Input, InputKind, Options, Word};
use crate::error::Usage;
use crate::files;
use crate::inputs::object;
use crate::tool::{self, Tool};
use anyhow::{Result, ensure};
use pcc_dialects::ir::{Language, Program};
use regex_lite::Regex;
use std::ffi::OsStr;
use std::sync::LazyLock;

/// For C and for Fortran: what uses the environment, and what starts a main program.
static PATTERNS: LazyLock<[[Regex; 2]; 2]> = LazyLock::new(|| {
    let c = [r"(?m)^\s*#\s*include\s*<pcc\.h>", r"(?m)^[\w \t]*\bmain\s*\("];
    let fortran = [r"(?im)(^|;)[ \t]*use([ \t]+|[ \t]*::[ \t]*)pcc\b", r"(?im)^[ \t]*program[ \t]+\w"];
    [c, fortran].map(|pair| pair.map(|pattern| Regex::new(pattern).expect("the pattern is valid")))
});

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Routines,
    Main,
}

/// `None` for an input that does not use the environment, or cannot be read.
fn role(input: &Input) -> Option<Role> {
    let is_main = match input.kind {
        InputKind::Source(language) => {
            let [uses, main] = &PATTERNS[usize::from(language.is_fortran())];
            let text = String::from_utf8_lossy(&regular_file(&input.path)?).to_lowercase();
            (text.contains("pcc") && uses.is_match(&text)).then(|| main.is_match(&text))?
        }
        InputKind::Binary => {
            let object = object::read(&input.path, &regular_file(&input.path)?).ok()??;
            let uses = object.ir.is_empty() && object.uses.iter().any(|symbol| runtime::is_public(symbol));
            uses.then(|| object.defines.contains("main"))?
        }
        _ => return None,
    };
    Some(if is_main { Role::Main } else { Role::Routines })
}

/// Reading a pipe would take its contents from the frontend.
fn regular_file(path: &str) -> Option<Vec<u8>> {
    std::path::Path::new(path).is_file().then(|| std::fs::read(path).ok())?
}

pub fn is_used(line: &CommandLine) -> bool {
    line.inputs().any(|input| role(input).is_some())
}

/// Whether the command is one for [`build`].
pub fn is_for_nodes(options: &Options, line: &CommandLine) -> bool {
    let links = !options.compile_only && !line.is_for_plain_compiler();
    let is_whole = |input| role(input).is_some_and(|role| role == Role::Main || !links);
    options.hand_written || line.inputs().any(is_whole)
}

/// Runs the plain compiler on the whole command, as `mpicc` would, with what the environment needs.
pub fn build(options: &Options, line: &CommandLine) -> Result<()> {
    let outputs = line.outputs()?;
    let message = "the program is written for pcc's environment, so there is nothing to translate";
    ensure!(options.emit.is_none_or(|emit| emit == Emit::Exe), Usage(message.into()));
    options.output.iter().try_for_each(|path| outputs.check(path))?;
    let words = line.words.iter().map(|word| match word {
        Word::Input(Input { path: word, .. }) | Word::Flag(word) => OsStr::new(word),
    });
    let output = options.output.iter().flat_map(|path| ["-o".as_ref(), path.as_os_str()]);
    let words = words.chain(output).chain(options.compile_only.then_some("-c".as_ref()));
    run_compiler(line, words, !options.compile_only && !line.is_for_plain_compiler())
}

/// Puts objects in the place of the sources of hand-written routines.
pub fn compile_routines(line: &mut CommandLine) -> Result<()> {
    for position in 0..line.words.len() {
        let Word::Input(input @ Input { kind: InputKind::Source(language), .. }) = &line.words[position]
        else {
            continue;
        };
        if role(input).is_some() {
            let name = std::path::Path::new(&input.path).with_extension("o");
            let path =
                files::scratch_folder()?.join(name.file_name().unwrap_or_default()).display().to_string();
            let words = [line.recorded(*language), ["-c", &input.path, "-o", &path].map(String::from).into()];
            run_compiler(line, words.iter().flatten().map(OsStr::new), false)?;
            line.words[position] = Word::Input(Input { path, kind: InputKind::Binary });
        }
    }
    Ok(())
}

fn run_compiler<'a>(line: &CommandLine, words: impl Iterator<Item = &'a OsStr>, links: bool) -> Result<()> {
    let is_fortran = |input: &Input| match input.language() {
        Some(language) => language.is_fortran(),
        None => {
            regular_file(&input.path).is_some_and(|bytes| bytes.windows(10).any(|it| it == b"_gfortran_"))
        }
    };
    let has_fortran = line.inputs().any(is_fortran);
    let runtime = Runtime::prepare(has_fortran.then_some(&line.recorded(Language::FreeFortran)))?;
    let mut command = if has_fortran { Tool::MpiFc } else { Tool::MpiCc }.command()?;
    // Line tables cost no speed, and let a misuse or a deadlock be reported at its line.
    command.args(["-gdwarf-4", "-g1"]).args(runtime.include_flags()).args(words);
    command.args(if links {
        runtime.link_flags(&Program::default(), &Default::default())
    } else {
        Vec::new()
    });
    tool::run(&mut command)?.show()
}
