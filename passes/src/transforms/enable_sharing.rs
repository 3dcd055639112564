//! Reorders serial loops so that threads can share a part of them, or all.
//!
//! *Distribution* gives the statements that carry no dependence a loop of their own. *Interchange* moves a parallel
//! loop outside a serial one, where that also walks memory in a better order. Where it would not, `grow-regions`
//! and `remove-barriers` give each thread its own strip of the inner loop instead.
//!
//! ```text
//! do i = 2, n                      do i = 2, n; s(i) = s(i-1) + a(i); end do
//!   s(i) = s(i-1) + a(i)     =>    do i = 2, n; b(i) = exp(s(i)); end do
//!   b(i) = exp(s(i))
//! end do
//! ```

use super::PARALLELIZE;
use crate::analysis::Analysis;
use crate::analysis::control::constant;
use crate::analysis::effects::{Access, Effects, Subscript};
use crate::analysis::symbolic::Poly;
use crate::analysis::touches::Touches;
use crate::edits::Edits;
use crate::threads::slices::{Sweep, has_steady_base, is_steady, keep_in_step};
use crate::threads::{as_counted, usage::Usage};
use crate::{Options, Pass};
use itertools::Itertools;
use pcc_dialects::ir::*;

pub const PASS: Pass = Pass {
    name: "enable-sharing",
    summary: "Distributes and interchanges serial loops, where that frees a loop for threads to share.",
    options: &[PARALLELIZE],
    run,
};

/// A statement with fewer operations does not pay for a second walk through memory.
const LEAST_WORK: i64 = 20;
/// Nor does a loop with fewer iterations, unless it holds loops.
const LEAST_TRIPS: i64 = 1000;
/// Statements are compared in pairs.
const MOST_STATEMENTS: usize = 12;

fn run(program: &mut Program, options: &Options) -> Result<(), SourceError> {
    let mut candidates = vec![];
    program
        .procs
        .values()
        .filter(|it| !it.flags.frozen)
        .for_each(|proc| collect(proc, &proc.body, &mut candidates));
    if candidates.is_empty() {
        return Ok(());
    }
    let (an, mut edits) = (Analysis::new(program)?, Edits::default());
    for (proc, stmt, counted) in candidates {
        let touches = an.touches(stmt);
        let is_plain = touches.hazards.is_empty()
            && an.is_counted(proc, stmt, counted)
            && [&counted.first, &counted.limit, &counted.step].iter().all(|it| an.is_steady(it, &touches));
        let nest = Nest { an: &an, proc, stmt, counted, touches: &touches };
        if is_plain && nest.should_interchange().is_some() {
            edits.change(stmt, interchange);
        } else if let Some(cuts) = nest.cuts(options.get(&PARALLELIZE) == "always").filter(|_| is_plain) {
            edits.replace(stmt, move |stmt| distribute(stmt, &cuts));
        }
    }
    drop(an);
    edits.apply(program);
    Ok(())
}

/// The serial loops, in no parallel one, that hold only assignments and loops of them.
fn collect<'p>(proc: &'p Proc, block: &'p Block, found: &mut Vec<(&'p Proc, &'p Stmt, &'p For)>) {
    for stmt in &block.stmts {
        let class = stmt.loop_facts().and_then(|it| it.verdict.as_ref()).map(|it| it.class);
        if class == Some(LoopClass::Parallel)
            || stmt.as_omp().is_some()
            || stmt.loop_facts().is_some_and(|it| it.settled)
        {
            continue;
        }
        let mut is_simple = class.is_some();
        stmt.walk(&mut |inner| {
            is_simple &= match &inner.kind {
                StmtKind::For(it) => {
                    it.name.is_none() && it.facts.advice.is_none() && it.facts.restructured.is_none()
                }
                kind => matches!(kind, StmtKind::Assign(_) | StmtKind::If { .. } | StmtKind::Inert(_)),
            };
        });
        found.extend(as_counted(stmt).filter(|_| is_simple).map(|counted| (proc, stmt, counted)));
        if !is_simple || stmt.blocks()[0].stmts.len() == 1 {
            let known = found.len();
            stmt.blocks().into_iter().for_each(|inner| collect(proc, inner, found));
            // Two changes to one nest are not judged together.
            if is_simple && found.len() > known {
                found.remove(known - 1);
            }
        }
    }
}

