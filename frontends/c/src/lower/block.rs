//! Blocks, and the text that each of their statements stands for.
//!
//! Lowering is *anchored* while every enclosing statement has an origin. Only then can a statement have one.

use super::Lowering;
use crate::clang::Kind;
use crate::syntax::Node;
use crate::text::DirectiveKind;
use pcc_dialects::ir::*;

impl<'u> Lowering<'_, 'u> {
    /// Lowers a `Compound` node.
    pub(super) fn block(&mut self, node: &Node<'u>, anchored: bool) -> Block {
        let bytes = self.text().filter(|_| anchored).and_then(|text| match node.bare {
            true => node.has_text().then(|| text.span(&node.atoms)),
            false => node.has_plain_braces(text).then(|| text.between(node.atoms.start, node.atoms.end - 1)),
        });
        let span = bytes.and_then(|bytes| self.span(bytes));
        let stmts = match span {
            // A labelled statement is two, and a bare block holds one.
            Some(_) if node.bare => vec![self.run(&node.children)],
            _ => self.statements(&node.children, span.is_some()),
        };
        Block { bare: node.bare && stmts.len() == 1, stmts, span, tail: 0 }
    }

    pub(super) fn statements(&mut self, nodes: &[Node<'u>], anchored: bool) -> Vec<Stmt> {
        if !anchored {
            return nodes.iter().map(|node| self.statement(node, false)).collect();
        }
        let share_text = |before: &Node, after: &Node| !before.clean_end || !after.clean_start;
        nodes.chunk_by(share_text).map(|run| self.run(run)).collect()
    }

    /// One statement for the nodes that a piece of text stands for.
    fn run(&mut self, nodes: &[Node<'u>]) -> Stmt {
        let first = &nodes[0];
        let location = self.location(first);
        let (mut stmts, mut wanted) = self.catching(|this| match nodes {
            [only] => vec![this.statement(only, true)],
            _ => this.statements(nodes, false),
        });
        let atoms = first.atoms.start..nodes.iter().map(|node| node.atoms.end).max().unwrap_or_default();
        let text = self.text().expect("only a function with text is anchored");
        let bytes = text.span(&atoms);
        // A copy of the statement, or its operations, would see other macros than the original.
        let is_block = nodes.len() == 1 && first.kind == Kind::Compound && first.has_plain_braces(text);
        let redefines =
            self.function.redefines_macros && !is_block && text.has_directive(&bytes, DirectiveKind::Define);
        if redefines {
            wanted = Some("a statement that defines macros");
        }
        let kind = match wanted {
            Some(what) => {
                let text = if redefines { text.verbatim(&bytes) } else { text.one_line(&atoms) };
                if stmts.iter().all(|stmt| matches!(stmt.kind, StmtKind::Inert(_))) {
                    StmtKind::Inert(text)
                } else {
                    StmtKind::Opaque(Opaque { what: what.into(), text, ..self.summarize(stmts, true) })
                }
            }
            None if stmts.len() == 1 => stmts.remove(0).kind,
            None => StmtKind::Group(Block::of(stmts)),
        };
        Stmt { kind, location, origin: self.span(bytes).map(Origin::from) }
    }
}
