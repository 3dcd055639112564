//! The mask of a file: a copy of the same length in which only code is left.
//!
//! Comments, and whatever the compiler does not read, become blanks, and strings become runs of `"`. A
//! newline is left only where another line could be put in: one within a comment becomes a blank, and one
//! within a string or after a backslash becomes [`JOINED`].

use super::FIXED_MARGIN;
use bstr::ByteSlice;
use pcc_dialects::ir::Language;

const JOINED: u8 = b'\\';

pub fn mask(bytes: &[u8], language: Language, line_length: Option<usize>) -> Vec<u8> {
    let mut mask = bytes.to_vec();
    match language {
        Language::C => mask_c(&mut mask),
        Language::FixedFortran => mask_fortran(&mut mask, true, line_length),
        Language::FreeFortran => mask_fortran(&mut mask, false, None),
    }
    mask
}

pub fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

/// The identifiers and numbers of a text, each with its offset.
pub fn words(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let pieces = text.split(|&byte| !is_word(byte));
    let placed = pieces.scan(0, |next, word| Some((std::mem::replace(next, *next + word.len() + 1), word)));
    placed.filter(|(_, word)| !word.is_empty())
}

/// The fixed-form label field of a line, and the offset of its statement field.
pub fn fixed_fields(line: &[u8]) -> (&[u8], usize) {
    match line.iter().take(FIXED_MARGIN).position(|&byte| byte == b'\t') {
        Some(tab) => (&line[..tab], tab + 1 + usize::from(matches!(line.get(tab + 1), Some(b'1'..=b'9')))),
        None => (&line[..line.len().min(FIXED_MARGIN - 1)], line.len().min(FIXED_MARGIN)),
    }
}

/// Whether a fixed-form line has a continuation mark.
pub fn continues_fixed(line: &[u8]) -> bool {
    let (label, statement) = fixed_fields(line);
    statement > label.len() && !b" \t0\r\n".contains(&line[statement - 1])
}

pub fn is_fixed_comment(line: &[u8]) -> bool {
    matches!(line.first(), Some(b'c' | b'C' | b'd' | b'D' | b'*' | b'!'))
}

fn mask_c(text: &mut [u8]) {
    join_backslashed_lines(text);
    let mut at = 0;
    while at < text.len() {
        let rest = &mut text[at..];
        at += match rest {
            [b'/', b'*', inside @ ..] => {
                let length = inside.find("*/").unwrap_or(inside.len().saturating_sub(2)) + 4;
                fill(rest, length, b' ')
            }
            [b'/', b'/', ..] => fill(rest, rest.find_byte(b'\n').unwrap_or(rest.len()), b' '),
            [b'"' | b'\'', ..] => mask_c_literal(rest),
            _ => 1,
        };
    }
}

fn fill(text: &mut [u8], length: usize, with: u8) -> usize {
    text.iter_mut().take(length).for_each(|byte| *byte = with);
    length
}

/// A literal that is not closed, as in the prose of an `#if 0`, ends with its line.
fn mask_c_literal(text: &mut [u8]) -> usize {
    let mut length = 1;
    while let Some(&byte) = text.get(length).filter(|&&byte| byte != b'\n') {
        length += if byte == b'\\' && text.get(length + 1) != Some(&b'\n') { 2 } else { 1 };
        if byte == text[0] {
            break;
        }
    }
    fill(text, length, b'"')
}

fn join_backslashed_lines(text: &mut [u8]) {
    for at in 0..text.len() {
        if let [b'\\', b'\r', newline @ b'\n', ..] | [b'\\', newline @ b'\n', ..] = &mut text[at..] {
            *newline = JOINED;
            text[at..].iter_mut().take(2).filter(|byte| **byte == b'\r').for_each(|byte| *byte = JOINED);
        }
    }
}

fn mask_fortran(text: &mut [u8], fixed: bool, line_length: Option<usize>) {
    // The quote of a string that the last line of code left open, and where that line ends.
    let mut open: Option<(u8, usize)> = None;
    let (mut start, mut in_directive) = (0, false);
    while start < text.len() {
        let end = text[start..].find_byte(b'\n').map_or(text.len(), |length| start + length);
        let line = &mut text[start..end];
        let continues = fixed && continues_fixed(line) && !line.starts_with(b"#");
        let first = line.trim_ascii_start().first().copied();
        if in_directive || (first == Some(b'#') && !continues) {
            in_directive = line.trim_ascii_end().ends_with(b"\\") && end < text.len();
            if in_directive {
                text[end] = JOINED;
            }
        } else if first.is_none() || is_fortran_comment(line, fixed) {
            line.fill(b' ');
        } else {
            let field = if fixed { fixed_fields(line).1 } else { 0 };
            let read =
                line_length.map_or(line.len(), |columns| line.len().min(field + columns - FIXED_MARGIN));
            line[read..].fill(b' ');
            let goes_on = fixed || line.trim_ascii_end().ends_with(b"&");
            let carried = open.filter(|_| continues || !fixed);
            let quote = mask_fortran_code(&mut line[field..read], carried.map(|(quote, _)| quote));
            if let Some((_, newline)) = carried {
                text[newline] = JOINED;
            }
            open = quote.filter(|_| goes_on).map(|quote| (quote, end));
        }
        start = end + 1;
    }
}

fn is_fortran_comment(line: &[u8], fixed: bool) -> bool {
    let code = line.trim_ascii_start();
    let is_mark = fixed && line.len() - code.len() == FIXED_MARGIN - 1 && !line.starts_with(b"\t");
    (fixed && is_fixed_comment(line)) || (code.starts_with(b"!") && !is_mark)
}

/// Returns the quote of the string that is still open at the end.
fn mask_fortran_code(code: &mut [u8], mut quote: Option<u8>) -> Option<u8> {
    for at in 0..code.len() {
        match (quote, code[at]) {
            (None, b'!') => {
                code[at..].fill(b' ');
                break;
            }
            (None, byte @ (b'"' | b'\'')) => quote = Some(byte),
            (None, _) => continue,
            (Some(open), byte) => quote = quote.filter(|_| byte != open),
        }
        code[at] = b'"';
    }
    quote
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(text: &str, language: Language) -> String {
        String::from_utf8(mask(text.as_bytes(), language, Some(20))).unwrap()
    }

    #[test]
    fn c_comments_and_strings_hide_what_looks_like_code() {
        assert_eq!(masked("a/*\n#if*/'\\'' // \"\nb", Language::C), "a        \"\"\"\"     \nb");
        assert_eq!(masked("#define a \\\n b\nit's\nc", Language::C), "#define a \\\\ b\nit\"\"\nc");
    }

    #[test]
    fn fixed_form_loses_comments_and_sequence_numbers() {
        let text = "C note\n      x = 'a!       0001\n     !b' ! why\n";
        let mask = "      \n      x = \"\"\"\"\"\"\"\"\"\"    \\     !\"\"      \n";
        assert_eq!(masked(text, Language::FixedFortran), mask);
    }
}
