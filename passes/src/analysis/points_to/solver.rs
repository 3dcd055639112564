//! Follows pointers through the whole program until nothing more is learnt.

use super::held::{Held, Slot};
use super::{Known, Object, ObjectId, Objects, PointsTo};
use crate::analysis::allocators::{allocation_sites, reallocated, site};
use crate::analysis::library::{Library, Use};
use crate::analysis::storage::Overlays;
use itertools::Itertools;
use pcc_dialects::ir::*;
use rustc_hash::FxHashMap;
use std::rc::Rc;

impl<'p> PointsTo<'p> {
    pub fn new(program: &'p Program, library: Rc<Library>, overlays: &Overlays) -> Self {
        let mut this = Self {
            program,
            library,
            ids: FxHashMap::default(),
            objects: vec![],
            yields: FxHashMap::default(),
            entries: FxHashMap::default(),
            changed: true,
        };
        this.number_objects(overlays);
        this.solve();
        // What nothing in the program calls or sets is called and set from outside.
        let outside = this.only(Object::Outside);
        this.store(&outside, &outside);
        let params = this.entries.values().flat_map(|(_, params)| *params).copied().collect_vec();
        for var in
            params.into_iter().chain(program.vars.values().filter(|var| var.flags.external).map(|var| var.id))
        {
            let own = this.only(Object::Var(var));
            let var = &program[var];
            let is_pointer = var.storage == Storage::Reference || program.holds_pointers(&var.ty);
            if is_pointer && this.contents(&own).is_empty() {
                this.store(&own, &outside);
            }
        }
        this.solve();
        this
    }

    fn number(&mut self, object: Object) -> ObjectId {
        *self.ids.entry(object).or_insert_with(|| {
            let id = ObjectId(self.objects.len() as u32);
            self.objects.push(Known { object, alone: [id].into_iter().collect(), held: Held::default() });
            id
        })
    }

    fn number_objects(&mut self, overlays: &Overlays) {
        let program = self.program;
        self.number(Object::Outside);
        self.number(Object::Escaped);
        let mut mention = |node| {
            if let Node::Expr(Expr { kind: ExprKind::Procedure(proc, _), .. }) = node {
                self.number(Object::Proc(*proc));
            }
        };
        program.vars.values().flat_map(|var| &var.initial).for_each(|it| Node::Expr(it).walk(&mut mention));
        program.procs.values().for_each(|proc| proc.body.walk(&mut |stmt| stmt.walk_nodes(&mut mention)));
        for &var in program.vars.keys() {
            let id = self.number(Object::Var(overlays.piece(var)));
            self.ids.insert(Object::Var(var), id);
        }
        for proc in program.procs.values() {
            self.number(Object::Result(proc.id));
            self.entries.insert(proc.id, (proc, &proc.params));
            self.entries.extend(proc.entries.iter().map(|entry| (entry.id, (proc, &entry.params[..]))));
        }
        for (at, sites) in allocation_sites(program, &self.library) {
            let objects = sites.into_iter().map(|site| self.number(Object::Heap(site))).collect();
            self.yields.insert(at, objects);
        }
    }

    fn solve(&mut self) {
        let program = self.program;
        let mut procs = program.procs.values().collect_vec();
        while std::mem::take(&mut self.changed) {
            for var in program.vars.values() {
                if let Some(initial) = &var.initial {
                    self.store(&self.var(var.id), &self.targets(initial));
                }
            }
            for proc in &procs {
                proc.body.walk(&mut |stmt| self.flow_through(proc, stmt));
            }
            // Callers come before or after their callees, by the programmer's habit.
            procs.reverse();
        }
    }

    fn store(&mut self, into: &Objects, targets: &Objects) {
        self.store_in(into, Slot::Anywhere, targets);
    }

    fn store_in(&mut self, into: &Objects, slot: Slot, targets: &Objects) {
        for object in into.iter() {
            self.changed |= self.objects[object.0 as usize].held.add(slot, targets);
        }
    }

    fn store_at(&mut self, place: &Place, targets: &Objects) {
        self.store_in(&self.holders(place), Slot::of(self.program, place), targets);
    }

    /// Stores the pointers of a value. Those of a copied record stay in their members.
    fn copy(&mut self, into: &Objects, slot: Slot, value: &Expr) {
        let Some(sources) = self.record_behind(value) else {
            return self.store_in(into, slot, &self.targets(value));
        };
        for (slot, targets) in sources.iter().flat_map(|it| self.known(it).held.slots.clone()).collect_vec() {
            self.store_in(into, slot, &targets);
        }
    }

    /// The objects in which a record with pointers may lie, if a value is a copy of one.
    fn record_behind(&self, value: &Expr) -> Option<Objects> {
        (matches!(value.ty.element(), Type::Record(_)) && self.program.holds_pointers(&value.ty))
            .then_some(())?;
        match &value.kind {
            ExprKind::Load(place) => Some(self.holders(place)),
            ExprKind::Call(call) if !self.allocates(call) => {
                self.callees(call).into_iter().map(|it| Some(self.returned_by(self.entry(it)?.0))).collect()
            }
            _ => None,
        }
    }

    fn assign(&mut self, assign: &Assign) {
        let Assign { target, value, .. } = assign;
        if self.program.holds_pointers(&target.ty) {
            self.copy(&self.holders(target), Slot::of(self.program, target), value);
        }
        if let (Some(handle), Some(new)) = (reallocated(assign), self.yields.get(&site(assign)).cloned()) {
            self.store_at(handle, &new);
        }
    }

