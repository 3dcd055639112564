//! Loop nests that write arrays.

use super::values::arithmetic_for;
use super::*;

impl Generator {
    /// A loop whose header is made already.
    pub(super) fn counted(&mut self, header: Header, body: impl FnOnce(&mut Self) -> Block) -> Stmt {
        let label = self.number();
        self.scope.loops.push(label);
        Stmt::For(label, header, body(self))
    }

    /// Plain loops over every element.
    pub(super) fn for_each(&mut self, array: &Var, visit: impl FnOnce(&mut Self, Place) -> Stmt) -> Stmt {
        self.scoped(|it| {
            let headers: Vec<_> =
                array.dimensions.iter().map(|dimension| it.full_header(dimension)).collect();
            let subscripts = headers.iter().map(|header| (&header.index).into()).collect();
            let innermost = visit(it, Place { var: array.clone(), subscripts });
            headers
                .into_iter()
                .rev()
                .fold(innermost, |body, header| Stmt::For(it.number(), header, vec![body]))
        })
    }

    /// A number that differs from element to element of the innermost `rank` loops.
    pub(super) fn position(&mut self, rank: usize) -> Expr {
        let indices: Vec<_> = self.scope.indices.iter().rev().take(rank).cloned().collect();
        let start = Expr::from(self.between(0..=99));
        indices
            .into_iter()
            .fold(start, |sum, index| sum + index.natural().expr * self.between(3..=97))
            .reduced(Type::Int)
    }

    pub(super) fn fill(&mut self, array: &Var) -> Stmt {
        self.for_each(array, |it, place| Stmt::Assign(place, it.position(array.rank())))
    }

    /// Loops over the first `rank` dimensions of an array, in any order. The body gets their subscripts.
    pub(super) fn loops_over(
        &mut self,
        array: &Var,
        rank: usize,
        body: &mut dyn FnMut(&mut Self, Vec<Expr>) -> Block,
    ) -> Stmt {
        let mut order: Vec<_> = (0..rank).collect();
        if self.chance(25) && !(self.is_regular && array.layout == Layout::Linearized) {
            self.rng.shuffle(&mut order);
        }
        let mut subscripts = vec![Expr::from(0); rank];
        if rank > 1 && self.chance(15) && !(self.is_regular && array.layout == Layout::Linearized) {
            let plane = order.remove(0);
            subscripts[plane] = self.subscript(&array.dimensions[plane], 0);
        }
        self.loops_in_order(array, &order, subscripts, body)
    }

    fn loops_in_order(
        &mut self,
        array: &Var,
        order: &[usize],
        mut subscripts: Vec<Expr>,
        body: &mut dyn FnMut(&mut Self, Vec<Expr>) -> Block,
    ) -> Stmt {
        self.scoped(|it| {
            let (header, subscript) = it.header(&array.dimensions[order[0]], false);
            subscripts[order[0]] = subscript;
            it.counted(header, |it| {
                let derived = if it.wild_chance(8) { it.derived_index() } else { None };
                let mut block = it.preparations();
                match &order[1..] {
                    [] => block.extend(body(it, subscripts)),
                    inner => block.push(it.loops_in_order(array, inner, subscripts, body)),
                }
                // The index must be set for as long as anything uses it.
                match derived {
                    Some(derived) => vec![Stmt::Group(vec![derived, Stmt::Optional(block)])],
                    None => block,
                }
            })
        })
    }

    /// What an iteration may do before its real work.
    fn preparations(&mut self) -> Block {
        let made = match self.rng.u32(..100) {
            0..16 => self.set_temporary(),
            16..21 => self.fill_scratch(),
            21..26 => {
                let loops = self.scope.loops.clone();
                let label = if self.chance(75) { loops[loops.len() - 1] } else { self.pick(&loops) };
                let jump = if self.chance(70) { Stmt::Cycle(label) } else { Stmt::Exit(label) };
                Some(Stmt::If(self.condition(), vec![jump], Vec::new()))
            }
            26..30 => self.debug.clone().map(|debug| {
                let print = Stmt::Print(self.number(), vec![self.datum(Type::Int)]);
                Stmt::If((&debug).into(), vec![print], Vec::new())
            }),
            30 if self.scope.call_depth == 0 => {
                let is_rare = self.datum(Type::Int).apply(Op::Less, 15);
                Some(Stmt::If(
                    is_rare,
                    vec![Stmt::Print(self.number(), vec![self.datum(Type::Int)])],
                    Vec::new(),
                ))
            }
            31..34 if self.scope.may_return => {
                Some(Stmt::If(self.condition(), vec![Stmt::Return], Vec::new()))
            }
            _ => None,
        };
        made.into_iter().collect()
    }

