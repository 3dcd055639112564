//! Prints the statements of one procedure into the text around them.
//!
//! A statement is *placed* if it has text ahead of the editor's cursor. It then brings along the comments
//! above it, and is copied if [`Keeper`] allows. Any other statement (a new one, or one that was moved back
//! or repeated) is printed from its operations, and leaves the cursor alone.

use crate::check::error_at;
use crate::keep::Keeper;
use crate::names::{Names, generated_indices};
use crate::syntax::Piece;
use crate::text::{Editor, Source, outside_literals};
use crate::{c, fortran, openmp};
use pcc_dialects::ir::*;
use rustc_hash::FxHashSet;

pub struct Splicer<'a, 'e> {
    editor: &'e mut Editor<'a>,
    source: &'a Source<'a>,
    pub names: Names<'a>,
    keeper: Keeper<'a>,
    upper_case: bool,
    /// FORMAT and DATA statements must not be repeated with the code around them.
    printed_inert: FxHashSet<Span>,
    /// The bodies of Fortran BLOCKs, each with the line that ends its declarations.
    saves: Vec<(&'a Block, Vec<u8>)>,
}

/// Where a block is printed.
#[derive(Clone, Copy)]
struct Frame {
    /// The column for its statements, unless their own text says otherwise.
    indent: usize,
    /// The end of the text that its statements can be placed in.
    limit: u32,
    parent: Parent,
}

#[derive(Clone, Copy, PartialEq)]
enum Parent {
    /// It is not placed, so its statements may have to move to the right.
    New,
    Placed,
    /// It was kept, and the block is bare, so its statements are known to be kept too.
    KeptWhole,
}

impl<'a, 'e> Splicer<'a, 'e> {
    pub fn new(editor: &'e mut Editor<'a>, names: Names<'a>, from_ir: bool) -> Self {
        let source = editor.source;
        let header = source.start_of_line_number(names.proc.location.line);
        let upper_case = header.is_some_and(|at| source.is_upper_case(at));
        let keeper = Keeper {
            program: names.program,
            source,
            from_ir,
            renamed_indices: Vec::new(),
            directed: Vec::new(),
        };
        let saves = openmp::attributes::of_blocks(names.program, names.proc);
        Self { editor, source, names, keeper, upper_case, printed_inert: FxHashSet::default(), saves }
    }

    /// Prints the procedure up to the end of its body, which has this span. `attributes` follow its declarations.
    pub fn procedure(&mut self, span: Span, attributes: Vec<Vec<u8>>) -> Result<(), SourceError> {
        let proc = self.names.proc;
        let nested = if self.source.is_fixed() { 0 } else { self.source.step };
        let header = self.source.start_of_line_number(proc.location.line).unwrap_or(span.start as usize);
        let frame = Frame {
            indent: self.source.line_indent(header) + nested,
            limit: span.end,
            parent: Parent::Placed,
        };

        // Only printing the body shows what must be declared above it.
        let start = self.editor.checkpoint();
        self.hole(span, &proc.body, frame)?;
        if self.names.needs.borrow().is_empty() && attributes.is_empty() {
            return Ok(());
        }
        self.editor.roll_back(start);
        self.printed_inert.clear();
        let (imports, declarations) = match proc.language {
            Language::C => (Vec::new(), c::declarations(&self.names, None)),
            _ => (fortran::imports(&self.names), fortran::declarations(&self.names, None)),
        };
        let declarations = declarations.map_err(|why| error_at(self.names.program, proc.location, why))?;
        for (at, lines) in
            [(proc.imports_at, imports), (proc.declarations_at, declarations), (span.start, attributes)]
        {
            for line in lines {
                self.editor.copy_to(self.source.settle(at.min(span.start)));
                self.editor.indent = self.indent_of_block(&proc.body, frame);
                self.insert(line, None);
            }
        }
        self.hole(span, &proc.body, frame)
    }

    fn hole(&mut self, span: Span, block: &Block, frame: Frame) -> Result<(), SourceError> {
        self.editor.copy_to(self.source.settle(span.start));
        self.block(block, frame)
    }

