//! Procedures, and calls that pass them whole arrays, rows, reshaped blocks and sections.
//!
//! A subroutine writes its first array, its scratch and its output scalar. In Fortran nothing else that it sees
//! overlaps those. In C anything may.

use super::*;

#[derive(Clone)]
pub struct Callee {
    name: String,
    parameters: Vec<Parameter>,
    /// The storage of the global arrays that it may read.
    globals: Vec<String>,
    has_result: bool,
    /// Whether it writes nothing, so that it can be called in any expression.
    is_pure: bool,
}

#[derive(Clone)]
enum Parameter {
    Size(i64),
    /// A size as the caller's array has it.
    Given(Expr),
    /// An integer in this dimension's range.
    Index(Dimension),
    Array(Var),
    Output(Type),
}

impl Generator {
    /// A call that writes an array: once, or for each of its rows or planes.
    pub(super) fn call(&mut self) -> Option<Stmt> {
        self.scoped(|it| {
            let target = it.target()?;
            let has_contiguous_rows =
                target.layout != Layout::Records && it.start_of_run(&target, 1).is_some();
            if target.rank() == 1 || !has_contiguous_rows || it.chance(50) || it.is_regular {
                let callee = it.earlier_callee(false).unwrap_or_else(|| it.new_callee(&target, 0, false));
                return it.call_of(&callee, None);
            }
            let rank = it.rng.usize(1..target.rank());
            let callee = it.new_callee(&target, rank, false);
            Some(it.loops_over(&target, rank, &mut |it, mut subscripts| {
                subscripts.extend(target.dimensions[rank..].iter().map(|dimension| dimension.lower.into()));
                it.call_of(&callee, Some(Place { var: target.clone(), subscripts })).into_iter().collect()
            }))
        })
    }

    pub(super) fn function_call(&mut self) -> Option<Expr> {
        if self.is_regular || self.scope.forbids_calls || self.scope.banned.is_some() {
            return None;
        }
        let model = self.source()?;
        let callee =
            self.earlier_callee(true).unwrap_or_else(|| self.new_callee(&model, model.rank() - 1, true));
        Some(Expr::Call(callee.name.clone(), self.arguments(&callee, None)?))
    }

    fn earlier_callee(&mut self, is_pure: bool) -> Option<Callee> {
        let sees = |storage: &String| self.scope.arrays.iter().any(|it| it.storage == *storage);
        // Only the outermost code reuses callees, which bounds the depth of calls.
        let is_usable =
            |it: &&Callee| it.is_pure == is_pure && it.globals.iter().all(sees) && self.scope.call_depth == 0;
        let callee = self.rng.choice(self.callees.iter().filter(is_usable).collect::<Vec<_>>()).cloned();
        callee.filter(|_| self.chance(if is_pure { 85 } else { 50 }))
    }

    fn call_of(&mut self, callee: &Callee, written: Option<Place>) -> Option<Stmt> {
        let arguments = self.arguments(callee, written)?;
        if !callee.has_result {
            return Some(Stmt::Call(callee.name.clone(), arguments));
        }
        let call = Expr::Call(callee.name.clone(), arguments);
        match self.scope.call_depth == 0 && self.scope.loops.is_empty() {
            true => Some(Stmt::Print(self.number(), vec![call])),
            false => Some(Stmt::Assign(self.scope.temporaries.last()?.into(), call)),
        }
    }

    fn arguments(&mut self, callee: &Callee, mut first: Option<Place>) -> Option<Vec<Expr>> {
        let may_alias = self.language == Language::C;
        let mut written = None;
        let mut arguments = Vec::new();
        for parameter in &callee.parameters {
            arguments.push(match parameter {
                Parameter::Size(value) => self.spell(*value),
                Parameter::Given(size) => size.clone(),
                Parameter::Index(range) => self.subscript(range, 0),
                Parameter::Output(ty) => {
                    Expr::Address((&self.pick_if(|it| &it.temporaries, |it| it.ty == *ty)?).into())
                }
                Parameter::Array(dummy) if written.is_none() && !callee.is_pure => {
                    let is_free = |it: &Var| may_alias || !callee.globals.contains(&it.storage);
                    let place = first.take().or_else(|| self.actual(dummy, |it| &it.outputs, is_free))?;
                    written = Some(place.var.storage.clone());
                    Expr::Address(place)
                }
                Parameter::Array(dummy) => {
                    let may_overlap = may_alias && self.chance(30);
                    let is_free = |it: &Var| may_overlap || written.as_ref() != Some(&it.storage);
                    Expr::Address(self.actual(dummy, |it| &it.arrays, is_free)?)
                }
            });
        }
        Some(arguments)
    }

