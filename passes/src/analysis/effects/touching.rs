//! Turns the reads and writes of evaluated places into accesses.

use super::*;
use crate::analysis::points_to::{Object, ObjectId};
use crate::analysis::symbolic::Meaning;

/// The most accesses that one with two-valued subscripts is split into.
const MOST_VARIANTS: usize = 16;

impl<'p> Walker<'_, 'p> {
    /// Records a read or write of a place, or of each element of a section.
    pub(super) fn touch(&mut self, located: &Located, ty: &Type, writes: bool, update: Option<Combiner>) {
        if self.quiet {
            return;
        }
        if self.an.owns_storage(ty) {
            let owned = self.an.points_to.reach(&self.an.points_to.contents(&located.objects));
            self.touch_any(&owned, writes, located.through);
        }
        self.nested(|this| {
            let element = this.spread(located.clone());
            // A C array of arrays is only touched whole, by its initializer.
            let ty = if located.shape.is_empty() { ty } else { ty.element() };
            if element.part_of.is_some() && writes {
                this.push(FrameKind::Maybe);
            }
            let bytes = element.part_of.unwrap_or_else(|| this.an.program.bytes_of(ty));
            let Located { address, objects, tag, place, through, .. } = element;
            let (context, for_io, at) = (this.context[..].into(), this.for_io, this.at);
            this.record(Access {
                writes,
                address,
                bytes,
                ty: ty.clone(),
                tag,
                objects,
                place,
                context,
                update,
                for_io,
                through,
                at,
            });
        });
    }

    /// Pushes a loop for each dimension of a section, and gives the element that they reach.
    pub(super) fn spread(&mut self, mut section: Located) -> Located {
        let (mut steps, elements) = (vec![], self.elements(&section.shape));
        for extent in std::mem::take(&mut section.shape).into_iter().rev() {
            let index = self.an.symbols.local(self.innermost(), None);
            let last = &extent.count + -1;
            let limits = (extent.scale == 1.into()).then(|| [0.into(), last.clone()]);
            steps.push(Subscript::new(extent.stride, &Poly::from(index) * &extent.scale, limits));
            self.push(FrameKind::Loop { index, first: 0.into(), last, step: Some(1) });
        }
        if !steps.is_empty() {
            self.work = &self.work + &elements;
            section.address.overlay(steps);
            section.place = None;
        }
        section
    }

    /// Records a read or a possible write of any part of these objects.
    pub(super) fn touch_any(&mut self, objects: &Objects, writes: bool, through: Option<VarId>) {
        let mut others = vec![];
        for object in objects.iter() {
            match self.own_variable(object) {
                Some(var) if self.inside.contains(&var.id) => {}
                Some(var) if var.ty.is_arithmetic() => {
                    let cell = Located { tag: Tag::ANY, ..self.locate(&Place::var(var)) };
                    self.maybe(|this| this.touch(&cell, &var.ty, writes, None));
                }
                _ => others.push(object),
            }
        }
        if !others.is_empty() {
            let objects = others.into_iter().collect();
            let anywhere = Located { part_of: Some(None), through, ..Located::new(Base::Unknown, objects) };
            self.touch(&anywhere, &Type::Void, writes, None);
        }
    }

    /// The local variable that an object is, unless it stands for those of several calls at once.
    fn own_variable(&self, object: ObjectId) -> Option<&'p Var> {
        let Object::Var(var) = self.an.points_to.object(object) else { return None };
        let var = &self.an.program[var];
        let is_own = var.owner == Some(self.proc.id) && var.storage == Storage::Automatic;
        (is_own && !self.an.calls.is_recursive(self.proc.id) && !self.bindings.contains_key(&var.id))
            .then_some(var)
    }

    pub(super) fn touch_all(&mut self, touches: &Touches) {
        self.unfollowed_exits(touches);
        self.touch_any(&touches.reads.keys().copied().collect(), false, None);
        self.touch_any(&touches.writes.keys().copied().collect(), true, None);
    }

    /// Records the end of the life of what a pointer points at.
    pub(super) fn release(&mut self, pointer: Value, objects: &Objects) {
        match pointer {
            Value::Pointer(target) if target.address.base == Base::Fresh => {}
            Value::Pointer(target) => self.touch_any(objects, true, target.through),
            _ => self.touch_any(objects, true, None),
        }
    }

    /// Adds an access, as several if a subscript is one of a few values.
    pub(super) fn record(&mut self, access: Access) {
        let is_covered = !access.writes && access.scalar().is_some_and(|var| self.assigned.contains(var));
        if is_covered || self.is_inside(&access.address) {
            return;
        }
        let symbols = &self.an.symbols;
        let (mut open, mut done) = (vec![access.clone()], vec![]);
        while let Some(mut variant) = open.pop() {
            let choice =
                variant.address.subscripts().flat_map(|it| symbols.locals(&it.at)).find_map(|atom| {
                    match &*symbols.meaning(atom) {
                        Meaning::Local { choices: Some(values), .. } => Some((atom, values.clone())),
                        _ => None,
                    }
                });
            let Some((atom, values)) = choice else {
                done.push(variant);
                continue;
            };
            if open.len() + done.len() + 2 > MOST_VARIANTS {
                return self.recorder.add(access);
            }
            variant.context = variant.context.iter().cloned().chain([Rc::new(FrameKind::Maybe)]).collect();
            for value in values {
                let mut chosen = variant.clone();
                chosen.address.subscripts_mut().for_each(|it| it.at = symbols.replace(&it.at, atom, &value));
                open.push(chosen);
            }
        }
        done.into_iter().for_each(|variant| self.recorder.add(variant));
    }
}
