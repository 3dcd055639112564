//! What keeps a loop without trips, and the code around it, from running.

use crate::analysis::control::{constant, has_side_effects};
use crate::edits::Edits;
use crate::make;
use crate::threads::as_counted;
use pcc_dialects::ir::*;

/// The test that a loop has any trip, unless it is sure to.
pub fn has_trips(For { first, test, limit, step, .. }: &For) -> Option<Expr> {
    let ends = constant(first).zip(constant(limit)).zip(constant(step));
    let is_sure =
        ends.is_some_and(|((first, limit), step)| if step > 0 { first < limit } else { first > limit });
    let compare = |op| make::test(op, first.clone(), limit.clone());
    let heading =
        |sign, op| make::test(BinaryOp::And, make::test(sign, step.clone(), Expr::int(0)), compare(op));
    (!is_sure).then(|| match (test, constant(step)) {
        (LoopTest::Lt, _) => compare(BinaryOp::Lt),
        (LoopTest::Gt, _) => compare(BinaryOp::Gt),
        (LoopTest::Ne, _) => compare(BinaryOp::Ne),
        (LoopTest::Le, _) | (LoopTest::Counted, Some(0..)) => compare(BinaryOp::Le),
        (LoopTest::Ge, _) | (LoopTest::Counted, Some(_)) => compare(BinaryOp::Ge),
        (LoopTest::Counted, None) => {
            make::test(BinaryOp::Or, heading(BinaryOp::Gt, BinaryOp::Le), heading(BinaryOp::Lt, BinaryOp::Ge))
        }
    })
}

/// Whether a signed bound may be the least or the greatest value of its type, as the extreme of no values is. One that
/// is computed by arithmetic is taken for a size.
pub fn may_be_extreme(bound: &Expr) -> bool {
    use BinaryOp::{Add, Div, Mul, Sub};
    match &bound.bare().kind {
        _ if constant(bound).is_some() || !matches!(bound.ty, Type::Int { signed: true, .. }) => false,
        ExprKind::Inquiry(..) | ExprKind::Binary(Add | Sub | Mul | Div, ..) => false,
        ExprKind::Convert { value, .. } => value.ty >= bound.ty && may_be_extreme(value),
        _ => true,
    }
}

/// A limit that allows the same trips as a loop's own, and from which the step back to the last index cannot overflow.
pub fn safe_limit(For { first, test, limit, .. }: &For) -> Expr {
    let (nearer, far_behind) = match test {
        LoopTest::Lt => (BinaryOp::Max, -i64::MAX),
        LoopTest::Gt => (BinaryOp::Min, i64::MAX - 1),
        _ => return limit.clone(),
    };
    let nearest = make::widened(Expr::int(constant(first).unwrap_or(far_behind)));
    match limit.ty == Type::I64 && may_be_extreme(limit) {
        true => Expr::binary(nearer, limit.clone(), nearest),
        false => limit.clone(),
    }
}

/// Runs statements only if a loop's result exists. While inner loops have no trips, or in Fortran the loop itself, it
/// may be behind a null pointer, unallocated or absent.
pub struct IfThere(Vec<Expr>);

impl IfThere {
    /// `looping` holds the loop.
    pub fn new(program: &Program, proc: &Proc, looping: &[Stmt], result: &Place) -> Self {
        let mut each_trip = looping.iter().filter_map(as_counted).flat_map(|it| &it.body.stmts);
        let names_it = |stmt: &Stmt| stmt.any_node(&mut |it| matches!(it, Node::Place(it) if it == result));
        if proc.language == Language::C && each_trip.any(names_it) {
            return Self(vec![]);
        }
        let way = std::iter::successors(Some(result), |place| match &place.kind {
            PlaceKind::Index(whole, _) | PlaceKind::Member(whole, _) => Some(whole),
            PlaceKind::Deref(pointer, _) => pointer.as_load(),
            _ => None,
        });
        let may_be_missing = |place: &&Place| {
            place.ty.is_pointer() || place.as_var().is_some_and(|it| program[it].flags.optional)
        };
        Self(way.filter(may_be_missing).map(|it| make::inquiry(Inquiry::Exists, it)).collect())
    }

    pub fn is_certain(&self) -> bool {
        self.0.is_empty()
    }

    pub fn around(&self, stmt: Stmt) -> Stmt {
        let at = stmt.location;
        self.0.iter().fold(stmt, |inner, test| make::branch(test.clone(), vec![inner], vec![], at))
    }
}

/// Keeps ranks from combining a result behind a C pointer, which may be null if the loop has no trips.
#[derive(Default)]
pub struct ResultGuard {
    /// What must run before the partition.
    pub setup: Vec<Stmt>,
    has_trips: Option<(Expr, Location)>,
}

impl ResultGuard {
    pub fn new(partition: &Partition, proc: &Proc, edits: &mut Edits, at: Location) -> Self {
        let is_pointed_at =
            |node: Node| matches!(node, Node::Place(Place { kind: PlaceKind::Deref(..), .. }));
        let is_needed = partition.results.any(&mut |stmt| stmt.any_node(&mut { is_pointed_at }));
        let counted = partition.body.stmts.first().and_then(as_counted);
        let test = counted.filter(|_| is_needed && proc.language == Language::C).and_then(has_trips);
        let Some(test) = test.filter(|it| !has_side_effects(Node::Expr(it))) else { return Self::default() };
        let held = edits.variable(proc, "has_trips", &Type::I32);
        Self { setup: vec![make::assign(held.clone(), test, at)], has_trips: Some((held.load(), at)) }
    }

    pub fn around(&self, stmts: Vec<Stmt>) -> Vec<Stmt> {
        match self.has_trips.clone().filter(|_| !stmts.is_empty()) {
            Some((condition, at)) => vec![make::branch(condition, stmts, vec![], at)],
            None => stmts,
        }
    }
}
