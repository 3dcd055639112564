//! Walks consecutive statements, and keeps the effects of each apart.

use super::*;

impl<'p> Analysis<'p> {
    /// The effects of each statement, all expressed by what holds before the first. A declaration counts as
    /// made before that, and here only assigns the values that it computes.
    pub fn effects_in_turn(&self, proc: &'p Proc, stmts: &'p [Stmt]) -> Vec<Effects> {
        let mut walker = Walker::new(self, proc);
        let walk = |stmt: &'p Stmt| {
            if let StmtKind::Declare(all) = &stmt.kind {
                walker.at = stmt.location;
                for (var, value) in all.iter().filter_map(|it| Some((it.var, computed_value(it)?))) {
                    let value = walker.value(value);
                    walker.set(var, value);
                }
            } else {
                walker.stmt(stmt);
            }
            walker.assigned = Default::default();
            walker.finish()
        };
        stmts.iter().map(walk).collect()
    }
}

/// A declarator's value, unless it is the same wherever it stands.
pub fn computed_value(declarator: &Declarator) -> Option<&Expr> {
    let varies = |node: Node| match node {
        Node::Place(_) | Node::Expr(Expr { kind: ExprKind::Call(_), .. }) => true,
        Node::Expr(Expr { kind: ExprKind::Opaque(it), .. }) => {
            !(it.reads.is_empty() && it.writes.is_empty() && it.calls.is_empty()) || it.jumps
        }
        Node::Expr(_) => false,
    };
    declarator.value.as_ref().filter(|value| Node::Expr(value).any(&mut { varies }))
}
