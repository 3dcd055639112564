//! The variables that code names. A clause reaches only the names within its construct's own text.

use super::{has_threads, needs_runtime};
use crate::analysis::Analysis;
use itertools::Itertools;
use pcc_dialects::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub type Vars = indexmap::IndexSet<VarId, rustc_hash::FxBuildHasher>;

/// The most bytes of locals in the code that a thread runs. Its stack has 8 MB by default.
pub const MOST_FRAME: u64 = 2 << 20;

/// What some statements name in their own text.
#[derive(Default)]
pub struct Usage {
    /// In the order of the text.
    pub named: Vars,
    pub declared: Vars,
    /// Those that are named in text which is not modelled, and so cannot be replaced.
    pub in_opaque: Vars,
}

impl Usage {
    pub fn of<'s>(program: &Program, stmts: impl IntoIterator<Item = &'s Stmt>) -> Self {
        let mut usage = Self::default();
        stmts.into_iter().for_each(|stmt| stmt.walk(&mut |inner| usage.add_stmt(program, inner)));
        usage
    }

    /// What a statement names itself, and not in the statements inside it.
    pub fn of_header(program: &Program, stmt: &Stmt) -> Self {
        let mut usage = Self::default();
        usage.add_stmt(program, stmt);
        usage
    }

    pub fn of_node(node: Node) -> Self {
        let mut usage = Self::default();
        node.walk(&mut |node| usage.add_node(node));
        usage
    }

    /// The variables that it names and that were declared before it.
    pub fn free(&self) -> impl Iterator<Item = VarId> {
        self.named.difference(&self.declared).copied()
    }

    fn add_stmt(&mut self, program: &Program, stmt: &Stmt) {
        let mut declared = vec![];
        match &stmt.kind {
            StmtKind::Declare(all) => declared.extend(all.iter().map(|it| it.var)),
            StmtKind::Scope(it) => {
                declared.extend(it.bindings.iter().map(|it| it.0).chain(it.locals.clone()))
            }
            StmtKind::For(it) if it.declares => declared.push(it.index),
            StmtKind::For(it) => _ = self.named.insert(it.index),
            StmtKind::Forall(it) => declared.extend(it.indices.iter().map(|it| it.0)),
            StmtKind::Io(io) => {
                self.named.extend(io.loop_indices());
                self.in_opaque.extend(io.loop_indices());
            }
            StmtKind::Opaque(opaque) => self.add_opaque(opaque),
            StmtKind::Omp(op) => self.named.extend(op.clauses.iter().flat_map(|clause| match clause {
                Clause::Data(_, vars) | Clause::Reduction(_, vars) => vars.clone(),
                _ => vec![],
            })),
            _ => {}
        }
        for bounds in declared.iter().flat_map(|var| &program[*var].bounds) {
            for bound in bounds.lower.iter().chain(&bounds.upper) {
                Node::Expr(bound).walk(&mut |node| self.add_node(node));
            }
        }
        // The printer declares generated variables at the top of the procedure, unless a scope lists them.
        let is_scope = matches!(stmt.kind, StmtKind::Scope(_));
        self.declared.extend(declared.into_iter().filter(|var| is_scope || !program[*var].flags.generated));
        stmt.walk_nodes(&mut |node| self.add_node(node));
    }

    fn add_node(&mut self, node: Node) {
        match node {
            Node::Place(place) => self.named.extend(place.as_var()),
            Node::Expr(Expr { kind: ExprKind::Opaque(opaque), .. }) => self.add_opaque(opaque),
            Node::Expr(_) => {}
        }
    }

    fn add_opaque(&mut self, opaque: &Opaque) {
        self.named.extend(opaque.reads.iter().chain(&opaque.writes));
        self.in_opaque.extend(opaque.reads.iter().chain(&opaque.writes));
        // The operands are analysed, but it is the text that is printed.
        for operand in &opaque.operands {
            Node::Expr(operand).walk(&mut |node| {
                if let Node::Place(place) = node {
                    self.in_opaque.extend(place.as_var());
                }
            });
        }
    }
}

/// What a procedure's own text does that matters to the threads which call it.
pub struct Profile {
    /// The variables that it names and that outlive a call of it, each as its piece of storage.
    pub lasting: Vars,
    /// The bytes of its locals that have a constant size.
    pub frame: u64,
    pub is_thread_safe: bool,
}

