//! Restates a callee's summary in the terms of one call, whose arguments are bound by now.

use super::signs::is_unsigned_input;
use super::summary::Summary;
use super::*;
use crate::analysis::symbolic::Meaning;
use itertools::Itertools;

/// How a callee's atoms and frames read at one call.
#[derive(Default)]
struct Instance {
    atoms: FxHashMap<Atom, Poly>,
    frames: FxHashMap<*const FrameKind, Frame>,
    bases: FxHashMap<Rc<Place>, Located>,
}

impl Walker<'_, '_> {
    pub(super) fn instantiate(&mut self, summary: &Summary) -> Value {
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

    /// The caller's values for the unsigned inputs of these polynomials.
    fn unsigned_arguments(&mut self, polys: &[Poly], instance: &mut Instance) -> Vec<Poly> {
        let symbols = &self.an.symbols;
        let inputs = polys.iter().flat_map(Poly::atoms).filter(|it| is_unsigned_input(symbols, *it));
        inputs.map(|atom| self.map_atom(atom, instance)).collect()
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
                match given.iter().all(|it| self.is_true_operand(*op, it, right)) {
                    true => symbols.op(*op, self.map_poly(left, instance), self.map_poly(right, instance)),
                    false => self.unknown(),
                }
            }
        };
        instance.atoms.insert(atom, mapped.clone());
        mapped
    }
}
