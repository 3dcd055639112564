//! Which objects each place may lie in: an inclusion-based analysis of the whole program.
//!
//! An object is a variable, a piece of COMMON, an allocation site or a procedure. Members are not told
//! apart. A function that only wraps an allocation gives each of its calls an object of its own.

use super::allocators::{Site, allocation_sites, reallocated, site};
use super::library::{Library, Use};
use super::storage::Overlays;
use itertools::Itertools;
use pcc_dialects::ir::*;
use rustc_hash::FxHashMap;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Object {
    /// Storage that the program did not make, such as its arguments.
    Outside,
    /// Holds the pointers that were turned into integers or handed to unknown code.
    Escaped,
    Var(VarId),
    Heap(Site),
    Proc(ProcId),
    /// Holds the pointers that a procedure returns.
    Result(ProcId),
}

/// A sorted set of objects.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Objects(Rc<[ObjectId]>);

impl Objects {
    pub fn iter(&self) -> impl Iterator<Item = ObjectId> + '_ {
        self.0.iter().copied()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, object: ObjectId) -> bool {
        self.0.binary_search(&object).is_ok()
    }

    pub fn meets(&self, other: &Self) -> bool {
        let (few, many) = if self.0.len() < other.0.len() { (self, other) } else { (other, self) };
        few.iter().any(|object| many.contains(object))
    }

    pub fn union(&self, other: &Self) -> Self {
        if other.iter().all(|object| self.contains(object)) {
            return self.clone();
        }
        Self(self.iter().merge(other.iter()).dedup().collect())
    }
}

impl FromIterator<ObjectId> for Objects {
    fn from_iter<I: IntoIterator<Item = ObjectId>>(objects: I) -> Self {
        Self(objects.into_iter().sorted().dedup().collect())
    }
}

impl FromIterator<Objects> for Objects {
    fn from_iter<I: IntoIterator<Item = Objects>>(sets: I) -> Self {
        sets.into_iter().tree_reduce(|left, right| left.union(&right)).unwrap_or_default()
    }
}

