//! Sealing: ties each statement to the text that it was read from.
//!
//! A statement's text has *holes*: the spans of its blocks. What stands in a hole can change while the text
//! around it stays good, so a fingerprint covers only where the holes are. A block without a span (a macro's
//! expansion, the first part of a C `for`) is not a hole: the text stands for all that is in it.

use super::fingerprint::fingerprint;
use super::*;

/// Records, for a program that has just been read and linked, what each piece of text stands for.
pub fn seal(program: &mut Program) {
    program.procs.values_mut().for_each(|proc| seal_block(&mut proc.body));
}

fn seal_block(block: &mut Block) {
    let mut end = block.span.map(|span| span.start);
    for stmt in &mut block.stmts {
        for inner in stmt.blocks_mut() {
            if !is_spelled_out(inner) {
                inner.span = None;
            }
            seal_block(inner);
        }
        stmt.reseal();
        if let Some(origin) = &mut stmt.origin {
            origin.lead = end.map_or(origin.span.start, |end| end.min(origin.span.start));
            end = block.span.map(|_| origin.span.end);
        }
    }
    block.tail = end.unwrap_or(0);
}

/// Whether each statement of the block has text of its own within the block's, in order.
fn is_spelled_out(block: &Block) -> bool {
    block.span.is_some_and(|whole| whole.holds_in_order(block.stmts.iter().map(Stmt::span)))
}

impl Span {
    /// Whether the parts all exist, and lie one after another within this span.
    pub fn holds_in_order(self, parts: impl IntoIterator<Item = Option<Span>>) -> bool {
        let end = parts.into_iter().try_fold(self.start, |end, part| {
            part.filter(|part| part.file == self.file && end <= part.start && part.start <= part.end)
                .map(|part| part.end)
        });
        end.is_some_and(|end| end <= self.end)
    }
}

impl Stmt {
    /// The text that the statement was written as.
    pub fn span(&self) -> Option<Span> {
        self.origin.map(|origin| origin.span)
    }

    /// Declares that the statement's text stands for it as it is now. It is for a pass that restates a
    /// statement without changing its meaning.
    pub fn reseal(&mut self) {
        self.origin = self.origin.map(|origin| Origin { fingerprint: fingerprint(self), ..origin });
    }

    /// Whether the statement has text that still stands for it, but for what is in its holes.
    pub fn is_sealed(&self) -> bool {
        self.origin.is_some_and(|origin| origin.fingerprint == fingerprint(self))
    }

    /// Visits this statement and the nested ones that its text stands for: those that are in no hole.
    pub fn walk_sealed<'a>(&'a self, visit: &mut dyn FnMut(&'a Self)) {
        visit(self);
        for block in self.blocks().into_iter().filter(|block| block.span.is_none()) {
            block.stmts.iter().for_each(|stmt| stmt.walk_sealed(visit));
        }
    }

    /// The blocks that have text of their own within this statement's, each with its span.
    pub fn holes(&self) -> Vec<(Span, &Block)> {
        let mut holes = Vec::new();
        self.walk_sealed(&mut |stmt| {
            holes.extend(stmt.blocks().into_iter().filter_map(|block| Some((block.span?, block))));
        });
        holes.sort_by_key(|(span, _)| span.start);
        holes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn span(start: u32, end: u32) -> Span {
        Span { file: FileId::new("a.c"), start, end }
    }

    fn made(kind: StmtKind) -> Stmt {
        Stmt::new(kind, Location { file: FileId::new("a.c"), line: 1, column: 1 })
    }

    fn written(kind: StmtKind, start: u32, end: u32) -> Stmt {
        Stmt { origin: Some(span(start, end).into()), ..made(kind) }
    }

    fn goto(label: &str) -> StmtKind {
        StmtKind::Jump(Jump::Goto(label.into()))
    }

    /// `if (1) { goto a;  goto b; }`, sealed.
    fn branch() -> Stmt {
        let stmts = vec![written(goto("a"), 9, 16), written(goto("b"), 18, 25)];
        let then = Block { span: Some(span(8, 26)), ..Block::of(stmts) };
        sealed(written(StmtKind::If { condition: Expr::int(1), then, otherwise: Block::default() }, 0, 27))
    }

    fn sealed(stmt: Stmt) -> Stmt {
        let mut body = Block::of(vec![stmt]);
        seal_block(&mut body);
        body.stmts.remove(0)
    }

    #[test]
    fn leads_and_tail_cover_the_text_between_statements() {
        let branch = branch();
        let then = branch.blocks()[0];
        let leads: Vec<_> = then.stmts.iter().map(|stmt| stmt.origin.unwrap().lead).collect();
        assert_eq!((leads, then.tail), (vec![8, 16], 25));
    }

    #[test]
    fn a_header_outlives_changes_in_its_holes() {
        let mut branch = branch();
        branch.location.line = 7;
        let then = &mut branch.blocks_mut()[0].stmts;
        then[0].kind = goto("c");
        then[1] = made(goto("d"));
        assert!(!then[0].is_sealed() && !then[1].is_sealed());
        assert!(branch.is_sealed());
    }

    #[test]
    fn a_block_without_text_is_part_of_its_statement() {
        let mut branch = branch();
        branch.blocks_mut()[1].stmts.push(made(goto("c")));
        assert!(!branch.is_sealed());
        branch.reseal();
        assert!(branch.is_sealed());
    }

    #[test]
    fn a_block_with_a_statement_that_has_no_text_is_no_hole() {
        let body = Block { span: Some(span(1, 8)), ..Block::of(vec![made(goto("a"))]) };
        assert!(sealed(written(StmtKind::Group(body), 0, 9)).holes().is_empty());
    }

    #[test]
    fn fingerprints_are_the_same_in_every_process() {
        assert_eq!(fingerprint(&made(goto("a"))), 0xd953_fb90_cf77_a38b);
    }
}
