//! `pcc explain`: prints what the manual says of a code.

use crate::diagnostics::manual;
use crate::error::Usage;
use crate::{cli, files};
use anyhow::Result;
use clap::Parser;
use itertools::Itertools;

/// Explains the codes in brackets that end errors, warnings and a report's reasons.
#[derive(Parser, Debug)]
#[command(name = "pcc explain")]
pub struct Options {
    /// Such as carried-dependence; without any, all are listed
    #[arg(value_name = "CODE")]
    codes: Vec<String>,
}

pub fn run(words: &[String]) -> Result<()> {
    let options: Options = cli::parse_own(words)?;
    let text = if options.codes.is_empty() {
        manual::index()
    } else {
        let entry =
            |code: &String| manual::look_up(code.trim_matches(['[', ']'])).ok_or_else(|| unknown(code));
        options
            .codes
            .iter()
            .map(entry)
            .process_results(|entries| entries.map(|it| it.for_terminal()).join("\n"))?
    };
    files::write_stdout(text.as_bytes())
}

fn unknown(code: &str) -> Usage {
    let hint =
        manual::nearest(code).map_or("`pcc explain` lists them".into(), |it| format!("did you mean `{it}`?"));
    Usage(format!("there is no code `{code}`; {hint}"))
}
