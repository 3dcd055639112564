//! Scalars that threads combine in their own order, so that every run gives the same bits.

use super::{Around, Lowering, is_set, rewrite, thread_number};
use crate::analysis::effects::{extreme_with_companions, zero_ties};
use crate::make;
use crate::trips::IfThere;
use itertools::Itertools;
use pcc_dialects::ir::*;

impl Lowering<'_> {
    /// Gives the loop a variable of each thread's own in place of each result.
    pub(super) fn combine(
        &mut self,
        results: Vec<(Combiner, Place)>,
        stmt: &mut Stmt,
        is_reversed: bool,
        around: &mut Around,
    ) {
        let at = stmt.location;
        let mut leaders: Table<Place, Place> = Table::default();
        stmt.walk(&mut |inner| {
            let is_reduced = |best: &Place| {
                results.iter().any(|it| it.1 == *best && matches!(it.0, Combiner::Min | Combiner::Max))
            };
            if let Some(extreme) = extreme_with_companions(inner).filter(|it| is_reduced(it.best)) {
                leaders.extend(extreme.companions.iter().map(|it| (it.target.clone(), extreme.best.clone())));
            }
        });
        let inclusive = zero_ties(stmt).into_iter().filter(|it| it.is_inclusive).map(|it| it.best.clone());
        let inclusive = inclusive.collect_vec();
        let names =
            results.iter().map(|it| it.1.variable().map_or("value", |var| self.program[var].name.as_str()));
        let mut seen = vec![];
        let names = names.map(|name| {
            seen.push(name);
            let earlier = seen.iter().filter(|it| **it == name).count() - 1;
            format!("my_{}{}", name.trim_start_matches("pcc_"), "_".repeat(earlier))
        });
        let names = names.collect_vec();
        let parts =
            results.iter().zip(&names).map(|((_, place), name)| self.own(name, &place.ty)).collect_vec();

        for (((op, total), part), name) in results.iter().zip(&parts).zip(&names) {
            let start = identity(*op, &total.ty).unwrap_or_else(|| {
                around.reads_results = true;
                total.clone().load()
            });
            let if_there = IfThere::new(self.program, self.proc, std::slice::from_ref(stmt), total);
            let (is_read, set) = (start.as_load().is_some(), make::assign(part.clone(), start, at));
            around.before.push(if is_read { if_there.around(set) } else { set });
            replace(stmt, total, part);
            let take = make::assign(total.clone(), part.clone().load(), at);
            let condition = match op {
                Combiner::With if leaders.contains_key(total) => continue,
                Combiner::Last => self.ran_last(stmt, is_reversed, around),
                Combiner::With => self.track_writes(stmt, part, &format!("{name}_set"), None, around),
                Combiner::ForgetfulMin | Combiner::ForgetfulMax => {
                    around.before.push(make::assign(part.clone(), not_a_number(&part.ty), at));
                    let is_nan = make::test(BinaryOp::Ne, part.clone().load(), part.clone().load());
                    let is_written = self.track_writes(stmt, part, &format!("{name}_set"), None, around);
                    let restarts =
                        self.track_writes(stmt, part, &format!("{name}_nan"), Some(is_nan), around);
                    let order = beating(*op, inclusive.contains(total));
                    let stays = make::test(order, total.clone().load(), part.clone().load());
                    let gives_way = Expr::new(ExprKind::Unary(UnaryOp::Not, Box::new(stays)), Type::LOGICAL);
                    make::test(BinaryOp::And, is_written, make::test(BinaryOp::Or, restarts, gives_way))
                }
                // The last of equal values wins, so a part must not start as a zero that its thread never met.
                Combiner::Min | Combiner::Max if inclusive.contains(total) => {
                    let is_zero = make::test(BinaryOp::Eq, part.clone().load(), Expr::int(0));
                    let beaten =
                        make::assign(part.clone(), Expr::int(if *op == Combiner::Min { 1 } else { -1 }), at);
                    around.before.push(make::branch(is_zero, vec![beaten], vec![], at));
                    make::test(beating(*op, true), part.clone().load(), total.clone().load())
                }
                _ => {
                    let follows = |(result, _): &(&(Combiner, Place), &Place)| {
                        leaders.get(&result.1) == Some(total) && result.0 == Combiner::With
                    };
                    let companions = results.iter().zip(&parts).filter(follows);
                    let companions = companions
                        .map(|((_, total), part)| make::assign(total.clone(), part.clone().load(), at));
                    around.in_turn.push(if_there.around(fold(
                        *op,
                        total,
                        part.clone().load(),
                        companions.collect(),
                        at,
                    )));
                    continue;
                }
            };
            around.in_turn.push(if_there.around(make::branch(condition, vec![take], vec![], at)));
        }
    }

    /// Combines a variable that is per thread already. The first thread's is the variable itself.
    pub(super) fn tally(&mut self, op: Combiner, part: Place, around: &mut Around, at: Location) {
        let name = format!("all_{}", part.variable().map(|var| self.program[var].name).unwrap_or_default());
        let total = self.edits.variable(self.proc, &name, &part.ty);
        let is_other = make::test(BinaryOp::Ne, thread_number(), Expr::int(0));
        let clear = identity(op, &part.ty).map(|start| make::assign(part.clone(), start, at));
        around.before.push(make::branch(is_other.clone(), clear.into_iter().collect(), vec![], at));
        let start = make::assign(total.clone(), part.clone().load(), at);
        let add = fold(op, &total, part.clone().load(), vec![], at);
        around.in_turn.push(make::branch(is_other, vec![add], vec![start], at));
        let take = make::omp(Construct::Master, vec![], vec![make::assign(part, total.load(), at)], at);
        around.after.extend([crate::threads::barrier(at), take]);
    }

    /// Makes each statement that sets a variable raise a flag, if `condition` holds afterwards. Gives the flag's test.
    fn track_writes(
        &mut self,
        stmt: &mut Stmt,
        var: &Place,
        name: &str,
        condition: Option<Expr>,
        around: &mut Around,
    ) -> Expr {
        fn visit(block: &mut Block, var: &Place, note: &Stmt) {
            for mut stmt in std::mem::take(&mut block.stmts) {
                stmt.blocks_mut().into_iter().for_each(|inner| visit(inner, var, note));
                let note = Stmt { location: stmt.location, ..note.clone() };
                match &stmt.kind {
                    StmtKind::Assign(assign) if assign.target == *var => block.stmts.extend([stmt, note]),
                    StmtKind::For(counted) if Some(counted.index) == var.as_var() => {
                        block.stmts.extend([note, stmt])
                    }
                    _ => block.stmts.push(stmt),
                }
            }
        }
        let at = stmt.location;
        let flag = self.flag(name, around, at);
        let raise = make::assign(flag.clone(), Expr::int(1), at);
        let note = condition
            .into_iter()
            .fold(raise, |raise, condition| make::branch(condition, vec![raise], vec![], at));
        stmt.blocks_mut().into_iter().for_each(|body| visit(body, var, &note));
        is_set(flag)
    }
}

