//! Inlines the calls that part one sweep from the next.
//!
//! ```text
//! call stencil(u, t, n)           if (the arrays have the bounds that the callees declare)
//! call copy(t, u, n)        =>      the sweep of stencil; the sweep of copy
//!                                 else the calls as they were
//! ```
//!
//! That is only a *trial*. The calls come back unless sweeps are then fused across them.

mod arguments;
mod copying;

use super::parts::{Opener, Part, parts_of};
use super::sweep::can_be_copied;
use crate::analysis::Analysis;
use crate::analysis::touches::Touches;
use crate::edits::Edits;
use crate::locality::sites::has_own_locals;
use crate::make;
use copying::{Inlined, inline};
use itertools::Itertools;
use pcc_dialects::ir::*;
use rustc_hash::FxHashMap;

/// The comment that marks a trial, and the one that takes its place if the trial succeeds.
const TRIAL: &str = "Inlined on trial";
const INLINED: &str = "Calls are inlined here, so that their loops can be fused";

pub struct FusedChain<'p> {
    pub loops: Vec<&'p Stmt>,
    pub summary: String,
}

/// Whether a statement starts with a sweep, and whether it ends with one, assignments aside.
type Ends = [bool; 2];

/// Starts a trial wherever a call's first or last sweep lies next to another.
pub fn start_trials(program: &mut Program, open: Opener) -> Result<(), SourceError> {
    let ends: FxHashMap<ProcId, Ends> =
        program.procs.values().map(|it| (it.id, ends_of(working_part(it), open))).collect();
    let mut stretches = vec![];
    for proc in program.procs.values().filter(|it| !it.flags.frozen && has_own_locals(program, it)) {
        find_stretches(&proc.body, open, &ends, &mut |stretch| stretches.push((proc, stretch)));
    }
    if stretches.is_empty() {
        return Ok(());
    }
    let (an, mut edits, mut copies) = (Analysis::new(program)?, Edits::default(), 0);
    for (proc, stretch) in stretches {
        let mut copy = |stmt| match called(stmt).filter(|it| ends.contains_key(&it.0)) {
            Some((callee, call)) => {
                copies += 1;
                inline(&an, proc, stmt, (&program.procs[&callee], call), copies, &mut edits)
            }
            None => {
                let can_repeat = |part: &Part| match part {
                    Part::Loop(member) => can_be_copied(&an, member.stmt),
                    other => matches!(other, Part::Step(_)),
                };
                let is_plain = parts_of(std::slice::from_ref(stmt), open).iter().all(can_repeat);
                is_plain.then(|| Inlined { stmt: stmt.clone(), guards: vec![] })
            }
        };
        let all = stretch.iter().map(|stmt| (stmt, copy(stmt))).collect_vec();
        for usable in all.split(|(_, copy)| copy.is_none()).filter(|it| it.len() > 1) {
            start_trial(&an, usable, &mut edits);
        }
    }
    drop(an);
    edits.apply(program);
    Ok(())
}

/// The statements of a procedure, less a last RETURN.
fn working_part(proc: &Proc) -> &[Stmt] {
    match &proc.body.stmts[..] {
        [rest @ .., Stmt { kind: StmtKind::Return(_), .. }] => rest,
        all => all,
    }
}

fn ends_of(stmts: &[Stmt], open: Opener) -> Ends {
    let parts = parts_of(stmts, open).into_iter().filter(|it| !matches!(it, Part::Step(_))).collect_vec();
    [parts.first(), parts.last()].map(|it| matches!(it, Some(Part::Loop(_))))
}

/// The one call of a procedure by its name that a simple statement is sure to make.
fn called(stmt: &Stmt) -> Option<(ProcId, &Call)> {
    let (mut calls, mut is_sure) = (vec![], true);
    matches!(stmt.kind, StmtKind::Eval(_) | StmtKind::Assign(_) | StmtKind::Declare(_)).then_some(())?;
    stmt.walk_nodes(&mut |node| match node {
        Node::Expr(Expr { kind: ExprKind::Call(call), .. }) => calls.push(&**call),
        Node::Expr(expr) => {
            use {BinaryOp::*, ExprKind::*};
            is_sure &=
                !matches!(expr.kind, Binary(And | Or | Comma, ..) | Select(_) | Assign { .. } | Opaque(_));
        }
        Node::Place(_) => {}
    });
    let call = calls.into_iter().exactly_one().ok().filter(|_| is_sure)?;
    if let Callee::Direct(callee, _) = call.callee { Some((callee, call)) } else { None }
}

