//! A file as the preprocessor cuts it up: atoms of code, and directives between them.
//!
//! An *atom* is the smallest text that the printer may keep or replace: a plain token, or the whole use of a
//! macro. `x = MAX(a, b);` has four. Comments and the text that conditionals leave out have none.

use bstr::{BString, ByteSlice};
use pcc_dialects::ir::DirectiveLine;
use std::ops::Range;

/// A run of atoms, by index.
pub type Atoms = Range<usize>;

struct Atom {
    tokens: Range<usize>,
    bytes: Range<u32>,
    is_macro: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DirectiveKind {
    If,
    /// Also `#elif`.
    Else,
    Endif,
    /// A directive that changes how the text after it is read: `#define`, `#undef` and a few pragmas.
    Define,
    Include,
    Other,
}

pub struct Directive {
    pub kind: DirectiveKind,
    pub bytes: Range<u32>,
}

impl Directive {
    pub fn is_conditional(&self) -> bool {
        matches!(self.kind, DirectiveKind::If | DirectiveKind::Else | DirectiveKind::Endif)
    }
}

pub struct FileText<'u> {
    pub bytes: &'u [u8],
    /// The directives that take effect, and all conditionals.
    pub directives: Vec<Directive>,
    /// The tokens of each `#pragma` that takes effect.
    pragmas: Vec<Vec<Range<u32>>>,
    skipped: Vec<Range<u32>>,
    tokens: Vec<Range<u32>>,
    atoms: Vec<Atom>,
}

impl<'u> FileText<'u> {
    /// `tokens` has every token and comment; `skipped` and `macro_uses` are in source order.
    pub fn new(
        bytes: &'u [u8],
        tokens: &[Range<u32>],
        skipped: Vec<Range<u32>>,
        macro_uses: &[Range<u32>],
    ) -> Self {
        let mut text =
            Self { bytes, directives: vec![], pragmas: vec![], skipped, tokens: vec![], atoms: vec![] };
        let same_line =
            |a: &Range<u32>, b: &Range<u32>| !has_line_break(&bytes[a.end as usize..b.start as usize]);
        for line in tokens.chunk_by(same_line) {
            text.add_line(line);
        }
        text.find_atoms(macro_uses);
        text
    }

    fn add_line(&mut self, line: &[Range<u32>]) {
        let is_comment = |token: &Range<u32>| matches!(self.slice(token), [b'/', b'/' | b'*', ..]);
        let code: Vec<_> = line.iter().filter(|token| !is_comment(token)).cloned().collect();
        let (Some(first), Some(last)) = (code.first(), line.last()) else { return };
        let is_live = !self.is_skipped(first.start);
        let word = |index: usize| code.get(index).map_or(&b""[..], |token| self.slice(token));
        if !matches!(word(0), b"#" | b"%:" | b"??=") {
            if is_live {
                self.tokens.extend(code);
            }
            return;
        }
        let kind = match (word(1), word(2)) {
            (b"if" | b"ifdef" | b"ifndef", _) => DirectiveKind::If,
            (b"else" | b"elif" | b"elifdef" | b"elifndef", _) => DirectiveKind::Else,
            (b"endif", _) => DirectiveKind::Endif,
            (b"define" | b"undef", _) | (b"pragma", b"push_macro" | b"pop_macro" | b"pack") => {
                DirectiveKind::Define
            }
            (b"include" | b"include_next" | b"import" | b"embed", _) => DirectiveKind::Include,
            _ => DirectiveKind::Other,
        };
        let is_pragma = is_live && word(1) == b"pragma" && code.len() > 2;
        self.pragmas.extend(is_pragma.then(|| code.clone()));
        let directive = Directive { kind, bytes: first.start..last.end };
        if is_live || directive.is_conditional() {
            self.directives.push(directive);
        }
    }

    pub fn pragma_lines(&self) -> Vec<DirectiveLine> {
        let (mut line, mut counted) = (1, 0);
        let read = |tokens: &Vec<Range<u32>>| {
            let (start, end) = (tokens[0].start, tokens[tokens.len() - 1].end);
            let before = &self.bytes[..start as usize];
            line += before[std::mem::replace(&mut counted, before.len())..].find_iter("\n").count() as u32;
            let column = start + 1 - before.rfind_byte(b'\n').map_or(0, |at| at as u32 + 1);
            let mut text = String::new();
            for pair in tokens[2..].windows(2) {
                text += if pair[0].end < pair[1].start && !text.is_empty() { " " } else { "" };
                text += &self.slice(&pair[1]).to_str_lossy();
            }
            let family = self.slice(&tokens[2]).to_str_lossy().to_lowercase();
            DirectiveLine { family, text, line, column, start, end }
        };
        self.pragmas.iter().map(read).collect()
    }

    fn find_atoms(&mut self, macro_uses: &[Range<u32>]) {
        let mut uses = macro_uses.iter().peekable();
        let mut first = 0;
        while let Some(token) = self.tokens.get(first) {
            while uses.next_if(|it| it.start < token.start).is_some() {}
            let macro_use = uses.next_if(|it| it.start == token.start);
            let end = macro_use.map_or(first + 1, |it| {
                // A macro can expand to the name of another, which takes the parentheses that follow.
                let name_and_arguments = self.tokens[first..].iter().take_while(|token| token.start < it.end);
                self.skip_parentheses(first + name_and_arguments.count().max(1))
            });
            let bytes = token.start..self.tokens[end - 1].end;
            self.atoms.push(Atom { tokens: first..end, bytes, is_macro: macro_use.is_some() });
            first = end;
        }
    }

