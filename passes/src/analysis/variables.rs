//! Facts about variables and types.

use super::Analysis;
use super::points_to::{ObjectId, Objects};
use super::symbolic::Poly;
use super::touches::Tag;
use crate::make;
use pcc_dialects::ir::*;
use rustc_hash::FxHashSet;
use std::rc::Rc;

impl<'p> Analysis<'p> {
    pub fn is_fortran(&self, var: VarId) -> bool {
        self.program.files.get(&self.program[var].location.file).is_some_and(|it| it.language.is_fortran())
    }

    /// Where a variable's data is: in itself, or if it is a pointer, in what it leads to.
    pub fn storage_of(&self, var: VarId) -> Objects {
        let own = self.points_to.var(var);
        if self.program[var].ty.is_pointer() {
            self.points_to.reach(&self.points_to.contents(&own))
        } else {
            own
        }
    }

    pub fn locals(&self, proc: &Proc) -> &[VarId] {
        self.locals.get(&proc.id).map_or(&[], Vec::as_slice)
    }

    /// Whether a variable's value is lost when `proc` returns.
    pub fn dies_with(&self, var: VarId, proc: &Proc) -> bool {
        let var = &self.program[var];
        var.owner == Some(proc.id)
            && matches!(var.storage, Storage::Automatic | Storage::Overlay { automatic: true, .. })
    }

    /// The bounds that a Fortran procedure evaluates on entry, and those of a C function's parameters.
    pub fn bounds_of(&self, proc: &'p Proc) -> impl Iterator<Item = &'p Expr> {
        let vars = if proc.language == Language::C { &proc.params } else { self.locals(proc) };
        let program = self.program;
        vars.iter().flat_map(move |var| bounds(&program[*var]))
    }

    /// The bounds that a C declaration or a Fortran BLOCK evaluates where it stands.
    pub(super) fn bounds_at(&self, stmt: &Stmt) -> Vec<&'p Expr> {
        let vars = match &stmt.kind {
            StmtKind::Declare(all) => all.iter().map(|it| it.var).collect(),
            StmtKind::Scope(scope) => scope.locals.clone(),
            _ => vec![],
        };
        vars.into_iter().flat_map(|var| bounds(&self.program[var])).collect()
    }

    /// Whether an array's declared bounds keep their values for as long as it lives.
    pub fn has_steady_bounds(&self, var: &Var) -> bool {
        self.steady_bounds.get_or(var.id, || {
            let Some(owner) = var.owner.and_then(|owner| self.program.procs.get(&owner)) else {
                return false;
            };
            let body = self.as_it_is(|| self.block_touches(&owner.body));
            var.bounds
                .iter()
                .flat_map(|it| it.lower.iter().chain(&it.upper))
                .all(|bound| self.is_steady(bound, &body))
        })
    }

    /// The least and greatest value that an entry of a short constant table can have, such as a stencil's offsets.
    pub(super) fn range_of_entries(&self, proc: &Proc, entry: &Place) -> Option<[Poly; 2]> {
        let PlaceKind::Index(table, _) = &entry.kind else { return None };
        let var = &self.program[table.as_var()?];
        let is_short = self.program.bytes_of(&var.ty).is_some_and(|bytes| (1..=512).contains(&bytes));
        let is_written = |proc: &&Proc| {
            self.as_it_is(|| self.call_touches(proc.id)).clobbers(&self.points_to.var(var.id), Tag::ANY)
        };
        let roots = || self.program.main().into_iter().chain(self.calls.spontaneous.iter().copied());
        let is_fixed =
            var.flags.constant || (self.program.main().is_some() && !roots().any(|it| is_written(&it)));

        let is_usable = is_short
            && var.storage == Storage::Static
            && is_fixed
            && matches!(entry.ty, Type::Int { signed: true, .. });
        let extreme = |(in_c, in_fortran): (&str, &str)| match proc.language {
            Language::C => {
                make::runtime_call(in_c, [Operand::Reference((**table).clone())], entry.ty.clone())
            }
            _ => make::intrinsic(in_fortran, [make::value((**table).clone().load())], entry.ty.clone()),
        };
        let is_in_scope = proc.language.is_fortran() || var.owner.is_none() || self.is_declared_first(var);
        (is_usable && is_in_scope).then(|| {
            [("least", "minval"), ("greatest", "maxval")].map(|names| self.symbols.input(extreme(names)))
        })
    }

