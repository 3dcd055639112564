//! Questions about a file's text. A *line* here is a logical one, which no comment or string runs out of.

use super::mask::{self, continues_fixed, fixed_fields};
use super::{FIXED_MARGIN, TAB_WIDTH, words};
use bstr::ByteSlice;
use itertools::Itertools;
use pcc_dialects::ir::{Build, Language, SourceFile};
use std::ops::Range;

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";
const DEFAULT_STEP: usize = 2;

pub struct Source<'a> {
    pub file: &'a SourceFile,
    /// How the file's unit is compiled.
    pub build: &'a Build,
    /// The text with only its code left.
    pub mask: Vec<u8>,
    /// Where the text starts, after any byte-order mark.
    pub start: usize,
    pub newline: &'static [u8],
    /// The columns that one level of nesting adds.
    pub step: usize,
    pub indents_with_tabs: bool,
    physical_lines: Vec<usize>,
    lines: Vec<usize>,
}

/// What a line is to the compiler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    Blank,
    Comment,
    If,
    Else,
    Endif,
    Define,
    /// `#pragma`, `!$omp` and the like, which may apply to the statement that follows.
    Pragma,
    Code,
}

impl<'a> Source<'a> {
    pub fn new(file: &'a SourceFile, build: &'a Build) -> Self {
        let start = if file.bytes.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let code = mask::mask(&file.bytes[start..], file.language, line_length(build));
        let mask = [vec![b' '; start], code].concat();
        let starts = |text: &[u8]| [start].into_iter().chain(text.find_iter("\n").map(|at| at + 1)).collect();
        let has_return =
            file.bytes.lines_with_terminator().next().is_some_and(|line| line.ends_with(b"\r\n"));
        let mut source = Self {
            file,
            build,
            start,
            newline: if has_return { b"\r\n" } else { b"\n" },
            step: DEFAULT_STEP,
            indents_with_tabs: false,
            physical_lines: starts(&file.bytes),
            lines: starts(&mask),
            mask,
        };
        source.learn_indentation();
        source
    }

    fn learn_indentation(&mut self) {
        let code =
            self.lines_in(self.start..self.mask.len()).filter(|line| self.kind(line) == LineKind::Code);
        let starts = code.map(|line| line.start).filter(|&line| !self.continues(line)).collect_vec();
        let indents = starts.iter().map(|&line| self.column(self.code_start(line)));
        let steps = indents.tuple_windows().filter_map(|(outer, inner)| inner.checked_sub(outer));
        let counts = steps.filter(|step| (1..=TAB_WIDTH).contains(step)).counts();
        self.step =
            counts.into_iter().max_by_key(|&(step, count)| (count, step)).map_or(DEFAULT_STEP, |it| it.0);
        let starting_with = |byte| starts.iter().filter(|&&line| self.bytes()[line] == byte).count();
        self.indents_with_tabs = self.language() == Language::C && starting_with(b'\t') > starting_with(b' ');
    }

