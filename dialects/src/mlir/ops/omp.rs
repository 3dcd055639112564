//! The `omp` dialect.

use super::*;

ops! {
    OmpOp, "a statement" {
        _ construct => (Self { construct, clauses, body }) { clauses: region, body: block }
    }
    Construct, "a statement" {
        op "omp.parallel" => (Self::Parallel) {}
        op "omp.share" => (Self::Share) {}
        op "omp.for" => (Self::For) {}
        op "omp.parallel_for" => (Self::ParallelFor) {}
        op "omp.simd" => (Self::Simd) {}
        op "omp.single" => (Self::Single) {}
        op "omp.master" => (Self::Master) {}
        op "omp.ordered" => (Self::Ordered) {}
        op "omp.task" => (Self::Task) {}
        op "omp.taskwait" => (Self::Taskwait) {}
        op "omp.barrier" => (Self::Barrier) {}
    }
    Clause, "a clause" {
        op "omp.default_none" => (Self::DefaultNone) {}
        op "omp.data" => (Self::Data(sharing, vars)) { sharing: attr, vars: attr }
        op "omp.reduction" => (Self::Reduction(op, vars)) { op: attr, vars: attr }
        op "omp.if" => (Self::If(value)) { value: operand }
        op "omp.schedule" => (Self::Schedule(schedule)) { schedule: attr }
        op "omp.collapse" => (Self::Collapse(loops)) { loops: attr }
        op "omp.nowait" => (Self::Nowait) {}
        op "omp.has_ordered" => (Self::Ordered) {}
        op "omp.num_threads" => (Self::NumThreads(value)) { value: operand }
        op "omp.priority" => (Self::Priority(value)) { value: operand }
        op "omp.depend" => (Self::Depend(flow, place)) { flow: attr, place: operand }
        op "omp.worth" => (Self::Worth(value)) { value: operand }
        op "omp.combine" => (Self::Combine { op, place, step }) { op: attr, place: operand, step: operand }
        op "omp.buffer" => (Self::Buffer(Buffer { var, elements, copies_in, result: combiner })) {
            var: attr, copies_in: opt, combiner: opt, elements: operand,
        }
        op "omp.pipeline" => (Self::Pipeline { skew }) { skew: attr }
    }
}
