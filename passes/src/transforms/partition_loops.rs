//! Wraps each placed loop in a `dist.partition`, which says what a block of its iterations touches.
//!
//! The partition's setup has a footprint for each distributed array: the sections that one iteration reads
//! and writes, as functions of the index. From those the runtime works out each rank's block, needs and
//! holdings, for any size, step and rank count. Its results are the scalars and arrays that ranks combine.
//! Its tiling says whether a rank may run several blocks, and which inner loops a process grid may divide.
//!
//! ```text
//! do i = 2, n                 dist.partition on @t1
//!   b(i) = a(i-1)       =>      a: read i-1; b: overwrite i
//!   s = s + b(i)                do i = 2, n ...
//! end do                        mpi.allreduce sum s
//! ```

use super::{FP_MODEL, PARALLELIZE};
use crate::analysis::Analysis;
use crate::analysis::control::constant;
use crate::analysis::effects::Access;
use crate::analysis::reasons::Why;
use crate::analysis::symbolic::Atom;
use crate::distribution::tiling::{Inner, Tiler, inner_of_loop, inner_of_owner};
use crate::distribution::{
    Describer, Families, Plan, as_dist, as_footprint, as_partition, is_written, plan_loop, plan_owner,
};
use crate::edits::Edits;
use crate::tasks::setups::Setups;
use crate::{Options, Pass, make};
use pcc_dialects::ir::*;

pub const PASS: Pass = Pass {
    name: "partition-loops",
    summary: "Divides each placed loop into blocks, and describes the sections that a block needs and owns.",
    options: &[PARALLELIZE, FP_MODEL],
    run,
};

struct Planned<'p> {
    proc: &'p Proc,
    stmt: &'p Stmt,
    placement: &'p Placement,
    accesses: Vec<Access>,
    index: Option<Atom>,
    inner: Inner<'p>,
    plan: Plan<'p>,
}

fn run(program: &mut Program, options: &Options) -> Result<(), SourceError> {
    let (an, mut edits) = (Analysis::new(program)?, Edits::default());
    let mut planned = vec![];
    for proc in program.procs.values() {
        for (stmt, placement) in placed_loops(&proc.body) {
            match plan(&an, proc, stmt, placement, options.get(&FP_MODEL) == "strict") {
                Ok(one) => planned.push(one),
                Err(reason) => {
                    edits.note(stmt, |facts| (facts.placement, facts.undivided) = (None, Some(reason)))
                }
            }
        }
    }
    let unnumbered = unnumbered(program);
    let of_tiles = unnumbered.iter().filter(|(_, it)| is_written(it)).filter_map(|(stmt, _)| as_dist(stmt));
    let footprints = planned.iter().flat_map(|it| &it.plan.setup).chain(of_tiles);
    let written = footprints.filter_map(|op| {
        if let DistOp::Footprint(it) = op { Some(Families::objects(&an, it)) } else { None }
    });
    let tasks = Setups::new(&an);
    let families = Families::of_sets(&written.chain(tasks.written()).collect::<Vec<_>>());
    tasks.insert(&families, &mut edits);
    for (stmt, footprint) in unnumbered {
        let numbered = match families.among(Families::objects(&an, footprint).iter())[..] {
            [] => None,
            [family] => Some(Footprint { family, ..footprint.clone() }),
            _ => continue,
        };
        edits.replace(stmt, |stmt| {
            Vec::from_iter(numbered.map(|it| make::dist(DistOp::Footprint(it), stmt.location)))
        });
    }
    let tiler = Tiler { an: &an, families: &families, strict: options.get(&FP_MODEL) == "strict" };
    for Planned { proc, stmt, placement, accesses, index, inner, plan } in planned {
        let at = stmt.location;
        let describer = Describer::new(&an, proc, &accesses, index).tracking(&inner);
        let setup = Block::of(plan.described(&describer, &families, at));
        let tiling = tiler.tiling(placement, &inner, &plan, &setup);
        let mut results = plan.results;
        for (number, (op, place, writers)) in (1..).zip(plan.tracked) {
            let record = edits.variable(proc, &format!("record{number}"), &Type::I64);
            let how = match op {
                Combiner::With => record_iteration(&an, stmt, &record, &writers, &mut edits),
                _ => record_nans(stmt, &record, &place, &writers, &mut edits),
            };
            results.extend([(how, record), (op, place)].map(|(op, place)| MpiOp::Allreduce {
                op,
                place,
                count: None,
            }));
        }
        let results = Block::of(results.into_iter().map(|op| make::mpi(op, at)).collect());
        let (order, keeps_index) = (placement.order, plan.keeps_index);
        let on = (order != Order::Owner).then_some((placement.template, placement.offset));
        let work = plan.work.filter(|_| options.get(&PARALLELIZE) != "always");
        let work = work.filter(|_| !stmt.advice().is_some_and(|it| it.always));
        edits.note(stmt, move |facts| facts.partitioned = order != Order::Owner);
        edits.replace(stmt, move |stmt| {
            let partition = Partition {
                order,
                on,
                work,
                setup,
                body: Block::of(vec![stmt]),
                results,
                keeps_index,
                tiling,
                bounds: None,
            };
            vec![make::dist(DistOp::Partition(partition), at)]
        });
    }
    drop(an);
    edits.apply(program);
    Ok(())
}

