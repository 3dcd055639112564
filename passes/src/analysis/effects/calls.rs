//! The effects of calls: a callee's summary mapped through the arguments, or a line of the library's table.

use super::signs::is_unsigned_input;
use super::summary::Summary;
use super::*;
use crate::analysis::copies::is_dense;
use crate::analysis::library::{Routine, Use, function_work};
use crate::analysis::symbolic::Meaning;
use itertools::Itertools;

/// How a callee's atoms and frames read at one call.
#[derive(Default)]
struct Instance {
    atoms: FxHashMap<Atom, Poly>,
    frames: FxHashMap<*const FrameKind, Frame>,
    bases: FxHashMap<Rc<Place>, Located>,
}

impl<'p> Walker<'_, 'p> {
    pub(super) fn call(&mut self, call: &Call, whole: &Expr) -> Value {
        let callees = self.an.points_to.callees(call);
        if self.quiet {
            return Value::Unknown;
        }
        if let Callee::Indirect(pointer) = &call.callee {
            self.value(pointer);
        }
        if let [callee] = callees[..] {
            if let Some((proc, params)) = self.an.points_to.entry(callee) {
                return self.call_source(proc, params, call);
            }
            if let Some(routine) = self.an.library.get(callee) {
                return self.call_library(routine, call, whole);
            }
        }
        // Several callees, or an unknown one: anything that they can reach.
        call.args.iter().for_each(|arg| match &arg.value {
            Operand::Value(value) => drop(self.value(value)),
            // pcc's runtime reads what it is handed, to combine or send it.
            Operand::Reference(place) if matches!(call.callee, Callee::Runtime(_)) => drop(self.load(place)),
            Operand::Reference(place) => drop(self.locate(place)),
        });
        let mut touches = Touches::default();
        self.an.add_node(Node::Expr(whole), self.at, &mut touches);
        self.touch_all(&touches);
        self.forget(&touches);
        self.spend(20);
        Value::Unknown
    }

    fn call_library(&mut self, routine: &Routine, call: &Call, whole: &Expr) -> Value {
        let evaluate = |arg: &Arg| match &arg.value {
            Operand::Value(value) => self.value(value),
            Operand::Reference(place) => Value::Pointer(Box::new(self.locate(place))),
        };
        let values = call.args.iter().map(evaluate).collect_vec();
        let count = routine
            .bytes
            .and_then(|position| values.get(position as usize))
            .map(|it| self.as_integer(it.clone()));
        let mut touches = Touches::default();
        self.an.add_node(Node::Expr(whole), self.at, &mut touches);
        for writes in [false, true] {
            for (arg, value) in call.args.iter().zip(&values) {
                let objects = self.an.points_to.operand(&arg.value);
                match (routine.use_of(arg.position), writes) {
                    // Only a realloc reads what it frees.
                    (Use::Free, true) => self.release(value.clone(), &objects),
                    (Use::Read | Use::Update, false) | (Use::Write | Use::Update | Use::Allocate, true) => {
                        self.touch_argument(&arg.value, value, count.as_ref(), writes);
                    }
                    (Use::List, false) => {
                        self.touch_any(&self.an.points_to.variable_arguments(), false, None)
                    }
                    (Use::Call, _) => {
                        let procs = self.an.points_to.procs(&objects);
                        procs.into_iter().for_each(|proc| self.touch_all(&self.an.call_touches(proc)));
                    }
                    _ => {}
                }
            }
        }
        self.forget(&touches);
        let name = if let Callee::Direct(callee, _) = call.callee { callee.0.as_str() } else { "" };
        self.spend(function_work(name).unwrap_or(if routine.sets_errno { 20 } else { 2 }));
        let is_new =
            routine.allocates && !call.args.iter().any(|arg| routine.use_of(arg.position) == Use::Free);
        if is_new { self.fresh(whole) } else { Value::Unknown }
    }

    fn fresh(&self, allocation: &Expr) -> Value {
        Value::Pointer(Box::new(Located::new(Base::Fresh, self.an.points_to.targets(allocation))))
    }

    /// A library routine's access through one argument: `count` bytes, or any part of the object.
    fn touch_argument(&mut self, operand: &Operand, value: &Value, count: Option<&Poly>, writes: bool) {
        let Value::Pointer(target) = value else {
            return self.touch_any(&self.an.points_to.operand(operand), writes, None);
        };
        let mut target = (**target).clone();
        let ty = match operand {
            // A Fortran scalar is all that an intrinsic touches, but an element may start an array.
            Operand::Reference(place)
                if place.ty.is_array() || !matches!(place.kind, PlaceKind::Index(..)) =>
            {
                return self.maybe(|this| this.touch(&target, &place.ty, writes, None));
            }
            Operand::Reference(place) => place.ty.clone(),
            Operand::Value(pointer) => pointed_type(pointer).clone(),
        };
        let size = self.an.program.bytes_of(&ty).map_or(1, |bytes| bytes.max(1) as i64);
        let is_scalar = target.address.steps.is_empty()
            && target.address.place().is_some_and(|it| it.as_var().is_some() && it.ty.is_arithmetic());
        target.shape.clear();
        match count {
            Some(count) => {
                let (size, ty) = if &count.quotient(&[], size) * size == *count {
                    (size, ty)
                } else {
                    (1, Type::Int { bytes: 1, signed: false })
                };
                let ty = if self.an.program.bytes_of(&ty).is_some() {
                    ty
                } else {
                    Type::Int { bytes: 1, signed: false }
                };
                let count = count.quotient(&[], size);
                target.place = None;
                target.shape.push(Extent {
                    lower: 0.into(),
                    count,
                    trusted: true,
                    stride: size.into(),
                    scale: 1.into(),
                });
                target.tag = Tag::ANY;
                let array = Type::Array {
                    element: ty.into(),
                    dims: [Dim { lower: Some(0), extent: None }].into(),
                    contiguous: true,
                };
                self.touch(&target, &array, writes, None);
            }
            None if is_scalar => self.maybe(|this| this.touch(&target, &ty, writes, None)),
            None => self.touch(
                &Located { part_of: Some(None), place: None, tag: Tag::ANY, ..target },
                &Type::Void,
                writes,
                None,
            ),
        }
    }

    /// What a parameter or an associate name stands for.
    pub(super) fn bind(&mut self, param: &Var, operand: &Operand) -> Binding {
        match operand {
            Operand::Reference(place) if param.storage != Storage::Reference => {
                Binding::Value(self.load(place))
            }
            Operand::Reference(place) => Binding::Reference(Box::new(self.locate(place))),
            Operand::Value(value) => match (self.value(value), param.storage) {
                // C passes Fortran an address.
                (Value::Pointer(target), Storage::Reference) if !param.ty.is_pointer() => {
                    Binding::Reference(target)
                }
                (_, Storage::Reference) if value.ty.is_pointer() && !param.ty.is_pointer() => {
                    Binding::Reference(Box::new(Located::new(
                        Base::Unknown,
                        self.an.points_to.targets(value),
                    )))
                }
                (value, _) => Binding::Value(value),
            },
        }
    }

    fn call_source(&mut self, callee: &'p Proc, params: &[VarId], call: &Call) -> Value {
        let (program, touches) = (self.an.program, self.an.call_touches(callee.id));
        let mut bindings = FxHashMap::default();
        let depth = self.context.len();
        for arg in &call.args {
            let Some(param) = params.get(arg.position as usize).map(|it| &program[*it]) else {
                arg.value.parts(&mut |part| {
                    if let Node::Expr(it) = part {
                        drop(self.value(it))
                    }
                });
                continue;
            };
            let binding = match &arg.value {
                // Fortran passes C an address.
                Operand::Reference(place)
                    if param.ty.is_pointer() && !place.ty.is_pointer() && callee.language == Language::C =>
                {
                    let first = Located { place: None, shape: vec![], ..self.locate(place) };
                    Binding::Value(if is_dense(place) {
                        Value::Pointer(Box::new(first))
                    } else {
                        Value::Unknown
                    })
                }
                Operand::Reference(place) if self.an.may_be_copied(place, param) => {
                    let actual = self.locate(place);
                    self.touch(&actual, &place.ty, false, None);
                    if touches.clobbers(&self.an.points_to.operand(&arg.value), Tag::ANY) {
                        self.touch(&actual, &place.ty, true, None);
                    }
                    Binding::Value(Value::Unknown)
                }
                // A copy of a record that neither side changes is as good as the record.
                Operand::Value(value)
                    if let Some(place) = value.as_load()
                        && self.keeps_record(callee, param, place) =>
                {
                    self.value(value);
                    Binding::Reference(Box::new(self.locate(place)))
                }
                operand => self.bind(param, operand),
            };
            bindings.insert(param.id, binding);
        }
        if callee.flags.elemental {
            for binding in bindings.values_mut().sorted_by_key(|it| matches!(it, Binding::Value(_))) {
                if let Binding::Reference(section) = binding {
                    **section = self.spread((**section).clone());
                }
            }
            if self.context.len() > depth {
                self.push(FrameKind::Maybe);
            }
        }
        // A parameter with no argument is absent, or belongs to another entry.
        let all = callee.params.iter().chain(callee.entries.iter().flat_map(|entry| &entry.params));
        for param in all {
            bindings.entry(*param).or_insert(Binding::Value(Value::Unknown));
        }
        let mut result = Value::Unknown;
        match self.an.summary(callee) {
            _ if self.skipped.is_some_and(|skipped| skipped.contains(&callee.id)) => {}
            Some(summary) => {
                let outer = self.bindings.clone();
                self.bindings.extend(bindings);
                let specialized = self.specialized(callee, &summary);
                result = self.instantiate(specialized.as_ref().unwrap_or(&summary));
                self.bindings = outer;
            }
            None => self.touch_all(&self.an.touches_within_reach(callee, call)),
        }
        self.context.truncate(depth);
        self.forget(&touches);
        self.spend(4);
        if self.an.points_to.allocates(call) && self.an.summary(callee).is_some_and(|it| it.returns_fresh) {
            let objects = self.an.points_to.result(call);
            return Value::Pointer(Box::new(Located::new(Base::Fresh, objects)));
        }
        result
    }

    fn keeps_record(&self, callee: &'p Proc, param: &Var, actual: &Place) -> bool {
        let (points_to, body) = (&self.an.points_to, self.an.block_touches(&callee.body));
        let is_kept = |objects: Objects| !body.clobbers(&objects, Tag::ANY);
        matches!(param.ty, Type::Record(_))
            && is_kept(points_to.var(param.id))
            && is_kept(points_to.place(actual))
    }

    fn instantiate(&mut self, summary: &Summary) -> Value {
        let mut instance = Instance::default();
        let outer: Vec<Frame> = self.context.clone();
        for access in &summary.accesses {
            let inner = access.context.iter().map(|frame| self.map_frame(frame, &mut instance)).collect_vec();
            let context = outer.iter().cloned().chain(inner).collect();
            let mut mapped =
                Access { context, for_io: access.for_io || self.for_io, place: None, ..access.clone() };
            if let Base::At(place) = &access.address.base {
                if !instance.bases.contains_key(place) {
                    let located = self.quietly(|this| this.locate_base(place));
                    instance.bases.insert(place.clone(), located);
                }
                let base = instance.bases[place].clone();
                mapped.address = self.map_address(&access.address, &base, &mut instance);
                mapped.through = base.through.or(access.through);
                mapped.bytes = base.part_of.map_or(access.bytes, |_| None);
                if !access.address.follows() && base.objects.meets(&access.objects) {
                    mapped.objects = base.objects;
                }
                let is_same = |it: &Rc<Place>| it.ty == access.ty;
                mapped.place = access
                    .place
                    .as_ref()
                    .and_then(|it| self.quietly(|this| this.locate(it)).place)
                    .filter(is_same);
            }
            self.record(mapped);
        }
        for exit in &summary.exits {
            let inner = exit.context.iter().map(|frame| self.map_frame(frame, &mut instance)).collect_vec();
            self.add_exit(exit.within([&outer[..], &inner].concat()));
        }
        let work = self.map_poly(&summary.work, &mut instance);
        self.work = &self.work + &if work.is_unwieldy() { 1000.into() } else { work };
        match &summary.returns {
            Value::Int(poly) => Value::Int(self.map_poly(poly, &mut instance)),
            Value::Pointer(target) => match target.address.place() {
                Some(place) => {
                    let base = self.quietly(|this| this.locate_base(place));
                    let address = self.map_address(&target.address, &base, &mut instance);
                    let objects =
                        if target.address.follows() { &target.objects } else { &base.objects }.clone();
                    Value::Pointer(Box::new(Located { address, objects, place: None, shape: vec![], ..base }))
                }
                None => Value::Unknown,
            },
            _ => Value::Unknown,
        }
    }

    /// Where a callee's base is, without the subscript that a dereference adds.
    fn locate_base(&mut self, base: &Place) -> Located {
        let PlaceKind::Deref(pointer, None) = &base.kind else {
            let mut located = self.locate(base);
            if base.as_var().is_some_and(|var| self.an.overlays.get(var).is_some()) {
                located.address.steps.clear();
            }
            return located;
        };
        match self.value(pointer) {
            Value::Pointer(target) => *target,
            _ => Located::new(Base::Unknown, self.an.points_to.place(base)),
        }
    }

    fn map_address(&mut self, address: &Address, base: &Located, instance: &mut Instance) -> Address {
        let mut mapped = base.address.clone();
        mapped.regular &= address.regular;
        let mut is_over_base = true;
        for (is_index, steps) in &address.steps.iter().chunk_by(|step| matches!(step, Step::Index(_))) {
            if !is_index {
                mapped.steps.extend(steps.cloned());
                is_over_base = false;
                continue;
            }
            let map = |step: &Step| match step {
                Step::Index(it) => Some(Subscript {
                    stride: self.map_poly(&it.stride, instance),
                    at: self.map_poly(&it.at, instance),
                    span: it.span,
                    limits: it
                        .limits
                        .as_ref()
                        .map(|limits| limits.each_ref().map(|it| self.map_poly(it, instance))),
                }),
                _ => None,
            };
            let mut subscripts = steps.filter_map(map).collect_vec();
            // `*p` of a pointer to a scalar or a member is that very thing.
            let is_whole = !matches!(mapped.steps.last(), Some(Step::Index(_) | Step::Follow))
                && (!mapped.steps.is_empty()
                    || mapped.place().is_some_and(|it| it.as_var().is_some() && !it.ty.is_array()));
            if is_over_base
                && is_whole
                && base.shape.is_empty()
                && subscripts[0].at.is_zero()
                && subscripts[0].span == 1
            {
                subscripts.remove(0);
            }
            if is_over_base {
                mapped.overlay(subscripts);
            } else {
                mapped.steps.extend(subscripts.into_iter().map(Step::Index));
            }
        }
        mapped
    }

    fn map_frame(&mut self, frame: &Frame, instance: &mut Instance) -> Frame {
        if let Some(known) = instance.frames.get(&Rc::as_ptr(frame)) {
            return known.clone();
        }
        let mapped = Rc::new(match &**frame {
            FrameKind::Loop { index, first, last, step } => FrameKind::Loop {
                index: self.map_atom(*index, instance).as_atom().unwrap_or(*index),
                first: self.map_poly(first, instance),
                last: self.map_poly(last, instance),
                step: *step,
            },
            // The callee has taken its unsigned parameters for numbers that are not negative.
            FrameKind::When(all)
                if !self.unsigned_arguments(all, instance).iter().all(|it| self.is_natural(it)) =>
            {
                FrameKind::Maybe
            }
            FrameKind::When(all) => {
                FrameKind::When(all.iter().map(|it| self.map_poly(it, instance)).collect())
            }
            FrameKind::Maybe => FrameKind::Maybe,
        });
        instance.frames.insert(Rc::as_ptr(frame), mapped.clone());
        mapped
    }

    /// The caller's values for the unsigned inputs of these polynomials.
    fn unsigned_arguments(&mut self, polys: &[Poly], instance: &mut Instance) -> Vec<Poly> {
        let symbols = &self.an.symbols;
        let inputs = polys.iter().flat_map(Poly::atoms).filter(|it| is_unsigned_input(symbols, *it));
        inputs.map(|atom| self.map_atom(atom, instance)).collect()
    }

    fn map_poly(&mut self, poly: &Poly, instance: &mut Instance) -> Poly {
        let mapped = poly.substitute(|atom| self.map_atom(atom, instance));
        let symbols = &self.an.symbols;
        if symbols.is_unwieldy(&mapped) && !symbols.is_unwieldy(poly) { self.unknown() } else { mapped }
    }

    fn map_atom(&mut self, atom: Atom, instance: &mut Instance) -> Poly {
        if let Some(known) = instance.atoms.get(&atom) {
            return known.clone();
        }
        let symbols = &self.an.symbols;
        let mapped = match &*symbols.meaning(atom) {
            // The extremes of a constant table are the same everywhere.
            Meaning::Input(Expr { kind: ExprKind::Call(_) | ExprKind::Intrinsic(_), .. }) => atom.into(),
            Meaning::Input(expr) => self.quietly(|this| this.integer(expr)),
            Meaning::Local { within, choices } => {
                let within =
                    within.and_then(|index| self.map_atom(index, instance).as_atom()).or(self.innermost());
                let mut map = |pair: &[Poly; 2]| pair.each_ref().map(|it| self.map_poly(it, instance));
                match symbols.range_of(atom) {
                    Some(range) => symbols.between(within, map(&range)).into(),
                    None => symbols.local(within, choices.as_ref().map(map)).into(),
                }
            }
            Meaning::Op(op, left, right) => {
                let given = self.unsigned_arguments(std::slice::from_ref(left), instance);
                match given.iter().all(|it| self.is_size_or_natural(it)) {
                    true => symbols.op(*op, self.map_poly(left, instance), self.map_poly(right, instance)),
                    false => self.unknown(),
                }
            }
        };
        instance.atoms.insert(atom, mapped.clone());
        mapped
    }
}

/// What a pointer pointed at before it was converted to `void *`.
fn pointed_type(pointer: &Expr) -> &Type {
    match &pointer.bare().kind {
        ExprKind::Convert { value, .. } if value.ty.is_pointer() => pointed_type(value),
        _ => {
            let mut ty = pointer.ty.target().unwrap_or(&Type::Void);
            while ty.is_array() {
                ty = ty.element();
            }
            ty
        }
    }
}
