//! Lowers a task graph: the description of all its tasks, then a loop that runs this rank's in their turn.
//!
//! ```text
//! if (pcc_tasks("plant.c:12", size, 1)) {
//!     pcc_task(work, 0, 0); pcc_sets(1);
//!     pcc_task(work, 0, 0); pcc_follows(1); pcc_uses(1); <arrays>
//!     pcc_schedule();
//! }
//! while (pcc_next_task()) {
//!     if (pcc_runs(1)) { a = f(n); pcc_store(1, a); }
//!     if (pcc_runs(2)) { pcc_load(1, a); g(a, v); }
//!     if (pcc_runs(0)) { pcc_load(1, a); }
//! }
//! ```

use super::{Lowering, call, function, int, value};
use crate::make;
use crate::tasks::precedence::predecessors;
use crate::tasks::{longest, pace};
use indexmap::IndexSet;
use itertools::Itertools;
use pcc_dialects::ir::*;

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
        let runs = |number: usize, stmts, at| {
            make::branch(function("runs", [int(number as i64)], Type::LOGICAL), stmts, vec![], at)
        };
        let copy = |verb, value: usize, place: &Place, at| {
            call(verb, [int(value as i64 + 1), Operand::Reference(place.clone())], at)
        };
        let (mut describing, mut running, mut values) = (vec![], vec![], IndexSet::new());
        let edges = predecessors(graph.members().map(|task| &task.facts));
        for (position, ((stmt, task), earlier)) in
            graph.tasks.stmts.iter().zip(graph.members()).zip(edges).enumerate()
        {
            let (facts, here) = (&task.facts, stmt.location);
            describing.push(call(
                "task",
                [value(task.work.clone()), int(pace(facts).unwrap_or(0)), int(facts.divisible)],
                at,
            ));
            describing.extend(earlier.iter().map(|(from, _)| call("follows", [int(*from as i64 + 1)], at)));
            describing.extend(facts.most_ranks.map(|ranks| call("most_ranks", [int(ranks)], at)));
            describing.extend(facts.prints.then(|| call("prints", [], at)));
            let (mut loads, mut stores) = (vec![], vec![]);
            for part in &task.setup.stmts {
                let StmtKind::Task(op) = &part.kind else {
                    describing
                        .extend(self.block(Block::of(vec![Stmt { location: at, ..part.clone() }]))?.stmts);
                    continue;
                };
                let TaskOp::Value { place, sets } = &**op else { continue };
                // Until some task sets a value, every rank has it in the variable.
                loads.extend(values.get_index_of(place).map(|number| copy("load", number, place, here)));
                let number = if *sets {
                    Some(values.insert_full(place.clone()).0)
                } else {
                    values.get_index_of(place)
                };
                describing.extend(
                    number.map(|it| call(if *sets { "sets" } else { "uses" }, [int(it as i64 + 1)], at)),
                );
                stores.extend(number.filter(|_| *sets).map(|number| copy("store", number, place, here)));
            }
            running.push(runs(
                position + 1,
                [loads, self.block(task.body.clone())?.stmts, stores].concat(),
                here,
            ));
        }
        describing.push(call("schedule", [], at));
        let end = graph.tasks.stmts.last().map_or(at, |last| last.location);
        let last_values =
            values.iter().enumerate().map(|(number, place)| copy("load", number, place, end)).collect_vec();
        running.extend((!last_values.is_empty()).then(|| runs(0, last_values, end)));

        let is_forced = graph.schedule.as_ref().is_some_and(|schedule| schedule.forced);
        let size = longest(&graph).filter(|_| !is_forced).map_or(Expr::int(-1), |task| task.work.clone());
        let begin = function("tasks", [self.site(at), value(size), int(values.len() as i64)], Type::LOGICAL);
        let turns = While {
            start: Block::default(),
            condition: Some(function("next_task", [], Type::LOGICAL)),
            tests_after: false,
            step: None,
            body: Block::of(running),
            facts: LoopFacts { implied: true, ..LoopFacts::default() },
            name: None,
        };
        Ok(vec![make::branch(begin, describing, vec![], at), Stmt::new(StmtKind::While(Box::new(turns)), at)])
    }
}
