//! Expressions: constants, operators and constructors.

use super::types::elemental;
use super::*;

fn binary_operator(kind: Kind) -> Option<BinaryOp> {
    Some(match kind {
        Kind::Power => BinaryOp::Pow,
        Kind::Multiply => BinaryOp::Mul,
        Kind::Divide => BinaryOp::Div,
        Kind::Add => BinaryOp::Add,
        Kind::Subtract => BinaryOp::Sub,
        Kind::Concat => BinaryOp::Concat,
        Kind::LT => BinaryOp::Lt,
        Kind::LE => BinaryOp::Le,
        Kind::EQ => BinaryOp::Eq,
        Kind::NE => BinaryOp::Ne,
        Kind::GE => BinaryOp::Ge,
        Kind::GT => BinaryOp::Gt,
        Kind::AND => BinaryOp::And,
        Kind::OR => BinaryOp::Or,
        Kind::EQV => BinaryOp::Eqv,
        Kind::NEQV => BinaryOp::Neqv,
        _ => return None,
    })
}

/// The type that mixed-mode arithmetic is done in.
fn common_number(left: &Type, right: &Type) -> Option<Type> {
    use Type::*;
    Some(match (left, right) {
        (Int { .. }, Int { .. }) | (Real { .. }, Real { .. }) => left.max(right).clone(),
        (Int { .. }, other @ (Real { .. } | Complex { .. }))
        | (other @ (Real { .. } | Complex { .. }), Int { .. }) => other.clone(),
        (Real { bytes: a } | Complex { bytes: a }, Real { bytes: b } | Complex { bytes: b }) => {
            Complex { bytes: *a.max(b) }
        }
        _ => return None,
    })
}

/// A value as the language converts it for an operation or assignment in this element type.
pub fn converted(value: Expr, element: &Type) -> Expr {
    if value.ty.element() == element || !(value.ty.element().is_arithmetic() && element.is_arithmetic()) {
        return value;
    }
    let ty = elemental(element.clone(), [&value.ty]);
    Expr::new(ExprKind::Convert { value: value.into(), cast: None }, ty)
}

pub fn parenthesized(value: Expr) -> Expr {
    Expr { ty: elemental(value.ty.element().clone(), [&value.ty]), kind: ExprKind::Paren(value.into()) }
}

pub fn named(text: Text, value: Expr) -> Expr {
    Expr { ty: value.ty.clone(), kind: ExprKind::Named { text, value: value.into() } }
}

/// An elemental operation on operands that have been converted.
pub fn operation(op: BinaryOp, left: Expr, right: Expr, element: Type) -> Expr {
    let ty = elemental(element, [&left.ty, &right.ty]);
    Expr::new(ExprKind::Binary(op, left.into(), right.into()), ty)
}

impl<'t> Lowerer<'t> {
    pub(super) fn expr(&mut self, node: Node<'t>) -> Expr {
        self.modelled_expr(node).unwrap_or_else(|| {
            let opaque = self.opaque(node);
            Expr::new(ExprKind::Opaque(opaque.into()), self.type_of(node))
        })
    }

    fn modelled_expr(&mut self, node: Node<'t>) -> Option<Expr> {
        let inner = node.child(0);
        match inner.kind() {
            Kind::IntLiteralConstant => self.integer(node).or_else(|| Some(self.literal(node))),
            Kind::Negate if inner.child(0).child(0).kind() == Kind::IntLiteralConstant => self.integer(node),
            Kind::LogicalLiteralConstant => {
                Some(Expr::new(ExprKind::Int(inner.child(0).value()?), self.type_of(node)))
            }
            Kind::RealLiteralConstant
            | Kind::ComplexLiteralConstant
            | Kind::CharLiteralConstant
            | Kind::BOZLiteralConstant => Some(self.literal(node)),
            Kind::HollerithLiteralConstant => self.hollerith(node),
            Kind::Designator => self.designator(node),
            Kind::FunctionReference => self.function_reference(node),
            Kind::Parentheses => Some(parenthesized(self.expr(inner.child(0)))),
            Kind::UnaryPlus => self.unary(UnaryOp::Plus, node),
            Kind::Negate => self.unary(UnaryOp::Neg, node),
            Kind::NOT => self.unary(UnaryOp::Not, node),
            Kind::DefinedUnary | Kind::DefinedBinary => self.defined_operation(node),
            Kind::ArrayConstructor => Some(self.constructor("an array constructor", node)),
            Kind::StructureConstructor => self.structure_constructor(node),
            kind => self.binary(binary_operator(kind)?, node),
        }
    }

