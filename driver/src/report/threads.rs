//! How threads share a loop, in the words of OpenMP's clauses.

use itertools::Itertools;
use pcc_dialects::ir::{Clause, Construct, OmpOp, Program, VarId};

/// The clauses of a construct that applies to a loop; none for any other.
pub fn clauses(op: &OmpOp, program: &Program) -> Vec<String> {
    let construct = match op.construct {
        Construct::Share | Construct::For | Construct::ParallelFor => "shared among threads",
        Construct::Simd => "simd",
        _ => return Vec::new(),
    };
    let name = |var: &VarId| program.vars.get(var).map_or(var.0, |var| var.name);
    let clause = |clause: &Clause| {
        Some(match clause {
            Clause::Data(sharing, vars) => format!("{sharing}({})", vars.iter().map(name).join(", ")),
            Clause::Reduction(op, vars) => format!("reduction({op}: {})", vars.iter().map(name).join(", ")),
            Clause::Combine { op, place, .. } => format!("reduction({op}: {})", name(&place.as_var()?)),
            Clause::Buffer(buffer) => format!("a copy of {} for each thread", name(&buffer.var)),
            Clause::Schedule(schedule) => format!("schedule({schedule})"),
            Clause::Collapse(levels) => format!("collapse({levels})"),
            Clause::Pipeline { skew } => format!("pipelined with skew {skew}"),
            Clause::If(_) => "if a run-time test passes".into(),
            Clause::Worth(_) => "if it has enough work".into(),
            _ => return None,
        })
    };
    [construct.into()].into_iter().chain(op.clauses.iter().filter_map(clause)).collect()
}