    /// Finds a part of an array that can stand for the dummy.
    fn actual(
        &mut self,
        dummy: &Var,
        among: fn(&Scope) -> &Vec<Var>,
        is_free: impl Fn(&Var) -> bool,
    ) -> Option<Place> {
        (0..8).find_map(|_| {
            let array = self.pick_if(among, |it| it.ty == dummy.ty && !it.is_scratch && is_free(it))?;
            if self.is_regular {
                let is_linearized = |it: &Var| it.layout == Layout::Linearized;
                let is_alike =
                    array.layout != Layout::Records && is_linearized(&array) == is_linearized(dummy);
                let first =
                    array.dimensions.iter().filter(|_| self.language == Language::C).map(|_| 0.into());
                let whole = Place { subscripts: first.collect(), var: array.clone() };
                (is_alike && array.extents() == dummy.extents()).then_some(whole)
            } else if dummy.has_rows() {
                let is_large = array.extents().iter().zip(dummy.extents()).all(|(has, needs)| *has >= needs);
                (array.has_rows() && is_large).then(|| (&array).into())
            } else if dummy.home == Home::AssumedShape || (self.language == Language::Free && self.chance(40))
            {
                self.section(&array, &dummy.extents())
            } else {
                self.start_of_run(&array, dummy.count())
            }
        })
    }

    /// Makes a procedure whose first array is like the model without its `skipped` slowest dimensions.
    fn new_callee(&mut self, model: &Var, skipped: usize, is_pure: bool) -> Callee {
        let name = self.global_name(if is_pure { "f" } else { "sub" });
        let caller =
            std::mem::replace(&mut self.procedure, Procedure { name: name.clone(), ..Procedure::default() });
        let outer = std::mem::take(&mut self.scope);
        let is_global = |var: &&Var| self.program.globals.iter().any(|it| it.name == var.name);
        let is_apart = |var: &&Var| var.storage != model.storage && !var.is_scratch;
        let mut arrays: Vec<_> = outer.arrays.iter().filter(is_global).filter(is_apart).cloned().collect();
        let inputs =
            outer.inputs.iter().filter(is_global).filter(|_| outer.loops.is_empty()).cloned().collect();
        let scratch = outer.scratch.iter().filter(is_global).filter(|_| !is_pure).cloned().collect();
        let sizes = outer.sizes.iter().filter(|it| is_global(&&it.0)).cloned().collect();
        self.rng.shuffle(&mut arrays);
        arrays.truncate(self.rng.usize(..3));
        let globals = arrays.iter().map(|it| it.storage.clone()).collect();
        let call_depth = outer.call_depth + 1;
        self.scope =
            Scope { arrays, inputs, scratch, sizes, call_depth, forbids_calls: is_pure, ..Scope::default() };

        let mut parameters = Vec::new();
        let first = self.add_dummy(model, skipped, skipped > 0 && !is_pure, &mut parameters);
        if !is_pure {
            self.scope.outputs.push(first);
            let others = outer.arrays.iter().filter(is_apart);
            if let Some(other) = self.rng.choice(others.collect::<Vec<_>>()) {
                let skipped = if self.is_regular { 0 } else { self.rng.usize(..other.rank()) };
                self.add_dummy(other, skipped, false, &mut parameters);
            }
        }
        if self.chance(50) {
            let extent = self.between(3..=20);
            let range = self.dimension(extent, true);
            let index = self.add_parameter("k", Type::Int, Home::Value);
            self.scope.indices.push(Bounded { expr: (&index).into(), low: range.lower, high: range.upper() });
            parameters.push(Parameter::Index(range));
        }
        let has_result = is_pure || self.chance(20);
        let output = outer.temporaries.last().filter(|_| !has_result && self.chance(35)).map(|like| {
            parameters.push(Parameter::Output(like.ty));
            self.add_parameter("out", like.ty, Home::Dummy)
        });
        self.define(output, has_result, is_pure);

        self.scope = outer;
        self.program.procedures.push(std::mem::replace(&mut self.procedure, caller));
        self.callees.push(Callee { name, parameters, globals, has_result, is_pure });
        self.callees[self.callees.len() - 1].clone()
    }

