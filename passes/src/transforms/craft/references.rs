//! Array elements as the source writes them, since directives and sections are made of the same text.

use crate::analysis::control::constant;
use crate::renaming::mentions;
use pcc_dialects::ir::*;

/// An element or section of an array that a directive can name.
pub struct Reference<'p> {
    pub array: &'p Place,
    pub subscripts: &'p [Subscript],
    pub writes: bool,
    /// How many loops of the nest are around it.
    pub depth: u32,
}

impl<'p> Reference<'p> {
    pub fn all_in(stmt: &'p Stmt) -> Vec<Self> {
        let mut found = vec![];
        Self::collect(stmt, 0, &mut found);
        found
    }

    fn collect(stmt: &'p Stmt, depth: u32, found: &mut Vec<Self>) {
        stmt.walk_nodes(&mut |node| {
            if let Node::Place(place @ Place { kind: PlaceKind::Index(array, subscripts), .. }) = node
                && array.whole_variable().is_some()
            {
                let writes = matches!(&stmt.kind, StmtKind::Assign(it) if std::ptr::eq(&it.target, place));
                found.push(Self { array, subscripts, writes, depth });
            }
        });
        let depth = depth + u32::from(stmt.loop_facts().is_some());
        stmt.blocks().into_iter().flat_map(|it| &it.stmts).for_each(|it| Self::collect(it, depth, found));
    }

    /// For each dimension, the loop that walks along it. A loop that walks along several is tied to the last.
    pub fn ties(&self, levels: &[&For]) -> Vec<Option<usize>> {
        let mut ties = vec![None; self.subscripts.len()];
        for (level, counted) in levels.iter().enumerate() {
            let walks = |it: &Subscript| matches!(it, Subscript::At(at) if slope(at, counted.index).is_some_and(|it| it != 0));
            if let Some(dim) = self.subscripts.iter().rposition(walks) {
                ties[dim].get_or_insert(level);
            }
        }
        ties
    }

    /// The constant that is added to a subscript.
    pub fn offset(&self, dim: usize) -> i64 {
        if let Subscript::At(at) = &self.subscripts[dim] { split_constant(at).1 } else { 0 }
    }
}

/// The factor of `index` in an expression that is linear in it.
pub fn slope(expr: &Expr, index: VarId) -> Option<i64> {
    let of = |part: &Expr| slope(part, index);
    match &expr.bare().kind {
        _ if !mentions(Node::Expr(expr), index) => Some(0),
        _ if !expr.ty.is_integer() => None,
        ExprKind::Load(place) => place.as_var().map(|_| 1),
        ExprKind::Convert { value, cast: None } | ExprKind::Unary(UnaryOp::Plus, value) => of(value),
        ExprKind::Unary(UnaryOp::Neg, value) => of(value)?.checked_neg(),
        ExprKind::Binary(BinaryOp::Add, left, right) => of(left)?.checked_add(of(right)?),
        ExprKind::Binary(BinaryOp::Sub, left, right) => of(left)?.checked_sub(of(right)?),
        ExprKind::Binary(BinaryOp::Mul, left, right) => match constant(left) {
            Some(factor) => of(right)?.checked_mul(factor),
            None => of(left)?.checked_mul(constant(right)?),
        },
        _ => None,
    }
}

/// An integer expression with its plain numbers added up: `n - 1 + 1` is `n`.
pub fn tidy(expr: &Expr) -> Expr {
    match split_constant(expr) {
        (None, sum) => Expr::int(sum),
        (Some(rest), 0) => rest,
        (Some(rest), sum @ 1..) => Expr::binary(BinaryOp::Add, rest, Expr::int(sum)),
        (Some(rest), sum) => Expr::binary(BinaryOp::Sub, rest, Expr::int(-sum)),
    }
}

fn split_constant(expr: &Expr) -> (Option<Expr>, i64) {
    match &expr.kind {
        ExprKind::Int(value) if i32::try_from(*value).is_ok() => (None, *value),
        ExprKind::Unary(UnaryOp::Neg, inner) if let (None, value) = split_constant(inner) => (None, -value),
        ExprKind::Paren(inner) => split_constant(inner),
        ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), left, right) if expr.ty.is_integer() => {
            let ((left, first), (right, second)) = (split_constant(left), split_constant(right));
            let sum = if *op == BinaryOp::Add { first + second } else { first - second };
            match (left, right) {
                (left, None) => (left, sum),
                (Some(left), Some(right)) => (Some(Expr::binary(*op, left, right)), sum),
                (None, right) if *op == BinaryOp::Add => (right, sum),
                (None, Some(right)) => (Some(Expr::binary(*op, Expr::int(sum), right)), 0),
            }
        }
        _ => (Some(expr.clone()), 0),
    }
}

/// The statements of a loop's body, less any CONTINUE.
pub fn code_of(counted: &For) -> Vec<&Stmt> {
    let is_filler =
        |stmt: &Stmt| matches!(&stmt.kind, StmtKind::Inert(text) if text.eq_ignore_ascii_case(b"continue"));
    counted.body.stmts.iter().filter(|it| !is_filler(it)).collect()
}

/// The test that a DO loop with a constant step has iterations, as in `n >= 1`, unless it is sure to.
pub fn entry_test(counted: &For) -> Option<Expr> {
    let (low, high) = match constant(&counted.step) > Some(0) {
        true => (&counted.first, &counted.limit),
        false => (&counted.limit, &counted.first),
    };
    let is_sure = constant(low).zip(constant(high)).is_some_and(|(low, high)| low <= high);
    (!is_sure).then(|| crate::make::test(BinaryOp::Ge, high.clone(), low.clone()))
}
