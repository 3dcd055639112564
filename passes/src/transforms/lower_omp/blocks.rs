//! Loops whose blocks the threads work out themselves: reversed ones, and pipelines.
//!
//! A pipeline cuts the inner loop into stages, each with a lock. Threads take the first lock in their own order,
//! and take each further one before they give up the last, so that none can overtake another. A lock also makes
//! all that its last holder wrote visible, and a thread that waits for one can sleep.
//!
//! ```text
//! !$omp do ordered schedule(static, 1)
//! do block = 0, threads - 1
//!   (ordered) take lock 0
//!   do stage = 0, stages - 1
//!     do i in the block; do j in the stage; ...
//!     take lock stage + 1; give up lock stage
//! ```

use super::{Lowering, count, plus, team_size};
use crate::analysis::control::constant;
use crate::analysis::symbolic::widened;
use crate::make;
use crate::threads::standard_call;
use BinaryOp::{Add, Div, Max, Min, Mul, Sub};
use pcc_dialects::ir::*;

/// A pipeline of `n` stages idles for about `threads / n` of its time.
const STAGES_A_THREAD: i64 = 8;
const MOST_STAGES: i64 = 512;

/// A loop's iterations, counted from 0.
struct Trips {
    first: Expr,
    step: i64,
    count: Expr,
}

fn op(op: BinaryOp, left: Expr, right: Expr) -> Expr {
    match (op, &left.kind, &right.kind) {
        (Mul | Div, _, ExprKind::Int(1)) | (Add | Sub, _, ExprKind::Int(0)) => left,
        (Add, ExprKind::Int(0), _) => right,
        (Min | Max, ..) => Expr::binary(op, widened(left), widened(right)),
        _ => Expr { ty: Type::I64, ..Expr::binary(op, left, right) },
    }
}

impl Trips {
    fn of(counted: &For) -> Option<Self> {
        let step = constant(&counted.step).filter(|step| *step != 0 && counted.first.ty.is_integer())?;
        let [first, limit] = [&counted.first, &counted.limit].map(|it| widened(it.clone()));
        let span = if step > 0 { op(Sub, limit, first.clone()) } else { op(Sub, first.clone(), limit) };
        let is_inclusive = matches!(counted.test, LoopTest::Counted | LoopTest::Le | LoopTest::Ge);
        let count = op(Div, plus(span, step.abs() - i64::from(!is_inclusive)), Expr::int(step.abs()));
        Some(Self { first, step, count: op(Max, count, Expr::int(0)) })
    }

    fn index_at(&self, trip: Expr) -> Expr {
        op(
            if self.step > 0 { Add } else { Sub },
            self.first.clone(),
            op(Mul, trip, Expr::int(self.step.abs())),
        )
    }
}

