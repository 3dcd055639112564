//! Diagnostics for people: the message and its code, excerpts with the places underlined, and the remedy.

use super::{Diagnostic, Mark, Severity};
use codespan_reporting::diagnostic::{self as codespan, Label, LabelStyle};
use codespan_reporting::files::{Files, SimpleFiles};
use codespan_reporting::term::{self, termcolor::Buffer};
use itertools::Itertools;
use std::collections::HashMap;
use std::io::IsTerminal;
use std::ops::Range;

/// `text_of` gives the bytes of a file by its path, or none if the file is gone.
pub fn render<T: AsRef<[u8]>>(diagnostics: &[Diagnostic], text_of: impl Fn(&str) -> Option<T>) -> String {
    let (mut files, mut ids) = (SimpleFiles::new(), HashMap::new());
    for path in diagnostics.iter().flat_map(|it| &it.marks).map(|mark| mark.path.as_str()).unique() {
        let text = text_of(path).map(|bytes| same_length_text(bytes.as_ref()));
        ids.insert(path, files.add(path, text.unwrap_or_default()));
    }
    let is_colored = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let mut buffer = if is_colored { Buffer::ansi() } else { Buffer::no_color() };
    let config = term::Config { chars: term::Chars::ascii(), ..term::Config::default() };
    for diagnostic in diagnostics {
        let label = |(position, mark): (usize, &Mark)| {
            let id = ids[mark.path.as_str()];
            let style = if position == 0 { LabelStyle::Primary } else { LabelStyle::Secondary };
            Some(Label::new(style, id, range_of(&files, id, mark)?).with_message(&mark.label))
        };
        let labels = diagnostic.marks.iter().enumerate().filter_map(label).collect();
        let shown = with_labels(diagnostic, labels);
        term::emit(&mut buffer, &config, &files, &shown).expect("labels lie within their files");
    }
    let codes = diagnostics.iter().map(|it| it.code.as_str()).unique().join(" ");
    let more = if codes.is_empty() { codes } else { format!("For more, run `pcc explain {codes}`.\n") };
    String::from_utf8_lossy(buffer.as_slice()).lines().map(|line| format!("{}\n", line.trim_end())).join("")
        + &more
}

fn with_labels(diagnostic: &Diagnostic, labels: Vec<Label<usize>>) -> codespan::Diagnostic<usize> {
    let severity = match diagnostic.severity {
        Severity::Error => codespan::Severity::Error,
        Severity::Warning => codespan::Severity::Warning,
        Severity::Remark => codespan::Severity::Note,
    };
    // Without an excerpt, the message has to name the place.
    let place = match diagnostic.marks.first().filter(|_| labels.is_empty()) {
        None => String::new(),
        Some(Mark { path, line: 0, .. }) => format!("{path}: "),
        Some(Mark { path, line, column, .. }) => format!("{path}:{line}:{column}: "),
    };
    codespan::Diagnostic::new(severity)
        .with_message(format!("{place}{} [{}]", diagnostic.message, diagnostic.code))
        .with_labels(labels)
        .with_notes(diagnostic.remedies.iter().map(|remedy| format!("remedy: {remedy}")).collect())
}

fn range_of(files: &SimpleFiles<&str, String>, id: usize, mark: &Mark) -> Option<Range<usize>> {
    let text = files.source(id).ok().filter(|text| !text.is_empty())?;
    let line = files.line_range(id, mark.line.checked_sub(1)? as usize).ok()?;
    let end_of_line = line.start + text[line.clone()].trim_end().len();
    let within_line = |offset: usize| text.floor_char_boundary(offset.min(end_of_line));
    let start = within_line(line.start + mark.column.saturating_sub(1) as usize);
    let word = text[start..].bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
    Some(start..within_line(start + mark.length.map_or_else(|| word.count(), |length| length as usize)))
}

/// The bytes as text that is safe to show, with one `?` for each byte that is not, so that columns hold.
pub fn same_length_text(bytes: &[u8]) -> String {
    let is_unsafe = |it: char| it.is_ascii_control() && !it.is_ascii_whitespace();
    let chunks = bytes.utf8_chunks();
    chunks.map(|chunk| chunk.valid().replace(is_unsafe, "?") + &"?".repeat(chunk.invalid().len())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostics::ErrorCode;
    use pcc_dialects::ir::SourceError;

    fn shown(line: u32, column: u32, bytes: &[u8]) -> String {
        let error = SourceError { path: "a.c".into(), line, column, message: "no such name".into() };
        render(&[Diagnostic::error(ErrorCode::InvalidSource, &error)], |_| Some(bytes))
    }

    #[test]
    fn the_caret_is_in_place_after_latin_1() {
        let text = shown(2, 9, b"int a;\n/* \xe9 */ b = 1;\n");
        assert!(text.contains("a.c:2:9"), "{text}");
        assert!(text.contains("/* ? */ "), "{text}");
    }

    #[test]
    fn a_place_that_is_gone_is_still_named() {
        assert!(shown(7, 3, b"").contains("a.c:7:3: no such name [invalid-source]"));
        assert!(shown(0, 0, b"int a;").contains("a.c: no such name"));
    }
}
