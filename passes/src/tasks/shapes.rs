//! Roughly how long code runs, and how much of that several ranks can share.
//!
//! It looks only at the nesting of loops, their verdicts and direct calls. So it is cheap enough to tell, before
//! any analysis, that a program has nothing to gain from tasks.

use super::precedence::predecessors;
use crate::analysis::control::constant;
use itertools::Itertools;
use pcc_dialects::ir::*;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxHashMap, FxHashSet};

/// The trips assumed of a loop whose bounds are not constants.
const GUESSED_TRIPS: f64 = 1000.0;
/// A parallel loop with fewer operations is never divided.
const LEAST_DIVIDED: f64 = 2000.0;
const LIBRARY_CALL: f64 = 20.0;

/// Operations, by guessed sizes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shape {
    pub serial: f64,
    pub divisible: f64,
    /// The most ranks that the divisible ones can keep busy.
    pub widest: f64,
    /// Whether some of them are counted only at run time.
    pub is_open_ended: bool,
}

impl Shape {
    pub fn total(self) -> f64 {
        self.serial + self.divisible
    }

    pub fn divisible_percent(self) -> u32 {
        (100.0 * self.divisible / self.total().max(1.0)).round() as u32
    }

    /// `None` if there is no limit, or nothing to divide.
    pub fn most_ranks(self) -> Option<u32> {
        (self.widest.is_finite() && self.widest > 0.0).then(|| self.widest.round().max(2.0) as u32)
    }

    fn then(self, next: Self) -> Self {
        Self {
            serial: self.serial + next.serial,
            divisible: self.divisible + next.divisible,
            widest: self.widest.max(next.widest),
            is_open_ended: self.is_open_ended || next.is_open_ended,
        }
    }

    fn repeated(self, trips: Option<f64>) -> Self {
        // The limit keeps deep nests finite.
        let times = |operations: f64| (operations * trips.unwrap_or(GUESSED_TRIPS)).min(1e30);
        let is_open_ended = self.is_open_ended || trips.is_none();
        Self { serial: times(self.serial), divisible: times(self.divisible), is_open_ended, ..self }
    }
}

pub struct Shapes {
    /// The procedures, callees first.
    pub bottom_up: Vec<ProcId>,
    pub recursive: FxHashSet<ProcId>,
    procs: FxHashMap<ProcId, Shape>,
    /// The dummy arrays, whose declared sizes often say nothing.
    dummies: FxHashSet<VarId>,
}

impl Shapes {
    pub fn new(program: &Program) -> Self {
        let mut calls: DiGraphMap<usize, ()> = DiGraphMap::new();
        for (caller, proc) in program.procs.values().enumerate() {
            calls.add_node(caller);
            proc.body.walk(&mut |stmt| {
                for callee in direct_callees(stmt).iter().filter_map(|it| program.procs.get_index_of(it)) {
                    calls.add_edge(caller, callee, ());
                }
            });
        }
        let dummies =
            program.vars.values().filter(|var| var.storage == Storage::Reference).map(|var| var.id).collect();
        let mut this =
            Self { dummies, bottom_up: vec![], recursive: FxHashSet::default(), procs: FxHashMap::default() };
        for cycle in petgraph::algo::kosaraju_scc(&calls) {
            let procs = cycle.iter().map(|number| &program.procs[*number]).collect_vec();
            if cycle.len() > 1 || calls.contains_edge(cycle[0], cycle[0]) {
                this.recursive.extend(procs.iter().map(|proc| proc.id));
            }
            this.bottom_up.extend(procs.iter().map(|proc| proc.id));
            procs.into_iter().for_each(|proc| this.update(proc));
        }
        this
    }

    /// Takes in a procedure, after those that it calls.
    pub fn update(&mut self, proc: &Proc) {
        let once = self.of_all(&proc.body.stmts);
        self.procs
            .insert(proc.id, if self.recursive.contains(&proc.id) { once.repeated(None) } else { once });
    }

    pub fn of_all(&self, stmts: &[Stmt]) -> Shape {
        stmts.iter().map(|stmt| self.of(stmt)).fold(Shape::default(), Shape::then)
    }

    pub fn of(&self, stmt: &Stmt) -> Shape {
        let blocks = stmt.blocks().into_iter().map(|block| self.of_all(&block.stmts));
        match &stmt.kind {
            StmtKind::For(_) | StmtKind::While(_) => {
                let whole = blocks.fold(self.of_own(stmt), Shape::then).repeated(self.trips(stmt));
                let is_divided =
                    is_divisible(stmt) && (whole.is_open_ended || whole.total() >= LEAST_DIVIDED);
                if is_divided {
                    Shape { serial: 0.0, divisible: whole.total(), widest: f64::INFINITY, ..whole }
                } else {
                    whole
                }
            }
            StmtKind::If { .. } | StmtKind::Switch(_) => {
                // Of equal arms the first counts, since the second may be a serial copy of a shared loop.
                let longest = blocks.rev().max_by(|left, right| left.total().total_cmp(&right.total()));
                self.of_own(stmt).then(longest.unwrap_or_default())
            }
            StmtKind::Omp(op) if matches!(op.construct, Construct::Parallel | Construct::ParallelFor) => {
                let whole = blocks.fold(Shape::default(), Shape::then);
                Shape { serial: 0.0, divisible: whole.total(), widest: f64::INFINITY, ..whole }
            }
            StmtKind::Task(op) => match &**op {
                TaskOp::Graph(graph) if graph.schedule.is_some() => self.of_scheduled(graph),
                _ => blocks.fold(Shape::default(), Shape::then),
            },
            _ => blocks.fold(self.of_own(stmt), Shape::then),
        }
    }

