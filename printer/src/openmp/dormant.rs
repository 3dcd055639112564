//! Switches off the OpenMP that the source already had.
//!
//! pcc analyses the serial program, in which directives and `!$` lines are comments. The output is built with
//! OpenMP, so they are made into comments that stay comments. No offset in a file changes.
//!
//! ```text
//! #pragma omp for     =>    // was: omp for
//! !$omp do                  ! omp do
//! ```

use crate::text::{Source, words};
use bstr::ByteSlice;
use pcc_dialects::ir::*;

/// The text of a file with its OpenMP switched off, if it has any.
pub fn silenced(source: &Source) -> Option<Text> {
    let mut bytes = source.bytes().to_vec();
    let has_line_comments =
        !source.build.flags.iter().any(|it| ["-ansi", "-std=c89", "-std=c90"].contains(&it.as_str()));
    for line in source.lines_in(source.start..bytes.len()) {
        let (text, code) = (&mut bytes[line.clone()], &source.mask[line]);
        match source.language() {
            Language::C => silence_c(text, code, has_line_comments),
            _ => silence_fortran(text, code, source.is_fixed()),
        }
    }
    (bytes != source.bytes()).then(|| bytes.into())
}

fn silence_c(text: &mut [u8], code: &[u8], has_line_comments: bool) {
    if !text.contains_str("omp") {
        return;
    }
    let first: Vec<_> = words(code).take(2).collect();
    // Compilers ignore a pragma in capitals, which serves where a comment cannot start.
    if let ([(pragma, b"pragma"), (omp, b"omp")], Some(hash)) = (&first[..], code.find_byte(b'#')) {
        if has_line_comments && !text.contains_str("/*") && !text.contains_str("*/") {
            text[hash..pragma + "pragma".len()].fill(b' ');
            text[hash..hash + "#pragma".len()].copy_from_slice(b"// was:");
        } else {
            text[*omp..omp + 3].make_ascii_uppercase();
        }
    }
    // A macro may make a pragma of `omp parallel for`, which is no C.
    let is_definition = matches!(first[..], [(_, b"define"), _]);
    for (at, _) in words(code).filter(|(_, word)| *word == b"omp") {
        let goes_on = code[at + 3..].trim_ascii_start().first().is_some_and(u8::is_ascii_alphabetic);
        if goes_on && (is_definition || code[..at].trim_ascii_end().ends_with(b"(")) {
            text[at..at + 3].make_ascii_uppercase();
        }
    }
    for (at, _) in words(code).filter(|(_, word)| *word == b"_Pragma") {
        // A macro may put the quotes around it.
        let mut operand = words(&text[at..]).skip(1).take(2);
        if let Some((offset, _)) = operand.find(|(_, word)| *word == b"omp") {
            drop(operand);
            text[at + offset..at + offset + 3].make_ascii_uppercase();
        }
    }
}

fn silence_fortran(text: &mut [u8], code: &[u8], is_fixed: bool) {
    // Comment lines may lie within a string that is continued, and so within one logical line.
    let mut start = 0;
    for line in text.split_inclusive_mut(|&byte| byte == b'\n') {
        let indent = line.len() - line.trim_ascii_start().len();
        let is_comment = code[start + indent..].first().is_some_and(u8::is_ascii_whitespace);
        start += line.len();
        if let [mark, dollar @ b'$', rest @ ..] = &mut line[indent..]
            && (*mark == b'!' || (is_fixed && indent == 0))
            && is_comment
            && (rest.get(..3).is_some_and(|it| it.eq_ignore_ascii_case(b"omp"))
                || !rest.first().is_some_and(u8::is_ascii_alphabetic))
        {
            *dollar = b' ';
        }
    }
}

/// Whether the preprocessor would see that the file is being built with OpenMP.
pub fn asks_preprocessor(source: &Source) -> bool {
    (source.language() == Language::C || source.build.preprocessed) && source.bytes().contains_str("_OPENMP")
}
