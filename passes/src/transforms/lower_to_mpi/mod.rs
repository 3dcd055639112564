//! Turns what `resolve-communication` has resolved into calls of the support routines, which call MPI directly.
//!
//! The printer puts the routines that are used at the top of the source. Whatever is not resolved is left for
//! `lower-to-runtime`. A partition becomes:
//!
//! ```text
//! call spmd_divide(blocks=1, first=2, last=n)
//! ! Halo of u: 1 plane from the left
//! call spmd_halo(u, spmd_layout(...), spmd_along(8*m, -1, -1))
//! i_first = spmd_first()
//! i_last = spmd_last()
//! do i = i_first, i_last ...
//! ```

mod allocations;
mod joins;
mod loops;
mod transfers;
mod world;

use crate::distribution::as_mpi;
use crate::edits::Edits;
use crate::make::{self, int, support_call as function, value};
use crate::threads::overlap::measure_strides;
use crate::{Options, Pass};
use itertools::Itertools;
use pcc_dialects::ir::*;

pub const PASS: Pass = Pass {
    name: "lower-to-mpi",
    summary: "Replaces resolved partitions, needs and transfers by plain MPI code.",
    options: &[],
    run,
};

struct Lowering<'a> {
    program: &'a Program,
    proc: &'a Proc,
    edits: &'a mut Edits,
    /// Whether the program does without the runtime.
    is_self_contained: bool,
    /// Whether nothing else zero-fills what ranks allocate here.
    clears_memory: bool,
    /// The transfers so far that ask whether their family has changed.
    guarded: &'a mut i64,
}

fn run(program: &mut Program, _: &Options) -> Result<(), SourceError> {
    let start = program.main().into_iter().flat_map(|main| &main.body.stmts).filter_map(as_mpi).collect_vec();
    let resolution = start.iter().find_map(|it| {
        if let MpiOp::Direct(DirectOp::Resolution { obstacles }) = it { Some(obstacles) } else { None }
    });
    let Some(is_self_contained) = resolution.map(Vec::is_empty) else { return Ok(()) };
    let is_alone = start.iter().any(|it| matches!(it, MpiOp::Init { alone: Some(_) }));
    let (mut edits, mut guarded, mut bodies) = (Edits::default(), 0, vec![]);
    for proc in program.procs.values() {
        let has_ranks = is_self_contained && !is_alone && world::can_call_support(program, proc);
        let mut lowering = Lowering {
            program,
            proc,
            edits: &mut edits,
            is_self_contained,
            clears_memory: has_ranks,
            guarded: &mut guarded,
        };
        let mut body = lowering.block(proc.body.clone())?;
        if has_ranks {
            world::leave_to_root(program, proc, &mut body);
        }
        // The runtime has functions for these in Fortran, and C has `sizeof`.
        body.walk_mut(&mut |stmt| {
            let is_transfer = world::calls_support(stmt) && !matches!(stmt.kind, StmtKind::If { .. });
            if proc.language.is_fortran() && (is_self_contained || is_transfer) {
                // Only the arrays of transfers are known to have no gaps.
                if !is_transfer {
                    stmt.parts_mut(&mut |part| measure_strides(part, proc.language));
                }
                stmt.parts_mut(&mut |part| transfers::spell_sizes(program, part));
            }
        });
        bodies.push(body);
    }
    program.procs.values_mut().zip(bodies).for_each(|(proc, body)| proc.body = body);
    edits.apply(program);
    world::start(program, is_self_contained && !is_alone);
    Ok(())
}

fn call(name: &str, args: impl IntoIterator<Item = Operand>, at: Location) -> Stmt {
    Stmt::new(StmtKind::Eval(function(name, args, Type::Void)), at)
}

/// A call whose arguments have keywords. Those that have their default value are left out where the language allows.
fn with_keywords<const N: usize>(
    name: &str,
    args: [(&str, Expr, Option<i64>); N],
    ty: Type,
    language: Language,
) -> Expr {
    let is_given = |(_, given, default): &(&str, Expr, Option<i64>)| {
        !language.is_fortran() || default.map(ExprKind::Int).as_ref() != Some(&given.kind)
    };
    let (keywords, values): (Vec<_>, Vec<_>) =
        args.into_iter().filter(is_given).map(|(keyword, given, _)| (keyword, value(given))).unzip();
    let mut expr = function(name, values, ty);
    if let ExprKind::Call(call) = &mut expr.kind {
        call.args.iter_mut().zip(keywords).for_each(|(arg, keyword)| arg.keyword = Some(keyword.into()));
    }
    expr
}

