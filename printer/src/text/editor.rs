//! Edits a file from start to end: text at the cursor is copied or skipped, and new lines go in between.
//!
//! The cursor never goes back, so each preprocessor line comes out once and in order. It rests only where a
//! statement or a line starts or ends, in code that the preprocessor keeps.

use super::output::{self, Output};
use super::source::LineKind;
use super::{Source, wrap};
use bstr::ByteSlice;
use pcc_dialects::ir::Language;
use std::ops::Range;

/// A range of the source, and the lines that are put in its place when it is copied.
pub type StandIn = (Range<usize>, Vec<u8>);

pub struct Editor<'a> {
    pub source: &'a Source<'a>,
    /// The column that new lines start in.
    pub indent: usize,
    /// The columns that copied lines move to the right.
    pub shift: usize,
    /// In the order of the source.
    pub stand_ins: Vec<StandIn>,
    output: Output<'a>,
    state: State,
}

#[derive(Clone, Copy)]
struct State {
    cursor: usize,
    /// Whether the output ends with the text just before the cursor.
    in_step: bool,
    edited: bool,
    /// Whether the output ends with a Fortran label, which a statement must follow.
    ends_in_label: bool,
}

pub struct Checkpoint(State, output::State);

impl<'a> Editor<'a> {
    pub fn new(source: &'a Source<'a>, line_markers: bool) -> Self {
        let state = State { cursor: source.start, in_step: false, edited: false, ends_in_label: false };
        Self {
            source,
            indent: source.margin(),
            shift: 0,
            stand_ins: Vec::new(),
            output: Output::new(source, line_markers),
            state,
        }
    }

    pub fn cursor(&self) -> usize {
        self.state.cursor
    }

    pub fn has_edited(&self) -> bool {
        self.state.edited
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint(self.state, self.output.save())
    }

    pub fn roll_back(&mut self, Checkpoint(state, output): Checkpoint) {
        self.state = state;
        self.output.restore(output);
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.copy_to(self.source.bytes().len());
        self.output.finish()
    }

    /// The output so far, without the rest of the file.
    pub fn finish_early(mut self) -> Vec<u8> {
        self.close_line();
        self.output.finish()
    }

    pub fn copy_to(&mut self, end: usize) {
        let ahead = self.stand_ins.iter().filter(|(range, _)| (self.cursor()..end).contains(&range.start));
        for (range, lines) in ahead.cloned().collect::<Vec<_>>() {
            let edited = self.state.edited;
            self.replace(range, &lines);
            self.state.edited = edited;
        }
        if end > self.cursor() && !self.state.in_step {
            self.end_line();
            self.resume(end);
        }
        if end > self.cursor() {
            self.output.write(&self.source.bytes()[self.cursor()..end], self.shift);
            self.state = State { cursor: end, ends_in_label: false, ..self.state };
        }
    }

    /// Says that what was just copied is a label.
    pub fn note_label(&mut self) {
        self.state.ends_in_label = self.source.language().is_fortran();
    }

    /// Copies the lines that end before `end`.
    pub fn copy_lines_before(&mut self, end: usize) {
        self.copy_to(self.source.line(end).start);
    }

    /// Leaves out the code up to `end`, but not the comments and preprocessor lines among it.
    pub fn skip_to(&mut self, end: usize) {
        if end <= self.cursor() {
            return;
        }
        if self.source.end_of_trailing_comment(self.cursor()).is_some() {
            self.end_line();
        }
        let source = self.source;
        for line in source.lines_in(self.cursor()..end) {
            if !matches!(source.kind(&line), LineKind::Blank | LineKind::Pragma | LineKind::Code) {
                self.close_line();
                self.output.write(&source.bytes()[line], self.shift);
                self.output.forget_mark();
            }
        }
        self.state = State { cursor: end.max(self.cursor()), in_step: false, edited: true, ..self.state };
    }