    /// The trips that count of a loop, if they are known.
    fn trips(&self, stmt: &Stmt) -> Option<f64> {
        // No task holds such a loop, and it may be there only for debugging.
        let blockers = stmt.loop_facts().and_then(|facts| facts.verdict.as_ref()).map(|it| &it.blockers);
        if blockers.is_some_and(|all| all.iter().any(|reason| reason.code == "input-output")) {
            return Some(1.0);
        }
        constant_trips(stmt).or_else(|| self.declared_trips(stmt).filter(|trips| *trips < GUESSED_TRIPS))
    }

    /// The least declared extent that a loop's index runs along.
    fn declared_trips(&self, stmt: &Stmt) -> Option<f64> {
        let StmtKind::For(counted) = &stmt.kind else { return None };
        let is_index = |it: &Subscript| matches!(it, Subscript::At(at) if at.as_load().and_then(Place::as_var) == Some(counted.index));
        let mut extents = vec![];
        counted.body.walk(&mut |inner| {
            inner.walk_nodes(&mut |node| {
                if let Node::Place(Place { kind: PlaceKind::Index(array, subscripts), .. }) = node
                    && array.as_var().is_some_and(|var| !self.dummies.contains(&var))
                {
                    let dims = subscripts.iter().zip(array.ty.dims()).filter(|(it, _)| is_index(it));
                    extents.extend(dims.filter_map(|(_, dim)| dim.extent));
                }
            })
        });
        extents.into_iter().min().map(|extent| extent as f64)
    }

    fn of_own(&self, stmt: &Stmt) -> Shape {
        let mut shape = Shape::default();
        stmt.walk_nodes(&mut |node| {
            let unseen = Shape { serial: LIBRARY_CALL, ..Shape::default() };
            shape = shape.then(match node {
                Node::Expr(Expr { kind: ExprKind::Call(call), .. }) => match call.callee {
                    Callee::Direct(callee, _) => self.procs.get(&callee).copied().unwrap_or(unseen),
                    _ => unseen,
                },
                Node::Expr(_) => Shape { serial: 0.5, ..Shape::default() },
                Node::Place(_) => Shape::default(),
            });
        });
        shape
    }

    /// Of tasks that run side by side, only the longest chain is serial. Without divided loops, they keep as many
    /// ranks busy as that chain fits into their time.
    fn of_scheduled(&self, graph: &TaskGraph) -> Shape {
        let (mut whole, mut chains) = (Shape::default(), Vec::<f64>::new());
        for (task, earlier) in graph.members().zip(predecessors(graph.members().map(|it| &it.facts))) {
            let own = self.of_all(&task.body.stmts);
            chains.push(own.serial + earlier.iter().map(|(from, _)| chains[*from]).fold(0.0, f64::max));
            whole = whole.then(own);
        }
        let serial = chains.into_iter().fold(0.0, f64::max);
        if whole.widest.is_finite() {
            let widest =
                whole.widest.max(1.0) * (whole.total() / serial.max(1.0)).min(graph.tasks.stmts.len() as f64);
            return Shape { serial: 0.0, divisible: whole.total(), widest, ..whole };
        }
        Shape { serial, divisible: whole.total() - serial, ..whole }
    }
}

/// Whether a statement is a loop whose iterations several ranks can work on at once.
pub fn is_divisible(stmt: &Stmt) -> bool {
    stmt.loop_facts().and_then(|facts| facts.verdict.as_ref()).is_some_and(|it| it.class != LoopClass::Serial)
}

/// The procedures that a statement's own expressions call by name.
pub fn direct_callees(stmt: &Stmt) -> Vec<ProcId> {
    let mut callees = vec![];
    stmt.walk_nodes(&mut |node| {
        if let Node::Expr(Expr { kind: ExprKind::Call(call), .. }) = node
            && let Callee::Direct(callee, _) = call.callee
        {
            callees.push(callee);
        }
    });
    callees
}

fn constant_trips(stmt: &Stmt) -> Option<f64> {
    let StmtKind::For(counted) = &stmt.kind else { return None };
    let [first, limit, step] = [&counted.first, &counted.limit, &counted.step].map(constant);
    Some(((limit? as f64 - first? as f64) / step.filter(|step| *step != 0)? as f64 + 1.0).max(0.0))
}
