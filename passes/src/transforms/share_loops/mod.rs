//! Chooses the loops that threads share, and gives each a team and its clauses.
//!
//! Of each nest it takes the outermost loop that is parallel, or can be pipelined, and has enough work. What the
//! verdict leaves to run time becomes the team's `if` clause: one thread runs the loop as the serial program does.
//!
//! ```text
//! do i = 1, n                 omp.parallel worth(n > 5000)
//!   t = a(i)*b(i)       =>      omp.share private(t) combine(sum s)
//!   s = s + t                     do i = 1, n ...
//! end do                        omp.barrier
//! ```

mod choices;
mod schedules;

use super::{FP_MODEL, PARALLELIZE};
use crate::analysis::{Analysis, site};
use crate::edits::Edits;
use crate::threads::{as_construct, as_counted, barrier, needs_runtime};
use crate::{Options, Pass, make};
use choices::{Choice, Chooser};
use pcc_dialects::ir::*;

pub const PASS: Pass = Pass {
    name: "share-loops",
    summary: "Chooses the loops that threads share, with their schedules, data clauses and run-time tests.",
    options: &[PARALLELIZE, FP_MODEL],
    run,
};

fn run(program: &mut Program, options: &Options) -> Result<(), SourceError> {
    let has_ranks = hold_blocks(program);
    let (an, mut edits) = (Analysis::new(program)?, Edits::default());
    let (always, strict) = (options.get(&PARALLELIZE) == "always", options.get(&FP_MODEL) == "strict");
    let mut outcome = Chooser::new(&an, always, strict, has_ranks)?.choose();
    for proc in program.procs.values() {
        let mut held = 0;
        proc.body.walk(&mut |stmt| {
            if let Some(choice) = outcome.chosen.swap_remove(&site(stmt)) {
                share(proc, stmt, choice, &mut held, &mut edits);
            } else if let Some(reason) = outcome.refused.remove(&site(stmt)) {
                edits.note(stmt, |facts| facts.undivided = Some(reason));
            }
        });
        give_teams(&proc.body, &mut edits);
    }
    drop(an);
    edits.apply(program);
    outcome.per_thread.iter().for_each(|var| program.vars[var].flags.per_thread = true);
    Ok(())
}

fn share(proc: &Proc, stmt: &Stmt, choice: Choice, held: &mut usize, edits: &mut Edits) {
    let Some(counted) = as_counted(stmt) else { return };
    let Choice { mut plan, index, has_serial_copy, is_turned } = choice;
    let mut holders =
        [&counted.first, &counted.limit, &counted.step].into_iter().zip(plan.held).map(|(bound, is_held)| {
            *held += usize::from(is_held);
            is_held.then(|| edits.variable(proc, &format!("bound{held}"), &bound.ty))
        });
    let holders: [Option<Place>; 3] = std::array::from_fn(|_| holders.next().flatten());
    edits.replace(stmt, move |mut stmt| {
        let (at, mut stmts) = (stmt.location, vec![]);
        let copy = has_serial_copy.then(|| serial_copy(&stmt));
        if let StmtKind::For(counted) = &mut stmt.kind {
            let For { first, limit, step, facts, body, .. } = &mut **counted;
            for (bound, holder) in [&mut *first, &mut *limit, &mut *step].into_iter().zip(holders) {
                stmts.extend(
                    holder.map(|it| make::assign(it.clone(), std::mem::replace(bound, it.load()), at)),
                );
            }
            // The loop leaves this value if it has no trips.
            stmts.extend(plan.keeps_index.then(|| make::assign(index, first.clone(), at)));
            (facts.partitioned, facts.undivided) = (true, None);
            let collapsed = body.stmts.iter_mut().filter(|_| plan.clauses.contains(&Clause::Collapse(2)));
            collapsed
                .filter_map(Stmt::loop_facts_mut)
                .for_each(|it| (it.partitioned, it.undivided) = (true, None));
            if is_turned {
                turn(counted);
            }
        }
        let worth = plan.team.iter().position(|it| matches!(it, Clause::Worth(_))).filter(|_| copy.is_some());
        let worth = worth.map(|position| plan.team.remove(position));
        stmts.push(team(plan.team, make::omp(Construct::Share, plan.clauses, vec![stmt], at)));
        match (worth, copy) {
            (Some(Clause::Worth(condition)), Some(copy)) => {
                vec![make::branch(condition, stmts, vec![copy], at)]
            }
            _ => stmts,
        }
    });
}

