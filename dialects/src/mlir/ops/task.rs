//! The `task` dialect.

use super::*;

ops! {
    TaskOp, "a statement" {
        op "task.graph" => (Self::Graph(TaskGraph { tasks, schedule })) { schedule: opt, tasks: block }
        op "task.macro" => (Self::Task(MacroTask { facts, work, private: scratch, setup, body })) {
            facts: attr, scratch: opt, work: region, setup: block, body: block,
        }
        op "task.value" => (Self::Value { place, sets }) { sets: opt, place: region }
    }
    Reason, "a 'task.refusal'" {
        op "task.refusal" => (reason) { reason: attr }
    }
}
