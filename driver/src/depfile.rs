//! `-MD` and `-MMD` for a whole program: a rule for make or Ninja that lists every file that pcc has read.
//!
//! With `-c`, the back-end compiler writes the rule.

use crate::cli::{CommandLine, InputKind};
use crate::error::Usage;
use crate::files::Outputs;
use anyhow::{Result, ensure};
use itertools::Itertools;
use std::path::{Path, PathBuf};

pub struct Depfile {
    path: PathBuf,
    targets: Vec<String>,
    /// `-MP`: an empty rule for each prerequisite, so that make survives its removal.
    has_phony_rules: bool,
}

impl Depfile {
    /// `None` if none is asked for. As with gcc, a link of objects alone ignores the flags.
    pub fn asked_for(line: &CommandLine, output: &Path) -> Result<Option<Self>> {
        if !(line.has("-MD") || line.has("-MMD")) || line.inputs().all(|it| it.kind == InputKind::Binary) {
            return Ok(None);
        }
        let named = line.values("-MF").last().map(PathBuf::from);
        let mut targets =
            line.values("-MT").map(String::from).chain(line.values("-MQ").map(quoted)).collect_vec();
        let is_complete = output != Path::new("-") || (named.is_some() && !targets.is_empty());
        ensure!(is_complete, Usage("without -o, a depfile needs both -MF and -MT".into()));
        if targets.is_empty() {
            targets.push(quoted(&output.to_string_lossy()));
        }
        let path = named.unwrap_or_else(|| output.with_extension("d"));
        Ok(Some(Self { path, targets, has_phony_rules: line.has("-MP") }))
    }

    pub fn write(&self, outputs: &Outputs) -> Result<()> {
        let read = outputs.inputs().map(|path| quoted(&path.to_string_lossy())).unique().collect_vec();
        let mut text = format!("{}: {}\n", self.targets.join(" "), read.join(" \\\n "));
        if self.has_phony_rules {
            text.extend(read.iter().map(|path| format!("{path}:\n")));
        }
        outputs.write(&self.path, text.as_bytes())
    }
}

fn quoted(path: &str) -> String {
    path.replace('$', "$$").replace(' ', "\\ ").replace('#', "\\#").replace(':', "\\:")
}