    fn flow_through(&mut self, proc: &Proc, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::Assign(assign) => self.assign(assign),
            StmtKind::Declare(all) => {
                for (var, value) in all.iter().filter_map(|it| Some((it.var, it.value.as_ref()?))) {
                    self.copy(&self.var(var), Slot::Anywhere, value);
                }
            }
            StmtKind::For(counted) => self.store(&self.var(counted.index), &self.targets(&counted.first)),
            StmtKind::Return(Some(value)) => {
                self.copy(&self.only(Object::Result(proc.id)), Slot::Anywhere, value)
            }
            StmtKind::Scope(scope) => scope.bindings.iter().for_each(|(var, value)| self.bind(*var, value)),
            StmtKind::Allocate(allocate) if !allocate.frees => {
                let copied: Objects = allocate.options.iter().map(|(_, it)| self.pointers_in(it)).collect();
                for (pointer, _) in &allocate.objects {
                    let new = self.yields[&site(pointer)].clone();
                    self.store_at(pointer, &new);
                    self.store(&new, &copied);
                }
            }
            StmtKind::Opaque(opaque) => self.tangle(opaque),
            _ => {}
        }
        stmt.walk_nodes(&mut |node| match node {
            Node::Expr(Expr { kind: ExprKind::Assign { assign, .. }, .. }) => self.assign(assign),
            Node::Expr(Expr { kind: ExprKind::Call(call), .. }) => self.call(call),
            Node::Expr(Expr { kind: ExprKind::Opaque(opaque), .. }) => self.tangle(opaque),
            Node::Expr(Expr { kind: ExprKind::Convert { value, .. }, ty: Type::Int { .. } })
            | Node::Place(Place { kind: PlaceKind::Temporary(value), .. }) => {
                self.store(&self.only(Object::Escaped), &self.targets(value));
            }
            _ => {}
        });
    }

    /// What the pointers inside an operand's value may point at.
    fn pointers_in(&self, operand: &Operand) -> Objects {
        match operand {
            Operand::Value(value) => self.targets(value),
            Operand::Reference(place) => self.contents(&self.holders(place)),
        }
    }

    fn bind(&mut self, param: VarId, actual: &Operand) {
        let own = self.only(Object::Var(param));
        match (self.program[param].storage, actual) {
            // The value is in a temporary, which the parameter's own object stands for. So is the pointer that
            // Fortran makes when a pointer dummy is given a target.
            (Storage::Reference, Operand::Value(value))
                if !value.ty.is_pointer() || self.program[param].ty.is_pointer() =>
            {
                self.store(&own, &own.union(&self.targets(value)));
            }
            (_, Operand::Value(value)) => self.copy(&own, Slot::Anywhere, value),
            (_, Operand::Reference(place)) => self.store(&own, &self.holders(place)),
        }
    }

    fn call(&mut self, call: &Call) {
        for callee in self.callees(call) {
            if let Some((_, params)) = self.entry(callee) {
                for arg in &call.args {
                    match params.get(arg.position as usize) {
                        Some(param) => self.bind(*param, &arg.value),
                        None => self.store(&self.only(Object::Escaped), &self.operand(&arg.value)),
                    }
                }
                continue;
            }
            let given: Objects = call.args.iter().map(|arg| self.operand(&arg.value)).collect();
            let Some(routine) = self.library.get(callee).cloned() else {
                let reached = self.reach(&given.union(&self.only(Object::Escaped)));
                self.store(&reached, &reached.union(&self.only(Object::Outside)));
                self.enter_all(&self.procs(&reached), &reached);
                continue;
            };
            for arg in &call.args {
                let objects = self.operand(&arg.value);
                let new = self.yields.get(&site(call)).cloned().unwrap_or_default();
                match routine.use_of(arg.position) {
                    Use::Allocate => self.store(&objects, &new),
                    Use::Call | Use::Defer => self.enter_all(&self.procs(&objects), &given),
                    Use::Free => self.store(&new, &self.contents(&objects)),
                    Use::Write | Use::Update if routine.copies => {
                        // `strtod` stores a pointer into its first argument; `memcpy` stores what that holds.
                        let is_pointer_cell = matches!(&arg.value, Operand::Value(it) if it.ty.target().is_some_and(Type::is_pointer));
                        let held = self.contents(&given);
                        self.store(&objects, &if is_pointer_cell { held.union(&given) } else { held });
                    }
                    _ => {}
                }
            }
        }
    }

    fn enter_all(&mut self, procs: &[ProcId], with: &Objects) {
        for &param in
            procs.iter().filter_map(|proc| self.entry(*proc)).flat_map(|(_, params)| params).collect_vec()
        {
            self.store(&self.only(Object::Var(param)), with);
        }
    }

    /// Opaque code may store any address that it reaches in any pointer that it writes.
    fn tangle(&mut self, opaque: &Opaque) {
        let reached = self.opaque(opaque);
        let holders = opaque.writes.iter().filter(|var| self.program.holds_pointers(&self.program[**var].ty));
        let written = self.reach(&holders.map(|var| self.var(*var)).collect());
        self.store(&written, &reached.union(&self.only(Object::Outside)));
        self.enter_all(&self.opaque_callees(opaque), &reached);
    }
}
