//! Evaluates places to addresses, and follows the values that are loaded from them and stored in them.

use super::*;
use pcc_dialects::ir;

impl Located {
    pub(super) fn new(base: Base, objects: Objects) -> Self {
        let address = Address::new(base);
        Self { address, objects, tag: Tag::ANY, place: None, shape: vec![], part_of: None, through: None }
    }

    fn rename(&mut self, kind: impl FnOnce(Box<Place>) -> Option<PlaceKind>, ty: &Type) {
        let whole = self.place.take().map(|place| Box::new((*place).clone()));
        self.place = whole.and_then(kind).map(|kind| Rc::new(Place::new(kind, ty.clone())));
    }
}

impl Walker<'_, '_> {
    pub(super) fn locate(&mut self, place: &Place) -> Located {
        let mut located = match &place.kind {
            PlaceKind::Var(var) => return self.variable(*var, place),
            PlaceKind::Index(array, subscripts) => {
                let whole = self.locate(array);
                let is_section = subscripts
                    .iter()
                    .any(|it| !matches!(it, ir::Subscript::At(index) if !index.ty.is_array()))
                    || whole.shape.len() > subscripts.len();
                let element = self.subscripted(whole, subscripts, place);
                if is_section {
                    return Located { tag: self.an.tag(place), ..element };
                }
                element
            }
            PlaceKind::Member(record, name) => {
                let whole = self.locate(record);
                let member = self.member(whole, record, *name, &place.ty);
                if record.ty.is_array() {
                    return Located { tag: self.an.tag(place), ..member };
                }
                member
            }
            PlaceKind::Deref(pointer, index) => {
                let mut value = self.value(pointer);
                if let Type::Pointer { kind: PointerKind::Address, .. } = pointer.ty {
                    let count = index.as_ref().map(|it| self.integer(it)).unwrap_or_default();
                    let stride = self.size_of(place);
                    value = self.shifted_by(value, count, stride);
                }
                match value {
                    Value::Pointer(target) => *target,
                    _ => Located {
                        through: place.variable(),
                        ..Located::new(Base::Unknown, self.an.points_to.place(place))
                    },
                }
            }
            PlaceKind::Substring(string, range) => {
                range.iter().flatten().for_each(|it| drop(self.value(it)));
                let part_of = Some(self.an.program.bytes_of(string.ty.element()));
                return Located { part_of, place: None, ..self.locate(string) };
            }
            PlaceKind::Temporary(value) => {
                self.value(value);
                Located::new(Base::Fresh, self.an.points_to.place(place))
            }
        };
        located.tag = self.an.tag(place);
        located.shape = self.shape(place, &located);
        located
    }

    fn variable(&mut self, var: VarId, place: &Place) -> Located {
        let program = self.an.program;
        let mut located = match self.bindings.get(&var) {
            Some(Binding::Reference(actual)) => (**actual).clone(),
            Some(Binding::Value(_)) => Located::new(Base::Fresh, self.an.points_to.var(var)),
            None => {
                let overlaid = self.an.overlays.get(var);
                let [piece, twin] = [self.an.overlays.piece(var), self.an.overlays.twin(var)];
                let mut located =
                    Located::new(Base::At(Rc::new(Place::var(&program[piece]))), self.an.points_to.var(var));
                if let Some(overlaid) = overlaid.filter(|it| it.mixed) {
                    located.address.steps.push(Step::Member(None, overlaid.offset as i64));
                    located.address.regular = false;
                }
                Located {
                    place: Some(Rc::new(Place::var(&program[twin]))),
                    through: Some(var),
                    tag: self.an.tag(place),
                    ..located
                }
            }
        };
        let is_bound = self.bindings.contains_key(&var);
        if is_bound && located.place.as_ref().is_some_and(|actual| !same_layout(&actual.ty, &place.ty)) {
            located.place = None;
        }
        located.shape = self.shape(place, &located);
        located
    }

