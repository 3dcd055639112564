//! Lays out one new statement as lines.

use super::{FIXED_MARGIN, Source, data_parallel_sentinel, is_word, openmp_sentinel};
use pcc_dialects::ir::{Language, Notation};

const WIDTH: usize = 100;
const FIXED_WIDTH: usize = 72;
/// The columns left free on a line of preprocessed Fortran, for what its macros expand to.
const ROOM_FOR_MACROS: usize = 12;
/// Deeper Fortran is indented no further, so that some of each line is left for code.
pub const DEEPEST_INDENT: usize = 40;
const CONTINUATION_INDENT: usize = 4;

/// The lines of a statement, without their newlines. A Fortran statement may start with its label.
pub fn lines(
    statement: &[u8],
    indent: usize,
    source: &Source,
    blanks: &dyn Fn(usize) -> Vec<u8>,
) -> Vec<Vec<u8>> {
    let language = source.language();
    let data_parallel = [Notation::Craft, Notation::Hpf].map(|it| data_parallel_sentinel(it, language));
    let starts =
        |it: &&str| statement.get(..it.len()).is_some_and(|start| start.eq_ignore_ascii_case(it.as_bytes()));
    if let Some(sentinel) = data_parallel.into_iter().chain([openmp_sentinel(language)]).find(starts) {
        return directive_lines(statement.split_at(sentinel.len()), indent, source, blanks);
    }
    if language == Language::C && (statement.contains(&b'\n') || statement.starts_with(b"#")) {
        return vec![text![blanks(indent), statement]];
    }
    let limit = source.line_length().unwrap_or(usize::MAX);
    let usual_width = if source.is_fixed() { FIXED_WIDTH } else { WIDTH };
    let room_for_macros = if source.build.preprocessed { ROOM_FOR_MACROS } else { 0 };
    let width = usual_width.min(limit.saturating_sub(room_for_macros).max(limit / 2));
    let deepest = if language == Language::C { usize::MAX } else { DEEPEST_INDENT.min(width / 2) };
    let indent = indent.min(deepest).max(source.margin());

    let digits = statement.iter().take_while(|byte| language.is_fortran() && byte.is_ascii_digit()).count();
    let (label, code) = (&statement[..digits], statement[digits..].trim_ascii_start());
    let mut breaks = break_depths(code, language);
    let mut prefix = text![label, blanks(indent.saturating_sub(digits).max(digits.min(1)))];
    if !label.is_empty() {
        // Only a FORMAT is long and labelled, and its blanks may be text.
        breaks.fill(None);
    }

    let end_mark: &[u8] = if language == Language::FreeFortran { b" &" } else { b"" };
    let (mut lines, mut start, mut column) = (Vec::new(), 0, indent.max(prefix.len()));
    while column + code.len() - start > width {
        let room = width.saturating_sub(column + end_mark.len()).max(width / 4);
        if let Some(blank) = best_break(&breaks[start..], room, language == Language::C) {
            lines.push(text![prefix, code[start..start + blank], end_mark]);
            (start, column) = (start + blank + 1, indent + CONTINUATION_INDENT);
            prefix = blanks(column);
            if source.is_fixed() {
                prefix[FIXED_MARGIN - 1] = b'&';
            }
            continue;
        }
        // A word or string is cut. Fixed form pads a short line with blanks, so there the line must be full.
        let cut =
            start.saturating_add(if source.is_fixed() { limit.saturating_sub(column).max(1) } else { room });
        if language == Language::C || cut >= code.len() {
            break;
        }
        lines.push(text![prefix, code[start..cut], end_mark.trim_ascii()]);
        prefix = text![blanks(if source.is_fixed() { FIXED_MARGIN - 1 } else { indent }), "&"];
        (start, column) = (cut, prefix.len());
    }
    lines.push(text![prefix, code[start..]]);
    lines
}

/// The lines of a directive. In Fortran each starts with the sentinel, in fixed form in the first column.
fn directive_lines(
    (sentinel, mut rest): (&[u8], &[u8]),
    indent: usize,
    source: &Source,
    blanks: &dyn Fn(usize) -> Vec<u8>,
) -> Vec<Vec<u8>> {
    let language = source.language();
    let (indent, width, end_mark) = match language {
        Language::C => (indent, WIDTH, " \\"),
        Language::FreeFortran => (indent.min(DEEPEST_INDENT), WIDTH, " &"),
        Language::FixedFortran => (0, FIXED_WIDTH, ""),
    };
    let width = width.min(source.line_length().unwrap_or(width));
    let continued = match language {
        Language::C => blanks(indent + CONTINUATION_INDENT),
        _ => text![blanks(indent), sentinel.trim_ascii_end(), "& "],
    };
    let (mut lines, mut prefix) = (Vec::new(), text![blanks(indent), sentinel]);
    while prefix.len() + rest.len() > width {
        let room = width.saturating_sub(prefix.len() + end_mark.len()).max(width / 4);
        let depths = break_depths(rest, language);
        let (end, next) = match best_break(&depths, room, language == Language::C) {
            Some(blank) => (blank, blank + 1),
            // Fortran lets a line end before any punctuation.
            None => match rest[..room.min(rest.len())].iter().rposition(|byte| b"(),+-".contains(byte)) {
                Some(at @ 1..) if language.is_fortran() => (at, at),
                _ => break,
            },
        };
        lines.push(text![prefix, rest[..end], end_mark]);
        (prefix, rest) = (continued.clone(), &rest[next..]);
    }
    lines.push(text![prefix, rest]);
    lines
}

