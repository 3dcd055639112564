//! Marks the innermost loops that a compiler would vectorize if only it knew what pcc does.
//!
//! A compiler must keep the order of a sum of reals, and cannot tell that C's pointers are apart. Only straight
//! code that walks memory element by element is marked, since `simd` also overrules the compiler's cost model.
//!
//! ```text
//! for (j = 0; j < n; j++)    =>    #pragma omp simd reduction(+:s)
//!   s += a[j] * b[j];              for (j = 0; j < n; j++) s += a[j] * b[j];
//! ```

use super::FP_MODEL;
use crate::analysis::effects::{Access, FrameKind};
use crate::analysis::symbolic::Poly;
use crate::analysis::{Analysis, Role};
use crate::distribution::estimates::most_trips;
use crate::edits::Edits;
use crate::threads::usage::{Usage, is_associate_name};
use crate::threads::{as_counted, list};
use crate::{Options, Pass, make};
use pcc_dialects::ir::*;

pub const PASS: Pass = Pass {
    name: "vectorize-loops",
    summary: "Puts `simd` on the inner loops of shared work that a compiler could not vectorize by itself.",
    options: &[FP_MODEL],
    run,
};

/// Fewer iterations do not pay for filling and adding up the lanes.
const LEAST_TRIPS: i64 = 16;

fn run(program: &mut Program, options: &Options) -> Result<(), SourceError> {
    let mut candidates = vec![];
    for proc in program.procs.values() {
        proc.body.walk(&mut |stmt| {
            let Some(op) = stmt.as_omp().filter(|op| op.construct == Construct::Share) else { return };
            // The loop that is the body of these is part of the construct.
            let depth = 1 + usize::from(
                op.clauses.iter().any(|it| matches!(it, Clause::Collapse(_) | Clause::Pipeline { .. })),
            );
            let mut loops = vec![];
            op.body.walk(&mut |inner| loops.extend(as_counted(inner).map(|counted| (proc, inner, counted))));
            candidates.extend(
                loops
                    .into_iter()
                    .skip(depth)
                    .filter(|it| is_straight(it.2) && !program[it.2.index].flags.generated),
            );
        });
    }
    if candidates.is_empty() {
        return Ok(());
    }
    let (an, mut edits) = (Analysis::new(program)?, Edits::default());
    for (proc, stmt, counted) in candidates {
        if let Some(clauses) = clauses(&an, proc, stmt, counted, options.get(&FP_MODEL) == "strict") {
            let at = stmt.location;
            edits.replace(stmt, move |stmt| vec![make::omp(Construct::Simd, clauses, vec![stmt], at)]);
        }
    }
    drop(an);
    edits.apply(program);
    Ok(())
}

/// Whether a loop of the source is parallel whatever happens, and has nothing but arithmetic in its body.
fn is_straight(counted: &For) -> bool {
    let facts = &counted.facts;
    let mut is_straight =
        !(facts.implied || facts.settled || facts.vectorizes || facts.restructured.is_some())
            && counted.test != LoopTest::Ne
            && facts
                .verdict
                .as_ref()
                .is_some_and(|it| it.class == LoopClass::Parallel && it.conditions.is_empty());
    counted.body.walk(&mut |stmt| {
        is_straight &= matches!(stmt.kind, StmtKind::Assign(_) | StmtKind::Declare(_) | StmtKind::Inert(_));
        // The vector versions of mathematical functions round differently.
        stmt.walk_nodes(&mut |node| {
            is_straight &= match node {
                Node::Expr(Expr { kind: ExprKind::Intrinsic(call), .. }) => {
                    ["abs", "dble", "sqrt"].contains(&call.name.as_str())
                }
                Node::Expr(Expr { kind: ExprKind::Binary(BinaryOp::Pow, _, power), .. }) => {
                    power.ty.is_integer()
                }
                Node::Expr(Expr { kind: ExprKind::Binary(BinaryOp::Rem, ..), .. }) => false,
                Node::Expr(expr) => !matches!(expr.kind, ExprKind::Call(_) | ExprKind::Opaque(_)),
                Node::Place(_) => true,
            };
        });
    });
    is_straight
}

fn clauses<'p>(
    an: &Analysis<'p>,
    proc: &'p Proc,
    stmt: &'p Stmt,
    counted: &For,
    strict: bool,
) -> Option<Vec<Clause>> {
    let judgement = an.judge(proc, stmt);
    let body = judgement.body.filter(|_| {
        judgement.verdict.class == LoopClass::Parallel && judgement.verdict.conditions.is_empty()
    })?;
    let FrameKind::Loop { index, first, last, step: Some(1) } = &*body.iterations.frame else { return None };
    let is_short = (last - first).as_constant().is_some_and(|it| it < LEAST_TRIPS)
        || most_trips(&body).is_some_and(|it| it < LEAST_TRIPS as f64);
    let is_index_used = !counted.declares && an.is_live_after(proc, stmt, &an.points_to.var(counted.index));
    let touches = an.touches(stmt);
    (!is_short
        && !is_index_used
        && [&counted.first, &counted.limit].iter().all(|it| an.is_steady(it, &touches)))
    .then_some(())?;
    let is_consecutive = |access: &Access| {
        let parts = access.address.subscripts().map(|it| (it, it.at.split(*index))).collect::<Vec<_>>();
        let step = parts.iter().map(|(it, (factor, _))| &it.stride * factor).sum::<Poly>().as_constant();
        parts.into_iter().all(|(_, (_, rest))| an.symbols.is_invariant(&rest))
            && !access.address.follows()
            && access.bytes.is_some_and(|bytes| step == Some(0) || step == Some(bytes as i64))
    };
    let (mut clauses, mut sums, named) = (vec![], vec![], Usage::of(an.program, [stmt]).named);
    let mut writes_through_pointer = false;
    for group in &body.groups {
        let var = group.cell().and_then(Place::as_var).filter(|var| named.contains(var));
        let var = var.filter(|var| {
            let declared = &an.program[*var];
            !(declared.flags.per_thread || declared.flags.optional || is_associate_name(an.program, *var))
        });
        match &group.role {
            Role::ReadOnly | Role::Independent { proved: true }
                if group.accesses.iter().all(is_consecutive) =>
            {
                writes_through_pointer |=
                    group.writes().any(|it| it.address.place().is_some_and(|it| it.as_var().is_none()));
            }
            Role::Private { .. } if !an.outlives(proc, stmt, group) => {
                list(&mut clauses, Sharing::Private, [var?])
            }
            // Single precision would show the new order in the digits that programs print.
            Role::Reduction(Combiner::Sum) if !strict && group.accesses[0].ty == Type::F64 => sums.push(var?),
            _ => return None,
        }
    }
    let helps = !sums.is_empty() || (writes_through_pointer && proc.language == Language::C);
    clauses.extend((!sums.is_empty()).then_some(Clause::Reduction(Combiner::Sum, sums)));
    helps.then_some(clauses)
}
