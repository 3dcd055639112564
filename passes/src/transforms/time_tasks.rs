//! Gives each task its time: from an `acpt` line, or else from a profile, or else from its estimated work.
//!
//! A time stands for a number of operations, so the runtime can scale it to the sizes that it meets. The pass runs
//! again after `merge-tasks`, because merged statements may take more or less than their parts did.

use crate::analysis::control::constant;
use crate::tasks::annotations::Annotations;
use crate::tasks::has_graphs;
use crate::tasks::profile::Profile;
use crate::{Options, Pass, PassOption};
use pcc_cost::Machine;
use pcc_dialects::ir::*;
use rustc_hash::FxHashMap;

const PROFILE: PassOption =
    PassOption { name: "profile", summary: "the file that an instrumented program has written", values: &[] };

pub const PASS: Pass = Pass {
    name: "time-tasks",
    summary: "Gives each task an estimated, measured or annotated time.",
    options: &[PROFILE],
    run,
};

/// Sizes that are not known are guessed so that the deepest nest which they bound has this many iterations.
const GUESSED_ITERATIONS: f64 = 1e6;

struct Clock {
    machine: Machine,
    profile: Profile,
    annotations: Annotations,
}

/// For each size, the depth of the deepest nest that it is part of.
type Depths = FxHashMap<Expr, u32>;

fn run(program: &mut Program, options: &Options) -> Result<(), SourceError> {
    let path = options.path(&PROFILE);
    let profile = if path.is_empty() { Profile::default() } else { Profile::read(&path, program)? };
    if !has_graphs(program) {
        return Ok(());
    }
    let clock =
        Clock { machine: crate::machine::of(program)?, profile, annotations: Annotations::new(program) };
    for proc in program.procs.values_mut() {
        proc.body.walk_mut(&mut |stmt| {
            let Some(graph) = stmt.as_task_graph_mut() else { return };
            let mut depths = Depths::default();
            graph.members().for_each(|task| note_depths(&task.work, 0, &mut depths));
            graph.tasks.stmts.iter_mut().for_each(|task| clock.time(task, &depths));
        });
    }
    Ok(())
}

impl Clock {
    fn time(&self, stmt: &mut Stmt, depths: &Depths) {
        let at = stmt.location;
        let Some(task) = stmt.as_task_mut() else { return };
        let (measured, is_merged) = (self.profile.get(task, at), task.facts.kind == TaskKind::Merged);
        let (facts, annotation) = (&mut task.facts, self.annotations.get(at, is_merged));
        if !is_merged {
            facts.operations = value(&task.work, depths).abs().clamp(1.0, 1e15) as u64;
            facts.time = (self.machine.work(facts.operations) / 1000).clamp(1, 1 << 50) as u64;
            (facts.timing, facts.joins) = (Timing::Estimated, annotation.joins);
        }
        if let Some(time) = annotation.time {
            let operations = annotation.operations.unwrap_or(facts.operations);
            // pcc's own estimate, read back, must not hide a measurement.
            if i128::from(time) != (self.machine.work(operations) / 1000).max(1) {
                (facts.time, facts.operations, facts.timing) =
                    (time.min(1 << 50), operations, Timing::Annotated);
            }
        }
        if let Some(measured) =
            measured.filter(|_| is_merged && annotation.time.is_none() || facts.timing != Timing::Annotated)
        {
            (facts.time, facts.operations, facts.timing) =
                (measured.time.min(1 << 50), measured.operations, Timing::Measured);
        }
        facts.most_ranks = annotation.most_ranks.or(facts.most_ranks);
    }
}

/// An estimate of work as arithmetic on sizes.
enum Term<'a> {
    Number(f64),
    Size,
    Operation(BinaryOp, &'a Expr, &'a Expr),
    Same(&'a Expr),
}

fn term(expr: &Expr) -> Term<'_> {
    match (constant(expr), &expr.bare().kind) {
        (Some(number), _) => Term::Number(number as f64),
        (_, ExprKind::Inquiry(Inquiry::Lower(_), _)) => Term::Number(1.0),
        (_, ExprKind::Binary(op, left, right)) => Term::Operation(*op, left, right),
        (_, ExprKind::Convert { value, .. } | ExprKind::Unary(_, value)) => Term::Same(value),
        _ => Term::Size,
    }
}

fn degree(expr: &Expr) -> u32 {
    match term(expr) {
        Term::Number(_) => 0,
        Term::Size => 1,
        Term::Operation(BinaryOp::Mul, left, right) => degree(left) + degree(right),
        Term::Operation(_, left, right) => degree(left).max(degree(right)),
        Term::Same(inner) => degree(inner),
    }
}

fn note_depths(expr: &Expr, around: u32, depths: &mut Depths) {
    let depth = around.max(degree(expr));
    match term(expr) {
        Term::Number(_) => {}
        Term::Size => _ = depths.entry(expr.clone()).and_modify(|it| *it = depth.max(*it)).or_insert(depth),
        Term::Operation(_, left, right) => {
            [left, right].into_iter().for_each(|it| note_depths(it, depth, depths))
        }
        Term::Same(inner) => note_depths(inner, depth, depths),
    }
}

fn value(expr: &Expr, depths: &Depths) -> f64 {
    match term(expr) {
        Term::Number(number) => number,
        Term::Size => {
            GUESSED_ITERATIONS.powf(1.0 / f64::from(depths.get(expr).copied().unwrap_or(1))).round()
        }
        Term::Same(inner) => value(inner, depths),
        Term::Operation(op, left, right) => match (op, value(left, depths), value(right, depths)) {
            (BinaryOp::Add, left, right) => left + right,
            // Two guessed bounds would cancel.
            (BinaryOp::Sub, left, right) => (left - right).max(left / 2.0),
            (BinaryOp::Mul, left, right) => left * right,
            (BinaryOp::Div, left, right) => left / right.max(1.0),
            (BinaryOp::Min | BinaryOp::Rem, left, right) => left.min(right),
            (_, left, right) => left.max(right),
        },
    }
}
