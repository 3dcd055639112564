//! The analyses that all targets share. Each is computed when first asked for.
//!
//! From coarse to fine: `points_to` finds the objects behind a place; `touches` the objects that code reads
//! and writes; `effects` the elements; `dependence`, `coverage` and `liveness` compare those; and `verdict`
//! draws the conclusion for one loop.

pub mod advice;
mod aliasing;
mod allocators;
pub mod axes;
mod bands;
pub mod call_graph;
mod checks;
mod conflicts;
pub(crate) mod constraints;
pub mod control;
pub mod copies;
pub mod coverage;
mod dependence;
mod disproof;
pub mod effects;
pub(crate) mod isl;
pub mod library;
mod liveness;
pub mod points_to;
mod questions;
pub mod reasons;
mod roles;
mod settled;
mod sizes;
pub mod storage;
pub mod streams;
mod switches;
pub mod symbolic;
pub mod touches;
pub mod unevenness;
mod unwritten;
mod variables;
pub mod verdict;

pub use allocators::{Site, reallocated, site};
pub use roles::{Group, Role, by_array};

use call_graph::CallGraph;
use library::{Kind, Library};
use pcc_dialects::ir::*;
use points_to::{ObjectId, Objects, PointsTo};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::{OnceCell, RefCell};
use std::hash::Hash;
use std::rc::Rc;

pub struct Analysis<'p> {
    pub program: &'p Program,
    pub library: Rc<Library>,
    pub overlays: storage::Overlays,
    pub points_to: PointsTo<'p>,
    pub calls: CallGraph<'p>,
    pub symbols: symbolic::Symbols,
    pub(crate) isl: isl::Context,
    locals: FxHashMap<ProcId, Vec<VarId>>,
    /// The variables that code without source can name.
    public_objects: Objects,
    layouts: OnceCell<Table<ObjectId, Vec<Spread>>>,
    pointed_at: OnceCell<FxHashSet<ObjectId>>,
    has_views_of_parts: OnceCell<bool>,
    switches: switches::Switches,
    /// These two are kept apart for when the switches are off.
    touch_caches: [touches::TouchCache; 2],
    summaries: Memo<(ProcId, bool), Rc<effects::Summary>>,
    guesses: OnceCell<effects::Guesses>,
    scaling: Memo<Site, bool>,
    settled: OnceCell<settled::Settled>,
    settled_here: Memo<(ProcId, VarId), bool>,
    liveness: liveness::Liveness<'p>,
    ways_out: Memo<Site, Option<Location>>,
    jump_counts: Memo<ProcId, Rc<FxHashMap<Option<Name>, usize>>>,
    entered_at_top: Memo<Site, bool>,
    steady_bounds: Memo<VarId, bool>,
    unforeseen: OnceCell<call_graph::Procs>,
    declared_in_loops: Memo<ProcId, Rc<FxHashSet<VarId>>>,
    local_names: Memo<ProcId, Rc<FxHashSet<Name>>>,
}

impl<'p> Analysis<'p> {
    pub fn new(program: &'p Program) -> Result<Self, SourceError> {
        let library = Rc::new(Library::new(program)?);
        let overlays = storage::Overlays::new(program);
        let points_to = PointsTo::new(program, library.clone(), &overlays);
        let calls = CallGraph::new(program, &library, &points_to);
        let mut locals: FxHashMap<ProcId, Vec<VarId>> = FxHashMap::default();
        for (owner, var) in program.vars.values().filter_map(|var| Some((var.owner?, var.id))) {
            locals.entry(owner).or_default().push(var);
        }
        let is_public = |var: &&Var| var.owner.is_none() || matches!(var.storage, Storage::Overlay { .. });
        let public_objects = points_to
            .reach(&program.vars.values().filter(is_public).map(|it| points_to.var(it.id)).collect());
        let this = Self {
            program,
            library,
            overlays,
            points_to,
            calls,
            symbols: Default::default(),
            isl: Default::default(),
            locals,
            public_objects,
            layouts: Default::default(),
            pointed_at: Default::default(),
            has_views_of_parts: Default::default(),
            switches: Default::default(),
            touch_caches: Default::default(),
            summaries: Default::default(),
            guesses: Default::default(),
            scaling: Default::default(),
            settled: Default::default(),
            settled_here: Default::default(),
            liveness: Default::default(),
            ways_out: Default::default(),
            jump_counts: Default::default(),
            entered_at_top: Default::default(),
            steady_bounds: Default::default(),
            unforeseen: Default::default(),
            declared_in_loops: Default::default(),
            local_names: Default::default(),
        };
        this.summarize_touches();
        this.settled.get_or_init(|| this.settle());
        Ok(this)
    }

    /// The table's line for the procedure without source that an expression calls.
    pub fn routine(&self, expr: &Expr) -> Option<&library::Routine> {
        let ExprKind::Call(call) = &expr.kind else { return None };
        let Callee::Direct(callee, _) = call.callee else { return None };
        self.library.get(callee).filter(|_| self.points_to.entry(callee).is_none())
    }

    /// Whether a statement does I/O and, apart from storing what it reads, nothing else.
    pub fn only_does_io(&self, proc: &Proc, stmt: &Stmt) -> bool {
        let mut output = match &stmt.kind {
            StmtKind::Io(io) if !io.is_internal() => None,
            StmtKind::Eval(call)
                if proc.language == Language::C
                    && self.routine(call).is_some_and(|it| it.kind == Kind::Output) =>
            {
                Some(call)
            }
            _ => return false,
        };
        // Output that may call parallel code runs on all ranks where it can: theirs is discarded.
        let is_discarded = match &stmt.kind {
            StmtKind::Io(io) => is_plain_print(io),
            _ => true,
        };
        let mut is_pure = !proc.flags.frozen && (!is_discarded || self.calls.callees(stmt).is_empty());
        stmt.walk_nodes(&mut |node| match node {
            Node::Expr(_) if output.take().is_some() => {}
            Node::Expr(Expr { kind: ExprKind::Assign { .. }, .. }) => is_pure = false,
            Node::Expr(Expr { kind: ExprKind::Call(_) | ExprKind::Opaque(_), .. }) => {
                let mut touches = touches::Touches::default();
                self.add_node(node, stmt.location, &mut touches);
                is_pure &= touches.writes.is_empty() && touches.hazards.is_empty();
            }
            _ => {}
        });
        is_pure
    }
}

/// Whether a statement only writes to standard output or standard error.
pub fn is_plain_print(io: &Io) -> bool {
    let is_standard = match io.specifier("unit") {
        Some(Specifier::Star) => true,
        Some(Specifier::In(unit)) => matches!(control::constant(unit), Some(0 | 6)),
        _ => false,
    };
    let is_plain = |(_, it): &(Name, Specifier)| !matches!(it, Specifier::Out(_) | Specifier::Jump(_));
    io.verb == IoVerb::Write && is_standard && io.specifiers.iter().all(is_plain)
}

/// Results that are computed once.
struct Memo<K, V>(RefCell<FxHashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    fn get_or(&self, key: K, compute: impl FnOnce() -> V) -> V {
        if let Some(known) = self.0.borrow().get(&key) {
            return known.clone();
        }
        let value = compute();
        self.0.borrow_mut().insert(key, value.clone());
        value
    }
}
