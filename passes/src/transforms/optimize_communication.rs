//! Drops, hoists and merges the needs of replicated code.
//!
//! The runtime never moves data that is already valid, so this saves planning and messages rather than bytes.
//!
//! - *Hoist*: a need whose data a loop does not redistribute moves out of that loop.
//! - *Merge*: a need moves up to the one before it, so that both travel in one message.
//! - *Drop*: a need goes if its data has been valid since an earlier need, or since the program started.

use crate::analysis::Analysis;
use crate::analysis::control::{leaving, own_targets};
use crate::analysis::touches::{Hazard, LibraryHazard, Touches};
use crate::distribution::{Families, Openness, as_dist};
use crate::edits::Edits;
use crate::{Options, Pass, make};
use itertools::Itertools;
use pcc_dialects::ir::*;

pub const PASS: Pass = Pass {
    name: "optimize-communication",
    summary: "Drops transfers of data that is valid already, hoists them out of loops, and merges neighbours.",
    options: &[],
    run,
};

/// One footprint or family that all ranks, or rank 0, hold.
#[derive(Clone)]
struct Held<'p> {
    part: &'p Stmt,
    on_root: bool,
}

/// What is known to be valid at a point.
#[derive(Clone, Default)]
struct Valid<'p> {
    families: Vec<u32>,
    held: Vec<Held<'p>>,
}

struct Optimizer<'a, 'p> {
    an: &'a Analysis<'p>,
    families: &'a Families,
    openness: &'a Openness,
    proc: &'p Proc,
    edits: &'a mut Edits,
}

fn run(program: &mut Program, _: &Options) -> Result<(), SourceError> {
    let (an, mut edits) = (Analysis::new(program)?, Edits::default());
    let (families, openness) = (Families::of_program(&an), Openness::new(&an));
    for proc in program.procs.values() {
        let at_start = families
            .all()
            .take_while(|_| proc.flags.main && an.calls.sites(proc.id).is_empty())
            .map(|(_, family)| family)
            .unique();
        let valid = Valid { families: at_start.collect(), held: vec![] };
        Optimizer { an: &an, families: &families, openness: &openness, proc, edits: &mut edits }
            .block(&proc.body, valid, None);
    }
    drop(an);
    edits.apply(program);
    Ok(())
}

fn as_need(stmt: &Stmt) -> Option<&Need> {
    if let Some(DistOp::Need(need)) = as_dist(stmt) { Some(need) } else { None }
}

