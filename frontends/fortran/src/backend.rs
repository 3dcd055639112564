//! Questions for the back-end compiler.

use crate::Options;
use crate::dialect::Dialect;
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

fn definition(line: &str) -> Option<(String, String)> {
    let line = line.strip_prefix("#define ")?;
    let (name, value) = line.split_once(' ').unwrap_or((line, ""));
    Some((name.into(), value.into()))
}