fn comment(text: String, at: Location) -> Stmt {
    Stmt::new(StmtKind::Comment(text.into()), at)
}

/// The operation that marks a partition's setup as resolved.
fn resolved(setup: &Block) -> Option<&DirectOp> {
    match as_mpi(setup.stmts.first()?)? {
        MpiOp::Direct(op @ DirectOp::Resolved { .. }) => Some(op),
        _ => None,
    }
}

/// The parts of a need that no mark precedes.
fn unresolved(mut parts: Vec<Stmt>) -> Vec<Stmt> {
    let mut is_marked = false;
    parts.retain(|part| {
        let is_mark = matches!(as_mpi(part), Some(MpiOp::Direct(DirectOp::Resolved { .. })));
        !std::mem::replace(&mut is_marked, is_mark) && as_mpi(part).is_none()
    });
    parts
}

impl Lowering<'_> {
    fn block(&mut self, mut block: Block) -> Result<Block, SourceError> {
        let (mut lowered, mut is_measured) = (vec![], false);
        for mut stmt in std::mem::take(&mut block.stmts) {
            let at = stmt.location;
            if let Some(partitions) = self.choose_join(&mut stmt) {
                lowered.extend(self.block(partitions)?.stmts);
                continue;
            }
            let mut after =
                if std::mem::take(&mut is_measured) { allocations::measure(&mut stmt) } else { vec![] };
            after.extend(self.clears_memory.then(|| allocations::clear(&stmt)).into_iter().flatten());
            match &mut stmt.kind {
                StmtKind::Dist(op) => match &mut **op {
                    DistOp::Partition(it) if resolved(&it.setup).is_some() => {
                        lowered.extend(self.partition(it, at)?)
                    }
                    DistOp::Need(need) => {
                        lowered.extend(self.transfers(&need.setup, at).before);
                        need.setup.stmts = unresolved(std::mem::take(&mut need.setup.stmts));
                        let is_left = !need.setup.stmts.is_empty() && !self.is_self_contained;
                        lowered.extend(is_left.then_some(stmt));
                    }
                    DistOp::Register { .. } if self.is_self_contained => {}
                    // No call reaches this procedure.
                    DistOp::Partition(it) if self.is_self_contained => lowered.append(&mut it.body.stmts),
                    _ => lowered.push(stmt),
                },
                StmtKind::Mpi(op) => match &mut **op {
                    MpiOp::Direct(op) => is_measured = *op == DirectOp::Measure,
                    op if self.is_self_contained => lowered.extend(self.mpi(op, at)?),
                    _ => lowered.push(stmt),
                },
                _ => {
                    for inner in stmt.blocks_mut() {
                        *inner = self.block(std::mem::take(inner))?;
                    }
                    lowered.push(stmt);
                }
            }
            lowered.extend(after);
        }
        Ok(Block { stmts: lowered, ..block })
    }

    fn mpi(&mut self, op: &mut MpiOp, at: Location) -> Result<Option<Stmt>, SourceError> {
        Ok(Some(match op {
            MpiOp::Init { alone } => call(if alone.is_some() { "start_alone" } else { "start" }, [], at),
            MpiOp::Bcast(place) if self.proc.language.is_fortran() => {
                let variable = Operand::Reference(place.clone());
                let bits = make::intrinsic("storage_size", [variable.clone()], Type::I32);
                call("bcast", [variable, value(bits)], at)
            }
            MpiOp::BcastSeed => call("bcast_seed", [], at),
            MpiOp::Barrier => call("barrier", [], at),
            MpiOp::OnRoot { body, .. } => make::branch(
                function("root", [], Type::LOGICAL),
                self.block(std::mem::take(body))?.stmts,
                vec![],
                at,
            ),
            _ => {
                return Err(self
                    .program
                    .error_at(at, "this operation needs the runtime, which `mpi.resolution` denies"));
            }
        }))
    }
}
