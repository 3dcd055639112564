//! Values and conditions. A value is computed in `Int` or `Double`, and is below the prime.

use super::*;

impl Generator {
    /// An array to read: seldom one that the nest writes.
    pub(super) fn source(&mut self) -> Option<Var> {
        let avoided = if self.wild_chance(4) { Vec::new() } else { self.scope.avoided.clone() };
        self.pick_if(|it| &it.arrays, |it| !avoided.contains(&it.storage))
    }

    /// An array element if there is one, or else a constant.
    pub(super) fn datum(&mut self, ty: Type) -> Expr {
        match self.source() {
            Some(array) => Expr::load(self.element(&array), ty),
            None => self.literal(ty),
        }
    }

    fn literal(&mut self, ty: Type) -> Expr {
        Expr::Literal(self.between(1..=PRIME - 1), ty)
    }

    pub(super) fn operand(&mut self, ty: Type) -> Expr {
        let found = match self.rng.u32(..100) {
            0..10 => self.pick_if(|it| &it.inputs, |_| true).map(|input| Expr::load(&input, ty)),
            10..17 => self.rng.choice(&self.scope.indices).cloned().map(Bounded::natural).map(|index| {
                if index.high < PRIME { index.expr } else { index.expr.reduced(Type::Int) }
                    .convert(Type::Int, ty)
            }),
            17..20 => self.function_call().map(|call| call.convert(Type::Int, ty)),
            _ => self.scope.shape.clone().and_then(|shape| self.array_operand(&shape, ty)),
        };
        found.unwrap_or_else(|| self.datum(ty))
    }

    pub(super) fn value(&mut self, ty: Type) -> Expr {
        let first = self.operand(ty);
        self.value_from(first, ty)
    }

    /// A value that depends on the operand.
    pub(super) fn value_from(&mut self, first: Expr, ty: Type) -> Expr {
        let second = self.operand(ty);
        match self.rng.u32(..20) {
            0 => first.apply(self.pick(&[Op::Min, Op::Max]), second),
            1 => self.condition().select(first, second),
            2..5 => (first * second + self.literal(ty)).reduced(ty),
            5..9 => (first + second + self.operand(ty)).reduced(ty),
            _ => (first + Expr::Literal(self.between(2..=9), ty) * second).reduced(ty),
        }
    }

    /// Sets a place. Most often the old value matters, so that an earlier error is not lost.
    pub(super) fn store(&mut self, place: Place) -> Stmt {
        let ty = arithmetic_for(place.var.ty);
        let value = match self.rng.u32(..20) {
            0..2 => self.operand(ty),
            2..9 => self.value(ty),
            _ => self.value_from(Expr::load(place.clone(), ty), ty),
        };
        Stmt::Assign(place, value)
    }

    pub(super) fn condition(&mut self) -> Expr {
        let operand = self.operand(Type::Int);
        let test = self.test_of(operand);
        match self.rng.u32(..12) {
            0 => test.apply(Op::And, self.condition()),
            1 => test.apply(Op::Or, self.condition()),
            _ => test,
        }
    }

    /// A test of an integer value. It may hold often, seldom or never.
    pub(super) fn test_of(&mut self, operand: Expr) -> Expr {
        match self.rng.u32(..5) {
            0 => operand.apply(Op::Mod, self.between(2..=7)).apply(self.pick(&[Op::Equal, Op::Unequal]), 0),
            1 => operand.apply(Op::Less, self.pick(&[0, 10, 50])),
            _ => operand.apply(self.pick(&[Op::Less, Op::Greater, Op::AtLeast]), self.between(200..=800)),
        }
    }

    /// Three arms, of which the last is the default and may be empty.
    pub(super) fn switch(&mut self, mut arm: impl FnMut(&mut Self) -> Block) -> Stmt {
        let selector = self.operand(Type::Int).apply(Op::Mod, 4);
        let default = if self.chance(50) { self.scoped(&mut arm) } else { Vec::new() };
        Stmt::Switch(selector, [self.scoped(&mut arm), self.scoped(arm), default])
    }

    /// A branch that tests the data, or an index. In that case subscripts may rely on the test.
    pub(super) fn branch(&mut self, mut arm: impl FnMut(&mut Self) -> Block) -> Stmt {
        let mut narrowed = self.scope.indices.clone();
        let condition = match self.rng.choice(narrowed.iter_mut()).filter(|_| self.chance(40)) {
            Some(index) => {
                let any = self.between(index.low..=index.high);
                let limit =
                    self.pick(&[any, (index.low + 1).min(index.high), (index.high - 1).max(index.low)]);
                let op = self.pick(&[Op::AtLeast, Op::AtLeast, Op::AtMost, Op::AtMost, Op::Equal]);
                index.low = if op == Op::AtMost { index.low } else { limit };
                index.high = if op == Op::AtLeast { index.high } else { limit };
                index.clone().signed().expr.apply(op, self.spell(limit))
            }
            None => self.condition(),
        };
        let yes = self.scoped(|it| {
            it.scope.indices = narrowed;
            arm(it)
        });
        let no = if self.chance(35) { self.scoped(arm) } else { Vec::new() };
        Stmt::If(condition, yes, no)
    }
}

/// The type in which values for a variable of this type are computed.
pub fn arithmetic_for(ty: Type) -> Type {
    if ty.is_real() { Type::Double } else { Type::Int }
}
