//! The way back from Flang's cooked source to the bytes of the user's files.
//!
//! Spans are taken in a *frame*: one inclusion of one file. Text that an INCLUDE line or a macro brings into the
//! frame has the span of that whole line or macro call.

use crate::dialect::{Dialect, FAR_COLUMN};
use crate::error_in;
use bstr::ByteSlice;
use itertools::Itertools;
use pcc_dialects::ir::{Build, FileId, Location, SourceError, SourceFile, Span, Table, Text};
use pcc_flang::{Node, Position, Tree};
use std::ops::Range;
use std::path::Path;

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// An index into Flang's list of the files that it read; 0 is the unit.
pub type Inclusion = u32;

pub struct Sources<'t> {
    tree: &'t Tree<'t>,
    dialect: &'t Dialect,
    files: Vec<File>,
    /// The index in `files` of each inclusion.
    file_of: Vec<usize>,
}

struct File {
    id: FileId,
    path: String,
    bytes: Vec<u8>,
    line_starts: Vec<u32>,
    included_at: Option<Position>,
}

impl File {
    fn read(id: FileId, path: &str, included_at: Option<Position>) -> std::io::Result<Self> {
        let bytes = std::fs::read(path)?;
        let first = if bytes.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let later = bytes.find_iter("\n").map(|newline| newline + 1);
        let line_starts = [first].into_iter().chain(later).map(|at| at as u32).collect();
        Ok(Self { id, path: path.into(), bytes, line_starts, included_at })
    }

    /// The start of a line, counted from 1; past the last line it is the end of the file.
    fn line_start(&self, line: u32) -> u32 {
        self.line_starts.get(line as usize - 1).copied().unwrap_or(self.bytes.len() as u32)
    }

    fn offset(&self, at: Position) -> u32 {
        (self.line_start(at.line) + at.column - 1).min(self.bytes.len() as u32)
    }

    /// A line without the blanks around it.
    fn trimmed_line(&self, line: u32) -> Range<u32> {
        let (start, end) = (self.line_start(line), self.line_start(line + 1));
        let rest = self.bytes[start as usize..end as usize].trim_ascii_start();
        let start = end - rest.len() as u32;
        start..start + rest.trim_ascii_end().len() as u32
    }

    /// The end of the macro call that starts here.
    fn end_of_macro(&self, start: u32) -> u32 {
        let text = &self.bytes[start as usize..];
        let name =
            text.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || b"_$".contains(&byte)).count();
        let open = name + text[name..].iter().take_while(|byte| b" \t".contains(byte)).count();
        if text.get(open) != Some(&b'(') {
            return start + name as u32;
        }
        let (mut depth, mut quote) = (0, None);
        let close = text[open..].iter().position(|&byte| {
            match (quote, byte) {
                (None, b'\'' | b'"') => quote = Some(byte),
                (None, b'(') => depth += 1,
                (None, b')') => depth -= 1,
                _ if quote == Some(byte) => quote = None,
                _ => {}
            }
            depth == 0
        });
        start + close.map_or(name, |close| open + close + 1) as u32
    }
}

impl<'t> Sources<'t> {
    pub fn read(tree: &'t Tree<'t>, dialect: &'t Dialect) -> Result<Self, Vec<SourceError>> {
        let mut sources = Self { tree, dialect, files: Vec::new(), file_of: Vec::new() };
        for inclusion in &tree.tables.files {
            let path = inclusion.path.trim_start_matches("./");
            let known = sources.files.iter().position(|file| file.path == path);
            sources.file_of.push(known.unwrap_or(sources.files.len()));
            if known.is_none() {
                let file = File::read(sources.fresh_id(path), path, inclusion.included_at);
                let unreadable = |why| vec![error_in(Path::new(path), format!("cannot read it: {why}"))];
                sources.files.push(file.map_err(unreadable)?);
            }
        }
        Ok(sources)
    }

    fn fresh_id(&self, path: &str) -> FileId {
        let name = path.rsplit('/').next().unwrap_or(path);
        let wanted = self.files.first().map_or(name.to_owned(), |unit| format!("{}.{name}", unit.id));
        let is_taken = self.files.iter().any(|file| file.id.0 == wanted);
        FileId::new(&if is_taken { format!("{wanted}.{}", self.files.len()) } else { wanted })
    }

    fn file(&self, inclusion: Inclusion) -> &File {
        &self.files[self.file_of[inclusion as usize]]
    }

    pub fn into_files(self, build: Build) -> Table<FileId, SourceFile> {
        let directive = |at: Position| self.in_file(at.file, self.file(at.file).trimmed_line(at.line));
        let sites = self.files.iter().map(|file| file.included_at.map(directive)).collect_vec();
        let mut build = Some(build);
        let files = self.files.into_iter().zip(sites).map(|(File { id, path, bytes, .. }, included_at)| {
            let (language, build) = (self.dialect.language, build.take().unwrap_or_default());
            let (bytes, directives) = (bytes.into(), Default::default());
            let mut file = SourceFile { id, path, language, bytes, included_at, build, directives };
            file.directives.lines = crate::directive_lines::of(&file);
            (id, file)
        });
        files.collect()
    }

    /// Flang's errors, in the order of the text.
    pub fn errors(&self) -> Vec<SourceError> {
        let errors = self.tree.tables.errors.iter();
        let errors = errors.sorted_by_key(|error| error.at.map(|at| (at.file, at.line, at.column)));
        errors.map(|error| self.error(error.at, error.text.clone())).dedup().collect()
    }

    /// An error at a name, which lacks its message.
    pub fn error_at(&self, name: Node) -> SourceError {
        self.error(name.source().and_then(|range| self.tree.locate(range.start)), String::new())
    }

