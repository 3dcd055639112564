//! Declares sizes, scalars and arrays of every kind.

use super::*;

const MOST_ELEMENTS: i64 = 2500;

impl Generator {
    /// Global sizes, and the procedure that sets them before anything else runs.
    pub(super) fn declare_sizes(&mut self) {
        let mut body = Vec::new();
        for range in [2..=8, 9..=20, 21..=60] {
            let (size, value) = (self.declare("n", Type::Int, true), self.between(range));
            body.push(Stmt::Assign((&size).into(), Expr::HiddenZero + value));
            self.scope.sizes.push((size, value));
        }
        let debug = self.declare("debug", Type::Logical, true);
        body.push(Stmt::Assign((&debug).into(), Expr::HiddenZero.apply(Op::Greater, 0)));
        self.debug = (!self.is_regular).then_some(debug);
        self.add_entry("start", Procedure { body, ..Procedure::default() });
    }

    pub(super) fn declare_data(&mut self, is_main: bool) {
        self.declare_scalars();
        for _ in 0..self.between(4..=6) {
            let (array, is_global) = self.new_array(is_main);
            let has_twin = array.home == Home::Heap && self.chance(50);
            let array =
                self.add_array(Variable { is_target: array.is_target && !has_twin, ..array }, is_global);
            if has_twin {
                let (name, twin) = (self.global_name("b"), Some(array.clone()));
                self.add_array(
                    Variable { storage: name.clone(), name, twin, ..Variable::clone(&array) },
                    is_global,
                );
            }
        }
        self.declare_alias();
        let is_global = self.chance(70);
        if !self.is_regular {
            self.declare_scratch(is_global, true);
        }
    }

    pub(super) fn declare_scalars(&mut self) {
        let is_outermost = self.scope.call_depth == 0;
        for _ in 0..2 {
            let (ty, is_global) = (self.wide_type(), is_outermost && self.chance(25));
            let temporary = self.declare("t", ty, is_global);
            self.scope.temporaries.push(temporary);
            if is_outermost {
                let (ty, is_global) = (self.wide_type(), self.chance(50));
                let input = self.declare("s", ty, is_global);
                self.scope.inputs.push(input);
            }
        }
    }

    /// A type that holds a sum of any number of values.
    pub(super) fn wide_type(&mut self) -> Type {
        self.pick(&[Type::Int, Type::Int, Type::Double, Type::Double, Type::Long])
    }

    pub(super) fn declare(&mut self, stem: &str, ty: Type, is_global: bool) -> Var {
        let name = if is_global { self.global_name(stem) } else { self.local_name(stem) };
        let home = if is_global && self.chance(25) { Home::Member } else { Home::Plain };
        self.add_variable(Variable::new(name, ty, Vec::new(), home), is_global)
    }

    pub(super) fn declare_scratch(&mut self, is_global: bool, is_fixed: bool) -> Var {
        let homes: &[_] = match self.language {
            _ if is_global => &[Home::Plain, Home::Member],
            Language::Fixed => &[Home::Plain, Home::Saved],
            _ if is_fixed => &[Home::Plain, Home::Saved],
            _ => &[Home::Plain, Home::Saved, Home::Heap],
        };
        let (home, extent) = (self.pick(homes), self.between(3..=12));
        let dimension = self.dimension(extent, is_fixed || home == Home::Saved);
        let scratch = Variable::new(self.global_name("w"), self.usual_type, vec![dimension], home);
        let scratch = self.add_variable(Variable { is_scratch: true, ..scratch }, is_global);
        self.scope.scratch.push(scratch.clone());
        scratch
    }

    fn add_variable(&mut self, variable: Variable, is_global: bool) -> Var {
        let var = Rc::new(variable);
        if is_global { &mut self.program.globals } else { &mut self.procedure.locals }.push(var.clone());
        var
    }

    fn add_array(&mut self, array: Variable, is_global: bool) -> Var {
        let array = self.add_variable(array, is_global);
        self.scope.arrays.push(array.clone());
        self.scope.outputs.push(array.clone());
        array
    }