    fn subscripted(&mut self, mut array: Located, subscripts: &[ir::Subscript], place: &Place) -> Located {
        let shape = std::mem::take(&mut array.shape);
        // In `c(:)%v(2)` the dimensions of `c` are still open, and come after those of `v`.
        let (own, open) = shape.split_at(subscripts.len().min(shape.len()));
        let (mut steps, mut names) = (vec![], Some(vec![]));
        for (subscript, extent) in subscripts.iter().zip(own) {
            let (first, limits) = match subscript {
                ir::Subscript::At(index) => {
                    let at = self.integer(index);
                    let name = self.an.symbols.to_expr(&at).filter(|_| !index.ty.is_array());
                    names = names.zip(name).map(|(all, name)| [all, vec![ir::Subscript::At(name)]].concat());
                    (at, extent.trusted.then(|| [0.into(), &extent.count + -1]))
                }
                ir::Subscript::Range { first, last, step } => {
                    let first = first.as_ref().map_or_else(|| extent.lower.clone(), |it| self.integer(it));
                    let end = &(&extent.lower + &extent.count) + -1;
                    let last = last.as_ref().map_or(end, |it| self.integer(it));
                    let step = step.as_ref().map_or(1.into(), |it| self.integer(it));
                    let count = self.an.symbols.op(BinaryOp::Div, &(&last - &first) + &step, step.clone());
                    let scale = &extent.scale * &step;
                    array.shape.push(Extent {
                        lower: 1.into(),
                        count,
                        trusted: true,
                        stride: extent.stride.clone(),
                        scale,
                    });
                    names = None;
                    (first, None)
                }
            };
            let limits = limits.filter(|_| extent.scale == 1.into());
            steps.push(Subscript::new(
                extent.stride.clone(),
                &(&first - &extent.lower) * &extent.scale,
                limits,
            ));
        }
        // A vector subscript leaves some elements alone.
        if subscripts.iter().any(|it| matches!(it, ir::Subscript::At(index) if index.ty.is_array())) {
            array.part_of = Some(self.an.program.bytes_of(place.ty.element()));
        }
        array.shape.extend(open.iter().cloned());
        array.address.overlay(steps.into_iter().rev().collect());
        array.rename(|whole| Some(PlaceKind::Index(whole, names?)), &place.ty);
        array
    }

    fn member(&mut self, mut whole: Located, record: &Place, name: Name, ty: &Type) -> Located {
        let program = self.an.program;
        let holder = record.ty.element();
        let offset = match holder {
            Type::Complex { .. } => {
                program.bytes_of(holder).map(|bytes| if name == "im" { bytes / 2 } else { 0 })
            }
            _ => program.field(holder, name).and_then(|field| field.offset),
        };
        whole.rename(|whole| Some(PlaceKind::Member(whole, name)), ty);
        match (offset, program.bytes_of(holder)) {
            (Some(offset), _) => {
                let is_apart = program.has_own_storage(holder, name);
                whole.address.steps.push(Step::Member(is_apart.then_some(name), offset as i64));
                whole.address.regular &= is_apart;
            }
            (None, bytes @ Some(_)) => whole.part_of = Some(bytes),
            // Without a layout, a member is storage of its own.
            (None, None) if whole.address.base == Base::Fresh || self.is_inside(&whole.address) => {
                whole.address = Address::new(Base::Fresh);
            }
            (None, None) => whole.address = Address::new(whole.place.clone().map_or(Base::Unknown, Base::At)),
        }
        if record.ty.is_array() {
            let declared = program.field(holder, name).map_or(ty, |field| &field.ty);
            let inner = self.shape(
                &Place::new(PlaceKind::Member(Box::new(record.clone()), name), declared.clone()),
                &Located::new(Base::Unknown, Objects::default()),
            );
            whole.shape.splice(..0, inner);
            whole.place = None;
        }
        whole
    }

    pub(super) fn address_of(&mut self, place: &Place, pointer: &Type) -> Value {
        let mut target = self.locate(place);
        let Type::Pointer { kind: PointerKind::Address, target: element } = pointer else {
            return Value::Unknown;
        };
        if place.ty.is_array() && place.ty != **element {
            let first = Place::new(
                PlaceKind::Index(Box::new(place.clone()), vec![ir::Subscript::At(Expr::int(0))]),
                (**element).clone(),
            );
            let PlaceKind::Index(_, subscripts) = &first.kind else { return Value::Unknown };
            target = self.subscripted(target, subscripts, &first);
        }
        Value::Pointer(Box::new(target))
    }

