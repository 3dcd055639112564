//! Statements on many elements at once: Fortran's array syntax, and C's `memcpy` and `memset`.

use super::values::arithmetic_for;
use super::*;

impl Generator {
    pub(super) fn bulk_operation(&mut self) -> Option<Stmt> {
        self.scoped(|it| {
            it.scope.forbids_calls = true;
            match (it.language, it.rng.u32(..10)) {
                (Language::C, _) => it.copy(),
                (Language::Fixed, _) => it.nest(),
                (Language::Free, 0..2) => it.forall(),
                (Language::Free, kind) => it.array_statement(kind),
            }
        })
    }

    fn copy(&mut self) -> Option<Stmt> {
        let target = self.target()?;
        let row = target.dimensions.last()?.extent;
        let any = self.between(1..=target.count());
        let count = self.pick(&[row, row, target.count(), any]);
        let copy = |it: &mut Self| {
            let to = it.start_of_run(&target, count)?;
            let source = it.pick_if(|it| &it.arrays, |it| it.ty == target.ty).filter(|_| it.chance(80));
            let from = source.and_then(|source| it.start_of_run(&source, count));
            let may_overlap =
                it.scope.call_depth > 0 || from.as_ref().is_some_and(|it| it.var.storage == target.storage);
            Some(Stmt::Copy { to, from, count: it.spell(count), may_overlap })
        };
        if count == row && target.rank() > 1 {
            Some(self.loops_over(&target, target.rank() - 1, &mut |it, _| copy(it).into_iter().collect()))
        } else {
            copy(self)
        }
    }

    fn forall(&mut self) -> Option<Stmt> {
        let target = self.target()?;
        let is_do_concurrent = self.chance(40) && self.scope.call_depth == 0;
        match is_do_concurrent {
            true => self.scope.banned = Some(target.storage.clone()),
            false => self.scope.avoided.clear(),
        }
        let (headers, subscripts) = target.dimensions.iter().map(|it| self.header(it, true)).unzip();
        let mask = self.chance(30).then(|| self.condition());
        let place = Place { var: target, subscripts };
        let body = (0..self.between(1..=2)).map(|_| self.store(place.clone())).collect();
        Some(Stmt::Forall { headers, mask, body, is_do_concurrent })
    }

    fn array_statement(&mut self, kind: u32) -> Option<Stmt> {
        let target = self.pick_if(|it| &it.outputs, has_sections)?;
        let mut shape = target.extents();
        if self.chance(60) {
            shape.retain(|_| self.chance(80));
            shape.iter_mut().for_each(|extent| {
                *extent = (*extent / self.pick(&[1, 1, 1, 2]) - self.between(0..=2)).max(1)
            });
        }
        let place = self.section(&target, &shape)?;
        let own = Expr::load(place.clone(), Type::Int);
        self.scope.shape = Some(shape.clone());
        let assignments = |it: &mut Self| {
            let others =
                it.pick_if(|it| &it.outputs, has_sections).and_then(|other| it.section(&other, &shape));
            [Some(place.clone()), others]
                .into_iter()
                .flatten()
                .map(|place| it.store(place))
                .collect::<Block>()
        };
        Some(match kind {
            2..4 => {
                let otherwise = if self.chance(50) { assignments(self) } else { Vec::new() };
                Stmt::Where(self.test_of(own), assignments(self), otherwise)
            }
            4..6 => {
                let total = self.total_of(own, shape.len());
                self.scope.shape = None;
                self.publish(total)
            }
            _ => Stmt::Optional(assignments(self)),
        })
    }

    /// An intrinsic that reduces an integer array to a scalar that is not negative.
    fn total_of(&mut self, array: Expr, rank: usize) -> Expr {
        let call = |name: &str, arguments| Expr::Call(name.into(), arguments);
        let mask = self.test_of(array.clone());
        match self.rng.u32(..8) {
            0 => call("count", vec![mask]),
            1 => call(self.pick(&["any", "all"]), vec![mask]).select(1.into(), 0.into()),
            2 => call("sum", vec![array, mask]),
            3 if rank == 1 => call(self.pick(&["maxloc", "minloc"]), vec![array, 1.into()]),
            4 if rank == 1 => call("dot_product", vec![array.clone(), array.apply(Op::Mod, 7)]),
            _ => {
                call(self.pick(&["sum", "sum", "maxval", "minval"]), vec![(array + self.operand(Type::Int))])
            }
        }
    }

    /// An array expression with these extents.
    pub(super) fn array_operand(&mut self, shape: &[i64], ty: Type) -> Option<Expr> {
        let array = self.pick_if(|it| &it.arrays, has_sections)?;
        let own = arithmetic_for(array.ty);
        let load = |it: &mut Self, shape: &[i64]| Some(Expr::load(it.section(&array, shape)?, own));
        let (name, arguments) = match (self.rng.u32(..24), shape) {
            (0, _) => ("cshift", vec![load(self, shape)?, self.between(-2..=2).into()]),
            (1, _) => ("eoshift", vec![load(self, shape)?, self.between(-2..=2).into()]),
            (2 | 3, &[rows, columns]) => ("transpose", vec![load(self, &[columns, rows])?]),
            (4, &[rows, columns]) => ("spread", vec![load(self, &[rows])?, 1.into(), columns.into()]),
            (5 | 6, &[rows]) => {
                let summed = array.dimensions.last()?.extent;
                let sums = Expr::Call("sum".into(), vec![load(self, &[rows, summed])?, 1.into()]);
                return Some(sums.reduced(own).convert(own, ty));
            }
            _ => return Some(load(self, shape)?.convert(own, ty)),
        };
        Some(Expr::Call(name.into(), arguments).convert(own, ty))
    }

    /// A section with these extents, if the array has room for one.
    pub(super) fn section(&mut self, array: &Var, shape: &[i64]) -> Option<Place> {
        if !has_sections(array) || shape.is_empty() {
            return None;
        }
        if array.extents() == shape && self.chance(70) {
            return Some(array.into());
        }
        let mut wanted = shape.iter().copied().peekable();
        let mut subscripts = Vec::new();
        for dimension in &array.dimensions {
            let Some(count) = wanted.next_if(|&count| count <= dimension.extent) else {
                subscripts.push(self.subscript(dimension, 0));
                continue;
            };
            let stride = if 2 * count <= dimension.extent && self.chance(40) { 2 } else { 1 };
            let span = (count - 1) * stride;
            let low = self.between(dimension.lower..=dimension.upper() - span);
            let (first, last) = (self.spell(low), self.spell(low + span));
            let triplet =
                if self.chance(10) { [last, first, (-stride).into()] } else { [first, last, stride.into()] };
            subscripts.push(Expr::Triplet(Box::new(triplet)));
        }
        wanted.next().is_none().then(|| Place { var: array.clone(), subscripts })
    }
}

fn has_sections(array: &Var) -> bool {
    matches!(array.layout, Layout::Dense | Layout::Records)
}
