//! Where arrays start and end. Planes count from the start of an object, and no transfer may pass its end.

use super::regions::Use;
use super::world::is_editable;
use crate::analysis::control::constant;
use crate::analysis::library::Use as ArgumentUse;
use crate::analysis::points_to::{Object, ObjectId, Objects};
use crate::analysis::{Analysis, reallocated};
use crate::distribution::as_dist;
use crate::make;
use itertools::Itertools;
use pcc_dialects::ir::*;
use rustc_hash::FxHashSet;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Object(ObjectId),
    /// A dummy argument or an associate name.
    Reference(VarId),
    Result(ProcId),
}

/// What may point at something other than the start of a whole object.
pub struct Interiors<'a, 'p> {
    an: &'a Analysis<'p>,
    holders: FxHashSet<Holder>,
}

impl<'a, 'p> Interiors<'a, 'p> {
    pub fn new(an: &'a Analysis<'p>, procs: &[&'p Proc]) -> Self {
        let mut this = Self { an, holders: FxHashSet::default() };
        loop {
            let known = this.holders.len();
            for var in an.program.vars.values() {
                var.initial.iter().for_each(|value| this.store(&Place::var(var), Some(value)));
            }
            for proc in procs {
                for site in an.calls.sites(proc.id) {
                    this.call(proc, site.call);
                }
                proc.body.walk(&mut |stmt| this.statement(proc, stmt));
            }
            if this.holders.len() == known {
                return this;
            }
        }
    }

    /// Whether a base is the start of an object that has no gaps.
    pub fn is_start(&self, base: &Operand) -> bool {
        match base {
            Operand::Value(pointer) => self.points_at_start(pointer),
            Operand::Reference(place) => self.lies_at_start(place),
        }
    }

    fn lies_at_start(&self, place: &Place) -> bool {
        match &place.kind {
            PlaceKind::Var(var) => {
                !self.holders.contains(&Holder::Reference(*var))
                    && self.an.overlays.get(*var).is_none_or(|it| it.offset == 0)
            }
            PlaceKind::Deref(pointer, index) => {
                index.iter().all(|it| constant(it) == Some(0)) && self.points_at_start(pointer)
            }
            PlaceKind::Index(array, subscripts) => {
                let is_first = |(subscript, dim): (&Subscript, &Dim)| matches!(subscript, Subscript::At(index) if dim.lower.is_some() && constant(index) == dim.lower);
                subscripts.iter().zip(array.ty.dims()).all(is_first) && self.lies_at_start(array)
            }
            _ => false,
        }
    }

    fn points_at_start(&self, value: &Expr) -> bool {
        let (an, is_clean) = (self.an, |holder| !self.holders.contains(&holder));
        match &value.bare().kind {
            _ if !an.program.holds_pointers(&value.ty) => true,
            ExprKind::Int(_) | ExprKind::Procedure(..) => true,
            ExprKind::Load(place) => an.points_to.place(place).iter().map(Holder::Object).all(is_clean),
            ExprKind::AddressOf(place) => self.lies_at_start(place),
            ExprKind::Convert { value, .. } => {
                constant(value).is_some() || (value.ty.is_pointer() && self.points_at_start(value))
            }
            ExprKind::Select(parts) => parts[1..].iter().all(|it| self.points_at_start(it)),
            ExprKind::Assign { assign, .. } => assign.op.is_none() && self.points_at_start(&assign.value),
            ExprKind::Call(call) => {
                an.points_to.callees(call).into_iter().all(|callee| match an.points_to.entry(callee) {
                    Some((proc, _)) => {
                        is_clean(Holder::Result(proc.id))
                            && proc
                                .result
                                .iter()
                                .all(|it| self.points_at_start(&Place::var(&an.program[*it]).load()))
                    }
                    None => an.library.get(callee).is_some_and(|it| it.allocates),
                })
            }
            ExprKind::Opaque(it) => {
                it.reads.is_empty()
                    && it.writes.is_empty()
                    && it.calls.is_empty()
                    && it.operands.iter().all(|it| self.points_at_start(it))
            }
            _ => false,
        }
    }

    fn spoil(&mut self, objects: &Objects) {
        self.holders.extend(objects.iter().map(Holder::Object));
    }

    /// Stores a value, or with `None` anything at all.
    fn store(&mut self, target: &Place, value: Option<&Expr>) {
        if self.an.program.holds_pointers(&target.ty) && !value.is_some_and(|it| self.points_at_start(it)) {
            self.spoil(&self.an.points_to.place(target));
        }
    }

    fn bind(&mut self, var: VarId, actual: Option<&Operand>) {
        let var = &self.an.program[var];
        match (var.storage, actual) {
            (Storage::Reference, Some(Operand::Reference(place))) if self.lies_at_start(place) => {}
            (Storage::Reference, _) => self.holders.extend([Holder::Reference(var.id)]),
            (_, Some(Operand::Value(value))) => self.store(&Place::var(var), Some(value)),
            _ => self.store(&Place::var(var), None),
        }
    }

    fn call(&mut self, callee: &Proc, call: Option<&Call>) {
        match call.filter(|_| callee.entries.is_empty()) {
            Some(call) => {
                for arg in &call.args {
                    callee
                        .params
                        .get(arg.position as usize)
                        .inspect(|param| self.bind(**param, Some(&arg.value)));
                }
            }
            None => callee
                .params
                .iter()
                .chain(callee.entries.iter().flat_map(|it| &it.params))
                .for_each(|it| self.bind(*it, None)),
        }
    }

    fn statement(&mut self, proc: &Proc, stmt: &Stmt) {
        let an = self.an;
        let own = |var: VarId| Place::var(&an.program[var]);
        let (mut assigns, mut opaques) = (vec![], vec![]);
        match &stmt.kind {
            StmtKind::Assign(assign) => assigns.push(assign),
            StmtKind::Declare(all) => all
                .iter()
                .filter(|it| it.value.is_some())
                .for_each(|it| self.store(&own(it.var), it.value.as_ref())),
            StmtKind::For(counted) => self.store(&own(counted.index), None),
            StmtKind::Scope(scope) => scope.bindings.iter().for_each(|(var, _)| self.bind(*var, None)),
            StmtKind::Return(Some(value)) if !self.points_at_start(value) => {
                self.holders.extend([Holder::Result(proc.id)])
            }
            StmtKind::Opaque(opaque) => opaques.push(opaque),
            _ => {}
        }
        stmt.walk_nodes(&mut |node| match node {
            Node::Expr(Expr { kind: ExprKind::Assign { assign, .. }, .. }) => assigns.push(assign),
            Node::Expr(Expr { kind: ExprKind::Opaque(opaque), .. }) => opaques.push(opaque),
            Node::Expr(whole @ Expr { kind: ExprKind::Call(call), .. }) => {
                let Some(routine) = an.routine(whole).filter(|_| proc.language == Language::C) else {
                    return;
                };
                // `memcpy` and `realloc` carry pointers over unseen.
                for arg in call.args.iter().filter(|_| routine.copies) {
                    self.spoil(&an.points_to.operand(&arg.value));
                }
                if routine.allocates && routine.use_of(0) == ArgumentUse::Free {
                    self.spoil(&an.points_to.result(call));
                }
            }
            _ => {}
        });
        for Assign { target, op, value } in assigns {
            self.store(target, op.is_none().then_some(value));
        }
        opaques
            .into_iter()
            .filter(|it| !it.writes.is_empty())
            .for_each(|it| self.spoil(&an.points_to.opaque(it)));
    }
}

/// The size of a use's array, if its declaration gives it. `is_true` says that a dummy argument's does.
pub fn declared_bytes(an: &Analysis, used: &Use, is_true: bool) -> Option<Expr> {
    let size = |object| match an.points_to.object(object) {
        Object::Var(var) => {
            an.overlays.get(var).map(|it| it.piece_bytes).or(an.program.bytes_of(&an.program[var].ty))
        }
        _ => None,
    };
    if let Ok(Some(bytes)) = used.objects.iter().map(size).all_equal_value() {
        return Some(Expr::int(bytes.try_into().ok()?));
    }
    let array = match &used.footprint.base {
        Operand::Reference(place) => place,
        Operand::Value(Expr { kind: ExprKind::AddressOf(place), .. }) => place,
        Operand::Value(_) => return None,
    };
    // A dummy argument's declared size is not to be trusted, unless it is assumed from the actual one.
    let is_known = match (&array.kind, &array.ty) {
        (PlaceKind::Deref(pointer, None), _) => {
            matches!(pointer.ty, Type::Pointer { kind: PointerKind::Allocatable, .. })
        }
        (_, Type::Array { contiguous: false, .. }) => true,
        (PlaceKind::Var(var), _) => is_true || an.program[*var].storage == Storage::Automatic,
        _ => false,
    };
    (is_known && array.ty.is_array()).then(|| make::inquiry(Inquiry::Bytes, array))
}

/// The statements that bring these objects to life, if each can be made to note their size.
pub fn births<'p>(an: &Analysis<'p>, procs: &[&'p Proc], objects: &Objects) -> Option<Vec<&'p Stmt>> {
    let (mut births, mut born, mut is_complete) = (vec![], Objects::default(), true);
    let fortran = an.program.main()?.language.is_fortran();
    for proc in procs {
        proc.body.walk(&mut |stmt| {
            let mut made = vec![];
            let mut allocate = |pointer: &Place| {
                // Assigning a whole record copies its components to storage that no statement allocates.
                made.push((an.points_to.contents(&an.points_to.place(pointer)), pointer.as_var().is_some()));
            };
            match &stmt.kind {
                StmtKind::Allocate(it) if !it.frees => it.objects.iter().for_each(|(pointer, _)| allocate(pointer)),
                StmtKind::Assign(assign) => reallocated(assign).into_iter().for_each(allocate),
                _ => {}
            }
            if let Some(DistOp::Register { base, offset, .. }) = as_dist(stmt) {
                made.push((an.points_to.operand(base), *offset == 0));
            }
            stmt.walk_nodes(&mut |node| {
                if let Node::Expr(whole @ Expr { kind: ExprKind::Call(call), .. }) = node
                    && an.routine(whole).is_some()
                    && an.points_to.allocates(call)
                {
                    let is_plain = matches!(call.callee, Callee::Direct(id, _) if id.0 == "malloc" || id.0 == "calloc");
                    let is_header = an.parent(proc, stmt).is_some_and(|it| matches!(&it.kind, StmtKind::While(it) if it.start.stmts.iter().any(|it| std::ptr::eq(it, stmt))));
                    made.push((an.points_to.result(call), is_plain && !is_header && is_editable(proc, stmt, call)));
                }
            });
            made.retain(|(made, _)| made.meets(objects));
            is_complete &= made.iter().all(|(_, is_plain)| *is_plain && !proc.flags.frozen && proc.language.is_fortran() == fortran);
            births.extend((!made.is_empty()).then_some(stmt));
            born = made.iter().fold(born.clone(), |all, (made, _)| all.union(made));
        });
    }
    (is_complete && objects.iter().all(|it| born.contains(it))).then_some(births)
}
