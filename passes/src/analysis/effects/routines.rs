//! The effects of a call without source, from its line in the library's table.

use super::*;
use crate::analysis::library::{Routine, Use, function_work};
use itertools::Itertools;

impl Walker<'_, '_> {
    pub(super) fn call_library(&mut self, routine: &Routine, call: &Call, whole: &Expr) -> Value {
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
