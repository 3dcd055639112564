//! Sees a block as sweeps, the steps between them and all else, and finds where the steps can go.

use crate::analysis::Analysis;
use crate::analysis::control::has_side_effects;
use crate::analysis::touches::Touches;
use crate::locality::nest::is_idle;
use crate::renaming::{declared_in, has_word};
use itertools::Itertools;
use pcc_dialects::ir::*;

/// A loop that is divided among threads or ranks.
#[derive(Clone)]
pub struct Member<'p> {
    pub stmt: &'p Stmt,
    /// The team or partition that divides it.
    pub division: &'p Stmt,
    /// The division, or the tests around it that an array assignment does not reallocate.
    pub holder: &'p Stmt,
    pub guards: Vec<&'p Expr>,
}

pub enum Part<'p> {
    Loop(Member<'p>),
    /// An assignment that may be moved past loops.
    Step(&'p Stmt),
    Other(&'p Stmt),
}

/// Gives the loop that a statement divides, if it is a division that can be fused.
pub type Opener = fn(&Stmt) -> Option<&Stmt>;

impl<'p> Part<'p> {
    pub fn stmt(&self) -> &'p Stmt {
        let (Self::Loop(Member { holder: stmt, .. }) | Self::Step(stmt) | Self::Other(stmt)) = self;
        stmt
    }

    /// Whether it has blocks in which loops may still be fused.
    pub fn may_hold_sweeps(&self) -> bool {
        let Self::Other(stmt) = self else { return false };
        !matches!(stmt.kind, StmtKind::Omp(_) | StmtKind::Dist(_) | StmtKind::Task(_))
            && !stmt.loop_facts().is_some_and(|it| it.settled || it.restructured.is_some())
    }
}

pub fn parts_of(stmts: &[Stmt], open: Opener) -> Vec<Part<'_>> {
    let parts = |stmt| match stmt {
        &Stmt { kind: StmtKind::Group(ref body), .. } => parts_of(&body.stmts, open),
        _ if is_idle(stmt) => vec![],
        _ if is_step(stmt) => vec![Part::Step(stmt)],
        _ => vec![member(stmt, open).map_or(Part::Other(stmt), Part::Loop)],
    };
    stmts.iter().flat_map(parts).collect()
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
pub fn moved_steps<'p>(an: &Analysis<'p>, parts: &[Part<'p>]) -> Option<[Vec<&'p Stmt>; 2]> {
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
    let is_in = |text: &Text| has_word(text, *name);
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
