//! Subscripts that live in variables: counters, pointers that walk, and neighbours' indices.

use super::*;

impl Generator {
    /// Loops that step a counter, and write the element that it names.
    pub(super) fn counting_nest(&mut self) -> Option<Stmt> {
        self.scoped(|it| {
            let target = it.target()?;
            let axis = it.rng.usize(..target.rank());
            let (along, step) = (&target.dimensions[axis], it.pick(&[1, 1, 1, -1, 2]));
            let trips = (along.extent - 1) / i64::abs(step);
            let inner = if it.chance(40) { it.between(2..=4) } else { 1 };
            if trips < inner {
                return None;
            }
            let counter = it.new_index(Type::Int, along.lower, along.upper());
            let start = it.spell(if step > 0 { along.lower } else { along.upper() });
            let extents = [trips / inner, inner].into_iter().take(if inner > 1 { 2 } else { 1 });
            let dimensions = extents.map(|extent| it.dimension(extent, false)).collect();
            let space = Rc::new(Variable::new(String::new(), Type::Int, dimensions, Home::Plain));
            let nest = it.loops_over(&space, space.rank(), &mut |it, _| {
                let mut place = it.element(&target);
                place.subscripts[axis] = (&counter).into();
                let mut block =
                    vec![it.store(place), Stmt::Assign((&counter).into(), Expr::from(&counter) + step)];
                it.rng.shuffle(&mut block);
                if it.chance(15) { vec![Stmt::If(it.condition(), block, Vec::new())] } else { block }
            });
            let used = Stmt::Optional(vec![it.publish(Expr::from(&counter) + PRIME)]);
            Some(Stmt::Group(vec![Stmt::Assign((&counter).into(), start), nest, used]))
        })
    }

    /// A C loop that moves a pointer along an array.
    pub(super) fn pointer_walk(&mut self) -> Option<Stmt> {
        self.scoped(|it| {
            let target = it.target().filter(|_| it.language == Language::C)?;
            let count = it.between(1..=target.count().min(60));
            let start = it.start_of_run(&target, count)?;
            let one = it.dimension(1, true);
            let pointer = Variable::new(it.local_name("walk"), target.ty, vec![one], Home::Alias);
            let pointer = it.add_local(pointer);
            let trips = it.dimension(count, false);
            let (header, _) = it.header(&trips, false);
            let walk = it.counted(header, |it| {
                let store = it.store(Place { var: pointer.clone(), subscripts: vec![0.into()] });
                vec![store, Stmt::Update((&pointer).into(), Op::Add, 1.into())]
            });
            Some(Stmt::Group(vec![Stmt::Point(pointer, start), walk]))
        })
    }

    /// Sets a variable that later subscripts use as they would a loop's index.
    pub(super) fn derived_index(&mut self) -> Option<Stmt> {
        let like = self.source()?;
        let range = self.pick(&like.dimensions);
        let (value, other) = (self.subscript(&range, 0), self.subscript(&range, 0));
        let (condition, kind) = (self.condition(), self.rng.u32(..4));
        let index = self.new_index(Type::Int, range.lower, range.upper());
        let set = |value| Stmt::Assign((&index).into(), value);
        Some(match kind {
            0 => Stmt::Group(vec![set(value), Stmt::If(condition, vec![set(other)], Vec::new())]),
            // A periodic neighbour.
            1 => {
                let is_past = Expr::from(&index).apply(Op::Greater, range.last());
                let wrap = Stmt::If(is_past, vec![set(range.lower.into())], Vec::new());
                Stmt::Group(vec![set(value + 1), Stmt::Fixed(Box::new(wrap))])
            }
            _ => set(value),
        })
    }
}