    fn error(&self, at: Option<Position>, message: String) -> SourceError {
        let file = at.map(|at| self.file(at.file)).or(self.files.first());
        let (line, column) = at.map_or((0, 0), |at| (at.line, at.column));
        SourceError { path: file.map(|file| file.path.clone()).unwrap_or_default(), line, column, message }
    }

    /// Flang always obeys directives, where gfortran skips them unless it is told to preprocess.
    pub fn check_directives(&self) -> Result<(), Vec<SourceError>> {
        let is_directive = |line: &[u8]| {
            let word = line.strip_prefix(b"#").unwrap_or_default().trim_ascii_start();
            ["if", "define", "include"].iter().any(|directive| word.starts_with_str(directive))
        };
        for file in self.files.iter().filter(|_| !self.dialect.preprocessed) {
            if let Some(index) = file.bytes.lines().position(is_directive) {
                let message = "a preprocessor directive in a file that is not preprocessed: add -cpp".into();
                return Err(vec![SourceError {
                    path: file.path.clone(),
                    line: index as u32 + 1,
                    column: 1,
                    message,
                }]);
            }
        }
        Ok(())
    }

    /// The first of these cooked characters that the user wrote.
    fn written(&self, mut offsets: impl Iterator<Item = u32>) -> Position {
        let start = Position { file: 0, line: 1, column: 1, in_macro: false };
        offsets.find_map(|offset| self.tree.locate(offset)).unwrap_or(start)
    }

    fn position(&self, offset: u32) -> Position {
        self.written(offset..self.tree.cooked.len() as u32)
    }

    pub fn location(&self, offset: u32) -> Location {
        let at = self.position(offset);
        Location { file: self.file(at.file).id, line: at.line, column: at.column }
    }

    /// A position, and then those of the directives that it is included through.
    fn chain(&self, at: Position) -> impl Iterator<Item = Position> {
        std::iter::successors(Some(at), |at| self.tree.tables.files[at.file as usize].included_at)
    }

    /// The innermost inclusion that holds both characters.
    pub fn frame(&self, first: u32, last: u32) -> Inclusion {
        let last = self.position(last);
        let mut around_first = self.chain(self.position(first)).map(|at| at.file);
        around_first.find(|&file| self.chain(last).any(|at| at.file == file)).unwrap_or(0)
    }

    /// Whether the text of this inclusion is read more than once, so that an edit would reach other code.
    pub fn is_repeated(&self, inclusion: Inclusion) -> bool {
        self.file_of.iter().filter(|&&file| file == self.file_of[inclusion as usize]).count() > 1
    }

    /// The bytes of the frame that yield the character at this position.
    fn extent(&self, at: Position, frame: Inclusion) -> Range<u32> {
        let file = self.file(frame);
        match self.chain(at).find(|outer| outer.file == frame) {
            Some(_) if at.file == frame && at.in_macro => file.offset(at)..file.end_of_macro(file.offset(at)),
            Some(_) if at.file == frame => file.offset(at)..file.offset(at) + 1,
            Some(directive) => file.trimmed_line(directive.line),
            None => file.bytes.len() as u32..file.bytes.len() as u32,
        }
    }

    /// Where cooked text that starts at this offset starts in the frame.
    pub fn start(&self, offset: u32, frame: Inclusion) -> u32 {
        self.extent(self.position(offset), frame).start
    }

    /// Where cooked text that ends at this offset ends in the frame.
    pub fn end(&self, offset: u32, frame: Inclusion) -> u32 {
        self.extent(self.written((0..offset).rev()), frame).end
    }

    pub fn span(&self, cooked: Range<u32>, frame: Inclusion) -> Span {
        self.in_file(frame, self.start(cooked.start, frame)..self.end(cooked.end, frame))
    }

    pub fn in_file(&self, frame: Inclusion, bytes: Range<u32>) -> Span {
        Span { file: self.file(frame).id, start: bytes.start, end: bytes.end }
    }

    /// The line that holds this byte of the frame, with its newline.
    pub fn line_around(&self, offset: u32, frame: Inclusion) -> Range<u32> {
        let file = self.file(frame);
        let line = file.line_starts.partition_point(|&start| start <= offset).max(1) as u32;
        file.line_start(line)..file.line_start(line + 1)
    }

    /// Cooked text as the back-end compiler must be given it.
    pub fn text(&self, cooked: Range<u32>) -> Text {
        let bytes = &self.tree.cooked[cooked.start as usize..cooked.end as usize];
        let mut text =
            if self.dialect.is_fixed() { self.respace(bytes, cooked.start) } else { bytes.to_vec() };
        if !self.dialect.backslash_escapes && text.contains(&b'\\') {
            text = text.replace(r"\\", r"\");
        }
        text.trim_ascii().into()
    }

    /// Restores the blanks between words that Flang takes out of fixed form, and drops the padding that it
    /// adds to a continued string when lines have no last column.
    fn respace(&self, bytes: &[u8], start: u32) -> Vec<u8> {
        let may_be_padded = self.dialect.line_length.is_none() && bytes.len() > FAR_COLUMN as usize / 2;
        let mut text = Vec::with_capacity(bytes.len());
        let mut previous: Option<Position> = None;
        for (offset, &byte) in (start..).zip(bytes) {
            if may_be_padded && byte == b' ' && self.tree.locate(offset).is_none() {
                continue;
            }
            let here = byte.is_ascii_alphabetic().then(|| self.tree.locate(offset)).flatten();
            if let (Some(before), Some(here)) = (previous, here)
                && !(before.in_macro || here.in_macro)
                && before.line == here.line
                && before.column + 1 < here.column
            {
                text.push(b' ');
            }
            text.push(byte);
            previous = here;
        }
        text
    }
}
