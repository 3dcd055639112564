//! Questions for the back-end compiler.

use crate::Options;
use crate::dialect::Dialect;
use pcc_dialects::ir::Program;
use rustc_hash::FxHashSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub struct Backend<'a> {
    options: &'a Options,
    macros: Option<Vec<(String, String)>>,
    /// The files that it has not yet been shown, in compile order, each with the language for `-x`.
    unseen: Vec<(PathBuf, [&'static str; 2])>,
}

impl<'a> Backend<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self { options, macros: None, unseen: Vec::new() }
    }

    /// The compiler with the user's flags, less those that would wake code that pcc does not analyse.
    fn command(&self) -> Command {
        let mut words = self.options.compiler.split_whitespace();
        let mut command = Command::new(words.next().unwrap_or("gfortran"));
        let flags = self.options.flags.iter().filter(|it| !it.starts_with("-fopen") && !it.starts_with("-J"));
        command.args(words).args(flags).stdin(Stdio::null());
        command
    }

    /// The compiler's predefined macros, as changed by `-D` and `-U`.
    pub fn macros(&mut self) -> Result<Vec<(String, String)>, String> {
        if self.macros.is_none() {
            let compiler = &self.options.compiler;
            let listing = self.command().args(["-cpp", "-E", "-dM", "-xf95-cpp-input", "/dev/null"]).output();
            let listing =
                listing.map_err(|why| format!("cannot run {compiler} ({why}): install gfortran"))?;
            if !listing.status.success() {
                let complaint = String::from_utf8_lossy(&listing.stderr);
                return Err(format!("{compiler} cannot list its macros: {}", complaint.trim()));
            }
            self.macros =
                Some(String::from_utf8_lossy(&listing.stdout).lines().filter_map(definition).collect());
        }
        Ok(self.macros.clone().unwrap_or_default())
    }

    /// Flang does not say which comments its conditionals leave out, so the compiler is asked.
    pub fn drop_skipped_directives(&self, unit: &mut Program, dialect: &Dialect) {
        let has_directives = unit.files.values().any(|file| !file.directives.lines.is_empty());
        let Some((_, first)) = unit.files.first().filter(|_| dialect.preprocessed && has_directives) else {
            return;
        };
        let listing = self.command().args(["-E", "-xf95-cpp-input", &first.path]).output();
        let listing = listing.map(|it| String::from_utf8_lossy(&it.stdout).into_owned()).unwrap_or_default();
        let kept = kept_lines(&listing);
        for file in unit.files.values_mut() {
            let was_preprocessed = kept.iter().any(|(path, _)| *path == file.path);
            file.directives.lines.retain(|it| !was_preprocessed || kept.contains(&(&file.path, it.line)));
        }
    }

    /// Notes the next file in compile order.
    pub fn follow(&mut self, path: &Path, dialect: &Dialect) {
        let language = if dialect.preprocessed { "-xf95-cpp-input" } else { "-xf95" };
        let form = if dialect.is_fixed() { "-ffixed-form" } else { "-ffree-form" };
        self.unseen.push((path.into(), [language, form]));
    }

    /// Whether the compiler accepts the last file, which Flang has faulted. It has extensions of its own, and
    /// is laxer with old code. The earlier files are compiled only for their modules, which go to `folder`.
    pub fn accepts_last(&mut self, folder: &Path) -> bool {
        std::mem::take(&mut self.unseen).into_iter().fold(false, |_, (path, language)| {
            let mut command = self.command();
            command.args(self.options.modules.iter().map(|earlier| format!("-I{}", earlier.display())));
            command.args(["-fsyntax-only", "-w", "-J"]).arg(folder).args(language).arg(path);
            command.output().is_ok_and(|output| output.status.success())
        })
    }
}

/// The paths and numbers of the lines that are not blank in a preprocessor's output.
fn kept_lines(listing: &str) -> FxHashSet<(&str, u32)> {
    let (mut kept, mut path, mut number) = (FxHashSet::default(), "", 1);
    for line in listing.lines() {
        let marker = line.strip_prefix("# ").and_then(|it| it.split_once(" \""));
        if let Some((Ok(next), Some((name, _)))) =
            marker.map(|(at, rest)| (at.parse(), rest.rsplit_once('"')))
        {
            (path, number) = (name.trim_start_matches("./"), next);
        } else {
            kept.extend((!line.trim().is_empty()).then_some((path, number)));
            number += 1;
        }
    }
    kept
}

fn definition(line: &str) -> Option<(String, String)> {
    let line = line.strip_prefix("#define ")?;
    let (name, value) = line.split_once(' ').unwrap_or((line, ""));
    Some((name.into(), value.into()))
}