    pub(super) fn dimension(&mut self, extent: i64, is_fixed: bool) -> Dimension {
        let lower = if self.language == Language::C { 0 } else { self.pick(&[1, 1, 1, 0, 0, -2, 3]) };
        Dimension { lower, extent, size: if is_fixed { extent.into() } else { self.spell(extent) } }
    }

    /// An array, and whether it is global.
    fn new_array(&mut self, is_main: bool) -> (Variable, bool) {
        let heap = if self.language == Language::Fixed { Home::Member } else { Home::Heap };
        let home = self.pick(&[Home::Plain, Home::Plain, Home::Saved, Home::Member, heap, heap, heap]);
        let is_in_record = home == Home::Member && self.language != Language::Fixed;
        let home = if is_in_record && self.is_regular { Home::Heap } else { home };
        let is_global = home == Home::Member || (home != Home::Saved && self.chance(50));
        let rank = self.pick(&[1, 1, 2, 2, 2, 3]);
        let layout = match (self.rng.u32(..10), self.language) {
            (0 | 1, _) if rank > 1 => Layout::Linearized,
            (2, Language::C | Language::Free) => Layout::Records,
            _ if self.is_regular => Layout::Dense,
            (3 | 4, Language::C | Language::Free) if home == Home::Heap && rank == 2 => Layout::Rows,
            (5 | 6, Language::C) if home == Home::Heap && rank == 2 => Layout::RowsOfBlock,
            _ => Layout::Dense,
        };
        let shows_sizes_in_type =
            self.language == Language::C && matches!(layout, Layout::Dense | Layout::Records);
        let may_vary = match home {
            Home::Heap => !(is_global && rank > 1 && shows_sizes_in_type),
            Home::Plain => !is_global && !is_main && self.language != Language::Fixed,
            _ => false,
        };
        let mut dimensions = Vec::new();
        for extent in self.new_extents(rank) {
            let dimension = self.dimension(extent, !may_vary);
            let lower = if layout == Layout::Linearized { 0 } else { dimension.lower };
            dimensions.push(Dimension { lower, ..dimension });
        }
        let other_type = self.pick(&[Type::Short, Type::Int, Type::Int, Type::Float, Type::Double]);
        let ty = if self.chance(75) { self.usual_type } else { other_type };
        let array = Variable::new(self.global_name("a"), ty, dimensions, home);
        (Variable { layout, is_target: layout == Layout::Dense && self.wild_chance(40), ..array }, is_global)
    }

    /// Extents near the sizes, so that arrays often conform.
    fn new_extents(&mut self, rank: usize) -> Vec<i64> {
        let choices: &[_] = if rank == 1 { &[1, 2, 2, 2] } else { &[0, 1, 1, 1, 2, 2] };
        loop {
            let mut extent = || {
                let size = self.pick(choices);
                self.scope.sizes[size].1 + self.pick(&[0, 0, 0, 1, 2])
            };
            let extents: Vec<_> = (0..rank).map(|_| extent()).collect();
            if extents.iter().product::<i64>() <= MOST_ELEMENTS {
                return extents;
            }
        }
    }

    fn declare_alias(&mut self) {
        let Some(base) = self.pick_if(|it| &it.arrays, |it| it.is_target) else { return };
        let room = if self.language == Language::Free { base.dimensions[0].extent } else { base.count() };
        let extent = self.between((room / 2).min(40)..=room.min(80));
        let mut dimension = self.dimension(extent, true);
        if self.language == Language::Free {
            dimension.lower = 1;
        }
        let alias = Variable::new(self.local_name("p"), base.ty, vec![dimension], Home::Alias);
        self.add_array(Variable { storage: base.storage.clone(), ..alias }, false);
    }

    /// The storage that an alias shall stand for.
    pub(super) fn target_of(&mut self, alias: &Var) -> Place {
        let base = self.pick_if(|it| &it.arrays, |it| it.name == alias.storage).expect("an alias has a base");
        let place = match self.language {
            Language::Free => self.section(&base, &alias.extents()),
            _ => self.start_of_run(&base, alias.count()),
        };
        place.expect("an alias fits into its base")
    }
}