    /// Gives a temporary a value, which later code may read.
    pub(super) fn set_temporary(&mut self) -> Option<Stmt> {
        let temporary = self.scope.temporaries.pop()?;
        let (place, ty) = (Place::from(&temporary), arithmetic_for(temporary.ty));
        let made = match self.rng.u32(..10) {
            0..3 => self.inner_sum(&temporary),
            3 => self.branch(|it| vec![Stmt::Assign(place.clone(), it.value(ty))]),
            _ => Stmt::Assign(place, self.value(ty)),
        };
        self.scope.inputs.extend([temporary.clone(), temporary.clone(), temporary]);
        Some(made)
    }

    /// Writes a scratch array, most often all of it, and lets later code read it.
    fn fill_scratch(&mut self) -> Option<Stmt> {
        let scratch = self.scope.scratch.pop()?;
        let set = |it: &mut Self, place| Stmt::Assign(place, it.value(arithmetic_for(scratch.ty)));
        let made = match self.chance(80) {
            true => self.for_each(&scratch, set),
            false => self.loops_over(&scratch, 1, &mut |it, subscripts| {
                vec![set(it, Place { var: scratch.clone(), subscripts })]
            }),
        };
        self.scope.arrays.extend([scratch.clone(), scratch.clone(), scratch]);
        Some(made)
    }

    /// Picks an array for the current nest to write.
    pub(super) fn target(&mut self) -> Option<Var> {
        let target = self.pick_if(|it| &it.outputs, |_| true)?;
        self.scope.avoided.push(target.storage.clone());
        Some(target)
    }

    pub(super) fn nest(&mut self) -> Option<Stmt> {
        self.scoped(|it| {
            let target = it.target()?;
            let second = if it.chance(25) { it.target() } else { None };
            Some(it.loops_over(&target, target.rank(), &mut |it, subscripts| {
                let mut block = vec![it.work(Place { var: target.clone(), subscripts: subscripts.clone() })];
                if let Some(var) = second.clone() {
                    let is_alike =
                        |(a, b): (&Dimension, &Dimension)| a.lower <= b.lower && a.upper() >= b.upper();
                    let conforms = var.rank() == target.rank()
                        && var.dimensions.iter().zip(&target.dimensions).all(is_alike);
                    if it.is_regular && !(conforms && var.layout == target.layout && var.name != target.name)
                    {
                        return block;
                    }
                    let place = if conforms { Place { var, subscripts } } else { it.element(&var) };
                    block.push(it.store(place));
                }
                block
            }))
        })
    }

    /// An iteration's work on its element.
    pub(super) fn work(&mut self, place: Place) -> Stmt {
        let ty = arithmetic_for(place.var.ty);
        match self.rng.u32(..100) {
            0..18 => self.branch(|it| vec![it.store(place.clone())]),
            // A recurrence, or a stencil in place.
            18..28 if !self.is_regular => {
                let neighbour = Expr::load(self.element(&place.var), ty);
                Stmt::Assign(place, self.value_from(neighbour, ty))
            }
            28..33 => self.scoped(|it| {
                let extent = it.between(2..=9);
                let dimension = it.dimension(extent, false);
                let (header, _) = it.header(&dimension, false);
                it.counted(header, |it| vec![it.store(place)])
            }),
            33..36 => {
                let test = self.test_of(Expr::load(place.clone(), Type::Int));
                self.bounded_while(test, |it| vec![it.store(place)])
            }
            36..40 => self.switch(|it| vec![it.store(place.clone())]),
            _ => self.store(place),
        }
    }

    /// Runs while the condition holds, but a few times at most.
    pub(super) fn bounded_while(&mut self, condition: Expr, body: impl FnOnce(&mut Self) -> Block) -> Stmt {
        self.scoped(|it| {
            let limit = it.between(2..=4);
            let counter = it.new_index(Type::Int, 1, limit);
            it.scope.loops.clear();
            let count = Stmt::Update((&counter).into(), Op::Add, 1.into());
            let body = vec![count, Stmt::Optional(body(it))];
            let goes_on = Expr::from(&counter).apply(Op::Less, limit).apply(Op::And, condition);
            Stmt::Group(vec![
                Stmt::Assign((&counter).into(), 0.into()),
                Stmt::While(it.number(), goes_on, body),
            ])
        })
    }
}