    fn literal(&mut self, node: Node) -> Expr {
        Expr::new(ExprKind::Literal(self.text(node)), self.type_of(node))
    }

    /// A Hollerith constant, with the last blanks that Flang leaves out of its text.
    fn hollerith(&mut self, node: Node) -> Option<Expr> {
        let mut text = self.text(node);
        let digits = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let length: usize = str::from_utf8(&text[..digits]).ok()?.parse().ok()?;
        text.resize(digits + 1 + length, b' ');
        Some(Expr::new(ExprKind::Literal(text), self.type_of(node)))
    }

    /// The value of a constant integer expression, if its kind is one that the IR's constants hold.
    fn integer(&mut self, node: Node) -> Option<Expr> {
        let (value, ty) = (node.value()?, self.type_of(node));
        matches!(ty, Type::Int { bytes: ..=8, signed: true }).then(|| Expr::new(ExprKind::Int(value), ty))
    }

    /// A constant integer expression, under its own text.
    pub(super) fn folded(&mut self, node: Node) -> Option<Expr> {
        self.integer(node).map(|value| named(self.text(node), value))
    }

    fn designator(&mut self, node: Node<'t>) -> Option<Expr> {
        let designator = node.child(0).child(0);
        if designator.kind() == Kind::Name
            && let Some(value) = self.name_as_value(designator)
        {
            return Some(value);
        }
        self.folded(node).or_else(|| self.place(designator).map(Place::load))
    }

    pub(super) fn substitution(&self, name: Node) -> Option<&Expr> {
        let symbol = self.resolve(name)?.0;
        self.substitutions.iter().rfind(|(id, _)| *id == symbol).map(|(_, value)| value)
    }

    /// A name that stands for no variable: a scalar constant, a procedure, or a statement function's dummy.
    pub(super) fn name_as_value(&mut self, name: Node) -> Option<Expr> {
        if let Some(value) = self.substitution(name) {
            return Some(value.clone());
        }
        let (id, symbol) = self.resolve(name).filter(|(_, symbol)| !self.is_variable(symbol))?;
        if !symbol.is(Attribute::Parameter) {
            return Some(Expr::new(
                ExprKind::Procedure(self.passed_procedure(id)?, word(name)),
                Type::Procedure,
            ));
        }
        let (text, ty) = (word(name).as_str().into(), self.declared_type(symbol));
        Some(match (symbol.value, &ty) {
            (Some(value), Type::Int { bytes: ..=8, .. }) => named(text, Expr::new(ExprKind::Int(value), ty)),
            _ => Expr::new(ExprKind::Literal(text), ty),
        })
    }

    fn unary(&mut self, op: UnaryOp, node: Node<'t>) -> Option<Expr> {
        let operand = self.expr(node.child(0).child(0));
        let element = operand.ty.element().clone();
        if !element.is_arithmetic() || matches!(element, Type::Logical { .. }) != (op == UnaryOp::Not) {
            return self.defined_call(node, vec![operand]);
        }
        Some(Expr { ty: elemental(element, [&operand.ty]), kind: ExprKind::Unary(op, operand.into()) })
    }

    fn binary(&mut self, op: BinaryOp, node: Node<'t>) -> Option<Expr> {
        if op == BinaryOp::Pow
            && let Some(power) = self.folded(node)
        {
            return Some(power);
        }
        let [left, right] = node.child(0).members().map(|operand| self.expr(operand));
        let Some((common, result)) = self.intrinsic_operation(op, &left.ty, &right.ty) else {
            return self.defined_call(node, vec![left, right]);
        };
        // An integer exponent multiplies, and is not converted.
        let keeps_right = op == BinaryOp::Pow && right.ty.element().is_integer() && !common.is_integer();
        let right = if keeps_right { right } else { converted(right, &common) };
        Some(operation(op, converted(left, &common), right, result))
    }

