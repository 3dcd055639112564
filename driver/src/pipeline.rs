//! The user's own pipeline: MLIR's syntax, from the command line or a file, in which `default` stands for the
//! target's passes.

use itertools::Itertools;

const DEFAULT: &str = "default";

#[derive(Clone, Debug)]
pub struct Pipeline {
    text: String,
    /// The file that it was read from.
    pub path: Option<String>,
}

impl Pipeline {
    /// `@FILE` names a file, in which a line that starts with `#` or `//` is a comment.
    pub fn read(argument: &str) -> Result<Self, String> {
        let Some(path) = argument.strip_prefix('@') else {
            return Ok(Self { text: argument.into(), path: None });
        };
        let text = std::fs::read_to_string(path).map_err(|error| format!("cannot read {path}: {error}"))?;
        let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
        let text = lines.filter(|line| !line.starts_with('#') && !line.starts_with("//")).join(" ");
        Ok(Self { text, path: Some(path.into()) })
    }

    pub fn includes_default(&self) -> bool {
        steps(&self.text).contains(&DEFAULT)
    }

    /// The text for MLIR, given the target's pipeline.
    pub fn with_default(&self, default: &str) -> String {
        if !self.includes_default() {
            return self.text.trim().into();
        }
        let expand = |step| if step == DEFAULT { steps(default) } else { vec![step] };
        format!("builtin.module({})", steps(&self.text).into_iter().flat_map(expand).join(","))
    }
}

/// The passes and nested pipelines at the top level. What is malformed is left for MLIR to complain of.
pub fn steps(pipeline: &str) -> Vec<&str> {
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
        let pipeline = Pipeline::read("a{x='(,default,'}, default ,loop.proc(b,default)").unwrap();
        let expanded = "builtin.module(a{x='(,default,'},c,d{y=1},loop.proc(b,default))";
        assert_eq!(pipeline.with_default("builtin.module(c,d{y=1})"), expanded);
        assert_eq!(
            Pipeline::read("a,default,b").unwrap().with_default("builtin.module()"),
            "builtin.module(a,b)"
        );
    }
}