struct Nest<'a, 'p> {
    an: &'a Analysis<'p>,
    proc: &'p Proc,
    stmt: &'p Stmt,
    counted: &'p For,
    touches: &'a Touches,
}

impl Nest<'_, '_> {
    fn should_interchange(&self) -> Option<()> {
        let (an, [inner_stmt]) = (self.an, &self.counted.body.stmts[..]) else { return None };
        let inner = as_counted(inner_stmt)?;
        let iterations = an.iterations(self.proc, inner_stmt)?;
        let accesses = &iterations.each.accesses;
        let is_rectangular =
            [&inner.first, &inner.limit, &inner.step].iter().all(|it| an.is_steady(it, self.touches));
        let is_used =
            |it: &For| !it.declares && an.is_live_after(self.proc, self.stmt, &an.points_to.var(it.index));
        // The outer bounds are then evaluated only if the inner loop runs, but the inner ones whether or not.
        let is_safe = |bound: &&Expr| {
            Usage::of_node(Node::Expr(bound)).named.iter().all(|it| an.program[*it].ty.is_integer())
        };
        let sweep = Sweep { iterations: &iterations, accesses };
        let leads = |write: &Access| {
            let first = write.address.subscripts().next();
            write.address.subscripts().count() > 1
                && first.is_some_and(|it| !it.at.split(iterations.index).0.is_zero())
        };
        (is_rectangular
            && !is_used(inner)
            && !is_used(self.counted)
            && [&inner.first, &inner.limit].iter().all(is_safe)
            && accesses.iter().filter(|it| it.writes).all(leads)
            && keep_in_step(an, self.proc, [sweep; 2], self.touches))
        .then_some(())
    }

    /// The positions in the body where a new loop starts.
    fn cuts(&self, always: bool) -> Option<Vec<usize>> {
        let stmts = self.counted.body.stmts.iter().rposition(|it| !matches!(it.kind, StmtKind::Inert(_)))?;
        let stmts = Some(&self.counted.body.stmts[..=stmts])
            .filter(|it| (2..=MOST_STATEMENTS).contains(&it.len()))?;
        let effects: Vec<Effects> = stmts.iter().map(|it| self.an.effects(self.proc, it, None)).collect();
        let lags = |early: usize, late: usize| self.lags([&effects[early], &effects[late]]);
        let is_tied = |early, late| lags(early, late).is_none_or(|all| all.iter().any(|lag| *lag != 0));
        let can_cut = |at: usize| {
            (0..at)
                .cartesian_product(at..stmts.len())
                .all(|(early, late)| lags(early, late).is_some_and(|all| all.iter().all(|lag| *lag >= 0)))
        };
        let is_short = constant(&self.counted.limit)
            .zip(constant(&self.counted.first))
            .is_some_and(|(last, first)| last.abs_diff(first) < LEAST_TRIPS as u64);
        let is_worth = |part: &std::ops::Range<usize>| {
            let work = effects[part.clone()].iter().map(|it| it.work.clone()).sum::<Poly>();
            always || work.as_constant().is_none_or(|it| it >= LEAST_WORK && !is_short)
        };
        let is_free = |part: &std::ops::Range<usize>| {
            !part.clone().cartesian_product(part.clone()).any(|(early, late)| is_tied(early, late))
        };
        // The finest parts, joined again wherever that frees nothing less.
        let ends = [0].into_iter().chain((1..stmts.len()).filter(|at| can_cut(*at))).chain([stmts.len()]);
        let parts = ends.tuple_windows().map(|(start, end)| start..end).coalesce(|left, right| {
            let both = left.start..right.end;
            let gains = [&left, &right].into_iter().any(|it| is_free(it) && is_worth(it));
            if is_free(&both) || !gains { Ok(both) } else { Err((left, right)) }
        });
        Some(parts.skip(1).map(|it| it.start).collect_vec()).filter(|cuts| !cuts.is_empty())
    }

