//! Loops whose blocks the threads work out themselves: reversed ones, and pipelines.
//!
//! A pipeline cuts the inner loop into stages, each with a lock. Threads queue up on the locks before the first
//! stage, and take each further one before they give up the last, so that none can overtake another. A lock also
//! makes all that its last holder wrote visible, and a thread that waits for one can sleep.
//!
//! ```text
//! take this thread's place in the queue; barrier; move up to the first stage's lock
//! do stage = 0, stages - 1
//!   do i in this thread's block; do j in the stage; ...
//!   take the next stage's lock; give up this one's
//! ```

use super::{Lowering, count, over, thread_number};
use crate::analysis::control::constant;
use crate::make::widened;
use crate::make::{self, shifted};
use crate::threads::{barrier, standard_call, team_size};
use BinaryOp::{Add, Div, Max, Min, Mul, Sub};
use pcc_dialects::ir::*;

/// A pipeline has this many stages for each thread that must wait for its start, and so idles for 6% of its time.
const STAGES_A_THREAD: i64 = 16;
/// Its locks are on the stack.
const MOST_THREADS: i64 = 256;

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
        let count = op(Div, shifted(span, step.abs() - i64::from(!is_inclusive)), Expr::int(step.abs()));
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
        // The blocks are those of `schedule(static)`. The first thread keeps the low indices of a pipeline that
        // runs downwards, since the loops before it most likely left those in its cache.
        let is_reversed = skew.is_none() || trips.step < 0;
        let edge = |beyond: i64| {
            let (number, count) = (shifted(block.clone().load(), beyond), &trips.count);
            let extra = op(Min, number.clone(), op(BinaryOp::Rem, count.clone(), widened(threads.clone())));
            let edge = op(Add, op(Mul, op(Div, count.clone(), threads.clone()), number), extra);
            if is_reversed { op(Sub, count.clone(), edge) } else { edge }
        };
        let edges = if is_reversed { [edge(1), edge(0)] } else { [edge(0), edge(1)] };
        let mut body = self.narrow(counted, &trips, edges, "block", at);
        match skew {
            Some(skew) => {
                body.extend(self.pipeline(stmt, &trips, skew.into(), &threads, before)?);
                before.extend(self.queue_up(&threads, is_reversed, at));
            }
            None => body.push(stmt),
        }
        clauses.push(Clause::Schedule(Schedule::Cyclic));
        Some(count(&block, threads, body, at))
    }

    pub(super) fn held(&mut self, name: &str, value: Expr, stmts: &mut Vec<Stmt>, at: Location) -> Expr {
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
            _ => (LoopTest::Counted, shifted(end, -1)),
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
        let wanted = shifted(op(Mul, shifted(threads.clone(), -1), Expr::int(STAGES_A_THREAD)), 1);
        let stages = self.held("stages", widened(wanted), before, at);
        let at_most = op(Min, stages.clone(), op(Max, span.clone(), Expr::int(1)));
        before.push(make::assign(stages.as_load()?.clone(), at_most, at));

        let stage = self.own("stage", &Type::I64);
        let edges = [0, 1].map(|beyond| {
            op(Div, op(Mul, span.clone(), shifted(stage.clone().load(), beyond)), stages.clone())
        });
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
        let last_lock = shifted(op(Add, threads.clone(), stages.clone()), -1);
        each_stage.push(stmt);
        each_stage.extend(self.move_on(op(Add, threads.clone(), stage.clone().load()), at));
        Some(vec![count(&stage, stages, each_stage, at), self.on_lock("unset", last_lock, at)])
    }

    /// Leaves each thread, in the order of their blocks, with the lock of the first stage.
    fn queue_up(&mut self, threads: &Expr, is_reversed: bool, at: Location) -> [Stmt; 3] {
        self.needs_locks = true;
        let last = shifted(threads.clone(), -1);
        let place = if is_reversed { thread_number() } else { op(Sub, last.clone(), thread_number()) };
        let next = self.own("place", &Type::I32);
        let move_up =
            over(&next, [shifted(place.clone(), 1), last], self.move_on(next.clone().load(), at).into(), at);
        [self.on_lock("set", place, at), barrier(at), move_up]
    }

    /// Takes a lock, and gives up the one before it.
    fn move_on(&mut self, next: Expr, at: Location) -> [Stmt; 2] {
        [self.on_lock("set", next.clone(), at), self.on_lock("unset", shifted(next, -1), at)]
    }

    fn on_lock(&mut self, verb: &str, number: Expr, at: Location) -> Stmt {
        let dims =
            [Dim { lower: Some(0), extent: Some(((STAGES_A_THREAD + 1) * MOST_THREADS) as u64) }].into();
        let locks = self.edits.variable(
            self.proc,
            "locks",
            &Type::Array { element: Type::lock().into(), dims, contiguous: true },
        );
        let lock = make::address(make::element(locks, [number]), self.proc.language);
        Stmt::new(StmtKind::Eval(standard_call(&format!("omp_{verb}_lock"), [lock], Type::Void)), at)
    }

    /// A team, between the statements that make and destroy its pipelines' locks.
    pub(super) fn with_locks(&mut self, mut team: Stmt, at: Location) -> Vec<Stmt> {
        let [threads, lock] =
            ["most_threads", "lock"].map(|name| self.edits.variable(self.proc, name, &Type::I32));
        if let StmtKind::Omp(op) = &mut team.kind {
            op.clauses.push(Clause::NumThreads(threads.clone().load()));
        }
        let ask = make::assign(threads.clone(), standard_call("omp_get_max_threads", [], Type::I32), at);
        let cap = make::assign(
            threads.clone(),
            Expr::binary(Min, threads.clone().load(), Expr::int(MOST_THREADS)),
            at,
        );
        let locks = op(Mul, threads.load(), Expr::int(STAGES_A_THREAD + 1));
        let [make_all, destroy_all] = ["init", "destroy"]
            .map(|verb| count(&lock, locks.clone(), vec![self.on_lock(verb, lock.clone().load(), at)], at));
        vec![ask, cap, make_all, team, destroy_all]
    }
}
