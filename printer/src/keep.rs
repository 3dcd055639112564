//! Whether a statement's text can be copied, with its holes filled from its blocks.

use crate::names::{generated_indices, mentions, reached_by};
use crate::openmp::headers;
use crate::text::{Source, is_word};
use pcc_dialects::ir::*;

pub struct Keeper<'a> {
    pub program: &'a Program,
    pub source: &'a Source<'a>,
    pub from_ir: bool,
    /// The generated indices of the enclosing constructs that were printed from their operations, and so
    /// no longer have the names that text calls them by.
    pub renamed_indices: Vec<VarId>,
    /// The C loops that an OpenMP directive applies to.
    pub directed: Vec<Span>,
}

impl Keeper<'_> {
    pub fn keeps(&self, stmt: &Stmt) -> bool {
        !self.is_else_if(stmt) && self.keeps_in_place(stmt)
    }

    /// The same for a statement that stays where it was, in a parent whose text is kept.
    fn keeps_in_place(&self, stmt: &Stmt) -> bool {
        let is_only_text = matches!(
            stmt.kind,
            StmtKind::Inert(_) | StmtKind::Opaque(_) | StmtKind::Label(_) | StmtKind::Entry(_)
        );
        let Some(span) = stmt.span().filter(|_| (is_only_text || !self.from_ir) && stmt.is_sealed()) else {
            return false;
        };
        let holes = stmt.holes();
        span.holds_in_order(holes.iter().map(|&(hole, _)| Some(hole)))
            && !self.uses_renamed_index(stmt)
            && (!self.directed.contains(&span) || headers::is_canonical(self.program, self.source, stmt))
            && (!self.is_concurrent(stmt) || self.is_untouched_inside(stmt))
            && holes.iter().all(|&(hole, block)| !block.bare || self.fills_exactly(hole, block))
            && holes
                .last()
                .is_none_or(|&(_, body)| !self.is_labelled_do(span) || self.ends_as_written(span, body))
    }

    /// Whether a block holds just what it was written with. One without delimiters has room for nothing else.
    fn fills_exactly(&self, hole: Span, block: &Block) -> bool {
        tiles(hole, block) && block.stmts.iter().all(|stmt| self.keeps_in_place(stmt))
    }

    /// FORALL and DO CONCURRENT allow no impure call, and their indices have no declarations of their own.
    fn is_concurrent(&self, stmt: &Stmt) -> bool {
        let mut found = false;
        stmt.walk_sealed(&mut |stmt| found |= !generated_indices(self.program, stmt).is_empty());
        found
    }

    fn is_untouched_inside(&self, stmt: &Stmt) -> bool {
        let is_untouched = |stmt: &Stmt| stmt.is_sealed() && self.is_untouched_inside(stmt);
        stmt.holes()
            .into_iter()
            .all(|(hole, block)| tiles(hole, block) && block.stmts.iter().all(is_untouched))
    }

    fn uses_renamed_index(&self, stmt: &Stmt) -> bool {
        if self.renamed_indices.is_empty() {
            return false;
        }
        let mut used = Vec::new();
        stmt.walk_sealed(&mut |stmt| {
            stmt.walk_nodes(&mut |node| used.extend(mentions(node)));
            if let StmtKind::Opaque(opaque) = &stmt.kind {
                used.extend(reached_by(opaque));
            }
        });
        used.iter().any(|var| self.renamed_indices.contains(var))
    }

    /// The code of a Fortran statement in lower case, without blanks and continuation marks of free form.
    fn letters(&self, span: Span) -> impl Iterator<Item = u8> + Clone {
        let code = self.source.mask[span.start as usize..span.end as usize].iter();
        let code = code.take_while(|_| self.source.language().is_fortran());
        code.filter(|&&byte| !byte.is_ascii_whitespace() && byte != b'&').map(u8::to_ascii_lowercase)
    }

    /// Fortran's ELSE IF shares the END IF of its parent, so its text cannot stand alone.
    fn is_else_if(&self, stmt: &Stmt) -> bool {
        let (StmtKind::If { .. }, Some(span)) = (&stmt.kind, stmt.span()) else { return false };
        self.letters(span).take(4).eq(*b"else")
    }

    fn is_labelled_do(&self, span: Span) -> bool {
        let letters = self.letters(span);
        let name = letters.clone().take_while(|&byte| is_word(byte)).count();
        let is_named = letters.clone().nth(name) == Some(b':');
        let mut header = letters.skip(if is_named { name + 1 } else { 0 });
        header.by_ref().take(2).eq(*b"do") && header.next().is_some_and(|byte| byte.is_ascii_digit())
    }

    /// Whether the label that ends a DO is still on the statement that ends its body.
    fn ends_as_written(&self, whole: Span, body: &Block) -> bool {
        // What is put in before a statement that starts on a later line goes above that line and its label.
        let stays_labelled = |before: &[Stmt], lead: u32, start: u32| {
            self.source.line(start as usize).start >= lead as usize
                || before.last().and_then(Stmt::span).is_some_and(|span| span.end == lead)
        };
        if body.bare {
            return true;
        }
        if body.tail < whole.end {
            return stays_labelled(&body.stmts, body.tail, whole.end);
        }
        body.stmts.split_last().is_some_and(|(last, before)| {
            last.origin.is_some_and(|origin| {
                origin.span.end == whole.end && stays_labelled(before, origin.lead, origin.span.start)
            }) && self.keeps_in_place(last)
        })
    }
}

/// Whether a block has the statements that it was written with, in their order.
fn tiles(hole: Span, block: &Block) -> bool {
    let end = block.stmts.iter().try_fold(hole.start, |end, stmt| {
        stmt.origin.filter(|origin| origin.span.file == hole.file && origin.lead == end).map(|it| it.span.end)
    });
    end == Some(block.tail)
}