pub struct PointsTo<'p> {
    program: &'p Program,
    library: Rc<Library>,
    ids: FxHashMap<Object, ObjectId>,
    /// Each object, the set of it alone, and what the pointers in it may point at.
    objects: Vec<(Object, Objects, Objects)>,
    /// The objects that each allocation may yield.
    yields: FxHashMap<Site, Objects>,
    /// The procedure and parameters behind each way in.
    entries: FxHashMap<ProcId, (&'p Proc, &'p [VarId])>,
    changed: bool,
}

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

    pub fn object(&self, id: ObjectId) -> Object {
        self.objects[id.0 as usize].0
    }

    /// The procedure with a body that a call of `id` enters, and its parameters there.
    pub fn entry(&self, id: ProcId) -> Option<(&'p Proc, &'p [VarId])> {
        self.entries.get(&id).copied()
    }

    pub fn var(&self, var: VarId) -> Objects {
        let own = self.only(Object::Var(var));
        if self.program[var].storage == Storage::Reference { self.contents(&own) } else { own }
    }

    /// The objects that a place may lie in; never none, so that a place always conflicts with itself.
    pub fn place(&self, place: &Place) -> Objects {
        self.or_outside(self.holders(place))
    }

    pub fn or_outside(&self, found: Objects) -> Objects {
        if found.is_empty() { self.only(Object::Outside) } else { found }
    }

    /// What the pointers in a value may point at.
    pub fn targets(&self, expr: &Expr) -> Objects {
        if !self.program.holds_pointers(&expr.ty) {
            return Objects::default();
        }
        match &expr.kind {
            ExprKind::Load(place) => self.contents(&self.holders(place)),
            ExprKind::AddressOf(place) => self.holders(place),
            // A string lies at another address on each rank, so what holds one must be seen to hold a pointer.
            ExprKind::Literal(_) => self.only(Object::Outside),
            ExprKind::Procedure(proc, _) => self.only(Object::Proc(*proc)),
            ExprKind::Convert { value, .. } if value.ty.is_integer() => match value.bare().kind {
                ExprKind::Int(_) => Objects::default(),
                _ => self.contents(&self.only(Object::Escaped)),
            },
            ExprKind::Call(call) => self.result(call),
            ExprKind::Opaque(opaque) => self.opaque(opaque),
            _ => {
                let mut all = Objects::default();
                Node::Expr(expr).parts(&mut |part| {
                    all = all.union(&match part {
                        Node::Expr(part) => self.targets(part),
                        Node::Place(part) => self.contents(&self.holders(part)),
                    });
                });
                all
            }
        }
    }

    /// The objects that an argument lets a procedure touch directly.
    pub fn operand(&self, operand: &Operand) -> Objects {
        match operand {
            Operand::Value(value) => self.targets(value),
            Operand::Reference(place) => self.holders(place),
        }
    }

    /// What the pointers in these objects may point at; never nothing.
    pub fn targets_in(&self, objects: &Objects) -> Objects {
        self.or_outside(self.contents(objects))
    }

    /// Every object that some pointer or dummy argument may stand for.
    pub fn all_targets(&self) -> impl Iterator<Item = ObjectId> {
        self.objects.iter().flat_map(|(_, _, contents)| contents.iter())
    }

    /// The objects from which pointers lead to any of these.
    pub fn holders_of(&self, targets: &Objects) -> impl Iterator<Item = ObjectId> {
        let leads_there =
            move |contents: &Objects| !contents.is_empty() && self.reach(contents).meets(targets);
        self.objects
            .iter()
            .filter(move |(_, _, contents)| leads_there(contents))
            .flat_map(|(_, own, _)| own.iter())
    }

    /// What the variable arguments of calls may point at.
    pub fn variable_arguments(&self) -> Objects {
        self.contents(&self.only(Object::Escaped))
    }

    pub fn allocates(&self, call: &Call) -> bool {
        self.yields.contains_key(&site(call))
    }

    pub fn contents(&self, objects: &Objects) -> Objects {
        objects.iter().map(|object| self.objects[object.0 as usize].2.clone()).collect()
    }

    /// These objects, and all that pointers lead to from them.
    pub fn reach(&self, objects: &Objects) -> Objects {
        let wider = objects.union(&self.contents(objects));
        if wider == *objects { wider } else { self.reach(&wider) }
    }

    /// All that opaque code can reach.
    pub fn opaque(&self, opaque: &Opaque) -> Objects {
        let named = opaque.reads.iter().chain(&opaque.writes).map(|var| self.var(*var));
        let results = opaque.calls.iter().map(|proc| self.contents(&self.only(Object::Result(*proc))));
        let given: Objects = opaque.operands.iter().map(|it| self.targets(it)).collect();
        // A list of initial values only passes its items on.
        if opaque.reads.is_empty() && opaque.writes.is_empty() && opaque.calls.is_empty() && !given.is_empty()
        {
            return given.union(&self.contents(&given));
        }
        self.reach(&named.chain(results).chain([given, self.contents(&self.only(Object::Escaped))]).collect())
    }

    pub fn procs(&self, objects: &Objects) -> Vec<ProcId> {
        let as_proc = |object| if let Object::Proc(proc) = self.object(object) { Some(proc) } else { None };
        objects.iter().filter_map(as_proc).collect()
    }

    /// The procedures that a call may enter directly.
    pub fn callees(&self, call: &Call) -> Vec<ProcId> {
        match &call.callee {
            Callee::Direct(proc, _) => vec![*proc],
            Callee::Indirect(pointer) => self.procs(&self.reach(&self.targets(pointer))),
            Callee::Runtime(_) => vec![],
        }
    }

    /// The procedures that opaque code may enter.
    pub fn opaque_callees(&self, opaque: &Opaque) -> Vec<ProcId> {
        let mut callees = opaque.calls.clone();
        if opaque.calls_indirectly {
            callees.extend(self.procs(&self.opaque(opaque)));
            callees
                .extend(self.program.procs.values().filter(|it| it.flags.called_implicitly).map(|it| it.id));
        }
        callees
    }

    fn only(&self, object: Object) -> Objects {
        self.ids.get(&object).map(|id| self.objects[id.0 as usize].1.clone()).unwrap_or_default()
    }

    fn holders(&self, place: &Place) -> Objects {
        match &place.kind {
            PlaceKind::Var(var) => self.var(*var),
            PlaceKind::Index(whole, _) | PlaceKind::Member(whole, _) | PlaceKind::Substring(whole, _) => {
                self.holders(whole)
            }
            // A function that a pointer points at stands for itself.
            PlaceKind::Deref(pointer, _) => self.targets(pointer),
            PlaceKind::Temporary(_) => self.only(Object::Escaped),
        }
    }

    /// What a call's result may point at.
    pub fn result(&self, call: &Call) -> Objects {
        if let Some(new) = self.yields.get(&site(call)) {
            return new.clone();
        }
        let of = |callee| match self.entry(callee) {
            Some((proc, _)) => {
                let variable = proc.result.map(|var| self.contents(&self.var(var))).unwrap_or_default();
                variable.union(&self.contents(&self.only(Object::Result(proc.id))))
            }
            None if self.library.get(callee).is_some() => call
                .args
                .iter()
                .map(|arg| self.operand(&arg.value))
                .chain([self.only(Object::Outside)])
                .collect(),
            None => self.contents(&self.only(Object::Escaped)),
        };
        self.callees(call).into_iter().map(of).collect()
    }

    fn number(&mut self, object: Object) -> ObjectId {
        *self.ids.entry(object).or_insert_with(|| {
            let id = ObjectId(self.objects.len() as u32);
            self.objects.push((object, Objects(Rc::new([id])), Objects::default()));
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
        for object in into.iter() {
            let (_, _, contents) = &mut self.objects[object.0 as usize];
            let wider = contents.union(targets);
            self.changed |= wider.0.len() != contents.0.len();
            *contents = wider;
        }
    }

    fn assign(&mut self, assign: &Assign) {
        if self.program.holds_pointers(&assign.target.ty) {
            self.store(&self.holders(&assign.target), &self.targets(&assign.value));
        }
        if let (Some(handle), Some(new)) = (reallocated(assign), self.yields.get(&site(assign)).cloned()) {
            self.store(&self.holders(handle), &new);
        }
    }

    fn flow_through(&mut self, proc: &Proc, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::Assign(assign) => self.assign(assign),
            StmtKind::Declare(all) => {
                for (var, value) in all.iter().filter_map(|it| Some((it.var, it.value.as_ref()?))) {
                    self.store(&self.var(var), &self.targets(value));
                }
            }
            StmtKind::For(counted) => self.store(&self.var(counted.index), &self.targets(&counted.first)),
            StmtKind::Return(Some(value)) => {
                self.store(&self.only(Object::Result(proc.id)), &self.targets(value))
            }
            StmtKind::Scope(scope) => scope.bindings.iter().for_each(|(var, value)| self.bind(*var, value)),
            StmtKind::Allocate(allocate) if !allocate.frees => {
                let copied: Objects = allocate.options.iter().map(|(_, it)| self.pointers_in(it)).collect();
                for (pointer, _) in &allocate.objects {
                    let new = self.yields[&site(pointer)].clone();
                    self.store(&self.holders(pointer), &new);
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
            // The value is in a temporary, which the parameter's own object stands for.
            (Storage::Reference, Operand::Value(value)) if !value.ty.is_pointer() => {
                self.store(&own, &own.union(&self.targets(value)));
            }
            _ => self.store(&own, &self.operand(actual)),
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
