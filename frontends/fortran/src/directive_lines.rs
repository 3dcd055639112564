//! Finds the comment lines that are directives: `!$pcc`, `!$omp`, `CDIR$`, `!HPF$` and their like.

use bstr::ByteSlice;
use pcc_dialects::ir::{DirectiveLine, Language, SourceFile};

/// The columns of a punched card that hold its sequence number.
const SEQUENCE_FIELD: std::ops::Range<usize> = 72..80;

pub fn of(file: &SourceFile) -> Vec<DirectiveLine> {
    let is_fixed = file.language == Language::FixedFortran;
    let (mut found, mut end, mut is_continued) = (Vec::<DirectiveLine>::new(), 0, false);
    for (line, bytes) in (1..).zip(file.bytes.lines_with_terminator()) {
        let start = end;
        end += bytes.len() as u32;
        let code = if is_fixed { without_sequence_number(bytes.trim_ascii_end()) } else { bytes };
        let Some((family, rest)) = sentinel(code, is_fixed) else { continue };
        let rest = rest.to_str_lossy();
        let mark = rest.chars().next().filter(|it| is_fixed && !it.is_whitespace() && *it != '!');
        let text = rest[mark.map_or(0, char::len_utf8)..].split('!').next().unwrap_or_default().trim();
        let goes_on =
            std::mem::replace(&mut is_continued, text.ends_with('&')) || mark.is_some_and(|it| it != '0');
        let (text, last) = (text.trim_matches('&').trim(), start + bytes.trim_ascii_end().len() as u32);
        match found.last_mut().filter(|open| goes_on && open.family == family) {
            Some(open) => (open.text, open.end) = (format!("{} {text}", open.text), last),
            None => {
                let indent = (bytes.len() - bytes.trim_ascii_start().len()) as u32;
                let (column, start) = (indent + 1, start + indent);
                found.push(DirectiveLine { family, text: text.into(), line, column, start, end: last });
            }
        }
    }
    found
}

/// The family that a line's sentinel names, and what follows it.
fn sentinel(line: &[u8], is_fixed: bool) -> Option<(String, &[u8])> {
    let comment = match line {
        [b'c' | b'C' | b'*', rest @ ..] if is_fixed => rest,
        _ => line.trim_ascii_start().strip_prefix(b"!")?,
    };
    let word = comment.strip_prefix(b"$").unwrap_or(comment);
    let (family, rest) = word.split_at(word.iter().take_while(|it| it.is_ascii_alphabetic()).count());
    let rest = if word.len() < comment.len() { rest } else { rest.strip_prefix(b"$")? };
    (!family.is_empty()).then(|| (family.to_str_lossy().to_lowercase(), rest))
}

/// A directive is a comment, which may run past column 72; only what looks like a number is cut off there.
fn without_sequence_number(line: &[u8]) -> &[u8] {
    let field = line.get(SEQUENCE_FIELD).filter(|_| line.len() == SEQUENCE_FIELD.end);
    let is_number = |it: &[u8]| it[5..].iter().all(u8::is_ascii_digit);
    if field.is_some_and(is_number) { &line[..SEQUENCE_FIELD.start] } else { line }
}
