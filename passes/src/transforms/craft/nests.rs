//! Checks that a loop can be shared, and finds the attribute that it needs for each variable. Nothing is changed here.

use super::Settings;
use super::array_syntax::{self, ArrayForm};
use super::references::code_of;
use crate::analysis::control::{constant, leaving};
use crate::analysis::effects::update_in;
use crate::analysis::points_to::{ObjectId, Objects};
use crate::analysis::reasons::Why;
use crate::analysis::verdict::Body;
use crate::analysis::{Analysis, Group, Role};
use crate::distribution::Describer;
use crate::distribution::estimates::literal_trips;
use crate::edits::Edits;
use crate::renaming::mentions;
use itertools::Itertools;
use pcc_dialects::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Nest<'p> {
    pub proc: &'p Proc,
    pub stmt: &'p Stmt,
    /// The loops that can be shared, from the outermost; after `layouts`, those that are.
    pub levels: Vec<&'p For>,
    /// The element that an iteration runs on, which `layouts` chooses.
    pub on: Option<Place>,
    pub array_form: Option<ArrayForm<'p>>,
    /// The operations in all its runs, roughly.
    pub weight: f64,
    /// What it writes that must be shared, and what must be private, each with its name.
    shared: Vec<(Name, Objects)>,
    private: Vec<(Name, Objects)>,
    pub private_vars: Vec<VarId>,
    /// Scalars of which each processor accumulates a part, and whether the loop can use another name for that.
    pub partials: Vec<(Place, Combiner, bool)>,
    /// Arrays that are reductions, with the statements that update them.
    pub guarded: Vec<(Option<VarId>, Vec<&'p Stmt>)>,
    pub last_values: Vec<Place>,
    pub inductions: Vec<(Place, Expr)>,
    pub keeps_index: bool,
}

/// The attributes that the whole program's nests agree on.
#[derive(Default)]
pub struct Attributes {
    pub shared: FxHashSet<ObjectId>,
    pub private: FxHashSet<ObjectId>,
}

/// The placed loops that can be shared together, the heaviest first. The others get their reasons.
pub fn admit<'p>(an: &Analysis<'p>, settings: Settings, edits: &mut Edits) -> (Vec<Nest<'p>>, Attributes) {
    let mut refuse = |stmt: &Stmt, reason: Reason| edits.note(stmt, |facts| facts.undivided = Some(reason));
    let mut nests = vec![];
    for (proc, stmt, runs) in loops_with_runs(an) {
        let Some(facts) = stmt.loop_facts() else { continue };
        let is_ruled_out = facts.undivided.as_ref().is_some_and(|it| it.code == "not-shared");
        match (facts.placement.is_some() || is_ruled_out).then(|| check(an, proc, stmt, settings)) {
            Some(Ok(nest)) if !is_ruled_out => nests.push(Nest { weight: runs * size(stmt), ..nest }),
            Some(Err(reason)) => refuse(stmt, reason),
            _ => {}
        }
    }
    nests.sort_by(|left, right| right.weight.total_cmp(&left.weight));
    let mut attributes = Attributes::default();
    nests.retain(|nest| {
        attributes.add(nest).map_err(|why| refuse(nest.stmt, why.at(nest.stmt.location))).is_ok()
    });
    attributes.share_totals(an, &nests, settings.notation);
    (nests, attributes)
}

impl Attributes {
    /// A variable has one attribute in all the program, so of two nests that differ, the lighter gives way.
    fn add(&mut self, nest: &Nest) -> Result<(), Why> {
        let clash = |wanted: &[(Name, Objects)], other: &FxHashSet<ObjectId>| {
            wanted
                .iter()
                .find(|(_, objects)| objects.iter().any(|it| other.contains(&it)))
                .map(|(name, _)| *name)
        };
        if let Some(name) = clash(&nest.shared, &self.private).or_else(|| clash(&nest.private, &self.shared))
        {
            return Err(Why::NotInCraft(format!("`{name}` would be both shared and private")));
        }
        self.shared.extend(nest.shared.iter().flat_map(|(_, objects)| objects.iter()));
        self.private.extend(nest.private.iter().flat_map(|(_, objects)| objects.iter()));
        Ok(())
    }

    /// A reduction's own variable is the shared total, unless some nest needs it private.
    fn share_totals(&mut self, an: &Analysis, nests: &[Nest], notation: Notation) {
        let mut totals = vec![];
        for nest in nests.iter().filter(|_| notation == Notation::Craft) {
            for (place, _, can_rename) in &nest.partials {
                let objects = an.points_to.place(place);
                if *can_rename && nest.is_loop() {
                    totals.extend(objects.iter());
                } else {
                    self.private.extend(objects.iter());
                }
            }
        }
        self.shared.extend(totals.into_iter().filter(|it| !self.private.contains(it)));
    }
}

