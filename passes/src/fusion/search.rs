//! Finds the runs of neighbouring sweeps, and puts fused code in their place.

use super::{Chain, Sweep};
use crate::analysis::Analysis;
use crate::analysis::control::has_side_effects;
use crate::analysis::touches::Touches;
use crate::edits::{Edits, forget_text};
use crate::locality::nest::is_idle;
use crate::locality::temporaries::declared_in;
use crate::make;
use crate::threads::overlap::Interiors;
use itertools::Itertools;
use pcc_dialects::ir::*;

/// Longer chains are cut, which bounds the time to compile and the planes that the cache must hold.
const MOST_SWEEPS: usize = 6;

/// What takes the place of a chain.
pub struct Fused {
    /// The sweeps run as they were unless all of these hold.
    pub conditions: Vec<Expr>,
    pub code: Stmt,
    /// Whether the code has the source's own loops, and not copies of them.
    pub has_originals: bool,
    pub summary: String,
}

/// A loop that is divided among threads or ranks.
#[derive(Clone)]
pub struct Member<'p> {
    pub stmt: &'p Stmt,
    /// The team or partition that divides it.
    pub division: &'p Stmt,
    /// The division, or the tests around it that an array assignment does not reallocate.
    holder: &'p Stmt,
    guards: Vec<&'p Expr>,
}

enum Part<'p> {
    Loop(Member<'p>),
    /// An assignment that may be moved past loops.
    Step(&'p Stmt),
    Other(&'p Stmt),
}

/// Gives the loop that a statement divides, if it is a division that can be fused.
type Opener = fn(&Stmt) -> Option<&Stmt>;
type Rewrite<'r> = dyn Fn(&Chain, &mut Edits) -> Option<Fused> + 'r;

/// Offers each chain to `rewrite`, longer ones first.
pub fn fuse_all(
    program: &mut Program,
    is_forced: bool,
    open: Opener,
    rewrite: &Rewrite,
) -> Result<(), SourceError> {
    let mut runs = vec![];
    for proc in program.procs.values().filter(|it| !it.flags.frozen) {
        find_runs(&proc.body, open, &mut |run| runs.push((proc, run)));
    }
    if runs.is_empty() {
        return Ok(());
    }
    let (an, interiors, mut edits) = (Analysis::new(program)?, Interiors::default(), Edits::default());
    for (proc, run) in &runs {
        let sweep = |(position, part): (usize, &Part<'_>)| matches!(part, Part::Loop(_)).then_some(position);
        let positions = run.iter().enumerate().filter_map(sweep).collect_vec();
        let sweeps = run.iter().filter_map(|part| match part {
            Part::Loop(member) => Some(Sweep::of(&an, proc, member.clone(), is_forced)),
            _ => None,
        });
        let (sweeps, mut start) = (sweeps.collect_vec(), 0);
        while start < sweeps.len() {
            let usable = sweeps[start..].iter().take(MOST_SWEEPS).map_while(Option::as_ref).collect_vec();
            let fuse = |length: &usize| {
                let parts = &run[positions[start]..=positions[start + length - 1]];
                let fused = moved_steps(&an, parts).and_then(|steps| {
                    let chain = Chain::new(&an, proc, &usable[..*length], is_forced, &interiors)?;
                    let guards = chain.sweeps.iter().flat_map(|it| &it.member.guards).map(|it| (*it).clone());
                    let mut guards = guards.chain(chain.assumptions.clone()).unique().collect_vec();
                    guards.iter().all(|it| chain.keeps(it)).then_some(())?;
                    let mut fused = rewrite(&chain, &mut edits)?;
                    guards.append(&mut fused.conditions);
                    Some((Fused { conditions: guards, ..fused }, steps))
                });
                fused.map(|(fused, steps)| install(parts, fused, steps, &mut edits)).is_some()
            };
            start += (2..=usable.len()).rev().find(fuse).unwrap_or(1);
        }
    }
    drop(an);
    edits.apply(program);
    Ok(())
}

/// Reports each stretch of loops and steps that has two loops or more.
fn find_runs<'p>(block: &'p Block, open: Opener, found: &mut dyn FnMut(Vec<Part<'p>>)) {
    let mut parts = vec![];
    add_parts(block, open, &mut parts);
    for (is_other, run) in &parts.into_iter().chunk_by(|it| matches!(it, Part::Other(_))) {
        let run = run.collect_vec();
        if !is_other && run.iter().filter(|it| matches!(it, Part::Loop(_))).count() > 1 {
            found(run);
            continue;
        }
        for stmt in run.iter().filter_map(|it| if let Part::Other(it) = it { Some(*it) } else { None }) {
            let is_divided = matches!(stmt.kind, StmtKind::Omp(_) | StmtKind::Dist(_) | StmtKind::Task(_));
            let is_final = stmt.loop_facts().is_some_and(|it| it.settled || it.restructured.is_some());
            if !is_divided && !is_final {
                stmt.blocks().into_iter().for_each(|inner| find_runs(inner, open, found));
            }
        }
    }
}

fn add_parts<'p>(block: &'p Block, open: Opener, parts: &mut Vec<Part<'p>>) {
    for stmt in block.stmts.iter().filter(|it| !is_idle(it)) {
        match &stmt.kind {
            StmtKind::Group(body) => add_parts(body, open, parts),
            _ if is_step(stmt) => parts.push(Part::Step(stmt)),
            _ => parts.push(member(stmt, open).map_or(Part::Other(stmt), Part::Loop)),
        }
    }
}

fn member(holder: &Stmt, open: Opener) -> Option<Member<'_>> {
    match &holder.kind {
        StmtKind::If { condition, then, otherwise }
            if holder.origin.is_none() && !otherwise.stmts.is_empty() =>
        {
            let inner = member(then.stmts.iter().exactly_one().ok()?, open)?;
            let is_expansion = inner.stmt.loop_facts().is_some_and(|it| it.implied);
            is_expansion.then(|| Member { holder, guards: [vec![condition], inner.guards].concat(), ..inner })
        }
        _ => Some(Member { stmt: open(holder)?, division: holder, holder, guards: vec![] }),
    }
}

fn is_step(stmt: &Stmt) -> bool {
    let mut is_simple = match &stmt.kind {
        StmtKind::Assign(assign) => assign.target.ty.is_arithmetic(),
        StmtKind::Declare(_) => true,
        _ => return false,
    };
    stmt.parts(&mut |part| is_simple &= !has_side_effects(part));
    is_simple
}

/// The steps that go before all the loops, and those that go after them.
fn moved_steps<'p>(an: &Analysis<'p>, parts: &[Part<'p>]) -> Option<[Vec<&'p Stmt>; 2]> {
    let [mut before, mut loops, mut after]: [Vec<&Stmt>; 3] = Default::default();
    for part in parts {
        match part {
            Part::Loop(Member { holder, .. }) => {
                after.iter().all(|step| can_swap(an, step, holder)).then_some(())?;
                loops.push(*holder);
            }
            Part::Step(step) if loops.iter().chain(&after).all(|it| can_swap(an, it, step)) => {
                before.push(*step)
            }
            Part::Step(step) if declared_in(step).is_empty() => after.push(*step),
            _ => return None,
        }
    }
    Some([before, after])
}

fn can_swap<'p>(an: &Analysis<'p>, earlier: &'p Stmt, later: &'p Stmt) -> bool {
    let [left, right] = [earlier, later].map(|it| an.touches(it));
    let disturbs = |writer: &Touches, other: &Touches| {
        writer.writes.keys().any(|it| other.reads.contains_key(it) || other.writes.contains_key(it))
    };
    let can_rise = |var: VarId| {
        let var = &an.program[var];
        var.ty.is_arithmetic() && !mentions(an, earlier, &var.name)
    };
    let is_declaration = matches!(later.kind, StmtKind::Declare(_));
    left.hazards.is_empty()
        && right.hazards.is_empty()
        && !disturbs(&left, &right)
        && !disturbs(&right, &left)
        && (!is_declaration || declared_in(later).into_iter().all(can_rise))
}

