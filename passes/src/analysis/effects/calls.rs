//! The effects of calls: finds the callee, and binds the arguments for `mapping`. `routines` has those without source.

use super::*;
use crate::analysis::copies::is_dense;
use itertools::Itertools;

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
}