    /// The element types of the operands and of the result, unless the operator needs a definition.
    fn intrinsic_operation(&self, op: BinaryOp, left: &Type, right: &Type) -> Option<(Type, Type)> {
        use BinaryOp::*;
        if left.is_array() && right.is_array() && left.dims().len() != right.dims().len() {
            return None;
        }
        let logical = Type::Logical { bytes: self.dialect.integer_kind };
        let twice = |ty: Type| (ty.clone(), ty);
        match (op, left.element(), right.element()) {
            (And | Or | Eqv | Neqv, left @ Type::Logical { .. }, right @ Type::Logical { .. }) => {
                Some(twice(left.max(right).clone()))
            }
            (Concat, Type::Character { bytes: left }, Type::Character { bytes: right }) => {
                Some(twice(Type::Character { bytes: left.zip(*right).map(|(left, right)| left + right) }))
            }
            (Lt | Le | Gt | Ge | Eq | Ne, left @ Type::Character { .. }, Type::Character { .. }) => {
                Some((left.clone(), logical))
            }
            (Eq | Ne, left, right) => Some((common_number(left, right)?, logical)),
            (Lt | Le | Gt | Ge, left, right) => {
                Some((common_number(left, right).filter(|ty| !matches!(ty, Type::Complex { .. }))?, logical))
            }
            (Add | Sub | Mul | Div | Pow, left, right) => common_number(left, right).map(twice),
            _ => None,
        }
    }

    fn defined_operation(&mut self, node: Node<'t>) -> Option<Expr> {
        let operands = node.child(0).children().skip(1).map(|operand| self.expr(operand)).collect();
        self.defined_call(node, operands)
    }

    fn structure_constructor(&mut self, node: Node<'t>) -> Option<Expr> {
        let tree = self.tree;
        // One that is given a pointer's target keeps its address.
        let is_pointer = |&id: &SymbolId| tree[id].is(Attribute::Pointer);
        let mut lineage = std::iter::successors(tree[node.ty()?].derived, |&derived| {
            let parent = tree[derived].members.iter().find(|&&id| tree[id].is(Attribute::ParentComp))?;
            tree[tree[*parent].ty?].derived
        });
        if lineage.any(|derived| tree[derived].members.iter().any(is_pointer)) {
            let opaque = self.opaque_that_writes("a structure constructor with pointers", node);
            return Some(Expr::new(ExprKind::Opaque(opaque.into()), self.type_of(node)));
        }
        Some(self.constructor("a structure constructor", node))
    }

    fn constructor(&mut self, what: &str, node: Node<'t>) -> Expr {
        let mut opaque = Opaque { what: what.into(), text: self.text(node), ..Opaque::default() };
        self.collect_items(node.child(0), &mut opaque.operands);
        let mut ty = self.type_of(node);
        let items = || node.child(0).child(0).child(1).children();
        if node.child(0).kind() == Kind::ArrayConstructor
            && items().all(|it| it.kind() == Kind::Expr && it.rank() == 0)
        {
            let dim = Dim { lower: Some(1), extent: Some(items().count() as u64) };
            ty = types::array_of(ty.element().clone(), [dim], true);
        }
        Expr::new(ExprKind::Opaque(opaque.into()), ty)
    }

    /// Lowers the outermost expressions in a node. An implied DO's index takes values that are not modelled.
    fn collect_items(&mut self, node: Node<'t>, items: &mut Vec<Expr>) {
        if node.kind() == Kind::Expr {
            return items.push(self.expr(node));
        }
        let depth = self.substitutions.len();
        if node.kind() == Kind::AcImpliedDo {
            let name = node.child(1).child(1).child(0);
            if let Some((id, symbol)) = self.resolve(name) {
                let index = Opaque {
                    what: "an implied DO's index".into(),
                    text: self.text(name),
                    ..Opaque::default()
                };
                let index = Expr::new(ExprKind::Opaque(index.into()), self.declared_type(symbol));
                self.substitutions.push((id, index));
            }
        }
        node.children().for_each(|part| self.collect_items(part, items));
        self.substitutions.truncate(depth);
    }
}