    fn block(&mut self, block: &Block, mut frame: Frame) -> Result<(), SourceError> {
        let outer_indent = self.editor.indent;
        let span = block.span.filter(|span| span.file == self.source.file.id && span.end <= frame.limit);
        if let Some(span) = span {
            self.editor.skip_to(self.source.settle(span.start));
            frame.limit = span.end;
        }
        frame.indent = self.indent_of_block(block, frame);
        if let Some((_, line)) = self.saves.iter().find(|(body, _)| std::ptr::eq(*body, block)) {
            self.editor.indent = frame.indent;
            self.insert(line.clone(), None);
        }

        let mut next_placed: Vec<_> = block.stmts.iter().map(|stmt| self.first_placed(stmt, frame)).collect();
        for at in (1..next_placed.len()).rev() {
            next_placed[at - 1] = next_placed[at - 1].or(next_placed[at]);
        }
        for (stmt, next) in block.stmts.iter().zip(next_placed) {
            self.editor.indent = frame.indent;
            let is_repeated_inert = matches!(stmt.kind, StmtKind::Inert(_))
                && self.source.language().is_fortran()
                && stmt.span().is_some_and(|span| !self.printed_inert.insert(span));
            if let Some(origin) = self.placed(stmt, frame) {
                self.placed_statement(stmt, origin, frame)?;
            } else if !is_repeated_inert {
                self.approach(stmt.location, next, span.map(|_| block.tail));
                // The user's pragmas for a loop cannot stand between it and a directive.
                if let Some(op) = stmt.as_omp().filter(|op| openmp::applies_to_loop(op.construct))
                    && let Some(origin) = op.body.stmts.first().and_then(|it| self.placed(it, frame))
                {
                    self.copy_comments(origin);
                    self.editor.skip_to(self.source.settle(origin.span.start));
                }
                self.spell(stmt, self.pieces(stmt)?, Frame { parent: Parent::New, ..frame })?;
            }
            for line in openmp::attributes::after_declaration(self.names.program, stmt) {
                self.insert(line, None);
            }
        }

        // A copy of a loop may hold only the start of the body, and must leave the rest to another.
        let is_last_copy = frame.parent != Parent::New || self.editor.cursor() >= block.tail as usize;
        if let Some(span) = span.filter(|_| is_last_copy) {
            self.editor.skip_to(self.source.settle(block.tail));
            self.editor.copy_lines_before(span.end as usize);
        }
        self.editor.indent = outer_indent;
        Ok(())
    }

    fn placed(&self, stmt: &Stmt, frame: Frame) -> Option<Origin> {
        stmt.origin.filter(|Origin { span, .. }| {
            span.file == self.source.file.id
                && span.start as usize >= self.editor.cursor()
                && span.end <= frame.limit
        })
    }

    fn first_placed(&self, stmt: &Stmt, frame: Frame) -> Option<Origin> {
        let nested = || {
            stmt.blocks()
                .into_iter()
                .flat_map(|block| &block.stmts)
                .find_map(|it| self.first_placed(it, frame))
        };
        self.placed(stmt, frame).or_else(nested)
    }

    /// The column that a statement was written in, if it starts a line and no label pushed it aside.
    fn written_indent(&self, origin: Origin) -> Option<usize> {
        let start = origin.span.start as usize;
        let first = self.source.mask[self.source.line(start).start..start].trim_ascii_start().first();
        (self.source.starts_line(start) && (self.source.is_fixed() || first.is_none()))
            .then(|| self.source.line_indent(start))
    }

    fn indent_of_block(&self, block: &Block, frame: Frame) -> usize {
        let stmts = || block.stmts.iter().filter(|stmt| !matches!(stmt.kind, StmtKind::Label(_)));
        let own = stmts().filter_map(|stmt| self.placed(stmt, frame));
        let mut origins = own.chain(stmts().filter_map(|stmt| self.first_placed(stmt, frame)));
        let is_in_place = frame.parent != Parent::New && block.span.is_some();
        let written = is_in_place.then(|| origins.find_map(|origin| self.written_indent(origin)));
        written.flatten().map_or(frame.indent, |indent| indent + self.editor.shift)
    }

    /// Brings the cursor to where a new statement belongs: below the comments of the statement that it was
    /// made for, which is either the next one with text, or one that it replaces.
    fn approach(&mut self, location: Location, next: Option<Origin>, tail: Option<u32>) {
        let line =
            self.source.start_of_line_number(location.line).filter(|_| location.file == self.source.file.id);
        let Some(line) = line.map(|at| self.source.line(at)) else { return };
        match next {
            Some(next) if line.end > next.span.start as usize => self.copy_comments(next),
            _ if next
                .map(|next| next.lead)
                .or(tail)
                .is_some_and(|end| line.start < self.source.settle(end)) =>
            {
                self.editor.skip_to(line.start);
            }
            _ => {}
        }
    }