    /// A pointer of type `ty`, moved on by `count` elements.
    pub(super) fn shifted(&mut self, pointer: Value, count: Poly, ty: &Type) -> Value {
        let bytes =
            ty.target().and_then(|it| if *it == Type::Void { Some(1) } else { self.an.program.bytes_of(it) });
        let stride = bytes.map_or_else(|| self.unknown(), |bytes| (bytes as i64).into());
        self.shifted_by(pointer, count, stride)
    }

    fn shifted_by(&mut self, pointer: Value, count: Poly, stride: Poly) -> Value {
        let Value::Pointer(mut target) = pointer else { return Value::Unknown };
        let moved = |old: Option<&Expr>, this: &mut Self| {
            let old = old.map(|it| this.an.symbols.to_poly(it)).unwrap_or(Some(Poly::default()))?;
            this.an.symbols.to_expr(&(&old + &count))
        };
        if !count.is_zero() {
            target.place = target.place.take().and_then(|place| {
                let kind = match &place.kind {
                    PlaceKind::Deref(pointer, old) => {
                        PlaceKind::Deref(pointer.clone(), Some(Box::new(moved(old.as_deref(), self)?)))
                    }
                    PlaceKind::Index(array, subscripts) => match &subscripts[..] {
                        [ir::Subscript::At(old)] => {
                            PlaceKind::Index(array.clone(), vec![ir::Subscript::At(moved(Some(old), self)?)])
                        }
                        _ => return None,
                    },
                    _ => return None,
                };
                Some(Rc::new(Place::new(kind, place.ty.clone())))
            });
        }
        // `*p` of a pointer to a scalar or a member is that very thing.
        let is_whole = matches!(target.address.steps.last(), Some(Step::Member(..)))
            || (target.address.steps.is_empty()
                && target.address.place().is_some_and(|it| it.as_var().is_some()));
        if !(count.is_zero() && is_whole) {
            target.address.overlay(vec![Subscript::new(stride, count, None)]);
        }
        Value::Pointer(target)
    }

    /// The elements from one pointer to another, if both walk along the same dimension.
    pub(super) fn distance(&mut self, from: &Located, to: &Located, ty: &Type) -> Option<Poly> {
        let [from, to] =
            [from, to].map(|it| match self.shifted(Value::Pointer(Box::new(it.clone())), 0.into(), ty) {
                Value::Pointer(it) => Some(it.address),
                _ => None,
            });
        let (from, to) = (from?, to?);
        let ((Step::Index(start), outer), (Step::Index(end), same)) =
            (from.steps.split_last()?, to.steps.split_last()?)
        else {
            return None;
        };
        let bytes = Poly::from(self.an.program.bytes_of(ty.target()?)? as i64);
        let is_along = from.place().is_some()
            && from.base == to.base
            && outer == same
            && start.stride == bytes
            && end.stride == bytes;
        is_along.then(|| &end.at - &start.at)
    }

