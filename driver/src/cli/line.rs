//! The part of a command line that gcc would understand: inputs and flags, in their order.

use super::flags::{self, Role, Winner};
use crate::error::Usage;
use crate::files;
use anyhow::{Result, ensure};
use pcc_dialects::ir::Language;
use std::path::Path;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Input {
    pub path: String,
    pub kind: InputKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputKind {
    Source(Language),
    Mlir,
    /// A `compile_commands.json`.
    Database,
    /// Assembly or C++, which only the back-end compiler reads.
    OtherSource,
    /// An object, a library, or whatever else the linker takes.
    Binary,
}

impl Input {
    pub fn new(path: &str) -> Self {
        let ending = Path::new(path).extension().unwrap_or_default().to_string_lossy();
        let kind = match ending.to_lowercase().as_str() {
            _ if path == "-" => InputKind::Mlir,
            "mlir" => InputKind::Mlir,
            "json" => InputKind::Database,
            "c" => InputKind::Source(Language::C),
            "f" | "for" | "ftn" | "fpp" | "f77" => InputKind::Source(Language::FixedFortran),
            "f90" | "f95" | "f03" | "f08" => InputKind::Source(Language::FreeFortran),
            "s" | "sx" | "i" | "cc" | "cpp" | "cxx" => InputKind::OtherSource,
            _ => InputKind::Binary,
        };
        Self { path: path.into(), kind }
    }

    pub fn language(&self) -> Option<Language> {
        if let InputKind::Source(language) = self.kind { Some(language) } else { None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Word {
    Input(Input),
    /// A flag of gcc's, joined with its value into one word.
    Flag(String),
}

/// The part of the command line that gcc would understand, in its order, which matters to the linker.
#[derive(Debug, Default)]
pub struct CommandLine {
    pub words: Vec<Word>,
}

impl CommandLine {
    pub fn inputs(&self) -> impl Iterator<Item = &Input> {
        self.words.iter().filter_map(|word| if let Word::Input(input) = word { Some(input) } else { None })
    }

    pub fn flags(&self) -> impl Iterator<Item = &str> {
        self.words.iter().filter_map(|word| if let Word::Flag(flag) = word { Some(&flag[..]) } else { None })
    }

    pub fn has(&self, flag: &str) -> bool {
        self.flags().any(|it| it == flag)
    }

    /// The values of every flag that starts with the prefix, such as `-I`.
    pub fn values(&self, prefix: &str) -> impl Iterator<Item = &str> {
        self.flags().filter_map(move |flag| flag.strip_prefix(prefix))
    }

    /// The flags with one of the roles that apply to a language.
    pub fn select(&self, language: Language, roles: &[Role]) -> Vec<String> {
        self.flags()
            .filter(|flag| roles.contains(&flags::role(flag)) && flags::suits(flag, language))
            .map(String::from)
            .collect()
    }

    /// The flags that a unit is read with, and that the module records for it.
    pub fn recorded(&self, language: Language) -> Vec<String> {
        let mut flags = self.select(language, &[Role::Meaning, Role::Code]);
        if language.is_fortran() {
            // The compiler also searches the folder that it writes modules to.
            flags.extend(self.values("-J").map(|folder| format!("-I{folder}")));
        }
        flags
    }

    /// Adds the command line's flags to those recorded for a unit, as far as they leave its meaning alone.
    pub fn add_to(&self, recorded: &mut Vec<String>, language: Language, winner: Winner) {
        let mut added = self.select(language, &[Role::Code]);
        added.retain(|flag| !recorded.contains(flag));
        let at = match winner {
            Winner::Recorded => 0,
            Winner::Added => recorded.len(),
        };
        recorded.splice(at..at, added);
    }

    /// Whether the command asks for something in which parallelization plays no part.
    pub fn is_for_plain_compiler(&self) -> bool {
        self.flags().any(|flag| flags::role(flag) == Role::PlainMode)
            || (self.has("-v") && self.inputs().next().is_none())
    }

    /// Checks that there are inputs and that they exist, and keeps outputs off them.
    pub fn outputs(&self) -> Result<files::Outputs> {
        ensure!(self.inputs().next().is_some(), Usage("no input files; see `pcc --help`".into()));
        let mut outputs = files::Outputs::default();
        for Input { path, .. } in self.inputs().filter(|input| input.path != "-") {
            ensure!(Path::new(path).exists(), "cannot read {path}: no such file");
            ensure!(!Path::new(path).is_dir(), "cannot read {path}: it is a folder");
            outputs.protect(path);
        }
        Ok(outputs)
    }
}

/// The words that are not gcc's, and those that are. `takes_next_word` says which long options have a value.
pub fn split(words: &[String], takes_next_word: impl Fn(&str) -> bool) -> Result<(Vec<String>, CommandLine)> {
    let (mut own, mut line) = (Vec::new(), CommandLine::default());
    let mut rest = words.iter().rev().cloned().collect::<Vec<_>>();
    let mut response_files = 0;
    while let Some(word) = rest.pop() {
        if word == "--" {
            own.push(word);
            own.extend(rest.drain(..).rev());
        } else if let Some(path) = word.strip_prefix('@') {
            response_files += 1;
            ensure!(response_files < 1000, Usage(format!("the response file {path} includes itself")));
            rest.extend(read_response_file(path)?.into_iter().rev());
        } else if word == "-" || !word.starts_with('-') {
            line.words.push(Word::Input(Input::new(&word)));
        } else if let Some(joined) = flags::joined_spelling(&word) {
            let value = rest.pop().ok_or_else(|| Usage(format!("{word} needs a value")))?;
            line.words.push(Word::Flag(format!("{joined}{value}")));
        } else if flags::is_gccs(&word) {
            line.words.push(Word::Flag(word));
        } else {
            let has_value = word == "-o" || (word.starts_with("--") && takes_next_word(&word));
            own.push(word);
            own.extend(rest.pop_if(|_| has_value));
        }
    }
    Ok((own, line))
}

fn read_response_file(path: &str) -> Result<Vec<String>> {
    let words = str::from_utf8(&files::read(path)?).ok().and_then(shlex::split);
    Ok(words.ok_or_else(|| Usage(format!("the response file {path} is malformed")))?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(flags: &str) -> CommandLine {
        CommandLine { words: flags.split(' ').map(|flag| Word::Flag(flag.into())).collect() }
    }

    #[test]
    fn each_language_gets_its_own_flags() {
        let line = line("-O2 -std=legacy -std=gnu99 -DN=1 -fopenmp -lm -MD -Jmods -Wl,-s -undef");
        assert_eq!(line.recorded(Language::C), ["-O2", "-std=gnu99", "-DN=1", "-undef"]);
        assert_eq!(line.recorded(Language::FreeFortran), ["-O2", "-std=legacy", "-DN=1", "-undef", "-Imods"]);
    }

    #[test]
    fn a_later_step_cannot_change_a_units_meaning() {
        let mut flags = vec!["-O3".to_owned(), "-g".to_owned()];
        line("-O -g -DN=2 -fdefault-real-8").add_to(&mut flags, Language::FreeFortran, Winner::Recorded);
        assert_eq!(flags, ["-O", "-O3", "-g"]);
    }
}
