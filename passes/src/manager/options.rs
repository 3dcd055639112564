//! The text between a pass's braces.

use crate::{Options, Pass};
use itertools::Itertools;

/// Reads `name=value name='some words'`, and checks it against the options that `pass` has.
pub fn parse(pass: &Pass, text: &str) -> Result<Options, String> {
    let setting = |word: &str| {
        let (name, value) = word.split_once('=').unwrap_or((word, ""));
        let Some(option) = pass.options.iter().find(|option| option.name == name) else {
            let known = match pass.options {
                [] => "it takes none".into(),
                options => format!("it takes {}", options.iter().map(|option| option.name).join(", ")),
            };
            return Err(format!("pass '{}' has no option '{name}'; {known}", pass.name));
        };
        if !option.values.is_empty() && !option.values.contains(&value) {
            let known = option.values.join(", ");
            return Err(format!(
                "option '{name}' of pass '{}' cannot be '{value}'; it is one of {known}",
                pass.name
            ));
        }
        Ok((name.to_owned(), value.to_owned()))
    };
    let words =
        shlex::split(text).ok_or_else(|| format!("a quote is not closed after pass '{}'", pass.name))?;
    words.iter().map(String::as_str).map(setting).try_collect().map(Options)
}
