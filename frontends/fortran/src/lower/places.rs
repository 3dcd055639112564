//! Designators: variables, and their elements, sections, components and substrings.

use super::types::{array_of, dims_as_value, extent};
use super::*;

/// What a pointer or an allocatable stands for; any other place stands for itself.
pub fn dereferenced(place: Place) -> Place {
    match place.ty.target().cloned() {
        Some(target) => Place::new(PlaceKind::Deref(place.load().into(), None), target),
        None => place,
    }
}

/// The pointer or allocatable that a place is the whole target of, or else the place.
pub fn pointer_itself(place: Place) -> Place {
    match &place.kind {
        PlaceKind::Deref(pointer, _) => pointer.as_load().cloned().unwrap_or(place),
        _ => place,
    }
}

pub fn address_of(place: Place) -> Expr {
    let ty = Type::pointer(PointerKind::Associated, place.ty.clone());
    Expr::new(ExprKind::AddressOf(place.into()), ty)
}

pub fn has_vector_subscript(place: &Place) -> bool {
    match &place.kind {
        PlaceKind::Index(base, subscripts) => {
            subscripts.iter().any(|it| matches!(it, Subscript::At(index) if index.ty.is_array()))
                || has_vector_subscript(base)
        }
        PlaceKind::Member(base, _) | PlaceKind::Substring(base, _) => has_vector_subscript(base),
        _ => false,
    }
}

/// Whether subscripts take whole leading dimensions, then at most one dense range, and then single indices.
fn selects_contiguously(subscripts: &[Subscript]) -> bool {
    let is_whole = |it: &&Subscript| matches!(it, Subscript::Range { first: None, last: None, step: None });
    subscripts.iter().skip_while(is_whole).enumerate().all(|(position, subscript)| match subscript {
        Subscript::At(index) => !index.ty.is_array(),
        Subscript::Range { step, .. } => position == 0 && step.is_none(),
    })
}

impl<'t> Lowerer<'t> {
    /// A variable, a designator or any part of one.
    pub(super) fn place(&mut self, node: Node<'t>) -> Option<Place> {
        match node.kind() {
            Kind::Name => match self.named_variable_unless_substituted(node) {
                Some(var) => Some(dereferenced(Place::var(&self.program[var]))),
                None => {
                    let value = self.name_as_value(node)?;
                    Some(Place { ty: value.ty.clone(), kind: PlaceKind::Temporary(value.into()) })
                }
            },
            Kind::ArrayElement => self.array_element(node),
            Kind::StructureComponent => self.component(node),
            Kind::Substring => self.substring(node),
            Kind::Variable if node.child(0).kind() == Kind::FunctionReference => {
                self.expr(node).as_load().cloned()
            }
            Kind::Variable | Kind::Designator | Kind::AllocateObject | Kind::PointerObject => {
                self.place(node.child(0))
            }
            _ => None,
        }
    }

    fn named_variable_unless_substituted(&mut self, name: Node) -> Option<VarId> {
        if self.substitution(name).is_some() { None } else { self.named_variable(name) }
    }

    fn array_element(&mut self, node: Node<'t>) -> Option<Place> {
        let [base, written] = node.members();
        let base = self.place(base)?;
        let Type::Array { element, dims: declared, contiguous } = &base.ty else { return None };
        if declared.len() != written.children().count() {
            return None;
        }
        let (mut subscripts, mut dims) = (Vec::new(), Vec::new());
        for (subscript, dim) in written.children().zip(declared.iter()) {
            if subscript.kind() == Kind::SubscriptTriplet {
                let parts = subscript.members().map(Node::present);
                let upper = dim.lower.zip(dim.extent).map(|(lower, extent)| lower + extent as i64 - 1);
                let value = |part: usize, default| parts[part].map_or(default, Node::value);
                let extent = extent(value(0, dim.lower), value(1, upper), value(2, Some(1)));
                dims.push(Dim { lower: Some(1), extent });
                let [first, last, step] = parts.map(|part| part.map(|part| self.expr(part)));
                subscripts.push(Subscript::Range { first, last, step });
            } else {
                let index = self.expr(subscript);
                dims.extend(dims_as_value(&index.ty));
                subscripts.push(Subscript::At(index));
            }
        }
        let mut contiguous = *contiguous && selects_contiguously(&subscripts);
        // In `cells(:)%flux(2)` the rank is that of the records.
        if let PlaceKind::Member(records, _) = &base.kind
            && records.ty.is_array()
        {
            dims.extend(dims_as_value(&records.ty));
            contiguous = false;
        }
        let ty = array_of(Type::clone(element), dims, contiguous);
        Some(Place::new(PlaceKind::Index(base.into(), subscripts), ty))
    }

    fn component(&mut self, node: Node<'t>) -> Option<Place> {
        let [base, name] = node.members();
        let base = self.place(base)?;
        let own = match (base.ty.element(), word(name).as_str()) {
            (&Type::Complex { bytes }, "re" | "im") => Type::Real { bytes },
            _ => {
                let is_stored = |class| matches!(class, Class::ObjectEntity | Class::ProcEntity);
                let (_, component) = self.resolve(name).filter(|(_, symbol)| is_stored(symbol.class))?;
                self.declared_type(component)
            }
        };
        let ty = if own.is_array() { own } else { array_of(own, dims_as_value(&base.ty), false) };
        Some(dereferenced(Place::new(PlaceKind::Member(base.into(), word(name)), ty)))
    }

    fn substring(&mut self, node: Node<'t>) -> Option<Place> {
        let string = self.place(node.child(0))?;
        let [first, last] = node.child(1).members().map(Node::present);
        let &Type::Character { bytes: whole } = string.ty.element() else { return None };
        let end = last.map_or(whole.map(|bytes| bytes as i64), Node::value);
        let bytes = whole.and(extent(first.map_or(Some(1), Node::value), end, Some(1)));
        let ty = array_of(Type::Character { bytes }, dims_as_value(&string.ty), false);
        let range = [first, last].map(|bound| bound.map(|bound| self.expr(bound)));
        Some(Place::new(PlaceKind::Substring(string.into(), range.into()), ty))
    }
}
