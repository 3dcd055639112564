//! Makes distributed data valid before replicated code reads it.
//!
//! A procedure *serves* itself if it holds the needs for its own reads; otherwise its callers do. Where no
//! place for a need exists, the family is made *eager*: it is gathered right after each loop that writes it.

use crate::analysis::control::{Target, ends_at, own_targets};
use crate::analysis::copies::is_dense;
use crate::analysis::effects::{Access, Effects};
use crate::analysis::points_to::Objects;
use crate::analysis::touches::Touches;
use crate::analysis::{Analysis, Group, Role, Site, by_array, coverage, site};
use crate::distribution::{Describer, Families, Openness, as_footprint, as_multi_io, as_partition, ranges};
use crate::edits::Edits;
use crate::make;
use itertools::Itertools;
use pcc_dialects::ir::*;
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

struct Server<'a, 'p> {
    an: &'a Analysis<'p>,
    families: &'a Families,
    openness: &'a Openness,
    edits: &'a mut Edits,
    serving: FxHashSet<ProcId>,
    eager: BTreeSet<u32>,
}

/// Gives the procedures that serve themselves.
pub fn insert<'p>(
    an: &Analysis<'p>,
    procs: &[&'p Proc],
    families: &Families,
    openness: &Openness,
    edits: &mut Edits,
) -> FxHashSet<ProcId> {
    let mut server =
        Server { an, families, openness, edits, serving: FxHashSet::default(), eager: BTreeSet::new() };
    server.choose_serving(procs);
    for proc in procs {
        if server.serving.contains(&proc.id) {
            server.procedure(proc);
        }
    }
    for proc in procs {
        proc.body.walk(&mut |stmt| {
            let distributes =
                as_partition(stmt).is_some() || stmt.as_task_graph().is_some() || as_multi_io(stmt).is_some();
            let eager = openness.distributed_by(stmt).filter(|it| distributes && server.eager.contains(it));
            server.edits.after(stmt, need(eager.map(DistOp::Family).collect(), false, stmt.location));
        });
    }
    server.serving
}

fn need(setup: Vec<DistOp>, on_root: bool, at: Location) -> Option<Stmt> {
    let setup = Block::of(setup.into_iter().map(|op| make::dist(op, at)).collect());
    (!setup.stmts.is_empty()).then(|| make::dist(DistOp::Need(Need { on_root, setup }), at))
}

