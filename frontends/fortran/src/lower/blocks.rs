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

/// Makes one group of the statements that one INCLUDE line or one macro call stands for.
pub fn group_shared_text(stmts: Vec<Stmt>) -> Vec<Stmt> {
    let mut runs: Vec<(Option<Span>, Vec<Stmt>)> = Vec::new();
    for stmt in stmts {
        match (runs.last_mut(), stmt.span()) {
            (Some((Some(shared), run)), Some(own)) if own.start < shared.end => {
                shared.end = shared.end.max(own.end);
                run.push(stmt);
            }
            (_, own) => runs.push((own, vec![stmt])),
        }
    }
    let group = |(span, mut run): (Option<Span>, Vec<Stmt>)| {
        let location = run[0].location;
        let is_included = span.is_some_and(|span| span.file != location.file);
        if run.len() == 1 && (!is_included || matches!(run[0].kind, StmtKind::Group(_))) {
            return run.remove(0);
        }
        let mut body = Block::of(run);
        forget_text(&mut body);
        Stmt { kind: StmtKind::Group(body), location, origin: span.map(Into::into) }
    };
    runs.into_iter().map(group).collect()
}

/// A block with this text, if its statements lie in it. Otherwise its parent's text stands for it.
pub fn spanning(stmts: Vec<Stmt>, span: Span) -> Block {
    let mut block = Block { span: Some(span), ..Block::of(group_shared_text(stmts)) };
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
            stmts.extend(self.label_of(first));
            stmts.push(self.executable(node));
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
            stmts.push(label);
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