    fn copy_comments(&mut self, origin: Origin) {
        self.editor.skip_to(self.source.settle(origin.lead));
        let start = origin.span.start as usize;
        self.editor.copy_to(self.source.end_of_comments(self.editor.cursor().min(start)..start));
    }

    fn placed_statement(&mut self, stmt: &Stmt, origin: Origin, frame: Frame) -> Result<(), SourceError> {
        let (start, end) = (origin.span.start as usize, origin.span.end as usize);
        let outer_shift = self.editor.shift;
        let mut indent = frame.indent;
        if let Some(written) = self.written_indent(origin) {
            let wanted = frame.indent.saturating_sub(written);
            if frame.parent == Parent::New
                && wanted > outer_shift
                && self.source.can_shift(start..end, wanted)
            {
                self.editor.shift = wanted;
            }
            indent = if frame.parent == Parent::New { indent.max(written) } else { written + outer_shift };
        }
        self.editor.indent = indent;
        self.copy_comments(origin);
        // Nor can a pragma stand between loops that are collapsed.
        if self.keeper.directed.contains(&origin.span) {
            self.editor.skip_to(self.source.settle(origin.span.start));
        }
        let inner = Frame { indent, limit: origin.span.end, parent: Parent::Placed };
        if frame.parent == Parent::KeptWhole || self.keeper.keeps(stmt) {
            self.copy(stmt, inner)?;
        } else {
            let pieces = self.pieces(stmt)?;
            // A pragma for a loop is dropped if the loop is no longer the first thing printed.
            if matches!(pieces.first(), Some(Piece::Action(..))) {
                self.editor.copy_lines_before(start);
            }
            self.editor.skip_to(self.source.settle(origin.span.start));
            self.spell(stmt, pieces, inner)?;
            self.editor.skip_to(end);
        }
        self.editor.shift = outer_shift;
        Ok(())
    }

    fn copy(&mut self, stmt: &Stmt, frame: Frame) -> Result<(), SourceError> {
        for (span, block) in stmt.holes() {
            let parent = if block.bare { Parent::KeptWhole } else { Parent::Placed };
            // An `else if` is nested in the IR, and not on the page.
            let indent = frame.indent + if block.bare { 0 } else { self.source.step };
            self.hole(span, block, Frame { indent, parent, ..frame })?;
        }

        self.editor.copy_to(frame.limit as usize);
        if matches!(stmt.kind, StmtKind::Label(_)) {
            self.editor.note_label();
        }
        Ok(())
    }

    fn pieces<'s>(&self, stmt: &'s Stmt) -> Result<Vec<Piece<'s>>, SourceError> {
        let pieces = match self.source.language() {
            Language::C => c::statement(&self.names, stmt),
            _ => fortran::statement(&self.names, stmt),
        };
        pieces.map_err(|why| error_at(self.names.program, stmt.location, why))
    }

    /// Prints a statement from its operations. `frame` is for its blocks, before they are indented.
    fn spell(&mut self, stmt: &Stmt, pieces: Vec<Piece>, frame: Frame) -> Result<(), SourceError> {
        let outer_indices = self.keeper.renamed_indices.len();
        self.keeper.renamed_indices.extend(generated_indices(self.names.program, stmt));
        self.keeper.directed.extend(openmp::headers::directed_loops(stmt));
        for piece in pieces {
            match piece {
                Piece::Action(line, at) => {
                    self.insert(line, (at.file == self.source.file.id).then_some(at.line))
                }
                Piece::Delimiter(line) => self.insert(line, None),
                Piece::Comment(line) => self.editor.insert_comment(&line),
                Piece::Declarations(lines) => {
                    let outer = std::mem::replace(&mut self.editor.indent, frame.indent + self.source.step);
                    lines.into_iter().for_each(|line| self.insert(line, None));
                    self.editor.indent = outer;
                }
                Piece::Indented(block) => {
                    self.block(block, Frame { indent: frame.indent + self.source.step, ..frame })?
                }
                Piece::Level(block) => self.block(block, frame)?,
            }
        }
        self.keeper.renamed_indices.truncate(outer_indices);
        Ok(())
    }

    fn insert(&mut self, mut line: Vec<u8>, number: Option<u32>) {
        // The letters of a FORMAT, the one statement that is printed with a label, may be text.
        let is_format = line.first().is_some_and(u8::is_ascii_digit) && line.contains(&b'(');
        if self.upper_case && !is_format {
            for at in outside_literals(&line, self.source.language()) {
                line[at].make_ascii_uppercase();
            }
        }
        self.editor.insert(&line, number);
    }
}
