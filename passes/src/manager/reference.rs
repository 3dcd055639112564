//! The list of passes, for the terminal and for the documentation.

use super::registry::{self, UPSTREAM};
use crate::{PASSES, Pass, PassOption};
use itertools::Itertools;

/// Every pass with its options, for `--list-passes`.
pub fn list_passes() -> String {
    let own = registry::passes().map(|pass| (pass.name, pass.summary, pass.options));
    let upstream = UPSTREAM.iter().map(|&(name, summary)| (name, summary, &[][..]));
    let mut lines = Vec::new();
    for (name, summary, options) in own.chain(upstream) {
        lines.push(format!("{name:<28} {summary}\n"));
        for option in options {
            let values = if option.values.is_empty() { "TEXT".into() } else { option.values.join("|") };
            lines.push(format!("  {:<26} {}\n", format!("{}={values}", option.name), option.summary));
        }
    }
    lines.concat()
}

/// The reference page of the passes, in Markdown.
pub fn reference() -> String {
    let upstream = UPSTREAM.iter().map(|(name, summary)| format!("| `{name}` | {summary} |\n")).join("");
    format!(
        "# Passes\n\n\
         A pipeline names passes in MLIR's syntax: `--pass-pipeline='builtin.module(first,second{{option=value}})'`.\n\
         `pcc --print-pipeline` shows the one that a target runs.\n\n\
         {}## Passes from MLIR\n\nNone of them changes what a program means.\n\n| Pass | Summary |\n|---|---|\n{upstream}",
        PASSES.iter().map(section).join("")
    )
}

fn section(pass: &Pass) -> String {
    let row = |option: &PassOption| {
        let values = option.values.iter().map(|value| format!("`{value}`")).join(", ");
        let values = if values.is_empty() { "any text" } else { &values };
        format!("| `{}` | {values} | {} |\n", option.name, option.summary)
    };
    let options = match pass.options {
        [] => String::new(),
        options => {
            format!(
                "| Option | Values, the default first | Meaning |\n|---|---|---|\n{}\n",
                options.iter().map(row).join("")
            )
        }
    };
    format!("## `{}`\n\n{}.\n\n{options}", pass.name, pass.summary.trim_end_matches('.'))
}