/// The blank to end a line at: one that fills a good part of `room`, in as few brackets as possible.
fn best_break(depths: &[Option<usize>], room: usize, may_overrun: bool) -> Option<usize> {
    let blanks = || depths.iter().enumerate().skip(1).filter_map(|(at, depth)| Some((at, (*depth)?)));
    let fitting = blanks().take_while(|&(at, _)| at <= room);
    let best = fitting.max_by_key(|&(at, depth)| {
        (at > room / 2, std::cmp::Reverse(depth * usize::from(at > room / 2)), at)
    });
    best.or_else(|| may_overrun.then(|| blanks().next())?).map(|(at, _)| at)
}

/// For each blank that a line may end at, how much is lost by ending it there.
fn break_depths(code: &[u8], language: Language) -> Vec<Option<usize>> {
    let (mut depth, mut depths) = (0_usize, vec![None; code.len()]);
    for at in outside_literals(code, language) {
        match code[at] {
            b'(' | b'[' => depth += 1,
            b')' | b']' => depth = depth.saturating_sub(1),
            // After a comma or a loose operator reads better than before an operator or within a product.
            b' ' if at > 0 => depths[at] = Some(2 * depth + usize::from(!b",;+-&|.".contains(&code[at - 1]))),
            _ => {}
        }
    }
    depths
}

/// The offsets of a statement that are in no string, character or Hollerith constant.
pub fn outside_literals(code: &[u8], language: Language) -> Vec<usize> {
    let (mut offsets, mut at) = (Vec::new(), 0);
    while at < code.len() {
        if let Some(length) = literal_length(code, at, language) {
            at = at.saturating_add(length);
        } else {
            offsets.push(at);
            at += 1;
        }
    }
    offsets
}

fn literal_length(code: &[u8], at: usize, language: Language) -> Option<usize> {
    let rest = &code[at..];
    match rest[0] {
        quote @ (b'"' | b'\'') => {
            let mut length = 1;
            while rest.get(length).is_some_and(|&byte| byte != quote) {
                length += if language == Language::C && rest[length] == b'\\' { 2 } else { 1 };
            }
            Some(length + 1)
        }
        b'0'..=b'9' if language.is_fortran() && !code[..at].last().is_some_and(|&byte| is_word(byte)) => {
            let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
            let count: u16 = std::str::from_utf8(&rest[..digits]).ok()?.parse().ok()?;
            matches!(rest.get(digits), Some(b'h' | b'H')).then_some(digits + 1 + usize::from(count))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use pcc_dialects::ir::{Build, FileId, SourceFile};

    fn wrapped(statement: &str, language: Language, line_length: u32) -> Vec<String> {
        let build = Build { line_length: Some(line_length), ..Build::default() };
        let (id, path) = (FileId::new("a"), "a".to_owned());
        let file = SourceFile {
            id,
            path,
            language,
            bytes: "".into(),
            included_at: None,
            build,
            directives: Default::default(),
        };
        let lines = lines(statement.as_bytes(), 2, &Source::new(&file, &file.build), &|n| vec![b' '; n]);
        lines.into_iter().map(|line| String::from_utf8(line).unwrap()).collect()
    }

    #[test]
    fn lines_end_after_a_loose_operator() {
        let statement = "total = alpha(i, j) + beta(i, j)*gamma(i + 1, j)";
        let free = ["  total = alpha(i, j) + &", "      beta(i, j)*gamma(i + 1, j)"];
        assert_eq!(wrapped(statement, Language::FreeFortran, 40), free);
        let fixed = ["      total = alpha(i, j) +", "     &    beta(i, j)*gamma(i + 1, j)"];
        assert_eq!(wrapped(statement, Language::FixedFortran, 40), fixed);
    }

    #[test]
    fn a_string_is_cut_without_gaining_or_losing_blanks() {
        let statement = "s='one two three four five six'";
        let free = ["  s='one two three fou&", "  &r five six'"];
        assert_eq!(wrapped(statement, Language::FreeFortran, 24), free);
        let fixed = ["      s='one two three f", "     &our five six'"];
        assert_eq!(wrapped(statement, Language::FixedFortran, 24), fixed);
    }

    #[test]
    fn a_label_goes_before_the_margin() {
        assert_eq!(wrapped("10 continue", Language::FixedFortran, 72), ["10    continue"]);
    }
}
