//! The bounds and strides of arrays.

use super::*;
use pcc_dialects::ir;

/// The length assumed of a dimension that is not followed.
const GUESSED_EXTENT: i64 = 20;

impl<'p> Walker<'_, 'p> {
    /// The dimensions of the whole array at `place`. `located.shape` is the actual's, if the array is a dummy.
    pub(super) fn shape(&mut self, place: &Place, located: &Located) -> Vec<Extent> {
        let Type::Array { element, dims, contiguous } = &place.ty else { return vec![] };
        let var = place.as_var().map(|var| &self.an.program[var]);
        let is_dummy = var.is_some_and(|var| var.storage == Storage::Reference);
        let is_bound = var.is_some_and(|var| self.bindings.contains_key(&var.id));
        let actual = Some(&located.shape).filter(|shape| is_bound && shape.len() == dims.len());
        let declared = self.declared_bounds(place);
        let mut stride = match **element {
            Type::Array { .. } => Some(self.size_of(&first_element(place))),
            _ => self.an.program.bytes_of(element).map(|bytes| Poly::from(bytes as i64)),
        };
        let mut shape = vec![];
        for (number, dim) in (0..).zip(dims.iter()) {
            let bounds = declared.and_then(|all| all.get(usize::from(number)));
            let is_explicit = self.has_upper_bound(place, usize::from(number));
            let inherited = actual.map(|shape| &shape[usize::from(number)]).filter(|_| !is_explicit);
            let lower = match (dim.lower, bounds.and_then(|it| it.lower.as_ref())) {
                (Some(lower), _) => lower.into(),
                (_, Some(lower)) => self.quietly(|this| this.integer(lower)),
                _ => self.asked(Inquiry::Lower(number), place, located),
            };
            // A dummy's last extent may be `*`, which cannot be asked for.
            let is_last = usize::from(number) + 1 == dims.len();
            let is_open = is_last && *contiguous && is_dummy && dim.extent.is_none() && !is_explicit;
            let count = match (dim.extent, bounds.and_then(|it| it.upper.as_ref()), inherited) {
                (Some(count), ..) => (count as i64).into(),
                (_, Some(upper), _) => &(&self.quietly(|this| this.integer(upper)) - &lower) + 1,
                (_, _, Some(inherited)) => inherited.count.clone(),
                _ if is_open => self.unknown(),
                _ => self.asked(Inquiry::Extent(number), place, located),
            };
            // Old programs declare a dummy with any constant size.
            let trusted = !(is_open || is_last && is_dummy && dim.extent.is_some());
            let (step, scale) = match (stride.take().filter(|_| *contiguous), inherited) {
                (Some(step), _) => (step, 1.into()),
                (None, Some(inherited)) => (inherited.stride.clone(), inherited.scale.clone()),
                (None, None) => (self.asked(Inquiry::Stride(number), place, located), 1.into()),
            };
            // A descriptor holds its strides, which read better than a product of extents.
            let is_described =
                matches!(&place.kind, PlaceKind::Deref(pointer, _) if is_descriptor(&pointer.ty));
            stride = (!is_described).then(|| &step * &count);
            shape.push(Extent { lower, count, trusted, stride: step, scale });
        }
        shape
    }

    /// An estimate of the elements in these dimensions.
    pub(super) fn elements(&self, shape: &[Extent]) -> Poly {
        let count = |extent: &Extent| {
            if self.is_followed(&extent.count) { extent.count.clone() } else { GUESSED_EXTENT.into() }
        };
        let product = shape.iter().fold(Poly::from(1), |product, extent| &product * &count(extent));
        if product.is_unwieldy() { GUESSED_EXTENT.into() } else { product }
    }

    /// The bytes in a place, which may be a C array of variable size.
    pub(super) fn size_of(&mut self, place: &Place) -> Poly {
        match self.an.program.bytes_of(&place.ty) {
            Some(bytes) => (bytes as i64).into(),
            None if place.ty == Type::Void => 1.into(),
            None => match self.shape(place, &Located::new(Base::Unknown, Objects::default())).pop() {
                Some(outermost) => &outermost.stride * &outermost.count,
                None => self.unknown(),
            },
        }
    }

    pub(super) fn inquire(&mut self, what: Inquiry, place: &Place) -> Value {
        let located = self.locate(place);
        let along = |dim: u8| located.shape.get(usize::from(dim));
        // The bounds of an empty array are 1 and 0, and its size is 0, whatever it was declared with.
        let is_asked = |poly: &Poly| poly.as_constant() > Some(0) || self.an.symbols.is_inquiry(poly);
        let known = match what {
            Inquiry::Extent(dim) => along(dim).map(|it| match is_asked(&it.count) {
                true => it.count.clone(),
                false => self.an.symbols.op(BinaryOp::Max, it.count.clone(), 0.into()),
            }),
            Inquiry::Lower(dim) => along(dim).map(|it| it.lower.clone()),
            Inquiry::Upper(dim) => along(dim).map(|it| &(&it.lower + &it.count) + -1),
            Inquiry::Stride(dim) => along(dim).map(|it| &it.stride * &it.scale),
            Inquiry::Bytes => Some(self.size_of(place)),
            Inquiry::Exists => {
                self.touch(&located, &place.ty, false, None);
                None
            }
        };
        known.map_or(Value::Unknown, Value::Int)
    }

    /// A bound or stride that the running program must be asked for.
    fn asked(&self, what: Inquiry, place: &Place, located: &Located) -> Poly {
        let named = match self.proc.language {
            // The size of a C array belongs to its type, so any element of the same variable will do.
            Language::C => self.zeroed(place),
            _ => located.place.as_deref().cloned().filter(|it| it.ty == place.ty),
        };
        let is_alive = |place: &Place| place.variable().is_some_and(|var| !self.inside.contains(&var));
        let ask =
            |place| self.an.symbols.input(Expr::new(ExprKind::Inquiry(what, Box::new(place)), Type::I64));
        named.filter(is_alive).map_or_else(|| self.unknown(), ask)
    }

    fn zeroed(&self, place: &Place) -> Option<Place> {
        match &place.kind {
            PlaceKind::Var(var) => (!self.bindings.contains_key(var)).then(|| place.clone()),
            PlaceKind::Index(array, _) => Some(first_element(&self.zeroed(array)?)),
            PlaceKind::Deref(pointer, _) => {
                let pointer = self.zeroed(pointer.as_load()?)?.load();
                Some(Place::new(PlaceKind::Deref(Box::new(pointer), None), place.ty.clone()))
            }
            _ => None,
        }
    }

    fn has_upper_bound(&self, place: &Place, dim: usize) -> bool {
        let declared = place.as_var().and_then(|var| self.an.program[var].bounds.get(dim));
        place.ty.dims()[dim].extent.is_some() || declared.is_some_and(|bounds| bounds.upper.is_some())
    }

    /// The expressions that the array's bounds were declared with, if they still have those values.
    fn declared_bounds(&self, place: &Place) -> Option<&'p [Bounds]> {
        match &place.kind {
            PlaceKind::Var(var) => {
                let declared = &self.an.program[*var];
                let is_here = declared.owner == Some(self.proc.id) || self.bindings.contains_key(var);
                (is_here && self.an.has_steady_bounds(declared)).then_some(&declared.bounds[..])
            }
            PlaceKind::Index(array, subscripts) => self.declared_bounds(array)?.get(subscripts.len()..),
            PlaceKind::Deref(pointer, _) => self.declared_bounds(pointer.as_load()?),
            _ => None,
        }
    }
}

fn first_element(array: &Place) -> Place {
    let kind = PlaceKind::Index(Box::new(array.clone()), vec![ir::Subscript::At(Expr::int(0))]);
    Place::new(kind, array.ty.element().clone())
}

fn is_descriptor(pointer: &Type) -> bool {
    matches!(pointer, Type::Pointer { kind: PointerKind::Allocatable | PointerKind::Associated, .. })
}