    pub fn bytes(&self) -> &'a [u8] {
        &self.file.bytes
    }

    pub fn language(&self) -> Language {
        self.file.language
    }

    pub fn is_fixed(&self) -> bool {
        self.language() == Language::FixedFortran
    }

    /// The last column that the compiler reads.
    pub fn line_length(&self) -> Option<usize> {
        line_length(self.build).filter(|_| self.language().is_fortran())
    }

    /// The first column that a statement can start in, counted from 0.
    pub fn margin(&self) -> usize {
        if self.is_fixed() { FIXED_MARGIN } else { 0 }
    }

    /// The number that an editor shows for the line that holds `at`.
    pub fn line_number(&self, at: usize) -> u32 {
        self.physical_lines.partition_point(|&start| start <= at).max(1) as u32
    }

    pub fn start_of_line_number(&self, number: u32) -> Option<usize> {
        self.physical_lines.get((number as usize).checked_sub(1)?).copied()
    }

    /// The line that holds `at`, with its newline.
    pub fn line(&self, at: usize) -> Range<usize> {
        let next = self.lines.partition_point(|&start| start <= at).max(1);
        self.lines[next - 1]..self.lines.get(next).copied().unwrap_or(self.mask.len())
    }

    /// The lines that lie wholly within a range.
    pub fn lines_in(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let first = self.lines.partition_point(|&start| start < range.start);
        let lines = self.lines[first..].iter().copied().chain([self.mask.len()]).tuple_windows();
        lines.map(|(start, end)| start..end).take_while(move |line| !line.is_empty() && line.end <= range.end)
    }

    pub fn kind(&self, line: &Range<usize>) -> LineKind {
        let (text, code) = (&self.bytes()[line.clone()], self.mask[line.clone()].trim_ascii());
        match code {
            [] if text.trim_ascii().is_empty() => LineKind::Blank,
            [] if self.language().is_fortran() && is_directive_comment(text.trim_ascii()) => LineKind::Pragma,
            [] => LineKind::Comment,
            [b'#', ..] if self.is_fixed() && self.continues(line.start) => LineKind::Code,
            [b'#', directive @ ..] => match words(directive).next().map(|(_, name)| name) {
                Some(b"if" | b"ifdef" | b"ifndef") => LineKind::If,
                Some(b"else" | b"elif" | b"elifdef" | b"elifndef") => LineKind::Else,
                Some(b"endif") => LineKind::Endif,
                Some(b"define" | b"undef") => LineKind::Define,
                Some(b"pragma") => LineKind::Pragma,
                _ => LineKind::Code,
            },
            _ if code.starts_with(b"_Pragma") => LineKind::Pragma,
            _ => LineKind::Code,
        }
    }

    /// Whether the line that starts at `line` goes on with a Fortran statement.
    fn continues(&self, line: usize) -> bool {
        match self.language() {
            Language::C => false,
            Language::FixedFortran => self.mask.get(line) != Some(&b'#') && continues_fixed(self.head(line)),
            Language::FreeFortran => {
                let mut above = self.mask[..line].rsplit(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
                above.find(|code| !matches!(code, [] | [b'#', ..])).is_some_and(|code| code.ends_with(b"&"))
            }
        }
    }

    /// The end of the last line of the Fortran statement that the line at `at` is part of.
    pub fn end_of_statement(&self, at: usize) -> usize {
        let end = self.line(at).end;
        let code = self.lines_in(end..self.mask.len()).filter(|line| self.kind(line) == LineKind::Code);
        code.take_while(|line| self.continues(line.start)).last().map_or(end, |line| line.end)
    }

    /// Enough of the line that starts at `line` to hold its fixed-form fields.
    fn head(&self, line: usize) -> &[u8] {
        let head = &self.mask[line..self.mask.len().min(line + FIXED_MARGIN + 1)];
        head.lines().next().unwrap_or_default()
    }

    /// Where the indentation and any Fortran label of the line that starts at `line` end.
    fn code_start(&self, line: usize) -> usize {
        let skip =
            |at: usize, test: fn(&u8) -> bool| at + self.bytes()[at..].iter().take_while(|b| test(b)).count();
        let blanks = |at| skip(at, |byte| matches!(byte, b' ' | b'\t'));
        match self.language() {
            Language::C => blanks(line),
            Language::FixedFortran if self.continues(line) => line,
            Language::FixedFortran => blanks(line + fixed_fields(self.head(line)).1),
            Language::FreeFortran if self.continues(line) => blanks(line),
            Language::FreeFortran => blanks(skip(blanks(line), u8::is_ascii_digit)),
        }
    }

    pub fn starts_line(&self, at: usize) -> bool {
        at <= self.code_start(self.line(at).start)
    }

    /// Moves an offset that only indentation and a label precede back to the start of its line.
    pub fn settle(&self, at: u32) -> usize {
        let at = at as usize;
        if self.starts_line(at) { self.line(at).start } else { at }
    }

    /// The indentation of the line that holds `at`.
    pub fn line_indent(&self, at: usize) -> usize {
        self.column(self.code_start(self.line(at).start)).max(self.margin())
    }

    /// The column of `at`, counted from 0 as the compiler counts it.
    pub fn column(&self, at: usize) -> usize {
        let line = self.physical_lines[self.line_number(at) as usize - 1].min(at);
        let field = line + fixed_fields(self.head(line)).1;
        if self.is_fixed() && at >= field {
            return FIXED_MARGIN + at - field;
        }
        let advance =
            |column, &byte| if byte == b'\t' { (column / TAB_WIDTH + 1) * TAB_WIDTH } else { column + 1 };
        self.bytes()[line..at].iter().fold(0, advance)
    }

    /// The end of the line, if `at` is within one that has no more code.
    pub fn end_of_trailing_comment(&self, at: usize) -> Option<usize> {
        let line = self.line(at);
        let is_idle =
            |&byte: &u8| byte.is_ascii_whitespace() || (byte == b';' && self.language().is_fortran());
        (at > line.start && self.mask[at..line.end].iter().all(is_idle)).then_some(line.end)
    }

    /// How much of the text before a statement can be parted from it: its whole lines, up to a pragma.
    /// The offset is never in code that the preprocessor leaves out.
    pub fn end_of_comments(&self, lead: Range<usize>) -> usize {
        let (mut end, mut depth) = (lead.start, 0_usize);
        for line in self.lines_in(lead.clone()) {
            if depth == 0 {
                end = line.start;
            }
            match self.kind(&line) {
                LineKind::Pragma => return end,
                LineKind::If => depth += 1,
                LineKind::Else => depth = depth.max(1),
                LineKind::Endif => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
        self.line(lead.end).start
    }

    /// The column, as near to `wanted` as is safe, where the text from `at` can start a line of its own.
    pub fn column_for_rest_of_line(&self, at: usize, wanted: usize) -> usize {
        if self.language() == Language::C {
            return wanted;
        }
        let (line, column) = (self.line(at), self.column(at));
        let fills_its_columns =
            self.bytes()[line.clone()].trim_ascii_end().len() >= self.line_length().unwrap_or(usize::MAX);
        if self.is_fixed() && (fills_its_columns || !self.can_shift(at..at, 0)) {
            column
        } else {
            wanted.min(column)
        }
    }

    /// Whether the line that holds `at` is Fortran in capitals. Macros make the case of letters matter.
    pub fn is_upper_case(&self, at: usize) -> bool {
        let code = &self.mask[self.line(at)];
        self.language().is_fortran()
            && !self.build.preprocessed
            && code.iter().any(u8::is_ascii_uppercase)
            && !code.iter().any(u8::is_ascii_lowercase)
    }

    /// Whether the lines of a statement can move to the right and mean the same.
    pub fn can_shift(&self, span: Range<usize>, columns: usize) -> bool {
        let lines = self.line(span.start).start..self.line(span.end).end;
        let (text, mask) = (&self.bytes()[lines.clone()], &self.mask[lines.clone()]);
        if text.find_iter("\n").any(|newline| !mask[newline].is_ascii_whitespace()) {
            return false;
        }
        let Some(limit) = self.line_length() else { return true };
        // A macro may make a line longer than it looks, and blanks may fall within a Hollerith constant.
        let has_hollerith = |code: &[u8]| matches!(code, [b'0'..=b'9', b'h' | b'H']);
        let fits = |line: Range<usize>| {
            let length = self.bytes()[line.clone()].trim_ascii_end().len();
            self.kind(&line) != LineKind::Code || self.column(line.start + length) + columns <= limit
        };
        !self.build.preprocessed && !mask.windows(2).any(has_hollerith) && self.lines_in(lines).all(fits)
    }
}

fn line_length(build: &Build) -> Option<usize> {
    build.line_length.map(|columns| columns as usize).filter(|&columns| columns > 2 * FIXED_MARGIN)
}

/// Whether a Fortran comment starts with a sentinel: `!$omp`, `c$omp`, `!GCC$`, `!DIR$`.
fn is_directive_comment(comment: &[u8]) -> bool {
    let sentinel =
        words(&comment[1..]).next().filter(|&(at, _)| at == 0).map(|(_, word)| word.to_ascii_lowercase());
    sentinel.is_some_and(|word| {
        [&b"$omp"[..], b"$acc", b"gcc$", b"dir$", b"dec$", b"hpf$", b"$pcc"].contains(&word.as_slice())
    })
}
