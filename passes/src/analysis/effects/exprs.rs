//! Evaluates expressions: records what they read, and follows integers and pointers.

use super::signs::is_unscaled;
use super::*;
use crate::analysis::library::function_work;

impl Walker<'_, '_> {
    pub(super) fn value(&mut self, expr: &Expr) -> Value {
        let value = match &expr.kind {
            // The upper half of an unsigned type is reached by wrapping round.
            ExprKind::Int(1073741824..) if is_unsigned(&expr.ty) => Value::Unknown,
            ExprKind::Int(value) if !expr.ty.is_pointer() => Value::Int((*value).into()),
            ExprKind::Int(_) | ExprKind::Literal(_) | ExprKind::Str(_) | ExprKind::Procedure(..) => {
                Value::Unknown
            }
            ExprKind::Named { value, .. } | ExprKind::Paren(value) => self.value(value),
            ExprKind::Load(place) => self.load(place),
            ExprKind::AddressOf(place) => self.address_of(place, &expr.ty),
            ExprKind::Unary(op, operand) => self.unary(*op, operand),
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) => {
                self.logical(*op, left, right)
            }
            ExprKind::Binary(op, left, right) => {
                let values = [left, right].map(|side| self.value(side));
                self.spend(if matches!(op, BinaryOp::Div | BinaryOp::Rem | BinaryOp::Pow) { 4 } else { 1 });
                self.combine(*op, values, [&left.ty, &right.ty], &expr.ty)
            }
            ExprKind::Select(parts) => {
                let facts = self.test(&parts[0]);
                let [then, otherwise] =
                    [0, 1].map(|arm| self.conditionally(&facts[arm], |this| this.value(&parts[arm + 1])));
                self.chosen(&facts[0], then, otherwise)
            }
            ExprKind::Convert { value, .. } => {
                let operand = self.value(value);
                self.converted(operand, &value.ty, &expr.ty)
            }
            ExprKind::Call(call) => self.call(call, expr),
            ExprKind::Intrinsic(call) => self.intrinsic(call, &expr.ty),
            ExprKind::Inquiry(what, place) => self.inquire(*what, place),
            ExprKind::Assign { assign, postfix } => {
                let old = (*postfix && assign.target.as_var().is_some()).then(|| self.load(&assign.target));
                let new = self.assign_for_value(assign);
                if *postfix { old.unwrap_or(Value::Unknown) } else { new }
            }
            ExprKind::Opaque(opaque) => {
                self.opaque(opaque);
                Value::Unknown
            }
        };
        match value {
            Value::Int(poly) if self.an.symbols.is_unwieldy(&poly) || expr.ty.is_array() => Value::Unknown,
            _ => value,
        }
    }

    /// An assignment whose value is used reads its target, so it is no update of a reduction.
    fn assign_for_value(&mut self, assign: &Assign) -> Value {
        if updates::update_in(assign, self.proc.language).is_some() {
            self.load(&assign.target);
        }
        self.assign(assign)
    }

    pub(super) fn integer(&mut self, expr: &Expr) -> Poly {
        let value = self.value(expr);
        self.as_integer(value)
    }

    pub(super) fn as_integer(&self, value: Value) -> Poly {
        match value {
            Value::Int(poly) => poly,
            _ => self.unknown(),
        }
    }

    /// What is known if a condition holds, and if it does not.
    pub(super) fn test(&mut self, condition: &Expr) -> [Facts; 2] {
        match self.value(condition) {
            Value::Test(facts) => facts,
            Value::Int(poly) => compared(BinaryOp::Ne, &poly),
            _ => Default::default(),
        }
    }

    /// Evaluates a part of an expression that may be skipped.
    pub(super) fn conditionally<T>(&mut self, facts: &Facts, walk: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.known.clone();
        let result = self.nested(|this| {
            this.assume(facts);
            walk(this)
        });
        let after = std::mem::take(&mut self.known);
        let merge = |(var, known): (VarId, Known)| {
            let value = self.either(known.value, before.get(&var)?.value.clone());
            (!matches!(value, Value::Unknown)).then_some((var, Known { value, ..known }))
        };
        self.known = after.into_iter().filter_map(merge).collect();
        result
    }

    fn logical(&mut self, op: BinaryOp, left: &Expr, right: &Expr) -> Value {
        let goes_on = usize::from(op == BinaryOp::Or);
        let left = self.test(left);
        // Fortran may evaluate the right operand whatever the left one is.
        let guard = if self.proc.language == Language::C { left[goes_on].clone() } else { Facts::default() };
        let right = self.conditionally(&guard, |this| this.test(right));
        let mut facts: [Facts; 2] = Default::default();
        facts[goes_on] = Facts {
            known: [&left, &right].iter().flat_map(|side| side[goes_on].known.clone()).collect(),
            exact: left[goes_on].exact && right[goes_on].exact,
        };
        Value::Test(facts)
    }

    fn unary(&mut self, op: UnaryOp, operand: &Expr) -> Value {
        if op == UnaryOp::Not {
            let [holds, fails] = self.test(operand);
            return Value::Test([fails, holds]);
        }
        match (op, self.value(operand)) {
            (UnaryOp::Plus, value @ Value::Int(_)) => value,
            (UnaryOp::Neg, Value::Int(poly)) => Value::Int(-&poly),
            _ => Value::Unknown,
        }
    }

    pub(super) fn combine(
        &mut self,
        op: BinaryOp,
        values: [Value; 2],
        types: [&Type; 2],
        ty: &Type,
    ) -> Value {
        use BinaryOp::*;
        let [left, right] = values;
        match op {
            Comma => return right,
            Add if types[1].is_pointer() => return self.shifted(right, self.as_integer(left), ty),
            Add | Sub if ty.is_pointer() => {
                let count = &self.as_integer(right) * if op == Sub { -1 } else { 1 };
                return self.shifted(left, count, ty);
            }
            _ if !types.iter().all(|ty| ty.is_integer()) => return Value::Unknown,
            _ => {}
        }
        let [left, right] = [left, right].map(|side| self.as_integer(side));
        // Sums and products are right modulo the word size, which is all that an address needs. Any other
        // operation shows whether an unsigned operand has wrapped round.
        let at_least_zero = |poly: &Poly| {
            poly.terms().iter().all(|(_, value)| (0..=4096).contains(value)) || poly.as_constant() >= Some(0)
        };
        let is_dividend = |poly: &Poly| at_least_zero(poly) && self.is_true_operand(op, poly, &right);
        let is_true = |poly: &Poly| is_dividend(poly) || (op == Rem && is_dividend(&(&(poly - &right) + 1)));
        let may_wrap = || is_unsigned(types[0]) && !(is_true(&left) && at_least_zero(&right));
        match op {
            Add | Sub | Mul if is_wide(ty) => Value::Int(self.an.symbols.op(op, left, right)),
            Shl if is_wide(ty) && right.as_constant().is_some() => {
                Value::Int(self.an.symbols.op(op, left, right))
            }
            _ if may_wrap() => Value::Unknown,
            Lt | Le | Gt | Ge | Eq | Ne
                if is_unsigned(types[0]) && !(self.is_natural(&left) && self.is_natural(&right)) =>
            {
                Value::Unknown
            }
            Shr if let (Some(value @ 0..), Some(bits @ 0..31)) =
                (left.as_constant(), right.as_constant()) =>
            {
                Value::Int((value >> bits).into())
            }
            Div | Rem | Min | Max | Pow if is_wide(ty) => Value::Int(self.an.symbols.op(op, left, right)),
            Lt | Le | Gt | Ge | Eq | Ne => Value::Test(compared(op, &(&left - &right))),
            _ => Value::Unknown,
        }
    }

    fn converted(&self, value: Value, from: &Type, to: &Type) -> Value {
        match (value, from, to) {
            (Value::Int(poly), Type::Int { bytes: from, .. }, Type::Int { bytes: to, .. }) => {
                let is_small = poly.terms().iter().all(|(_, value)| value.unsigned_abs() <= 1 << 20);
                // A check may be there to catch the very overflow that a subscript is trusted not to have.
                let fits = is_small && (from == to || is_unscaled(&poly) || !self.an.switches_are_off());
                if from < to || (*to >= 4 && fits) { Value::Int(poly) } else { Value::Unknown }
            }
            (Value::Pointer(mut target), _, Type::Pointer { .. }) => {
                if from.target() != to.target() {
                    target.place = None;
                }
                Value::Pointer(target)
            }
            (test @ Value::Test(_), _, Type::Int { .. } | Type::Logical { .. }) => test,
            _ => Value::Unknown,
        }
    }

    /// MERGE and MODULO, which find periodic neighbours, as one of two values.
    fn two_valued(&mut self, call: &IntrinsicCall) -> Option<Value> {
        let values: Vec<&Expr> = (0..)
            .zip(&call.args)
            .map(|(position, arg)| match &arg.value {
                Operand::Value(value) if arg.position == position => Some(value),
                _ => None,
            })
            .collect::<Option<_>>()?;
        let [one, other] = match (call.name.as_str(), &values[..]) {
            ("merge", [then, otherwise, mask]) => {
                self.value(mask);
                [then, otherwise].map(|it| self.integer(it))
            }
            ("modulo", [value, by]) => {
                let [value, by] = [value, by].map(|it| self.integer(it));
                let remainder = self.an.symbols.op(BinaryOp::Rem, &value + &by, by.clone());
                [&remainder + &by, remainder]
            }
            _ => return None,
        };
        self.spend(4);
        Some(self.either(Value::Int(one), Value::Int(other)))
    }

    /// A matrix product goes through its first operand once for each column of the second.
    fn multiply(&mut self, left: &Expr, right: &Expr) {
        let before = std::mem::take(&mut self.work);
        self.value(left);
        let shape = right.as_load().map_or(vec![], |it| self.quietly(|this| this.locate(it)).shape);
        self.work = &before + &(&self.work * &self.elements(shape.get(1..).unwrap_or_default()));
        self.value(right);
    }

    fn intrinsic(&mut self, call: &IntrinsicCall, ty: &Type) -> Value {
        if let Some(value) = is_wide(ty).then(|| self.two_valued(call)).flatten() {
            return value;
        }
        if let (
            "matmul",
            [Arg { value: Operand::Value(left), .. }, Arg { value: Operand::Value(right), .. }],
        ) = (call.name.as_str(), &call.args[..])
        {
            self.multiply(left, right);
            return Value::Unknown;
        }
        let mut first = Value::Unknown;
        for arg in &call.args {
            match &arg.value {
                Operand::Value(value) if arg.position == 0 => {
                    let operand = self.value(value);
                    first = self.converted(operand, &value.ty, ty)
                }
                Operand::Value(value) => drop(self.value(value)),
                Operand::Reference(place) => drop(self.locate(place)),
            }
        }
        let is_cheap = matches!(
            call.name.as_str(),
            "int" | "real" | "dble" | "float" | "abs" | "cmplx" | "conjg" | "aimag"
        );
        self.spend(function_work(&call.name).unwrap_or(if is_cheap { 1 } else { 20 }));
        if call.name == "int" { first } else { Value::Unknown }
    }

    /// Opaque code may touch any part of whatever it reaches.
    pub(super) fn opaque(&mut self, opaque: &Opaque) {
        let points_to = &self.an.points_to;
        let mut touches = Touches::default();
        self.an.add_opaque(opaque, self.at, &mut touches);
        // The operands may be evaluated after some of the writes.
        self.forget(&touches);
        opaque.operands.iter().for_each(|operand| drop(self.maybe(|this| this.value(operand))));
        for (vars, writes) in [(&opaque.reads, false), (&opaque.writes, false), (&opaque.writes, true)] {
            for var in vars {
                let place = Place::var(&self.an.program[*var]);
                let mut whole = self.locate(&place);
                whole.part_of = Some(self.an.program.bytes_of(&place.ty).filter(|_| !place.ty.is_array()));
                whole.shape.clear();
                self.touch(&whole, &place.ty, writes, None);
                self.touch_any(&points_to.reach(&points_to.contents(&whole.objects)), writes, Some(*var));
            }
        }
        if !opaque.calls.is_empty() || opaque.calls_indirectly {
            self.touch_all(&touches);
        }
        if opaque.jumps {
            self.assigned.lose_track();
            self.pending.push(Target::Outside);
        }
        self.spend(10);
    }
}

/// The facts for `difference op 0`.
fn compared(op: BinaryOp, difference: &Poly) -> [Facts; 2] {
    let exactly = |known: Vec<Poly>| Facts { known, exact: true };
    let split = |holds: Poly| [exactly(vec![holds.clone()]), exactly(vec![&-&holds + -1])];
    let equal = exactly(vec![difference.clone(), -difference]);
    match op {
        BinaryOp::Ge => split(difference.clone()),
        BinaryOp::Gt => split(difference + -1),
        BinaryOp::Le => split(-difference),
        BinaryOp::Lt => split(&-difference + -1),
        BinaryOp::Eq => [equal, Facts::default()],
        _ => [Facts::default(), equal],
    }
}

fn is_unsigned(ty: &Type) -> bool {
    matches!(ty, Type::Int { signed: false, .. })
}

fn is_wide(ty: &Type) -> bool {
    matches!(ty, Type::Int { bytes: 4.., .. })
}
