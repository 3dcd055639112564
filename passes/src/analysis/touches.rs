//! Which objects code may read and write, and what else it may do, without regard to subscripts.

use super::allocators::{Site, reallocated, site};
use super::library::{Kind, Use};
use super::points_to::{Object, ObjectId, Objects};
use super::switches::Switched;
use super::{Analysis, Memo, library};
use pcc_dialects::ir::*;
use rustc_hash::FxHashMap;
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

/// What kind of data an access touches. Data of different kinds, or in different members, is never the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tag {
    pub class: Class,
    member: Option<Name>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    Floating,
    Integer,
    Pointer,
    Any,
}

impl Tag {
    pub const ANY: Self = Self { class: Class::Any, member: None };
    pub const POINTER: Self = Self { class: Class::Pointer, member: None };

    pub fn meets(self, other: Self) -> bool {
        let same_class = self.class == other.class || [self.class, other.class].contains(&Class::Any);
        same_class && self.member.zip(other.member).is_none_or(|(left, right)| left == right)
    }
}

/// Something that ties code to its place in the serial order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hazard {
    Io,
    Library(ProcId, LibraryHazard),
    Stop,
    Volatile(VarId),
    /// Opaque code that may jump.
    Unmodelled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LibraryHazard {
    State,
    World,
    Exits,
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Touches {
    pub reads: Table<ObjectId, ()>,
    pub writes: Table<ObjectId, Vec<Tag>>,
    /// The first few hazards, in source order.
    pub hazards: Table<Hazard, Location>,
    pub sets_errno: bool,
    /// The conditions of the statements that were left out as switched off.
    pub switches: Table<Expr, ()>,
    /// Whether the failing arms of checks were left out.
    pub has_checks: bool,
}

impl Touches {
    pub fn clobbers(&self, objects: &Objects, tag: Tag) -> bool {
        objects
            .iter()
            .filter_map(|object| self.writes.get(&object))
            .flatten()
            .any(|written| written.meets(tag))
    }

    pub fn write(&mut self, objects: impl Iterator<Item = ObjectId>, tag: Tag) {
        for object in objects {
            let tags = self.writes.entry(object).or_default();
            if !tags.contains(&tag) {
                tags.push(tag);
            }
        }
    }

    pub fn add_writes(&mut self, other: &Self) {
        for (object, tags) in &other.writes {
            tags.iter().for_each(|tag| self.write([*object].into_iter(), *tag));
        }
    }

    fn read(&mut self, objects: &Objects) {
        self.reads.extend(objects.iter().map(|object| (object, ())));
    }

    fn update(&mut self, objects: &Objects) {
        self.read(objects);
        self.write(objects.iter(), Tag::ANY);
    }

    fn hazard(&mut self, hazard: Hazard, at: Location) {
        if self.hazards.len() < 4 {
            self.hazards.entry(hazard).or_insert(at);
        }
    }

    fn add(&mut self, other: &Self) {
        self.reads.extend(&other.reads);
        self.add_writes(other);
        other.hazards.iter().for_each(|(hazard, at)| self.hazard(*hazard, *at));
        self.sets_errno |= other.sets_errno;
        self.has_checks |= other.has_checks;
        self.switches.extend(other.switches.keys().map(|it| (it.clone(), ())));
    }
}

#[derive(Default)]
pub struct TouchCache {
    procs: RefCell<FxHashMap<ProcId, Rc<Touches>>>,
    blocks: Memo<Site, Rc<Touches>>,
    stmts: Memo<Site, Rc<Touches>>,
    from_statics: OnceCell<Option<Objects>>,
}

impl<'p> Analysis<'p> {
    fn touch_cache(&self) -> &TouchCache {
        &self.touch_caches[usize::from(self.switches_are_off())]
    }

    /// What a call of a procedure touches, less its own automatic variables.
    pub fn call_touches(&self, proc: ProcId) -> Rc<Touches> {
        let proc = self.points_to.entry(proc).map_or(proc, |(proc, _)| proc.id);
        self.touch_cache().procs.borrow().get(&proc).cloned().unwrap_or_default()
    }

    /// What one call touches. A C function finds automatic variables only by way of its arguments or of statics,
    /// whatever other calls hand it.
    pub(super) fn touches_within_reach(&self, callee: &Proc, call: &Call) -> Touches {
        let mut touches = (*self.call_touches(callee.id)).clone();
        if let Some(from_statics) = self.reached_from_statics() {
            let given = call.args.iter().map(|arg| self.points_to.operand(&arg.value)).collect();
            let reached = self.points_to.reach(&given).union(from_statics);
            let is_in_reach = |object: &ObjectId| {
                reached.contains(*object) || !matches!(self.points_to.object(*object), Object::Var(_))
            };
            touches.reads.retain(|object, ()| is_in_reach(object));
            touches.writes.retain(|object, _| is_in_reach(object));
        }
        touches
    }

    /// `None` if there is Fortran, whose procedures also see the variables of their hosts.
    fn reached_from_statics(&self) -> Option<&Objects> {
        let reach = || {
            let Self { program, points_to, .. } = self;
            let statics = program.vars.values().filter(|var| var.storage != Storage::Automatic);
            let hidden = [points_to.variable_arguments(), points_to.or_outside(Objects::default())];
            let roots = statics.map(|var| points_to.var(var.id)).chain(hidden).collect();
            program.procs.values().all(|it| it.language == Language::C).then(|| points_to.reach(&roots))
        };
        self.touch_cache().from_statics.get_or_init(reach).as_ref()
    }

    pub fn block_touches(&self, block: &'p Block) -> Rc<Touches> {
        self.touch_cache().blocks.get_or(site(block), || {
            let mut touches = Touches::default();
            block.stmts.iter().for_each(|stmt| self.add_touches(stmt, &mut touches));
            Rc::new(touches)
        })
    }

    /// What a statement touches, with all that is inside it.
    pub fn touches(&self, stmt: &'p Stmt) -> Rc<Touches> {
        self.touch_cache().stmts.get_or(site(stmt), || {
            let mut touches = Touches::default();
            self.add_touches(stmt, &mut touches);
            Rc::new(touches)
        })
    }

    fn add_touches(&self, stmt: &'p Stmt, touches: &mut Touches) {
        for inner in self.add_unless_switched(stmt, touches) {
            touches.add(&self.block_touches(inner));
        }
    }

    /// As [`Self::block_touches`], without the cache, which must not see unfinished summaries.
    fn add_block(&self, block: &Block, touches: &mut Touches) {
        for stmt in &block.stmts {
            self.add_unless_switched(stmt, touches)
                .into_iter()
                .for_each(|inner| self.add_block(inner, touches));
        }
    }

    /// Adds what a statement itself touches, and gives its blocks.
    fn add_unless_switched<'s>(&self, stmt: &'s Stmt, touches: &mut Touches) -> Vec<&'s Block> {
        let Some(skipped) = self.skipped_switch(stmt) else {
            self.add_own_touches(stmt, touches);
            return stmt.blocks();
        };
        touches.has_checks |= !matches!(skipped, Switched::Flag(_));
        match skipped {
            Switched::Flag(condition) => _ = touches.switches.insert(condition.clone(), ()),
            Switched::Assertion(condition) => {
                Node::Expr(condition).walk(&mut |node| self.add_node(node, stmt.location, touches))
            }
            Switched::Fatal => {}
        }
        vec![]
    }

    /// The statements in a block that may themselves write such data.
    pub fn writers(&self, block: &'p Block, objects: &Objects, tag: Tag) -> Vec<&'p Stmt> {
        let mut writers = vec![];
        block.walk(&mut |stmt| {
            let mut touches = Touches::default();
            self.add_own_touches(stmt, &mut touches);
            writers.extend(touches.clobbers(objects, tag).then_some(stmt));
        });
        writers
    }

    pub fn tag(&self, place: &Place) -> Tag {
        let mut class = match place.ty.element() {
            Type::Real { .. } | Type::Complex { .. } => Class::Floating,
            Type::Int { bytes: 2.., .. } | Type::Logical { .. } => Class::Integer,
            Type::Pointer { .. } => Class::Pointer,
            _ => return Tag::ANY,
        };
        let (mut member, mut at) = (None, place);
        loop {
            match &at.kind {
                PlaceKind::Index(whole, _) => at = whole,
                PlaceKind::Member(whole, name) => {
                    match whole.ty.element() {
                        Type::Record(id) if self.program.records.get(id).is_some_and(|it| !it.is_union) => {}
                        // A polymorphic object.
                        Type::Unknown => {}
                        _ => return Tag::ANY,
                    }
                    member = member.or(Some(*name));
                    at = whole;
                }
                PlaceKind::Var(var) if self.overlays.get(*var).is_some_and(|it| it.mixed) => {
                    class = Class::Any;
                    break;
                }
                _ => break,
            }
        }
        Tag { class, member }
    }

    /// Fills in each procedure's touches, callees first.
    pub(super) fn summarize_touches(&self) {
        for cycle in self.calls.bottom_up() {
            let recursive = self.calls.is_recursive(cycle[0].id);
            let mut touches = Touches::default();
            for proc in cycle {
                self.add_block(&proc.body, &mut touches);
                self.reset_on_entry(proc)
                    .for_each(|it| self.add_write(&Place::var(it), proc.location, &mut touches));
                let ending = self.locals(proc).iter().filter(|it| self.dies_with(**it, proc));
                for var in ending.map(|it| &self.program[*it]).chain(self.reset_on_entry(proc)) {
                    self.add_finalizer(&var.ty, var.location, &mut touches);
                }
                for bound in self.bounds_of(proc) {
                    Node::Expr(bound).walk(&mut |node| self.add_node(node, proc.location, &mut touches));
                }
            }
            let outlives = |object: &ObjectId| match self.points_to.object(*object) {
                Object::Var(var) => recursive || !self.dies_with(var, cycle[0]),
                _ => true,
            };
            touches.reads.retain(|object, ()| outlives(object));
            touches.writes.retain(|object, _| outlives(object));
            let touches = Rc::new(touches);
            self.touch_cache().procs.borrow_mut().extend(cycle.iter().map(|proc| (proc.id, touches.clone())));
        }
    }

    fn add_write(&self, place: &Place, at: Location, touches: &mut Touches) {
        let objects = self.points_to.place(place);
        touches.write(objects.iter(), self.tag(place));
        if self.owns_storage(&place.ty) {
            touches.update(&self.points_to.reach(&objects));
        }
        self.add_volatile(place, at, touches);
    }

    /// No call shows what a finalizer does, so the code that may start one keeps its order.
    fn add_finalizer(&self, ty: &Type, at: Location, touches: &mut Touches) {
        if let Some(finalizer) = self.finalizer_of(ty) {
            touches.hazard(Hazard::Library(finalizer, LibraryHazard::State), at);
        }
    }

    fn add_volatile(&self, place: &Place, at: Location, touches: &mut Touches) {
        if let Some(var) = place.variable().filter(|var| self.program[*var].flags.volatile) {
            touches.hazard(Hazard::Volatile(var), at);
        }
    }

    pub fn add_own_touches(&self, stmt: &Stmt, touches: &mut Touches) {
        let at = stmt.location;
        let mut set = |var: VarId| self.add_write(&Place::var(&self.program[var]), at, touches);
        match &stmt.kind {
            StmtKind::Assign(assign) => self.add_assign(assign, at, touches),
            StmtKind::Declare(all) => all.iter().for_each(|it| set(it.var)),
            StmtKind::For(counted) => set(counted.index),
            StmtKind::Forall(all) => all.indices.iter().for_each(|(index, _)| set(*index)),
            StmtKind::Scope(scope) => {
                scope.locals.iter().for_each(|it| self.add_finalizer(&self.program[*it].ty, at, touches))
            }
            StmtKind::Stop { .. } => touches.hazard(Hazard::Stop, at),
            StmtKind::Io(io) => {
                io.loop_indices().into_iter().for_each(set);
                io.stored().into_iter().for_each(|place| self.add_write(place, at, touches));
                if !io.is_internal() {
                    touches.hazard(Hazard::Io, at);
                }
            }
            StmtKind::Allocate(_) => stmt.parts(&mut |part| {
                if let Node::Place(place) = part {
                    self.add_write(place, at, touches);
                    self.add_finalizer(place.ty.target().unwrap_or(&place.ty), at, touches);
                    touches.write(self.points_to.reach(&self.points_to.place(place)).iter(), Tag::POINTER);
                }
            }),
            StmtKind::Opaque(opaque) => self.add_opaque(opaque, at, touches),
            _ => {}
        }
        stmt.walk_nodes(&mut |node| self.add_node(node, at, touches));
        for bound in self.bounds_at(stmt) {
            Node::Expr(bound).walk(&mut |node| self.add_node(node, at, touches));
        }
    }

    fn add_assign(&self, assign: &Assign, at: Location, touches: &mut Touches) {
        self.add_write(&assign.target, at, touches);
        if let Some(handle) = reallocated(assign) {
            touches.write(self.points_to.place(handle).iter(), self.tag(handle));
        }
    }

    /// Adds what a node itself touches, and not what its operands do.
    pub fn add_node(&self, node: Node, at: Location, touches: &mut Touches) {
        match node {
            // Any place that is named counts as read, which is a safe bound.
            Node::Place(place) => {
                let objects = self.points_to.place(place);
                touches.read(&if self.owns_storage(&place.ty) {
                    self.points_to.reach(&objects)
                } else {
                    objects
                });
                self.add_volatile(place, at, touches);
            }
            Node::Expr(Expr { kind: ExprKind::Assign { assign, .. }, .. }) => {
                self.add_assign(assign, at, touches)
            }
            Node::Expr(Expr { kind: ExprKind::Opaque(opaque), .. }) => self.add_opaque(opaque, at, touches),
            Node::Expr(Expr { kind: ExprKind::Call(call), .. }) => {
                for callee in self.points_to.callees(call) {
                    let given =
                        call.args.iter().map(|arg| (arg.position, self.points_to.operand(&arg.value)));
                    self.add_call(callee, given.collect(), at, touches);
                }
            }
            Node::Expr(_) => {}
        }
    }

    pub fn add_opaque(&self, opaque: &Opaque, at: Location, touches: &mut Touches) {
        let reach =
            |vars: &[VarId]| self.points_to.reach(&vars.iter().map(|it| self.points_to.var(*it)).collect());
        touches.read(&reach(&opaque.reads));
        touches.update(&reach(&opaque.writes));
        for callee in self.points_to.opaque_callees(opaque) {
            let reached = self.points_to.opaque(opaque);
            self.add_call(callee, (0..3).map(|position| (position, reached.clone())).collect(), at, touches);
        }
        if opaque.io {
            touches.hazard(Hazard::Io, at);
        }
        if opaque.jumps {
            touches.hazard(Hazard::Unmodelled, at);
        }
    }

    fn add_call(&self, callee: ProcId, given: Vec<(u32, Objects)>, at: Location, touches: &mut Touches) {
        if self.points_to.entry(callee).is_some() {
            return touches.add(&self.call_touches(callee));
        }
        let Some(routine) = self.library.get(callee) else {
            touches.update(&self.points_to.reach(&given.into_iter().map(|(_, objects)| objects).collect()));
            touches.update(&self.public_objects);
            return touches.hazard(Hazard::Library(callee, LibraryHazard::Unknown), at);
        };
        for (position, objects) in given {
            match routine.use_of(position) {
                Use::Ignore | Use::Defer => {}
                Use::Read => touches.read(&objects),
                Use::List => touches.read(&self.points_to.variable_arguments()),
                Use::Write | Use::Update | Use::Free | Use::Allocate => touches.update(&objects),
                Use::Call => {
                    self.points_to.procs(&objects).iter().for_each(|it| touches.add(&self.call_touches(*it)))
                }
            }
        }
        touches.sets_errno |= routine.sets_errno;
        if let Some(hazard) = library_hazard(routine) {
            touches.hazard(Hazard::Library(callee, hazard), at);
        }
    }
}

fn library_hazard(routine: &library::Routine) -> Option<LibraryHazard> {
    match routine.kind {
        Kind::Pure => None,
        Kind::State | Kind::Seed => Some(LibraryHazard::State),
        Kind::Output | Kind::World | Kind::Clock => Some(LibraryHazard::World),
        Kind::Exits => Some(LibraryHazard::Exits),
    }
}
