//! The outermost code: set-up, a sequence of steps, and checksums.

use super::*;

impl Generator {
    pub(super) fn whole_run(&mut self) -> Vec<Stmt> {
        let (mut body, mut ending) = (self.initial_scalars(), Vec::new());
        let arrays = [self.scope.arrays.clone(), self.scope.scratch.clone()].concat();
        for array in &arrays {
            self.bring_to_life(array, &mut body, &mut ending);
        }
        let mut steps = self.steps(7..=11);
        for array in &arrays {
            // Scratch that nothing reads is dead after its loops.
            if self.scope.arrays.iter().any(|it| it.name == array.name) || self.chance(40) {
                steps.push(self.checksum(array));
            }
        }
        let scalars = self.scope.inputs.iter().map(|input| Expr::load(input, Type::Int)).collect();
        steps.push(Stmt::Print(self.number(), scalars));
        body.push(Stmt::Optional(steps));
        body.extend(ending);
        body
    }

    pub(super) fn initial_scalars(&mut self) -> Vec<Stmt> {
        let inputs = if self.scope.call_depth == 0 { self.scope.inputs.clone() } else { Vec::new() };
        let scalars = [inputs, self.scope.temporaries.clone()].concat();
        scalars.iter().map(|it| Stmt::Assign(it.into(), self.between(0..=PRIME - 1).into())).collect()
    }

    /// Adds the statements that give an array its storage and values, and those that release it.
    pub(super) fn bring_to_life(&mut self, array: &Var, start: &mut Vec<Stmt>, ending: &mut Vec<Stmt>) {
        if array.home == Home::Alias {
            let target = self.target_of(array);
            return match self.language {
                Language::Fixed => self.procedure.equivalences.push((array.clone(), target)),
                _ => start.push(Stmt::Point(array.clone(), target)),
            };
        }
        if array.home == Home::Heap {
            start.push(Stmt::Allocate(array.clone()));
            ending.push(Stmt::Free(array.clone()));
        }
        start.push(Stmt::Fixed(Box::new(self.fill(array))));
    }

    fn steps(&mut self, count: RangeInclusive<i64>) -> Block {
        (0..self.between(count)).filter_map(|_| (0..4).find_map(|_| self.step())).collect()
    }

    fn step(&mut self) -> Option<Stmt> {
        let may_repeat = self.scope.indices.is_empty();
        match self.rng.u32(..100) {
            20..27 | 55..65 if self.is_regular => self.nest(),
            0..20 => self.nest(),
            20..25 => self.counting_nest(),
            25..27 => self.pointer_walk(),
            27 => Some(self.switch(|it| it.steps(1..=1))),
            28..39 => self.reduction(),
            39..42 => self.array_reduction(),
            42..48 => Some(self.independent_statements()),
            48..55 => self.call(),
            55..65 => self.bulk_operation(),
            65..72 => self.print(),
            72..75 => self.source().map(|array| self.checksum(&array)),
            75..79 => self.pick_if(|it| &it.outputs, |_| true).map(|array| {
                let element = self.element(&array);
                self.store(element)
            }),
            79..84 => self.rebind(),
            84..87 => self.final_indices(),
            87..90 => Some(self.branch(|it| it.steps(1..=2))),
            90..93 if may_repeat => {
                let condition = self.condition();
                Some(self.bounded_while(condition, |it| it.steps(2..=3)))
            }
            93.. if may_repeat => Some(self.time_loop()),
            _ => None,
        }
    }

    /// Repeats steps, so that plans are cached and layouts are reviewed.
    fn time_loop(&mut self) -> Stmt {
        self.scoped(|it| {
            let count = it.between(2..=6);
            let times = it.dimension(count, false);
            let header = it.full_header(&times);
            Stmt::For(it.number(), header, it.steps(2..=4))
        })
    }

    /// Prints single elements, or what loops have left in a temporary or in scratch.
    fn print(&mut self) -> Option<Stmt> {
        let mut values = vec![self.operand(Type::Int), self.datum(Type::Int)];
        let left = match self.rng.u32(..4) {
            0 => self.pick_if(|it| &it.temporaries, |_| true),
            1 => self.pick_if(|it| &it.scratch, |_| true),
            _ => None,
        };
        values.extend(left.map(|var| Expr::load(self.element(&var), Type::Int)));
        if self.language != Language::C && self.chance(25) {
            let (array, length) = (self.source()?, self.between(1..=5));
            values.extend(self.section(&array, &[length]).map(|section| Expr::load(section, Type::Int)));
        }
        Some(Stmt::Print(self.number(), values))
    }

    /// Prints the values with which a nest leaves its indices, even those of loops that it never reaches.
    fn final_indices(&mut self) -> Option<Stmt> {
        let indices = self.scoped(|it| [(); 3].map(|()| it.new_index(Type::Int, 0, 0)));
        let mut group: Vec<_> = indices.iter().map(|index| Stmt::Assign(index.into(), 77.into())).collect();
        group.push(self.nest()?);
        group.push(Stmt::Print(self.number(), indices.iter().map(Expr::from).collect()));
        Some(Stmt::Group(group))
    }

    /// Gives a name other storage: swaps two arrays, moves a pointer, or allocates anew.
    fn rebind(&mut self) -> Option<Stmt> {
        let is_movable = |it: &Var| matches!(it.home, Home::Heap | Home::Alias) && !it.is_target;
        let array = self.pick_if(|it| &it.arrays, is_movable).filter(|_| self.language != Language::Fixed)?;
        if array.home == Home::Alias {
            return Some(Stmt::Point(array.clone(), self.target_of(&array)));
        }
        if let Some(twin) = array.twin.clone() {
            return Some(Stmt::Swap(array, twin));
        }
        let (mut start, mut ending) = (Vec::new(), Vec::new());
        self.bring_to_life(&array, &mut start, &mut ending);
        Some(Stmt::Group([ending, start].concat()))
    }
}
