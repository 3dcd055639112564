//! The printed file, a line at a time.

use super::mask::{fixed_fields, is_fixed_comment};
use super::{Source, TAB_WIDTH};
use pcc_dialects::ir::Language;

pub struct Output<'a> {
    source: &'a Source<'a>,
    line_markers: bool,
    done: Vec<u8>,
    state: State,
}

#[derive(Clone, Default)]
pub struct State {
    length: usize,
    /// The line that is being written.
    line: Vec<u8>,
    /// The columns that it moves to the right when it is complete.
    shift: usize,
    /// The line of the source that the compiler takes it for.
    number: Option<u32>,
}

impl<'a> Output<'a> {
    pub fn new(source: &'a Source<'a>, line_markers: bool) -> Self {
        Self { source, line_markers, done: Vec::new(), state: State::default() }
    }

    pub fn save(&self) -> State {
        State { length: self.done.len(), ..self.state.clone() }
    }

    pub fn restore(&mut self, state: State) {
        self.done.truncate(state.length);
        self.state = state;
    }

    pub fn finish(self) -> Vec<u8> {
        [self.done, self.state.line].concat()
    }

    pub fn open_line(&self) -> &[u8] {
        &self.state.line
    }

    /// Adds text. The lines that start within it move to the right by `shift` columns.
    pub fn write(&mut self, text: &[u8], shift: usize) {
        for piece in text.split_inclusive(|&byte| byte == b'\n') {
            if self.state.line.is_empty() {
                self.state.shift = shift;
            }
            self.state.line.extend(piece);
            if piece.ends_with(b"\n") {
                self.complete_line();
            }
        }
    }

    pub fn end_line(&mut self) {
        if !self.state.line.is_empty() {
            self.write(self.source.newline, 0);
        }
    }

    fn complete_line(&mut self) {
        let line = &self.state.line;
        let fixed = self.source.is_fixed();
        let stays = matches!(line.trim_ascii_start(), [] | [b'#', ..]) || (fixed && is_fixed_comment(line));
        if self.state.shift == 0 || stays {
            self.done.extend(line);
        } else {
            let (fields, code) = line.split_at(if fixed { fixed_fields(line).1 } else { 0 });
            self.done.extend(text![fields, self.blanks(self.state.shift), code]);
        }
        self.state.line.clear();
        self.state.number = self.state.number.map(|number| number.saturating_add(1));
    }

    pub fn blanks(&self, columns: usize) -> Vec<u8> {
        let tabs = if self.source.indents_with_tabs { columns / TAB_WIDTH } else { 0 };
        [vec![b'\t'; tabs], vec![b' '; columns - tabs * TAB_WIDTH]].concat()
    }

    /// Makes the compiler take the next line for this line of the source.
    pub fn mark(&mut self, number: u32) {
        if self.line_markers && number > 0 && self.state.number != Some(number) {
            // gfortran reads the short form even when it does not preprocess; C warns of it if pedantic.
            let directive = if self.source.language() == Language::C { "#line" } else { "#" };
            let path = c_string(self.source.file.path.as_bytes());
            self.done.extend(text![format!("{directive} {number} "), path, self.source.newline]);
            self.state.number = Some(number);
        }
    }

    /// Says that a marker may not have been read, or that the lines since were another file's.
    pub fn forget_mark(&mut self) {
        self.state.number = None;
    }
}

pub fn c_string(value: &[u8]) -> Vec<u8> {
    let mut text = vec![b'"'];
    for &byte in value {
        match byte {
            // An escaped `?` starts no trigraph.
            b'?' if text.ends_with(b"?") => text.extend(b"\\?"),
            b'"' | b'\\' => text.extend([b'\\', byte]),
            _ if byte.is_ascii_control() => text.extend(format!("\\{byte:03o}").bytes()),
            _ => text.push(byte),
        }
    }
    text![text, "\""]
}
