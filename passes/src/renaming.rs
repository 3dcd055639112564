//! Finds variables in code, and puts other variables or values in their place.

use itertools::Itertools;
use pcc_dialects::ir::*;

/// Whether a node names a variable, in opaque code or not.
pub fn mentions(node: Node, var: VarId) -> bool {
    node.any(&mut |node| match node {
        Node::Place(place) => place.as_var() == Some(var),
        Node::Expr(Expr { kind: ExprKind::Opaque(it), .. }) => {
            it.reads.iter().chain(&it.writes).contains(&var)
        }
        Node::Expr(_) => false,
    })
}

/// The variables that a statement names, with those of the statements inside it.
pub fn named_in(stmt: &Stmt) -> Vec<VarId> {
    let mut named = declared_in(stmt);
    stmt.walk(&mut |inner| {
        inner.walk_nodes(&mut |node| {
            if let Node::Place(place) = node {
                named.extend(place.as_var());
            }
        })
    });
    named
}

pub fn declared_in(stmt: &Stmt) -> Vec<VarId> {
    let mut declared = vec![];
    stmt.walk(&mut |inner| {
        if let StmtKind::Declare(all) = &inner.kind {
            declared.extend(all.iter().map(|it| it.var));
        }
    });
    declared
}

pub fn has_word(text: &[u8], word: Name) -> bool {
    text.split(|it| !it.is_ascii_alphanumeric() && *it != b'_').any(|it| it == word.as_bytes())
}

/// Puts a value, or another variable, in the place of a variable.
pub fn replace(mut node: NodeMut, var: VarId, value: &Expr) {
    match &mut node {
        NodeMut::Expr(expr) if matches!(&expr.kind, ExprKind::Load(it) if it.as_var() == Some(var)) => {
            return **expr = value.clone();
        }
        NodeMut::Expr(expr) => {
            if let ExprKind::Named { value: meaning, .. } = &expr.kind
                && mentions(Node::Expr(meaning), var)
            {
                expr.kind = ExprKind::Paren(meaning.clone());
            }
        }
        NodeMut::Place(place) => {
            if let Some(other) = value.as_load().filter(|_| place.as_var() == Some(var)) {
                return **place = other.clone();
            }
        }
    }
    node.parts(&mut |part| replace(part, var, value));
}

/// An expression where `index` has this value.
pub fn at(expr: &Expr, index: VarId, value: &Expr) -> Expr {
    let mut expr = expr.clone();
    replace(NodeMut::Expr(&mut expr), index, value);
    expr
}

/// Puts one variable in the place of another throughout a block, the indices of its loops included.
pub fn rename(block: &mut Block, old: VarId, new: &Place) {
    let value = new.clone().load();
    block.walk_mut(&mut |stmt| {
        if let StmtKind::For(counted) = &mut stmt.kind
            && counted.index == old
        {
            counted.index = new.as_var().unwrap_or(old);
        }
        stmt.parts_mut(&mut |part| replace(part, old, &value));
    });
}