    /// For each pair of accesses that may meet, how many iterations later the second statement gets there.
    fn lags(&self, effects: [&Effects; 2]) -> Option<Vec<i64>> {
        let an = self.an;
        let index = an
            .symbols
            .input(Place::var(&an.program[an.overlays.twin(self.counted.index)]).load())
            .as_atom()?;
        let step = constant(&self.counted.step)?;
        let lag = |(early, late): (&Subscript, &Subscript)| {
            let [(slope, offset), (same, other)] = [early, late].map(|it| it.at.split(index));
            let is_fixed = an.symbols.is_invariant(&offset) && is_steady(an, &offset, self.touches);
            let slope = slope
                .as_constant()
                .filter(|it| *it != 0 && slope == same && is_fixed && early.span.max(late.span) == 1)?;
            Some((&offset - &other).as_constant()?.signum() * slope.signum() * step.signum())
        };
        let is_scratch = |access: &Access| {
            let is_read =
                effects.iter().flat_map(|it| &it.accesses).any(|it| !it.writes && it.may_meet(access));
            access.scalar().is_some() && !is_read && !an.is_live_after(self.proc, self.stmt, &access.objects)
        };
        let pairs = effects[0].accesses.iter().cartesian_product(&effects[1].accesses);
        let pairs = pairs.filter(|(early, late)| {
            (early.writes || late.writes) && an.may_alias(self.proc, [early, late]) && !is_scratch(early)
        });
        let lags = pairs.map(|(early, late)| {
            let strides = |it: &Access| it.address.subscripts().map(|it| it.stride.clone()).collect_vec();
            let is_plain = |it: &Access| {
                it.bytes.is_some()
                    && it.address.regular
                    && !it.address.follows()
                    && has_steady_base(an, it, self.touches)
            };
            (early.address.base == late.address.base
                && strides(early) == strides(late)
                && is_plain(early)
                && is_plain(late))
            .then_some(())?;
            let routes = [early, late].map(|it| crate::analysis::axes::route(&it.address).collect_vec());
            (routes[0] == routes[1]).then_some(())?;
            early.address.subscripts().zip(late.address.subscripts()).find_map(lag)
        });
        lags.collect()
    }
}

/// The facts of a loop that is not one of the source's. `share-loops` judges it.
fn made() -> LoopFacts {
    LoopFacts { implied: true, ..LoopFacts::default() }
}

fn interchange(stmt: &mut Stmt) {
    let StmtKind::For(outer) = &mut stmt.kind else { return };
    let mut body = std::mem::take(&mut outer.body);
    if let [Stmt { kind: StmtKind::For(inner), location, .. }] = &mut body.stmts[..] {
        // Each header takes its verdict along, and the bodies stay.
        std::mem::swap(outer, inner);
        inner.body = std::mem::take(&mut outer.body);
        inner.facts.restructured =
            Some("it now runs inside the loop that was its body, which threads can share".into());
        std::mem::swap(location, &mut stmt.location);
    }
    outer.body = body;
}

fn distribute(mut stmt: Stmt, cuts: &[usize]) -> Vec<Stmt> {
    let StmtKind::For(counted) = &mut stmt.kind else { return vec![stmt] };
    let mut loops = vec![];
    for &cut in cuts.iter().rev() {
        let body = Block::of(counted.body.stmts.split_off(cut));
        let part = For { body, facts: made(), ..(**counted).clone() };
        loops.push(Stmt::new(StmtKind::For(Box::new(part)), stmt.location));
    }
    counted.body = Block::of(std::mem::take(&mut counted.body.stmts));
    counted.facts.restructured =
        Some(format!("it is split into {} loops, so that threads can share some", cuts.len() + 1));
    stmt.origin = None;
    [stmt].into_iter().chain(loops.into_iter().rev()).collect()
}
