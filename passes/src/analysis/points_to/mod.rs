//! Which objects each place may lie in: an inclusion-based analysis of the whole program.
//!
//! An object is a variable, a piece of COMMON, an allocation site or a procedure. The pointers in it are
//! told apart by member, so the arrays that hang from one record stay separate. A function that only wraps an
//! allocation gives each of its calls an object of its own.

mod held;
mod objects;
mod solver;

pub use objects::{Object, ObjectId, Objects};

use super::allocators::{Site, site};
use super::library::Library;
use held::{Held, Slot};
use pcc_dialects::ir::*;
use rustc_hash::FxHashMap;
use std::rc::Rc;

struct Known {
    object: Object,
    /// The set of this object alone.
    alone: Objects,
    held: Held,
}

pub struct PointsTo<'p> {
    program: &'p Program,
    library: Rc<Library>,
    ids: FxHashMap<Object, ObjectId>,
    objects: Vec<Known>,
    /// The objects that each allocation may yield.
    yields: FxHashMap<Site, Objects>,
    /// The procedure and parameters behind each way in.
    entries: FxHashMap<ProcId, (&'p Proc, &'p [VarId])>,
    changed: bool,
}

impl<'p> PointsTo<'p> {
    pub fn object(&self, id: ObjectId) -> Object {
        self.known(id).object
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
            ExprKind::Load(place) => self.loaded(place, &self.holders(place)),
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
        self.objects.iter().flat_map(|it| it.held.all.iter())
    }

    /// The objects from which pointers lead to any of these.
    pub fn holders_of(&self, targets: &Objects) -> impl Iterator<Item = ObjectId> {
        let leads_there =
            move |contents: &Objects| !contents.is_empty() && self.reach(contents).meets(targets);
        self.objects.iter().filter(move |it| leads_there(&it.held.all)).flat_map(|it| it.alone.iter())
    }

    /// What the variable arguments of calls may point at.
    pub fn variable_arguments(&self) -> Objects {
        self.contents(&self.only(Object::Escaped))
    }

    pub fn allocates(&self, call: &Call) -> bool {
        self.yields.contains_key(&site(call))
    }

    pub fn contents(&self, objects: &Objects) -> Objects {
        objects.iter().map(|object| self.known(object).held.all.clone()).collect()
    }

    /// What the pointers at a place may point at, given the objects that the place may lie in.
    pub fn loaded(&self, place: &Place, holders: &Objects) -> Objects {
        let slot = Slot::of(self.program, place);
        holders.iter().map(|object| self.known(object).held.at(slot)).collect()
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

    fn known(&self, id: ObjectId) -> &Known {
        &self.objects[id.0 as usize]
    }

    /// The objects that hold a procedure's result.
    fn returned_by(&self, proc: &Proc) -> Objects {
        proc.result.map(|var| self.var(var)).unwrap_or_default().union(&self.only(Object::Result(proc.id)))
    }

    fn only(&self, object: Object) -> Objects {
        self.ids.get(&object).map(|id| self.known(*id).alone.clone()).unwrap_or_default()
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
            Some((proc, _)) => self.contents(&self.returned_by(proc)),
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
}