    /// The first token from `start` on that is in no pair of parentheses.
    fn skip_parentheses(&self, start: usize) -> usize {
        let (mut end, mut depth) = (start, 0);
        for (index, token) in self.tokens.iter().enumerate().skip(start) {
            match self.slice(token) {
                b"(" => depth += 1,
                _ if depth == 0 => break,
                b")" if depth == 1 => (end, depth) = (index + 1, 0),
                b")" => depth -= 1,
                _ => {}
            }
        }
        end
    }

    fn slice(&self, range: &Range<u32>) -> &'u [u8] {
        let mut text = &self.bytes[range.start as usize..range.end as usize];
        while let Some(rest) = text.strip_prefix(b"\\\n").or_else(|| text.strip_prefix(b"\\\r\n")) {
            text = rest;
        }
        text
    }

    fn is_skipped(&self, offset: u32) -> bool {
        let next = self.skipped.partition_point(|range| range.end <= offset);
        self.skipped.get(next).is_some_and(|range| range.contains(&offset))
    }

    pub fn atom_at(&self, offset: u32) -> Option<usize> {
        let index = self.atoms.partition_point(|atom| atom.bytes.end <= offset);
        self.atoms.get(index)?.bytes.contains(&offset).then_some(index)
    }

    pub fn is_macro(&self, atom: usize) -> bool {
        self.atoms.get(atom).is_some_and(|atom| atom.is_macro)
    }

    /// The atom's text, if it is a plain token.
    pub fn plain(&self, atom: usize) -> Option<&'u [u8]> {
        self.atoms.get(atom).filter(|atom| !atom.is_macro).map(|atom| self.slice(&atom.bytes))
    }

    pub fn is(&self, atom: usize, token: &str) -> bool {
        self.plain(atom) == Some(token.as_bytes())
    }

    /// The bytes from the first atom to the last.
    pub fn span(&self, atoms: &Atoms) -> Range<u32> {
        self.atoms[atoms.start].bytes.start..self.atoms[atoms.end - 1].bytes.end
    }

    /// The bytes after one atom and before a later one.
    pub fn between(&self, before: usize, after: usize) -> Range<u32> {
        self.atoms[before].bytes.end..self.atoms[after].bytes.start
    }

    /// The indices of the directives that start in these bytes.
    pub fn directives_in(&self, bytes: &Range<u32>) -> Range<usize> {
        let first_from = |offset| self.directives.partition_point(|it| it.bytes.start < offset);
        first_from(bytes.start)..first_from(bytes.end)
    }

    pub fn has_directive(&self, bytes: &Range<u32>, kind: DirectiveKind) -> bool {
        self.directives[self.directives_in(bytes)].iter().any(|it| it.kind == kind)
    }

    /// The code on one line, without comments and directives.
    pub fn one_line(&self, atoms: &Atoms) -> BString {
        let tokens = &self.tokens[self.atoms[atoms.start].tokens.start..self.atoms[atoms.end - 1].tokens.end];
        let mut line = BString::default();
        let mut previous_end = tokens[0].start;
        for token in tokens {
            if token.start != previous_end {
                line.push(b' ');
            }
            line.extend(without_splices(self.slice(token)));
            previous_end = token.end;
        }
        line
    }

    /// The text as it is written, less its conditionals, which may pair with others outside it.
    pub fn verbatim(&self, bytes: &Range<u32>) -> BString {
        let mut copy = BString::from(&self.bytes[bytes.start as usize..bytes.end as usize]);
        for directive in self.directives[self.directives_in(bytes)].iter().filter(|it| it.is_conditional()) {
            self.erase(directive, &mut copy, bytes.start);
        }
        copy
    }

    /// Blanks a conditional directive and the text that it leaves out, in a copy of the file from `offset` on.
    /// Offsets and line numbers stay as they are.
    pub fn erase(&self, directive: &Directive, copy: &mut [u8], offset: u32) {
        let Range { start, end } = directive.bytes;
        let left_out = self.skipped.get(self.skipped.partition_point(|range| range.start < start));
        let end = left_out.filter(|range| range.start < end).map_or(end, |range| range.end.max(end));
        let erased = copy.iter_mut().skip((start - offset) as usize).take((end - start) as usize);
        erased.filter(|byte| !matches!(byte, b'\r' | b'\n')).for_each(|byte| *byte = b' ');
    }

    /// Where a directive can go before the file-scope declaration that starts at `atom`: if possible at the
    /// start of a line, ahead of the declaration's comment. No atom before `floor` belongs to it.
    pub fn line_before(&self, mut atom: usize, floor: usize) -> u32 {
        // Clang's extent leaves out attributes and empty macros at the front.
        while atom > floor
            && !self.is(atom - 1, ";")
            && self.directives_in(&self.between(atom - 1, atom)).is_empty()
        {
            atom -= 1;
        }
        let start = self.atoms[atom].bytes.start;
        let code_end = atom.checked_sub(1).map(|previous| self.atoms[previous].bytes.end);
        let directive_end = self.directives[self.directives_in(&(0..start))].last().map(|it| it.bytes.end);
        let Some(free) = code_end.max(directive_end) else { return start };
        let gap = &self.bytes[free as usize..start as usize];
        gap.find_byte(b'\n')
            .filter(|&end| gap[..end].trim().is_empty())
            .map_or(start, |end| free + end as u32 + 1)
    }
}

/// Whether the blank space between two tokens ends a logical line.
fn has_line_break(space: &[u8]) -> bool {
    space.lines_with_terminator().any(|line| line.contains(&b'\n') && !line.contains(&b'\\'))
        || (space.contains(&b'\r') && !space.contains(&b'\n'))
}

/// A token without the backslashes that continue it on another line.
pub fn without_splices(token: &[u8]) -> Vec<u8> {
    if token.contains(&b'\n') { token.replace("\\\n", "").replace("\\\r\n", "") } else { token.to_vec() }
}