impl Lowering<'_> {
    /// A loop with one iteration for each thread, which runs that thread's block. Without `skew` the blocks are
    /// reversed.
    pub(super) fn by_hand(
        &mut self,
        mut stmt: Stmt,
        skew: Option<u32>,
        before: &mut Vec<Stmt>,
        clauses: &mut Vec<Clause>,
    ) -> Option<Stmt> {
        let at = stmt.location;
        let StmtKind::For(counted) = &mut stmt.kind else { return None };
        let mut trips = Trips::of(counted)?;
        let threads = self.held("threads", team_size(), before, at);
        trips.count = self.held("trips", trips.count, before, at);
        let block = self.edits.variable(self.proc, "block", &Type::I32);
        let edge = |beyond: i64| {
            let number = match skew {
                Some(_) => plus(block.clone().load(), beyond),
                None => plus(op(Sub, threads.clone(), block.clone().load()), beyond - 1),
            };
            op(Div, op(Mul, trips.count.clone(), number), threads.clone())
        };
        let mut body = self.narrow(counted, &trips, [edge(0), edge(1)], "block", at);
        match skew {
            Some(skew) => {
                body.extend(self.pipeline(stmt, &trips, skew.into(), &threads, before)?);
                clauses.push(Clause::Ordered);
            }
            None => body.push(stmt),
        }
        clauses.push(Clause::Schedule(Schedule::Cyclic));
        Some(count(&block, threads, body, at))
    }

    fn held(&mut self, name: &str, value: Expr, stmts: &mut Vec<Stmt>, at: Location) -> Expr {
        let holder = self.own(name, &value.ty);
        stmts.push(make::assign(holder.clone(), value, at));
        holder.load()
    }

    /// Makes a loop run from one trip up to another. Gives the statements that must precede it.
    fn narrow(
        &mut self,
        counted: &mut For,
        trips: &Trips,
        [start, end]: [Expr; 2],
        name: &str,
        at: Location,
    ) -> Vec<Stmt> {
        let (ty, mut stmts) = (self.program[counted.index].ty.clone(), vec![]);
        // C stops short of its limit, which for an unsigned index cannot be one before 0.
        let (test, end) = match (self.proc.language, trips.step > 0) {
            (Language::C, true) => (LoopTest::Lt, end),
            (Language::C, false) => (LoopTest::Gt, end),
            _ => (LoopTest::Counted, plus(end, -1)),
        };
        let [first, limit] = [("first", start), ("limit", end)].map(|(which, trip)| {
            let holder = self.own(&format!("{name}_{which}"), &ty);
            stmts.push(make::assign(holder.clone(), trips.index_at(trip), at));
            holder.load()
        });
        (counted.first, counted.test, counted.limit) = (first, test, limit);
        stmts
    }

    /// What one thread does with its block of a pipelined loop.
    fn pipeline(
        &mut self,
        mut stmt: Stmt,
        trips: &Trips,
        skew: i64,
        threads: &Expr,
        before: &mut Vec<Stmt>,
    ) -> Option<Vec<Stmt>> {
        let at = stmt.location;
        let StmtKind::For(outer) = &mut stmt.kind else { return None };
        let index = Place::var(&self.program[outer.index]).load();
        let position = outer.body.stmts.iter().position(|it| matches!(it.kind, StmtKind::For(_)))?;
        let StmtKind::For(inner) = &mut outer.body.stmts[position].kind else { return None };
        let inner_trips = Trips::of(inner)?;
        // The inner loop's bounds need not be valid if the outer one has no iterations.
        let columns = self.held("columns", widened(Expr::int(0)), before, at);
        let count_columns = make::assign(columns.as_load()?.clone(), inner_trips.count.clone(), at);
        before.push(make::branch(
            make::test(BinaryOp::Gt, trips.count.clone(), Expr::int(0)),
            vec![count_columns],
            vec![],
            at,
        ));
        let span = if skew == 0 {
            columns.clone()
        } else {
            op(Add, columns.clone(), op(Mul, trips.count.clone(), Expr::int(skew)))
        };
        // One thread has one stage, and so keeps the serial order even where a test of the arrays has failed.
        let wanted = plus(op(Mul, plus(threads.clone(), -1), Expr::int(2 * STAGES_A_THREAD)), 1);
        let most = op(Min, op(Max, span.clone(), Expr::int(1)), self.lock_count().load());
        let stages = self.held("stages", most, before, at);
        before.push(make::assign(stages.as_load()?.clone(), op(Min, stages.clone(), wanted), at));

        let stage = self.own("stage", &Type::I64);
        let edges = [0, 1]
            .map(|beyond| op(Div, op(Mul, span.clone(), plus(stage.clone().load(), beyond)), stages.clone()));
        let mut each_stage = vec![];
        if skew == 0 {
            each_stage = self.narrow(inner, &inner_trips, edges, "stage", at);
        } else {
            let passed = if trips.step > 0 {
                op(Sub, widened(index), trips.first.clone())
            } else {
                op(Sub, trips.first.clone(), widened(index))
            };
            let (lag, mut each_row) =
                (op(Mul, op(Div, passed, Expr::int(trips.step.abs())), Expr::int(skew)), vec![]);
            let mut names = ["start", "end"].into_iter();
            let edges = edges.map(|edge| {
                let name = names.next().unwrap_or_default();
                let edge = self.held(&format!("stage_{name}"), edge, &mut each_stage, at);
                let leaning = self.held(
                    &format!("row_{name}"),
                    op(Max, op(Sub, edge, lag.clone()), Expr::int(0)),
                    &mut each_row,
                    at,
                );
                op(Min, leaning, columns.clone())
            });
            each_row.extend(self.narrow(inner, &inner_trips, edges, "stage", at));
            outer.body.stmts.splice(position..position, each_row);
        }
        self.needs_locks = true;
        let [next, this] = [1, 0].map(|beyond| plus(stage.clone().load(), beyond));
        each_stage.extend([stmt, self.on_lock("set", next, at), self.on_lock("unset", this, at)]);
        let enter = make::omp(Construct::Ordered, vec![], vec![self.on_lock("set", Expr::int(0), at)], at);
        Some(vec![enter, count(&stage, stages.clone(), each_stage, at), self.on_lock("unset", stages, at)])
    }

    /// The most stages that there are locks for. One more lock follows the last stage.
    fn lock_count(&mut self) -> Place {
        self.edits.variable(self.proc, "most_stages", &Type::I64)
    }

    fn on_lock(&mut self, verb: &str, number: Expr, at: Location) -> Stmt {
        let dims = [Dim { lower: Some(0), extent: Some(MOST_STAGES as u64 + 1) }].into();
        let locks = self.edits.variable(
            self.proc,
            "locks",
            &Type::Array { element: Type::lock().into(), dims, contiguous: true },
        );
        let lock = make::address(make::element(locks, [number]), self.proc.language);
        Stmt::new(StmtKind::Eval(standard_call(&format!("omp_{verb}_lock"), [lock], Type::Void)), at)
    }

    /// A team, between the statements that make and destroy its pipelines' locks.
    pub(super) fn with_locks(&mut self, team: Stmt, at: Location) -> Vec<Stmt> {
        let (stages, lock) = (self.lock_count(), self.edits.variable(self.proc, "lock", &Type::I64));
        let threads = standard_call("omp_get_max_threads", [], Type::I32);
        let wanted = make::assign(stages.clone(), op(Mul, threads, Expr::int(STAGES_A_THREAD)), at);
        let capped = make::assign(stages.clone(), op(Min, stages.clone().load(), Expr::int(MOST_STAGES)), at);
        let [make_all, destroy_all] = ["init", "destroy"].map(|verb| {
            super::over(
                &lock,
                [Expr::int(0), stages.clone().load()],
                vec![self.on_lock(verb, lock.clone().load(), at)],
                at,
            )
        });
        vec![wanted, capped, make_all, team, destroy_all]
    }
}