/// Every loop that runs, and roughly how often it starts.
fn loops_with_runs<'p>(an: &Analysis<'p>) -> Vec<(&'p Proc, &'p Stmt, f64)> {
    let (mut loops, mut calls) = (vec![], FxHashMap::<ProcId, f64>::default());
    for proc in an.calls.top_down() {
        let runs = calls.get(&proc.id).copied().unwrap_or(1.0);
        let mut pending = proc.body.stmts.iter().rev().map(|stmt| (stmt, runs)).collect_vec();
        while let Some((stmt, runs)) = pending.pop() {
            an.calls.callees(stmt).iter().for_each(|callee| *calls.entry(*callee).or_default() += runs);
            loops.extend(stmt.loop_facts().map(|_| (proc, stmt, runs)));
            let inner = stmt.blocks().into_iter().flat_map(|block| &block.stmts).rev();
            pending.extend(inner.map(|it| (it, runs * trips(stmt))));
        }
    }
    loops
}

fn trips(stmt: &Stmt) -> f64 {
    stmt.loop_facts().map_or(1.0, |_| literal_trips(stmt))
}

fn size(stmt: &Stmt) -> f64 {
    let mut own = 0.0;
    stmt.walk_nodes(&mut |_| own += 1.0);
    own + trips(stmt) * stmt.blocks().into_iter().flat_map(|block| &block.stmts).map(size).sum::<f64>()
}

pub fn check<'p>(
    an: &Analysis<'p>,
    proc: &'p Proc,
    stmt: &'p Stmt,
    settings: Settings,
) -> Result<Nest<'p>, Reason> {
    let refusal = |why: &str| Why::NotInCraft(why.into()).at(stmt.location);
    let judgement = an.judge(proc, stmt);
    let (StmtKind::For(counted), Some(body), LoopClass::Parallel) =
        (&stmt.kind, judgement.body, judgement.verdict.class)
    else {
        return Err(refusal("its iterations must run in order"));
    };
    let mut nest = Nest {
        proc,
        stmt,
        levels: vec![counted],
        on: None,
        array_form: None,
        weight: 0.0,
        shared: vec![],
        private: vec![(an.program[counted.index].name, an.points_to.var(counted.index))],
        private_vars: vec![],
        partials: vec![],
        guarded: vec![],
        last_values: vec![],
        inductions: vec![],
        keeps_index: an.is_live_after(proc, stmt, &an.points_to.var(counted.index)),
    };
    for group in &body.groups {
        nest.add(an, &body, group, settings.strict).map_err(|why| why.at(stmt.location))?;
    }
    if nest.last_values.is_empty() && nest.inductions.is_empty() && !nest.keeps_index {
        nest.levels = tight_levels(an, stmt, counted);
        let is_wanted = settings.array_syntax && !counted.facts.implied;
        nest.array_form = is_wanted.then(|| array_syntax::restate(an, &nest, settings.strict)).flatten();
    } else if constant(&counted.step).is_none() || !has_plain_bounds(an, stmt, counted) {
        return Err(refusal("its last iteration cannot be named outside it"));
    }
    Ok(nest)
}

impl<'p> Nest<'p> {
    /// Whether it is written as a loop, and not in array syntax.
    pub fn is_loop(&self) -> bool {
        self.array_form.is_none() && !self.levels[0].facts.implied
    }