pub fn replace(stmt: &mut Stmt, old: &Place, new: &Place) {
    rewrite(stmt, &|node| match node {
        NodeMut::Place(place) if **place == *old => {
            **place = new.clone();
            true
        }
        _ => false,
    });
    let Some((old, new)) = old.as_var().zip(new.as_var()) else { return };
    for body in stmt.blocks_mut() {
        body.walk_mut(&mut |inner| match &mut inner.kind {
            StmtKind::For(counted) if counted.index == old => counted.index = new,
            StmtKind::Omp(op) => {
                for clause in &mut op.clauses {
                    if let Clause::Data(_, vars) | Clause::Reduction(_, vars) = clause {
                        vars.iter_mut().filter(|var| **var == old).for_each(|var| *var = new);
                    }
                }
            }
            _ => {}
        });
    }
}

/// What a thread's part starts as; `None` where the value before the loop may count more than once.
pub fn identity(op: Combiner, ty: &Type) -> Option<Expr> {
    let ty_of_number = if ty.is_floating() { Type::I32 } else { ty.clone() };
    match op {
        // Adding +0 would turn a -0 into +0.
        Combiner::Sum if ty.is_floating() => Some(Expr::new(ExprKind::Literal("-0.0".into()), ty.clone())),
        Combiner::Sum | Combiner::BitXor | Combiner::Neqv => Some(Expr::new(ExprKind::Int(0), ty_of_number)),
        Combiner::Product | Combiner::Eqv => Some(Expr::new(ExprKind::Int(1), ty_of_number)),
        _ => None,
    }
}