    fn add_parameter(&mut self, stem: &str, ty: Type, home: Home) -> Var {
        let parameter = Rc::new(Variable::new(self.local_name(stem), ty, Vec::new(), home));
        self.procedure.parameters.push(parameter.clone());
        parameter
    }

    /// Adds an array parameter, after those for its sizes.
    fn add_dummy(
        &mut self,
        model: &Var,
        skipped: usize,
        is_by_address: bool,
        parameters: &mut Vec<Parameter>,
    ) -> Var {
        let skipped = if model.has_rows() && self.language != Language::C { 1 } else { skipped };
        let mut extents = model.extents().split_off(skipped);
        let keeps_rows = model.has_rows() && skipped == 0;
        match self.rng.u32(..8) {
            _ if self.is_regular => {}
            0 if !keeps_rows => extents = vec![extents.iter().product()],
            1 if !keeps_rows => extents.reverse(),
            2 | 3 => extents[0] = self.between(extents[0] / 2 + 1..=extents[0]),
            _ => {}
        }
        let is_assumed = self.language == Language::Free && !is_by_address && self.chance(40);
        let is_linearized = !is_assumed && !keeps_rows && extents.len() > 1 && self.chance(25);
        let is_linearized = if self.is_regular { model.layout == Layout::Linearized } else { is_linearized };
        let is_assumed = is_assumed && !is_linearized;
        let mut dimensions = Vec::new();
        for (at, extent) in extents.into_iter().enumerate() {
            let mut dimension = self.dimension(extent, true);
            if self.is_regular || self.chance(70) {
                let size = self.add_parameter("m", Type::Int, Home::Value);
                parameters.push(match self.is_regular {
                    true => Parameter::Given(model.dimensions[at].size.clone()),
                    false => Parameter::Size(extent),
                });
                dimension.size = (&size).into();
                self.scope.sizes.insert(0, (size, extent));
            }
            dimensions
                .push(Dimension { lower: if is_linearized { 0 } else { dimension.lower }, ..dimension });
        }
        let home = if is_assumed { Home::AssumedShape } else { Home::Dummy };
        let mut dummy = Variable::new(self.local_name("x"), model.ty, dimensions, home);
        if keeps_rows || is_linearized {
            dummy.layout = if keeps_rows { Layout::Rows } else { Layout::Linearized };
        }
        let dummy = Rc::new(dummy);
        self.procedure.parameters.push(dummy.clone());
        parameters.push(Parameter::Array(dummy.clone()));
        self.scope.arrays.push(dummy.clone());
        dummy
    }

    /// Gives the current procedure its body.
    fn define(&mut self, output: Option<Var>, has_result: bool, is_pure: bool) {
        self.declare_scalars();
        let mut body = self.initial_scalars();
        let (mut work, mut ending) = (Vec::new(), Vec::new());
        if is_pure {
            work.extend(self.set_temporary());
        } else {
            if self.wild_chance(30) {
                let scratch = self.declare_scratch(false, false);
                self.bring_to_life(&scratch, &mut body, &mut ending);
                self.scope.arrays.push(scratch);
            }
            self.scope.may_return = !has_result && ending.is_empty();
            if self.scope.may_return && self.chance(10) {
                work.push(Stmt::If(self.condition(), vec![Stmt::Return], Vec::new()));
            }
            for _ in 0..self.between(1..=2) {
                work.extend(match self.rng.u32(..10) {
                    0 | 1 if self.scope.call_depth < 2 && !self.is_regular => self.call(),
                    2 => self.reduction(),
                    _ if self.is_regular => self.nest(),
                    3 | 4 => self.bulk_operation(),
                    5 => self.pointer_walk().or_else(|| self.counting_nest()),
                    _ => self.nest(),
                });
            }
        }
        if let Some(output) = output {
            let set = |it: &mut Self| vec![Stmt::Assign((&output).into(), it.value(Type::Int))];
            work.extend(if self.chance(25) { vec![self.branch(set)] } else { set(self) });
        }
        body.push(Stmt::Optional(work));
        if has_result {
            let result = self.declare("answer", Type::Int, false);
            body.push(Stmt::Assign((&result).into(), self.value(Type::Int)));
            self.procedure.result = Some((&result).into());
        }
        body.extend(ending);
        self.procedure.body = body;
    }
}
