//! Expressions that name storage.

use super::Lowering;
use super::types::pointer_to;
use crate::clang::{Kind, Operator};
use crate::syntax::Node;
use pcc_dialects::ir::{self, *};

impl<'u> Lowering<'_, 'u> {
    pub(super) fn place(&mut self, node: &Node<'u>) -> Place {
        let node = node.peeled();
        let place = match node.kind {
            Kind::Name => match node.cursor.referenced() {
                Some(declaration) if matches!(declaration.kind(), Kind::Variable | Kind::Parameter) => {
                    self.respell_name(node);
                    let id = self.variable(declaration);
                    return self.use_variable(id);
                }
                _ => self.temporary(node),
            },
            Kind::Member => self.member(node),
            Kind::Subscript => self.subscript(node),
            Kind::Operator(Operator::Deref) if self.is_errno(&node.children[0]) => self.errno(),
            Kind::Operator(Operator::Deref) => deref(self.value(&node.children[0]), None),
            Kind::Operator(Operator::ComplexPart) => self.somewhere_in(node, &[&node.children[0]], vec![]),
            Kind::Generic | Kind::OtherExpr => match self.candidate_arms(node)[..] {
                [] => self.temporary(node),
                [chosen] => self.place(chosen),
                ref several => self.somewhere_in(node, several, vec![]),
            },
            _ => self.temporary(node),
        };
        if node.cursor.ty().is_volatile() {
            self.mark_volatile(&place);
        }
        place
    }

    /// Asks for text if a name that came out of a macro would be expanded again.
    pub(super) fn respell_name(&mut self, node: &Node) {
        if node.cursor.position().is_from_macro() {
            self.respell(&node.cursor.spelling());
        }
    }

    fn is_errno(&self, pointer: &Node) -> bool {
        pointer.kind == Kind::Call
            && pointer.cursor.spelling() == "__errno_location"
            && self.macros.defines("errno")
    }

    fn temporary(&mut self, node: &Node<'u>) -> Place {
        let mut value = match node.kind {
            Kind::CompoundLiteral => self.with_text(node, |this| this.compound_literal(node)),
            _ => self.value(node),
        };
        if matches!(node.kind, Kind::String | Kind::CompoundLiteral) {
            value.ty = self.ty(node.cursor.ty());
        }
        let ty = value.ty.clone();
        Place::new(PlaceKind::Temporary(Box::new(value)), ty)
    }

    fn member(&mut self, node: &Node<'u>) -> Place {
        let base = &node.children[0];
        let through_pointer = self.value_type(base.cursor).is_pointer();
        let record = if through_pointer { deref(self.value(base), None) } else { self.place(base) };
        let Some(field) = node.cursor.referenced().filter(|field| !field.is_unnamed()) else { return record };
        self.respell_name(node);
        Place::new(PlaceKind::Member(Box::new(record), field.name()), self.ty(field.ty()))
    }

    fn subscript(&mut self, node: &Node<'u>) -> Place {
        let (mut base, mut index) = (&node.children[0], &node.children[1]);
        if self.value_type(index.cursor).is_pointer() {
            (base, index) = (index, base);
        }
        if !self.value_type(base.cursor).is_pointer() {
            let lane = self.value(index);
            return self.somewhere_in(node, &[base], vec![lane]);
        }
        let (pointer, index) = (self.value(base), self.value(index));
        match into_decayed_array(pointer) {
            Ok(array) => {
                let element = array.ty.element().clone();
                Place::new(PlaceKind::Index(array, vec![Subscript::At(index)]), element)
            }
            Err(pointer) => deref(pointer, Some(index)),
        }
    }

    /// An unknown part of one of several places: a vector's lane, half of a complex number, an arm of `_Generic`.
    fn somewhere_in(&mut self, node: &Node<'u>, wholes: &[&Node<'u>], mut operands: Vec<Expr>) -> Place {
        for whole in wholes {
            let whole = self.place(whole);
            operands.push(address_of(whole));
        }
        let ty = pointer_to(self.ty(node.cursor.ty()));
        deref(self.opaque_value("a part of a vector, a complex number or a selection", operands, ty), None)
    }

    /// Types carry no qualifiers, so the variables that lead to volatile storage carry the mark.
    fn mark_volatile(&mut self, place: &Place) {
        ir::Node::Place(place).walk(&mut |part| {
            if let ir::Node::Place(Place { kind: PlaceKind::Var(id), ty }) = part
                && !ty.is_arithmetic()
            {
                self.program.vars[id].flags.volatile = true;
            }
        });
    }
}

pub fn address_of(place: Place) -> Expr {
    let ty = pointer_to(place.ty.clone());
    Expr::new(ExprKind::AddressOf(Box::new(place)), ty)
}

fn deref(pointer: Expr, index: Option<Expr>) -> Place {
    let ty = pointer.ty.target().cloned().unwrap_or(Type::Unknown);
    Place::new(PlaceKind::Deref(Box::new(pointer), index.map(Box::new)), ty)
}

/// The array that has decayed to this pointer, or else the pointer.
fn into_decayed_array(pointer: Expr) -> Result<Box<Place>, Expr> {
    let has_decayed =
        |it: &Expr| matches!(&it.kind, ExprKind::AddressOf(array) if it.ty.target() != Some(&array.ty));
    if !has_decayed(pointer.bare()) {
        return Err(pointer);
    }
    match pointer.kind {
        ExprKind::AddressOf(array) => Ok(array),
        ExprKind::Paren(inner) | ExprKind::Named { value: inner, .. } => into_decayed_array(*inner),
        _ => Err(pointer),
    }
}