impl<'p> Server<'_, 'p> {
    /// Open procedures must serve themselves. A closed one does if it is never called from closed code, so that
    /// what it reads only under a condition is fetched only then.
    fn choose_serving(&mut self, procs: &[&'p Proc]) {
        let mut served_singly: FxHashSet<Site> = FxHashSet::default();
        for proc in procs {
            let (id, sites) = (proc.id, self.an.calls.sites(proc.id));
            let is_spontaneous = self.an.calls.spontaneous.iter().any(|it| it.id == id);
            let reads = self.families.among(self.an.call_touches(id).reads.keys().copied());
            let is_worthwhile = !reads.is_empty()
                && !proc.flags.frozen
                && !self.an.calls.is_recursive(id)
                && sites.iter().all(|it| it.call.is_some() && served_singly.contains(&site(it.stmt)));
            if self.openness.is_open(id) || proc.flags.main || is_spontaneous || is_worthwhile {
                self.serving.insert(id);
                self.each_served(proc, &proc.body, &mut |stmt, whole| {
                    if (!whole || stmt.blocks().is_empty()) && !self.an.only_does_io(proc, stmt) {
                        served_singly.insert(site(stmt));
                    }
                });
            }
        }
    }

    /// Visits the statements that get needs of their own, and says whether those are for the whole statement
    /// or for its header.
    fn each_served(&self, proc: &'p Proc, block: &'p Block, visit: &mut dyn FnMut(&'p Stmt, bool)) {
        for stmt in &block.stmts {
            let is_transparent =
                match &stmt.kind {
                    StmtKind::Dist(_) | StmtKind::Mpi(_) | StmtKind::Where(_) | StmtKind::Forall(_) => false,
                    StmtKind::If { .. } | StmtKind::Switch(_) => true,
                    StmtKind::Scope(_) if proc.language == Language::C && stmt.origin.is_some() => true,
                    _ if stmt.blocks().is_empty() => false,
                    _ => self.openness.is_open_stmt(stmt),
                } || stmt.blocks().iter().any(|inner| !self.an.is_entered_at_top(proc, inner));
            visit(stmt, !is_transparent);
            if is_transparent {
                // The first part of a C `for` is served with its header.
                let skipped = usize::from(matches!(stmt.kind, StmtKind::While(_)));
                stmt.blocks()
                    .into_iter()
                    .skip(skipped)
                    .for_each(|inner| self.each_served(proc, inner, visit));
            }
        }
    }

    fn procedure(&mut self, proc: &'p Proc) {
        let an = self.an;
        // Bounds are evaluated before any statement can run, and a result is read by no statement at all.
        let bounds = an.reads_of(proc, &an.bounds_of(proc).collect_vec(), proc.location);
        self.make_eager(bounds.accesses.iter().map(|it| it.objects.clone()).collect());
        self.make_eager(
            proc.result
                .map(|var| an.points_to.reach(&an.points_to.var(var)))
                .filter(|_| proc.language.is_fortran())
                .unwrap_or_default(),
        );
        if proc.flags.frozen {
            return self.make_eager(an.call_touches(proc.id).reads.keys().copied().collect());
        }
        let mut served = vec![];
        self.each_served(proc, &proc.body, &mut |stmt, whole| served.push((stmt, whole)));
        for (stmt, whole) in served {
            self.guard_open_calls(stmt);
            match as_partition(stmt) {
                Some(partition) => self.partition(proc, stmt, partition),
                None if matches!(stmt.kind, StmtKind::Task(_)) => self.task_graph(proc, stmt),
                None if whole => self.statement(proc, stmt),
                None => self.header(proc, stmt),
            }
        }
    }

    fn make_eager(&mut self, objects: Objects) {
        self.eager.extend(self.families.among(objects.iter()));
    }

    fn reads_distributed(&self, stmt: &'p Stmt) -> bool {
        !self.families.among(self.an.touches(stmt).reads.keys().copied()).is_empty()
    }

    fn statement(&mut self, proc: &'p Proc, stmt: &'p Stmt) {
        if self.reads_distributed(stmt) {
            // Under rank 0's guard a callee cannot communicate.
            let skipped =
                (!self.an.only_does_io(proc, stmt) && stmt.blocks().is_empty()).then_some(&self.serving);
            let needs = self.needs(proc, &self.an.effects(proc, stmt, skipped), stmt.location);
            self.edits.before(stmt, needs);
        }
    }

    fn partition(&mut self, proc: &'p Proc, stmt: &'p Stmt, partition: &'p Partition) {
        let header = partition.body.stmts.iter().filter(|_| partition.order != Order::Owner);
        let describing =
            [stmt].into_iter().chain(&partition.setup.stmts).chain(&partition.results.stmts).chain(header);
        let needs = self.needs_to_evaluate(proc, describing.collect(), stmt.location);
        self.edits.before(stmt, needs);
    }

    /// All tasks are described where their graph starts.
    fn task_graph(&mut self, proc: &'p Proc, stmt: &'p Stmt) {
        let tasks = stmt.as_task_graph().into_iter().flat_map(|graph| &graph.tasks.stmts);
        let setups = tasks.clone().filter_map(Stmt::as_task).flat_map(|task| &task.setup.stmts);
        let needs = self.needs_to_evaluate(proc, tasks.chain(setups).collect(), stmt.location);
        self.edits.before(stmt, needs);
    }

    /// The needs of a compound statement's own expressions, wherever they are evaluated.
    fn header(&mut self, proc: &'p Proc, stmt: &'p Stmt) {
        let (an, at) = (self.an, stmt.location);
        let effects = an.header_effects(proc, stmt, Some(&self.serving));
        let (body, is_plain) = match &stmt.kind {
            StmtKind::For(counted) if counted.test != LoopTest::Counted => {
                (&counted.body, an.is_counted(proc, stmt, counted))
            }
            StmtKind::While(general) => {
                (&general.body, general.step.is_none() && general.start.stmts.is_empty())
            }
            _ => {
                let needs = self.needs(proc, &effects, at);
                return self.edits.before(stmt, needs);
            }
        };
        let needs = if is_plain { self.needs(proc, &effects, at) } else { self.coarse(&effects, at) };
        for first in stmt.blocks().into_iter().rev().skip(1).flat_map(|start| &start.stmts) {
            self.guard_open_calls(first);
            self.edits.before(stmt, self.needs(proc, &an.effects(proc, first, None), at));
        }
        self.edits.before(stmt, needs.clone());
        self.edits.at_end(body, needs.clone());
        for jump in continues(proc, stmt, body) {
            self.edits.before(jump, needs.clone());
        }
    }

    /// No need can stand between a call and the rest of its statement, or before a hidden copy is copied back.
    fn guard_open_calls(&mut self, stmt: &'p Stmt) {
        let an = self.an;
        let distributed: BTreeSet<u32> =
            an.calls.callees(stmt).iter().flat_map(|it| self.openness.distributed_by_call(*it)).collect();
        if distributed.is_empty() {
            return;
        }
        let is_open = |call: &Call| {
            an.points_to
                .callees(call)
                .iter()
                .any(|it| an.points_to.entry(*it).is_some_and(|(proc, _)| self.openness.is_open(proc.id)))
        };
        let (mut calls, mut at_risk) = (vec![], vec![]);
        stmt.walk_nodes(&mut |node| {
            if let Node::Expr(whole @ Expr { kind: ExprKind::Call(call), .. }) = node
                && is_open(call)
            {
                calls.push(whole);
                let copied = call.args.iter().filter(|arg| is_copied(an, call, arg));
                at_risk.extend(copied.map(|arg| an.points_to.operand(&arg.value)));
            }
        });
        // The arguments of a lone call are evaluated before it.
        let lone = calls.iter().exactly_one().ok().copied();
        let mut pending = vec![];
        stmt.parts(&mut |part| pending.push(part));
        while let Some(node) = pending.pop() {
            match node {
                Node::Expr(expr) if lone.is_some_and(|it| std::ptr::eq(it, expr)) => continue,
                Node::Expr(Expr { kind: ExprKind::Load(place), ty }) if !ty.is_pointer() => {
                    at_risk.push(an.points_to.place(place))
                }
                Node::Expr(Expr { kind: ExprKind::Call(call), .. }) if is_open(call) => {}
                Node::Expr(Expr { kind: ExprKind::Call(_) | ExprKind::Opaque(_), .. }) => {
                    let mut touches = Touches::default();
                    an.add_node(node, stmt.location, &mut touches);
                    at_risk.push(touches.reads.into_keys().collect());
                }
                Node::Expr(Expr { kind: ExprKind::Assign { assign, .. }, .. }) if assign.op.is_some() => {
                    at_risk.push(an.points_to.place(&assign.target))
                }
                _ => {}
            }
            node.parts(&mut |part| pending.push(part));
        }
        match &stmt.kind {
            StmtKind::Assign(assign) if assign.op.is_some() => {
                at_risk.push(an.points_to.place(&assign.target))
            }
            StmtKind::Opaque(opaque) => {
                let mut touches = Touches::default();
                an.add_opaque(opaque, stmt.location, &mut touches);
                at_risk.push(touches.reads.into_keys().collect());
            }
            _ => {}
        }
        let at_risk = self.families.among(at_risk.iter().flat_map(Objects::iter));
        self.eager.extend(at_risk.into_iter().filter(|family| distributed.contains(family)));
    }

    fn coarse(&self, effects: &Effects, at: Location) -> Vec<Stmt> {
        let reads = effects.accesses.iter().filter(|it| !it.writes && !it.ty.is_pointer());
        let among = self.families.among(reads.flat_map(|it| it.objects.iter()));
        need(among.into_iter().map(DistOp::Family).collect(), false, at).into_iter().collect()
    }

    /// The needs of a region, after those of the values that describe them.
    fn needs(&self, proc: &'p Proc, effects: &Effects, at: Location) -> Vec<Stmt> {
        let an = self.an;
        let is_distributed =
            |it: &&Access| !it.ty.is_pointer() && !self.families.among(it.objects.iter()).is_empty();
        let describer = Describer::new(an, proc, &effects.accesses, None);
        let mut setups = [vec![], vec![]];
        for accesses in by_array(&effects.accesses.iter().filter(is_distributed).cloned().collect_vec()) {
            // What rank 0 alone stores is broadcast, but only once the statement is over.
            let seen = accesses.iter().filter(|it| !(it.writes && it.for_io)).collect_vec();
            let exposed = seen
                .iter()
                .zip(coverage::exposed(an, &seen, 0))
                .filter(|(_, exposed)| *exposed)
                .map(|(it, _)| *it)
                .collect_vec();
            let name = Group { accesses: accesses[..1].to_vec(), role: Role::ReadOnly }.name(an);
            for (for_io, setup) in [false, true].into_iter().zip(&mut setups) {
                let reads = exposed.iter().copied().filter(|it| it.for_io == for_io).collect_vec();
                setup.extend(describer.reads(&reads, name, self.families));
            }
        }
        let needs = [false, true].into_iter().zip(setups).filter_map(|(on_root, setup)| {
            let tests = ranges::for_sections(&setup, at);
            need(tests.into_iter().chain(setup).dedup().collect(), on_root, at)
        });
        let needs = needs.collect_vec();
        let describing = needs.iter().flat_map(Stmt::blocks).flat_map(|setup| &setup.stmts).collect();
        [self.needs_to_evaluate(proc, describing, at), needs].concat()
    }

    /// The needs of the expressions in these statements themselves.
    fn needs_to_evaluate(&self, proc: &'p Proc, stmts: Vec<&Stmt>, at: Location) -> Vec<Stmt> {
        let mut values = vec![];
        stmts.iter().for_each(|stmt| stmt.parts(&mut |part| loads_in(part, &mut values)));
        if values.is_empty() {
            return vec![];
        }
        let effects = self.an.reads_of(proc, &values, at);
        // A guard protects only its own footprint.
        let is_guarded = stmts.into_iter().filter_map(as_footprint).any(|it| it.guard.is_some());
        if is_guarded { self.coarse(&effects, at) } else { self.needs(proc, &effects, at) }
    }
}

/// Collects the outermost expressions in a node that read a number or call something.
fn loads_in<'e>(node: Node<'e>, found: &mut Vec<&'e Expr>) {
    match node {
        Node::Expr(expr @ Expr { kind: ExprKind::Load(_) | ExprKind::Call(_) | ExprKind::Opaque(_), ty })
            if !ty.is_pointer() =>
        {
            found.push(expr)
        }
        _ => node.parts(&mut |part| loads_in(part, found)),
    }
}

/// Whether a callee may get this argument as a hidden copy.
fn is_copied(an: &Analysis, call: &Call, arg: &Arg) -> bool {
    let Operand::Reference(actual) = &arg.value else { return false };
    an.points_to.callees(call).into_iter().filter_map(|callee| an.points_to.entry(callee)).any(
        |(_, params)| match params.get(arg.position as usize).map(|param| &an.program[*param]) {
            Some(param) if param.ty.is_array() => an.may_be_copied(actual, param),
            _ => !is_dense(actual),
        },
    )
}

/// The jumps in a block that start the next trip of a loop around it.
fn continues<'p>(proc: &Proc, looping: &Stmt, block: &'p Block) -> Vec<&'p Stmt> {
    let mut found = vec![];
    for stmt in &block.stmts {
        if own_targets(stmt)
            .into_iter()
            .any(|it| matches!(it, Target::Continue(_)) && ends_at(proc, it, looping))
        {
            found.push(stmt);
        }
        let inner = stmt.blocks().into_iter().flat_map(|inner| continues(proc, looping, inner));
        found.extend(inner.filter(|jump| !own_targets(jump).into_iter().all(|it| ends_at(proc, it, stmt))));
    }
    found
}