/// Whether a declaration of this name could hide something that a statement uses.
fn mentions(an: &Analysis, stmt: &Stmt, name: &Name) -> bool {
    let is_in = |text: &Text| {
        text.split(|it| !it.is_ascii_alphanumeric() && *it != b'_').any(|word| word == name.as_bytes())
    };
    let is_named = |var: VarId| an.program[var].name == *name;
    let mut found = false;
    stmt.walk(&mut |inner| {
        found |= matches!(&inner.kind, StmtKind::For(it) if is_named(it.index));
        found |=
            declared_in(inner).into_iter().filter_map(|it| an.program[it].declaration.as_ref()).any(is_in);
        inner.walk_nodes(&mut |node| {
            found |= match node {
                Node::Place(place) => place.as_var().is_some_and(is_named),
                Node::Expr(expr) => match &expr.kind {
                    ExprKind::Named { text, .. }
                    | ExprKind::Literal(text)
                    | ExprKind::Convert { cast: Some(text), .. } => is_in(text),
                    ExprKind::Call(call) => {
                        matches!(call.callee, Callee::Direct(_, called) if called == *name)
                    }
                    _ => false,
                },
            }
        })
    });
    found
}

fn install(parts: &[Part], fused: Fused, [before, after]: [Vec<&Stmt>; 2], edits: &mut Edits) {
    let Fused { conditions, code, has_originals, summary } = fused;
    let members =
        parts.iter().filter_map(|it| if let Part::Loop(it) = it { Some(it) } else { None }).collect_vec();
    let mut unfused = members.iter().map(|it| it.holder.clone()).collect_vec();
    if has_originals {
        unfused = unfused.into_iter().map(super::copied).collect();
    }
    let at = members[0].holder.location;
    let chosen = match make::joined(BinaryOp::And, conditions) {
        Some(condition) => make::branch(condition, vec![code], unfused, at),
        None => code,
    };
    let mut all =
        Block::of(before.into_iter().cloned().chain([chosen]).chain(after.into_iter().cloned()).collect());
    let places = members.iter().map(|it| it.stmt.location).collect_vec();
    all.walk_mut(&mut |stmt| {
        let is_sweep = places.contains(&stmt.location);
        if let Some(facts) = stmt.loop_facts_mut().filter(|it| is_sweep && it.partitioned) {
            facts.fused = Some(summary.clone());
        }
    });
    // The code may land among the statements that an array assignment stands for, which have no text.
    if members[0].stmt.origin.is_none() {
        forget_text(&mut all);
    }
    let mut stmts = Some(all.stmts);
    for part in parts {
        let (Part::Loop(Member { holder: stmt, .. }) | Part::Step(stmt) | Part::Other(stmt)) = part;
        let stmts = stmts.take().unwrap_or_default();
        edits.replace(stmt, |_| stmts);
    }
}
