//! Lowers a task graph: the description of all its tasks, then a loop that runs this rank's in their turn.
//!
//! ```text
//! turn = 0;
//! if (size > 166666) if (pcc_tasks("plant.c:12", size, 1)) {
//!     pcc_task(work, 0, 0); pcc_sets(1);
//!     pcc_task(work, 0, 0); pcc_follows(1); pcc_uses(1); <arrays>
//!     turn = pcc_schedule();
//! }
//! while (turn >= 0) {
//!     if (turn == 0 || turn == 1) { a = f(n); if (turn > 0) pcc_store(1, a); }
//!     if (turn == 0 || turn == 2) { if (turn > 0) pcc_load(1, a); g(a, v); }
//!     if (turn == 0) break;
//!     turn = pcc_next_task();
//! }
//! if (turn < 0) { pcc_load(1, a); pcc_end_tasks(); }
//! ```
//!
//! In turn 0 all ranks run every task as written. A small graph gets there without a single call.

use super::{Lowering, call, function, int, value};
use crate::make;
use crate::tasks::precedence::predecessors;
use crate::tasks::{is_forced, is_large_enough, longest, pace};
use indexmap::IndexSet;
use itertools::Itertools;
use pcc_dialects::ir::*;

/// The scalars that the tasks so far have set. Until then every rank has a value in its variable.
type Values = IndexSet<Place>;

impl Lowering<'_> {
    pub(super) fn task_graph(&mut self, op: TaskOp, at: Location) -> Result<Vec<Stmt>, SourceError> {
        let graph = match op {
            TaskOp::Graph(graph) if graph.members().count() == graph.tasks.stmts.len() => graph,
            _ => {
                return Err(
                    self.fault(at, "a `task.graph` must hold `task.macro`s alone, and they statements")
                );
            }
        };
        // Graphs may nest within one procedure.
        let number = graph.members().next().map_or(0, |task| task.facts.number);
        let turn = self.edits.variable(self.proc, &format!("turn{number}"), &Type::I64);
        let is = |op, number: usize| make::test(op, turn.clone().load(), Expr::int(number as i64));
        let take = |name, at| make::assign(turn.clone(), function(name, [], Type::I64), at);
        let when = |condition, stmts: Vec<Stmt>, at| {
            Vec::from_iter((!stmts.is_empty()).then(|| make::branch(condition, stmts, vec![], at)))
        };

        let (mut describing, mut running, mut values) = (vec![], vec![], Values::new());
        let edges = predecessors(graph.members().map(|task| &task.facts));
        for (number, ((stmt, task), earlier)) in
            (1..).zip(graph.tasks.stmts.iter().zip(graph.members()).zip(edges))
        {
            let (facts, here) = (&task.facts, stmt.location);
            let figures = [value(task.work.clone()), int(pace(facts).unwrap_or(0)), int(facts.divisible)];
            describing.push(call("task", figures, at));
            describing.extend(earlier.iter().map(|(from, _)| call("follows", [int(*from as i64 + 1)], at)));
            describing.extend(facts.most_ranks.map(|ranks| call("most_ranks", [int(ranks)], at)));
            describing.extend(facts.prints.then(|| call("prints", [], at)));
            let [setup, loads, stores] = self.setup(&task.setup, &mut values, at, here)?;
            describing.extend(setup);
            let [loads, stores] = [loads, stores].map(|copies| when(is(BinaryOp::Gt, 0), copies, here));
            let is_due = make::test(BinaryOp::Or, is(BinaryOp::Eq, 0), is(BinaryOp::Eq, number));
            running.extend(when(
                is_due,
                [loads, self.block(task.body.clone())?.stmts, stores].concat(),
                here,
            ));
        }
        describing.push(take("schedule", at));
        let end = graph.tasks.stmts.last().map_or(at, |last| last.location);
        running.extend(when(
            is(BinaryOp::Eq, 0),
            vec![Stmt::new(StmtKind::Jump(Jump::Break(None)), end)],
            end,
        ));
        running.push(take("next_task", end));
        let last_values = values.iter().enumerate().map(|(number, place)| copy("load", number, place, end));
        let ending = last_values.chain([call("end_tasks", [], end)]).collect_vec();

        let size =
            longest(&graph).filter(|_| !is_forced(&graph)).map_or(Expr::int(-1), |task| task.work.clone());
        let begin = function("tasks", [self.site(at), value(size), int(values.len() as i64)], Type::LOGICAL);
        // Fortran may evaluate both sides of `.and.`, so each test has an IF of its own.
        let beginning = [begin]
            .into_iter()
            .chain(is_large_enough(&graph))
            .fold(describing, |inner, it| when(it, inner, at));
        let turns = While {
            start: Block::default(),
            condition: Some(is(BinaryOp::Ge, 0)),
            tests_after: false,
            step: None,
            body: Block::of(running),
            facts: LoopFacts { implied: true, ..LoopFacts::default() },
            name: None,
        };
        let [start, turns] =
            [make::assign(turn.clone(), Expr::int(0), at), Stmt::new(StmtKind::While(turns.into()), at)];
        Ok([vec![start], beginning, vec![turns], when(is(BinaryOp::Lt, 0), ending, end)].concat())
    }

    /// The calls that describe a task's data at its graph, and those that copy its values before and after it.
    fn setup(
        &mut self,
        setup: &Block,
        values: &mut Values,
        at: Location,
        here: Location,
    ) -> Result<[Vec<Stmt>; 3], SourceError> {
        let [mut describing, mut loads, mut stores] = [vec![], vec![], vec![]];
        for part in &setup.stmts {
            let StmtKind::Task(op) = &part.kind else {
                describing.extend(self.block(Block::of(vec![Stmt { location: at, ..part.clone() }]))?.stmts);
                continue;
            };
            let TaskOp::Value { place, sets } = &**op else { continue };
            let earlier = values.get_index_of(place);
            loads.extend(earlier.map(|number| copy("load", number, place, here)));
            let own = sets.then(|| values.insert_full(place.clone()).0);
            stores.extend(own.map(|number| copy("store", number, place, here)));
            let verb = if *sets { "sets" } else { "uses" };
            describing.extend(own.or(earlier).map(|number| call(verb, [int(number as i64 + 1)], at)));
        }
        Ok([describing, loads, stores])
    }
}

fn copy(verb: &str, number: usize, place: &Place, at: Location) -> Stmt {
    call(verb, [int(number as i64 + 1), Operand::Reference(place.clone())], at)
}
