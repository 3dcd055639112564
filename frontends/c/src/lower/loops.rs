//! Loops. A `for` that starts, tests and steps one variable is counted; whether its limit and step stay
//! the same is for the analyses to find out.

use super::Lowering;
use super::expr::unconverted;
use crate::clang::{Cursor, Kind, Shape};
use crate::for_parts::present_parts;
use crate::syntax::Node;
use pcc_dialects::ir::*;
use rustc_hash::FxHashMap;

/// The parts that each `for` of a function has, if any loop omits some and keeps others.
pub fn for_parts<'u>(function: Cursor<'u>, body: &Node<'u>) -> FxHashMap<Cursor<'u>, [bool; 3]> {
    let mut loops = Vec::new();
    body.walk(&mut |node| loops.extend((node.kind == Kind::For).then_some(node)));
    if loops.iter().all(|it| matches!(it.children.len(), 1 | 4)) {
        return FxHashMap::default();
    }
    let parts = present_parts(&function.printed(true));
    let counts = parts.iter().map(|present| present.iter().filter(|&&it| it).count());
    if !counts.eq(loops.iter().map(|it| it.children.len() - 1)) {
        return FxHashMap::default();
    }
    loops.iter().map(|it| it.cursor).zip(parts).collect()
}

impl<'u> Lowering<'_, 'u> {
    pub(super) fn repetition(&mut self, node: &Node<'u>, anchored: bool) -> StmtKind {
        let tests_after = node.kind == Kind::Do;
        let split = if tests_after { node.children.split_first() } else { node.children.split_last() };
        let (body, header) = split.expect("a loop has a body");
        let [start, condition, step] = match (node.kind, header) {
            (Kind::For, _) => self.for_header(node, header),
            _ => [None, header.first(), None],
        };
        let general = While {
            start: Block::of(start.map(|it| self.statement(it, false)).into_iter().collect()),
            condition: condition.map(|it| self.value(it)),
            tests_after,
            step: step.map(|it| self.value(it)),
            body: self.block(body, anchored),
            facts: LoopFacts::default(),
            name: None,
        };
        // gcc accepts no enumeration as the index of an OpenMP loop, so such a loop is left to get a counter.
        let is_enumerated =
            step.is_some_and(|it| matches!(it.cursor.ty().canonical().shape(), Shape::Enum(_)));
        match self.counted_header(&general).filter(|_| !is_enumerated) {
            Some(counted) => StmtKind::For(Box::new(For { body: general.body, ..counted })),
            None => StmtKind::While(Box::new(general)),
        }
    }

    fn for_header<'n>(&mut self, node: &Node<'u>, header: &'n [Node<'u>]) -> [Option<&'n Node<'u>>; 3] {
        let known = self.function.for_parts.get(&node.cursor).copied();
        if known.is_none() && matches!(header.len(), 1 | 2) {
            self.ask_for_text("a `for` whose parts cannot be told apart");
        }
        let mut parts = header.iter();
        known.unwrap_or([true; 3]).map(|present| present.then(|| parts.next()).flatten())
    }

    /// The loop as a counted one, with an empty body.
    fn counted_header(&self, general: &While) -> Option<For> {
        let (index, declares, first) = match &general.start.stmts.first()?.kind {
            StmtKind::Assign(Assign { target, op: None, value }) => (target.as_var()?, false, value),
            StmtKind::Declare(all) if all.len() == 1 => (all[0].var, true, all[0].value.as_ref()?),
            _ => return None,
        };
        let var = &self.program[index];
        if !var.ty.is_integer() && !var.ty.is_pointer() {
            return None;
        }
        let (test, limit) = comparison(general.condition.as_ref()?, var)?;
        Some(For {
            index,
            declares,
            first: first.clone(),
            test,
            limit: limit.clone(),
            step: step(general.step.as_ref()?, index)?,
            body: Block::default(),
            facts: LoopFacts::default(),
            name: None,
        })
    }
}

fn loads(value: &Expr, index: VarId) -> bool {
    unconverted(value).as_load().and_then(Place::as_var) == Some(index)
}

/// How a condition compares the index, and with what.
fn comparison<'e>(condition: &'e Expr, index: &Var) -> Option<(LoopTest, &'e Expr)> {
    let ExprKind::Binary(op, left, right) = &condition.bare().kind else { return None };
    let (test, mirrored) = match op {
        BinaryOp::Lt => (LoopTest::Lt, LoopTest::Gt),
        BinaryOp::Le => (LoopTest::Le, LoopTest::Ge),
        BinaryOp::Gt => (LoopTest::Gt, LoopTest::Lt),
        BinaryOp::Ge => (LoopTest::Ge, LoopTest::Le),
        BinaryOp::Ne => (LoopTest::Ne, LoopTest::Ne),
        _ => return None,
    };
    let is_index = |side: &Expr, limit: &Expr| loads(side, index.id) || is_redundant_cast(side, index, limit);
    if is_index(left, right) {
        Some((test, right))
    } else {
        is_index(right, left).then_some((mirrored, left))
    }
}

/// Whether `side` casts the index as the comparison with `limit` would anyway: `(size_t)i < length`.
fn is_redundant_cast(side: &Expr, index: &Var, limit: &Expr) -> bool {
    let rank = |ty: &Type| match *ty {
        Type::Int { bytes, signed } => Some((bytes, !signed)),
        _ => None,
    };
    matches!(&side.bare().kind, ExprKind::Convert { value, .. } if loads(value, index.id))
        && unconverted(limit).ty == side.ty
        && rank(&index.ty).is_some_and(|own| Some(own) <= rank(&side.ty))
}

/// What the third part of a `for` adds to the index.
fn step(third: &Expr, index: VarId) -> Option<Expr> {
    let ExprKind::Assign { assign, .. } = &third.bare().kind else { return None };
    let (op, amount) = match (assign.op, &unconverted(&assign.value).kind) {
        _ if assign.target.as_var() != Some(index) => return None,
        (Some(op), _) => (op, &assign.value),
        (None, ExprKind::Binary(op, left, right)) if loads(left, index) => (*op, &**right),
        (None, ExprKind::Binary(BinaryOp::Add, left, right)) if loads(right, index) => {
            (BinaryOp::Add, &**left)
        }
        _ => return None,
    };
    match op {
        _ if !amount.ty.is_integer() => None,
        BinaryOp::Add => Some(amount.clone()),
        BinaryOp::Sub => Some(negated(unconverted(amount))),
        _ => None,
    }
}

fn negated(amount: &Expr) -> Expr {
    let signed = match (&amount.kind, &amount.ty) {
        (ExprKind::Int(value), _) => return Expr::int(value.wrapping_neg()),
        (_, Type::Int { bytes: 4.., signed: true }) => amount.clone(),
        // The negative of an unsigned number is a large positive one.
        _ => Expr::new(
            ExprKind::Convert { value: Box::new(amount.clone()), cast: Some("long".into()) },
            Type::I64,
        ),
    };
    let ty = signed.ty.clone();
    Expr::new(ExprKind::Unary(UnaryOp::Neg, Box::new(signed)), ty)
}