    pub(super) fn load(&mut self, place: &Place) -> Value {
        if let Some(Binding::Value(value)) = place.as_var().and_then(|var| self.bindings.get(&var)) {
            return value.clone();
        }
        let source = self.locate(place);
        self.touch(&source, &place.ty, false, None);
        self.spend(i64::from(place.as_var().is_none()));
        let var = source.place.as_ref().and_then(|it| it.as_var());
        if let Some(known) = var.and_then(|var| self.known.get(&var)) {
            return known.value.clone();
        }
        let is_volatile = source.through.is_some_and(|var| self.an.program[var].flags.volatile);
        let is_steady = !is_volatile
            && !self.is_inside(&source.address)
            && !self.written.clobbers(&source.objects, source.tag);
        let named = source.place.clone().filter(|_| is_steady && source.part_of.is_none());
        match (&place.ty, named) {
            (Type::Int { bytes: ..=8, .. } | Type::Logical { .. }, Some(named)) => {
                let settled = named.as_var().and_then(|var| self.an.settled_value(self.proc, var));
                Value::Int(
                    settled
                        .or_else(|| self.given(&named))
                        .unwrap_or_else(|| self.an.symbols.input((*named).clone().load())),
                )
            }
            (Type::Int { .. }, None) if let Some(range) = self.an.range_of_entries(self.proc, place) => {
                Value::Int(self.an.symbols.between(self.innermost(), range).into())
            }
            (Type::Int { .. }, None) if !is_volatile => {
                let value = Value::Int(self.unknown());
                self.note(&source, value.clone());
                value
            }
            (Type::Pointer { kind, target }, named) => {
                let targets = self.an.points_to.or_outside(self.an.points_to.loaded(place, &source.objects));
                let mut pointed = Located::new(Base::Unknown, targets);
                pointed.through = source.through;
                if let Some(named) = named {
                    let start = Rc::new(Place::new(
                        PlaceKind::Deref(Box::new((*named).clone().load()), None),
                        (**target).clone(),
                    ));
                    (pointed.address.base, pointed.place) = (Base::At(start.clone()), Some(start));
                } else if is_steady && *kind == PointerKind::Address && source.address.place().is_some() {
                    pointed.address = source.address;
                    pointed.address.steps.push(Step::Follow);
                }
                Value::Pointer(Box::new(pointed))
            }
            _ => Value::Unknown,
        }
    }

    pub(super) fn store(&mut self, target: &Located, ty: &Type, value: Value) {
        self.touch(target, ty, true, None);
        let is_whole = !self.quiet && target.part_of.is_none() && (ty.is_arithmetic() || ty.is_pointer());
        if let Some(var) =
            target.place.as_ref().filter(|it| is_whole && it.ty == *ty).and_then(|it| it.as_var())
        {
            self.assigned.add(var);
        }
        let is_fresh = matches!(&value, Value::Pointer(it) if it.address.base == Base::Fresh);
        let is_followed = match ty {
            Type::Pointer { kind, .. } => *kind == PointerKind::Address || is_fresh,
            _ => matches!(ty, Type::Int { bytes: 4.., .. }),
        };
        self.remember(target, if is_followed { value } else { Value::Unknown });
        self.spend(i64::from(target.address.subscripts().next().is_some()));
    }

    /// Notes that `target` has been written.
    pub(super) fn remember(&mut self, target: &Located, value: Value) {
        self.known.retain(|_, known| !(known.tag.meets(target.tag) && known.objects.meets(&target.objects)));
        self.written.write(target.objects.iter(), target.tag);
        self.note(target, value);
    }

    fn note(&mut self, holder: &Located, value: Value) {
        let var = holder
            .place
            .as_ref()
            .and_then(|it| it.as_var())
            .filter(|var| !self.an.program[*var].flags.volatile);
        if let (Some(var), Value::Int(_) | Value::Pointer(_)) = (var, &value) {
            self.known.insert(var, Known { value, objects: holder.objects.clone(), tag: holder.tag });
        }
    }

    pub(super) fn is_inside(&self, address: &Address) -> bool {
        address.base == Base::Fresh
            || address.place().and_then(Place::as_var).is_some_and(|var| self.inside.contains(&var))
    }
}

/// Whether subscripts and members mean the same in both types.
fn same_layout(actual: &Type, formal: &Type) -> bool {
    match (actual, formal) {
        (Type::Array { element, dims, .. }, Type::Array { element: other, dims: others, .. }) => {
            let is_fixed = |dims: &[Dim]| dims.iter().rev().skip(1).all(|dim| dim.extent.is_some());
            let same_start = |(left, right): (&Dim, &Dim)| left.lower.is_some() && left.lower == right.lower;
            let inner = dims.len().saturating_sub(1);
            element == other
                && dims.len() == others.len()
                && dims.iter().zip(others.iter()).all(same_start)
                && is_fixed(dims)
                && dims[..inner] == others[..inner]
        }
        _ => actual == formal,
    }
}