/// The footprints of the partitions that came with a tiled nest, before any family was known.
fn unnumbered(program: &Program) -> Vec<(&Stmt, &Footprint)> {
    let mut found = vec![];
    for proc in program.procs.values() {
        proc.body.walk(&mut |stmt| {
            let setup = as_partition(stmt).into_iter().flat_map(|it| &it.setup.stmts);
            found.extend(setup.filter_map(|it| Some((it, as_footprint(it).filter(|it| it.family == 0)?))));
        });
    }
    found
}

/// Makes each writer record its iteration, and says how the latest is picked.
fn record_iteration(
    an: &Analysis,
    stmt: &Stmt,
    record: &Place,
    writers: &[&Stmt],
    edits: &mut Edits,
) -> Combiner {
    let StmtKind::For(counted) = &stmt.kind else { return Combiner::Max };
    let (latest, never) = if constant(&counted.step) > Some(0) {
        (Combiner::Max, -i64::MAX)
    } else {
        (Combiner::Min, i64::MAX)
    };
    edits.before(stmt, [make::assign(record.clone(), Expr::int(never), stmt.location)]);
    for writer in writers {
        edits.before(
            writer,
            [make::assign(record.clone(), Place::var(&an.program[counted.index]).load(), writer.location)],
        );
    }
    latest
}

/// Makes each writer record that it has stored a NaN.
fn record_nans(stmt: &Stmt, record: &Place, place: &Place, writers: &[&Stmt], edits: &mut Edits) -> Combiner {
    let set = |value, at| make::assign(record.clone(), Expr::int(value), at);
    edits.before(stmt, [set(0, stmt.location)]);
    for writer in writers {
        let is_nan = make::test(BinaryOp::Ne, place.clone().load(), place.clone().load());
        edits.after(writer, [make::branch(is_nan, vec![set(1, writer.location)], vec![], writer.location)]);
    }
    Combiner::Restart
}

/// The outermost loops with a placement that are not partitioned yet.
fn placed_loops(block: &Block) -> Vec<(&Stmt, &Placement)> {
    let within = |stmt| match (Stmt::loop_facts(stmt).and_then(|it| it.placement.as_ref()), &stmt.kind) {
        (Some(placement), _) => vec![(stmt, placement)],
        (None, StmtKind::Dist(_)) => vec![],
        (None, _) => stmt.blocks().into_iter().flat_map(placed_loops).collect(),
    };
    block.stmts.iter().flat_map(within).collect()
}

fn plan<'p>(
    an: &Analysis<'p>,
    proc: &'p Proc,
    stmt: &'p Stmt,
    placement: &'p Placement,
    strict: bool,
) -> Result<Planned<'p>, Reason> {
    if placement.order == Order::Owner {
        let accesses = an.effects(proc, stmt, None).accesses;
        let inner = inner_of_owner(an, proc, stmt, &accesses, placement);
        let plan = plan_owner(&Describer::new(an, proc, &accesses, None).tracking(&inner), stmt, &accesses)?;
        return Ok(Planned { proc, stmt, placement, accesses, index: None, inner, plan });
    }
    // A placement may have been edited by hand, so its legality is not taken on trust.
    let judgement = an.judge(proc, stmt);
    let blocker = judgement.verdict.blockers.into_iter().next();
    let body = judgement.body.filter(|_| blocker.is_none() || placement.order == Order::Pipelined);
    let body = body.ok_or_else(|| blocker.unwrap_or_else(|| Why::UncountedLoop.at(stmt.location)))?;
    let (accesses, index) = (body.iterations.each.accesses.clone(), Some(body.iterations.index));
    let inner = inner_of_loop(an, proc, stmt, &body, placement);
    let describer = Describer::new(an, proc, &accesses, index).tracking(&inner);
    let plan = plan_loop(&describer, stmt, &body, placement.order, strict)?;
    Ok(Planned { proc, stmt, placement, accesses, index, inner, plan })
}
