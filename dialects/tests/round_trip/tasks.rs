//! Random operations of the `task` dialect.

use super::Random;
use pcc_dialects::ir::*;

impl Random {
    pub fn task_graph(&mut self) -> TaskOp {
        let tasks = Block::of(self.some(|r| r.task_statement(Self::task)));
        let schedule = self.maybe(|r| TaskSchedule { ranks: 2, forced: r.flag(), ..TaskSchedule::default() });
        TaskOp::Graph(TaskGraph { tasks, schedule })
    }

    fn task(&mut self) -> TaskOp {
        let edge = |r: &mut Self| TaskEdge {
            from: 1,
            kind: r.pick(&[EdgeKind::Comm, EdgeKind::Barrier]),
            data: r.some(Self::string),
            bytes: r.number() as u64,
        };
        let facts = TaskFacts {
            kind: self.pick(&[TaskKind::Basic, TaskKind::Doall, TaskKind::Merged]),
            edges: self.some(edge),
            pinned: self.maybe(Self::reason),
            slot: self.maybe(|_| TaskSlot::default()),
            ..TaskFacts::default()
        };
        let value = |r: &mut Self| TaskOp::Value { place: r.place(), sets: r.flag() };
        let setup = Block::of(self.some(|r| r.task_statement(value)));
        TaskOp::Task(MacroTask {
            facts,
            work: self.expr(),
            private: self.some(Self::var),
            setup,
            body: self.block(),
        })
    }

    fn task_statement(&mut self, make: impl FnOnce(&mut Self) -> TaskOp) -> Stmt {
        Stmt::new(StmtKind::Task(make(self).into()), self.location())
    }
}
