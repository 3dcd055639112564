//! The user's own pipeline: MLIR's syntax, from the command line or a file, in which `default` stands for the
//! target's passes.

use itertools::Itertools;

const DEFAULT: &str = "default";

#[derive(Clone, Debug)]
pub struct Pipeline(String);

impl Pipeline {
    /// `@FILE` names a file, in which a line that starts with `#` or `//` is a comment.
    pub fn read(argument: &str) -> Result<Self, String> {
        let Some(path) = argument.strip_prefix('@') else { return Ok(Self(argument.into())) };
        let text = std::fs::read_to_string(path).map_err(|error| format!("cannot read {path}: {error}"))?;
        let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
        Ok(Self(lines.filter(|line| !line.starts_with('#') && !line.starts_with("//")).join(" ")))
    }

    pub fn includes_default(&self) -> bool {
        steps(&self.0).contains(&DEFAULT)
    }

    /// The text for MLIR, given the target's pipeline.
    pub fn with_default(&self, default: &str) -> String {
        if !self.includes_default() {
            return self.0.trim().into();
        }
        let expand = |step| if step == DEFAULT { steps(default) } else { vec![step] };
        format!("builtin.module({})", steps(&self.0).into_iter().flat_map(expand).join(","))
    }
}

/// The passes and nested pipelines at the top level. What is malformed is left for MLIR to complain of.
fn steps(pipeline: &str) -> Vec<&str> {
    let pipeline = pipeline.trim();
    let inner = pipeline.strip_prefix("builtin.module(").and_then(|rest| rest.strip_suffix(')'));
    // Options are in braces, and their text may hold lone parentheses.
    let (mut braces, mut parentheses) = (0, 0);
    let separates = |letter| {
        match letter {
            '{' => braces += 1,
            '}' => braces -= 1,
            '(' if braces == 0 => parentheses += 1,
            ')' if braces == 0 => parentheses -= 1,
            _ => {}
        }
        letter == ',' && braces == 0 && parentheses == 0
    };
    inner.unwrap_or(pipeline).split(separates).map(str::trim).filter(|step| !step.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn default_is_a_step_and_not_a_word() {
        let pipeline = Pipeline("a{x='(,default,'}, default ,loop.proc(b,default)".into());
        let expanded = "builtin.module(a{x='(,default,'},c,d{y=1},loop.proc(b,default))";
        assert_eq!(pipeline.with_default("builtin.module(c,d{y=1})"), expanded);
        assert_eq!(Pipeline("a,default,b".into()).with_default("builtin.module()"), "builtin.module(a,b)");
    }
}