/// Makes a loop that counts down by one count up.
fn turn(counted: &mut For) {
    let least = make::shifted(counted.limit.clone(), i64::from(counted.test == LoopTest::Gt));
    counted.limit = std::mem::replace(&mut counted.first, least);
    counted.step = Expr::int(1);
    if counted.test != LoopTest::Counted {
        counted.test = LoopTest::Le;
    }
}

fn team(clauses: Vec<Clause>, shared: Stmt) -> Stmt {
    let at = shared.location;
    make::omp(
        Construct::Parallel,
        [vec![Clause::DefaultNone], clauses].concat(),
        vec![shared, barrier(at)],
        at,
    )
}

/// The loop once more, for when it is too short for even a team of one.
fn serial_copy(stmt: &Stmt) -> Stmt {
    let mut copy = stmt.clone();
    if let Some(facts) = copy.loop_facts_mut() {
        *facts = LoopFacts::of_copy();
    }
    copy
}

/// Gives a team to each loop that another pass has already marked as shared.
fn give_teams(block: &Block, edits: &mut Edits) {
    for stmt in &block.stmts {
        if as_construct(stmt, Construct::Share).is_some() {
            edits.replace(stmt, |stmt| vec![team(vec![], stmt)]);
        } else if stmt.as_omp().is_none() {
            stmt.blocks().into_iter().for_each(|inner| give_teams(inner, edits));
        }
    }
}

/// Asks pcc's runtime for a rank's block before the loop and not in its header, since only one thread may ask.
/// Says whether the program calls the runtime at all.
fn hold_blocks(program: &mut Program) -> bool {
    let (mut edits, mut has_ranks) = (Edits::default(), false);
    for proc in program.procs.values() {
        let mut held = 0;
        proc.body.walk(&mut |stmt| {
            stmt.parts(&mut |part| has_ranks |= needs_runtime(part, Language::C));
            let Some(counted) = as_counted(stmt) else { return };
            if !needs_runtime(Node::Expr(&counted.first), Language::C)
                && !needs_runtime(Node::Expr(&counted.limit), Language::C)
            {
                return;
            }
            let (mut bounds, index) =
                ([counted.first.clone(), counted.limit.clone()], &program[counted.index].ty);
            for bound in &mut bounds {
                hold_calls(NodeMut::Expr(bound), &mut |call| {
                    held += 1;
                    // A pointer's block is given as a distance.
                    let holder = edits.variable(
                        proc,
                        &format!("edge{held}"),
                        if index.is_integer() { index } else { &call.ty },
                    );
                    edits.before(stmt, [make::assign(holder.clone(), call.clone(), stmt.location)]);
                    holder.load()
                });
            }
            edits.change(stmt, |stmt| {
                if let StmtKind::For(counted) = &mut stmt.kind {
                    [counted.first, counted.limit] = bounds;
                }
            });
        });
    }
    edits.apply(program);
    has_ranks
}

/// Replaces each call of the runtime by what `hold` gives for it.
fn hold_calls(node: NodeMut, hold: &mut dyn FnMut(&Expr) -> Expr) {
    match node {
        NodeMut::Expr(expr) if matches!(&expr.kind, ExprKind::Call(it) if matches!(it.callee, Callee::Runtime(_))) =>
        {
            *expr = hold(expr);
        }
        other => other.parts(&mut |part| hold_calls(part, hold)),
    }
}