/// The profiles of all procedures.
pub struct Profiles {
    all: FxHashMap<ProcId, Profile>,
    /// The variables that I/O statements name in namelists, which no clause may make private.
    pub in_namelists: FxHashSet<VarId>,
}

impl Profiles {
    pub fn new(an: &Analysis) -> Self {
        let mut this = Self { all: FxHashMap::default(), in_namelists: FxHashSet::default() };
        for proc in an.program.procs.values() {
            let usage = Usage::of(an.program, &proc.body.stmts);
            let shares_generated = proc.flags.saves_locals
                && (usage.free().any(|var| an.program[var].flags.generated)
                    || proc.body.stmts.iter().any(has_threads));
            let mut named = usage.named;
            named.extend(an.bounds_of(proc).flat_map(|bound| Usage::of_node(Node::Expr(bound)).named));
            let is_own_dummy = |var: &Var| var.owner == Some(proc.id) && var.storage == Storage::Reference;
            let lasting =
                named.into_iter().filter(|var| !an.dies_with(*var, proc) && !is_own_dummy(&an.program[*var]));
            let locals = an.locals(proc).iter().filter(|var| an.dies_with(**var, proc));
            let profile = Profile {
                lasting: lasting.map(|var| an.overlays.piece(var)).collect(),
                frame: locals.map(|var| least_bytes(an.program, &an.program[*var].ty)).sum(),
                is_thread_safe: !shares_generated
                    && proc.body.stmts.iter().all(|stmt| is_thread_safe(stmt, proc.language)),
            };
            this.all.insert(proc.id, profile);
            proc.body.walk(&mut |stmt| {
                let StmtKind::Io(io) = &stmt.kind else { return };
                for (_, specifier) in &io.specifiers {
                    if let Specifier::Namelist(_, members) = specifier {
                        this.in_namelists.extend(members.iter().filter_map(Place::variable));
                    }
                }
            });
        }
        this
    }

    pub fn of(&self, proc: ProcId) -> &Profile {
        &self.all[&proc]
    }
}

/// The bytes of those parts of a value that have a constant size.
pub fn least_bytes(program: &Program, ty: &Type) -> u64 {
    program.bytes_of(ty).unwrap_or_else(|| match ty {
        Type::Array { element, dims, .. } => dims
            .iter()
            .fold(least_bytes(program, element), |bytes, dim| bytes.saturating_mul(dim.extent.unwrap_or(0))),
        Type::Record(id) => {
            let fields = program.records.get(id).into_iter().flat_map(|it| &it.fields);
            fields.map(|field| least_bytes(program, &field.ty)).fold(0, u64::saturating_add)
        }
        _ => 0,
    })
}

/// Whether several threads may run a statement as far as its operations go, whatever data it touches.
pub fn is_thread_safe(stmt: &Stmt, language: Language) -> bool {
    let mut is_safe = true;
    stmt.walk(&mut |inner| {
        is_safe &= !matches!(inner.kind, StmtKind::Dist(_) | StmtKind::Mpi(_) | StmtKind::Task(_));
        inner.parts(&mut |part| is_safe &= !needs_runtime(part, language));
        // gfortran keeps the length of such a result in a static variable.
        inner.walk_nodes(&mut |node| {
            is_safe &= !matches!(node, Node::Expr(Expr { kind: ExprKind::Call(_), ty })
                if *ty.target().unwrap_or(ty).element() == Type::Character { bytes: None });
        });
    });
    is_safe
}

/// Whether a variable is a name that ASSOCIATE or SELECT TYPE gives, which no clause may mention.
pub fn is_associate_name(program: &Program, var: VarId) -> bool {
    let is_param =
        |proc: &Proc| proc.params.iter().chain(proc.entries.iter().flat_map(|it| &it.params)).contains(&var);
    let declared = &program[var];
    declared.storage == Storage::Reference
        && !declared.owner.and_then(|it| program.procs.get(&it)).is_some_and(is_param)
}

/// Whether a statement can be written a second time in its procedure.
pub fn can_be_copied(program: &Program, stmt: &Stmt) -> bool {
    let mut is_plain = true;
    stmt.walk(&mut |inner| {
        is_plain &= match &inner.kind {
            StmtKind::For(counted) => counted.name.is_none(),
            StmtKind::Declare(all) => all.iter().all(|it| program[it.var].storage == Storage::Automatic),
            kind => matches!(
                kind,
                StmtKind::Assign(_) | StmtKind::Eval(_) | StmtKind::If { .. } | StmtKind::Inert(_)
            ),
        };
    });
    is_plain
}