impl<'p> Optimizer<'_, 'p> {
    /// `looping` is the loop whose body this is.
    fn block(&mut self, block: &'p Block, mut valid: Valid<'p>, looping: Option<&'p Stmt>) {
        // The statements since the last need that stays, which a later one would have to cross to join it.
        let mut last: Option<(&'p Need, Vec<&'p Stmt>)> = None;
        let mut is_reached = true;
        for stmt in &block.stmts {
            let Some(need) = as_need(stmt) else {
                let is_barrier =
                    self.may_not_finish(stmt) || matches!(stmt.kind, StmtKind::Label(_) | StmtKind::Entry(_));
                is_reached &= !is_barrier;
                last = last
                    .filter(|(_, between)| !is_barrier && between.len() < 16)
                    .map(|(need, between)| (need, [between, vec![stmt]].concat()));
                self.pass_over(stmt, &mut valid);
                continue;
            };
            let is_conditional =
                need.setup.stmts.iter().any(|it| matches!(as_dist(it), Some(DistOp::Require(_))));
            let parts = need
                .setup
                .stmts
                .iter()
                .filter(|part| is_conditional || !self.is_valid(part, need.on_root, &valid))
                .collect_vec();
            let survives = |across: &'p Stmt| parts.iter().all(|part| self.survives(part, across));
            let stays_put = is_conditional || parts.iter().any(|part| !self.is_free(part));
            let setup = Block::of(parts.iter().copied().cloned().collect());
            let trimmed = (!parts.is_empty())
                .then(|| make::dist(DistOp::Need(Need { on_root: need.on_root, setup }), stmt.location));
            match (looping, &last) {
                _ if parts.is_empty() => self.edits.replace(stmt, |_| vec![]),
                (Some(looping), _) if !stays_put && is_reached && survives(looping) => {
                    self.edits
                        .before(looping, trimmed.map(|need| Stmt { location: looping.location, ..need }));
                    self.edits.replace(stmt, |_| vec![]);
                }
                (_, Some((earlier, between)))
                    if !stays_put
                        && earlier.on_root == need.on_root
                        && between.iter().all(|it| survives(it)) =>
                {
                    self.edits.at_end(&earlier.setup, parts.iter().copied().cloned());
                    self.edits.replace(stmt, |_| vec![]);
                }
                _ => {
                    let dropped = need
                        .setup
                        .stmts
                        .iter()
                        .filter(|it| !parts.iter().any(|kept| std::ptr::eq(*kept, *it)));
                    dropped.for_each(|part| self.edits.replace(part, |_| vec![]));
                    last = Some((need, vec![]));
                }
            }
            valid.held.extend(
                parts
                    .into_iter()
                    .filter(|_| !is_conditional)
                    .map(|part| Held { part, on_root: need.on_root }),
            );
            valid.held.drain(..valid.held.len().saturating_sub(32));
        }
    }

    /// Forgets what a statement may invalidate, and optimizes inside it.
    fn pass_over(&mut self, stmt: &'p Stmt, valid: &mut Valid<'p>) {
        if matches!(stmt.kind, StmtKind::Label(_) | StmtKind::Entry(_))
            || stmt.blocks().iter().any(|it| !self.an.is_entered_at_top(self.proc, it))
        {
            *valid = Valid::default();
        }
        valid.families.retain(|family| !self.openness.distributed_by(stmt).contains(family));
        valid.held.retain(|held| self.survives(held.part, stmt));
        if !matches!(stmt.kind, StmtKind::Dist(_)) {
            let looping = stmt.loop_facts().map(|_| stmt);
            stmt.blocks().into_iter().for_each(|inner| self.block(inner, valid.clone(), looping));
        }
    }

    fn families_of(&self, part: &Stmt) -> Vec<u32> {
        match as_dist(part) {
            Some(DistOp::Footprint(footprint)) => {
                self.families.among(Families::objects(self.an, footprint).iter())
            }
            Some(DistOp::Family(family)) => vec![*family],
            _ => vec![],
        }
    }

    fn is_valid(&self, part: &Stmt, on_root: bool, valid: &Valid) -> bool {
        let held = valid.held.iter().filter(|held| on_root || !held.on_root);
        let is_whole = |family: &u32| {
            valid.families.contains(family)
                || held.clone().any(|it| as_dist(it.part) == Some(&DistOp::Family(*family)))
        };
        let sections = |part| {
            if let Some(DistOp::Footprint(it)) = as_dist(part) {
                Some((&it.base, &it.guard, &it.sections))
            } else {
                None
            }
        };
        self.families_of(part).iter().all(is_whole)
            || (sections(part).is_some() && held.clone().any(|it| sections(it.part) == sections(part)))
    }

    /// Whether a part names the same data, still as valid, after a statement as before it.
    fn survives(&self, part: &'p Stmt, across: &'p Stmt) -> bool {
        let touches = self.an.touches(across);
        let mut survives = !self
            .families_of(part)
            .iter()
            .any(|family| self.openness.distributed_by(across).contains(family));
        part.parts(&mut |node| survives &= self.is_unchanged(node, &touches));
        // A row table may be changed too, and storage may be freed and come back at the same address.
        let follows = matches!(as_dist(part), Some(DistOp::Footprint(it)) if it.sections.iter().any(|it| it.axes.contains(&Axis::Follow)));
        survives && (!follows || touches.writes.is_empty()) && !declares(across)
    }

    fn is_unchanged(&self, node: Node, touches: &Touches) -> bool {
        let mut is_unchanged = true;
        match node {
            Node::Expr(expr) => is_unchanged = self.an.is_steady(expr, touches),
            Node::Place(_) => node.parts(&mut |part| is_unchanged &= self.is_unchanged(part, touches)),
        }
        is_unchanged
    }

    /// Whether a part can be evaluated early: it loads nothing but whole variables that are not distributed.
    fn is_free(&self, part: &Stmt) -> bool {
        let mut is_free = true;
        part.walk_nodes(&mut |node| {
            if let Node::Expr(Expr { kind: ExprKind::Load(place), .. }) = node {
                is_free &= place.as_var().is_some()
                    && self.families.among(self.an.points_to.place(place).iter()).is_empty();
            }
        });
        is_free
    }

    fn may_not_finish(&self, stmt: &'p Stmt) -> bool {
        let ends = |hazard: &Hazard| {
            matches!(hazard, Hazard::Stop | Hazard::Unmodelled | Hazard::Library(_, LibraryHazard::Exits))
        };
        !own_targets(stmt).is_empty()
            || stmt.blocks().iter().any(|it| !leaving(self.proc, it).is_empty())
            || self.an.touches(stmt).hazards.keys().any(ends)
    }
}

/// Whether a statement brings an array into scope, or is a loop that does so on each trip.
fn declares(stmt: &Stmt) -> bool {
    let is_declaration = |it: &Stmt| {
        matches!(as_dist(it), Some(DistOp::Register { .. })) || matches!(it.kind, StmtKind::Opaque(_))
    };
    is_declaration(stmt)
        || (stmt.loop_facts().is_some() && stmt.blocks().iter().flat_map(|it| &it.stmts).any(is_declaration))
}