    /// Whether a C local is declared before any loop of its function.
    fn is_declared_first(&self, var: &Var) -> bool {
        let body = var
            .owner
            .and_then(|owner| self.program.procs.get(&owner))
            .into_iter()
            .flat_map(|it| &it.body.stmts);
        let mut opening = body.take_while(|stmt| stmt.blocks().is_empty());
        opening
            .any(|stmt| matches!(&stmt.kind, StmtKind::Declare(all) if all.iter().any(|it| it.var == var.id)))
    }

    pub fn is_pointed_at(&self, object: ObjectId) -> bool {
        self.pointed_at.get_or_init(|| self.points_to.all_targets().collect()).contains(&object)
    }

    /// Whether copying a value of this type copies storage that it owns: it has allocatable components.
    pub fn owns_storage(&self, ty: &Type) -> bool {
        let is_owner = |field: &Field| {
            matches!(field.ty, Type::Pointer { kind: PointerKind::Allocatable, .. })
                || self.owns_storage(&field.ty)
        };
        match ty.element() {
            Type::Record(id) => {
                self.program.records.get(id).is_none_or(|record| record.fields.iter().any(is_owner))
            }
            other => *other == Type::Unknown,
        }
    }

    /// The dummy arguments that a call changes before the first statement: INTENT(OUT) gives components their default
    /// values, and frees what is allocatable.
    pub fn reset_on_entry(&self, proc: &Proc) -> impl Iterator<Item = &'p Var> {
        let params = proc.params.iter().chain(proc.entries.iter().flat_map(|it| &it.params));
        params.map(|it| &self.program[*it]).filter(|var| {
            let is_plain =
                var.ty.element().is_arithmetic() || matches!(var.ty.element(), Type::Character { .. });
            var.flags.intent_out && !is_plain
        })
    }

    /// Whether a place can be passed to the runtime. Fortran forbids that for a type with bound procedures.
    pub fn is_addressable(&self, proc: &Proc, place: &Place) -> bool {
        let may_have_bindings = match place.ty.element() {
            Type::Record(id) => self.program.records.get(id).is_none_or(|record| record.has_bindings),
            Type::Unknown => {
                proc.language.is_fortran() && self.calls.spontaneous.iter().any(|it| it.language.is_fortran())
            }
            _ => false,
        };
        !may_have_bindings && place.as_var().is_none_or(|var| !self.program[var].flags.register)
    }

    /// The variable by which `proc` can name the same value as `var`.
    pub fn local_twin(&self, proc: &Proc, var: VarId) -> Option<VarId> {
        match self.overlays.get(var) {
            Some(overlaid) => {
                self.local_sharing(proc, var).find(|it| self.overlays.twin(*it) == overlaid.twin)
            }
            None => self.can_name(proc, var).then_some(var),
        }
    }

    /// The variables of `proc` that lie in the same piece of COMMON or EQUIVALENCE as `var`.
    pub fn local_sharing<'a>(
        &'a self,
        proc: &'a Proc,
        var: VarId,
    ) -> impl Iterator<Item = VarId> + use<'a, 'p> {
        let piece = self.overlays.piece(var);
        let known = self.locals(proc).iter().chain(proc.imports.keys()).copied();
        known.filter(move |it| {
            self.overlays.get(*it).is_some_and(|it| it.piece == piece) && self.can_name(proc, *it)
        })
    }

    fn can_name_member(&self, proc: &Proc, whole: &Type, member: Name) -> bool {
        let records = match whole.element() {
            Type::Record(id) => Vec::from_iter(self.program.records.get(id)),
            // A polymorphic object may be of any type that has such a member.
            _ => self.program.records.values().collect(),
        };
        let fields = records.into_iter().flat_map(|it| &it.fields);
        let mut modules = fields.filter(|it| it.name == member).filter_map(|it| it.private_to);
        let is_it = |node: Node| matches!(node, Node::Place(Place { kind: PlaceKind::Member(of, name), .. }) if *name == member && of.ty.element() == whole.element());
        modules.all(|module| is_in_module(proc, &module))
            || proc.body.any(&mut |stmt| stmt.any_node(&mut { is_it }))
    }

    /// Whether a statement of `proc` may assign to a place, which its callees may do all the same.
    pub fn can_assign(&self, proc: &Proc, place: &Place) -> bool {
        place.variable().is_none_or(|var| {
            let VarFlags { intent_in, protected, .. } = self.program[var].flags;
            let is_pointed_at = Node::Place(place).any(&mut |it| {
                matches!(it, Node::Expr(Expr { ty: Type::Pointer { kind: PointerKind::Associated, .. }, .. }))
            });
            let is_own = || var.0.rsplit_once('.').is_some_and(|(module, _)| is_in_module(proc, module));
            is_pointed_at || !intent_in && (!protected || is_own())
        })
    }

    fn can_name(&self, proc: &Proc, var: VarId) -> bool {
        // A local of some C block may hide a global.
        let names = || {
            self.local_names.get_or(proc.id, || {
                Rc::new(self.locals(proc).iter().map(|it| self.program[*it].name).collect())
            })
        };
        let is_hidden =
            || self.program[var].storage == Storage::Static && self.declared_in_loops(proc).contains(&var);
        (self.program[var].owner == Some(proc.id) && !is_hidden())
            || proc.imports.get(&var).is_some_and(|name| !names().contains(name))
    }

    /// Variables that are out of scope before a loop that uses them. The static ones outlive its iterations.
    fn declared_in_loops(&self, proc: &Proc) -> Rc<FxHashSet<VarId>> {
        fn collect(block: &Block, is_in_loop: bool, found: &mut FxHashSet<VarId>) {
            for stmt in &block.stmts {
                match &stmt.kind {
                    StmtKind::Declare(all) if is_in_loop => found.extend(all.iter().map(|it| it.var)),
                    StmtKind::Scope(scope) if is_in_loop => found.extend(&scope.locals),
                    _ => {}
                }
                stmt.blocks()
                    .into_iter()
                    .for_each(|inner| collect(inner, is_in_loop || stmt.loop_facts().is_some(), found));
            }
        }
        self.declared_in_loops.get_or(proc.id, || {
            let mut found = FxHashSet::default();
            collect(&proc.body, false, &mut found);
            Rc::new(found)
        })
    }

    /// Rewrites an expression or place for use in `proc`, and says whether all its variables can be named there.
    pub fn localize(&self, proc: &Proc, node: NodeMut) -> bool {
        if let NodeMut::Place(Place { kind: PlaceKind::Var(var), .. }) = node {
            return self.local_twin(proc, *var).map(|twin| *var = twin).is_some();
        }
        let mut is_nameable = match &node {
            NodeMut::Place(Place { kind: PlaceKind::Member(whole, name), .. }) => {
                self.can_name_member(proc, &whole.ty, *name)
            }
            _ => true,
        };
        node.parts(&mut |part| is_nameable &= self.localize(proc, part));
        is_nameable
    }
}

pub(super) fn bounds(var: &Var) -> impl Iterator<Item = &Expr> {
    var.bounds.iter().flat_map(|it| it.lower.iter().chain(&it.upper))
}

fn is_in_module(proc: &Proc, module: &str) -> bool {
    proc.id.0.strip_prefix(module).is_some_and(|rest| rest.starts_with('.'))
}