/// Reports each longest stretch of statements in which every sweep or call meets the next at a sweep.
fn find_stretches<'p>(
    block: &'p Block,
    open: Opener,
    ends: &FxHashMap<ProcId, Ends>,
    found: &mut dyn FnMut(&'p [Stmt]),
) {
    let ends_of_call = |stmt| called(stmt).and_then(|(callee, _)| ends.get(&callee)).copied();
    let mut report = |[first, last]: [usize; 2]| {
        let stretch = &block.stmts[first..=last];
        if first < last && stretch.iter().any(|it| ends_of_call(it).is_some()) {
            found(stretch);
        }
    };
    let (mut current, mut is_open, mut others) = (None::<[usize; 2]>, false, vec![]);
    for (position, stmt) in block.stmts.iter().enumerate() {
        let alone = std::slice::from_ref(stmt);
        if parts_of(alone, open).iter().all(|it| matches!(it, Part::Step(_))) {
            continue;
        }
        let [starts, finishes] = ends_of_call(stmt).unwrap_or_else(|| ends_of(alone, open));
        match &mut current {
            Some([_, last]) if is_open && starts => *last = position,
            _ => current.replace([position; 2]).into_iter().for_each(&mut report),
        }
        is_open = finishes;
        others.extend((!starts && !finishes && Part::Other(stmt).may_hold_sweeps()).then_some(stmt));
    }
    current.into_iter().for_each(report);
    others.into_iter().flat_map(Stmt::blocks).for_each(|inner| find_stretches(inner, open, ends, found));
}

fn start_trial<'p>(an: &Analysis<'p>, stretch: &[(&'p Stmt, Option<Inlined>)], edits: &mut Edits) {
    let at = stretch[0].0.location;
    let (mut written, mut guards) = (Touches::default(), vec![]);
    let mut inlined = vec![Stmt::new(StmtKind::Comment(TRIAL.into()), at)];
    for (stmt, copy) in stretch.iter().filter_map(|(stmt, copy)| Some((*stmt, copy.as_ref()?))) {
        if !copy.guards.iter().all(|it| an.is_steady(it, &written)) {
            return;
        }
        written.add_writes(&an.touches(stmt));
        guards.extend(copy.guards.clone());
        inlined.push(copy.stmt.clone());
    }
    let condition = make::joined(BinaryOp::And, guards.into_iter().unique()).unwrap_or_else(make::always);
    let mut trial =
        Some(make::branch(condition, inlined, stretch.iter().map(|it| it.0.clone()).collect(), at));
    for (stmt, _) in stretch {
        let stmts = Vec::from_iter(trial.take());
        edits.replace(stmt, |_| stmts);
    }
}

/// Each statement of a trial as it is now, and as it was.
fn as_trial(stmt: &Stmt) -> Option<Vec<(&Stmt, &Stmt)>> {
    let StmtKind::If { then, otherwise, .. } = &stmt.kind else { return None };
    let (mark, inlined) = then.stmts.split_first()?;
    matches!(&mark.kind, StmtKind::Comment(text) if text == TRIAL)
        .then(|| inlined.iter().zip(&otherwise.stmts).collect())
}

/// Ends all trials, and notes on each loop of a callee what has become of its copy.
pub fn end_trials(program: &Program, chains: &[FusedChain], edits: &mut Edits) {
    let mut notes = FxHashMap::default();
    for proc in program.procs.values() {
        proc.body.walk(&mut |stmt| {
            let Some(pairs) = as_trial(stmt) else { return };
            let position = |sweep: &&Stmt| {
                pairs.iter().position(|(inlined, _)| inlined.any(&mut |it| std::ptr::eq(it, *sweep)))
            };
            let mut needed = vec![];
            for chain in chains.iter().filter(|it| !it.loops.iter().map(position).all_equal()) {
                needed.extend(chain.loops.iter().filter_map(position));
                notes.extend(chain.loops.iter().map(|it| (it.location, &chain.summary)));
            }
            for (_, (inlined, call)) in
                pairs.iter().enumerate().filter(|(at, it)| !needed.contains(at) && it.0 != it.1)
            {
                let call = (*call).clone();
                edits.replace(inlined, |_| vec![call]);
            }
            edits.replace(stmt, move |trial| end_trial(trial, !needed.is_empty()));
        });
    }
    for proc in program.procs.values().filter(|_| !notes.is_empty()) {
        proc.body.walk(&mut |stmt| {
            let is_original = stmt.loop_facts().is_some_and(|it| it.partitioned && !it.implied);
            if let Some(summary) = notes.get(&stmt.location).filter(|_| is_original).map(|it| it.to_string())
            {
                edits.note(stmt, |facts| _ = facts.fused.get_or_insert(summary));
            }
        });
    }
}

fn end_trial(trial: Stmt, has_gained: bool) -> Vec<Stmt> {
    let StmtKind::If { condition, then, otherwise } = trial.kind else { return vec![trial] };
    if !has_gained {
        return otherwise.stmts;
    }
    let ungrouped = then.stmts.into_iter().flat_map(|stmt| match stmt.kind {
        StmtKind::Group(body) if stmt.origin.is_none() => body.stmts,
        StmtKind::Comment(_) => vec![Stmt::new(StmtKind::Comment(INLINED.into()), stmt.location)],
        _ => vec![stmt],
    });
    if condition == make::always() {
        return ungrouped.collect();
    }
    let calls = otherwise.stmts.into_iter().map(super::copied).collect();
    vec![make::branch(condition, ungrouped.collect(), calls, trial.location)]
}