/// The comparison by which one value is a better extreme than another, or with `is_inclusive` as good a one.
fn beating(op: Combiner, is_inclusive: bool) -> BinaryOp {
    match (matches!(op, Combiner::Min | Combiner::ForgetfulMin), is_inclusive) {
        (true, false) => BinaryOp::Lt,
        (true, true) => BinaryOp::Le,
        (false, false) => BinaryOp::Gt,
        (false, true) => BinaryOp::Ge,
    }
}

/// Only C has the conditional expression that forgets its start at a NaN.
fn not_a_number(ty: &Type) -> Expr {
    let text = Expr::new(
        ExprKind::Str("".into()),
        Type::pointer(PointerKind::Address, Type::Int { bytes: 1, signed: true }),
    );
    crate::threads::standard_call("__builtin_nan", [Operand::Value(text)], ty.clone())
}

/// Folds one thread's part into a total. `companions` run when it is a new extreme.
pub fn fold(op: Combiner, total: &Place, part: Expr, companions: Vec<Stmt>, at: Location) -> Stmt {
    let is_plain = companions.is_empty();
    let (old, take) =
        (total.clone().load(), [vec![make::assign(total.clone(), part.clone(), at)], companions].concat());
    let is = |op, left: &Expr, right: i64| make::test(op, left.clone(), Expr::int(right));
    let when = |condition| make::branch(condition, take, vec![], at);
    let operator = match op {
        Combiner::Min | Combiner::Max => {
            let beats = make::test(beating(op, false), part, old.clone());
            // `fmax` drops a NaN that it starts with; a comparison keeps it, and then the part is one too.
            let is_nan =
                (total.ty.is_floating() && is_plain).then(|| make::test(BinaryOp::Ne, old.clone(), old));
            return when(
                is_nan.into_iter().fold(beats, |beats, is_nan| make::test(BinaryOp::Or, beats, is_nan)),
            );
        }
        // A C integer becomes 0 or 1 only if an update runs.
        Combiner::And if total.ty.is_integer() => {
            let stays_true = make::test(BinaryOp::And, is(BinaryOp::Eq, &part, 1), is(BinaryOp::Ne, &old, 0));
            return when(make::test(BinaryOp::Or, is(BinaryOp::Eq, &part, 0), stays_true));
        }
        Combiner::Or if total.ty.is_integer() => return when(is(BinaryOp::Eq, &part, 1)),
        Combiner::Sum => BinaryOp::Add,
        Combiner::Product => BinaryOp::Mul,
        Combiner::And => BinaryOp::And,
        Combiner::Or => BinaryOp::Or,
        Combiner::Eqv => BinaryOp::Eqv,
        Combiner::Neqv => BinaryOp::Neqv,
        Combiner::BitAnd => BinaryOp::BitAnd,
        Combiner::BitOr => BinaryOp::BitOr,
        Combiner::BitXor => BinaryOp::BitXor,
        _ => return make::assign(total.clone(), part, at),
    };
    make::assign(total.clone(), Expr::binary(operator, old, part), at)
}
