//! Expressions.

use super::Lowering;
use super::opaque::{add_operand, has_effects};
use super::place::address_of;
use super::types::{decayed, dimensions};
use crate::clang::{Kind, Operator};
use crate::syntax::Node;
use crate::text::without_splices;
use pcc_dialects::ir::{self, *};

impl<'u> Lowering<'_, 'u> {
    /// An expression's value. Arrays and functions decay.
    pub(super) fn value(&mut self, node: &Node<'u>) -> Expr {
        let value = self.with_text(node, |this| this.operation(node));
        self.named_after_macro(node, value)
    }

    /// A value that goes straight into a variable or parameter, whose own type then describes it. So the
    /// lengths in the cast of `double (*a)[n] = (double (*)[n])malloc(size)` do not matter.
    pub(super) fn stored_value(&mut self, node: &Node<'u>) -> Expr {
        let inner = node.peeled();
        if inner.kind != Kind::Cast || inner.children.len() == 1 {
            return self.value(node);
        }
        let value = self.with_text(node, |this| this.cast(inner, true));
        converted(value, self.value_type(node.cursor))
    }

    /// Runs `lower`, and answers any request for text with the node's.
    pub(super) fn with_text(&mut self, node: &Node<'u>, lower: impl FnOnce(&mut Self) -> Expr) -> Expr {
        let (value, wanted) = self.catching(lower);
        let Some(what) = wanted else { return value };
        let Some(text) = self.text_of(node) else {
            self.ask_for_text(what);
            return value;
        };
        let ty = value.ty.clone();
        let mut opaque = Opaque { what: what.into(), text, ..Opaque::default() };
        add_operand(&mut opaque, value);
        Expr::new(ExprKind::Opaque(Box::new(opaque)), ty)
    }

    /// Keeps the name of a macro that stands for a constant.
    fn named_after_macro(&mut self, node: &Node<'u>, value: Expr) -> Expr {
        let is_one_macro =
            node.atoms.len() == 1 && self.text().is_some_and(|text| text.is_macro(node.atoms.start));
        let is_primary = matches!(node.kind, Kind::Integer | Kind::Real | Kind::Paren);
        if is_one_macro
            && is_primary
            && !self.function.redefines_macros
            && let Some(name) = self.text_of(node)
            && self.macros.is_movable(&name)
            && is_constant(&value)
        {
            return named(name, value);
        }
        value
    }

    fn operation(&mut self, node: &Node<'u>) -> Expr {
        let ty = self.value_type(node.cursor);
        let kind = match node.kind {
            _ if node.implicit => return converted(self.value(&node.children[0]), ty),
            Kind::Integer => return self.integer(node, ty),
            Kind::Real => ExprKind::Literal(without_splices(&node.cursor.first_token()).into()),
            Kind::String => ExprKind::Literal(self.string(node)),
            Kind::Name => return self.name(node, ty),
            Kind::Member | Kind::Subscript | Kind::CompoundLiteral => return self.load(node),
            Kind::Paren => {
                let inner = self.value(&node.children[0]);
                let ty = inner.ty.clone();
                return Expr::new(ExprKind::Paren(Box::new(inner)), ty);
            }
            Kind::Operator(operator) => return self.operator(node, operator, ty),
            Kind::Conditional => {
                ExprKind::Select(Box::new([0, 1, 2].map(|at| self.value(&node.children[at]))))
            }
            Kind::Call => ExprKind::Call(Box::new(self.call(node))),
            Kind::Cast => return self.cast(node, false),
            Kind::Sizeof => return self.size(node, ty),
            _ => return self.unmodelled(node, ty),
        };
        Expr::new(kind, ty)
    }

    fn operator(&mut self, node: &Node<'u>, operator: Operator, ty: Type) -> Expr {
        let first = &node.children[0];
        let kind = match operator {
            Operator::Unary(op) => ExprKind::Unary(op, Box::new(self.value(first))),
            Operator::Binary(op) => {
                ExprKind::Binary(op, Box::new(self.value(first)), Box::new(self.value(&node.children[1])))
            }
            Operator::Assign(op) => {
                let target = self.place(first);
                let assign = Assign { target, op, value: self.stored_value(&node.children[1]) };
                ExprKind::Assign { assign: Box::new(assign), postfix: false }
            }
            Operator::Step { op, postfix } => {
                let assign = Assign { target: self.place(first), op: Some(op), value: Expr::int(1) };
                ExprKind::Assign { assign: Box::new(assign), postfix }
            }
            // A function and its address are one value.
            Operator::AddressOf if ty.target() == Some(&Type::Procedure) => return self.value(first),
            Operator::Deref if self.ty(node.cursor.ty()) == Type::Procedure => return self.value(first),
            Operator::Extension => return self.value(first),
            Operator::AddressOf => return address_of(self.place(first)),
            Operator::Deref => return self.load(node),
            Operator::ComplexPart => return self.unmodelled(node, ty),
        };
        Expr::new(kind, ty)
    }

    fn load(&mut self, node: &Node<'u>) -> Expr {
        let place = self.place(node);
        match place.kind {
            _ if place.ty.is_array() => {
                let ty = decayed(place.ty.clone());
                Expr::new(ExprKind::AddressOf(Box::new(place)), ty)
            }
            PlaceKind::Temporary(value) => *value,
            _ => place.load(),
        }
    }

    fn name(&mut self, node: &Node<'u>, ty: Type) -> Expr {
        let Some(declaration) = node.cursor.referenced() else { return self.unmodelled(node, ty) };
        let value = match (declaration.kind(), declaration.name()) {
            (Kind::Variable | Kind::Parameter, _) => return self.load(node),
            (Kind::Function, name) => {
                if name.starts_with("__sync_") {
                    self.ask_for_text("a builtin that clang renames by the size of its operand");
                }
                Expr::new(ExprKind::Procedure(self.proc_id(declaration), name), decayed(Type::Procedure))
            }
            (_, name) => match node.cursor.integer_value() {
                Some(value) => named(name.as_str().into(), Expr::new(ExprKind::Int(value), ty)),
                None => return self.unmodelled(node, ty),
            },
        };
        self.respell_name(node);
        value
    }

    /// An integer or character constant, with its spelling unless that is the plain decimal one.
    fn integer(&mut self, node: &Node<'u>, ty: Type) -> Expr {
        let spelling = Text::from(without_splices(&node.cursor.first_token()));
        let Some(value) = node.cursor.integer_value() else {
            return Expr::new(ExprKind::Literal(spelling), ty);
        };
        let number = Expr::new(ExprKind::Int(value), ty);
        if spelling == value.to_string() { number } else { named(spelling, number) }
    }

    fn string(&mut self, node: &Node<'u>) -> Text {
        let first_token = node.cursor.first_token();
        // Clang and gcc disagree on the contents of `__PRETTY_FUNCTION__`.
        if first_token.starts_with(b"__") {
            return first_token;
        }
        let is_plain = self.text().is_some_and(|text| !node.atoms.clone().any(|atom| text.is_macro(atom)));
        is_plain.then(|| self.text_of(node)).flatten().unwrap_or_else(|| node.cursor.spelling())
    }

    fn call(&mut self, node: &Node<'u>) -> Call {
        let target = &node.children[0];
        let function = self.value(target);
        let callee = match unconverted(&function).bare().kind {
            ExprKind::Procedure(id, name) => {
                let is_shielded = target.implicit && target.children[0].kind != Kind::Name;
                if is_shielded && self.macros.defines(&name) {
                    self.ask_for_text("a call that avoids a macro of the same name");
                }
                Callee::Direct(id, name)
            }
            _ => Callee::Indirect(function),
        };
        let args = node.children[1..].iter().zip(0..).map(|(argument, position)| Arg {
            position,
            keyword: None,
            value: Operand::Value(self.stored_value(argument)),
        });
        Call { args: args.collect(), callee }
    }

    fn cast(&mut self, node: &Node<'u>, is_stored: bool) -> Expr {
        let ty = self.value_type(node.cursor);
        let Some((operand, type_parts)) = node.children.split_last() else {
            return self.unmodelled(node, ty);
        };
        let name = node.cursor.ty().spelling();
        self.respell(&name);
        if ty == Type::Unknown
            || type_parts.iter().any(|part| part.kind == Kind::Tag && part.cursor.is_definition())
        {
            self.ask_for_text("a cast to a type that cannot be written out");
        }
        let has_variable_length = dimensions(&ty).any(|dim| dim.extent.is_none());
        let lengths = type_parts.iter().filter(|part| has_variable_length && part.cursor.is_expression());
        let mut operands: Vec<_> = self.unprinted(|this| lengths.map(|length| this.value(length)).collect());
        let value = Box::new(self.value(operand));
        let cast = Expr::new(ExprKind::Convert { value, cast: Some(name) }, ty.clone());
        if operands.iter().all(|length| is_constant(length) || (is_stored && !has_effects(length))) {
            return cast;
        }
        operands.push(cast);
        self.opaque_value("a cast to a variable-length type", operands, ty)
    }

    fn size(&mut self, node: &Node<'u>, ty: Type) -> Expr {
        if let Some(constant) = self.folded(node, &ty) {
            return constant;
        }
        match &node.children[..] {
            [array] if self.ty(array.cursor.ty()).is_array() => {
                Expr::new(ExprKind::Inquiry(Inquiry::Bytes, Box::new(self.place(array))), ty)
            }
            _ => self.opaque_operation("the size of a variable-length type", node, ty),
        }
    }

    /// The value of a constant that evaluates none of its operands, under its text if it has any.
    pub(super) fn folded(&mut self, node: &Node<'u>, ty: &Type) -> Option<Expr> {
        let value = Expr::new(ExprKind::Int(node.cursor.integer_value()?), ty.clone());
        Some(match self.text_of(node).filter(|_| !self.function.redefines_macros) {
            Some(text) => named(text, value),
            None => value,
        })
    }
}

fn named(text: Text, value: Expr) -> Expr {
    let ty = value.ty.clone();
    Expr::new(ExprKind::Named { text, value: Box::new(value) }, ty)
}

fn converted(value: Expr, ty: Type) -> Expr {
    if value.ty == ty {
        value
    } else {
        Expr::new(ExprKind::Convert { value: Box::new(value), cast: None }, ty)
    }
}

/// The value inside any parentheses and implicit conversions.
pub fn unconverted(value: &Expr) -> &Expr {
    match &value.kind {
        ExprKind::Paren(inner) | ExprKind::Convert { value: inner, cast: None } => unconverted(inner),
        _ => value,
    }
}

fn is_constant(value: &Expr) -> bool {
    !has_effects(value) && !ir::Node::Expr(value).any(&mut |part| matches!(part, ir::Node::Place(_)))
}