    fn add(&mut self, an: &Analysis<'p>, body: &Body, group: &Group, strict: bool) -> Result<(), Why> {
        let (name, counted) = (group.name(an), self.levels[0]);
        let storage = (name, group.writes().map(|it| it.objects.clone()).collect());
        let describer =
            Describer::new(an, self.proc, &body.iterations.each.accesses, Some(body.iterations.index));
        let local = group.accesses[0]
            .address
            .place()
            .and_then(Place::variable)
            .and_then(|it| an.local_twin(self.proc, it));
        let cell = group.cell().and_then(|it| describer.place(it)).filter(|it| it.ty.is_arithmetic());
        let scalar = cell.filter(|it| it.as_var().is_some_and(|var| !an.program[var].flags.optional));
        let scalar = scalar.filter(|it| an.can_assign(self.proc, it));
        let refusal = |what: &str| Why::NotInCraft(format!("`{name}` {what}"));
        match &group.role {
            Role::ReadOnly => {}
            Role::Independent { .. } => self.shared.push(storage),
            Role::Private { .. } => {
                self.private.push(storage);
                self.private_vars.extend(local.filter(|var| !an.program[*var].flags.generated));
                if an.outlives(self.proc, self.stmt, group) {
                    let is_plain = group.is_written_alike(an, &body.iterations)
                        && leaving(self.proc, &counted.body).is_empty();
                    let kept = scalar
                        .filter(|_| is_plain)
                        .ok_or_else(|| refusal("is private, and is read after it"))?;
                    self.last_values.push(kept);
                }
            }
            Role::Induction(step) => {
                let known = scalar.filter(|it| it.ty.is_integer()).zip(describer.unguarded(step));
                let known = known.filter(|(_, step)| an.is_steady(step, &an.touches(self.stmt)));
                self.inductions.push(known.ok_or(Why::CarriedScalar(name))?);
                self.private.push(storage);
                self.private_vars.extend(local);
            }
            Role::Reduction(Combiner::Sum | Combiner::Product)
                if strict && group.accesses[0].ty.is_floating() =>
            {
                return Err(Why::StrictReduction(name));
            }
            Role::Reduction(Combiner::With | Combiner::ForgetfulMin | Combiner::ForgetfulMax)
            | Role::Carried(_) => {
                return Err(refusal("depends on the order in which processors finish"));
            }
            Role::Reduction(op) => {
                let writers = an.writers(&counted.body, &storage.1, group.accesses[0].tag);
                if let Some(place) = scalar {
                    let can_rename = self.can_rename(an, &place, &writers);
                    self.partials.push((place, *op, can_rename));
                } else if writers.iter().all(|it| is_whole_update(it, self.proc.language)) {
                    self.guarded.push((local, writers));
                    self.shared.push(storage);
                } else {
                    return Err(refusal("is updated by more than one statement at a time"));
                }
            }
        }
        Ok(())
    }

    /// Whether only the loop's own text reaches a local, and no directive of the user's names it.
    fn can_rename(&self, an: &Analysis, scalar: &Place, writers: &[&Stmt]) -> bool {
        let Some(var) = scalar.as_var().map(|var| &an.program[var]) else { return false };
        let is_local = matches!(var.storage, Storage::Automatic | Storage::Static)
            && var.owner == Some(self.proc.id)
            && self.proc.result != Some(var.id)
            && !self.proc.params.contains(&var.id);
        let mut is_plain = !has_directive(self.stmt);
        self.stmt.walk(&mut |inner| {
            let mut is_named = matches!(&inner.kind, StmtKind::Opaque(_));
            inner.parts(&mut |part| is_named |= mentions(part, var.id));
            is_plain &= !is_named || matches!(inner.kind, StmtKind::Assign(_) | StmtKind::If { .. });
        });
        let sets_it = |it: &&Stmt| {
            matches!(&it.kind, StmtKind::Assign(assign) if assign.target == *scalar)
                && an.calls.callees(it).is_empty()
        };
        is_local && is_plain && writers.iter().all(sets_it)
    }
}

/// Whether a statement both reads and writes what it updates, so that a critical section can hold it alone.
fn is_whole_update(stmt: &Stmt, language: Language) -> bool {
    match &stmt.kind {
        StmtKind::Assign(assign) => update_in(assign, language).is_some() || assign.target.ty.is_array(),
        other => matches!(other, StmtKind::Eval(_)),
    }
}

pub fn has_directive(stmt: &Stmt) -> bool {
    stmt.any(&mut |inner| inner.advice().is_some_and(|it| it.line > 0))
}

/// Whether a loop's bounds can be evaluated again, anywhere in the nest or after it.
pub fn has_plain_bounds<'p>(an: &Analysis<'p>, nest: &'p Stmt, counted: &For) -> bool {
    let is_call = |node: Node| matches!(node, Node::Expr(Expr { kind: ExprKind::Call(_), .. }));
    let is_plain =
        |it: &Expr| an.is_steady(it, &an.touches(nest)) && !Node::Expr(it).any(&mut |node| is_call(node));
    [&counted.first, &counted.limit, &counted.step].into_iter().all(is_plain)
}

/// A loop, and those tightly nested in it whose iterations can be shared along with its own.
fn tight_levels<'p>(an: &Analysis<'p>, nest: &'p Stmt, outermost: &'p For) -> Vec<&'p For> {
    let outer_roles = outermost.facts.verdict.iter().flat_map(|it| &it.roles).collect_vec();
    let next = |outer: &&'p For| {
        let [Stmt { kind: StmtKind::For(inner), .. }] = code_of(outer)[..] else { return None };
        let verdict = inner.facts.verdict.as_ref().filter(|it| it.class == LoopClass::Parallel)?;
        let needs_no_more =
            verdict.roles.iter().all(|role| role.is == "private" || outer_roles.contains(&role));
        let is_same_kind = inner.facts.implied == outermost.facts.implied;
        (needs_no_more && is_same_kind && has_plain_bounds(an, nest, inner)).then_some(&**inner)
    };
    std::iter::successors(Some(outermost), next).collect()
}
