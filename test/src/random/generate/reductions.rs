//! Reductions into scalars and arrays, and last values.

use super::values::arithmetic_for;
use super::*;

/// Makes the statement that folds one iteration into the result.
type Fold = Box<dyn Fn(&mut Generator) -> Stmt>;

impl Generator {
    /// A nest that computes one or two scalars, which are then printed.
    pub(super) fn reduction(&mut self) -> Option<Stmt> {
        self.scoped(|it| {
            let is_writing = it.chance(30);
            let array = if is_writing { it.target() } else { it.source() }?;
            let (mut before, mut after, mut folds) = (Vec::new(), Vec::new(), Vec::new());
            for _ in 0..it.pick(&[1, 1, 2]) {
                folds.push(it.accumulator(&mut before, &mut after));
            }
            before.push(it.loops_over(&array, array.rank(), &mut |it, subscripts| {
                let mut block = Vec::new();
                if is_writing {
                    block.push(it.work(Place { var: array.clone(), subscripts }));
                }
                for fold in &folds {
                    block.push(if it.chance(25) { it.branch(|it| vec![fold(it)]) } else { fold(it) });
                }
                block
            }));
            before.push(Stmt::Optional(after));
            Some(Stmt::Group(before))
        })
    }

    /// Declares a result, and adds the statements that start it and that use it.
    fn accumulator(&mut self, before: &mut Block, after: &mut Block) -> Fold {
        let kind = self.rng.u32(..14);
        let ty = match kind {
            0 => Type::Logical,
            1 | 2 => Type::Int,
            _ => self.wide_type(),
        };
        let is_global = self.scope.call_depth == 0 && self.chance(20);
        let result = self.declare("r", ty, is_global);
        let start = if kind == 0 { self.between(0..=1) } else { self.between(1..=PRIME - 1) };
        before.push(Stmt::Assign((&result).into(), Expr::Literal(start, ty)));
        let total = match kind {
            0 => Expr::from(&result).select(1.into(), 0.into()),
            3 => Expr::load(&result, Type::Int) + PRIME,
            _ => Expr::load(&result, Type::Int),
        };
        after.push(self.publish(total));

        let place = Place::from(&result);
        let term = move |it: &mut Self| {
            let own = arithmetic_for(ty);
            if it.chance(50) { it.operand(own) } else { it.value(own) }.convert(own, ty)
        };
        match kind {
            0 => {
                let op = if start == 0 { Op::Or } else { Op::And };
                Box::new(move |it| Stmt::Update(place.clone(), op, it.condition()))
            }
            1 => {
                let op = self.pick(&[Op::BitAnd, Op::BitOr, Op::BitXor, Op::BitXor]);
                Box::new(move |it| Stmt::Update(place.clone(), op, term(it)))
            }
            2 => {
                Box::new(move |it| Stmt::Assign(place.clone(), (Expr::from(&result) + term(it)).reduced(ty)))
            }
            3 => Box::new(move |it| {
                let sign = it.condition().select(Expr::Literal(-1, ty), Expr::Literal(1, ty));
                Stmt::Update(place.clone(), Op::Mul, sign)
            }),
            4 | 5 => {
                let op = self.pick(&[Op::Min, Op::Max]);
                Box::new(move |it| Stmt::Update(place.clone(), op, term(it)))
            }
            6 | 7 => {
                let op = self.pick(&[Op::Less, Op::AtMost, Op::Greater, Op::AtLeast]);
                let location = (kind == 7).then(|| self.declare("at", Type::Int, false));
                if let Some(location) = &location {
                    before.push(Stmt::Assign(location.into(), 0.into()));
                    after.push(self.publish(location.into()));
                }
                Box::new(move |it| {
                    let candidate = term(it);
                    let mut keep = vec![Stmt::Assign(place.clone(), candidate.clone())];
                    keep.extend(
                        location.iter().map(|location| Stmt::Assign(location.into(), it.position(2))),
                    );
                    Stmt::If(candidate.apply(op, &result), keep, Vec::new())
                })
            }
            8 | 9 => Box::new(move |it| Stmt::Assign(place.clone(), term(it))),
            _ => Box::new(move |it| Stmt::Update(place.clone(), Op::Add, term(it))),
        }
    }

    /// Prints an integer that is not negative, or lets it steer later code.
    pub(super) fn publish(&mut self, total: Expr) -> Stmt {
        if self.scope.call_depth == 0 && self.chance(75) {
            return Stmt::Print(self.number(), vec![total]);
        }
        let kept = match self.scope.call_depth {
            0 => self.pick_if(|it| &it.inputs, |_| true).map(|input| Place::from(&input)),
            _ => self.pick_if(|it| &it.outputs, |_| true).map(|output| self.element(&output)),
        };
        Stmt::Optional(kept.map(|place| Stmt::Assign(place, total.reduced(Type::Int))).into_iter().collect())
    }

    /// Sums over a short loop of its own.
    pub(super) fn inner_sum(&mut self, sum: &Var) -> Stmt {
        let extent =
            self.source().and_then(|it| it.dimensions.last().map(|it| it.extent.min(60))).unwrap_or(4);
        let (dimension, ty) = (self.dimension(extent, false), arithmetic_for(sum.ty));
        let summing = self.scoped(|it| {
            it.scope.inputs.retain(|input| input.name != sum.name);
            let (header, _) = it.header(&dimension, false);
            it.counted(header, |it| vec![Stmt::Update(sum.into(), Op::Add, it.operand(ty) * it.operand(ty))])
        });
        let reduce = Stmt::Assign(sum.into(), Expr::load(sum, ty).reduced(ty));
        Stmt::Group(vec![Stmt::Assign(sum.into(), 0.into()), summing, reduce])
    }

    /// Adds into arbitrary elements, as a histogram does. Until they are reduced again, nothing may read them.
    pub(super) fn array_reduction(&mut self) -> Option<Stmt> {
        self.scoped(|it| {
            let sums = it.pick_if(|it| &it.outputs, |it| !matches!(it.ty, Type::Short | Type::Float))?;
            it.scope.banned = Some(sums.storage.clone());
            let (array, ty) = (it.source()?, arithmetic_for(sums.ty));
            let op = it.pick(&[Op::Add, Op::Add, Op::Max]);
            let adding = it.loops_over(&array, array.rank(), &mut |it, _| {
                vec![Stmt::Update(it.element(&sums), op, it.operand(ty).convert(ty, sums.ty))]
            });
            let reducing =
                it.for_each(&sums, |_, place| Stmt::Assign(place.clone(), Expr::load(place, ty).reduced(ty)));
            Some(Stmt::Group(vec![adding, Stmt::Fixed(Box::new(reducing))]))
        })
    }

    /// Prints a number that depends on each element and its position.
    pub(super) fn checksum(&mut self, array: &Var) -> Stmt {
        let sum = self.declare("sum", Type::Int, false);
        let is_serial = self.chance(15);
        let summing = self.for_each(array, |it, place| {
            let element = Expr::load(place, Type::Int);
            match is_serial {
                true => {
                    Stmt::Assign((&sum).into(), (Expr::from(&sum) * 31 + element).apply(Op::Mod, 1_000_003))
                }
                false => {
                    let weight = it.position(array.rank()).apply(Op::Mod, 97) + 1;
                    Stmt::Update((&sum).into(), Op::Add, element * weight)
                }
            }
        });
        let print = Stmt::Print(self.number(), vec![(&sum).into()]);
        Stmt::Group(vec![Stmt::Assign((&sum).into(), 0.into()), summing, print])
    }
}