    /// Adds a statement on a line of its own, which stands for line `number` of the source.
    pub fn insert(&mut self, statement: &[u8], number: Option<u32>) {
        self.end_line();
        if let Some(number) = number {
            self.output.mark(number);
        }
        // The line stays open for the comment that may follow at the cursor.
        for line in wrap::lines(statement, self.indent, self.source, &|columns| self.output.blanks(columns)) {
            self.output.end_line();
            self.output.write(&line, 0);
        }
        self.state = State { in_step: false, edited: true, ..self.state };
    }

    /// Adds a comment on a line of its own.
    pub fn insert_comment(&mut self, comment: &[u8]) {
        self.end_line();
        self.output.end_line();
        // In fixed form a directive counts only in the first column.
        let is_directive = self.source.is_fixed() && comment.starts_with(b"!GCC$");
        let indent = if is_directive { 0 } else { self.indent.max(self.source.margin()) };
        self.output.write(&text![self.output.blanks(indent), comment], 0);
        self.output.end_line();
        self.state = State { in_step: false, edited: true, ..self.state };
    }

    /// Puts whole lines, as they are, in the place of some text.
    pub fn replace(&mut self, range: Range<usize>, lines: &[u8]) {
        self.copy_to(range.start);
        self.end_line();
        self.output.write(lines, 0);
        self.output.end_line();
        self.output.forget_mark();
        self.state =
            State { cursor: range.end.max(self.cursor()), in_step: false, edited: true, ..self.state };
    }

    /// Ends the output's line, after the comment that ends the source's line if the cursor is before one.
    fn end_line(&mut self) {
        if let Some(end) = self.source.end_of_trailing_comment(self.cursor()) {
            let rest = &self.source.bytes()[self.cursor()..end];
            if self.state.in_step && !self.state.ends_in_label {
                self.output.write(rest, self.shift);
            } else {
                self.append_comment(rest);
            }
            self.state.cursor = end;
        }
        self.close_line();
    }

    fn append_comment(&mut self, rest_of_line: &[u8]) {
        self.complete_label();
        // What else follows a Fortran statement is a sequence number, which must not move into the code.
        let comment = rest_of_line.trim_start_with(|c| c == ';' || c.is_ascii_whitespace()).trim_ascii_end();
        if !comment.is_empty() && (self.source.language() == Language::C || comment.starts_with(b"!")) {
            let gap = if self.output.open_line().is_empty() { self.indent } else { 1 };
            self.output.write(&text![self.output.blanks(gap), comment], 0);
        }
        self.state.in_step = false;
    }

    fn close_line(&mut self) {
        if !self.output.open_line().is_empty() {
            self.complete_label();
            self.output.end_line();
            self.state.in_step = false;
        }
    }

    /// Gives a Fortran label that was parted from its statement one of its own.
    fn complete_label(&mut self) {
        if std::mem::take(&mut self.state.ends_in_label) {
            let indent =
                self.indent.saturating_sub(self.shift).clamp(self.source.margin(), wrap::DEEPEST_INDENT);
            let gap = indent.saturating_sub(self.output.open_line().len()).max(1);
            let word = if self.source.is_upper_case(self.cursor()) { "CONTINUE" } else { "continue" };
            self.output.write(&text![self.output.blanks(gap), word], 0);
        }
    }

    /// Prepares to copy from the cursor onto a new line, if anything but separators comes before `end`.
    fn resume(&mut self, end: usize) {
        let (source, cursor) = (self.source, self.cursor());
        let is_within_line = source.line(cursor).start < cursor;
        let (text, separators): (&[u8], &[u8]) = match source.language() {
            _ if !is_within_line => (source.bytes(), b""),
            Language::C => (source.bytes(), b" \t"),
            _ => (&source.mask, b" \t\r\n;&"),
        };
        let code = cursor + text[cursor..].iter().take_while(|byte| separators.contains(byte)).count();
        self.state.cursor = code;
        if code < end {
            self.state.in_step = true;
            self.output.mark(source.line_number(code));
            let column = if is_within_line { source.column_for_rest_of_line(code, self.indent) } else { 0 };
            self.output.write(&self.output.blanks(column), 0);
        }
    }
}
