//! Counts in 64 bits the loops whose ends may lie further apart than their index can hold. GCC subtracts the two in the
//! type of the index, and would run no iteration.
//!
//! ```text
//! for (int i = lo; i < hi; i++)    =>    for (long wide_i = lo; wide_i < hi; wide_i++) { int i = wide_i; ...
//! ```

use super::headers::{SMALL, each_header, tighten};
use super::{Around, Lowering};
use crate::analysis::control::constant;
use crate::make::{self, widened};
use crate::threads::list;
use crate::trips::may_be_extreme;
use pcc_dialects::ir::*;

impl Lowering<'_> {
    pub(super) fn widen_spans(&mut self, stmt: &mut Stmt, clauses: &mut Vec<Clause>, around: &mut Around) {
        let (at, outermost, mut settings) = (stmt.location, std::slice::from_mut(stmt), vec![]);
        let mut depth = 0;
        each_header(outermost, &clauses.clone(), &mut |counted| {
            depth += 1;
            if may_wrap(counted) {
                settings.push(self.widen(counted, clauses, around, at));
            }
        });
        // Nothing may stand between collapsed loops.
        each_header(outermost, clauses, &mut |counted| {
            depth -= 1;
            if depth == 0 {
                counted.body.stmts.splice(..0, settings.drain(..));
            }
        });
    }

    /// Gives a loop a wide counter, and makes the statement that sets its index from that.
    fn widen(
        &mut self,
        counted: &mut For,
        clauses: &mut Vec<Clause>,
        around: &mut Around,
        at: Location,
    ) -> Stmt {
        let index = &self.program[counted.index];
        let name = format!("wide_{}", index.name.trim_start_matches("pcc_"));
        let counter = self.edits.variable(self.proc, &name, &Type::I64);
        if take_last_value(clauses, index.id) {
            let mut last = counted.clone();
            tighten(&mut last);
            let after = Expr::binary(BinaryOp::Add, last.limit, widened(last.step));
            let set = make::assign(Place::var(index), after, at);
            around.after.push(make::omp(Construct::Master, vec![], vec![set], at));
        }
        counted.index = counter.as_var().expect("it is a variable");
        if std::mem::take(&mut counted.declares) {
            return Stmt::new(
                StmtKind::Declare(vec![Declarator { var: index.id, value: Some(counter.load()) }]),
                at,
            );
        }
        list(clauses, Sharing::Private, [index.id]);
        make::assign(Place::var(index), counter.load(), at)
    }
}

/// Takes a variable out of `lastprivate`, and says whether it was there.
fn take_last_value(clauses: &mut Vec<Clause>, var: VarId) -> bool {
    let mut was_listed = false;
    clauses.retain_mut(|clause| {
        let Clause::Data(Sharing::Lastprivate, vars) = clause else { return true };
        was_listed |= vars.extract_if(.., |it| *it == var).count() > 0;
        !vars.is_empty()
    });
    was_listed
}

/// Whether the same subtraction may wrap round for a loop without trips, such as one from the least to the greatest of
/// no values. GCC would then run some.
pub fn may_find_trips(For { first, test, limit, step, .. }: &For) -> bool {
    let is_downward = matches!(test, LoopTest::Gt | LoopTest::Ge) || matches!(constant(step), Some(..0));
    let is_inclusive = !matches!(test, LoopTest::Lt | LoopTest::Gt | LoopTest::Ne);
    let [low, high] = if is_downward { [limit, first] } else { [first, limit] };
    let greatest_safe = i64::from(is_inclusive) - i64::from(is_downward);
    may_be_extreme(high) && constant(low).is_none_or(|it| it > greatest_safe)
}

fn may_wrap(counted: &For) -> bool {
    let (Type::Int { bytes: bytes @ ..=4, signed: true }, Type::Int { signed: true, .. }) =
        (&counted.first.ty, &counted.limit.ty)
    else {
        return false;
    };
    let [first, limit] = [&counted.first, &counted.limit].map(constant);
    let has_no_negative_end = match (counted.test, constant(&counted.step)) {
        (LoopTest::Lt | LoopTest::Le, _) | (LoopTest::Counted, Some(0..)) => first >= Some(0),
        (LoopTest::Counted, None) => first.is_some_and(|it| (0..=SMALL).contains(&it)),
        _ => limit >= Some(0),
    };
    let is_short =
        first.zip(limit).is_some_and(|(first, limit)| first.abs_diff(limit) < 1 << (8 * bytes - 2));
    !(has_no_negative_end || is_short || *bytes == 4 && walks_an_array(&counted.body, counted.index))
}

/// Whether a block surely uses an index as a subscript. Its span is then no more than the length of an array.
fn walks_an_array(block: &Block, index: VarId) -> bool {
    let is_walked = |node: Node| match node {
        Node::Place(Place { kind: PlaceKind::Index(_, all), .. }) => {
            all.iter().any(|it| matches!(it, Subscript::At(it) if grows_with(it, index)))
        }
        Node::Place(Place { kind: PlaceKind::Deref(_, Some(at)), .. }) => grows_with(at, index),
        _ => false,
    };
    for stmt in &block.stmts {
        let is_lazy =
            stmt.any_node(&mut |it| matches!(it, Node::Expr(Expr { kind: ExprKind::Select(_), .. })));
        let is_target =
            matches!(&stmt.kind, StmtKind::Assign(it) if Node::Place(&it.target).any(&mut { is_walked }));
        if is_target || !is_lazy && stmt.any_node(&mut { is_walked }) {
            return true;
        }
        match &stmt.kind {
            StmtKind::If { .. } | StmtKind::Switch(_)
                if stmt.any(&mut |it| matches!(it.kind, StmtKind::Jump(_))) =>
            {
                break;
            }
            StmtKind::If { then, otherwise, .. }
                if [then, otherwise].iter().all(|it| walks_an_array(it, index)) =>
            {
                return true;
            }
            StmtKind::If { .. } | StmtKind::Switch(_) => {}
            _ if stmt.blocks().into_iter().any(|inner| walks_an_array(inner, index)) => return true,
            _ => {}
        }
    }
    false
}

fn grows_with(subscript: &Expr, index: VarId) -> bool {
    match &subscript.bare().kind {
        ExprKind::Load(place) => place.as_var() == Some(index),
        ExprKind::Convert { value, .. } => subscript.ty >= value.ty && grows_with(value, index),
        ExprKind::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul, left, right) => {
            grows_with(left, index) || grows_with(right, index)
        }
        _ => false,
    }
}
