//! Sequences of statements, with their labels, and the text that each stands for.

use super::opaque::description;
use super::syntax::statements;
use super::*;
use std::ops::Range;

/// Takes away the text of these statements and of all that they hold.
fn forget_text(block: &mut Block) {
    block.span = None;
    block.walk_mut(&mut |stmt| {
        stmt.origin = None;
        stmt.blocks_mut().into_iter().for_each(|inner| inner.span = None);
    });
}

/// Adds a statement. Statements that share their text, an INCLUDE line or a macro call, become one group.
pub fn append(stmts: &mut Vec<Stmt>, stmt: Stmt) {
    let shared =
        stmts.last().and_then(Stmt::span).zip(stmt.span()).filter(|(last, next)| next.start < last.end);
    let Some((last, next)) = shared else { return stmts.push(stmt) };
    let mut addition = Block::of(vec![stmt]);
    forget_text(&mut addition);
    let mut group = grouped(stmts.pop().expect("it has a span"));
    group.origin = Some(Span { end: last.end.max(next.end), ..last }.into());
    group.blocks_mut()[0].stmts.append(&mut addition.stmts);
    stmts.push(group);
}

/// A statement as a group whose text stands for all of it.
fn grouped(stmt: Stmt) -> Stmt {
    if matches!(&stmt.kind, StmtKind::Group(body) if body.stmts.iter().all(|it| it.blocks().iter().all(|it| it.span.is_none())))
    {
        return stmt;
    }
    let (location, origin) = (stmt.location, stmt.origin);
    let mut body = Block::of(vec![stmt]);
    forget_text(&mut body);
    Stmt { kind: StmtKind::Group(body), location, origin }
}

/// A block with this text, if its statements lie in it. Otherwise its parent's text stands for it.
pub fn spanning(stmts: Vec<Stmt>, span: Span) -> Block {
    let mut block = Block { span: Some(span), ..Block::of(stmts) };
    if !span.holds_in_order(block.stmts.iter().map(Stmt::span)) {
        forget_text(&mut block);
    }
    block
}

impl<'t> Lowerer<'t> {
    pub(super) fn span(&self, cooked: Range<u32>) -> Span {
        self.sources.span(cooked, self.current.frame)
    }

    /// The text between two cooked offsets, from the end of what is before to the start of what is after.
    pub(super) fn gap(&self, cooked: Range<u32>) -> Span {
        let (sources, frame) = (self.sources, self.current.frame);
        sources.in_file(frame, sources.end(cooked.start, frame)..sources.start(cooked.end, frame))
    }

    pub(super) fn written(&self, kind: StmtKind, cooked: Range<u32>) -> Stmt {
        Stmt { kind, location: self.sources.location(cooked.start), origin: Some(self.span(cooked).into()) }
    }

    /// The label of a statement, if something jumps to it.
    pub(super) fn label_of(&self, statement: Node) -> Option<Stmt> {
        let is_format = statement.child(0).kind() == Kind::FormatStmt;
        statement.value().filter(|number| self.current.jump_targets.contains(number) && !is_format)?;
        Some(self.written(StmtKind::Label(label(statement)), self.split_label(statement).0))
    }

    pub(super) fn sequence(&mut self, nodes: impl IntoIterator<Item = Node<'t>>) -> Vec<Stmt> {
        let mut stmts = Vec::new();
        for node in nodes {
            // A compiler directive is a comment.
            let Some(first) = statements(node).next() else { continue };
            self.label_of(first).into_iter().for_each(|label| append(&mut stmts, label));
            let stmt = self.executable(node);
            let is_included = self.sources.inclusion(self.labelled_range(first).start) != self.current.frame;
            append(&mut stmts, if is_included { grouped(stmt) } else { stmt });
        }
        stmts
    }

    /// A statement or a construct.
    pub(super) fn executable(&mut self, node: Node<'t>) -> Stmt {
        let range = self.range(node).expect("it holds a statement");
        let location = self.sources.location(range.start);
        let outer = std::mem::replace(&mut self.location, location);
        let is_statement = node.kind() == Kind::Statement;
        let kind = if is_statement { self.statement(node) } else { self.construct(node) };
        let kind = kind.unwrap_or_else(|| {
            let what = description(if is_statement { node.child(0).kind() } else { node.kind() });
            StmtKind::Opaque(self.opaque_that_writes(what, node))
        });
        self.location = outer;
        let mut span = self.span(range);
        // A statement that starts on a continuation line owns the break after its label.
        let label =
            statements(node).next().map(|first| self.split_label(first).0).filter(|it| !it.is_empty());
        if let Some(label) = label.filter(|label| self.sources.location(label.start).line != location.line) {
            span.start = span.start.min(self.span(label).end);
        }
        Stmt { kind, location, origin: Some(span.into()) }
    }

    /// The block between two statements of a construct.
    pub(super) fn block(&mut self, opening: Node, body: Node<'t>, closing: Node) -> Block {
        let stmts = self.sequence(body.children());
        spanning(stmts, self.gap(self.labelled_range(opening).end..self.labelled_range(closing).start))
    }

    /// Statements that end with the label of the statement that closes them, if something jumps there.
    pub(super) fn up_to_label(&self, mut stmts: Vec<Stmt>, after: u32, closing: Node) -> (Vec<Stmt>, Span) {
        let mut span = self.gap(after..self.labelled_range(closing).start);
        if let Some(label) = self.label_of(closing) {
            span.end = label.span().map_or(span.end, |label| label.end);
            append(&mut stmts, label);
        }
        (stmts, span)
    }

    /// The one statement that ends a logical IF or a FORALL statement.
    pub(super) fn bare_block(&mut self, whole: Node, inner: Node<'t>) -> Block {
        let stmt = self.executable(inner);
        let header = self.span(self.labelled_range(whole).start..self.labelled_range(inner).start);
        let own = stmt.span().expect("it was written");
        Block { bare: true, ..spanning(vec![stmt], Span { start: own.start.max(header.end), ..own }) }
    }
}
