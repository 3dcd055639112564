//! Who calls whom.

use super::library::{Library, Use};
use super::points_to::PointsTo;
use itertools::Itertools;
use pcc_dialects::ir::*;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxHashMap, FxHashSet};

pub type Procs = indexmap::IndexSet<ProcId, rustc_hash::FxBuildHasher>;

/// A statement that may enter a procedure.
#[derive(Clone, Copy)]
pub struct CallSite<'p> {
    pub caller: &'p Proc,
    pub stmt: &'p Stmt,
    /// The call, if its arguments are bound to the procedure's parameters.
    pub call: Option<&'p Call>,
}

pub struct CallGraph<'p> {
    /// Sets of procedures that call one another, callees first.
    cycles: Vec<Vec<&'p Proc>>,
    recursive: FxHashSet<ProcId>,
    sites: FxHashMap<ProcId, Vec<CallSite<'p>>>,
    callees: FxHashMap<*const Stmt, Vec<ProcId>>,
    /// The same for all statements of each procedure.
    called_by: FxHashMap<ProcId, Vec<ProcId>>,
    /// Procedures that run at times which no call shows: exit handlers, finalizers, constructors.
    pub spontaneous: Vec<&'p Proc>,
    /// The calls of procedures without source.
    pub external: Vec<(ProcId, CallSite<'p>)>,
}

impl<'p> CallGraph<'p> {
    pub fn new(program: &'p Program, library: &Library, points_to: &PointsTo<'p>) -> Self {
        let mut this = Self {
            cycles: vec![],
            recursive: FxHashSet::default(),
            sites: FxHashMap::default(),
            callees: FxHashMap::default(),
            called_by: FxHashMap::default(),
            spontaneous: program.procs.values().filter(|proc| proc.flags.called_implicitly).collect(),
            external: vec![],
        };
        let mut graph: DiGraphMap<usize, ()> = DiGraphMap::new();
        for (number, caller) in program.procs.values().enumerate() {
            graph.add_node(number);
            caller.body.walk(&mut |stmt| {
                for (callee, call) in this.entered_by(stmt, library, points_to) {
                    let site = CallSite { caller, stmt, call };
                    let Some((proc, _)) = points_to.entry(callee) else {
                        this.external.push((callee, site));
                        continue;
                    };
                    graph.add_edge(number, program.procs.get_index_of(&proc.id).unwrap_or(number), ());
                    this.sites.entry(proc.id).or_default().push(site);
                    this.callees.entry(stmt).or_default().push(proc.id);
                    this.called_by.entry(caller.id).or_default().push(proc.id);
                }
            });
        }
        for cycle in petgraph::algo::kosaraju_scc(&graph) {
            let procs = cycle.iter().map(|number| &program.procs[*number]).collect_vec();
            if cycle.len() > 1 || graph.contains_edge(cycle[0], cycle[0]) {
                this.recursive.extend(procs.iter().map(|proc| proc.id));
            }
            this.cycles.push(procs);
        }
        this
    }

    pub fn bottom_up(&self) -> impl DoubleEndedIterator<Item = &[&'p Proc]> {
        self.cycles.iter().map(Vec::as_slice)
    }

    pub fn top_down(&self) -> impl Iterator<Item = &'p Proc> + '_ {
        self.bottom_up().rev().flatten().copied()
    }

    pub fn is_recursive(&self, proc: ProcId) -> bool {
        self.recursive.contains(&proc)
    }

    pub fn sites(&self, proc: ProcId) -> &[CallSite<'p>] {
        self.sites.get(&proc).map_or(&[], Vec::as_slice)
    }

    /// The procedures with a body that a statement's own expressions may enter.
    pub fn callees(&self, stmt: &Stmt) -> &[ProcId] {
        self.callees.get(&std::ptr::from_ref(stmt)).map_or(&[], Vec::as_slice)
    }

    /// The same for a statement and all inside it.
    pub fn callees_within(&self, stmt: &Stmt) -> Vec<ProcId> {
        let mut all = vec![];
        stmt.walk(&mut |inner| all.extend(self.callees(inner)));
        all
    }

    /// These procedures, and all that they may call.
    pub fn reached(&self, from: impl IntoIterator<Item = ProcId>) -> Procs {
        let (mut reached, mut pending) = (Procs::default(), from.into_iter().collect_vec());
        while let Some(proc) = pending.pop() {
            if reached.insert(proc) {
                pending.extend(self.called_by.get(&proc).into_iter().flatten());
            }
        }
        reached
    }

    /// The procedures that may run while a statement does.
    pub fn reached_from(&self, stmt: &Stmt) -> Procs {
        self.reached(self.callees_within(stmt))
    }

    /// The procedures that may run a statement which passes the test, themselves or in a callee.
    pub fn running(&self, test: impl Fn(&Stmt) -> bool) -> Procs {
        let mut found = Procs::default();
        for cycle in self.bottom_up() {
            if cycle.iter().any(|proc| self.runs(&proc.body, &test, &found)) {
                found.extend(cycle.iter().map(|proc| proc.id));
            }
        }
        found
    }

    /// Whether a block may run such a statement, given the procedures that are [`Self::running`] one.
    pub fn runs(&self, block: &Block, test: impl Fn(&Stmt) -> bool, running: &Procs) -> bool {
        block.any(&mut |stmt| test(stmt) || self.callees(stmt).iter().any(|it| running.contains(it)))
    }

    fn entered_by(
        &mut self,
        stmt: &'p Stmt,
        library: &Library,
        points_to: &PointsTo<'p>,
    ) -> Vec<(ProcId, Option<&'p Call>)> {
        let unbound = |procs: Vec<ProcId>| procs.into_iter().map(|proc| (proc, None));
        let mut entered = vec![];
        if let StmtKind::Opaque(opaque) = &stmt.kind {
            entered.extend(unbound(points_to.opaque_callees(opaque)));
        }
        stmt.walk_nodes(&mut |node| match node {
            Node::Expr(Expr { kind: ExprKind::Opaque(it), .. }) => {
                entered.extend(unbound(points_to.opaque_callees(it)))
            }
            Node::Expr(Expr { kind: ExprKind::Call(call), .. }) => {
                for callee in points_to.callees(call) {
                    entered.push((callee, Some(&**call)));
                    for arg in call.args.iter().filter(|_| points_to.entry(callee).is_none()) {
                        let given = points_to.procs(&points_to.operand(&arg.value));
                        match library.get(callee).map(|routine| routine.use_of(arg.position)) {
                            Some(Use::Call) | None => entered.extend(unbound(given)),
                            Some(Use::Defer) => {
                                self.spontaneous
                                    .extend(given.iter().filter_map(|it| Some(points_to.entry(*it)?.0)));
                            }
                            Some(_) => {}
                        }
                    }
                }
            }
            _ => {}
        });
        entered
    }
}
