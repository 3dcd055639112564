//! Whether some iterations of a loop take much longer than others.

use super::Analysis;
use super::symbolic::{Atom, Meaning, Poly};
use pcc_dialects::ir::*;

impl Analysis<'_> {
    /// Whether an estimate of work rises or falls with an index. A remainder only makes it waver.
    pub fn follows_index(&self, work: &Poly, index: Atom) -> bool {
        work.atoms().any(|atom| match &*self.symbols.meaning(atom) {
            Meaning::Op(BinaryOp::Rem, ..) => false,
            Meaning::Op(_, left, right) => [left, right].iter().any(|it| self.follows_index(it, index)),
            _ => atom == index,
        })
    }

    /// Whether the data decides how long a loop's iterations take, here or in a callee.
    pub fn has_unforeseen_work(&self, looping: &Stmt) -> bool {
        let is_unforeseen = |stmt: &Stmt| {
            converges(stmt) || self.calls.callees(stmt).iter().any(|it| self.calls.is_recursive(*it))
        };
        let running = self.unforeseen.get_or_init(|| self.calls.running(is_unforeseen));
        looping.blocks().into_iter().any(|block| self.calls.runs(block, is_unforeseen, running))
    }
}

/// Whether a statement is a loop that runs until some real number passes a test.
pub fn converges(stmt: &Stmt) -> bool {
    let tests_reals = |condition: &Expr| {
        Node::Expr(condition).any(&mut |node| matches!(node, Node::Expr(it) if it.ty.is_floating()))
    };
    let leaves = |inner: &Stmt| {
        matches!(&inner.kind, StmtKind::If { condition, then, .. } if tests_reals(condition)
            && then.stmts.last().is_some_and(|it| matches!(it.kind, StmtKind::Jump(Jump::Break(_)) | StmtKind::Return(_))))
    };
    match &stmt.kind {
        StmtKind::While(general) => {
            general.condition.iter().any(tests_reals) || general.body.stmts.iter().any(leaves)
        }
        StmtKind::For(counted) => counted.body.stmts.iter().any(leaves),
        _ => false,
    }
}
